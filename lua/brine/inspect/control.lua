-- The inspection functions that open, change and save a graph, and move in time.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local names = require "brine.names"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"
local views = require "brine.inspect.views"

local control = {}

---@param caller string
---@param value any
---@param expected string
local function check(caller, value, expected)
    if type(value) ~= expected or expected == "number" and (value ~= value or math.abs(value) > 1e9) then
        core.fail(("%s: this needs a %s, not %s (see help \"%s\")"):format(caller,
            expected == "number" and "number within 1e9" or expected, text.value(value), caller))
    end
end

---@param caller string
---@return string
local function open_path(caller)
    return session.opened.path or core.fail(caller .. ": no graph is open; try open \"shot.lua\"")
end

---@param value any
---@return string # As --set takes it.
local function spell_setting(value)
    value = views.plain(value)
    if type(value) == "table" then
        local triple = arguments.triple("set", "a table", value)
        return ("%s,%s,%s"):format(text.exact(triple[1]), text.exact(triple[2]), text.exact(triple[3]))
    end
    return type(value) == "number" and text.exact(value) or tostring(value)
end

---@param overrides table<string, string>
---@param changes table<string, any>
---@return table<string, string>
local function changed(overrides, changes)
    local result = {}
    for name, value in pairs(overrides) do
        result[name] = value
    end
    for name, value in pairs(changes) do
        check("set", name, "string")
        result[name] = spell_setting(value)
    end
    return result
end

arguments.declare("open(path [, values])",
    "Loads a Lua or YAML graph in its sandbox, with values for its params and options. Returns its outputs.",
    "open(\"shot.lua\", { wind = 12 }).surface")

---@param path string
---@param values table<string, any>?
---@return table<string, brine.Node>
function control.open(path, values)
    check("open", path, "string")
    check("open", values or {}, "table")
    local outputs = {}
    for _, output in ipairs(session.open(path, changed({}, values or {})).outputs) do
        outputs[output.name] = output.node
    end
    return outputs
end

arguments.declare("reload()",
    "Reads the open graph's files again. Data that has not changed stays loaded. If it fails, the graph "
    .. "stays as it was.", "reload()")

function control.reload()
    local path, overrides = open_path "reload", changed(session.opened.overrides, {})
    local ok, problem = pcall(session.open, path, overrides)
    while not ok do
        local lost = tostring(problem):match "%-%-set: there is no param or option '(.-)'"
        if not overrides[lost] then
            error(problem, 0)
        end
        io.stderr:write(("'%s' is gone from the graph, so its value is dropped\n"):format(lost))
        overrides[lost] = nil
        ok, problem = pcall(session.open, path, overrides)
    end
end

arguments.declare("set([name, value])",
    "Sets a param or an option of the open graph, and reloads it; nil restores its default. It also takes a "
    .. "table of several. Returns them all.", "set(\"wind\", 12)")

---@param name string|table<string, any>|nil
---@param value any
---@return table<string, any>
function control.set(name, value)
    local path, values = open_path "set", {}
    if name ~= nil then
        local overrides = changed(session.opened.overrides,
            type(name) == "table" and name or { [name] = value })
        if type(name) ~= "table" and value == nil then
            local known = overrides[name] or control.set()[name] ~= nil
            overrides[name] = not known and "" or nil -- the graph refuses a name that it lacks
        end
        session.open(path, overrides)
    end
    for _, setting in ipairs(session.opened.declared) do
        values[setting.name] = setting.value
    end
    return text.printable(values)
end

arguments.declare("frame([number])", "Moves to a frame, which may be fractional. Returns the current one.",
    "frame(48)")

---@param number number?
---@return number
function control.frame(number)
    if number ~= nil then
        check("frame", number, "number")
        session.moment = { frame = number }
    end
    return session.frame()
end

arguments.declare("time([seconds])", "Moves to a time. Returns the current one.", "time(2.5)")

---@param seconds number?
---@return number
function control.time(seconds)
    if seconds ~= nil then
        check("time", seconds, "number")
        session.moment = { time = seconds }
    end
    return session.time()
end

arguments.declare("find([name])",
    "The open graph's node with this output name, label or variable; or else a list of the names. The other "
    .. "functions take such a name in place of a node, and with no node they take the first output.",
    "find \"left wake\"")

---@param name string?
---@return brine.Node|string[]
function control.find(name)
    check("find", name or "", "string")
    return name and session.find(name) or text.printable(session.node_names())
end

arguments.declare("save(path [, outputs])",
    "Writes the open graph as .yaml, .dot or .svg. A node, or a table of named nodes, replaces its outputs.",
    "save(\"ball.yaml\", b.sphere {})")

---@param path string
---@param nodes brine.Node|table<string, brine.Node>|nil
function control.save(path, nodes)
    check("save", path, "string")
    local outputs = nodes == nil and open_path "save" and session.opened.outputs or {}
    nodes = core.type_of(nodes) and { surface = nodes } or nodes or {}
    check("save", nodes, "table")
    for _, name in ipairs(names.of(nodes)) do
        table.insert(outputs, name == "surface" and 1 or #outputs + 1,
            { name = name, node = arguments.node("save", nodes[name]) })
    end
    if #outputs == 0 or #nodes > 0 then
        core.fail "save: each output needs a name, as in { surface = water }"
    end
    require "brine.publish".write(path, session.opened, outputs)
end

return control
