-- Points come from fields, are changed by fields, and become fields again. Try:
--     brine bake graphs/05_points.lua --output drops -o drops.ply
--     brine repl graphs/05_points.lua        and then: spreadsheet(drops), show(drops), show()
local b = require "brine"

local dome = b.sphere { radius = 1.2 }:shell(0.2) - b.plane {}

-- In an operation on points, a field is read at each point, and b.random is that point's own.
local drops = b.scatter { dome, spacing = 0.06 }
    :advect { b.curl_noise { size = 0.9 }, duration = 0.12 }
    :cull { fraction = 0.7 * b.position().y }
    :adjust_radius { scale = 0.15 + 0.5 * b.random {} ^ 3 }

return {
    surface = b.union { b.plane {}, drops:blobbies {}, smooth = 0.04 },
    drops = drops,
    scene = {
        camera = { position = { 0, 1.3, 4 }, look_at = { 0, 0.5, 0 } },
        materials = { drops = false }, -- they are in the surface already
    },
}
