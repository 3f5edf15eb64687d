-- Splitting, and drops in the air.
local cases = require "cases"
local tools = require "tools"

local pick, g = cases.pick, 9.81

local function pieces_of(count, options)
    options[1] = b.grid { resolution = 100, size = 100 }:set_attribute("radius", 0.1)
    options.min_count, options.max_count = count, count
    return b.split(options)
end

cases.add("split", function()
    for _, count in ipairs(pick({ 12 }, { 2, 12, 32 })) do
        local rows, volumes, furthest, worst = tools.rows(pieces_of(count, {})), {}, 0, 0
        for _, piece in ipairs(rows) do
            local at, spacing = piece.position, 100 / 99
            local x, z = (at[1] + 50) / spacing, (at[3] + 50) / spacing
            local column, row = math.floor(x + 0.5), math.floor(z + 0.5)
            volumes[100 * column + row] = (volumes[100 * column + row] or 0) + (piece.radius / 0.1) ^ 3
            furthest = math.max(furthest, tools.length { spacing * (x - column), at[2], spacing * (z - row) })
        end
        for _, volume in pairs(volumes) do
            worst = math.max(worst, math.abs(volume - 1))
        end
        cases.check(("mean_count_of_%d"):format(count), #rows / 1e4, count + 1, 1)
        cases.check(("worst_volume_error_of_%d"):format(count), worst, 0, 1e-6)
        cases.check(("furthest_piece_of_%d_in_radii"):format(count), furthest / 0.1, 2, 0.01)
    end
end)

-- With so many pieces, fitting their volume changes the radii by under 1%.
cases.add("split_sizes", function()
    for _, law in ipairs(pick({ { 1, 0.12730 }, { 4, 0.19484 } },
        { { 1, 0.12730 }, { 2, 0.14620 }, { 2.7, 0.16227 }, { 4, 0.19484 } })) do
        local pieces = pieces_of(256, { exponent = law[1], separate = false }):cull { fraction = 0.95 }
        local smallest, curve = 0.1 * law[2] / 2, {}
        for bin = 1, 8 do
            curve[bin] = { smallest * 4 ^ (bin / 10), 0 }
        end
        for _, piece in ipairs(tools.rows(pieces)) do
            local point = curve[math.floor(10 * math.log(piece.radius / smallest, 4))]
            if point then
                point[2] = point[2] + 1 / point[1]
            end
        end
        cases.check(("size_exponent_%g"):format(law[1]), tools.exponent(curve), -law[1], 0.05)
    end
    local equal = statistics(pieces_of(8, { ratio = 1 }))
    cases.check("pieces_at_a_ratio_of_1", equal.points / 1e4, 8, 0)
    cases.check("their_largest_radius", equal.attributes.radius.max, 0.05, 1e-7)
end)

-- Each is { position, radius, velocity }.
local function points_of(drops)
    local parts = {}
    for index, drop in ipairs(drops) do
        parts[index] = b.points { positions = { drop[1] } }:set_attribute("radius", drop[2])
            :set_attribute("velocity", drop[3] or { 0, 0, 0 })
    end
    return b.merge(parts)
end

local function aloft(states, options)
    options = options or {}
    options[1], options.voxel, options.states = tools.level(-1e3), options.voxel or 1, states
    options.region = b.box { size = 1 }
    return b.airborne(options)
end

local vacuum = b.air_state { drag_scale = 0, two_way = false }

local function by_size(geometry)
    return spreadsheet(geometry, { sort = "radius", rows = 1e6 })
end

-- By bisection, on equation 14 of the Pahi paper.
local function terminal_speed(radius, drag, degree)
    local low, high = 0, 100
    for _ = 1, 50 do
        local speed = (low + high) / 2
        local reynolds = 2 * radius * 1.2 * speed / 1.8e-5
        local force = drag * 1.8e-5 * radius * math.pi * (6 + reynolds ^ (degree - 1) / 4) * speed
        if force < 4000 / 3 * math.pi * radius ^ 3 * g then
            low = speed
        else
            high = speed
        end
    end
    return low
end

-- Gunn and Kinzer, 1949: millimetres across, and m/s.
local raindrops = { name = "rain", dots = true, { 0.1, 0.27 }, { 0.2, 0.72 }, { 0.5, 2.06 }, { 1, 4.03 },
                    { 2, 6.49 }, { 3, 8.06 }, { 4, 8.83 }, { 5, 9.09 } }

cases.add("fall", function()
    local drops, curves = {}, {}
    for index, drop in ipairs(raindrops) do
        drops[index] = { { 10 * index, 0, 0 }, drop[1] / 2000 }
    end
    frame(97)
    for index, preset in ipairs { "physical", "pahi" } do
        local air, worst = b.air_state { preset = preset, two_way = false }, 0
        curves[index] = { name = preset }
        for row, drop in ipairs(by_size(aloft { b.mist_state { initial = points_of(drops) }, air })) do
            local expected = index == 1 and raindrops[row][2] or terminal_speed(drop.radius, 3, 2.2)
            worst = math.max(worst, math.abs(drop.velocity[2] / expected + 1))
            curves[index][row] = { 2000 * drop.radius, -drop.velocity[2] }
        end
        cases.check("fall_speed_worst_error_" .. preset, worst, 0, index == 1 and 0.1 or 0.01)
    end
    table.insert(curves, raindrops)
    cases.plot("fall", "How fast drops fall", "diameter (mm)", "m/s", curves)
end)

cases.add("ballistic", function()
    frame(25)
    local mist = b.mist_state { initial = points_of { { { 0, 0, 0 }, 0.00025 } } }
    cases.check_share("fall_in_1_s_in_a_vacuum", -tools.rows(aloft { mist, vacuum })[1].position[2], g / 2,
        1e-4)
    -- Gunn and Kinzer, 1949.
    cases.check_share("fall_speed_with_no_air_state", -tools.rows(aloft { mist })[1].velocity[2], 2.06, 0.1)
end)

cases.add("wind", function()
    local air = b.air_state { wind = { 5, 0, 0 }, preset = "pahi" }
    local drops = aloft({ b.mist_state { initial = points_of { { { 0, 0, 0 }, 1e-4 } }, speed = 99 },
                          b.spray_state { initial = points_of { { { 0, 0, 20 }, 0.05 } } }, air })
    frame(25)
    local small, large = table.unpack(by_size(drops))
    cases.check_share("mist_speed_after_1_s", small.velocity[1], 5, 0.02)
    cases.check("its_fall_speed", -small.velocity[2], 0.325, 0.02)
    cases.check_that("a_large_drop_mostly_falls", -large.position[2] > 1.5 * large.position[1])
end)

-- What a cloud loses, its air gains; and falling in that downdraught, it outruns a lone drop.
cases.add("cloud", function()
    local cloud = b.scatter { b.sphere { radius = 0.6 }, spacing = 0.04 }:set_attribute("radius", 0.001)
    local drops = aloft({ b.mist_state { initial = cloud:set_attribute("velocity", { 0, -8, 0 }) },
                          b.air_state { preset = "pahi" } }, { voxel = 0.1 })
    local first, second = step(drops, 0), step(drops)
    local air = statistics(drops.air, { bounds = { { -3, -3, -3 }, { 3, 3, 3 } }, count = 2e6 })
    cases.check_share("momentum_of_the_air", 1.2 * 216 * air.y.mean,
        first.mist_momentum_y - 1000 * first.mist_volume * g / 24 - second.mist_momentum_y, 0.05)
    local last = step(drops, 23)
    cases.check_that("a_cloud_outruns_a_drop",
        -last.mist_momentum_y / (1000 * last.mist_volume) > 1.05 * terminal_speed(0.001, 3, 2.2))
end)

-- Returns the drops after one of 1 mm has met a larger at rest, and whether it went on past that.
local function collide(ratio, miss, weber)
    local speed, large = math.sqrt(weber * 0.072 / (2 * 1000 * 0.001)), 0.001 / ratio
    local pair = points_of { { { 4, 4, 4 }, large },
                             { { 3.99, 4 + miss * (large + 0.001), 4 }, 0.001, { speed, 0, 0 } } }
    local mist = b.mist_state { initial = pair, radius = 0.001 }
    local rows = tools.rows(aloft({ mist, vacuum }, { gravity = { 0, 0, 0 }, lossless = true }))
    local volume, momentum = 0, 0
    for _, drop in ipairs(rows) do
        volume, momentum = volume + drop.radius ^ 3, momentum + drop.radius ^ 3 * drop.velocity[1]
    end
    return rows, math.max(math.abs(volume / (1e-9 + large ^ 3) - 1), math.abs(momentum / (1e-9 * speed) - 1))
end

cases.add("collisions", function()
    local worst = 0
    frame(2)
    for _, boundary in ipairs { { 1, 0, 18.67 }, { 0.5, 0, 34.72 }, { 1, 0.5, 24.96 } } do
        local low, high = 5, 100
        for _ = 1, 12 do
            local weber = (low + high) / 2
            local rows, error = collide(boundary[1], boundary[2], weber)
            low, high = #rows == 1 and weber or low, #rows == 1 and high or weber
            worst = math.max(worst, error)
        end
        cases.check_share(("parting_weber_at_ratio_%g_miss_%g"):format(boundary[1], boundary[2]), high,
            boundary[3], 0.005)
    end
    local torn, error = collide(1, 0.5, 200)
    cases.check_that("a_hard_glance_makes_satellites", #torn > 2)
    cases.check("worst_error_in_volume_or_momentum", math.max(worst, error), 0, 1e-5)
    cases.check("drops_after_a_near_miss", #collide(1, 1.05, 10), 2, 0)
    local first, second = table.unpack(spreadsheet(aloft({ b.mist_state { initial = points_of {
        { { 4, 4, 4 }, 0.001 }, { { 3.99, 4, 4 }, 0.001, { 1, 0, 0 } } } } }, { gravity = { 0, 0, 0 } }),
        { sort = "id" }))
    cases.check_that("a_head_on_pair_rebounds", first.velocity[1] > second.velocity[1])
end)

-- A sheet that is stretched one way.
cases.add("tendrils", function()
    local sheet = b.scatter { b.box { size = { 1, 0.03, 1 } }, spacing = 0.025, jitter = 1 }
        :set_attribute("radius", 0.012):set_attribute("velocity", b.position() * { 3, 0, 3 })
    local neighbours = {}
    for index, cohesion in ipairs { 0, 10 } do
        local spray = b.spray_state { initial = sheet, cohesion = cohesion, mutual_drag = 4 * cohesion }
        frame(25)
        neighbours[index] = statistics(aloft({ spray }, { voxel = 0.1, gravity = { 0, 0, 0 } }))
            .attributes.neighbours.mean
    end
    cases.check("neighbours_in_a_torn_sheet_without_cohesion", neighbours[1], 0, 1)
    cases.check_that("cohesion_keeps_drops_together", neighbours[2] > 2)
end)
