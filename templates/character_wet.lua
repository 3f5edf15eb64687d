-- A character comes up out of the water, which sheets off it and leaves droplets and rivulets.
--     brine render shot.lua -o 'draft.##.png' --frames 16-40 --step 24 --size 480x270 --samples 16
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- For your own, give a mesh in metres that keeps its faces: --set 'character=skin.####.obj'
local b = require "brine"

-- Inputs. The stand-in is a seal's head.
local quality = b.option("quality", "draft")
local preset  = assert(({
    draft  = { voxel = 0.002, ripples = 0.02 },
    medium = { voxel = 0.001, ripples = 0.012 },
    final  = { voxel = 0.0006, ripples = 0.008 },
})[quality], "quality is draft, medium or final")
local file = b.option("character", "")
local head = b.union { b.sphere { radius = 0.04 }, b.capsule { from = 0, to = { 0.04, -0.008, 0.03 }, radius = 0.018 },
                       b.capsule { from = { 0, -0.03, 0 }, to = { -0.02, -0.13, -0.01 }, radius = 0.036 }, smooth = 0.015 }
local rise = { { time = 0, translate = { 0, -0.045, 0 } }, { time = 0.6, translate = { 0, 0.08, 0 } },
               { time = 3, translate = { 0, 0.085, 0 } } }
local skin = file ~= "" and b.mesh { path = file } or head:to_mesh { voxel = 0.0015 }:transform { keys = rise }

-- Ocean
local sea = b.ocean { wave_height = 0.004, period = 0.35, min_wavelength = 0.03 }

-- Simulation
local film = skin:thin_film { sea, voxel = preset.voxel }

-- Secondaries
local wet     = skin:wetness { film = film, reveal = b.clamp(b.position().y / 0.01), rivulet_spacing = 0.025,
                               reference = 24 }
local ripples = b.wave_curves { sea, emitter = b.scatter { b.sphere { radius = 0.004 }, spacing = 0.005 }, emission = 0,
                                min_wavelength = preset.ripples, max_wavelength = 0.06 }

-- Composite. The offset covers the skin where the film is thinner than a voxel.
local sheet = film:offset(0.6 * preset.voxel):smooth { voxel = preset.voxel / 2, iterations = 3 }
local shot  = { surface = sea:wave_displace { ripples }:union { sheet, smooth = 0.002 } | wet, skin = skin }

-- Scene
shot.scene = {
    camera = { position = { 0.1, 0.11, 0.3 }, look_at = { 0.005, 0.055, 0 }, fov = 50 },
    sky = { sun_azimuth = 40, sun_elevation = 30, clouds = 0.5 },
    materials = { skin = { color = { 0.16, 0.15, 0.15 } } },
}
return shot
