-- One graph file in its sandbox: loading it, and then answering a tool's questions about it.
local b = require "brine"
local core = require "brine.core"
local define = require "brine.define"
local names = require "brine.names"
local outputs = require "brine.outputs"
local overrides = require "brine.overrides"
local sandbox = require "brine.sandbox"

local graph = {}

---@type table<string, any>
local variables = {}

---@param problem any
local function report(problem)
    if problem == "not enough memory" then
        core.fail(core.out_of_memory)
    elseif type(problem) ~= "string" then
        core.fail("the script failed with " .. tostring(problem))
    end
    local global = problem:match "a nil value %(global '(%w+)'%)$"
    if sandbox.withheld[global] then
        problem = ("%s: graphs run in a sandbox, which has no '%s'"):format(problem, global)
    end
    error(problem, 0)
end

---@param path string
---@param text string? The file's content, if it is not to be read.
function graph.run_script(path, text)
    local ok, result = pcall(sandbox.run, text or core.read_file(path), path, variables)
    if not ok then
        report(result)
    end
    outputs.collect(result)
    overrides.check_all_used()
end

---@param path string
---@param text string?
function graph.read_yaml(path, text)
    variables = require "brine.yaml.read" (text or core.read_file(path))
    core.set_line(0)
    core.set_format(0)
    overrides.check_all_used()
end

-- What goes to and from these is copied between Lua states, so it holds no functions.

---@return { name: string, is_function: boolean }[]
function graph.variables()
    local list = {}
    for index, name in ipairs(names.of(variables)) do
        list[index] = { name = name, is_function = type(variables[name]) == "function" }
    end
    return list
end

---@param name string
---@return any
function graph.variable(name)
    return variables[name]
end

---@param name string
---@param ... any
---@return any
function graph.call(name, ...)
    return variables[name](...)
end

---@return table[]
function graph.overrides()
    return overrides.values
end

---@return table<string, brine.Type>
function graph.definitions()
    return define.types
end

---@return { node: brine.Node, name: string, outputs: table<string, brine.Node>? }[]
function graph.defined_nodes()
    local list = {}
    for key, result in pairs(define.results) do
        list[#list + 1] = { node = result.node, name = result.name, outputs = define.outputs[key] }
    end
    return list
end

---@param name string
---@param ... any
---@return brine.Node
function graph.construct(name, ...)
    return b[name](...)
end

return graph
