-- b.define: a Lua function with a descriptor, which checks its arguments as a built-in node's does.
local core = require "brine.core"
local names = require "brine.names"

local define = {}

---@type table<string, brine.Type> What scripts have defined.
define.types = {}

---@type table<string, { node: brine.Node, name: string }> What they have built, by key.
define.results = {}

---@type table<string, table<string, brine.Node>> The further outputs of those, by key and name.
define.outputs = {}

---@param table_of_names any
---@param expected table<string, string> The Lua type of each entry, or "any".
---@param subject string
local function check_entries(table_of_names, expected, subject)
    if type(table_of_names) ~= "table" or #table_of_names > 0 or table_of_names.name == nil then
        core.fail(("define: %s must be a table like { name = \"...\", doc = \"...\" }"):format(subject))
    end
    for _, key in ipairs(names.of(table_of_names)) do
        if not expected[key] then
            names.reject(("define: %s has the unknown entry"):format(subject), key, names.of(expected))
        elseif expected[key] ~= "any" and type(table_of_names[key]) ~= expected[key] then
            core.fail(("define: '%s' of %s must be a %s"):format(key, subject, expected[key]))
        end
    end
end

---@class brine.SlotRules
---@field subject string
---@field entries table<string, string>
---@field types table<string, boolean>
---@field type_for table<string, string> By the default's Lua type.

---@type brine.SlotRules
local input_rules = {
    subject = "an input",
    entries = { name = "string", type = "string", doc = "string", default = "number", optional = "boolean",
                repeats = "boolean", above = "number", minimum = "number", maximum = "number" },
    types = { float = true, vec3 = true, field = true, geometry = true, ["field or geometry"] = true,
              waves = true },
    type_for = { number = "field", ["nil"] = "field" },
}

---@type brine.SlotRules
local parameter_rules = {
    subject = "a parameter",
    entries = { name = "string", type = "string", doc = "string", default = "any", optional = "boolean",
                unit = "string", above = "number", minimum = "number", maximum = "number",
                choices = "table", columns = "table" },
    types = { number = true, integer = true, boolean = true, triple = true, choice = true, text = true,
              path = true, rows = true },
    type_for = { number = "number", boolean = "boolean", table = "triple", string = "text",
                 ["nil"] = "number" },
}

---@type brine.SlotRules
local output_rules = {
    subject = "an output",
    entries = { name = "string", type = "string", doc = "string" },
    types = { float = true, vec3 = true, field = true, geometry = true },
    type_for = { ["nil"] = "field" },
}

---@param given table
---@param rules brine.SlotRules
---@return brine.Slot
local function slot_from(given, rules)
    check_entries(given, rules.entries, rules.subject)
    local slot = { doc = "", required = given.default == nil and not given.optional or nil }
    for key, value in pairs(given) do
        slot[key] = value
    end
    slot.type = slot.type or slot.choices and "choice" or slot.columns and "rows" or
        rules.type_for[type(slot.default)]
    if not rules.types[slot.type] then
        names.reject(("define: '%s' has the unknown type"):format(slot.name), slot.type,
            names.of(rules.types))
    elseif (slot.above or 0) ~= 0 then
        core.fail(("define: 'above' of '%s' can only be 0; use 'minimum'"):format(slot.name))
    end
    for _, choice in ipairs(slot.choices or {}) do
        if type(choice) ~= "string" then
            core.fail(("define: the choices of '%s' must be text"):format(slot.name))
        end
    end
    return slot
end

---@param list table[]?
---@param rules brine.SlotRules
---@param taken table<string, boolean>
---@return brine.Slot[]
local function slots_from(list, rules, taken)
    local slots = {}
    if #names.of(list or {}) > 0 then
        core.fail(("define: write %s in a list, as { { name = \"...\" }, ... }"):format(rules.subject))
    end
    for index, given in ipairs(list or {}) do
        local slot = slot_from(given, rules)
        if taken[slot.name] then
            core.fail(("define: '%s' is declared twice"):format(slot.name))
        end
        taken[slot.name] = true
        slot.columns = slot.columns and slots_from(slot.columns, rules, {})
        slots[index] = slot
    end
    return slots
end

---@param definition table
---@return brine.Type
function define.describe(definition)
    local taken = {}
    return {
        name = definition.name,
        family = "Defined in Lua",
        doc = definition.doc or "",
        example = definition.example or "",
        inputs = slots_from(definition.inputs, input_rules, taken),
        parameters = slots_from(definition.parameters, parameter_rules, taken),
        outputs = slots_from(definition.outputs, output_rules, {}),
    }
end

---@param value any
---@param slot brine.Slot
---@return any
local function complete(value, slot)
    if value == nil then
        value = slot.default
    end
    if slot.repeats then
        return type(value) == "table" and value or { value }
    elseif slot.type == "triple" and type(value) == "table" then
        return { value[1], value[2], value[3] } -- a default must survive what `build` does to it
    end
    return slot.type == "triple" and type(value) == "number" and { value, value, value } or value
end

---@param node_type brine.Type
---@return fun(...): table, string? # Gives a call's arguments by name, with defaults, and its label.
function define.checker(node_type)
    local check = core.declare(node_type)
    ---@param ... any
    ---@return table, string?
    return function(...)
        local given, label = check(...)
        for _, slots in ipairs { node_type.inputs, node_type.parameters } do
            for _, slot in ipairs(slots) do
                given[slot.name] = complete(given[slot.name], slot)
                if slot.type == "integer" and core.type_of(given[slot.name]) then
                    core.fail(("%s: '%s' must be a plain number: use b.option, not b.param")
                        :format(node_type.name, slot.name))
                end
            end
        end
        return given, label
    end
end

---@param node_type brine.Type
local function check_defaults(node_type)
    for _, group in ipairs { "inputs", "parameters" } do
        for _, slot in ipairs(node_type[group]) do
            local has_range = slot.above or slot.minimum or slot.maximum
            if slot.default ~= nil and (group == "parameters" or has_range) then
                local alone = define.describe { name = node_type.name }
                alone[group] = { slot }
                core.declare(alone) { [slot.name] = slot.default }
            end
        end
    end
end

local reserved = { define = true, option = true, velocity = true, x = true, y = true, z = true }

---@param name string
---@return boolean
local function is_taken(name)
    return core.constructors[name] ~= nil and not core.may_be_shadowed[name]
end

---@param node_type brine.Type
---@param node any
---@param outputs any
local function check_result(node_type, node, outputs)
    if not core.type_of(node) then
        core.fail(("%s: its 'build' must return a node, not %s"):format(node_type.name, type(node)))
    end
    for _, slot in ipairs(node_type.outputs) do
        if type(outputs) ~= "table" or not core.type_of(outputs[slot.name]) then
            core.fail(("%s: its 'build' must also return a table with the node '%s'")
                :format(node_type.name, slot.name))
        end
    end
end

---@param node brine.Node
---@param name string
---@return brine.Node # An output that its definition gave it, or else one of its own, or a channel.
function define.member(node, name)
    local outputs = define.outputs[core.key_of(node)]
    return outputs and outputs[name] or core.constructors.channel(node, name)
end

---@param definition table
---@param is_built_in boolean?
---@return function, brine.Type
function define.constructor(definition, is_built_in)
    check_entries(definition, { name = "string", doc = "string", example = "string", inputs = "table",
                                parameters = "table", outputs = "table", build = "function" }, "a definition")
    local name, build = definition.name, definition.build
    if is_taken(name) or reserved[name] then
        core.fail(("define: '%s' is already a node type or a member of every node"):format(name))
    elseif not build then
        core.fail(("define: '%s' needs a function 'build'"):format(name))
    end
    local node_type = define.describe(definition)
    for _, slot in ipairs(node_type.outputs) do
        if is_taken(slot.name) or reserved[slot.name] and slot.name ~= "velocity" then
            core.fail(("define: the output '%s' would be hidden by a member of every node"):format(slot.name))
        end
    end
    local check = define.checker(node_type)
    check_defaults(node_type)
    build = is_built_in and build or core.hosted(build)
    ---@param ... any
    ---@return brine.Node
    return core.guarded(function(...)
        local given, label = check(...)
        local node, outputs = build(given)
        check_result(node_type, node, outputs)
        node = label and core.labelled(node, label) or node
        local key = core.key_of(node)
        define.results[key] = { node = node, name = name }
        for _, slot in ipairs(node_type.outputs) do
            define.outputs[key] = define.outputs[key] or {}
            define.outputs[key][slot.name] = outputs[slot.name]
        end
        return node
    end), node_type
end

return define
