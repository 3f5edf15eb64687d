-- A ball drops into a swell. Only the water around it is simulated, and the sea drives that. Try:
--     brine render graphs/ball_in_swell.lua -o 'ball.####.png' --frames 1-60 --size 480x270
local b = require "brine"

local sea = b.ocean {
    wind_speed = 4, fetch = 5e3, direction = 60,
    layers = { b.wave_spectrum { wave_height = 0.6, period = 6, direction = 80, swell = 1 } },
}

local ball = b.sphere { radius = 0.5 }:transform {
    interpolation = "smooth",
    keys = {
        { frame = 1, translate = { 0, 1.6, 0 } },
        { frame = 6, translate = { 0, 0.3, 0 } },
        { frame = 14, translate = { 0, -1.2, 0 } },
        { frame = 48, translate = { 0, -2.4, 0 } },
    },
}

local water = b.liquid {
    guide = sea,
    domain = b.cylinder { radius = 3.6, height = 12 },
    collider = ball,
    voxel = b.param("voxel", 0.05), depth = 0.7, edge = 1,
}

return {
    surface = water.composite,
    spray = water.droplets:adjust_radius { scale = 0.2 + 0.8 * b.random {} ^ 3 },
    ball = ball,
    scene = {
        camera = { position = { 0, 1.3, 5.5 }, look_at = { 0, 0.5, 0 } },
        materials = { ball = { kind = "solid", color = { 0.7, 0.15, 0.05 } } },
    },
}
