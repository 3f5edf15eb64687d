-- A random surface from a seed. Parts are reused, so that nodes are shared across gates and frames.
local b = require "brine"

local function between(low, high)
    return low + (high - low) * math.random()
end

local function point(reach)
    return { between(-reach, reach), between(-reach, reach), between(-reach, reach) }
end

local shapes = {
    function() return b.sphere { center = point(2), radius = between(0.2, 1.2) } end,
    function() return b.box { center = point(2), size = { between(0.3, 2), between(0.3, 2), 1 } } end,
    function() return b.capsule { from = point(2), to = point(2), radius = between(0.1, 0.5) } end,
    function() return b.cylinder { center = point(2), radius = between(0.2, 1) } end,
    function() return b.torus { center = point(1), radius = between(0.5, 1.5) } end,
    function() return b.plane { center = point(1), normal = point(1) } end,
    function()
        return b.vdb { path = "splash.####.vdb", grid = "surface", velocity = "velocity",
                       interpolation = math.random(2) == 1 and "linear" or "cubic" }
    end,
}

local function smoothing()
    return math.random(2) == 1 and 0 or between(0.05, 0.6)
end

local function noise(vector)
    return b.noise { size = between(1.5, 3), amplitude = 0.15, vector = vector, drift = point(0.3) }
end

local operations = {
    function(pick) return b.union { pick(), pick(), pick(), smooth = smoothing() } end,
    function(pick) return b.intersection { pick(), pick():offset(0.7), smooth = smoothing() } end,
    function(pick) return b.difference { pick(), pick(), smooth = smoothing() } end,
    function(pick) return b.blend { pick(), pick(), pick():mask { feather = between(0.3, 1) } } end,
    function(pick) return b.select { pick(), pick(), pick() } end,
    function(pick) return pick():shell(between(0.1, 0.4)) end,
    function(pick) return pick() + noise(false) end,
    function(pick) return pick():warp { noise(true) } end,
    function(pick) return pick():time_shift(between(-0.02, 0.02)) end,
    function(pick)
        return pick():transform { rotate = point(180), scale = { between(0.7, 1.5), 1, 1 } }
    end,
    function(pick)
        return pick():transform {
            keys = { { time = -1, translate = point(1), rotate = 0 },
                     { time = 1, translate = point(1), rotate = point(60) } },
        }
    end,
}

return function(seed)
    math.randomseed(seed)
    local pool = {}
    local function pick()
        if #pool > 0 and math.random(3) > 1 then
            return pool[math.random(math.max(1, #pool - 3), #pool)]
        end
        return shapes[math.random(#shapes)]()
    end
    for _ = 1, math.random(4, 9) do
        pool[#pool + 1] = operations[math.random(#operations)](pick)
    end
    return pool[#pool] | pick()
end
