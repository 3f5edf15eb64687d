-- Soap foam. See cases.lua for how to run it. Its walls are checked in tests/tools/render_soap.c.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local p, t, attribute, pick = b.position(), b.time(), b.attribute, cases.pick
local radius = 0.003 -- of the species "bath"

local function range_of(points, field)
    return statistics(points:set_attribute("value", field)).attributes.value
end

local function bubbles(rows)
    return b.points { path = runs.write_file("bubbles.csv", "x,y,z,radius\n" .. rows) }
end

local function before(seconds)
    return b.less(t, seconds)
end

cases.add("pair", function()
    local function gap_after(pull)
        local force = b.vector { pull * b.clamp { t - 1, 0, 1 } * b.clamp { p.x * 1e4, -1, 1 }, 0, 0 }
        frame(60)
        local along = range_of(b.soap_foam { bubbles "-0.0099,0,0,0.01\n0.0099,0,0,0.01\n", gravity = 0,
            force = force, relaxation = 0.3 }, p.x)
        return (along.max - along.min) / 0.02
    end
    -- The force parts them by 2 a h² in a step, and two sweeps leave 0.7² of all their stretch.
    local snapping = 0.1 * 0.016 * (1 / 0.7 ^ 2 - 1) / 2 * (24 * 8) ^ 2
    cases.check("a_pair_closes_to", gap_after(0), 0.8, 1e-3)
    cases.check("it_holds_just_short_of_its_snap", gap_after(0.9 * snapping), 0.8 * 1.09, 0.002)
    cases.check_that("it_snaps_just_beyond", gap_after(1.1 * snapping) > 10)
end)

cases.add("fill", function()
    for name, facts in pairs { bath = { 0.003, 0.3 }, lather = { 0.001, 0.12 }, suds = { 0.005, 0.5 } } do
        local size = facts[1] * pick(18, 40)
        local ball = b.sphere { radius = size }
        local fill = b.soap_fill { ball, species = name }
        frame(1)
        local logarithms = range_of(fill, b.log(attribute "radius" / facts[1]))
        cases.check(name .. "_median", logarithms.mean, 0, 0.03)
        cases.check_share(name .. "_spread", logarithms.deviation, 0.8796 * facts[2], 0.05) -- cut off at 2
        cases.check(name .. "_worst_depth", range_of(fill, b.abs(attribute "depth" + ball)).max, 0, 1e-6)
        local foam = b.soap_foam { fill:set_attribute("home:vec3", p), gravity = 0 }
        frame(13)
        cases.check(name .. "_mean_drift_in_radii",
            range_of(foam, b.length(p - attribute "home:vec3")).mean / facts[1], 0, 0.25)
    end
end)

cases.add("hollow", function()
    local ball = b.sphere { radius = 0.1 }
    local shell, whole = b.soap_fill { ball, shell = 0.03 }, b.soap_fill { ball }
    cases.check_share("share_of_the_bubbles_in_a_shell", #tools.rows(shell) / #tools.rows(whole), 1 - 0.7 ^ 3,
        0.02)
    cases.check("opacity_of_its_inside", range_of(shell:cull { outside = b.sphere { radius = 0.08 } },
        attribute "opacity").min, 1, 0)
end)

local function block(size, center)
    return b.soap_fill { b.box { size = size, center = center } }
end

cases.add("cohesion", function()
    local ball = b.soap_fill { b.sphere { radius = 0.03, center = { 0, 0.08, 0 } } }
    local foam = b.soap_foam { ball, collider = b.plane {} }
    frame(37)
    local height = range_of(foam, p.y)
    cases.check("furthest_from_its_axis", range_of(foam, b.length(p * b.vector { 1, 0, 1 })).max, 0.03, 0.008)
    cases.check_that("none_is_through_the_floor", height.min > 0)
    local hanging = b.soap_foam { block { 0.05, 0.03, 0.05 }, collider = -tools.level(0.005), steps = 16 }
    cases.check_that("a_block_hangs_from_the_ceiling", range_of(hanging, p.y).min > -0.03) -- or falls 0.3 m
end)

cases.add("tearing", function()
    local rod = b.capsule { from = { 0, -1, 0 }, to = { 0, 1, 0 }, radius = 0.012 }
    local keys = { { time = 0, translate = { 0, 0, -0.05 } }, { time = 1, translate = { 0, 0, 0.15 } } }
    local ends = b.box { size = 1 } - b.box { size = { 0.15, 2, 2 } }
    local foam = b.soap_foam { block { 0.16, 0.03, 0.04 }, collider = rod:transform { keys = keys } | ends,
                               gravity = 0, drag = 100 }
    local first = step(foam, 1)
    local last = step(foam, 24)
    local left = foam:cull { outside = b.box { size = { 1, 1, 0.1 } } }
    cases.check("bubbles_lost", first.bubbles - last.bubbles, 0, 0)
    cases.check_that("a_rod_tears_a_gap", range_of(left, b.abs(p.x)).min > radius)
    cases.check_that("most_stay_behind", #tools.rows(left) > 0.6 * first.bubbles)
end)

-- A block settles on the floor, and is then pushed sideways for a moment.
cases.add("wobble", function()
    local sways = {}
    for index, relaxation in ipairs { 0.1, 0.4, 1.2 } do
        local foam = b.soap_foam { block { 0.06, 0.08, 0.06 }, collider = b.plane {}, relaxation = relaxation,
                                   force = b.vector { 0.1 * b.greater(t, 1.5) * before(1.8), 0, 0 },
                                   gravity = { 0, -0.2, 0 }, snap = 1.3 }
        frame(37)
        local settled = range_of(foam, p.x).mean
        sways[index] = 0
        for number = 38, 50 do
            frame(number)
            sways[index] = math.max(sways[index], range_of(foam, p.x).mean - settled)
        end
    end
    cases.check_that("less_relaxation_wobbles_more", sways[1] > sways[2] and sways[2] > sways[3])
    cases.check("sway_of_the_most_rigid_over_the_least", sways[3] / sways[1], 0, 0.4)
end)

local function touch(a, c)
    return tools.length { a.position[1] - c.position[1], a.position[2] - c.position[2],
        a.position[3] - c.position[3] } / (a.radius + c.radius)
end

-- Of the pairs that were close, the share that no longer touch.
local function share_parted(first, last)
    local close, parted = 0, 0
    for id, one in pairs(first) do
        for other_id, other in pairs(first) do
            if id < other_id and touch(one, other) < 0.82 then
                close, parted = close + 1, parted + (touch(last[id], last[other_id]) > 1 and 1 or 0)
            end
        end
    end
    return parted / close
end

-- A bar is pulled by its ends. Plastic foam rearranges throughout; brittle foam springs back, or cracks.
cases.add("plasticity", function()
    local function pulled(snap, force, seed)
        local ends = b.clamp { p.x * 1e4, -1, 1 } * b.greater(b.abs(p.x), 0.025)
        local foam = b.soap_foam { b.soap_fill { b.box { size = { 0.08, 0.025, 0.025 } }, seed = seed },
                                   force = b.vector { force * ends, 0, 0 },
                                   gravity = 0, drag = 30, snap = snap }
        frame(7)
        local first, length = tools.by_id(foam), range_of(foam, p.x).deviation
        frame(40)
        return range_of(foam, p.x).deviation / length - 1, share_parted(first, tools.by_id(foam))
    end
    local tug, rising = 2 * b.greater(t, 0.3) * before(0.8), 12 * b.max(t - 0.3, 0)
    cases.check_that("with_a_short_snap_a_tug_draws_it_out", pulled(1.02, tug) > 0.3)
    cases.check("with_a_long_snap_it_springs_back", pulled(1.4, tug), 0, 0.05)
    local plastic, brittle, least = 0, 0, math.huge
    for seed = 1, pick(5, 12) do -- each bar breaks in its own way
        local stretch, parted = pulled(1.4, rising, seed)
        plastic, brittle = plastic + select(2, pulled(1.02, rising, seed)), brittle + parted
        least = math.min(least, stretch)
    end
    cases.check_that("a_hard_pull_breaks_it", least > 2)
    cases.check("pairs_parted_when_brittle_over_when_plastic", brittle / plastic, 0, 0.5)
end)

cases.add("fast", function()
    local slab = b.box { size = { 1, 0.02, 1 }, center = { 0, -0.01, 0 } }
    local falling = b.soap_foam { block(0.02, { 0, 0.3, 0 }), collider = slab, gravity = { 0, -9.81, 0 },
        drag = 0 }
    frame(10)
    cases.check_that("a_thin_slab_stops_a_fall", range_of(falling, p.y).min > 0)
    local keys = { { time = 0, translate = { -0.3, 0, 0 } }, { time = 1, translate = { 2.7, 0, 0 } } }
    local paddle = b.box { size = { 0.02, 0.2, 0.2 } }:transform { keys = keys }
    frame(5)
    cases.check_that("a_fast_paddle_leaves_none_behind",
        range_of(b.soap_foam { block(0.02), collider = paddle, gravity = 0 }, p.x).min > 0.2)
end)

cases.add("carried", function()
    local keys = { { time = 0, translate = 0 }, { time = 2, translate = { 0.4, 0.1, 0 } } }
    local tray = b.box { size = { 0.3, 0.1, 0.3 }, center = { 0, -0.05, 0 } }:transform { keys = keys }
    local foam = b.soap_foam { block { 0.04, 0.03, 0.04 }, collider = tray, drag = 0 }
    frame(25)
    cases.check_share("speed_along_with_a_tray", range_of(foam, attribute "velocity".x).mean, 0.2, 0.02)
    cases.check_share("speed_up_with_it", range_of(foam, attribute "velocity".y).mean, 0.05, 0.05)
end)

cases.add("floating", function()
    local sea = b.ocean { wave_height = 0.02, period = 0.8, min_wavelength = 0.2, current = { 0.1, 0, 0 } }
    local foam = b.soap_foam { block { 0.08, 0.04, 0.08 }, water = sea, drag = 0 }
    local first = step(foam, 1)
    local last = step(foam, 48)
    local heights = range_of(foam, sea / attribute "radius")
    cases.check("bubbles_lost", first.bubbles - last.bubbles, 0, 0)
    cases.check("lowest_centre_in_radii", heights.min, 0.3, 0.3)
    cases.check_share("drift_with_the_current", range_of(foam, p.x).mean, 0.2, 0.15)
end)

cases.add("bursting", function()
    local fill = block { 0.06, 0.03, 0.06 }
    local drop = bubbles "0,1,0,0.002\n":transform { keys = { { time = 0, translate = 0 },
        { time = 1, translate = { 0, -5, 0 } } } }
    local foam = b.soap_foam { fill, drops = drop, gravity = 0 }
    local in_the_way = 0
    for _, row in ipairs(tools.rows(fill)) do
        in_the_way = in_the_way + (tools.length { row.position[1], 0, row.position[3] } < row.radius + 0.002
            and 1 or 0)
    end
    local first = step(foam, 1)
    cases.check("burst_by_a_drop", first.bubbles - step(foam, 8).bubbles, in_the_way, 2)
    cases.check_that("some_were_in_its_way", in_the_way > 8)
end)

cases.add("scum", function()
    local water = b.sphere { radius = 0.1 }:with_channel("velocity", b.cross(b.vector { 0, 1, 0 }, p))
    local seeds = b.scatter { water, where = "surface", spacing = 0.004 }:set_attribute("home:vec3", p)
    local scum = b.soap_scum { seeds, water = water }
    frame(25)
    local home = attribute "home:vec3"
    local there = b.vector { home.x * math.cos(1) + home.z * math.sin(1), home.y,
        home.z * math.cos(1) - home.x * math.sin(1) }
    cases.check("scum_lost", #tools.rows(seeds) - #tools.rows(scum), 0, 0)
    cases.check("scum_furthest_from_the_surface_in_radii", tools.furthest_from(water, scum), 0, 0.1)
    cases.check("scum_furthest_from_its_path", range_of(scum, b.length(p - there)).max, 0, 1e-4)
end)

cases.add("runs", function()
    cases.check_that("resumed_to_the_same_bits", runs.resumes(runs.write_graph("soap", [[
local sea = b.ocean { wave_height = 0.02, period = 0.8, min_wavelength = 0.2 }
local rain = b.particle_solver { emission = 1e6 * b.sphere { center = { 0, 0.1, 0 }, radius = 0.03 }:mask {},
                                 velocity = { 0, -2, 0 } }
return { foam = b.soap_foam { b.soap_fill { b.sphere { radius = 0.05 } }, water = sea, drops = rain },
         scum = b.soap_scum { b.scatter { sea, where = "surface", spacing = 0.004,
    bounds = { { -0.1, -0.1, -0.1 }, { 0.1, 0.1, 0.1 } } },
                              water = sea, drops = rain } }
]]), pick(8, 24)))
end)

cases.run()
