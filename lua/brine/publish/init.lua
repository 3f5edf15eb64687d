-- Writing a graph to a file, in the form that its extension names.
local core = require "brine.core"
local names = require "brine.names"
local native = require "brine.native"
local outline = require "brine.outline"

---@class brine.Publication
---@field entries brine.Entry[] Each after its inputs.
---@field outputs { name: string, node: brine.Node }[]
---@field params table<string, brine.Node>
---@field applied table<string, boolean> By key: the settings and the parts of the scene that the shot has.
---@field names table<string, string> The author's, by key.
---@field relocate fun(path: string, folder: string): string Makes a path relative to the new file.
---@field frozen_frames number[]? The first and the last, if it is frozen.
---@field first_frame number? The shot's own, then.

---@class brine.Freezing
---@field relocate fun(path: string, folder: string): string
---@field frames number[] The first and the last that are published.
---@field first_frame number The shot's own.

local publish = {}

---With links followed as far as the folder exists.
---@param folder string
---@param more string A relative path, whose leading dots are followed.
---@return string[]
local function parts_of(folder, more)
    local real = native.real_path(folder == "" and "." or folder)
    if not real and folder:find "[^/]" then
        local parent, last = folder:match "^(.-)([^/]+)/*$"
        return parts_of(parent, last .. "/" .. more)
    end
    local parts, is_leading = {}, true
    for part in (real or ""):gmatch "[^/]+" do
        parts[#parts + 1] = part
    end
    for part in more:gmatch "[^/]+" do
        is_leading = is_leading and (part == "." or part == "..")
        if part == ".." and is_leading then
            parts[#parts] = nil
        elseif part ~= "." then
            parts[#parts + 1] = part
        end
    end
    return parts
end

---@param destination string
---@return fun(path: string, folder: string): string
local function relocator(destination)
    local home = parts_of(destination:match "^.*/" or "", "")
    ---@param path string
    ---@param folder string
    ---@return string
    return function(path, folder)
        if path:sub(1, 1) == "/" then
            return path
        end
        local parts, shared = parts_of(folder, path), 0
        while shared < #parts - 1 and parts[shared + 1] == home[shared + 1] do
            shared = shared + 1
        end
        return (shared == 0 and "/" or ("../"):rep(#home - shared)) .. table.concat(parts, "/", shared + 1)
    end
end

---Those that no output uses are kept too, so that --set takes the same names.
---@param entries brine.Entry[]
---@param declared table<string, brine.Node>
---@return table<string, brine.Node>
local function params_among(entries, declared)
    local params = {}
    for _, entry in ipairs(entries) do
        local name = entry.type == "param" and entry.arguments.name
        if name and params[name] then
            core.fail(("the param '%s' has two values; is a node from before a reload or a set?")
                :format(name))
        elseif name then
            params[name] = entry.node
        end
    end
    for name, node in pairs(declared) do
        params[name] = params[name] or node
    end
    return params
end

---Writes out what would otherwise be read differently from the new file: the defaults of an older
---format and, for a frozen shot, all that the shot's settings and its files would decide.
---@param entries brine.Entry[]
---@param first_frame number? Of the shot, if it is to be frozen.
local function state_inferred(entries, first_frame)
    for _, entry in ipairs(entries) do
        for name, value in pairs(core.inferred_of(entry.node, first_frame)) do
            entry.arguments[name] = value
        end
    end
end

---@param path string
---@param source brine.Opened
---@param outputs { name: string, node: brine.Node }[]
---@param freezing brine.Freezing?
---@return string # As YAML if that is what the path names, and else for Graphviz.
function publish.spell(path, source, outputs, freezing)
    local is_yaml, roots = path:lower():find "%.ya?ml$", {}
    for index, output in ipairs(outputs) do
        roots[index] = output.node
    end
    for _, label in ipairs(outputs == source.outputs and names.of(source.labels) or {}) do
        table.move(source.labels[label], 1, #source.labels[label], #roots + 1, roots) -- --output takes them
    end
    local applied = {}
    for _, name in ipairs(names.of(source.settings)) do
        roots[#roots + 1], applied[core.key_of(source.settings[name])] = source.settings[name], true
    end
    local entries = outline.entries(roots)
    if is_yaml then
        state_inferred(entries, freezing and freezing.first_frame)
    end
    local publication = { entries = entries, outputs = outputs, params = params_among(entries, source.params),
                          names = source.names, applied = applied,
                          frozen_frames = freezing and freezing.frames,
                          first_frame = freezing and freezing.first_frame,
                          relocate = freezing and freezing.relocate or relocator(path) }
    return require(is_yaml and "brine.yaml.write" or "brine.publish.dot")(publication)
end

---@param path string
---@param source brine.Opened
---@param outputs { name: string, node: brine.Node }[]
---@param freezing brine.Freezing?
function publish.write(path, source, outputs, freezing)
    local form = (path:match "%.([^./]*)$" or ""):lower()
    if form ~= "yaml" and form ~= "yml" and form ~= "dot" and form ~= "svg" then
        error(path .. ": the name must end in .yaml, .dot or .svg", 0)
    end
    local write = form == "svg" and native.write_svg or native.write_file
    write(path, publish.spell(path, source, outputs, freezing))
end

return publish
