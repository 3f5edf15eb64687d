-- Runs of the program, on our caches and on Blender's.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, must = cases.pick, runs.must

cases.add("rerun", function()
    local graph = runs.write_graph("rerun", [[
local water = b.liquid { initial = b.box { size = { 0.8, 2, 2 } }, voxel = 1 / 16,
                         domain = b.box { size = { 2, 1.5, 0.5 }, center = { 1, 0.75, 0.25 } } }
return b.whitewater { water, life = b.param("life", 4), feature_size = 0.01 }
]])
    local sim = ("brine sim %s --frame 18 --stats rerun.csv"):format(graph)
    local function liquid_files()
        return must "stat -c '%n %i %y' rerun/cache/liquid*/frame.*"
    end
    must(sim)
    local before, most = liquid_files(), 0
    for _, row in ipairs(runs.read_table "rerun.csv") do
        most = math.max(most, row.bubbles or 0)
    end
    must(sim .. " --set life=1")
    cases.check_that("a_dam_break_draws_in_air", most > 0)
    cases.check("whitewater_caches", tonumber(must "ls -d rerun/cache/whitewater* | wc -l"), 2, 0)
    cases.check_that("liquid_frames_are_untouched", liquid_files() == before)
end)

local function on_a_blender_cache()
    local water = tools.blender_splash()
    local white, ripples = b.whitewater { water }, b.wave_curves { water, min_wavelength = 0.1 }
    cases.check_that("blender_cache_makes_foam", step(white, 24).foam > 100)
    cases.check("its_furthest_from_the_surface_in_radii", tools.furthest_from(water, white.foam), 0, 0.1)
    local middle = statistics(white.bubbles).attributes.position
    cases.check("bubbles_from_the_splash", tools.length { middle.x.mean - 2, 0, middle.z.mean + 2 }, 0, 0.3)
    frame(3)
    cases.check_that("blender_cache_makes_ripples", #tools.rows(ripples) > 100)
end

if os.getenv "BRINE_TEST_DATA" then
    cases.add("blender", on_a_blender_cache)
end

local plume = [[
local pipe = b.box { center = { 0, -0.3, 0 }, size = { 2, 0.4, 0.4 } }
return b.whitewater { b.plane {}, air = 0.02 * pipe:mask {}, budget = b.option("budget", 1e6) }
]]

cases.add("runs", function()
    local graph, last, rows = runs.write_graph("plume", plume), pick(12, 48), {}
    cases.check_that("resumed_to_the_same_bits", runs.resumes(graph, last))
    for count = 1, 2 do
        must(("brine sim %s --frame %d --cache plume/%d --partitions %d --stats plume.csv")
            :format(graph, last, count, count))
        rows[count] = table.remove(runs.read_table "plume.csv")
    end
    cases.check_share("2_partitions_air_volume", rows[2].air_volume, rows[1].air_volume, 0.02)
    cases.check_share("2_partitions_foam", rows[2].foam, rows[1].foam, 0.02)
    local output = must(("brine sim %s --frame %d --set budget=500 --stats plume.csv"):format(graph, last))
    local most = 0
    for _, row in ipairs(runs.read_table "plume.csv") do
        most = math.max(most, row.bubbles + row.foam)
    end
    cases.check("most_particles_with_a_budget_of_500", most, 425, 75)
    cases.check("warnings_of_it", select(2, output:gsub("'budget' of 500", "")), 1, 0)
end)
