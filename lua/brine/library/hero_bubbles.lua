-- Large bubbles: a liquid as light as air, in an ambient fluid as heavy as water.
local core = require "brine.core"

local b = core.constructors

---@param given table
---@return brine.Node, table<string, brine.Node>
local function build(given)
    if not given.air and not given.emitter then
        core.fail "hero_bubbles: it needs 'air' or an 'emitter'"
    end
    local water, voxel = given.water or b.plane {}, given.voxel
    local air = b.liquid {
        initial = given.air, emitter = given.emitter, collider = given.collider,
        sink = b.as_surface(-b.as_scalar(water)), current = water.velocity,
        voxel = voxel, band = given.band, density = 1.2, ambient_density = 1000,
        surface_tension = given.surface_tension, contact_angle = 180 - given.contact_angle, cfl = 1.5,
        max_substeps = given.max_substeps, start = given.start, preroll = given.preroll,
    }
    local particles = air.particles:set_attribute("radius", voxel * (3 / (32 * math.pi)) ^ (1 / 3))
    local fitted = particles:surface_points {
        method = "anisotropic", voxel = voxel / 2.5, search = 1.8 * voxel,
    }
    -- Ellipsoids shrink a bubble that is smaller than their search, and the solver's own surface does not.
    local surface = fitted | air.surface:offset(-0.05 * voxel)
    return surface, { particles = particles, flow = water.velocity + air.wake, solver = air }
end

return {
    name = "hero_bubbles",
    doc = "Simulates large volumes of air under water, together with a band of the water around them. It " ..
        "gives their surface, with its velocity.",
    example = "b.hero_bubbles { air = b.sphere { center = { 0, -0.3, 0 }, radius = 0.03 }, voxel = 0.005 }",
    inputs = {
        { name = "air", type = "float", optional = true, doc = "The bubbles on the first frame." },
        { name = "water", type = "float", optional = true,
          doc = "That they are in, with its velocity. Air that leaves it is removed. If absent, y < 0." },
        { name = "emitter", type = "float", optional = true,
          doc = "A shape that stays full of air, which it blows out at its velocity, if it has one." },
        { name = "collider", type = "field or geometry", optional = true,
            doc = "Solids: a surface or a mesh." },
    },
    parameters = {
        { name = "voxel", above = 0, unit = "m", doc = "About a twelfth of a bubble's width, or less." },
        { name = "band", optional = true, above = 0, unit = "m",
          doc = "How far around them the water is simulated: 8 to 64 voxels, and 24 if absent. Under two " ..
              "widths of a bubble, its wake is cut short and it rises slower." },
        { name = "surface_tension", default = 0.072, minimum = 0, unit = "N/m",
            doc = "Between air and water." },
        { name = "contact_angle", default = 30, minimum = 0, maximum = 180, unit = "degrees",
          doc = "Of the water on solids. Air sticks to them if it is high." },
        { name = "max_substeps", type = "integer", default = 128, minimum = 1, doc = "In a frame." },
        { name = "start", type = "integer", optional = true,
          doc = "The frame that it starts on. If absent, the settings' `first_frame`." },
        { name = "preroll", type = "integer", default = 0, minimum = 0, unit = "frames",
          doc = "How long before `start` it begins." },
    },
    outputs = {
        { name = "particles", type = "geometry", doc = "The air, each with the radius of its own volume." },
        { name = "flow", type = "vec3", doc = "The velocity of both air and water, to guide a liquid with." },
        { name = "solver", type = "float", doc = "The `liquid` that it is made of: a coarser surface." },
    },
    build = build,
}
