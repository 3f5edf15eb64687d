-- The options by which a shot is given an asset and a camera with --set.
local core = require "brine.core"
local overrides = require "brine.overrides"

local b = core.constructors

local assets = {}

---@param name string
---@return any # Nil if it is not set.
local function text(name)
    local value = overrides.option(name, "")
    return value ~= "" and value or nil
end

---@param name string Of the option for the path, which starts those of the others.
---@return table? # The arguments that b.mesh and b.camera share, or nil if there is no path.
local function file(name)
    local path = text(name)
    if not path then
        return nil
    end
    local unit = overrides.option(name .. "_unit", 0, { unit = "m", min = 0 })
    return { path = path, object = text(name .. "_object"), up = text(name .. "_up"),
             unit = unit ~= 0 and unit or nil, offset = overrides.option(name .. "_offset", 0) }
end

---@param defaults { heading: number?, place: brine.Triple?, travel: brine.Triple? }?
---@return brine.Node?
function assets.asset_option(defaults)
    local arguments = file "asset"
    if not arguments then
        return nil
    end
    defaults = defaults or {}
    arguments.clip, arguments.speed = text "clip", overrides.option("clip_speed", 1)
    arguments.loop = overrides.option("loop", false)
    local heading = overrides.option("heading", defaults.heading or 0, { unit = "degrees" })
    local place = overrides.option("place", defaults.place or { 0, 0, 0 }, { unit = "m" })
    local travel = overrides.option("travel", defaults.travel or { 0, 0, 0 }, { unit = "m/s" })
    local travels = travel[1] ~= 0 or travel[2] ~= 0 or travel[3] ~= 0
    return b.mesh(arguments):transform { rotate = { 0, heading, 0 },
                                         translate = travels and place + travel * b.time() or place }
end

---@param otherwise table As b.camera takes it.
---@return brine.Node
function assets.camera_option(otherwise)
    local arguments = file "camera"
    for _, name in ipairs(arguments and { "exposure", "glare", "shutter_open", "shutter_close" } or {}) do
        arguments[name] = otherwise[name]
    end
    return b.camera(arguments or otherwise)
end

return assets
