-- What compact frames lose, what a kill costs, and what is saved by culling. See cases.lua.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, must = cases.pick, runs.must

local function largest_gap(a, b_)
    local gap = 0
    for axis = 1, 3 do
        gap = math.max(gap, math.abs(a[axis] - b_[axis]))
    end
    return gap
end

-- A splash in the sea, a kilometre from the origin.
cases.add("compact", function()
    local voxel, center = pick(0.15, 0.06), { 1000, 0, -500 }
    local sea = b.ocean { wind_speed = 5, min_wavelength = 0.5 }
    local drop = b.sphere { center = { 1000, 1, -500 }, radius = 0.5 }:with_channel("velocity", { 1, -7, 0 })
    local both = {}
    for index, lossless in ipairs { false, true } do
        both[index] = b.liquid { initial = sea | drop, guide = sea, voxel = voxel, lossless = lossless,
                                 domain = b.box { size = 4, center = center }, depth = 0.8, edge = 0.6 }
    end
    local compact, exact, last = both[1], both[2], pick(6, 14)
    local top_speed = step(exact, last - 1).top_speed
    frame(last)
    local gaps = statistics(b.scatter { b.box { size = { 3.5, 2, 3.5 }, center = center },
        spacing = voxel / 2 }
        :set_attribute("surface", b.abs(compact:as_scalar() - exact:as_scalar()))
        :set_attribute("composite", b.abs(compact.composite:as_scalar() - exact.composite:as_scalar()))
        :set_attribute("flow", b.length(compact.velocity - exact.velocity))).attributes
    cases.check_that("it_is_rounded", gaps.flow.max > 0)
    cases.check("worst_surface_in_voxels", gaps.surface.max / voxel, 0, 0.05)
    cases.check("worst_composite_in_voxels", gaps.composite.max / voxel, 0, 0.05)
    cases.check("worst_velocity_over_the_top_speed", gaps.flow.max / top_speed, 0, 0.005)

    local rounded, whole, place, speed = tools.rows(compact.particles), tools.rows(exact.particles), 0, 0
    for index, point in ipairs(whole) do
        place = math.max(place, largest_gap(point.position, rounded[index].position))
        speed = math.max(speed, largest_gap(point.velocity, rounded[index].velocity))
    end
    cases.check("particles", #rounded, #whole, 0)
    cases.check("worst_position_in_voxels", place / voxel, 0, 1 / 16000)
    cases.check("worst_particle_velocity_over_the_top_speed", speed / top_speed, 0, 0.005)
end)

-- Each run starts from nothing, and is killed once. It has a companion, a second pass and two checkpoints.
cases.add("kills", function()
    local graph = runs.write_graph("kills", [[
local water = b.liquid { initial = b.box { size = { 0.8, 2, 2 } }, voxel = 0.2,
                         domain = b.box { size = { 1.2, 1.2, 1.2 }, center = 0.8 },
                         states = { b.spray_state { speed = 1, max_count = 4, min_count = 2 } } }
return { surface = water, spray = water.spray, particles = water.particles,
         foam = b.whitewater { water, foam = 0.2, feature_size = 0.02, two_way = false }.foam }
]])
    local function sim(cache)
        return ("brine sim %s --frame 40 --cache kills/%s"):format(graph, cache)
    end
    local timed = "date +%%s.%%N; %s >kills/said; date +%%s.%%N"
    local began, ended = must(timed:format(sim "whole")):match "(%S+)%s+(%S+)"
    local whole, kills, same, wanted = runs.checksums "kills/whole", 0, 0, pick(3, 200)
    math.randomseed(1)
    while kills < wanted do
        local moment = 0.01 + math.random() * (ended - began)
        local doomed = ("timeout --foreground -s KILL %g %s"):format(moment, sim "killed")
        if not runs.shell("rm -rf kills/killed; " .. doomed) then
            local said = must(sim "killed")
            kills = kills + 1
            same = same + (runs.checksums "kills/killed" == whole and not said:find "warning" and 1 or 0)
        end
    end
    cases.check("kills_resumed_to_the_same_bits", same, wanted, 0)
end)

-- The camera looks down on a part of a stream that runs along x.
cases.add("view", function()
    local stream = b.plane {}:with_channel("velocity", b.vector(3 + b.sin(4 * b.position().x), 0, 0))
    local region = b.box { size = { 12, 1, 2 } }
    local view = b.frustum { position = { 0, 2, 0.001 }, look_at = { 0, 0, 0 }, fov = 90,
        aspect = 1 }:offset(0.5)
    local edge = 2 + 0.5 * math.sqrt(2)
    local secondaries = {
        foam = function(seen)
            return b.whitewater { stream, foam = 0.1, feature_size = 0.02, region = region, view = seen }.foam
        end,
        spray = function(seen)
            return b.airborne { stream, voxel = 0.2, region = region, view = seen, gravity = { 0, -1, 0 },
                                states = { b.spray_state { fill = 2 } } }
        end,
        ripples = function(seen)
            return b.wave_curves { stream, region = region, view = seen, min_wavelength = 0.1 }
        end,
    }
    frame(8)
    for _, name in ipairs { "foam", "spray", "ripples" } do
        local function count(points, low, high)
            local x = b.position().x
            return statistics(points:cull { where = b.max(low - x, x - high) }).points
        end
        local all, culled = secondaries[name](nil), secondaries[name](view)
        cases.check_that(name .. "_would_be_out_of_view", count(all, edge + 0.3, 99) > 20)
        cases.check(name .. "_out_of_view", count(culled, edge + 0.3, 99) + count(culled, -99, -edge - 0.3),
            0, 0)
        cases.check_share(name .. "_in_view", count(culled, -1.5, 2), count(all, -1.5, 2), 0.2)
    end
end)

cases.run()
