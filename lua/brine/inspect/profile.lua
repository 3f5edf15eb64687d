-- Where a node's time and memory go.
local arguments = require "brine.inspect.arguments"
local native = require "brine.native"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local views = require "brine.inspect.views"

local common = arguments.common
local profile_options = arguments.declare("profile(node [, options])",
    "Samples a lattice on one thread, and lists each node's own seconds, its samples, the share of them that "
    .. "it skipped, and the bytes of data that it holds. Geometry has only bytes.",
    "profile(b.ocean {} | b.sphere {})", {
        common.bounds, common.count, common.width, common.true_distance,
        { name = "rows", type = "integer", default = 20, minimum = 1, doc = "How many nodes to print." },
        { name = "file", type = "text", optional = true, doc = "Also writes every row to this .csv." },
    })

---@class brine.Cost
---@field name string
---@field node brine.Node? As its author made it.
---@field label string?
---@field file string?
---@field line integer
---@field seconds number
---@field bytes integer
---@field samples integer?
---@field skipped number?

---@param node brine.Node
---@param view brine.View
---@param costs brine.Cost[] Receives one for each node that the result is asked about.
---@return fun(part: brine.Lowered): brine.Cost, boolean # And whether the part gives the node's result.
local function accountant(node, view, costs)
    local by_lowered, by_origin = tree.authors(node, view)
    local accounts = {}
    ---@param part brine.Lowered
    ---@return brine.Cost, boolean
    return function(part)
        local author = by_lowered[part.key] or by_origin[tree.origin_key(part)]
        local key, origin = author and author.key or tree.origin_key(part), author or part
        if not accounts[key] then
            accounts[key] = { name = author and tree.title_of(author) or part.type, label = origin.label,
                              node = author and author.node or nil, file = origin.file, line = origin.line,
                              seconds = 0, bytes = 0, order = #costs }
            costs[#costs + 1] = accounts[key]
        end
        return accounts[key], by_lowered[part.key] ~= nil
    end
end

---A node counts the samples of its result. Where only its parts run, as for a channel, the last counts.
---@param timings brine.Timing[]
---@param count integer
---@param account_of fun(part: brine.Lowered): brine.Cost, boolean
local function add_timings(timings, count, account_of)
    local offered = {}
    for _, timing in ipairs(timings) do
        local cost, is_result = account_of(timing)
        cost.seconds = cost.seconds + timing.seconds
        if timing.samples and (is_result or not offered[cost]) then
            cost.samples = timing.samples + (offered[cost] and cost.samples or 0)
            offered[cost] = is_result and (offered[cost] or 0) + count or nil
            cost.skipped = 1 - cost.samples / (offered[cost] or count)
        end
    end
end

---@param view brine.View
---@param account_of fun(part: brine.Lowered): brine.Cost, boolean
local function add_memory(view, account_of)
    local counted = {}
    for _, holding in ipairs(view:memory()) do
        local cost = account_of(holding)
        cost.bytes, counted[holding.data] = cost.bytes + (counted[holding.data] and 0 or holding.bytes), true
    end
end

---@param costs table
---@param most integer
---@return string
local function spell(costs, most)
    local rows = { { "node", "line", "ms", "share", "samples", "skipped", "memory" } }
    for index, cost in ipairs(costs) do
        rows[#rows + 1] = (index <= most or cost.bytes > 0) and {
            cost.name, text.place(cost), cost.samples and ("%.2f"):format(1000 * cost.seconds) or "",
            cost.samples and ("%.0f%%"):format(100 * cost.seconds / costs.seconds) or "",
            tostring(cost.samples or ""), cost.skipped and ("%.0f%%"):format(100 * cost.skipped) or "",
            cost.bytes > 0 and text.bytes(cost.bytes) or "",
        } or nil
    end
    rows[#rows + 1] = #rows <= #costs and { ("… %d more"):format(#costs + 1 - #rows) } or nil
    local title = ("%.0f ms to prepare"):format(1000 * costs.preparing)
    if costs.count then
        rows[#rows + 1] = { "sorting, pruning, copying", "", ("%.2f"):format(1000 * costs.overhead),
                            ("%.0f%%"):format(100 * costs.overhead / costs.seconds) }
        title = ("%d samples in %s: %.0f ns each, and %s"):format(costs.count, text.box(costs.bounds),
            1e9 * costs.seconds / costs.count, title)
    end
    return title .. "\n" .. text.columns(rows, { false, false, true, true, true, true, true })
end

---@param path string
---@param costs brine.Cost[]
local function write_csv(path, costs)
    local lines = { "node,label,file,line,seconds,samples,skipped,bytes" }
    for index, cost in ipairs(costs) do
        lines[index + 1] = table.concat({
            native.csv_text(cost.name), native.csv_text(cost.label or ""), native.csv_text(cost.file or ""),
            cost.line, text.number(cost.seconds), cost.samples or "",
            cost.skipped and text.number(cost.skipped) or "", cost.bytes,
        }, ",")
    end
    native.write_file(path, table.concat(lines, "\n") .. "\n")
end

---@param left table
---@param right table
---@return boolean
local function is_costlier(left, right)
    return left.seconds > right.seconds or left.seconds == right.seconds and left.order < right.order
end

---@param node any
---@param given table?
---@return brine.Cost[]
return function(node, given)
    local options, start = profile_options(given), native.clock()
    arguments.destination("profile", options.file, ".csv")
    node = arguments.node("profile", node)
    local view = views.of(node, options)
    local costs = { preparing = native.clock() - start } --[[@as table<string|integer, any>]]
    local account_of = accountant(node, view, costs)
    if view:kind() ~= "geometry" then
        costs.bounds = arguments.region("profile", options, view)
        local lattice = views.lattice(costs.bounds, options.count, options.width)
        local timings, overhead = view:profile(lattice)
        costs.count, costs.overhead = lattice.counts[1] * lattice.counts[2] * lattice.counts[3], overhead
        add_timings(timings, costs.count, account_of)
    end
    add_memory(view, account_of)
    costs.seconds = costs.overhead or 0
    for _, cost in ipairs(costs) do
        costs.seconds = costs.seconds + cost.seconds
    end
    table.sort(costs, is_costlier)
    if options.file then
        write_csv(options.file, costs)
    end
    return text.printable(costs, function()
        return spell(costs, options.rows)
    end)
end
