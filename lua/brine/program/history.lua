-- What was typed at earlier prompts: an entry to a line. A prompt works without it, so failures pass.
local native = require "brine.native"

local history = {}

local most_kept = 2000

---@return string?
local function find_path()
    local state, home = os.getenv "XDG_STATE_HOME", os.getenv "HOME"
    local folder = state ~= "" and state or home and home .. "/.local/state"
    local path = os.getenv "BRINE_HISTORY" or folder and folder .. "/brine/history"
    return path ~= "" and path or nil
end

local path = find_path()

---@return string[]
function history.load()
    local file, lines = path and io.open(path), {}
    for line in (file and file:read "a" or ""):gmatch "[^\n]+" do
        lines[#lines + 1] = line
    end
    if file then
        file:close()
    end
    local kept = table.move(lines, math.max(#lines - most_kept + 1, 1), #lines, 1, {})
    if path and not pcall(native.check_output, path) then
        path = nil
    end
    if path and (not file or #lines > 2 * most_kept) and (file or not native.real_path(path)) then
        pcall(native.write_file, path, table.concat(kept, "\n") .. "\n")
    end
    for index, line in ipairs(kept) do
        kept[index] = line:gsub("\r", "\n")
    end
    return kept
end

---@param entry string
function history.append(entry)
    local file = path and io.open(path, "a")
    if file then
        file:write(entry:gsub("\r?\n", "\r") .. "\n")
        file:close()
    end
end

return history
