-- The part of a thin film that is thinner than a voxel, by lubrication theory.
--
-- A film of thickness h drains with Nusselt's flux, g h^3 / 3v. That is the sum over its layers, if the
-- one at height z slides at g z^2 / v (Brenier, Averaged Multivalued Solutions for Scalar Conservation
-- Laws, 1984). So each particle stays in a layer of its own, and their number gives the thickness. Layers
-- that slide faster than the skin rises never leave the water, which leaves Derjaguin's sqrt(v U / g).
local core = require "brine.core"

local b = core.constructors

local GRAVITY = 9.81
local FASTEST = 1 -- m/s: of the top layer, on a wall
local CROWD = 24 -- particles on a voxel's square of skin, with all layers there
local LIFE = 0.02 -- seconds, under water
local SUBSTEPS = 10
local LATENESS = 0.0035 -- seconds by which a death misses its time, at 24 fps
local FOG_DEPTH = 64 / 35 -- voxels: a sheet's mass over the density that its fog has in the middle
local HOLD = 120 -- 1/s: the rate at which particles are drawn back to the skin

---Skin just under the water is kept covered, by particles that are born and die all the time.
---@param given table
---@param skin brine.Node
---@param voxel brine.Field
---@return brine.Node # Births in a cubic metre in a second.
local function emission_of(given, skin, voxel)
    local depth, shell = -b.as_scalar(given.water), b.less(b.abs(b.as_scalar(skin)), voxel / 2)
    local band = b.greater(depth, 0) * b.less(depth, FASTEST * LIFE / 2)
    local births = CROWD / (voxel ^ 3 * LIFE) * shell * band * b.greater(given.thickness, 0.5)
    return given.region and births * b.less(b.as_scalar(given.region), 0) or births
end

---@param given table The thin film's arguments.
---@param skin brine.Node
---@param voxel brine.Field
---@param viscosity brine.Field
---@return brine.Node surface, brine.Node thickness
return function(given, skin, voxel, viscosity)
    local distance, normal = b.as_scalar(skin), b.normalize(b.gradient(skin))
    local downhill = normal * normal.y - b.vector { 0, 1, 0 }
    local drowned = b.less(b.as_scalar(given.water), 0) * b.greater(b.attribute "age", LIFE - LATENESS)
    local layers = b.particle_solver {
        emission = emission_of(given, skin, voxel), velocity = skin.velocity, drag = 1e6,
        flow = skin.velocity + FASTEST * b.random {} ^ 2 * downhill - HOLD * distance * normal,
        -- It drips from the lowest places, and is thrown off where the skin leaves it behind.
        death = drowned + b.less(normal.y, -0.98) + b.greater(b.abs(distance), 3 * voxel),
        voxel = voxel, min_substeps = SUBSTEPS, start = given.start, preroll = given.preroll,
    }
    local top = b.min(b.sqrt(viscosity * FASTEST / GRAVITY), voxel)
    local radius = (3 / (4 * math.pi) * voxel ^ 2 * top / CROWD) ^ (1 / 3)
    local fog = layers:fog { radius = radius, voxel = 1.5 * voxel, interpolation = "cubic" }
    local thickness = b.max(FOG_DEPTH * 1.5 * voxel * b.as_scalar(fog), 0)
    local dryness = b.clamp(1 - 20 * thickness / top)
    local surface = b.max(distance - thickness, -distance - voxel) + 3 * voxel * dryness
    return b.as_surface(surface):with_channel("velocity", skin.velocity), thickness
end
