-- From the bulk to spray, on to mist, and back.
local cases = require "cases"
local tools = require "tools"

local vacuum = b.air_state { drag_scale = 0, two_way = false, surface_drag = 0 }
local box, pick = tools.box, cases.pick

local function total(row, name)
    return row[name] + row["spray_" .. name] + row["mist_" .. name]
end

-- A ball of water in free fall.
local function thrown(spray, mist, options)
    options = options or {}
    options.initial = b.sphere { radius = 0.4, center = 0.8 }:with_channel("velocity", { 6, 0, 0 })
    options.voxel, options.gravity = 0.1, { 0, 0, 0 }
    options.states = { b.spray_state(spray), vacuum, mist and b.mist_state(mist) or nil }
    frame(1)
    return b.liquid(options)
end

cases.add("thresholds", function()
    local function sheds(spray, options)
        return step(thrown(spray, nil, options), 3).spray > 0
    end
    local far = b.plane { center = { 0, -0.2, 0 } }
    cases.check_that("a_thrown_ball_sheds", sheds({}, { collider = far }))
    cases.check_that("not_if_too_young", not sheds { age = 1 })
    cases.check_that("not_if_too_deep", not sheds { depth = -1 })
    cases.check_that("not_if_too_near_a_collider", not sheds({ clearance = 2 }, { collider = far }))
    cases.check_that("not_if_too_slow", not sheds { speed = 7 })
    cases.check_that("not_if_its_own_condition_fails", not sheds { where = b.position().y - 5 })
    cases.check_that("by_free_fall_alone", sheds { fill = 0 })
    cases.check_that("by_fill_alone", sheds { fill = 0.7, pressure_gradient = 0 })
    cases.check_that("not_by_neither", not sheds { fill = 0, pressure_gradient = 0 })
    local half = thrown { speed = 12 * b.less(b.position().y, 0.8), spread = 0, cohesion = 0 }
    step(half, 2)
    cases.check("a_field_as_a_threshold", statistics(half.spray).attributes.position.y.min, 0.8, 0.02)

    local function atomises(mist)
        mist.radius, mist.neighbours = mist.radius or 1e-6, mist.neighbours or 1e3
        return step(thrown({}, mist, { collider = far }), 6).mist > 0
    end
    cases.check_that("spray_becomes_mist", atomises {})
    cases.check_that("mist_not_if_too_young", not atomises { age = 1 })
    cases.check_that("mist_not_if_too_near_a_collider", not atomises { clearance = 2 })
    cases.check_that("mist_not_if_among_too_many", not atomises { neighbours = 0 })
    cases.check_that("mist_not_if_too_slow", not atomises { speed = 8 })
    cases.check_that("mist_not_if_its_own_condition_fails", not atomises { where = 0 })
    cases.check_that("small_pieces_are_mist_at_once", atomises { where = 0, radius = 0.01 })
end)

cases.add("airspeed", function()
    local function spray_in(wind)
        local ball = b.sphere { radius = 0.4 }:with_channel("velocity", { 6, 0, 0 })
        local air = b.air_state { wind = wind, two_way = false }
        frame(1)
        return step(b.liquid { initial = ball, voxel = 0.1, gravity = 0, states = { b.spray_state {},
            air } }, 4).spray
    end
    cases.check_that("water_that_moves_with_the_wind_sheds_nothing", spray_in { 6, 0, 0 } == 0 and
        spray_in(0) > 0)
end)

cases.add("conservation", function()
    local ball = thrown({ jitter = 0.3, cohesion = 0, mutual_drag = 0, return_age = 9 }, { neighbours = 1e3 })
    local first, last = step(ball, 0), step(ball, 8)
    local shed = (first.particles - last.particles) * 0.1 ^ 3 / 8
    cases.check_that("there_is_spray_and_mist", last.spray > 100 and last.mist > 100)
    cases.check_share("their_speed", (last.spray_momentum_x + last.mist_momentum_x) /
        (1000 * (last.spray_volume + last.mist_volume)), 6, 1e-4)
    cases.check_share("their_volume", last.spray_volume + last.mist_volume, shed, 1e-6)

    local drops = b.scatter { b.sphere {}, spacing = 0.3 }:set_attribute("radius", 0.03)
        :set_attribute("velocity", { 9, 0, 0 } + b.position())
    local function atomised(budget)
        return b.airborne { tools.level(-9), voxel = 0.2, region = b.box {}, gravity = { 0, 0, 0 },
                            states = { b.spray_state { initial = drops, budget = budget }, b.mist_state {},
                                vacuum } }
    end
    local alone = atomised(1e6)
    frame(1)
    first, last = step(alone, 0), step(alone, 6)
    cases.check_share("spray_to_mist_volume", last.mist_volume, first.spray_volume, 1e-6)
    cases.check_share("spray_to_mist_momentum", last.mist_momentum_x, first.spray_momentum_x, 1e-6)
    cases.check("pieces_at_the_budget", step(atomised(100), 0).mist, first.spray, 0)
end)

-- Drops fly into a ball of water that is at rest.
local function rained_on(spray)
    spray.initial = b.scatter { b.sphere { radius = 0.3, center = { -1, 0, 0 } }, spacing = 0.05, jitter = 1 }
        :set_attribute("radius", 0.015):set_attribute("velocity", { 2, 0, 0 })
    spray.speed, spray.cohesion, spray.mutual_drag = 100, 0, 0
    frame(1)
    return b.liquid { initial = b.sphere { radius = 0.6 }, voxel = pick(0.075, 0.04), gravity = { 0, 0, 0 },
                      narrow_band = false, states = { b.spray_state(spray), vacuum } }
end

cases.add("return", function()
    local ball = rained_on {}
    local first, last = step(ball, 0), step(ball, 16)
    cases.check("spray_left", last.spray, 0, 0)
    cases.check_share("volume_gained", last.volume - first.volume, first.spray_volume, 0.1)
    cases.check_share("momentum_gained", last.momentum_x, first.spray_momentum_x, 0.05)
    cases.check("none_if_too_young", step(rained_on { return_age = 9 }, 10).spray, first.spray, 0)
    cases.check("none_if_too_shallow", step(rained_on { return_depth = 9 }, 10).spray, first.spray, 0)
end)

local function tank(initial, collider)
    return b.liquid { initial = initial, domain = box({ 0, 0, 0 }, { 3, 4, 1.5 }), collider = collider,
                      voxel = pick(0.1, 0.05),
                      states = { b.spray_state {}, b.mist_state {}, b.air_state {} } }
end

cases.add("splash", function()
    local post = b.capsule { from = { 2.2, 0, 0.75 }, to = { 2.2, 2, 0.75 }, radius = 0.25 }
    local drop = b.sphere { center = { 1.2, 1.6, 0.75 }, radius = 0.4 }:with_channel("velocity", { 2, -7, 0 })
    local water = tank(tools.level(0.8) | drop, post)
    local first, worst, most, deepest, inside = step(water, 0), 0, 0, 0, 0
    local curves = { { name = "total" }, { name = "bulk" }, { name = "+ spray" } }
    for number = 2, pick(26, 96) do
        local row = step(water)
        worst = math.max(worst, math.abs(total(row, "volume") / first.volume - 1))
        most = math.max(most, (row.spray_volume + row.mist_volume) / first.volume)
        for index, volume in ipairs { total(row, "volume"), row.volume, row.volume + row.spray_volume } do
            curves[index][number - 1] = { time(), volume }
        end
        local born = water.spray:cull { where = b.attribute "age" }
            :set_attribute("depth", -water.surface):set_attribute("inside", -post)
        for _, piece in ipairs(tools.rows(born)) do
            deepest, inside = math.max(deepest, piece.depth), math.max(inside, piece.inside)
        end
    end
    cases.check_that("over_2_percent_is_airborne", most > 0.02)
    cases.check("worst_error_in_the_total_volume", worst, 0, 0.01)
    cases.check("deepest_birth_in_voxels", deepest / pick(0.1, 0.05), 0, 0.4 + 2 * 0.31 + 0.1)
    cases.check("deepest_birth_in_a_collider", inside, 0, 0)
    cases.plot("states", "The volume of a splash", "time (s)", "m^3", curves)
end)

cases.add("dry_floor", function()
    local water = b.liquid { initial = b.sphere { radius = 0.4, center = { 0.5, 2, 0.5 } }, voxel = 0.1,
                             domain = box({ 0, 0, 0 }, { 1, 3, 1 }), states = { b.spray_state {} } }
    local first, falling, last = step(water, 0), step(water, 11), step(water, 48)
    cases.check_that("a_falling_ball_is_mostly_spray", falling.spray_volume > falling.volume)
    cases.check_share("the_pool_that_it_leaves", last.volume, first.volume, 0.01)
end)

cases.add("calm", function()
    for name, height in pairs { still = 0, slosh = 0.1 } do
        local water, most = tank(tools.level(0.81) - height * b.cos(math.pi / 3 * b.position().x)), 0
        frame(1)
        for _ = 1, pick(12, 100) do
            local row = step(water)
            most = math.max(most, row.spray + row.mist)
        end
        cases.check(name .. "_drops", most, 0, 0)
    end
end)

-- A piston comes down at 1 m/s on the air over a pool, in a closed tank whose walls lie within tiles.
cases.add("pocket", function()
    local piston = b.box { size = { 4, 1, 4 } }
        :transform { keys = { { time = 0, translate = { 0.6, 1.5, 0.6 } },
            { time = 0.45, translate = { 0.6, 1.05, 0.6 } }, { time = 9, translate = { 0.6, 1.05, 0.6 } } } }
    local water = b.liquid { initial = tools.level(0.5), domain = box({ 0.25, 0, 0.25 }, { 1.35, 1.2, 1.35 }),
                             collider = piston, voxel = pick(0.1, 0.05),
                             states = { b.spray_state {}, b.air_state {} } }
    local air, liquid = 0, 0
    for _ = 1, 10 do
        local row = step(water)
        air, liquid = math.max(air, row.air_speed), math.max(liquid, row.top_speed)
    end
    cases.check("squeezed_air_speed", air, 0, 10) -- where the drag is clamped
    cases.check("speed_of_the_water_under_it", liquid, 0, 0.1)
end)

-- Only the outer voxel is dragged, so the ball gains the stress on its whole area.
cases.add("surface_drag", function()
    local function gain(wind)
        frame(1)
        local air = b.air_state { wind = { wind, 0, 0 }, two_way = false }
        return step(b.liquid { initial = b.sphere { radius = 1 }, voxel = pick(0.1, 0.05),
                               gravity = { 0, 0, 0 }, states = { air } }, 13).momentum_x
    end
    cases.check_share("momentum_from_the_wind", gain(8), 0.01 * 1.2 * 8 ^ 2 * 4 * math.pi / 2, 0.2)
    cases.check_share("a_gale_is_held_to_10_m_s", gain(40), gain(10), 0.01)
end)
