-- The globals that a graph file sees. Nothing in them starts a process, opens a file, loads native
-- or compiled code, or runs where the instruction limit cannot stop it.
local core = require "core"
local names = require "names"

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

---@param chunk function
---@param environment table
---@return function
local function confined(chunk, environment)
    debug.setupvalue(chunk, 1, environment)
    return chunk
end

---@param name string
---@return function?
local function find_module(name)
    if type(name) ~= "string" or name:find "[/\\%z]" or ("." .. name .. "."):find("..", 1, true) then
        core.fail(("require: '%s' is not a module name, like 'shapes' or 'lib.shapes'"):format(name))
    end
    local folders = { core.folder }
    for folder in core.search_path:gmatch "[^:]+" do
        folders[#folders + 1] = folder .. "/"
    end
    for _, folder in ipairs(folders) do
        local stem = folder .. name:gsub("%.", "/")
        local chunk = core.load_file(stem .. ".lua") or core.load_file(stem .. "/init.lua")
        if chunk then
            return confined(chunk, globals)
        end
    end
    return nil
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
    if loading[name] then
        core.fail(("require: '%s' requires itself"):format(name))
    elseif loaded[name] == nil then
        local chunk = find_module(name)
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

---The graph's own file may not read a global that was never set: a misspelt name would be nil, and
---its parameter would quietly take the default.
local strict = setmetatable({}, {
    __metatable = false,
    __newindex = globals,
    ---@param name string
    ---@return any
    __index = function(_, name)
        if globals[name] == nil and not sandbox.withheld[name] then
            local known = names.of(globals)
            for index = 1, math.huge do
                local variable = debug.getlocal(2, index)
                if not variable then
                    break
                end
                table.insert(known, 1, variable)
            end
            names.reject("unknown variable", name, known, "is a 'local' or a require missing?")
        end
        return globals[name]
    end,
})

---@param chunk function A graph file.
---@return function
function sandbox.confine(chunk)
    return confined(chunk, strict)
end

return sandbox
