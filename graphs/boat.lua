-- A boat crosses the sea. It floats on the ocean node, and the simulated region follows it. Try:
--     brine sim graphs/boat.lua --frames 1-96 --stats boat.csv
--     brine render graphs/boat.lua -o boat.png --frame 96
-- A mesh can take the hull's place. It should be about 6 m long, once `scale` and `heading` have
-- turned its bow to +x: --set hull=ship.stl --set up=z --set scale=1.5 --set heading=90
local b = require "brine"

local sea   = b.ocean { wind_speed = b.param("wind", 6), fetch = 15e3, direction = 140 }
local speed = b.param("speed", 3.5)
local voxel = b.param("voxel", 0.08)

local function lens(side)
    return b.sphere { center = { 0, 1.6, 4.6 * side }, radius = 5.7 }:transform { scale = { 1, 0.5, 1 } }
end
local hull = lens(1) & lens(-1) & b.box { size = { 6, 3, 3 }, center = { 0.7, -0.9, 0 } }
local look = hull

local file = b.option("hull", "")
---@type any
local up = b.option("up", "") -- if empty, an FBX file's own, or else y
local scale, heading = b.option("scale", 1), b.option("heading", 0)
if file ~= "" then
    look = b.mesh { path = file, up = up ~= "" and up or nil }
        :transform { scale = scale, rotate = { 0, heading, 0 } }
    hull = look:mesh_sdf { voxel = voxel / 2 }:offset(voxel) -- planks must be two voxels thick
end

local motion = b.buoyancy {
    hull, sea, course = { speed, 0, 0 }, density = b.param("density", 350), ballast = { 0, -0.3, 0 },
    drag = 5, preroll = 48,
}

local region = b.box { size = { 18, 8, 12 }, center = { -3.5, 0, 0 } }:follow { motion, turn = "heading" }
local solid  = hull:follow { motion }
local water  = b.liquid { guide = sea, domain = region, collider = solid, voxel = voxel, depth = 1, edge = 2 }

return {
    surface = water.composite,
    spray = water.droplets:adjust_radius { scale = 0.2 + 0.8 * b.random {} ^ 3 },
    boat = look:follow { motion },
    hull = solid, motion = motion, -- for boat_trail.lua
    scene = {
        camera = { position = { 27, 6.5, 12 }, look_at = { 18, 0, 0 } },
        materials = { boat = { kind = "solid", color = { 0.45, 0.25, 0.12 } }, hull = false, motion = false },
    },
}
