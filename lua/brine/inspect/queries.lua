-- The inspection functions that give numbers.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local text = require "brine.inspect.text"
local views = require "brine.inspect.views"

local common = arguments.common
local queries = {}

---@param value any
---@return any
local function result(value)
    return type(value) == "table" and text.printable(value) or value
end

local sample_options = arguments.declare("sample(node, point [, options])",
    "A field's value at a point: a number, or a triple.",
    "sample(b.sphere {}, { 0, 2, 0 })", { common.width, common.true_distance })

---@param node any
---@param point brine.Triple
---@param given table?
---@return number|brine.Triple
function queries.sample(node, point, given)
    point = arguments.triple("sample", "the point", point)
    local options = sample_options(given)
    local view = views.of_field("sample", arguments.node("sample", node), options)
    return result((view:sample(point, options.width)))
end

local gradient_options = arguments.declare("gradient(node, point [, options])",
    "A field's gradient at a point. For a vec3 it is a list, of each component's gradient.",
    "gradient(b.sphere {}, { 0, 2, 0 })", { common.width, common.true_distance })

---@param node any
---@param point brine.Triple
---@param given table?
---@return table
function queries.gradient(node, point, given)
    point = arguments.triple("gradient", "the point", point)
    local options = gradient_options(given)
    local wish = { gradient = true, true_distance = options.true_distance }
    local view = views.of_field("gradient", arguments.node("gradient", node), wish)
    return result(select(2, view:sample(point, options.width)))
end

local range_options = arguments.declare("range(node, box [, options])",
    "What the engine knows of a field in a box without sampling it: the low and high of its values, its "
    .. "lipschitz bound and its feature_size. The true values lie within these.",
    "range(b.sphere {}, { { 2, 0, 0 }, { 3, 1, 1 } })", { common.width, common.true_distance })

---@param node any
---@param box brine.Box
---@param given table?
---@return table
function queries.range(node, box, given)
    box = arguments.box("range", box)
    local options = range_options(given)
    local view = views.of_field("range", arguments.node("range", node), options)
    return result(view:range(box[1], box[2], options.width))
end

local bounds_options = arguments.declare("bounds(node [, options])",
    "The lowest and highest corner of a box around a surface, around geometry, or around where another field "
    .. "is not 0. Open sides are infinite. It is nil if there is nothing.",
    "bounds(b.sphere {})", { common.width })

---@param node any
---@param given table?
---@return brine.Box?
function queries.bounds(node, given)
    return result(views.bounds(views.of(arguments.node("bounds", node)), bounds_options(given).width))
end

local raycast_options = arguments.declare("raycast(node, origin, direction [, options])",
    "Where a ray first crosses a surface: its distance, position and normal, or nil for a miss.",
    "raycast(b.sphere {}, { 0, 5, 0 }, { 0, -1, 0 })",
    { { name = "reach", unit = "m", default = 1e6, above = 0, doc = "How far to look." }, common.width })

---@param vector brine.Triple
---@return brine.Triple
local function unit(vector)
    local length = math.max(math.sqrt(vector[1] ^ 2 + vector[2] ^ 2 + vector[3] ^ 2), 1e-300)
    return result { vector[1] / length, vector[2] / length, vector[3] / length }
end

---@param node any
---@param origin brine.Triple
---@param direction brine.Triple
---@param given table?
---@return table?
function queries.raycast(node, origin, direction, given)
    origin = arguments.triple("raycast", "the origin", origin)
    direction = unit(arguments.triple("raycast", "the direction", direction))
    local options = raycast_options(given)
    local view = views.of_field("raycast", arguments.node("raycast", node),
        { gradient = true, true_distance = true })
    local distance, position = view:raycast(origin, direction, options.reach, options.width), {}
    if distance == math.huge then
        return nil
    end
    for axis = 1, 3 do
        position[axis] = origin[axis] + distance * direction[axis]
    end
    local _, slope = view:sample(position, options.width)
    return result { distance = distance, position = result(position), normal = unit(slope) }
end

local statistics_options = arguments.declare("statistics(node [, options])",
    "The min, max, mean and deviation of a field on a lattice, with the volume inside a surface or the "
    .. "integral of a density. A vec3 has them under x, y, z and length, and geometry under each attribute.",
    "statistics(b.sphere {})", { common.bounds, common.count, common.width, common.true_distance })

---@param values brine.Values
---@param is_triple boolean
---@param name string
---@param rows string[][] Receives a row for each component.
---@return table
local function summarise(values, is_triple, name, rows)
    if is_triple then
        local parts = {}
        for _, part in ipairs { "x", "y", "z", "length" } do
            parts[part] = summarise(values:component(part), false, name .. "." .. part, rows)
        end
        return parts
    end
    local summary, row = values:summary(), { text.clean(name) }
    for column, figure in ipairs { "min", "max", "mean", "deviation" } do
        row[column + 1] = text.number(summary[figure])
    end
    row[6] = summary.not_finite > 0 and summary.not_finite .. " not finite" or nil
    rows[#rows + 1] = row
    return summary
end

---@param view brine.View
---@param rows string[][]
---@return table
---@return string
local function geometry_statistics(view, rows)
    local geometry, attributes = view:geometry(), {}
    for _, attribute in ipairs(geometry.points > 0 and geometry.attributes or {}) do
        attributes[attribute.name] =
            summarise(view:attribute(attribute.name), attribute.components == 3, attribute.name, rows)
    end
    return { points = geometry.points, faces = geometry.faces, curves = geometry.curves,
             attributes = attributes }, text.counts(geometry)
end

---@param view brine.View
---@param options table
---@param rows string[][]
---@return table
---@return string
local function field_statistics(view, options, rows)
    local box, kind = arguments.region("statistics", options, view), view:kind()
    local lattice, cell = views.lattice(box, options.count, options.width)
    local found = summarise(view:lattice(lattice), kind == "vec3", kind, rows)
    found.count, found.bounds = lattice.counts[1] * lattice.counts[2] * lattice.counts[3], box
    found.volume = kind == "surface" and found.negative * found.count * cell or nil
    found.integral = kind == "density" and found.mean * found.count * cell or nil
    local total = found.volume and "; %s m³ inside" or found.integral and "; the integral is %s" or ""
    return found, ("%d samples in %s"):format(found.count, text.box(box)) ..
        total:format(text.number(found.volume or found.integral or 0, 4))
end

---@param node any
---@param given table?
---@return table
function queries.statistics(node, given)
    local options, rows = statistics_options(given), { { "", "min", "max", "mean", "deviation" } }
    local view = views.of(arguments.node("statistics", node), options)
    local found, title
    if view:kind() ~= "geometry" then
        found, title = field_statistics(view, options, rows)
    elseif options.bounds then
        core.fail "statistics: 'bounds' is for fields; cull geometry first"
    else
        found, title = geometry_statistics(view, rows)
    end
    return text.printable(found, function()
        return title .. "\n" .. text.columns(rows, { false, true, true, true, true })
    end)
end

return queries
