-- The graph that is open, and the time at which nodes are inspected.
local b = require "brine"
local core = require "brine.core"
local define = require "brine.define"
local names = require "brine.names"
local native = require "brine.native"

---@class brine.Opened
---@field path string?
---@field graph brine.Graph?
---@field overrides table<string, string> As --set would give them.
---@field outputs { name: string, node: brine.Node }[]
---@field settings table<string, brine.Node>
---@field variables table<string, any>
---@field labels table<string, brine.Node[]>
---@field names table<string, string> Of the variables that hold nodes, by key.
---@field declared brine.Declared[] Its params and options.
---@field params table<string, brine.Node>
---@field definitions table<string, brine.Type>
---@field makers table<string, string> The definitions that built nodes, by key.

local session = {
    ---@type brine.Opened
    opened = { overrides = {}, outputs = {}, settings = {}, variables = {}, labels = {}, names = {},
               declared = {}, params = {}, definitions = {}, makers = {} },
    ---@type { frame: number?, time: number? } With neither, the graph's first frame.
    moment = {},
    ---@type fun(opened: brine.Opened)? Is told of each graph that is opened.
    listener = nil,
    ---@type (fun(subject: brine.Subject): string)? Shows it in the viewer, and gives that's address.
    viewer = nil,
}

---@param name string
---@param default number
---@return number
local function setting_or(name, default)
    local settings = session.opened.settings.settings
    local value = settings and core.describe(settings).arguments[name] or default
    return core.type_of(value) and core.describe(value).value --[[@as number]] or value
end

---@param frame number
---@return number
function session.time_of(frame)
    return native.frame_time(session.opened.settings.settings, frame)
end

---@return number
function session.time()
    return session.moment.time or session.time_of(session.frame())
end

---@return number
function session.frame()
    local time = session.moment.time
    return time and native.time_frame(session.opened.settings.settings, time) or session.moment.frame or
        setting_or("first_frame", 1)
end

---@param graph brine.Graph
---@param name string
---@return function
local function proxy(graph, name)
    ---@param ... any
    ---@return any
    return function(...)
        return graph:ask("call", name, ...)
    end
end

---Tables that hold functions, as modules do, cannot leave the sandbox and are passed over.
---@param graph brine.Graph
---@param opened brine.Opened
local function fetch_variables(graph, opened)
    for _, variable in ipairs(graph:ask "variables") do
        local name = variable.name
        local ok, value = pcall(graph.ask, graph, "variable", name)
        if variable.is_function then
            opened.variables[name] = proxy(graph, name)
        elseif ok then
            opened.variables[name] = value
        end
        if ok and core.type_of(value) then
            opened.names[core.key_of(value)] = opened.names[core.key_of(value)] or name
        end
    end
end

---@param graph brine.Graph
---@param path string
---@param overrides table<string, string>
---@return brine.Opened
local function survey(graph, path, overrides)
    local opened = { path = path, graph = graph, overrides = overrides, outputs = graph:outputs(),
                     settings = graph:settings(), variables = {}, labels = {}, names = {}, params = {},
                     declared = graph:ask "overrides", definitions = graph:ask "definitions", makers = {} }
    for _, result in ipairs(graph:ask "defined_nodes") do
        opened.makers[core.key_of(result.node)] = result.name
        define.outputs[core.key_of(result.node)] = result.outputs
    end
    fetch_variables(graph, opened)
    for _, node in ipairs(graph:labelled()) do
        local label = core.describe(node).label --[[@as string]]
        opened.labels[label] = opened.labels[label] or {}
        table.insert(opened.labels[label], node)
    end
    for _, setting in ipairs(opened.declared) do
        opened.params[setting.name] = setting.kind == "param" and
            core.constructors.param { name = setting.name, value = setting.value } or nil
    end
    return opened
end

---@type table<string, function> What graphs have added to the module.
local lent = {}

---Loads a graph, and leaves the one that is open alone.
---@param path string
---@param overrides table<string, string>
---@param text string? In place of the file's content.
---@return brine.Opened
function session.load(path, overrides, text)
    local assignments = {}
    for index, name in ipairs(names.of(overrides)) do
        assignments[index] = name .. "=" .. overrides[name]
    end
    return survey(native.open_graph(path, assignments, text), path, overrides)
end

---After a failure, the graph that was open stays so.
---@param path string
---@param overrides table<string, string>
---@param text string? As above.
---@return brine.Opened
function session.open(path, overrides, text)
    session.opened = session.load(path, overrides, text)
    local graph = session.opened.graph --[[@as brine.Graph]]
    for name, constructor in pairs(lent) do
        b[name] = rawget(b, name) ~= constructor and rawget(b, name) or nil
    end
    lent = {}
    for name in pairs(session.opened.definitions) do
        ---@param ... any
        ---@return brine.Node
        lent[name] = function(...)
            local node = graph:ask("construct", name, ...)
            session.opened.makers[core.key_of(node)] = name
            return node
        end
        b[name] = lent[name]
    end
    if session.listener then
        session.listener(session.opened)
    end
    return session.opened
end

---A node of the open graph: an output, or else by its label or its variable.
---@param name string
---@return brine.Node
function session.find(name)
    local opened = session.opened
    for _, output in ipairs(opened.outputs) do
        if output.name == name then
            return output.node
        end
    end
    local labelled = opened.labels[name] or { opened.variables[name] }
    if #labelled > 1 then
        core.fail(("%d nodes have the label '%s'"):format(#labelled, name))
    elseif not core.type_of(labelled[1]) then
        names.reject("no node is named", name, session.node_names())
    end
    return labelled[1]
end

---@return string[]
function session.node_names()
    local known = {}
    for _, group in ipairs { names.within(session.opened.outputs), names.of(session.opened.labels) } do
        for _, name in pairs(group) do
            known[name] = true
        end
    end
    for name, value in pairs(session.opened.variables) do
        known[name] = known[name] or core.type_of(value)
    end
    return names.of(known)
end

return session
