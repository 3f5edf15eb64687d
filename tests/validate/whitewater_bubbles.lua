-- Bubbles, and the water that they move.
local cases = require "cases"
local tools = require "tools"

local pick, g = cases.pick, 9.81

-- A ball of them, on the first frame only.
local function puff(share, radius)
    return share * b.sphere { radius = radius }:mask {} * b.less(b.time(), 1e-4)
end

-- In tap water, by millimetres of radius: Haberman and Morton's measurements (1953), as Mendelson's
-- curve (1967) gives them from 2 mm, and Davies and Taylor's caps (1950) at 10 mm.
local measured_rise = { name = "measured", { 1, 0.18 }, { 2, 0.236 }, { 3, 0.231 }, { 5, 0.252 },
    { 7, 0.281 }, { 10.01, 0.313 } }

local function rise_speed(radius)
    local index = 2
    while measured_rise[index][1] < 1000 * radius do
        index = index + 1
    end
    local low, high = measured_rise[index - 1], measured_rise[index]
    return low[2] + (high[2] - low[2]) * (1000 * radius - low[1]) / (high[1] - low[1])
end

cases.add("rise", function()
    local curves = { measured_rise }
    for _, scale in ipairs { 1, 5, 15 } do
        local water = b.whitewater { tools.level(100), air = puff(0.01, scale / 8),
                                     feature_size = scale / 1000, two_way = false }
        local worst, curve, bins = 0, { name = "l = " .. scale, dots = true }, {}
        frame(13)
        local before = tools.by_id(water)
        frame(19)
        for id, bubble in pairs(tools.by_id(water)) do
            local speed, radius = 4 * (bubble.position[2] - before[id].position[2]), bubble.radius / scale
            worst = math.max(worst, math.abs(speed / rise_speed(radius) - 1))
            bins[radius // 0.0005] = { 1000 * radius, speed }
        end
        for _, point in pairs(bins) do
            curve[#curve + 1] = point
        end
        curves[#curves + 1] = curve
        cases.check("rise_speed_worst_error_at_scale_" .. scale, #curve > 10 and worst or math.huge, 0, 0.15)
    end
    cases.plot("rise", "How fast bubbles rise", "radius over the length scale (mm)", "m/s", curves)
end)

cases.add("sizes", function()
    local radius = pick(0.3, 0.6)
    local water = b.whitewater { tools.level(100), air = puff(0.03, radius), feature_size = 0.001,
                                 two_way = false }
    local curve, volume = {}, 0
    for bin = 1, 10 do
        curve[bin] = { 10 ^ (bin / 10), 0 }
    end
    for _, bubble in ipairs(tools.rows(water)) do
        local point = curve[math.min(math.max(math.floor(10 * math.log(bubble.radius, 10)) + 31, 1), 10)]
        point[2], volume = point[2] + 1 / point[1], volume + bubble.radius ^ 3
    end
    cases.check("size_exponent", tools.exponent(curve), -2.7, 0.05)
    cases.check_share("share_of_air", volume / radius ^ 3, 0.03, 0.05)
end)

-- Buoyancy's impulse is shared between the water and the mass that the bubbles carry along.
cases.add("momentum", function()
    local water = b.whitewater { tools.level(100), air = puff(0.01, 1.2), guiding = 0,
                                 feature_size = 0.0025, voxel = 0.1 } -- its tiles then hold all the wake
    local volume, carried = step(water, 24).air_volume, 0
    for _, bubble in ipairs(tools.rows(water)) do
        carried = carried + 2 / 3 * math.pi * bubble.radius ^ 3 * bubble.velocity[2]
    end
    local mean = statistics(water.velocity, { bounds = { { -4, -4, -4 }, { 4, 4, 4 } }, count = 4e6 })
    cases.check_share("momentum_after_1_s", 1000 * (512 * mean.y.mean + carried), 1000 * volume * g, 0.02)
    cases.check("momentum_sideways", 1000 * 512 * mean.x.mean, 0, 0.01 * 1000 * volume * g)
end)

local diffuser = 0.02 * b.sphere { center = { 0, -1.2, 0 }, radius = 0.2 }:mask {}

-- Against Bernoulli's speed for the mixture, 0.6 m above the source, which leaves out slip and entrainment.
-- It is the mean of the last second, since a large bubble doubles it in passing.
local function check_plume(name, velocity)
    local last, lift = frame(), 0
    for number = last - 23, last do
        frame(number)
        lift = lift + sample(velocity, { 0, -0.6, 0 })[2] / 24
    end
    cases.check_share(name .. "_lift", lift, math.sqrt(2 * 0.02 * g * 0.6), 0.3)
    cases.check_that(name .. "_spreads_at_the_top",
        sample(velocity, { 0.4, -0.1, 0 })[1] > 0.02 and sample(velocity, { -0.4, -0.1, 0 })[1] < -0.02)
end

cases.add("plume", function()
    local options = { b.plane {}, air = diffuser, feature_size = pick(0.005, 0.003) }
    local water = b.whitewater(options)
    cases.check_that("plume_makes_foam", step(water, 96).foam > 0)
    check_plume("plume", water.velocity)
    options.two_way = false
    cases.check("one_way_lift", sample(b.whitewater(options).velocity, { 0, -0.6, 0 })[2], 0, 0)
end)

local function tank_with(air)
    return b.liquid { initial = b.plane {}, domain = tools.box({ -1, -1.5, -1 }, { 1, 0.5, 1 }),
                      voxel = pick(0.125, 0.0625), narrow_band = false,
                      states = { b.whitewater { air = air, feature_size = 0.005, size_ratio = 3 } } }
end

-- A light ball in still water starts up at two thirds of its buoyancy. A tank's developed plume has no
-- such figure, since its water comes round again.
cases.add("plume_in_a_liquid", function()
    local ball = tank_with(0.02 * b.sphere { center = { 0, -0.8, 0 }, radius = 0.35 }:mask {} *
        b.less(b.time(), 1e-4))
    local function rise(number)
        frame(number)
        return statistics(ball.velocity, { bounds = { { -0.1, -0.85, -0.1 }, { 0.1, -0.65, 0.1 } } }).y.mean
    end
    cases.check_share("acceleration_of_a_bubbly_ball", 6 * (rise(7) - rise(3)), 2 / 3 * 0.02 * g, 0.2)
    local tank = tank_with(diffuser)
    frame(97)
    cases.check_that("plume_in_a_liquid_makes_foam", #tools.rows(tank.foam) > 0)
    cases.check_that("it_lifts_the_liquid", sample(tank.velocity, { 0, -0.6, 0 })[2] > 0.3)
end)
