-- Hands what a script returns to the engine.
local core = require "brine.core"
local names = require "brine.names"

local outputs = {}

---@type table<string, boolean>
outputs.scene_parts = { camera = true, material = true, sky = true }

---@param name string A settings type.
---@param value any A node of that type, or the table to make one from.
local function apply(name, value)
    if type(value) ~= "table" and core.type_of(value) ~= name then
        core.fail(("'%s' must be a table"):format(name))
    end
    core.apply_settings(type(value) == "table" and core.constructors[name](value) or value)
end

---@param scene any
local function apply_scene(scene)
    if type(scene) ~= "table" or #scene > 0 then
        core.fail "'scene' must be a table, like { camera = { ... }, sky = { ... } }"
    end
    for _, name in ipairs(names.of(scene)) do
        if not outputs.scene_parts[name] then
            names.reject("scene: unknown part", name, names.of(outputs.scene_parts))
        end
        apply(name, scene[name])
    end
end

---@param result any
function outputs.collect(result)
    if core.type_of(result) or type(result) == "number" then
        result = { surface = result }
    elseif type(result) ~= "table" then
        core.fail "the script must end by returning a node, or a table of named nodes"
    elseif #result > 0 then
        core.fail "each output needs a name, as in return { surface = water }"
    end
    local count = 0
    for _, name in ipairs(names.of(result)) do
        if name == "settings" then
            apply(name, result.settings)
        elseif name == "scene" then
            apply_scene(result.scene)
        elseif outputs.scene_parts[name] and type(result[name]) == "table" then
            core.fail(("'%s' belongs in the table 'scene'"):format(name))
        else
            core.add_output(name, result[name])
            count = count + 1
        end
    end
    if count == 0 then
        core.fail "the script returns no outputs"
    end
end

return outputs
