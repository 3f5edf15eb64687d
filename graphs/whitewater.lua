-- The splash of splash_in_ocean.lua, dressed with modelled spray, mist, foam and bubbles. It reads the
-- cache that crown_splash.lua is baked to.
local b = require "brine"

local water = require "splash_in_ocean".surface
local p = b.position()
local radius = b.length { p * { 1, 0, 1 } }
local outward = b.normalize(p * { 1, 0, 1 })

-- Drops leave the rim in streaks, and fall as they fly.
local flight = 0.42 * b.random { seed = 1 } ^ 1.8
local throw = outward * 1.5 + { 0, 3.1, 0 } + b.noise { vector = true, size = 0.16, amplitude = 2.6 } +
    0.25 * b.vector(b.random { seed = 2 } - 0.5, b.random { seed = 3 } - 0.5, b.random { seed = 4 } - 0.5)
local rim = b.torus { center = { 0, 0.72, 0 }, radius = 1.33, tube_radius = 0.07 }
local spray = b.scatter { rim, b.clamp(0.3 + 2.5 * b.noise { size = 0.12 }), spacing = 0.016, jitter = 1 }
    :set_attribute("velocity", throw + flight * { 0, -9.81, 0 })
    :deform { (throw + flight * { 0, -4.9, 0 }) * flight }
    :set_attribute("radius", 0.0012 + 0.007 * b.random {} ^ 7)

-- Foam lies around the crater, and air is mixed in below it.
local ring = b.exp(-((radius - 1.35) / 0.55) ^ 2)
local patches = b.clamp(0.55 + 1.6 * b.noise { size = 0.5, octaves = 3 })
local low = b.clamp(1.3 - 4 * p.y)
local below = b.cylinder { center = { 0, -0.3, 0 }, radius = 2.4, height = 1.2 }

return {
    surface = water:with_channel("whitecaps", 0.8 * ring * patches * low),
    spray = spray,
    mist = spray:fog { radius = 0.02, voxel = 0.04, spread = 5 },
    aeration = (below:mask { feather = 0.5 } * ring * patches):as_density(),
    bubbles = b.scatter { below, 0.25 * ring * patches, spacing = 0.045, jitter = 1 }:cull { outside = water }
        :set_attribute("radius", 0.003 + 0.012 * b.random {} ^ 4),
    scene = {
        camera = { position = { 0, 1, 5.1 }, look_at = { 0, 0.72, 0 }, fov = 52,
                   aperture = 0.025, focus = 4.3 },
        sky = { sun_azimuth = -150, sun_elevation = 30, clouds = 0.35 },
        materials = { mist = { density = 0.4 }, aeration = { density = 2.5, color = { 0.7, 0.95, 0.97 } } },
    },
}
