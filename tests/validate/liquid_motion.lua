-- Steady motion changes nothing, and waves keep their energy.
local cases = require "cases"
local tools = require "tools"

local box, level, pick, carry = tools.box, tools.level, cases.pick, tools.carry
local g, p = 9.81, b.position()

-- The RMS speed of the liquid about its mean velocity.
local function stirring(row)
    local mass = 1000 * row.volume
    local mean = tools.length { row.momentum_x, row.momentum_y, row.momentum_z } / mass
    return math.sqrt(math.max(2 * row.kinetic_energy / mass - mean ^ 2, 0))
end

cases.add("carried_cup", function()
    local voxel, inside = 0.02, b.cylinder { radius = 0.15, height = 1, center = { 0, 0.5, 0 } }
    for _, kind in ipairs(pick({ { 1.5, 0.005 } }, { { 1, 0.06 }, { 1.5, 0.005 }, { 6, 0.06 } })) do
        local speed, wall = kind[1], kind[2]
        local velocity = { 0.8 * speed, 0, -0.6 * speed }
        local cup = b.cylinder { radius = 0.15 + wall, height = 0.3 + wall,
                                 center = { 0, 0.15 - wall / 2, 0 } }
        local water = b.liquid { initial = carry(inside & level(0.2), velocity), voxel = voxel,
                                 collider = carry(cup - inside, velocity) }
        frame(1)
        local last, lowest, highest = step(water, pick(36, 72)), 1, 0
        for index = 0, 24 do
            local x = velocity[1] * time() + index % 5 / 20 - 0.1
            local z = velocity[3] * time() + index // 5 / 20 - 0.1
            local height = tools.height(water, x, z, 0.1, 0.3)
            lowest, highest = math.min(lowest, height), math.max(highest, height)
        end
        cases.check(("cup_at_%g_m/s_waves_voxels"):format(speed), (highest - lowest) / 2 / voxel, 0, 0.2)
        cases.check(("cup_at_%g_m/s_stirring_m/s"):format(speed), stirring(last), 0, 0.02)
    end
end)

cases.add("current", function()
    local voxel, worst = pick(0.1, 0.05), 0
    local sea = b.plane {}:with_channel("velocity", { 1.6 * voxel / 0.05, 0, 0 })
    local water = b.liquid { initial = sea + 0.02 * voxel * b.noise { size = 4 * voxel }, guide = sea,
                             voxel = voxel,
                             domain = b.box { size = { pick(8, 6), 3, 24 * voxel } }, edge = 8 * voxel }
    step(water, pick(36, 120))
    for index = -20, 20 do
        worst = math.max(worst, math.abs(tools.height(water, index / 10, 0, -0.5, 0.5)))
    end
    cases.check("ripples_on_a_current_voxels", worst / voxel, 0, 0.05)
end)

-- The crater's depth and the crown's height, and later the jet's, along a line through the middle.
cases.add("carried_splash", function()
    local voxel, profiles = pick(0.05, 0.025), {}
    local tank = box({ -0.8, -0.5, -0.8 }, { 0.8, 2, 0.8 })
    local drop = b.sphere { radius = 0.15, center = { 0, 0.2, 0 } }:with_channel("velocity", { 0, -1.5, 0 })
    for index, speed in ipairs(pick({ 0, 5 }, { 0, 1, 5, 15 })) do
        local velocity = { speed, 0, 0 }
        local water = b.liquid { initial = carry(level(0) | drop, velocity), domain = carry(tank, velocity),
                                 voxel = voxel }
        local worst = 0
        profiles[index] = { name = speed .. " m/s" }
        for _, number in ipairs { 7, 13 } do
            frame(number)
            for across = -14, 14 do
                local height = tools.height(water, speed * time() + across / 20, 0, -0.45, 1)
                table.insert(profiles[index], { across / 20 + (number - 7) / 3, height })
                local still = profiles[1][#profiles[index]][2]
                frame(number)
                worst = math.max(worst, math.abs(sample(water, { speed * time() + across / 20, still, 0 })))
            end
        end
        cases.check(("splash_at_%g_m/s_distance_voxels"):format(speed), worst / voxel, 0, 1)
    end
    cases.plot("carried_splash", "One splash after 0.25 and 0.5 s, at rest and carried", "x (m)", "y (m)",
        profiles)
end)

cases.add("free_fall", function()
    local blob = b.liquid { initial = b.sphere { radius = 0.2 }, voxel = 0.04 }
    local start, last = statistics(blob.particles).attributes, step(blob, 8)
    local found = statistics(blob.particles).attributes
    cases.check("free_fall_drop_m", start.position.y.mean - found.position.y.mean, g * time() ^ 2 / 2, 0.008)
    cases.check_share("free_fall_particle_speed", -found.velocity.y.mean, g * time(), 0.005)
    cases.check_share("free_fall_grid_speed", -last.momentum_y / (1000 * last.volume), g * time(), 0.005)
end)

cases.add("weightless_drop", function()
    local radius = 0.002
    local stretched = b.sphere { radius = radius }
        :transform { scale = { 1.15, 0.9, 0.966 }, rotate = { 10, 20, 30 }, translate = { 1e-4, 0.7e-4, 0 } }
    local drop = b.liquid { initial = stretched, voxel = radius / 6, gravity = 0,
                            surface_tension = 0.072 / 100 }
    step(drop, 48)
    local middle = statistics(drop.particles).attributes.position
    cases.check("weightless_drop_drift_voxels",
        tools.length { middle.x.mean - 1e-4, middle.y.mean - 0.7e-4, middle.z.mean } / (radius / 6), 0, 0.5)
end)

-- Inviscid water neither loses nor gains. A period's mean kinetic energy is half of a wave's whole.
local function check_energy(name, tolerance, water)
    local frames, sums = 19, { 0, 0, 0, 0 } -- the period of a wave 1 m long
    frame(1)
    for number = 0, #sums * frames - 1 do
        sums[number // frames + 1] = sums[number // frames + 1] + step(water).kinetic_energy
    end
    cases.check(name .. "_energy_gained_in_a_period", (sums[4] / sums[1]) ^ (1 / 3) - 1, 0, tolerance)
end

local k, steepness = 2 * math.pi, 0.3

cases.add("standing_wave", function()
    for _, cells in ipairs(pick({ 16 }, { 16, 32 })) do
        check_energy("standing_wave_of_" .. cells, 0.02, b.liquid {
            initial = level(0.5) - steepness / k * b.cos(k * p.x), voxel = 1 / cells,
            domain = box({ 0, 0, 0 }, { 1, 1, 4 / cells }) })
    end
end)

-- A group of deep waves, which meets no wall.
cases.add("travelling_wave", function()
    local height = steepness / k * b.exp(-((p.x - 3) / 1.2) ^ 2)
    local speed = height * math.sqrt(g * k) * b.exp(k * b.min(p.y - 0.5, 0.1))
    local group = (level(0.5) - height * b.cos(k * p.x))
        :with_channel("velocity", speed * b.vector(b.cos(k * p.x), b.sin(k * p.x), 0))
    for _, cells in ipairs(pick({ 16 }, { 16, 32 })) do
        check_energy("travelling_wave_of_" .. cells, 0.05, b.liquid {
            initial = group, voxel = 1 / cells, domain = box({ 0, 0, 0 }, { 9, 1, 4 / cells }) })
    end
end)

-- Nothing drives it, so however rough it gets, its energy can only fall.
cases.add("rough_water", function()
    local water = b.liquid { initial = box({ 1.992, -1, -1 }, { 4, 0.55, 2 }), voxel = pick(0.04, 0.02),
        domain = box({ 0, 0, 0 }, { 3.22, 2, 0.4 }), collider = box({ 0.663, -1, 0.15 },
            { 0.824, 0.161, 0.35 }) }
    local first, least, rise = nil, math.huge, 0
    for _ = 1, 72 do
        local row = step(water)
        local energy = (row.kinetic_energy + row.potential_energy) / row.volume
        first, least = first or energy, math.min(least, energy)
        rise = math.max(rise, (energy - least) / first)
    end
    cases.check("greatest_rise_in_a_dam_break's_energy", rise, 0, 0.02)
end)

-- The tank of Kleefsman et al., 2005, up to its plane of symmetry. A gauge reads the mean depth across it,
-- behind the gate and before the box.
local function read_gauges(voxel, frames)
    local water = b.liquid { initial = box({ 1.992, -1, -1 }, { 4, 0.55, 2 }), voxel = voxel,
        domain = box({ 0, 0, 0 }, { 3.22, 2, 0.5 }),
        collider = box({ 0.663, -1, 0.3 }, { 0.824, 0.161, 0.7 }) }
    local record = { name = voxel .. " m" }
    for gauge, x in ipairs { 2.64, 1 } do
        for number = 1, frames, 2 do
            frame(number)
            local slab = statistics(water,
                { bounds = { { x - 0.1, 0, 0 }, { x + 0.1, 1, 0.5 } }, count = 1e5 })
            table.insert(record, { time() + (gauge - 1) * frames / 24, slab.volume / 0.1 })
        end
    end
    return record
end

local function distance(one, other)
    local sum = 0
    for index, point in ipairs(one) do
        sum = sum + (point[2] - other[index][2]) ^ 2
    end
    return math.sqrt(sum / #one)
end

-- After 1.25 s the water that has climbed the end wall plunges, and lands further off as voxels shrink.
cases.add("dam_on_an_obstacle", function()
    local voxels, early = pick({ 0.16, 0.08, 0.04 }, { 0.08, 0.04, 0.02, 0.01 }), {}
    for index, voxel in ipairs(voxels) do
        early[index] = read_gauges(voxel, 30)
    end
    cases.check("gauges_rms_change_before_the_plunge_at_the_last_halving_m",
        distance(early[#early - 1], early[#early]), 0, distance(early[1], early[2]) / 2)
    if not cases.quick then
        local whole = { read_gauges(0.08, 96), read_gauges(0.04, 96), read_gauges(0.02, 96) }
        -- A tenth of the dam.
        cases.check("gauges_rms_change_over_4_s_m", distance(whole[2], whole[3]), 0, 0.055)
        cases.plot("obstacle", "A dam break on a box: one gauge, and then the other", "time (s)", "depth (m)",
            whole)
    end
end)
