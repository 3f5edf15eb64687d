-- Descriptors as text for a terminal.
local text = require "brine.inspect.text"

local help = {}

---@param slot brine.Slot
---@return string # As "number", or "a | b".
function help.kind(slot)
    return slot.choices and table.concat(slot.choices, " | ") or slot.words and "text or list" or
        slot.keyable and "keyable " .. slot.type or slot.type
end

---Limits that only keep numbers finite are not worth reading.
---@param slot brine.Slot
---@return string?
function help.limits(slot)
    local minimum = slot.minimum and
        (slot.minimum == 0 or math.abs(math.log(math.abs(slot.minimum or 1), 10)) < 3.5)
    if slot.maximum and slot.maximum <= 1e4 then
        return slot.minimum and ("from %g to %g"):format(slot.minimum, slot.maximum) or
            ("at most %g"):format(slot.maximum)
    end
    return slot.above and "above 0" or minimum and ("at least %g"):format(slot.minimum) or nil
end

---@param slot brine.Slot
---@return string?
function help.default(slot)
    local value = slot.default
    return type(value) == "number" and ("%g"):format(value) or value ~= nil and text.value(value) or nil
end

---@param slots brine.Slot[]
---@param indent string
---@param lines string[]
---@param width number?
local function add_slots(slots, indent, lines, width)
    for _, slot in ipairs(slots) do
        local default, limits = help.default(slot), help.limits(slot)
        lines[#lines + 1] = ("%s%s: %s%s%s%s"):format(indent, slot.name, help.kind(slot),
            slot.unit and " (" .. slot.unit .. ")" or "",
            slot.repeats and ", ..." or default and " = " .. default or slot.optional and ", optional" or
            ", required", limits and ", " .. limits or "")
        lines[#lines + 1] = slot.doc ~= "" and text.wrap(slot.doc, indent .. "    ", width) or nil
        add_slots(slot.columns or {}, indent .. "    ", lines, width)
    end
end

---@param topic brine.Type
---@param width number? In columns.
---@return string
function help.page(topic, width)
    local lines = { topic.usage or ("b." .. topic.name), text.wrap(topic.doc, "  ", width) }
    lines[3] = #topic.inputs + #topic.parameters > 0 and "" or nil
    add_slots(topic.inputs, "  ", lines, width)
    add_slots(topic.parameters, "  ", lines, width)
    for _, output in ipairs(topic.outputs) do
        lines[#lines + 1] = ("  .%s gives a %s\n%s"):format(output.name, output.type,
            text.wrap(output.doc, "      ", width))
    end
    lines[#lines + 1] = topic.example ~= "" and "\nFor example:\n" .. text.wrap(topic.example, "  ", width)
        or nil
    return table.concat(lines, "\n")
end

---A line for each, under their families.
---@param topics brine.Type[]
---@return string
function help.summary(topics)
    local lines, family = {}, nil
    for _, topic in ipairs(topics) do
        lines[#lines + 1], family = topic.family ~= family and topic.family or nil, topic.family
        lines[#lines + 1] = ("  %-15s %s"):format(topic.name, topic.doc:match "^(.-%.) " or topic.doc)
    end
    return table.concat(lines, "\n")
end

return help
