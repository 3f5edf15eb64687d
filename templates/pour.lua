-- Water is poured into a glass, and drives bubbles down into what is there.
--     brine render shot.lua -o 'draft.##.png' --frames 12-24 --step 12 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-48 --set quality=final
-- To stand something of your own in it: --set asset=spoon.glb
local b = require "brine"

-- Inputs. The glass stands on the origin.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.0014, bubbles = 0.0003 },
    medium = { voxel = 0.001, bubbles = 0.00025 },
    final  = { voxel = 0.0007, bubbles = 0.0002 },
})[quality]
local p, level = b.position(), b.param("level", 0.05, { unit = "m", min = 0.015, max = 0.1 })
local outward  = b.length(b.vector(p.x, 0, p.z)) - 0.06 * p.y
local inside   = b.as_surface(outward - 0.029):intersection { b.as_surface(0.013 - p.y), smooth = 0.004 }
local outside  = b.as_surface(outward - 0.032)
    :intersection { b.box { size = 0.11, center = { 0, 0.0552, 0 } }, smooth = 0.001 }
local glass    = outside:difference { inside, smooth = 0.001 }
local asset    = b.asset_option()
local solid    = asset and asset:mesh_solid {} | glass or glass

-- Ocean. A glass has none.
local filled = inside & b.as_surface(p.y - level) & outside

-- Simulation. The stream comes from above the picture, and wavers.
local waver  = b.noise { vector = true, size = 0.02, amplitude = 0.12, drift = { 0, -0.2, 0 } }
local spout  = b.sphere { center = { -0.028, 0.165, 0 }, radius = 0.007 }
    :with_channel("velocity", waver + { 0.24, -0.5, 0 })
local water  = b.liquid { initial = filled, emitter = spout, collider = solid, voxel = preset.voxel,
                          surface_tension = 0.072, walls = false, max_substeps = 128,
                          domain = b.box { size = { 0.12, 0.19, 0.12 }, center = { 0, 0.09, 0 } } }

-- Secondaries. A jet this fine drags in air that the voxels cannot show, so that is painted where it dives.
local dive  = b.clamp(-2 * water.velocity.y - 0.8) * b.less(p.y, level + 0.01) * b.less(outward, 0.02)
local white = b.whitewater { water, air = 0.15 * dive, collider = solid, feature_size = preset.bubbles,
                             size_ratio = 5, voxel = 2 * preset.voxel, life = 0.4, min_substeps = 8,
                             two_way = false, region = outside }

-- Composite. The water reaches into the glass, so that no air is left between them.
local wall  = (water - 1.5 * preset.voxel) & (glass - 0.3 * preset.voxel) & (outside + 0.001)
local rings = b.noise { size = 0.008, octaves = 5, roughness = 0.75 }:transform { scale = { 20, 1, 1 } }
    :warp { b.noise { vector = true, size = 0.15, amplitude = 0.02 } }
local wood  = rings:ramp { keys = { { -0.4, { 0.04, 0.018, 0.008 } }, { 0.4, { 0.13, 0.07, 0.032 } } } }
local beads = b.noise { size = 0.007, amplitude = 0.002, octaves = 2, drift = { 0.24, -0.9, 0 } }
    * b.clamp(30 * (p.y - level - 0.02)) -- the stream's ripples are finer than its voxels
local shot  = { surface = (water + beads) | wall, glass = glass, bubbles = white.bubbles, froth = white.foam,
                table = b.plane {}:with_channel("color", wood), asset = asset }

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 0.1, 0.21, 0.46 }, look_at = { 0.02, 0.062, 0 }, fov = 32,
                               aperture = 0.006, exposure = 0.4,
                               shutter_open = -0.03, shutter_close = 0.03 },
    sky = { sun_azimuth = -150, sun_elevation = 40, clouds = 0.5 },
    materials = { glass = "glass", froth = "bubbles",
                  table = { kind = "solid", color = 1, roughness = 0.5, ior = 1.15 },
                  surface = { scattering = 0, roughness = 0 } },
}
return shot
