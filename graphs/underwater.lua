-- A reef flat from below: caustics on the sand, shafts of sun, and a vent's bubbles.
local b = require "brine"

local p = b.position()
local sea = b.ocean { wind_speed = 5, fetch = 4e3, direction = 20, min_wavelength = 0.2, seed = 3 }

-- Rippled sand, and boulders that are sunk in it.
local ripples = 0.02 * b.sin(15 * (p.z + 0.4 * p.x + b.noise { size = 1.1, amplitude = 0.6 }))
local sand = b.as_surface(p.y + 4.5 + ripples + b.noise { size = 6, amplitude = 0.7 })
local boulders = b.union {
    b.sphere { center = { -3.3, -4.4, -1.5 }, radius = 1.25 },
    b.sphere { center = { -2, -4.6, -0.4 }, radius = 0.6 },
    b.sphere { center = { -5.5, -4.2, -5.5 }, radius = 2 },
    b.sphere { center = { 1.9, -4.6, -0.7 }, radius = 0.55 },
    b.sphere { center = { 5.5, -4.6, -7 }, radius = 1.6 },
    b.sphere { center = { 2.6, -4.6, -1.4 }, radius = 0.7 },
}:displace { b.noise { size = 1.1, amplitude = 0.5, octaves = 5, roughness = 0.48 } }
local moss = b.noise { size = 0.4, octaves = 3 }
    :ramp { keys = { { -0.2, { 0.5, 0.36, 0.26 } }, { 0.25, { 0.16, 0.2, 0.07 } } } }

-- The plume widens and sways as it rises.
local rise = (p.y + 4.4) / 4.4
local sway = b.noise { vector = true, size = 0.9, amplitude = 0.45, octaves = 2 }
local axis = b.length { (p + sway * rise - { 1.5, 0, -1.3 }) * { 1, 0, 1 } }
local puffs = b.clamp(0.6 + 1.8 * b.noise { size = 0.45, octaves = 2 })
local column = b.box { center = { 1.5, -2.2, -1.3 }, size = { 2.4, 4.6, 2.4 } }
local plume = b.clamp(1 - axis / (0.1 + 0.6 * b.max(rise, 0))) ^ 2 * puffs * column:mask {}

return {
    surface = sea,
    sand = sand,
    rocks = boulders:with_channel("color", moss),
    bubbles = b.scatter { column, plume, spacing = 0.035, jitter = 1 }
        :set_attribute("radius", 0.003 + 0.012 * b.random {} ^ 4 + 0.04 * b.random { seed = 1 } ^ 90),
    aeration = (3 * plume):as_density(),
    snow = b.scatter { b.box { center = { 0, -2.5, 2 }, size = { 10, 4, 8 } }, spacing = 0.4, jitter = 1 }
        :set_attribute("radius", 0.001 + 0.003 * b.random {} ^ 3),
    scene = {
        camera = { position = { 0.2, -2.9, 3.8 }, look_at = { 0, -2.1, -1 }, fov = 92, exposure = -0.2 },
        sky = { sun_azimuth = -105, sun_elevation = 42, clouds = 0.2 },
        materials = {
            surface = { absorption = { 0.17, 0.06, 0.035 }, scattering = { 0.012, 0.02, 0.03 } },
            sand = { kind = "solid", color = { 0.62, 0.54, 0.4 } },
            rocks = { kind = "solid", color = 0.8 },
        },
    },
}
