-- Rigid bodies without water: their mass, their flight and their contacts.
local cases = require "cases"
local tools = require "tools"

local box, level, dry_run, body_at, length = tools.box, tools.level, tools.dry_run, tools.body_at,
    tools.length
local g = 9.81

-- The energy of a spin gives the inertia, and the momentum the mass.
cases.add("mass", function()
    local slab, hollow = 0.4 * 0.1 * 0.2, 4 / 3 * math.pi * (0.3 ^ 3 - 0.29 ^ 3)
    local shapes = { -- each has its volume, its inertia about y for a unit mass, and the height of its centre
        slab = { b.box { size = { 0.4, 0.1, 0.2 }, center = { 5, 1, 0 } }, slab, (0.4 ^ 2 + 0.2 ^ 2) / 12,
            1 },
        shell = { b.sphere { radius = 0.3 } - b.sphere { radius = 0.29 }, hollow,
                  0.4 * (0.3 ^ 5 - 0.29 ^ 5) / (0.3 ^ 3 - 0.29 ^ 3), 0 },
        dome = { b.sphere { radius = 0.4 } - level(0), 2 / 3 * math.pi * 0.4 ^ 3, 0.4 * 0.4 ^ 2, 0.15 },
        open_tray = { tools.tray({ -0.5, 0, -0.5 }, { 0.5, 0.25, 0.5 }), 2 * 0.01, (1 / 6 + 1 / 3) / 2,
            0.0625 },
    }
    for name, each in pairs(shapes) do
        local body = b.rigid_body { each[1], density = 700, velocity = { 1, 0, 0 },
            spin = { 0, math.deg(10), 0 } }
        frame(1)
        local first = step(dry_run { bodies = { body } }, 0)
        local mass = first.body_momentum_x
        cases.check_share(name .. "_mass", mass, 700 * each[2], 0.01)
        cases.check_share(name .. "_inertia", (2 * first.body_kinetic_energy / mass - 1) / 100, each[3], 0.02)
        cases.check(name .. "_centre_m", first.body1_pivot_y, each[4], 0.002)
    end
end)

-- About its middle axis, a spin is unstable; but it keeps its angular momentum and its energy.
cases.add("tumbling", function()
    local book = b.rigid_body { b.box { size = { 0.4, 0.1, 0.25 } }, spin = { 5, 0, 400 } }
    local water = dry_run { bodies = { book }, gravity = 0 }
    frame(1)
    local first, last = step(water, 0), step(water, 96)
    local least = 1
    for _, point in ipairs(tools.track(water:motion(book), 1, 97, 2,
        function(row) return row.axis_z[3] end)) do
        least = math.min(least, point[2])
    end
    cases.check("tumbling_book_turns_over", least, -1, 0.1)
    cases.check_share("tumbling_book_energy", last.body_kinetic_energy, first.body_kinetic_energy, 0.02)
end)

cases.add("bounce", function()
    local ball = b.rigid_body { b.sphere { radius = 0.1, center = { 0, 2.1, 0 } }, bounce = 0.7 }
    local water = dry_run { bodies = { ball }, collider = level(0), min_substeps = 2 }
    local motion, highest, lowest = water:motion(ball), 0, math.huge
    for _, point in ipairs(tools.track(motion, 14, 36, 1 / 8,
        function(row) return row.position[2] - 0.1 end)) do
        highest, lowest = point[1] > 0.7 and math.max(highest, point[2]) or 0, math.min(lowest, point[2])
    end
    cases.check_share("height_of_a_bounce", highest, 2 * 0.7 ^ 2, 0.06)
    cases.check_that("a_bounce_stays_above_the_floor_between_frames", lowest > -0.01)
    local last = body_at(motion, 144)
    cases.check("bouncing_ball_comes_to_rest", length(last.velocity), 0, 1e-3)
    cases.check("bouncing_ball_stays_in_place_m", math.abs(last.position[1]) + math.abs(last.position[3]), 0,
        0.005)
end)

-- Gravity is tilted by 30 degrees.
cases.add("slope", function()
    local along, into = g / 2, g * math.sqrt(3) / 2
    local sliding = b.rigid_body { box({ 0, 0, 0 }, { 0.4, 0.1, 0.3 }), friction = 0.3 }
    local sticking = b.rigid_body { box({ 0, 0, 1 }, { 0.4, 0.1, 1.3 }), friction = 0.65 }
    local rolling = b.rigid_body { b.sphere { radius = 0.2, center = { 0, 0.2, 2 } } }
    local water = dry_run { bodies = { sliding, sticking, rolling }, collider = level(0),
        gravity = { along, -into, 0 } }
    cases.check_share("sliding_acceleration", body_at(water:motion(sliding), 25).velocity[1],
        along - 0.3 * into, 0.03)
    cases.check("sticking_block_moves_m", body_at(water:motion(sticking), 25).position[1] - 0.2, 0, 0.001)
    cases.check_share("rolling_acceleration", body_at(water:motion(rolling), 25).velocity[1], 5 / 7 * along,
        0.03)
end)

cases.add("collision", function()
    local light = b.rigid_body { b.sphere { radius = 0.2, center = { -1, 0, 0 } }, mass = 1,
        velocity = { 3, 0, 0 }, bounce = 1 }
    local heavy = b.rigid_body { b.sphere { radius = 0.2 }, mass = 3 }
    local water = dry_run { bodies = { light, heavy }, gravity = 0 }
    cases.check("light_ball_after_an_elastic_impact", body_at(water:motion(light), 12).velocity[1], -1.5,
        0.01)
    cases.check("heavy_ball_after_an_elastic_impact", body_at(water:motion(heavy), 12).velocity[1], 1.5, 0.01)
end)

-- The lower ones are under water, and two of them would float.
cases.add("stack", function()
    local crates = {}
    for index, density in ipairs { 800, 2000, 600, 1500, 900, 500 } do
        local shift = index > 3 and 0.02 * (index % 2) or 0
        crates[index] = b.rigid_body { b.box { size = 0.2, center = { shift, 0.202 * index - 0.1, 0 } },
            density = density }
    end
    local water = b.liquid { initial = level(0.45), domain = box({ -0.4, 0, -0.4 }, { 0.4, 2, 0.4 }),
        voxel = 0.04, bodies = crates }
    local top = water:motion(crates[#crates])
    local early, late = body_at(top, 48), body_at(top, cases.pick(96, 240))
    cases.check("stack_height_m", late.position[2] + 0.1, 1.2, 0.01)
    cases.check("stack_creep_m", math.abs(late.position[1] - early.position[1])
        + math.abs(late.position[3] - early.position[3]), 0, 0.002)
    cases.check("stack_speed", length(late.velocity), 0, 0.002)
end)

-- It would cross the wall twenty times over in a substep.
cases.add("thin_wall", function()
    local shots = { b.rigid_body { b.sphere { radius = 0.02, center = { 0.2, 3, 0 } },
        velocity = { 0, -60, 0 }, bounce = 0 },
                    b.rigid_body { b.box { size = 0.2, center = { -0.2, 3, 0 } }, velocity = { 0, -60, 0 },
                        bounce = 0 } }
    local water = dry_run { bodies = shots, collider = tools.tray({ -0.5, 0, -0.5 }, { 0.5, 0.5, 0.5 }) }
    cases.check("pellet_lies_on_a_sheet_m", body_at(water:motion(shots[1]), 24).position[2], 0.02, 0.003)
    cases.check("block_lies_on_a_sheet_m", body_at(water:motion(shots[2]), 24).position[2], 0.1, 0.003)
end)

cases.add("moving_collider", function()
    local crate = b.rigid_body { box({ -0.1, 0, -0.1 }, { 0.1, 0.1, 0.1 }) }
    local water = dry_run { bodies = { crate },
        collider = tools.carry(box({ -2, -1, -1 }, { 2, 0, 1 }), { 1, 0.5, 0 }) }
    local last = body_at(water:motion(crate), 49)
    cases.check("crate_on_a_moving_floor_speed", last.velocity[1], 1, 0.01)
    cases.check("crate_on_a_moving_floor_height_m", last.position[2], 1.05, 0.003)
end)

-- They are poured into a bin. Random packings of cubes fill from a half to three quarters.
cases.add("pile", function()
    local cube = b.box { size = 0.1 }
    local where = b.scatter { box({ -0.2, 0.2, -0.2 }, { 0.2, cases.pick(1.6, 4), 0.2 }), spacing = 0.19 }
    local bits = b.rigid_body { cube, where, rotate = 1e3 * b.position() }
    local water = dry_run { bodies = { bits },
        collider = b.box { size = 9 } - box({ -0.3, 0, -0.3 }, { 0.3, 9, 0.3 }) }
    frame(120)
    local motion = water:motion(bits)
    local all = statistics(motion:set_attribute("speed", b.length(b.attribute "velocity:vec3")))
    cases.check("fastest_of_a_pile", all.attributes.speed.max, 0, 0.02)
    for name, solid in pairs { field = cube:follow { motion },
        mesh = cube:to_mesh { voxel = 0.003 }:follow { motion }:mesh_solid {} } do
        cases.check_share("volume_of_a_pile_as_a_" .. name, statistics(solid,
            { bounds = { { -0.35, -0.05, -0.35 }, { 0.35, 0.8, 0.35 } }, count = 2e5 }).volume,
            all.points * 0.1 ^ 3, 0.04)
    end
end)
