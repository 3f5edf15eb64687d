-- Nodes as text: one, or all that it is made from.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local define = require "brine.define"
local outline = require "brine.outline"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"
local types = require "brine.types"

local tree = {}

---@param node brine.Description
---@return string? # Its label, or its variable in the open graph.
function tree.name_of(node)
    local name = node.type == "param" and node.arguments.name or node.label or session.opened.names[node.key]
    return name and text.shorten(text.clean(name), 60)
end

---@param node brine.Description
---@return string # As "sea (ocean)".
function tree.title_of(node)
    local name, kind = tree.name_of(node), node.type
    local maker = define.results[node.key] and define.results[node.key].name or
        session.opened.makers[node.key]
    if maker then
        kind = ("%s = %s"):format(maker, kind)
    elseif kind == "channel" then
        local owner = core.type_of(node.arguments.input) and core.describe(node.arguments.input)
        local prefix = owner and (tree.name_of(owner) or owner.type ~= "channel" and owner.type)
        kind = (prefix and prefix .. "." or "channel ") .. text.clean(tostring(node.arguments.name))
    end
    return name and name ~= kind and ("%s (%s)"):format(name, kind) or kind
end

---A node where it stands among other values.
---@param value any
---@return string?
function tree.brief(value)
    local node = core.type_of(value) and core.describe(value)
    if not node then
        return nil
    elseif node.value then
        return tree.name_of(node) and ("%s (%s)"):format(tree.name_of(node), text.numbers(node.value)) or
            text.numbers(node.value)
    end
    return tree.name_of(node) or ("<%s>"):format(tree.title_of(node))
end

---@param entry brine.Description
---@param without_nodes boolean
---@return string[]
local function spell_arguments(entry, without_nodes)
    local parts = {}
    for _, slot in ipairs(types.slots_of(types.by_name[entry.type])) do
        local value = entry.arguments[slot.name]
        local is_field = core.type_of(value) and not core.describe(value).value or slot.repeats
        if type(value) == "table" and #value > (slot.columns and 2 or 6) and
            not (is_field and without_nodes) then
            parts[#parts + 1] = ("%s = { … %d %s }")
                :format(slot.name, #value, slot.columns and "rows" or "items")
        elseif value ~= nil and not (is_field and without_nodes) then
            parts[#parts + 1] = slot.name .. " = " .. text.value(value, tree.brief):gsub("\n *", " ")
        end
    end
    return parts
end

---As the call that made it. Nothing is loaded for this.
---@param node brine.Node
---@return string
function tree.spell(node)
    local entry = core.describe(node)
    local parts, notes = spell_arguments(entry, false), {}
    notes[1] = entry.value and tree.title_of(entry) or entry.label and text.value(entry.label) or nil
    notes[#notes + 1] = text.place(entry) ~= "" and text.place(entry) or nil
    local note, line = #notes > 0 and "  -- " .. table.concat(notes, ", ") or "", table.concat(parts, ", ")
    if entry.value then
        return text.numbers(entry.value, 7) .. note
    elseif text.width(line .. note) > 90 then
        return ("%s {%s\n  %s\n}"):format(entry.type, note, table.concat(parts, ",\n  "))
    end
    return ("%s {%s}%s"):format(entry.type, #parts > 0 and " " .. line .. " " or "", note)
end

tree.limits = {
    { name = "depth", type = "integer", default = 12, minimum = 1, maximum = 180,
      doc = "How many levels to show." },
    { name = "branches", type = "integer", default = 12, minimum = 1,
      doc = "How many inputs of one node to show." },
}

local tree_options = arguments.declare("tree(node [, options])",
    "What a node is made from, with each node's parameters and script line. It loads nothing.",
    "tree(b.sphere {} | b.box {})", tree.limits)

---@param link { slot: brine.Slot?, node: brine.Node }
---@param depth integer Levels left.
---@param options table
---@param seen table<string, boolean>
---@return brine.Branch
local function grow(link, depth, options, seen)
    local entry, inputs = outline.entry(link.node), {}
    for _, input in ipairs(entry.links) do
        inputs[#inputs + 1] = not core.describe(input.node).value and input or nil
    end
    local title = (link.slot and not link.slot.repeats and link.slot.name .. ": " or "") ..
        tree.title_of(entry)
    local details = seen[entry.key] and "as above" or table.concat(spell_arguments(entry, true), ", ")
    local branch = { cells = { title, text.place(entry), text.shorten(details, 70) } }
    local shown = seen[entry.key] and 0 or math.min(#inputs, depth > 1 and options.branches or 0)
    for index = 1, shown do
        branch[index] = grow(inputs[index], depth - 1, options, seen)
    end
    if shown < #inputs and not seen[entry.key] then
        branch[shown + 1] = { cells = { ("… %d more"):format(#inputs - shown) } }
    end
    seen[entry.key] = seen[entry.key] or shown > 0 or #inputs == 0
    return branch
end

---@param node any
---@param given table?
---@return string
function tree.tree(node, given)
    local options = tree_options(given)
    return text.tree(grow({ node = arguments.node("tree", node) }, options.depth, options, {}))
end

---@param origin brine.Origin
---@return string
function tree.origin_key(origin)
    return ("%s:%d:%s"):format(origin.file, origin.line, origin.type)
end

---Finds the author's nodes behind those that a view runs.
---@param root brine.Node
---@param view brine.View
---@return table<string, brine.Entry> by_lowered The node that each stands for, by its key.
---@return table<string, brine.Entry|false> by_origin For those that are parts; false if unclear.
function tree.authors(root, view)
    local by_lowered, by_origin = {}, {}
    for _, entry in ipairs(outline.entries { root }) do
        local lowered = not entry.value and view:lowered(entry.node)
        if lowered and not (by_lowered[lowered.key] and tree.name_of(by_lowered[lowered.key]) and
                not tree.name_of(entry)) then
            by_lowered[lowered.key] = entry
        end
        local origin = tree.origin_key(entry)
        by_origin[origin] = by_origin[origin] == nil and entry
    end
    return by_lowered, by_origin
end

return tree
