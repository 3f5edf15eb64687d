-- Nodes made ready for sampling, and where to look at them. The last few stay ready.
local core = require "brine.core"
local names = require "brine.names"
local native = require "brine.native"
local session = require "brine.inspect.session"

local views = {}

local most_kept = 4
---@type { key: string, view: brine.View }[] The latest first.
local kept = {}

---@alias brine.Box brine.Triple[] The lowest corner, and then the highest.
---@alias brine.Wish { gradient: boolean?, true_distance: boolean?, time: number?, camera: brine.Node? }

---@param node brine.Node
---@param wish brine.Wish?
---@return brine.View
function views.of(node, wish)
    wish = wish or {}
    local nodes, time = { node }, wish.time or session.time()
    for _, name in ipairs(names.of(session.opened.settings)) do
        nodes[#nodes + 1] = session.opened.settings[name]
    end
    nodes[#nodes + 1] = wish.camera
    local key = ("dBB"):pack(time, wish.gradient and 1 or 0, wish.true_distance and 1 or 0)
    for _, part in ipairs(nodes) do
        key = key .. core.key_of(part)
    end
    if native.files_changed() then
        kept = {}
        collectgarbage()
    end
    for index, entry in ipairs(kept) do
        if entry.key == key then
            table.insert(kept, 1, table.remove(kept, index))
            return entry.view
        end
    end
    if #kept == most_kept then
        table.remove(kept).view:close()
    end
    local view = native.view(nodes, time, wish.gradient, wish.true_distance, session.opened.path,
        session.opened.graph)
    table.insert(kept, 1, { key = key, view = view })
    return view
end

---@param caller string
---@param node brine.Node
---@param wish brine.Wish?
---@return brine.View
function views.of_field(caller, node, wish)
    local view = views.of(node, wish)
    if view:kind() == "geometry" then
        core.fail(caller .. ": this is geometry, not a field; try spreadsheet, statistics or show")
    end
    return view
end

---@param view brine.View
---@param width number?
---@return brine.Box? # Nil if there is nothing. Open sides are infinite.
function views.bounds(view, width)
    local low, high = {}, {}
    if view:kind() == "geometry" then
        local positions = view:attribute(view:geometry().attributes[1].name)
        for axis, name in ipairs { "x", "y", "z" } do
            local summary = positions:component(name):summary()
            low[axis], high[axis] = summary.min, summary.max
        end
    else
        low, high = view:bounds(width or 0)
    end
    return low[1] <= high[1] and { low, high } or nil
end

---@param value any
---@return any # With params replaced by their values.
function views.plain(value)
    if type(value) == "table" then
        local copy = {}
        for key, item in pairs(value) do
            copy[key] = views.plain(item)
        end
        return copy
    end
    return core.type_of(value) and core.describe(value).value or value
end

---@param camera brine.Camera
---@return brine.Triple # What it has in focus.
function views.target(camera)
    local target = {}
    for axis = 1, 3 do
        target[axis] = camera.position[axis] + camera.focus * camera.forward[axis]
    end
    return target
end

---A box worth looking at: the node's bounds, with open sides closed around what the camera sees.
---@param view brine.View
---@return brine.Box
function views.subject(view)
    local huge = math.huge
    local low, high = table.unpack(views.bounds(view) or { { -huge, -huge, -huge }, { huge, huge, huge } })
    local camera = view:camera(16 / 9)
    local target, reach = views.target(camera), camera.frames and 5 or camera.focus
    local longest = 1e-3
    for axis = 1, 3 do
        if low[axis] == -huge then
            low[axis] = math.min(target[axis], high[axis]) - reach
        end
        if high[axis] == huge then
            high[axis] = math.max(target[axis], low[axis]) + reach
        end
        longest = math.max(longest, high[axis] - low[axis])
    end
    for axis = 1, 3 do
        low[axis], high[axis] = low[axis] - longest / 25, high[axis] + longest / 25
    end
    return { low, high }
end

---The centres of about `count` cells that fill a box, and the volume of one.
---@param box brine.Box
---@param count integer
---@param width number
---@return brine.Lattice
---@return number
function views.lattice(box, count, width)
    local lattice = { origin = {}, steps = {}, counts = {}, width = width }
    local order, sides, cell = { 1, 2, 3 }, {}, 1
    for axis = 1, 3 do
        sides[axis] = box[2][axis] - box[1][axis]
    end
    ---@param left integer
    ---@param right integer
    ---@return boolean
    table.sort(order, function(left, right)
        return sides[left] < sides[right]
    end)
    for place, axis in ipairs(order) do -- the shortest side first, since it cannot have under one cell
        local room = 1
        for later = place, 3 do
            room = room * sides[order[later]]
        end
        local cells = room > 0 and math.floor(sides[axis] * (count / room) ^ (1 / (4 - place)) + 0.5) or 1
        cells = math.max(cells, 1)
        lattice.counts[axis], lattice.steps[axis] = cells, { 0, 0, 0 }
        lattice.steps[axis][axis] = sides[axis] / cells
        lattice.origin[axis] = box[1][axis] + sides[axis] / cells / 2
        count, cell = math.max(count // cells, 1), cell * sides[axis] / cells
    end
    return lattice, cell
end

return views
