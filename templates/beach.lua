-- Swell feels a reef, and one wave plunges on it, with its lip, tube, explosion and veil of mist.
--     brine render shot.lua -o 'draft.###.png' --frames 72-96 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-120 --set quality=final
-- For the whole bay: --set view=bay
-- To stand something in the wave's way: --set asset=boat.glb --set place=30,0,-12
local b = require "brine"

-- Inputs. The swell runs along x, over a reef that is 1.3 m down, and on to the sand.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { cell = 0.75, voxel = 0.22, spray = 1 },
    medium = { cell = 0.5, voxel = 0.14, spray = 4 },
    final  = { cell = 0.3, voxel = 0.08, spray = 12 },
})[quality]
local p      = b.position()
local flanks = (b.min(p.x - 20, 0) / 7) ^ 2 + (b.max(p.x - 30, 0) / 12) ^ 2 + (p.z / 3.6) ^ 2
local reef   = -0.6 - b.sqrt(flanks + 0.5)
local ground = b.as_surface(p.y - b.max(b.max(reef, (p.x - 150) / 12), -11))
local asset  = b.asset_option()

-- Ocean. A light wind blows off the land.
local swell = b.wave_spectrum { wave_height = b.param("swell", 0.6, { unit = "m" }), period = 12,
                                swell = 0.8 }
local sea   = b.ocean { wind_speed = 4, fetch = 3e3, direction = 160, layers = swell }

-- Simulation. The liquid takes the wave over just before the shore breaks it, and keeps pace with it.
local surf   = b.shore { sea, bed = ground, region = b.box { size = { 280, 30, 150 }, center = { 45, 0, 0 } },
                         cell = preset.cell, breakers = { { at = { -5, 0, 0 }, frame = 10, period = 12 } } }
local region = b.box { size = { 32, 24, 48 }, center = { -13, 3, 0 } }
    :transform { translate = b.vector(10.4 * b.time(), 0, 0) }
local water  = b.liquid { guide = surf, domain = region,
                          collider = asset and asset:mesh_solid {} | ground or ground,
                          voxel = preset.voxel, depth = 6, edge = 4 }

-- Secondaries. Only the lip and its splash outrun the wave.
local flow   = water.velocity
local skin   = water.composite:shell { 0.4 }:mask {} * region:offset(-3):mask {}
local racing = flow.x:remap { from_min = 7, from_max = 11 }
local splash = racing * flow.y:remap { from_min = 1, from_max = 3 }
    * p.x:remap { from_min = 18, from_max = 21 } * b.less(p.y + 0.2 * b.abs(p.z), 1.9)
local puffs  = b.noise { size = 1.6, drift = { 9, 1, 0 }, octaves = 2 }
local burst  = b.particle_solver { -- what the lip throws up as it lands, which is too fine for the liquid
    emission = 5000 * preset.spray * skin * splash * puffs:remap { from_min = -0.15, from_max = 0.2 },
    velocity = flow * { 0.85, 0.7, 1 } + (0.85 + 0.15 * b.random {})
        * (b.noise { vector = true, size = 2, amplitude = 11, drift = { 9, 0, 0 } } + { 2, 3.4, 0 }),
    force = { 0, -6, 0 }, drag = 0.8, flow = { 9, 0, 0 }, min_substeps = 1,
    death = b.max(-water.composite:as_scalar() - 0.5, b.attribute "age" - 1.6),
}
local veil   = b.particle_solver { -- what the wind strips from the crest
    emission = 600 * preset.spray * skin * flow.x:remap { from_min = 4.5, from_max = 8 }
        * p.y:remap { from_min = 2.3, from_max = 2.9 } * (1 + 3 * puffs),
    velocity = flow * 0.65 + b.vector(0, 3 + 7 * b.random {} ^ 2, 0), force = { 0, -1.5, 0 }, drag = 1.3,
    flow = b.curl_noise { size = 3, amplitude = 1.5 } + { -1, 0.5, 0 }, min_substeps = 1,
    death = b.attribute "age" - 0.5 - b.random { seed = 1 },
}

-- Composite. On the reef, foam waits for the lip to land.
local streaks = b.noise { size = 0.3, octaves = 3 }:transform { scale = { 30, 12, 1 } }
local lip     = b.max(racing * (0.35 + 0.7 * streaks - 0.06 * flow.y), splash)
local late    = surf.foam:time_shift(-1) * (p.x - 1.6 * b.abs(p.z)):remap { from_min = 14, from_max = 20 }
local foam    = b.blend { base = surf:channel "whitecaps", layer = b.clamp(b.max(lip, late)),
                          mask = p.x:remap { from_min = 70, from_max = 60 } }
local size    = preset.spray ^ (-1 / 3)
local age     = b.attribute "age"
local girth   = (0.3 + 0.8 * b.random { seed = 2 } ^ 2) * b.min(0.3 + 2.5 * age, 1) * b.min(1.6 - age, 1)
local billows = burst:cull { fraction = 1 - 0.035 / preset.spray }
    :surface_points { radius = girth, voxel = 0.12 }
    - b.abs(b.noise { size = 0.6, amplitude = 0.8, octaves = 3, drift = { 10, 1, 0 } }) + 0.1
local shot    = {
    surface = water.composite:with_channel("whitecaps", foam), asset = asset, damp = surf.wet,
    ground = ground:with_channel("color", p.x:ramp { keys = { { 70, { 0.04, 0.06, 0.04 } },
                                                              { 110, { 0.5, 0.42, 0.3 } } } }),
    billows = billows:mask { feather = 0.2 }:as_density(),
    spray = burst:cloud { radius = 0.022 * size, drop_radius = 0.0015, spread = 8, packets = 6 },
    mist = veil:cloud { radius = 0.008 * size, drop_radius = 0.0003, spread = 30, drops = 0, packets = 4 },
}

-- Scene
local views = { wave = { position = { 150, 24, -48 }, look_at = { 29, 2, -3 }, fov = 15 },
                bay = { position = { 190, 45, -95 }, look_at = { 70, 0, 0 }, fov = 50 } }
local view  = views[b.option("view", "wave", { choices = { "wave", "bay" } })]
view.exposure, view.shutter_open, view.shutter_close = 0.9, -0.03, 0.03
shot.scene = {
    camera = b.camera_option(view),
    sky = { sun_azimuth = 105, sun_elevation = 42, clouds = 0.1 },
    materials = { billows = { kind = "spray", density = 12 },
                  ground = { kind = "solid", color = 1, roughness = 0.6 },
                  surface = { absorption = { 0.38, 0.09, 0.14 }, scattering = 0.06 } },
}
return shot
