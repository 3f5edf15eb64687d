-- What all particles owe: they cross no wall, and come in amounts that do not depend on the steps.
-- See cases.lua for how to run it.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, level, p = cases.pick, tools.level, b.position()

local function outside(points, shape)
    return statistics(points:cull { where = -shape:as_scalar() }).points
end

-- Each is shut in a drum with no thickness, which is still, or is shaken and turned.
local function drums()
    local keys = { { time = 0, translate = 0, rotate = 0 } }
    for index = 1, 8 do
        keys[index + 1] = { time = index / 16, translate = { index % 2 * 0.2, 0, 0 },
            rotate = { 0, 20 * index, 0 } }
    end
    local inside = b.cylinder { radius = 0.5, height = 1, center = { 0, 0.5, 0 } }
    local lid = b.grid { size = 2, resolution = 2 }:transform { translate = { 0, 1, 0 } }
    local mesh = b.merge { tools.open_cup(0.5, 1), lid }
    local field, shaking = b.as_surface(b.abs(inside)), { keys = keys }
    return { still = { pick(field, mesh), inside },
             shaken = { pick(field, mesh):transform(shaking), inside:transform(shaking) } }
end

local function cloud(spacing, radius, speed)
    return b.scatter { b.sphere { radius = 0.3, center = { 0, 0.5, 0 } }, spacing = spacing, jitter = 1 }
        :set_attribute("radius", radius)
        :set_attribute("velocity", speed * b.noise { size = 0.1, vector = true })
end

local function check_kept(name, solver, points, inside)
    frame(1)
    step(solver, pick(6, 12))
    cases.check_that(name .. "_are_there", statistics(points).points > 20)
    cases.check(name .. "_outside", outside(points, inside), 0, 0)
end

cases.add("walls_for_drops", function()
    for name, drum in pairs(drums()) do
        local drops = b.airborne { level(-1e3), voxel = 0.1, region = b.box {}, collider = drum[1],
            states = { b.spray_state { initial = cloud(0.1, 0.004, 200) }, b.mist_state { age = 0 } } }
        check_kept("drops_in_a_" .. name .. "_drum", drops, drops, drum[2])
    end
end)

cases.add("walls_for_whitewater", function()
    for name, drum in pairs(drums()) do
        local puff = b.sphere { radius = 0.3, center = { 0, 0.5, 0 } }:mask {} * b.less(b.time(), 1e-4)
        local white = b.whitewater { level(0.6):with_channel("velocity", { 20, 0, 7 }), air = 0.01 * puff,
            foam = 0.2 * puff,
                                     collider = drum[1], feature_size = 0.005, two_way = false, life = 100 }
        check_kept("whitewater_in_a_" .. name .. "_drum", white, white, drum[2])
    end
end)

cases.add("walls_for_soap", function()
    for name, drum in pairs(drums()) do
        local foam = b.soap_foam { cloud(0.1, 0.02, 60), collider = drum[1], max_substeps = 8 }
        check_kept("foam_in_a_" .. name .. "_drum", foam, foam, drum[2])
        local scum = b.soap_scum { cloud(0.08, 0.01, 0), level(0.5):with_channel("velocity", { 20, 0, 7 }),
            collider = drum[1] }
        check_kept("scum_in_a_" .. name .. "_drum", scum, scum, drum[2])
    end
end)

-- Particles settle within a rounding of the floor.
cases.add("walls_for_the_bulk", function()
    for name, drum in pairs(drums()) do
        local ball = b.sphere { radius = 0.2, center = { 0, 0.5, 0 } }:with_channel("velocity", { 15, 3, 4 })
        local water = b.liquid { initial = ball, collider = drum[1], voxel = 0.05, lossless = true }
        check_kept("particles_in_a_" .. name .. "_drum", water, water.particles, drum[2])
    end
end)

-- Where a drum turns back within a substep, its corners must not take what lies in them through a wall.
cases.add("walls_at_a_corner", function()
    local keys = {}
    for index = 0, 8 do
        keys[index + 1] = { time = index / 29, translate = { index % 2 * 0.05, 0, 0 } }
    end
    local inside = b.cylinder { radius = 0.51, height = 1, center = { 0, 0.5, 0 } }:transform { keys = keys }
    local water = b.liquid { initial = inside & level(0.12), collider = b.as_surface(b.abs(inside)),
                             voxel = 0.05, lossless = true }
    frame(6)
    cases.check_that("particles_in_its_corners", statistics(water.particles).points > 1000)
    cases.check("particles_past_its_corners", outside(water.particles, inside), 0, 0)
end)

cases.add("walls_for_smoke", function()
    for name, drum in pairs(drums()) do
        local smoke = b.smoke { initial = b.sphere { radius = 0.3, center = { 0, 0.6, 0 } }:mask {},
            collider = drum[1],
                                wind = { 3, 0, 0 }, buoyancy = { 0, 20, 0 }, voxel = 0.125, detail = 4 }
        frame(1)
        local last = step(smoke, pick(8, 12))
        local beyond = statistics(smoke * b.greater(drum[2]:as_scalar(), 0.06), { bounds = tools.cube(2),
            count = 2e5 })
        cases.check("smoke_outside_a_" .. name .. "_drum", beyond.mean * 8 / last.mass, 0, 0.01)
    end
end)

local splash = [[
local ball = b.sphere { radius = 0.3, center = { 0, 0.35, 0 } }:with_channel("velocity", { 0, -6, 0 })
local voxel, joined = b.option("voxel", 0.08), b.option("joined", true)
local water = b.liquid { initial = b.plane {} | ball,
    domain = b.box { size = { 2, 3, 2 }, center = { 0, 1.1, 0 } },
    voxel = voxel, min_substeps = b.option("substeps", 1),
    states = joined and { b.spray_state {}, b.whitewater { feature_size = 0.004, size_ratio = 4 } } or nil }
if not joined then
    water = b.airborne { water, voxel = voxel, states = { b.spray_state {} } }
end
return { spray = water.spray, settings = { fps = b.option("fps", 24) } }
]]

cases.add("rates", function()
    local graph = runs.write_graph("rates", splash)
    local function after_a_third(fps, flags)
        runs.must(("brine sim %s --cache frames --set fps=%d %s --frame %d --stats rates/stats.csv")
            :format(graph, fps, flags or "", 1 + fps // 3))
        local rows = runs.read_table "rates/stats.csv"
        return rows[#rows]
    end
    local usual, finest = after_a_third(24), after_a_third(cases.pick(120, 240))
    local others = { at_24_fps = usual }
    if not cases.quick then
        others.at_60_fps, others.in_10_substeps = after_a_third(60), after_a_third(24, "--set substeps=10")
    end
    for name, row in pairs(others) do
        cases.check_share("spray_" .. name, row.spray_volume, finest.spray_volume, 0.25)
        cases.check_share("air_" .. name, row.air_volume, finest.air_volume, 0.25)
    end
    cases.check("spray_from_airborne_in_octaves",
        math.log(after_a_third(24, "--set joined=false").spray_volume / usual.spray_volume, 2), 0, 1)
    if not cases.quick then
        cases.check("spray_at_half_the_voxel_in_octaves",
            math.log(after_a_third(24, "--set voxel=0.04").spray_volume / usual.spray_volume, 2), 0, 1)
    end
end)

-- Each graph has the options `fps`, `substeps` and `size`, which scales its voxel. A statistic of its is
-- read after half a second.
local sources = {
    tap = { "volume", [[b.liquid { voxel = 0.04 * size, min_substeps = substeps,
        emitter = b.cylinder { radius = 0.2, height = 0.2 }:with_channel("velocity", { 0, -1, 0 }) }]] },
    sparks = { "particles", [[b.particle_solver { emission = 4000 * b.sphere {}:mask {},
        death = b.attribute "age" - 0.3,
        voxel = 0.25 * size, min_substeps = substeps }]] },
    smoke = { "mass", [[b.smoke { emission = 5 * b.sphere { radius = 0.1 }:mask {}, fading = 2,
        voxel = 0.08 * size, detail = 4,
        min_substeps = substeps }]] },
    bubbles = { "air_volume", [[b.whitewater { b.plane {}, air = 0.01 * b.sphere { radius = 0.2,
        center = { 0, -2, 0 } }:mask {},
        feature_size = 0.002, size_ratio = 3, voxel = 0.08 * size, two_way = false,
            min_substeps = substeps }]] },
    foam = { "foam", [[b.whitewater { b.plane {}, foam = 0.3 * b.box { size = 1 }:mask {} * b.less(b.time(),
        0.1), life = 0.5,
        feature_size = 0.003, size_ratio = 2, voxel = 0.1 * size, min_substeps = substeps }]] },
    mist = { "mist_volume", [[b.airborne { b.sphere { radius = 0.4 }:with_channel("velocity", { 0, 9, 0 }),
        voxel = 0.1 * size,
        min_substeps = substeps, states = { b.spray_state { depth = 0.05, fill = 2 }, b.mist_state {} },
            rate = 20 }]] },
    rings = { "points", [[b.wave_curves { b.plane {}, emitter = b.scatter { b.box { size = 0.01 },
        spacing = 0.01 }, emission = 0, rate = 7,
        min_substeps = substeps }]] },
    ripples = { "points", [[b.wave_curves { b.plane {}:with_channel("velocity", b.vector(-b.position().x, 0,
        0)),
        region = b.box { size = 1 }, min_substeps = substeps }]] },
}

cases.add("other_rates", function()
    for name, source in pairs(sources) do
        local graph = runs.write_graph("source",
            [[local size, substeps = b.option("size", 1), b.option("substeps", 1)
return { out = ]] .. source[2] .. [[, settings = { fps = b.option("fps", 24) } }]])
        local function amount(fps, flags)
            runs.must(("brine sim %s --threads 1 --set fps=%d %s --frame %d --stats source/stats.csv")
                :format(graph, fps, flags, 1 + fps // 2))
            return assert(table.remove(runs.read_table "source/stats.csv")[source[1]], name)
        end
        local usual = amount(24, "")
        cases.check_that(name .. "_come", usual > 0)
        cases.check_share(name .. "_at_a_higher_rate", amount(pick(60, 240), ""), usual, 0.15)
        if not cases.quick then
            cases.check_share(name .. "_in_8_substeps", amount(24, "--set substeps=8"), usual, 0.15)
            cases.check_share(name .. "_at_half_the_voxel", amount(24, "--set size=0.5"), usual, 0.15)
        end
    end
end)

-- How far a pile sinks under its own weight tells its stiffness.
cases.add("soap_stiffness", function()
    local graph = runs.write_graph("pile", [[
local pile = b.scatter { b.box { size = { 0.2, 0.2, 0.2 }, center = { 0, 0.1, 0 } },
    spacing = 0.016 }:set_attribute("radius", 0.01)
return { foam = b.soap_foam { pile, collider = b.plane {}, gravity = { 0, -3, 0 } },
    settings = { fps = b.option("fps", 24) } }]])
    local function height(fps)
        runs.must(("brine bake %s --set fps=%d --frame %d -o pile/points.csv"):format(graph, fps, 1 + fps))
        local rows, sum = runs.read_table "pile/points.csv", 0
        for _, row in ipairs(rows) do
            sum = sum + row[2]
        end
        return sum / #rows
    end
    cases.check_share("height_of_a_pile_at_96_fps", height(96), height(24), 0.05)
end)

cases.add("small_source", function()
    for _, place in ipairs { 0, 0.13, 0.35 } do
        for _, radius in ipairs { 0.06, 0.1, 0.3 } do
            local source = b.sphere { radius = radius, center = { place, place - 3, place } }
                :mask { feather = 0.001 }
            frame(1)
            local last = step(b.whitewater { b.plane {}, air = 0.02 * source, two_way = false, gravity = 0,
                                             feature_size = 0.001, size_ratio = 3, voxel = 0.1 },
                                                 pick(12, 48))
            cases.check_share(("air_of_a_source_of_%g_m_at_%g"):format(radius, place), last.air_volume,
                0.02 * 4 / 3 * math.pi * radius ^ 3, 0.2)
        end
    end
end)

-- Pairs meet head on and slowly, all along x and y. Tiles end at whole multiples of 0.8 m.
cases.add("mist_across_tiles", function()
    local still = b.grid { size = 3.2, resolution = 9 }:transform { rotate = { 90, 0, 0 }, translate = 0.001 }
        :set_attribute("radius", 0.001)
    local moving = still:deform { b.vector(-0.005, -0.005, -0.005) }
        :set_attribute("velocity", { 0.2, 0.2, 0.2 })
    local mist = b.mist_state { initial = b.merge { still:set_attribute("velocity", 0 * p), moving } }
    local drops = b.airborne { level(-1e3), voxel = 0.1, region = b.box {}, gravity = 0, states = { mist } }
    cases.check("drops_after_81_pairs_meet", step(drops, 2).mist, 81, 0)
end)

cases.run()
