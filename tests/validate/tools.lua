-- Measuring water from outside, as a renderer would see it.
local tools = {}

function tools.box(low, high)
    return b.box {
        center = { (low[1] + high[1]) / 2, (low[2] + high[2]) / 2, (low[3] + high[3]) / 2 },
        size = { high[1] - low[1], high[2] - low[2], high[3] - low[3] },
    }
end

-- As bounds, around the origin.
function tools.cube(side)
    return { { -side / 2, -side / 2, -side / 2 }, { side / 2, side / 2, side / 2 } }
end

function tools.level(y)
    return b.plane { center = { 0, y, 0 } }
end

function tools.carry(shape, velocity)
    local far = { 100 * velocity[1], 100 * velocity[2], 100 * velocity[3] }
    return shape:transform { keys = { { time = 0, translate = 0 }, { time = 100, translate = far } } }
end

-- A mesh with no thickness and no lid, standing on the origin. It is written to the present folder.
function tools.open_cup(radius, height)
    local path, sides = ("cup_%g_%g.obj"):format(radius, height), 24
    local file <close> = assert(io.open(path, "w"))
    for side = 1, sides do
        local x, z = radius * math.cos(2 * math.pi * side / sides),
            radius * math.sin(2 * math.pi * side / sides)
        local next = side % sides + 1
        file:write(("v %.9g 0 %.9g\nv %.9g %.9g %.9g\n"):format(x, z, x, height, z))
        file:write(("f %d %d %d %d\nf %d %d %d\n"):format(2 * side - 1, 2 * side, 2 * next, 2 * next - 1,
            2 * side - 1, 2 * next - 1, 2 * sides + 1))
    end
    file:write "v 0 0 0\nf 1 1 1\n"
    return b.mesh { path = os.getenv "PWD" .. "/" .. path }
end

-- The same, but square. On a second `variant`, its floor is cut otherwise.
function tools.write_tray(path, low, high, variant)
    local file <close> = assert(io.open(path, "w"))
    for corner = 0, 7 do
        file:write(("v %.9g %.9g %.9g\n"):format((corner & 1 > 0 and high or low)[1],
            (corner & 2 > 0 and high or low)[2], (corner & 4 > 0 and high or low)[3]))
    end
    file:write("f 1 3 4 2\nf 5 6 8 7\nf 1 5 7 3\nf 2 4 8 6\n",
        variant and "f 1 2 6\nf 1 6 5\n" or "f 1 2 6 5\n")
end

function tools.tray(low, high)
    local path = ("tray_%s_%s.obj"):format(table.concat(low, "_"), table.concat(high, "_"))
    tools.write_tray(path, low, high)
    return b.mesh { path = os.getenv "PWD" .. "/" .. path }
end

-- Of the surface, by bisection between a point inside it and one outside. It is the share of the way.
function tools.crossing(surface, inside, outside)
    local low, high = 0, 1
    for _ = 1, 24 do
        local share, point = (low + high) / 2, {}
        for axis = 1, 3 do
            point[axis] = inside[axis] + share * (outside[axis] - inside[axis])
        end
        if sample(surface, point) < 0 then
            low = share
        else
            high = share
        end
    end
    return low
end

function tools.height(surface, x, z, low, high)
    return low + (high - low) * tools.crossing(surface, { x, low, z }, { x, high, z })
end

-- By counting points, so it owes nothing to the solver's own accounts.
function tools.volume(surface, low, high)
    return statistics(surface, { bounds = { low, high }, count = 4e6 }).volume
end

-- One frame of a ball's splash, in a 4 m tank. Its distances are in cells, and its time in 0.4 s.
function tools.blender_splash()
    return b.vdb {
        path = os.getenv "BRINE_TEST_DATA" .. "/blender/blender341_liquid_half_resumable_0012.vdb",
        grid = "phi", velocity = "velocity", up = "z", value_scale = 0.1, background = 0.5,
        velocity_scale = 0.25,
    }
end

function tools.rows(geometry)
    return spreadsheet(geometry, { rows = 1e7 })
end

-- A rigid body's point on a frame, which may be between two.
function tools.body_at(motion, at)
    frame(at)
    return tools.rows(motion)[1]
end

-- One member of that on each of some frames, as { seconds, value }.
function tools.track(motion, first, last, stride, read)
    local curve = {}
    for at = first, last, stride do
        curve[#curve + 1] = { (at - 1) / 24, read(tools.body_at(motion, at)) }
    end
    return curve
end

function tools.mean(curve)
    local sum = 0
    for _, point in ipairs(curve) do
        sum = sum + point[2]
    end
    return sum / #curve
end

-- A liquid that is too small and far away to matter, for bodies that only fall and collide.
function tools.dry_run(options)
    options.initial = b.sphere { radius = 0.1, center = { 0, 0, 20 } }
    options.voxel, options.force = options.voxel or 0.05, options.gravity and 0 or { 0, 9.81, 0 }
    return b.liquid(options)
end

function tools.by_id(geometry)
    local found = {}
    for _, row in ipairs(tools.rows(geometry)) do
        found[row.id] = row
    end
    return found
end

-- In radii.
function tools.furthest_from(surface, foam)
    local gap = b.abs(surface) / b.length(b.gradient(surface)) / b.attribute "radius"
    return statistics(foam:set_attribute("gap", gap)).attributes.gap.max
end

function tools.length(a)
    return math.sqrt(a[1] ^ 2 + a[2] ^ 2 + a[3] ^ 2)
end

-- Of the least-squares line through the logarithms of a list of { x, y }.
function tools.exponent(curve)
    local x, y, xx, xy = 0, 0, 0, 0
    for _, point in ipairs(curve) do
        local along, up = math.log(point[1]), math.log(point[2])
        x, y, xx, xy = x + along, y + up, xx + along * along, xy + along * up
    end
    return (#curve * xy - x * y) / (#curve * xx - x * x)
end

-- The most memory that this process has held.
function tools.peak_gigabytes()
    local status <close> = assert(io.open "/proc/self/status")
    return tonumber(status:read "a":match "VmHWM:%s*(%d+)") * 1024 / 1e9
end

-- A graph's fps cannot be set from a script, so cases that need short frames slow time down instead:
-- speeds are divided by this, and accelerations and surface tension by its square.
tools.slowly = 100

return tools
