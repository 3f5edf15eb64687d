-- The liquid solver, its cache and buoyancy. See cases.lua for how to run it.
local cases = require "cases"

require "liquid_physics"
require "liquid_motion"
require "liquid_solids"
require "liquid_options"
require "liquid_volume"
require "liquid_sea"
require "liquid_runs"

cases.run()
