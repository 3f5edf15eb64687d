-- Code whose variables can be looked at afterwards, and which may not read one that was never set.
-- A misspelt name would be nil, and its parameter would quietly take the default.
local names = require "brine.names"

local variables = {}

-- A to-be-closed variable runs code while the chunk returns, when its locals still stand.
local witness = "brine_locals_"
local prologue = ("local %s <close> = %s; "):format(witness, witness)

---@param level integer As for debug.getlocal, in the caller.
---@return table<string, any>
local function locals_at(level)
    local found = {}
    for index = 1, math.maxinteger do
        local name, value = debug.getlocal(level + 1, index)
        if not name then
            break
        elseif name ~= witness and name:sub(1, 1) ~= "(" then
            found[name] = value
        end
    end
    return found
end

---@param locals table<string, any>
---@param globals table<string, any>
---@return string[]
local function likeliest_first(locals, globals)
    local known, others = names.of(locals), {}
    for _, name in ipairs(names.of(globals)) do
        table.insert(type(globals[name]) == "userdata" and known or others, name)
    end
    return table.move(others, 1, #others, #known + 1, known)
end

---@param source string
---@param chunk_name string
---@param globals table
---@param found table<string, any> Receives the chunk's locals when it returns.
---@param absent table<string, boolean> The names that may read as nil.
---@return function?, string?
function variables.load(source, chunk_name, globals, found, absent)
    local collector = setmetatable({}, {
        __metatable = false,
        ---@param _ table
        ---@param problem any
        __close = function(_, problem)
            for name, value in pairs(problem == nil and locals_at(2) or {}) do
                found[name] = value
            end
        end,
    })
    local strict = setmetatable({ [witness] = collector }, {
        __metatable = false,
        __newindex = globals,
        ---@param _ table
        ---@param name string
        ---@return any
        __index = function(_, name)
            if globals[name] == nil and not absent[name] then
                names.reject("unknown variable", name, likeliest_first(locals_at(2), globals),
                    "is a 'local' or a require missing?")
            end
            return globals[name]
        end,
    })
    return load(prologue .. source, chunk_name, "t", strict)
end

return variables
