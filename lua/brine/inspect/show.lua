-- A quick look at any node.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local figure = require "brine.inspect.figure"
local native = require "brine.native"
local session = require "brine.inspect.session"
local sketch = require "brine.inspect.sketch"
local slice = require "brine.inspect.slice"
local text = require "brine.inspect.text"
local tree = require "brine.inspect.tree"
local views = require "brine.inspect.views"

local common = arguments.common
local show_options = arguments.declare("show(node [, options])",
    "Renders a surface or a density, sketches geometry, or slices another field, or any with an overlay; "
    .. "with no node, it renders the whole shot. Outputs and endless surfaces are seen through its camera, "
    .. "and others are framed.",
    "show(b.ocean {}, { position = { 0, 3, 9 } })", {
        { name = "position", type = "triple", unit = "m", optional = true, doc = "The camera's." },
        { name = "look_at", type = "triple", unit = "m", optional = true, doc = "What it faces." },
        { name = "fov", unit = "degrees", optional = true, minimum = 0.01, maximum = 170,
          doc = "From side to side." },
        { name = "seconds", unit = "s", default = 0.6, above = 0,
          doc = "In a terminal, the picture is as fine as this time allows." },
        { name = "color", type = "text", optional = true,
          doc = "An attribute to colour geometry by; a vec3 by its length." },
        common.picture, common.pixels,
    }, { common.overlay })

---@param node brine.Node
---@param view brine.View
---@return boolean
local function is_part_of_shot(node, view)
    for _, output in ipairs(session.opened.outputs) do
        if output.node == node then
            return true
        end
    end
    local box = views.bounds(view)
    return not box or box[2][1] - box[1][1] + box[2][3] - box[1][3] == math.huge
end

---The shot's camera if it suits the node. Options replace what they name, as it is on this frame.
---@param node brine.Node
---@param view brine.View
---@param options table
---@return brine.Node
local function camera_for(node, view, options)
    local own = is_part_of_shot(node, view) and session.opened.settings.camera
    if own and not (options.position or options.look_at or options.fov) then
        return own
    end
    local camera = { position = options.position, look_at = options.look_at, fov = options.fov }
    if own then
        local seen, given = view:camera(16 / 9), core.describe(own).arguments
        camera.fov = camera.fov or math.deg(2 * math.atan(seen.half_width))
        camera.exposure, camera.glare, camera.filter = given.exposure, given.glare, given.filter
        if not seen.frames or given.position then
            camera.position = camera.position or seen.position
        end
        if not seen.frames or given.look_at then
            camera.look_at = camera.look_at or views.target(seen)
        end
    end
    return core.constructors.camera(camera)
end

---@param node brine.Node
---@param is_whole_shot boolean
---@return (string|brine.Node)[] # Names, each followed by its node. An output keeps its material.
local function outputs_for(node, is_whole_shot)
    local list = {}
    for _, output in ipairs(session.opened.outputs) do
        if is_whole_shot or output.node == node and #list == 0 then
            table.move({ output.name, output.node }, 1, 2, #list + 1, list)
        end
    end
    return #list > 0 and list or { tree.name_of(core.describe(node)) or "node", node }
end

---@param node any
---@param given table?
return function(node, given)
    local start, options = native.clock(), show_options(given)
    local is_whole_shot = node == nil
    node = arguments.node("show", node)
    arguments.destination("show", options.file, ".png")
    local view = views.of(node, { true_distance = true })
    if options.color and view:kind() ~= "geometry" then
        core.fail "show: 'color' is for points and meshes; slice() shows a field's channel"
    elseif options.overlay or view:kind() == "scalar" or view:kind() == "vec3" then
        slice(node, { file = options.file, pixels = options.pixels, overlay = options.overlay })
        return
    end
    local camera = camera_for(node, view, options)
    local subject = { aspect = 16 / 9, bare = not options.color,
        title = ("%s, frame %s"):format(tree.title_of(core.describe(node)), text.number(session.frame())) }
    view = views.of(node, { true_distance = true, camera = camera })
    ---@param width integer
    ---@param height integer
    ---@return brine.Canvas
    function subject.draw(width, height)
        if view:kind() == "geometry" and (options.color or not is_whole_shot) then
            local canvas, legend = sketch(view, width, height, options.color)
            subject.legend = legend
            return canvas
        end
        local seconds = options.file and 0 or math.max(start + options.seconds - native.clock(), 0.3)
        return view:render(width, height, seconds, outputs_for(node, is_whole_shot))
    end
    figure.present(subject, options)
end
