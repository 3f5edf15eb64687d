-- Regions of a sea.
local cases = require "cases"
local tools = require "tools"

local pick = cases.pick

-- The RMS and the mean of the difference in height, over the region's middle, in voxels.
local function compare(water, sea, middle, reach, voxel)
    local sum, squares, count = 0, 0, 0
    for row = -4, 4 do
        for column = -4, 4 do
            local x, z = middle + reach * row / 4, reach * column / 4
            local difference = (tools.height(water, x, z, -1.5, 1.5) -
                sample(sea.height, { x, 0, z })) / voxel
            sum, squares, count = sum + difference, squares + difference ^ 2, count + 1
        end
    end
    return math.sqrt(squares / count), sum / count
end

cases.add("follows_the_ocean", function()
    local sea = b.ocean { wind_speed = 7, fetch = 30e3, direction = 30, min_wavelength = 2 }
    local voxel, side, curves = pick(0.25, 0.125), pick(8, 16), {}
    for index, speed in ipairs(pick({ 2 }, { 0, 2 })) do
        local region = b.box { size = { side, 8, side } }
            :transform { keys = { { time = 0, translate = 0 },
                { time = 20, translate = { 20 * speed, 0, 0 } } } }
        local water = b.liquid { guide = sea, domain = region, voxel = voxel, depth = 2, edge = 2 }
        local name, worst, level = speed > 0 and "moving" or "still", 0, 0
        frame(1)
        step(water, pick(54, 240))
        local last, errors, heights = frame(), 0, 0
        curves[index] = { name = name }
        for number = 1, last, 6 do
            frame(number)
            local rms, mean = compare(water, sea, speed * time(), side / 2 - 2, voxel)
            errors = errors + rms ^ 2
            heights = heights + compare(b.plane {}, sea, speed * time(), side / 2 - 2, voxel) ^ 2
            worst, level = math.max(worst, rms), level + (number > last - 48 and mean / 8 or 0)
            table.insert(curves[index], { time(), rms })
        end
        cases.check(("ocean_%s_worst_rms_voxels"):format(name), worst, 0, 1)
        cases.check(("ocean_%s_error_over_that_of_flat_water"):format(name), math.sqrt(errors / heights), 0,
            0.4)
        cases.check(("ocean_%s_level_in_last_2_s_voxels"):format(name), level, 0, 0.25)
    end
    cases.plot("ocean", "An empty region's RMS distance from the sea that guides it", "time (s)", "voxels",
        curves)
end)

-- What a small region has that a large one lacks has come back from its edge.
cases.add("reflection", function()
    local voxel, p, curves = pick(0.2, 0.1), b.position(), {}
    local hump = b.plane {} - 0.4 * b.exp(-(p.x * p.x + p.z * p.z) / 0.6 ^ 2)
    for index, reach in ipairs { 2.4, pick(4.4, 9.6) } do
        local water = b.liquid { initial = hump, guide = b.plane {}, voxel = voxel, depth = 1.2, edge = 1.6,
                                 domain = b.box { size = { 2 * (reach + 1.6), 8, 2 * (reach + 1.6) } } }
        curves[index] = { name = index == 1 and "small" or "large" }
        frame(1)
        step(water, pick(72, 144))
        for number = 1, frame(), 2 do
            frame(number)
            table.insert(curves[index], { time(), tools.height(water, 2, 0, -0.6, 0.6) })
        end
    end
    local amplitude, echo = 0, 0
    for index, point in ipairs(curves[2]) do
        amplitude = math.max(amplitude, math.abs(point[2]))
        echo = math.max(echo, math.abs(point[2] - curves[1][index][2]))
    end
    cases.check("reflected_share_of_amplitude", echo / amplitude, 0, 0.15)
    cases.plot("reflection", "A splash's waves, 0.4 m from a small region's rim", "time (s)", "y (m)",
        curves)
end)
