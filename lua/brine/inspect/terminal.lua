-- What the terminal can draw, and pictures in each of its languages.
local names = require "brine.names"
local native = require "brine.native"

local terminal = {}

---@alias brine.Graphics "kitty"|"sixel"|"blocks"|"text"

---@class brine.Screen
---@field graphics brine.Graphics
---@field columns integer
---@field rows integer
---@field width integer In pixels.
---@field height integer

---@param name string
---@return string?
local function variable(name)
    return os.getenv(name) ~= "" and os.getenv(name) or nil
end

---@type brine.Graphics?
local offered

---Asks kitty's question, and then the one that all terminals answer, where attribute 4 is sixel.
---@return brine.Graphics
local function ask_graphics()
    local reply = not offered and native.ask_terminal "\27_Gi=1,s=1,v=1,a=q,t=d,f=24;AAAA\27\\\27[c"
    if reply then
        local attributes = (reply:match "\27%[%?%d*(;[%d;]*)c" or "") .. ";"
        offered = reply:find "_Gi=1;OK" and "kitty" or attributes:find ";4;" and "sixel" or "blocks"
    end
    return offered or "blocks"
end

---@param is_terminal boolean
---@return brine.Graphics
local function choose_graphics(is_terminal)
    local chosen, term = variable "BRINE_GRAPHICS", variable "TERM" or "dumb"
    if chosen == "kitty" or chosen == "sixel" or chosen == "blocks" or chosen == "text" then
        return chosen
    elseif chosen then
        names.reject("BRINE_GRAPHICS cannot be", chosen, { "kitty", "sixel", "blocks", "text" })
    elseif variable "NO_COLOR" or not is_terminal or term == "dumb" then
        return "text"
    end
    -- These have no graphics, and would show the question or take it for a title.
    local is_plain = term:find "^screen" or term:find "^tmux" or term == "linux" or
        variable "TERM_PROGRAM" == "Apple_Terminal"
    return is_plain and "blocks" or ask_graphics()
end

---@return brine.Screen
function terminal.screen()
    local columns, rows, width, height = native.terminal_size()
    local graphics = choose_graphics(columns ~= nil)
    if not columns or columns == 0 or rows == 0 then
        columns, rows, width, height = 80, 24, 0, 0
    end
    return { graphics = graphics, columns = math.max(columns, 30), rows = math.max(rows, 12),
             width = width > 0 and width or 9 * columns, height = height > 0 and height or 18 * rows }
end

local digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"

---@param bytes string
---@return string
local function base64(bytes)
    local halves, groups, padding = {}, {}, -#bytes % 3
    for half = 0, 4095 do
        halves[half] = string.char(digits:byte((half >> 6) + 1), digits:byte((half & 63) + 1))
    end
    bytes = bytes .. ("\0"):rep(padding)
    for start = 1, #bytes, 3 do
        local group = (">I3"):unpack(bytes, start)
        groups[#groups + 1] = halves[group >> 12] .. halves[group & 4095]
    end
    return table.concat(groups):sub(1, -1 - padding) .. ("="):rep(padding)
end

---@param canvas brine.Canvas
---@return string
local function kitty(canvas)
    local encoded, chunks = base64(canvas:png()), {}
    for start = 1, #encoded, 4096 do
        chunks[#chunks + 1] = ("\27_G%sm=%d;%s\27\\"):format(start == 1 and "a=T,f=100,q=2," or "",
            start + 4096 <= #encoded and 1 or 0, encoded:sub(start, start + 4095))
    end
    return table.concat(chunks)
end

---@param screen brine.Screen One that has graphics.
---@param canvas brine.Canvas
function terminal.draw(screen, canvas)
    io.stdout:write(screen.graphics == "kitty" and kitty(canvas) or canvas:sixel(), "\n"):flush()
end

---@param level integer
---@return integer # The nearest of the six in the 256-colour cube.
local function cube_step(level)
    return level < 48 and 0 or math.max((level - 35) // 40, 1)
end

---@param red integer
---@param green integer
---@param blue integer
---@return string # What follows 38 or 48 in an escape.
local function spell_color(red, green, blue)
    local term = variable "TERM" or ""
    if variable "COLORTERM" or
        not (term:find "^screen" or term == "linux" or variable "TERM_PROGRAM" == "Apple_Terminal") then
        return ("2;%d;%d;%d"):format(red, green, blue)
    elseif math.max(red, green, blue) - math.min(red, green, blue) < 16 then
        return "5;" .. 232 + math.min(green // 10, 23)
    end
    return "5;" .. 16 + 36 * cube_step(red) + 6 * cube_step(green) + cube_step(blue)
end

---@param content string
---@param color integer
---@return string
function terminal.tint(content, color)
    return ("\27[38;%sm%s\27[0m"):format(spell_color(color >> 16, color >> 8 & 255, color & 255), content)
end

---@param canvas brine.Canvas
---@param upper fun(x: integer, y: integer): string Spells the cell whose upper pixel this is.
---@param ending string
---@return string[]
local function cells(canvas, upper, ending)
    local lines, width, height = {}, canvas:size()
    for y = 0, height - 1, 2 do
        local line = {}
        for x = 0, width - 1 do
            line[x + 1] = upper(x, y)
        end
        lines[#lines + 1] = table.concat(line) .. ending
    end
    return lines
end

---Two pixels to a character, one above the other.
---@param canvas brine.Canvas
---@return string[]
function terminal.blocks(canvas)
    ---@param x integer
    ---@param y integer
    ---@return string
    return cells(canvas, function(x, y)
        local upper, lower = spell_color(canvas:pixel(x, y)), spell_color(canvas:pixel(x, y + 1))
        return ("\27[38;%s;48;%sm▀"):format(upper, lower)
    end, "\27[0m")
end

terminal.ramp = " .:-=+*#%@"

---The same cells without colour, from the picture's darkest to its brightest.
---@param canvas brine.Canvas
---@return string[]
function terminal.shades(canvas)
    local least, most = math.huge, 0
    ---@param x integer
    ---@param y integer
    ---@return number
    local function brightness(x, y)
        local red, green, blue = canvas:pixel(x, y)
        local red_below, green_below, blue_below = canvas:pixel(x, y + 1)
        local sum = 2 * (red + red_below) + 7 * (green + green_below) + blue + blue_below
        least, most = math.min(least, sum), math.max(most, sum)
        return sum
    end
    cells(canvas, brightness --[[@as any]], "")
    ---@param x integer
    ---@param y integer
    ---@return string
    return cells(canvas, function(x, y)
        local step = 1 + (brightness(x, y) - least) * #terminal.ramp // (most - least + 1)
        return terminal.ramp:sub(step, step)
    end, "")
end

return terminal
