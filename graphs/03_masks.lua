-- A mask puts one surface into another, and each is sampled only where it shows. Try:
--     brine repl graphs/03_masks.lua
--     and then: slice(mask, { axis = "y" }), explain(water, { 9, 0, 0 }), profile(water)
local b = require "brine"

local sea = b.ocean { wind_speed = 6, fetch = 10e3 }

-- Arithmetic works on fields: this is a smooth boil with rings around it.
local p      = b.position()
local radius = b.length { { p.x, 0, p.z } }
local height = 0.6 * b.exp(-radius * radius) + 0.025 * b.sin(9 * radius - 5 * b.time())
local boil   = b.plane {} - height

local mask  = b.sphere { radius = 4 }:mask { feather = 1.5 }
local water = b.blend { base = sea, layer = boil, mask = mask }

return {
    surface = water,
    scene = { camera = { position = { 0, 2.6, 7 }, look_at = { 0, 0, 0 } } },
}
