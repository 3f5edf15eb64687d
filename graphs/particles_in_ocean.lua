-- Blender's default liquid cache, which holds only particles, as a surface in the sea.
-- brine render graphs/particles_in_ocean.lua -o tank.png --set cache=/path/to/fluid_data_0004.vdb
local b = require "brine"

local tank = b.points { path = b.option("cache", "cache/fluid_data_####.vdb"), up = "z",
                        velocity_scale = 2.5 * 0.1 } -- Blender's unit, for cells of 0.1 m
    :transform { translate = { -2, -1, 2 } } -- a 4 m tank, filled to 1 m
    :surface_points { method = "anisotropic", radius = 0.045, voxel = 0.025 }
    :smooth { voxel = 0.025, interpolation = "cubic" }

-- Blender keeps particles only near the surface, so the depths are filled in.
local liquid = b.union { tank, b.plane {}:transform { translate = { 0, -0.15, 0 } } }
local mask = b.mask { region = b.box { center = { 0, 2, 0 }, size = { 3.4, 6, 3.4 } }, feather = 0.8 }

return {
    surface = b.blend { base = b.ocean { wind_speed = 4, fetch = 5e3 }, layer = liquid, mask = mask },
    scene = { camera = { position = { 1.2, 1.3, 3.2 }, look_at = { 0, 0.4, 0 }, fov = 58 } },
}
