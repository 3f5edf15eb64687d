-- What `require "brine.inspect"` gives. At the prompt and under `brine run`, these are globals too.
local b = require "brine"
local core = require "brine.core"
local define = require "brine.define"
local names = require "brine.names"
local types = require "brine.types"

local arguments = require "brine.inspect.arguments"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"

---@type table<string, function>
local inspect = {}

-- The reference lists the functions in the order that their modules are loaded.
for name, query in pairs((require "brine.inspect.queries")) do
    inspect[name] = query
end
local tree = require "brine.inspect.tree"
inspect.tree = tree.tree
for _, name in ipairs { "explain", "profile", "spreadsheet", "slice", "plot", "show", "view", "step" } do
    inspect[name] = require("brine.inspect." .. name)
end
for name, action in pairs((require "brine.inspect.control")) do
    inspect[name] = action
end

core.node_metatable.__tostring = tree.spell

arguments.declare("help([topic])",
    "Describes a node type or a function, given by name or itself, with its parameters, units and defaults. "
    .. "Given other words, it lists those that speak of them all.",
    "help \"ocean\"")

---@param slots brine.Slot[]
---@return string
local function prose_of(slots)
    local parts = {}
    for index, slot in ipairs(slots) do
        parts[index] = ("%s %s %s"):format(slot.name, slot.doc, table.concat(slot.choices or {}, " "))
    end
    return table.concat(parts, " ")
end

---@param topics brine.Type[]
---@param words string
---@return brine.Type[] # Those that have them in their names come first, and then those in their own docs.
local function search(topics, words)
    local groups = { {}, {}, {} }
    local headings = { "In the name", "In the description", "In the arguments or outputs" }
    for _, topic in ipairs(topics) do
        local places = { topic.name, topic.name .. " " .. topic.doc }
        places[3] = table.concat({ places[2], prose_of(topic.inputs), prose_of(topic.parameters),
                                   prose_of(topic.outputs) }, " ")
        for rank, place in ipairs(places) do
            local has_all = words:find "%S" ~= nil
            for word in words:lower():gmatch "%S+" do
                has_all = has_all and place:lower():find(word, 1, true) ~= nil
            end
            if has_all then
                table.insert(groups[rank], { name = topic.name, doc = topic.doc, family = headings[rank] })
                break
            end
        end
    end
    table.move(groups[3], 1, #groups[3], #groups[2] + 1, groups[2])
    return table.move(groups[2], 1, #groups[2], #groups[1] + 1, groups[1])
end

---@return brine.Type[]
local function node_types()
    local all = { table.unpack(types.all) }
    for _, catalogue in ipairs { define.types, session.opened.definitions } do
        for _, name in ipairs(names.of(catalogue)) do
            all[#all + 1] = catalogue[name]
        end
    end
    return all
end

---@param topic any
---@return brine.Type[] # A name may be both a function's and a node type's.
---@return string[] # All the names.
local function topics_for(topic)
    local name = core.type_of(topic) or type(topic) == "string" and topic:gsub("^b%.", "")
    local found, known = {}, {}
    for _, entry in ipairs(arguments.topics) do
        found[#found + 1] = (topic == entry.name or topic == inspect[entry.name]) and entry or nil
        known[#known + 1] = entry.name
    end
    for _, catalogue in ipairs { types.by_name, define.types, session.opened.definitions } do
        for _, type_name in ipairs(names.of(catalogue)) do
            local is_it = name == type_name or topic == rawget(b, type_name)
            found[#found + 1], known[#known + 1] = is_it and catalogue[type_name] or nil, type_name
        end
    end
    return found, known
end

---@param topic any
---@return string
function inspect.help(topic)
    local help, pages = require "brine.reference.help", {}
    if topic == nil then
        return help.summary(arguments.topics) .. "\n\nhelp \"nodes\" lists the node types, and help \"NAME\" "
            .. "describes one or a function. help \"WORD\" searches."
    elseif topic == "nodes" or topic == b then
        return help.summary(node_types())
    end
    local found, known = topics_for(topic)
    if #found == 0 then
        local all = node_types()
        found = type(topic) == "string" and
            search(table.move(arguments.topics, 1, #arguments.topics, #all + 1, all), topic) or {}
        return #found > 0 and help.summary(found) or names.reject("help: nothing is known of",
            type(topic) == "string" and topic or text.value(topic), known, "help() lists the topics")
    end
    for index, entry in ipairs(found) do
        pages[index] = help.page(entry)
    end
    return table.concat(pages, "\n\n")
end

return inspect
