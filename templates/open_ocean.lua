-- A wind sea over a swell, with foam that lingers where it breaks, and a buoy that rides it.
--     brine render shot.lua -o 'draft.##.png' --frames 24-72 --step 24 --size 480x270 --samples 16
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For waves that were measured, give an NDBC file, with its direction files beside it:
--     --set record=41010.data_spec
local b = require "brine"

-- Inputs
local quality = b.option("quality", "draft")
local preset  = assert(({
    draft  = { foam = 0.012, wavelength = 0.3 },
    medium = { foam = 0.006, wavelength = 0.1 },
    final  = { foam = 0.003, wavelength = 0.03 },
})[quality], "quality is draft, medium or final")
local wind, record = b.param("wind", 12), b.option("record", "")
local float = b.cylinder { radius = 0.7, height = 0.7 }
    | b.capsule { from = 0, to = { 0, 1.8, 0 }, radius = 0.12 }

-- Ocean. A buoy measures no waves under 6.5 m long, so the wind supplies those.
local waves = b.wave_spectrum { wind_speed = wind, fetch = 30e3, direction = 70,
                                max_wavelength = record ~= "" and 6.5 or nil }
local swell = record ~= "" and b.buoy_spectrum { path = record }
    or b.wave_spectrum { wave_height = 1, period = 10, direction = 120, swell = 1 }
local sea = b.ocean { spectrum = waves, layers = swell, min_wavelength = preset.wavelength }

-- Simulation
local motion = b.buoyancy { float, sea, density = 450, ballast = { 0, -0.7, 0 }, drag = 4, preroll = 24,
                            course = { 0, 0, 0 } } -- moored
local asset  = b.asset_option() -- it takes the buoy's place, and moves as its file says
local buoy   = asset or float:follow { motion }

-- Secondaries
local white = b.whitewater { sea, foam = 0.5 * sea.whitecaps, region = b.box { size = { 30, 12, 30 } },
                             collider = asset, feature_size = preset.foam, preroll = 24 }

-- Composite
local shot = { surface = sea, foam = white.foam, buoy = buoy }

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 2, 3.5, 14 }, look_at = { 0, 0.8, 0 } },
    sky = { sun_azimuth = -150, sun_elevation = 30, clouds = 0.4 },
    materials = { buoy = { kind = "solid", color = { 0.75, 0.12, 0.04 } } },
}
return shot
