-- Ripples form off a rock in calm water, with no liquid simulation: the sea's own flow is bent round it.
--     brine render graphs/rock.lua -o rock.png --frame 108
local b = require "brine"

local sea = b.ocean { wave_height = b.param("waves", 0.12), period = 2, min_wavelength = 2, direction = 20,
                      current = { 0.12, 0, 0 } }
local rock = b.sphere { center = { 0, -0.1, 0 }, radius = 0.33 }:transform { scale = { 1.1, 0.95, 0.85 } }
    :displace { b.noise { size = 0.35, amplitude = 0.12, octaves = 4 } }

local water = sea:flow_around { rock, voxel = 0.04, reach = 0.8 }
local ripples = b.wave_curves { water, collider = rock, region = b.box { size = 3 } }

return {
    surface = sea:wave_displace { ripples },
    rock = rock,
    scene = {
        camera = { position = { 0.3, 0.75, 1.8 }, look_at = { 0, -0.05, 0 } },
        sky = { sun_azimuth = 160, sun_elevation = 35, clouds = 0.5 },
        materials = { rock = { kind = "solid", color = { 0.13, 0.115, 0.1 } } },
    },
}
