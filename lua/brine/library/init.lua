-- The nodes that Brine defines in Lua. They join the constructors, so YAML has them too.
local core = require "brine.core"
local define = require "brine.define"

---@type brine.Type[]
local library = {}

for index, name in ipairs { "thin_film", "wetness", "hero_bubbles", "damp" } do
    core.constructors[name], library[index] = define.constructor(require("brine.library." .. name), true)
    library[index].family = "Close-up water"
end

return library
