---@meta
-- Declares the module that tools/view provides. It never runs.

---@alias brine.Array userdata Numbers that reach the page as a typed array.
---@alias brine.Output { name: string, node: brine.Node }

---@class brine.Track A solver, as brine_timeline_entry.
---@field name string
---@field type string
---@field file string?
---@field line integer
---@field first integer Its first frame, with the pre-roll.
---@field reads boolean Whether it reads another solver.

---@class brine.Order
---@field frame number The first, for a movie.
---@field count integer? Of a movie's frames.
---@field width integer
---@field height integer
---@field samples integer 1 asks for a flipbook's shading.

---@class brine.Packing
---@field budget integer The most points to send.
---@field attributes table<string, string> By the name of the array to send each as.
---@field is_painted boolean? Send the colours of a mesh's materials too.
---@field texture string? In place of those.

---Outputs with a shot's settings, compiled. A method that takes a time is about the first output.
---@class brine.Scene
---@field kind fun(self: brine.Scene): string, boolean As brine.View's, and whether it is animated.
---@field solvers fun(self: brine.Scene): brine.Track[] Each after those that it reads.
---@field find_frame fun(self: brine.Scene, solver: integer, frame: integer): table<string, number>?
---@field simulate fun(self: brine.Scene, solver: integer, last: integer)
---@field geometry fun(self: brine.Scene, time: number, packing: brine.Packing): table
---@field nearest fun(self: brine.Scene, time: number, place: brine.Triple): integer A point, from 1.
---@field lattice fun(self: brine.Scene, time: number, cells: table): brine.Array Low, high, counts, width.
---@field waves fun(self: brine.Scene, time: number): table? Nil unless it is an ocean with no mask.
---@field sky fun(self: brine.Scene, time: number): table
---@field material fun(self: brine.Scene, output: string, form: string): table? Nil if it is hidden.
---@field render fun(self: brine.Scene, order: brine.Order, listener: fun(picture: table))
---@field movie fun(self: brine.Scene, order: brine.Order, listener: fun(news: table))

---@class brine.ViewNative
---@field scene fun(graph: brine.Graph, outputs: brine.Output[], settings: brine.Node[]): brine.Scene
---@field json fun(value: any): string With its keys in order.
---@field encode fun(value: table): string As a part of a reply.
---@field post fun(part: string, is_draft: boolean?) A draft is dropped if the next part overtakes it.
local native = {}

return native
