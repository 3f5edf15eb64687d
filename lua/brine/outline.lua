-- Walking a graph as its author wrote it.
local core = require "brine.core"
local names = require "brine.names"
local types = require "brine.types"

local outline = {}

---A table's values in the order that the engine reads them: those without names, and then by name.
---@param list table
---@return any[]
function outline.items(list)
    local items = table.move(list, 1, #list, 1, {})
    for _, name in ipairs(names.of(list)) do
        items[#items + 1] = list[name]
    end
    return items
end

---@alias brine.Link { slot: brine.Slot, node: brine.Node }

---@param value any
---@param slot brine.Slot
---@param links brine.Link[]
local function gather(value, slot, links)
    if core.type_of(value) then
        links[#links + 1] = { slot = slot, node = value }
    elseif type(value) == "table" then
        for _, item in ipairs(outline.items(value)) do
            gather(item, slot, links)
        end
    end
end

---@class brine.Entry: brine.Description
---@field node brine.Node
---@field links brine.Link[] The nodes among its arguments.

---@param node brine.Node
---@return brine.Entry
function outline.entry(node)
    local entry = core.describe(node) --[[@as brine.Entry]]
    entry.node, entry.links = node, {}
    for _, slot in ipairs(types.slots_of(types.by_name[entry.type])) do
        gather(entry.arguments[slot.name], slot, entry.links)
    end
    return entry
end

---The roots and all that they depend on, each after its inputs.
---@param roots brine.Node[]
---@return brine.Entry[]
function outline.entries(roots)
    local entries, seen, stack = {}, {}, {}
    ---@param node brine.Node
    local function visit(node)
        if not seen[core.key_of(node)] then
            seen[core.key_of(node)] = true
            stack[#stack + 1] = { entry = outline.entry(node), done = 0 }
        end
    end
    for _, root in ipairs(roots) do
        visit(root)
        while #stack > 0 do
            local top = stack[#stack]
            top.done = top.done + 1
            if top.entry.links[top.done] then
                visit(top.entry.links[top.done].node)
            else
                entries[#entries + 1] = table.remove(stack).entry
            end
        end
    end
    return entries
end

return outline
