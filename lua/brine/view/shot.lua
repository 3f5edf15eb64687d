-- The shot that this state shows: its nodes, by the ids that the page knows them by, and facts about them.
local core = require "brine.core"
local names = require "brine.names"
local native = require "brine.view.native"
local outline = require "brine.outline"
local session = require "brine.inspect.session"
local tree = require "brine.inspect.tree"
local types = require "brine.types"
local views = require "brine.inspect.views"

---What a viewer was started on.
---@class brine.Subject
---@field path string? Of the graph. The prompt may have none open.
---@field set table<string, string> The overrides that a page starts with.
---@field frames number[]? The first and the last to show.
---@field frame number? To start on.
---@field guest { path: string, text: string }? A YAML graph, whose output the prompt has sent.

local shot = {
    ---@type brine.Output[]
    outputs = {},
    ---@type brine.Entry[] Each after its inputs.
    entries = {},
    ---@type brine.Node? What the prompt has sent.
    guest = nil,
}

local FAR = 1e6 -- metres

---@type table<string, brine.Entry>
local by_id = {}

---@param node brine.Node
---@return string # The same for equal nodes, in any shot.
function shot.id_of(node)
    return ("%016x%016x"):format(("jj"):unpack(core.key_of(node)))
end

---@param node brine.Node
---@return brine.Entry
function shot.entry(node)
    return by_id[shot.id_of(node)]
end

---@param id any
---@return brine.Node
function shot.node(id)
    return (by_id[id] or error("the graph no longer has this node", 0)).node
end

---@param id string
---@return brine.Output # The shot's own, if the node is one.
function shot.as_output(id)
    local entry = shot.entry(shot.node(id))
    for _, output in ipairs(shot.outputs) do
        if shot.id_of(output.node) == id then
            return output
        end
    end
    return { name = tree.name_of(entry) or entry.type, node = entry.node }
end

---@param guest { path: string, text: string }
---@param overrides table<string, string>
---@return brine.Node
local function load_guest(guest, overrides)
    local of_params = {}
    for name in pairs(session.opened.params) do
        of_params[name] = overrides[name]
    end
    local ok, opened = pcall(session.load, guest.path, of_params, guest.text)
    return (ok and opened or session.load(guest.path, {}, guest.text)).outputs[1].node
end

---@param subject brine.Subject
---@param overrides table<string, string>
function shot.open(subject, overrides)
    local guest = subject.guest --[[@as { path: string, text: string }]]
    local opened = session.open(subject.path or guest.path, overrides, not subject.path and guest.text or nil)
    local roots = {}
    for index, output in ipairs(opened.outputs) do
        roots[index] = output.node
    end
    for _, label in ipairs(names.of(opened.labels)) do
        table.move(opened.labels[label], 1, #opened.labels[label], #roots + 1, roots)
    end
    shot.guest = subject.path and guest and load_guest(guest, overrides) or nil
    roots[#roots + 1] = shot.guest
    shot.outputs, shot.entries = opened.outputs, outline.entries(roots)
    for _, entry in ipairs(shot.entries) do
        by_id[shot.id_of(entry.node)] = entry
    end
end

---@param what brine.Node|brine.Output[]
---@param settings brine.Node[]? In place of the shot's own.
---@return brine.Scene
function shot.scene(what, settings)
    local outputs = core.type_of(what) and { { name = "node", node = what } } or what
    return native.scene(session.opened.graph, outputs, settings or {})
end

---@class brine.Facts
---@field kind "scalar"|"surface"|"density"|"vec3"|"geometry"|"other" The last cannot be looked at alone.
---@field is_animated boolean
---@field has_solvers boolean
---@field channels string[]? These two are found when they are first asked for.
---@field bounds brine.Box? Of a node that is not animated.

---@type table<string, brine.Facts>
local known = {}

---@param node brine.Node
---@return brine.Facts
local function find_facts(node)
    local scene <close> = shot.scene(node)
    local kind, is_animated = scene:kind()
    return { kind = kind, is_animated = is_animated, has_solvers = #scene:solvers() > 0 }
end

---@param node brine.Node
---@return brine.Facts
function shot.facts(node)
    local key, gives = core.key_of(node), types.by_name[core.type_of(node)].type
    known[key] = known[key] or (gives == "waves" or gives == "settings") and
        { kind = "other", is_animated = false, has_solvers = false } or find_facts(node)
    return known[key]
end

---@param node brine.Node
---@param name string
---@return brine.Node? # Nil if the node is no field, or lacks the channel.
function shot.channel(node, name)
    local channel = core.constructors.channel { input = node, name = name }
    return shot.facts(node).kind ~= "geometry" and pcall(shot.facts, channel) and channel or nil
end

---@param node brine.Node
---@return string[]
function shot.channels(node)
    local facts = shot.facts(node)
    if facts.channels then
        return facts.channels
    end
    local found, tried = {}, { velocity = true, whitecaps = true, roughness = true, displacement = true,
                               color = true }
    for _, entry in ipairs(shot.entries) do
        local given = entry.type == "with_channel" and entry.arguments.name or entry.arguments.attributes
        for name in (type(given) == "table" and table.concat(given, " ") or tostring(given or ""))
            :gsub(":%w+", ""):gmatch "[%w_]+" do
            tried[name] = true
        end
    end
    for _, name in ipairs(names.of(tried)) do
        found[#found + 1] = shot.channel(node, name) and name or nil
    end
    facts.channels = found
    return found
end

---The engine takes far longer to find the top of an ocean than to see that it has no end.
---@param view brine.View
---@return boolean
local function reaches_far(view)
    for _, side in ipairs { { FAR, 0 }, { -FAR, 0 }, { 0, FAR }, { 0, -FAR } } do
        local below = view:sample({ side[1], -FAR / 100, side[2] }, 0)
        if below < 0 and view:sample({ side[1], FAR / 100, side[2] }, 0) > 0 then
            return true
        end
    end
    return false
end

---At the session's moment.
---@param node brine.Node
---@return brine.Box? # Nil if there is nothing. Open sides are infinite, and so may all an endless one's be.
function shot.bounds(node)
    local facts, huge = shot.facts(node), math.huge
    local box = facts.bounds or facts.kind == "surface" and reaches_far(views.of(node)) and
        { { -huge, -huge, -huge }, { huge, huge, huge } } or views.bounds(views.of(node))
    facts.bounds = not facts.is_animated and box or nil
    return box
end

---@param box brine.Box
---@return boolean # Whether it goes on for ever sideways.
function shot.is_endless(box)
    return box[2][1] - box[1][1] + box[2][3] - box[1][3] == math.huge
end

---@param box brine.Box?
---@param other brine.Box?
---@return brine.Box?
function shot.hull(box, other)
    if not (box and other) then
        return box or other
    end
    local low, high = {}, {}
    for axis = 1, 3 do
        low[axis] = math.min(box[1][axis], other[1][axis])
        high[axis] = math.max(box[2][axis], other[2][axis])
    end
    return { low, high }
end

---@param box brine.Box
---@param limit brine.Box
---@return brine.Box # With its open sides where the limit's are, or as far out as the limit is wide.
function shot.closed(box, limit)
    local low, high = { table.unpack(box[1]) }, { table.unpack(box[2]) }
    for axis = 1, 3 do
        local half = (limit[2][axis] - limit[1][axis]) / 2
        low[axis] = low[axis] > -math.huge and low[axis] or math.min(limit[1][axis], high[axis] - half)
        high[axis] = high[axis] < math.huge and high[axis] or math.max(limit[2][axis], low[axis] + half)
    end
    return { low, high }
end

---@param box brine.Box
---@return number
function shot.longest_side(box)
    return math.max(box[2][1] - box[1][1], box[2][2] - box[1][2], box[2][3] - box[1][3], 1e-6)
end

return shot
