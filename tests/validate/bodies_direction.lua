-- Directing rigid bodies.
local cases = require "cases"
local tools = require "tools"

local box, level, dry_run, body_at = tools.box, tools.level, tools.dry_run, tools.body_at
local g = 9.81

cases.add("forces", function()
    local cube = b.box { size = 0.6 }
    local pushed = b.rigid_body { cube, mass = 10, force = { 0, 0, 20 * b.time() }, torque = { 0, 0.3, 0 } }
    local rocket = b.rigid_body { cube:transform { translate = { 5, 0, 0 } }, mass = 10,
        thrust = { 10, 0, 0 },
                                  spin = { 0, 0, 180 } }
    local skewed = b.rigid_body { cube:transform { translate = { 9, 0, 0 } }, mass = 10, thrust = { 1, 0, 0 },
                                  thrust_at = { 9, -0.3, 0 } }
    local water = dry_run { bodies = { pushed, rocket, skewed }, gravity = 0, min_substeps = 2 }
    local last = body_at(water:motion(pushed), 25)
    cases.check_share("speed_from_a_force", last.velocity[3], 1, 0.03)
    cases.check_share("spin_from_a_torque", last.spin[2], 0.3 / (10 * 0.6 ^ 2 / 6), 0.02)
    cases.check_share("speed_from_a_turning_thrust", body_at(water:motion(rocket), 25).velocity[2],
        2 / math.pi, 0.02)
    cases.check_share("spin_from_an_offset_thrust", body_at(water:motion(skewed), 25).spin[3],
        0.3 / (10 * 0.6 ^ 2 / 6), 0.02)
end)

local function keyed(shape)
    return shape:transform { keys = { { time = 0, translate = { 0, 1, 0 }, rotate = 0 },
                                      { time = 4, translate = { 8, 1, 0 }, rotate = { 0, 160, 0 } } } }
end

cases.add("path", function()
    for name, shape in pairs { field = b.box { size = 0.4 },
        mesh = b.box { size = 0.4 }:to_mesh { voxel = 0.1 } } do
        local thrown = b.rigid_body { shape, path = keyed(shape), release = 25 }
        local motion = dry_run { bodies = { thrown }, min_substeps = 4 }:motion(thrown)
        local held, free = body_at(motion, 19), body_at(motion, 49)
        cases.check(name .. "_on_its_path_m",
            tools.length { held.position[1] - 1.5, held.position[2] - 1, held.position[3] }, 0, 1e-3)
        cases.check(name .. "_turn_on_its_path", held.rotate[2], 30, 0.01)
        cases.check(name .. "_released_keeps_its_speed_m", free.position[1], 4, 0.005)
        cases.check(name .. "_released_falls_m", free.position[2], 1 - g / 2, 0.06)
        cases.check(name .. "_released_keeps_its_spin", free.rotate[2], 80, 0.5)
    end
end)

-- At a hold of a half, the spring is of 1 Hz.
cases.add("hold", function()
    local shape = b.box { size = 0.4 }
    local sprung = b.rigid_body { shape, path = keyed(shape), hold = 0.5 }
    local last = body_at(dry_run { bodies = { sprung } }:motion(sprung), 73)
    cases.check_share("sag_of_a_spring_m", 1 - last.position[2], g / (2 * math.pi) ^ 2, 0.02)
    cases.check("lag_of_a_spring_m", last.position[1], 6, 0.005)

    local eased = b.rigid_body { shape, path = keyed(shape), hold = b.clamp(2 - b.time()) }
    local curve = tools.track(dry_run { bodies = { eased } }:motion(eased), 1, 61, 1,
        function(row) return row.velocity[2] end)
    local sharpest = 0
    for index = 2, #curve do
        sharpest = math.max(sharpest, 24 * math.abs(curve[index][2] - curve[index - 1][2]))
    end
    cases.check("eased_from_keys_to_free_fall_most_acceleration", sharpest, g, 0.05)
end)

cases.add("release", function()
    local crate = b.rigid_body { b.box { size = 0.4 }, release = 13, velocity = { 2, 0, 0 } }
    local motion = dry_run { bodies = { crate }, min_substeps = 4 }:motion(crate)
    cases.check("held_until_its_frame_m", tools.length(body_at(motion, 13).position), 0, 1e-3)
    cases.check("released_at_its_velocity_m", body_at(motion, 37).position[1], 2, 0.01)
end)

-- A rod on a hinge, and a ball on a line.
cases.add("pendulums", function()
    local rod = b.rigid_body { box({ -0.05, -1, -0.05 }, { 0.05, 0, 0.05 })
        :transform { rotate = { 0, 0, 8 } },
                               hinge = { 0, 0, 0 }, hinge_axis = { 0, 0, 1 } }
    local ball = b.rigid_body { b.sphere { radius = 0.05, center = { 0.2, -1.5, 3 } }, mooring = { 0, 0, 3 } }
    local water = dry_run { bodies = { rod, ball }, min_substeps = 2 }
    local function swing(body)
        return tools.track(water:motion(body), 1, 145, 1, function(row) return row.position[1] end)
    end
    cases.check_share("period_of_a_hinged_rod", cases.period(swing(rod), 0),
        2 * math.pi * math.sqrt((1 / 3 + 0.01 / 12) / (g / 2)), 0.01)
    cases.check_share("period_of_a_moored_ball", cases.period(swing(ball), 0),
        2 * math.pi * math.sqrt(math.sqrt(2.29) / g), 0.01)
    cases.check("hinge_holds_m", tools.length(body_at(water:motion(rod), 145).position), 0.5, 0.002)
end)

-- The region follows the boat, which would leave it in two seconds.
cases.add("boat", function()
    local voxel = cases.pick(0.06, 0.04)
    local hull = box({ -0.9, -0.12, -0.3 }, { 1.2, 0.25, 0.3 })
        & b.plane { center = { 0.3, -0.12, 0 }, normal = { 0.3, -1, 0 } }
    local function run(orders)
        orders.shape, orders.mass = hull, 100
        local boat = b.rigid_body(orders)
        local water = b.liquid { guide = level(0), voxel = voxel, edge = 0.7, depth = 0.5, bodies = { boat },
            domain = b.box { size = { 6, 3, 3 }, center = { -0.7, 0, 0 } }:follow { boat, turn = "heading" } }
        local motion = water:motion(boat)
        local function mean(read)
            return tools.mean(tools.track(motion, 73, 96, 1, read))
        end
        return { water = water, last = body_at(motion, 96),
            rise = mean(function(row) return row.position[2] end),
                 trim = mean(function(row) return row.rotate[3] end) }
    end
    local still = run {}
    local driven = run { thrust = { 350, 0, 0 }, thrust_at = { -0.9, -0.1, 0 } }
    cases.check_that("boat_under_thrust_gathers_speed", driven.last.velocity[1] > 2.5)
    cases.check_that("boat_under_thrust_rises", driven.rise > still.rise + 0.01)
    cases.check_that("boat_under_thrust_trims_by_the_stern", driven.trim > still.trim + 1)
    frame(96)
    cases.check_that("boat_under_thrust_leaves_a_hollow", tools.height(driven.water.composite,
        driven.last.position[1] - 1.3, driven.last.position[3], -0.5, 0.5) < -0.03)
    local steered = run { course = { 0, 0, 2 } }
    cases.check("boat_keeps_its_course", steered.last.velocity[3], 2, 1e-3)
    cases.check("boat_points_along_its_course", steered.last.axis_x[1], 0, 0.01)
end)
