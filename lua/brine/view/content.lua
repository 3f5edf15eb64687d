-- Making what a recipe of plan.lua describes. It depends on nothing else, so it can be kept.
local core = require "brine.core"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"

local b = core.constructors

local MOST_CELLS = 1024 -- along a side
local ARROWS = 28 -- along a slice's longest side

---@class brine.Recipe
---@field form string
---@field node string
---@field time number? Nil if it does not matter.
---@field box brine.Box
---@field [string] any

---@type table<string, fun(recipe: brine.Recipe, time: number): table>
local makers = {}

---@param node brine.Node
---@param recipe brine.Recipe
---@param time number
---@return table
local function pack(node, recipe, time)
    local scene <close> = shot.scene(node)
    return scene:geometry(time, {
        budget = recipe.budget or 1e7, is_painted = recipe.isPainted, texture = recipe.texture,
        attributes = { normal = "normal", tint = "color", whitecaps = "whitecaps", radius = "radius",
                       count = "count", extent = "extent", value = recipe.color,
                       velocity = recipe.arrows and "velocity" or nil } })
end

---A cloud of fewer packets has a coarser grain, but stops as much light.
function makers.geometry(recipe, time)
    local node = shot.node(recipe.node)
    local given = core.describe(node).arguments
    if core.type_of(node) == "cloud" and (tonumber(given.packets) or 0) > recipe.packets then
        given.packets = recipe.packets
        node = b.cloud(given)
    end
    return pack(node, recipe, time)
end

function makers.surface(recipe, time)
    local node, channels = shot.node(recipe.node), {}
    assert(shot.longest_side(recipe.box) <= MOST_CELLS * recipe.voxel, "the voxels are too small")
    local is_colored = recipe.color and shot.channel(node, recipe.color)
    for _, name in ipairs(is_colored and { recipe.color } or { "whitecaps", "color" }) do
        channels[#channels + 1] = shot.channel(node, name) and name or nil
    end
    return pack(b.to_mesh { node, voxel = recipe.voxel, bounds = recipe.box, width = recipe.voxel / 2,
                            velocity = recipe.arrows or false,
                            channels = table.concat(channels, " ") }, recipe, time)
end

function makers.box()
    return {}
end

function makers.waves(recipe, time)
    local scene <close> = shot.scene(shot.node(recipe.node))
    return assert(scene:waves(time))
end

function makers.sky(_, time)
    local scene <close> = shot.scene(b.constant(0))
    return scene:sky(time)
end

---@param node brine.Node
---@param box brine.Box
---@param cells number
---@param time number
---@return table # Its values, and their counts along each axis.
local function lattice(node, box, cells, time)
    local counts, cell = {}, shot.longest_side(box) / cells
    for axis = 1, 3 do
        counts[axis] = math.max(math.floor((box[2][axis] - box[1][axis]) / cell + 0.5), 1)
    end
    local scene <close> = shot.scene(node)
    return { values = scene:lattice(time, { low = box[1], high = box[2], counts = counts, width = cell / 2 }),
             counts = counts }
end

---A fog of particles is the share of space that they fill, and its channel tells what that stops.
function makers.fog(recipe, time)
    local node = shot.node(recipe.node)
    local fog, extinction = lattice(node, recipe.box, recipe.cells, time), shot.channel(node, "extinction")
    fog.extinction = extinction and lattice(extinction, recipe.box, 1, time).values
    return fog
end

function makers.slice(recipe, time)
    local node = shot.node(recipe.node)
    local shown = recipe.color and shot.channel(node, recipe.color) or node
    local flow = shot.facts(shown).kind == "vec3" and shown or shot.channel(node, "velocity")
    local slice = lattice(shown, recipe.box, recipe.cells, time)
    slice.arrows = recipe.arrows and flow and lattice(flow, recipe.box, ARROWS, time) or nil
    slice.channel = shown ~= node and recipe.color or nil
    return slice
end

---@param request { recipe: brine.Recipe }
---@return table content
---@return boolean # Whether it will stay true.
return function(request)
    local recipe = request.recipe
    return makers[recipe.form](recipe, recipe.time or session.time()), true
end
