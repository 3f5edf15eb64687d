-- A shore's water at rest, in floods and in rivers, and the beds that it takes.
local airy = require "airy"
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, p, g, box = cases.pick, b.position(), airy.g, tools.box
local square = b.box { size = { 24, 8, 24 } }

-- With islands, cliffs and a pit.
local rugged = b.as_surface(p.y + 0.5 - 2.5 * b.noise { size = 3, octaves = 3 }:read_at { p * { 1, 0, 1 } })
    - box({ -6, -3, -6 }, { -3, 3, -3 }) | box({ 2, -9, 2 }, { 4, 2, 5 })

cases.add("lake_at_rest", function()
    for name, options in pairs { walled = { initial = tools.level(0.13), walls = true },
                                 open = { tools.level(0.13) } } do
        options.bed, options.region, options.cell, options.settle = rugged, square, 0.25, pick(10, 240)
        local lake = b.shore(options)
        cases.check(name .. "_lake_top_speed", step(lake).top_speed, 0, 1e-4)
        cases.check(name .. "_lake_level", sample(lake.height, { -4.5, 0, -4.5 }), 0.13, 1e-5)
    end
end)

-- Ripples of a millimetre die away, on a rough bed and in the rim.
cases.add("lake_stays_calm", function()
    local ripples = b.as_surface(p.y - 0.001 * b.sin(7 * p.x) * b.sin(11 * p.z))
    local lake = b.shore { b.plane {}, initial = ripples, bed = rugged, region = square, cell = 0.25,
                           settle = pick(60, 400) }
    local speed = b.length(lake.velocity) * b.greater(lake.depth, 0.1) -- films on the rocks are fast
    cases.check("rippled_lake_rms_speed", airy.rms(speed, { -12, -12 }, { 12, 12 }), 0, 1e-3)
end)

cases.add("lake_near_the_edge", function()
    local lake = b.shore { bed = (p.x ^ 2 + p.z ^ 2) / 121 - 1, initial = b.plane {}, region = square }
    local first = step(lake).volume
    cases.check_share("volume_of_a_bowl", first, math.pi * 121 / 2, 0.005)
    cases.check_share("bowl_keeps_its_water", step(lake, 48).volume, first, 1e-6)
end)

cases.add("conserves_water", function()
    local flood = b.shore { bed = rugged, region = square, initial = box({ -12, -9, -12 }, { -4, 2, 12 }),
                            walls = true,
                            cell = 0.25 }
    local first, last = step(flood), step(flood, pick(96, 720))
    cases.check_share("flood_volume", last.volume, first.volume, 1e-5)
    cases.check_that("flood_spreads", last.wet_area > 2 * first.wet_area)
    cases.check_that("flood_stays_slower_than_a_free_fall", last.top_speed < math.sqrt(2 * g * 5))
end)

-- Ritter's solution for a dam that gives way onto dry ground.
cases.add("dam_break", function()
    local flood = b.shore { bed = 0, region = box({ -40, -1, -0.2 }, { 60, 2, 0.2 }), cell = 0.1,
                            walls = true,
                            initial = box({ -50, -1, -1 }, { 0, 1, 1 }), manning = 0, settle = 8 }
    for _, x in ipairs { -10, 0, 20 } do
        cases.check(("dam_break_depth_at_%d_m"):format(x), sample(flood.depth, { x, 0, 0 }),
            (2 * math.sqrt(g) - x / 8) ^ 2 / (9 * g), 0.015)
    end
end)

-- Manning's uniform flow, far below a spring at the region's edge that gives 0.5 m^2/s.
cases.add("river", function()
    for _, slope in ipairs { 0.004, 0.05 } do
        local spring = box({ -5, 0, -9 }, { -3, 100.5 + 3 * slope, 9 }):with_channel("velocity", { 1, 0, 0 })
        local banks = box({ -9, 0, 1 }, { 300, 103, 9 }) | box({ -9, 0, -9 }, { 300, 103, -1 })
        local river = b.shore { bed = b.plane { center = { 0, 100, 0 }, normal = { slope, 1, 0 } } | banks,
                                emitter = spring,
                                region = box({ -4, 85, -4 }, { 200, 104, 4 }), cell = 0.5, manning = 0.03,
                                settle = 400 }
        local bed = 100 - 80 * slope
        local depth, speed = sample(river.depth, { 80, 0, 0 }), sample(river.velocity.x, { 80, bed + 0.1, 0 })
        cases.check_share(("river_discharge_on_%g"):format(slope), depth * speed, 0.5, 0.03)
        cases.check_share(("river_depth_on_%g"):format(slope), depth, (0.5 * 0.03 / math.sqrt(slope)) ^ 0.6,
            0.03)
        local travel = river:channel "displacement".x
        local before = sample(travel, { 80, 0, 0 })
        frame(13)
        cases.check_share(("foam_speed_on_%g"):format(slope), 2 * (sample(travel, { 80, 0, 0 }) - before),
            speed, 0.25)
        frame(1)
        cases.check(("river_surface_on_%g"):format(slope), sample(river, { 80, bed + depth, 0 }), 0, 0.005)
    end
end)

-- 20 mm an hour, on a pond; and a cloudburst, which must all run off a steep roof into it.
cases.add("rain", function()
    local pond = b.shore { bed = 0, initial = tools.level(0.05), region = square, walls = true,
                           rain = 0.02 / 3600, cell = 1 }
    local first = step(pond).volume
    cases.check_share("light_rain", step(pond, 48).volume - first, 24 * 24 * 2 * 0.02 / 3600, 0.02)
    frame(1)
    local roof = b.shore { bed = b.max(3 - b.length(p * { 1, 0, 1 }), 0), region = square, walls = true,
                           cell = 0.25,
                           rain = 0.02 * b.less(b.time(), 0.5) }
    frame(120)
    cases.check("left_on_a_steep_roof_m", statistics(roof.depth,
        { bounds = tools.cube(3), count = 4000 }).max, 0, 5e-4)
end)

-- A film drains as a kinematic wave: at x below its top, its depth is (3 n x / 5 sqrt(slope) t)^1.5.
cases.add("draining", function()
    local beach = b.shore { bed = -p.x / 12, initial = b.as_surface(p.y + p.x / 12 - 0.01), walls = true,
                            region = box({ 0, -6, -0.5 }, { 60, 1, 0.5 }), cell = 0.25, settle = 60,
                            lossless = true }
    cases.check_share("film_left_on_a_beach_m", sample(beach.depth, { 15, 0, 0 }),
        (3 * 0.02 * 15 / (5 * math.sqrt(1 / 12) * 60)) ^ 1.5, 0.1)
end)

cases.add("tide", function()
    local level = 0.5 * b.clamp(b.time() / 20 + 3):remap { smooth = true }
    local bay = b.shore { b.as_surface(p.y - level), bed = p.x / 8, region = square, cell = 0.5, settle = 60 }
    cases.check("tide_level", sample(bay.height, { -3, 0, 0 }), 0.5, 0.01)
    cases.check("tide_floods_the_beach", sample(bay.depth, { 2, 0, 0 }), 0.25, 0.01)
end)

cases.add("beds", function()
    local slope = b.plane { center = { 0, -1, 0 }, normal = { -0.25, 1, 0 } }
    local sheet = runs.write_file("ground.obj",
        "v -20 -6 -20\nv -20 -6 20\nv 20 4 20\nv 20 4 -20\nf 1 2 3 4\n")
    local picture = runs.write_file("heights.lua", "return require 'brine'.position().x / 4 - 1")
    for _, bed in ipairs {
        { "a_surface", slope }, { "heights", dofile(picture) }, { "an_open_mesh", b.mesh { path = sheet } },
        { "a_slab", slope - slope:offset(-0.5) }, { "a_steep_field", b.as_surface(5 * (p.y + 1 - p.x / 4)) },
        { "a_bridge", slope | box({ -4, 0.5, -20 }, { 0, 1, 20 }) } } do
        local lake = b.shore { b.plane {}, bed = bed[2], region = square, lossless = true }
        cases.check("depth_over_" .. bed[1], sample(lake.depth, { -2, 0, 1 }), 1.5, 1e-3)
    end
end)
