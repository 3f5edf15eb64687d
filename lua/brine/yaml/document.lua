-- YAML as a tree of items that know their lines. Scalars stay text: what each means depends on
-- where it stands in a graph.
local core = require "brine.core"

---@class brine.Item
---@field kind "scalar"|"null"|"list"|"map"
---@field line integer
---@field text string
---@field plain boolean It is not quoted.
---@field size integer How many items it stands for, with its aliases spelt out.
---@field depth integer
---@field keys brine.Item[] Of a map, in order.
---@field values table<string, brine.Item> Of a map.
---@field [integer] brine.Item Of a list.

local document = {}

local deepest = 64
local standard_tags = { str = true, int = true, float = true, bool = true, null = true,
                        map = true, seq = true }
local nulls = { null = true, Null = true, NULL = true, ["~"] = true }

---@param item { line: integer }
---@param message string
---@param ... any
function document.fail(item, message, ...)
    core.set_line(item.line)
    core.fail(message:format(...))
end

---@class brine.Reader
---@field events brine.YamlEvents
---@field anchors table<string, brine.Item>
---@field spare integer How many more items aliases may stand for.

---@param reader brine.Reader
---@return table item
---@return string? anchor
local function next_event(reader)
    local kind, line, text, anchor, tag, plain = reader.events()
    local item = { kind = kind, line = line, text = text, plain = plain and not tag, size = 1, depth = 1 }
    if kind == "error" then
        document.fail(item, "%s", text)
    elseif tag and not standard_tags[tag:match "^tag:yaml.org,2002:(.*)"] then
        document.fail(item, "a graph has no use for the tag '%s'", tag)
    elseif kind == "scalar" and (item.plain and nulls[text] or tag == "tag:yaml.org,2002:null") then
        item.kind, item.plain = "null", false
    end
    return item, anchor
end

---@param map brine.Item
---@param key brine.Item
---@param value brine.Item
local function add_entry(map, key, value)
    if key.kind ~= "scalar" and key.kind ~= "null" then
        document.fail(key, "a key must be a name, not a %s", key.kind)
    elseif map.values[key.text] then
        document.fail(key, "the key '%s' is given twice", key.text)
    elseif key.text:find "\0" then
        document.fail(key, "a key holds a zero byte")
    end
    table.insert(map.keys, key)
    map.values[key.text] = value
end

---@param reader brine.Reader
---@param alias brine.Item
---@param anchor string?
---@return brine.Item
local function follow(reader, alias, anchor)
    local item = reader.anchors[anchor]
    if not item then
        document.fail(alias, "the alias *%s refers to nothing before it, or to what holds it", anchor)
    end
    reader.spare = reader.spare - item.size
    if reader.spare < 0 then
        document.fail(alias, "aliases expand to too much; refer to nodes by their names")
    end
    return item
end

---@param reader brine.Reader
---@param level integer
---@return brine.Item? # Nil at the end of what holds it.
local function read_item(reader, level)
    local event, anchor = next_event(reader)
    if event.kind == "end" then
        return nil
    end
    local item = event.kind == "alias" and follow(reader, event, anchor) or event
    if level + item.depth > deepest then
        document.fail(event, "this is nested over %d deep; give the inner nodes names", deepest)
    end
    if event.kind == "map" then
        item.keys, item.values = {}, {}
    end
    while event.kind == "map" or event.kind == "list" do
        local first = read_item(reader, level + 1)
        if not first then
            break
        end
        local value = event.kind == "map" and read_item(reader, level + 1) or first
        if event.kind == "map" then
            add_entry(item, first, value)
        else
            item[#item + 1] = value
        end
        item.size, item.depth = item.size + value.size, math.max(item.depth, value.depth + 1)
    end
    if anchor then
        reader.anchors[anchor] = item
    end
    return item
end

---@param text string
---@return brine.Item? # Nil if there is no document.
function document.parse(text)
    local reader = { events = core.yaml_events(text), anchors = {}, spare = 100000 + 4 * #text }
    next_event(reader)
    if next_event(reader).kind == "end" then
        return nil
    end
    local root = read_item(reader, 0)
    next_event(reader)
    local after = next_event(reader)
    if after.kind ~= "end" then
        document.fail(after, "a second document starts here; a file holds one graph")
    end
    return root
end

return document
