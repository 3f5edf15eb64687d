-- Rigid bodies in a liquid. See cases.lua for how to run it.
local cases = require "cases"

require "bodies_water"
require "bodies_contact"
require "bodies_direction"
require "bodies_runs"

cases.run()
