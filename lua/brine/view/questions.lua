-- The page's questions about a node, which the prompt's functions answer.
local help = require "brine.reference.help"
local inspect = require "brine.inspect"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local solvers = require "brine.view.solvers"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local types = require "brine.types"
local views = require "brine.inspect.views"

local questions = {}

local MOST_REASONS, MOST_INPUTS = 300, 24
local LINEAGE = 6 -- levels
local ROWS = 50

---@param reason brine.Explanation
---@param depth integer
---@param rows table[]
---@return table[]
local function flatten(reason, depth, rows)
    rows[#rows + 1] = { depth = depth, name = reason.name, input = reason.input, value = reason.value,
                        note = reason.skipped or reason.repeated and "as above" or nil, adds = reason.adds,
                        place = text.place(reason --[[@as any]]),
                        node = reason.node and shot.id_of(reason.node) }
    local left_out = 0
    for index, input in ipairs(reason) do
        if #rows < MOST_REASONS and (index <= MOST_INPUTS or not input.skipped) then
            flatten(input, depth + 1, rows)
        else
            left_out = left_out + 1
        end
    end
    rows[#rows + 1] = left_out > 0 and { depth = depth + 1, name = ("… %d more"):format(left_out) } or nil
    return rows
end

---What geometry is made from, in the form of an explanation.
---@param link { slot: brine.Slot?, node: brine.Node }
---@param depth integer Levels left.
---@param seen table<string, boolean>
---@return brine.Explanation
local function lineage(link, depth, seen)
    local entry = shot.entry(link.node)
    local found = { name = tree.title_of(entry), node = entry.node, input = link.slot and link.slot.name,
                    file = entry.file, line = entry.line, repeated = seen[entry.key] }
    seen[entry.key] = seen[entry.key] or depth > 1 or nil
    for _, input in ipairs(depth > 1 and not found.repeated and entry.links or {}) do
        found[#found + 1] = not shot.entry(input.node).value and lineage(input, depth - 1, seen) or nil
    end
    return found
end

---The page picks on a mesh, which is only near the surface.
---@param node brine.Node
---@param eye brine.Triple
---@param picked brine.Triple
---@return brine.Triple
local function onto_surface(node, eye, picked)
    local way, hit = { picked[1] - eye[1], picked[2] - eye[2], picked[3] - eye[3] }, {}
    local length = math.sqrt(way[1] ^ 2 + way[2] ^ 2 + way[3] ^ 2)
    local distance = views.of(node, { true_distance = true }):raycast(eye, way, 1.1 * length, 0)
    for axis = 1, 3 do
        hit[axis] = eye[axis] + way[axis] * distance / length
    end
    return math.abs(distance - length) < 0.1 * length and hit or picked
end

---@param node brine.Node
---@param position brine.Triple
---@return brine.Triple
local function normal_at(node, position)
    local x, y, z = table.unpack(inspect.gradient(node, position))
    local length = math.max(math.sqrt(x ^ 2 + y ^ 2 + z ^ 2), 1e-30)
    return { x / length, y / length, z / length }
end

---@param node brine.Node
---@param position brine.Triple
---@return table
local function probe_geometry(node, position)
    local scene <close> = shot.scene(node)
    local point, values = scene:nearest(session.time(), position), {}
    local row = inspect.spreadsheet(node, { first = point, rows = 1 })[1] or {}
    for index, attribute in ipairs(views.of(node):geometry().attributes) do
        values[index] = { name = attribute.name, value = row[attribute.name] }
    end
    table.insert(values, 1, { name = "point", value = point })
    return { position = row.position or position, values = values, isGeometry = true,
             reasons = flatten(lineage({ node = node }, LINEAGE, {}), 0, {}) }
end

---@param request { node: string, position: brine.Triple, eye: brine.Triple? }
---@return table
function questions.probe(request)
    local node, position = shot.node(request.node), request.position
    local kind = shot.facts(node).kind
    if kind == "geometry" then
        return probe_geometry(node, position)
    end
    position = request.eye and onto_surface(node, request.eye, position) or position
    local values = { { name = "position", value = position },
                     { name = "value", value = inspect.sample(node, position) } }
    if kind == "surface" then
        values[#values + 1] = { name = "normal", value = normal_at(node, position) }
    elseif kind ~= "vec3" then
        values[#values + 1] = { name = "gradient", value = inspect.gradient(node, position) }
    end
    for _, name in ipairs(shot.channels(node)) do
        values[#values + 1] = { name = name, value = inspect.sample(shot.channel(node, name), position) }
    end
    return { position = position, values = values, reasons = flatten(inspect.explain(node, position), 0, {}) }
end

---Each node's share of the outputs' time for a sample, and the bytes that it holds.
---@return table
function questions.costs()
    local by_id, listed = {}, {}
    for _, output in ipairs(shot.outputs) do
        local ok, costs = pcall(function()
            return solvers.is_ready(output.node) and inspect.profile(output.node, { count = 32768 }) or {}
        end)
        for _, cost in ipairs(ok and costs or {}) do
            local id = cost.node and shot.id_of(cost.node)
            if id and not by_id[id] then
                by_id[id] = { node = id, bytes = cost.bytes,
                              nanoseconds = cost.samples and 1e9 * cost.seconds / costs.count }
                listed[#listed + 1] = by_id[id]
            end
        end
    end
    return { costs = listed }
end

---@param request { node: string, first: integer, sort: string?, descending: boolean? }
---@return table
function questions.table(request)
    local node = shot.node(request.node)
    if shot.facts(node).kind ~= "geometry" then
        error("This node has no points. Select points or a mesh, or click on a field for its values.", 0)
    end
    local found = inspect.spreadsheet(node, { first = request.first, rows = ROWS, sort = request.sort,
                                              descending = request.descending })
    local geometry, columns, rows = views.of(node):geometry(), {}, {}
    for index, row in ipairs(found) do
        rows[index] = { found.points[index] }
        for column, attribute in ipairs(geometry.attributes) do
            columns[column], rows[index][column + 1] = attribute.name, row[attribute.name]
        end
    end
    return { columns = columns, rows = rows, total = geometry.points, page = ROWS }
end

---@param request { node: string }
---@return table
function questions.help(request)
    local entry = shot.entry(shot.node(request.node))
    local ok, facts = pcall(shot.facts, entry.node)
    return { call = tree.spell(entry.node), help = help.page(types.by_name[entry.type], math.huge),
             kind = ok and facts.kind or "other" }
end

return questions
