-- A wind sea over a swell, with one big wave on its way and a calm patch. `preview` is its mesh.
local b = require "brine"

local camera = { position = { 0, 7, 45 }, look_at = { 0, 0, 0 } }

local sea = b.ocean {
    wind_speed = b.param("wind", 9), fetch = 40e3, direction = 70,
    mask = 1 - 0.9 * b.sphere { center = { 14, 0, 8 }, radius = 12 }:mask { feather = 8 },
    layers = {
        b.wave_spectrum { wave_height = 1.2, period = 11, direction = 120, swell = 1 },
        b.stokes_wave { height = 4.5, wavelength = 50, direction = 100, center = { -12, 0, -25 },
            crest_length = 110, group_length = 130 },
    },
}

return {
    surface = sea,
    preview = b.camera_grid(camera):deform { sea },
    scene = { camera = camera, materials = { preview = false } },
}
