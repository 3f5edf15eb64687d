-- The commands of the program that are written in Lua.
local core = require "brine.core"
local modules = require "brine.modules"
local names = require "brine.names"
local native = require "brine.native"
local session = require "brine.inspect.session"

---@class brine.Options
---@field subject string?
---@field destination string?
---@field cache string?
---@field form "help"|"json"|"markdown"|"annotations"
---@field overrides string[]
---@field arguments string[]
---@field time number?
---@field frame number?
---@field first_frame number?
---@field last_frame number?
---@field editor brine.Editor?
---@field viewer (fun(subject: brine.Subject): string)?

local commands = {}

---@param options brine.Options
---@return table<string, string>
local function overrides_of(options)
    local overrides = {}
    for _, assignment in ipairs(options.overrides) do
        local name, value = assignment:match "^(.-)=(.*)$"
        overrides[name] = value
    end
    return overrides
end

---@param options brine.Options
local function prepare_globals(options)
    local inspect = require "brine.inspect"
    for name, action in pairs(inspect) do
        _G[name] = action
    end
    rawset(_G, "inspect", inspect)
    rawset(_G, "b", (require "brine"))
    ---@param name string
    ---@return function|string
    table.insert(package.searchers, 2, function(name)
        return modules.find(name, _G) or ("no %s.lua beside the script or on BRINE_PATH"):format(name)
    end)
    session.moment = { time = options.time, frame = options.frame }
end

---@param options brine.Options
function commands.repl(options)
    if not options.subject and #options.overrides > 0 then
        error("--set needs a graph", 0)
    end
    prepare_globals(options)
    session.viewer = options.viewer
    require "brine.program.repl" (options.editor, options.subject, overrides_of(options))
end

---@param options brine.Options
function commands.run(options)
    local path = options.subject --[[@as string]]
    if path:lower():find "%.ya?ml$" then
        error(path .. ": a YAML graph has no code to run; a script can inspect it after open(path)", 0)
    end
    prepare_globals(options)
    rawset(_G, "arg", { [0] = path, table.unpack(options.arguments) })
    local chunk, problem = load(core.source_of(core.read_file(path), path), "@" .. path, "t")
    local ok = chunk ~= nil
    if chunk then
        ok, problem = pcall(chunk, table.unpack(options.arguments))
    end
    io.stdout:flush()
    if not ok then
        error(tostring(problem), 0)
    end
    require "brine.overrides".check_all_used()
end

---@param options brine.Options
function commands.convert(options)
    local source, destination = options.subject --[[@as string]], options.destination --[[@as string]]
    local opened = session.open(source, overrides_of(options))
    require "brine.publish".write(destination, opened, opened.outputs)
end

---@param options brine.Options
function commands.publish(options)
    local files = native.files_read() -- before the script and its modules join them
    require "brine.publish.package" (options.destination --[[@as string]],
        session.open(options.subject --[[@as string]], overrides_of(options)), files,
        options.cache --[[@as string]], { options.first_frame, options.last_frame })
end

---@param options brine.Options
function commands.nodes(options)
    local types, form = require "brine.types", options.form
    local only = options.subject and types.by_name[options.subject]
    if options.subject and not only then
        names.reject("unknown node type", options.subject, names.of(types.by_name),
            "'brine nodes' lists them")
    end
    local topics = only and { only } or { table.unpack(types.all) }
    if form == "help" then
        local help = require "brine.reference.help"
        print(only and help.page(only) or help.summary(topics))
        return
    elseif form ~= "json" and not only then
        require "brine.inspect"
        local functions = require "brine.inspect.arguments".topics
        table.move(functions, 1, #functions, #topics + 1, topics)
    end
    print(require("brine.reference." .. form)(form == "json" and only or topics))
end

return commands
