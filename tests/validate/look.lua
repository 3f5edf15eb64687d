-- The light in whitewater. See cases.lua for how to run it.
local cases = require "cases"
local runs = require "runs"

local pick = cases.pick

-- A PNG of one white pixel, which as an environment is a sky of radiance 1.
local png = "89504e470d0a1a0a0000000d49484452000000010000000108000000003a7e9b55" ..
    "0000000a49444154789c63f80f0001010100b138f6140000000049454e44ae426082"
runs.write_file("white.png", (png:gsub("..", function(byte) return string.char(tonumber(byte, 16)) end)))
local WHITE = "sky = { environment = '../white.png', haze = 0 }"
local made = 0

-- The green of a square picture, as a field over the unit square.
local function render(body, side, flags)
    made = made + 1
    local graph = runs.write_graph("picture" .. made, body)
    local path = runs.must "pwd":sub(1, -2) .. ("/picture%d/out.exr"):format(made)
    runs.must(("brine render %s -o '%s' --size %dx%d --noise 0 %s"):format(graph, path, side, side, flags))
    return b.image { path = path, read = "green", wrap = "hold" }
end

local function mean_of(field, side)
    local pixels = b.grid { size = math.max(1 - 1 / side, 1e-6), resolution = math.max(side, 2) }
    return statistics(pixels:set_attribute("value", field)).attributes.value.mean
end

local function brightness(body, side, samples)
    return mean_of(render(body, side, "--no-denoise --samples " .. samples), side)
end

-- Monte Carlo values for a slab that only scatters, with g = 0.75. Its reflectance of diffuse light is the
-- mean of its radiance under an even sky, by the cosine; that is taken at Gauss's four points.
cases.add("slab", function()
    local cosines = { 0.069432, 0.330009, 0.669991, 0.930568 }
    local weights = { 0.173927, 0.326073, 0.326073, 0.173927 }
    local slabs = { { 2, 0.305 }, { 5, 0.502 }, { 10, 0.662 }, { 30, 0.852 } }
    for _, slab in ipairs(pick({ slabs[3] }, slabs)) do
        local reflectance = 0
        for index, cosine in ipairs(cosines) do
            reflectance = reflectance + 2 * cosine * weights[index] * brightness(([[return {
                slab = b.box { size = { 100, 1, 100 }, center = { 0, -0.513, 0 } }:mask {}:as_density(),
                floor = b.plane { center = { 0, -1.2, 0 } },
                scene = { %s, camera = { position = { %g, %g, 0 }, look_at = 0, fov = 0.2 }, materials = {
                    slab = { "mist", color = 1, density = %g, anisotropy = 0.75 },
                    floor = { "solid", color = 0, ior = 1 } } } }]])
                :format(WHITE, 10 * math.sqrt(1 - cosine ^ 2), 10 * cosine, slab[1]), 1, pick(4096, 32768))
        end
        cases.check_share(("slab_reflectance_at_depth_%d"):format(slab[1]), reflectance, slab[2], 0.03)
    end
end)

-- Dense foam reflects about 55% (Whitlock et al., 1982), and whitecaps 22% over their life (Koepke, 1984).
cases.add("foam", function()
    local function reflectance(surface, height)
        return brightness(([[return { surface = %s, scene = { %s,
            camera = { position = { 0, %g, 0.01 }, look_at = 0, fov = 20 } } }]])
                :format(surface, WHITE, height), 48, 8)
    end
    cases.check("dense_foam", reflectance("b.plane {}:with_channel('whitecaps', 1)", 10), 0.55, 0.05)
    cases.check("dense_simulated_foam", reflectance([[b.plane {}:foam_layer {
        b.grid { size = 6, resolution = 300 }, radius = 0.012 }]], 10), 0.55, 0.05)
    -- This wave breaks at every crest, as the last one's foam has just gone.
    cases.check("whitecap_over_its_life", reflectance([[b.ocean { wind_speed = 0, whitecap_life = 3.3,
        whitecap_threshold = 0.25, layers = b.gerstner_wave { height = 2.2, wavelength = 20 } }]], 113),
            0.22, 0.06)
end)

-- The sky is not seen, so all the light is the spray's. The sun is behind the camera, and then ahead of it.
local function spray(points, azimuth, side, samples)
    return brightness(([[return { spray = %s, scene = {
        sky = { visible = false, sun_azimuth = %d, clouds = 0 },
        camera = { position = { 0, 0, 5 }, look_at = 0, fov = 16 } } }]])
        :format(points, azimuth), side, samples)
end

-- The drops have a radius of 0.9 pixels in the large picture, and of a fifth in the small one. They fill at
-- most 3% of space, since drops that touch no longer scatter on their own.
cases.add("drops_to_volume", function()
    for _, azimuth in ipairs(pick({ 60 }, { 60, -100 })) do
        for _, spacing in ipairs(pick({ 0.04 }, { 0.06, 0.04, 0.026 })) do
            local drops = ([[b.scatter { b.sphere { radius = 0.5 }, spacing = %g, jitter = 1 }
                :set_attribute("radius", 0.005)]]):format(spacing)
            cases.check_share(("volume_as_bright_as_drops_%g_apart_in_sun_%d"):format(spacing, azimuth),
                spray(drops, azimuth, 56, pick(16, 64)), spray(drops, azimuth, 256, pick(1, 4)), 0.05)
        end
    end
end)

-- A final has the same water in 27 times the particles.
cases.add("draft_to_final", function()
    local function cloud(spacing, radius)
        local points = "b.scatter { b.sphere { radius = 0.45 }, spacing = %g, jitter = 1 }"
        local count = statistics(load("return " .. points:format(spacing))()).points
        return spray(("%s:cloud { radius = %g, drop_radius = 0.0006 }")
            :format(points:format(spacing), 0.45 * radius * (4 * math.pi / 3 / count) ^ (1 / 3)), 60, 48,
                pick(16, 64))
    end
    for _, radius in ipairs(pick({ 0.07 }, { 0.05, 0.07, 0.1 })) do
        cases.check_share(("draft_as_bright_as_final_at_radius_%g"):format(radius), cloud(0.06, radius),
            cloud(0.02, radius), 0.05)
    end
end)

-- The picture of a still scene creeps by a 50th of a pixel, so that no two frames are the same. The eye sees
-- a change of 2%.
cases.add("flicker", function()
    local side, frames = pick(48, 160), {}
    for frame = 1, pick(2, 4) do
        frames[frame] = render(([[
            local sea = b.ocean { wind_speed = 8 }
            local ball = b.sphere { radius = 0.8, center = { 0, 0.6, 0 } }
            return {
                surface = sea:with_channel("whitecaps", b.sphere { radius = 2 }:mask { feather = 2 }),
                spray = b.scatter { ball, spacing = 0.08, jitter = 1 }:cloud { radius = 0.015 },
                scene = { camera = { position = { 0, 2, 6 }, look_at = { 0, 0.5, 0 }, shift_x = %g } } }]])
            :format(0.02 * frame / side), side, "--samples 16")
    end
    for frame = 2, #frames do
        cases.check(("flicker_into_frame_%d"):format(frame),
            mean_of(b.abs(frames[frame] - frames[frame - 1]), side) / mean_of(frames[frame], side), 0, 0.02)
    end
end)

-- The last degree of sea, with its waves filtered and with the waves themselves.
cases.add("horizon", function()
    for _, wind in ipairs(pick({ 7 }, { 5, 9, 15 })) do
        local function sea(filter)
            return brightness(([[return {
                surface = b.ocean { wind_speed = %g, fetch = 30e3, min_wavelength = 0.3, direction = 40 },
                scene = {
                    sky = { sun_azimuth = 22, clouds = 0, haze = 0 },
                    materials = { surface = { whitecaps = 0 } },
                    camera = { position = { 0, 20, 0 }, look_at = { 0, 10, -1000 }, fov = 1, filter = %g },
                } }]])
                :format(wind, filter), 12, pick(32, 128))
        end
        cases.check_share(("horizon_in_a_wind_of_%d"):format(wind), sea(0.7), sea(0), 0.08)
    end
end)

cases.run()
