-- An adaptive grid with each of the liquid's other parts.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, box, level, p, g = cases.pick, tools.box, tools.level, b.position(), 9.81

local function size_at(water, point)
    return sample(water.cell_size, point)
end

cases.add("refiners", function()
    local voxel, tank = 0.05, box({ -1, -1, -1 }, { 9, 2, 1 })
    local camera = b.camera { position = { 0, 0, 0 }, look_at = { 0, 0, -1 }, velocity = { 8, 0, 0 } }
    local seen = b.liquid { initial = level(0), domain = tank, voxel = voxel, max_voxel = 4 * voxel,
                            refine = b.near_camera { camera, voxel = voxel, reach = 1 } }
    cases.check_share("voxel_near_the_camera", size_at(seen, { 0.5, 0, 0 }), voxel, 0.01)
    cases.check_share("voxel_far_from_the_camera", size_at(seen, { 8, 0, 0 }), 4 * voxel, 0.01)
    local row = step(seen, 24)
    cases.check_share("voxel_where_the_camera_went", size_at(seen, { 8, 0, 0 }), voxel, 0.01)
    cases.check_share("voxel_where_the_camera_was", size_at(seen, { 0.5, 0, 0 }), 4 * voxel, 0.01)
    cases.check("top_speed_of_a_pool_whose_levels_move", row.top_speed, 0, 0.005 * math.sqrt(g))
    frame(1)
    local ball = b.sphere { radius = 0.3, center = { 0, 0.35, 0 } }:with_channel("velocity", { 0, -2, 0 })
    local stirred = b.liquid { initial = level(0) | ball, domain = tank, voxel = voxel, max_voxel = 4 * voxel,
                               refine = b.lively { voxel = voxel } }
    step(stirred, 6)
    cases.check_share("voxel_in_a_splash", size_at(stirred, { 0.4, 0, 0 }), voxel, 0.01)
    cases.check_share("voxel_in_calm_water", size_at(stirred, { 8, 0, 0 }), 4 * voxel, 0.01)
end)

-- Drops that fly into coarse tiles keep their number, size and path.
cases.add("droplets", function()
    local voxel = 0.02
    local spray = b.liquid { initial = b.sphere { radius = 0.6 * voxel, center = 0.5 * voxel }
        :with_channel("velocity", { 3, 4, 0 }), voxel = voxel, max_voxel = 8 * voxel, keep_volume = false }
    step(spray, 6)
    local count = #tools.rows(spray.droplets)
    step(spray, 12)
    local after = statistics(spray.droplets)
    cases.check_that("droplets_fly_in_coarse_tiles", size_at(spray, { 2.25, 0.25, 0 }) > 7 * voxel)
    cases.check("droplets_kept", #tools.rows(spray.droplets), count, 0)
    cases.check_share("droplet_radius", after.attributes.radius.max, voxel * (3 / (32 * math.pi)) ^ (1 / 3),
        0.001)
    cases.check("droplet_height_m", after.attributes.position.y.mean, 4 * 0.75 - g / 2 * 0.75 ^ 2, 2 * voxel)
end)

-- Two pools are joined by a pipe in their walls, which the coarsest cells would miss.
cases.add("narrow_pipe", function()
    local voxel = 0.03
    local walls = box({ -1.5, -1.5, -0.5 }, { -0.5, 1, 0.5 }) | box({ 0.5, -1.5, -0.5 }, { 1.5, 1, 0.5 })
        | b.capsule { from = { -1, -1.2, 0 }, to = { 1, -1.2, 0 }, radius = 0.1 }
    local rises = {}
    for index, coarsest in ipairs { voxel, 8 * voxel } do
        local pools = b.liquid { initial = level(0) - b.select { p.x, -0.2, 0.2 }, domain = walls,
            voxel = voxel,
                                 max_voxel = coarsest }
        step(pools, 24)
        rises[index] = tools.height(pools, 1, 0, -0.5, 0.5) + 0.2
        frame(1)
    end
    cases.check_share("rise_through_a_pipe_over_uniform", rises[2], rises[1], 0.1)
end)

-- A deep slug falls between two walls, fine near its ends and coarse in its middle. Only the middle is
-- Poiseuille's flow; nearer the ends it is faster on any grid.
cases.add("viscous", function()
    local gap, viscosity, voxel = 0.01, 1e-3, 0.01 / pick(16, 32)
    local function speeds(options)
        frame(1)
        options.initial = box({ -1, -0.04, -0.035 }, { 1, 0.04, 0.035 })
        options.domain, options.viscosity = box({ 0, -1, -1 }, { gap, 1, 1 }), viscosity
        local slug = b.liquid(options)
        step(slug, 2)
        return -sample(slug.velocity, { gap / 2, -0.008, 0 })[2],
            -sample(slug.velocity, { gap / 2, -0.015, 0.012 })[2]
    end
    local middle, beside = speeds { voxel = voxel, max_voxel = 2 * voxel, refine = b.select { p.y, 1, 0 } }
    cases.check_share("poiseuille_peak_speed_coarse", middle, g * gap ^ 2 / (8 * viscosity), 0.05)
    cases.check_share("viscous_speed_beside_a_finer_level_over_uniform", beside,
        select(2, speeds { voxel = voxel }), 0.02)
end)

cases.add("laplace", function()
    local radius, tension = 0.002, 0.072
    local drop = b.liquid { initial = b.sphere { radius = radius }, voxel = radius / 16,
        max_voxel = radius / 8,
                            gravity = 0, surface_tension = tension / tools.slowly ^ 2,
                                refine = b.select { p.x + 0.001, 1, 0 } }
    step(drop, 12)
    cases.check_share("laplace_pressure_across_levels", sample(drop.pressure, { 0, 0, 0 }) * tools.slowly ^ 2,
        2 * tension / radius, 0.05)
end)

-- An open hull of no thickness stays dry, and a crate floats, in a pool that is coarse elsewhere.
cases.add("solids", function()
    local voxel = 0.04
    local crate = b.rigid_body { b.box { size = { 0.6, 0.3, 0.6 }, center = { 1.5, 0, 0 } }, density = 400 }
    local water = b.liquid { initial = level(0), domain = box({ -3, -1.5, -1.5 }, { 3, 1, 1.5 }),
        voxel = voxel,
                             collider = tools.tray({ -2.1, -0.5, -0.6 }, { -0.9, 0.3, 0.6 }),
                                 bodies = { crate },
                             max_voxel = 4 * voxel, refine = 1 }
    step(water, pick(36, 96))
    cases.check("water_in_a_thin_hull_m3",
        tools.volume(water, { -2.05, -0.45, -0.55 }, { -0.95, 0.25, 0.55 }), 0, 0)
    cases.check_share("voxel_at_a_body", size_at(water, { 1.5, -0.15, 0 }), voxel, 0.01)
    local heights = tools.track(water:motion(crate), 13, frame(), 1, function(row) return row.position[2] end)
    cases.check("height_of_a_floating_crate_m", tools.mean(heights), 0.15 - 0.4 * 0.3, voxel / 4)
end)

-- A pond lies still in its bowl, which is coarse where it is deep; and then sloshes in it.
cases.add("beds", function()
    local voxel = 0.03
    local ground = b.as_surface(0.8 * (p.y + 0.9 - 0.2 * (p.x * p.x + p.z * p.z)))
    local pond = b.liquid { initial = level(0.01), domain = box({ -2.5, -2, -0.5 }, { 2.5, 1, 0.5 }),
        collider = ground,
                            voxel = voxel, max_voxel = 4 * voxel, refine = 1 }
    local row = step(pond, pick(12, 72))
    cases.check("rms_speed_over_a_coarse_bed", math.sqrt(row.kinetic_energy / (500 * row.volume)), 0,
        0.001 * math.sqrt(g))
    cases.check_share("voxel_on_a_deep_bed", size_at(pond, { 0, -0.9, 0 }), 4 * voxel, 0.01)
    cases.check_share("voxel_at_a_waterline", size_at(pond, { math.sqrt(0.91 / 0.2), 0.01, 0 }), voxel, 0.01)
    cases.check("height_of_a_coarse_bed_m", sample(pond, { 0.3, -0.9 + 0.2 * 0.09, 0 }), 0, voxel / 4)
    local energies = {}
    for index, coarsest in ipairs { voxel, 4 * voxel } do
        frame(1)
        local wave = b.liquid { initial = level(0) - 0.1 * b.cos(p.x * math.pi / 2.5), collider = ground,
            voxel = voxel,
                                domain = box({ -2.5, -2, -0.2 }, { 2.5, 1, 0.2 }), max_voxel = coarsest,
                                    refine = 1 }
        energies[index] = step(wave, 12).kinetic_energy
    end
    cases.check_share("energy_over_a_coarse_bed_over_uniform", energies[2], energies[1], 0.1)
end)

-- Levels meet within a lumpy rock as it rises, which leaves slivers of water against their junctions.
cases.add("slivers", function()
    local rock = b.box { size = { 1.4, 0.5, 1.4 }, center = { 0, -1, 0 } }
        + b.noise { size = 0.6, amplitude = 0.3 }
    local rows = {}
    for index, coarsest in ipairs { 0.03, 0.06 } do
        frame(1)
        local pool = b.liquid { initial = level(0), domain = box({ -1.2, -1.8, -1.2 }, { 1.2, 1, 1.2 }),
            voxel = 0.03,
                                collider = rock:transform { translate = b.vector(0, 0.5 * b.time(), 0) },
                                max_voxel = coarsest, refine = b.select { b.sin(5 * p.x) + b.sin(5 * p.z) + 1,
                                    1, 0 } }
        rows[index] = { iterations = 0 }
        for _ = 1, 8 do
            local row = step(pool)
            rows[index] = { iterations = rows[index].iterations + row.pressure_iterations,
                energy = row.kinetic_energy }
        end
    end
    cases.check_share("iterations_among_slivers_over_uniform", rows[2].iterations, rows[1].iterations, 0.5)
    cases.check_share("energy_among_slivers_over_uniform", rows[2].energy, rows[1].energy, 0.1)
end)

cases.add("sources", function()
    local voxel, low, high = 0.04, { -1.5, -1, -1 }, { 1.5, 2, 1 }
    local tap = b.cylinder { radius = 0.2, height = 0.2, center = { 0, 0.5, 0 } }
        :with_channel("velocity", { 0, -2, 0 })
        :with_channel("dye", 1)
    local water = b.liquid { initial = level(0):with_channel("dye", 0), domain = box(low, high),
        emitter = tap, voxel = voxel,
                             max_voxel = 4 * voxel, refine = b.lively { voxel = voxel, speed = 1 },
                                 attributes = { "dye" } }
    local first = step(water, 6).volume
    cases.check_share("volume_from_a_tap", step(water, 24).volume - first, math.pi * 0.2 ^ 2 * 2, 0.05)
    local dye = statistics(water.particles).attributes.dye
    cases.check_that("particles_keep_their_dye", dye.min == 0 and dye.max == 1)
end)

-- What the coarsest cells would miss is there from the first frame, and stays.
cases.add("small_things", function()
    local voxel, tank = 0.04, box({ -1, 0, -1 }, { 1, 2, 1 })
    local function run(initial, refine)
        frame(1)
        return b.liquid { initial = initial, domain = tank, voxel = voxel, max_voxel = 8 * voxel,
            refine = refine }
    end
    for name, refine in pairs { first = 1, later = b.select { b.time() - 0.1, 1, 0 } } do
        local puddle = run(level(0.12), refine)
        step(puddle, 12)
        cases.check("depth_of_a_puddle_coarse_from_" .. name, tools.height(puddle, 0.1, 0.1, 0.05, 1), 0.12,
            voxel / 10)
    end
    cases.check("radius_of_a_blob", -sample(run(b.sphere { radius = 0.1, center = { 0, 1, 0 } }, 1),
        { 0, 1.05, 0 }) + 0.05,
        0.1, voxel / 4)
    local ball = run(b.sphere { radius = 0.9, center = { 0, 1, 0 } }:with_channel("velocity", { 0, -3, 0 }),
        b.lively { voxel = voxel })
    cases.check_share("voxel_of_what_starts_lively", size_at(ball, { 0, 1.9, 0 }), voxel, 0.01)
end)

cases.add("deep_things", function()
    local voxel, spot = 0.04, b.sphere { radius = 0.1, center = { 0, -1.9, 0 } }
    local function run(options)
        frame(1)
        options.initial, options.voxel = level(0), voxel
        options.domain = box({ -0.64, -2, -0.64 }, { 0.64, 0.5, 0.64 })
        return b.liquid(options)
    end
    local function drained(options)
        return 2 * 1.28 ^ 2 - step(run(options), 18).volume
    end
    cases.check_share("drained_by_a_deep_sink_over_uniform",
        drained { sink = spot, max_voxel = 8 * voxel, refine = b.lively { voxel = voxel } },
            drained { sink = spot }, 0.15)
    local wanted = run { max_voxel = 8 * voxel, refine = b.select { spot - 0.3, 1, 0 } }
    cases.check_share("voxel_where_the_depths_are_refined", size_at(wanted, { 0, -1.8, 0 }), voxel, 0.01)
end)

-- The tank's edges cut through coarse cells; and a tap's droplets land on its walls.
cases.add("walls", function()
    local pool = b.liquid { initial = level(0), domain = box({ -1.1, -1.1, -1.1 }, { 1.1, 1, 1.1 }),
                            voxel = 0.04, max_voxel = 0.32, refine = 1 }
    cases.check_share("volume_counted_in_coarse_corners", step(pool, 1).volume, 2.2 * 2.2 * 1.1, 0.01)
    local volumes = {}
    for index, coarsest in ipairs { 0.05, 0.1 } do
        frame(1)
        local tap = b.sphere { radius = 0.15, center = { 0, 0.7, 0 } }:with_channel("velocity", { 0, -2, 0 })
        local row = step(b.liquid { domain = box({ -1, 0, -1 }, { 1, 2, 1 }), emitter = tap, voxel = 0.05,
                                    max_voxel = coarsest }, 23)
        volumes[index] = row.volume - row.droplet_volume
    end
    cases.check_share("water_gathered_on_walls_over_uniform", volumes[2], volumes[1], 0.05)
end)

-- Nothing moves along z, so that part of the reference stays the position's.
cases.add("texture", function()
    local voxel = 0.04
    local water = b.liquid { initial = level(0) - 0.05 * p.x, reference = p, voxel = voxel,
        max_voxel = 4 * voxel,
                             domain = box({ -1.2, -1, -0.5 }, { 1.6, 1, 0.5 }),
                                 refine = b.select { p.x + 0.6, 1, 0 } }
    step(water, 12)
    cases.check("texture_slip_across_levels_m", statistics(b.abs(water:fluid_texture {}.z - p.z),
        { bounds = { { -1.1, -0.01, -0.4 }, { 1.5, 0.01, 0.4 } }, count = 20000 }).max, 0, voxel / 10)
end)

-- A region with nothing in it follows its sea on every level, and as it moves.
cases.add("guided", function()
    local voxel, sea = pick(0.1, 0.05), b.ocean { wind_speed = 5, fetch = 5e3 }
    local region = tools.carry(b.box { size = { 12, 6, 6 } }, { 1, 0, 0 })
    local water = b.liquid { guide = sea, domain = region, voxel = voxel, max_voxel = 4 * voxel, depth = 2,
        edge = 1.6,
                             refine = voxel * b.max(b.abs(p.x + 1), 1) }
    step(water, pick(48, 120))
    local sum, count = 0, 0
    for x = -3, 4, 0.1 do
        for z = -1, 1, 0.5 do
            local at = x + time()
            sum = sum + (tools.height(water.composite, at, z, -1, 1) - tools.height(sea, at, z, -1, 1)) ^ 2
            count = count + 1
        end
    end
    cases.check("rms_from_the_sea_m", math.sqrt(sum / count), 0, voxel)
end)

-- A finer liquid is guided by a part of a coarser one, and keeps the shape and timing of its wave.
cases.add("guided_by_a_draft", function()
    local voxel = pick(0.025, 0.0125)
    local wave = (level(0) - 0.12 * b.cos(math.pi / 2 * p.x)):with_channel("dye", 0.7)
    local draft = b.liquid { initial = wave, domain = box({ 0, -1, -1 }, { 4, 1, 1 }), voxel = 4 * voxel,
                             max_voxel = 8 * voxel, attributes = { "dye" } }
    local fine = b.liquid { draft = draft, domain = box({ 1, -2, -0.7 }, { 3, 1, 0.7 }), voxel = voxel,
                            edge = 0.3, attributes = { "dye" } }
    local worst = 0
    for _ = 1, 6 do
        step(fine, 6)
        for x = 1.4, 2.6, 0.1 do
            worst = math.max(worst, math.abs(tools.height(fine.composite, x, 0, -0.5, 0.5)
                - tools.height(draft, x, 0, -0.5, 0.5)))
        end
    end
    cases.check("furthest_from_its_draft_m", worst, 0, voxel)
    cases.check("dye_from_its_draft", sample(fine:channel "dye", { 2, -0.1, 0 }), 0.7, 0.01)
end)

local splash = [[
local crate = b.rigid_body { b.box { size = 0.25, center = { 0.05, 0.3, 0 } }, velocity = { 0, -3, 0 } }
local water = b.liquid { initial = b.plane {}, domain = b.box { size = { 4, 2, 1 } }, voxel = 0.04,
    max_voxel = 0.16,
    refine = b.lively { voxel = 0.04 }, tolerance = 1e-6, bodies = { crate },
    states = { b.spray_state { speed = 0.8 }, b.whitewater { feature_size = 0.02 } } }
return { surface = water, spray = water.spray, bubbles = water.bubbles }
]]

cases.add("resume", function()
    cases.check_that("levels_resume_to_the_same_bits", runs.resumes(runs.write_graph("resume", splash), 12))
end)

cases.add("partitions", function()
    local graph, tables = runs.write_graph("partitions", splash), {}
    local sim = "brine sim %s --cache partitions/%s --frame %d --partitions %d --stats partitions/stats.csv"
    for count = 1, 3 do
        runs.must(sim:format(graph, count, 8, count))
        tables[count] = runs.read_table "partitions/stats.csv"
    end
    for count = 2, 3 do
        cases.check_share(count .. "_partitions_kinetic_energy", tables[count][3].kinetic_energy,
            tables[1][3].kinetic_energy, 0.001)
        cases.check_share(count .. "_partitions_volume", tables[count][8].volume, tables[1][8].volume, 0.001)
    end
    runs.must(sim:format(graph, "broken", 4, 2))
    runs.must(sim:format(graph, "broken", 8, 2))
    cases.check_that("2_partitions_resume_to_the_same_bits",
        runs.checksums "partitions/broken" == runs.checksums "partitions/2")
end)
