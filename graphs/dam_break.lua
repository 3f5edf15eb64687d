-- A column of water falls against a block, in a tank. Try:
--     brine sim graphs/dam_break.lua --frames 1-60 --stats dam.csv
--     brine render graphs/dam_break.lua -o 'dam.####.png' --frames 1-60 --size 480x270
--     brine repl graphs/dam_break.lua        and then: step(12), slice(water.pressure)
local b = require "brine"

local tank  = b.box { size = { 3.2, 2.4, 1 }, center = { 0, 1.2, 0 } }
local block = b.box { size = { 0.2, 0.4, 0.4 }, center = { 0.7, 0, 0 } }

local water = b.liquid {
    initial = b.box { size = { 2.4, 1.4, 2 }, center = { -1.6, 0, 0 } },
    domain = tank,
    collider = block,
    voxel = b.param("voxel", 0.02),
    transfer = b.option("transfer", "apic"),
}

return {
    surface = water,
    spray = water.droplets:adjust_radius { scale = 0.2 + 0.8 * b.random {} ^ 3 },
    solids = block | b.plane { center = { 0, -0.002, 0 } },
    scene = {
        camera = { position = { -0.6, 1.6, 3.8 }, look_at = { 0.1, 0.35, 0 } },
        materials = { solids = { kind = "solid", color = 0.15 },
            surface = { absorption = { 2.4, 0.6, 0.4 } } },
    },
}
