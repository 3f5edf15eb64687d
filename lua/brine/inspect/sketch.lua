-- Geometry as dots or wires, which fade with distance.
local figure = require "brine.inspect.figure"
local legends = require "brine.inspect.legend"
local names = require "brine.names"
local native = require "brine.native"
local types = require "brine.types"
local views = require "brine.inspect.views"

local most_marks = 40000

---@param left brine.Triple
---@param right brine.Triple
---@return number
local function dot(left, right)
    return left[1] * right[1] + left[2] * right[2] + left[3] * right[3]
end

---@param start brine.Triple
---@param step brine.Triple
---@param times number
---@return brine.Triple
local function moved(start, step, times)
    return { start[1] + times * step[1], start[2] + times * step[2], start[3] + times * step[3] }
end

---@param camera brine.Camera
---@param width integer
---@param height integer
---@return fun(point: brine.Triple): number, number, number # Pixels across and down, and depth.
local function projector(camera, width, height)
    local zoom = width / 2 / camera.half_width
    ---@param point brine.Triple
    ---@return number, number, number
    return function(point)
        local offset = moved(point, camera.position, -1)
        local depth = dot(offset, camera.forward)
        return width / 2 + zoom * (dot(offset, camera.right) / depth - camera.shift[1]),
            height / 2 - zoom * (dot(offset, camera.up) / depth - camera.shift[2]), depth
    end
end

---@alias brine.Mark number[] Its depth, and then x and y at each end, and its point.

---@param view brine.View
---@param project fun(point: brine.Triple): number, number, number
---@return brine.Mark[] # The furthest first.
---@return boolean # Whether they are wires.
local function marks_of(view, project)
    local geometry, marks = view:geometry(), {}
    local positions = view:attribute(geometry.attributes[1].name)
    local edges = geometry.points <= most_marks / 4 and view:edges() or {}
    for index = 1, #edges > 0 and #edges // 2 or math.min(geometry.points, most_marks) do
        -- A golden-ratio sequence, so that thinning a lattice leaves no stripes.
        local point = geometry.points <= most_marks and index or
            1 + math.floor(index * 0.6180339887498949 % 1 * geometry.points)
        local x, y, depth = project(positions:get(edges[2 * index - 1] or point))
        local end_x, end_y, end_depth = project(positions:get(edges[2 * index] or point))
        marks[#marks + 1] = depth > 0 and end_depth > 0 and
            { depth + end_depth, x, y, end_x, end_y, edges[2 * index] or point } or nil
    end
    ---@param left brine.Mark
    ---@param right brine.Mark
    ---@return boolean
    table.sort(marks, function(left, right)
        return left[1] > right[1]
    end)
    return marks, #edges > 0
end

---@param view brine.View
---@param name string
---@return brine.Values
local function numbers_of(view, name)
    local attributes = view:geometry().attributes
    local attribute = types.find(attributes, name) or
        names.reject("show: there is no attribute", name, names.within(attributes))
    local values = view:attribute(name)
    return attribute.components == 3 and values:component "length" or values
end

---@param view brine.View
---@param width integer
---@param height integer
---@param attribute string? To colour by.
---@return brine.Canvas
---@return brine.Legend?
return function(view, width, height, attribute)
    local values = attribute and numbers_of(view, attribute)
    local legend = values and legends.of(values:summary(), {}, "scalar") or nil
    local canvas, box = native.canvas(width, height, figure.background), views.bounds(view)
    local marks, are_wires = {}, false
    if box then
        marks, are_wires = marks_of(view, projector(view:camera(width / height, box[1], box[2]), width,
            height))
    end
    local thickness = are_wires and math.min(width / 600, 1) or
        width / math.max(math.min(5 * math.sqrt(#marks), 700), 120)
    for index, mark in ipairs(marks) do
        local nearness = index / #marks
        local color = math.floor(40 + 170 * nearness ^ 2) << 16 | math.floor(80 + 160 * nearness) << 8 |
            math.floor(140 + 115 * nearness)
        if values and legend then
            local share = (values:get(mark[6]) - legend.from) / (legend.to - legend.from)
            color = legends.color(legend, share > 0 and math.min(share, 1) or 0)
        end
        canvas:line(mark[2], mark[3], mark[4], mark[5], thickness, color)
    end
    return canvas, legend
end
