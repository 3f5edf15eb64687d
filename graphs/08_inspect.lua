-- Not a graph, but a script that looks into one with the prompt's functions. Try:
--     brine run graphs/08_inspect.lua
local inspect = require "brine.inspect"

local folder = arg[0]:match "^.*/" or ""
inspect.open(folder .. "02_ocean.lua", { swell = false })

print "wind (m/s)   significant height (m)"
for wind = 4, 16, 4 do
    inspect.set("wind", wind)
    local height = inspect.statistics("height", { bounds = { { 0, 0, 0 }, { 2000, 0, 2000 } } })
    print(("%10d   %.2f"):format(wind, 4 * height.deviation))
end

inspect.plot("height", { from = { 0, 0, 0 }, to = { 200, 0, 0 } })
inspect.slice("height", { bounds = { { 0, 0, 0 }, { 300, 0, 150 } }, file = "height.png" })
print "The heights from above are in height.png."
