-- A hand is lifted out of water, which sheets off it, gathers into tendrils and drips.
--     brine render graphs/thin_film.lua -o film.png --frame 22
local b = require "brine"

local hand = require "hand" ():to_mesh { voxel = 0.0015 }:transform {
    keys = { { time = 0, translate = { 0, -0.15, 0 } }, { time = 0.7, translate = { 0, 0.07, 0 } },
             { time = 3, translate = { 0, 0.09, 0 } } },
}

-- Any surface will do as the coarse water, such as a liquid with the same hand as its collider.
local water = b.ocean { wave_height = 0.004, period = 0.35, min_wavelength = 0.03 }
-- Without this look, the water runs off at once and leaves the skin wet.
local film = hand:thin_film { water, voxel = b.param("voxel", 0.001), look = "pahi" }

return {
    -- The offset covers the skin where the film is thinner than a voxel.
    surface = water:union { film:offset(0.0006):smooth { voxel = 0.0005, iterations = 3 }, smooth = 0.002 },
    hand = hand,
    scene = {
        camera = { position = { 0.07, 0.075, 0.24 }, look_at = { 0.012, 0.06, 0 }, fov = 50 },
        sky = { sun_azimuth = 40, sun_elevation = 30, clouds = 0.5 },
        materials = { hand = { color = { 0.1, 0.2, 0.3 } } },
    },
}
