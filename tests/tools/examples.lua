-- Runs the manual's examples of one language, in the current folder, and prints how many there were.
-- A fragment gets the names of those above it, and those that it leaves to the reader. A command gets few
-- frames and pixels.
local language = ...
local source = os.getenv "BRINE_SOURCE"

local SURROUNDINGS = [[local b = require "brine"
local sea, region, camera = b.ocean {}, b.box { size = 2 }, { position = { 0, 2, 9 }, look_at = 0 }
local water, bath, floor = b.plane {}:with_channel("whitecaps", 0), b.plane {}, b.plane {}
local body = b.sphere { center = { 0, 0.01, 0 }, radius = 0.04 }
local rock, hull, ember, bar, heap, blob, hairline = body, body, body, body, body, body, body
local duck = b.sphere { center = 1, radius = 0.1 }
local character, drops = body:to_mesh { voxel = 0.004 }, b.scatter { body }
local shower, buoy = drops, b.buoy_spectrum { path = "41010.data_spec" }
]]

local function write(path, text)
    assert(io.open(path, "w")):write(text):close()
end

local function run(page, command)
    if not os.execute(('brine() { "$BRINE_PROGRAM" "$@"; }; { %s\n} >said </dev/null'):format(command)) then
        error(("%s: this fails: %s"):format(page, command), 0)
    end
end

-- What it makes becomes its outputs, if it returns none.
local function completed(fragment)
    if ("\n" .. fragment):find "\nreturn " then
        return fragment
    end
    local outputs = {}
    fragment = ("\n" .. fragment):gsub("()\nb%.", "\nlocal made%1 = b.")
    for name in fragment:gmatch "\nlocal ([%w_]+)" do
        outputs[#outputs + 1] = name .. " = " .. name
    end
    return ("%sreturn { %s }"):format(fragment, table.concat(outputs, ", "))
end

local function shrunk(command)
    command = command:gsub("build/brine", "brine"):gsub(" %-%-watch", ""):gsub(" %-%-size %w+", "")
        :gsub("%-%-frames [%d-]+", "--frames 1-2"):gsub("%-%-frame %d+", "--frame 2")
        :gsub("%-%-voxel [%d.]+", "--voxel 0.2"):gsub("%-%-seconds %d+", "--seconds 0.1")
        :gsub(" %-%-submit", ""):gsub("/path/to", "$PWD"):gsub("FOLDER", "cache")
        :gsub("^mpirun.- brine", "brine"):gsub("%.%./", ""):gsub(" && cd .*", "")
    return (command:gsub("brine render ", "%0--size 16x9 "))
end

local runners, earlier = {}, {}

function runners.lua(page, text)
    local before, whole = earlier[page] or SURROUNDINGS, "\n" .. completed(text)
    earlier[page] = before .. whole:match "^(.*)\nreturn "
    write("example.lua", before .. whole)
    run(page, "brine check example.lua")
end

function runners.yaml(page, text)
    write("example.yaml", text)
    run(page, "brine check example.yaml")
end

function runners.sh(page, text)
    for line in text:gsub("\\\n", ""):gmatch "[^\n]+" do
        -- installed.c runs the plugin, and tests/view the viewer, which never ends by itself.
        if line:find "brine %l" and not line:find "whirlpool" and not line:find "brine view" then
            run(page, "rm -rf my_shot; " .. shrunk(line))
        end
    end
end

local count = 0
for page in io.popen(("ls '%s'/README.md '%s'/docs/*.md"):format(source, source)):lines() do
    local manual = page:find "reference.md$" and "" or io.open(page):read "a"
    for text in manual:gmatch("```" .. language .. "\n(.-)```") do
        runners[language](page, text)
        count = count + 1
    end
end
print(count)
