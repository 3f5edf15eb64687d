-- A river winds down a valley, over boulders and a ledge, with its rapids and foam.
--     brine render shot.lua -o 'draft.##.png' --frames 1-25 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- To stand something of your own in it: --set asset=pier.glb --set place=4,-1,0
local b = require "brine"

-- Inputs. The valley falls along x, by 1 in 70 and by a ledge of 0.6 m.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local cell    = ({ draft = 0.14, medium = 0.08, final = 0.05 })[quality]
local p       = b.position()
local plan    = p * { 1, 0, 1 }
local across  = p.z - 2.5 * b.sin(p.x / 7)
local rough   = b.noise { size = 2.5, amplitude = 0.45, octaves = 3 }:read_at { plan }
local ledge   = (p.x + 4 + 5 * rough):remap { from_min = -0.8, from_max = 0.8, to_min = 0.6, to_max = 0,
                                              smooth = true }
local banks   = b.min((across / 4.6) ^ 4, 1 + b.abs(across) / 8)
local valley  = b.as_surface(0.8 * (p.y + p.x / 70 + 0.6 - ledge - banks - rough))
local stones  = {}
for index = 1, 46 do
    local x, radius = -20 + 0.83 * index, 0.3 + 0.5 * (index * 0.377 % 1) ^ 2
    local center = { x, -x / 70 + (x < -4 and 0.1 or -0.5),
                     2.5 * math.sin(x / 7) + 9 * (index * 0.618 % 1 - 0.5) }
    stones[index] = b.sphere { center = center, radius = radius + 0.2 }
end
local boulders = b.union(stones) + b.noise { size = 0.9, amplitude = 0.3, octaves = 2 }
local asset    = b.asset_option()
local bed      = asset and valley | boulders | asset:hold {}:mesh_solid {} or valley | boulders

-- Ocean. A river has none: it comes from a spring at the top of the valley.
local flow   = b.param("flow", 1.3, { unit = "m/s", min = 0.2, max = 3 })
local spring = b.box { size = { 1.5, 4, 14 }, center = { -28, -1.1, 1.9 } }
    :with_channel("velocity", b.vector(flow, 0, 0))

-- Simulation. It runs until the water has gone right through.
local river = b.shore { bed = bed, emitter = spring,
                        region = b.box { size = { 54, 8, 18 }, center = { -4, 0, 0 } },
                        cell = cell, manning = 0.035, foam_life = 2.5, settle = 40 }

-- Secondaries. Drops leap where the water breaks.
local skin  = river:shell { 0.1 }:mask {}
local drops = b.particle_solver {
    emission = 3000 * skin * river.breaking:remap { from_min = 0.8 } * b.min(5 * river.depth, 1),
    velocity = 0.6 * river.velocity + b.noise { vector = true, size = 0.2, amplitude = 3 } + { 0, 1, 0 },
    force = { 0, -9.81, 0 }, death = -river:as_scalar() - 0.05, min_substeps = 1,
}

-- Composite. Eddies that are smaller than a cell ride on the flow, and are higher where it is white.
local eddies = b.noise { size = 0.3, octaves = 3, drift = { 0, 0.5, 0 } }
    :read_at { plan - river:channel "displacement" }
local stir   = b.min(river.depth, 0.3) * (0.1 + 0.5 * river.foam)
local grain  = b.noise { size = 0.2, amplitude = 0.05, octaves = 4, seed = 1 }
local tint   = b.noise { size = 0.6, octaves = 5, seed = 2 }:ramp { keys = {
    { -0.25, { 0.05, 0.045, 0.035 } }, { 0, { 0.13, 0.11, 0.085 } }, { 0.3, { 0.25, 0.22, 0.18 } } } }
local grass  = (b.abs(across) + 4 * rough):remap { from_min = 5, from_max = 5.8 }
local shot   = {
    surface = river + stir * eddies, asset = asset and asset:hold {}, damp = river.wet,
    ground = (valley + grain):with_channel("color", b.blend { tint, tint * { 0.3, 0.45, 0.15 }, grass })
        | (boulders + 0.5 * grain):with_channel("color", 1.3 * tint),
    spray = drops:cloud { radius = 0.006, drop_radius = 0.002, packets = 3 },
}

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 9, 4, 5.5 }, look_at = { -3, -0.3, -0.5 }, fov = 50,
                               exposure = 0.4, shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = 100, sun_elevation = 45, clouds = 0.4 },
    materials = { ground = { kind = "solid", color = 1, roughness = 0.6 },
                  surface = { absorption = { 1.1, 0.8, 1.3 }, scattering = 0.15 } },
}
return shot
