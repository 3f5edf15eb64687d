-- A shore's waves against linear theory, and its rim.
local airy = require "airy"
local cases = require "cases"
local tools = require "tools"

local pick, p, pi, box = cases.pick, b.position(), math.pi, tools.box

-- Half a standing wave, between two walls.
cases.add("phase_speed", function()
    local measured, theory = { name = "shore", dots = true }, { name = "linear theory" }
    for _, kh in ipairs(pick({ 1, 3 }, { 0.25, 0.5, 1, 1.5, 2, 2.5, 3 })) do
        local half, period = pi / kh, 2 * pi / airy.frequency(kh, 1)
        local tank = b.shore { bed = -1, region = box({ 0, -2, 0 }, { half, 1, half / 8 }), walls = true,
                               initial = b.as_surface(p.y - 0.002 * b.cos(kh * p.x)), cell = half / 24,
                               manning = 0 }
        local curve = {}
        for at = 1, math.ceil(24 * period * pick(1.8, 4)) do
            frame(at)
            curve[at] = { (at - 1) / 24, sample(tank.height, { half / 6, 0, half / 16 }) }
        end
        local speed = 2 * pi / cases.period(curve, 0) / kh
        cases.check_share(("phase_speed_at_kh_%g"):format(kh), speed, 2 * pi / period / kh, 0.02)
        measured[#measured + 1] = { kh, speed }
    end
    for index = 1, 60 do
        theory[index] = { index / 20, airy.frequency(index / 20, 1) * 20 / index }
    end
    cases.plot("shore_speed", "Waves in 1 m of water", "kh", "m/s", { theory, measured })
end)

-- 1 m deep up to x = 0, and from there rising at 1:20 to a shelf.
local function ramp(shelf)
    return b.clamp(p.x / 20 - 1, -1, -shelf)
end

cases.add("shoaling", function()
    for _, period in ipairs(pick({ 2.2 }, { 1.5, 2.2, 4 })) do
        local frequency, cell = 2 * pi / period, pick(0.08, 0.04)
        local surf = b.shore { airy.swell(1, period, 0.002), bed = ramp(0.2), cell = cell, edge = 2,
                               region = box({ -5, -2, -2.2 }, { 24, 1, 2.2 }), manning = 0, settle = 35 }
        for _, x in ipairs { 8, 14, 19 } do
            local depth = math.max(1 - x / 20, 0.2)
            local quarter = pi / airy.wavenumber(frequency, depth) / 2
            local _, amplitude =
                airy.spread(airy.harmonics(surf, period,
                    airy.line({ x - quarter, 0 }, { x + quarter, 0 }, 9)))
            cases.check_share(("shoaling_of_%g_s_at_%g_m"):format(period, depth), amplitude / 0.001,
                math.sqrt(airy.group_speed(frequency, 1) / airy.group_speed(frequency, depth)), 0.05)
        end
    end
end)

cases.add("refraction", function()
    local period, depth = 2.2, 0.3
    local ratio = airy.wavenumber(2 * pi / period, 1) / airy.wavenumber(2 * pi / period, depth)
    for _, angle in ipairs(pick({ 30 }, { 20, 45 })) do
        local surf = b.shore { airy.swell(1, period, 0.002, angle), bed = ramp(depth),
                               cell = pick(0.16, 0.08),
                               region = box({ -4, -2, -34 }, { 24, 1, 10 }), manning = 0, settle = 30 }
        local along = airy.turning(airy.harmonics(surf, period, airy.line({ 14, 0 }, { 21, 0 }, 15)))
        local across = airy.turning(airy.harmonics(surf, period,
            airy.line({ 17.5, -3.5 }, { 17.5, 3.5 }, 15)))
        cases.check(("refraction_from_%d_degrees"):format(angle), math.deg(math.atan(across, along)),
            math.deg(math.asin(ratio * math.sin(math.rad(angle)))), 2)
    end
end)

-- Sommerfeld's solution behind a thin wall, three wavelengths from its end: at the shadow's edge it
-- is about half, and 45 degrees into the shadow 0.16.
cases.add("diffraction", function()
    local period = 2 * pi / airy.frequency(2 * pi / 5, 1)
    local wall = box({ -0.13, -2, -40 }, { 0.13, 1, 0 })
    local surf = b.shore { airy.swell(1, period, 0.002), bed = tools.level(-1) | wall,
                           cell = pick(1 / 6, 0.125),
                           region = box({ -10, -2, -22 }, { 22, 1, 25 }), edge = 4, manning = 0, settle = 30 }
    local found = airy.harmonics(surf, period, { { 15, 0, 0 }, { 10.6, 0, -10.6 } })
    cases.check("diffraction_at_the_shadows_edge", found[1].amplitude / 0.001, 0.53, 0.05)
    cases.check("diffraction_in_the_shadow", found[2].amplitude / 0.001, 0.16, 0.04)
end)

cases.add("velocity_at_depth", function()
    local k = 1.2
    local frequency = airy.frequency(k, 1)
    local period = 2 * pi / frequency
    local surf = b.shore { airy.swell(1, period, 0.01), bed = -1, cell = 0.08, edge = 2, manning = 0,
                           region = box({ -6, -2, -2.2 }, { 6, 1, 2.2 }), settle = 40 }
    local places = { { 0, -0.02, 0 }, { 0, -0.5, 0 }, { 0, -1, 0 } }
    local forward, upward = airy.harmonics(surf.velocity.x, period, places),
        airy.harmonics(surf.velocity.y, period, places)
    for index, place in ipairs(places) do
        local rising, falling = math.exp(k * (place[2] + 1)), math.exp(-k * (place[2] + 1))
        local scale = 0.005 * frequency / (math.exp(k) - math.exp(-k))
        cases.check(("forward_at_%g_m"):format(-place[2]), forward[index].amplitude,
            scale * (rising + falling), 0.001)
        cases.check(("upward_at_%g_m"):format(-place[2]), upward[index].amplitude, scale * (rising - falling),
            0.0015)
    end
end)

-- A packet of waves goes out through the usual rim. What comes back is its difference from the same
-- packet in a region that is too long for any echo.
cases.add("open_edge", function()
    for _, case in ipairs(pick({ { 1, 0 }, { 2, 0 } }, { { 0.1, 0 }, { 0.5, 0 }, { 1, 0 }, { 2, 0 }, { 3, 0 },
                                                          { 0.3, 45 }, { 1.5, 45 }, { 0.5, 60 } })) do
        local k, angle = case[1], math.rad(case[2])
        local frequency, length = airy.frequency(k, 1), 2 * pi / k
        local along = p.x * math.cos(angle) + p.z * math.sin(angle)
        local across = angle > 0 and p.z * math.cos(angle) - p.x * math.sin(angle) or 0
        local height = 0.002 * b.cos(k * along) * b.exp(-(along * along + across * across / 4) / length ^ 2)
        local packet = b.as_surface(p.y - height)
            :with_channel("velocity", height * frequency / k * b.vector(math.cos(angle), 0, math.sin(angle)))
        local cell = length / (angle > 0 and 16 or 32)
        local side, edge = angle > 0 and 3 * length or 0, math.max(2, 12 * cell)
        local run, reach = 3 * length + edge, 3 * length + side / 2
        local seconds = (run + length) / math.cos(angle) / airy.group_speed(frequency, 1) + 2 * pi / frequency
        local function simulate(far)
            return b.shore { b.plane {}, bed = -1, initial = packet, cell = cell, manning = 0,
                             settle = seconds,
                             edge = angle == 0 and edge or nil,
                             region = box({ -reach - edge, -2, -side - edge - 2 * cell },
                                          { far, 1, (side + run) * math.tan(angle) + side + edge + 2
                                            * cell }) }
        end
        local echo = simulate(run):as_scalar() - simulate(2.5 * run):as_scalar()
        local within = { { -reach, -1e-3, -side - cell },
                         { run - edge, 1e-3, (side + run) * math.tan(angle) + side + cell } }
        local found = statistics(b.abs(echo), { bounds = within, count = 40000 })
        cases.check(("reflection_at_kh_%g_and_%d_degrees"):format(k, case[2]), found.max / 0.002, 0, 0.05)
    end
end)

-- Over a level bed the shore is the sea, so there is no seam.
cases.add("continues_the_sea", function()
    local sea = b.ocean { wave_height = 0.4, period = 8, depth = 6, direction = 25,
                          current = { 0.3, 0, -0.2 } }
    local surf = b.shore { sea, bed = -6, region = b.box { size = { 80, 20, 80 } }, cell = pick(1, 0.5),
                           manning = 0 }
    local low, high = { -28, -28 }, { 28, 28 }
    cases.check("differs_from_the_sea_by", airy.rms(surf:as_scalar() - sea:as_scalar(), low, high) / 0.1, 0,
        0.15)
    local slope = b.length(b.gradient(surf.height))
    cases.check_share("keeps_its_short_waves_slope", airy.rms(slope, low, high),
        airy.rms(b.length(b.gradient(sea.height)), low, high), 0.05)
    cases.check("keeps_its_current", statistics(surf.velocity.x - sea.velocity.x,
        { bounds = { { -28, -3, -28 }, { 28, -1, 28 } }, count = 4000 }).mean, 0, 0.02)
    cases.check("is_the_sea_outside", sample(surf, { 60, 0, 3 }), sample(sea, { 60, 0, 3 }), 0)
end)

-- Stokes's wave keeps its height, in fine cells too.
cases.add("steep_swell", function()
    local sea = b.ocean { wind_speed = 0, depth = 4, layers = b.stokes_wave { period = 5, height = 0.8 } }
    local surf = b.shore { sea, bed = -4, region = box({ -30, -5, -4 }, { 30, 2, 4 }),
                           cell = pick(0.25, 0.125), edge = 3.7,
                           settle = 12 }
    local found = statistics(surf.height, { bounds = { { -25, -1, -0.2 }, { 25, 1, 0.2 } }, count = 4000 })
    cases.check_share("steep_swell_height", found.max - found.min, 0.8, 0.1)
end)

-- An ocean with no depth has waves that are twice as fast as the rim's.
cases.add("deep_ocean", function()
    local surf = b.shore { airy.swell(nil, 12, 0.1), bed = -8, region = b.box { size = { 200, 30, 40 } },
                           cell = 1,
                           edge = 16, settle = 60 }
    local length = 2 * pi / airy.wavenumber(2 * pi / 12, 8)
    local found = airy.harmonics(surf, 12, airy.line({ -0.475 * length, 0 }, { 0.475 * length, 0 }, 20))
    local function travelling(way) -- the amplitude of what goes toward +x, or toward -x
        local real, imaginary = 0, 0
        for index, each in ipairs(found) do
            local angle = each.phase - way * 2 * pi * index / #found
            real, imaginary = real + each.amplitude * math.cos(angle),
            imaginary + each.amplitude * math.sin(angle)
        end
        return math.sqrt(real ^ 2 + imaginary ^ 2) / #found
    end
    cases.check_share("deep_swell_enters_at_its_height", travelling(1), 0.05, 0.1)
    cases.check("deep_swell_leaves_with_no_echo", travelling(-1) / travelling(1), 0, 0.05)
end)

cases.add("shelter", function()
    local ring = box({ -12, -9, -12 }, { 12, 9, 12 }) - box({ -10, -10, -10 }, { 10, 10, 10 })
    local surf = b.shore { b.ocean { wave_height = 1, period = 7, depth = 5, min_wavelength = 20 }, cell = 1,
                           bed = tools.level(-5) | ring, region = b.box { size = { 70, 20, 70 } } }
    cases.check("waves_in_a_sealed_basin_m", airy.rms(surf.depth - 5, { -8, -8 }, { 8, 8 }), 0, 1e-3)
end)

-- A sea that is calm on the first frame comes in as high as one that never was.
cases.add("rising_sea", function()
    local function height_under(mask)
        local sea = b.ocean { wind_speed = 0, mask = mask,
                              layers = b.gerstner_wave { period = 8, height = 1 } }
        local surf = b.shore { sea, bed = -5, region = b.box { size = { 100, 20, 50 } }, cell = 1.25 }
        return airy.rms(surf.height, { -27, -2 }, { 27, 2 })
    end
    frame(24 * 22)
    cases.check_share("risen_sea_height", height_under(b.clamp(b.time() / 4)), height_under(1), 0.05)
end)

-- Waves a tenth as long as the water is deep.
cases.add("deep_bed", function()
    local surf = b.shore { airy.swell(nil, 3, 0.05), bed = -140, region = b.box { size = { 70, 30, 30 } },
                           cell = 0.4,
                           edge = 14, settle = 30 }
    local found = airy.harmonics(surf, 3, airy.line({ -14, 0 }, { 14, 0 }, 21))
    cases.check_share("wavenumber_over_a_deep_bed", airy.turning(found) / 28, (2 * pi / 3) ^ 2 / airy.g, 0.02)
    cases.check_share("height_over_a_deep_bed", select(2, airy.spread(found)), 0.025, 0.1)
end)
