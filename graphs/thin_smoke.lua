-- Smoke rises from a small source and curls round a bar, in a gas whose voxels are eight times its own.
--     brine render graphs/thin_smoke.lua -o smoke.png --frame 84
local b = require "brine"

local bar = b.capsule { from = { 0.02, 0.5, -0.2 }, to = { 0.02, 0.5, 0.2 }, radius = 0.04 }
local ember = b.torus { center = { 0, 0.03, 0 }, radius = 0.04, tube_radius = 0.008 }

local smoke = b.smoke {
    emission = 12 * ember:mask { feather = 0.006 },
    collider = bar,
    force = b.curl_noise { size = 0.15, amplitude = 0.15 },
    buoyancy = { 0, 4, 0 },
    voxel = b.param("voxel", 0.02),
    detail = 8,
}

return {
    smoke = smoke,
    solids = bar | b.plane {},
    scene = {
        camera = { position = { 0.2, 0.8, 1.25 }, look_at = { 0, 0.33, 0 } },
        materials = { smoke = { density = 90 }, solids = { kind = "solid", color = 0.03, ior = 1 } },
    },
}
