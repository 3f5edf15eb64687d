-- A graph as YAML. Reading the text back and writing it again gives the same text.
local core = require "brine.core"
local names = require "brine.names"
local outline = require "brine.outline"
local text = require "brine.inspect.text"
local types = require "brine.types"

local version = 2
local line_width = 100
local deepest_inline = 3

-- ---- Scalars ----

---With a point before any exponent, which readers of YAML 1.1 need.
---@param number number
---@return string
local function spell_number(number)
    local digits = text.exact(number)
    return digits == "-0" and "-0.0" or (digits:gsub("^(-?%d+)e", "%1.0e"))
end

local special_words = { ["true"] = true, ["false"] = true, yes = true, no = true, on = true, off = true,
                        null = true }

---@param content string
---@return string
local function spell_text(content)
    if content:find "^[%a_][%w_./-]*$" and not special_words[content:lower()] then
        return content
    elseif not utf8.len(content) then
        core.fail(("YAML cannot hold '%s', which is not UTF-8"):format(text.clean(content)))
    end
    ---@param character string
    ---@return string?
    return '"' .. content:gsub(utf8.charpattern, function(character)
        local code = utf8.codepoint(character)
        if code < 0x20 or code >= 0x7f and code <= 0x9f or code == 0x2028 or code == 0x2029 or
            code == 0xfeff or code == 0xfffe or code == 0xffff then
            return code == 10 and "\\n" or ("\\u%04X"):format(code)
        end
        return (character == '"' or character == "\\") and "\\" .. character or nil
    end) .. '"'
end

---@param name string
---@return string
local function spell_key(name)
    local key = spell_text(name)
    if #key > 1000 then
        core.fail(("the name '%s...' is too long for a YAML key"):format(name:sub(1, 40)))
    end
    return key
end

-- ---- Names ----

---@class brine.Writer
---@field publication brine.Publication
---@field references table<string, string> By key: a name, or a name and its channels.
---@field inline table<string, brine.Entry> By key: the nodes that are written where they are used.
---@field taken table<string, boolean>
---@field counts table<string, integer>

---@param writer brine.Writer
---@param stem string
---@return string
local function take_name(writer, stem)
    local name = stem
    while writer.taken[name] do
        writer.counts[stem] = (writer.counts[stem] or 1) + 1
        name = stem .. "_" .. writer.counts[stem]
    end
    writer.taken[name] = true
    return name
end

---A node may not be named like a choice that can stand in its place, as "jonswap" can.
---@param writer brine.Writer
local function reserve_choices(writer)
    for _, node_type in ipairs(types.all) do
        for _, parameter in ipairs(node_type.parameters) do
            local choices = types.find(node_type.inputs, parameter.name) and parameter.choices
            for _, choice in ipairs(choices or {}) do
                writer.taken[choice] = true
            end
        end
    end
end

---@param writer brine.Writer
---@param entry brine.Entry
---@return string? # As in sea.height.
local function as_member(writer, entry)
    local owner = entry.type == "channel" and entry.arguments.input
    local reference = core.type_of(owner) and writer.references[core.key_of(owner)]
    if not reference or writer.taken[reference] and reference:find ".[.]" or reference:find "^[^%a_]" then
        return nil
    end
    local member = reference .. "." .. entry.arguments.name
    return tostring(entry.arguments.name):find "^[%w_]+$" and not writer.taken[member] and member or nil
end

---Arithmetic on params is written in place, unless it is shared or long.
---@param writer brine.Writer
---@param entries brine.Entry[]
---@param uses table<string, integer>
local function place_unnamed(writer, entries, uses)
    local depths = {}
    for _, entry in ipairs(entries) do
        local depth = 1
        for _, link in ipairs(entry.links) do
            depth = math.max(depth, (depths[core.key_of(link.node)] or 0) + 1)
        end
        if entry.label then
            writer.references[entry.key] = writer.references[entry.key] or
                take_name(writer, entry.label:match "^[%a_][%w_]*$" or entry.type)
        elseif entry.value and not writer.references[entry.key] and (uses[entry.key] or 0) <= 1 and
            depth <= deepest_inline then
            writer.inline[entry.key], depths[entry.key] = entry, depth
        elseif not writer.references[entry.key] then
            writer.references[entry.key] = as_member(writer, entry) or take_name(writer, entry.type)
        end
    end
end

---@param writer brine.Writer
---@param entries brine.Entry[]
local function name_nodes(writer, entries)
    local uses = {}
    reserve_choices(writer)
    for name, node in pairs(writer.publication.params) do
        writer.references[core.key_of(node)], writer.taken[name] = name, true
    end
    for _, entry in ipairs(entries) do
        local name = writer.publication.names[entry.key]
        if name and entry.type ~= "param" then
            writer.references[entry.key] = take_name(writer, name)
        end
        for _, link in ipairs(entry.links) do
            uses[core.key_of(link.node)] = (uses[core.key_of(link.node)] or 0) + 1
        end
    end
    place_unnamed(writer, entries, uses)
end

-- ---- Values ----

---@alias brine.Pair { key: string, value: string|string[] } A list may be written an item a line.

---@param value string|string[]
---@return string
local function in_line(value)
    return type(value) == "table" and "[" .. table.concat(value, ", ") .. "]" or value --[[@as string]]
end

---@param pairs_given brine.Pair[]
---@return string
local function map_in_line(pairs_given)
    local parts = {}
    for index, pair in ipairs(pairs_given) do
        parts[index] = pair.key .. ": " .. in_line(pair.value)
    end
    return #parts > 0 and "{ " .. table.concat(parts, ", ") .. " }" or "{}"
end

---@type fun(writer: brine.Writer, entry: brine.Entry): brine.Pair[]
local spell_node
---@type fun(writer: brine.Writer, row: table, columns: brine.Slot[], folder: string?): string
local spell_row

---@param writer brine.Writer
---@param value any
---@param slot brine.Slot?
---@param folder string?
---@return string|string[]
local function spell(writer, value, slot, folder)
    local kind = slot and slot.type
    if core.type_of(value) then
        local inline = writer.inline[core.key_of(value)]
        return inline and map_in_line(spell_node(writer, inline)) or
            spell_text(writer.references[core.key_of(value)])
    elseif kind == "path" then
        return spell_text(writer.publication.relocate(value, folder or ""))
    elseif type(value) == "string" or kind == "text" and type(value) == "number" then
        return spell_text(type(value) == "number" and ("%d"):format(value) or value)
    elseif type(value) ~= "table" then
        return type(value) == "number" and spell_number(value) or tostring(value)
    end
    local items = {}
    for index, item in ipairs(outline.items(value)) do
        items[index] = slot and slot.columns and spell_row(writer, item, slot.columns, folder) or
            in_line(spell(writer, item))
    end
    return items
end

function spell_row(writer, row, columns, folder)
    local cells, values = {}, {}
    for place, column in ipairs(columns) do
        local cell = row[place]
        if cell == nil then
            cell = row[column.name]
        end
        if cell ~= nil then
            values[#values + 1] = in_line(spell(writer, cell, column, folder))
            cells[#cells + 1] = { key = column.name, value = values[#values] }
        end
    end
    return #row == #cells and in_line(values) or map_in_line(cells)
end

---@param writer brine.Writer
---@param entry brine.Entry
---@param spelt brine.Pair[]
---@return brine.Pair[]
local function add_arguments(writer, entry, spelt)
    for _, slot in ipairs(types.slots_of(types.by_name[entry.type])) do
        local value = entry.arguments[slot.name]
        if value ~= nil then
            spelt[#spelt + 1] = { key = slot.name, value = spell(writer, value, slot, entry.folder) }
        end
    end
    return spelt
end

function spell_node(writer, entry)
    local label = entry.label and { key = "label", value = spell_text(entry.label) }
    return add_arguments(writer, entry, { { key = "node", value = entry.type }, label })
end

-- ---- Sections ----

---@param spelt brine.Pair[]
---@param indent string
---@return string
local function block(spelt, indent)
    local lines = {}
    for index, pair in ipairs(spelt) do
        local start = indent .. pair.key .. ":"
        lines[index] = start .. " " .. in_line(pair.value) .. "\n"
        if #lines[index] > line_width and type(pair.value) == "table" then
            local dash = "\n" .. indent .. "  - "
            lines[index] = start .. dash .. table.concat(pair.value --[[@as table]], dash) .. "\n"
        end
    end
    return table.concat(lines)
end

---@param writer brine.Writer
---@param entries brine.Entry[]
---@return string
local function nodes_section(writer, entries)
    local blocks = {}
    for _, entry in ipairs(entries) do
        local name = writer.references[entry.key]
        if writer.taken[name] and entry.type ~= "param" then
            blocks[#blocks + 1] = ("  %s:\n%s")
                :format(spell_key(name), block(spell_node(writer, entry), "    "))
        end
    end
    return table.concat(blocks)
end

---@param writer brine.Writer
---@param settings table<string, brine.Entry>
---@return string
local function materials_section(writer, settings)
    local spelt = {}
    for _, output in ipairs(writer.publication.outputs) do
        local entry = settings["materials." .. output.name]
        if entry then
            entry.arguments.output = nil
            local value = map_in_line(add_arguments(writer, entry, {}))
            spelt[#spelt + 1] = { key = spell_key(output.name), value = value }
        end
    end
    return #spelt > 0 and "  materials:\n" .. block(spelt, "    ") or ""
end

---@param writer brine.Writer
---@param settings table<string, brine.Entry>
---@return string settings
---@return string scene
local function settings_sections(writer, settings)
    local general, scene = "", {}
    for _, name in ipairs(names.of(settings)) do
        local spelt = add_arguments(writer, settings[name], {})
        if name == "settings" then
            general = block(spelt, "  ")
        elseif #spelt > 0 and settings[name].type ~= "material" then
            scene[#scene + 1] = ("  %s:\n%s"):format(name, block(spelt, "    "))
        end
    end
    local frames = writer.publication.frozen_frames
    if frames then
        if general:find "  time_scale:" and not general:find "  time_scale_from:" then
            general = general .. ("  time_scale_from: %.17g\n"):format(writer.publication.first_frame)
        end
        general = general:gsub("  frozen: .-\n", ""):gsub("  %a+_frame: .-\n", "")
            .. ("  first_frame: %d\n  last_frame: %d\n  frozen: true\n"):format(frames[1], frames[2])
    end
    return general, table.concat(scene) .. materials_section(writer, settings)
end

---@param publication brine.Publication
---@return string
return function(publication)
    local writer = { publication = publication, references = {}, inline = {}, taken = {}, counts = {} }
    local entries, settings, params, outputs = {}, {}, {}, {}
    local is_input = {} -- as a camera may be, whether or not it is the scene's
    for _, entry in ipairs(publication.entries) do
        for _, link in ipairs(entry.links) do
            is_input[core.key_of(link.node)] = true
        end
    end
    for _, entry in ipairs(publication.entries) do
        if publication.applied[entry.key] then
            settings[entry.arguments.output and "materials." .. entry.arguments.output or entry.type] = entry
        end
        if is_input[entry.key] or not publication.applied[entry.key] then
            entries[#entries + 1] = entry
        end
    end
    name_nodes(writer, entries)
    for index, name in ipairs(names.of(publication.params)) do
        local default = core.describe(publication.params[name]).value
        params[index] = { key = spell_key(name), value = spell(writer, default) }
    end
    for index, output in ipairs(publication.outputs) do
        outputs[index] = { key = spell_key(output.name), value = spell(writer, output.node) }
    end
    local bodies = { block(params, "  "), nodes_section(writer, entries), block(outputs, "  "),
                     settings_sections(writer, settings) }
    local parts = { ("brine: %d\n"):format(version) }
    for index, title in ipairs { "params", "nodes", "outputs", "settings", "scene" } do
        parts[#parts + 1] = bodies[index] ~= "" and title .. ":\n" .. bodies[index] or nil
    end
    return table.concat(parts, "\n")
end
