-- Advancing the solvers behind a node.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"
local views = require "brine.inspect.views"

arguments.declare("step([node [, frames]])",
    "Moves on by a frame or by that many, simulating if need be. Returns the statistics of the node's "
    .. "solver there, and under `upstream` those of the solvers that feed it.",
    "step(b.liquid { initial = b.sphere {}, voxel = 0.25 }, 2)")

---@param solver brine.Solver
---@return table
local function statistics_of(solver)
    local found, rows = { solver = solver.name, frame = solver.frame, folder = solver.folder }, {}
    for index, statistic in ipairs(solver) do
        found[statistic.name] = statistic.value
        rows[index] = { "  " .. statistic.name, text.number(statistic.value, 6) }
    end
    return text.printable(found, function()
        return ("%s, frame %d\n%s"):format(text.clean(solver.name), solver.frame,
            text.columns(rows, { false, true }))
    end)
end

---@param node any
---@param frames integer?
---@return table
return function(node, frames)
    if type(node) == "number" and not frames then
        node, frames = nil, node --[[@as integer]]
    end
    frames = frames or 1
    if type(frames) ~= "number" or frames % 1 ~= 0 or math.abs(frames) > 1e7 then
        core.fail(("step: this needs a whole number of frames, not %s"):format(text.value(frames)))
    end
    local frame = math.floor(session.frame() + 1e-6) + frames
    local solvers = views.of(arguments.node("step", node), { time = session.time_of(frame) }):solvers()
    if #solvers == 0 then
        core.fail "step: this node uses no solver; frame() moves in time"
    end
    session.moment = { frame = math.max(frame, solvers[#solvers].frame) } -- it may begin much later
    local last = statistics_of(table.remove(solvers))
    last.upstream = {}
    for index, solver in ipairs(solvers) do
        last.upstream[index] = statistics_of(solver)
    end
    return last
end
