-- Builds a graph from YAML, through the constructors that scripts call.
local core = require "brine.core"
local define = require "brine.define"
local document = require "brine.yaml.document"
local names = require "brine.names"
local outputs = require "brine.outputs"
local overrides = require "brine.overrides"
local types = require "brine.types"

local fail = document.fail
local newest_version = 2

---@type table<string, brine.Item> Params and nodes, by name.
local entries = {}
---@type table<string, brine.Node>
local built = {}
---@type { name: string, line: integer }[] What the node being read needs, and is not built yet.
local missing = {}

---An entry whose value is null counts as left out.
---@param item brine.Item?
---@param subject string
---@param gives_nulls boolean?
---@return fun(): brine.Item?, brine.Item? # Gives each key and its value.
local function each_entry(item, subject, gives_nulls)
    if item and item.kind ~= "map" and item.kind ~= "null" and (item.kind ~= "scalar" or item.text ~= "") then
        fail(item, "%s must be a map, of 'name: value' entries", subject)
    end
    local keys, index = item and item.keys or {}, 0
    return function()
        local value
        repeat
            index = index + 1
            value = item and keys[index] and item.values[keys[index].text]
        until not value or gives_nulls or value.kind ~= "null"
        return keys[index], value
    end
end

---@param key brine.Item
---@param message string
---@param choices string[]
---@param otherwise string?
local function reject(key, message, choices, otherwise)
    core.set_line(key.line)
    names.reject(message, key.text, choices, otherwise)
end

-- ---- Values ----

---A name may go on with outputs and channels, as in sea.velocity.x.
---@param item brine.Item
---@return brine.Node|number # A stand-in, if it is missing.
local function refer(item)
    local name = entries[item.text] and item.text or item.text:match "^[^.]*"
    if not entries[name] or name ~= item.text and (item.text .. "."):find("..", 1, true) then
        local hint = item.text:find "^[-+]?%d+,%d+$" and "a number needs a decimal point" or
            #names.of(entries) > 12 and "it is not under 'params' or 'nodes'" or nil
        reject(item, "there is no node or param", names.of(entries), hint)
    end
    local node = built[name]
    if not node then
        missing[#missing + 1] = { name = name, line = item.line }
        return 0
    end
    core.set_line(item.line)
    for channel in item.text:sub(#name + 1):gmatch "%.([^.]*)" do
        node = define.member(node, channel)
    end
    return node
end

---@type fun(item: brine.Item, node_type: brine.Type?): brine.Node|number
local read_node

---@param item brine.Item
---@param read fun(item: brine.Item): any
---@return any[]
local function read_list(item, read)
    local list = {}
    for index, inner in ipairs(item) do
        if inner.kind == "null" then
            fail(inner, "a list cannot hold null (quote it, if it is text)")
        end
        list[index] = read(inner)
    end
    return list
end

---A number, a node or a list of those.
---@param item brine.Item
---@return any
local function read_field(item)
    if item.kind == "list" then
        return read_list(item, read_field)
    elseif item.kind == "map" then
        return read_node(item)
    end
    local number = tonumber(item.text)
    return number and tonumber(item.text .. (item.text:find "^[-+]?%d+$" and ".0" or "")) or refer(item)
end

---@param item brine.Item
---@return any
local function read_text(item)
    if item.kind == "map" then
        fail(item, "this must be text, not a map (quote text that has ': ' or starts with '{')")
    end
    return item.kind == "list" and read_list(item, read_text) or item.text
end

local booleans = { ["true"] = true, yes = true, on = true, ["false"] = false, no = false, off = false }

---@type fun(item: brine.Item, subject: string, parameters: brine.Slot[], inputs: brine.Slot[]?): table
local read_arguments

---@param item brine.Item
---@param slot brine.Slot?
---@return any
local function read_parameter(item, slot)
    local kind = slot and slot.type
    if kind == "boolean" and booleans[item.text:lower()] ~= nil then
        return booleans[item.text:lower()]
    elseif slot and kind == "rows" and item.kind == "list" then
        ---@param row brine.Item
        ---@return any
        return read_list(item, function(row)
            local cells = row.kind == "map" and read_arguments(row, slot.name, slot.columns) or {}
            for index, cell in ipairs(row) do
                if cell.kind == "null" then
                    fail(cell, "a row cannot hold null (write it as a map, to leave a column out)")
                end
                cells[index] = read_parameter(cell, slot.columns[index])
            end
            return row.kind == "scalar" and row.text or cells
        end)
    elseif kind == "number" or kind == "integer" or kind == "triple" then
        return read_field(item)
    end
    return read_text(item)
end

---@param item brine.Item
---@param choices string[]?
---@return boolean
local function is_among(item, choices)
    for _, choice in ipairs(choices or {}) do
        if choice == item.text then
            return true
        end
    end
    return false
end

---Where an input and a choice share a name, a choice wins, and so does what names no node.
---@param item brine.Item
---@param parameter brine.Slot?
---@return boolean
local function is_input(item, parameter)
    return not parameter or item.kind ~= "scalar" or
        entries[item.text] ~= nil and not is_among(item, parameter.choices)
end

function read_arguments(item, subject, parameters, inputs)
    local arguments = {}
    for key, value in each_entry(item, "'" .. subject .. "'", true) do
        local name = key.text
        local input, parameter = types.find(inputs or {}, name), types.find(parameters, name)
        if value.kind == "null" and (input or parameter or inputs and name == "label") then
            arguments[name] = nil
        elseif value.plain and value.text == "" then
            fail(key, "%s: '%s' has no value (%s)", subject, name,
                tonumber(name) and "a number needs a decimal point" or "quote text that starts with '#'")
        elseif input and is_input(value, parameter) then
            arguments[name] = read_field(value)
        elseif parameter then
            arguments[name] = read_parameter(value, parameter)
        elseif inputs and name == "label" then
            arguments.label = read_text(value)
        elseif not inputs or name ~= "node" then
            local slots = types.slots_of { inputs = inputs or {}, parameters = parameters } --[[@as any]]
            reject(key, subject .. ": unknown parameter", names.within(slots))
        end
    end
    return arguments
end

-- ---- Nodes ----

---A failure is raised again from the line of the entry that its message names.
---@param item brine.Item
---@param name string
---@param arguments table
---@return brine.Node
local function construct(item, name, arguments)
    core.set_line(item.line)
    local ok, result = pcall(core.constructors[name], arguments)
    if ok then
        return result
    end
    local culprit = item.values and item.values[tostring(result):match ": '([%w_]+)' "]
    local row = culprit and culprit[math.tointeger(tonumber(tostring(result):match "' row (%d+)"))]
    core.set_line((row or culprit or item).line)
    return core.constructors[name](arguments)
end

---@param item brine.Item
---@return brine.Type
local function type_of(item)
    local named = item.values.node
    if not named or named.kind ~= "scalar" then
        fail(item, "a node needs its type, as in 'node: sphere'")
    elseif not types.by_name[named.text] then
        reject(named, "unknown node type", names.of(types.by_name), "'brine nodes' lists them")
    elseif named.text == "param" then
        fail(named, "a param belongs under 'params'")
    end
    return types.by_name[named.text]
end

function read_node(item, node_type)
    node_type = node_type or type_of(item)
    local arguments = read_arguments(item, node_type.name, node_type.parameters, node_type.inputs)
    return #missing == 0 and construct(item, node_type.name, arguments) or 0
end

---@param item brine.Item
---@return brine.Node|number
local function read_entry(item)
    local value = read_field(item)
    if core.type_of(value) or #missing > 0 then
        return value
    end
    return construct(item, type(value) == "table" and "vector" or "constant",
        type(value) == "table" and value or { value })
end

---@param path string[] The nodes that are waiting, each for the next.
---@param need { name: string, line: integer }
local function fail_cycle(path, need)
    local first = #path
    while path[first] ~= need.name do
        first = first - 1
    end
    local last = math.min(#path, first + 8)
    fail(need, "these nodes form a cycle: %s%s -> %s", table.concat(path, " -> ", first, last),
        last < #path and " -> ..." or "", need.name)
end

---Builds a node after those that it needs, without recursion.
---@param name string
local function build(name)
    local path, needs = { name }, {}
    while #path > 0 do
        local current = path[#path]
        local need = needs[current] and table.remove(needs[current])
        if not need then
            missing = {}
            local node = read_entry(entries[current])
            needs[current] = missing
            if #missing == 0 then
                built[table.remove(path)] = node --[[@as brine.Node]]
            end
        elseif not built[need.name] then
            if needs[need.name] then
                fail_cycle(path, need)
            end
            path[#path + 1] = need.name
        end
    end
end

-- ---- Sections ----

---@param root brine.Item?
local function check_version(root)
    local version = root and root.values and root.values.brine
    if not version then
        fail(root or { line = 1 }, "this is not a Brine graph: it has no 'brine: %d'", newest_version)
        return
    end
    local number = math.tointeger(tonumber(version.text))
    if not number or number < 1 then
        fail(version, "'brine' must be the format's version, such as %d", newest_version)
    elseif number > newest_version then
        fail(version, "the graph has format version %d, and this Brine reads up to %d; upgrade Brine", number,
            newest_version)
    else
        core.set_format(number)
    end
end

---@param key brine.Item
---@param item brine.Item
local function declare(key, item)
    if entries[key.text] then
        fail(key, "'%s' names both a param and a node", key.text)
    elseif key.text == "" or tonumber(key.text) then
        fail(key, "'%s' is empty or a number, so it cannot be a name", key.text)
    end
    entries[key.text] = item
end

---@param key brine.Item
---@param item brine.Item
local function read_param(key, item)
    local parts = item.kind == "list" and #item == 3 and item or { item }
    for _, part in ipairs(parts) do
        if not tonumber(part.text) then
            fail(key, "the param '%s' must be a number, or three like [0, 1, 0]", key.text)
        end
    end
    declare(key, item)
    core.set_line(key.line)
    built[key.text] = overrides.param(key.text, read_field(item))
end

---@param materials brine.Item
---@param known string[] The outputs.
local function read_materials(materials, known)
    for key, item in each_entry(materials, "'materials'") do
        local value = item.kind == "scalar" and booleans[item.text:lower()] ~= false and item.text or
            item.kind ~= "scalar" and read_node(item, types.by_name.material)
        core.set_line(key.line)
        outputs.apply_material(key.text, value, known)
    end
end

---@param sections table<string, brine.Item>
local function read_results(sections)
    local known = {}
    for key, item in each_entry(sections.outputs, "'outputs'") do
        local value = read_field(item)
        core.set_line(key.line)
        core.add_output(key.text, value)
        known[#known + 1] = key.text
    end
    if sections.settings then
        core.apply_settings(read_node(sections.settings, types.by_name.settings) --[[@as brine.Node]])
    end
    for key, item in each_entry(sections.scene, "'scene'") do
        if not outputs.scene_parts[key.text] then
            reject(key, "scene: unknown part", names.of(outputs.scene_parts))
        elseif key.text == "materials" then
            read_materials(item, known)
        else
            core.apply_settings(read_node(item, types.by_name[key.text]) --[[@as brine.Node]])
        end
    end
end

local section_names = { "brine", "params", "nodes", "outputs", "settings", "scene" }

---@param text string
---@return table<string, brine.Node> # Its params and nodes.
return function(text)
    local root = document.parse(text) --[[@as brine.Item]]
    check_version(root)
    for key in each_entry(root, "a graph") do
        if not is_among(key, section_names) then
            reject(key, "unknown section", section_names)
        end
    end
    local sections = root.values
    for key, item in each_entry(sections.params, "'params'") do
        read_param(key, item)
    end
    for key, item in each_entry(sections.nodes, "'nodes'") do
        declare(key, item)
    end
    for key in each_entry(sections.nodes, "'nodes'") do
        if not built[key.text] then
            build(key.text)
        end
    end
    if not each_entry(sections.outputs, "'outputs'")() then
        fail(sections.outputs or root, "the graph has no 'outputs', such as 'surface: NODE'")
    end
    read_results(sections)
    return built
end
