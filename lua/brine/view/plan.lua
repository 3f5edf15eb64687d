-- What to draw on a frame. Each item has a recipe for its content, which the page asks for if it lacks it.
local core = require "brine.core"
local names = require "brine.names"
local outline = require "brine.outline"
local pictures = require "brine.view.pictures"
local sea = require "brine.view.sea"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local solvers = require "brine.view.solvers"
local tree = require "brine.inspect.tree"
local types = require "brine.types"
local views = require "brine.inspect.views"

local b = core.constructors

local CELLS = { still = 192, moving = 112, patch = 144, level = 128, fog = 64 } -- along the longest side
local LEVELS, LEVEL_RATIO = 3, 5 -- of an endless surface, each so many times as wide as the last
local POINTS, PACKETS = 250000, 12 -- the most of an output, and that a cloud makes of a particle

---@class brine.Wishes What the page asks for.
---@field frame integer
---@field alone string? The id of the one node to show.
---@field detail number Scales the cells and the points.
---@field color string? A channel or an attribute.
---@field arrows boolean?
---@field guides table<string, boolean> By the name of a solver's input.
---@field slice { axis: integer, share: number, node: string? }? With the id of the selection.

---@class brine.Plan
---@field wishes brine.Wishes
---@field focus brine.Box Around what the camera looks at.
---@field items table[]
---@field waiting string[] The outputs whose frames are not simulated yet.
---@field is_waiting table<string, boolean>
---@field problems string[]
---@field channels table<string, boolean>
---@field has_sea boolean? The page draws one ocean at most.

---An item with `poses` is added once for each.
---@param plan brine.Plan
---@param item table
---@param node brine.Node
---@param recipe table
local function add(plan, item, node, recipe)
    local timing = session.opened.settings.settings
    recipe.node, recipe.timing = shot.id_of(node), timing and shot.id_of(timing)
    recipe.time = recipe.time or shot.facts(node).is_animated and session.time() or nil
    for index = 1, item.poses and #item.poses or 1 do
        local copy = { recipe = recipe, pose = item.poses and item.poses[index] }
        for name, value in pairs(item) do
            if name ~= "poses" then
                copy[name] = value
            end
        end
        table.insert(plan.items, copy)
    end
end

-- ---- Things that only move ----

local MOST_POSES = 500 -- of one thing; more copies are meshed together

---@param node brine.Node
---@param takes_all boolean? Also the transforms that do not change.
---@return brine.Node # What stays still under its transforms, or else itself.
---@return number[][]? # Then the matrices that they make, by columns: one for each of many rigid bodies.
local function unpose(node, takes_all)
    local inner, moves = node, {}
    while (takes_all or shot.facts(inner).is_animated) and (core.type_of(inner) == "follow" or
            core.type_of(inner) == "transform") do
        table.insert(moves, 1, core.describe(inner))
        inner = moves[1].arguments.input
    end
    if #moves == 0 or shot.facts(inner).is_animated then
        return node
    end
    local cube = b.merge { b.grid { size = 2, resolution = 2, center = { 0, -1, 0 } },
                           b.grid { size = 2, resolution = 2, center = { 0, 1, 0 } } }
    local corners, matrices = views.of(cube):attribute "position", {}
    for _, move in ipairs(moves) do
        move.arguments.input = cube
        cube = b[move.type](move.arguments)
    end
    local view = views.of(cube)
    local moved, copies = view:attribute "position", view:geometry().points // 8
    if copies > MOST_POSES then
        return node
    end
    for copy = 1, copies do
        matrices[copy] = {}
        for index = 0, 15 do
            local column, row, sum = index // 4 + 1, index % 4 + 1, 0
            for corner = 1, 8 do
                sum = sum + (moved:get(8 * copy - 8 + corner)[row] or 1)
                    * (corners:get(corner)[column] or 1) / 8
            end
            matrices[copy][index + 1] = sum
        end
    end
    return inner, matrices
end

-- ---- Surfaces ----

---Voxels come in steps, so that a mesh does not shimmer as its bounds change.
---@param plan brine.Plan
---@param box brine.Box
---@param side number
---@param cells number
---@return table
local function meshing(plan, box, side, cells)
    local voxel = 2 ^ (math.floor(3 * math.log(side / (cells * plan.wishes.detail), 2) + 0.5) / 3)
    local low, high = {}, {}
    for axis = 1, 3 do
        low[axis], high[axis] = (box[1][axis] // voxel - 2) * voxel, (box[2][axis] // voxel + 3) * voxel
    end
    return { form = "surface", box = { low, high }, voxel = voxel, color = plan.wishes.color,
             arrows = plan.wishes.arrows }
end

---@param box brine.Box
---@param factor number
---@return brine.Box
local function scaled(box, factor)
    local low, high = {}, {}
    for axis = 1, 3 do
        local middle, half = (box[1][axis] + box[2][axis]) / 2, (box[2][axis] - box[1][axis]) / 2
        low[axis], high[axis] = middle - factor * half, middle + factor * half
    end
    return { low, high }
end

---Each level has a hole where the one before is.
---@param plan brine.Plan
---@param item table
---@param node brine.Node
local function add_levels(plan, item, node)
    item.isEndless = true
    for level = 1, item.guide and 1 or LEVELS do
        local box = scaled(plan.focus, LEVEL_RATIO ^ (level - 1))
        local recipe = meshing(plan, box, shot.longest_side(box), CELLS.level * (level == 1 and 1.5 or 1))
        recipe.arrows = level == 1 and recipe.arrows or nil
        add(plan, item, node, recipe)
        item.hole = box
    end
end

---@param plan brine.Plan
---@param item table
---@param node brine.Node
---@param found brine.Sea
local function add_sea(plan, item, node, found)
    local patch, threshold = found.patch, shot.entry(found.ocean).arguments.whitecap_threshold
    item.isEndless = true
    if patch then
        local side = math.max(patch[2][1] - patch[1][1], patch[2][3] - patch[1][3])
        item.isPatch = true
        add(plan, item, node, meshing(plan, patch, side, CELLS.patch))
    end
    item.isPatch, item.hole, item.height = nil, patch, found.height
    item.threshold = tonumber(views.plain(threshold)) or
        types.find(types.by_name.ocean.parameters, "whitecap_threshold").default
    add(plan, item, found.ocean, { form = "waves", time = found.epoch })
    plan.has_sea = true
end

---@param plan brine.Plan
---@param item table
---@param node brine.Node
local function add_surface(plan, item, node)
    local inner, poses = unpose(node)
    local box, wishes = shot.bounds(inner), plan.wishes
    local shows_data = wishes.arrows or wishes.color and shot.channel(node, wishes.color)
    if box and shot.is_endless(box) then
        local found = not (shows_data or plan.has_sea or item.guide) and item.material.kind == "water" and
            sea.split(node, plan.focus)
        if found then
            add_sea(plan, item, node, found)
        else
            add_levels(plan, item, node)
        end
        return
    elseif shows_data then
        inner, poses, box = node, nil, shot.bounds(node)
    end
    if box then
        box, item.poses = shot.closed(box, plan.focus), poses
        local cells = (shot.facts(inner).is_animated and CELLS.moving or CELLS.still) /
            math.min(math.sqrt(poses and #poses or 1), 8)
        add(plan, item, inner, meshing(plan, box, shot.longest_side(box), cells))
    end
end

-- ---- Other kinds ----

---@param plan brine.Plan
---@param item table
---@param node brine.Node
local function add_geometry(plan, item, node)
    local wishes, material = plan.wishes, item.material
    if not (wishes.color or wishes.arrows) then
        node, item.poses = unpose(node)
    end
    add(plan, item, node, { form = "geometry", budget = math.floor(POINTS * wishes.detail ^ 2),
                            packets = math.ceil(PACKETS * wishes.detail ^ 3),
                            color = wishes.color, arrows = wishes.arrows, texture = material.texture,
                            isPainted = material.texture ~= nil or not material.hasColor })
end

---@param plan brine.Plan
---@param item table
---@param node brine.Node
local function add_fog(plan, item, node)
    local box = shot.bounds(node)
    if box then
        add(plan, item, node, { form = "fog", box = shot.closed(box, plan.focus),
                                cells = math.min(CELLS.fog * plan.wishes.detail, 200) })
    end
end

---@param plan brine.Plan
---@param name string
---@param node brine.Node
local function add_slice(plan, name, node)
    local wishes, kind = plan.wishes, shot.facts(node).kind
    local slice, own = wishes.slice or { axis = 3, share = 0.5 }, shot.bounds(node)
    local box = own and not shot.is_endless(own) and scaled(shot.closed(own, plan.focus), 1.15) or
        scaled(plan.focus, 0.5)
    local low, high = box[1][slice.axis], box[2][slice.axis]
    box[1][slice.axis] = low + slice.share * (high - low)
    box[2][slice.axis] = box[1][slice.axis]
    add(plan, { name = name, node = shot.id_of(node), isSigned = kind == "surface" and not wishes.color },
        node, { form = "slice", box = box, axis = slice.axis, cells = math.min(256 * wishes.detail, 1024),
                color = wishes.color, arrows = wishes.arrows })
end

-- ---- Outputs ----

---While a node's frames are not simulated: the nearest of its kind that it is made from.
---@param node brine.Node
---@return brine.Node?
local function stand_in(node)
    local kind, entry = shot.facts(node).kind, shot.entry(node)
    while kind == "surface" or entry.type == "follow" or entry.type == "transform" do
        local source = entry.links[1] and entry.links[1].node
        if entry.type == "liquid" then
            source = entry.arguments.guide or entry.arguments.initial
        end
        if not core.type_of(source) then
            return nil
        elseif shot.facts(source).kind == kind and solvers.is_ready(source) then
            return source
        end
        entry = shot.entry(source)
    end
    return nil
end

---Notes an output's channels, and whether it waits for a solver.
---@param plan brine.Plan
---@param output brine.Output
---@return brine.Node? # What to draw for it.
local function admit(plan, output)
    local node = output.node --[[@as brine.Node?]]
    if not solvers.is_ready(output.node) then
        plan.waiting[#plan.waiting + 1] = not plan.is_waiting[output.name] and output.name or nil
        plan.is_waiting[output.name], node = true, stand_in(output.node)
    end
    for _, name in ipairs(node and shot.channels(node) or {}) do
        plan.channels[name] = true
    end
    return node
end

local forms = { surface = "surface", density = "density", geometry = "points" }
local adders = { surface = add_surface, density = add_fog, geometry = add_geometry }

---Whether geometry is a mesh shows only once it is loaded, so it has a material for either case.
---@param plan brine.Plan
---@param output brine.Output
---@param scene brine.Scene
local function add_output(plan, output, scene)
    local kind = shot.facts(output.node).kind
    local material = scene:material(output.name, forms[kind] or "surface")
    if not material or not (adders[kind] or plan.wishes.alone) then
        return
    elseif kind == "other" then
        error("it is part of another node, and has nothing to show alone", 0)
    end
    local node = admit(plan, output)
    if node and adders[kind] then
        adders[kind](plan, { name = output.name, node = shot.id_of(node), material = material,
                             meshMaterial = kind == "geometry" and scene:material(output.name, "mesh") or nil,
                             isAlone = plan.wishes.alone ~= nil }, node)
    elseif node and not plan.wishes.slice then
        add_slice(plan, output.name, node)
    end
end

---Of the selection if that is a field, or else of the first output that is one.
---@param plan brine.Plan
---@param outputs brine.Output[]
local function add_chosen_slice(plan, outputs)
    local id, candidates = plan.wishes.slice.node, { table.unpack(outputs) }
    if id then
        table.insert(candidates, 1, shot.as_output(id))
    end
    for _, output in ipairs(candidates) do
        local kind = shot.facts(output.node).kind
        if kind ~= "geometry" and kind ~= "other" then
            local node = admit(plan, output)
            if node then
                add_slice(plan, output.name, node)
            end
            return
        end
    end
end

---@param plan brine.Plan
---@param link brine.Link
local function add_guide(plan, link)
    local adder = adders[shot.facts(link.node).kind]
    if not (adder and solvers.is_ready(link.node)) then
        return
    end
    local item = { name = tree.name_of(shot.entry(link.node)) or link.slot.name, guide = link.slot.name,
                   node = shot.id_of(link.node), material = { hasColor = true } }
    local inner, poses = unpose(link.node, true)
    if core.type_of(inner) == "box" then
        item.poses = poses
        add(plan, item, inner, { form = "box", box = shot.bounds(inner) })
    else
        adder(plan, item, link.node)
    end
end

---@param outputs brine.Output[]
---@param wanted table<string, boolean>
---@return brine.Link[]
local function guides_of(outputs, wanted)
    local roots, links, seen = {}, {}, {}
    for index, output in ipairs(outputs) do
        roots[index] = output.node
    end
    for _, entry in ipairs(next(wanted) and outline.entries(roots) or {}) do
        local is_solver = types.find(types.by_name[entry.type].parameters, "preroll")
        for _, link in ipairs(is_solver and entry.links or {}) do
            local key = core.key_of(link.node)
            links[#links + 1] = wanted[link.slot.name] and not seen[key] and link or nil
            seen[key] = seen[key] or wanted[link.slot.name]
        end
    end
    return links
end

-- ---- The camera and the sky ----

---@type table<string, brine.Box?> Of endless outputs, as they first were.
local horizons = {}

---As the renderer's.
---@param outputs brine.Output[]
---@return brine.Box?
local function subject_of(outputs)
    local finite, endless
    for _, output in ipairs(outputs) do
        local node = output.node
        local ok, box = pcall(function()
            node = not solvers.is_ready(node) and stand_in(node) or node
            return adders[shot.facts(node).kind] and shot.bounds(node)
        end)
        box = ok and box or nil
        if box and shot.is_endless(box) then
            horizons[output.name] = horizons[output.name] or views.bounds(views.of(node))
            endless = endless or horizons[output.name]
        else
            finite = shot.hull(finite, box)
        end
    end
    return finite or endless
end

---@param outputs brine.Output[]
---@return brine.Camera? # Nil while it follows something that is not simulated.
local function camera_of(outputs)
    local view = views.of(b.constant(0))
    local ok, camera = pcall(view.camera, view, 16 / 9)
    local subject = ok and camera.frames and subject_of(outputs)
    return subject and view:camera(16 / 9, subject[1], subject[2]) or ok and camera or nil
end

---It moves in steps, so that what is still stays in the page's cache.
---@param camera brine.Camera?
---@return brine.Box
local function focus_of(camera)
    local reach = 2 ^ math.floor(math.log(camera and camera.focus or 8, 2) + 0.5)
    local target, low, high = camera and views.target(camera) or { 0, 0, 0 }, {}, {}
    for axis = 1, 3 do
        local middle = math.floor(2 * target[axis] / reach + 0.5) * reach / 2
        low[axis], high[axis] = middle - reach, middle + reach
    end
    return { low, high }
end

---It is known by its arguments' values, which a change to a param often leaves as they were.
---@return table
local function sky_recipe()
    local sky = session.opened.settings.sky
    local recipe = { form = "sky", values = sky and views.plain(core.describe(sky).arguments) }
    for _, link in ipairs(sky and outline.entry(sky).links or {}) do
        recipe.values[link.slot.name] = views.of(link.node):sample({ 0, 0, 0 }, 0)
        recipe.time = shot.facts(link.node).is_animated and session.time() or recipe.time
    end
    return recipe
end

---@param wishes brine.Wishes
---@return table reply
---@return boolean # Whether it will stay true.
return function(wishes)
    local outputs, settings = pictures.subject(wishes.alone)
    local camera, lens = camera_of(shot.outputs), session.opened.settings.camera
    local given = lens and core.describe(lens).arguments or {}
    local plan = { wishes = wishes, focus = focus_of(camera), items = {}, waiting = {}, is_waiting = {},
                   problems = {}, channels = {} }
    ---@param name string
    ---@param action function
    ---@param ... any
    local function try(name, action, ...)
        local ok, problem = pcall(action, plan, ...)
        plan.problems[#plan.problems + 1] = not ok and ("%s: %s"):format(name, problem) or nil
    end
    local scene <close> = shot.scene(b.constant(0), settings)
    for _, output in ipairs(outputs) do
        try(output.name, add_output, output, scene)
    end
    if wishes.slice then
        try("The slice", add_chosen_slice, outputs)
    end
    for _, link in ipairs(guides_of(outputs, wishes.guides)) do
        try(("The %s is not drawn"):format(link.slot.name), add_guide, link)
    end
    return { time = session.time(), items = plan.items, waiting = plan.waiting, problems = plan.problems,
             channels = names.of(plan.channels), sky = sky_recipe(), camera = camera,
             isFraming = camera and camera.frames and not (given.position or given.look_at),
             exposure = tonumber(views.plain(given.exposure)) or 0 },
        #plan.waiting + #plan.problems == 0 and camera ~= nil
end
