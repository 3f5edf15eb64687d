-- A fine second pass of liquid, which a character draws out of coarse water.
local core = require "brine.core"
local coat_of = require "brine.library.coat"

local b = core.constructors

---@type table<string, { voxel: number, substeps: integer }>
local presets = {
    ["1mm"] = { voxel = 0.001, substeps = 10 },
    ["0.6mm"] = { voxel = 0.0006, substeps = 20 },
}

local WATER = 1e-6 -- m²/s
-- Skin that rises at U carries a film about sqrt(viscosity U / g) thick. With this times the voxel's square
-- as the viscosity, that is over a voxel at 0.3 m/s.
local PAHI_VISCOSITY_BY_AREA = 60

---Points of the skin that are just above the water, as a surface that moves with the skin. Those at rest
---count too, since water that falls may have no velocity to tell of it.
---@param given table
---@param voxel brine.Field
---@return brine.Node
local function emitter_of(given, voxel)
    local rest, water = given.mesh:hold { frame = given.start }, given.water
    local points = b.scatter { rest, where = "surface", spacing = voxel }:attach { given.mesh, rest }
        :cull { where = b.abs(water - voxel) - voxel, outside = given.region }
    local sinking = b.dot(water.velocity - b.attribute "velocity", b.gradient(water))
    return points:cull { where = b.max(sinking - 0.002, 0.5 - given.thickness) }
        :surface_points { radius = b.clamp(given.thickness, 1, 3) * voxel, voxel = voxel }
end

---@param given table
---@return brine.Node, table<string, brine.Node>
local function build(given)
    local preset = presets[given.preset]
    local voxel, substeps = given.voxel or preset.voxel, given.min_substeps or preset.substeps
    local skin = given.skin or given.mesh:mesh_sdf { voxel = 2.5 * voxel }
    local gone = given.water + voxel | b.as_surface(given.reach - b.as_scalar(skin))
    local is_pahi = given.look == "pahi"
    local viscosity = given.viscosity or (is_pahi and PAHI_VISCOSITY_BY_AREA * voxel ^ 2 or WATER)
    local liquid = b.liquid {
        initial = given.initial, emitter = emitter_of(given, voxel), collider = skin,
        sink = gone, domain = given.region, walls = false,
        voxel = voxel, viscosity = viscosity,
        surface_tension = given.surface_tension, cohesive = true,
        contact_angle = given.contact_angle, cfl = 4, capillary_cfl = 3.1,
        min_substeps = substeps, max_substeps = 10 * substeps, start = given.start, preroll = given.preroll,
    }
    local coat, thickness = coat_of(given, skin, voxel, viscosity)
    local surface = is_pahi and liquid or coat | liquid
    return surface, {
        surface = surface, velocity = liquid.velocity, particles = liquid.particles,
        droplets = liquid.droplets, pressure = liquid.pressure, solver = liquid, coat = thickness,
    }
end

return {
    name = "thin_film",
    doc = "Simulates the water that sheets and drips off a character as it leaves coarser water. It gives " ..
        "its surface: a `liquid`, and the coat that is too thin for that.",
    example = "b.sphere { radius = 0.02 }:to_mesh { voxel = 0.002 }:transform { keys = { { time = 0, " ..
        "translate = { 0, -0.02, 0 } }, { time = 1, translate = { 0, 0.2, 0 } } } }:thin_film { b.plane {} }",
    inputs = {
        { name = "mesh", type = "geometry", doc = "The character. Its faces must not change." },
        { name = "water", type = "float", doc = "The coarse water. Film that falls back in is removed." },
        { name = "skin", type = "float", optional = true,
          doc = "The character as a surface, with its velocity. If absent, the mesh, which must be closed." },
        { name = "region", type = "float", optional = true, doc = "Simulate only inside this surface." },
        { name = "initial", type = "float", optional = true, doc = "Film that is there from the start." },
        { name = "thickness", type = "float", default = 2, minimum = 0, maximum = 3,
          doc = "Of the film where it leaves the water, in voxels. Below 0.5, the skin stays dry; any " ..
              "other film is at least 1." },
    },
    parameters = {
        { name = "preset", choices = { "1mm", "0.6mm" }, default = "1mm",
          doc = "The voxel, with 10 or 20 substeps." },
        { name = "voxel", optional = true, above = 0, unit = "m", doc = "In place of the preset's." },
        { name = "min_substeps", type = "integer", optional = true, minimum = 1, maximum = 1e5,
          doc = "In a frame, in place of the preset's." },
        { name = "look", choices = { "physical", "pahi" }, default = "physical",
          doc = "Pahi's artistic film has no coat, and is so viscous that voxels can show it all." },
        { name = "viscosity", optional = true, minimum = 0, unit = "m²/s",
          doc = "If absent, water's 1e-6; or in Pahi's look, 6e-5 at 1 mm." },
        { name = "surface_tension", default = 0.072, minimum = 0, unit = "N/m", doc = "Of the film." },
        { name = "contact_angle", default = 30, minimum = 0, maximum = 180, unit = "degrees",
          doc = "With the skin. A low one clings as a sheet, and a high one beads up." },
        { name = "reach", default = 0.15, above = 0, unit = "m",
          doc = "Drips are removed this far from the skin." },
        { name = "start", type = "integer", optional = true,
          doc = "The frame that it starts on. If absent, the settings' `first_frame`." },
        { name = "preroll", type = "integer", default = 0, minimum = 0, unit = "frames",
          doc = "How long before `start` it begins." },
    },
    outputs = {
        { name = "surface", type = "float", doc = "The film itself." },
        { name = "velocity", type = "vec3", doc = "The liquid's, in m/s." },
        { name = "particles", type = "geometry", doc = "The liquid's." },
        { name = "droplets", type = "geometry", doc = "Those of them that fly outside its surface." },
        { name = "pressure", type = "float", doc = "The liquid's, in Pa." },
        { name = "solver", type = "float", doc = "The `liquid` alone." },
        { name = "coat", type = "float", doc = "On the skin, the coat's thickness in metres." },
    },
    build = build,
}
