-- A boat crosses the sea, with its bow wave, spray, mist, bubbles, foam, ripples and long wake.
--     brine render shot.lua -o 'draft.##.png' --frames 1-25 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For your own hull, about 6 m long with its bow to +x: --set hull=ship.stl, and up, scale and heading.
-- Add --output boat for a quick look at its pose. An open hull floats on its planks: try density=60.
-- For its whole wake from 100 m up: --set view=above --set trail=40 --set wind=2.5
-- With --set coupled=true the water itself carries the hull, which then rises and trims with its speed.
-- A boat that is animated already goes as its file says: --set asset=boat.abc --set camera=layout.abc
local b = require "brine"

-- Inputs
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.125, coarsest = 0.125, foam = 0.006, ripples = 0.3, substeps = 1 },
    medium = { voxel = 0.08, coarsest = 0.16, foam = 0.004, ripples = 0.15, substeps = 2 },
    final  = { voxel = 0.05, coarsest = 0.1, foam = 0.002, ripples = 0.08, substeps = 2,
               particles = 12e6, points = 6e5 },
})[quality]
local speed, file = b.param("speed", 4.5), b.option("hull", "")
local side = b.sphere { center = { 0, 1.6, 4.6 }, radius = 5.7 }:transform { scale = { 1, 0.5, 1 } }
local made = side & side:transform { rotate = { 0, 180, 0 } }
    & b.box { size = { 6, 3, 3 }, center = { 0.7, -0.9, 0 } }
local cabin = b.box { size = { 1.3, 1.4, 0.95 }, center = { -0.2, 0.7, 0 } }:offset(0.03)
for _, size in ipairs { { 1.2, 0.4, 2 }, { 2, 0.4, 0.85 } } do
    cabin = cabin - b.box { size = size, center = { -0.2, 1.15, 0 } }
end
local paint = b.position().y:ramp { keys = { { -0.06, { 0.09, 0.015, 0.01 } }, { -0.05, 0.6 }, { 0.38, 0.6 },
    { 0.39, { 0.01, 0.03, 0.08 } }, { 0.52, { 0.01, 0.03, 0.08 } }, { 0.53, { 0.16, 0.07, 0.025 } },
    { 0.62, { 0.16, 0.07, 0.025 } }, { 0.63, 0.6 } } } * (0.85 + 0.4 * b.noise { size = 0.5, octaves = 5 })
local open = (made - made:transform { scale = { 0.96, 0.9, 0.92 }, translate = { 0, 0.5, 0 } } | cabin)
    :with_channel("color", paint)
---@type any
local up = file ~= "" and b.option("up", "") or "" -- if empty, an FBX file's own, or else y
local look = file == "" and open or b.mesh { path = file, up = up ~= "" and up or nil }
    :transform { scale = b.option("scale", 1),
        rotate = { 0, b.option("heading", 0, { unit = "degrees" }), 0 } }
local hull = file == "" and made or look:mesh_sdf { voxel = preset.voxel / 2 }:offset(preset.voxel)

-- Ocean
local sea = b.ocean { wind_speed = b.param("wind", 6), fetch = 15e3, direction = 140 }

-- Simulation
local asset  = b.asset_option()
local settle = b.option("settle", 48, { unit = "frames", min = 0 }) -- for the wake to form before the shot
local trail  = b.option("trail", 12, { unit = "s", min = 0 }) -- of long wake before that; 0 for none at all
local course, density = { speed, 0, 0 }, b.param("density", 350)
local body   = not asset and b.option("coupled", false)
    and b.rigid_body { hull, course = course, density = density, ballast = { 0.3, -0.3, 0 } } or nil
local run_up = settle + (body and 0 or 48 + math.ceil(24 * trail))
local motion = asset or body or b.buoyancy { hull, sea, course = course, density = density,
                                             ballast = { 0, -0.3, 0 }, drag = 5, preroll = run_up }
local region = b.box { size = { 16, 8, 11 }, center = { -2.5, 0, 0 } }:follow { motion, turn = "heading" }
local water  = b.liquid {
    guide = sea, domain = region, voxel = preset.voxel, depth = 1, edge = 2, preroll = settle,
    max_voxel = preset.coarsest, refine = b.lively { sea, voxel = preset.voxel },
    bodies = body, collider = not body and (asset or hull:follow { motion }) or nil,
}
motion = body and water:motion(body) or motion
local solid = asset or hull:follow { motion }
local wake  = trail == 0 and water.composite
    or b.wake_waves { sea, collider = solid, liquid = water.composite, cell = 2 * preset.voxel,
                      preroll = settle, settle = not (asset or body) and trail or 0 }

-- Secondaries. The liquid has no propeller, so its wash is painted.
local wash = b.capsule { from = { -2.4, -0.45, 0 }, to = { -3.6, -0.45, 0 }, radius = 0.6 }
    :follow { motion, turn = "heading" }:mask { feather = 0.3 } * b.clamp(0.5 + 2.5 * b.noise { size = 0.5 })
local white = b.whitewater { wake, air = water.composite:entrainment {} + 0.035 * wash,
                             collider = solid, feature_size = preset.foam, budget = preset.particles,
                             preroll = settle }
local drops = b.airborne { water.composite, voxel = preset.voxel, collider = solid, preroll = settle,
                           min_substeps = preset.substeps,
                           states = { b.spray_state { speed = 1.5, life = 0.7 }, -- or it lies on the deck
                                      b.mist_state { speed = 2 } } }
local ripples = b.wave_curves { wake, collider = solid, min_wavelength = preset.ripples,
                                max_wavelength = 3 * preset.ripples, budget = preset.points,
                                preroll = settle }
local damp = b.damp { asset and asset:mesh_solid {} or solid, water.composite, voxel = preset.voxel,
                      preroll = settle // 3 }

-- Composite
local shot = {
    surface = wake:wave_displace { ripples }:foam_layer { white.foam },
    boat = asset or look:follow { motion }, damp = damp,
    spray = drops.spray:cloud { packets = 60, drops = 12, stretch = 0.04 },
    mist = drops.mist:cloud { drop_radius = 0.0012, spread = 10, drops = 0 },
    bubbles = white.bubbles:cloud { packets = 8, drops = 0 },
}

-- Scene
local lead = asset and 0 or run_up / 24 * speed
local from = b.option("view", "beside", { choices = { "beside", "above" } }) == "above"
    and { { lead + 85, 100, -95 }, { lead - 50, 0, 0 } } or { { lead + 5.5, 2.6, 9 }, { lead - 1.3, 0.2, 0 } }
shot.scene = {
    camera = b.camera_option { position = from[1], look_at = from[2],
                               follow = asset, velocity = { asset and 0 or speed, 0, 0 },
                               fov = 50, exposure = 0.7, shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = 115, sun_elevation = 35, clouds = 0.3 },
    materials = { boat = { kind = "solid", roughness = 0.15,
                           color = not asset and file == "" and 1 or nil } },
}
return shot
