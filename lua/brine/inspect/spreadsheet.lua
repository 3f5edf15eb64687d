-- Points and their attributes, as a table.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local names = require "brine.names"
local text = require "brine.inspect.text"
local types = require "brine.types"
local views = require "brine.inspect.views"

local spreadsheet_options = arguments.declare("spreadsheet(node [, options])",
    "Some points of a geometry, each a table of its attributes by name. `brine bake` writes them all.",
    "spreadsheet(b.scatter { b.sphere {}, spacing = 0.5 })", {
        { name = "first", type = "integer", default = 1, minimum = 1, doc = "The first row." },
        { name = "rows", type = "integer", default = 20, minimum = 1, doc = "How many." },
        { name = "sort", type = "text", optional = true,
          doc = "An attribute to order by; a vec3 by its length." },
        { name = "descending", default = false, doc = "Starts with the largest, or with the last point." },
    })

---@param view brine.View
---@param geometry brine.Geometry
---@param options table
---@return fun(row: integer): integer # The point in each row.
local function ordering(view, geometry, options)
    local order, keys = {}, {}
    if options.sort then
        local attributes = geometry.attributes
        local attribute = types.find(attributes, options.sort) or
            names.reject("spreadsheet: there is no attribute", options.sort, names.within(attributes))
        local values = view:attribute(attribute.name)
        values = attribute.components == 3 and values:component "length" or values
        for point = 1, geometry.points do
            local key = values:get(point)
            order[point], keys[point] = point, key == key and key or math.huge
        end
        ---@param left integer
        ---@param right integer
        ---@return boolean
        table.sort(order, function(left, right)
            return keys[left] < keys[right] or keys[left] == keys[right] and left < right
        end)
    end
    ---@param row integer
    ---@return integer
    return function(row)
        row = options.descending and geometry.points + 1 - row or row
        return order[row] or row
    end
end

---@param found table
---@param geometry brine.Geometry
---@return string
local function spell(found, geometry)
    local rows, to_right = { { "point" } }, { true }
    for index, point in ipairs(found.points) do
        rows[index + 1] = { tostring(point) }
    end
    for _, attribute in ipairs(geometry.attributes) do
        for component = 1, attribute.components do
            local suffix = attribute.components > 1 and "." .. ("xyz"):sub(component, component) or ""
            table.insert(rows[1], text.clean(attribute.name) .. suffix)
            to_right[#rows[1]] = true
            for index, row in ipairs(found) do
                local cell = row[attribute.name]
                local value = attribute.components > 1 and cell[component] or cell
                table.insert(rows[index + 1], text.number(value, attribute.whole and 17 or 5))
            end
        end
    end
    return text.columns(rows, to_right) .. "\n" .. text.counts(geometry)
end

---@param node any
---@param given table?
---@return table[]
return function(node, given)
    local options, view = spreadsheet_options(given), views.of(arguments.node("spreadsheet", node))
    if view:kind() ~= "geometry" then
        core.fail "spreadsheet: this is a field, not geometry; try sample, statistics or slice"
    end
    local geometry, found = view:geometry(), { points = {} }
    local point_in = ordering(view, geometry, options)
    for row = options.first, math.min(options.first + options.rows - 1, geometry.points) do
        found[#found + 1], found.points[#found + 1] = {}, point_in(row)
    end
    for _, attribute in ipairs(geometry.attributes) do
        local values = view:attribute(attribute.name)
        for index, row in ipairs(found) do
            row[attribute.name] = values:get(found.points[index])
        end
    end
    return text.printable(found, function()
        return spell(found, geometry)
    end)
end
