-- Thin smoke. See cases.lua for how to run it.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local p, pick = b.position(), cases.pick

local function over(field, side)
    return statistics(field, { bounds = tools.cube(side), count = pick(1e5, 2e6) })
end

cases.add("mass", function()
    local bar = b.capsule { from = { 0, 0.3, -1 }, to = { 0, 0.3, 1 }, radius = 0.1 }
    local smoke = b.smoke { initial = b.sphere { radius = 0.15 }:mask {}, collider = bar,
        buoyancy = { 0, 3, 0 },
                            diffusion = 1e-5, voxel = 0.05, detail = pick(4, 8) }
    local first = step(smoke, 1)
    local last = step(smoke, pick(20, 71))
    cases.check_share("first_mass", first.mass, 4 / 3 * math.pi * 0.15 ^ 3, 0.01)
    cases.check("change_of_mass", last.mass / first.mass - 1, 0, 1e-5)
    cases.check_that("particles_have_split", last.particles > 1.5 * first.particles)
    cases.check("densest_in_the_collider", over(smoke * bar:offset(-0.02):mask {}, 1).max, 0, 0)
    cases.check_that("it_has_risen_past_it", over(smoke * (-tools.level(0.35)):mask {}, 1.5).max > 0.05)
end)

cases.add("accounts", function()
    local rate, box = 6, tools.box({ -0.1, 0, -0.1 }, { 0.1, 0.05, 0.1 })
    local smoke = b.smoke { emission = rate * box:mask {}, domain = b.box { size = 0.6 },
        wind = { 0.8, 0, 0 },
                            fading = 0.5, voxel = 0.05, detail = 4 }
    local last = step(smoke, 19)
    cases.check_share("emitted", last.emitted, rate * 0.002 * 19 / 24, 1e-5)
    cases.check_share("mass_and_what_was_removed", last.mass + last.removed, last.emitted, 1e-5)
    cases.check("densest_upwind", sample(smoke, { -0.15, 0.025, 0 }), 0, 0)
    cases.check_share("density_downwind", sample(smoke, { 0.2, 0.04, 0 }),
        rate * 0.2 / 0.8 * math.exp(-0.5 * 0.2 / 0.8), 0.2)
end)

cases.add("sources", function()
    local keys = { { time = 0, translate = 0 }, { time = 1, translate = { 3, 0, 0 } } }
    local trail = b.smoke { emission = 10 * b.box { size = 0.06 }:transform { keys = keys }:mask {},
                            flow = { 0, 0, 0 }, voxel = 0.04 }
    frame(7)
    local along = statistics(trail, { bounds = { { 0.1, -0.01, -0.01 }, { 0.6, 0.01, 0.01 } } })
    cases.check_share("thinnest_behind_a_moving_source", along.min, 10 * 0.06 / 3, 0.3)
    local sunk = b.smoke { initial = b.box { size = 0.2 }:mask {}, collider = b.plane {}, flow = { 0, 0, 0 },
                           voxel = 0.08 }
    cases.check_share("mass_of_a_box_that_is_half_buried", step(sunk, 1).mass, 0.2 ^ 3 / 2, 1e-5)
end)

-- Zalesak's disc, in a square of 100 cells.
local function is_in_disc(x, y)
    return x * x + (y - 25) ^ 2 < 15 ^ 2 and not (math.abs(x) < 3 and y < 35)
end

-- The usual scheme: bilinear, and here with exact paths.
local function semi_lagrangian(steps)
    local cells, cosine, sine = {}, math.cos(2 * math.pi / steps), math.sin(2 * math.pi / steps)
    for index = 0, 9999 do
        cells[index] = is_in_disc(index % 100 - 49.5, index // 100 - 49.5) and 1 or 0
    end
    for _ = 1, steps do
        local old = cells
        cells = {}
        for index = 0, 9999 do
            local x, y = index % 100 - 49.5, index // 100 - 49.5
            local column, across = math.modf(math.max(cosine * x + sine * y + 49.5, 0))
            local row, up = math.modf(math.max(cosine * y - sine * x + 49.5, 0))
            local at = 100 * row + column
            cells[index] = (1 - up) * ((1 - across) * (old[at] or 0) + across * (old[at + 1] or 0))
                + up * ((1 - across) * (old[at + 100] or 0) + across * (old[at + 101] or 0))
        end
    end
    return cells
end

cases.add("slotted_disc", function()
    local frames = pick(24, 96)
    local disc = (b.sphere { center = { 0, 25, 0 }, radius = 15 }:warp { b.vector { 0, 0, -p.z } }
        - tools.box({ -3, 0, -9 }, { 3, 35, 9 })) & b.box { size = { 200, 200, 8 } }
    local smoke = b.smoke { initial = disc:mask {},
        flow = b.cross(b.vector { 0, 0, 48 * math.pi / frames }, p),
                            voxel = 8, min_substeps = 192 // frames }
    local theirs, curves = semi_lagrangian(96), { { name = "at first" }, { name = "Brine" },
        { name = "semi-Lagrangian" } }
    local function profile(curve)
        for column = 25, 74 do
            curve[#curve + 1] = { column - 49.5, sample(smoke, { column - 49.5, 24.5, 0.5 }) }
        end
    end
    profile(curves[1])
    local first = smoke:time_shift { -frames / 24 }
    frame(frames + 1)
    profile(curves[2])
    local area, their_error = 0, 0
    for index = 0, 9999 do
        local exact = is_in_disc(index % 100 - 49.5, index // 100 - 49.5) and 1 or 0
        area, their_error = area + exact, their_error + math.abs(theirs[index] - exact)
        if index // 100 == 74 and math.abs(index % 100 - 49.5) < 25 then
            table.insert(curves[3], { index % 100 - 49.5, theirs[index] })
        end
    end
    local slab = { bounds = { { -50, -50, -1 }, { 50, 50, 1 } }, count = 2e5 }
    cases.check("disc_changed_by", statistics(b.abs(smoke - first), slab).mean * 1e4 / area, 0, 0.02)
    cases.check("density_in_the_slot", curves[2][25][2], 0, 0.01)
    cases.check("semi_lagrangian_changed_by", their_error / area, 1, 0.7)
    cases.plot("slotted_disc", "Across a slotted disc, after a full turn", "voxels", "density", curves)
end)

-- Each flow keeps a density uniform, so all that varies is grain.
cases.add("grain", function()
    for _, case in ipairs {
        { "swelling", p * math.log(pick(2, 3)), pick(8, 27) },
        { "stretching", p * b.vector { 1, 1, -2 } * math.log(pick(1.5, 2)), 1 },
        { "swirling", b.curl_noise { size = 0.8, amplitude = 0.15 }, 1 },
    } do
        frame(1)
        local smoke = b.smoke { initial = b.box { size = case[3] > 1 and 0.4 or 1.2 }:mask {}, flow = case[2],
                                voxel = 0.1, detail = pick(4, 8) }
        frame(25)
        local found = over(smoke, case[3] > 1 and pick(0.3, 0.5) or 0.12)
        cases.check_share(case[1] .. "_density", found.mean, 1 / case[3], 0.02)
        cases.check(case[1] .. "_grain", found.deviation / found.mean, 0, 0.05)
    end
end)

cases.add("diffusion", function()
    local variance, diffusion = 0.03 ^ 2, 4e-4
    local cloud = b.exp(-b.dot(p, p) / (2 * variance)) * b.sphere { radius = 0.15 }:mask {}
    local smoke = b.smoke { initial = cloud, flow = { 0, 0, 0 }, diffusion = diffusion, faintest = 1e-4,
                            voxel = 0.04, detail = pick(4, 8) }
    local function spread()
        return over(smoke * b.dot(p, p), 0.5).mean / over(smoke, 0.5).mean / 3
    end
    local before = spread()
    frame(25)
    cases.check_share("growth_of_the_variance", spread() - before, 2 * diffusion, 0.05)
end)

-- The volume grows in step with the mass, so the density is 1 / (1 + rate * time).
cases.add("expansion", function()
    local smoke = b.smoke { initial = b.sphere { radius = 0.25 }:mask {}, expansion = 2, buoyancy = 0,
                            voxel = 0.05, detail = 4 }
    frame(13)
    cases.check_share("density_after_swelling", over(smoke, 0.2).mean, 1 / 2, 0.05)
end)

-- With the air that it pushes aside, a ball has one and a half times its mass.
cases.add("buoyancy", function()
    local smoke = b.smoke { initial = b.sphere { radius = 0.25 }:mask {}, voxel = 0.05, detail = 4 }
    frame(4)
    cases.check_share("acceleration_of_a_ball", sample(smoke.velocity, { 0, 0, 0 })[2] / (3 / 24), 2 / 3,
        0.05)
end)

cases.add("vast", function()
    local smoke = b.smoke {
        emission = 10 * b.torus { center = { 0, -0.4, 0 }, radius = 0.02, tube_radius = 0.003 }:mask {},
        domain = b.box { size = 1 }, force = b.curl_noise { size = 0.1, amplitude = 0.1 },
        buoyancy = { 0, 6, 0 }, voxel = 1 / 64, detail = 16,
    }
    local last = step(smoke, pick(2, 72))
    cases.check_that("the_gas_has_64_cubed", last.gas_cells >= 64 ^ 3)
    cases.check("share_of_1024_cubed_that_is_stored", last.cells / 1024 ^ 3, 0, 0.05)
    cases.check("cells_for_each_occupied_voxel", last.cells / last.voxels, 0, pick(20, 4))
    cases.check("gigabytes", tools.peak_gigabytes(), 0, pick(math.huge, 3))
end)

cases.add("runs", function()
    cases.check_that("resumed_to_the_same_bits", runs.resumes(runs.write_graph("smoke", [[
return b.smoke { emission = 20 * b.sphere { radius = 0.1 }:mask {}, buoyancy = { 1, 5, 0 }, voxel = 0.06,
                 collider = b.sphere { center = { 0, 0.3, 0 }, radius = 0.1 }, detail = 5 }
]]), pick(10, 36)))
end)

cases.run()
