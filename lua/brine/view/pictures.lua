-- Path-traced pictures and movies of what the page is looking at.
local core = require "brine.core"
local native = require "brine.view.native"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local solvers = require "brine.view.solvers"
local tree = require "brine.inspect.tree"

local pictures = {}

local waters = { ocean = true, liquid = true, vdb = true, surface_points = true, blobbies = true }

---@param entry brine.Entry
---@return boolean
local function stems_from_water(entry)
    while not waters[entry.type] and entry.links[1] do
        entry = shot.entry(entry.links[1].node)
    end
    return waters[entry.type] or false
end

---A node that is shown alone keeps its output's material. Any other surface is solid, unless it is water.
---@param alone string? A node's id.
---@return brine.Output[]
---@return brine.Node[] # Settings to go with them.
function pictures.subject(alone)
    if not alone then
        return shot.outputs, {}
    end
    local entry = shot.entry(shot.node(alone))
    local name, scene <close> = tree.name_of(entry) or entry.type, shot.scene(core.constructors.constant(0))
    for _, output in ipairs(shot.outputs) do
        if output.node == entry.node and scene:material(output.name, "surface") then
            return { output }, {}
        end
    end
    local is_solid = shot.facts(entry.node).kind == "surface" and not stems_from_water(entry)
    return { { name = name, node = entry.node } },
        { core.constructors.material { output = name, kind = is_solid and "solid" or "auto" } }
end

---@class brine.Shooting: brine.Order
---@field alone string?
---@field camera { position: brine.Triple, look_at: brine.Triple, fov: number }? Nil for the shot's.

---@param request brine.Shooting
---@return brine.Scene
local function scene_for(request)
    local outputs, settings = pictures.subject(request.alone)
    for _, frame in ipairs { request.frame + (request.count or 1) - 1, request.frame } do
        session.moment = { frame = frame }
        for _, output in ipairs(outputs) do
            if not solvers.is_ready(output.node) then
                error(("'%s' is not simulated on frame %d yet"):format(output.name, frame), 0)
            end
        end
    end
    local camera, own = request.camera --[[@as table?]], session.opened.settings.camera
    if camera then
        local given = own and core.describe(own).arguments or {}
        camera.exposure, camera.glare, camera.filter = given.exposure, given.glare, given.filter
        settings[#settings + 1] = core.constructors.camera(camera)
    end
    return shot.scene(outputs, settings)
end

---@param news table
local function post_draft(news)
    native.post(native.encode(news), true)
end

---@param request brine.Shooting
function pictures.render(request)
    local scene <close> = scene_for(request)
    scene:render(request, post_draft)
end

---@param request brine.Shooting
function pictures.movie(request)
    local scene <close> = scene_for(request)
    scene:movie(request, post_draft)
end

return pictures
