-- Any function that returns a field is a node. b.define adds checks and help. Try:
--     brine repl graphs/06_own_nodes.lua     and then: help "raindrop", show(pond:raindrop { age = 2 })
local b = require "brine"

local function distance_from(center)
    return b.length((b.position() - center) * { 1, 0, 1 })
end

b.define {
    name = "raindrop",
    doc = "Rings that spread over a surface from where a drop fell.",
    inputs = { { name = "surface", type = "float", doc = "The water." } },
    parameters = {
        { name = "center", default = { 0, 0, 0 }, unit = "m", doc = "Where it fell." },
        { name = "age", default = 1, minimum = 0, unit = "s", doc = "How long before frame 1." },
    },
    build = function(given)
        local age = given.age + b.time()
        local ahead = distance_from(given.center) - 0.3 * age
        return given.surface + 0.004 / (1 + age) * b.exp(-60 * ahead * ahead) * b.sin(70 * ahead)
    end,
}

-- This tells an editor of the new method.
---@class brine.Node
---@field raindrop? fun(self: brine.Node, given: table): brine.Node

local pond = b.plane {}
for _ = 1, 9 do
    local center = { 2 * math.random() - 1, 0, 2 * math.random() - 1.3 }
    pond = pond:raindrop { center = center, age = 0.3 + 1.2 * math.random() }
end

return {
    surface = pond,
    scene = { camera = { position = { 0, 0.8, 2 }, look_at = { 0, 0, 0 } } },
}
