-- A modelled stand-in for a simulation: the crater and crown of a heavy impact. This bakes it
-- to the cache that splash_in_ocean.lua reads:
--     brine bake graphs/crown_splash.lua -o 'graphs/cache/splash.####.vdb' --voxel 0.0125
local b = require "brine"

local p = b.position()
local radius = b.length { p * { 1, 0, 1 } }
local outward = b.normalize(p * { 1, 0, 1 })

-- A pool with a crater, and the swell that the crater's water went into.
local pool = b.cylinder { center = { 0, -0.9, 0 }, radius = 3.1, height = 1.8 }
    :displace { 0.16 * b.exp(-((radius - 1.3) / 0.75) ^ 2) + b.noise { size = 0.3, amplitude = 0.02 } }
    :difference { b.sphere { center = { 0, 0.15, 0 }, radius = 0.95 }, smooth = 0.12 }

-- The crown is a flared sheet that thins toward a ragged rim.
local function wall_radius(height)
    return 1.02 + 0.1 * height + 0.42 * height * height
end
local function rim_height(angle)
    return 0.8 + 0.13 * math.sin(angle + 0.5) + 0.05 * math.sin(3 * angle)
end

local angle = b.atan2(p.z, p.x)
local fingers = 26
local scallops = 0.11 * b.abs(b.sin(angle * fingers / 2))
local rim = 0.8 + 0.13 * b.sin(angle + 0.5) + 0.05 * b.sin(3 * angle) - scallops
local thickness = p.y:ramp { keys = { { 0, 0.11 }, { 0.3, 0.035 }, { 0.8, 0.018 } } }
local across = (radius - wall_radius(p.y)) * 0.85
local sheet = b.intersection { b.abs(across) - thickness, p.y - rim, -p.y, smooth = 0.02 }
local lip = b.length { { across, (p.y - rim) * 0.7, 0 } } - 0.024

-- Each point of the rim throws out a finger, which breaks into drops.
local jets = {}
for finger = 1, fingers do
    local turn = 2 * math.pi * finger / fingers
    local lean, twist = 0.45 + 0.4 * math.random(), 0.25 * (math.random() - 0.5)
    local function along(distance)
        local height = rim_height(turn) - 0.04
        local reach, bearing = wall_radius(height) + lean * distance, turn + twist * distance
        height = height + distance - 0.22 * distance ^ 2
        return { reach * math.cos(bearing), height, reach * math.sin(bearing) }
    end
    local length = 0.08 + 0.25 * math.random()
    jets[#jets + 1] = b.capsule { from = along(0), to = along(length), radius = 0.015 }
    for _ = 1, math.random(2, 6) do
        jets[#jets + 1] = b.sphere { center = along(length), radius = 0.016 + 0.02 * math.random() }
        length = length + 0.1 + 0.17 * math.random()
    end
end

local wobble = b.noise { vector = true, size = 0.45, amplitude = 0.07, octaves = 3, roughness = 0.4 }
local splash = b.union { b.union { pool, sheet, smooth = 0.15 }, lip, smooth = 0.02 }
    :union { smooth = 0.03, table.unpack(jets) }
    :warp { wobble }

return {
    surface = splash,
    velocity = (outward * 0.6 + { 0, 1, 0 }) * p.y:remap { to_max = 2, clamp = false },
}
