---@meta
-- Declares the module that C provides. This file is for editors and the type checker; it never runs.

---A field, or geometry. Constructors are its methods, and its outputs are its members.
---@class brine.Node
---@field [string] any

---@alias brine.Triple number[]
---@alias brine.Field brine.Node|number|brine.Triple

---@class brine.Core
---@field constructors table<string, fun(...): brine.Node> One for each node type.
---@field node_metatable table
---@field type_of fun(value: any): string? The node's type, or nil if it is not a node.
---@field outputs_of fun(node: brine.Node): string[]
---@field fail fun(message: string) Raises an error at the user's line.
---@field suggest fun(wrong: string, names: string[]): string, boolean A hint, and whether it is close.
---@field add_output fun(name: string, value: brine.Field)
---@field apply_settings fun(node: brine.Node): boolean
---@field charge fun(instructions: number) Raises an error if a limit has been reached.
---@field load_file fun(path: string): function? Nil if there is no such file.
---@field print fun(line: string)
---@field out_of_memory string
---@field folder string The graph's: empty, or ending in a slash.
---@field search_path string BRINE_PATH.
---@field overrides string[] Each is "name=value".
local core = {}

return core
