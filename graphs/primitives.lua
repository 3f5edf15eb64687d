-- Every kind of primitive and material, half in the water. --set height=-1.4 looks from below.
local b = require "brine"

local outputs, materials = { surface = b.ocean { wind_speed = 1.5, min_wavelength = 0.05 } }, {}

local function pillar(place)
    local x = 0.62 * (place - 8)
    return b.capsule { from = { x, -1, 0 }, to = { x, 1, 0 }, radius = 0.2 }
end
local function as_surface(shape)
    return shape:displace { b.noise { size = 0.25, amplitude = 0.08 } }
end
local function as_points(shape)
    return b.scatter { shape, spacing = 0.06, jitter = 1 }
        :adjust_radius { scale = 0.2 + 0.6 * b.random {} ^ 2 }
end
local function as_fog(shape)
    return (shape:mask { feather = 0.1 } * (12 + 30 * b.noise { size = 0.15 })):max(0):as_density()
end
local function as_instances(shape)
    local points = b.scatter { shape, spacing = 0.2 }
    return b.box {}:to_mesh { voxel = 0.1 }:instance { points, radius = 0.1, rotate = 900 * b.position() }
end

for place, entry in ipairs {
    { as_surface, "spray" }, { as_surface, "foam" }, { as_surface, "bubbles" },
    { as_points, "spray" }, { as_points, "spray", 1 }, { as_points, "foam", 0 }, { as_points, "foam", 1 },
    { as_points, "thin_wall" }, { as_points, "bubbles" }, { as_points, "bubbles", 1 },
    { as_fog, "mist" }, { as_fog, "foam" }, { as_fog, "aeration" },
    { function(shape) return as_points(shape):blobbies {} end, "spray" }, { as_instances, "solid" },
} do
    local name = "pillar_" .. place
    outputs[name], materials[name] = entry[1](pillar(place)), { kind = entry[2], diffuse = entry[3] }
end

local height = b.param("height", 0.9)
outputs.scene = {
    camera = { position = { 0, height, 7 }, look_at = { 0, height / 3, 0 }, fov = 70 },
    sky = { sun_azimuth = 20 },
    materials = materials,
}
return outputs
