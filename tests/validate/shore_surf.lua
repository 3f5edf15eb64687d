-- Waves that break and run up a beach, by themselves or as they are directed.
local airy = require "airy"
local cases = require "cases"
local tools = require "tools"

local pick, p, g, box = cases.pick, b.position(), airy.g, tools.box

-- The first x, going from `from` to `to`, at which a field is above a level.
local function first_above(field, level, from, to, stride)
    for x = from, to, stride do
        if sample(field, { x, 0, 0 }) > level then
            return x
        end
    end
    return math.huge
end

-- Komar and Gaughan (1972) give a breaker's height from the deep water's, and it breaks in 1 / 0.78
-- of that.
cases.add("breaking_depth", function()
    for _, wave in ipairs(pick({ { 1, 8, 30 } }, { { 1, 8, 30 }, { 0.6, 6, 40 }, { 1.5, 7, 30 },
                                                   { 1, 10, 50 } })) do
        local deep_height, period, run = table.unpack(wave)
        local height = deep_height * math.sqrt(g * period / (4 * math.pi)
            / airy.group_speed(2 * math.pi / period, 8))
        local surf = b.shore { airy.swell(8, period, height), bed = b.max(p.x / run, -8), cell = pick(1, 0.5),
                               region = box({ -8 * run - 30, -9, -13.5 }, { 40, 3, 13.5 }), edge = 12,
                               settle = 100 }
        local onset = math.huge
        for at = 1, 24 * period, 6 do
            frame(at)
            onset = math.min(onset, first_above(surf.breaking, 0.9, -8 * run, 0, 0.5))
        end
        cases.check_share(("breaking_depth_of_%g_m_and_%g_s"):format(deep_height, period), -onset / run,
            0.39 * g ^ 0.2 * (period * deep_height ^ 2) ^ 0.4 / 0.78, 0.15)
    end
end)

-- Synolakis (1987), on a 1:19.85 beach of painted aluminium. Each wave starts half its length from
-- the toe, and the wet ground shows how far it came.
cases.add("run_up", function()
    for _, case in ipairs { { 0.019, 0.31, 0.077 }, { 0.298, 0.19, 0.551 } } do
        local ratio, depth, expected = table.unpack(case)
        local k, cell = math.sqrt(0.75 * ratio) / depth, depth / pick(10, 20)
        local start = -19.85 * depth - 2.18 / k
        local growth = b.exp(b.clamp(k * (p.x - start), -20, 20))
        local height = ratio * depth * (2 / (growth + 1 / growth)) ^ 2
        local speed = math.sqrt(g * depth * (1 + ratio)) * height / (depth + height)
        local tank = b.shore {
            bed = b.max(p.x / 19.85, -depth), cell = cell, walls = true, manning = 0.01, drying = 1e4,
            initial = b.as_surface(p.y - height):with_channel("velocity", b.vector(speed, 0, 0)),
            region = box({ start - 5 / k, -1, -2 * cell }, { 16 * depth, 1, 2 * cell }),
            settle = 80 * math.sqrt(depth / g) }
        cases.check_share(("run_up_of_%g"):format(ratio),
            first_above(-tank.wet, -0.5, 0, 16 * depth, cell / 8) / 19.85 / depth, expected, 0.1)
    end
end)

cases.add("swash", function()
    local surf = b.shore { b.plane {}, bed = b.max(p.x / 12, -3), region = box({ -60, -4, -8 }, { 44, 4, 8 }),
                           cell = pick(0.5, 0.25),
                           breakers = { { at = { -14, 0, 0 }, frame = 1, period = 6 } }, foam_life = 4,
                           drying = 100 }
    cases.check("foam_ahead_of_a_breaker", sample(surf.foam, { -8, 0, 0 }), 0, 0.01)
    frame(48)
    cases.check_that("foam_behind_a_breaker", sample(surf:channel "whitecaps", { -10, 0, 0 }) > 0.2)
    frame(600)
    cases.check_that("the_beach_is_wet", sample(surf.wet, { 1.5, 0, 0 }) > 0.5)
    cases.check("the_upper_beach_is_dry", sample(surf.wet, { 36, 0, 0 }), 0, 0)
    cases.check_that("dry_land_hides_the_surface", sample(surf, { 36, 2.9, 0 }) > 0)
    cases.check("foam_has_gone", sample(surf.foam, { -10, 0, 0 }), 0, 0.01)
end)

-- The middle of the first front that breaks on the line that a breaker runs along, and its frame.
local function first_break(surf, at, direction, cue)
    local x, z = math.cos(math.rad(direction)), math.sin(math.rad(direction))
    for now = cue - 48, cue + 48 do
        frame(now)
        local sum, count = 0, 0
        for along = -20, 10, 0.25 do
            if sample(surf.breaking, { at[1] + along * x, 0, at[3] + along * z }) > 0.9 then
                sum, count = sum + along, count + 1
            end
        end
        if count > 0 then
            return sum / count, now
        end
    end
    return math.huge, math.huge
end

cases.add("directed", function()
    local slope = b.max(p.x / 20, -7)
    local reef = slope + 2 * b.exp(-((p.x + 70) ^ 2 + p.z ^ 2) / 400)
    local windy = b.ocean { wave_height = 0.5, period = 6, direction = 10 }
    for index, case in ipairs {
        { "on_a_slope", b.plane {}, slope, -50, 0 }, { "nearer_in", b.plane {}, slope, -30, 0 },
        { "at_a_slant", b.plane {}, slope, -50, 15 }, { "on_a_reef_in_a_sea", windy, reef, -76, 0 } } do
        local name, sea, bed, x, direction = table.unpack(case)
        if not cases.quick or index == 1 then
            local half = index > 2 and 70 or 16
            local surf = b.shore { sea, bed = bed, region = box({ -160, -8, -half }, { 20, 3, half }),
                                   cell = 0.5, edge = 14,
                                   breakers = { { at = { x, 0, 0 }, frame = 60, direction = direction } } }
            local along, at = first_break(surf, { x, 0, 0 }, direction, 60)
            cases.check("breaker_" .. name .. "_m", along, 0, 3)
            cases.check("breaker_" .. name .. "_frame", at, 60, 12)
        end
    end
end)

-- A liquid in a strip of the shore carries the same wave. Each crest's place is the mean of x, by
-- the square of the height above half of the wave's.
cases.add("guides_a_liquid", function()
    local bed = b.plane { normal = { -1, 15, 0 } } | tools.level(-2)
    local surf = b.shore { b.plane {}, bed = bed, region = box({ -40, -3, -5 }, { 8, 2, 5 }), cell = 0.125,
                           breakers = { { at = { -9, 0, 0 }, frame = 84, period = 5 } } }
    local water = b.liquid { guide = surf, collider = bed, domain = box({ -23, -3, -1.5 }, { -10, 3, 1.5 }),
                             voxel = pick(0.1, 0.06), depth = 3, edge = 1 }
    local function crest(surface)
        local heights, top, sum, moment = {}, 0, 0, 0
        for index = 0, 100 do
            heights[index] = tools.height(surface, -22 + 0.11 * index, 0, -0.5, 1)
            top = math.max(top, heights[index])
        end
        for index = 0, 100 do
            local weight = math.max(heights[index] - top / 2, 0) ^ 2
            sum, moment = sum + weight, moment + weight * (-22 + 0.11 * index)
        end
        return moment / sum, top
    end
    frame(44)
    local place, height = crest(water.composite)
    local expected_place, expected_height = crest(surf)
    cases.check("liquids_crest_m", place, expected_place, 0.25)
    cases.check_share("liquids_height_m", height, expected_height, 0.15)
end)
