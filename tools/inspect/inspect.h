/* What the Lua of lua/brine/inspect needs from C; lua/brine/native.lua describes each function. */
#pragma once

#include "engine/eval/workers.h"
#include "engine/host/guard.h"
#include "lua/values.h"
#include "tools/inspect/workspace.h"

brine_load_options inspect_load_options(lua_State *lua);

/* All that the state's graphs have been made from, but for what the context's watch still holds. */
brine_sources *inspect_sources_of(lua_State *lua);
/* Raises an error if the file is one of those, unless this state wrote it; see brine_guard. */
void inspect_check_output(lua_State *lua, const char *path);
/* That check, and then brine_replace_file. */
void inspect_write_output(lua_State *lua, const char *path, brine_writer *write, const void *user);

/* These add their functions to the table on top of the stack. */
void inspect_open_canvas(lua_State *lua);
void inspect_open_graphs(lua_State *lua);
void inspect_open_system(lua_State *lua);
void inspect_open_views(lua_State *lua);

/* ---- A node, ready to be sampled ---- */

#define INSPECT_VIEW "brine view"

typedef struct inspect_view {
    brine_graph *graph; /* of this node alone */
    brine_program *program;
    brine_snapshot *snapshot;
    brine_workers workers; /* empty for geometry */
} inspect_view;

/* The view that a method was called on. It must be of a field. */
inspect_view *inspect_check_field(lua_State *lua);

/* Point (i, j, k) is at origin + i * steps[0] + j * steps[1] + k * steps[2], and i varies fastest.
 */
typedef struct inspect_lattice {
    double origin[3], steps[3][3];
    size_t counts[3], total;
    float width;
} inspect_lattice;

inspect_lattice inspect_check_lattice(lua_State *lua, int index);

enum {
    INSPECT_CHUNK = 1 << 13
};

/* Samples one chunk of the lattice. `values` is for the whole lattice, and may be NULL. */
bool inspect_sample_chunk(const inspect_lattice *lattice, size_t chunk, brine_sampler *sampler,
                          double *values, brine_error *error);

/* The methods of views that other files hold. */
int inspect_view_lattice(lua_State *lua);
int inspect_view_trace(lua_State *lua);
int inspect_view_profile(lua_State *lua);
int inspect_view_memory(lua_State *lua);
int inspect_view_lowered(lua_State *lua);
int inspect_view_solvers(lua_State *lua);
int inspect_view_geometry(lua_State *lua);
int inspect_view_attribute(lua_State *lua);
int inspect_view_edges(lua_State *lua);
int inspect_view_render(lua_State *lua);

/* ---- Numbers and pictures ---- */

#define INSPECT_VALUES "brine values"
#define INSPECT_CANVAS "brine canvas"

typedef struct inspect_values {
    size_t count, components;
    double data[];
} inspect_values;

inspect_values *inspect_new_values(lua_State *lua, size_t count, size_t components);
void inspect_open_values(lua_State *lua);

typedef struct inspect_canvas {
    int width, height;
    unsigned char pixels[][3]; /* sRGB, from the top left */
} inspect_canvas;

inspect_canvas *inspect_new_canvas(lua_State *lua, lua_Integer width, lua_Integer height);
/* Covers a share of one pixel with 0xRRGGBB. */
void inspect_blend(inspect_canvas *canvas, int x, int y, lua_Integer color, double share);
int inspect_canvas_sixel(lua_State *lua);
