-- Descriptors as JSON.
local text = require "brine.inspect.text"

local key_order = { "name", "family", "type", "unit", "doc", "example", "repeats", "required", "optional",
                    "keyable", "default", "above", "minimum", "maximum", "choices", "columns", "inputs",
                    "parameters", "outputs" }

---@param character string
---@return string
local function escaped(character)
    return character:find "%c" and ("\\u%04x"):format(character:byte()) or "\\" .. character
end

---@param value any
---@param indent string
---@return string
local function spell(value, indent)
    if type(value) == "string" then
        return '"' .. (utf8.len(value) and value or text.clean(value)):gsub('[%c"\\]', escaped) .. '"'
    elseif type(value) ~= "table" then
        return type(value) == "number" and text.exact(value) or tostring(value)
    end
    local parts, inner = {}, indent .. "  "
    for index, item in ipairs(value) do
        parts[index] = spell(item, inner)
    end
    if not value.name and type(value[1]) ~= "table" then
        return "[" .. table.concat(parts, ", ") .. "]"
    end
    for _, key in ipairs(key_order) do
        parts[#parts + 1] = value[key] ~= nil and ('"%s": %s'):format(key, spell(value[key], inner)) or nil
    end
    return ("%s\n%s%s\n%s%s"):format(value.name and "{" or "[", inner, table.concat(parts, ",\n" .. inner),
        indent, value.name and "}" or "]")
end

---@param topics brine.Type|brine.Type[]
---@return string
return function(topics)
    return spell(topics, "")
end
