-- Descriptors as definitions for lua-language-server.
local help = require "brine.reference.help"
local types = require "brine.types"

local opening = [[
---@meta brine
-- luacheck: ignore
-- `brine nodes --annotations` writes this file from the descriptors.

---@alias brine.Number number|brine.Node A number, or arithmetic on params.
---@alias brine.Triple brine.Number|brine.Number[]
---@alias brine.Field brine.Number|brine.Number[]

---@class brine.Node
---@operator unm: brine.Node
%s
local Node = {}
Node.x, Node.y, Node.z, Node.velocity = Node, Node, Node, Node

---@class brine
local b = {}

---What the viewer shows of a param or an option.
---@class brine.Hints
---@field unit? string
---@field min? number # The ends of its slider.
---@field max? number
---@field choices? any[] # Any other value is an error.
---@field doc? string

---A plain Lua value, which --set can replace.
---@generic T
---@param name string
---@param default T
---@param hints? brine.Hints
---@return T
function b.option(name, default, hints) end

---The mesh that --set asset=FILE gives, placed by the options that go with it; or nil.
---@param defaults? { heading: number?, place: number[]?, travel: number[]? }
---@return brine.Node?
function b.asset_option(defaults) end

---The camera that --set camera=FILE gives, or else one of this table.
---@param otherwise table
---@return brine.Node
function b.camera_option(otherwise) end

---@class brine.Definition
---@field name string
---@field doc? string
---@field example? string
---@field inputs? table[]
---@field parameters? table[]
---@field outputs? table[]
---@field build fun(given: table): brine.Node, table<string, brine.Node>?

---Gives a function checked parameters and help, and makes it a member of b and a method of nodes.
---@param definition brine.Definition
---@return fun(...): brine.Node
function b.define(definition) end
]]

local lua_types = { number = "brine.Number", integer = "brine.Number", boolean = "boolean", path = "string",
                    triple = "brine.Triple", text = "string|integer", geometry = "brine.Node",
                    waves = "brine.Node" }

---@param name string
---@return string
local function capitalised(name)
    return (("_" .. name):gsub("_(.)", string.upper))
end

---@param content string
---@return string
local function one_line(content)
    return (content:gsub("%s+", " "))
end

---@param slot brine.Slot
---@param class string
---@return string
local function lua_type(slot, class)
    local name = slot.choices and '"' .. table.concat(slot.choices, '"|"') .. '"' or
        slot.columns and ("(%s%s|any[])[]"):format(class, capitalised(slot.name)) or
        lua_types[slot.type] or "brine.Field"
    return (slot.repeats or slot.words) and ("%s|(%s)[]"):format(name, name) or name
end

---@param class string
---@param slots brine.Slot[]
---@param lines string[]
---@param parameters brine.Slot[]? Where one shares an input's name, it has both types.
local function add_class(class, slots, lines, parameters)
    for _, slot in ipairs(slots) do
        if slot.columns then
            add_class(class .. capitalised(slot.name), slot.columns, lines)
        end
    end
    lines[#lines + 1] = "\n---@class " .. class
    for _, slot in ipairs(slots) do
        local twin = types.find(parameters or {}, slot.name)
        local notes = { slot.unit }
        notes[#notes + 1] = help.default(slot) and "default " .. help.default(slot) or
            slot.required and "required" or nil
        notes[#notes + 1] = help.limits(slot)
        lines[#lines + 1] = one_line(("---@field %s? %s%s # %s%s"):format(slot.name, lua_type(slot, class),
            twin and twin ~= slot and "|" .. lua_type(twin, class) or "", slot.doc,
            #notes > 0 and " (" .. table.concat(notes, ", ") .. ")" or ""))
    end
end

---@param topic brine.Type
---@param class string
---@param lines string[]
local function add_constructor(topic, class, lines)
    local result = #topic.outputs > 0 and class .. "Node" or "brine.Node"
    add_class(class, types.slots_of(topic), lines, topic.parameters)
    lines[#lines + 1] = "---@field label? string # Names the node, for inspection and messages."
    lines[#lines + 1] = #topic.outputs > 0 and ("\n---@class %s: brine.Node"):format(result) or nil
    for _, output in ipairs(topic.outputs) do
        lines[#lines + 1] = one_line(("---@field %s brine.Node # %s"):format(output.name, output.doc))
    end
    local leading = "brine.Node|number|string"
    for _, owner in ipairs { "b.", topic.inputs[1] and "Node:" } do
        lines[#lines + 1] = ("\n---%s\n---@param arguments? %s\n---@return %s")
            :format(one_line(topic.doc), class, result)
        lines[#lines + 1] = ("---@overload fun(%sfirst: %s, ...: any): %s\nfunction %s%s(arguments) end")
            :format(owner == "Node:" and "self: brine.Node, " or "", leading, result, owner, topic.name)
    end
end

---@param topic brine.Type
---@param class string
---@param lines string[]
local function add_function(topic, class, lines)
    local parameters = {}
    if #topic.parameters > 0 then
        add_class(class .. "Options", types.slots_of(topic), lines)
    end
    lines[#lines + 1] = "\n---" .. one_line(topic.doc)
    for name in topic.usage:match "%(.*":gmatch "%a+" do
        parameters[#parameters + 1] = name
        lines[#lines + 1] = ("---@param %s? %s")
            :format(name, name == "options" and class .. "Options" or "any")
    end
    lines[#lines + 1] = ("---@return any\nfunction %s(%s) end")
        :format(topic.name, table.concat(parameters, ", "))
end

---@param topics brine.Type[]
---@return string
return function(topics)
    local operators = {}
    for name in ("add sub mul div idiv mod pow bor band"):gmatch "%a+" do
        operators[#operators + 1] = ("---@operator %s(any): brine.Node"):format(name)
    end
    local lines = { opening:format(table.concat(operators, "\n")):sub(1, -2) }
    for _, topic in ipairs(topics) do
        (topic.usage and add_function or add_constructor)(topic, "brine." .. capitalised(topic.name) ..
            (topic.usage and "" or "Arguments"), lines)
    end
    return table.concat(lines, "\n") .. "\n\nreturn b"
end
