-- Surfaces carry their velocity, and any channels that you give them. Try:
--     brine render graphs/04_motion.lua -o 'hop.####.png' --frames 1-25 --size 480x270
--     brine repl graphs/04_motion.lua --frame 7
--     and then: slice(water.velocity), sample(water:channel "dye", { -0.75, 1, 0 })
local b = require "brine"

local blob = b.sphere { radius = 0.4 }
    :displace { b.noise { size = 0.5, amplitude = 0.15, drift = { 0, 1, 0 } } }
    :with_channel("dye", 1)
    :transform {
        interpolation = "smooth",
        keys = {
            { frame = 1, translate = { -1.5, 0.2, 0 } },
            { frame = 13, translate = { 0, 1.4, 0 } },
            { frame = 25, translate = { 1.5, 0.2, 0 } },
        },
    }

-- Across the smooth seam, the velocity and the dye mix with the sea's.
local water = b.union { b.ocean { wind_speed = 4, fetch = 3e3 }, blob, smooth = 0.4 }

return {
    surface = water,
    velocity = water.velocity,
    scene = { camera = { position = { 0, 1.4, 5.5 }, look_at = { 0, 0.6, 0 } } },
}
