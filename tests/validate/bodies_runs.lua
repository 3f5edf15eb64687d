-- Rigid bodies in runs of the program: resuming, ranks, and what they leave for others.
local cases = require "cases"
local runs = require "runs"

local must, read_table = runs.must, runs.read_table

local pool = [[
local shape = b.box { size = 0.25 }:transform { rotate = { 10, 20, 30 }, translate = { 0.05, 0.3, 0 } }
local crate = b.rigid_body { shape, density = 400, force = -5 * b.state "velocity" }
local stone = b.rigid_body { b.sphere { radius = 0.1, center = { -0.5, -0.1, 0 } }, density = 3000,
    velocity = { 1, 0, 0 } }
local chips = b.rigid_body { b.box { size = 0.03 },
    b.grid { size = 0.4, resolution = 4 }:transform { translate = { 0.5, 0.1, 0 } } }
local water = b.liquid { initial = b.plane {},
    domain = b.box { size = { 1.6, 1.2, 0.6 }, center = { 0, 0.3, 0 } }, voxel = 0.04,
                         tolerance = 1e-6, bodies = { crate, stone, chips }, states = { b.spray_state {} } }
return { surface = water, crate = shape:follow { water:motion(crate) }, chips = water:motion(chips) }
]]

cases.add("resume", function()
    cases.check_that("bodies_resume_to_the_same_bits", runs.resumes(runs.write_graph("resume", pool), 20))
end)

cases.add("partitions", function()
    local graph, tables = runs.write_graph("partitions", pool), {}
    local sim = "brine sim %s --cache partitions/%s --frame %d --partitions %d --stats partitions/stats.csv"
    for count = 1, 3 do
        must(sim:format(graph, count, 12, count))
        tables[count] = read_table "partitions/stats.csv"
    end
    for count = 2, 3 do
        for _, name in ipairs { "body1_translate_y", "body2_translate_x", "body_potential_energy" } do
            cases.check_share(("%d_partitions_%s"):format(count, name), tables[count][12][name],
                tables[1][12][name], 0.01)
        end
    end
    must(sim:format(graph, "broken", 6, 2))
    must(sim:format(graph, "broken", 12, 2))
    cases.check_that("2_partitions_resume_to_the_same_bits",
        runs.checksums "partitions/broken" == runs.checksums "partitions/2")
end)

-- A transform with the statistics as its parameters puts the shape where `follow` does.
cases.add("statistics", function()
    local shape = b.box { size = { 0.3, 0.2, 0.1 }, center = { 0.1, 0.3, 0 } }
    local crate = b.rigid_body { shape, spin = { 100, 50, 200 } }
    local water = b.liquid { initial = b.plane {}, domain = b.box { size = 1.2 }, voxel = 0.06,
        bodies = { crate } }
    local last, given = step(water, 12), {}
    for _, name in ipairs { "translate", "rotate", "pivot" } do
        given[name] = { last["body1_" .. name .. "_x"], last["body1_" .. name .. "_y"],
            last["body1_" .. name .. "_z"] }
    end
    local apart = shape:transform(given):as_scalar() - shape:follow { water:motion(crate) }:as_scalar()
    cases.check("statistics_place_the_body_m",
        statistics(b.abs(apart), { bounds = require("tools").cube(2), count = 1000 }).max, 0, 1e-4)
end)
