-- Runs of the program, and second passes over a cache.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local must = runs.must

local splash = [[
local drop = b.sphere { center = { 0, 0.7, 0 }, radius = 0.4 }:with_channel("velocity", { 0, -8, 0 })
local water = b.liquid {
    initial = b.plane {} | drop, guide = b.plane {}, domain = b.box { size = { 3, 5, 2.5 } }, voxel = 0.1,
    depth = 0.5, edge = 0.4,
    states = { b.spray_state { budget = b.option("budget", 1e6) }, b.mist_state {},
               b.air_state { wind = { 2, 0, 0 } }, b.whitewater { feature_size = 0.01 } },
}
]]

cases.add("runs", function()
    local graph, last, rows = runs.write_graph("splash", splash .. "return water"), cases.pick(7, 10), {}
    cases.check_that("resumed_to_the_same_bits", runs.resumes(graph, last))
    for count = 1, 2 do
        must(("brine sim %s --frame %d --cache splash/%d --partitions %d --stats splash.csv")
            :format(graph, last, count, count))
        rows[count] = table.remove(runs.read_table "splash.csv")
    end
    cases.check_that("every_state_is_there", math.min(rows[1].spray, rows[1].mist, rows[1].bubbles) > 0)
    cases.check_share("2_partitions_spray_volume", rows[2].spray_volume, rows[1].spray_volume, 0.05)
    local output = must(("brine sim %s --frame %d --set budget=2000 --stats splash.csv"):format(graph, last))
    local few = table.remove(runs.read_table "splash.csv")
    cases.check_that("a_budget_gives_fewer_drops", few.spray + few.mist < (rows[1].spray + rows[1].mist) / 2)
    cases.check("warnings_of_it", select(2, output:gsub("'budget' of 2000", "")), 1, 0)
end)

cases.add("sweetener", function()
    local graph = runs.write_graph("sweetener", splash .. [[
return b.airborne { water, voxel = 0.1, states = {
    b.spray_state { speed = b.param("speed", 1.5) }, b.mist_state { radius = 1 },
    b.air_state { wind = b.param("share", 1) * water.air, two_way = false, preset = "pahi" } } }
]])
    local sim = ("brine sim %s --frame %d --stats sweetener.csv"):format(graph, cases.pick(8, 10))
    local function liquid_files()
        return must "stat -c '%n %i %y' sweetener/cache/liquid*/frame.*"
    end
    must(sim)
    local before, eager = liquid_files(), table.remove(runs.read_table "sweetener.csv")
    local function varied(setting)
        must(sim .. " --set " .. setting)
        return table.remove(runs.read_table "sweetener.csv")
    end
    cases.check_that("a_sweetener_is_all_mist", eager.mist > 100 and eager.spray == 0)
    cases.check_that("the_air_carries_it", eager.mist_momentum_x > varied("share=0").mist_momentum_x + 1)
    cases.check_that("a_higher_threshold_gives_less", varied("speed=4").mist < eager.mist)
    cases.check_that("liquid_frames_are_untouched", liquid_files() == before)
end)

if os.getenv "BRINE_TEST_DATA" then
    cases.add("blender", function()
        local drops = b.airborne { tools.blender_splash(), voxel = 0.1,
                                   states = { b.spray_state { speed = 1 } } }
        cases.check_that("blender_cache_makes_spray", step(drops, 6).spray > 100)
        local middle = statistics(drops).attributes.position
        cases.check("from_the_splash", tools.length { middle.x.mean - 2, 0, middle.z.mean + 2 }, 0, 0.3)
    end)
end
