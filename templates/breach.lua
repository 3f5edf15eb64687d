-- A whale leaps and falls back, with spray, mist, bubbles, foam and ripples.
--     brine render shot.lua -o 'draft.##.png' --frames 28-56 --step 28 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For your own, which leaps from near the origin: --set asset=whale.abc --set camera=layout.abc
local b = require "brine"

-- Inputs. It rises at 8 m/s, rolls onto its side as it flies, and is slowed when it lands.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.16, coarsest = 0.16, foam = 0.008, ripples = 0.4 },
    medium = { voxel = 0.1, coarsest = 0.2, foam = 0.005, ripples = 0.2 },
    final  = { voxel = 0.05, coarsest = 0.1, foam = 0.003, ripples = 0.1 },
})[quality]
local keys = {}
for index = 0, 96 do
    local time, flight = index / 24, index / 24 - 0.5
    local height = flight < 1.63 and 8 * flight - 4.9 * math.max(flight, 0) ^ 2
        or -3.2 * (1 - math.exp(2.5 * (1.63 - flight)))
    keys[index + 1] = { time = time, translate = { 1.2 * time - 2, height - 0.3, 0 },
                        rotate = { 0, 0, -15 - 38 * math.min(time, 2) } }
end
local fins  = b.sphere {}:transform { scale = { 0.15, 0.4, 2.4 }, translate = { 0.3, 0.7, 0 } }
    | b.sphere {}:transform { scale = { 0.14, 0.45, 1.5 }, translate = { 0, -3.1, 0 } }
local asset = b.asset_option()
local whale = asset or b.sphere {}:transform { scale = { 0.95, 3, 1.05 } }
    :union { fins, smooth = 0.1 }:transform { keys = keys }

-- Ocean
local sea = b.ocean { wind_speed = b.param("wind", 6), fetch = 15e3, direction = 30 }

-- Simulation
local water = b.liquid {
    guide = sea, domain = b.box { size = { 15, 22, 13 }, center = { 0.5, 4, 0 } }, collider = whale,
    voxel = preset.voxel, depth = 1.5, edge = 1.6, max_substeps = 48,
    max_voxel = preset.coarsest, refine = b.lively { sea, voxel = preset.voxel, speed = 1 },
}

-- Secondaries
local drops   = b.airborne { water.composite, voxel = preset.voxel, collider = whale, states = {
    b.spray_state {}, b.mist_state {}, b.air_state { wind = { 4, 0, 1 } },
} }
local white   = b.whitewater { water.composite, collider = whale, feature_size = preset.foam }
local ripples = b.wave_curves { water.composite, collider = whale, min_wavelength = preset.ripples,
                                max_wavelength = 3 * preset.ripples }

-- Composite
local shot = {
    surface = drops.roughened:wave_displace { ripples }:foam_layer { white.foam }, whale = whale,
    spray = drops.spray:cloud { drop_radius = 0.008, packets = 16, drops = 8, clump = 1, stretch = 0.04 },
    mist = drops.mist:cloud { drop_radius = 0.003, spread = 10, drops = 0 },
    bubbles = white.bubbles:cloud { drop_radius = 0.005, packets = 4, drops = 0 },
}

-- Scene. The whale is wet all over.
shot.scene = {
    camera = b.camera_option { position = { 3, 3, 20 }, look_at = { 0, 1.9, 0 }, fov = 42, exposure = 0.7,
                               shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = 170, sun_elevation = 32, clouds = 0.15 },
    materials = { whale = { kind = "solid", color = not asset and 0.018 or nil, roughness = 0.12 } },
}
return shot
