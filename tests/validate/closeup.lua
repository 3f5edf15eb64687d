-- Thin film, wetness and hero bubbles. See cases.lua for how to run it.
local cases = require "cases"

require "closeup_film"
require "closeup_wetness"
require "closeup_bubbles"

cases.run()
