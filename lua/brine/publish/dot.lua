-- A graph as a diagram for Graphviz, coloured by the kind of data that each node holds.
local core = require "brine.core"
local names = require "brine.names"
local text = require "brine.inspect.text"
local types = require "brine.types"

local kinds = {
    { name = "Procedural data", color = "#f4b6a6" },
    { name = "Voxel data", color = "#a9d8b0" },
    { name = "Geometry data", color = "#a8c8ee" },
    { name = "Operations", color = "#e4e4e4" },
}

---Graphviz reads backslashes and entities within quotes.
---@param lines string[]
---@return string
local function quoted(lines)
    local escaped = {}
    for line in (table.concat(lines, "\n") .. "\n"):gmatch "(.-)\r?\n" do
        escaped[#escaped + 1] = text.shorten(text.clean(line), 200):gsub('[\\"]', "\\%0"):gsub("&", "&amp;")
    end
    return '"' .. table.concat(escaped, "\\n", 1, math.min(#escaped, 12)) .. '"'
end

---@param node_type brine.Type
---@return string
local function color_of(node_type)
    local first = node_type.inputs[1]
    local is_source = not first or first.optional or node_type.type == "waves" or node_type.family == "Ocean"
    return kinds[node_type.type == "geometry" and 3 or node_type.voxels and 2 or is_source and 1 or 4].color
end

---@param entry brine.Entry
---@param publication brine.Publication
---@return string
local function look_of(entry, publication)
    if entry.type == "param" then
        local title = ("%s = %s"):format(entry.arguments.name, text.value(entry.value))
        return ('label=%s, shape=ellipse, style=solid, fontsize=10, height=0.3'):format(quoted { title })
    end
    local node_type, lines = types.by_name[entry.type], {}
    local name = entry.label or publication.names[entry.key]
    lines[1] = name ~= entry.type and name or nil
    lines[#lines + 1] = entry.type
    lines[#lines + 1] = type(entry.arguments.path) == "string" and entry.arguments.path:match "[^/]*$" or
        entry.arguments.name and tostring(entry.arguments.name) or nil
    return ('label=%s, fillcolor="%s"'):format(quoted(lines), color_of(node_type))
end

---@class brine.Diagram
---@field lines string[]
---@field sources table<string, table<string, boolean>> By key: the drawn nodes that stand for it.

---@param diagram brine.Diagram
---@param node brine.Node
---@param target string
---@param title string?
local function connect(diagram, node, target, title)
    local style = title and ("label=%s"):format(quoted { " " .. title .. " " }) or ""
    for _, source in ipairs(names.of(diagram.sources[core.key_of(node)])) do
        local line = ("    %s -> %s [%s%s]"):format(source, target,
            source:find "^p" and "style=dashed " or "", style)
        diagram.lines[#diagram.lines + 1] = line ~= diagram.lines[#diagram.lines] and line or nil
    end
end

---Arithmetic on numbers is left out: a param leads straight to the nodes that it sets.
---@param diagram brine.Diagram
---@param entry brine.Entry
---@param number integer
---@param publication brine.Publication
local function add_node(diagram, entry, number, publication)
    local node_type, sources = types.by_name[entry.type], {}
    diagram.sources[entry.key] = sources
    if entry.value and entry.type ~= "param" or node_type.type == "settings" then
        for _, link in ipairs(entry.links) do
            for source in pairs(diagram.sources[core.key_of(link.node)]) do
                sources[source] = true
            end
        end
        return
    end
    local id = (entry.value and "p" or "n") .. number
    sources[id] = true
    table.insert(diagram.lines, ("    %s [%s]"):format(id, look_of(entry, publication)))
    for _, link in ipairs(entry.links) do
        local is_plain = link.slot == node_type.inputs[1] and #node_type.inputs == 1
        connect(diagram, link.node, id, not is_plain and link.slot.name or nil)
    end
end

---@return string
local function legend()
    local cells = {}
    for index, kind in ipairs(kinds) do
        cells[index] = ('<td bgcolor="%s">%s</td>'):format(kind.color, kind.name)
    end
    return ('    label=<<table border="0" cellspacing="8" cellpadding="4"><tr>%s</tr></table>>')
        :format(table.concat(cells))
end

---@param publication brine.Publication
---@return string
return function(publication)
    local diagram = { sources = {}, lines = {
        "digraph brine {",
        '    graph [rankdir=LR, fontname="sans-serif", fontsize=11, pad=0.2]',
        '    node [shape=box, style="filled,rounded", color="#555555", fontname="sans-serif", fontsize=12]',
        '    edge [color="#555555", arrowsize=0.7, fontname="sans-serif", fontsize=9]',
        legend(),
    } }
    for number, entry in ipairs(publication.entries) do
        add_node(diagram, entry, number, publication)
    end
    for number, output in ipairs(publication.outputs) do
        table.insert(diagram.lines,
            ("    output%d [label=%s, style=bold]"):format(number, quoted { output.name }))
        connect(diagram, output.node, "output" .. number)
    end
    return table.concat(diagram.lines, "\n") .. "\n}\n"
end
