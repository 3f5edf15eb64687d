-- Foam on the sea, and on a blend of it with a liquid.
local cases = require "cases"
local tools = require "tools"

local furthest_from, pick = tools.furthest_from, cases.pick

cases.add("whitecaps", function()
    local sea = b.ocean { wind_speed = 14, min_wavelength = pick(1, 0.3) }
    local water = b.whitewater { sea, foam = sea.whitecaps, region = b.box { size = 24 }, two_way = false,
                                 feature_size = pick(0.03, 0.015) }
    local worst, first = 0, statistics(sea.whitecaps, { bounds = { { -12, 0, -12 }, { 12, 0, 12 } } }).mean
    cases.check_share("area_of_whitecap_foam", step(water, 0).foam_area, 24 * 24 * first, 0.2)
    for _ = 1, pick(3, 12) do
        step(water, 8)
        worst = math.max(worst, furthest_from(sea, water.foam))
    end
    cases.check("foam_furthest_from_the_sea_in_radii", worst, 0, 0.1)
end)

cases.add("topping_up", function()
    for _, level in ipairs { 0, 0.07 } do
        local water = b.whitewater { tools.level(level), foam = 0.05, region = b.box { size = 3.2 },
                                     life = 1e3, feature_size = 0.01, cohesion = 0, two_way = false }
        frame(1)
        cases.check_share(("cover_after_1_s_at_%g_m"):format(level), step(water, 24).foam_area,
            0.05 * 3.2 ^ 2, 0.1)
    end
end)

cases.add("between_frames", function()
    local sea = b.ocean { wind_speed = 8, min_wavelength = 2 }
    local water = b.whitewater { sea, foam = 0.1, region = b.box { size = 4 }, feature_size = 0.03 }
    frame(6.49)
    cases.check("foam_furthest_from_the_sea_between_frames", furthest_from(sea, water.foam), 0, 0.1)
end)

cases.add("bursting", function()
    local water = b.whitewater { b.plane {}, foam = 0.002 * b.less(b.time(), 1e-4), life = 3, size_ratio = 1,
                                 region = b.box { size = 8 }, two_way = false, cohesion = 0 }
    local first, lived = step(water, 0).foam, 0.5 / 24
    for _ = 1, 120 do
        lived = lived + step(water).foam / first / 24
    end
    cases.check_share("mean_life_of_a_lone_bubble", lived, 1, 0.1)
end)

-- The variance over the mean of the counts in squares, which is 1 for a random dust.
local function patchiness(foam, side)
    local counts, sum, squares = {}, 0, 0
    for _, row in ipairs(tools.rows(foam)) do
        local x, z = row.position[1] // side, row.position[3] // side
        if x >= -8 and x < 8 and z >= -8 and z < 8 then
            counts[16 * x + z] = (counts[16 * x + z] or 0) + 1
        end
    end
    for _, count in pairs(counts) do
        sum, squares = sum + count, squares + count * count
    end
    return squares / sum - sum / 256
end

cases.add("cohesion", function()
    local function foam(cohesion)
        return b.whitewater { b.plane {}, foam = 0.3 * b.less(b.time(), 1e-4), life = 1e3,
                              region = b.box { size = 1.5 }, two_way = false, cohesion = cohesion }.foam
    end
    cases.check_that("foam_is_born_even", patchiness(foam(0.3), 0.025) < 1.1)
    frame(49)
    cases.check_that("cohesion_gathers_it_into_rafts", patchiness(foam(0.3), 0.025) > 2)
    cases.check_that("it_stays_even_without", patchiness(foam(0), 0.025) < 1.1)
end)

-- Of the foam in the outer half of the blend, over the next frame: how many leave it, how far any strays from
-- its velocity, and how much that changes. Its height is the surface's, which the rim draws to the sea's.
local function jumps(foam, water)
    local marked = foam:set_attribute("mask", water.blend_mask)
    local before, leaving, position, velocity = tools.by_id(marked), 0, 0, 0
    frame(frame() + 1)
    for id, now in pairs(tools.by_id(marked)) do
        local old = before[id]
        if old and old.mask > 0 and old.mask < 0.5 then
            local strayed, changed = {}, {}
            for axis = 1, 3 do
                changed[axis] = now.velocity[axis] - old.velocity[axis]
                strayed[axis] = axis == 2 and 0 or
                    now.position[axis] - old.position[axis] - (now.velocity[axis] + old.velocity[axis]) / 48
            end
            position = math.max(position, tools.length(strayed))
            velocity = math.max(velocity, tools.length(changed))
            leaving = leaving + (now.mask == 0 and 1 or 0)
        end
    end
    return leaving, position, velocity
end

cases.add("trail", function()
    local sea = b.ocean { wind_speed = 5, fetch = 15e3, direction = 140, min_wavelength = 1.5 }
    local speed, far, voxel = 5, pick(7, 100), pick(0.35, 0.16)
    local keys = { { time = 0, translate = 0 }, { time = 40, translate = { 40 * speed, 0, 0 } } }
    local water = b.liquid {
        guide = sea, voxel = voxel, depth = 1.2, edge = 2,
        domain = b.box { size = { pick(10, 14), 7, 7 }, center = { pick(-1.5, -3), 0, 0 } }
            :transform { keys = keys },
        collider = b.capsule { from = { -1, 0.1, 0 }, to = { 1, 0.1, 0 }, radius = 0.6 }
            :transform { keys = keys },
    }
    local white = b.whitewater { water.composite, feature_size = 0.015, life = 20 }
    step(white, 24 * (far // speed + 1) + pick(-6, 4))
    local behind = white.foam:cull { where = b.position().x - (speed * time() - far) }
    cases.check_that(("foam_%d_m_behind"):format(far), #tools.rows(behind) > 100)
    cases.check("its_furthest_from_the_sea_in_radii", furthest_from(sea, behind), 0, 0.1)
    cases.check("furthest_from_the_blend_in_radii", furthest_from(water.composite, white.foam), 0, 0.1)
    local leaving, position, velocity = jumps(white.foam, water)
    cases.check_that("foam_crosses_the_edge", leaving > 10)
    cases.check("its_worst_jump_along_the_surface", position, 0, 0.015)
    cases.check("its_worst_change_in_velocity_in_a_frame", velocity, 0, 9.81 / 24)
end)

cases.add("still_water", function()
    local pool = b.liquid { initial = tools.level(0.51), domain = tools.box({ 0, 0, 0 }, { 1, 1, 1 }),
                            collider = b.sphere { center = 0.5, radius = 0.2 }, voxel = pick(1 / 12, 1 / 32) }
    local white, ripples, most = b.whitewater { pool }, b.wave_curves { pool }, 0
    for number = 1, pick(31, 101) do
        frame(number)
        most = math.max(most, #tools.rows(white) + #tools.rows(ripples))
    end
    cases.check("particles_and_ripples_on_still_water", most, 0, 0)
end)
