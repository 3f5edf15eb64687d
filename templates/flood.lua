-- A wave runs down a street, and carries off its crates, barrels and litter.
--     brine render shot.lua -o 'draft.##.png' --frames 24-48 --step 24 --size 480x270 --samples 8
--     brine render shot.lua -o 'final.####.exr' --frames 1-72 --set quality=final
-- To put something of your own in its way: --set asset=car.glb --set place=-2,0,0 --set mass=900
local b = require "brine"

-- Inputs. The street runs along x, between two rows of houses.
local quality = b.option("quality", "draft", { choices = { "draft", "medium", "final" } })
local preset  = ({
    draft  = { voxel = 0.08, coarsest = 0.08, foam = 0.006 },
    medium = { voxel = 0.05, coarsest = 0.05, foam = 0.004 },
    final  = { voxel = 0.03, coarsest = 0.12, foam = 0.0025 },
})[quality]
local p, height = b.position(), b.param("height", 1.2, { unit = "m", min = 0.2, max = 3 })
local front  = b.as_surface(2.6 - b.abs(p.z))
local kerbs  = b.as_surface(b.max(p.y - 0.12, 1.9 - b.abs(p.z)))
local posts  = b.union { b.capsule { from = { -1.5, 0, 1.8 }, to = { -1.5, 0.9, 1.8 }, radius = 0.11 },
                         b.capsule { from = { 1, 0, -1.8 }, to = { 1, 0.9, -1.8 }, radius = 0.11 },
                         b.capsule { from = { 2.2, 0, 0.3 }, to = { 2.2, 0.9, 0.3 }, radius = 0.11 } }
local far    = b.as_surface(p.x + 14)
local street = b.plane {} | kerbs | front | far | posts
local crate  = b.box { size = 0.6 }
local barrel = b.cylinder { radius = 0.26, height = 0.82 }:offset(0.02)
local plank  = b.box { size = { 0.4, 0.025, 0.08 } }
local turned = b.vector(0, 360 * b.random {}, 0)
local asset  = b.asset_option()
local held   = asset and asset:hold {}

-- Ocean. A street has none: the flood is a reservoir that gives way, and a stream behind it.
local reservoir = b.box { size = b.vector(5, 2 * height, 6), center = { -11.5, 0, 0 } }
local inflow    = b.box { size = b.vector(0.6, 1.2 * height, 6), center = { -13.9, 0, 0 } }
local rush      = { 1.5, 0, 0 }

-- Simulation
local settle  = b.option("settle", 14, { unit = "frames", min = 0 }) -- for the reservoir to become a wave
local crates  = b.rigid_body { crate, density = 300, rotate = turned / 9, points = b.points { positions = {
    { -4.5, 0.3, -1.2 }, { -4.4, 0.3, -0.4 }, { -4.45, 0.91, -0.8 }, { -3.4, 0.3, 1 }, { -2.5, 0.3, 0.2 },
    { -2.4, 0.3, 1.1 }, { -2.45, 0.91, 0.65 }, { -1, 0.3, -1.3 }, { 0.4, 0.3, 0.7 } } } }
local barrels = b.rigid_body { barrel, density = 200, points = b.points { positions = {
    { -5.6, 0.43, 0.6 }, { -5.3, 0.43, 1.3 }, { -3, 0.55, -2.25 }, { -0.3, 0.43, -0.3 } } } }
local strewn  = b.scatter { b.box { size = { 10, 0.6, 3.6 }, center = { -3, 0.3, 0 } }, 0.25, spacing = 0.6 }
local litter  = b.rigid_body { plank, density = 500, rotate = turned, scale = 0.5 + b.random { seed = 1 },
                               points = strewn:deform { b.vector(0, 0.03 - p.y, 0) } }
local own     = held and b.rigid_body { held, mass = b.param("mass", 500, { unit = "kg" }) }
local water   = b.liquid {
    initial = reservoir:with_channel("velocity", rush), emitter = inflow:with_channel("velocity", rush),
    domain = b.box { size = { 25, 6, 6 }, center = { -2.5, 2.5, 0 } }, walls = false, collider = street,
    bodies = { crates, barrels, litter, own }, voxel = preset.voxel, friction = 0.02, preroll = settle,
    max_voxel = preset.coarsest, refine = preset.voxel * b.max(-0.7 * (p.x + 4), 1), -- coarser up the street
}
local solid = street | crate:follow { water:motion(crates) } | barrel:follow { water:motion(barrels) }

-- Secondaries
local white = b.whitewater { water, collider = solid, feature_size = preset.foam, life = 2, preroll = settle }
local drops = b.airborne { water, voxel = preset.voxel, collider = solid, preroll = settle,
                           states = { b.spray_state { speed = 2.5, life = 0.8 } } }

-- Composite. What the eye sees has details that the water does not need.
local function cells(coordinate, period) -- about the distance from the middle of each
    return b.abs(b.cos(math.pi / period * coordinate)) * period / math.pi
end
local window = b.max(cells(p.x, 1.5) - 0.33, cells(p.y - 0.25, 2.7) - 0.58)
local facade = front - b.as_surface(b.max(window, b.abs(p.z) - 2.75)) - b.as_surface(6 - p.y)
local house  = b.floor(p.x / 4.5) + 9 * b.less(p.z, 0)
local stucco = b.sin(2.1 * house):ramp { keys = { { -1, { 0.5, 0.2, 0.11 } }, { 0, { 0.62, 0.5, 0.3 } },
                                                 { 1, { 0.3, 0.36, 0.36 } } } }
local grime  = (0.8 + 0.5 * b.noise { size = 0.7, octaves = 5 }) * { 1, 0.97, 0.92 }
local wood   = b.vector(0.4, 0.25, 0.12) * (0.8 + b.noise { size = 0.03 }:transform { scale = { 9, 1, 9 } })
local boards = crate:offset(-0.015) + 0.006 * b.clamp(1 - 120 * cells(p.y, 0.12))
local frame  = crate - b.box { size = { 0.46, 0.46, 1 } } - b.box { size = { 0.46, 1, 0.46 } }
    - b.box { size = { 1, 0.46, 0.46 } }
local hoops  = 0.008 * b.clamp(1 - 50 * cells(p.y, 0.3))
local shot   = {
    surface = (water | (water - 1.5 * water.cell_size) & (street - 0.2 * preset.voxel))
        :foam_layer { white.foam },
    spray = drops.spray:cloud { drop_radius = 0.003, packets = 8, stretch = 0.04 },
    bubbles = white.bubbles:cloud { packets = 4, drops = 0 },
    houses = (facade | far & b.as_surface(p.y - 7))
        :with_channel("color", b.select(b.greater(b.abs(p.z), 2.72), 0.015, stucco * grime)),
    road = b.plane {}:with_channel("color", 0.07 * grime) | kerbs:with_channel("color", 0.25 * grime)
        | posts:with_channel("color", 0.03 * grime),
    crates = (boards | frame):with_channel("color", wood):follow { water:motion(crates) },
    barrels = (barrel - hoops):with_channel("color", grime * { 0.02, 0.09, 0.3 })
        :follow { water:motion(barrels) },
    litter = plank:with_channel("color", wood):follow { water:motion(litter) },
    asset = held and held:follow { water:motion(own) },
}

-- Scene
local matte = { kind = "solid", color = 1, roughness = 0.6 }
shot.scene = {
    camera = b.camera_option { fov = 50, exposure = 0.7, interpolation = "ease", keys = {
        { frame = 1, position = { 2.5, 2.2, 1.9 }, look_at = { -4, 0.3, -0.3 } },
        { frame = 72, position = { 8.5, 2.6, 1.9 }, look_at = { 2.5, 0.2, -0.3 } } },
                               shutter_open = -0.125, shutter_close = 0.125 },
    sky = { sun_azimuth = 15, sun_elevation = 45, clouds = 0.3 },
    materials = { houses = matte, road = matte, crates = matte, litter = matte,
                  barrels = { kind = "solid", color = 1, roughness = 0.25 },
                  surface = { absorption = { 1.6, 2, 3.6 }, scattering = 2.5 } },
}
return shot
