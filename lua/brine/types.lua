-- The descriptors of the built-in, plugin and library nodes.
local core = require "brine.core"
local library = require "brine.library"

---An input, a parameter, a column of rows or an output.
---@class brine.Slot
---@field name string
---@field type string
---@field doc string
---@field unit string?
---@field default any
---@field required boolean?
---@field optional boolean?
---@field repeats boolean?
---@field words boolean? A text that may be given as a list.
---@field keyable boolean? A parameter that may change with time.
---@field above number?
---@field minimum number?
---@field maximum number?
---@field choices string[]?
---@field columns brine.Slot[]?

---@class brine.Type
---@field name string
---@field family string
---@field doc string
---@field example string
---@field usage string? How to call it, if it is not a node.
---@field type string? What it gives, if that is always the same.
---@field voxels boolean?
---@field inputs brine.Slot[]
---@field parameters brine.Slot[]
---@field outputs brine.Slot[]

local types = { all = core.node_types() }
table.move(library, 1, #library, #types.all + 1, types.all)

---@type table<string, brine.Type>
types.by_name = {}
for _, node_type in ipairs(types.all) do
    types.by_name[node_type.name] = node_type
end

---@generic T: { name: string }
---@param slots T[]
---@param name string
---@return T?
function types.find(slots, name)
    for _, slot in ipairs(slots) do
        if slot.name == name then
            return slot
        end
    end
    return nil
end

---Inputs and then parameters, without a second of the same name.
---@param node_type brine.Type
---@return brine.Slot[]
function types.slots_of(node_type)
    local slots = { table.unpack(node_type.inputs) }
    for _, parameter in ipairs(node_type.parameters) do
        if not types.find(node_type.inputs, parameter.name) then
            slots[#slots + 1] = parameter
        end
    end
    return slots
end

return types
