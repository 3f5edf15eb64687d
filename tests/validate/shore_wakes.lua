-- Long wakes, against Kelvin's pattern.
local airy = require "airy"
local cases = require "cases"
local tools = require "tools"

local pick, g, pi = cases.pick, airy.g, math.pi

-- It passes the origin on the first frame.
local function sailing(shape, velocity)
    return shape:transform { translate = b.time() * b.vector(table.unpack(velocity)) }
end

local function hull_for(speed)
    local size = speed * speed / g
    return b.sphere {}:transform { scale = { 1.6 * size, 0.35 * size, 0.5 * size } }
end

local function along_the_track(waves, from, to, stride)
    local curve = {}
    for astern = from, to, stride do
        curve[#curve + 1] = { astern, sample(waves, { -astern, 0, 0 }) }
    end
    return curve
end

-- Across the wake's edge, its envelope is Airy's function, whose value on the edge itself is 0.663
-- of its peak. The envelope comes from the height and the upward velocity, which has the frequency
-- that cusp waves have: sqrt(3 / 2) g / U.
local function edge_at(wake, speed, astern)
    local energy = wake.waves ^ 2 + (wake.velocity.y * speed / g) ^ 2 / 1.5
    local peak, last = 0, nil
    for step = 0, 400 do
        local out = astern * (0.22 + 0.0007 * step)
        local envelope = math.sqrt(sample(energy, { -astern, 1, out }))
        peak = math.max(peak, envelope)
        last = envelope > 0.663 * peak and out or last
    end
    return math.deg(math.atan(last, astern))
end

cases.add("kelvin", function()
    for _, speed in ipairs(pick({ 4 }, { 3, 6 })) do
        local length, count = 2 * pi * speed * speed / g, pick(6, 12)
        local wake = b.wake_waves { b.plane {}, collider = sailing(hull_for(speed), { speed, 0, 0 }),
                                    cell = length / pick(20, 32), settle = 3 * count * length / speed }
        cases.check_share(("wavelength_at_%d_m_s"):format(speed),
            cases.period(along_the_track(wake.waves, 2 * length, count * length, length / 40), 0), length,
            0.03)
        cases.check(("angle_at_%d_m_s"):format(speed), edge_at(wake, speed, count * length), 19.47, 1.5)
    end
end)

-- By Michell's integral, a volume V at a depth d leaves transverse waves of the amplitude
-- V k^2 e^-kd sqrt(2 / pi k x), where k is g / U^2. That leaves out a real sphere's added mass.
cases.add("submerged_sphere", function()
    local speed, radius, depth, astern = 4, 0.6, 1.6, 50
    local k = g / speed ^ 2
    local ball = sailing(b.sphere { radius = radius, center = { 0, -depth, 0 } }, { speed, 0, 0 })
    local wake = b.wake_waves { b.plane {}, collider = ball, cell = 0.25, settle = 40, life = 1e6,
                                least_height = 1e-3 }
    local most = 0
    for _, point in ipairs(along_the_track(wake.waves, astern - pi / k, astern + pi / k, 0.1)) do
        most = math.max(most, point[2])
    end
    cases.check_share("sphere_wave_amplitude", most,
        4 / 3 * pi * radius ^ 3 * k ^ 2 * math.exp(-k * depth) * math.sqrt(2 / (pi * k * astern)), 0.25)
    local forward = wake.velocity.x
    local top = statistics(b.abs(forward), { bounds = { { -56, 0, -0.1 }, { -44, 0.1, 0.1 } },
                                             count = 2000 }).max
    local deep = statistics(b.abs(forward), { bounds = { { -56, -1.51, -0.1 }, { -44, -1.49, 0.1 } },
                                              count = 2000 }).max
    cases.check_share("wake_velocity", top, most * g / speed, 0.1)
    cases.check_share("wake_velocity_at_depth", deep / top, math.exp(-1.5 * k), 0.2)
end)

-- A hull that is moored in a stream has the wake of one that sails through still water.
cases.add("current", function()
    local sea = b.ocean { wind_speed = 0, current = { -3, 0, 0 } }
    local wake = b.wake_waves { sea, collider = hull_for(3), cell = 0.25, settle = 25 }
    for _, at in ipairs { 1, 13.5 } do
        frame(at)
        cases.check_share("moored_wavelength_on_frame_" .. at,
            cases.period(along_the_track(wake.waves, 8, 28, 0.1), 0),
            2 * pi * 9 / g, 0.03)
    end
    local later = sample(wake.waves, { -15, 0, 0 })
    frame(1)
    cases.check("moored_wake_stands_still_m", later, sample(wake.waves, { -15, 0, 0 }), 0.005)
end)

-- No wave of these lengths outruns the boat, or turns round within a few frames.
cases.add("blunt_hull", function()
    local wake = b.wake_waves { b.plane {}, collider = sailing(b.box { size = { 6, 1, 2 } }, { 10, 0, 0 }),
                                settle = 4 }
    local heights, worst = {}, 0
    for at = 1, 12 do
        frame(at)
        heights[at] = sample(wake.waves, { 12 + 10 * (at - 1) / 24, 0, 0 })
        worst = at > 2 and math.max(worst, math.abs(heights[at] - 2 * heights[at - 1] + heights[at - 2]) / 4)
            or 0
    end
    cases.check("flicker_ahead_of_a_box_m", worst, 0, 1e-3)
end)

cases.add("sparse", function()
    local one = sailing(hull_for(3), { 3, 0, 0 })
    local function cells(collider)
        frame(1)
        return step(b.wake_waves { b.plane {}, collider = collider, cell = 0.25, settle = 8 }).cells
    end
    cases.check_share("two_far_boats_cost_twice_one",
        cells(one | one:transform { translate = { 2000, 0, 2000 } }),
        2 * cells(one), 0.05)
    local still = b.wake_waves { b.plane {}, collider = hull_for(3), settle = 2 }
    cases.check("a_hull_at_rest_makes_none", step(still).highest, 0, 0)
end)

-- A ball bobs in a small liquid and in a large one. The small one's waves go on as the large one's do.
cases.add("leaves_a_liquid", function()
    local sea, period = b.plane {}, 1.2
    local ball = b.sphere { radius = 0.5 }:transform { translate = b.vector(0,
        0.12 * b.sin(2 * pi / period * b.time()), 0) }
    local function simulate(side)
        return b.liquid { guide = sea, collider = ball,
                          domain = tools.box({ -side, -2, -side }, { side, 2, side }),
                          voxel = pick(0.125, 0.08), depth = 1.2, edge = 1.2,
                          preroll = pick(96, 132) }.composite
    end
    local wake = b.wake_waves { sea, liquid = simulate(2.8), cell = 0.1, preroll = pick(96, 132),
                                least_height = 5e-4 }
    local found = airy.harmonics(wake, period, airy.line({ 3, 0 }, { 4, 0 }, 5))
    cases.check_share("wavenumber_beyond_a_liquid", airy.turning(found), (2 * pi / period) ^ 2 / g, 0.1)
    if not cases.quick then
        local expected = airy.harmonics(simulate(6), period, airy.line({ 3, 0 }, { 4, 0 }, 5))
        cases.check_share("height_beyond_a_liquid", select(2, airy.spread(found)),
            select(2, airy.spread(expected)), 0.25)
    end
end)
