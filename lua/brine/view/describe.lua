-- What the page's panels show of a shot: its params, and its graph.
local core = require "brine.core"
local outline = require "brine.outline"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local types = require "brine.types"
local views = require "brine.inspect.views"

local USUAL_FRAMES = 48 -- as for brine sim

---@return table<string, { slot: brine.Slot, owner: string }> # By param: the first argument that it is.
local function uses_of_params()
    local uses, roots = {}, {}
    for _, node in pairs(session.opened.settings) do
        roots[#roots + 1] = node
    end
    for _, entries in ipairs { shot.entries, outline.entries(roots) } do
        for _, entry in ipairs(entries) do
            for _, link in ipairs(not entry.value and entry.links or {}) do
                local name = core.type_of(link.node) == "param" and core.describe(link.node).arguments.name
                local slot = types.find(types.by_name[entry.type].parameters, link.slot.name) or link.slot
                if name and not uses[name] and (slot.unit or slot.minimum or slot.above or slot.maximum) then
                    uses[name] = { slot = slot, owner = entry.type }
                end
            end
        end
    end
    return uses
end

---@return table[]
local function params()
    local listed, uses = {}, uses_of_params()
    for index, declared in ipairs(session.opened.declared) do
        local hints, use = declared.hints or {}, uses[declared.name]
        local slot = use and use.slot or {}
        listed[index] = {
            name = declared.name, kind = declared.kind, value = declared.value, default = declared.default,
            unit = hints.unit or slot.unit, min = hints.min, max = hints.max, choices = hints.choices,
            lowest = slot.minimum, above = slot.above, highest = slot.maximum,
            isWhole = slot.type == "integer",
            doc = hints.doc or use and ("%s's %s. %s"):format(use.owner, slot.name, slot.doc),
        }
    end
    return listed
end

---Arithmetic on numbers is left out: a param leads straight to the nodes that it sets.
---@return table[]
local function nodes()
    local listed, sources = {}, {}
    for _, entry in ipairs(shot.entries) do
        local id, inputs, seen = shot.id_of(entry.node), {}, {}
        for _, link in ipairs(entry.links) do
            for _, source in ipairs(sources[core.key_of(link.node)]) do
                inputs[#inputs + 1] = not seen[source.node] and { node = source.node, name = link.slot.name }
                    or nil
                seen[source.node] = true
            end
        end
        if entry.value and entry.type ~= "param" then
            sources[entry.key] = inputs
        else
            sources[entry.key] = { { node = id } }
            listed[#listed + 1] = { id = id, type = entry.type, name = tree.name_of(entry), inputs = inputs,
                                    title = tree.title_of(entry), place = text.place(entry),
                                    family = types.by_name[entry.type].family }
        end
    end
    return listed
end

---@return table
return function()
    local timing, outputs = session.opened.settings.settings, {}
    local given = views.plain(timing and core.describe(timing).arguments or {})
    for index, output in ipairs(shot.outputs) do
        outputs[index] = { name = output.name, node = shot.id_of(output.node) }
    end
    local first = math.ceil(given.first_frame or 1)
    return { path = session.opened.path, fps = given.fps or 24, first = first,
             last = math.max(math.floor(given.last_frame or first + USUAL_FRAMES - 1), first),
             outputs = outputs, params = params(), nodes = nodes(),
             guest = shot.guest and shot.id_of(shot.guest) }
end
