---@meta
-- Declares the module that C provides. This file is for editors and the type checker; it never runs.

---A field, or geometry. Constructors are its methods, and its outputs are its members.
---@class brine.Node
---@field [string] any

---@alias brine.Triple number[]
---@alias brine.Field brine.Node|number|brine.Triple

---@class brine.Origin
---@field type string
---@field label string?
---@field file string?
---@field line integer 0 if it is unknown.

---A node as its author wrote it.
---@class brine.Description: brine.Origin
---@field key string Equal for equal nodes.
---@field arguments table<string, any>
---@field folder string That its paths are relative to.
---@field value number|brine.Triple|nil If it is the same everywhere.

---@alias brine.YamlEvents fun(): string, integer, string, string?, string?, boolean

---@class brine.Core
---@field constructors table<string, fun(...): brine.Node> One for each node type.
---@field may_be_shadowed table<string, true> The types that came after the first release.
---@field node_types fun(): brine.Type[]
---@field declare fun(type: brine.Type): fun(...): table, string? Gives arguments by name, and the label.
---@field node_metatable table
---@field type_of fun(value: any): string? The node's type, or nil if it is not a node.
---@field key_of fun(node: brine.Node): string
---@field outputs_of fun(node: brine.Node): string[]
---@field describe fun(node: brine.Node): brine.Description
---@field labelled fun(node: brine.Node, label: string): brine.Node
---@field guarded fun(action: function): function Runs it in the C locale, and keeps a tail call's line.
---@field hosted fun(action: function): function Runs a host's function in the host's locale.
---@field fail fun(message: string) Raises an error at the user's line.
---@field set_line fun(line: integer) Stands for the user's line while no script is running.
---@field set_format fun(version: integer) The nodes made next keep that YAML format's defaults; 0 ends it.
---@field inferred_of fun(node: brine.Node, first_frame: number?): table<string, any> What was left out.
---@field suggest fun(wrong: string, names: string[]): string, boolean A hint, and whether it is close.
---@field add_output fun(name: string, value: brine.Field)
---@field apply_settings fun(node: brine.Node)
---@field charge fun(instructions: number) Raises an error if a limit has been reached.
---@field read_file fun(path: string, optional: boolean?): string Nil if it is optional and not there.
---@field source_of fun(text: string, path: string): string Without a byte order mark or a #! line.
---@field yaml_events fun(text: string): brine.YamlEvents Each has a kind, line, text, anchor, tag, plainness.
---@field print fun(line: string)
---@field out_of_memory string
---@field folder string The graph's: empty, or ending in a slash.
---@field search_path string BRINE_PATH.
---@field overrides string[] Each is "name=value".
local core = {}

return core
