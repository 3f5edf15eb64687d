-- Finding what a script requires: beside it, and then on BRINE_PATH.
local core = require "brine.core"

local modules = {}

---@param path string
---@param environment table
---@return function?
local function load_module(path, environment)
    local text = core.read_file(path, true)
    if not text then
        return nil
    end
    local chunk, problem = load(core.source_of(text, path), "@" .. path, "t", environment)
    return chunk or error(problem, 0)
end

---@param name string
---@param environment table Its globals.
---@return function?
function modules.find(name, environment)
    local folders = { core.folder }
    for folder in core.search_path:gmatch "[^:]+" do
        folders[#folders + 1] = folder .. "/"
    end
    for _, folder in ipairs(folders) do
        local stem = folder .. name:gsub("%.", "/")
        local chunk = load_module(stem .. ".lua", environment) or
            load_module(stem .. "/init.lua", environment)
        if chunk then
            return chunk
        end
    end
    return nil
end

return modules
