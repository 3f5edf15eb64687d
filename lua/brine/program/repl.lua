-- The prompt.
local complete = require "brine.program.complete"
local history = require "brine.program.history"
local inspect = require "brine.inspect"
local names = require "brine.names"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local variables = require "brine.variables"

-- ---- The graph's names as globals ----

---@type table<string, boolean> What a graph's names may not hide.
local reserved = {}
for name in pairs(_G) do
    reserved[name] = inspect[name] == nil
end

---@type table<string, any>
local bound = {}

---@param opened brine.Opened
local function bind(opened)
    local before = bound
    for name, value in pairs(before) do
        _G[name] = rawequal(_G[name], value) and inspect[name] or not rawequal(_G[name], value) and _G[name]
            or nil
    end
    bound = {}
    for label, nodes in pairs(opened.labels) do
        bound[label] = #nodes == 1 and nodes[1] or nodes
    end
    for _, output in ipairs(opened.outputs) do
        bound[output.name] = output.node
    end
    for name, value in pairs(opened.variables) do
        bound[name] = value
    end
    for _, name in ipairs(names.of(bound)) do
        if reserved[name] or not name:find "^[%a_][%w_]*$" then
            bound[name] = nil
        else
            _G[name] = bound[name]
        end
        if inspect[name] and before[name] == nil then
            io.stderr:write(("'%s' is now the graph's; the function is inspect.%s\n"):format(name, name))
        end
    end
end

-- ---- One entry ----

---@param content string
---@return string
local function clean_lines(content)
    return (content:gsub("[^\n\t]+", text.clean))
end

---@param value any
---@return string
local function spell(value)
    if type(value) == "function" then
        local ok, page = pcall(inspect.help, value ~= inspect.help and value or nil)
        return ok and page or tostring(value)
    elseif type(value) == "string" then
        return clean_lines(value)
    end
    return type(value) == "table" and text.value(value, tree.brief) or text.value(value)
end

---@param chunk function
---@param locals table<string, any> Is filled as the chunk returns.
local function run(chunk, locals)
    local results, parts = table.pack(chunk()), {}
    for name, value in pairs(locals) do
        _G[name] = value
    end
    for index = 1, results.n do
        parts[index] = spell(results[index])
    end
    if results.n > 0 then
        rawset(_G, "_", results[1])
        print(table.concat(parts, "\t"))
    end
end

---As an expression if it is one, and else as statements.
---@param entry string
---@param locals table<string, any>
---@return function? chunk
---@return string? problem
---@return boolean? is_unfinished
local function compile(entry, locals)
    local chunk, as_expression = variables.load("return " .. entry, "=repl", _G, locals, {})
    if chunk then
        return chunk
    end
    local statements, problem = variables.load(entry, "=repl", _G, locals, {})
    if statements then
        return statements
    end
    -- A lone name is an unfinished statement too, so that complaint does not count.
    local complaints = ("%s\n%s\n"):format(problem, as_expression):gsub("syntax error near <eof>\n", "")
    return nil, problem, complaints:find "<eof>\n" ~= nil
end

-- ---- The loop ----

---@class brine.Prompt
---@field editor brine.Editor
---@field line integer How many have been read.
---@field failures integer
---@field variable string? That the last entry set.

---@param prompt brine.Prompt
---@param problem any
local function report(prompt, problem)
    local message = clean_lines(tostring(problem)):gsub("^repl:[%d:]* ", "")
    io.stdout:flush()
    local place = prompt.editor:is_interactive() and "" or ("stdin:%d: "):format(prompt.line)
    io.stderr:write(place, message, "\n")
    prompt.failures = prompt.failures + 1
end

---A line that starts with a method goes on from the last entry, so that a chain can be pasted.
---@param prompt brine.Prompt
---@param entry string
---@return string
local function continued(prompt, entry)
    if not entry:find "^%s*:[%a_]" then
        return entry
    end
    return (prompt.variable and ("%s = %s"):format(prompt.variable, prompt.variable) or "_") .. entry
end

---@param prompt brine.Prompt
---@return boolean # Whether to go on.
local function take_entry(prompt)
    local editor, entry, locals = prompt.editor, "", {}
    local chunk, problem, is_unfinished
    repeat
        ---@param typed string
        ---@return string?, string?
        local line, is_cancelled = editor:read(entry == "" and "brine> " or "  ...> ", function(typed)
            return complete(entry .. typed)
        end)
        if is_cancelled or not line then
            io.stdout:write(editor:is_interactive() and "\n" or "")
            if not is_cancelled and entry ~= "" then
                report(prompt, problem)
            end
            return is_cancelled
        end
        prompt.line, entry = prompt.line + 1, continued(prompt, entry .. line:gsub("^\xEF\xBB\xBF", ""))
        chunk, problem, is_unfinished = compile(entry, locals)
    until not is_unfinished
    entry = entry:match "^%s*(.-)%s*$"
    if (entry == "exit" or entry == "quit" or entry == "exit()" or entry == "quit()") and
        _G[entry:sub(1, 4)] == nil then
        return false
    elseif entry ~= "" and editor:is_interactive() then
        editor:remember(entry)
        history.append(entry)
    end
    prompt.variable = entry:gsub("^local%s+", ""):match "^([%a_][%w_]*)%s*=[^=]"
    local ok = chunk ~= nil
    if chunk then
        ok, problem = editor:evaluate(run, chunk, locals)
    end
    if not ok then
        report(prompt, problem)
    end
    return true
end

---@param editor brine.Editor
local function greet(editor)
    for _, entry in ipairs(history.load()) do
        editor:remember(entry)
    end
    local known = session.node_names()
    if #known > 0 then
        print(text.wrap(text.shorten(text.clean("Nodes: " .. table.concat(known, ", ")), 400), "", 78))
    end
    print "help() lists the functions. Tab completes, Ctrl-C cancels and Ctrl-D leaves."
end

---@param editor brine.Editor
---@param path string?
---@param overrides table<string, string>
return function(editor, path, overrides)
    local prompt = { editor = editor, line = 0, failures = 0 }
    session.listener = bind
    if path then
        local ok, problem = editor:evaluate(session.open, path, overrides)
        if not ok and not editor:is_interactive() then
            error(problem, 0)
        elseif not ok then
            report(prompt, tostring(problem) .. "\nreload() tries again.")
            session.opened.path, session.opened.overrides = path, overrides
        end
    end
    if editor:is_interactive() then
        greet(editor)
    end
    while take_entry(prompt) do
        io.stdout:flush()
    end
    if prompt.failures > 0 and not editor:is_interactive() then
        error(("%d of the entries failed"):format(prompt.failures), 0)
    end
end
