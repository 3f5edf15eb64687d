-- A liquid on an adaptive grid. See cases.lua for how to run it.
local cases = require "cases"

require "adaptive_water"
require "adaptive_features"

cases.run()
