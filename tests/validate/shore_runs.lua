-- Shores and wakes in runs of the program, and under the other solvers.
local airy = require "airy"
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local must, p, box = runs.must, b.position(), tools.box

local graphs = {
    shore = [[
local p = b.position()
return b.shore { b.ocean { wave_height = 0.4, period = 5, min_wavelength = 2 }, settle = 1, cell = 0.5,
                 bed = b.max(p.x / 8, -2) + 0.2 * b.sin(p.z), region = b.box { size = { 60, 8, 40 } },
                 breakers = { { at = { -7, 0, 0 }, frame = 6, period = 4 } }, rain = 1e-3 }
]],
    wake = [[
local hull = b.sphere {}:transform { translate = b.vector(9 * b.time(), 0, 0) }
return b.wake_waves { b.ocean { wind_speed = 0, current = { 0, 0, 1 } }, collider = hull, settle = 2 }
]],
}

-- Neither has a linear solve, so ranks change no bit of the water.
for name, script in pairs(graphs) do
    cases.add(name .. "_runs", function()
        local graph = runs.write_graph(name, script)
        cases.check_that(name .. "_resumes_to_the_same_bits", runs.resumes(graph, 12))
        local look = "for x in $(seq -20 1.7 8); do echo $x 0 0.4; done | "
            .. "brine sample %s --cache %s/%s --frame 12"
        for count = 2, 3 do
            must(("brine sim %s --cache %s/%d --frame 12 --partitions %d"):format(graph, name, count, count))
            cases.check_that(("%s_on_%d_partitions_is_the_same"):format(name, count),
                must(look:format(graph, name, count)) == must(look:format(graph, name, "whole")))
        end
    end)
end

-- Only the middle of a long crest is over a reef.
cases.add("reef", function()
    local reef = -0.6 - b.sqrt((b.min(p.x - 20, 0) / 7) ^ 2 + (p.z / 3.6) ^ 2)
    local surf = b.shore { b.plane {}, bed = b.max(reef, -11), region = box({ -90, -12, -70 }, { 70, 5, 70 }),
                           cell = 1.5,
                           breakers = { { at = { -2, 0, 0 }, frame = 1, period = 12 } } }
    frame(48)
    local function most(field, z)
        return statistics(field, { bounds = { { -10, -1, z - 1 }, { 40, 1, z + 1 } }, count = 2000 }).max
    end
    cases.check("breaks_over_the_reef", most(surf.breaking, 0), 1, 0.05)
    cases.check("stands_beside_the_reef", most(surf.breaking, 40), 0, 0)
end)

cases.add("carries_other_solvers", function()
    local surf = b.shore { b.plane {}, bed = b.max(p.x / 12, -2), region = box({ -40, -3, -6 }, { 12, 3, 6 }),
                           cell = 0.5,
                           breakers = { { at = { -10, 0, 0 }, frame = 12, period = 5 } } }
    local strip = box({ -14, -3, -1 }, { -4, 3, 1 })
    local white = b.whitewater { surf, air = 0, foam = surf.breaking, region = strip, feature_size = 0.03 }
    local ripples = b.wave_curves { surf, emission = 0, initial = b.curves { points = {
        { position = { -8, 0, -1 }, wavevector = { 12, 0, 0 }, amplitude = 0.005, radius = 1 },
        { position = { -8, 0, 1 }, wavevector = { 12, 0, 0 }, amplitude = 0.005, radius = 1 } } }
        :project_points { surf } }
    local buoy = b.buoyancy { b.sphere { radius = 0.15, center = { -20, airy.height(surf, -20), 0 } }, surf,
                              density = 500 }
    frame(24)
    cases.check_that("foam_is_born_where_it_breaks", #tools.rows(white.foam) > 100)
    cases.check("foam_lies_on_it_in_radii", tools.furthest_from(surf, white.foam), 0, 1)
    local heights = statistics(ripples:set_attribute("gap", b.abs(surf))).attributes.gap
    cases.check("ripples_lie_on_it_m", heights.max, 0, 0.01)
    cases.check("a_buoy_floats_on_it_m", sample(surf, tools.rows(buoy)[1].position), 0, 0.08)
end)
