-- Telling where a surface is just an ocean, which the page can draw from its spectrum.
local outline = require "brine.outline"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local types = require "brine.types"
local views = require "brine.inspect.views"

local sea = {}

local MOST_BANDS, MOST_TRAINS = 12, 8 -- as in the page's sea.glsl
local EPOCH = 512 -- seconds, through which the page's floats can advance the waves

---@param entry brine.Entry
---@return boolean # Whether its spectrum is the same at all times.
local function is_steady(entry)
    for _, link in ipairs(entry.links) do
        local input = shot.entry(link.node)
        if not (input.value or types.by_name[input.type].type == "waves" and is_steady(input)) then
            return false
        end
    end
    return true
end

---@type table<string, boolean>
local fitting = {}

---@param ocean brine.Entry
---@return boolean
local function fits_the_page(ocean)
    if fitting[ocean.key] == nil or not is_steady(ocean) then
        local scene <close> = shot.scene(ocean.node)
        local waves = scene:waves(session.time())
        fitting[ocean.key] = waves ~= nil and #waves.bands <= MOST_BANDS and #waves.trains <= MOST_TRAINS
    end
    return fitting[ocean.key]
end

---Around all that has an end, among what a node is made from.
---@param node brine.Node
---@param seen table<string, boolean>
---@return brine.Box?
local function finite_parts(node, seen)
    local entry = shot.entry(node)
    if seen[entry.key] or entry.value or entry.type == "ocean" then
        return nil
    end
    seen[entry.key] = true
    -- Some nodes mean something only within another. A liquid's domain changes less than its surface.
    local domain = entry.type == "liquid" and entry.arguments.guide and entry.arguments.domain
    local ok, box = pcall(shot.bounds, domain or node)
    if domain and not ok then
        ok, box = pcall(shot.bounds, node)
    end
    if ok and not (box and shot.is_endless(box)) then
        return box
    end
    box = nil
    for _, link in ipairs(entry.links) do
        box = shot.hull(box, finite_parts(link.node, seen))
    end
    return box
end

---Tries rings of places outside the patch, since something endless may have changed the ocean too.
---@param surface brine.Node
---@param ocean brine.Node
---@param patch brine.Box
---@param tolerance number
---@return boolean
local function agrees_outside(surface, ocean, patch, tolerance)
    local own, plain = views.of(surface), views.of(ocean)
    for step = 0, 23 do
        local angle, reach = 2.4 * step, 0.72 * 1.25 ^ step
        local place = {}
        for axis, turn in pairs { math.cos(angle), 0, math.sin(angle) } do
            place[axis] = (patch[1][axis] + patch[2][axis]) / 2 + turn * reach * shot.longest_side(patch)
        end
        place[2] = 0
        place[2] = -plain:sample(place, 0)
        if math.abs((own:sample(place, 0))) > tolerance then
            return false
        end
    end
    return true
end

---@class brine.Sea
---@field ocean brine.Node
---@field epoch number The time to take its waves at.
---@field height number Of its highest crest.
---@field patch brine.Box? Where the surface is not the ocean.

---@param surface brine.Node
---@param ocean brine.Entry
---@param focus brine.Box
---@return brine.Sea?
local function split_from(surface, ocean, focus)
    local time = session.time()
    local top = views.of(ocean.node):range({ -1e9, 0, -1e9 }, { 1e9, 0, 1e9 }, 0).high
    local found = { ocean = ocean.node, epoch = is_steady(ocean) and time // EPOCH * EPOCH or time,
                    height = top }
    if surface == ocean.node then
        return found
    end
    local patch = finite_parts(surface, {})
    if patch then
        patch = shot.closed(patch, focus)
        local margin = shot.longest_side(patch) / 40
        found.patch = { { patch[1][1] - margin, math.min(patch[1][2], -top) - margin, patch[1][3] - margin },
                        { patch[2][1] + margin, math.max(patch[2][2], top) + margin, patch[2][3] + margin } }
    end
    return agrees_outside(surface, ocean.node, found.patch or focus, top / 200 + 1e-4) and found or nil
end

---@param surface brine.Node It is endless.
---@param focus brine.Box
---@return brine.Sea?
function sea.split(surface, focus)
    local entries = outline.entries { surface }
    for _, entry in ipairs(entries) do
        if entry.type == "shore" or entry.type == "wake_waves" then -- too wide for one patch
            return nil
        end
    end
    for _, entry in ipairs(entries) do
        local found = entry.type == "ocean" and fits_the_page(entry) and split_from(surface, entry, focus)
        if found then
            return found
        end
    end
    return nil
end

return sea
