-- Bubbles and foam. See cases.lua for how to run it.
local cases = require "cases"

require "whitewater_bubbles"
require "whitewater_foam"
require "whitewater_runs"

cases.run()
