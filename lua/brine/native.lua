---@meta
-- Declares the module that tools/inspect provides, and the editor of tools/repl. It never runs.

---@class brine.Canvas Colours are 0xRRGGBB.
---@field size fun(self: brine.Canvas): integer, integer
---@field pixel fun(self: brine.Canvas, x: integer, y: integer): integer, integer, integer From 0.
---@field line fun(self: brine.Canvas, ...: number) x0, y0, x1, y1, thickness, colour.
---@field paste fun(self: brine.Canvas, source: brine.Canvas, ...: integer) Left, top, width, height.
---@field png fun(self: brine.Canvas): string
---@field sixel fun(self: brine.Canvas): string

---@alias brine.Summary table<"min"|"max"|"mean"|"deviation"|"negative"|"not_finite", number>

---@class brine.Values Numbers or triples.
---@field get fun(self: brine.Values, index: integer): any
---@field component fun(self: brine.Values, name: string): brine.Values x, y, z or length.
---@field summary fun(self: brine.Values): brine.Summary Of the finite ones; `negative` is a share.
---@field paint fun(self: brine.Values, ...: any): brine.Canvas Width, RGB bytes, low, high, contour colour.

---@class brine.Lattice The first axis varies fastest.
---@field origin brine.Triple
---@field steps brine.Triple[]
---@field counts integer[]
---@field width number

---@class brine.Lowered: brine.Origin A node that the compiler made, and the one that it stems from.
---@field key string

---@class brine.Step: brine.Lowered
---@field constant boolean
---@field cpu_only boolean
---@field value number|brine.Triple|nil Nil if it did not run.
---@field settled number? Its value, if its range gave that.
---@field position brine.Triple?
---@field inputs { step: integer, name: string, live: boolean, gated: boolean, absent: boolean }[]

---@class brine.Timing: brine.Lowered
---@field seconds number
---@field samples integer? Nil for the part of a node that moves positions.

---@class brine.Holding: brine.Lowered
---@field data string Equal where nodes share data.
---@field bytes integer

---@class brine.Geometry
---@field points integer
---@field faces integer?
---@field curves integer?
---@field attributes { name: string, components: integer, whole: boolean }[]

---@class brine.Solver At a frame.
---@field name string
---@field folder string Of its cache.
---@field frame integer
---@field [integer] { name: string, value: number } Its statistics.

---@class brine.Camera As brine_camera.
---@field position brine.Triple
---@field right brine.Triple
---@field up brine.Triple
---@field forward brine.Triple
---@field shift number[]
---@field half_width number
---@field focus number
---@field frames boolean Whether it leaves its place or its aim to a subject.

---@class brine.View A node at a time, with its data loaded.
---@field close fun(self: brine.View)
---@field kind fun(self: brine.View): "scalar"|"surface"|"density"|"vec3"|"geometry"
---@field sample fun(self: brine.View, point: brine.Triple, width: number): any, any And the gradient.
---@field range fun(self: brine.View, low: brine.Triple, high: brine.Triple, width: number): table
---@field bounds fun(self: brine.View, width: number): brine.Triple, brine.Triple
---@field camera fun(self: brine.View, aspect: number, low: brine.Triple?, high: brine.Triple?): brine.Camera
---@field raycast fun(self: brine.View, ...: any): number Origin, direction, reach, width.
---@field render fun(self: brine.View, x: integer, y: integer, seconds: number, outputs: any[]): brine.Canvas
---@field lattice fun(self: brine.View, lattice: brine.Lattice): brine.Values
---@field lowered fun(self: brine.View, node: brine.Node): brine.Lowered?
---@field trace fun(self: brine.View, point: brine.Triple, width: number): brine.Step[], integer And the last.
---@field profile fun(self: brine.View, lattice: brine.Lattice): brine.Timing[], number And the overhead.
---@field memory fun(self: brine.View): brine.Holding[]
---@field geometry fun(self: brine.View): brine.Geometry
---@field attribute fun(self: brine.View, name: string): brine.Values
---@field solvers fun(self: brine.View): brine.Solver[] Each after those that feed it.
---@field edges fun(self: brine.View): integer[] Pairs of points.

---@class brine.Graph A graph file, in its sandbox.
---@field outputs fun(self: brine.Graph): { name: string, node: brine.Node }[]
---@field settings fun(self: brine.Graph): table<string, brine.Node>
---@field labelled fun(self: brine.Graph): brine.Node[]
---@field ask fun(self: brine.Graph, name: string, ...: any): any Calls a function of brine/graph.lua.

---@class brine.Editor
---@field is_interactive fun(self: brine.Editor): boolean
---@field read fun(self: brine.Editor, prompt: string, complete: function): string?, boolean And if Ctrl-C.
---@field remember fun(self: brine.Editor, entry: string)
---@field evaluate fun(self: brine.Editor, action: function, ...: any): boolean, any A pcall that Ctrl-C ends.

---@class brine.FileRead
---@field path string
---@field referrer string? The graph's own path, if this is a file that its file refers to.

---@class brine.Native
---@field open_graph fun(path: string, overrides: string[], text: string?): brine.Graph
---@field frame_time fun(settings: brine.Node?, frame: number): number
---@field time_frame fun(settings: brine.Node?, time: number): number
---@field view fun(nodes: brine.Node[], time: number, ...: any): brine.View Gradient, distance, path, graph.
---@field files_changed fun(): boolean Any that were read since it was last true.
---@field cache_usage fun(): integer, integer Bytes, and loads so far.
---@field canvas fun(width: integer, height: integer, color: integer): brine.Canvas
---@field check_output fun(path: string) Fails for a file that graphs read, or that cannot be written.
---@field write_file fun(path: string, content: string) After that check; whole or not at all.
---@field copy_file fun(from: string, to: string) Whole or not at all.
---@field files_read fun(): brine.FileRead[] Or looked for, while files are being watched.
---@field write_svg fun(path: string, dot: string)
---@field csv_text fun(text: string): string
---@field real_path fun(path: string): string?
---@field list_folder fun(path: string): string[] Folders end in a slash.
---@field clock fun(): number
---@field terminal_size fun(): integer?, integer, integer, integer Columns, rows, and pixels or 0.
---@field ask_terminal fun(question: string): string? Nil if it could not be asked.
local native = {}

return native
