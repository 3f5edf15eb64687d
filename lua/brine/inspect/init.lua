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
for _, name in ipairs { "explain", "profile", "spreadsheet", "slice", "plot", "show", "step" } do
    inspect[name] = require("brine.inspect." .. name)
end
for name, action in pairs((require "brine.inspect.control")) do
    inspect[name] = action
end

core.node_metatable.__tostring = tree.spell

arguments.declare("help([topic])",
    "Describes a node type or a function, given by name or itself, with its parameters, units and defaults.",
    "help \"ocean\"")

---@param topic any
---@return brine.Type[] # A name may be both a function's and a node type's.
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
    if #found == 0 then
        names.reject("help: nothing is known of", name or text.value(topic), known, "help() lists the topics")
    end
    return found
end

---@param topic any
---@return string
function inspect.help(topic)
    local help, pages = require "brine.reference.help", {}
    if topic == nil then
        return help.summary(arguments.topics) .. "\n\nhelp \"nodes\" lists the node types, and help \"NAME\" "
            .. "describes one or a function."
    elseif topic == "nodes" or topic == b then
        local all = { table.unpack(types.all) }
        for _, catalogue in ipairs { define.types, session.opened.definitions } do
            for _, name in ipairs(names.of(catalogue)) do
                all[#all + 1] = catalogue[name]
            end
        end
        return help.summary(all)
    end
    for index, entry in ipairs(topics_for(topic)) do
        pages[index] = help.page(entry)
    end
    return table.concat(pages, "\n\n")
end

return inspect
