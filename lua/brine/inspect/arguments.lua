-- Declaring the inspection functions, so that their options are checked and have help as nodes' do.
local core = require "brine.core"
local define = require "brine.define"
local native = require "brine.native"
local session = require "brine.inspect.session"
local views = require "brine.inspect.views"

local arguments = {}

---@type brine.Type[] In the order of their declaration.
arguments.topics = {}

local corner = { { name = "x" }, { name = "y" }, { name = "z" } }

---Options that several functions have.
arguments.common = {
    width = { name = "width", unit = "m", default = 0, minimum = 0, doc = "The filter width." },
    true_distance = { name = "true_distance", default = false, doc = "Extends narrow bands, as rays do." },
    bounds = { name = "bounds", columns = corner, optional = true,
               doc = "The lowest and highest corner. By default the node's bounds, where it has any, and "
                   .. "else what the camera looks at." },
    count = { name = "count", type = "integer", default = 262144, minimum = 1, maximum = 1e8,
              doc = "About how many samples to take." },
    component = { name = "component", choices = { "length", "x", "y", "z" }, default = "length",
                  doc = "What to show of a vec3." },
    overlay = { name = "overlay", type = "field or geometry", optional = true,
                doc = "A collider, or any surface or mesh, to outline on the slice: in pink, or as X." },
    picture = { name = "file", type = "text", optional = true, doc = "Writes this .png instead." },
    pixels = { name = "pixels", type = "integer", optional = true, minimum = 320, maximum = 8192,
               doc = "The picture's width. By default it fits the terminal, or is 960 in a file." },
}

---@param usage string As "name(node, point [, options])".
---@param doc string
---@param example string
---@param options table[]?
---@param inputs table[]? The options that are nodes.
---@return fun(given: any): table # Checks the options, and fills in their defaults.
function arguments.declare(usage, doc, example, options, inputs)
    local name = usage:match "^[%w_]+"
    local topic = define.describe { name = name, doc = doc, example = example, parameters = options,
                                    inputs = inputs }
    topic.usage, topic.family = usage, "Inspection"
    table.insert(arguments.topics, topic)
    local check, defaults
    ---@param given any
    ---@return table
    return function(given)
        check = check or define.checker(topic)
        if given == nil then
            defaults = defaults or check {}
            return defaults
        elseif type(given) ~= "table" or #given > 0 then
            core.fail(("%s: write %s, with options by name"):format(name, usage))
        end
        return check(views.plain(given))
    end
end

---@param caller string
---@param value any A node or its name, a number or a triple; or nil for the open graph's first output.
---@return brine.Node
function arguments.node(caller, value)
    if type(value) == "string" then
        return session.find(value)
    elseif type(value) == "number" then
        return core.constructors.constant(value)
    elseif type(value) == "table" and #value == 3 then
        return core.constructors.vector(value)
    elseif value == nil and session.opened.outputs[1] then
        return session.opened.outputs[1].node
    elseif not core.type_of(value) then
        core.fail(("%s: the first argument must be a node, not %s (see help \"%s\")")
            :format(caller, type(value), caller))
    end
    return value
end

---@param caller string
---@param what string
---@param value any
---@return brine.Triple
function arguments.triple(caller, what, value)
    value = views.plain(value)
    for axis = 1, 3 do
        if type(value) ~= "table" or #value ~= 3 or type(value[axis]) ~= "number" then
            core.fail(("%s: %s must be three numbers, like { 0, 1, 0 }"):format(caller, what))
        end
    end
    return value
end

---@param caller string
---@param value any
---@return brine.Box
function arguments.box(caller, value)
    if type(value) ~= "table" or #value ~= 2 then
        core.fail(caller .. ": a box is two corners, like { { -1, -1, -1 }, { 1, 1, 1 } }")
    end
    local box = { arguments.triple(caller, "a corner", value[1]),
                  arguments.triple(caller, "a corner", value[2]) }
    for axis = 1, 3 do
        if box[1][axis] > box[2][axis] then
            core.fail(caller .. ": a box's first corner must be its lowest")
        end
    end
    return box
end

---@param caller string
---@param options table With the common `bounds`.
---@param view brine.View
---@return brine.Box
function arguments.region(caller, options, view)
    return options.bounds and arguments.box(caller, options.bounds) or views.subject(view)
end

---Checks the option `file`, before the work that it is to hold.
---@param caller string
---@param path string?
---@param ... string The extensions that it may have.
---@return string? # The one that it has.
function arguments.destination(caller, path, ...)
    if not path then
        return nil
    end
    for _, extension in ipairs { ... } do
        if path:lower():sub(-#extension) == extension then
            native.check_output(path)
            return extension
        end
    end
    return core.fail(("%s: 'file' must end in %s"):format(caller, table.concat({ ... }, " or ")))
end

return arguments
