-- A cache is blended into the sea, with ripples on top. Bake crown_splash.lua first, as that says.
local b = require "brine"
local rings = require "ripple_rings"

local sea    = b.ocean { wind_speed = b.param("wind", 6), fetch = 12e3, direction = 60, seed = 7 }
local splash = b.vdb { path = b.option("cache", "cache/splash.####.vdb"), up = b.option("up", "y"),
                       interpolation = "cubic" }
local size   = b.param("size", 2.8)
local region = b.cylinder { center = { 0, 0.3 * size, 0 }, radius = size, height = 1.85 * size }
local mask   = b.mask { region = region, feather = size / 3 }
local water  = b.blend { base = sea, layer = splash, mask = mask }
    :wave_displace { curves = rings(1.8, 7), flat = true }

return {
    surface = water,
    scene = { camera = { position = { 0, 1.35, 4.9 }, look_at = { 0, 0.65, 0 }, fov = 58 } },
}
