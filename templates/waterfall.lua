-- A stream falls from a ledge into a pool, with spray, mist, bubbles and foam.
--     brine render shot.lua -o 'draft.##.png' --frames 1-13 --step 12 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- To stand something of your own under it: --set asset=statue.glb --set place=0,0,1.5
local b = require "brine"

-- Inputs. The cliff leans back, and the stream has cut a channel in its top.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.07, coarsest = 0.07, foam = 0.005 },
    medium = { voxel = 0.045, coarsest = 0.09, foam = 0.003 },
    final  = { voxel = 0.025, coarsest = 0.05, foam = 0.002 },
})[quality]
local p       = b.position()
local height  = b.param("height", 3, { unit = "m", min = 1.5, max = 6 })
local flow    = b.param("flow", 1.2, { unit = "m/s", min = 0.3, max = 3 })
local face    = b.as_surface(0.95 * (p.z + 0.22 * p.y - 0.3) - 0.12 * b.sqrt(p.x * p.x + 4) + 0.24)
local channel = b.capsule { from = { 0, 0.35, -9 }, to = { 0, 0.3, 2 }, radius = 0.5 }
    :transform { scale = { 2.4, 1, 1 }, translate = b.vector(0, height, 0) }
local ledge   = b.sphere { center = { 0.7, 0.9, 0.35 }, radius = 0.6 }
local form    = (face:intersection { b.as_surface(p.y - height - 0.5), smooth = 0.3 } - channel) | ledge
local strata  = b.noise { size = 0.9, amplitude = 0.3, octaves = 2 }:transform { scale = { 1, 0.45, 1 } }
local cliff   = form + strata * b.clamp(0.25 + height - p.y + 0.15 * p.x * p.x)
local asset   = b.asset_option()
local solid   = asset and asset:mesh_solid {} | cliff or cliff

-- Ocean. The pool is one, with a breath of wind.
local pool = b.ocean { wind_speed = 2, fetch = 200, direction = 90 }

-- Simulation
local settle = b.option("settle", 60, { unit = "frames", min = 0 }) -- for the fall to churn the pool
local region = b.box { size = b.vector(7, height + 4, 7.5), center = b.vector(0, height / 2 - 0.5, 1.2) }
local source = b.box { size = { 1.7, 0.26, 0.3 }, center = b.vector(0, height + 0.12, -1.2) }
    :with_channel("velocity", b.vector(0, 0, flow * (1 + b.noise { size = 0.4, drift = { 0, 0, 2 } })))
local water  = b.liquid { guide = pool, domain = region, emitter = source, collider = solid,
                          voxel = preset.voxel, depth = 1, edge = 0.8, preroll = settle,
                          max_voxel = preset.coarsest, refine = b.lively { pool, voxel = preset.voxel } }

-- Secondaries
local drops = b.airborne { water.composite, voxel = preset.voxel, collider = solid,
                           rate = 10, preroll = settle,
                           states = { b.spray_state { speed = 2.5 }, b.mist_state { speed = 3 } } }
local white = b.whitewater { water.composite, collider = solid, feature_size = preset.foam, life = 2,
                             preroll = settle }
local plume = b.particle_solver { -- what the fall throws back up, which is too fine for the liquid
    emission = 4e6 * drops.spray:fog { voxel = 0.15 } * region:mask {} * b.less(p.y, 0.25), preroll = 24,
    velocity = (0.4 + b.random {})
        * (b.noise { vector = true, size = 0.3, amplitude = 8, drift = { 0, 1.5, 0 } } + { 0, 2.6, 0.8 }),
    force = { 0, -8, 0 }, drag = 2, death = b.less(p.y, -0.05), min_substeps = 1,
}
local damp  = b.damp { solid, water.composite - 0.15, region = region, voxel = 2 * preset.voxel,
                       preroll = settle }

-- Composite. The rock's grain is too fine to matter to the water.
local grain = b.noise { size = 0.3, amplitude = 0.12, octaves = 5, seed = 1 }
local tint  = b.noise { size = 0.8, octaves = 5, seed = 2 }:ramp { keys = {
    { -0.25, { 0.02, 0.028, 0.008 } }, { 0, { 0.04, 0.034, 0.024 } }, { 0.3, { 0.1, 0.085, 0.065 } } } }
local shot  = {
    surface = water.composite:foam_layer { white.foam }, asset = asset, damp = damp,
    cliff = (cliff + b.abs(grain)):with_channel("color", tint),
    spray = drops.spray:cloud { drop_radius = 0.006, packets = 6, stretch = 0.04, clump = 0.7 },
    mist = drops.mist:cloud { drop_radius = 0.0008, spread = 10, drops = 0 },
    plume_spray = plume:cloud { radius = 0.005, drop_radius = 0.0015, stretch = 0.05, packets = 8 },
    bubbles = white.bubbles:cloud { packets = 4, drops = 0 },
}

-- Scene
shot.scene = {
    camera = b.camera_option { position = { -3.5, 2.2, 9 }, look_at = { 0, 1.45, 0.8 }, exposure = 1,
                               shutter_open = -0.06, shutter_close = 0.06 },
    sky = { sun_azimuth = 30, sun_elevation = 45, clouds = 0.3 },
    materials = { cliff = { kind = "solid", color = 1, roughness = 0.5, ior = 1.15 },
                  surface = { absorption = { 0.6, 0.2, 0.28 }, scattering = 0.05 } },
}
return shot
