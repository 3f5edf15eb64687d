-- Hero bubbles. Volumes are those of the surface that is rendered, by counting points.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, fps = cases.pick, 24

local function centre_of(air)
    local position = statistics(air.particles).attributes.position
    return { position.x.mean, position.y.mean, position.z.mean }
end

local function volume_of(air, within)
    local position = statistics(air.particles).attributes.position
    local low, high = {}, {}
    for axis, name in ipairs { "x", "y", "z" } do
        low[axis], high[axis] = position[name].min - 0.01, position[name].max + 0.01
    end
    return statistics(within and air & within or air, { bounds = { low, high },
        count = pick(3e5, 4e6) }).volume
end

-- Returns a check for a later frame. Ellipsoids round off the small fragments.
local function volume_check(name, air, within)
    frame(1)
    local held, surfaced = step(air.solver, 0).particles, volume_of(air, within)
    return function()
        cases.check("particles_after_a_" .. name, step(air.solver, 0).particles, held, 0)
        cases.check_share("surfaced_volume_after_a_" .. name, volume_of(air, within), surfaced, 0.05)
    end
end

cases.add("rise", function()
    local width, voxel = 0.05, pick(0.005, 0.003)
    local air = b.hero_bubbles { b.sphere { center = { 0, -2, 0 }, radius = width / 2 }, voxel = voxel,
                                 band = pick(0.07, 0.1) }
    local speed, first = 0.711 * math.sqrt(9.81 * width), volume_of(air)
    local heights, theory, worst = { name = "Brine" }, { name = "theory" }, 0
    for index = 1, pick(11, 37) do
        frame(index)
        heights[index] = { (index - 1) / fps, centre_of(air)[2] + 2 }
        theory[index] = { heights[index][1], speed * heights[index][1] }
        worst = math.max(worst, math.abs(volume_of(air) / first - 1))
    end
    local from, to = heights[7], heights[#heights]
    cases.check_share("bubble_rise_speed", (to[2] - from[2]) / (to[1] - from[1]), speed, 0.15)
    cases.check_share("bubble_first_volume", first, math.pi / 6 * width ^ 3, 0.03)
    cases.check("bubble_worst_change_of_volume", worst, 0, 0.03)
    cases.plot("hero_rise", "A 5 cm bubble rises", "s", "m", { theory, heights })
end)

-- A blade cuts one bubble in two; and two meet under a dome.
cases.add("split_and_merge", function()
    local voxel, x = pick(0.005, 0.003), b.position().x
    local blade = tools.box({ -0.008, -1.95, -0.1 }, { 0.008, -1.6, 0.1 })
    local cut = b.hero_bubbles { b.sphere { center = { 0, -2, 0 }, radius = 0.03 }, collider = blade,
        voxel = voxel,
                                 band = 0.04 }
    local check_volume = volume_check("split", cut)
    frame(pick(10, 14))
    local left = statistics(cut.particles:set_attribute("left", b.less(x, 0))).attributes.left.mean
    cases.check_that("it_is_beside_the_blade", centre_of(cut)[2] > -1.92)
    cases.check("its_share_on_one_side", left, 0.5, 0.1)
    check_volume()

    local dome = b.sphere { center = { 0, -2, 0 }, radius = 0.07 }
    local pair = b.sphere { center = { -0.03, -1.98, 0 }, radius = 0.022 } |
        b.sphere { center = { 0.03, -1.98, 0 }, radius = 0.022 }
    local joined = b.hero_bubbles { pair, collider = b.as_surface(-b.as_scalar(dome)), voxel = voxel,
        band = 0.04 }
    local apex = { 0, -1.938, 0 }
    check_volume = volume_check("merge", joined, dome)
    cases.check_that("two_are_apart", sample(joined, apex) > 0 and sample(joined, { 0, -1.98, 0 }) > 0)
    frame(pick(24, 48))
    cases.check_that("two_have_merged", sample(joined, apex) < 0)
    check_volume()
end)

cases.add("current", function()
    local water = b.plane {}:with_channel("velocity", { 0.5, 0, 0 })
    local air = b.hero_bubbles { b.sphere { center = { 0, -2, 0 }, radius = 0.025 }, water, voxel = 0.004,
                                 band = 0.04 }
    frame(7)
    cases.check_share("drift_in_a_current", centre_of(air)[1], 0.5 * 6 / fps, 0.05)
    cases.check("flow_far_away", sample(air.flow, { 5, -2, 0 })[1], 0.5, 1e-6)
end)

cases.add("vent", function()
    local radius, speed = 0.02, 0.5
    local vent = b.cylinder { center = { 0, -2, 0 }, radius = radius, height = 0.04 }
        :with_channel("velocity", { 0, speed, 0 })
    local ground = tools.level(-2)
    local air = b.hero_bubbles { emitter = vent, collider = ground, voxel = 0.004, band = 0.04 }
    local first = step(air.solver, 0).volume
    local last = step(air.solver, 6).volume
    cases.check_share("air_from_a_vent", last - first, math.pi * radius ^ 2 * speed * 6 / fps, 0.1)
end)

-- The bubble heaps up the water of a later pass, as its collider or through its guide.
cases.add("burst", function()
    local sea, region = b.plane {}, b.box { size = { 0.4, 0.4, 0.4 } }
    local air = b.hero_bubbles { b.sphere { center = { 0, -0.1, 0 }, radius = 0.04 }, voxel = 0.008,
                                 band = 0.08 }
    local solid = air.solver.surface:with_channel("velocity", air.flow)
    for name, inputs in pairs { collider = { guide = sea, collider = solid },
                                guide = { guide = sea:with_channel("velocity", air.flow), guiding = 100 } } do
        inputs.domain, inputs.voxel, inputs.edge, inputs.depth = region, 0.01, 0.06, 0.15
        local water, highest = b.liquid(inputs), 0
        for index = pick(7, 1), 9 do
            frame(index)
            highest = math.max(highest, statistics(water.particles).attributes.position.y.max)
        end
        cases.check_that("a_dome_by_" .. name, highest > 0.02)
    end
    frame(14)
    cases.check("the_air_is_gone", step(air.solver).volume / (4 / 3 * math.pi * 0.04 ^ 3), 0, 0.1)
end)

-- Water that was kept moving above the surface would suck up the air ever faster.
cases.add("surfacing", function()
    local vent = b.sphere { center = { 0, -0.2, 0 }, radius = 0.04 }:with_channel("velocity", { 0, 0.6, 0 })
    local air = b.hero_bubbles { emitter = vent, voxel = pick(0.008, 0.005), band = 0.06 }
    local most = 0
    for _ = 1, pick(12, 72) do
        most = math.max(most, step(air.solver).substeps)
    end
    cases.check_that("substeps_stay_under_their_limit", most < 128)
    cases.check("flow_above_the_water", tools.length(sample(air.flow, { 0, 0.03, 0 })), 0, 1e-6)
end)

cases.add("runs", function()
    local graph = runs.write_graph("bubble", [[
return b.hero_bubbles { b.sphere { center = { 0, -1, 0 }, radius = 0.025 }, voxel = 0.005, band = 0.04 }
]])
    local rows = {}
    cases.check_that("resumed_to_the_same_bits", runs.resumes(graph, 4))
    for count = 1, 2 do
        runs.must(("brine sim %s --frame 4 --cache bubble/%d --partitions %d --stats bubble.csv")
            :format(graph, count, count))
        rows[count] = table.remove(runs.read_table "bubble.csv")
    end
    cases.check_share("2_partitions_height", rows[2].potential_energy, rows[1].potential_energy, 1e-3)
end)
