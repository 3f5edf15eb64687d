-- A field along a line, or at a point over time.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local figure = require "brine.inspect.figure"
local native = require "brine.native"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local views = require "brine.inspect.views"

local common = arguments.common
local plot_options = arguments.declare("plot(node [, options])",
    "Draws a field along a line, or with `at`, at one point over time. A vec3 has three curves.",
    "plot(b.ocean {}.height, { from = { 0, 0, 0 }, to = { 50, 0, 0 } })", {
        { name = "from", type = "triple", unit = "m", optional = true,
          doc = "The line's start. By default it runs along x through the middle of the node." },
        { name = "to", type = "triple", unit = "m", optional = true, doc = "Its end." },
        { name = "at", type = "triple", unit = "m", optional = true, doc = "The point to follow in time." },
        { name = "first", optional = true, doc = "The first frame; by default the current one." },
        { name = "last", optional = true, doc = "The last frame; by default 96 later." },
        { name = "count", type = "integer", optional = true, minimum = 2, maximum = 1e6,
          doc = "How many samples; by default 801 on a line, or one a frame." },
        common.width, common.true_distance,
        { name = "file", type = "text", optional = true, doc = "Writes a .png or a .csv instead." },
        common.pixels,
    })

---@class brine.Readings
---@field x brine.Scale The samples are evenly spread over it.
---@field column string Its name in a table.
---@field where string
---@field [integer] number|brine.Triple

---@param node brine.Node
---@param options table
---@return brine.Readings
local function read_line(node, options)
    local view, from, to = views.of_field("plot", node, options), options.from, options.to
    if not from then
        local low, high = table.unpack(views.subject(view))
        local y, z = (low[2] + high[2]) / 2, (low[3] + high[3]) / 2
        from, to = { low[1], y, z }, { high[1], y, z }
    end
    local count, step, square, moving = math.floor(options.count or 801), {}, 0, {}
    for axis = 1, 3 do
        step[axis], square = (to[axis] - from[axis]) / (count - 1), square + (to[axis] - from[axis]) ^ 2
        moving[#moving + 1] = to[axis] ~= from[axis] and axis or nil
    end
    if square < 1e-18 then
        core.fail "plot: 'from' and 'to' must differ"
    end
    local axis = #moving == 1 and moving[1]
    local column = axis and ("xyz"):sub(axis, axis) or "distance"
    local readings = {
        x = { name = column .. " (m)", from = axis and from[axis] or 0,
              to = axis and to[axis] or math.sqrt(square) },
        column = column,
        where = ("from %s to %s, frame %s"):format(text.numbers(from, 4), text.numbers(to, 4),
            text.number(session.frame())),
    }
    local values = view:lattice { origin = from, steps = { step }, counts = { count, 1, 1 },
                                  width = options.width }
    for index = 1, count do
        readings[index] = values:get(index)
    end
    return readings
end

---@param node brine.Node
---@param options table
---@return brine.Readings
local function read_history(node, options)
    local first = options.first or session.frame()
    local last = options.last or first + 96
    if last <= first then
        core.fail "plot: 'last' must come after 'first'"
    end
    local count = math.floor(options.count or math.max(math.min(last - first + 1.5, 1e4), 2))
    local readings = { x = { name = "frame", from = first, to = last }, column = "frame",
                       where = "at " .. text.numbers(options.at, 4) }
    for index = 1, count do
        local frame = first + (last - first) * (index - 1) / (count - 1)
        local wish = { time = session.time_of(frame), true_distance = options.true_distance }
        readings[index] = views.of_field("plot", node, wish):sample(options.at, options.width)
    end
    return readings
end

---@alias brine.Curve { name: string, color: integer, [integer]: number }

---@param readings brine.Readings
---@return brine.Curve[]
---@return brine.Scale
local function curves_of(readings)
    local curves = type(readings[1]) == "number" and { { name = "value", color = 0x62b5f2 } } or
        { { name = "x", color = 0xf2776b }, { name = "y", color = 0x7fd47a },
          { name = "z", color = 0x62b5f2 } }
    local low, high = math.huge, -math.huge
    for component, curve in ipairs(curves) do
        for index, reading in ipairs(readings) do
            curve[index] = type(reading) == "number" and reading or reading[component]
            if math.abs(curve[index]) < math.huge then
                low, high = math.min(low, curve[index]), math.max(high, curve[index])
            end
        end
    end
    low, high = low <= high and low or 0, low <= high and high or 0
    local margin = low < high and (high - low) / 25 or math.max(math.abs(low), 1) / 2
    return curves, { name = "", from = low - margin, to = high + margin }
end

---@param canvas brine.Canvas
---@param curve brine.Curve
---@param scale brine.Scale
---@param thickness number
local function trace(canvas, curve, scale, thickness)
    local width, height = canvas:size()
    local last_x, last_y
    for index, value in ipairs(curve) do
        local x = 0.5 + (width - 1) * (index - 1) / (#curve - 1)
        local y = math.abs(value) < math.huge and height * (scale.to - value) / (scale.to - scale.from)
        if y and last_y then
            canvas:line(last_x, last_y, x, y, thickness, curve.color)
        end
        last_x, last_y = x, y
    end
end

---@param subject brine.Figure
---@param curves brine.Curve[]
---@param columns integer
---@param rows integer
---@return string[]
local function spell(subject, curves, columns, rows)
    local lines = {}
    for row = 1, rows do
        lines[row] = table.pack((" "):rep(columns):byte(1, -1))
    end
    for _, curve in ipairs(curves) do
        local canvas = native.canvas(columns, rows, 0)
        trace(canvas, table.move(curve, 1, #curve, 1, { color = 0xff0000 }), subject.y, 0.1)
        for place = 0, columns * rows - 1 do
            local line, column = lines[place // columns + 1], place % columns + 1
            local is_on = canvas:pixel(column - 1, place // columns) > 10
            line[column] = is_on and (#curves > 1 and curve.name or "*"):byte() or line[column]
        end
    end
    for row, line in ipairs(lines) do
        lines[row] = string.char(table.unpack(line)):gsub(" +$", "")
    end
    return lines
end

---@param subject brine.Figure
---@param curves brine.Curve[]
---@param canvas brine.Canvas
---@param in_cells boolean
---@return brine.Canvas
local function draw(subject, curves, canvas, in_cells)
    local width, height = canvas:size()
    for _, tick in ipairs(figure.ticks(subject.y, 8)) do
        local y = math.floor((height - 1) * (1 - tick.share)) + 0.5
        if tick.text == "0" or not in_cells then
            canvas:line(0, y, width, y, 1, tick.text == "0" and 0x565c68 or figure.grid)
        end
    end
    for _, curve in ipairs(curves) do
        trace(canvas, curve, subject.y, in_cells and 0.3 or math.max(width / 500, 1.2))
    end
    return canvas
end

---@param path string
---@param name string
---@param readings brine.Readings
---@param curves brine.Curve[]
local function write_csv(path, name, readings, curves)
    local lines, scale = {}, readings.x
    for index = 0, #readings do
        local cells = { index == 0 and readings.column or
            text.number(scale.from + (scale.to - scale.from) * (index - 1) / (#readings - 1), 12) }
        for column, curve in ipairs(curves) do
            cells[column + 1] = index > 0 and text.number(curve[index], 9) or
                native.csv_text(#curves > 1 and name .. "." .. curve.name or name)
        end
        lines[index + 1] = table.concat(cells, ",") .. "\n"
    end
    native.write_file(path, table.concat(lines))
end

---@param node any
---@param given table?
return function(node, given)
    node = arguments.node("plot", node)
    local options, description = plot_options(given), core.describe(node)
    local extension = arguments.destination("plot", options.file, ".png", ".csv")
    if not options.from ~= not options.to or options.at and options.from or
        not options.at and (options.first or options.last) then
        core.fail "plot: give 'from' and 'to' for a line, or 'at' with 'first' and 'last' for time"
    end
    local readings = (options.at and read_history or read_line)(node, options)
    local curves, scale = curves_of(readings)
    if extension == ".csv" then
        write_csv(options.file, description.label or tree.name_of(description) or "value", readings,
            curves)
        return
    end
    local subject = { title = tree.title_of(description) .. " " .. readings.where, aspect = 2.2,
                      x = readings.x, y = scale, keys = #curves > 1 and curves or nil }
    ---@param width integer
    ---@param height integer
    ---@param in_cells boolean
    ---@return brine.Canvas
    function subject.draw(width, height, in_cells)
        return draw(subject, curves, native.canvas(width, height, 0x1d2027), in_cells)
    end
    ---@param columns integer
    ---@param rows integer
    ---@return string[]
    function subject.spell(columns, rows)
        return spell(subject, curves, columns, rows)
    end
    figure.present(subject, options)
end
