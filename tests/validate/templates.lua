-- Each template's first command, as written and on other programs' files. See cases.lua for how to run it.
-- The pictures go to $BRINE_PLOTS, to be looked at.
local cases = require "cases"
local runs = require "runs"

local data, plots = os.getenv "BRINE_TEST_DATA", os.getenv "BRINE_PLOTS"

local function draft(template, name, flags)
    runs.must(("brine new %s %s"):format(template, name))
    local command = runs.must(("sed -n '2s/^--//p' %s/shot.lua"):format(name)):sub(1, -2)
    local start = os.time()
    runs.must(("cd %s && %s %s"):format(name, command, flags or ""))
    io.stderr:write(("%s took %d s\n"):format(name, os.time() - start))
    local first, last, step = command:match "%-%-frames (%d+)-(%d+) %-%-step (%d+)"
    local count = runs.must(("find %s -name 'draft.*.png' -size +10k | wc -l"):format(name))
    cases.check(name .. "_pictures", tonumber(count), (last - first) // step + 1, 0)
    if plots then
        runs.must(("cd %s && for file in *.png; do cp $file '%s'/%s.$file; done"):format(name, plots, name))
    end
    runs.must("rm -r " .. name)
end

for template in runs.must "brine new":gmatch "(%S+)[^\n]*" do
    cases.add(template, function() draft(template, template) end)
end

local function add_with_file(name, template, option, file, flags)
    cases.add(name, function()
        if data then
            draft(template, name, ("--set '%s=%s/%s' %s"):format(option, data, file, flags or ""))
        end
    end)
end

add_with_file("buoy", "open_ocean", "record", "spectra/ndbc_41010.data_spec")
add_with_file("ship", "boat_wake", "hull", "mesh/viking_ship.stl",
    "--set up=z --set heading=90 --set scale=1.4 --set density=60")
add_with_file("blender", "foreign_cache", "cache", "blender/blender341_liquid_half_resumable_0012.vdb")
add_with_file("blender_particles", "foreign_cache", "cache", "blender/blender341_liquid_default_0004.vdb",
    "--set grid=particles")

cases.run()
