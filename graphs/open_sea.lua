-- A wind sea over a swell, with one big wave on its way and a calm patch. `preview` is its mesh.
local b = require "brine"

local camera = { position = { 0, 3, 22 }, look_at = { 0, 1.2, 0 } }

local sea = b.ocean {
    wind_speed = b.param("wind", 10), fetch = 40e3, direction = 70,
    mask = 1 - 0.9 * b.sphere { center = { 30, 0, -10 }, radius = 12 }:mask { feather = 8 },
    layers = {
        b.wave_spectrum { wave_height = 1.2, period = 11, direction = 120, swell = 1, min_wavelength = 30 },
        b.stokes_wave { height = 5.5, wavelength = 50, direction = 100, center = { -12, 0, -22 },
            crest_length = 110, group_length = 130 },
    },
}

return {
    surface = sea,
    preview = b.camera_grid(camera):deform { sea },
    scene = {
        camera = camera,
        sky = { sun_azimuth = -59, sun_elevation = 29, clouds = 0.36, haze = 3e-4 },
        materials = { preview = false, surface = { scattering = { 0.045, 0.05, 0.045 } } },
    },
}
