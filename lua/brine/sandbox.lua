-- The globals that a graph file sees. Nothing in them starts a process, opens a file, loads native
-- or compiled code, or runs where the instruction limit cannot stop it.
local core = require "brine.core"
local modules = require "brine.modules"
local variables = require "brine.variables"

local sandbox = {}

---@type table<string, any>
local globals = {}
for name in ([[assert error getmetatable ipairs next pairs rawequal rawget rawlen rawset select
    tonumber tostring type _VERSION coroutine math string table utf8]]):gmatch "%S+" do
    globals[name] = _G[name]
end
globals._G = globals

---What standard Lua has and a graph does not. These read as nil.
---@type table<string, boolean>
sandbox.withheld = {
    io = true, os = true, debug = true, package = true, dofile = true, loadfile = true,
    collectgarbage = true, warn = true,
}

math.randomseed(0)

-- These loop in C, unseen by the instruction count. The originals are replaced, since any string
-- leads back to its library.
rawset(string, "dump", nil)

---@param library table
---@param name string
---@param cost fun(...): number
local function charge_for(library, name, cost)
    local original = library[name]
    library[name] = function(...)
        core.charge(cost(...))
        return original(...)
    end
end

charge_for(string, "rep", function(text, count)
    return text == "" and tonumber(count) or 0
end)
charge_for(table, "move", function(_, first, last)
    return (tonumber(last) or 0) + 0.0 - (tonumber(first) or 0)
end)

---Passes on the results of a protected call, unless a limit stopped it.
---@param ... any
---@return any ...
local function within_limits(...)
    core.charge(0)
    return ...
end

---@param ... any
---@return any ...
function globals.pcall(...)
    return within_limits(pcall(...))
end

---A real message handler could run with the instruction count off, so it is called afterwards.
---@param action function
---@param handler function
---@param ... any
---@return boolean
---@return any ...
function globals.xpcall(action, handler, ...)
    local results = table.pack(within_limits(pcall(action, ...)))
    if not results[1] then
        return false, handler(results[2])
    end
    return table.unpack(results, 1, results.n)
end

---@param target table
---@param metatable table?
---@return table
function globals.setmetatable(target, metatable)
    if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
        core.fail "__gc is not allowed in a graph"
    end
    return setmetatable(target, metatable)
end

---@param source string|function
---@param name string?
---@param _ string? The mode, which is always text.
---@param environment table?
---@return function?, string?
function globals.load(source, name, _, environment)
    return load(source, name, "t", environment or globals)
end

---@param ... any
function globals.print(...)
    local parts = table.pack(...)
    for index = 1, parts.n do
        parts[index] = tostring(parts[index])
    end
    core.print(table.concat(parts, "\t"))
end

---@type table<string, any>
local loaded = { brine = require "brine" }
for _, library in ipairs { "coroutine", "math", "string", "table", "utf8" } do
    loaded[library] = globals[library]
end
---@type table<string, boolean>
local loading = {}

---@param name string
---@return any
function globals.require(name)
    if type(name) ~= "string" or name:find "[/\\%z]" or ("." .. name .. "."):find("..", 1, true) then
        core.fail(("require: '%s' is not a module name, like 'shapes' or 'lib.shapes'"):format(name))
    elseif name == "brine.inspect" then
        core.fail "require: a graph cannot inspect; this is a script for 'brine run'"
    elseif loading[name] then
        core.fail(("require: '%s' requires itself"):format(name))
    elseif loaded[name] == nil then
        local chunk = modules.find(name, globals)
        if not chunk then
            return core.fail(("require: there is no %s.lua beside the graph or on BRINE_PATH"):format(name))
        end
        loading[name] = true
        local module = chunk(name)
        loading[name] = nil
        loaded[name] = module == nil or module
    end
    return loaded[name]
end

---@type table<string, boolean>
local standard = {}
for name in pairs(globals) do
    standard[name] = true
end

---Runs a graph's own file.
---@param text string
---@param path string
---@param found table<string, any> Receives its variables.
---@return any
function sandbox.run(text, path, found)
    local chunk, problem = variables.load(core.source_of(text, path), "@" .. path, globals, found,
        sandbox.withheld)
    local result = (chunk or error(problem, 0))()
    for name, value in next, globals do
        if not standard[name] and found[name] == nil then
            found[name] = value
        end
    end
    return result
end

return sandbox
