-- A graph with copies of the files that it has read. Those of one folder stay together, since a
-- sequence's frames and a buoy's directions are found by their names, and so do the files that
-- they refer to.
local core = require "brine.core"
local native = require "brine.native"
local publish = require "brine.publish"

---@param path string
---@return string? folder Its real path, if it exists.
---@return string name
local function split(path)
    local folder, name = path:match "^(.-)([^/]*)$"
    return native.real_path(folder == "" and "." or folder), name
end

---@param file brine.FileRead
---@return string? # From its referrer's folder, unless it has none or the reference is absolute.
local function reference_of(file)
    local folder = file.referrer and (file.referrer:match "^.*/" or "")
    local rest = folder and file.path:sub(1, #folder) == folder and file.path:sub(#folder + 1)
    return rest and rest:sub(1, 1) ~= "/" and rest or nil
end

---How many folders up the references from each folder lead, by its real path.
---@param files brine.FileRead[]
---@return table<string, integer>
local function climbs_of(files)
    local climbs = {}
    for _, file in ipairs(files) do
        local real, depth = file.referrer and split(file.referrer), 0
        if real then
            for part in (reference_of(file) or ""):gmatch "([^/]+)/" do
                depth = depth + (part == ".." and -1 or part == "." and 0 or 1)
                climbs[real] = math.max(climbs[real] or 0, -depth)
            end
        end
    end
    return climbs
end

---@param source brine.Opened
---@return number
local function first_frame_of(source)
    local value = core.describe(source.settings.settings).arguments.first_frame or 1
    return core.type_of(value) and core.describe(value).value --[[@as number]] or value
end

---@param path string Within the published folder, which has no links.
---@return string
local function without_climbs(path)
    local parts = {}
    for part in path:gmatch "[^/]+" do
        if part == ".." then
            parts[#parts] = nil
        elseif part ~= "." then
            parts[#parts + 1] = part
        end
    end
    return table.concat(parts, "/")
end

---@param file brine.FileRead
---@param homes table<string, string> Where each real folder's files go.
---@param cache_root string?
---@return string[] # Its places in the published folder.
local function places_of(file, homes, cache_root)
    local real, name = split(file.path)
    local parent, solver = (real or ""):match "^(.*)/([^/]*)$"
    local places, home, reference = {}, homes[split(file.referrer or file.path) or ""], reference_of(file)
    if home and (reference or not file.referrer) then
        places[1] = without_climbs(home .. (reference or name))
    elseif home then
        io.stderr:write(("warning: %s refers to %s by its whole path, so that is not copied\n")
            :format(file.referrer, file.path))
    end
    if solver and parent == cache_root then
        places[#places + 1] = ("cache/%s/%s"):format(solver, name)
    end
    return places
end

---@param folder string Where to write.
---@param source brine.Opened
---@param files brine.FileRead[] Some may not exist.
---@param cache string The folder of the solvers' caches.
---@param frames number[] The first and the last.
return function(folder, source, files, cache, frames)
    local homes, count, climbs = {}, 0, climbs_of(files)
    ---@param path string
    ---@param base string
    ---@return string
    local function relocate(path, base)
        local whole = path:sub(1, 1) == "/" and path or base .. path
        local real, name = split(whole)
        real = real or whole
        if not homes[real] then
            count = count + 1
            homes[real] = ("data/%d/"):format(count) .. ("in/"):rep(climbs[real] or 0)
        end
        files[#files + 1] = { path = whole }
        return homes[real] .. name
    end
    publish.write(folder .. "/shot.yaml", source, source.outputs,
        { relocate = relocate, frames = frames, first_frame = first_frame_of(source) })

    local copied, cache_root = {}, native.real_path(cache)
    for _, file in ipairs(files) do
        for _, place in ipairs(native.real_path(file.path) and places_of(file, homes, cache_root) or {}) do
            if not copied[place] then
                copied[place] = true
                native.copy_file(file.path, folder .. "/" .. place)
            end
        end
    end
end
