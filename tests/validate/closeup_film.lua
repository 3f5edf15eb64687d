-- The thin film.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, box, level = cases.pick, tools.box, tools.level
local gravity, fps = 9.81, 24

local function lifted(shape, from, speed)
    return shape:to_mesh { voxel = 0.002 }:transform {
        keys = { { time = 0, translate = { 0, from, 0 } }, { time = 10, translate = { 0, from + 10 * speed,
            0 } } },
    }
end

cases.add("nusselt", function()
    local depth, viscosity, voxel = 0.002, 1e-4, 0.0005
    local wall = box({ -0.1, -0.1, -0.1 }, { 0, 0.1, 0.1 })
    local side, above = pick(0.02, 0.03), pick(0.045, 0.07)
    local film = wall:to_mesh { voxel = 0.02 }:transform { scale = 0.01 }:thin_film {
        level(-1), skin = wall, initial = box({ -0.01, -0.015, -side }, { depth, above, side }),
        voxel = voxel, viscosity = viscosity, contact_angle = 90,
    }
    step(film, pick(2, 3))
    local thickness = 2 * depth * tools.crossing(film, { 0.5 * voxel, 0, 0 }, { 2 * depth + 0.5 * voxel, 0,
        0 }) +
        0.5 * voxel
    local measured, theory, sum = { name = "Brine", dots = true }, { name = "Nusselt" }, 0
    for index = 1, 4 do
        local x = (index - 0.5) * voxel
        measured[index] = { 1000 * x, -sample(film.velocity, { x, 0, 0 })[2] }
        sum = sum + measured[index][2]
    end
    for index = 0, 20 do
        local x = depth * index / 20
        theory[index + 1] = { 1000 * x, gravity / viscosity * x * (depth - x / 2) }
    end
    cases.check_share("film_thickness", thickness, depth, 0.1)
    cases.check_share("film_mean_speed", sum / 4, gravity * depth ^ 2 / (3 * viscosity), 0.15)
    cases.check_share("film_surface_speed", measured[4][2], gravity * depth ^ 2 / (2 * viscosity), 0.15)
    cases.plot("nusselt", "A film drains down a wall", "mm from the wall", "m/s", { theory, measured })
end)

-- A post is drawn up and stops. At x below the top of what was wet, the coat thins as sqrt(viscosity x / g t)
-- (Jeffreys, The Draining of a Vertical Plate, 1930), which follows from Nusselt's flux.
cases.add("coat", function()
    local keys = { { time = 0, translate = { 0, -0.038, 0 } }, { time = 0.125, translate = 0 } }
    local post = b.cylinder { radius = 0.008, height = 0.06, center = { 0, 0.01, 0 } }
    local film = post:to_mesh { voxel = 0.002 }:transform { keys = keys }
        :thin_film { level(0), skin = post:transform { keys = keys }, voxel = pick(0.002, 0.001) }
    for _, seconds in ipairs(pick({ 0.75 }, { 0.75, 3 })) do
        local sum, covered, below = 0, 0, 0.024
        time(seconds)
        for index = 1, 32 do -- on a helix about that height
            local turn = 2 * math.pi * index * 5 / 32
            local point = { 0.008 * math.cos(turn), 0.038 - below + (index - 16) * 3e-4,
                0.008 * math.sin(turn) }
            sum = sum + sample(film.coat, point)
            covered = covered + (sample(film, { 0.97 * point[1], point[2], 0.97 * point[3] }) < 0 and 1 or 0)
        end
        cases.check_share(("coat_after_%g_s_m"):format(seconds), sum / 32,
            math.sqrt(1e-6 * below / (gravity * (seconds - 0.08))), 0.25)
        cases.check(("coat_after_%g_s_share_covered"):format(seconds), covered / 32, 1, 0.1)
    end
    cases.check("coat_on_skin_that_stayed_dry", sample(film.coat, { 0, 0.04, 0 }), 0, 0)
end)

-- A wide puddle is 2 sin(angle / 2) capillary lengths deep. Its viscosity is that of water.
cases.add("presets", function()
    local floor = box({ -0.1, -0.1, -0.1 }, { 0.1, 0, 0.1 })
    local depth = 2 * math.sqrt(0.072 / (1000 * gravity)) * math.sin(math.rad(45))
    for _, preset in ipairs(pick({ { "1mm", 10 } }, { { "1mm", 10 }, { "0.6mm", 20 } })) do
        local puddle = floor:to_mesh { voxel = 0.02 }:transform { scale = 0.01 }:thin_film {
            level(-1), skin = floor, initial = b.cylinder { radius = 0.016, height = 0.008 },
                preset = preset[1],
            viscosity = 1e-6, contact_angle = 90,
        }
        frame(1)
        local first, last, mean = step(puddle, pick(1, 24)), nil, 0
        for _ = 1, 14 do -- one period of its ringing
            last = step(puddle)
            local middle = statistics(puddle.particles).attributes.position
            mean = mean + tools.height(puddle, middle.x.mean, middle.z.mean, 0.001, 0.01) / 14
        end
        cases.check("substeps_at_" .. preset[1], last.substeps, preset[2], 0)
        cases.check_share("puddle_depth_at_" .. preset[1], mean, depth, 0.15)
        cases.check_share("puddle_volume_at_" .. preset[1], last.volume, first.volume, 0.03)
        -- No ripple can be slower than 0.23 m/s, so an unstable one would be far above this.
        cases.check("puddle_speed_at_" .. preset[1],
            math.sqrt(2 * last.kinetic_energy / (1000 * last.volume)),
            0, 0.023)
    end
end)

-- How many separate stretches of a list of points are in the water, and what share of them.
local function wet_stretches(film, count, point_at)
    local stretches, wet, was_wet = 0, 0, false
    for index = 1, count do
        local is_wet = sample(film, point_at((index - 0.5) / count)) < 0
        stretches, wet, was_wet = stretches + (is_wet and not was_wet and 1 or 0),
            wet + (is_wet and 1 or 0), is_wet
    end
    return stretches, wet / count
end

cases.add("lift", function()
    local radius, speed = pick(0.01, 0.03), 0.3
    local film = lifted(b.sphere { radius = radius }, -radius - 0.002, speed):thin_film { level(0),
        reach = 0.06, viscosity = pick(3e-5, nil), look = "pahi" }
    local sheet, tendril, drips = 0, 0, 0
    for _ = 1, pick(14, 48) do
        step(film)
        local height = speed * (frame() - 1) / fps - radius - 0.002
        local _, cover = wet_stretches(film, 60, function(share)
            local turn, out = 2 * math.pi * share, radius + 0.0004
            return { out * math.cos(turn), height, out * math.sin(turn) }
        end)
        sheet = math.max(sheet, cover)
        if height > radius + 0.01 then
            local below = film.particles:cull { where = b.position().y - (height - radius - 0.004) }
            local gap, longest, last = 0, 0, height - radius
            local rows = tools.rows(below)
            table.sort(rows, function(one, other) return one.position[2] > other.position[2] end)
            for _, row in ipairs(rows) do
                gap, last = math.max(gap, last - row.position[2]), row.position[2]
                longest = gap < 0.005 and height - radius - last or longest
            end
            tendril, drips = math.max(tendril, longest), drips + (gap > 0.006 and 1 or 0)
        end
    end
    cases.check("a_sheet_covers_its_equator", sheet, 1, 0.05)
    cases.check_that("a_tendril_hangs_from_it", tendril > 0.01)
    cases.check_that("drips_part_from_that", drips > 0)
    cases.check_that("none_is_under_water", statistics(film.particles).attributes.position.y.min > -0.003)
end)

-- However a ball comes to be out of the water, it takes the same film with it.
cases.add("ways_out", function()
    local ball, rise = b.sphere { radius = 0.008 }:to_mesh { voxel = 0.002 }, 0.2 * b.time() - 0.009
    local function volume_on(film)
        frame(1)
        return step(film, pick(1, 2)).volume
    end
    local keyed = volume_on(lifted(b.sphere { radius = 0.008 }, -0.009, 0.2):thin_film { level(0) })
    local deformed = ball:deform { b.vector { 0, rise, 0 } }
    cases.check_share("film_on_a_deform", volume_on(deformed:thin_film { level(0) }), keyed, 0.1)
    cases.check_share("film_from_falling_water", volume_on(ball:thin_film { level(0) + rise }), keyed, 0.25)
    local half = deformed:thin_film { level(0), thickness = 2 * b.greater(b.position().x, 0) }
    cases.check_that("a_painted_half_stays_dry", volume_on(half) < 0.7 * keyed)
end)

-- Posts of two girths are drawn up alike. Their dry tops are far larger than what gets wet.
cases.add("memory", function()
    local rows, least = {}, pick(0.012, 0.04)
    for index, radius in ipairs { least, 3 * least } do
        frame(1)
        local post = b.cylinder { radius = radius, height = pick(0.06, 0.4) }
        rows[index] = step(lifted(post, 0, 0.2):thin_film { level(0) }, pick(1, 4))
    end
    cases.check_share("bytes_for_3_times_the_wetted_area", rows[2].bytes / rows[1].bytes, 3, 0.25)
end)

cases.add("changing_faces", function()
    local graph = runs.write_graph("faces", [[
local mesh = b.mesh { path = "skin.####.ply" }
return { film = mesh:thin_film { b.plane {} }, wet = mesh:wetness {} }
]])
    local source = runs.write_graph("skin", [[
return (b.sphere { radius = 0.01 } - 0.1 * b.time()):to_mesh { voxel = 0.003 }
]])
    runs.must(("brine bake %s -o faces/skin.####.ply --frames 1-3"):format(source))
    for _, output in ipairs { "film", "wet" } do
        local ok, message = runs.shell(("echo 0 0 0 | brine sample %s --output %s --frame 2"):format(graph,
            output))
        cases.check_that(output .. "_names_the_topology", not ok and message:find "topology changes")
    end
end)
