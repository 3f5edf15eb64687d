-- The boat of boat.lua, with bubbles and foam. They run on the blend that is rendered, so the trail leaves
-- the simulated region and rides on over the sea. Changing them does not simulate the liquid again.
--     brine render graphs/boat_trail.lua -o trail.png --frame 120
local b = require "brine"

local shot = require "boat"
local water = shot.surface

-- The liquid has no propeller, so its wash is painted.
local stern = b.capsule { from = { -2.4, -0.45, 0 }, to = { -3.6, -0.45, 0 }, radius = 0.6 }
local wash = stern:follow { shot.motion, turn = "heading" }:mask { feather = 0.3 } *
    b.clamp(0.5 + 2.5 * b.noise { size = 0.5 })

local white = b.whitewater {
    water, air = water:entrainment {} + b.param("wash", 0.035) * wash, collider = shot.hull,
    feature_size = b.option("feature_size", 0.004), life = b.param("life", 4.5),
}

return {
    surface = water:foam_layer { white.foam }, boat = shot.boat, spray = shot.spray,
    aeration = white.aeration,
    scene = {
        camera = { position = { 9, 6.5, 8.5 }, look_at = { 17.5, -0.5, 0 } },
        sky = { sun_azimuth = 140, sun_elevation = 50 },
        materials = { boat = shot.scene.materials.boat },
    },
}
