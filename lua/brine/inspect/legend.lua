-- Colour maps for numbers.
local terminal = require "brine.inspect.terminal"

local legend = {}

local inside = { 0xdcecf6, 0x7fb6dc, 0x3674b5, 0x17306b } -- away from 0
local outside = { 0xfaeedb, 0xf0b878, 0xcf6f38, 0x7a2418 }
local rising = { 0x141230, 0x33418a, 0x2687a0, 0x56c487, 0xf6ef7a }
local steps = 240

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
function legend.of(summary, options, kind)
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

---@param map brine.Legend
---@param share number From 0 to 1.
---@return integer
function legend.color(map, share)
    local count = #map.colors // 3
    return ((">I3"):unpack(map.colors, 1 + 3 * math.min(math.floor(share * count), count - 1)))
end

return legend
