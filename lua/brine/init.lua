-- What `require "brine"` gives: a constructor for each node type, and their operators and methods.
local assets = require "brine.assets"
local core = require "brine.core"
local define = require "brine.define"
local names = require "brine.names"
local overrides = require "brine.overrides"

require "brine.library"

local make = core.constructors

---@class brine
---@field [string] fun(...): brine.Node
local b = {}
for name, constructor in pairs(make) do
    b[name] = constructor
end
b.param = overrides.param
b.option = overrides.option
b.asset_option = assets.asset_option
b.camera_option = assets.camera_option

---@param definition table
---@return function
function b.define(definition)
    local constructor, node_type = define.constructor(definition)
    b[definition.name], define.types[definition.name] = constructor, node_type
    return constructor
end

-- These also take a name before its value, which reads better in a chain.
for _, type_name in ipairs { "with_channel", "set_attribute" } do
    ---@param ... any
    ---@return brine.Node
    b[type_name] = function(...)
        local input, name, value = ...
        if type(name) == "string" then
            return make[type_name] { input = input, name = name, value = value }
        end
        return make[type_name](...)
    end
end

setmetatable(b, {
    ---@param name any
    __index = function(_, name)
        names.reject("unknown node type", name, names.of(b), "'brine nodes' lists them")
    end,
})

local node = core.node_metatable
node.__metatable = "brine node"

---@param self brine.Node
---@param name any
---@return any
function node.__index(self, name)
    local method = rawget(b, name)
    if method and not define.types[name] and not core.may_be_shadowed[name] then
        return method
    end
    -- Whether it has the first four is known only once the graph is compiled.
    local members = { "x", "y", "z", "velocity", table.unpack(core.outputs_of(self)) }
    local defined = names.of(define.outputs[core.key_of(self)] or {})
    for _, member in ipairs(table.move(defined, 1, #defined, #members + 1, members)) do
        if member == name then
            return define.member(self, name)
        end
    end
    local methods = names.of(b)
    return method or names.reject(core.type_of(self) .. ": no output or method", name,
        table.move(methods, 1, #methods, #members + 1, members),
        ("x:channel \"%s\" reads a channel"):format(tostring(name)))
end

---@type table<string, string>
local operators = {
    __add = "add", __sub = "subtract", __mul = "multiply", __div = "divide", __mod = "modulo",
    __pow = "power", __bor = "union", __band = "intersection",
}
for event, type_name in pairs(operators) do
    ---@param left brine.Field
    ---@param right brine.Field
    ---@return brine.Node
    node[event] = function(left, right)
        return make[type_name](left, right, {})
    end
end

---@param self brine.Node
---@return brine.Node
function node.__unm(self)
    return make.negate(self)
end

---@param left brine.Field
---@param right brine.Field
---@return brine.Node
function node.__idiv(left, right)
    return make.floor(make.divide(left, right, {}))
end

function node.__lt()
    core.fail "< and > do not work on nodes: use b.less or b.greater, or b.option for a Lua value"
end
node.__le = node.__lt

---@param left any
---@param right any
---@return boolean
function node.__eq(left, right)
    return core.type_of(left) == core.type_of(right) and core.key_of(left) == core.key_of(right)
end

function node.__newindex()
    core.fail "nodes cannot be changed: make a new one"
end

---@param self brine.Node
---@return string
function node.__tostring(self)
    return core.type_of(self) .. " node"
end

return b
