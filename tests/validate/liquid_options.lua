-- A liquid's friction, seed and tracers, and slow motion.
local b = require "brine"
local cases = require "cases"
local runs = require "runs"

-- A layer of depth h that slides at U loses f U² / h of its speed each second, at first.
cases.add("friction", function()
    local depth, speed, friction = 0.2, 2, 0.02
    for _, floor in ipairs { 0, 0.013 } do
        local function mean_speed(coefficient)
            local water = b.liquid {
                initial = b.box { size = { 1, depth, 1 }, center = { 0, floor + depth / 2, 0 } }
                    :with_channel("velocity", { speed, 0, 0 }),
                collider = b.plane { center = { 0, floor, 0 } }, gravity = 0, voxel = 0.04,
                    friction = coefficient }
            frame(1)
            local last = step(water, 2)
            return last.momentum_x / (1000 * last.volume)
        end
        local lost = mean_speed(0) - mean_speed(friction)
        cases.check_share(("friction_speed_lost_over_a_floor_at_%g"):format(floor), lost,
            friction * speed ^ 2 / depth * time(), 0.2)
    end
end)

-- A rigid spin's vorticity is twice its rate.
cases.add("age_and_vorticity", function()
    local p = b.position()
    local ball = b.liquid { initial = b.sphere { radius = 0.3 }:with_channel("velocity",
        b.vector(p.z, 0, -p.x)),
                            gravity = 0, voxel = 0.04, attributes = { "age", "vorticity:vec3" } }
    step(ball, 3)
    local found = statistics(ball.particles).attributes
    cases.check("youngest_particle_s", found.age.min, time(), 1e-5)
    cases.check("oldest_particle_s", found.age.max, time(), 1e-5)
    cases.check_share("vorticity_of_a_spin", found.vorticity.y.mean, 2, 0.1)
    local jet = b.liquid { emitter = b.sphere { radius = 0.1 }:with_channel("velocity", { 2, 0, 0 }),
        gravity = 0,
                           voxel = 0.025, attributes = "age" }
    frame(1)
    step(jet, 12)
    local halfway = jet.particles:cull { where = b.abs(p.x - 0.6) - 0.05 }
    cases.check_share("age_half_a_metre_down_a_jet_s", statistics(halfway).attributes.age.mean, 0.25, 0.2)
end)

cases.add("seed", function()
    local middles = {}
    for seed = 0, 1 do
        local ball = b.liquid { initial = b.sphere { radius = 0.2 }, voxel = 0.04, seed = seed }
        middles[seed] = statistics(ball.particles).attributes.position.x.mean
        cases.check("seeded_middle_m", middles[seed], 0, 0.002)
    end
    cases.check_that("seeds_differ", middles[0] ~= middles[1])
end)

cases.add("slow_motion", function()
    local graph = runs.write_graph("slow", [[return { settings = { time_scale = 0.25 },
        water = b.liquid { initial = b.sphere { radius = 0.2 }, voxel = 0.04 } }]])
    runs.must(("brine sim %s --frames 1-13 --stats slow/stats.csv"):format(graph))
    local last = runs.read_table "slow/stats.csv"[13]
    cases.check_share("slow_motion_fall_speed", -last.momentum_y / (1000 * last.volume), 9.81 * 12 / 24 / 4,
        0.005)
end)
