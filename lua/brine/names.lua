-- Tables by name. Lua's own order changes from run to run, and messages must not.
local core = require "brine.core"

local names = {}

---The keys that are text, in order.
---@param map table
---@return string[]
function names.of(map)
    local sorted = {}
    for name in pairs(map) do
        if type(name) == "string" then
            sorted[#sorted + 1] = name
        end
    end
    table.sort(sorted)
    return sorted
end

---@param entries { name: string }[]
---@return string[]
function names.within(entries)
    local list = {}
    for index, entry in ipairs(entries) do
        list[index] = entry.name
    end
    return list
end

---Raises "MESSAGE 'WRONG'", followed by the nearest of the choices or by a list of them.
---@param message string
---@param wrong any
---@param choices string[]
---@param otherwise string? Stands in for a list that would be too long.
---@return any # It never returns.
function names.reject(message, wrong, choices, otherwise)
    local hint, close = core.suggest(tostring(wrong), choices)
    if otherwise and not close then
        hint = " (" .. otherwise .. ")"
    end
    return core.fail(("%s '%s'%s"):format(message, tostring(wrong), hint))
end

return names
