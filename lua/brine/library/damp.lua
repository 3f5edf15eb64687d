-- Where water has touched a solid. Particles are born on the solid wherever it is just under water, ride
-- on it, and die at random; the share that is left is how damp it still is.
local core = require "brine.core"

local b = core.constructors

local CROWD = 10 -- particles on a voxel's square of the solid, when it has just come out
local SOAK = 0.05 -- seconds, for which one lives under water
local HOLD = 40 -- 1/s: the rate at which particles are drawn back to the solid
local REACH = 3 -- voxels under the water, within which the solid is kept covered
local FOG_DEPTH = 64 / 35 -- voxels: a sheet's mass over the density that its fog has in the middle

---@param given table
---@return brine.Node
local function build(given)
    local skin, voxel = given.solid, given.voxel
    local distance, normal = b.as_scalar(skin), b.normalize(b.gradient(skin))
    local height, age = b.as_scalar(given.water), b.attribute "age"
    local shell, is_under = b.less(b.abs(distance), voxel / 2), b.less(height, voxel / 2)
    local births = CROWD / (voxel ^ 3 * SOAK) * shell * is_under * b.greater(height, -REACH * voxel)
    local drops = b.particle_solver {
        emission = given.region and births * b.less(b.as_scalar(given.region), 0) or births,
        velocity = skin.velocity, drag = 1e6, flow = skin.velocity - HOLD * distance * normal,
        death = is_under * b.greater(age, SOAK) + b.greater(age, 2 * given.dry * b.random {}) +
            b.greater(b.abs(distance), 3 * voxel),
        voxel = voxel, min_substeps = 2, start = given.start, preroll = given.preroll,
    }
    local radius = voxel * (3 / (4 * math.pi) / CROWD) ^ (1 / 3)
    local fog = drops:fog { radius = radius, voxel = voxel, spread = 1 }
    return b.max(b.clamp(2 * FOG_DEPTH * b.as_scalar(fog)), b.clamp(1 - height / voxel))
end

return {
    name = "damp",
    doc = "How wet a solid is, from 0 to 1, where water has touched it. As an output whose name holds " ..
        "'damp', it makes solids darker and shinier in brine render.",
    example = "b.damp { b.sphere { radius = 0.4 }, b.plane {}, voxel = 0.1 }",
    inputs = {
        { name = "solid", type = "float",
          doc = "A surface with a velocity, such as a mesh's `mesh_solid`." },
        { name = "water", type = "float", doc = "Any surface." },
        { name = "region", type = "float", optional = true,
          doc = "A shape to keep to. An endless solid needs one." },
    },
    parameters = {
        { name = "dry", default = 4, above = 0, unit = "s",
          doc = "It stays wet for this long, and dries in as long again." },
        { name = "voxel", default = 0.05, above = 0, unit = "m", doc = "The finest detail of the wet line." },
        { name = "start", type = "integer", optional = true,
          doc = "Its first frame. If absent, the settings' `first_frame`." },
        { name = "preroll", type = "integer", default = 0, minimum = 0,
          doc = "Frames that it runs before that." },
    },
    build = build,
}
