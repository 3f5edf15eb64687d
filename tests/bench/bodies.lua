-- A pool with 50 floating bodies. With the option `keys`, they are colliders that move as that module says.
local b = require "brine"

local keys = b.option("keys", "")
local shapes, bodies, colliders = {}, {}, {}
for i = 1, 50 do
    shapes[i] = (i % 2 == 0 and b.box { size = 0.3 } or b.sphere { radius = 0.17 }):transform {
        rotate = { 37 * i, 53 * i, 0 },
        translate = { i % 10 * 0.55 - 2.5, 0.3 + i % 3 * 0.1, (i - 1) // 10 * 0.55 - 1.1 } }
    bodies[i] = b.rigid_body { shapes[i], density = 300 + i % 5 * 100 }
    colliders[i] = keys ~= "" and shapes[i]:transform(require(keys)[i]) or nil
end
local water = b.liquid { initial = b.plane {}, domain = b.box { size = { 6, 2, 3.2 } }, voxel = 0.04,
                         bodies = keys == "" and bodies or nil,
                             collider = keys ~= "" and b.union(colliders) or nil }
local motions = {}
for i = 1, keys == "" and #bodies or 0 do
    motions[i] = water:motion(bodies[i])
end
return { surface = water, motions = motions[1] and b.merge(motions) }
