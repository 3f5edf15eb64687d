-- Sending a node to the viewer.
local arguments = require "brine.inspect.arguments"
local core = require "brine.core"
local session = require "brine.inspect.session"

arguments.declare("view([node])",
    "Shows a node in the viewer, or with none the open graph. The first call starts the viewer, which lasts "
    .. "as long as the prompt. Returns its address.", "view(b.ocean {} | b.sphere {})")

---@param node any
---@return string
return function(node)
    local opened = session.opened
    if not session.viewer then
        core.fail "view: this needs the prompt, brine repl; a script can save() a graph for brine view"
    elseif node == nil and not opened.path then
        core.fail "view: give it a node, or open a graph first"
    end
    ---@type brine.Subject
    local subject = { path = opened.path, set = opened.overrides, frame = math.floor(session.frame()) }
    if node ~= nil then
        local path = (opened.path or ""):gsub("[^/]*$", "prompt.yaml", 1)
        local outputs = { { name = "surface", node = arguments.node("view", node) } }
        subject.guest = { path = path, text = require "brine.publish".spell(path, opened, outputs) }
    end
    return session.viewer(subject)
end
