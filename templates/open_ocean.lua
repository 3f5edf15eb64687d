-- A wind sea over a swell, with foam that lingers where it breaks, and a buoy that rides it.
--     brine render shot.lua -o 'draft.##.png' --frames 24-72 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For a storm, with spindrift: --set wind=24
-- For waves that were measured, give an NDBC file, with its direction files beside it:
--     --set record=41010.data_spec
local b = require "brine"

-- Inputs
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { packets = 12, wavelength = 0.2 },
    medium = { packets = 24, wavelength = 0.1 },
    final  = { packets = 48, wavelength = 0.03 },
})[quality]
local wind, record = b.param("wind", 12), b.option("record", "")
local float = b.cylinder { radius = 0.7, height = 0.7 }
    | b.capsule { from = 0, to = { 0, 1.8, 0 }, radius = 0.12 }

-- Ocean. A buoy measures no waves under 6.5 m long, so the wind supplies those.
local waves = b.wave_spectrum { wind_speed = wind, fetch = 30e3, direction = 25,
                                max_wavelength = record ~= "" and 6.5 or nil }
local swell = record ~= "" and b.buoy_spectrum { path = record }
    or b.wave_spectrum { wave_height = 1, period = 10, direction = 120, swell = 1 }
local sea = b.ocean { spectrum = waves, layers = swell, min_wavelength = preset.wavelength }

-- Simulation
local motion = b.buoyancy { float, sea, density = 450, ballast = { 0, -0.7, 0 }, drag = 4, preroll = 24,
                            course = { 0, 0, 0 } } -- moored
local asset  = b.asset_option() -- it takes the buoy's place, and moves as its file says
local buoy   = asset or float:follow { motion }

-- Secondaries. From a gale on, the wind tears spray off the crests as they break.
local age     = b.attribute "age"
local gale    = b.clamp((wind - 14) / 8)
local region  = b.box { size = { 44, 16, 44 }, center = { -2, 0, -10 } }:mask { feather = 6 }
local skin    = gale * region * b.less(b.abs(b.as_scalar(sea)), 0.15)
local crests  = b.select(skin, b.clamp(4 * sea.whitecaps - 2.4))
local gusts   = wind * (0.45 * b.vector(0.9, 0.06, 0.42) + b.curl_noise { size = 3, amplitude = 0.12 })
local spray   = b.particle_solver {
    emission = 4000 * skin * crests, drag = 1.5, flow = gusts, force = { 0, -9.81, 0 },
    velocity = sea.velocity + b.vector(0, 1 + 3 * b.random {} ^ 2, 0),
    death = b.greater(age, 0.15) * b.less(b.as_scalar(sea), 0), min_substeps = 1, preroll = 24,
}
local damp    = b.damp { asset and asset:mesh_solid {} or buoy, sea, preroll = 24 }

-- Composite
local tower = float | b.cylinder { radius = 0.28, height = 0.4, center = { 0, 1.45, 0 } }
for _, foot in ipairs { { 0.6, 0.3, 0 }, { -0.3, 0.3, 0.52 }, { -0.3, 0.3, -0.52 } } do
    tower = tower | b.capsule { from = foot, to = { 0, 2.2, 0 }, radius = 0.03 }
end
local stain = b.noise { size = 0.15, octaves = 4 }:transform { scale = { 1, 3, 1 } } - 0.1 * b.position().y
local paint = stain:ramp { keys = { { -0.15, { 0.5, 0.06, 0.025 } }, { 0.2, { 0.1, 0.04, 0.02 } } } }
local shot = { surface = sea, damp = damp,
               buoy = asset or tower:with_channel("color", paint):follow { motion },
               spray = spray:cloud { radius = 0.008, drop_radius = 0.001, stretch = 0.25,
                                     packets = preset.packets } }

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 2, 2.8, 14 }, look_at = { 0, 0.8, 0 },
                               exposure = 0.3, shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = -150, sun_elevation = 30, clouds = 0.4 + 0.5 * gale, haze = 1e-4 + 1e-3 * gale },
    materials = { buoy = { kind = "solid", color = not asset and 1 or nil } },
}
return shot
