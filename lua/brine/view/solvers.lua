-- Which frames the shot's solvers have, and making more.
local native = require "brine.view.native"
local session = require "brine.inspect.session"
local shot = require "brine.view.shot"
local tree = require "brine.inspect.tree"

local solvers = {}

local MOST_FRAMES = 1e5

---Whether a node can be shown without simulating.
---@param node brine.Node
---@return boolean
function solvers.is_ready(node)
    if not shot.facts(node).has_solvers then
        return true
    end
    local scene <close> = shot.scene(node)
    for index, track in ipairs(scene:solvers()) do
        if not scene:find_frame(index, math.max(math.floor(session.frame()), track.first)) then
            return false
        end
    end
    return true
end

---@param track brine.Track
---@return string # Its label, or else the variable that its line sets.
---@return string? # Its node's id.
local function identify(track)
    local own, named
    for _, entry in ipairs(shot.entries) do
        if entry.line == track.line and entry.file == track.file and not entry.value then
            own = entry.type == track.type and entry or own
            named = tree.name_of(entry) and entry or named
        end
    end
    local name = track.name ~= track.type and track.name or own and tree.name_of(own) or
        named and tree.name_of(named) or track.name
    return name, (own or named) and shot.id_of((own or named).node)
end

---@return brine.Scene
local function whole_scene()
    local outputs = { table.unpack(shot.outputs) }
    outputs[#outputs + 1] = shot.guest and { name = "from the prompt", node = shot.guest }
    return shot.scene(outputs)
end

---A body on a sea takes a moment, so it is simulated without asking.
---@param track brine.Track
---@return boolean
local function is_quick(track)
    return track.type == "buoyancy" and not track.reads
end

---@param request { last: integer }
---@return integer
local function last_of(request)
    local last = math.tointeger(request.last)
    return last and last - session.frame() <= MOST_FRAMES and last or
        error(("the viewer takes at most %d frames"):format(MOST_FRAMES), 0)
end

---@type table<integer, table[]> By solver: its frames from the first on, as far as they had no gap.
local unbroken = {}

---It looks past the last frame for as long as it finds more.
---@param scene brine.Scene
---@param index integer
---@param first integer
---@param last integer
---@return table[]
local function frames_of(scene, index, first, last)
    local known = unbroken[index] or {}
    known = known[1] and scene:find_frame(index, first + #known - 1) and known or {}
    local frames, frame = table.move(known, 1, #known, 1, {}), first + #known
    repeat
        local statistics = scene:find_frame(index, frame)
        frames[#frames + 1] = statistics and { frame = frame, statistics = statistics }
        known[#known + 1] = statistics and frame == first + #known and frames[#frames] or nil
        frame = frame + 1
    until frame > last and not statistics
    unbroken[index] = known
    return frames
end

---@param request { last: integer }
---@return table
function solvers.timeline(request)
    local scene <close> = whole_scene()
    local tracks, last = scene:solvers(), last_of(request)
    local listed, uses = {}, {}
    for index, track in ipairs(tracks) do
        local name, id = identify(track)
        uses[name] = (uses[name] or 0) + 1
        name = uses[name] > 1 and ("%s %d"):format(name, uses[name]) or name
        listed[index] = { name = name, type = track.type, node = id, first = track.first,
                          frames = frames_of(scene, index, track.first, last), isQuick = is_quick(track) }
    end
    return { tracks = listed }
end

---@param request { last: integer }
---@return table
function solvers.float(request)
    local scene <close> = whole_scene()
    for index, track in ipairs(scene:solvers()) do
        if is_quick(track) and track.first <= request.last then
            scene:simulate(index, last_of(request))
        end
    end
    return {}
end

---@param request { last: integer }
---@return table
function solvers.simulate(request)
    local scene <close> = whole_scene()
    local tracks, waiting = scene:solvers(), {}
    for index, track in ipairs(tracks) do
        waiting[index] = identify(track)
    end
    for index, track in ipairs(tracks) do
        native.post(native.json { solver = table.remove(waiting, 1), waiting = waiting })
        if track.first <= request.last then
            scene:simulate(index, last_of(request))
        end
    end
    return { isDone = true }
end

return solvers
