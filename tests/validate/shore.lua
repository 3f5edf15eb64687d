-- Shores, rivers and long wakes. See cases.lua for how to run it.
local cases = require "cases"

require "shore_waves"
require "shore_surf"
require "shore_water"
require "shore_wakes"
require "shore_runs"

cases.run()
