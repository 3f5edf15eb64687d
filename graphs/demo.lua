-- A boulder falls into the sea. The same nodes bound the simulation, and answer the renderer's rays.
--     brine render graphs/demo.lua -o demo.png --frame 9
local b = require "brine"

local sea  = b.ocean { wind_speed = 5, fetch = 12e3, direction = 60 }
local rock = b.sphere { radius = 0.6 }:transform {
    keys = { { time = 0, translate = { 0, 0.8, 0 } }, { time = 0.3, translate = { 0, -1.1, 0 } },
             { time = 2, translate = { 0, -4, 0 } } },
}

local water = b.liquid {
    guide = sea, domain = b.box { size = { 7, 12, 7 } }, collider = rock, voxel = b.param("voxel", 0.06),
    states = { b.spray_state { min_count = 16, max_count = 32 }, b.mist_state {}, b.air_state {} },
}
local white   = b.whitewater { water.composite, collider = rock, feature_size = 0.003 }
local ripples = b.wave_curves { water.composite, min_wavelength = 0.15, max_wavelength = 0.45 }

return {
    surface = water.composite:wave_displace { ripples }:foam_layer { white.foam },
    spray = water.spray:cloud { drop_radius = 0.0035, stretch = 0.03, clump = 0.7 },
    mist = water.mist:cloud { drop_radius = 0.0015, drops = 0 },
    bubbles = white.bubbles:cloud { packets = 4, drops = 1 },
    scene = { camera = { position = { 0, 2, 6.5 }, look_at = { 0, 0.8, 0 }, exposure = 0.7 },
              sky = { sun_azimuth = 195 } },
}
