-- A reef flat from below: shafts of sun, caustics, a vent's bubbles and drifting marine snow.
--     brine render shot.lua -o 'draft.##.png' --frames 1-25 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
local b = require "brine"

-- Inputs
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { bubbles = 0.004, snow = 20, wavelength = 0.2 },
    medium = { bubbles = 0.0025, snow = 35, wavelength = 0.12 },
    final  = { bubbles = 0.0015, snow = 50, wavelength = 0.06 },
})[quality]
local p      = b.position()
local ridges = 0.02 * b.sin(15 * (p.z + 0.4 * p.x + b.noise { size = 1.1, amplitude = 0.6 }))
local sand   = b.as_surface(p.y + 4.5 + ridges + b.noise { size = 6, amplitude = 0.7 })
local vent   = b.sphere { center = { 1.4, -4, -1.3 }, radius = 0.25 }
local rocks  = b.union { b.sphere { center = { -3.3, -4.4, -1.5 }, radius = 1.25 },
                         b.sphere { center = { 5.5, -4.6, -7 }, radius = 1.6 },
                         b.sphere { center = { 2.4, -4.6, -1.4 }, radius = 0.7 } }
    :displace { b.noise { size = 1.1, amplitude = 0.5, octaves = 5 } }
local asset  = b.asset_option { place = { 0, -2.5, 0 } }

-- Ocean
local sea = b.ocean { wind_speed = b.param("wind", 5), fetch = 4e3, direction = 20, seed = 3,
                      min_wavelength = preset.wavelength, current = { 0.05, 0, 0 } }

-- Simulation. The bubbles lift the water, which carries them up.
local puffs = b.clamp(0.6 + 3 * b.noise { size = 0.3, drift = { 0, 1, 0 } })
local plume = b.whitewater { sea, air = 0.02 * vent:mask {} * puffs, feature_size = preset.bubbles,
                             collider = asset, guiding = 0.3, preroll = 168 }

-- Secondaries. Marine snow is born before the shot. It sinks, and sways with the waves and with eddies.
local snow = b.particle_solver {
    emission = preset.snow * b.box { center = { 0, -2.5, 1 }, size = { 10, 4, 8 } }:mask {}
        * b.less(b.time(), 0),
    flow = sea.velocity + b.curl_noise { size = 1.5, amplitude = 0.03 } - { 0, 0.01, 0 },
    drag = 20, preroll = 48,
}:set_attribute("radius", 0.001 + 0.004 * b.random {} ^ 3)

-- Composite
local moss = b.noise { size = 0.4, octaves = 3 }
    :ramp { keys = { { -0.2, { 0.5, 0.36, 0.26 } }, { 0.25, { 0.16, 0.2, 0.07 } } } }
local shot = { surface = sea, sand = sand, rocks = rocks:with_channel("color", moss), snow = snow,
               bubbles = plume.bubbles, foam = plume.foam, asset = asset }

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 0.2, -2.9, 3.8 }, look_at = { 0, -2.3, -1 }, fov = 92,
                               exposure = -0.2, shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = -105, sun_elevation = 42, clouds = 0.2 },
    materials = { surface = { absorption = { 0.17, 0.06, 0.035 }, scattering = { 0.012, 0.02, 0.03 } },
                  sand = { kind = "solid", color = { 0.62, 0.54, 0.4 } },
                  rocks = { kind = "solid", color = 0.8 }, snow = { kind = "solid", color = 0.9 } },
}
return shot
