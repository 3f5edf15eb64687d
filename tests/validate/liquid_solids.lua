-- Any solid holds water, however thin, and whatever it is given as.
local cases = require "cases"
local tools = require "tools"

local box, level, pick = tools.box, tools.level, cases.pick
local p = b.position()

local function count(points, where)
    return statistics(points:cull { where = -where }).points
end

cases.add("thin_cup", function()
    local voxel, inside = 0.02, b.cylinder { radius = 0.15, height = 1, center = { 0.003, 0.507, 0 } }
    local cups = { sheet = tools.open_cup(0.15, 0.3):transform { translate = { 0.003, 0.007, 0 } } }
    for _, voxels in ipairs(pick({ 0.6 }, { 1.6, 1, 0.6, 0.1 })) do
        local wall = voxels * voxel
        cups[voxels .. "_voxels"] = b.cylinder { radius = 0.15 + wall, height = 0.3 + wall,
                                                 center = { 0.003, 0.157 - wall / 2, 0 } } - inside
    end
    cups.thin_floor = b.cylinder { radius = 0.21, height = 0.305, center = { 0.003, 0.1545, 0 } } - inside
    for name, cup in pairs(cups) do
        local water = b.liquid { initial = inside & level(0.207), collider = cup, voxel = voxel,
                                 domain = b.box { size = 0.8 }, walls = false, keep_volume = false }
        frame(1)
        local last = step(water, pick(24, 72))
        cases.check_share("cup_" .. name .. "_volume", tools.volume(water, table.unpack(tools.cube(0.5))),
            math.pi * 0.15 ^ 2 * 0.2, 0.05)
        cases.check("cup_" .. name .. "_top_speed", last.top_speed, 0, 0.03)
        cases.check("cup_" .. name .. "_particles_outside", count(water.particles, inside:as_scalar()), 0, 0)
    end
end)

-- Its edges run exactly through cells' centres, where a sheet has no normal.
cases.add("hull_on_the_lattice", function()
    local voxel = 1 / 32
    for _, beam in ipairs { 4.5, 5 } do
        local hull = tools.tray({ -7.5 * voxel, -2.5 * voxel, -beam * voxel },
            { 7.5 * voxel, 0.2, beam * voxel })
        local water = b.liquid { initial = level(0), domain = b.box { size = 1 }, voxel = voxel,
            collider = hull }
        cases.check_that(("hull_%g_voxels_wide_is_dry"):format(2 * beam), sample(water, { 0, -voxel, 0 }) > 0)
    end
end)

-- Its front must keep pace with that in a wide tank, wherever its walls lie among the cells.
cases.add("narrow_tank", function()
    local voxel, fronts = 1 / 32, {}
    for index, walls in ipairs { { 0, 4 }, { 0, 1 }, { 0.25, 1.25 }, { 0.5, 1.5 } } do
        local near, far = walls[1] * voxel, walls[2] * voxel
        local water = b.liquid { initial = box({ -1, -1, -1 }, { 0.25, 0.5, 1 }), voxel = voxel,
                                 domain = box({ 0, 0, near }, { 1.5, 1, far }) }
        frame(1)
        local name, last = ("tank_from_%g_to_%g_voxels_"):format(table.unpack(walls)), step(water, 8)
        fronts[index] = statistics(water.particles).attributes.position.x.max
        cases.check_share(name .. "volume", last.volume, 0.125 * (far - near), 0.05)
        cases.check_share(name .. "front", fronts[index], fronts[1], 0.1)
    end
end)

-- It lifts the water by what it sweeps, with the controller off.
cases.add("piston", function()
    local slab = box({ -2, -1, -1 }, { -0.5, 2, 1 })
    local pistons = {
        field = b.as_surface(p.x + 0.5 - 0.5 * b.time()),
        stepped = b.as_surface(p.x + 0.5 - 0.5 * b.floor(24 * b.time() + 0.5) / 24),
        mesh = slab:to_mesh { voxel = 0.25 }:deform { b.vector(0.5 * b.time(), 0, 0) }
            :set_attribute("velocity", { 0, 0, 0 }),
    }
    for name, piston in pairs(pistons) do
        local water = b.liquid { initial = level(0.3), collider = piston, voxel = 0.05, keep_volume = false,
                                 domain = box({ -0.5, 0, 0 }, { 0.5, 1.2, 0.3 }) }
        frame(1)
        cases.check_share("volume_before_a_piston_" .. name, step(water, 24).volume, 0.09, 0.08)
    end
end)

-- Vessels that move, with a velocity that says otherwise.
cases.add("no_velocity", function()
    local inside, velocity = b.cylinder { radius = 0.2, height = 1, center = { 0, 0.5, 0 } }, { 1, 0, 0 }
    local bucket = b.cylinder { radius = 0.3, height = 0.5, center = { 0, 0.15, 0 } } - inside
    local water = b.liquid { initial = (inside & level(0.25)):with_channel("velocity", velocity),
                             voxel = 0.03,
                             collider = tools.carry(bucket, velocity):with_channel("velocity", { 0, 0, 0 }) }
    cases.check_share("volume_in_a_bucket_with_no_velocity", step(water, 12).volume, math.pi * 0.01, 0.03)
end)

-- Each moves more than its wall's thickness in a frame, and must carry its water as if it were still.
cases.add("fast_with_no_velocity", function()
    local low, high = { -0.2, 0, -0.15 }, { 0.2, 0.4, 0.15 }
    local hollow = box(low, { 0.2, 1, 0.15 })
    for number = 1, 14 do
        local x = (number - 1) / 12
        tools.write_tray(("remeshed.%d.obj"):format(number), { x - 0.2, 0, -0.15 }, { x + 0.2, 0.4, 0.15 },
            number % 2 == 0)
    end
    local function carried(wall)
        local cup = box({ -0.2 - wall, -wall, -0.15 - wall }, { 0.2 + wall, 0.4, 0.15 + wall }) - hollow
        return tools.carry(cup, { 4, 0, 0 }):with_channel("velocity", { 0, 0, 0 })
    end
    for name, case in pairs { thick = { carried(0.1), 4 }, thin = { carried(0.002), 4 },
                              remeshed = { b.mesh { path = os.getenv "PWD" .. "/remeshed.#.obj" }, 2 } } do
        local velocity = { case[2], 0, 0 }
        local water = b.liquid { initial = (hollow & level(0.2)):with_channel("velocity", velocity),
                                 collider = case[1], voxel = 0.025 }
        frame(1)
        step(water, pick(4, 12))
        local x = case[2] * time()
        cases.check_share(name .. "_cup_with_no_velocity_volume",
            tools.volume(water, { x - 0.2, 0, -0.15 }, { x + 0.2, high[2], 0.15 }), 0.024, 0.03)
        cases.check(name .. "_cup_with_no_velocity_particles_outside",
            count(water.particles, tools.carry(hollow, velocity):as_scalar()), 0, 0)
    end
end)

cases.add("puddle_on_a_sheet", function()
    local voxel, tray = 0.025, tools.tray({ -0.3, 0, -0.3 }, { 0.3, 0.2, 0.3 })
    local puddle = b.liquid { initial = box({ -0.3, 0, -0.3 }, { 0.3, 0.03, 0.3 }), collider = tray,
        voxel = voxel }
    step(puddle, 6)
    cases.check("depth_of_a_puddle_on_a_sheet", tools.height(puddle, 0, 0, 0.01, 0.1), 0.03, voxel / 4)
    cases.check("water_under_it_m3", tools.volume(puddle, { -0.4, -0.1, -0.4 }, { 0.4, -0.002, 0.4 }), 0, 0)
end)

cases.add("hull_with_corners", function()
    local voxel = 0.1
    local sea = b.liquid { guide = level(0), domain = b.box { size = { 3.6, 2, 3 } }, voxel = voxel,
        edge = 0.5,
                           collider = tools.tray({ -0.62, -0.33, -0.42 }, { 0.62, 0.4, 0.42 }), depth = 0.5 }
    step(sea, 4)
    for _, name in ipairs { "surface", "composite" } do
        cases.check("water_in_the_corners_of_the_" .. name .. "_m3",
            tools.volume(sea[name], { -0.58, -0.26, -0.38 }, { 0.58, 0.4, 0.38 }), 0, 0)
    end
    cases.check("ridge_around_the_hull_m3", tools.volume(sea.composite, { -1, voxel / 5, -1 }, { 1, 1, 1 }),
        0, 0)
end)

-- Faces that lie on the voxels' corners, and edges that are not square.
cases.add("awkward_meshes", function()
    local flared = tools.open_cup(0.4, 0.7):transform { translate = { 0, -0.3, 0 } }
        :deform { (p.y + 0.3) / 1.4 * b.vector(p.x, 0, p.z) }:transform { scale = { 1.8, 1, 1 } }
    local block = box({ -0.5, -0.3, -0.5 }, { 0.5, 0.3, 0.5 }):to_mesh { voxel = 0.125 }
    for name, solid in pairs { flared_hull = flared, block = block } do
        local pool = b.liquid { initial = level(0), domain = b.box { size = { 3, 1.6, 2 } }, collider = solid,
                                voxel = 0.1 }
        frame(1)
        local last = step(pool, 24)
        cases.check("rms_speed_beside_a_" .. name, math.sqrt(last.kinetic_energy / (500 * last.volume)),
            0, 0.01)
    end
end)

-- A sheet sweeps through a tank and turns as it goes. Water is on one side of it only.
cases.add("moving_sheet", function()
    local keys = { { time = 0, translate = 0, rotate = 0 },
        { time = 0.5, translate = { 0.4, 0, 0 }, rotate = { 0, 25, 15 } },
        { time = 1, translate = { -0.2, 0, 0 }, rotate = { 0, -20, -10 } } }
    local flat = b.grid { size = 4, resolution = 17 }:transform { rotate = { 0, 0, 90 } }
    local bulge = 0.2 * b.sin(6 * b.time()) * b.cos(3 * p.y)
    local walls = { turning = { flat:transform { keys = keys }, (-p.x):transform { keys = keys } },
                    bending = { flat:deform { b.vector(bulge, 0, 0) }, bulge - p.x - 0.01 } }
    for name, wall in pairs(walls) do
        local water = b.liquid { initial = box({ 0, -1, -1 }, { 2, 0.3, 1 }), collider = wall[1],
            voxel = pick(0.05, 0.025),
                                 domain = box({ -0.6, 0, -0.2 }, { 1, 1.5, 0.2 }) }
        frame(1)
        local last = step(water, 24)
        cases.check(name .. "_sheet_particles_behind", count(water.particles, wall[2]), 0, 0)
        cases.check(name .. "_sheet_water_behind_m3", tools.volume(water & b.as_surface(0.03 - wall[2]),
            { -0.6, 0, -0.2 }, { 1, 1.5, 0.2 }), 0, 0)
        cases.check(name .. "_sheet_top_speed", last.top_speed, 0, 5)
    end
end)

-- A tap fills it, and it is carried and tipped. Whatever is first seen outside it and well under
-- its rim, before it tips, has leaked.
cases.add("glass", function()
    local voxel, radius = pick(0.005, 0.003), 0.035
    local inside = b.cylinder { radius = radius, height = 0.3, center = { 0, 0.15, 0 } }
    local keys = { { time = 0.75, translate = 0, rotate = 0 },
        { time = 1.5, translate = { 0.3, 0.05, 0 }, rotate = 0 },
        { time = 2.25, translate = { 0.3, 0.05, 0 }, rotate = { 0, 0, -140 } } }
    local function held(shape)
        return shape:transform { keys = keys, interpolation = "smooth" }
    end
    local glass = b.cylinder { radius = radius + 0.002, height = 0.122, center = { 0, 0.059, 0 } } - inside
    local tap = b.cylinder { radius = 0.012, height = 0.02, center = { 0, 0.07, 0 } }
        :with_channel("velocity", { 0, -0.6, 0 }) + b.greater(b.time(), 0.45)
    local water = b.liquid { emitter = tap, collider = held(glass), voxel = voxel,
                             domain = box({ -0.1, -0.15, -0.1 }, { 0.6, 0.3, 0.1 }), walls = false }
    local filled, leaked, is_out = step(water, 14).volume, 0, {}
    for _ = 1, 22 do
        step(water, 1)
        local outside = water.particles:cull { where = -held(inside):as_scalar() }
        for _, particle in ipairs(tools.rows(outside:set_attribute("height", held(p.y)))) do
            local is_leak = not is_out[particle.id] and particle.height < 0.11
            leaked, is_out[particle.id] = leaked + (is_leak and voxel ^ 3 / 8 or 0), true
        end
    end
    cases.check("glass_share_leaked", leaked / filled, 0, 0.001)
    -- The padding of a curved wall is measured only roughly.
    cases.check_share("glass_volume_after_carrying", step(water, 0).volume, filled, voxel / radius / 4)
    cases.check("glass_share_left_after_pouring", step(water, 36).volume / filled, 0, 0.02)
end)

-- A sphere that is squashed has distances of under a voxel for metres around, in its own plane.
cases.add("squashed_fin", function()
    local fin = b.sphere {}:transform { scale = { 0.08, 0.4, 1 } }
    local water = b.liquid { initial = b.box { size = 6 }, domain = b.box { size = { 1, 1.6, 4.4 } },
        collider = tools.carry(fin, { 1, 0, 0 }), voxel = 0.1, gravity = 0 }
    frame(2)
    local beyond = b.grid { center = { 0.04, 0, 1.55 }, size = 0.2, resolution = 4 }
    -- Beyond a plate's edge the water goes back round it, and not along with it.
    cases.check("points_pushed_beyond_a_fin", count(beyond, water.velocity.x - 0.1), 0, 0)
end)

cases.add("open_boat", function()
    local voxel, sea = pick(0.15, 0.1), b.ocean { wind_speed = 5, fetch = 10e3, min_wavelength = 2 }
    local keys = { { time = 0, translate = { 0, -0.5, 0 }, rotate = 0 } }
    for second = 1, 10 do
        local sway = second % 2 * 2 - 1
        keys[second + 1] = { time = second, translate = { second, 0.1 * sway - 0.5, 0 },
            rotate = { 6 * sway, 5 * second, 0 } }
    end
    local function sailed(shape)
        return shape:transform { scale = { 1.6, 1, 1 } }:transform { keys = keys, interpolation = "smooth" }
    end
    local water = b.liquid { guide = sea, collider = sailed(tools.open_cup(0.7, 1.8)), voxel = voxel,
        depth = 0.45, edge = 1,
                             domain = tools.carry(b.box { size = { 7, 6, 5 } }, { 1, 0, 0 }) }
    local hold = sailed(b.cylinder { radius = 0.7 - voxel, height = 1.7, center = { 0, 0.85 + voxel, 0 } })
    local wettest = 0
    for _ = 0, pick(1, 20) do
        wettest = math.max(wettest, tools.volume(water & hold, { time() - 2, -1, -2 }, { time() + 2, 2, 2 }))
        step(water, 12)
    end
    local inside = sailed(b.cylinder { radius = 0.69, height = 1.8, center = { 0, 0.9, 0 } })
    cases.check("particles_in_an_open_boat", count(water.particles, -inside:as_scalar()), 0, 0)
    cases.check("water_in_an_open_boat_m3", wettest, 0, 0)
    cases.check_that("sea_beside_an_open_boat", sample(water, { time(), -0.4, 1.3 }) < 0)
end)

cases.add("hull_in_a_tank", function()
    local cup, tank = tools.open_cup(0.3, 0.5), box({ -1, -0.2, -1 }, { 1, 1, 1 })
    local pool = b.liquid { initial = level(0.3) | b.sphere { radius = 0.1, center = { 0, 0.8, 0 } },
                            collider = cup, domain = tank, voxel = 0.05 }
    cases.check_that("drop_above_a_pool_is_kept", sample(pool, { 0, 0.8, 0 }) < 0)
    cases.check_that("hull_in_a_pool_starts_dry",
        sample(pool, { 0, 0.15, 0 }) > 0 and sample(pool, { 0.6, 0.15, 0 }) < 0)
    local vessel = b.liquid { initial = level(0.3), collider = cup, voxel = 0.05,
                              domain = box({ -0.32, -0.02, -0.32 }, { 0.32, 1, 0.32 }) }
    cases.check_that("vessel_that_fills_its_domain_starts_full", sample(vessel, { 0, 0.15, 0 }) < 0)
    local bucket = b.liquid { initial = box({ -1, -0.2, -1 }, { 1, 0.1, 1 })
        | b.cylinder { radius = 0.3, height = 0.4, center = { 0, 0.2, 0 } }, collider = cup, domain = tank,
            voxel = 0.05 }
    cases.check_that("full_bucket_in_a_pool_stays_full", sample(bucket, { 0, 0.3, 0 }) < 0)
    local shoal = b.liquid { initial = box({ -1, -0.06, -1 }, { 1, 0.3, 1 }), collider = cup, voxel = 0.05,
                             domain = box({ -1, -0.06, -1 }, { 1, 1, 1 }) }
    cases.check_that("hull_just_off_the_bottom_starts_dry", sample(shoal, { 0, 0.15, 0 }) > 0)
    local basin = box({ -1.2, -0.4, -1.2 }, { 1.2, 0.6, 1.2 }) - box({ -1, -0.2, -1 }, { 1, 1, 1 })
    local weir = box({ 0.6, -0.3, -1.1 }, { 0.62, 0.6, 1.1 })
    local walled = b.liquid { initial = box({ -1.1, -0.3, -1.1 }, { 1.1, 0.3, 1.1 }), voxel = 0.05,
        collider = basin | weir | (b.cylinder { radius = 0.32, height = 0.5, center = { 0, 0.25, 0 } }
            - b.cylinder { radius = 0.3, height = 1, center = { 0, 0.52, 0 } }) }
    cases.check_that("hull_in_a_basin_starts_dry",
        sample(walled, { 0, 0.15, 0 }) > 0 and sample(walled, { -0.6, 0.15, 0 }) < 0)
    cases.check_that("water_beyond_a_weir_is_kept", sample(walled, { 0.8, 0.15, 0 }) < 0)
end)
