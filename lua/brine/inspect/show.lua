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
    "Renders a surface as water, sketches geometry, or slices another field. The graph's outputs and endless "
    .. "surfaces are seen through its camera, and other nodes are framed.",
    "show(b.ocean {}, { position = { 0, 3, 9 } })", {
        { name = "position", type = "triple", unit = "m", optional = true, doc = "The camera's." },
        { name = "look_at", type = "triple", unit = "m", optional = true, doc = "What it faces." },
        { name = "fov", unit = "degrees", optional = true, minimum = 0.01, maximum = 170,
          doc = "From side to side." },
        { name = "seconds", unit = "s", default = 0.6, above = 0,
          doc = "In a terminal, the picture is as fine as this time allows." },
        common.picture, common.pixels,
    })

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

---@param node brine.Node
---@param view brine.View
---@param options table
---@return table
local function camera_for(node, view, options)
    local own = session.opened.settings.camera
    local camera = own and is_part_of_shot(node, view) and views.plain(core.describe(own).arguments) or {}
    for _, name in ipairs { "position", "look_at", "fov" } do
        camera[name] = options[name] or camera[name]
    end
    return camera
end

---A small picture tells how many rays there is time for.
---@param view brine.View
---@param width integer
---@param height integer
---@param deadline number
---@return brine.Canvas
local function render_in_time(view, width, height, deadline)
    local start = native.clock()
    view:render(48, 27, 1)
    local rays = 48 * 27 * math.max(deadline - native.clock(), 0.1) / (native.clock() - start)
    local shrink = math.max(math.min(math.sqrt(rays / (width * height)), 1), math.min(64 / width, 1))
    local samples = math.floor(math.max(math.min(rays / (width * height), 8), 1))
    local canvas = native.canvas(width, height, 0)
    canvas:paste(view:render(math.ceil(width * shrink), math.ceil(height * shrink), samples), 0, 0, width,
        height)
    return canvas
end

---@param node any
---@param given table?
return function(node, given)
    local start, options = native.clock(), show_options(given)
    node = arguments.node("show", node)
    arguments.extension("show", options.file, ".png")
    local view = views.of(node, { true_distance = true })
    if view:kind() ~= "surface" and view:kind() ~= "geometry" then
        slice(node, { file = options.file, pixels = options.pixels })
        return
    end
    local camera = camera_for(node, view, options)
    local subject = { aspect = 16 / 9, bare = true,
        title = ("%s, frame %s"):format(tree.title_of(core.describe(node)), text.number(session.frame())) }
    view = views.of(node, { true_distance = true, camera = core.constructors.camera(camera) })
    ---@param width integer
    ---@param height integer
    ---@return brine.Canvas
    function subject.draw(width, height)
        if view:kind() == "geometry" then
            return sketch(view, camera, width, height)
        end
        return options.file and view:render(width, height, 3) or
            render_in_time(view, width, height, start + options.seconds)
    end
    figure.present(subject, options)
end
