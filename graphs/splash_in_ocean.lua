local b = require "brine"
local rings = require "ripple_rings"

local sea    = b.ocean { wind_speed = b.param("wind", 6), fetch = 12e3, direction = 60, seed = 7 }
local splash = b.vdb { path = b.option("cache", "cache/splash.####.vdb"), grid = b.option("grid", "surface"),
                       up = b.option("up", "y"), interpolation = "cubic" }
    :transform { translate = { 0, b.param("lift", 0), 0 } }
local size   = b.param("size", 3.6)
local region = b.cylinder { center = { 0, 2, 0 }, radius = size, height = 8 }
local mask   = b.mask { region = region, feather = size / 2 }
local water  = b.blend { base = sea, layer = splash, mask = mask }
    :wave_displace { curves = rings(2, 8), flat = true }

return {
    surface = water,
    scene = { camera = { position = { 0, 2.3, 6.2 }, look_at = { 0, 0.75, 0 }, fov = 58 } },
}
