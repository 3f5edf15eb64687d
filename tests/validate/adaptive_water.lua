-- Water that crosses changes of level, against theory and against a uniform grid.
local cases = require "cases"
local tools = require "tools"

local pick, box, level, p, g = cases.pick, tools.box, tools.level, b.position(), 9.81

local function tanh(x)
    return 1 - 2 / (math.exp(2 * x) + 1)
end

-- The finest voxel where `side` is negative, and `coarse` beyond.
local function beyond(side, coarse)
    return b.select { side, coarse, 0 }
end

local function size_at(water, point)
    return sample(water.cell_size, point)
end

-- The surface lies at a different height among the cells of each level, and meets a slanted change.
cases.add("still_pool", function()
    local voxel = pick(0.04, 0.02)
    for _, height in ipairs(pick({ 0.03 }, { 0, 0.013, 0.03, 0.07 })) do
        local pool = b.liquid { initial = level(height), domain = box({ -1.6, -1, -0.6 }, { 2.4, 1, 0.6 }),
                                voxel = voxel, max_voxel = 4 * voxel,
                                    refine = beyond(p.x + 0.3 * p.z + 0.8, 1) }
        local name = ("still_pool_at_%g_"):format(height)
        cases.check(name .. "top_speed", step(pool, pick(24, 120)).top_speed, 0, 0.005 * math.sqrt(g))
        cases.check_that(name .. "has_three_levels_at_its_surface",
            size_at(pool, { -1.4, height, 0 }) < 1.01 * voxel and size_at(pool, { 2.3, height, 0 }) > 3.9
                * voxel)
        local worst = 0
        for x = -1.4, 2, 0.02 do
            worst = math.max(worst, math.abs(tools.height(pool, x, 0.1, -0.3, 0.3) - height))
        end
        cases.check(name .. "worst_height_m", worst, 0, voxel / 20)
        cases.check_share(name .. "pressure", sample(pool.pressure, { -1, -0.7, 0 }),
            1000 * g * (height + 0.7), 0.01)
        frame(1)
    end
end)

-- Rounding makes some of the cells on such a surface wet, and leaves their neighbours dry.
cases.add("on_the_centres", function()
    for name, coarsest in pairs { uniform = 0.04, adaptive = 0.16 } do
        local pool = b.liquid { initial = level(0.06), domain = box({ -1.6, -1, -0.3 }, { 2.4, 1, 0.3 }),
                                voxel = 0.04, max_voxel = coarsest, refine = beyond(p.x + 0.8, 1) }
        cases.check(name .. "_pool_on_the_centres_top_speed", step(pool, 24).top_speed, 0,
            0.005 * math.sqrt(g))
        frame(1)
    end
end)

cases.add("slosh", function()
    local voxel, length = pick(1 / 32, 1 / 64), 2
    local period = 2 * math.pi / math.sqrt(math.pi / length * g * tanh(math.pi / length))
    for _, coarse in ipairs(pick({ 1 }, { 0, 1 })) do
        local low, high = { 0, 0, 0 }, { length, 2, 16 * voxel }
        local tank = b.liquid { initial = level(1) - 0.05 * b.cos(math.pi / length * p.x),
            domain = box(low, high),
                                voxel = voxel, max_voxel = 4 * voxel, refine = beyond(p.x - 0.5, coarse) }
        local name, curve = coarse > 0 and "across_levels" or "over_coarse_depths", {}
        step(tank, pick(72, 240))
        for number = 1, frame() do
            frame(number)
            curve[number] = { time(), tools.height(tank, 0.2, 8 * voxel, 0.8, 1.2) - 1 }
        end
        cases.check_share("slosh_period_" .. name, cases.period(curve, 0), period, 0.02)
        cases.check_share("slosh_volume_" .. name, tools.volume(tank, low, high), length * 16 * voxel, 0.01)
        frame(1)
    end
end)

-- A packet runs down a channel. What comes back is the difference from a run with no change of level,
-- well behind that change, over the packet's own height.
cases.add("reflection", function()
    local voxel, wavelength, depth, height = 1 / 32, 1, 0.5, 0.01
    local k = 2 * math.pi / wavelength
    local frequency = math.sqrt(g * k * tanh(k * depth))
    local envelope = height * b.exp(-(p.x + 2.5) ^ 2)
    local swing = frequency * envelope * b.exp(k * b.min(p.y, 0))
    local packet = (level(0) - envelope * b.cos(k * p.x))
        :with_channel("velocity", b.vector(swing * b.cos(k * p.x), swing * b.sin(k * p.x), 0))
    local function run(refine)
        return b.liquid { initial = packet, domain = box({ -7, -depth, 0 }, { 7, 0.5, 8 * voxel }),
            voxel = voxel,
                          max_voxel = 2 * voxel, refine = refine, lossless = true }
    end
    for name, sides in pairs { coarser = { 0, 1 }, finer = { 1, 0 } } do
        local plain, changing = run(sides[1]), run(b.select { p.x, sides[2], sides[1] })
        local worst = 0
        for number = 96, 168, 8 do
            frame(number)
            for x = -4, -1.2, 0.05 do
                worst = math.max(worst, math.abs(tools.height(changing, x, 4 * voxel, -0.1, 0.1)
                    - tools.height(plain, x, 4 * voxel, -0.1, 0.1)))
            end
        end
        cases.check("share_reflected_by_a_" .. name .. "_level", worst / height, 0, 0.05)
        frame(1)
    end
end)

-- The finest level sweeps over a swell, whose own curvature puts a point 0.1 mm from the mean of those
-- around it.
cases.add("no_pits", function()
    local voxel, sea = 0.05, b.ocean { layers = { b.gerstner_wave { height = 0.25, wavelength = 5 } } }
    local water = b.liquid { guide = sea, domain = b.box { size = { 6, 3, 3 } }, voxel = voxel,
        max_voxel = 4 * voxel,
                             depth = 0.8, edge = 0.5, min_substeps = 6,
                                 refine = beyond(p.x + 3 - 5 * b.time(), 1) }
    step(water, 20)
    local worst = 0
    for x = -2, 1.5, voxel do
        for z = -0.8, 0.8, voxel do
            local y, sum = tools.height(water, x, z, -0.3, 0.3), 0
            for _, offset in ipairs { { voxel, 0 }, { -voxel, 0 }, { 0, voxel }, { 0, -voxel } } do
                sum = sum + sample(water, { x + offset[1], y, z + offset[2] })
            end
            worst = math.max(worst, math.abs(sum / 4))
        end
    end
    cases.check("deepest_pit_where_levels_passed_m", worst, 0, voxel / 25)
end)

-- A ball of water falls into a pool that is finest only around it. The tip of a jet differs by
-- two or three voxels from seed to seed, so each measure is the mean of three.
cases.add("crater", function()
    local voxel, last = pick(0.04, 0.02), 20
    local low, high = { -1.5, -1.2, -1.5 }, { 1.5, 2, 1.5 }
    local drop = b.sphere { radius = 0.2, center = { 0, 0.25, 0 } }:with_channel("velocity", { 0, -2, 0 })
    local function run(options)
        local means = { crater = 0, jet = 0, volume = 0, iterations = 0 }
        options.initial, options.domain, options.voxel = level(0) | drop, box(low, high), voxel
        for seed = 0, 2 do
            options.seed = seed
            local water, crater, height, iterations, substeps = b.liquid(options), 0, 0, 0, 0
            for _ = 2, last do
                local row = step(water, 1)
                iterations, substeps = iterations + row.pressure_iterations, substeps + row.substeps
                height = 1.9 - raycast(water, { 0, 1.9, 0 }, { 0, -1, 0 }).distance
                crater = math.min(crater, height)
            end
            for name, value in pairs { crater = crater, jet = height, volume = tools.volume(water, low, high),
                                       iterations = iterations / substeps } do
                means[name] = means[name] + value / 3
            end
            frame(1)
        end
        return means
    end
    local uniform = run {}
    local adaptive = run { max_voxel = 8 * voxel, refine = 2.5 * voxel * b.length(b.vector(p.x, 0, p.z)) }
    cases.check("crater_m", adaptive.crater, uniform.crater, 2 * voxel)
    cases.check("jet_m", adaptive.jet, uniform.jet, 2 * voxel)
    cases.check_share("volume_after_a_splash", adaptive.volume, 9 * 1.2 + 4 / 3 * math.pi * 0.2 ^ 3, 0.01)
    cases.check("pressure_iterations_over_uniform",
        adaptive.iterations / uniform.iterations, 1, 0.5)
end)

-- A ball of water drifts from the finest level to the coarsest and back, with nothing acting on it.
cases.add("drifting_ball", function()
    local voxel, radius = pick(0.04, 0.025), 0.6
    local ball = b.liquid { initial = b.sphere { radius = radius }:with_channel("velocity", { 2, 0.3, 0.2 }),
                            gravity = 0, voxel = voxel, max_voxel = 2 * voxel, keep_volume = false,
                            refine = beyond(1 - b.abs(p.x - 2), 1) }
    local volume = 4 / 3 * math.pi * radius ^ 3
    for _, stage in ipairs { { "coarse", 2, 2 * voxel }, { "fine_again", 4, voxel } } do
        local row, x = step(ball, 24), stage[2]
        local centre = { x, 0.15 * x, 0.1 * x }
        cases.check_share("ball_voxel_when_" .. stage[1], size_at(ball, { x, centre[2] + radius, centre[3] }),
            stage[3], 0.01)
        cases.check_share("ball_volume_when_" .. stage[1], row.volume, volume, 0.01)
        cases.check_share("ball_momentum_when_" .. stage[1], row.momentum_x, 2000 * volume, 0.01)
        local worst = 0
        for index = 1, 200 do
            local y = 1 - (2 * index - 1) / 200
            local x_part, z_part = math.sqrt(1 - y * y) * math.cos(2.4 * index),
                math.sqrt(1 - y * y) * math.sin(2.4 * index)
            worst = math.max(worst, math.abs(tools.crossing(ball, centre,
                { centre[1] + x_part, centre[2] + y, centre[3] + z_part }) - radius))
        end
        cases.check("ball_roughness_when_" .. stage[1] .. "_m", worst, 0, voxel / 2)
    end
end)
