-- Descriptors as a page of the manual.
local help = require "brine.reference.help"
local text = require "brine.inspect.text"

---Code within backquotes stays so.
---@param content string
---@return string
local function prose(content)
    ---@param plain string
    ---@param code string
    ---@return string
    return (content:gsub("([^`]*)(`?[^`]*`?)", function(plain, code)
        return plain:gsub("[\\*<[|]", "\\%0") .. code:gsub("|", "\\|")
    end):gsub("\n", " "))
end

---@param slots brine.Slot[]
---@param prefix string
---@param lines string[]
local function add_rows(slots, prefix, lines)
    for _, slot in ipairs(slots) do
        local default, limits = help.default(slot), help.limits(slot)
        lines[#lines + 1] = ("| `%s%s` | %s%s%s%s | %s | %s |"):format(prefix, slot.name,
            help.kind(slot):gsub(" | ", ", "), slot.repeats and ", repeated" or "",
            slot.unit and " (" .. prose(slot.unit) .. ")" or "", limits and ", " .. limits or "",
            default and "`" .. default .. "`" or slot.optional and "" or "required", prose(slot.doc))
        add_rows(slot.columns or {}, prefix .. slot.name .. "[].", lines)
    end
end

---@param topic brine.Type
---@return string
local function section(topic)
    local lines = { "### " .. (topic.usage and topic.name .. "()" or "b." .. topic.name), "" }
    lines[3] = (topic.usage and "`" .. topic.usage .. "`: " or "") .. prose(topic.doc)
    if #topic.inputs + #topic.parameters + #topic.outputs > 0 then
        lines[4] = "\n| Name | Type | Default | Meaning |\n|---|---|---|---|"
    end
    add_rows(topic.inputs, "", lines)
    add_rows(topic.parameters, "", lines)
    for _, output in ipairs(topic.outputs) do
        lines[#lines + 1] = ("| `.%s` | gives a %s | | %s |")
            :format(output.name, output.type, prose(output.doc))
    end
    lines[#lines + 1] = ("\n```lua\n%s\n```"):format(text.wrap(topic.example, "    ", 100):sub(5))
    return table.concat(lines, "\n")
end

---@param topics brine.Type[]
---@return string
return function(topics)
    local contents, body, family = {}, {}, nil
    for _, topic in ipairs(topics) do
        local link = topic.usage and ("[%s()](#%s)"):format(topic.name, topic.name) or
            ("[%s](#b%s)"):format(topic.name, topic.name)
        if topic.family ~= family then
            family = topic.family
            contents[#contents + 1] = "- **" .. prose(family) .. ":**"
            body[#body + 1] = "## " .. prose(family)
        end
        contents[#contents], body[#body + 1] = contents[#contents] .. " " .. link, section(topic)
    end
    return ("# Reference\n\n`brine nodes --markdown` writes this page from the descriptors.\n\n%s\n\n%s")
        :format(table.concat(contents, "\n"), table.concat(body, "\n\n"))
end
