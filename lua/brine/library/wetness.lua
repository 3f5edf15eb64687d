-- Droplets and rivulets on a deforming mesh. They are laid out on its reference frame, and each frame
-- follows from that and the time alone.
local core = require "brine.core"

local b = core.constructors

local RADIUS = 0.004 -- of a rivulet's sides, and so its greatest height
local LOW = 0.0015 -- trails under this show the skin's detail, and no more of it than this

---@param given table
---@param stream integer
---@return brine.Node
local function random(given, stream)
    return b.random { seed = 16 * given.seed + stream }
end

---@param given table
---@param points brine.Node Made from the mesh, at whatever time it is read.
---@return brine.Node
local function registered(given, points)
    local frame = { frame = given.reference }
    return points:hold(frame):attach { given.mesh, given.mesh:hold(frame) }
end

---From 0 to 1: how much shows.
---@param given table
---@return brine.Node
local function revealed(given)
    local share = b.clamp(given.reveal)
    return given.film and share * b.clamp(1 + b.as_scalar(given.film:offset(0.002)) / 0.002) or share
end

-- ---- Rivulets ----

---@param given table
---@return brine.Node
local function paths_of(given)
    local starts = b.scatter {
        given.mesh, given.starts, where = "surface", spacing = given.rivulet_spacing, seed = given.seed + 1,
    }:set_attribute("begins", b.time() + given.earliest + (given.latest - given.earliest) * random(given, 1))
        :set_attribute("moves", b.less(random(given, 2), given.moving))
        :set_attribute("chance", random(given, 3))
    return registered(given, b.rivulet_paths {
        given.mesh, starts, given.runs, octaves = given.octaves, length = given.length,
            gravity = given.gravity,
        meander = given.meander, attraction = given.attraction, seed = given.seed,
    })
end

---How far along its path the head is. It hesitates and darts, and never backs up.
---@param given table
---@return brine.Node
local function head_of(given)
    local chance, length = b.attribute "chance", b.attribute "length"
    local run = given.speed * (0.5 + chance) * b.max(b.time() - b.attribute "begins", 0)
    local stride = 0.004 + 0.006 * ((7 * chance) % 1)
    return b.select(b.attribute "moves", b.min(run - 0.9 * stride * b.sin(run / stride), length),
        (0.2 + 0.8 * chance) * length)
end

---@param given table
---@param paths brine.Node
---@return brine.Node
local function rivulets_on(given, paths)
    local along, head = b.attribute "along", head_of(given)
    local size = 0.85 ^ b.attribute "octave" * (0.8 + 0.4 * ((13 * b.attribute "chance") % 1))
    local beads = 1 + b.noise { size = 0.007, amplitude = 0.9, seed = given.seed }
        :warp { b.vector { along, 1000 * b.attribute "chance", 0 } - b.position() }
    local height = (head - along):ramp { keys = given.profile, smooth = true } * size *
        b.blend { 1, beads, b.clamp((head - along) / 0.02) } * b.clamp((head - along) / 0.001) *
        b.clamp(along / 0.006) * revealed(given)
    local trails = paths:trails { height = height, width = given.width * size, radius = RADIUS }
    if not given.detail then
        return trails
    end
    return trails - b.clamp(given.detail, -LOW, LOW) * b.clamp(1 - trails:channel "height" / LOW)
end

-- ---- Droplets ----

---Caps that meet the plane y = 0 about a metre from the origin, and sag along x.
---@param given table
---@return brine.Node[]
local function usual_shapes(given)
    local angle, shapes = given.contact_angle * math.pi / 180, {}
    local cap = b.sphere { center = b.vector { 0, -b.cos(angle) / b.sin(angle), 0 },
        radius = 1 / b.sin(angle) }
    for index, stretch in ipairs { 1, 1.1, 1.2, 1.35 } do
        local lumpy = cap:transform { scale = { stretch, 1, 1 / stretch } } +
            b.noise { size = 1.7, amplitude = 0.16 * stretch, seed = index }
        shapes[index] = lumpy & b.plane { center = { 0, -0.3, 0 }, normal = { 0, -1, 0 } }
    end
    return shapes
end

---An even mist of small drops drifts into clumps, and those that touch merge.
---@param given table
---@return brine.Node
local function droplets_of(given)
    local spacing = given.droplet_spacing * given.droplet_size
    local drift = b.gradient(b.noise { size = 2.5 * spacing, amplitude = 2.2 * spacing ^ 2,
        seed = given.seed })
    local mist = b.scatter { given.mesh, given.droplets, where = "surface", spacing = 0.62 * spacing,
                             seed = given.seed }
        :advect { drift, steps = 2 }:attach { given.mesh }
    local radius = given.droplet_size * (0.4 + 0.6 * random(given, 4) ^ 2)
    return registered(given, mist:coalesce { radius = radius, reach = 1.25 }
        :set_attribute("tangent:vec3", b.vector(given.gravity)))
end

---The turn about y after which the shortest turn from y to the normal takes x to the tangent.
---@return brine.Node
local function downhill_turn()
    local normal, tangent = b.attribute "normal", b.attribute "tangent:vec3"
    local level = tangent - normal * tangent.y / b.max(1 + normal.y, 1e-6)
    return b.vector { 0, b.atan2(-level.z, level.x) * 180 / math.pi, 0 }
end

---@param given table
---@param points brine.Node
---@param as_meshes boolean
---@return brine.Node[] # The copies of each shape.
local function beads_on(given, points, as_meshes)
    local shapes, copies = given.shapes[1] and given.shapes or usual_shapes(given), {}
    for index, shape in ipairs(shapes) do
        local others = b.abs(b.floor(#shapes * random(given, 5)) - (index - 1))
        local form = as_meshes and shape:to_mesh { voxel = 400 * given.voxel } or shape
        copies[index] = form:instance {
            points:cull { where = others }, up = b.attribute "normal", rotate = downhill_turn(),
                size = given.shapes[1] and 3 or 1.9,
            overlap = 2,
        }
    end
    return copies
end

-- ---- Both ----

---@param given table
---@return brine.Node, table<string, brine.Node>
local function build(given)
    local paths = paths_of(given)
    local rivulets = rivulets_on(given, paths)
    local points = droplets_of(given):adjust_radius { scale = revealed(given) }
        :cull { where = 0.1 * given.droplet_size - b.attribute "radius", inside = rivulets - 0.0005 }
    if given.detail then
        points = points:deform { b.clamp(given.detail, -LOW, LOW) * b.attribute "normal" }
    end
    local droplets = b.union(beads_on(given, points, false))
    return rivulets | droplets, {
        rivulets = rivulets, droplets = droplets, paths = paths, centers = points,
        as_mesh = b.merge { rivulets:to_mesh { voxel = given.voxel },
            table.unpack(beads_on(given, points, true)) },
    }
end

local usual_profile = { { 0, 0 }, { 0.003, 0.0021 }, { 0.007, 0.0017 }, { 0.016, 0.0005 }, { 0.06, 0.0003 },
                        { 0.3, 0.00015 } }

return {
    name = "wetness",
    doc = "Droplets and trickling rivulets that stay on a deforming mesh, as a surface. Nothing is " ..
        "simulated, so any frame can be had on its own.",
    example = "b.sphere { radius = 0.05 }:to_mesh { voxel = 0.004 }:wetness { rivulet_spacing = 0.03 }",
    inputs = {
        { name = "mesh", type = "geometry", doc = "The skin. Its faces must not change." },
        { name = "droplets", type = "float", default = 1, minimum = 0, maximum = 1,
          doc = "How many there are. Read on the reference frame." },
        { name = "starts", type = "float", default = 1, minimum = 0, maximum = 1,
          doc = "How many rivulets start. Read on the reference frame." },
        { name = "runs", type = "float", default = 1,
            doc = "Rivulets run only where this is above 0.5 on the reference frame." },
        { name = "reveal", type = "float", default = 1, minimum = 0, maximum = 1,
          doc = "How much of the water shows on this frame." },
        { name = "film", type = "float", optional = true,
          doc = "Water that hides them until it has drained, such as a thin_film." },
        { name = "detail", type = "float", optional = true, minimum = -LOW, maximum = LOW,
          doc = "The skin's displacement, in metres. It lifts droplets, and shows through low trails." },
        { name = "shapes", type = "float", optional = true, repeats = true,
          doc = "Surfaces for the droplets, a metre in radius, standing on y = 0 with x downhill. " ..
              "They must stay within 3 m of the origin." },
    },
    parameters = {
        { name = "reference", type = "integer", optional = true,
          doc = "The frame that they are laid out on. If absent, the settings' `first_frame`." },
        { name = "gravity", default = { 0, -1, 0 }, doc = "The way down on the reference frame." },
        { name = "droplet_spacing", default = 5, minimum = 4, unit = "sizes",
          doc = "There is about one droplet to a square of this side. Any closer, they would all merge." },
        { name = "droplet_size", default = 0.0012, above = 0, unit = "m", doc = "A typical radius." },
        { name = "contact_angle", default = 65, minimum = 10, maximum = 120, unit = "degrees",
          doc = "Of the droplets, unless `shapes` are given." },
        { name = "rivulet_spacing", default = 0.04, above = 0, unit = "m",
          doc = "One starts in each square of this side." },
        { name = "octaves", type = "integer", default = 3, minimum = 1, maximum = 12,
          doc = "Each has twice the rivulets of the last, which are smaller and are drawn to the earlier." },
        { name = "length", default = 0.3, above = 0, unit = "m", doc = "Of the longest path." },
        { name = "meander", default = 50, minimum = 0, maximum = 80, unit = "degrees",
          doc = "The most that paths stray from the steepest way." },
        { name = "attraction", default = 0.015, minimum = 0, unit = "m",
          doc = "How far off an earlier path draws them." },
        { name = "moving", default = 0.7, minimum = 0, maximum = 1,
          doc = "The chance that a rivulet runs. The others stand still, part of the way down." },
        { name = "earliest", default = -2, unit = "s", doc = "The first start, from the reference frame." },
        { name = "latest", default = 4, unit = "s", doc = "The last start, from the reference frame." },
        { name = "speed", default = 0.05, minimum = 0, unit = "m/s", doc = "Of a typical head." },
        { name = "profile", default = usual_profile, doc = "A trail's height, by the distance from its head.",
          columns = { { name = "at", unit = "m", doc = "Behind the head." },
                      { name = "value", unit = "m", minimum = 0, maximum = RADIUS, doc = "The height." } } },
        { name = "width", default = 0.0002, minimum = 0, unit = "m", doc = "Added to a trail's own." },
        { name = "voxel", default = 0.0008, above = 0, maximum = 0.001, unit = "m",
          doc = "Of the rivulets in `as_mesh`. The droplets' faces follow it." },
        { name = "seed", type = "integer", default = 0, minimum = 0, maximum = 1e6,
          doc = "Picks the pattern." },
    },
    outputs = {
        { name = "as_mesh", type = "geometry", doc = "Closed parts, with normals and velocities." },
        { name = "rivulets", type = "float", doc = "The rivulets' surface alone." },
        { name = "droplets", type = "float", doc = "The droplets' surface alone." },
        { name = "paths", type = "geometry", doc = "The rivulets' whole courses, as curves." },
        { name = "centers", type = "geometry", doc = "The droplets, with radius, normal and tangent." },
    },
    build = build,
}
