-- Droplets and rivulets.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local p, attribute = b.position(), b.attribute

local function wall(size)
    return b.grid { size = size, resolution = 8 }:transform { rotate = { 90, 0, 0 } } -- it faces +z
end

local function range_of(points, field)
    return statistics(points:set_attribute("value", field)).attributes.value
end

cases.add("any_frame", function()
    local graph = runs.write_graph("wet", [[
local bend = b.vector { 3 * b.position().y ^ 2 * b.sin(b.time()), 0, 0 }
return b.sphere { radius = 0.03 }:to_mesh { voxel = 0.004 }:deform { bend }
    :wetness { rivulet_spacing = 0.025, voxel = 0.0008 }.as_mesh
]])
    runs.must(("brine bake %s -o wet/run.####.ply --frames %d-80"):format(graph, cases.pick(78, 1)))
    runs.must(("brine bake %s -o wet/alone.ply --frame 80 --threads 1"):format(graph))
    cases.check_that("frame_80_alone_is_the_same", runs.shell "cmp wet/run.0080.ply wet/alone.ply")
    cases.check_that("frame_79_differs", not runs.shell "cmp wet/run.0079.ply wet/alone.ply")
end)

-- A wall is rolled up round a cylinder, and turned and moved. Where each point must go is known.
cases.add("bending", function()
    local radius, voxel = 0.1, 0.002
    local function posed(points, share)
        local turn = p.y / radius
        local rolled = b.vector { p.x, radius * b.sin(turn), radius * (b.cos(turn) - 1) }
        return points:deform { share * (rolled - p) }:transform {
            keys = { { time = 0, rotate = 0, translate = 0 }, { time = 1, rotate = { 40, 70, 0 },
                translate = 3 } },
        }
    end
    local sheet = b.grid { size = 0.16, resolution = math.floor(0.16 / voxel) }:transform { rotate = { 90,
        0, 0 } }
    local mesh = posed(sheet, b.min(b.time(), 1))
    local wet = mesh:wetness { moving = 0, rivulet_spacing = 0.03 }
    frame(25)
    for _, name in ipairs { "centers", "paths" } do
        local expected, worst, count = tools.by_id(posed(wet[name]:hold {}, 1)), 0, 0
        for id, row in pairs(tools.by_id(wet[name])) do
            local there = (expected[id] or row).position
            count = count + (expected[id] and 1 or 0)
            worst = math.max(worst, tools.length { there[1] - row.position[1], there[2] - row.position[2],
                                                   there[3] - row.position[3] })
        end
        cases.check_that("there_are_" .. name, count > 300)
        cases.check(name .. "_worst_slip", worst, 0, 2 * voxel ^ 2 / (8 * radius)) -- a face's chord
    end
    cases.check_that("droplets_are_in_the_field", range_of(wet.centers, wet).max < 0)
    local skin = mesh:mesh_sdf { voxel = 0.001, thickness = 0.002 }
    local lift = range_of(b.scatter { wet, spacing = 0.001 }, skin + 0.001)
    cases.check("furthest_water_from_the_skin", lift.max, 0, 0.004)
end)

cases.add("downhill", function()
    local lumpy = b.torus { radius = 0.08, tube_radius = 0.03 }:transform { rotate = { 50, 0, 20 } }
        :displace { b.noise { size = 0.03, amplitude = 0.02 } }:to_mesh { voxel = 0.004 }
    local turning = lumpy:transform { keys = { { time = 0, rotate = 0 },
        { time = 1, rotate = { 170, 0, 0 } } } }
    local rows = tools.rows(turning:wetness { reference = 25,
        rivulet_spacing = 0.015 }.paths:hold { frame = 25 })
    local rises = 0
    for index = 2, #rows do
        local goes_on = rows[index].curve == rows[index - 1].curve
        rises = rises + (goes_on and rows[index].position[2] >= rows[index - 1].position[2] and 1 or 0)
    end
    cases.check_that("there_are_steps", #rows > 5000)
    cases.check("steps_uphill", rises, 0, 0)
end)

-- The share of the later octaves that lies on the first.
cases.add("attraction", function()
    local shares = {}
    for index, reach in ipairs { 0, 0.015 } do
        local paths = wall(0.4):wetness { attraction = reach, octaves = 2 }.paths
        local later = paths:cull { where = 1 - attribute "octave" }
            :count_neighbours { distance = 0.0015, among = paths:cull { where = attribute "octave" } }
        shares[index] = range_of(later, b.greater(attribute "neighbours", 0)).mean
    end
    cases.check_that("later_octaves_join_earlier_ones", shares[2] > 3 * shares[1])
end)

cases.add("masks", function()
    local hole = b.sphere { radius = 0.03 }
    local wet = wall(0.2):wetness { droplets = b.less(p.x, 0), starts = b.greater(p.y, 0.05),
        runs = b.greater(hole, 0),
                                    rivulet_spacing = 0.015 }
    local starts = wet.paths:cull { where = attribute "along" }
    cases.check_that("droplets_keep_to_their_mask", range_of(wet.centers, p.x).max < 0.006)
    cases.check_that("starts_keep_to_theirs", range_of(starts, p.y).min > 0.05)
    cases.check_that("paths_go_round_a_hole", range_of(wet.paths, hole).min > -1e-6 and
        range_of(wet.paths:cull { where = b.abs(p.x) - 0.032 }, p.y).min < -0.04)
    for name, hidden in pairs { reveal = { reveal = b.greater(p.y, 0) }, film = { film = tools.level(0) } } do
        local above = b.scatter { wall(0.2):wetness(hidden) & tools.box({ -1, -1, 1e-4 }, { 1, 1, 1 }),
            spacing = 0.001 }
        cases.check(name .. "_hides_the_lower_half", range_of(above, p.y).min, 0, 0.005)
    end
    local chance = range_of(wall(1):wetness { moving = 0.3, length = 0.005, rivulet_spacing = 0.02 }.paths,
        attribute "moves").mean
    cases.check("the_share_that_moves", chance, 0.3, 0.03)
end)

-- A straight trail of even height is a circular segment with a flat top.
cases.add("cross_section", function()
    local height, width, radius = 0.001, 0.002, 0.004
    local path = b.rivulet_paths { wall(0.2), b.points { positions = { { 0, 0.09, 0 } } }, meander = 0,
        octaves = 1 }
    local trail = path:trails { height = height, width = width }
    local half = 0.01 * tools.crossing(trail, { 0, 0.05, 0 }, { 0.01, 0.05, 0 })
    local slope = gradient(trail, { half, 0.05, 0 })
    cases.check("trail_height", 0.01 * tools.crossing(trail, { 0, 0.05, 0 }, { 0, 0.05, 0.01 }), height, 1e-6)
    cases.check("trail_half_width", half, width / 2 + math.sqrt(height * (2 * radius - height)), 1e-6)
    cases.check("trail_contact_angle", math.deg(math.acos(slope[3])),
        math.deg(math.acos(1 - height / radius)), 0.1)
end)

local function tallest(surface, points)
    local lifted = points:project_points { surface }:cull { where = b.abs(surface) - 1e-4 }
    return range_of(lifted, p.z).max
end

cases.add("heads", function()
    local function lowest(wet)
        return range_of(wet.paths:cull { outside = wet.rivulets + 1e-4 }, -attribute "along")
    end
    local function wet_with(given)
        given.rivulet_spacing, given.octaves, given.moving, given.meander = 0.01, 1, 1, 0
        given.starts = b.less(b.abs(p.y - 0.15), 0.002)
        given.earliest, given.latest = 1, 1
        return wall(0.4):wetness(given)
    end
    local wet = wet_with { speed = 0.02 }
    frame(25)
    cases.check_that("none_before_its_start", range_of(wet.paths, wet.rivulets).min > -1e-4)
    frame(97)
    -- Speeds vary by half, and heads dart.
    cases.check("furthest_head_after_3_s", -lowest(wet).min, 0.06, 0.04)
    local function height_with(level, detail)
        local even = wet_with { profile = { { 0, level }, { 1, level } }, detail = detail }
        return tallest(even.rivulets, even.paths:transform { translate = { 0, 0, level } })
    end
    cases.check("the_greatest_height", height_with(0.004), 0.004, 2e-5)
    cases.check("detail_in_a_high_trail", height_with(0.004, 2e-4) - height_with(0.004), 0, 2e-5)
    cases.check("detail_in_a_low_trail", height_with(1e-4, 2e-4) - height_with(1e-4), 2e-4, 4e-5)
end)

cases.add("coalesce", function()
    local mist = b.scatter { wall(0.1), where = "surface", spacing = 0.002 }
        :set_attribute("radius", 0.0003 + 0.0006 * b.random {})
    local function total(points, field)
        return range_of(points, attribute "radius" ^ 3 * field).mean * #tools.rows(points)
    end
    local drops, overlaps = tools.rows(mist:coalesce {}), 0
    cases.check_share("coalesced_volume", total(mist:coalesce {}, 1), total(mist, 1), 1e-5)
    cases.check_share("coalesced_centre", total(mist:coalesce {}, p.x + 1), total(mist, p.x + 1), 1e-5)
    for index, one in ipairs(drops) do
        for other = 1, index - 1 do
            local x, y = one.position[1] - drops[other].position[1],
                one.position[2] - drops[other].position[2]
            overlaps = overlaps + (math.sqrt(x * x + y * y) < 0.999 * (one.radius + drops[other].radius) and
                1 or 0)
        end
    end
    cases.check_that("some_have_merged", #drops < 0.9 * #tools.rows(mist))
    cases.check("overlaps_left", overlaps, 0, 0)
end)

cases.add("ordinary_shots", function()
    local ball = b.sphere { radius = 0.04 }:to_mesh { voxel = 0.008 }
    local function wetted(reference)
        local wet = ball:wetness { reference = reference, rivulet_spacing = 0.02 }
        frame(reference + 12)
        return range_of(wet.paths, b.less(wet.rivulets, 0)).mean
    end
    cases.check("rivulets_from_frame_1001", wetted(1001), wetted(1), 1e-3)
    frame(1)
    local sliding = ball:deform { b.vector { b.time(), 0, 0 } }:deform { b.vector { 0, p.x * (2 + b.time()),
        0 } }
    local rise = range_of(sliding:wetness {}.centers, attribute "velocity".y - p.x)
    cases.check("velocity_from_two_deforms", math.max(rise.max - 2, 2 - rise.min), 0, 1e-3)
    local far = b.sphere { center = 1, radius = 0.005 }:voxelize { voxel = 0.0004 }
    cases.check("radii_far_from_a_fine_film", range_of(ball:wetness { film = far }.centers,
        attribute "radius").mean,
        range_of(ball:wetness {}.centers, attribute "radius").mean, 1e-9)
    cases.check_that("detail_makes_no_water_far_off", sample(ball:wetness { detail = 0.003 * p.x },
        { 1, 1, 1 }) > 0)
    local file <close> = assert(io.open("inward.obj", "w"))
    file:write "v 0.1 0 0\nv 0 0.1 0\nv 0 0 0.1\nv -0.05 -0.05 -0.05\n"
    file:write "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n":flush()
    local inward = b.mesh { path = runs.must "pwd":match "[^\n]*" .. "/inward.obj" }:wetness {}.centers
    cases.check_that("a_mesh_inside_out_is_wet_outside",
        range_of(inward, b.dot(attribute "normal", p)).min > 0)
end)
