-- A picture with its title, axes and legend, laid out in pixels or in a terminal's cells.
local font = require "brine.inspect.font"
local legends = require "brine.inspect.legend"
local native = require "brine.native"
local terminal = require "brine.inspect.terminal"
local text = require "brine.inspect.text"

local figure = { background = 0x16181d, grid = 0x2c3038, ink = 0xc9cdd4 }

---@class brine.Scale
---@field name string
---@field from number At the left, or at the bottom.
---@field to number

---@class brine.Legend: brine.Scale
---@field colors string Three bytes each.
---@field letters string Stand for the colours where there are none.
---@field note string Follows the letters.

---@alias brine.Key { name: string, color: integer }

---@class brine.Figure
---@field title string
---@field aspect number Width over height.
---@field x brine.Scale? With `y`. These four may be set as late as in drawing.
---@field y brine.Scale?
---@field legend brine.Legend?
---@field keys brine.Key[]?
---@field bare boolean? It has no frame, and no title in pixels.
---@field draw fun(width: integer, height: integer, in_cells: boolean): brine.Canvas
---@field spell (fun(columns: integer, rows: integer): string[])? Without colour; else it is drawn and shaded.

---Round values along a scale.
---@param scale brine.Scale
---@param most number About how many.
---@return { share: number, text: string }[]
function figure.ticks(scale, most)
    local low, high, ticks = math.min(scale.from, scale.to), math.max(scale.from, scale.to), {}
    local rough = (high - low) / math.max(most, 2)
    local power = 10 ^ math.floor(math.log(rough, 10))
    local step = power * (rough <= power and 1 or rough <= 2 * power and 2 or rough <= 5 * power and 5 or 10)
    for count = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) do
        ticks[#ticks + 1] = { share = (count * step - scale.from) / (scale.to - scale.from),
                              text = text.number(count * step, 10) }
    end
    return ticks
end

---@param aspect number
---@param width number
---@param height number
---@return integer, integer # The largest picture that fits.
local function fit(aspect, width, height)
    height = math.min(height, width / aspect)
    return math.max(math.floor(height * aspect + 0.5), 2), math.max(math.floor(height + 0.5), 2)
end

-- ---- In pixels ----

---@alias brine.Area { left: integer, top: integer, width: integer, height: integer }

---@param pen brine.Pen
---@param scale brine.Scale
---@param area brine.Area
---@param side -1|1 To its left, or its right.
local function draw_upright_scale(pen, scale, area, side)
    local edge = side < 0 and area.left or area.left + area.width
    for _, tick in ipairs(figure.ticks(scale, area.height / pen.size / 3)) do
        local y = math.floor(area.top + (area.height - 1) * (1 - tick.share)) + 0.5
        pen.canvas:line(edge, y, edge + side * pen.size / 3, y, 1, pen.color)
        font.write(pen, tick.text, edge + side * 0.6 * pen.size, y, side < 0 and 1 or 0)
    end
    font.write(pen, scale.name, edge + side * 0.6 * pen.size, area.top - 1.3 * pen.size, side < 0 and 1 or 0)
end

---@param pen brine.Pen
---@param scale brine.Scale
---@param area brine.Area
local function draw_level_scale(pen, scale, area)
    local bottom = area.top + area.height
    for _, tick in ipairs(figure.ticks(scale, area.width / pen.size / 6)) do
        local x = math.floor(area.left + (area.width - 1) * tick.share) + 0.5
        pen.canvas:line(x, bottom, x, bottom + pen.size / 3, 1, pen.color)
        font.write(pen, tick.text, x, bottom + 1.1 * pen.size, 0.5)
    end
    font.write(pen, scale.name, area.left + area.width / 2, bottom + 2.5 * pen.size, 0.5)
end

---@param pen brine.Pen
---@param subject brine.Figure
---@param area brine.Area
local function draw_legend(pen, subject, area)
    local left, size = area.left + area.width + pen.size, pen.size --[[@as integer]]
    for row = 0, subject.legend and area.height - 1 or -1 do
        local y, color = area.top + row + 0.5, legends.color(subject.legend, 1 - (row + 0.5) / area.height)
        pen.canvas:line(left, y, left + size, y, 1, color)
    end
    if subject.legend then
        local bar = { left = left, top = area.top, width = size, height = area.height }
        draw_upright_scale(pen, subject.legend, bar, 1)
    end
    for index, key in ipairs(subject.keys or {}) do
        local y = area.top + 1.5 * size * index
        pen.canvas:line(left, y, left + size, y, size / 6, key.color)
        font.write(pen, key.name, left + 1.6 * size, y, 0)
    end
end

---@param subject brine.Figure
---@param width integer
---@param most_height number
---@return brine.Canvas
local function in_pixels(subject, width, most_height)
    if subject.bare then
        local across, down = fit(subject.aspect, width, most_height)
        return subject.draw(across, down, false)
    end
    local size = math.max(width // 64, 12)
    local area = { left = 6 * size, top = 5 * size }
    area.width, area.height = fit(subject.aspect, width - 14 * size, math.max(most_height - 9 * size, 50))
    area.left = area.left + (width - 14 * size - area.width) // 2
    local canvas = native.canvas(width, area.height + 9 * size, figure.background)
    local pen = { canvas = canvas, size = size, color = figure.ink }
    canvas:paste(subject.draw(area.width, area.height, false), area.left, area.top, area.width, area.height)
    font.write(pen, text.shorten(subject.title, math.floor(width / size / 0.66)), width / 2, 1.5 * size, 0.5)
    if subject.x then
        draw_level_scale(pen, subject.x, area)
        draw_upright_scale(pen, subject.y, area, -1)
    end
    draw_legend(pen, subject, area)
    return canvas
end

-- ---- In cells ----

local gutter = 10

---@param subject brine.Figure
---@param lines string[]
---@param columns integer
local function add_cell_axes(subject, lines, columns)
    local labels, rule, numbers = {}, {}, ""
    for _, tick in ipairs(figure.ticks(subject.y, #lines / 3)) do
        labels[math.max(math.min(math.ceil(#lines * (1 - tick.share)), #lines), 1)] = tick.text
    end
    for row, line in ipairs(lines) do
        local label = labels[row] and text.shorten(labels[row], gutter - 2) or ""
        lines[row] = (" "):rep(gutter - 2 - text.width(label)) .. label .. (labels[row] and " ┤" or " │") ..
            line
    end
    for column = 1, columns do
        rule[column] = "─"
    end
    for _, tick in ipairs(figure.ticks(subject.x, columns / 10)) do
        local column = math.max(math.min(math.ceil(columns * tick.share), columns), 1)
        local gap = gutter + column - 1 - #tick.text // 2 - #numbers
        rule[column] = "┬"
        numbers = gap > 0 and numbers .. (" "):rep(gap) .. tick.text or numbers
    end
    table.insert(lines, 1, (" "):rep(gutter - 2 - text.width(subject.y.name)) .. subject.y.name)
    lines[#lines + 1] = (" "):rep(gutter - 1) .. "└" .. table.concat(rule)
    lines[#lines + 1] = numbers .. "  " .. subject.x.name
end

---@param subject brine.Figure
---@param has_color boolean
---@return string?
local function spell_legend(subject, has_color)
    local legend, parts = subject.legend, {}
    for _, key in ipairs(subject.keys or {}) do
        parts[#parts + 1] = has_color and terminal.tint("━━ ", key.color) .. key.name .. "  " or nil
    end
    if legend then
        for step = 1, has_color and 24 or 0 do
            parts[step] = terminal.tint("█", legends.color(legend, (step - 0.5) / 24))
        end
        local bar = has_color and table.concat(parts) or "[" .. legend.letters .. "]"
        parts = { ("%s %s %s %s%s"):format(text.number(legend.from, 3), bar, text.number(legend.to, 3),
            legend.name, has_color and "" or legend.note) }
    end
    return parts[1] and (" "):rep(gutter) .. table.concat(parts)
end

---@param subject brine.Figure
---@param screen brine.Screen
---@return string
local function in_cells(subject, screen)
    local room = math.min(screen.columns - (subject.bare and 1 or gutter + 14), 160)
    local columns, height = fit(subject.aspect, room, 2 * (screen.rows - (subject.bare and 3 or 7)))
    local rows, has_color = math.max(height // 2, 3), screen.graphics == "blocks"
    local lines = not has_color and subject.spell and subject.spell(columns, rows) or
        (has_color and terminal.blocks or terminal.shades)(subject.draw(columns, 2 * rows, true))
    if subject.x then
        add_cell_axes(subject, lines, columns)
    end
    lines[#lines + 1] = spell_legend(subject, has_color)
    return subject.title .. "\n" .. table.concat(lines, "\n") .. "\n"
end

---@param subject brine.Figure
---@param options { file: string?, pixels: integer? }
function figure.present(subject, options)
    local pixels = options.pixels and math.floor(options.pixels)
    if options.file then
        native.write_file(options.file, in_pixels(subject, pixels or 960, pixels or 960):png())
        return
    end
    local screen = terminal.screen()
    if screen.graphics == "blocks" or screen.graphics == "text" then
        io.stdout:write(in_cells(subject, screen)):flush()
    else
        local width = pixels or math.max(math.min(screen.width * 19 // 20, 960), 320)
        terminal.draw(screen, in_pixels(subject, width, pixels or screen.height * 0.8))
    end
end

return figure
