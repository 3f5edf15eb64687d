-- The wave-curve solver, and the flow round colliders. See cases.lua for how to run it.
local cases = require "cases"
local runs = require "runs"
local tools = require "tools"

local pick, p, pi = cases.pick, b.position(), math.pi
local g, capillarity = 9.81, 0.072 / 1000
local origin = b.points { positions = { { 0, 0, 0 } } }

local function frequency(k, gravity)
    return math.sqrt((gravity or g) * k + capillarity * k ^ 3)
end

local function group_speed(k, gravity)
    return ((gravity or g) + 3 * capillarity * k * k) / (2 * frequency(k, gravity))
end

-- Through the origin, and faint enough to be linear. `heading` is from +x toward +z.
local function straight_front(wavelength, heading)
    local k, points = 2 * pi / wavelength, {}
    local x, z = math.cos(heading or 0), math.sin(heading or 0)
    for index = -8, 8 do
        points[#points + 1] = { position = { -z * index * wavelength, 0, x * index * wavelength },
                                wavevector = { k * x, 0, k * z }, amplitude = 0.02 / k,
                                radius = 3 * wavelength }
    end
    return b.curves { points = points }
end

local function simulate(water, options)
    options[1], options.emission, options.least_steepness = water, 0, 1e-7
    options.viscosity = options.viscosity or 0
    return b.wave_curves(options)
end

local function displaced(ripples)
    return b.plane {}:wave_displace { ripples }
end

-- Of the ripples along +x: the middle of their energy, the root of it, and their phase at x = 0.
local function packet(surface, wavelength, from, to)
    local step, energy, moment, sine, cosine = wavelength / 6, 0, 0, 0, 0
    for x = from, to, step do
        local height = -sample(surface, { x, 0, 0 })
        energy, moment = energy + height ^ 2, moment + x * height ^ 2
        sine = sine + height * math.sin(2 * pi * x / wavelength)
        cosine = cosine + height * math.cos(2 * pi * x / wavelength)
    end
    return moment / energy, math.sqrt(energy * step), math.atan(cosine, sine)
end

-- The phase is followed between frames too, so that no turn of it is missed.
local function speeds_of(wavelength)
    local k, seconds = 2 * pi / wavelength, 4 / 24
    local surface = displaced(simulate(b.plane {}, { initial = straight_front(wavelength) }))
    local steps = math.ceil(seconds * frequency(k))
    local middle, turned, last, _ = 0, 0, 0, nil
    for index = 1, steps do
        time(seconds * index / steps)
        local phase
        middle, _, phase = packet(surface, wavelength, middle - 4 * wavelength, middle + 8 * wavelength)
        turned, last = turned + (last - phase + pi) % (2 * pi) - pi, phase
    end
    return turned / k / seconds, middle / seconds
end

cases.add("speeds", function()
    local wavelengths = pick({ 0.01, 0.015, 0.017, 0.019, 0.2 },
        { 0.005, 0.007, 0.01, 0.013, 0.015, 0.016, 0.017, 0.018, 0.019, 0.025, 0.043, 0.07, 0.1, 0.2, 2 })
    local phases, groups = { name = "phase" }, { name = "group" }
    local measured, slowest = { name = "measured", dots = true }, { 0, math.huge }
    local worst_phase, worst_group = 0, 0
    for _, wavelength in ipairs(wavelengths) do
        local k, phase, group = 2 * pi / wavelength, speeds_of(wavelength)
        worst_phase = math.max(worst_phase, math.abs(phase * k / frequency(k) - 1))
        worst_group = math.max(worst_group, math.abs(group / group_speed(k) - 1))
        slowest = phase < slowest[2] and { wavelength, phase } or slowest
        if wavelength <= 0.1 then
            table.move({ { 100 * wavelength, phase }, { 100 * wavelength, group } }, 1, 2, #measured + 1,
                measured)
        end
    end
    cases.check("phase_speed_worst_error", worst_phase, 0, 0.02)
    cases.check("group_speed_worst_error", worst_group, 0, 0.02)
    cases.check_share("least_phase_speed", slowest[2], 0.231, 0.02)
    cases.check("wavelength_of_least_phase_speed", slowest[1], 0.017, 0.001)
    for index = 1, 96 do
        local k = 2000 * pi / (index + 4)
        phases[index], groups[index] = { 200 * pi / k, frequency(k) / k }, { 200 * pi / k, group_speed(k) }
    end
    cases.plot("dispersion", "The speeds of ripples", "wavelength (cm)", "m/s", { phases, groups, measured })
end)

local function ring(wavelength, options)
    options.emitter, options.rate, options.bands, options.steepness = origin, 0, 1, 0.02
    options.min_wavelength, options.max_wavelength = wavelength, wavelength
    return simulate(b.plane {}, options)
end

cases.add("ring", function()
    local surface, curve = displaced(ring(0.1, {})), {}
    for number = 48, pick(96, 480), 12 do
        frame(number)
        local radius, size = packet(surface, 0.1, 0, 0.5 + 0.25 * time())
        curve[#curve + 1] = { radius, size }
    end
    cases.check("ring_amplitude_exponent", tools.exponent(curve), -0.5, 0.01)
end)

cases.add("decay", function()
    local front = simulate(b.plane {}, { initial = straight_front(0.01), viscosity = 1e-6 })
    local _, before = packet(displaced(front), 0.01, -0.1, 0.4)
    frame(25)
    local _, after = packet(displaced(front), 0.01, -0.1, 0.4)
    cases.check_share("decay_time_at_1_cm", 1 / math.log(before / after), 1.27, 0.02)
end)

cases.add("spacing", function()
    local sizes, counts = {}, {}
    for index, spacing in ipairs { 0.1, 6 } do
        local ripples = ring(0.1, { spacing = spacing })
        frame(1)
        counts[index] = step(ripples, 48).points
        sizes[index] = statistics(displaced(ripples), { bounds = { { -1, 0, -1 }, { 1, 0, 1 } } }).deviation
    end
    cases.check_that("spacing_changes_the_points_threefold", counts[1] > 3 * counts[2])
    cases.check_share("rms_height_with_sparse_points", sizes[2], sizes[1], 0.01)
end)

-- Across the wake's edge the height is an Airy function, which is 0.663 of its peak on the edge itself.
cases.add("kelvin", function()
    local speed, seconds = 0.8, pick(6, 20)
    local source = origin:deform { { speed * (b.time() - seconds), 0, 0 } }
        :set_attribute("velocity", { speed, 0, 0 })
    local surface = displaced(simulate(b.plane {}, { emitter = source, min_wavelength = 0.11,
        max_wavelength = 0.56, rate = 30, bands = pick(6, 12), steepness = 1e-3, budget = 1e6, crests = 4 }))
    time(seconds)
    local far, curve, peak = 0.45 * speed * seconds, { name = "Brine" }, 0
    for degrees = 0, 32, 0.5 do
        local sum, angle = 0, math.rad(degrees)
        for index = 0, 99 do
            local distance = far * (0.6 + 0.004 * index)
            sum = sum + sample(surface, { -distance, 0, distance * math.tan(angle) }) ^ 2
        end
        curve[#curve + 1], peak = { degrees, math.sqrt(sum) }, math.max(peak, math.sqrt(sum))
    end
    local edge = 0
    for index, point in ipairs(curve) do
        point[2] = point[2] / peak
        local before = curve[index - 1]
        if before and before[2] >= 0.663 and point[2] < 0.663 then
            edge = before[1] + 0.5 * (before[2] - 0.663) / (before[2] - point[2])
        end
    end
    cases.check("kelvin_half_angle", edge, 19.47, 2)
    cases.plot("kelvin", "RMS height behind a moving source", "degrees from its track", "of peak",
        { curve, { name = "Kelvin", { 19.47, 0 }, { 19.47, 1 } } })
end)

local function middle_point(ripples)
    local rows = tools.rows(ripples)
    return rows[#rows // 2]
end

-- In a steady flow, a ray keeps the frequency that a fixed observer sees.
local function fixed_frequency(point)
    local k, u = point.wavevector, point.velocity
    return frequency(tools.length(k)) + k[1] * u[1] + k[3] * u[3]
end

local function action(point)
    local k = tools.length(point.wavevector)
    return point.amplitude ^ 2 * point.radius * frequency(k) / k
end

cases.add("currents", function()
    local against = simulate(b.plane {}:with_channel("velocity", { -0.15 * p.x, 0, 0 }),
        { initial = straight_front(0.5) })
    local across = simulate(b.plane {}:with_channel("velocity", { 0, 0, 0.4 * p.x }),
        { initial = straight_front(0.5, 0.5) })
    local head_on, slanted = middle_point(against), middle_point(across)
    frame(73)
    local shortened, turned = middle_point(against), middle_point(across)
    cases.check_share("opposed_wavenumber", shortened.wavevector[1], 4 * pi * math.exp(0.15 * 3), 0.01)
    cases.check_share("opposed_frequency", fixed_frequency(shortened), fixed_frequency(head_on), 0.01)
    cases.check_share("opposed_action", action(shortened), action(head_on), 0.01)
    cases.check_share("refracted_wavenumber_along_it", turned.wavevector[3], slanted.wavevector[3], 0.02)
    cases.check("refracted_wavenumber_across_it", turned.wavevector[1],
        slanted.wavevector[1] - 0.4 * 3 * slanted.wavevector[3], 0.02 * 4 * pi)
end)

cases.add("effective_gravity", function()
    local t = b.time()
    local lift = (b.plane {} - g / 2 * t * t):as_surface():with_channel("velocity", { 0, g * t, 0 })
    local ripples = simulate(lift, { initial = straight_front(0.5) })
    frame(13)
    local start = middle_point(ripples).position[1]
    frame(25)
    cases.check_share("group_speed_in_a_lift_at_1_g", 2 * (middle_point(ripples).position[1] - start),
        group_speed(4 * pi, 2 * g), 0.02)
end)

-- An arc closes on its focus after 1.6 s, and comes out of it backward.
cases.add("folds", function()
    local points, k = {}, 20 * pi
    for index = -10, 10 do
        local x, z = math.cos(index / 10), math.sin(index / 10)
        points[#points + 1] = { position = { -x / 3, 0, -z / 3 }, wavevector = { k * x, 0, k * z },
                                amplitude = 0.2 / k }
    end
    local ripples, steepest = simulate(b.plane {}, { initial = b.curves { points = points } }), 0
    for _ = 1, 36 do
        step(ripples)
        for _, row in ipairs(tools.rows(ripples)) do
            steepest = math.max(steepest, row.amplitude * tools.length(row.wavevector))
        end
    end
    cases.check_share("steepness_at_a_focus", steepest, 0.7, 1e-3)
    cases.check("points_beyond_the_focus", step(ripples, 12).points, 0, 0)
end)

-- Potential flow past a sphere.
cases.add("flow_around", function()
    local flow = b.flow_around { { 1, 0, 0 }, b.sphere {}, voxel = pick(1 / 8, 1 / 16), reach = 3 }
    cases.check("flow_ahead_of_a_sphere", sample(flow, { -1.3, 0, 0 })[1], 1 - 1.3 ^ -3, 0.03)
    cases.check("flow_beside_it", sample(flow, { 0, 1.3, 0 })[1], 1 + 1.3 ^ -3 / 2, 0.03)
    cases.check("flow_far_from_it", sample(flow, { 0, 0, 9 })[1], 1, 0.001)
    local divergence = b.gradient(flow.x).x + b.gradient(flow.y).y + b.gradient(flow.z).z
    local found = statistics(divergence, { bounds = { { -2, -1, -1 }, { -1.2, 1, 1 } } })
    cases.check("its_rms_divergence", math.sqrt(found.mean ^ 2 + found.deviation ^ 2), 0, 0.05)
end)

local stream = [[
local river = b.plane {}:with_channel("velocity", { 0.4, 0, 0 })
local post = b.sphere { radius = 0.2 }
return b.wave_curves { river:flow_around { post, voxel = 0.05, reach = 0.5 }, collider = post,
                       region = b.box { size = 2 }, budget = b.option("budget", 2e5) }
]]

cases.add("emission", function()
    local calm = b.wave_curves { b.plane {}:with_channel("velocity", { 0.4, 0, 0.1 * p.x }),
                                 region = b.box { size = 2 } }
    cases.check("points_on_a_gentle_stream", step(calm, 12).points, 0, 0)
    frame(1)
    local ripples = load(stream)()
    step(ripples, 2)
    local rows, near, inside = tools.rows(ripples), 0, 0
    for _, row in ipairs(rows) do
        local distance = tools.length(row.position)
        near, inside = near + (distance < 0.6 and 1 or 0), inside + (distance < 0.19 and 1 or 0)
    end
    cases.check("share_of_new_points_near_a_post", near / #rows, 1, 0.05)
    cases.check("points_in_the_post", inside, 0, 0)
end)

cases.add("rain", function()
    local rain = b.wave_curves { b.plane {}, emitter = b.grid { resolution = 12 }, budget = 5000 }
    local fewest, most = math.huge, 0
    for _ = 1, 24 do
        local points = step(rain).points
        fewest, most = math.min(fewest, points), math.max(most, points)
    end
    cases.check("fewest_points_of_rain_on_a_budget", fewest, 5000, 2500)
    cases.check_that("rain_keeps_to_it", most <= 5000)
end)

cases.add("runs", function()
    local graph = runs.write_graph("stream", stream)
    cases.check_that("resumed_to_the_same_bits", runs.resumes(graph, pick(6, 24)))
    local output = runs.must(("brine sim %s --frame 12 --set budget=150 --stats few.csv"):format(graph))
    local most = 0
    for _, row in ipairs(runs.read_table "few.csv") do
        most = math.max(most, row.points)
    end
    cases.check("most_points_with_a_budget_of_150", most, 125, 25)
    cases.check("warnings_of_it", select(2, output:gsub("'budget' of 150", "")), 1, 0)
end)

cases.run()
