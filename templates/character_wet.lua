-- A character comes up out of the water, which sheets off it and leaves droplets and rivulets.
--     brine render shot.lua -o 'draft.##.png' --frames 12-36 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For your own, give a mesh in metres that keeps its faces: --set asset=skin.abc
-- The voxels and the camera suit one that is 12 cm across. Scale them up for a larger one.
local b = require "brine"

-- Inputs. The stand-in is a toy duck.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.002, ripples = 0.02 },
    medium = { voxel = 0.001, ripples = 0.012 },
    final  = { voxel = 0.0006, ripples = 0.008 },
})[quality]
local file = b.option("character", "")
local duck = b.union { smooth = 0.008,
    b.capsule { from = { -0.02, 0, 0 }, to = { 0.012, 0, 0 }, radius = 0.033 },
    b.capsule { from = { -0.035, 0.008, 0 }, to = { -0.06, 0.028, 0 }, radius = 0.008 },
    b.sphere { center = { 0.024, 0.047, 0 }, radius = 0.022 },
    b.capsule { from = { 0.04, 0.043, 0 }, to = { 0.056, 0.042, 0 }, radius = 0.006 } }
local rise = { { time = 0, translate = { 0, -0.072, 0 } }, { time = 0.5, translate = { 0, 0.02, 0 } },
               { time = 1, translate = { 0, 0.014, 0 } } }
local skin = b.asset_option() or file ~= "" and b.mesh { path = file }
    or duck:to_mesh { voxel = 0.0015 }:transform { keys = rise }

-- Ocean
local sea = b.ocean { wave_height = 0.004, period = 0.35, min_wavelength = 0.03 }

-- Simulation
local film = skin:thin_film { sea, voxel = preset.voxel }

-- Secondaries
local wet     = skin:wetness { film = film, reveal = b.clamp(b.position().y / 0.01), rivulet_spacing = 0.025,
                               reference = 24 }
local ripples = b.wave_curves { sea, emitter = b.scatter { b.sphere { radius = 0.004 }, spacing = 0.005 },
                                emission = 0, min_wavelength = preset.ripples, max_wavelength = 0.06 }

-- Composite. The offset covers the skin where the film is thinner than a voxel.
local sheet = film:offset(0.6 * preset.voxel):smooth { voxel = preset.voxel / 2, iterations = 3 }
local water = sea:wave_displace { ripples }:union { sheet, smooth = 0.002 }
local shot  = { surface = water, drops = wet.as_mesh, skin = skin }

-- Scene
shot.scene = {
    camera = b.camera_option { position = { 0.09, 0.11, 0.24 }, look_at = { 0, 0.035, 0 }, fov = 50,
                               shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = 40, sun_elevation = 30, clouds = 0.5 },
    materials = { skin = { color = { 0.85, 0.55, 0.03 } } },
}
return shot
