-- A field on a plane, as a colour map.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local figure = require "brine.inspect.figure"
local legends = require "brine.inspect.legend"
local session = require "brine.inspect.session"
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
    }, { common.overlay })

local contour_color, overlay_color = 0x101010, 0xff3fa4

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
---@param place integer
---@param columns integer
---@param rows integer
---@return boolean # Whether the sign changes to the right of this cell, or below it.
local function crosses(values, place, columns, rows)
    local is_inside = values:get(place) < 0
    return place % columns > 0 and (values:get(place + 1) < 0) ~= is_inside or
        place + columns <= columns * rows and (values:get(place + columns) < 0) ~= is_inside
end

---@param canvas brine.Canvas
---@param overlay brine.Values
local function outline(canvas, overlay)
    local width, height = canvas:size()
    for place = 1, width * height do
        if crosses(overlay, place, width, height) then
            local x, y = (place - 1) % width + 0.5, (place - 1) // width + 0.5
            canvas:line(x, y, x, y, math.max(width / 400, 1.2), overlay_color)
        end
    end
end

---@param values brine.Values
---@param overlay brine.Values?
---@param legend brine.Legend
---@param columns integer
---@param rows integer
---@return string[]
local function spell(values, overlay, legend, columns, rows)
    local lines = {}
    for row = 1, rows do
        local line = {}
        for column = 1, columns do
            local place = (row - 1) * columns + column
            local value = values:get(place)
            local share = value == value and (value - legend.from) / (legend.to - legend.from) or 0
            local step = math.floor(math.max(math.min(share * #legend.letters + 1, #legend.letters), 1))
            line[column] = overlay and crosses(overlay, place, columns, rows) and "X" or
                crosses(values, place, columns, rows) and "0" or legend.letters:sub(step, step)
        end
        lines[row] = table.concat(line)
    end
    return lines
end

---What it gives sets the legend too.
---@param subject brine.Figure
---@param view brine.View
---@param plane table
---@param options table
---@return fun(width: integer, height: integer): brine.Values, brine.Values? # With the overlay's.
local function sampler(subject, view, plane, options)
    local x, y = subject.x --[[@as brine.Scale]], subject.y --[[@as brine.Scale]]
    ---@param width integer
    ---@param height integer
    ---@return brine.Values, brine.Values?
    return function(width, height)
        local origin, across, down = {}, { 0, 0, 0 }, { 0, 0, 0 }
        across[plane.across], down[plane.up] = (x.to - x.from) / width, (y.from - y.to) / height
        origin[plane.across], origin[plane.up] = x.from + across[plane.across] / 2, y.to + down[plane.up] / 2
        origin[plane.normal] = options.at
        local lattice = { origin = origin, steps = { across, down }, counts = { width, height, 1 },
                          width = options.width }
        local values = view:lattice(lattice)
        values = view:kind() == "vec3" and values:component(options.component) or values
        subject.legend = legends.of(values:summary(), options, view:kind())
        return values, options.overlay and views.of(options.overlay):lattice(lattice)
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
    if options.overlay and views.of(options.overlay):kind() == "geometry" then
        options.overlay = core.constructors.mesh_solid { options.overlay }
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
        local values, overlay = sample(width, height)
        local legend = subject.legend --[[@as brine.Legend]]
        local canvas = values:paint(width, legend.colors, legend.from, legend.to, contour_color)
        if overlay then
            outline(canvas, overlay)
        end
        return canvas
    end
    ---@param columns integer
    ---@param rows integer
    ---@return string[]
    function subject.spell(columns, rows)
        local values, overlay = sample(columns, rows)
        return spell(values, overlay, subject.legend, columns, rows)
    end
    figure.present(subject, options)
end
