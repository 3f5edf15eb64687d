-- Hands what a script returns to the engine.
local core = require "brine.core"
local names = require "brine.names"

local outputs = {}

---@type table<string, boolean>
outputs.scene_parts = { camera = true, materials = true, sky = true }

---@param name string A settings type.
---@param value any A node of that type, or the table to make one from.
local function apply(name, value)
    if type(value) ~= "table" and core.type_of(value) ~= name then
        core.fail(("'%s' must be a table"):format(name))
    end
    core.apply_settings(type(value) == "table" and core.constructors[name](value) or value)
end

---@param output string
---@param value any A kind, false to hide the output, a table or a material.
---@param known string[] The outputs.
function outputs.apply_material(output, value, known)
    local given = type(value) == "table" and value or
        core.type_of(value) == "material" and core.describe(value).arguments or
        (type(value) == "string" or value == false) and { kind = value or "none" } or
        core.fail(("the material of '%s' must be a kind, a table or false"):format(output))
    local arguments = {}
    for name, argument in pairs(given) do
        arguments[name == 1 and not given.kind and "kind" or name] = argument
    end
    arguments.output = output
    for _, name in ipairs(known) do
        if name == output then
            apply("material", arguments)
            return
        end
    end
    names.reject("materials: there is no output", output, known)
end

---@param materials any
---@param known string[]
local function apply_materials(materials, known)
    if type(materials) ~= "table" or #materials > 0 then
        core.fail "'materials' must be a table by output, like { sea = { ior = 1.34 }, drops = \"spray\" }"
    end
    for _, output in ipairs(names.of(materials)) do
        outputs.apply_material(output, materials[output], known)
    end
end

---@param scene any
---@param known string[] The outputs.
local function apply_scene(scene, known)
    if type(scene) ~= "table" or #scene > 0 then
        core.fail "'scene' must be a table, like { camera = { ... }, sky = { ... } }"
    end
    for _, name in ipairs(names.of(scene)) do
        if not outputs.scene_parts[name] then
            names.reject("scene: unknown part", name, names.of(outputs.scene_parts))
        elseif name == "materials" then
            apply_materials(scene.materials, known)
        else
            apply(name, scene[name])
        end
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
    local known = {}
    for _, name in ipairs(names.of(result)) do
        if name == "settings" then
            apply(name, result.settings)
        elseif outputs.scene_parts[name] and type(result[name]) == "table" then
            core.fail(("'%s' belongs in the table 'scene'"):format(name))
        elseif name ~= "scene" then
            core.add_output(name, result[name])
            known[#known + 1] = name
        end
    end
    if #known == 0 then
        core.fail "the script returns no outputs"
    elseif result.scene ~= nil then
        apply_scene(result.scene, known)
    end
end

return outputs
