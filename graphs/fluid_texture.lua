-- Marbled paint slumps against a block, and its pattern goes with it.
--     brine render graphs/fluid_texture.lua -o paint.png --frame 14
local b = require "brine"

local block = b.box { size = { 0.2, 0.5, 0.2 }, center = { 0.35, 0, 0 } }
local floor = b.plane {}

local paint = b.liquid {
    initial = b.sphere { center = { 0, 0.32, 0 }, radius = 0.3 },
    collider = block | floor,
    viscosity = 0.03,
    reference = b.position(),
    voxel = b.param("voxel", 0.015),
}

local p = b.position()
local veins = b.sin(50 * p.x + 8 * b.noise { size = 0.15 }):remap { from_min = -0.3, from_max = 0.3 }
local marble = b.vector { 0.7, 0.04, 0.03 } + veins * b.vector { 0.2, 0.8, 0.67 }

return {
    paint = paint:with_channel("color", marble:read_at { paint:fluid_texture {} }),
    solids = block | floor,
    scene = {
        camera = { position = { 0.3, 1.3, 1.8 }, look_at = { 0.05, 0, 0.05 } },
        materials = { paint = { kind = "solid", color = 1, roughness = 0.05 },
            solids = { kind = "solid", color = 0.15 } },
    },
}
