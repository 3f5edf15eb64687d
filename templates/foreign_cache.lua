-- Another program's liquid is set into the sea, and given spray, bubbles, foam and ripples.
--     brine render shot.lua -o 'draft.##.png' --frames 6-12 --step 6 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-48 --set quality=final
-- Give yours with --set 'cache=fluid_data_####.vdb'. `brine info` lists a file's grids; then --set grid=
-- particles for Blender's default cache, phi for its resumable one, or the name of any level set.
local b = require "brine"

-- Inputs. The defaults suit a Blender cache of 0.1 m cells, in a 4 m tank that is filled to 1 m.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.08, foam = 0.003, ripples = 0.12 },
    medium = { voxel = 0.05, foam = 0.002, ripples = 0.06 },
    final  = { voxel = 0.03, foam = 0.001, ripples = 0.03 },
})[quality]
local file, start = b.option("cache", ""), b.option("start", 1, { unit = "frame", min = 1, max = 1001 })
local grid = file ~= "" and b.option("grid", "phi") or ""
local function read(cell, up) -- Blender's own grids are in cells; a level set is in metres
    return grid == "particles" and b.points { path = file, up = up, velocity_scale = 2.5 * cell }
            :surface_points { method = "anisotropic", radius = 0.45 * cell, voxel = cell / 4 }
            :smooth { voxel = cell / 4, interpolation = "cubic" }
        or grid == "phi" and b.vdb { path = file, grid = grid, velocity = "velocity", up = up,
            interpolation = "cubic", value_scale = cell, background = 3 * cell, velocity_scale = 2.5 * cell }
        or b.vdb { path = file, grid = grid, up = up, interpolation = "cubic", crop = true }
end
local ball  = b.sphere { center = { -0.9, 0.8, 0 }, radius = 0.4 }
    :displace { b.noise { size = 0.3, amplitude = 0.25 } }:with_channel("velocity", { 3, -3.5, 0 })
local cache = file == "" -- a small liquid stands in
    and b.liquid { initial = b.plane {} | ball, domain = b.box { size = { 5, 6, 5 }, center = { 0, 2, 0 } },
                   voxel = 0.06 }
    or read(b.option("cell", 0.1, { unit = "m" }), b.option("up", "z")) -- its still water goes to the origin
        :transform { translate = b.option("offset", { -2, -1, 2 }, { unit = "m" }) }
local asset = b.asset_option() -- what the other program had as its collider

-- Ocean
local sea = b.ocean { wind_speed = b.param("wind", 4), fetch = 5e3 }

-- Simulation. The mask stops short of the tank's walls and floor. Blender keeps no particles deep down.
local region = b.cylinder { center = { 0, 2.6, 0 }, height = 8,
                            radius = b.option("radius", 1.85, { unit = "m" }) }
local filled = cache | b.plane { center = { 0, grid == "particles" and -0.15 or -0.8, 0 } }
local water  = b.blend { base = sea, layer = filled, mask = region:mask { feather = 0.6 } }

-- Secondaries
local drops   = b.airborne { water, region = region, collider = asset, voxel = preset.voxel,
                             states = { b.spray_state { speed = 1.5, min_count = 16, max_count = 32 } } }
local white   = b.whitewater { water, region = region, collider = asset, feature_size = preset.foam }
local ripples = b.wave_curves { water, region = region, collider = asset, min_wavelength = preset.ripples,
                                max_wavelength = 3 * preset.ripples }

-- Composite
local shot = {
    surface = water:wave_displace { ripples }:foam_layer { white.foam }, asset = asset,
    spray = drops.spray:cloud {}, bubbles = white.bubbles:cloud { packets = 4, drops = 1 },
    settings = { first_frame = start },
}

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 1.4, 1.9, 4.2 }, look_at = { 0, 0.3, 0 },
                               shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = 150, sun_elevation = 35, clouds = 0.3 },
}
return shot
