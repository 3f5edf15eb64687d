-- The values that made one sample. They are read from the tape as it runs, so they are the real ones.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local outline = require "brine.outline"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local types = require "brine.types"
local views = require "brine.inspect.views"

local explain_options = arguments.declare("explain(node, point [, options])",
    "The tree of values that made one sample. A branch is skipped where a mask shuts it out, or where its "
    .. "range shows that it cannot change the result. Each entry has a name, value, skipped, position, file "
    .. "and line, and lists its inputs. Those that are geometry or a solver's frames are marked is_data, and "
    .. "where they modify a surface, adds is the change in its value.",
    "explain(b.sphere {} | b.box { center = 5 }, { 0, 0, 0 })",
    { arguments.common.width, arguments.common.true_distance, table.unpack(tree.limits) })

---@class brine.Explanation
---@field name string
---@field node brine.Node? As its author made it.
---@field input string? Its place in the node that uses it.
---@field value number|brine.Triple|nil
---@field skipped "masked out"|"no effect"|"known from its range"|nil
---@field position brine.Triple? Where it was sampled, if it depends on that.
---@field file string?
---@field line integer
---@field repeated boolean? Its inputs are listed where it first appears.
---@field cpu_only boolean? It has no form for a GPU.
---@field is_data boolean? It is geometry or a solver, which the node above reads but does not sample.
---@field adds number? What that data adds to the surface that the node above modifies.
---@field [integer] brine.Explanation

---@class brine.Trace
---@field steps brine.Step[]
---@field by_lowered table<string, brine.Entry>
---@field by_origin table<string, brine.Entry|false>
---@field explained table<integer, boolean>
---@field cpu_only table<string, boolean> By origin: some step of that node has no form for a GPU.

---@alias brine.Edge { step: integer, name: string?, skipped: string? }

---A node may run as several steps. This finds those that its steps take from other nodes.
---@param trace brine.Trace
---@param top integer
---@return brine.Edge[]
local function edges_of(trace, top)
    local own, edges, found, entered = tree.origin_key(trace.steps[top]), {}, {}, {}
    local stack = { { step = top } }
    while #stack > 0 do
        local edge = table.remove(stack)
        local step = trace.steps[edge.step]
        local is_part = edge.step == top or not trace.by_lowered[step.key] and not step.constant and
            (tree.origin_key(step) == own or trace.by_origin[tree.origin_key(step)] == nil)
        if is_part and not entered[edge.step .. tostring(edge.skipped)] then
            entered[edge.step .. tostring(edge.skipped)] = true
            for index = #step.inputs, 1, -1 do
                local input = step.inputs[index]
                local is_used = input.live and trace.steps[input.step].value ~= nil
                local is_noise = trace.steps[input.step].constant and (input.absent or edge.step ~= top)
                local reason = not is_used and (input.gated and "masked out" or "no effect") or nil
                stack[#stack + 1] = not is_noise and {
                    step = input.step,
                    name = edge.step == top and input.name or nil,
                    skipped = edge.skipped or reason,
                } or nil
            end
        elseif not is_part and found[edge.step] then
            found[edge.step].skipped = edge.skipped and found[edge.step].skipped
        elseif not is_part then
            edges[#edges + 1], found[edge.step] = edge, edge
        end
    end
    return edges
end

---@param trace brine.Trace
---@param edge brine.Edge
---@return brine.Explanation
local function entry_for(trace, edge)
    local step = trace.steps[edge.step]
    local author = not step.constant and
        (trace.by_lowered[step.key] or trace.by_origin[tree.origin_key(step)])
    local origin = author or step
    local settled = edge.skipped == "no effect" and step.settled or nil
    return {
        name = author and tree.title_of(author) or step.constant and "constant" or step.type,
        node = author and author.node or nil,
        input = edge.name,
        value = not edge.skipped and step.value or settled,
        skipped = settled and "known from its range" or edge.skipped,
        position = not edge.skipped and step.position or nil,
        file = not step.constant and origin.file or nil,
        line = not step.constant and origin.line or 0,
        repeated = not edge.skipped and trace.explained[edge.step] and #step.inputs > 0 or nil,
        cpu_only = trace.cpu_only[tree.origin_key(step)],
    }
end

---@param node brine.Node
---@return boolean
local function is_solver(node)
    return types.find(types.by_name[core.type_of(node)].parameters, "preroll") ~= nil
end

---@param entry brine.Explanation With its sampled inputs.
---@return number? # Nil unless it modifies one surface, or sets a liquid into its guide.
local function change_of(entry)
    local own, base = core.describe(entry.node), #entry == 1 and entry[1].value
    local modifies = own.arguments.surface or own.type == "channel" and own.arguments.name == "composite"
    return modifies and type(base) == "number" and type(entry.value) == "number" and entry.value - base or nil
end

---The tape has no steps for these.
---@param entry brine.Explanation With its sampled inputs.
local function add_data(entry)
    local listed, data = {}, {}
    for _, input in ipairs(entry) do
        listed[input.node and core.key_of(input.node) or ""] = true
    end
    for _, link in ipairs(outline.entry(entry.node).links) do
        local input = core.describe(link.node)
        if not listed[input.key] and (link.slot.type == "geometry" or is_solver(link.node)) then
            data[#data + 1] = { name = tree.title_of(input), node = link.node, input = link.slot.name,
                                file = input.file, line = input.line, is_data = true }
        end
    end
    if #data == 1 then
        data[1].adds = change_of(entry)
    end
    table.move(data, 1, #data, #entry + 1, entry)
end

---@param trace brine.Trace
---@param root integer
---@return brine.Explanation
local function unfold(trace, root)
    local holder, opened = {}, {}
    local stack = { { parent = holder, edge = { step = root } } }
    while #stack > 0 do
        local task = table.remove(stack)
        local entry = entry_for(trace, task.edge)
        table.insert(task.parent, entry)
        if not entry.skipped and not entry.repeated then
            trace.explained[task.edge.step] = true
            opened[#opened + 1] = entry.node and not is_solver(entry.node) and entry or nil
            local edges = edges_of(trace, task.edge.step)
            for index = #edges, 1, -1 do
                stack[#stack + 1] = { parent = entry, edge = edges[index] }
            end
        end
    end
    for _, entry in ipairs(opened) do
        add_data(entry)
    end
    return holder[1]
end

---Of many inputs, those that were used come first.
---@param entry brine.Explanation
---@param most integer
---@return brine.Explanation[] shown
---@return string? rest
local function choose_inputs(entry, most)
    if #entry <= most then
        return entry
    end
    local used = {}
    for _, input in ipairs(entry) do
        used[#used + 1] = not input.skipped and input or nil
    end
    local shown = table.move(used, 1, math.min(#used, most), 1, {})
    return shown, ("… %d more, %d skipped"):format(#entry - #shown, #entry - #used)
end

---@param entry brine.Explanation
---@param position string Where the node above was sampled.
---@param depth integer Levels left.
---@param most integer
---@return brine.Branch
local function branch_for(entry, position, depth, most)
    local own = entry.position and text.numbers(entry.position, 5) or position
    local note = entry.skipped or entry.repeated and "as above" or own ~= position and "at " .. own or ""
    if entry.adds then
        note = entry.adds == 0 and "adds nothing here" or "adds " .. text.numbers(entry.adds)
    elseif entry.cpu_only then
        note = note .. (note == "" and "" or "; ") .. "runs on the CPU, with no GPU form"
    end
    local is_named = entry.input and entry.input ~= "surfaces" and entry.input ~= "input"
    local branch = { cells = { (is_named and entry.input .. ": " or "") .. entry.name,
                               entry.value and text.numbers(entry.value) or
                               entry.is_data and "data" or "skipped",
                               text.place(entry --[[@as any]]), note } }
    local shown, rest = choose_inputs(entry, depth > 1 and most or 0)
    for index, input in ipairs(shown) do
        branch[index] = branch_for(input, own, depth - 1, most)
    end
    branch[#branch + 1] = rest and { cells = { rest } }
    return branch
end

---@param node any
---@param point brine.Triple
---@param given table?
---@return brine.Explanation
return function(node, point, given)
    node, point = arguments.node("explain", node), arguments.triple("explain", "the point", point)
    local options = explain_options(given)
    local view = views.of_field("explain", node, options)
    local steps, root = view:trace(point, options.width)
    local by_lowered, by_origin = tree.authors(node, view)
    local trace = { steps = steps, by_lowered = by_lowered, by_origin = by_origin, explained = {},
                    cpu_only = {} }
    for _, step in pairs(steps) do
        trace.cpu_only[tree.origin_key(step)] = step.cpu_only or trace.cpu_only[tree.origin_key(step)]
    end
    local found = unfold(trace, root)
    return text.printable(found, function()
        return text.tree(branch_for(found, text.numbers(point, 5), options.depth, options.branches))
    end)
end
