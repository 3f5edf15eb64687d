-- What Tab offers. Nothing that was typed is run to find out.
local arguments = require "brine.inspect.arguments"
local b = require "brine"
local core = require "brine.core"
local define = require "brine.define"
local names = require "brine.names"
local native = require "brine.native"
local session = require "brine.inspect.session"
local text = require "brine.inspect.text"
local types = require "brine.types"

local keywords = { "and", "break", "do", "else", "elseif", "end", "false", "for", "function", "if", "in",
                   "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while" }

---@class brine.Bracket
---@field topic brine.Type? Whose arguments it holds.
---@field slots brine.Slot[] The names that it takes.
---@field opener string

---@param name string
---@return brine.Type?
local function node_type(name)
    return types.by_name[name] or define.types[name] or session.opened.definitions[name]
end

---@param before string
---@return brine.Type? # What is being called, if this ends in its name.
local function callee(before)
    local owner, mark, name = before:sub(-200):match "([%w_]*)([.:]?)%f[%w_]([%w_]+)%s*$"
    local is_function = mark == "" or owner == "inspect"
    return name and (is_function and types.find(arguments.topics, name) or node_type(name))
end

---@param before string
---@param opener string
---@param outer brine.Bracket?
---@return brine.Bracket
local function open_bracket(before, opener, outer)
    local topic, key = callee(before), before:sub(-100):match "([%w_]+)%s*=%s*$"
    local slot = outer and key and types.find(outer.slots, key)
    if topic or not outer then
        return { topic = topic, slots = topic and types.slots_of(topic) or {}, opener = opener }
    elseif slot and slot.columns then
        return { slots = slot.columns, opener = "rows" }
    end
    local is_table = opener == "{" and (outer.opener == "(" or outer.opener == "rows")
    return { topic = is_table and outer.topic or nil, slots = is_table and outer.slots or {},
        opener = opener }
end

---@class brine.Place
---@field bracket brine.Bracket? The innermost that is open.
---@field closed brine.Bracket? The last that was closed.
---@field quote integer? Where the open string starts.

---@param typed string
---@param opening integer
---@return integer?
local function closing_quote(typed, opening)
    local mark, at = typed:sub(opening, opening), opening + 1
    while at <= #typed and typed:sub(at, at) ~= mark do
        at = at + (typed:sub(at, at) == "\\" and 2 or 1)
    end
    return at <= #typed and at or nil
end

---@param typed string
---@return brine.Place
local function scan(typed)
    local stack, place, at = {}, {}, typed:find "[\"'(){}-]"
    while at do
        local mark = typed:sub(at, at)
        ---@type any
        local last = at
        if mark == '"' or mark == "'" then
            last = closing_quote(typed, at)
            place.quote = not last and at or nil
        elseif mark == "-" then
            last = typed:sub(at, at + 1) ~= "--" and at or typed:find("\n", at)
        elseif mark == "(" or mark == "{" then
            stack[#stack + 1] = open_bracket(typed:sub(1, at - 1), mark, stack[#stack])
        else
            place.closed = table.remove(stack)
        end
        at = last and typed:find("[\"'(){}-]", last + 1)
    end
    place.bracket = stack[#stack]
    return place
end

---@alias brine.Offers table<string, string> Each name, and what follows it once it is whole.

---@param offers brine.Offers
---@param list string[]
---@param ending string
---@return brine.Offers
local function offer(offers, list, ending)
    for _, name in ipairs(list) do
        offers[name] = ending
    end
    return offers
end

---@param start string
---@param quote string
---@return brine.Offers
---@return string
local function paths(start, quote)
    local folder, stem = start:match "^(.-)([^/]*)$"
    local offers = {}
    for _, name in ipairs(native.list_folder(folder == "" and "." or folder)) do
        if name:sub(1, 1) ~= "." or stem:sub(1, 1) == "." then
            offers[name] = name:sub(-1) == "/" and "" or quote
        end
    end
    return offers, stem
end

---@param typed string
---@param place brine.Place
---@return brine.Offers
---@return string stem
local function in_string(typed, place)
    local before, quote, stem = typed:sub(1, place.quote - 1), typed:match("^(.)(.*)$", place.quote)
    local topic, key = callee((before:gsub("%(%s*$", ""))), before:match "([%w_]+)%s*=%s*$"
    local owner = place.bracket and place.bracket.topic
    local slot = key and place.bracket and
        (owner and types.find(owner.parameters, key) or types.find(place.bracket.slots, key))
    local name = topic and topic.usage and topic.name
    if slot and slot.choices then
        return offer({}, slot.choices, quote), stem
    elseif name == "help" then
        local offers = offer({ nodes = quote }, names.of(b), quote)
        return offer(offers, names.within(arguments.topics), quote), stem
    elseif name == "set" then
        return offer({}, names.within(session.opened.declared), quote), stem
    elseif name and name ~= "open" and name ~= "save" then
        return offer({}, session.node_names(), quote), stem
    end
    return paths(stem, quote)
end

---@param chain string As "a.b.c".
---@return any
local function look_up(chain)
    local value = _G --[[@as any]]
    for name in chain:gmatch "[^.]+" do
        local is_node = core.type_of(value) ~= nil
        value = is_node and select(2, pcall(core.constructors.channel, value, name)) or
            type(value) == "table" and rawget(value, name) or nil
    end
    return value
end

---@param chain string
---@param mark string
---@param closed brine.Bracket? What ends just before the mark, if the chain is empty.
---@return brine.Offers
local function members(chain, mark, closed)
    local value, offers = chain ~= "" and look_up(chain) or nil, {}
    local topic = core.type_of(value) and types.by_name[core.type_of(value)] or
        chain == "" and closed and closed.topic
    if type(value) == "table" then
        return offer(offers, names.of(value), "")
    elseif mark == "." then
        offer(offers, topic and { "velocity", "x", "y", "z" } or {}, "")
        return offer(offers, names.within(topic and topic.outputs or {}), "")
    end
    for _, name in ipairs((topic or chain == "") and names.of(b) or {}) do
        offers[name] = node_type(name) and node_type(name).inputs[1] and "" or nil
    end
    return offers
end

---@param offers brine.Offers
---@param stem string
---@return string[]
local function matching(offers, stem)
    local found = {}
    for _, name in ipairs(names.of(offers)) do
        found[#found + 1] = name:sub(1, #stem) == stem and not name:find "[%c\\\"']" and name or nil
    end
    return found
end

---@param typed string
---@param place brine.Place
---@return brine.Offers
---@return string stem
local function in_code(typed, place)
    local before, stem = typed:sub(-400):match "^(.-)([%w_]*)$"
    local chain, mark = before:match "([%w_.]-)%s*([.:])$"
    if mark and not before:find "%.%.$" then
        return members(chain, mark, place.closed), stem
    end
    local bracket, keys = place.bracket, {}
    if bracket and bracket.opener == "{" and before:find "[{,;]%s*$" then
        offer(keys, names.within(bracket.slots), " = ")
        keys.label = bracket.topic and not bracket.topic.usage and " = " or nil
    end
    local is_positional = stem ~= "" and bracket and bracket.topic and bracket.topic.inputs[1]
    if matching(keys, stem)[1] and not is_positional then
        return keys, stem
    end
    local offers = offer(offer({}, names.of(_G), ""), keywords, "")
    return offer(offers, names.of(keys), " = "), stem
end

---@param found string[]
---@return string
local function in_columns(found)
    local widest, rows = 0, {}
    for _, name in ipairs(found) do
        widest = math.max(widest, text.width(text.clean(name)))
    end
    local count = math.min(#found, 200)
    local height = math.ceil(count / math.max(math.max(native.terminal_size() or 0, 40) // (widest + 2), 1))
    for index = 1, count do
        local row = (index - 1) % height + 1
        rows[row] = rows[row] or {}
        table.insert(rows[row], text.clean(found[index]))
    end
    return text.columns(rows) .. (count < #found and ("\n… %d more"):format(#found - count) or "")
end

---@param typed string The entry, up to the cursor.
---@return string? addition
---@return string? choices If nothing can be added.
return function(typed)
    if typed:find "^%s*$" or typed:find "\n%s*$" then
        return "    "
    end
    local place = scan(typed)
    local offers, stem = (place.quote and in_string or in_code)(typed, place)
    local found = matching(offers, stem)
    if #found <= 1 then
        return found[1] and found[1]:sub(#stem + 1) .. offers[found[1]]
    end
    local shared = ""
    for character in found[1]:sub(#stem + 1):gmatch(utf8.charpattern) do
        if found[#found]:sub(#stem + #shared + 1, #stem + #shared + #character) ~= character then
            break
        end
        shared = shared .. character
    end
    return shared ~= "" and shared or nil, in_columns(found)
end
