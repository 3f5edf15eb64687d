-- Spray, mist and air. See cases.lua for how to run it.
local cases = require "cases"

require "states_transitions"
require "states_drops"
require "states_runs"

cases.run()
