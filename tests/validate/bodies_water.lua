-- What water does to rigid bodies, against theory and measurement.
local cases = require "cases"
local tools = require "tools"

local box, level, pick, body_at = tools.box, tools.level, cases.pick, tools.body_at
local g = 9.81

local function height(row)
    return row.position[2]
end

local function tank(side, depth, options)
    options.initial = options.initial or level(0)
    options.domain = box({ -side / 2, -depth, -side / 2 }, { side / 2, 1, side / 2 })
    frame(1)
    return b.liquid(options)
end

-- Kramer et al., Highly Accurate Experimental Heave Decay Tests with a Floating Sphere, 2021.
cases.add("heaving_sphere", function()
    local drop = 0.03
    local ball = b.rigid_body { b.sphere { radius = 0.15, center = { 0, drop, 0 } }, mass = 7.056 }
    local water = tank(pick(2.1, 2.8), 0.9, { voxel = pick(0.03, 0.0175), density = 998.2, bodies = { ball },
                                               min_substeps = 2 })
    local curve = tools.track(water:motion(ball), 1, 33, 1 / 16, function(row) return height(row) / drop end)
    local turns = {}
    for index = 9, #curve - 1 do
        local before, own, after = curve[index - 1][2], curve[index][2], curve[index + 1][2]
        turns[#turns + 1] = (own - before) * (after - own) < 0 and curve[index] or nil
    end
    local measured = { { 0.39, -0.85 }, { 0.768, 0.63 }, { 1.15, -0.455 }, name = "measured", dots = true }
    for index, turn in ipairs(measured) do
        cases.check_share(("heave_turn_%d_s"):format(index), turns[index][1], turn[1], 0.03)
        cases.check(("heave_turn_%d_height"):format(index), turns[index][2], turn[2], 0.06)
    end
    curve.name = "Brine"
    cases.plot("heaving_sphere", "A sphere that is released 30 mm above its rest", "s", "height / 30 mm",
        { curve, measured })
end)

-- Its added mass is half that of the water that it displaces.
cases.add("submerged_sphere", function()
    for _, density in ipairs { 0.1, 0.5, 3 } do
        local ball = b.rigid_body { b.sphere { radius = 0.15, center = { 0.004, -0.6, 0.007 } },
                                    density = 1000 * density }
        local water = tank(1.2, 1.2, { voxel = pick(0.03, 0.015), bodies = { ball }, min_substeps = 2 })
        cases.check_share(("first_acceleration_at_density_%g"):format(density),
            24 * body_at(water:motion(ball), 2).velocity[2], g * (1 - density) / (density + 0.5), 0.05)
    end
end)

-- The bottoms lie differently among the cells. Each starts a little off, and its mean is taken.
cases.add("drafts", function()
    local voxel, side = pick(0.03, 0.02), 1
    local function draft_of(shape, bottom, density, volume)
        local body = b.rigid_body { shape, density = 1000 * density }
        local water = tank(side, 0.5, { voxel = voxel, bodies = { body }, force = -4 * b.state "velocity" })
        local rise = tools.mean(tools.track(water:motion(body), 49, 96, 1, height)) -
            height(body_at(water:motion(body), 1))
        frame(96)
        local surface = 0
        for _, x in ipairs { -0.42, 0.42 } do
            surface = surface + tools.height(water, x, 0.42, -0.2, 0.2) / 2
        end
        return surface - (bottom + rise), volume
    end
    for _, density in ipairs(pick({ 0.43 }, { 0.15, 0.43, 0.7, 0.9 })) do
        local bottom = 0.006 - 0.2 * density
        cases.check_share(("draft_of_a_slab_at_density_%g"):format(density),
            draft_of(box({ -0.25, bottom, -0.25 }, { 0.25, bottom + 0.2, 0.25 }), bottom, density),
            0.2 * density, 0.02)
    end
    for _, draft in ipairs(pick({ 0.12 }, { 0.12, 0.27 })) do
        local density = draft ^ 2 * (3 * 0.2 - draft) / (4 * 0.2 ^ 3)
        cases.check_share(("draft_of_a_sphere_at_density_%.2f"):format(density),
            draft_of(b.sphere { radius = 0.2, center = { 0, 0.205 - draft, 0 } }, 0.005 - draft, density),
                draft, 0.02)
    end
end)

-- Face up below a density of 0.211, and corner up at 0.5. Each starts between the two.
cases.add("square_bar", function()
    for density, expected in pairs { [0.12] = 0, [0.5] = 45 } do
        local bar = b.rigid_body { b.box { size = { 0.24, 0.24, 0.7 } }
            :transform { rotate = { 0, 0, 20 }, translate = { 0, 0.24 * (0.5 - density), 0 } },
                density = 1000 * density }
        local water = tank(1.1, 0.4, { voxel = pick(0.03, 0.02), bodies = { bar },
            force = -2 * b.state "velocity" })
        local roll = tools.track(water:motion(bar), 121, 168, 1, function(row)
            return 20 + math.deg(math.atan(row.axis_x[2], row.axis_y[2]))
        end)
        cases.check(("square_bar_roll_at_density_%g"):format(density), tools.mean(roll), expected, 3)
    end
end)

-- The light one is let go near the floor, and the heavy one high above. The total's own error is about
-- that of a hundredth of a voxel in the pool's level.
cases.add("energy", function()
    for density, start in pairs { [0.02] = -0.4, [20] = 0.6 } do
        local crate = b.rigid_body { b.box { size = 0.3 }
            :transform { rotate = { 20, 10, 30 }, translate = { 0, start, 0 } },
                                     density = 1000 * density }
        local water = tank(1, 0.7, { voxel = 0.025, bodies = { crate } })
        local curve, lowest, growth = { name = "total" }, math.huge, 0
        for at = 1, pick(73, 241) do
            local now = step(water, at == 1 and 0 or 1)
            local total = now.kinetic_energy + now.potential_energy + now.body_kinetic_energy
                + now.body_potential_energy
            curve[at], lowest = { (at - 1) / 24, total }, math.min(lowest, total)
            growth = math.max(growth, total - lowest)
        end
        cases.check(("share_of_energy_regained_at_density_%g"):format(density),
            growth / (curve[1][2] - lowest), 0, 0.02)
        cases.plot("energy_" .. density, "The energy of a crate and its pool", "s", "J", { curve })
    end
end)

-- With no gravity and no walls, a ball is shot into a drop, or through one from inside.
cases.add("momentum", function()
    local shots = pick({ { "into", -0.53, 3 } },
        { { "into", -0.53, 3 }, { "through", -0.1, 0.1 }, { "through", -0.1, 0.5 }, { "through", -0.1, 3 } })
    for _, shot in ipairs(shots) do
        local way, start, density = table.unpack(shot)
        local ball = b.rigid_body { b.sphere { radius = 0.15, center = { start, 0.05, 0 } },
            density = 1000 * density,
                                     velocity = { way == "into" and 1 or 0.5, 0, 0 } }
        local water = b.liquid { initial = b.sphere { radius = way == "into" and 0.35 or 0.45 }, gravity = 0,
                                 voxel = pick(0.02, 0.015), bodies = { ball }, min_substeps = 8 }
        frame(1)
        local first, last = step(water, 0), step(water, 12)
        local name, total = ("%s_a_drop_at_density_%g"):format(way, density),
            first.momentum_x + first.body_momentum_x
        cases.check_share("momentum_" .. name, last.momentum_x + last.body_momentum_x, total, 0.01)
        cases.check_that("water_has_momentum_" .. name, last.momentum_x > 0.1 * total)
    end
end)

-- The grid pads a plank to two voxels, which must not float it.
cases.add("thin_plates", function()
    local voxel = 0.03
    for _, density in ipairs { 0.5, 2 } do
        local plank = b.rigid_body { b.box { size = { 0.4, 0.02, 0.3 } }, density = 1000 * density }
        local water = tank(0.9, 0.4, { voxel = voxel, bodies = { plank }, force = -2 * b.state "velocity" })
        cases.check(("plank_height_at_density_%g"):format(density), height(body_at(water:motion(plank), 96)),
            density < 1 and 0 or -0.39, 0.3 * voxel)
    end
end)

-- A bottom or a deck that is within a part of a cell of the waterline, wherever that lies among the cells.
-- The limit is the energy of waves a tenth of a voxel high.
cases.add("still_afloat", function()
    local voxel = 0.06
    for name, slab in pairs { foam = { 0.25, 0.02 }, veneer = { 0.005, 0.5 }, plank = { 0.08, 0.5 },
        ice = { 0.15, 0.9 } } do
        local thickness, density, most = slab[1], slab[2], 0
        for _, y in ipairs(pick({ 0.01, 0.04 }, { 0, 0.01, 0.027, 0.04, 0.05 })) do
            local body = b.rigid_body { b.box { size = { 0.6, thickness, 0.5 },
                center = { 0, y + thickness * (0.5 - density), 0 } },
                                        density = 1000 * density }
            local water = tank(1.4, 0.5, { initial = level(y), voxel = voxel, bodies = { body } })
            for _ = 1, pick(3, 10) do
                most = math.max(most, step(water, 24).kinetic_energy)
            end
        end
        cases.check(name .. "_stirs_still_water_J", most, 0, 1000 * g * 1.4 ^ 2 * (voxel / 10) ^ 2 / 8)
    end
end)

cases.add("syrup", function()
    local crate = b.rigid_body { box({ -0.2, 0.15, -0.2 }, { 0.2, 0.45, 0.2 }) }
    local motion = tank(1.2, 0.4, { voxel = 0.07, viscosity = 10, bodies = { crate } }):motion(crate)
    cases.check("crate_lands_on_syrup_m", height(body_at(motion, 12)) - 0.15, 0, 0.035)
end)

-- It floats on the air in it.
cases.add("open_boat", function()
    local voxel, length, side, beam = pick(0.03, 0.02), 0.6, 0.24, 0.4
    local mass, low, high = 20, { -length / 2, 0.01, -beam / 2 }, { length / 2, 0.01 + side, beam / 2 }
    local planked = box(low, high) - box({ low[1] + 0.012, 0.022, low[3] + 0.012 },
        { high[1] - 0.012, 1, high[3] - 0.012 })
    local hulls = { sheet = tools.tray(low, high), planked = planked,
                    holed = planked - b.cylinder { radius = 0.13, height = 0.1 } }
    for name, hull in pairs(hulls) do
        local boat = b.rigid_body { hull, mass = mass, thickness = 1e-4 }
        local water = tank(1.2, 0.6, { voxel = voxel, bodies = { boat }, force = -2 * b.state "velocity" })
        local motion, last = water:motion(boat), pick(96, 144)
        local keel = tools.mean(tools.track(motion, last - 23, last, 1, height)) - height(body_at(motion, 1))
            + low[2]
        frame(last)
        if name == "holed" then
            cases.check("holed_boat_keel_m", keel, -0.6, voxel)
        else
            cases.check("draft_of_a_" .. name .. "_boat_m", tools.height(water, 0.5, 0.5, -0.2, 0.2) - keel,
                mass / (1000 * length * beam), 0.3 * voxel)
        end
    end
end)

-- No cell is open under them, or between them and the wall.
cases.add("seepage", function()
    local flooded = b.rigid_body { box({ -0.1, -0.6, -0.1 }, { 0.14, -0.42, 0.14 }), density = 600 }
    local cornered = b.rigid_body { box({ -0.5, -0.6, -0.5 }, { -0.26, -0.42, -0.26 }), density = 600 }
    local stone = b.rigid_body { box({ 0.2, -0.6, 0.2 }, { 0.44, -0.42, 0.44 }), density = 1300 }
    local water = tank(1, 0.6, { voxel = 0.03, bodies = { flooded, cornered, stone } })
    cases.check("crate_rises_from_the_floor_m", height(body_at(water:motion(flooded), 72)), -0.02, 0.08)
    cases.check("crate_rises_from_a_corner_m", height(body_at(water:motion(cornered), 72)), -0.02, 0.08)
    cases.check("stone_stays_on_the_floor_m", height(body_at(water:motion(stone), 72)), -0.51, 0.003)
end)

-- A body that the floor holds must not pump the water, however little it weighs beside that.
cases.add("at_rest", function()
    local stone = b.rigid_body { b.sphere { radius = 0.12, center = { -0.2, -0.28, 0 } }, density = 20000 }
    local float = b.rigid_body { b.sphere { radius = 0.1, center = { 0.25, -0.2, 0 } }, density = 20,
                                 mooring = { 0.25, -0.4, 0 } }
    local water = tank(1, 0.4, { voxel = 0.025, bodies = { stone, float } })
    cases.check("top_speed_around_bodies_at_rest", step(water, 72).top_speed, 0, 0.03)
    cases.check("moored_float_height_m", height(body_at(water:motion(float), 72)), -0.2, 0.003)
end)

-- Stokes's speed, with Faxén's correction for the walls: those of a tube with the tank's area.
cases.add("stokes", function()
    local radius, viscosity, ratio = 0.1, 0.1, 0.1 / (0.8 / math.sqrt(math.pi))
    local ball = b.rigid_body { b.sphere { radius = radius, center = { 0, -0.5, 0 } }, density = 1500 }
    local water = tank(0.8, 1.2, { voxel = pick(0.03, 0.02), viscosity = viscosity, bodies = { ball } })
    cases.check_share("sinking_speed_in_syrup", -body_at(water:motion(ball), 36).velocity[2],
        2 / 9 * 0.5 * g * radius ^ 2 / viscosity * (1 - 2.104 * ratio + 2.09 * ratio ^ 3), 0.2)
end)

-- Chips that are smaller than a voxel, on a steady current; and pebbles under it.
cases.add("carried", function()
    local sea = level(0):with_channel("velocity", { 0.5, 0, 0 })
    local where = b.grid { size = 0.6, resolution = 4 }:transform { translate = { -0.5, 0.1, 0 } }
    local chips = b.rigid_body { b.box { size = { 0.03, 0.01, 0.02 } }, where, density = 300,
        rotate = 300 * b.position() }
    local pebbles = b.rigid_body { b.sphere { radius = 0.01 }, where:transform { translate = { 0, 0.1, 0 } },
        density = 2600 }
    local water = b.liquid { guide = sea, domain = b.box { size = { 3, 2, 2 } }, collider = level(-0.3),
        voxel = 0.05,
                             edge = 0.5, bodies = { chips, pebbles } }
    frame(pick(48, 120))
    local afloat, sunk = statistics(water:motion(chips)).attributes,
        statistics(water:motion(pebbles)).attributes
    cases.check("chips_speed", afloat.velocity.x.mean, 0.5, 0.025)
    cases.check("chips_highest_m", afloat.position.y.max, 0.002, 0.006)
    cases.check("chips_lowest_m", afloat.position.y.min, 0.002, 0.006)
    cases.check("pebbles_height_m", sunk.position.y.mean, -0.29, 0.002)
end)

-- A current takes each through the rim, out of the region or into it. All have a draft of 0.1 m.
cases.add("leaving_a_region", function()
    local voxel, speed = pick(0.05, 0.03), 0.6
    local sea = level(0):with_channel("velocity", { speed, 0, 0 })
    local outside = box({ -0.3, -0.1, -0.25 }, { 0.3, 0.2, 0.25 })
    local boat = outside - box({ -0.29, -0.09, -0.24 }, { 0.29, 1, 0.24 })
    for name, each in pairs { crate = { outside, 0 }, leaving_boat = { boat, 0 },
        entering_boat = { boat, -2 } } do
        local body = b.rigid_body { each[1]:transform { translate = { each[2], 0, 0 } },
            velocity = { speed, 0, 0 },
                                    mass = 30, ballast = { 0, name == "crate" and -0.08 or 0, 0 } }
        local water = b.liquid { guide = sea, domain = b.box { size = { 2.8, 2, 2 } }, voxel = voxel,
            edge = 0.5,
                                 bodies = { body } }
        local motion, sharpest = water:motion(body), 0
        local first = body_at(motion, 1)
        local last = first
        for at = 2, 96 do
            local row = body_at(motion, at)
            for axis = 1, 3 do
                sharpest = math.max(sharpest, 24 * math.abs(row.velocity[axis] - last.velocity[axis]))
            end
            last = row
        end
        cases.check(name .. "_most_acceleration_through_the_rim", sharpest, 0, 0.1 * g)
        cases.check(name .. "_height_after_the_rim_m", tools.mean(tools.track(motion, 73, 96, 1, height)),
            height(first), 0.3 * voxel)
        cases.check_share(name .. "_speed_after_the_rim", last.velocity[1], speed, 0.05)
    end
end)
