-- A character runs through a shallow pond, splashes, and comes out wet.
--     brine render shot.lua -o 'draft.##.png' --frames 24-36 --step 12 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For a cycle of your own, about 1 m long and facing +z:
--     --set asset=fox.glb --set clip=Run --set loop=true --set asset_unit=0.01
-- For one that travels by itself, add --set travel=0 --set place=0 --set heading=0.
local b = require "brine"

-- Inputs. The stand-in is a dog. Level ground is bent into the pond, and the character with it.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.035, foam = 0.003 },
    medium = { voxel = 0.02, foam = 0.0015 },
    final  = { voxel = 0.01, foam = 0.001 },
})[quality]
local p, depth = b.position(), b.param("depth", 0.18, { unit = "m", min = 0.05, max = 0.4 })
local shore  = b.length(b.vector(p.x / 2.1, 0, p.z / 1.5)) + b.noise { size = 1.3, amplitude = 0.12 }
local bank   = b.clamp(1.7 * shore - 0.8)
local height = (depth + 0.04) * bank ^ 2 * (3 - 2 * bank) - depth
local parts  = { smooth = 0.06, b.capsule { from = { -0.27, 0.47, 0 }, to = { 0.25, 0.49, 0 },
    radius = 0.13 },
                 b.capsule { from = { 0.43, 0.68, 0 }, to = { 0.6, 0.64, 0 }, radius = 0.06 },
                 b.capsule { from = { 0.3, 0.52, 0 }, to = { 0.41, 0.68, 0 }, radius = 0.08 },
                 b.capsule { from = { -0.38, 0.53, 0 }, to = { -0.62, 0.62, 0 }, radius = 0.025 } }
for leg = 0, 3 do
    local x, z = leg // 2 * 0.54 - 0.28, leg % 2 * 0.18 - 0.09
    parts[#parts + 1] = b.capsule { from = { x, 0.42, z }, to = { x, 0.035, z }, radius = 0.035 }
end
local stride, reach = 13 * b.time() + 1.57 * b.clamp(400 * p.x * p.z, -1, 1), b.max(0.42 - p.y, 0)
local actor = b.asset_option { heading = 90, place = { -2.8, 0, 0 }, travel = { 2.2, 0, 0 } }
    or b.union(parts):to_mesh { voxel = 0.025 }
        :deform { reach * b.vector(0.55 * b.sin(stride), 0.3 * b.max(b.cos(stride), 0), 0) }
        :transform { translate = b.vector(2.2 * b.time() - 2.8, 0, 0) }
local skin   = actor:deform { b.vector(0, height, 0) }
local ground = b.as_surface(0.8 * (p.y - height))

-- Ocean. A pond has none.
local pond = b.plane {} & b.box { size = { 5, 1, 4 } }

-- Simulation
local solid = skin:mesh_solid {} | ground
local water = b.liquid { initial = pond, collider = solid, voxel = preset.voxel, friction = 0.01,
                         domain = b.box { size = { 7, 3, 5 }, center = { 0, 1, 0 } }, walls = false,
                         states = { b.spray_state { speed = 0.8 } } }

-- Secondaries. It has droplets to a little above the pond's depth, from when it runs in.
local white  = b.whitewater { water, collider = solid, feature_size = preset.foam }
local soaked = b.clamp((height + depth + 0.22 - p.y) / 0.1)
local since  = b.clamp(3 * b.time() - 1.5)
local wet    = skin:wetness { droplets = soaked, starts = 0, droplet_size = 0.003,
                              reveal = since * b.clamp(p.y / 0.02) }
local damp   = b.damp { solid, water, region = b.box { size = { 7, 3, 5 } }, voxel = preset.voxel }

-- Composite. The water reaches into the ground, so that no air is left between them.
local bed  = (water - 1.5 * preset.voxel) & (ground - 0.2 * preset.voxel)
local shot = { surface = (water | bed):foam_layer { white.foam, thickness = 0.004 }, drops = wet.centers,
               spray = water.spray:cloud { drop_radius = 0.0015 },
               character = skin, ground = ground, damp = damp }

-- Scene
shot.scene = {
    camera = b.camera_option { look_at = skin, interpolation = "ease", shutter_close = 0.25, keys = {
        { frame = 1, position = { -0.6, 1.1, 2.9 }, focal_length = 35 },
        { frame = 72, position = { 2.4, 0.7, 2.7 }, focal_length = 42 } } },
    sky = { sun_azimuth = 130, sun_elevation = 35, clouds = 0.3 },
    materials = { character = { color = { 0.3, 0.11, 0.035 } }, drops = "spray",
                  ground = { kind = "solid", color = { 0.24, 0.2, 0.13 }, roughness = 0.6 },
                  surface = { absorption = { 2.2, 1.2, 1.6 }, scattering = 0.15 } },
}
return shot
