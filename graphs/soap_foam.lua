-- Heaps of foam ride on bath water. A ball ploughs through them, and a shower bursts them.
--     brine render graphs/soap_foam.lua -o foam.png --frame 36
local b = require "brine"

local radius = b.param("radius", 0.003)
local water = b.ocean { wave_height = 0.012, period = 0.6, min_wavelength = 0.05 }
local ball = b.sphere { radius = 0.05 }:transform {
    keys = { { time = 0, translate = { -0.34, 0.02, 0.08 } }, { time = 3, translate = { 0.3, 0.02, 0.08 } } },
}
local shower = b.particle_solver {
    emission = 2e6 * b.box { center = { 0.17, 0.5, 0.03 }, size = { 0.05, 0.02, 0.05 } }:mask {},
    force = { 0, -9.81, 0 },
    death = -0.1 - b.position().y,
}:set_attribute("radius", 0.001)

local heaps = (b.sphere { center = { -0.06, -0.02, -0.03 }, radius = 0.13 }
    | b.sphere { center = { 0.12, -0.04, 0 }, radius = 0.11 }
    | b.cylinder { radius = 0.24, height = 0.016 })
    :displace { b.noise { size = 0.06, amplitude = 0.025 } }

local foam = b.soap_foam {
    b.soap_fill { heaps - water, radius = radius, spread = 0.45 },
    water = water, collider = ball, drops = shower, steps = 14,
}

local streaks = 2.5 * b.noise { size = 0.08, octaves = 3 } + 1.5 - 4.5 * b.length(b.position())
local scum = b.soap_scum {
    b.scatter { water, where = "surface", spacing = 0.0009, jitter = 1, density = streaks,
                bounds = { { -0.45, -0.05, -0.45 }, { 0.45, 0.05, 0.45 } } }
        :adjust_radius { scale = 0.3 + 0.7 * b.random {} ^ 2 },
    water = water, collider = ball,
}

return {
    surface = water,
    soap = foam,
    scum = scum,
    drops = shower,
    ball = ball,
    scene = {
        camera = { position = { 0.05, 0.2, 0.56 }, look_at = { 0, 0.03, 0.02 } },
        sky = { sun_azimuth = 160, sun_elevation = 35, clouds = 0.3 },
        materials = { ball = { kind = "solid", color = { 0.9, 0.55, 0.03 } } },
    },
}
