-- The liquid against theory and experiment.
local cases = require "cases"
local tools = require "tools"

local box, level, pick = tools.box, tools.level, cases.pick
local g, fps, p = 9.81, 24, b.position()

cases.add("still_pool", function()
    local voxel, depth = pick(1 / 32, 1 / 64), 0.513
    local pool = b.liquid { initial = level(depth), domain = box({ 0, 0, 0 }, { 1, 1, 1 }), voxel = voxel,
                            collider = b.sphere { center = { 0.5, 0.4, 0.5 }, radius = 0.2 } }
    local last = step(pool, pick(24, 120))
    cases.check("still_pool_speed_share_of_wave_speed", last.top_speed / math.sqrt(g * depth), 0, 0.005)
    cases.check("still_pool_level", tools.height(pool, 0.2, 0.2, 0.3, 0.7), depth, voxel / 20)
    cases.check_share("hydrostatic_pressure", sample(pool.pressure, { 0.2, 0.1, 0.2 }),
        1000 * g * (depth - 0.1), 0.01)
end)

cases.add("slosh", function()
    local voxel, curves = pick(1 / 24, 1 / 64), {}
    local tanh = (math.exp(math.pi) - 1) / (math.exp(math.pi) + 1) -- of pi h / L
    local period = 2 * math.pi / math.sqrt(math.pi * g * tanh)
    for index, transfer in ipairs(pick({ "apic" }, { "apic", "flip", "polypic" })) do
        local tank = b.liquid { initial = level(0.5) - 0.02 * b.cos(math.pi * p.x), transfer = transfer,
                                domain = box({ 0, 0, 0 }, { 1, 1, 4 * voxel }), voxel = voxel }
        curves[index] = { name = transfer }
        step(tank, pick(48, 144))
        for number = 1, frame() do
            frame(number)
            local rise = tools.height(tank, 0.1, 2 * voxel, 0.4, 0.6) -
                tools.height(tank, 0.9, 2 * voxel, 0.4, 0.6)
            curves[index][number] = { time(), rise / 2 }
        end
        cases.check_share("slosh_period_" .. transfer, cases.period(curves[index], 0), period, 0.03)
        frame(1)
    end
    local theory = { name = "theory", dots = true }
    for index = 0, 40 do
        theory[index + 1] = { index * period / 8,
            0.02 * math.cos(0.1 * math.pi) * math.cos(index * math.pi / 4) }
    end
    table.insert(curves, theory)
    cases.plot("slosh", "Sloshing in a tank 1 m long and 0.5 m deep", "time (s)", "rise (m)", curves)
end)

-- Martin and Moyce 1952, table 2: t sqrt(2g / a), and the front over a.
local measured_front = {
    name = "1952", dots = true,
    { 0.41, 1.11 }, { 0.84, 1.22 }, { 1.19, 1.44 }, { 1.43, 1.67 }, { 1.63, 1.89 }, { 1.83, 2.11 },
    { 1.98, 2.33 }, { 2.20, 2.56 }, { 2.51, 3.00 }, { 2.83, 3.44 }, { 3.11, 3.89 }, { 3.33, 4.11 },
}

-- With no viscosity or surface tension only the shape matters, so the column is 1 m wide. The
-- experiment's gate took an unknown time to lift, so it is the front's speed that is compared.
cases.add("dam_break", function()
    local voxel = pick(1 / 16, 1 / 40)
    local dam = b.liquid { initial = box({ -1, -1, -1 }, { 1, 2, 1 }), voxel = voxel,
                           domain = box({ 0, 0, 0 }, { 6, 3, 6 * voxel }) }
    step(dam, 19)
    local function front(scaled_time)
        time(scaled_time / math.sqrt(2 * g))
        return 6 - raycast(dam, { 6, voxel / 2, 3 * voxel }, { -1, 0, 0 }).distance
    end
    local first, last, curve = measured_front[3], measured_front[#measured_front], { name = "Brine" }
    cases.check_share("dam_break_front_speed", (front(last[1]) - front(first[1])) / (last[1] - first[1]),
        (last[2] - first[2]) / (last[1] - first[1]), 0.1)
    for index = 0, pick(-1, 32) do
        curve[index + 1] = { index / 10, front(index / 10) }
    end
    cases.plot("dam_break", "A dam break's front, against Martin and Moyce", "t sqrt(2g/a)",
        "front/a", { curve, measured_front })
end)

-- A long slug falls between two walls. Its middle does not feel the ends.
cases.add("poiseuille", function()
    local gap, viscosity, cells = 0.01, 1e-3, pick(8, 16)
    local slug = b.liquid { initial = box({ -1, -0.04, -0.035 }, { 1, 0.04, 0.035 }), voxel = gap / cells,
                            domain = box({ 0, -1, -1 }, { gap, 1, 1 }), viscosity = viscosity }
    step(slug, 2)
    local curve, theory = { name = "Brine" }, { name = "theory", dots = true }
    for index = 1, cells do
        local x = gap * (index - 0.5) / cells
        curve[index] = { 1000 * x, -sample(slug.velocity, { x, -0.008, 0 })[2] }
        theory[index] = { 1000 * x, g * x * (gap - x) / (2 * viscosity) }
    end
    cases.check_share("poiseuille_peak_speed", curve[cells // 2][2], g * gap ^ 2 / (8 * viscosity), 0.05)
    cases.plot("poiseuille", "Falling between walls 10 mm apart", "x (mm)", "m/s", { curve, theory })
end)

local radius, tension = 0.002, 0.072

cases.add("laplace", function()
    local drop = b.liquid { initial = b.sphere { radius = radius }, voxel = radius / pick(6, 12), gravity = 0,
                            surface_tension = tension / tools.slowly ^ 2 }
    step(drop, 24)
    cases.check_share("laplace_pressure", sample(drop.pressure, { 0, 0, 0 }) * tools.slowly ^ 2,
        2 * tension / radius, 0.05)
end)

cases.add("rayleigh", function()
    local stretched = b.sphere { radius = radius }:transform { scale = { 1.1, 1.1 ^ -0.5, 1.1 ^ -0.5 } }
    local drop = b.liquid { initial = stretched, voxel = radius / pick(6, 12), gravity = 0,
                            surface_tension = tension / tools.slowly ^ 2 }
    local curve, far = { name = "Brine" }, 1.5 * radius
    step(drop, pick(80, 190))
    for number = 1, frame() do
        frame(number)
        local long = tools.crossing(drop, { 0, 0, 0 }, { far, 0, 0 })
        curve[number] = { 1000 * time() / tools.slowly,
            long / tools.crossing(drop, { 0, 0, 0 }, { 0, far, 0 }) }
    end
    cases.check_share("rayleigh_period", cases.period(curve, 1) / 1000,
        2 * math.pi * math.sqrt(1000 * radius ^ 3 / (8 * tension)), 0.1)
    cases.plot("rayleigh", "A 2 mm drop's oscillation", "time (ms)", "aspect", { curve })
end)

-- A weightless drop is a cap of a sphere, whose angle follows from its height and its volume.
cases.add("sessile", function()
    for _, angle in ipairs(pick({ 60 }, { 45, 60, 120, 135 })) do
        local voxel = radius / pick(6, 10)
        local drop = b.liquid { initial = b.sphere { radius = radius }, collider = level(0), voxel = voxel,
                                gravity = 0, contact_angle = angle, surface_tension = tension / 100,
                                viscosity = 2e-6, max_substeps = 200 }
        frame(1)
        step(drop, pick(14, 24))
        local middle, far = statistics(drop.particles).attributes.position, 3 * radius -- it may have drifted
        local height = tools.height(drop, middle.x.mean, middle.z.mean, voxel, far)
        local volume = tools.volume(drop, { -far, 0, -far }, { far, far, far })
        local base = math.sqrt(2 * volume / (math.pi * height) - height ^ 2 / 3)
        cases.check("sessile_angle_" .. angle, math.deg(2 * math.atan(height / base)), angle, 10)
    end
end)

-- A pull to the centre holds the ball together, and one to the axis keeps it round.
cases.add("rotation", function()
    local rate = 1
    local ball = b.sphere { radius = 1 }:with_channel("velocity", b.cross({ 0, rate, 0 }, p))
    for _, kind in ipairs { { "apic", 0 }, { "polypic", 0 }, { "apic", 10 } } do
        local spun = b.liquid { initial = ball, voxel = pick(1 / 6, 1 / 12), gravity = 0, narrow_band = false,
                                force = -10 * p - rate ^ 2 * b.vector(p.x, 0, p.z), min_substeps = 4,
                                transfer = kind[1], viscosity = kind[2] }
        frame(1)
        step(spun, pick(24, 72))
        local points = spun.particles:set_attribute("momentum", b.cross(p, b.attribute "velocity").y)
            :set_attribute("inertia", p.x * p.x + p.z * p.z)
        local found = statistics(points).attributes
        cases.check_share(("rotation_rate_%s%s"):format(kind[1], kind[2] > 0 and "_viscous" or ""),
            found.momentum.mean / found.inertia.mean, rate, 0.05)
    end
end)

cases.add("drifting_box", function()
    local thrown = b.buoyancy { b.box { size = 0.3, center = { 0, 30, 0 } }, level(0),
        velocity = { 1.5, 0, 1 } }
    cases.check_share("thrown_box_distance", step(thrown, 2 * fps).translate_z, 2, 1e-3)
    for name, course in pairs { adrift = false, held = { 0, 0, 0 } } do
        frame(1)
        local raft = b.buoyancy { b.box { size = { 2, 0.2, 2 } },
                                  level(0):with_channel("velocity", { 2, 0, 0 }),
                                  course = course or nil, voxel = 0.05 }
        -- Its drag is 2/s, so it falls behind the water by half a second.
        cases.check("box_" .. name .. "_distance", step(raft, 4 * fps).translate_x, course and 0 or 7, 0.1)
    end
end)

cases.add("floating_box", function()
    for _, density in ipairs { 200, 850 } do
        local raft = b.box { size = { 3, 0.8, 2 }, center = { 0, 0.3, 0 } }
        frame(1)
        local last = step(b.buoyancy { raft, level(0), density = density, voxel = pick(0.2, 0.05) }, 10 * fps)
        cases.check_share("floating_box_draft_" .. density, 0.1 - last.translate_y, 0.8 * density / 1000,
            0.02)
    end
end)
