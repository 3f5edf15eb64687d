-- Linear waves, and measuring them on a surface whose value is the height above it.
local airy = { g = 9.81 }

function airy.tanh(x)
    return 1 - 2 / (math.exp(2 * x) + 1)
end

function airy.frequency(k, depth)
    return math.sqrt(airy.g * k * airy.tanh(k * depth))
end

function airy.wavenumber(frequency, depth)
    local low, high = 1e-6, 1e4
    for _ = 1, 60 do
        local middle = math.sqrt(low * high)
        if airy.frequency(middle, depth) < frequency then
            low = middle
        else
            high = middle
        end
    end
    return low
end

function airy.group_speed(frequency, depth)
    local k = airy.wavenumber(frequency, depth)
    return (airy.frequency(k * 1.0001, depth) - airy.frequency(k * 0.9999, depth)) / (2e-4 * k)
end

function airy.height(surface, x, z)
    return -sample(surface, { x, 0, z or 0 })
end

-- An ocean with one regular wave.
function airy.swell(depth, period, height, direction)
    return b.ocean { wind_speed = 0, depth = depth, dispersion = "finite_depth",
                     layers = b.gerstner_wave { period = period, height = height, direction = direction } }
end

-- The amplitude and phase of a field at each of some places, over the first period.
function airy.harmonics(field, period, places)
    local found, count = {}, 8
    for index = 0, count - 1 do
        time(period * index / count)
        for at, place in ipairs(places) do
            local value, sums = sample(field, place), found[at] or { 0, 0 }
            found[at] = { sums[1] + value * math.cos(2 * math.pi * index / count),
                          sums[2] + value * math.sin(2 * math.pi * index / count) }
        end
    end
    for _, sums in ipairs(found) do
        sums.amplitude = 2 / count * math.sqrt(sums[1] ^ 2 + sums[2] ^ 2)
        sums.phase = math.atan(sums[2], sums[1])
    end
    return found
end

-- Evenly spaced places at y = 0, from one { x, z } to another.
function airy.line(from, to, count)
    local places = {}
    for index = 0, count - 1 do
        local share = index / (count - 1)
        places[index + 1] = { from[1] + share * (to[1] - from[1]), 0, from[2] + share * (to[2] - from[2]) }
    end
    return places
end

-- How far the phase turns along a list of harmonics.
function airy.turning(harmonics)
    local sum = 0
    for index = 2, #harmonics do
        sum = sum + (harmonics[index].phase - harmonics[index - 1].phase + math.pi) % (2 * math.pi) - math.pi
    end
    return sum
end

-- The least, the mean and the greatest amplitude.
function airy.spread(harmonics)
    local least, sum, most = math.huge, 0, 0
    for _, each in ipairs(harmonics) do
        least, most = math.min(least, each.amplitude), math.max(most, each.amplitude)
        sum = sum + each.amplitude
    end
    return least, sum / #harmonics, most
end

-- The RMS of a field over a box in plan, given by its { x, z } corners.
function airy.rms(field, low, high)
    local box = { { low[1], -1e-3, low[2] }, { high[1], 1e-3, high[2] } }
    return math.sqrt(statistics(field * field, { bounds = box, count = 20000 }).mean)
end

return airy
