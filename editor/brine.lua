---@meta brine
-- luacheck: ignore
-- `brine nodes --annotations` writes this file from the descriptors.

---@alias brine.Number number|brine.Node A number, or arithmetic on params.
---@alias brine.Triple brine.Number|brine.Number[]
---@alias brine.Field brine.Number|brine.Number[]

---@class brine.Node
---@operator unm: brine.Node
---@operator add(any): brine.Node
---@operator sub(any): brine.Node
---@operator mul(any): brine.Node
---@operator div(any): brine.Node
---@operator idiv(any): brine.Node
---@operator mod(any): brine.Node
---@operator pow(any): brine.Node
---@operator bor(any): brine.Node
---@operator band(any): brine.Node
local Node = {}
Node.x, Node.y, Node.z, Node.velocity = Node, Node, Node, Node

---@class brine
local b = {}

---What the viewer shows of a param or an option.
---@class brine.Hints
---@field unit? string
---@field min? number # The ends of its slider.
---@field max? number
---@field choices? any[] # Any other value is an error.
---@field doc? string

---A plain Lua value, which --set can replace.
---@generic T
---@param name string
---@param default T
---@param hints? brine.Hints
---@return T
function b.option(name, default, hints) end

---The mesh that --set asset=FILE gives, placed by the options that go with it; or nil.
---@param defaults? { heading: number?, place: number[]?, travel: number[]? }
---@return brine.Node?
function b.asset_option(defaults) end

---The camera that --set camera=FILE gives, or else one of this table.
---@param otherwise table
---@return brine.Node
function b.camera_option(otherwise) end

---@class brine.Definition
---@field name string
---@field doc? string
---@field example? string
---@field inputs? table[]
---@field parameters? table[]
---@field outputs? table[]
---@field build fun(given: table): brine.Node, table<string, brine.Node>?

---Gives a function checked parameters and help, and makes it a member of b and a method of nodes.
---@param definition brine.Definition
---@return fun(...): brine.Node
function b.define(definition) end

---@class brine.OceanArguments
---@field spectrum? brine.Node|"jonswap"|"pierson_moskowitz"|"tma" # A buoy_spectrum or wave_spectrum, in place of the wind's waves.
---@field mask? brine.Field # Scales all the waves: 0 is a calm. It is read at y = 0. (default 1, from 0 to 1)
---@field layers? brine.Node|(brine.Node)[] # More spectra and single waves, which add to the sea.
---@field wind_speed? brine.Number # At 10 m up; 0 raises no waves. (m/s, default 10, from 0 to 100)
---@field fetch? brine.Number # How far the wind has blown over water. (m, default 100000, at least 1)
---@field wave_height? brine.Number # The significant height, in place of the wind's. Given alone, it sets the period too. (m, from 0 to 1000)
---@field period? brine.Number # Of the peak, in place of the wind's. Given alone, it keeps the wind's height, or lowers it for waves shorter than the wind's. (s, from 0.01 to 100)
---@field sharpness? brine.Number # JONSWAP's gamma: higher values make the waves more regular. (default 3.3, from 1 to 100)
---@field spreading? "hasselmann"|"cosine_squared"|"mitsuyasu"|"donelan_banner" # How the waves fan out about their direction. (default "hasselmann")
---@field swell? brine.Number # Narrows the fan, which lengthens the crests, as for waves from far away. (default 0, from 0 to 1)
---@field direction? brine.Number # Where the waves travel to, from +x toward +z. If absent, +x, or as measured. (degrees)
---@field min_wavelength? brine.Number # Shorter waves are left out, and the others stay the same. (m, default 0.1, from 0.001 to 10000)
---@field max_wavelength? brine.Number # Longer waves are left out, likewise. (m, above 0)
---@field seed? brine.Number # Picks the waves. (default 0)
---@field depth? brine.Number # Slows the long waves; deep if absent. The solid has no floor. (m, at least 0.01)
---@field dispersion? "capillary"|"finite_depth"|"deep" # What sets the waves' speeds: gravity, depth and surface tension; the first two; or gravity alone. (default "capillary")
---@field chop? brine.Number # Sideways motion, which sharpens crests; 1 is physical. (default 1, from 0 to 4)
---@field current? brine.Triple # Carries the waves and the foam, and adds to the velocity. (m/s, default { 0, 0, 0 }, from -1000 to 1000)
---@field loop? brine.Number # The sea repeats exactly after this time, to which its frequencies are rounded. (s, at least 0.001)
---@field whitecap_threshold? brine.Number # How far a crest squeezes the water before it breaks; lower gives more foam. (default 0.3, from 0.01 to 10)
---@field whitecap_life? brine.Number # How long foam takes to vanish. (s, default 8, from 0.01 to 30)
---@field legacy? boolean # Leave round whitecaps with no streaks, as version 0.1.0 did, for graphs of that time. (default false)
---@field label? string # Names the node, for inspection and messages.

---@class brine.OceanArgumentsNode: brine.Node
---@field surface brine.Node # The ocean itself.
---@field height brine.Node # The surface's y above or below the sample, in metres.
---@field displacement brine.Node # How far the water that rests at the sample has moved. Above y = 0 it is the surface's.
---@field velocity brine.Node # Of the water at the sample; above the surface, of the surface.
---@field acceleration brine.Node # Of the same water, without gravity.
---@field jacobian brine.Node # The surface's area over its area at rest; below 1 at crests.
---@field whitecaps brine.Node # The share of the surface that foam covers.
---@field roughness brine.Node # The RMS slope of the waves that the filter width has removed.

---An endless sea, solid below. Its value is the height above the surface. A wider filter fades the shorter waves out.
---@param arguments? brine.OceanArguments
---@return brine.OceanArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.OceanArgumentsNode
function b.ocean(arguments) end

---An endless sea, solid below. Its value is the height above the surface. A wider filter fades the shorter waves out.
---@param arguments? brine.OceanArguments
---@return brine.OceanArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.OceanArgumentsNode
function Node:ocean(arguments) end

---@class brine.WaveSpectrumArguments
---@field mask? brine.Field # Scales these waves. It is read at y = 0. (default 1, from 0 to 1)
---@field spectrum? "jonswap"|"pierson_moskowitz"|"tma" # Pierson-Moskowitz is fully developed, whatever the fetch. TMA is JONSWAP, limited by the depth. (default "jonswap")
---@field wind_speed? brine.Number # At 10 m up; 0 raises no waves. (m/s, default 10, from 0 to 100)
---@field fetch? brine.Number # How far the wind has blown over water. (m, default 100000, at least 1)
---@field wave_height? brine.Number # The significant height, in place of the wind's. Given alone, it sets the period too. (m, from 0 to 1000)
---@field period? brine.Number # Of the peak, in place of the wind's. Given alone, it keeps the wind's height, or lowers it for waves shorter than the wind's. (s, from 0.01 to 100)
---@field sharpness? brine.Number # JONSWAP's gamma: higher values make the waves more regular. (default 3.3, from 1 to 100)
---@field spreading? "hasselmann"|"cosine_squared"|"mitsuyasu"|"donelan_banner" # How the waves fan out about their direction. (default "hasselmann")
---@field swell? brine.Number # Narrows the fan, which lengthens the crests, as for waves from far away. (default 0, from 0 to 1)
---@field direction? brine.Number # Where the waves travel to, from +x toward +z. If absent, +x, or as measured. (degrees)
---@field min_wavelength? brine.Number # Shorter waves are left out, and the others stay the same. (m, default 0.001, from 0.001 to 10000)
---@field max_wavelength? brine.Number # Longer waves are left out, likewise. (m, above 0)
---@field seed? brine.Number # Picks the waves. (default 0)
---@field label? string # Names the node, for inspection and messages.

---A wind sea or a swell, for an ocean's layers.
---@param arguments? brine.WaveSpectrumArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.wave_spectrum(arguments) end

---A wind sea or a swell, for an ocean's layers.
---@param arguments? brine.WaveSpectrumArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:wave_spectrum(arguments) end

---@class brine.BuoySpectrumArguments
---@field mask? brine.Field # Scales these waves. It is read at y = 0. (default 1, from 0 to 1)
---@field path? string # NDBC's spectral densities, real-time or historical, or a table of frequency (Hz) and density (m^2/Hz). It may be gzipped. (required)
---@field record? string|integer # A row's number, from 1, or its date, like "2020-06-08 03:50"; the first if absent.
---@field directional? boolean # Whether to read direction files. Without them, 'spreading' stands in. (default true)
---@field alpha1? string # NDBC's .swdir or d file, if it is not beside the densities under that name.
---@field alpha2? string # NDBC's .swdir2 or i file, if it is not beside the densities under that name.
---@field r1? string # NDBC's .swr1 or j file, if it is not beside the densities under that name.
---@field r2? string # NDBC's .swr2 or k file, if it is not beside the densities under that name.
---@field spreading? "hasselmann"|"cosine_squared"|"mitsuyasu"|"donelan_banner" # How the waves fan out about their direction. (default "hasselmann")
---@field swell? brine.Number # Narrows the fan, which lengthens the crests, as for waves from far away. (default 0, from 0 to 1)
---@field direction? brine.Number # Where the waves travel to, from +x toward +z. If absent, +x, or as measured. (degrees)
---@field min_wavelength? brine.Number # Shorter waves are left out, and the others stay the same. (m, default 0.001, from 0.001 to 10000)
---@field max_wavelength? brine.Number # Longer waves are left out, likewise. (m, above 0)
---@field seed? brine.Number # Picks the waves. (default 0)
---@field legacy? boolean # Read a table, and look for direction files, as version 0.1.0 did, for graphs of that time. (default false)
---@field label? string # Names the node, for inspection and messages.

---The waves that a buoy measured, for an ocean's spectrum or layers. North is -z, and east is +x.
---@param arguments? brine.BuoySpectrumArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.buoy_spectrum(arguments) end

---The waves that a buoy measured, for an ocean's spectrum or layers. North is -z, and east is +x.
---@param arguments? brine.BuoySpectrumArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:buoy_spectrum(arguments) end

---@class brine.GerstnerWaveArguments
---@field mask? brine.Field # Scales these waves. It is read at y = 0. (default 1, from 0 to 1)
---@field height? brine.Number # From trough to crest. (m, required, from 0 to 10000)
---@field wavelength? brine.Number # From crest to crest. (m, at least 0.001)
---@field period? brine.Number # In place of the wavelength. (s, from 0.01 to 1000)
---@field direction? brine.Number # Where it travels to, from +x toward +z. (degrees, default 0)
---@field center? brine.Triple # The middle of its highest crest, at time 0. (m, default { 0, 0, 0 })
---@field crest_length? brine.Number # Between the ends of its crests, toward which it fades; endless if absent. (m, at least 0.001)
---@field group_length? brine.Number # The same, from front to back. The group travels at the group speed, and crests pass through it. (m, at least 0.001)
---@field label? string # Names the node, for inspection and messages.

---A regular wave whose water goes round in circles, for an ocean's layers.
---@param arguments? brine.GerstnerWaveArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.gerstner_wave(arguments) end

---A regular wave whose water goes round in circles, for an ocean's layers.
---@param arguments? brine.GerstnerWaveArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:gerstner_wave(arguments) end

---@class brine.StokesWaveArguments
---@field mask? brine.Field # Scales these waves. It is read at y = 0. (default 1, from 0 to 1)
---@field height? brine.Number # From trough to crest. (m, required, from 0 to 10000)
---@field wavelength? brine.Number # From crest to crest. (m, at least 0.001)
---@field period? brine.Number # In place of the wavelength. (s, from 0.01 to 1000)
---@field direction? brine.Number # Where it travels to, from +x toward +z. (degrees, default 0)
---@field center? brine.Triple # The middle of its highest crest, at time 0. (m, default { 0, 0, 0 })
---@field crest_length? brine.Number # Between the ends of its crests, toward which it fades; endless if absent. (m, at least 0.001)
---@field group_length? brine.Number # The same, from front to back. The group travels at the group speed, and crests pass through it. (m, at least 0.001)
---@field label? string # Names the node, for inspection and messages.

---A regular wave of the fifth order, for an ocean's layers. It has the shape, the speed and the flow of a real steep wave.
---@param arguments? brine.StokesWaveArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.stokes_wave(arguments) end

---A regular wave of the fifth order, for an ocean's layers. It has the shape, the speed and the flow of a real steep wave.
---@param arguments? brine.StokesWaveArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:stokes_wave(arguments) end

---@class brine.VdbArguments
---@field path? string # The file; ####, $F4 or %04d in its name stands for the frame. (required)
---@field grid? string|integer # Its name, or its position from 1. A file with one grid needs neither.
---@field velocity? string|integer # The grid that holds its velocity, if that is not velocity, vel or v. Naming one also moves it between frames.
---@field type? "auto"|"surface"|"density"|"scalar"|"vec3"|"velocity"|"normal"|"color" # What it holds; by default, what the file says. (default "auto")
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field filter? boolean # False ignores the width, and loads several times faster. (default true)
---@field up? "y"|"z" # The file's up axis. With z, as from Blender, its (x, y, z) becomes (x, z, -y). (default "y")
---@field unit? brine.Number # The file's unit of length, for positions, distances and velocities. (m, default 1)
---@field value_scale? brine.Number # Multiplies its values. (default 1)
---@field velocity_scale? brine.Number # Multiplies its velocity, to make that per second. (default 1)
---@field background? brine.Number # Replaces the value of empty space, after scaling.
---@field extend? "auto"|"always"|"never" # Give true distance beyond a level set's band: where other nodes or rays need it, always or never. (default "auto")
---@field crop? boolean # Make everything beyond the box of its active voxels empty space, for a level set whose inside has leaked. (default false)
---@field missing? "error"|"hold"|"empty" # For a frame that has no file: fail, hold the one before (or else the first), or have nothing. (default "error")
---@field detect_vectors? boolean # Know velocities, normals and colours by their usual names and vector types, and join grids like vel.x, vel.y and vel.z. If false, only a grid called 'velocity' is one. (default true)
---@field label? string # Names the node, for inspection and messages.

---A grid from an OpenVDB file or sequence, at its own resolution. Widths above a voxel read a filtered pyramid. The file's other grids are its channels.
---@param arguments? brine.VdbArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.vdb(arguments) end

---@class brine.ImageArguments
---@field mesh? brine.Node # Read the picture at the UVs of this mesh's nearest point.
---@field uv? brine.Field # Or at this field's x and y. Its z is their change per metre, for filtering.
---@field path? string # A PNG, JPEG or OpenEXR file; #### stands for the frame. (required)
---@field read? "red"|"green"|"blue"|"alpha"|"color" # One channel, or the first three as a vec3. A grey picture has its grey in all three. (default "red")
---@field center? brine.Triple # Of the picture, on the plane. (m, default { 0, 0, 0 })
---@field size? brine.Triple # What it covers along x and z. (m, default { 1, 1, 1 }, at least 0)
---@field wrap? "zero"|"hold"|"repeat" # Beyond its edges: 0, the edge's value, or the picture again. (default "zero")
---@field srgb? boolean # Decode sRGB, as for a photograph. Otherwise values are as painted. (default false)
---@field missing? "error"|"hold"|"empty" # For a frame that has no file: fail, hold the one before (or else the first), or have nothing. (default "error")
---@field layer? string|integer # An OpenEXR file's layer, part or single channel, like 'diffuse' or 'Z'. By default, its main picture.
---@field legacy? boolean # Read an OpenEXR file as version 0.1.0 did, for graphs of that time. (default false)
---@field label? string # Names the node, for inspection and messages.

---A painted map, filtered by the width. By itself it is seen from above, with its top toward -z; a transform can turn it.
---@param arguments? brine.ImageArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.image(arguments) end

---A painted map, filtered by the width. By itself it is seen from above, with its top toward -z; a transform can turn it.
---@param arguments? brine.ImageArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:image(arguments) end

---@class brine.CurvesArgumentsPoints
---@field position? brine.Triple # Where it is. (m, required)
---@field wavevector? brine.Triple # Points across the crests, with a length of 2 pi / wavelength. (1/m, required)
---@field phase? brine.Number # Of the sine wave at the point. (radians, default 0)
---@field amplitude? brine.Number # Half the height from trough to crest. (m, required, at least 0)
---@field radius? brine.Number # How far the ripples reach from the curve. (m, default 0.2, above 0)
---@field curve? brine.Number # Points with the same number are joined in order. (default 0)

---@class brine.CurvesArguments
---@field path? string # A PLY file, a table or a sequence, with x y z kx ky kz phase amplitude radius curve for each vertex.
---@field points? (brine.CurvesArgumentsPoints|any[])[] # The same, as tables.
---@field missing? "error"|"hold"|"empty" # For a frame that has no file: fail, hold the one before (or else the first), or have nothing. (default "error")
---@field legacy? boolean # Read a file's names and units as version 0.1.0 did, for graphs of that time. (default false)
---@field label? string # Names the node, for inspection and messages.

---Wavefronts for wave_displace: polylines whose points carry a wave.
---@param arguments? brine.CurvesArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.curves(arguments) end

---@class brine.WaveDisplaceArguments
---@field surface? brine.Field # The surface that the ripples ride on.
---@field curves? brine.Node # Wave curves, lying on or near it.
---@field flat? boolean # Ignore y, so that curves drawn on a level plane drape over waves. (default false)
---@field label? string # Names the node, for inspection and messages.

---Ripples along wave curves, at their own resolution. Between the frames of a sequence they travel at their phase speed.
---@param arguments? brine.WaveDisplaceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.wave_displace(arguments) end

---Ripples along wave curves, at their own resolution. Between the frames of a sequence they travel at their phase speed.
---@param arguments? brine.WaveDisplaceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:wave_displace(arguments) end

---@class brine.PointsArgumentsPositions
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.PointsArguments
---@field path? string # Alembic or USD; or else OpenVDB points, PLY, classic .geo or .bgeo, legacy VTK or a table, where #### stands for the frame.
---@field positions? (brine.PointsArgumentsPositions|any[])[] # In place of a file, like { { 0, 1, 0 }, { 2, 1, 0 } }.
---@field grid? string|integer # The name or number of the points, if an OpenVDB file has several.
---@field columns? string|integer|(string|integer)[] # For a table that has no header, like "x y z vx vy vz".
---@field up? "y"|"z"|"x"|"-y"|"-z"|"-x" # The file's up axis. With z, as from Blender, its (x, y, z) becomes (x, z, -y). If absent, an FBX or USD file's own, or else y.
---@field unit? brine.Number # The file's unit of length, for positions and velocities. If absent, an FBX or USD file's own, or else 1. (m)
---@field velocity_scale? brine.Number # Multiplies its velocities, to make them per second. (default 1)
---@field drop_invalid? boolean # Leave out points whose position, velocity or radius is NaN, and do not fail. (default false)
---@field missing? "error"|"hold"|"empty" # For a frame that has no file: fail, hold the one before (or else the first), or have nothing. (default "error")
---@field legacy? boolean # Read a table as version 0.1.0 did, for graphs of that time. (default false)
---@field object? string|integer # Take only what is or lies under this: a name, a path, or a pattern like "wheel*".
---@field clip? string|integer # The name or number of the animation to play; the first if absent.
---@field loop? boolean # Repeat the clip, and do not hold its ends. (default false)
---@field speed? brine.Number # Of the clip, from its start. (default 1, from -1000 to 1000)
---@field offset? brine.Number # Play it this much later. (frames, default 0)
---@field by_frame? boolean # Keep to the shot's frames under a `time_scale`, as for animation that is slow already. (default false)
---@field label? string # Names the node, for inspection and messages.

---Particles from a file or a sequence. Between frames they move by their velocity.
---@param arguments? brine.PointsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.points(arguments) end

---@class brine.MeshArguments
---@field path? string # glTF, FBX, Alembic, USD, OBJ, PLY, STL, OFF, or a format that Assimp reads; #### stands for the frame. (required)
---@field up? "y"|"z"|"x"|"-y"|"-z"|"-x" # The file's up axis. With z, as from Blender, its (x, y, z) becomes (x, z, -y). If absent, an FBX or USD file's own, or else y.
---@field unit? brine.Number # The file's unit of length, for positions and velocities. If absent, an FBX or USD file's own, or else 1. (m)
---@field velocity_scale? brine.Number # Multiplies its velocities, to make them per second. (default 1)
---@field drop_invalid? boolean # Leave out points whose position, velocity or radius is NaN, and do not fail. (default false)
---@field missing? "error"|"hold"|"empty" # For a frame that has no file: fail, hold the one before (or else the first), or have nothing. (default "error")
---@field front? "usual"|"y"|"z"|"x"|"-y"|"-z"|"-x" # The file's axis that becomes z. If this and `up` are absent, an FBX file's own.
---@field left_handed? boolean # The file's axes are left-handed, so x is mirrored. If this and `up` are absent, as an FBX file says.
---@field shading? boolean # Read its colours and normals. Without them it is faceted, in its material's colour. (default true)
---@field weld? boolean # Join all vertices that are at one position, as across seams, and drop its normals. (default false)
---@field legacy? boolean # Read sRGB colours as if they were linear, as version 0.1.0 did, for graphs of that time. (default false)
---@field object? string|integer # Take only what is or lies under this: a name, a path, or a pattern like "wheel*".
---@field clip? string|integer # The name or number of the animation to play; the first if absent.
---@field loop? boolean # Repeat the clip, and do not hold its ends. (default false)
---@field speed? brine.Number # Of the clip, from its start. (default 1, from -1000 to 1000)
---@field offset? brine.Number # Play it this much later. (frames, default 0)
---@field by_frame? boolean # Keep to the shot's frames under a `time_scale`, as for animation that is slow already. (default false)
---@field still? boolean # As it was modelled, with no animation, skins or morphs, and nothing hidden. (default false)
---@field label? string # Names the node, for inspection and messages.

---A mesh from a file or a sequence. It plays any animation that the file has, with its velocity.
---@param arguments? brine.MeshArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.mesh(arguments) end

---@class brine.GridArguments
---@field center? brine.Triple # Its middle. (m, default { 0, 0, 0 })
---@field size? brine.Number # Along x and z. (m, default 10)
---@field resolution? brine.Number # Points along each side. (default 128, from 2 to 8192)
---@field label? string # Names the node, for inspection and messages.

---A level square of quads.
---@param arguments? brine.GridArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.grid(arguments) end

---@class brine.CameraGridArguments
---@field camera? brine.Field # A `b.camera`, which may move, in place of `position`, `look_at` and `fov`.
---@field position? brine.Triple # The camera's. (m)
---@field look_at? brine.Triple # The middle of its picture. (m, default { 0, 0, 0 })
---@field fov? brine.Number # From side to side. (degrees, default 50, from 0.01 to 170)
---@field aspect? brine.Number # The picture's width over its height. (default 1.77778, from 0.1 to 10)
---@field reach? brine.Number # Where the sheet ends, short of the horizon. (m, default 10000, at least 1)
---@field margin? brine.Number # Beyond the picture's edges, for the water that waves bring into it. (m, default 4, at least 0)
---@field resolution? brine.Number # Points along each side. (default 512, from 2 to 8192)
---@field label? string # Names the node, for inspection and messages.

---Quads on the plane y = 0 that are evenly spaced in a camera's picture. Each point's 'width' is the size of its quad, so a deformer leaves out the waves that it cannot show.
---@param arguments? brine.CameraGridArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.camera_grid(arguments) end

---Quads on the plane y = 0 that are evenly spaced in a camera's picture. Each point's 'width' is the size of its quad, so a deformer leaves out the waves that it cannot show.
---@param arguments? brine.CameraGridArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:camera_grid(arguments) end

---@class brine.ScatterArgumentsBounds
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.ScatterArguments
---@field input? brine.Field # A surface or a mesh.
---@field density? brine.Field # The share of the points to keep. (default 1, from 0 to 1)
---@field where? "inside"|"surface" # Throughout it, or on it. (default "inside")
---@field spacing? brine.Number # There is one point to a cube, or a square, of this side. (m, default 0.1)
---@field jitter? brine.Number # How much of its cube a point may be anywhere in. (default 0.5, from 0 to 1)
---@field bounds? (brine.ScatterArgumentsBounds|any[])[] # Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.
---@field seed? brine.Number # Picks the places. (default 0)
---@field fill_cavities? boolean # Fill a mesh's sealed hollows too. (default false)
---@field label? string # Names the node, for inspection and messages.

---Points in or on a surface or a mesh. They have its velocity, on it its normal, and a radius: inside, that which gives them its volume.
---@param arguments? brine.ScatterArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.scatter(arguments) end

---Points in or on a surface or a mesh. They have its velocity, on it its normal, and a radius: inside, that which gives them its volume.
---@param arguments? brine.ScatterArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:scatter(arguments) end

---@class brine.MergeArguments
---@field inputs? brine.Node|(brine.Node)[] # Points, curves or meshes.
---@field label? string # Names the node, for inspection and messages.

---Joins geometry. An attribute that one input lacks is 0 there. Of n inputs, the k-th from 0 has its ids changed to n * id + k, modulo 2^53.
---@param arguments? brine.MergeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.merge(arguments) end

---Joins geometry. An attribute that one input lacks is 0 there. Of n inputs, the k-th from 0 has its ids changed to n * id + k, modulo 2^53.
---@param arguments? brine.MergeArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:merge(arguments) end

---@class brine.ToMeshArgumentsBounds
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.ToMeshArguments
---@field input? brine.Field # A surface, or any field that is negative inside.
---@field voxel? brine.Number # The voxels' size. If absent, 1/256 of the longest side. (m)
---@field bounds? (brine.ToMeshArgumentsBounds|any[])[] # Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field adaptivity? brine.Number # Above 0, flat parts get larger faces. (default 0, from 0 to 1)
---@field normals? boolean # Store the field's normals. (default true)
---@field velocity? boolean # Store its velocity, if it has one. (default true)
---@field channels? string|integer|(string|integer)[] # Others to store, like { "whitecaps" }.
---@field label? string # Names the node, for inspection and messages.

---A surface as a mesh, which is watertight except where the bounds cut it.
---@param arguments? brine.ToMeshArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.to_mesh(arguments) end

---A surface as a mesh, which is watertight except where the bounds cut it.
---@param arguments? brine.ToMeshArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:to_mesh(arguments) end

---@class brine.CameraMeshArguments
---@field input? brine.Field # A surface.
---@field camera? brine.Field # A `b.camera`, which may move, in place of `position`, `look_at` and `fov`.
---@field position? brine.Triple # The camera's. (m)
---@field look_at? brine.Triple # The middle of its picture. (m, default { 0, 0, 0 })
---@field fov? brine.Number # From side to side. (degrees, default 50, from 0.01 to 170)
---@field aspect? brine.Number # The picture's width over its height. (default 1.77778, from 0.1 to 10)
---@field resolution? brine.Number # Faces across the picture. (default 320, at least 8)
---@field reach? brine.Number # The depth where it ends. (m, default 10000, at least 0.001)
---@field margin? brine.Number # How much wider than the picture it is, for reflections and motion. (default 0.2, from 0 to 4)
---@field adaptivity? brine.Number # Above 0, flat parts get larger faces. (default 0, from 0 to 1)
---@field normals? boolean # Store the field's normals. (default true)
---@field velocity? boolean # Store its velocity, if it has one. (default true)
---@field channels? string|integer|(string|integer)[] # Others to store, like { "whitecaps" }.
---@field label? string # Names the node, for inspection and messages.

---What a camera sees of a surface, as a mesh whose faces are all of one size in the picture. Each point's 'width' is that size in metres, and the filter width there.
---@param arguments? brine.CameraMeshArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.camera_mesh(arguments) end

---What a camera sees of a surface, as a mesh whose faces are all of one size in the picture. Each point's 'width' is that size in metres, and the filter width there.
---@param arguments? brine.CameraMeshArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:camera_mesh(arguments) end

---@class brine.RivuletPathsArguments
---@field mesh? brine.Node # That they run on.
---@field starts? brine.Node # Points on it. A path has the attributes of its start.
---@field mask? brine.Field # They run only where this is above 0.5, and go round the rest if they can. (default 1)
---@field octaves? brine.Number # Each has twice the paths of the last, which are shorter and are drawn to the earlier. (default 3, from 1 to 12)
---@field length? brine.Number # The longest. (m, default 0.3)
---@field step? brine.Number # Between points. (m, default 0.001, from 1e-06 to 1000)
---@field meander? brine.Number # The most that they stray from the steepest way. (degrees, default 50, from 0 to 80)
---@field attraction? brine.Number # How far off an earlier path draws them. (m, default 0.015, from 0 to 1000)
---@field gravity? brine.Triple # Only its direction counts. (default { 0, -1, 0 })
---@field seed? brine.Number # Picks the paths. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Curves that wander down a mesh, and never up. They have the attributes normal, tangent, along and length (in metres), octave, and curve (the id of the start).
---@param arguments? brine.RivuletPathsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.rivulet_paths(arguments) end

---Curves that wander down a mesh, and never up. They have the attributes normal, tangent, along and length (in metres), octave, and curve (the id of the start).
---@param arguments? brine.RivuletPathsArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:rivulet_paths(arguments) end

---@class brine.SoapFillArgumentsBounds
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.SoapFillArguments
---@field shape? brine.Field # A surface.
---@field species? "bath"|"lather"|"suds" # Their radii are 3, 1 and 5 mm, and their spreads are 0.3, 0.12 and 0.5. (default "bath")
---@field radius? brine.Number # The median, in place of the species'. (m)
---@field spread? brine.Number # The standard deviation of the radii's logarithms, in place of the species'. (from 0 to 0.6)
---@field shell? brine.Number # Leaves it hollow below this depth, which is eight radii or more. (m, above 0)
---@field rest? brine.Number # How far apart bubbles that touch settle, over the sum of their radii. (default 0.8, from 0.5 to 0.95)
---@field bounds? (brine.SoapFillArgumentsBounds|any[])[] # Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.
---@field seed? brine.Number # Picks the radii and places. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Fills a surface with soap bubbles that have already settled together. Each has its radius, its depth, and an opacity that rises with that.
---@param arguments? brine.SoapFillArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.soap_fill(arguments) end

---Fills a surface with soap bubbles that have already settled together. Each has its radius, its depth, and an opacity that rises with that.
---@param arguments? brine.SoapFillArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:soap_fill(arguments) end

---@class brine.AttributeArguments
---@field name? string|integer # Vectors other than position, velocity, normal and color are written like "spin:vec3". (required)
---@field default? brine.Number # For points that lack it, which are otherwise an error.
---@field label? string # Names the node, for inspection and messages.

---An attribute of the point that an operation is working on.
---@param arguments? brine.AttributeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.attribute(arguments) end

---@class brine.RandomArguments
---@field seed? brine.Number # Picks the numbers. (default 0)
---@field label? string # Names the node, for inspection and messages.

---A number from 0 up to 1 for the point that an operation is working on. It follows from the point's id, so it is the same in every frame.
---@param arguments? brine.RandomArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.random(arguments) end

---@class brine.SetAttributeArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field value? brine.Field # Read at each point.
---@field name? string|integer # Of the attribute. (required)
---@field width? brine.Number # The filter width. If absent, each point's attribute 'width', or else 0. (m, at least 0)
---@field label? string # Names the node, for inspection and messages.

---Stores a field on points, written x:set_attribute(name, value).
---@param arguments? brine.SetAttributeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.set_attribute(arguments) end

---Stores a field on points, written x:set_attribute(name, value).
---@param arguments? brine.SetAttributeArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:set_attribute(arguments) end

---@class brine.AdjustRadiusArguments
---@field input? brine.Node # Points that have a radius.
---@field scale? brine.Field # Multiplies it. (default 1, at least 0)
---@field min? brine.Field # The least that it may then be, in metres. (default 0, at least 0)
---@field max? brine.Field # The greatest. (default 1e+30, at least 0)
---@field label? string # Names the node, for inspection and messages.

---Scales points' radii, and holds them within limits.
---@param arguments? brine.AdjustRadiusArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.adjust_radius(arguments) end

---Scales points' radii, and holds them within limits.
---@param arguments? brine.AdjustRadiusArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:adjust_radius(arguments) end

---@class brine.CullArguments
---@field input? brine.Node # Points, curves or a mesh. Faces and curves go with any of their points.
---@field where? brine.Field # Removes those where this is above 0. (default 0)
---@field inside? brine.Field # Removes those inside this surface. (default 1)
---@field outside? brine.Field # Removes those outside this one, such as a frustum. (default -1)
---@field fraction? brine.Field # Removes this share, chosen by id, so the same ones go in every frame. (default 0, from 0 to 1)
---@field min_neighbours? brine.Field # Removes strays, which have fewer within 'distance'. (default 0, at least 0)
---@field max_neighbours? brine.Field # Thins crowds, by id, to about this many. (default 1e+30, at least 0)
---@field distance? brine.Number # Within which points are neighbours. (m, above 0)
---@field conserve_volume? boolean # Grow those that are left, to stand for those that 'fraction' and 'max_neighbours' took. (default false)
---@field seed? brine.Number # Picks the points. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Removes points.
---@param arguments? brine.CullArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.cull(arguments) end

---Removes points.
---@param arguments? brine.CullArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:cull(arguments) end

---@class brine.SplitArguments
---@field input? brine.Node # Points with a radius.
---@field min_count? brine.Number # About how many pieces a slow drop makes. (default 2, from 1 to 256)
---@field max_count? brine.Number # And a fast one. (default 32, from 1 to 256)
---@field min_speed? brine.Number # Of a slow one. (m/s, default 0, at least 0)
---@field max_speed? brine.Number # Of a fast one. (m/s, default 20, at least 0)
---@field ratio? brine.Number # The largest piece's radius over the smallest's. (default 4, from 1 to 100)
---@field exponent? brine.Number # Their number falls as the radius to minus this. (default 2, from 0 to 20)
---@field spread? brine.Number # How many of the drop's radii from its centre they may lie. (default 2, from 0 to 10)
---@field separate? boolean # Push apart pieces that overlap. (default true)
---@field seed? brine.Number # Gives other pieces. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Breaks each point into smaller ones of exactly its volume, which keep its other attributes. Faster points make more.
---@param arguments? brine.SplitArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.split(arguments) end

---Breaks each point into smaller ones of exactly its volume, which keep its other attributes. Faster points make more.
---@param arguments? brine.SplitArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:split(arguments) end

---@class brine.DeformArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field by? brine.Field # An ocean, or any vec3 field of metres.
---@field width? brine.Number # The filter width. If absent, each point's attribute 'width', or else 0. (m, at least 0)
---@field label? string # Names the node, for inspection and messages.

---Moves points by a displacement, and turns their normals. An ocean puts points at y = 0 on its surface. Any other field that changes adds to their velocity.
---@param arguments? brine.DeformArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.deform(arguments) end

---Moves points by a displacement, and turns their normals. An ocean puts points at y = 0 on its surface. Any other field that changes adds to their velocity.
---@param arguments? brine.DeformArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:deform(arguments) end

---@class brine.AdvectArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field velocity? brine.Field # A vec3 field of m/s, or a surface that has one.
---@field duration? brine.Field # Seconds; negative goes upstream. (default 1)
---@field steps? brine.Number # Each samples the field four times. (default 4, from 1 to 1000)
---@field label? string # Names the node, for inspection and messages.

---Carries points along a velocity field, as it is at the present time.
---@param arguments? brine.AdvectArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.advect(arguments) end

---Carries points along a velocity field, as it is at the present time.
---@param arguments? brine.AdvectArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:advect(arguments) end

---@class brine.ProjectPointsArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field surface? brine.Field # The surface to put them on.
---@field amount? brine.Field # The share of the way that they go. (default 1)
---@field offset? brine.Field # Metres outside the surface to stop at. (default 0)
---@field iterations? brine.Number # The most steps of Newton's method. (default 8, from 1 to 1000)
---@field label? string # Names the node, for inspection and messages.

---Moves points onto a surface, along its gradient.
---@param arguments? brine.ProjectPointsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.project_points(arguments) end

---Moves points onto a surface, along its gradient.
---@param arguments? brine.ProjectPointsArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:project_points(arguments) end

---@class brine.CountNeighboursArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field distance? brine.Field # In metres. (above 0)
---@field among? brine.Node # The points to count; by default, the input's others.
---@field name? string|integer # Of the attribute; "neighbours" if absent.
---@field label? string # Names the node, for inspection and messages.

---Stores how many points lie within a distance of each.
---@param arguments? brine.CountNeighboursArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.count_neighbours(arguments) end

---Stores how many points lie within a distance of each.
---@param arguments? brine.CountNeighboursArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:count_neighbours(arguments) end

---@class brine.TransferArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field distance? brine.Field # In metres. A point with nothing this near keeps its own value, or has 0. (above 0)
---@field from? brine.Node # The points that have the attributes.
---@field attributes? string|integer|(string|integer)[] # Their names. (required)
---@field label? string # Names the node, for inspection and messages.

---Gives points the attributes of others nearby: a smooth average, or for whole numbers the nearest one's.
---@param arguments? brine.TransferArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.transfer(arguments) end

---Gives points the attributes of others nearby: a smooth average, or for whole numbers the nearest one's.
---@param arguments? brine.TransferArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:transfer(arguments) end

---@class brine.CoalesceArguments
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field reach? brine.Number # Two merge if they are nearer than this times the sum of their radii. (default 1, from 0.01 to 10)
---@field label? string # Names the node, for inspection and messages.

---Merges points that touch, until none does. It keeps their volume and its centre, and the other attributes of the largest.
---@param arguments? brine.CoalesceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.coalesce(arguments) end

---Merges points that touch, until none does. It keeps their volume and its centre, and the other attributes of the largest.
---@param arguments? brine.CoalesceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:coalesce(arguments) end

---@class brine.AttachArguments
---@field input? brine.Node # Points or curves, on or near the mesh at rest.
---@field mesh? brine.Node # As it is now.
---@field rest? brine.Node # The same faces in another pose, such as its `hold`; by default, itself.
---@field label? string # Names the node, for inspection and messages.

---Puts points on a mesh, and carries them as it deforms. They get its normal and its velocity, and their attribute 'tangent' turns with it.
---@param arguments? brine.AttachArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.attach(arguments) end

---Puts points on a mesh, and carries them as it deforms. They get its normal and its velocity, and their attribute 'tangent' turns with it.
---@param arguments? brine.AttachArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:attach(arguments) end

---@class brine.CloudArguments
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field drop_radius? brine.Number # The drops' or bubbles' Sauter mean: half of it makes the cloud twice as opaque. (m, default 0.003, from 1e-06 to 1)
---@field spread? brine.Number # How far the pieces lie from a particle, in its radii. (default 2.5, from 0 to 1000)
---@field stretch? brine.Number # They are also strung along its path, by this much of its flight each way. (s, default 0.02, from 0 to 10)
---@field growth? brine.Number # How fast typical drops drift apart, as the particle's `age` grows. (m/s, default 0.04, from 0 to 1000)
---@field clump? brine.Number # The size of the billows that pieces gather into, unless their particle is under a 50th of it; and about that of the holes that tear spray as it ages. 0 for neither. (m, default 0.5, from 0 to 1000)
---@field packets? brine.Number # The most that a particle makes. More give a finer grain. (default 12, from 1 to 4096)
---@field drops? brine.Number # The most single, large drops that it makes. (default 3, from 0 to 4096)
---@field seed? brine.Number # Gives other pieces. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Multiplies each particle into drops or bubbles of their true size, with exactly its volume. A point of the result stands for a `count` of them, of one `radius`, within about its `extent`.
---@param arguments? brine.CloudArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.cloud(arguments) end

---Multiplies each particle into drops or bubbles of their true size, with exactly its volume. A point of the result stands for a `count` of them, of one `radius`, within about its `extent`.
---@param arguments? brine.CloudArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:cloud(arguments) end

---@class brine.SurfacePointsArguments
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field aeration? brine.Field # From 0 to 1 at each point. It shrinks the ellipsoids, which roughens and thins the water. (default 0)
---@field voxel? brine.Number # The voxels' size. If absent, about two thirds of the mean radius. (m)
---@field method? "spheres"|"anisotropic" # A union of spheres; or of ellipsoids that follow their neighbours, which gives flat faces and thin sheets. (default "spheres")
---@field search? brine.Number # How far an ellipsoid looks for neighbours; 2 to 4 spacings suit. If absent, 4 mean radii. (m)
---@field scale? brine.Number # An ellipsoid's semi-axes over its neighbours' standard deviations. The default keeps the volume. (default 1.732, from 0 to 10)
---@field smoothing? brine.Number # How far an ellipsoid moves toward its neighbours' mean. (default 1, from 0 to 1)
---@field thinnest? brine.Number # An ellipsoid's least semi-axis. Below 0.87, a lone one can fall between voxels. (voxels, default 0.9, from 0.01 to 100)
---@field aerated_scale? brine.Number # An ellipsoid's size at an aeration of 1. (default 0.3, from 0 to 1)
---@field attributes? string|integer|(string|integer)[] # Those that become channels, besides velocity, like { "foam", "spin:vec3" }.
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field label? string # Names the node, for inspection and messages.

---A surface around particles, as voxels.
---@param arguments? brine.SurfacePointsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.surface_points(arguments) end

---A surface around particles, as voxels.
---@param arguments? brine.SurfacePointsArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:surface_points(arguments) end

---@class brine.BlobbiesArguments
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field blend? brine.Number # How far beyond its surface a sphere draws others in, and the value where none is that near. If absent, the mean radius. (m)
---@field attributes? string|integer|(string|integer)[] # Those that become channels, besides velocity, like { "foam", "spin:vec3" }.
---@field label? string # Names the node, for inspection and messages.

---Particles as spheres that melt together. It has no voxels, so the smallest drop is round.
---@param arguments? brine.BlobbiesArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.blobbies(arguments) end

---Particles as spheres that melt together. It has no voxels, so the smallest drop is round.
---@param arguments? brine.BlobbiesArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:blobbies(arguments) end

---@class brine.FogArguments
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field density? brine.Field # Of the stuff in each point's sphere. With 1, the fog is the share of space that they fill. (default 1)
---@field voxel? brine.Number # The voxels' size. If absent, about two thirds of the mean radius. (m)
---@field spread? brine.Number # A point is spread over this many of its radii, or two voxels if that is more. (default 2.5, from 1 to 1000)
---@field attributes? string|integer|(string|integer)[] # Those that become channels, besides velocity, like { "foam", "spin:vec3" }.
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field extinction? boolean # Give the light that they stop, per metre, in place of the space that they fill. It takes a `cloud`'s packets whole. (default false)
---@field label? string # Names the node, for inspection and messages.

---Particles as a density in voxels, which keeps their mass.
---@param arguments? brine.FogArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.fog(arguments) end

---Particles as a density in voxels, which keeps their mass.
---@param arguments? brine.FogArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:fog(arguments) end

---@class brine.InstanceArguments
---@field input? brine.Field # Any field or a mesh, about its origin. Its metre becomes each point's radius.
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field rotate? brine.Field # Degrees about x, then y, then z, for each point. (default 0)
---@field up? brine.Field # Where the copy's y then turns to, such as a normal; 0 leaves it. (default 0)
---@field size? brine.Number # The input is cut off this far from its origin. (default 1)
---@field overlap? brine.Number # How many of the nearest copies count at one place. (default 4, from 1 to 8)
---@field attributes? string|integer|(string|integer)[] # Those that become channels, besides velocity, like { "foam", "spin:vec3" }.
---@field label? string # Names the node, for inspection and messages.

---A copy of a field on each point, with no voxels. Surfaces are united, and other fields are added. Copies of a mesh are one mesh, or instances in a renderer.
---@param arguments? brine.InstanceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.instance(arguments) end

---A copy of a field on each point, with no voxels. Surfaces are united, and other fields are added. Copies of a mesh are one mesh, or instances in a renderer.
---@param arguments? brine.InstanceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:instance(arguments) end

---@class brine.MeshSdfArguments
---@field mesh? brine.Node # Its faces may cross, and may face either way.
---@field voxel? brine.Number # The voxels' size. If absent, about 1/128 of the longest side. (m)
---@field thickness? brine.Number # Makes a shell about the faces, which an open mesh needs. (m)
---@field ignore_holes? boolean # Fill whatever the faces enclose at this voxel size. Open parts, such as a sail, vanish. (default false)
---@field attributes? string|integer|(string|integer)[] # Those that become channels, besides velocity, like { "foam", "spin:vec3" }.
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field fill_cavities? boolean # Make sealed hollows solid, as for a hull that is to displace water. (default false)
---@field label? string # Names the node, for inspection and messages.

---A mesh as a surface, in voxels. Its channels are those of the nearest point of the mesh.
---@param arguments? brine.MeshSdfArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.mesh_sdf(arguments) end

---A mesh as a surface, in voxels. Its channels are those of the nearest point of the mesh.
---@param arguments? brine.MeshSdfArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:mesh_sdf(arguments) end

---@class brine.MeshSolidArguments
---@field mesh? brine.Node # Its faces may cross, and may face either way.
---@field label? string # Names the node, for inspection and messages.

---A mesh as a collider, with no voxels: closed parts are solid, and open ones are sheets. A mesh that is given as a 'collider' becomes this, so it is needed only to join one with other shapes. It is slow to sample, and a sheet cannot be seen.
---@param arguments? brine.MeshSolidArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.mesh_solid(arguments) end

---A mesh as a collider, with no voxels: closed parts are solid, and open ones are sheets. A mesh that is given as a 'collider' becomes this, so it is needed only to join one with other shapes. It is slow to sample, and a sheet cannot be seen.
---@param arguments? brine.MeshSolidArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:mesh_solid(arguments) end

---@class brine.TrailsArguments
---@field curves? brine.Node # On a skin, with its normal as an attribute.
---@field height? brine.Field # Metres above the skin, at each point; up to the radius. (default 0.001)
---@field width? brine.Field # Of its flat top, in metres. (default 0)
---@field radius? brine.Number # Of its rounded sides. The contact angle is acos(1 - height / radius). (m, default 0.004)
---@field attributes? string|integer|(string|integer)[] # Those that become channels, besides velocity, like { "foam", "spin:vec3" }.
---@field label? string # Names the node, for inspection and messages.

---Ridges of water along curves, tucked under the skin that they lie on. It has no voxels, and has the channel 'height'.
---@param arguments? brine.TrailsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.trails(arguments) end

---Ridges of water along curves, tucked under the skin that they lie on. It has no voxels, and has the channel 'height'.
---@param arguments? brine.TrailsArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:trails(arguments) end

---@class brine.FluidTextureArguments
---@field source? brine.Field # A liquid that has a 'reference'; or points with that attribute.
---@field mesh? brine.Node # Of the surface to texture. If absent, a liquid is meshed at its own voxel, and points are used as they are.
---@field radius? brine.Field # Of each vertex's sphere, in metres. If absent, the longest edge of its triangles over √3, which covers them. (above 0)
---@field reach? brine.Number # Of each particle. If absent, 1.75 of a liquid's voxels. (m, above 0)
---@field label? string # Names the node, for inspection and messages.

---@class brine.FluidTextureArgumentsNode: brine.Node
---@field axis_x brine.Node # The texture's x axis, as the liquid has turned it.
---@field axis_y brine.Node # Its y axis.
---@field axis_z brine.Node # Its z axis.
---@field cover brine.Node # How many of the spheres hold a place. Beyond them all, the nearest is used.
---@field spheres brine.Node # The mesh, or else the points, with their radius and reference.

---The reference position that a liquid has carried to each place on its surface. A pattern that is read there moves with the liquid.
---@param arguments? brine.FluidTextureArguments
---@return brine.FluidTextureArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.FluidTextureArgumentsNode
function b.fluid_texture(arguments) end

---The reference position that a liquid has carried to each place on its surface. A pattern that is read there moves with the liquid.
---@param arguments? brine.FluidTextureArguments
---@return brine.FluidTextureArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.FluidTextureArgumentsNode
function Node:fluid_texture(arguments) end

---@class brine.FoamLayerArguments
---@field surface? brine.Field # The water that the foam lies on.
---@field points? brine.Node # The particles.
---@field radius? brine.Field # Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may change from frame to frame. (above 0)
---@field amount? brine.Field # Scales the cover. (default 1, at least 0)
---@field voxel? brine.Number # The voxels' size. If absent, about three times the mean radius. (m)
---@field thickness? brine.Number # How far full cover raises the surface. (m, default 0.015, from 0 to 1000)
---@field label? string # Names the node, for inspection and messages.

---Lays foam particles on a surface. Their cover joins its channel `whitecaps`, and their `travel` its `displacement`, so that their lace is an ocean's, and goes with them.
---@param arguments? brine.FoamLayerArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.foam_layer(arguments) end

---Lays foam particles on a surface. Their cover joins its channel `whitecaps`, and their `travel` its `displacement`, so that their lace is an ocean's, and goes with them.
---@param arguments? brine.FoamLayerArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:foam_layer(arguments) end

---@class brine.LaceArguments
---@field cover? brine.Field # From 0 to 1, like the channel `whitecaps`.
---@field displacement? brine.Field # How far the foam has moved, like the channel of that name. It carries the pattern. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Foam's cover as a sheet, lace or threads, seen from above, with holes from 1.2 m to 2 cm. Its mean is the cover at any filter width.
---@param arguments? brine.LaceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.lace(arguments) end

---Foam's cover as a sheet, lace or threads, seen from above, with holes from 1.2 m to 2 cm. Its mean is the cover at any filter width.
---@param arguments? brine.LaceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:lace(arguments) end

---@class brine.LiquidArguments
---@field initial? brine.Field # The liquid on the first frame, moving with its velocity. With a guide, it is the guide if absent.
---@field domain? brine.Field # A tank that holds it; or, with a guide, the region to simulate. It may move.
---@field collider? brine.Field # Solids of any thickness, as a surface or a mesh, closed or open. They push as they move.
---@field emitter? brine.Field # A shape that stays full. If it has a velocity besides that of its transforms, liquid crosses its boundary at that, out or in.
---@field guide? brine.Field # The water around the domain and below the simulated layer, with its velocity: an ocean, or any surface.
---@field sink? brine.Field # A shape that removes the liquid which enters it.
---@field force? brine.Field # An acceleration besides gravity, in m/s². (default 0)
---@field viscosity? brine.Field # Kinematic, in m²/s: honey has about 0.005. With any, it sticks to solids. (default 0, at least 0)
---@field current? brine.Field # The ambient fluid's own velocity. (default 0)
---@field reference? brine.Field # A position for the particles to carry, for b.fluid_texture. It is read where liquid starts, or comes in.
---@field bodies? brine.Node|(brine.Node)[] # Rigid bodies, which push it and are pushed by it. b.motion reads their paths.
---@field refine? brine.Field # With a max_voxel: the voxel wanted at each place, in m. Away from the surface and colliders it may be four times that, and whatever is thin has what it needs. (default 0, at least 0)
---@field draft? brine.Field # A coarser liquid, to simulate again within the domain. It is the guide, and gives its walls, and this keeps its shape and timing.
---@field states? brine.Node|(brine.Node)[] # What is simulated with it in one pass, and pushes it: a spray_state, a mist_state, an air_state, and a whitewater that has no 'water'.
---@field voxel? brine.Number # The cells' size. (m, required)
---@field max_voxel? brine.Number # Lets the cells double in size, up to this or 32 voxels, in the depths and where 'refine' allows. If absent, all have one size. (m, above 0)
---@field gravity? brine.Triple # 0 for none. (m/s², default { 0, -9.81, 0 })
---@field density? brine.Number # It scales the pressure, and resists surface tension. (kg/m³, default 1000, at least 0.001)
---@field surface_tension? brine.Number # Water has 0.072, which shows at voxels below 5 mm. (N/m, default 0, at least 0)
---@field contact_angle? brine.Number # At which surface tension makes it meet solids. Below 90 it wets them. (degrees, default 90, from 0 to 180)
---@field cohesive? boolean # Draw back particles that stray from the surface, as surface tension does at millimetre voxels. (default false)
---@field ambient_density? brine.Number # Of a second fluid all around it, which is solved for too. It does not go with a guide, viscosity, bodies, states or a max_voxel. (kg/m³, default 0, at least 0)
---@field band? brine.Number # How far around the liquid that fluid is solved for, held to between 8 and 64 voxels. If absent, 24. (m, above 0)
---@field transfer? "apic"|"flip"|"polypic" # Between particles and grid: apic is smooth and keeps its energy, flip is lively and noisy, polypic keeps the most. (default "apic")
---@field flip? brine.Number # With that transfer, the share of FLIP; the rest is PIC, which damps. (default 0.95, from 0 to 1)
---@field narrow_band? boolean # Keep particles only within three voxels of the surface. Attributes are then lost below that. (default true)
---@field keep_volume? boolean # Make good the volume that errors add or lose. (default true)
---@field walls? boolean # False lets liquid leave the domain, and removes it. (default true)
---@field attributes? string|integer|(string|integer)[] # Channels of the initial surface, the emitter or the guide for particles to carry, like { "dye", "rest:vec3" }. They become the liquid's channels. "age", in seconds, and "vorticity" or "vorticity:vec3", in 1/s, are worked out.
---@field friction? brine.Number # The drag coefficient of colliders and walls: about 0.003 if they are smooth, and 0.03 for gravel. With 0, it slips. (default 0, at least 0)
---@field seed? brine.Number # Places the particles otherwise, for another splash of the same kind. (default 0)
---@field depth? brine.Number # Of a guided layer, below the guide, craters and colliders. If absent, 12 voxels. (m, above 0)
---@field edge? brine.Number # The width of a guided region's rim, where waves die away. If absent, 16 voxels. (m, above 0)
---@field slope? boolean # Let the layer's depth fall to 0 across that rim. (default true)
---@field guiding? brine.Number # The rate at which the whole layer is drawn to the guide's velocity. With a draft, 0 chooses one. (1/s, default 0, at least 0)
---@field guiding_size? brine.Number # Waves much shorter than this are left free of that; with 0, none is, unless there is a draft. (m, default 0, at least 0)
---@field cfl? brine.Number # The furthest that it should move in a substep. (voxels, default 2, from 0.01 to 1000)
---@field capillary_cfl? brine.Number # The longest substep, over that at which surface tension is stable unaided. Above 1, its shortest ripples are slowed. (default 1, from 0.01 to 20)
---@field tolerance? brine.Number # The share of the divergence that the pressure may leave. (default 0.0001, from 1e-07 to 0.05)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 32, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---@class brine.LiquidArgumentsNode: brine.Node
---@field surface brine.Node # The liquid itself, cut off at solids.
---@field velocity brine.Node # In m/s, in the liquid and a few voxels around it.
---@field particles brine.Node # With id, velocity and the attributes.
---@field droplets brine.Node # Those particles that fly outside the surface, each with the radius of its share of a cell.
---@field pressure brine.Node # In Pa, above that of the air.
---@field blend_mask brine.Node # 1 where the water is simulated. With a guide, it falls to 0 at the region's edge and below the layer.
---@field composite brine.Node # With a guide: all of it, changed as the solver has changed it. This keeps its ripples that are smaller than a voxel.
---@field wake brine.Node # With an ambient fluid: the velocity that it adds to the current.
---@field foam brine.Node # With whitewater among its states: the particles on the surface.
---@field bubbles brine.Node # With whitewater among its states: those under it.
---@field aeration brine.Node # With whitewater among its states: the bubbles as a fog.
---@field small_bubbles brine.Node # With whitewater among its states: the bubbles that are round.
---@field large_bubbles brine.Node # With whitewater among its states: the others, as a surface.
---@field spray brine.Node # With spray among its states: the larger drops.
---@field mist brine.Node # With mist among its states: the smaller ones.
---@field spray_surface brine.Node # With spray among its states: that as blobbies.
---@field mist_fog brine.Node # With mist among its states: that as a fog.
---@field air brine.Node # With air among its states: its velocity.
---@field roughened brine.Node # With spray among its states: the bulk, thinned and broken where it sheds that.
---@field cell_size brine.Node # The voxel that it has at each place, in m.

---Simulates a liquid with FLIP, in a tank, in the open, or in a region of a sea. Frames are worked out when they are first asked for, and cached on disk.
---@param arguments? brine.LiquidArguments
---@return brine.LiquidArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.LiquidArgumentsNode
function b.liquid(arguments) end

---Simulates a liquid with FLIP, in a tank, in the open, or in a region of a sea. Frames are worked out when they are first asked for, and cached on disk.
---@param arguments? brine.LiquidArguments
---@return brine.LiquidArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.LiquidArgumentsNode
function Node:liquid(arguments) end

---@class brine.SprayStateArguments
---@field age? brine.Field # A particle of the bulk must be older than this, in seconds, (default 0.05)
---@field depth? brine.Field # less far under the surface than this, in metres (if absent, 0.4 voxels),
---@field clearance? brine.Field # further than this from colliders, in metres, (default 0)
---@field speed? brine.Field # faster than this, in m/s past a uniform wind (if absent, 1.5),
---@field fill? brine.Field # and either where particles fill less than this share of the space (default 0.35)
---@field pressure_gradient? brine.Field # or nearly in free fall: under less than this, in Pa/m. (default 5000)
---@field where? brine.Field # A condition of your own: it must be above 0. (default 1)
---@field return_age? brine.Field # Spray and mist return to the bulk once they are older than this (default 0.1)
---@field return_depth? brine.Field # and further under its surface than this. (default 0)
---@field initial? brine.Node # Drops to start with: points with a radius of a voxel at most.
---@field min_count? brine.Number # About how many pieces a slow drop makes. (default 2, from 1 to 256)
---@field max_count? brine.Number # And a fast one. (default 32, from 1 to 256)
---@field min_speed? brine.Number # Of a slow one. (m/s, default 0, at least 0)
---@field max_speed? brine.Number # Of a fast one. (m/s, default 20, at least 0)
---@field ratio? brine.Number # The largest piece's radius over the smallest's. (default 4, from 1 to 100)
---@field exponent? brine.Number # Their number falls as the radius to minus this. (default 2, from 0 to 20)
---@field spread? brine.Number # How many of the drop's radii from its centre they may lie. (default 2, from 0 to 10)
---@field jitter? brine.Number # Scatters the pieces of every split. (m/s, default 0, from 0 to 1000)
---@field cohesion? brine.Number # How hard drops draw together, into tendrils and beads. (m/s², default 1.5, from 0 to 10000)
---@field mutual_drag? brine.Number # The rate at which they take up their neighbours' velocity. (1/s, default 15, at least 0)
---@field life? brine.Number # Spray or mist that has not returned by this age is removed. (s, default 10, above 0)
---@field budget? brine.Number # From half of this, splits make fewer pieces, and it warns. At it the bulk sheds no more, but one substep's births can pass it. (drops, default 2e+07, at least 100)
---@field seed? brine.Number # Gives other pieces. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Drops smaller than a voxel, which break off the bulk and hold to each other.
---@param arguments? brine.SprayStateArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.spray_state(arguments) end

---Drops smaller than a voxel, which break off the bulk and hold to each other.
---@param arguments? brine.SprayStateArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:spray_state(arguments) end

---@class brine.MistStateArguments
---@field age? brine.Field # A drop of spray must be older than this, in seconds, (default 0.1)
---@field clearance? brine.Field # further than this from colliders, in metres, (default 0)
---@field neighbours? brine.Field # among fewer neighbours than this, (default 2)
---@field speed? brine.Field # and faster than this, in m/s past a uniform wind. (default 5)
---@field where? brine.Field # A condition of your own: it must be above 0. (default 1)
---@field initial? brine.Node # Drops to start with: points with a radius of a voxel at most.
---@field min_count? brine.Number # About how many pieces a slow drop makes. (default 2, from 1 to 256)
---@field max_count? brine.Number # And a fast one. (default 12, from 1 to 256)
---@field min_speed? brine.Number # Of a slow one. (m/s, default 0, at least 0)
---@field max_speed? brine.Number # Of a fast one. (m/s, default 20, at least 0)
---@field ratio? brine.Number # The largest piece's radius over the smallest's. (default 4, from 1 to 100)
---@field exponent? brine.Number # Their number falls as the radius to minus this. (default 2, from 0 to 20)
---@field spread? brine.Number # How many of the drop's radii from its centre they may lie. (default 2, from 0 to 10)
---@field radius? brine.Number # Smaller pieces of the bulk are mist at once. If absent, 0.07 voxels. (m, above 0)
---@field collisions? boolean # Let drops that meet merge, rebound or tear apart. (default true)
---@field label? string # Names the node, for inspection and messages.

---The smaller drops that spray breaks into, which fly alone.
---@param arguments? brine.MistStateArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.mist_state(arguments) end

---The smaller drops that spray breaks into, which fly alone.
---@param arguments? brine.MistStateArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:mist_state(arguments) end

---@class brine.AirStateArguments
---@field wind? brine.Field # In m/s, where nothing disturbs it. (default 0)
---@field two_way? boolean # Simulate it, so that it goes round the water and drops drag it. Or else it is just the wind. (default true)
---@field preset? "physical"|"pahi" # Physical drops fall as rain does. In Pahi's artistic air they fall at about half that speed. (default "physical")
---@field drag_scale? brine.Number # Scales the drag on drops: 0 makes a vacuum. If absent, 1; or 3 in Pahi's air. (from 0 to 10000)
---@field degree? brine.Number # Replaces the measured drag by Pahi's, which grows as this power of the speed. If absent, 2.2 in Pahi's air. (from 1 to 3)
---@field surface_drag? brine.Number # The stress on a liquid, over the air's density and squared speed. (default 0.01, from 0 to 10)
---@field density? brine.Number # Of the air. (kg/m³, default 1.2, from 1e-06 to 10000)
---@field viscosity? brine.Number # Kinematic, of the air. (m²/s, default 1.5e-05, from 1e-09 to 1)
---@field label? string # Names the node, for inspection and messages.

---The air around the water, which drags spray, mist and a liquid's surface. Without it, drops fly through air that is still.
---@param arguments? brine.AirStateArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.air_state(arguments) end

---The air around the water, which drags spray, mist and a liquid's surface. Without it, drops fly through air that is still.
---@param arguments? brine.AirStateArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:air_state(arguments) end

---@class brine.AirborneArguments
---@field water? brine.Field # Any surface with a velocity. It is not changed.
---@field collider? brine.Field # Solids, which drops slide along: a surface or a mesh.
---@field region? brine.Field # A shape that spray starts within. Endless water needs one, unless it is a liquid's composite.
---@field sink? brine.Field # Removes the drops that enter it.
---@field view? brine.Field # A shape outside which none are born or kept: b.frustum { camera = shot, reach = 60 }:offset(3) is what a camera sees within 60 m, with a margin of 3.
---@field states? brine.Node|(brine.Node)[] # A spray_state, a mist_state and an air_state, or some of them. If absent, all three.
---@field voxel? brine.Number # Of the air; about the water's own. Each parcel that it sheds is an eighth of one. (m, required)
---@field rate? brine.Number # How often the same water is shed, while it passes the thresholds. If absent, 2 m/s over the voxel, which gives about as much spray as a liquid's own states. (1/s, from 0 to 10000)
---@field gravity? brine.Triple # As the water had it. (m/s², default { 0, -9.81, 0 })
---@field density? brine.Number # Of the water. (kg/m³, default 1000, at least 0.001)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 2, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 1000, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---@class brine.AirborneArgumentsNode: brine.Node
---@field spray brine.Node # The larger drops, with radius, age, crowding and neighbours.
---@field mist brine.Node # The smaller ones.
---@field spray_surface brine.Node # The spray as blobbies.
---@field mist_fog brine.Node # The mist as a fog: the share of the air that is water.
---@field air brine.Node # The air's velocity.
---@field roughened brine.Node # The bulk, thinned and broken where it is shedding spray.

---Adds spray, mist and air to water that is already simulated. Its value is all of the drops, with is_spray.
---@param arguments? brine.AirborneArguments
---@return brine.AirborneArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.AirborneArgumentsNode
function b.airborne(arguments) end

---Adds spray, mist and air to water that is already simulated. Its value is all of the drops, with is_spray.
---@param arguments? brine.AirborneArguments
---@return brine.AirborneArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.AirborneArgumentsNode
function Node:airborne(arguments) end

---@class brine.WhitewaterArguments
---@field water? brine.Field # Any surface with a velocity. Leave it out in a liquid's 'states', which then gives the voxel, gravity and the clock too, and needs no guiding.
---@field air? brine.Field # The share of the water that bubbles are added to fill. If both this and 'foam' are absent, the water's entrainment. (from 0 to 1)
---@field foam? brine.Field # The share of the surface that foam is added to cover, such as an ocean's whitecaps. (default 0, from 0 to 1)
---@field collider? brine.Field # Solids, which both keep out of: a surface or a mesh.
---@field life? brine.Field # The mean seconds that foam lasts in a raft. A lone bubble lasts a third as long. (default 4, at least 0)
---@field drift? brine.Field # Foam's velocity over the water, as from wind, in m/s. (default 0)
---@field region? brine.Field # A shape that they are born within. They may leave it.
---@field view? brine.Field # A shape outside which none are born or kept: b.frustum { camera = shot, reach = 60 }:offset(3) is what a camera sees within 60 m, with a margin of 3.
---@field feature_size? brine.Number # The smallest radius: 0.001 for a close-up, and up to 0.015 from afar. It scales the sizes, the voxel, the drag and the stiffness. (m, default 0.005, from 1e-05 to 10)
---@field size_ratio? brine.Number # The largest bubble's radius over the smallest's. (default 10, from 1 to 100)
---@field exponent? brine.Number # Their number falls as the radius to minus this. (default 2.7, from 0 to 20)
---@field two_way? boolean # Let bubbles move the water around them, which makes plumes and boils. (default true)
---@field guiding? brine.Number # The rate at which that water returns to its given velocity. (1/s, default 0.3, at least 0)
---@field voxel? brine.Number # Of that water, and of emission. If absent, 20 times the feature size. (m)
---@field gravity? brine.Triple # Bubbles rise against it. (m/s², default { 0, -9.81, 0 })
---@field stiffness? brine.Number # Scales the pressure in foam that is squeezed. (default 1, from 0 to 10000)
---@field cohesion? brine.Number # How hard foam draws together into rafts. (m/s², default 0.2, from 0 to 10000)
---@field mutual_drag? brine.Number # The rate at which foam takes up its neighbours' velocity. (1/s, default 10, at least 0)
---@field drag? brine.Number # The rate at which it takes up the water's. (1/s, default 3, at least 0)
---@field life_spread? brine.Number # The standard deviation of the logarithm of its life. (default 0.6, from 0 to 3)
---@field budget? brine.Number # Beyond this it thins them all alike, and warns. (particles, default 5e+06, at least 100)
---@field seed? brine.Number # Gives other births. (default 0)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 16, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---@class brine.WhitewaterArgumentsNode: brine.Node
---@field foam brine.Node # The particles on the surface.
---@field bubbles brine.Node # Those under it.
---@field aeration brine.Node # The bubbles as a fog: the share of the water that is air.
---@field small_bubbles brine.Node # The bubbles that are round: up to four times the smallest.
---@field large_bubbles brine.Node # The others, as a surface of flattened shapes that wobble.
---@field velocity brine.Node # The water's, with what the bubbles have added to it.

---Simulates bubbles in any water, and the foam that they leave on it. Its value is all of the particles, with radius, age, is_foam, wear, crowding and travel.
---@param arguments? brine.WhitewaterArguments
---@return brine.WhitewaterArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.WhitewaterArgumentsNode
function b.whitewater(arguments) end

---Simulates bubbles in any water, and the foam that they leave on it. Its value is all of the particles, with radius, age, is_foam, wear, crowding and travel.
---@param arguments? brine.WhitewaterArguments
---@return brine.WhitewaterArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.WhitewaterArgumentsNode
function Node:whitewater(arguments) end

---@class brine.EntrainmentArguments
---@field water? brine.Field # A surface, with its velocity.
---@field onset? brine.Number # The Weber number at which air starts to be drawn in; lower gives more. (default 1.2, at least 0)
---@field full? brine.Number # The one at which it reaches 'most'. (default 10, at least 0)
---@field most? brine.Number # The greatest share of air. (default 0.045, from 0 to 1)
---@field depth? brine.Number # How far down it goes. (m, default 0.3)
---@field eddy_size? brine.Number # Of the smallest eddies that the water has: about its voxel. (m, default 0.1)
---@field label? string # Names the node, for inspection and messages.

---The share of air that churning draws in under a surface, for whitewater. Of a liquid's composite, it is 0 beyond the simulated region.
---@param arguments? brine.EntrainmentArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.entrainment(arguments) end

---The share of air that churning draws in under a surface, for whitewater. Of a liquid's composite, it is 0 beyond the simulated region.
---@param arguments? brine.EntrainmentArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:entrainment(arguments) end

---@class brine.FlowAroundArguments
---@field input? brine.Field # A velocity; or a surface, whose velocity is replaced.
---@field collider? brine.Field # Solids of any thickness, as a surface or a mesh, with their velocity.
---@field voxel? brine.Number # The cells' size: a tenth of the collider's, or less. (m, required)
---@field reach? brine.Number # Beyond this from the collider, the flow is unchanged. If absent, 24 voxels. (m, above 0)
---@field label? string # Names the node, for inspection and messages.

---Makes a flow go round a collider, with no divergence near it. It needs no simulation: any time is worked out on its own.
---@param arguments? brine.FlowAroundArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.flow_around(arguments) end

---Makes a flow go round a collider, with no divergence near it. It needs no simulation: any time is worked out on its own.
---@param arguments? brine.FlowAroundArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:flow_around(arguments) end

---@class brine.BuoyancyArguments
---@field shape? brine.Field # What displaces water, as it is on the first frame. An open boat needs a solid stand-in.
---@field water? brine.Field # Any surface. Its velocity drags the shape.
---@field course? brine.Field # A level velocity that it keeps, with its x axis pointing that way. It then only heaves, pitches and rolls.
---@field density? brine.Number # Its mean. (kg/m³, default 500, above 0)
---@field mass? brine.Number # In place of a density. (kg, above 0)
---@field ballast? brine.Triple # From the shape's centre to its centre of mass. A low one keeps a hull upright. (m, default { 0, 0, 0 })
---@field drag? brine.Number # The rate at which it takes up the water's motion, when afloat. (1/s, default 2, from 0 to 1000)
---@field velocity? brine.Triple # At first. (m/s, default { 0, 0, 0 })
---@field water_density? brine.Number # Sea water has 1025. (kg/m³, default 1000, above 0)
---@field voxel? brine.Number # The voxels' size. If absent, 1/32 of the shape's longest side. (m)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 2, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 200, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---Floats a shape on water. It gives one moving point, for `follow`; 'brine sim --stats' writes the motion as CSV.
---@param arguments? brine.BuoyancyArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.buoyancy(arguments) end

---Floats a shape on water. It gives one moving point, for `follow`; 'brine sim --stats' writes the motion as CSV.
---@param arguments? brine.BuoyancyArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:buoyancy(arguments) end

---@class brine.RigidBodyArguments
---@field shape? brine.Field # A surface or a mesh, closed or open, where the body starts. It must not move.
---@field points? brine.Node # A body starts on each of these, with the shape's origin on the point, and with the point's velocity.
---@field scale? brine.Field # Of the shape, for each of the points. (default 1, above 0)
---@field rotate? brine.Field # Degrees about x, then y, then z, for each of the points. (default 0)
---@field path? brine.Field # The shape as it is animated. The body starts there, and `hold` keeps it there.
---@field force? brine.Field # In newtons, on its centre of mass. This and the fields below are read there. (default 0)
---@field thrust? brine.Field # In newtons, along the shape's own axes, so that it turns with the body. (default 0)
---@field torque? brine.Field # In N·m, about the world's axes. (default 0)
---@field course? brine.Field # A level velocity that `hold` keeps it to, with its x axis pointing that way. It is still free to heave, pitch and roll.
---@field hold? brine.Field # 1 keeps it exactly to its path or course, and 0 lets it go. Between is a damped spring, of hold / (1 - hold) Hz. (default 1, from 0 to 1)
---@field density? brine.Number # Of what it is made of: for an open boat, its planks. (kg/m³, default 500, at least 0.001)
---@field mass? brine.Number # In place of a density. With points, at a scale of 1. (kg, above 0)
---@field velocity? brine.Triple # That it starts with, or gains on its `release`. (m/s, default { 0, 0, 0 })
---@field spin? brine.Triple # Likewise, about the world's axes. (degrees/s, default { 0, 0, 0 })
---@field ballast? brine.Triple # From the shape's centre to its centre of mass. A low one keeps a hull upright. (m, default { 0, 0, 0 })
---@field thickness? brine.Number # That the open faces of a mesh are taken to have. If absent, 1/100 of the shape's longest side. (m, above 0)
---@field friction? brine.Number # Coulomb's coefficient. Between two bodies, the geometric mean of theirs. (default 0.5, from 0 to 100)
---@field bounce? brine.Number # The share of its speed that an impact gives back. Between two bodies, the greater. (default 0.2, from 0 to 1)
---@field thrust_at? brine.Triple # Where the thrust acts, on the shape as it was modelled. If absent, the centre of mass. (m)
---@field release? brine.Number # The frame until which it is held: on its path, on its course, or else where it starts.
---@field hinge? brine.Triple # A fixed point, about which it can only turn. (m)
---@field hinge_axis? brine.Triple # That it turns about. (default { 0, 1, 0 })
---@field mooring? brine.Triple # A fixed point, to which a line ties it. (m)
---@field mooring_at? brine.Triple # The line's other end, on the shape as it was modelled. If absent, the centre of mass. (m)
---@field mooring_length? brine.Number # Of the line. If absent, it starts taut. (m, above 0)
---@field label? string # Names the node, for inspection and messages.

---A solid among a liquid's `bodies`: it floats, sinks, makes waves and collides. b.motion reads its path. In that liquid's own inputs, it is itself a moving point for `follow`.
---@param arguments? brine.RigidBodyArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.rigid_body(arguments) end

---A solid among a liquid's `bodies`: it floats, sinks, makes waves and collides. b.motion reads its path. In that liquid's own inputs, it is itself a moving point for `follow`.
---@param arguments? brine.RigidBodyArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:rigid_body(arguments) end

---@class brine.MotionArguments
---@field liquid? brine.Field # A b.liquid.
---@field body? brine.Node # One of its `bodies`.
---@field label? string # Names the node, for inspection and messages.

---How a rigid body moves in a liquid, as a point for `follow`: shape:follow { water:motion(body) }. A body with `points` gives one for each, with its `rotate` and `scale`.
---@param arguments? brine.MotionArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.motion(arguments) end

---How a rigid body moves in a liquid, as a point for `follow`: shape:follow { water:motion(body) }. A body with `points` gives one for each, with its `rotate` and `scale`.
---@param arguments? brine.MotionArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:motion(arguments) end

---@class brine.WaveCurvesArguments
---@field water? brine.Field # Any surface with a velocity.
---@field emission? brine.Field # Scales the ripples that the flow raises where it squeezes the surface; 0 for none. (default 1, at least 0)
---@field collider? brine.Field # Solids, which end the ripples that run into them: a surface or a mesh.
---@field emitter? brine.Node # Points that send out rings while they are within the longest wavelength of the surface.
---@field initial? brine.Node # Wave curves to start from.
---@field region? brine.Field # A shape within which the flow raises them. Endless water needs one, unless it is a liquid's composite.
---@field view? brine.Field # A shape outside which none are born or kept: b.frustum { camera = shot, reach = 60 }:offset(3) is what a camera sees within 60 m, with a margin of 3.
---@field min_wavelength? brine.Number # At birth. (m, default 0.02, from 0.0001 to 10000)
---@field max_wavelength? brine.Number # Likewise. (m, default 0.2, from 0.0001 to 10000)
---@field steepness? brine.Number # Amplitude times wavenumber: of a new ring, and of what the strongest squeeze raises. (default 0.2, from 1e-06 to 0.7)
---@field least_steepness? brine.Number # Ripples fade from twice this, and are gone at it. (default 0.01, from 1e-09 to 0.7)
---@field threshold? brine.Number # A gentler squeeze raises none. (1/s, default 0.25, at least 0)
---@field layers? brine.Number # How many stripes deep the flow's ripples may lie. With more, they look more even. (default 4, from 0.01 to 1000)
---@field rate? brine.Number # Of an emitter's pulses. With 0 there is just one, on the first frame. (1/s, default 4, from 0 to 10000)
---@field bands? brine.Number # Rings in a pulse, spread over the wavelengths. (default 4, from 1 to 256)
---@field crests? brine.Number # Across a new curve's stripe. (default 6, from 1 to 100)
---@field spacing? brine.Number # Between the points of a curve; less where it bends. (wavelengths, default 1.5, from 0.05 to 100)
---@field viscosity? brine.Number # Kinematic. It damps short ripples. (m²/s, default 1e-06, from 0 to 1)
---@field budget? brine.Number # Near this the faintest ripples fade early, and it warns. (points, default 200000, at least 100)
---@field seed? brine.Number # Gives other ripples. (default 0)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 16, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---Simulates ripples that are too fine for the water that they ride on, as curves for wave_displace.
---@param arguments? brine.WaveCurvesArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.wave_curves(arguments) end

---Simulates ripples that are too fine for the water that they ride on, as curves for wave_displace.
---@param arguments? brine.WaveCurvesArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:wave_curves(arguments) end

---@class brine.SmokeArguments
---@field initial? brine.Field # The density on the first frame. (at least 0)
---@field emission? brine.Field # The density that is added in a second, outside the collider. If it has a channel 'velocity', it gives that to the gas at the same rate. (at least 0)
---@field collider? brine.Field # Solids of any thickness, which push with their velocity: a surface or a mesh.
---@field domain? brine.Field # An open region that the gas fills; smoke that leaves it is removed. If absent, the gas reaches 8 to 16 voxels beyond the smoke.
---@field wind? brine.Field # The velocity of the air that it starts with, and that comes in. (default 0)
---@field force? brine.Field # An acceleration of the gas, in m/s². (default 0)
---@field expansion? brine.Field # The rate, in 1/s, at which gas swells where the density is 1. (default 0)
---@field flow? brine.Field # A velocity that carries the smoke. With it, no gas is simulated.
---@field voxel? brine.Number # The size of the gas's cells, and so of the smallest eddies. (m, required)
---@field detail? brine.Number # How many times finer the smoke's voxels are. (default 8, from 4 to 128)
---@field buoyancy? brine.Triple # The gas's acceleration where the density is 1. (m/s², default { 0, 1, 0 })
---@field diffusion? brine.Number # Of the smoke through the gas. (m²/s, default 0, at least 0)
---@field fading? brine.Number # The rate at which smoke vanishes. (1/s, default 0, at least 0)
---@field smoothing? brine.Number # More diffusion, in voxels² for each unit of strain. It trades sharpness for less grain. (default 0.3, from 0 to 10)
---@field particles? brine.Number # With fewer in a voxel of smoke, they split; and with twice as many, they merge. (default 4, from 2 to 64)
---@field faintest? brine.Number # Smoke that is less dense gets no more particles. (default 0.01, above 0)
---@field flip? brine.Number # The share of FLIP; the rest is PIC, which damps eddies. (default 0.95, from 0 to 1)
---@field cfl? brine.Number # The furthest that the gas should move in a substep. (voxels, default 1.5, from 0.01 to 5)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 32, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---Simulates smoke on particles, in a gas with far coarser voxels, so that thin sheets and wisps stay sharp. It gives the density, with its velocity.
---@param arguments? brine.SmokeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.smoke(arguments) end

---Simulates smoke on particles, in a gas with far coarser voxels, so that thin sheets and wisps stay sharp. It gives the density, with its velocity.
---@param arguments? brine.SmokeArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:smoke(arguments) end

---@class brine.SoapFoamArguments
---@field bubbles? brine.Node # On the first frame. They need a radius, and keep their other attributes.
---@field water? brine.Field # A surface that they float on, and whose velocity carries them.
---@field collider? brine.Field # Solids, whose velocity they take on contact: a surface or a mesh.
---@field sink? brine.Field # Removes the bubbles that enter it.
---@field drops? brine.Node # Points with a velocity and perhaps a radius, which burst the bubbles that they pass through.
---@field force? brine.Field # An acceleration besides gravity, in m/s². (default 0)
---@field wind? brine.Field # The air's velocity, in m/s. (default 0)
---@field rest? brine.Number # How far apart bubbles that touch settle, over the sum of their radii. (default 0.8, from 0.5 to 0.95)
---@field snap? brine.Number # The length at which a spring snaps, over its rest length. With less, foam flows like a paste. With more, it springs back, until it cracks all at once. (default 1.1, from 1.02 to 2)
---@field relaxation? brine.Number # The share of its error that a spring corrects at once. Less is wobbly and more is rigid, but above 1 it also crumbles sooner. (default 1, from 0.01 to 1.5)
---@field damping? brine.Number # The share of their relative velocity that neighbours lose in a step. (default 0.3, from 0 to 1)
---@field gravity? brine.Triple # Well below Earth's, since the air bears most of a bubble's weight. (m/s², default { 0, -1, 0 })
---@field drag? brine.Number # The rate at which bubbles take up the wind's velocity. (1/s, default 3, at least 0)
---@field friction? brine.Number # The share of their sliding over a collider or the water that they lose in a step. (default 1, from 0 to 1)
---@field fragility? brine.Number # The chance that a bubble bursts when a drop hits it. (default 1, from 0 to 1)
---@field steps? brine.Number # Verlet steps in a 24th of a second. Stiffness goes with their square, and a taller pile needs more. (default 8, from 1 to 10000)
---@field iterations? brine.Number # Over all the springs and back, in each step. (default 1, from 1 to 1000)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 32, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---Simulates soap bubbles that cling together as a foam, which wobbles, tears, floats and bursts. Those that start inside the water or the collider are left out.
---@param arguments? brine.SoapFoamArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.soap_foam(arguments) end

---Simulates soap bubbles that cling together as a foam, which wobbles, tears, floats and bursts. Those that start inside the water or the collider are left out.
---@param arguments? brine.SoapFoamArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:soap_foam(arguments) end

---@class brine.SoapScumArguments
---@field bubbles? brine.Node # On the first frame. They need a radius, and keep their other attributes.
---@field water? brine.Field # A surface that they float on, and whose velocity carries them.
---@field collider? brine.Field # Solids, whose velocity they take on contact: a surface or a mesh.
---@field sink? brine.Field # Removes the bubbles that enter it.
---@field drops? brine.Node # Points with a velocity and perhaps a radius, which burst the bubbles that they pass through.
---@field fragility? brine.Number # The chance that a bubble bursts when a drop hits it. (default 1, from 0 to 1)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 2, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 100000, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---Simulates a layer of tiny bubbles, which stay on the water's surface and go with its flow.
---@param arguments? brine.SoapScumArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.soap_scum(arguments) end

---Simulates a layer of tiny bubbles, which stay on the water's surface and go with its flow.
---@param arguments? brine.SoapScumArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:soap_scum(arguments) end

---@class brine.NearCameraArguments
---@field camera? brine.Field # A `b.camera`, which may move.
---@field voxel? brine.Number # The liquid's. (m, required, above 0)
---@field reach? brine.Number # Within which it is finest. (m, required, above 0)
---@field label? string # Names the node, for inspection and messages.

---For a liquid's 'refine': its own voxel near a camera, and twice as large at each doubling of the distance.
---@param arguments? brine.NearCameraArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.near_camera(arguments) end

---For a liquid's 'refine': its own voxel near a camera, and twice as large at each doubling of the distance.
---@param arguments? brine.NearCameraArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:near_camera(arguments) end

---@class brine.LivelyArguments
---@field calm? brine.Field # Water whose velocity does not count, such as the liquid's guide.
---@field voxel? brine.Number # The liquid's. (m, required, above 0)
---@field speed? brine.Number # Above which it is finest. (m/s, default 0.3, above 0)
---@field label? string # Names the node, for inspection and messages.

---For a liquid's 'refine': its own voxel where it moves fast, and twice as large at each halving of the speed.
---@param arguments? brine.LivelyArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.lively(arguments) end

---For a liquid's 'refine': its own voxel where it moves fast, and twice as large at each halving of the speed.
---@param arguments? brine.LivelyArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:lively(arguments) end

---@class brine.ParticleSolverArguments
---@field emission? brine.Field # Births in a cubic metre in a second. Its channels give the attributes their first values. (at least 0)
---@field velocity? brine.Field # At birth, in m/s. (default 0)
---@field force? brine.Field # An acceleration, in m/s². (default 0)
---@field drag? brine.Field # The rate, in 1/s, at which they take up the flow's velocity. (default 0, at least 0)
---@field flow? brine.Field # Of the air or water around them, in m/s. (default 0)
---@field death? brine.Field # They die where this is above 0. (default 0)
---@field rates? brine.Field|(brine.Field)[] # How much each of the attributes, in order, changes in a second.
---@field attributes? string|integer|(string|integer)[] # Names of attributes besides id, velocity and age, like { "heat", "spin:vec3" }.
---@field seed? brine.Number # Gives other births. (default 0)
---@field voxel? brine.Number # Work is grouped in cubes of eight of these. It affects only the speed and the random choices. (m, default 0.25)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 2, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 100000, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---Simulates particles that fields emit, push and kill. All but the emission may read a particle's own attributes, with b.attribute.
---@param arguments? brine.ParticleSolverArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.particle_solver(arguments) end

---Simulates particles that fields emit, push and kill. All but the emission may read a particle's own attributes, with b.attribute.
---@param arguments? brine.ParticleSolverArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:particle_solver(arguments) end

---@class brine.StateArguments
---@field name? string|integer # A liquid has "velocity", "surface" and "pressure". Its states can read them too. Smoke has "density" and "velocity". (required)
---@field label? string # Names the node, for inspection and messages.

---In an input of a solver, a field of that solver as it is when the substep starts.
---@param arguments? brine.StateArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.state(arguments) end

---@class brine.SphereArguments
---@field center? brine.Triple # Where its centre is. (m, default { 0, 0, 0 })
---@field radius? brine.Number # Its radius. (m, default 1, above 0)
---@field label? string # Names the node, for inspection and messages.

---A ball.
---@param arguments? brine.SphereArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.sphere(arguments) end

---@class brine.BoxArguments
---@field center? brine.Triple # Where its centre is. (m, default { 0, 0, 0 })
---@field size? brine.Triple # The full lengths of its edges. (m, default { 1, 1, 1 }, above 0)
---@field label? string # Names the node, for inspection and messages.

---A box along the axes.
---@param arguments? brine.BoxArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.box(arguments) end

---@class brine.PlaneArguments
---@field center? brine.Triple # A point on it. (m, default { 0, 0, 0 })
---@field normal? brine.Triple # Points out of the solid; of any length. (default { 0, 1, 0 })
---@field label? string # Names the node, for inspection and messages.

---Everything on one side of a plane. By default it is a flat sea.
---@param arguments? brine.PlaneArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.plane(arguments) end

---@class brine.CapsuleArguments
---@field from? brine.Triple # The centre of one end. (m, default { 0, 0, 0 })
---@field to? brine.Triple # The centre of the other. (m, default { 0, 1, 0 })
---@field radius? brine.Number # Its radius. (m, default 0.5, above 0)
---@field label? string # Names the node, for inspection and messages.

---A rod with round ends.
---@param arguments? brine.CapsuleArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.capsule(arguments) end

---@class brine.CylinderArguments
---@field center? brine.Triple # Where its centre is. (m, default { 0, 0, 0 })
---@field radius? brine.Number # Its radius. (m, default 1, above 0)
---@field height? brine.Number # Its full height. (m, default 1, above 0)
---@field label? string # Names the node, for inspection and messages.

---An upright cylinder with flat ends.
---@param arguments? brine.CylinderArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.cylinder(arguments) end

---@class brine.TorusArguments
---@field center? brine.Triple # Where its centre is. (m, default { 0, 0, 0 })
---@field radius? brine.Number # From its centre to the middle of the tube. (m, default 1, above 0)
---@field tube_radius? brine.Number # The tube's own radius. (m, default 0.25, above 0)
---@field label? string # Names the node, for inspection and messages.

---A ring that lies flat.
---@param arguments? brine.TorusArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.torus(arguments) end

---@class brine.FrustumArguments
---@field camera? brine.Field # A `b.camera`, which may move, in place of `position`, `look_at` and `fov`.
---@field position? brine.Triple # The camera's. (m)
---@field look_at? brine.Triple # The middle of its picture. (m, default { 0, 0, 0 })
---@field fov? brine.Number # From side to side. (degrees, default 50, from 0.01 to 170)
---@field aspect? brine.Number # The picture's width over its height. (default 1.77778, from 0.1 to 10)
---@field reach? brine.Number # How far ahead it ends; endless if absent. (m, above 0)
---@field label? string # Names the node, for inspection and messages.

---What a camera sees. An offset gives it a margin.
---@param arguments? brine.FrustumArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.frustum(arguments) end

---What a camera sees. An offset gives it a margin.
---@param arguments? brine.FrustumArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:frustum(arguments) end

---@class brine.UnionArguments
---@field surfaces? brine.Field|(brine.Field)[] # One or more surfaces.
---@field smooth? brine.Number # Rounds the seams where two distances differ by less than this. (m, default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---Whatever is inside any of the surfaces, also written a | b.
---@param arguments? brine.UnionArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.union(arguments) end

---Whatever is inside any of the surfaces, also written a | b.
---@param arguments? brine.UnionArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:union(arguments) end

---@class brine.IntersectionArguments
---@field surfaces? brine.Field|(brine.Field)[] # One or more surfaces.
---@field smooth? brine.Number # Rounds the seams where two distances differ by less than this. (m, default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---Whatever is inside all of the surfaces, also written a & b.
---@param arguments? brine.IntersectionArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.intersection(arguments) end

---Whatever is inside all of the surfaces, also written a & b.
---@param arguments? brine.IntersectionArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:intersection(arguments) end

---@class brine.DifferenceArguments
---@field surfaces? brine.Field|(brine.Field)[] # One or more surfaces.
---@field smooth? brine.Number # Rounds the seams where two distances differ by less than this. (m, default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---The first surface with the others cut away, also written a - b.
---@param arguments? brine.DifferenceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.difference(arguments) end

---The first surface with the others cut away, also written a - b.
---@param arguments? brine.DifferenceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:difference(arguments) end

---@class brine.MaskArguments
---@field region? brine.Field # A surface.
---@field feather? brine.Number # How far inside it reaches 1. (m, default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---0 outside a region, rising smoothly to 1 inside it.
---@param arguments? brine.MaskArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.mask(arguments) end

---0 outside a region, rising smoothly to 1 inside it.
---@param arguments? brine.MaskArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:mask(arguments) end

---@class brine.BlendArguments
---@field base? brine.Field # The field where the mask is 0.
---@field layer? brine.Field # The field where the mask is 1.
---@field mask? brine.Field # The layer's share of the result. (from 0 to 1)
---@field label? string # Names the node, for inspection and messages.

---Replaces the base with the layer under a mask. Unlike a union, it keeps the layer's hollows.
---@param arguments? brine.BlendArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.blend(arguments) end

---Replaces the base with the layer under a mask. Unlike a union, it keeps the layer's hollows.
---@param arguments? brine.BlendArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:blend(arguments) end

---@class brine.SelectArguments
---@field condition? brine.Field # True where it is above 0.
---@field if_true? brine.Field # Any field.
---@field if_false? brine.Field # Any field. (default 0)
---@field label? string # Names the node, for inspection and messages.

---One of two fields, by a condition. Each runs only where it is chosen.
---@param arguments? brine.SelectArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.select(arguments) end

---One of two fields, by a condition. Each runs only where it is chosen.
---@param arguments? brine.SelectArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:select(arguments) end

---@class brine.OffsetArguments
---@field surface? brine.Field # Any surface.
---@field distance? brine.Number # Outward if positive. (m, required)
---@field label? string # Names the node, for inspection and messages.

---Grows or shrinks a surface.
---@param arguments? brine.OffsetArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.offset(arguments) end

---Grows or shrinks a surface.
---@param arguments? brine.OffsetArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:offset(arguments) end

---@class brine.ShellArguments
---@field surface? brine.Field # Any surface.
---@field thickness? brine.Number # Half of it lies on each side. (m, required, above 0)
---@field label? string # Names the node, for inspection and messages.

---A thin wall along a surface.
---@param arguments? brine.ShellArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.shell(arguments) end

---A thin wall along a surface.
---@param arguments? brine.ShellArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:shell(arguments) end

---@class brine.DisplaceArguments
---@field surface? brine.Field # The surface to move.
---@field amount? brine.Field # Metres outward along the normal, or a vec3 to move by.
---@field label? string # Names the node, for inspection and messages.

---Moves a surface by a field.
---@param arguments? brine.DisplaceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.displace(arguments) end

---Moves a surface by a field.
---@param arguments? brine.DisplaceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:displace(arguments) end

---@class brine.ProjectArguments
---@field surface? brine.Field # The surface to project onto.
---@field iterations? brine.Number # The most steps to take. (default 6, from 1 to 32)
---@field tolerance? brine.Number # A sample stops after a step this short. (m, default 0.0001, above 0)
---@field label? string # Names the node, for inspection and messages.

---The point on a surface that the sample reaches by following its gradient.
---@param arguments? brine.ProjectArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.project(arguments) end

---The point on a surface that the sample reaches by following its gradient.
---@param arguments? brine.ProjectArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:project(arguments) end

---@class brine.OnSurfaceArguments
---@field input? brine.Field # The field to read.
---@field surface? brine.Field # The surface to project onto.
---@field iterations? brine.Number # The most steps to take. (default 6, from 1 to 32)
---@field tolerance? brine.Number # A sample stops after a step this short. (m, default 0.0001, above 0)
---@field label? string # Names the node, for inspection and messages.

---A field, read where the sample projects onto a surface.
---@param arguments? brine.OnSurfaceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.on_surface(arguments) end

---A field, read where the sample projects onto a surface.
---@param arguments? brine.OnSurfaceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:on_surface(arguments) end

---@class brine.VoxelizeArgumentsBounds
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.VoxelizeArguments
---@field input? brine.Field # Any field. Its channels pass through as they are.
---@field voxel? brine.Number # The voxels' size. If absent, 1/256 of the longest side. (m)
---@field bounds? (brine.VoxelizeArgumentsBounds|any[])[] # Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.
---@field width? brine.Number # The filter width to sample the input with. (m, default 0, at least 0)
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field label? string # Names the node, for inspection and messages.

---Stores a field as sparse voxels, which are then quick to sample however slow it was.
---@param arguments? brine.VoxelizeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.voxelize(arguments) end

---Stores a field as sparse voxels, which are then quick to sample however slow it was.
---@param arguments? brine.VoxelizeArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:voxelize(arguments) end

---@class brine.RedistanceArgumentsBounds
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.RedistanceArguments
---@field input? brine.Field # A field that is negative inside.
---@field voxel? brine.Number # The voxels' size. If absent, 1/256 of the longest side. (m)
---@field bounds? (brine.RedistanceArgumentsBounds|any[])[] # Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.
---@field width? brine.Number # The filter width to sample the input with. (m, default 0, at least 0)
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field label? string # Names the node, for inspection and messages.

---A true distance to where a field crosses 0, as voxels.
---@param arguments? brine.RedistanceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.redistance(arguments) end

---A true distance to where a field crosses 0, as voxels.
---@param arguments? brine.RedistanceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:redistance(arguments) end

---@class brine.SmoothArgumentsBounds
---@field x? brine.Number # (m, required)
---@field y? brine.Number # (m, required)
---@field z? brine.Number # (m, required)

---@class brine.SmoothArguments
---@field input? brine.Field # A field that is negative inside.
---@field voxel? brine.Number # The voxels' size. If absent, 1/256 of the longest side. (m)
---@field bounds? (brine.SmoothArgumentsBounds|any[])[] # Two opposite corners, like { { -1, -1, -1 }, { 1, 1, 1 } }. An endless field needs them.
---@field width? brine.Number # The filter width to sample the input with. (m, default 0, at least 0)
---@field interpolation? "linear"|"nearest"|"cubic" # Between voxels; cubic is Catmull-Rom, and has smooth normals. (default "linear")
---@field iterations? brine.Number # Passes of the filter. Together they blur by sqrt(iterations / 2) voxels. (default 4, from 0 to 1000)
---@field keep_volume? boolean # Take off only bumps a few voxels wide, and do not shrink what is round. (default false)
---@field label? string # Names the node, for inspection and messages.

---Takes the bumps off a surface, as voxels. Drops and sheets a few voxels thick shrink away.
---@param arguments? brine.SmoothArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.smooth(arguments) end

---Takes the bumps off a surface, as voxels. Drops and sheets a few voxels thick shrink away.
---@param arguments? brine.SmoothArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:smooth(arguments) end

---@class brine.ChannelArguments
---@field input? brine.Field # The field that carries it, or a solver that has it as an output.
---@field name? string|integer # The channel's name. (required)
---@field label? string # Names the node, for inspection and messages.

---A named field that a surface carries through transforms, CSG and blends. Every surface has 'velocity', also written x.velocity. Parts that lack a channel give 0.
---@param arguments? brine.ChannelArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.channel(arguments) end

---A named field that a surface carries through transforms, CSG and blends. Every surface has 'velocity', also written x.velocity. Parts that lack a channel give 0.
---@param arguments? brine.ChannelArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:channel(arguments) end

---@class brine.WithChannelArguments
---@field input? brine.Field # A surface, or any float field.
---@field value? brine.Field # The channel's field.
---@field name? string|integer # The channel's name. (required)
---@field label? string # Names the node, for inspection and messages.

---Gives a surface a channel, written x:with_channel(name, value).
---@param arguments? brine.WithChannelArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.with_channel(arguments) end

---Gives a surface a channel, written x:with_channel(name, value).
---@param arguments? brine.WithChannelArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:with_channel(arguments) end

---@class brine.AsSurfaceArguments
---@field input? brine.Field # A float field.
---@field label? string # Names the node, for inspection and messages.

---Treats a float field as a signed distance.
---@param arguments? brine.AsSurfaceArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.as_surface(arguments) end

---Treats a float field as a signed distance.
---@param arguments? brine.AsSurfaceArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:as_surface(arguments) end

---@class brine.AsDensityArguments
---@field input? brine.Field # A float field.
---@field label? string # Names the node, for inspection and messages.

---Treats a float field as a density.
---@param arguments? brine.AsDensityArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.as_density(arguments) end

---Treats a float field as a density.
---@param arguments? brine.AsDensityArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:as_density(arguments) end

---@class brine.AsScalarArguments
---@field input? brine.Field # A float field.
---@field label? string # Names the node, for inspection and messages.

---Treats a surface as plain numbers, so that minus subtracts them.
---@param arguments? brine.AsScalarArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.as_scalar(arguments) end

---Treats a surface as plain numbers, so that minus subtracts them.
---@param arguments? brine.AsScalarArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:as_scalar(arguments) end

---@class brine.TransformArgumentsKeys
---@field time? brine.Number # When it applies. (s)
---@field frame? brine.Number # When it applies, in place of a time.
---@field translate? brine.Triple # The move then. (m)
---@field rotate? brine.Triple # The turn then. (degrees)
---@field scale? brine.Triple # The scale then.

---@class brine.TransformArguments
---@field input? brine.Field # Any field, or geometry.
---@field translate? brine.Triple # Applied last. (m, default { 0, 0, 0 })
---@field rotate? brine.Triple # Right-handed, about x, then y, then z. (degrees, default { 0, 0, 0 })
---@field scale? brine.Triple # Applied first. Distances scale by the least of the three. (default { 1, 1, 1 })
---@field pivot? brine.Triple # The centre of scale and rotation. (m, default { 0, 0, 0 })
---@field keys? (brine.TransformArgumentsKeys|any[])[] # Keyframes, in order. They override whichever of the three they set; the ends are held.
---@field interpolation? "linear"|"smooth"|"ease"|"step" # Between keys: straight; a Catmull-Rom spline; a curve that starts and ends at rest, and never overshoots; or held. (default "linear")
---@field rotate_vectors? boolean # Turn a vec3 input's values too; false suits colours. (default true)
---@field label? string # Names the node, for inspection and messages.

---Scales, rotates and moves a field or geometry. Keyframed motion adds to its velocity.
---@param arguments? brine.TransformArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.transform(arguments) end

---Scales, rotates and moves a field or geometry. Keyframed motion adds to its velocity.
---@param arguments? brine.TransformArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:transform(arguments) end

---@class brine.FollowArguments
---@field input? brine.Field # Any field, or geometry.
---@field motion? brine.Node # One point, such as a `buoyancy`. Its attribute `rest`, or else the origin, goes to its position; `axis_x`, `axis_y` and `axis_z` turn the input; `velocity` and `spin` add to its velocity. The `motion` of many rigid bodies gives each a copy. Other geometry takes the origin to the mean of its points.
---@field turn? "fully"|"heading"|"never" # Whether the input turns with it, or only about y, or not at all. (default "fully")
---@field label? string # Names the node, for inspection and messages.

---A transform that a moving point drives.
---@param arguments? brine.FollowArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.follow(arguments) end

---A transform that a moving point drives.
---@param arguments? brine.FollowArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:follow(arguments) end

---@class brine.WarpArguments
---@field input? brine.Field # Any field.
---@field offset? brine.Field # Metres, added to the position before the input is read.
---@field label? string # Names the node, for inspection and messages.

---Reads a field at the position plus an offset. The filter width follows the stretch.
---@param arguments? brine.WarpArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.warp(arguments) end

---Reads a field at the position plus an offset. The filter width follows the stretch.
---@param arguments? brine.WarpArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:warp(arguments) end

---@class brine.ReadAtArguments
---@field input? brine.Field # Any field.
---@field position? brine.Field # In metres.
---@field label? string # Names the node, for inspection and messages.

---Reads a field at the position that another gives, such as a fluid texture.
---@param arguments? brine.ReadAtArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.read_at(arguments) end

---Reads a field at the position that another gives, such as a fluid texture.
---@param arguments? brine.ReadAtArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:read_at(arguments) end

---@class brine.TimeShiftArguments
---@field input? brine.Field # Any field.
---@field seconds? brine.Number # Added to the time, so a negative shift delays the input. (s, required)
---@field label? string # Names the node, for inspection and messages.

---A field at another time.
---@param arguments? brine.TimeShiftArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.time_shift(arguments) end

---A field at another time.
---@param arguments? brine.TimeShiftArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:time_shift(arguments) end

---@class brine.HoldArguments
---@field input? brine.Node # Points, curves or a mesh.
---@field frame? brine.Number # The one to show. If absent, settings.first_frame.
---@field label? string # Names the node, for inspection and messages.

---Geometry as it is on one frame, at all times. It keeps that frame's attributes.
---@param arguments? brine.HoldArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.hold(arguments) end

---Geometry as it is on one frame, at all times. It keeps that frame's attributes.
---@param arguments? brine.HoldArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:hold(arguments) end

---@class brine.ConstantArguments
---@field value? brine.Number # The number. (required)
---@field label? string # Names the node, for inspection and messages.

---A number as a field. A plain number does the same wherever a field is expected.
---@param arguments? brine.ConstantArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.constant(arguments) end

---@class brine.ParamArguments
---@field value? brine.Field # A number or a triple, used unless --set gives another.
---@field name? string|integer # Its name for --set. (required)
---@field label? string # Names the node, for inspection and messages.

---A named value, written b.param(name, value). It works in arithmetic, and wherever a number or a triple does.
---@param arguments? brine.ParamArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.param(arguments) end

---A named value, written b.param(name, value). It works in arithmetic, and wherever a number or a triple does.
---@param arguments? brine.ParamArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:param(arguments) end

---@class brine.KeysArgumentsKeys
---@field frame? brine.Number # When it applies, in place of a time.
---@field value? brine.Triple # A number or a triple. (required)
---@field time? brine.Number # When it applies. (s)

---@class brine.KeysArguments
---@field keys? (brine.KeysArgumentsKeys|any[])[] # In order, each like { 24, 0.5 } or { time = 1, value = 0.5 }. The ends are held. (required)
---@field interpolation? "linear"|"smooth"|"ease"|"step" # Between keys: straight; a Catmull-Rom spline; a curve that starts and ends at rest, and never overshoots; or held. (default "linear")
---@field label? string # Names the node, for inspection and messages.

---A keyframed value, for any input, and any parameter that is marked as keyable.
---@param arguments? brine.KeysArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.keys(arguments) end

---@class brine.PositionArguments
---@field label? string # Names the node, for inspection and messages.

---Where the sample is, in metres, rounded to single precision.
---@param arguments? brine.PositionArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.position(arguments) end

---@class brine.TimeArguments
---@field label? string # Names the node, for inspection and messages.

---The sample's time, in seconds, rounded to single precision.
---@param arguments? brine.TimeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.time(arguments) end

---@class brine.WidthArguments
---@field label? string # Names the node, for inspection and messages.

---The sample's filter width, in metres.
---@param arguments? brine.WidthArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.width(arguments) end

---@class brine.NoiseArguments
---@field size? brine.Number # The size of the largest features. (m, default 1, above 0)
---@field amplitude? brine.Number # Scales the result. (default 1)
---@field octaves? brine.Number # Each is half the size of the last. (default 1, from 1 to 16)
---@field roughness? brine.Number # Each octave's amplitude over the last's. (default 0.5, from 0 to 1)
---@field drift? brine.Triple # Moves the pattern with time. (m/s, default { 0, 0, 0 })
---@field seed? brine.Number # Picks the pattern. (default 0)
---@field vector? boolean # Give a vec3 of three separate patterns. (default false)
---@field label? string # Names the node, for inspection and messages.

---Smooth noise around 0, mostly within half its amplitude. Octaves fade out as the filter width reaches half their size.
---@param arguments? brine.NoiseArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.noise(arguments) end

---@class brine.CurlNoiseArguments
---@field size? brine.Number # The size of the largest features. (m, default 1, above 0)
---@field amplitude? brine.Number # Scales the result. (default 1)
---@field octaves? brine.Number # Each is half the size of the last. (default 1, from 1 to 16)
---@field roughness? brine.Number # Each octave's amplitude over the last's. (default 0.5, from 0 to 1)
---@field drift? brine.Triple # Moves the pattern with time. (m/s, default { 0, 0, 0 })
---@field seed? brine.Number # Picks the pattern. (default 0)
---@field label? string # Names the node, for inspection and messages.

---Swirling vectors with no divergence, filtered like noise.
---@param arguments? brine.CurlNoiseArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.curl_noise(arguments) end

---@class brine.RemapArguments
---@field input? brine.Field # A float field.
---@field from_min? brine.Number # The input that gives to_min. (default 0)
---@field from_max? brine.Number # The input that gives to_max. (default 1)
---@field to_min? brine.Number # The result at from_min. (default 0)
---@field to_max? brine.Number # The result at from_max. (default 1)
---@field clamp? boolean # Hold the ends. (default true)
---@field smooth? boolean # Ease into the ends, and hold them. (default false)
---@field label? string # Names the node, for inspection and messages.

---Maps one span of values onto another.
---@param arguments? brine.RemapArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.remap(arguments) end

---Maps one span of values onto another.
---@param arguments? brine.RemapArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:remap(arguments) end

---@class brine.RampArgumentsKeys
---@field at? brine.Number # A value of the input. (required)
---@field value? brine.Triple # The result there: a number or a triple. (required)

---@class brine.RampArguments
---@field input? brine.Field # A float field.
---@field keys? (brine.RampArgumentsKeys|any[])[] # In rising order; the ends are held. (required)
---@field smooth? boolean # Ease into and out of each key. (default false)
---@field label? string # Names the node, for inspection and messages.

---Maps a float through a list of keys. It is a vec3 if any key's three numbers differ.
---@param arguments? brine.RampArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.ramp(arguments) end

---Maps a float through a list of keys. It is a vec3 if any key's three numbers differ.
---@param arguments? brine.RampArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:ramp(arguments) end

---@class brine.VectorArguments
---@field x? brine.Field # The first component. (default 0)
---@field y? brine.Field # The second. (default 0)
---@field z? brine.Field # The third. (default 0)
---@field label? string # Names the node, for inspection and messages.

---A vec3 from three floats. A table of three does the same wherever a field is expected.
---@param arguments? brine.VectorArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.vector(arguments) end

---A vec3 from three floats. A table of three does the same wherever a field is expected.
---@param arguments? brine.VectorArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:vector(arguments) end

---@class brine.ComponentArguments
---@field input? brine.Field # A vec3 field.
---@field axis? "x"|"y"|"z" # Which one. (required)
---@field label? string # Names the node, for inspection and messages.

---One component of a vec3, also written v.x, v.y or v.z.
---@param arguments? brine.ComponentArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.component(arguments) end

---One component of a vec3, also written v.x, v.y or v.z.
---@param arguments? brine.ComponentArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:component(arguments) end

---@class brine.LengthArguments
---@field input? brine.Field # A vec3 field.
---@field label? string # Names the node, for inspection and messages.

---The length of a vec3.
---@param arguments? brine.LengthArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.length(arguments) end

---The length of a vec3.
---@param arguments? brine.LengthArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:length(arguments) end

---@class brine.NormalizeArguments
---@field input? brine.Field # A vec3 field.
---@field label? string # Names the node, for inspection and messages.

---A vec3 scaled to length 1, or 0 where it has no length.
---@param arguments? brine.NormalizeArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.normalize(arguments) end

---A vec3 scaled to length 1, or 0 where it has no length.
---@param arguments? brine.NormalizeArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:normalize(arguments) end

---@class brine.DotArguments
---@field a? brine.Field # A vec3 field.
---@field b? brine.Field # A vec3 field.
---@field label? string # Names the node, for inspection and messages.

---The dot product.
---@param arguments? brine.DotArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.dot(arguments) end

---The dot product.
---@param arguments? brine.DotArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:dot(arguments) end

---@class brine.CrossArguments
---@field a? brine.Field # A vec3 field.
---@field b? brine.Field # A vec3 field.
---@field label? string # Names the node, for inspection and messages.

---The cross product.
---@param arguments? brine.CrossArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.cross(arguments) end

---The cross product.
---@param arguments? brine.CrossArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:cross(arguments) end

---@class brine.GradientArguments
---@field input? brine.Field # A float field.
---@field label? string # Names the node, for inspection and messages.

---A field's gradient, per metre. On a surface it points outward.
---@param arguments? brine.GradientArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.gradient(arguments) end

---A field's gradient, per metre. On a surface it points outward.
---@param arguments? brine.GradientArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:gradient(arguments) end

---@class brine.AddArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---a + b. A surface plus a scalar is that surface, shrunk by it.
---@param arguments? brine.AddArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.add(arguments) end

---a + b. A surface plus a scalar is that surface, shrunk by it.
---@param arguments? brine.AddArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:add(arguments) end

---@class brine.SubtractArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---a - b. Between two surfaces it is their difference as solids.
---@param arguments? brine.SubtractArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.subtract(arguments) end

---a - b. Between two surfaces it is their difference as solids.
---@param arguments? brine.SubtractArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:subtract(arguments) end

---@class brine.MultiplyArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---a * b.
---@param arguments? brine.MultiplyArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.multiply(arguments) end

---a * b.
---@param arguments? brine.MultiplyArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:multiply(arguments) end

---@class brine.DivideArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---a / b, and 0 where b is 0.
---@param arguments? brine.DivideArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.divide(arguments) end

---a / b, and 0 where b is 0.
---@param arguments? brine.DivideArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:divide(arguments) end

---@class brine.ModuloArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---a % b, with the sign of b; and 0 where b is 0.
---@param arguments? brine.ModuloArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.modulo(arguments) end

---a % b, with the sign of b; and 0 where b is 0.
---@param arguments? brine.ModuloArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:modulo(arguments) end

---@class brine.PowerArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---a ^ b, and 0 where that is not a real number.
---@param arguments? brine.PowerArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.power(arguments) end

---a ^ b, and 0 where that is not a real number.
---@param arguments? brine.PowerArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:power(arguments) end

---@class brine.NegateArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

----input. It turns a surface inside out.
---@param arguments? brine.NegateArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.negate(arguments) end

----input. It turns a surface inside out.
---@param arguments? brine.NegateArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:negate(arguments) end

---@class brine.AbsArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---The absolute value.
---@param arguments? brine.AbsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.abs(arguments) end

---The absolute value.
---@param arguments? brine.AbsArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:abs(arguments) end

---@class brine.MinArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---The smaller of two fields. For surfaces, use union.
---@param arguments? brine.MinArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.min(arguments) end

---The smaller of two fields. For surfaces, use union.
---@param arguments? brine.MinArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:min(arguments) end

---@class brine.MaxArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---The larger of two fields. For surfaces, use intersection.
---@param arguments? brine.MaxArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.max(arguments) end

---The larger of two fields. For surfaces, use intersection.
---@param arguments? brine.MaxArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:max(arguments) end

---@class brine.ClampArguments
---@field input? brine.Field # Any field.
---@field min? brine.Field # The least result. (default 0)
---@field max? brine.Field # The greatest result. (default 1)
---@field label? string # Names the node, for inspection and messages.

---Holds a field between two limits.
---@param arguments? brine.ClampArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.clamp(arguments) end

---Holds a field between two limits.
---@param arguments? brine.ClampArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:clamp(arguments) end

---@class brine.FloorArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---Rounds down to a whole number.
---@param arguments? brine.FloorArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.floor(arguments) end

---Rounds down to a whole number.
---@param arguments? brine.FloorArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:floor(arguments) end

---@class brine.LessArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---1 where a < b, and 0 elsewhere.
---@param arguments? brine.LessArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.less(arguments) end

---1 where a < b, and 0 elsewhere.
---@param arguments? brine.LessArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:less(arguments) end

---@class brine.GreaterArguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---1 where a > b, and 0 elsewhere.
---@param arguments? brine.GreaterArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.greater(arguments) end

---1 where a > b, and 0 elsewhere.
---@param arguments? brine.GreaterArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:greater(arguments) end

---@class brine.SqrtArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---The square root, and 0 below 0.
---@param arguments? brine.SqrtArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.sqrt(arguments) end

---The square root, and 0 below 0.
---@param arguments? brine.SqrtArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:sqrt(arguments) end

---@class brine.ExpArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---e to the power of the input, which is held within 87 of 0.
---@param arguments? brine.ExpArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.exp(arguments) end

---e to the power of the input, which is held within 87 of 0.
---@param arguments? brine.ExpArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:exp(arguments) end

---@class brine.LogArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---The natural logarithm of the input, which is held above 1e-30.
---@param arguments? brine.LogArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.log(arguments) end

---The natural logarithm of the input, which is held above 1e-30.
---@param arguments? brine.LogArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:log(arguments) end

---@class brine.SinArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---The sine of radians, like math.sin.
---@param arguments? brine.SinArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.sin(arguments) end

---The sine of radians, like math.sin.
---@param arguments? brine.SinArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:sin(arguments) end

---@class brine.CosArguments
---@field input? brine.Field # Any field.
---@field label? string # Names the node, for inspection and messages.

---The cosine of radians, like math.cos.
---@param arguments? brine.CosArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.cos(arguments) end

---The cosine of radians, like math.cos.
---@param arguments? brine.CosArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:cos(arguments) end

---@class brine.Atan2Arguments
---@field a? brine.Field # Any field.
---@field b? brine.Field # Any field. A float goes with each component of a vec3.
---@field label? string # Names the node, for inspection and messages.

---The angle in radians of the point (b, a), like math.atan(a, b).
---@param arguments? brine.Atan2Arguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.atan2(arguments) end

---The angle in radians of the point (b, a), like math.atan(a, b).
---@param arguments? brine.Atan2Arguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:atan2(arguments) end

---@class brine.ShoreArgumentsBreakers
---@field at? brine.Triple # Where it starts to break. Its y does not count. (m, required)
---@field frame? brine.Number # On which it does. (required)
---@field period? brine.Number # A longer wave stands up more steeply. (s, default 10, from 0.1 to 100)
---@field direction? brine.Number # Where it travels to, from +x toward +z. (degrees, default 0)
---@field height? brine.Number # From trough to crest as it enters. If absent, that which the depth at its place breaks. (m, from 0 to 1000)

---@class brine.ShoreArguments
---@field sea? brine.Field # The water around the region, whose value is the height above it: an ocean, or a plane.
---@field bed? brine.Field # The ground, as a surface or a mesh, of which the lowest upward face counts; or as plain numbers, its height.
---@field region? brine.Field # A shape whose outline, halfway up it, bounds what is simulated. It should be tall enough to hold the water.
---@field initial? brine.Field # The water at first, in place of the sea's. It reaches from the bed to this surface's top.
---@field emitter? brine.Field # Keeps the water under it up to its top, and at its velocity if it has one.
---@field rain? brine.Field # Metres of depth that are added in a second. Below 0 it drains. (default 0)
---@field manning? brine.Field # The bed's roughness, as Manning's n: 0.012 for concrete, 0.02 for sand and 0.04 for stones. (default 0.02, at least 0)
---@field threshold? brine.Field # A wave breaks once its front rises this many times as fast as √(g × depth). Lower breaks sooner. (default 0.4, above 0)
---@field cell? brine.Number # The width of its columns. (m, default 0.5, from 0.0001 to 10000)
---@field breakers? (brine.ShoreArgumentsBreakers|any[])[] # Waves that are sent in so as to break at a place, on a frame.
---@field settle? brine.Number # How long it runs before its first frame, storing nothing. If absent, as long as the sea's waves take to cross the region; or with an 'initial', not at all. (s, from 0 to 10000)
---@field edge? brine.Number # The width of the rim, where the sea enters and waves leave. If absent, twice the greatest depth and at least 12 cells, up to a fifth of the region. (m, above 0)
---@field walls? boolean # Close the region, so that no water leaves. It cannot then have a sea. (default false)
---@field max_depth? brine.Number # A bed that is further under the sea is taken to be here. If absent, half the length of the sea's waves. (m, above 0)
---@field foam_life? brine.Number # In which foam falls to a twentieth of its cover. (s, default 12, at least 0.01)
---@field drying? brine.Number # How long ground stays wet. (s, default 60, from 0.01 to 10000)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 1000, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---@class brine.ShoreArgumentsNode: brine.Node
---@field surface brine.Node # The shore itself. On dry land it lies under the ground.
---@field height brine.Node # The surface's y above or below the sample, in metres.
---@field velocity brine.Node # Of the water at the sample; above the surface, of the surface.
---@field depth brine.Node # Of the simulated water, in metres. It fades to 0 across the rim.
---@field breaking brine.Node # 1 on a breaking front, falling to 0 within about a depth of it.
---@field foam brine.Node # The share of the surface that broken waves have left white.
---@field wet brine.Node # 1 where water lies on the ground, falling to 0 as that dries.

---Continues a sea over a bed, where its waves slow, bend, break and run up; or makes a river or a flood. It is a surface like the sea, whose short waves stay on top.
---@param arguments? brine.ShoreArguments
---@return brine.ShoreArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.ShoreArgumentsNode
function b.shore(arguments) end

---Continues a sea over a bed, where its waves slow, bend, break and run up; or makes a river or a flood. It is a surface like the sea, whose short waves stay on top.
---@param arguments? brine.ShoreArguments
---@return brine.ShoreArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.ShoreArgumentsNode
function Node:shore(arguments) end

---@class brine.WakeWavesArguments
---@field sea? brine.Field # Deep water, whose value is the height above it. Its current carries the wake.
---@field collider? brine.Field # Hulls, as a surface or a closed mesh. They make waves as they displace water.
---@field liquid? brine.Field # The `composite` of a liquid that this sea guides. Its waves go on beyond its region, and the result includes it.
---@field cell? brine.Number # The width of its columns. It carries waves from 5 to 260 of them long. (m, default 0.25, from 0.0001 to 10000)
---@field settle? brine.Number # How long it runs before its first frame, storing nothing. The collider must move in that time. (s, default 0, from 0 to 10000)
---@field strength? brine.Number # Scales a collider's waves; 1 is physical. (default 1, from 0 to 100)
---@field life? brine.Number # In which waves fall to 1/e of their height, besides what they lose by spreading. (s, default 60, at least 0.01)
---@field least_height? brine.Number # Lower waves are dropped, which bounds the cost. If absent, 1/50 of a cell. (m, above 0)
---@field start? brine.Number # The frame at which it starts. If absent, settings.first_frame.
---@field preroll? brine.Number # How long before that it begins, so as to settle. (frames, default 0, at least 0)
---@field min_substeps? brine.Number # In a frame. (default 1, at least 1)
---@field max_substeps? brine.Number # In a frame. It warns if it needs more. (default 1000, at least 1)
---@field lossless? boolean # Store its outputs unrounded, for measuring. They take about twice the space. (default false)
---@field label? string # Names the node, for inspection and messages.

---@class brine.WakeWavesArgumentsNode: brine.Node
---@field surface brine.Node # The sea with the wake on it.
---@field waves brine.Node # The height that the wake adds, in metres.
---@field velocity brine.Node # Of the water at the sample, the sea's own included.

---A sea with the long wake of moving hulls, or with the waves that leave a guided liquid. It is a surface like the sea, and costs only where it has waves.
---@param arguments? brine.WakeWavesArguments
---@return brine.WakeWavesArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.WakeWavesArgumentsNode
function b.wake_waves(arguments) end

---A sea with the long wake of moving hulls, or with the waves that leave a guided liquid. It is a surface like the sea, and costs only where it has waves.
---@param arguments? brine.WakeWavesArguments
---@return brine.WakeWavesArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.WakeWavesArgumentsNode
function Node:wake_waves(arguments) end

---@class brine.SettingsArguments
---@field fps? brine.Number # Frame 1 is at time 0. (1/s, default 24, at least 0.001)
---@field first_frame? brine.Number # What commands take, unless they are given a time. (default 1)
---@field last_frame? brine.Number # Where brine sim stops, unless it is told.
---@field frozen? boolean # Never simulate, and read solvers' frames only from the folder 'cache' beside the graph. brine publish sets it, and those two frames. (default false)
---@field time_scale? brine.Number # The world's seconds in each of the film's: 0.25 is slow motion. (default 1, from 0.0001 to 10000)
---@field time_scale_from? brine.Number # The frame whose time that leaves alone; `first_frame` if absent.
---@field label? string # Names the node, for inspection and messages.

---The table 'settings' that a graph may return.
---@param arguments? brine.SettingsArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.settings(arguments) end

---@class brine.CameraArgumentsKeys
---@field time? brine.Number # When it applies. (s)
---@field frame? brine.Number # When it applies, in place of a time.
---@field position? brine.Triple # Its value then. (m)
---@field look_at? brine.Triple # Its value then. (m)
---@field roll? brine.Number # Its value then. (degrees)
---@field fov? brine.Number # Its value then. (degrees, from 0.01 to 170)
---@field focal_length? brine.Number # Its value then. (mm, at least 0.1)
---@field focus? brine.Number # Its value then. (m)
---@field aperture? brine.Number # Its value then. (m, from 0 to 100)

---@class brine.CameraArguments
---@field look_at? brine.Node|brine.Triple # Geometry to aim at the middle of.
---@field follow? brine.Node # Carries the camera, and any point that it looks at. Both are then from the middle of this geometry; or, for one point such as a `buoyancy`, they move as `follow` would move them.
---@field position? brine.Triple # If absent, the subject is framed. (m)
---@field velocity? brine.Triple # Carries both of those, from where they are at time 0. (m/s, default { 0, 0, 0 }, from -10000 to 10000)
---@field roll? brine.Number # Turns it anticlockwise, as seen from behind. (degrees, default 0)
---@field turn? "never"|"fully"|"heading" # Whether it turns with a point that it follows: not at all, fully, or only about y. (default "never")
---@field fov? brine.Number # From side to side. (degrees, default 50, from 0.01 to 170)
---@field focal_length? brine.Number # In place of `fov`. (mm, at least 0.1)
---@field film? brine.Number # The width of the film back, which the picture fills. (mm, default 36, from 0.1 to 1000)
---@field shift_x? brine.Number # Moves the film to the right, by this share of its width. (default 0, from -10 to 10)
---@field shift_y? brine.Number # Moves it up, likewise by its width. (default 0, from -10 to 10)
---@field exposure? brine.Number # Brightens a PNG. (stops, default 0, from -30 to 30)
---@field glare? brine.Number # The share of light that the lens spreads around highlights, in a PNG. (default 0.06, from 0 to 1)
---@field aperture? brine.Number # The lens's diameter, for depth of field: its focal length over its f-number. (m, default 0, from 0 to 100)
---@field focus? brine.Number # The depth that is sharp. If absent, that of 'look_at'. (m)
---@field shutter_open? brine.Number # From the frame's time. (frames, default 0, from -10 to 10)
---@field shutter_close? brine.Number # 0.5 gives the motion blur of a 180-degree shutter. (frames, default 0, from -10 to 10)
---@field filter? brine.Number # The filter width that rays ask of the graph. (pixels, default 0.7, from 0 to 100)
---@field keys? (brine.CameraArgumentsKeys|any[])[] # Keyframes, in order. They override whatever they set; the ends are held.
---@field interpolation? "linear"|"smooth"|"ease"|"step" # Between keys: straight; a Catmull-Rom spline; a curve that starts and ends at rest, and never overshoots; or held. (default "linear")
---@field path? string # A glTF, FBX, Alembic or USD file, whose camera gives its place, aim and lens. An aim or a lens that is given here overrides the file's.
---@field object? string|integer # Take only what is or lies under this: a name, a path, or a pattern like "wheel*".
---@field clip? string|integer # The name or number of the animation to play; the first if absent.
---@field loop? boolean # Repeat the clip, and do not hold its ends. (default false)
---@field speed? brine.Number # Of the clip, from its start. (default 1, from -1000 to 1000)
---@field offset? brine.Number # Play it this much later. (frames, default 0)
---@field by_frame? boolean # Keep to the shot's frames under a `time_scale`, as for animation that is slow already. (default false)
---@field up? "y"|"z"|"x"|"-y"|"-z"|"-x" # The file's up axis. With z, as from Blender, its (x, y, z) becomes (x, z, -y). If absent, an FBX or USD file's own, or else y.
---@field unit? brine.Number # The file's unit of length, for positions and velocities. If absent, an FBX or USD file's own, or else 1. (m)
---@field front? "usual"|"y"|"z"|"x"|"-y"|"-z"|"-x" # The file's axis that becomes z. If this and `up` are absent, an FBX file's own.
---@field left_handed? boolean # The file's axes are left-handed, so x is mirrored. If this and `up` are absent, as an FBX file says.
---@field label? string # Names the node, for inspection and messages.

---The table 'scene.camera', for brine render. As a node, it can also be given to `frustum`, `camera_mesh` and `camera_grid`.
---@param arguments? brine.CameraArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.camera(arguments) end

---The table 'scene.camera', for brine render. As a node, it can also be given to `frustum`, `camera_mesh` and `camera_grid`.
---@param arguments? brine.CameraArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:camera(arguments) end

---@class brine.SkyArguments
---@field sun_azimuth? brine.Number # From +x toward +z. (degrees, default -50)
---@field sun_elevation? brine.Number # Above the horizon. (degrees, default 35, from 0 to 90)
---@field clouds? brine.Number # How much of the sky they cover. (default 0.4, from 0 to 1)
---@field haze? brine.Number # How fast distant water fades into the sky. (1/m, default 0.0001, from 0 to 1)
---@field aerosol? brine.Number # The optical depth of dust and salt overhead: 0.1 is hazy, and 0.4 is milky. (default 0.02, from 0 to 2)
---@field visible? boolean # If false, it gives light and reflections but is not seen, so the picture can go over a plate. (default true)
---@field environment? string # A latitude-longitude EXR, in place of the sun and clouds. Its middle faces -z.
---@field azimuth? brine.Number # Turns the environment, from +x toward +z. (degrees, default 0)
---@field intensity? brine.Number # Scales all light. (default 1, at least 0)
---@field label? string # Names the node, for inspection and messages.

---The table 'scene.sky', for brine render.
---@param arguments? brine.SkyArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.sky(arguments) end

---@class brine.MaterialArguments
---@field kind? "auto"|"water"|"spray"|"foam"|"bubbles"|"thin_wall"|"soap"|"mist"|"aeration"|"solid"|"glass"|"ice"|"damp"|"none" # By default it follows from the output's name, or else from its role. (default "auto")
---@field color? brine.Triple # Of whitecaps, fog and whatever is diffuse. A channel or attribute 'color' multiplies it. (from 0 to 1)
---@field diffuse? brine.Number # The share that is matt and not clear: 0 unless it is foam or solid. (from 0 to 1)
---@field roughness? brine.Number # The RMS slope of detail that the graph lacks. The channel 'roughness' adds to it. (from 0 to 1)
---@field ior? brine.Number # The index of refraction: 1.5 for glass, and 1.31 for ice. (default 1.333, from 1 to 4)
---@field absorption? brine.Triple # Of red, green and blue, within it. Glass and ice have their own. (1/m, default { 0.38, 0.075, 0.05 }, at least 0)
---@field scattering? brine.Triple # In water; more makes it brighter and murkier. (1/m, default { 0.03, 0.035, 0.04 }, at least 0)
---@field whitecaps? brine.Number # Scales the channel 'whitecaps'. (default 1, from 0 to 100)
---@field density? brine.Number # How much light a density of 1 stops. At 1, mist and aeration take their channel `extinction`. (1/m, default 1, at least 0)
---@field radius? brine.Number # Of points that have none. (m, default 0.01)
---@field anisotropy? brine.Number # The mean cosine by which a cloud turns light. If absent, it scatters as its drops or bubbles do. (from -0.95 to 0.95)
---@field texture? string # A PNG or JPEG in sRGB, or an EXR, that a mesh wears by its UVs, in place of its file's materials. `color` multiplies it, and is then 1 if absent.
---@field holdout? boolean # It leaves a hole in the picture and its alpha, but still casts shadows and is reflected. (default false)
---@field shadow_catcher? boolean # A holdout whose alpha is the share of its light that other things take away. (default false)
---@field output? string|integer # Set by its key in 'materials'.
---@field label? string # Names the node, for inspection and messages.

---An entry of 'scene.materials': one output's look in brine render.
---@param arguments? brine.MaterialArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.material(arguments) end

---@class brine.ThinFilmArguments
---@field mesh? brine.Node # The character. Its faces must not change. (required)
---@field water? brine.Field # The coarse water. Film that falls back in is removed. (required)
---@field skin? brine.Field # The character as a surface, with its velocity. If absent, the mesh, which must be closed.
---@field region? brine.Field # Simulate only inside this surface.
---@field initial? brine.Field # Film that is there from the start.
---@field thickness? brine.Field # Of the film where it leaves the water, in voxels. Below 0.5, the skin stays dry; any other film is at least 1. (default 2, from 0 to 3)
---@field preset? "1mm"|"0.6mm" # The voxel, with 10 or 20 substeps. (default "1mm")
---@field voxel? brine.Number # In place of the preset's. (m, above 0)
---@field min_substeps? brine.Number # In a frame, in place of the preset's. (at least 1)
---@field look? "physical"|"pahi" # Pahi's artistic film has no coat, and is so viscous that voxels can show it all. (default "physical")
---@field viscosity? brine.Number # If absent, water's 1e-6; or in Pahi's look, 6e-5 at 1 mm. (m²/s, at least 0)
---@field surface_tension? brine.Number # Of the film. (N/m, default 0.072, at least 0)
---@field contact_angle? brine.Number # With the skin. A low one clings as a sheet, and a high one beads up. (degrees, default 30, from 0 to 180)
---@field reach? brine.Number # Drips are removed this far from the skin. (m, default 0.15, above 0)
---@field start? brine.Number # The frame that it starts on. If absent, the settings' `first_frame`.
---@field preroll? brine.Number # How long before `start` it begins. (frames, default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---@class brine.ThinFilmArgumentsNode: brine.Node
---@field surface brine.Node # The film itself.
---@field velocity brine.Node # The liquid's, in m/s.
---@field particles brine.Node # The liquid's.
---@field droplets brine.Node # Those of them that fly outside its surface.
---@field pressure brine.Node # The liquid's, in Pa.
---@field solver brine.Node # The `liquid` alone.
---@field coat brine.Node # On the skin, the coat's thickness in metres.

---Simulates the water that sheets and drips off a character as it leaves coarser water. It gives its surface: a `liquid`, and the coat that is too thin for that.
---@param arguments? brine.ThinFilmArguments
---@return brine.ThinFilmArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.ThinFilmArgumentsNode
function b.thin_film(arguments) end

---Simulates the water that sheets and drips off a character as it leaves coarser water. It gives its surface: a `liquid`, and the coat that is too thin for that.
---@param arguments? brine.ThinFilmArguments
---@return brine.ThinFilmArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.ThinFilmArgumentsNode
function Node:thin_film(arguments) end

---@class brine.WetnessArgumentsProfile
---@field at? brine.Number # Behind the head. (m, required)
---@field value? brine.Number # The height. (m, required, from 0 to 0.004)

---@class brine.WetnessArguments
---@field mesh? brine.Node # The skin. Its faces must not change. (required)
---@field droplets? brine.Field # How many there are. Read on the reference frame. (default 1, from 0 to 1)
---@field starts? brine.Field # How many rivulets start. Read on the reference frame. (default 1, from 0 to 1)
---@field runs? brine.Field # Rivulets run only where this is above 0.5 on the reference frame. (default 1)
---@field reveal? brine.Field # How much of the water shows on this frame. (default 1, from 0 to 1)
---@field film? brine.Field # Water that hides them until it has drained, such as a thin_film.
---@field detail? brine.Field # The skin's displacement, in metres. It lifts droplets, and shows through low trails. (from -0.0015 to 0.0015)
---@field shapes? brine.Field|(brine.Field)[] # Surfaces for the droplets, a metre in radius, standing on y = 0 with x downhill. They must stay within 3 m of the origin.
---@field reference? brine.Number # The frame that they are laid out on. If absent, the settings' `first_frame`.
---@field gravity? brine.Triple # The way down on the reference frame. (default { 0, -1, 0 })
---@field droplet_spacing? brine.Number # There is about one droplet to a square of this side. Any closer, they would all merge. (sizes, default 5, at least 4)
---@field droplet_size? brine.Number # A typical radius. (m, default 0.0012, above 0)
---@field contact_angle? brine.Number # Of the droplets, unless `shapes` are given. (degrees, default 65, from 10 to 120)
---@field rivulet_spacing? brine.Number # One starts in each square of this side. (m, default 0.04, above 0)
---@field octaves? brine.Number # Each has twice the rivulets of the last, which are smaller and are drawn to the earlier. (default 3, from 1 to 12)
---@field length? brine.Number # Of the longest path. (m, default 0.3, above 0)
---@field meander? brine.Number # The most that paths stray from the steepest way. (degrees, default 50, from 0 to 80)
---@field attraction? brine.Number # How far off an earlier path draws them. (m, default 0.015, at least 0)
---@field moving? brine.Number # The chance that a rivulet runs. The others stand still, part of the way down. (default 0.7, from 0 to 1)
---@field earliest? brine.Number # The first start, from the reference frame. (s, default -2)
---@field latest? brine.Number # The last start, from the reference frame. (s, default 4)
---@field speed? brine.Number # Of a typical head. (m/s, default 0.05, at least 0)
---@field profile? (brine.WetnessArgumentsProfile|any[])[] # A trail's height, by the distance from its head. (default { { 0, 0 }, { 0.003, 0.0021 }, { 0.007, 0.0017 }, { 0.016, 0.0005 }, { 0.06, 0.0003 }, { 0.3, 0.00015 } })
---@field width? brine.Number # Added to a trail's own. (m, default 0.0002, at least 0)
---@field voxel? brine.Number # Of the rivulets in `as_mesh`. The droplets' faces follow it. (m, default 0.0008, at most 0.001)
---@field seed? brine.Number # Picks the pattern. (default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---@class brine.WetnessArgumentsNode: brine.Node
---@field as_mesh brine.Node # Closed parts, with normals and velocities.
---@field rivulets brine.Node # The rivulets' surface alone.
---@field droplets brine.Node # The droplets' surface alone.
---@field paths brine.Node # The rivulets' whole courses, as curves.
---@field centers brine.Node # The droplets, with radius, normal and tangent.

---Droplets and trickling rivulets that stay on a deforming mesh, as a surface. Nothing is simulated, so any frame can be had on its own.
---@param arguments? brine.WetnessArguments
---@return brine.WetnessArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.WetnessArgumentsNode
function b.wetness(arguments) end

---Droplets and trickling rivulets that stay on a deforming mesh, as a surface. Nothing is simulated, so any frame can be had on its own.
---@param arguments? brine.WetnessArguments
---@return brine.WetnessArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.WetnessArgumentsNode
function Node:wetness(arguments) end

---@class brine.HeroBubblesArguments
---@field air? brine.Field # The bubbles on the first frame.
---@field water? brine.Field # That they are in, with its velocity. Air that leaves it is removed. If absent, y < 0.
---@field emitter? brine.Field # A shape that stays full of air, which it blows out at its velocity, if it has one.
---@field collider? brine.Field # Solids: a surface or a mesh.
---@field voxel? brine.Number # About a twelfth of a bubble's width, or less. (m, required, above 0)
---@field band? brine.Number # How far around them the water is simulated: 8 to 64 voxels, and 24 if absent. Under two widths of a bubble, its wake is cut short and it rises slower. (m, above 0)
---@field surface_tension? brine.Number # Between air and water. (N/m, default 0.072, at least 0)
---@field contact_angle? brine.Number # Of the water on solids. Air sticks to them if it is high. (degrees, default 30, from 0 to 180)
---@field max_substeps? brine.Number # In a frame. (default 128, at least 1)
---@field start? brine.Number # The frame that it starts on. If absent, the settings' `first_frame`.
---@field preroll? brine.Number # How long before `start` it begins. (frames, default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---@class brine.HeroBubblesArgumentsNode: brine.Node
---@field particles brine.Node # The air, each with the radius of its own volume.
---@field flow brine.Node # The velocity of both air and water, to guide a liquid with.
---@field solver brine.Node # The `liquid` that it is made of: a coarser surface.

---Simulates large volumes of air under water, together with a band of the water around them. It gives their surface, with its velocity.
---@param arguments? brine.HeroBubblesArguments
---@return brine.HeroBubblesArgumentsNode
---@overload fun(first: brine.Node|number|string, ...: any): brine.HeroBubblesArgumentsNode
function b.hero_bubbles(arguments) end

---Simulates large volumes of air under water, together with a band of the water around them. It gives their surface, with its velocity.
---@param arguments? brine.HeroBubblesArguments
---@return brine.HeroBubblesArgumentsNode
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.HeroBubblesArgumentsNode
function Node:hero_bubbles(arguments) end

---@class brine.DampArguments
---@field solid? brine.Field # A surface with a velocity, such as a mesh's `mesh_solid`. (required)
---@field water? brine.Field # Any surface. (required)
---@field region? brine.Field # A shape to keep to. An endless solid needs one.
---@field dry? brine.Number # It stays wet for this long, and dries in as long again. (s, default 4, above 0)
---@field voxel? brine.Number # The finest detail of the wet line. (m, default 0.05, above 0)
---@field start? brine.Number # Its first frame. If absent, the settings' `first_frame`.
---@field preroll? brine.Number # Frames that it runs before that. (default 0, at least 0)
---@field label? string # Names the node, for inspection and messages.

---How wet a solid is, from 0 to 1, where water has touched it. As an output whose name holds 'damp', it makes solids darker and shinier in brine render.
---@param arguments? brine.DampArguments
---@return brine.Node
---@overload fun(first: brine.Node|number|string, ...: any): brine.Node
function b.damp(arguments) end

---How wet a solid is, from 0 to 1, where water has touched it. As an output whose name holds 'damp', it makes solids darker and shinier in brine render.
---@param arguments? brine.DampArguments
---@return brine.Node
---@overload fun(self: brine.Node, first: brine.Node|number|string, ...: any): brine.Node
function Node:damp(arguments) end

---@class brine.SampleOptions
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)

---A field's value at a point: a number, or a triple.
---@param node? any
---@param point? any
---@param options? brine.SampleOptions
---@return any
function sample(node, point, options) end

---@class brine.GradientOptions
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)

---A field's gradient at a point. For a vec3 it is a list, of each component's gradient.
---@param node? any
---@param point? any
---@param options? brine.GradientOptions
---@return any
function gradient(node, point, options) end

---@class brine.RangeOptions
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)

---What the engine knows of a field in a box without sampling it: the low and high of its values, its lipschitz bound and its feature_size. The true values lie within these.
---@param node? any
---@param box? any
---@param options? brine.RangeOptions
---@return any
function range(node, box, options) end

---@class brine.BoundsOptions
---@field width? brine.Number # The filter width. (m, default 0, at least 0)

---The lowest and highest corner of a box around a surface, around geometry, or around where another field is not 0. Open sides are infinite. It is nil if there is nothing.
---@param node? any
---@param options? brine.BoundsOptions
---@return any
function bounds(node, options) end

---@class brine.RaycastOptions
---@field reach? brine.Number # How far to look. (m, default 1e+06, above 0)
---@field width? brine.Number # The filter width. (m, default 0, at least 0)

---Where a ray first crosses a surface: its distance, position and normal, or nil for a miss.
---@param node? any
---@param origin? any
---@param direction? any
---@param options? brine.RaycastOptions
---@return any
function raycast(node, origin, direction, options) end

---@class brine.StatisticsOptionsBounds
---@field x? brine.Number # (required)
---@field y? brine.Number # (required)
---@field z? brine.Number # (required)

---@class brine.StatisticsOptions
---@field bounds? (brine.StatisticsOptionsBounds|any[])[] # The lowest and highest corner. By default the node's bounds, where it has any, and else what the camera looks at.
---@field count? brine.Number # About how many samples to take. (default 262144, at least 1)
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)

---The min, max, mean and deviation of a field on a lattice, with the volume inside a surface or the integral of a density. A vec3 has them under x, y, z and length, and geometry under each attribute.
---@param node? any
---@param options? brine.StatisticsOptions
---@return any
function statistics(node, options) end

---@class brine.TreeOptions
---@field depth? brine.Number # How many levels to show. (default 12, from 1 to 180)
---@field branches? brine.Number # How many inputs of one node to show. (default 12, at least 1)

---What a node is made from, with each node's parameters and script line. It loads nothing.
---@param node? any
---@param options? brine.TreeOptions
---@return any
function tree(node, options) end

---@class brine.ExplainOptions
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)
---@field depth? brine.Number # How many levels to show. (default 12, from 1 to 180)
---@field branches? brine.Number # How many inputs of one node to show. (default 12, at least 1)

---The tree of values that made one sample. A branch is skipped where a mask shuts it out, or where its range shows that it cannot change the result. Each entry has a name, value, skipped, position, file and line, and lists its inputs. Those that are geometry or a solver's frames are marked is_data, and where they modify a surface, adds is the change in its value.
---@param node? any
---@param point? any
---@param options? brine.ExplainOptions
---@return any
function explain(node, point, options) end

---@class brine.ProfileOptionsBounds
---@field x? brine.Number # (required)
---@field y? brine.Number # (required)
---@field z? brine.Number # (required)

---@class brine.ProfileOptions
---@field bounds? (brine.ProfileOptionsBounds|any[])[] # The lowest and highest corner. By default the node's bounds, where it has any, and else what the camera looks at.
---@field count? brine.Number # About how many samples to take. (default 262144, at least 1)
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)
---@field rows? brine.Number # How many nodes to print. (default 20, at least 1)
---@field file? string|integer # Also writes every row to this .csv.

---Samples a lattice on one thread, and lists each node's own seconds, its samples, the share of them that it skipped, and the bytes of data that it holds. Geometry has only bytes.
---@param node? any
---@param options? brine.ProfileOptions
---@return any
function profile(node, options) end

---@class brine.SpreadsheetOptions
---@field first? brine.Number # The first row. (default 1, at least 1)
---@field rows? brine.Number # How many. (default 20, at least 1)
---@field sort? string|integer # An attribute to order by; a vec3 by its length.
---@field descending? boolean # Starts with the largest, or with the last point. (default false)

---Some points of a geometry, each a table of its attributes by name. `brine bake` writes them all.
---@param node? any
---@param options? brine.SpreadsheetOptions
---@return any
function spreadsheet(node, options) end

---@class brine.SliceOptionsBounds
---@field x? brine.Number # (required)
---@field y? brine.Number # (required)
---@field z? brine.Number # (required)

---@class brine.SliceOptions
---@field overlay? brine.Field # A collider, or any surface or mesh, to outline on the slice: in pink, or as X.
---@field axis? "x"|"y"|"z" # Across the plane. By default z, or y for a field that does not change with height.
---@field at? brine.Number # Along that axis; by default the middle. (m)
---@field bounds? (brine.SliceOptionsBounds|any[])[] # The lowest and highest corner. By default the node's bounds, where it has any, and else what the camera looks at.
---@field min? brine.Number # The value at the legend's low end.
---@field max? brine.Number # The value at its high end.
---@field component? "length"|"x"|"y"|"z" # What to show of a vec3. (default "length")
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)
---@field file? string|integer # Writes this .png instead.
---@field pixels? brine.Number # The picture's width. By default it fits the terminal, or is 960 in a file. (from 320 to 8192)

---Draws a field on a plane. Where it has both signs, the negative side is blue and a line marks 0.
---@param node? any
---@param options? brine.SliceOptions
---@return any
function slice(node, options) end

---@class brine.PlotOptions
---@field from? brine.Triple # The line's start. By default it runs along x through the middle of the node. (m)
---@field to? brine.Triple # Its end. (m)
---@field at? brine.Triple # The point to follow in time. (m)
---@field first? brine.Number # The first frame; by default the current one.
---@field last? brine.Number # The last frame; by default 96 later.
---@field count? brine.Number # How many samples; by default 801 on a line, or one a frame. (at least 2)
---@field width? brine.Number # The filter width. (m, default 0, at least 0)
---@field true_distance? boolean # Extends narrow bands, as rays do. (default false)
---@field file? string|integer # Writes a .png or a .csv instead.
---@field pixels? brine.Number # The picture's width. By default it fits the terminal, or is 960 in a file. (from 320 to 8192)

---Draws a field along a line, or with `at`, at one point over time. A vec3 has three curves.
---@param node? any
---@param options? brine.PlotOptions
---@return any
function plot(node, options) end

---@class brine.ShowOptions
---@field overlay? brine.Field # A collider, or any surface or mesh, to outline on the slice: in pink, or as X.
---@field position? brine.Triple # The camera's. (m)
---@field look_at? brine.Triple # What it faces. (m)
---@field fov? brine.Number # From side to side. (degrees, from 0.01 to 170)
---@field seconds? brine.Number # In a terminal, the picture is as fine as this time allows. (s, default 0.6, above 0)
---@field color? string|integer # An attribute to colour geometry by; a vec3 by its length.
---@field file? string|integer # Writes this .png instead.
---@field pixels? brine.Number # The picture's width. By default it fits the terminal, or is 960 in a file. (from 320 to 8192)

---Renders a surface or a density, sketches geometry, or slices another field, or any with an overlay; with no node, it renders the whole shot. Outputs and endless surfaces are seen through its camera, and others are framed.
---@param node? any
---@param options? brine.ShowOptions
---@return any
function show(node, options) end

---Shows a node in the viewer, or with none the open graph. The first call starts the viewer, which lasts as long as the prompt. Returns its address.
---@param node? any
---@return any
function view(node) end

---Moves on by a frame or by that many, simulating if need be. Returns the statistics of the node's solver there, and under `upstream` those of the solvers that feed it.
---@param node? any
---@param frames? any
---@return any
function step(node, frames) end

---Loads a Lua or YAML graph in its sandbox, with values for its params and options. Returns its outputs.
---@param path? any
---@param values? any
---@return any
function open(path, values) end

---Reads the open graph's files again. Data that has not changed stays loaded. If it fails, the graph stays as it was.
---@return any
function reload() end

---Sets a param or an option of the open graph, and reloads it; nil restores its default. It also takes a table of several. Returns them all.
---@param name? any
---@param value? any
---@return any
function set(name, value) end

---Moves to a frame, which may be fractional. Returns the current one.
---@param number? any
---@return any
function frame(number) end

---Moves to a time. Returns the current one.
---@param seconds? any
---@return any
function time(seconds) end

---The open graph's node with this output name, label or variable; or else a list of the names. The other functions take such a name in place of a node, and with no node they take the first output.
---@param name? any
---@return any
function find(name) end

---Writes the open graph as .yaml, .dot or .svg. A node, or a table of named nodes, replaces its outputs.
---@param path? any
---@param outputs? any
---@return any
function save(path, outputs) end

---Describes a node type or a function, given by name or itself, with its parameters, units and defaults. Given other words, it lists those that speak of them all.
---@param topic? any
---@return any
function help(topic) end

return b
