-- A graph with copies of the files that it has read. Those of one folder stay together, since a
-- sequence's frames and a buoy's directions are found by their names.
local native = require "brine.native"
local publish = require "brine.publish"

---@param path string
---@return string? folder Its real path, if it exists.
---@return string name
local function split(path)
    local folder, name = path:match "^(.-)([^/]*)$"
    return native.real_path(folder == "" and "." or folder), name
end

---@param folder string Where to write.
---@param source brine.Opened
---@param files string[] Some may not exist.
---@param cache string The folder of the solvers' caches.
---@param frames number[] The first and the last.
return function(folder, source, files, cache, frames)
    local homes, count, cache_root = {}, 0, native.real_path(cache)
    ---@param path string
    ---@param base string
    ---@return string
    local function relocate(path, base)
        local whole = path:sub(1, 1) == "/" and path or base .. path
        local real, name = split(whole)
        real = real or whole
        if not homes[real] then
            count = count + 1
            homes[real] = ("data/%d/"):format(count)
        end
        files[#files + 1] = whole
        return homes[real] .. name
    end
    publish.write(folder .. "/shot.yaml", source, source.outputs, { relocate = relocate, frames = frames })

    local copied = {}
    for _, path in ipairs(files) do
        local real, name = split(path)
        local parent, solver = (real or ""):match "^(.*)/([^/]*)$"
        local places = { homes[real or ""] or false, parent == cache_root and solver and "cache/" .. solver
            .. "/" }
        for _, place in ipairs(places) do
            if place and not copied[place .. name] and native.real_path(path) then
                copied[place .. name] = true
                native.copy_file(path, ("%s/%s%s"):format(folder, place, name))
            end
        end
    end
end
