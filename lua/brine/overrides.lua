-- b.param and b.option, and the values that --set gives them.
local core = require "brine.core"
local names = require "brine.names"

local overrides = {}

---@type table<string, string>
local given = {}
---@type table<string, string> Each declared name, and its default as text.
local declared = {}

---What the viewer shows of a param or an option.
---@class brine.Hints
---@field unit string?
---@field min number? The ends of its slider.
---@field max number?
---@field choices string[]? Any other value is an error.
---@field doc string?

---@class brine.Declared
---@field name string
---@field kind "param"|"option"
---@field value any
---@field default any
---@field hints brine.Hints

---@type brine.Declared[] In the order of their first use.
overrides.values = {}

for _, assignment in ipairs(core.overrides) do
    local name, text = assignment:match "^([^=]+)=(.*)$"
    if not name then
        core.fail(("--set needs NAME=VALUE, not '%s'"):format(assignment))
    end
    given[name] = text
end

---@param text string
---@return number?
local function to_number(text)
    local number = tonumber(text)
    return number and math.abs(number) < math.huge and number or nil
end

---@param text string
---@return brine.Triple?
local function to_triple(text)
    local x, y, z = text:match "^{?([^,]+),([^,]+),([^,}]+)}?$"
    local triple = { to_number(x or text), to_number(y or text), to_number(z or text) }
    return triple[1] and triple[2] and triple[3] and triple or nil
end

---@type table<string, { expected: string, parse: fun(text: string): any }> By the default's type.
local readers = {
    number = { expected = "a number", parse = to_number },
    table = { expected = "three numbers, like 0,1,0", parse = to_triple },
    string = { expected = "text", parse = tostring },
    boolean = {
        expected = "true or false",
        parse = function(text)
            return ({ ["true"] = true, ["false"] = false })[text:lower()]
        end,
    },
}

---@param name string
---@param default any
---@return any
local function resolve(name, default)
    local text = given[name]
    if not text then
        return default
    end
    local reader = readers[type(default)] or readers.string
    local value = reader.parse(text)
    if value == nil then
        core.fail(("--set %s needs %s, not '%s'"):format(name, reader.expected, text))
    end
    return value
end

local hint_types = { unit = "string", min = "number", max = "number", choices = "table", doc = "string" }

---@param subject string
---@param hints any
---@param value any
---@return brine.Hints # A copy.
local function check_hints(subject, hints, value)
    if type(hints) ~= "table" then
        core.fail(subject .. ": the third argument is a table, like { min = 0, max = 20, unit = \"m/s\" }")
    end
    for name, hint in pairs(hints) do
        if not hint_types[name] then
            names.reject(subject .. ": unknown hint", name, names.of(hint_types))
        elseif type(hint) ~= hint_types[name] then
            core.fail(("%s: '%s' must be a %s"):format(subject, name, hint_types[name]))
        end
    end
    if (hints.min or -math.huge) >= (hints.max or math.huge) then
        core.fail(subject .. ": 'min' must be below 'max'")
    end
    local choices, is_chosen = hints.choices and {}, not hints.choices
    for index, choice in ipairs(hints.choices or {}) do
        choices[index], is_chosen = tostring(choice), is_chosen or choice == value
    end
    if not is_chosen then
        names.reject(subject .. " cannot be", value, choices)
    end
    return { unit = hints.unit, min = hints.min, max = hints.max, choices = choices, doc = hints.doc }
end

---@param kind "param"|"option"
---@param name string
---@param default any
---@param hints brine.Hints?
---@return any
local function declare(kind, name, default, hints)
    if type(name) ~= "string" then
        core.fail(("%s: write b.%s(name, default)"):format(kind, kind))
    elseif name == "" or name:find "=" or tonumber(name) then
        core.fail(("%s: '%s' is empty, a number or has an '=', so it cannot be a name"):format(kind, name))
    end
    local parts = type(default) == "table" and default or { default }
    local text = ("%s %s %s"):format(parts[1], parts[2], parts[3])
    if (declared[name] or text) ~= text then
        core.fail(("%s: '%s' already has another default"):format(kind, name))
    end
    local value = resolve(name, default)
    hints = check_hints(("%s '%s'"):format(kind, name), hints or {}, value)
    if not declared[name] then
        table.insert(overrides.values,
            { name = name, kind = kind, value = value, default = default, hints = hints })
    end
    declared[name] = text
    return value
end

---A plain Lua value, for `if` and for loops. --set reads its text as the default's type.
---@generic T
---@param name string
---@param default T
---@param hints brine.Hints?
---@return T
function overrides.option(name, default, hints)
    return declare("option", name, default, hints)
end

---A symbolic number or triple.
---@param name string
---@param default number|brine.Triple
---@param hints brine.Hints?
---@return brine.Node
function overrides.param(name, default, hints)
    local value = declare("param", name, default, hints)
    if type(default) ~= "number" and type(default) ~= "table" then
        core.fail(("param: '%s' needs a number or a triple; b.option takes others"):format(name))
    end
    return core.constructors.param { name = name, value = value }
end

---Fails if --set named something that the script never declared.
function overrides.check_all_used()
    for _, name in ipairs(names.of(given)) do
        if not declared[name] then
            names.reject("--set: there is no param or option", name, names.of(declared))
        end
    end
end

return overrides
