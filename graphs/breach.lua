-- A large body breaches, and falls back. Bulk water, spray, mist and air are one coupled pass.
--     brine sim graphs/breach.lua --frames 1-68 --stats breach.csv
--     brine render graphs/breach.lua -o breach.png --frame 56
-- Add --breakdown to see the spray in green and the mist in red.
local b = require "brine"

local sea = b.ocean { wind_speed = 6, fetch = 15e3, direction = 30 }

-- It rises at 8 m/s, rolls onto its side as it flies, and is slowed when it lands.
local function height(time)
    local flight = time - 0.5
    if flight < 0 then
        return 8 * flight
    end
    return flight < 1.63 and 8 * flight - 4.9 * flight ^ 2 or -3.2 * (1 - math.exp(2.5 * (1.63 - flight)))
end

local keys = {}
for index = 0, 96 do
    local time = index / 24
    keys[#keys + 1] = { time = time, translate = { 1.2 * time - 2, height(time) - 0.3, 0 },
                        rotate = { 0, 0, -15 - 38 * math.min(time, 2) } }
end
local body = b.sphere {}:transform { scale = { 1, 3, 1.15 } }:transform { keys = keys }

local water = b.liquid {
    guide = sea, domain = b.box { size = { 15, 22, 13 }, center = { 0.5, 4, 0 } }, collider = body,
    voxel = b.param("voxel", 0.1), depth = 1.5, edge = 1.6,
    states = { b.spray_state {}, b.mist_state {}, b.air_state { wind = { 4, 0, 1 } } },
}

return {
    surface = water.roughened, body = body,
    spray = water.spray:cloud { drop_radius = 0.005 }, mist = water.mist:cloud { drop_radius = 0.0008 },
    scene = {
        camera = { position = { 3, 3, 19 }, look_at = { 1.5, 2.6, 0 } },
        sky = { sun_azimuth = 150, sun_elevation = 35, clouds = 0.15 },
        materials = { body = { kind = "solid", color = { 0.04, 0.05, 0.06 } } },
    },
}
