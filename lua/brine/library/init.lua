-- The nodes that Brine defines in Lua. They join the constructors, so YAML has them too.
local core = require "brine.core"
local define = require "brine.define"

---@type brine.Type[]
local library = {}

for _, name in ipairs { "thin_film", "wetness", "hero_bubbles", "damp" } do
    if not (core.may_be_shadowed[name] and core.constructors[name]) then
        local constructor, node_type = define.constructor(require("brine.library." .. name), true)
        node_type.family = "Close-up water"
        core.constructors[name], library[#library + 1] = constructor, node_type
    end
end

return library
