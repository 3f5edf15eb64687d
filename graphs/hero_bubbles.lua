-- A gulp of air is let go under water, and more follows it from a vent.
--     brine render graphs/hero_bubbles.lua -o bubbles.png --frame 11
-- With --set burst=true, a second pass has the bubbles break the surface.
local b = require "brine"

local voxel = b.param("voxel", 0.005)
local sea = b.ocean { wave_height = 0.015, period = 0.7, min_wavelength = 0.08 }
local gulp = b.sphere { center = { 0, -0.6, 0 }, radius = 0.065 }
    :displace { b.noise { size = 0.07, amplitude = 0.04 } }
local vent = b.sphere { center = { 0, -0.76, 0 }, radius = 0.028 }
    :with_channel("velocity", b.vector { 0, 0.25 + 0.25 * b.sin(14 * b.time()), 0 })

local air = b.hero_bubbles { gulp, sea, emitter = vent, voxel = voxel, band = 0.08 }

---@type brine.Node
local surface = sea
local camera = { position = { 0.05, -0.5, 0.48 }, look_at = { 0, -0.37, 0 }, fov = 55 }
if b.option("burst", false) then
    surface = b.liquid { guide = sea:with_channel("velocity", air.flow), guiding = 100, voxel = 2 * voxel,
                         domain = b.box { size = { 0.7, 0.6, 0.7 } }, depth = 0.1, edge = 0.1 }.composite
    camera = { position = { 0.1, 0.3, 0.75 }, look_at = { 0, 0.02, 0 } }
end

return {
    surface = surface,
    bubbles = air,
    scene = {
        camera = camera,
        sky = { sun_azimuth = -105, sun_elevation = 50, clouds = 0.4 },
        materials = { bubbles = "aeration" },
    },
}
