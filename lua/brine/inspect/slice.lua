-- A field on a plane, as a colour map.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local figure = require "brine.inspect.figure"
local session = require "brine.inspect.session"
local terminal = require "brine.inspect.terminal"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local views = require "brine.inspect.views"

local common = arguments.common
local slice_options = arguments.declare("slice(node [, options])",
    "Draws a field on a plane. Where it has both signs, the negative side is blue and a line marks 0.",
    "slice(b.torus {}, { axis = \"y\" })", {
        { name = "axis", choices = { "x", "y", "z" }, optional = true,
          doc = "Across the plane. By default z, or y for a field that does not change with height." },
        { name = "at", unit = "m", optional = true, doc = "Along that axis; by default the middle." },
        common.bounds,
        { name = "min", optional = true, doc = "The value at the legend's low end." },
        { name = "max", optional = true, doc = "The value at its high end." },
        common.component, common.width, common.true_distance, common.picture, common.pixels,
    })

local inside = { 0xdcecf6, 0x7fb6dc, 0x3674b5, 0x17306b } -- away from 0
local outside = { 0xfaeedb, 0xf0b878, 0xcf6f38, 0x7a2418 }
local rising = { 0x141230, 0x33418a, 0x2687a0, 0x56c487, 0xf6ef7a }
local contour_color, steps = 0x101010, 240

---@param stops integer[]
---@param share number
---@return string
local function mix(stops, share)
    local place = 1 + share * (#stops - 1)
    local index, bytes = math.min(math.floor(place), #stops - 1), {}
    for shift = 16, 0, -8 do
        local from, to = stops[index] >> shift & 255, stops[index + 1] >> shift & 255
        bytes[#bytes + 1] = math.floor(from + (to - from) * (place - index) + 0.5)
    end
    return string.char(table.unpack(bytes))
end

---Each sign has its own scale, so that a thin sheet's inside is not lost beside the distances outside.
---@param summary brine.Summary
---@param options table
---@param kind string
---@return brine.Legend
local function legend_for(summary, options, kind)
    local low, high = options.min or summary.min, options.max or summary.max
    if low >= high then
        local value = options.min or options.max or low < math.huge and low or 0
        local margin = math.max(math.abs(value), 1) / 2
        low, high = options.min or value - margin, options.max or value + margin
    end
    local is_signed, colors = kind == "surface" or low < 0 and high > 0, {}
    for step = 1, steps do
        local value = low + (high - low) * (step - 0.5) / steps
        colors[step] = not is_signed and mix(rising, (step - 0.5) / steps) or
            value < 0 and mix(inside, value / low) or mix(outside, value / high)
    end
    return { name = kind == "surface" and "m" or "", from = low, to = high, colors = table.concat(colors),
             letters = kind == "surface" and terminal.ramp:reverse() or terminal.ramp,
             note = summary.min < 0 and summary.max >= 0 and "   0 marks the change of sign" or "" }
end

---@param view brine.View
---@param box brine.Box
---@return boolean
local function is_level(view, box)
    for share = 0.15, 0.9, 0.17 do
        local x, z = box[1][1] + share * (box[2][1] - box[1][1]), (box[1][3] + box[2][3]) / 2
        local line = { origin = { x, box[1][2], z }, steps = { { 0, (box[2][2] - box[1][2]) / 63, 0 } },
                       counts = { 64, 1, 1 }, width = 0 }
        local values = view:lattice(line)
        local summary = (view:kind() == "vec3" and values:component "length" or values):summary()
        if summary.min < summary.max then
            return false
        end
    end
    return true
end

---Seen as a camera on the positive side would see it, with y up, or from above with z down.
---@type table<string, { across: integer, up: integer, normal: integer }>
local planes = { x = { across = 3, up = 2, normal = 1 }, y = { across = 1, up = 3, normal = 2 },
                 z = { across = 1, up = 2, normal = 3 } }

---@param values brine.Values
---@param legend brine.Legend
---@param columns integer
---@param rows integer
---@return string[]
local function spell(values, legend, columns, rows)
    local lines = {}
    for row = 1, rows do
        local line = {}
        for column = 1, columns do
            local place = (row - 1) * columns + column
            local value = values:get(place)
            local share = value == value and (value - legend.from) / (legend.to - legend.from) or 0
            local step = math.floor(math.max(math.min(share * #legend.letters + 1, #legend.letters), 1))
            local crosses = column < columns and (values:get(place + 1) < 0) ~= (value < 0) or
                row < rows and (values:get(place + columns) < 0) ~= (value < 0)
            line[column] = crosses and "0" or legend.letters:sub(step, step)
        end
        lines[row] = table.concat(line)
    end
    return lines
end

---@param subject brine.Figure
---@param view brine.View
---@param plane table
---@param options table
---@return fun(width: integer, height: integer): brine.Values # Also sets the legend.
local function sampler(subject, view, plane, options)
    local x, y = subject.x --[[@as brine.Scale]], subject.y --[[@as brine.Scale]]
    ---@param width integer
    ---@param height integer
    ---@return brine.Values
    return function(width, height)
        local origin, across, down = {}, { 0, 0, 0 }, { 0, 0, 0 }
        across[plane.across], down[plane.up] = (x.to - x.from) / width, (y.from - y.to) / height
        origin[plane.across], origin[plane.up] = x.from + across[plane.across] / 2, y.to + down[plane.up] / 2
        origin[plane.normal] = options.at
        local values = view:lattice { origin = origin, steps = { across, down },
                                      counts = { width, height, 1 }, width = options.width }
        values = view:kind() == "vec3" and values:component(options.component) or values
        subject.legend = legend_for(values:summary(), options, view:kind())
        return values
    end
end

---@param box brine.Box
---@param axis integer
---@param is_flipped boolean
---@return brine.Scale
local function scale_along(box, axis, is_flipped)
    local name = ("xyz"):sub(axis, axis)
    if box[2][axis] - box[1][axis] <= 1e-9 then
        core.fail(("slice: 'bounds' have no extent along %s; is 'axis' right?"):format(name))
    end
    return { name = name .. " (m)", from = box[is_flipped and 2 or 1][axis],
             to = box[is_flipped and 1 or 2][axis] }
end

---@param node any
---@param given table?
return function(node, given)
    node = arguments.node("slice", node)
    local options = slice_options(given or {})
    arguments.destination("slice", options.file, ".png")
    if options.min and options.max and options.min >= options.max then
        core.fail "slice: 'min' must be below 'max'"
    end
    local view = views.of_field("slice", node, options)
    local box = arguments.region("slice", options, view)
    local axis = options.axis or is_level(view, box) and "y" or "z"
    local plane = planes[axis]
    options.at = options.at or (box[1][plane.normal] + box[2][plane.normal]) / 2
    local x, y = scale_along(box, plane.across, axis == "x"), scale_along(box, plane.up, axis == "y")
    local subject = {
        title = ("%s%s at %s = %s, frame %s"):format(tree.title_of(core.describe(node)),
            view:kind() == "vec3" and ", " .. options.component or "", axis, text.number(options.at, 4),
            text.number(session.frame())),
        x = x, y = y, aspect = math.max(math.min(math.abs((x.to - x.from) / (y.to - y.from)), 6), 0.25),
    }
    local sample = sampler(subject, view, plane, options)
    ---@param width integer
    ---@param height integer
    ---@return brine.Canvas
    function subject.draw(width, height)
        local values, legend = sample(width, height), subject.legend
        return values:paint(width, legend.colors, legend.from, legend.to, contour_color)
    end
    ---@param columns integer
    ---@param rows integer
    ---@return string[]
    function subject.spell(columns, rows)
        return spell(sample(columns, rows), subject.legend, columns, rows)
    end
    figure.present(subject, options)
end
