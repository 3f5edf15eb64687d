-- Answering the page. tools/view gives each set of overrides a Lua state of its own, and ends it when a
-- file changes. So nothing here is ever out of date.
local core = require "brine.core"
local inspector = require "brine.native"
local native = require "brine.view.native"
local pictures = require "brine.view.pictures"
local questions = require "brine.view.questions"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local solvers = require "brine.view.solvers"

local KEPT_BYTES = 512e6

---Left to itself, the inspector would restart the watch that tools/view relies on.
---@return boolean
function inspector.files_changed()
    return false
end

---Each gives its reply, and whether that may be kept.
---@type table<string, fun(request: any): table?, boolean?>
local routes = {
    describe = require "brine.view.describe", plan = require "brine.view.plan",
    content = require "brine.view.content", probe = questions.probe, costs = questions.costs,
    table = questions.table, help = questions.help, timeline = solvers.timeline, float = solvers.float,
    simulate = solvers.simulate, render = pictures.render, movie = pictures.movie,
}

-- ---- Replies that are kept ----

---@type table<string, string>
local replies = {}
---@type string[] Their keys, the oldest first.
local order = {}
local bytes = 0

---@param key string
---@param reply string
local function keep(key, reply)
    replies[key], order[#order + 1], bytes = reply, key, bytes + #reply
    while bytes > KEPT_BYTES do
        local oldest = table.remove(order, 1)
        bytes, replies[oldest] = bytes - #replies[oldest], nil
    end
end

-- ---- Errors ----

---With the lines about the one that it names, if that is in a script which the graph has read.
---@param problem string
---@return table
local function describe_problem(problem)
    local path, place = problem:match "^(.-):(%d+):"
    local reply = { error = problem }
    for _, file in ipairs(path and (path:find "%.lua$" or path:find "%.ya?ml$") and inspector.files_read()
        or {}) do
        local ok, source = pcall(core.read_file, file.path == path and path or "")
        local number, line = 0, math.tointeger(tonumber(place))
        reply.source = ok and line and {} or reply.source
        for content in (ok and line and source .. "\n" or ""):gmatch "(.-)\r?\n" do
            number = number + 1
            reply.source[#reply.source + 1] = math.abs(number - line) <= 2 and
                { number = number, text = content:sub(1, 300), isAtFault = number == line } or nil
        end
    end
    return reply
end

local is_open = false

---@param subject brine.Subject
---@param route string
---@param request table
---@return table?, boolean?
local function answer(subject, route, request)
    if not is_open then
        shot.open(subject, request.set)
        is_open = true
    end
    session.moment = { frame = request.frame }
    return routes[route](request)
end

---@param subject brine.Subject
---@param route string
---@param request table
return function(subject, route, request)
    local key = route .. native.json(request)
    local part = replies[key] --[[@as string?]]
    if not part then
        local ok, reply, is_lasting = pcall(answer, subject, route, request)
        reply = not ok and describe_problem(tostring(reply)) or reply
        part = reply and (route == "simulate" and native.json or native.encode)(reply)
        if part and ok and is_lasting then
            keep(key, part)
        end
    end
    if part then
        native.post(part)
    end
end
