-- An endless sea, with values that can be set from outside. Try:
--     brine render graphs/02_ocean.lua -o sea.png --set wind=14 --set swell=false --frame 48
--     brine repl graphs/02_ocean.lua         and then: plot(sea.height, { at = { 0, 0, 0 } })
local b = require "brine"

-- An option is a plain Lua value, so it can choose which nodes are made.
local layers = {}
if b.option("swell", true) then
    layers[1] = b.wave_spectrum { wave_height = 1, period = 10, direction = 110, swell = 1 }
end

-- A param is a number that stays adjustable, even after `brine convert`.
local sea = b.ocean { wind_speed = b.param("wind", 8), fetch = 30e3, direction = 60, layers = layers }

-- Each output costs nothing until it is asked for: brine sample ... --output height
return {
    surface = sea,
    height = sea.height,
    scene = { camera = { position = { 0, 4, 20 }, look_at = { 0, 0, 0 } } },
}
