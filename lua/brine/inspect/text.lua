-- Numbers, values and tables as text for people.
local core = require "brine.core"
local names = require "brine.names"

local text = {}

---@param number number
---@param digits integer? By default, about what a field's single precision holds.
---@return string
function text.number(number, digits)
    local is_whole = number == math.floor(number) and math.abs(number) < 1e15
    local pattern = ("%%.%dg"):format(is_whole and 15 or digits or 6)
    return number ~= number and "nan" or pattern:format(number + 0.0)
end

---The fewest digits that read back as the same number.
---@param number number
---@return string
function text.exact(number)
    for digits = 15, 16 do
        local short = ("%%.%dg"):format(digits):format(number)
        if tonumber(short) == number then
            return short
        end
    end
    return ("%.17g"):format(number)
end

---@param count number
---@return string
function text.bytes(count)
    local power = math.min(math.floor(math.log(math.max(count, 1), 1000)), 3)
    return ("%.3g %s"):format(count / 1000 ^ power, ({ "B", "kB", "MB", "GB" })[power + 1])
end

---@param bytes string
---@return string
local function escaped(bytes)
    ---@param byte string
    ---@return string
    return (bytes:gsub(".", function(byte)
        return byte == "\n" and "\\n" or byte == "\t" and "\\t" or ("\\x%02X"):format(byte:byte())
    end))
end

---Names come from files, so what would steer a terminal, or is not UTF-8, is spelt out.
---@param content string
---@return string
function text.clean(content)
    ---@param character string
    ---@return string?
    return (content:gsub("[%c\x80-\xff][\x80-\xbf]*", function(character)
        local code = utf8.len(character) == 1 and utf8.codepoint(character) or 0
        return (code < 0xa0 or code == 0xfffe or code == 0xffff) and escaped(character) or nil
    end))
end

---In columns. East Asian characters take two.
---@param content string
---@return integer
function text.width(content)
    return (utf8.len(content) or #content) + select(2, content:gsub("[\xe3-\xed\xf0]", ""))
end

---@param content string Valid UTF-8.
---@param length integer
---@return string
function text.shorten(content, length)
    return utf8.len(content) > length and content:sub(1, utf8.offset(content, length) - 1) .. "…" or content
end

---@param content string
---@param indent string
---@param width integer?
---@return string
function text.wrap(content, indent, width)
    local lines = {}
    for word in content:gmatch "%S+" do
        if #lines > 0 and text.width(lines[#lines] .. word) < (width or 88) then
            lines[#lines] = lines[#lines] .. " " .. word
        else
            lines[#lines + 1] = indent .. word
        end
    end
    return table.concat(lines, "\n")
end

---@param rows string[][]
---@param to_right table<integer, boolean>? The columns of numbers.
---@return string
function text.columns(rows, to_right)
    local widths, lines = {}, {}
    for _, row in ipairs(rows) do
        for column, cell in ipairs(row) do
            widths[column] = math.max(widths[column] or 0, text.width(cell))
        end
    end
    for index, row in ipairs(rows) do
        local cells = {}
        for column, cell in ipairs(row) do
            local padding = (" "):rep(widths[column] - text.width(cell))
            cells[#cells + 1] = widths[column] > 0 and
                (to_right and to_right[column] and padding .. cell or cell .. padding) or nil
        end
        lines[index] = table.concat(cells, "  "):match "^(.*%S)" or ""
    end
    return table.concat(lines, "\n")
end

---@class brine.Branch
---@field cells string[]
---@field [integer] brine.Branch

---@param branch brine.Branch
---@param lead string
---@param under string What leads the lines below it.
---@param rows string[][]
---@return string[][]
local function add_branch(branch, lead, under, rows)
    rows[#rows + 1] = { lead .. branch.cells[1], table.unpack(branch.cells, 2) }
    for index, child in ipairs(branch) do
        local is_last = index == #branch
        add_branch(child, under .. (is_last and "└─ " or "├─ "), under .. (is_last and "   " or "│  "), rows)
    end
    return rows
end

---@param root brine.Branch
---@param to_right table<integer, boolean>?
---@return string
function text.tree(root, to_right)
    return text.columns(add_branch(root, "", "", {}), to_right)
end

---@param origin brine.Origin
---@return string
function text.place(origin)
    local name = origin.line > 0 and origin.file and origin.file:match "[^/]*$"
    return name and text.clean(name) .. ":" .. origin.line or ""
end

---@param values number|number[]
---@param digits integer?
---@return string
function text.numbers(values, digits)
    if type(values) == "number" then
        return text.number(values, digits)
    end
    local x, y, z = text.number(values[1], digits), text.number(values[2], digits),
        text.number(values[3], digits)
    return ("{ %s, %s, %s }"):format(x, y, z)
end

---@param box brine.Box
---@return string
function text.box(box)
    return ("{ %s, %s }"):format(text.numbers(box[1], 4), text.numbers(box[2], 4))
end

---@param geometry brine.Geometry
---@return string
function text.counts(geometry)
    local parts = {}
    for _, name in ipairs { "points", "curves", "faces" } do
        local count = geometry[name]
        parts[#parts + 1] = count and count .. " " .. name:sub(1, count == 1 and -2 or -1)
    end
    return table.concat(parts, ", ")
end

local most_items, deepest = 40, 4

---@type fun(value: any, indent: string, brief: (fun(value: any): string?)?): string
local format

---@param map table
---@param indent string
---@param brief (fun(value: any): string?)?
---@return string[]
local function format_entries(map, indent, brief)
    local parts, keys, count = {}, names.of(map), 0
    for index = 1, math.min(rawlen(map), most_items) do
        parts[index] = format(map[index], indent, brief)
    end
    for key in pairs(map) do
        count = count + 1
        local is_listed = math.type(key) == "integer" and key >= 1 and key <= rawlen(map)
        keys[#keys + 1] = type(key) ~= "string" and not is_listed and key or nil
    end
    for index = 1, math.min(#keys, most_items) do
        local key = keys[index]
        local name = type(key) == "string" and key:match "^[%a_][%w_]*$" or
            "[" .. format(key, indent, brief) .. "]"
        parts[#parts + 1] = name .. " = " .. format(map[key], indent, brief)
    end
    parts[#parts + 1] = count > #parts and ("… %d more"):format(count - #parts) or nil
    return parts
end

function format(value, indent, brief)
    local short, metatable = brief and brief(value), getmetatable(value)
    if short or type(value) == "number" then
        return short or text.number(value, 7)
    elseif type(value) == "string" then
        return '"' .. text.clean((value:gsub('[\\"]', "\\%0"))) .. '"'
    elseif type(value) ~= "table" or type(metatable) == "table" and metatable.__tostring then
        return tostring(value)
    elseif #indent >= 2 * deepest and type(value[1]) ~= "number" then
        return "{ … }"
    end
    local inner = indent .. "  "
    local parts = #indent <= 2 * deepest and format_entries(value, inner, brief) or { "…" }
    local line = table.concat(parts, ", ")
    if #inner + text.width(line) > 84 or line:find "\n" then
        return ("{\n%s%s\n%s}"):format(inner, table.concat(parts, ",\n" .. inner), indent)
    end
    return #parts > 0 and "{ " .. line .. " }" or "{}"
end

---As Lua would write it, cut short if it is large.
---@param value any
---@param brief (fun(value: any): string?)? Stands in for some of the values within.
---@return string
function text.value(value, brief)
    return format(value, "", brief)
end

---@param map table
---@return string
local function spell_table(map)
    local plain = {}
    for key, value in pairs(map) do
        plain[key] = value
    end
    return text.value(plain)
end

---Makes a result print well, in a script as at the prompt.
---@generic T: table
---@param result T
---@param spell (fun(result: T): string)? By default, as Lua would write it.
---@return T
function text.printable(result, spell)
    return setmetatable(result, { __tostring = core.guarded(spell or spell_table) })
end

return text
