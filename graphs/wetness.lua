-- Droplets and rivulets on a hand that flexes. Any frame can be had on its own.
--     brine render graphs/wetness.lua -o wet.png --frame 80
local b = require "brine"

local p = b.position()
local below_wrist = b.max(0.16 - p.y, 0)
local hand = require "hand" ():to_mesh { voxel = 0.001 }
    :deform { b.vector { 0, 0, 0.8 * below_wrist ^ 2 * b.sin(2 * b.time()) } }

local patches = b.clamp(0.75 + 1.2 * b.noise { size = 0.04 })
local wet = hand:wetness { droplets = patches, starts = b.clamp((p.y - 0.08) / 0.04), rivulet_spacing = 0.025,
                           droplet_size = 0.0011 }

return {
    surface = wet,
    hand = hand,
    scene = {
        camera = { position = { 0.05, 0.15, 0.15 }, look_at = { 0.004, 0.135, 0 }, fov = 50 },
        sky = { sun_azimuth = 40, sun_elevation = 30, clouds = 0.5 },
        materials = { hand = { color = { 0.1, 0.2, 0.3 } } },
    },
}
