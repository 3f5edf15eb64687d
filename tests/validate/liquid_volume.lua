-- No water is gained or lost.
local cases = require "cases"
local tools = require "tools"

local box, level, pick = tools.box, tools.level, cases.pick

cases.add("sloshing_volume", function()
    local low, high = { 0, 0, 0 }, { 1, 1, 0.25 }
    for _, keeps in ipairs { true, false } do
        local tank = b.liquid { initial = b.plane { center = { 0.5, 0.4, 0 }, normal = { 0.4, 1, 0 } },
                                domain = box(low, high), voxel = pick(1 / 20, 1 / 64), keep_volume = keeps }
        frame(pick(keeps and 49 or 145, 241))
        cases.check_share("volume_after_sloshing" .. (keeps and "" or "_unaided"),
            tools.volume(tank, low, high), 0.4 * 0.25, keeps and 0.01 or 0.02)
    end
end)

cases.add("plate", function()
    local plate = box({ -1, 0.5, -1 }, { 2, 0.5 + pick(1 / 16, 1 / 20), 2 })
    for hole = 0, 24 do
        plate = plate - b.cylinder { center = { 0.1 + hole % 5 / 5, 0.5, 0.1 + hole // 5 / 5 },
            radius = 0.06 }
    end
    local low, high = { 0, 0, 0 }, { 1, 1, 1 }
    local poured = b.liquid { initial = box({ -1, 0.7, -1 }, { 2, 0.9, 2 }), domain = box(low, high),
                              collider = plate, voxel = pick(1 / 32, 1 / 64) }
    step(poured, pick(42, 120))
    -- What is left on the plate is thinner than a voxel, and so is droplets.
    local droplets = #tools.rows(poured.droplets) * pick(1 / 32, 1 / 64) ^ 3 / 8
    cases.check_share("volume_through_25_holes", tools.volume(poured, low, high) + droplets, 0.2, 0.03)
    cases.check("share_left_above_the_plate", (tools.volume(poured, { 0, 0.45, 0 }, high) + droplets) / 0.2,
        0, 0.1)
end)

-- The flux through a boundary is its area times its velocity, in either direction.
cases.add("flux", function()
    local low, high = { 0, 0, 0 }, { 1, 1, 0.5 }
    for _, speed in ipairs { 0.5, -0.5 } do
        local inlet = box({ -1, -1, -1 }, { 0.25, 0.125, 0.25 }):with_channel("velocity", { 0, speed, 0 })
        local tank = b.liquid { initial = level(0.5), domain = box(low, high), emitter = inlet,
                                voxel = pick(1 / 16, 1 / 48) }
        frame(1)
        step(tank, 48)
        cases.check_share(speed > 0 and "emitted_volume" or "drained_volume",
            tools.volume(tank, low, high) - 0.25, 2 * speed * 0.25 ^ 2, 0.05)
    end
end)

-- A tap in the air is refilled from behind, and a sink takes all that reaches it.
cases.add("tap", function()
    local low, high, voxel = { 0, 0, 0 }, { 1, 1, 0.5 }, pick(1 / 24, 1 / 48)
    local tap = b.cylinder { center = { 0.3, 0.8, 0.25 }, radius = 0.125, height = 0.25 }
        :with_channel("velocity", { 0, -1, 0 })
    local filled = b.liquid { emitter = tap, domain = box(low, high), voxel = voxel }
    local first = step(filled, 0).volume
    local last = step(filled, 48)
    cases.check_share("tap_volume", last.volume - first, 2 * math.pi * 0.125 ^ 2, 0.05)
    cases.check_share("tap_top_speed", last.top_speed, math.sqrt(1 + 2 * 9.81 * 0.5), 0.25)
    local drained = b.liquid { initial = level(0.3), sink = box({ 0.75, -1, -1 }, { 2, 2, 2 }),
                               domain = box(low, high), voxel = voxel }
    frame(1)
    first = step(drained, 0).volume
    -- Ritter's dam break passes 8/27 of depth * sqrt(g depth), and a free overfall a little more.
    cases.check_share("sink_flow", (first - step(drained, 12).volume) / (0.5 * 0.5),
        8 / 27 * 0.3 * math.sqrt(9.81 * 0.3), 0.25)
end)

-- A blob spreads into a film about one voxel deep, and a nozzle with no flow pours at a steady pace.
cases.add("trickles", function()
    local tank = box({ -1, 0, -0.5 }, { 1, 2, 0.5 })
    local blob = b.liquid { initial = b.sphere { radius = 0.3, center = { 0, 1, 0 } }, domain = tank,
                            voxel = 0.05 }
    cases.check_share("film_volume", step(blob, pick(36, 72)).volume, 4 / 3 * math.pi * 0.3 ^ 3, 0.05)
    local nozzle = b.sphere { radius = 0.2, center = { 0, 1.5, 0 } }
    local keyed = nozzle:transform { keys = { { time = 0, translate = 0 }, { time = 9, translate = 0.1 } } }
    local volumes = {}
    for index, emitter in ipairs { nozzle, keyed, nozzle:with_channel("velocity", { 0, -1, 0 }) } do
        frame(1)
        local last = step(b.liquid { emitter = emitter, domain = tank, walls = false, voxel = 0.05 },
            pick(24, 48))
        volumes[index] = last.volume
        cases.check_share("pour_speed_" .. index, last.top_speed, math.sqrt(2 * 9.81 * 1.7), 0.2)
    end
    cases.check_share("keyed_nozzle_volume", volumes[2], volumes[1], 0.2)
end)
