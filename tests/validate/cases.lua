-- What the groups share: choosing cases, printing their rows, and drawing their plots.
--     brine run tests/validate/GROUP.lua --cache frames [quick] [CASE...]
-- Run it in an empty folder: it leaves files there, and removes "frames" after each case.
-- Plots go to $BRINE_PLOTS, if that is set.
local figure = require "brine.inspect.figure"
local native = require "brine.native"

local cases = { quick = arg[1] == "quick" }
local all, failures = {}, 0

-- The first in a quick run, and else the second.
function cases.pick(quick, full)
    if cases.quick then
        return quick
    end
    return full
end

function cases.add(name, run)
    all[#all + 1] = { name = name, run = run }
end

function cases.check(name, measured, expected, tolerance)
    local passes = math.abs(measured - expected) <= tolerance
    failures = failures + (passes and 0 or 1)
    print(("%s,%.6g,%.6g,%.3g,%s"):format(name, measured, expected, tolerance, passes and "pass" or "fail"))
    io.stdout:flush()
end

function cases.check_share(name, measured, expected, share)
    cases.check(name, measured, expected, share * math.abs(expected))
end

function cases.check_that(name, holds)
    cases.check(name, holds and 1 or 0, 1, 0)
end

function cases.run()
    local wanted = {}
    for index = cases.quick and 2 or 1, #arg do
        wanted[arg[index]] = true
    end
    local takes_all = next(wanted) == nil
    for _, case in ipairs(all) do
        if takes_all or wanted[case.name] then
            wanted[case.name] = nil
            frame(1)
            case.run()
            os.execute "rm -rf frames"
        end
    end
    assert(next(wanted) == nil, ("there is no case '%s'"):format(next(wanted)))
    os.exit(failures == 0, true)
end

-- The mean time between a curve's rises and falls through a level, doubled.
function cases.period(curve, level)
    local crossings = {}
    for index = 2, #curve do
        local before, after = curve[index - 1], curve[index]
        if (before[2] < level) ~= (after[2] < level) then
            crossings[#crossings + 1] = before[1] +
                (after[1] - before[1]) * (level - before[2]) / (after[2] - before[2])
        end
    end
    local halves = (#crossings - 1) // 2 * 2
    return halves > 0 and 2 * (crossings[halves + 1] - crossings[1]) / halves or math.huge
end

local function scale_of(name, curves, axis)
    local low, high = math.huge, -math.huge
    for _, curve in ipairs(curves) do
        for _, point in ipairs(curve) do
            low, high = math.min(low, point[axis]), math.max(high, point[axis])
        end
    end
    return { name = name, from = low - (high - low) / 25, to = high + (high - low) / 25 }
end

local colors = { 0x62b5f2, 0xf2776b, 0x7fd47a, 0xe8c15a }

-- A curve lists { x, y }, and has a name; with `dots`, its points are not joined.
function cases.plot(name, title, x_name, y_name, curves)
    local folder = os.getenv "BRINE_PLOTS"
    if not folder then
        return
    end
    local x, y, keys = scale_of(x_name, curves, 1), scale_of(y_name, curves, 2), {}
    for index, curve in ipairs(curves) do
        keys[index] = { name = curve.name, color = colors[index] }
    end
    local function draw(width, height)
        local canvas = native.canvas(width, height, 0x20232a)
        for index, curve in ipairs(curves) do
            local last_x, last_y
            for _, point in ipairs(curve) do
                local at_x = width * (point[1] - x.from) / (x.to - x.from)
                local at_y = height * (y.to - point[2]) / (y.to - y.from)
                canvas:line(last_x or at_x - 0.1, last_y or at_y, at_x, at_y, curve.dots and 6 or 1.5,
                    colors[index])
                last_x, last_y = not curve.dots and at_x, not curve.dots and at_y
            end
        end
        return canvas
    end
    figure.present({ title = title, aspect = 2.4, x = x, y = y, keys = keys, draw = draw },
        { file = ("%s/%s.png"):format(folder, name), pixels = 640 })
end

return cases
