-- A graph is a script that makes nodes and returns one. Try:
--     brine render graphs/01_shapes.lua -o drop.png
--     brine repl graphs/01_shapes.lua        and then: show(), slice(), tree()
local b = require "brine"

-- A shape is a field: at any point, its distance in metres, which is negative inside.
local ring = b.torus { radius = 1, tube_radius = 0.2 }
local jet  = b.capsule { from = { 0, -0.2, 0 }, to = { 0, 1, 0 }, radius = 0.16 }
local drop = b.sphere { center = { 0, 1.55, 0 }, radius = 0.26 }

-- | & and - are union, intersection and difference. By name, a union can round its seams.
local splash = b.union { b.plane {}, ring, jet, smooth = 0.35 }

return {
    surface = splash | drop,
    scene = { camera = { position = { 0, 1.7, 5.6 }, look_at = { 0, 0.7, 0 } } },
}
