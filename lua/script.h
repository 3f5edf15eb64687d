/* One run of a graph script. */
#pragma once

#include "engine/graph/graph.h"

#include <lauxlib.h>
#include <lua.h>

#define BRINE_SCRIPT_OUT_OF_MEMORY "the script has used up its memory (--memory-limit raises it)"

typedef struct brine_script {
    brine_graph *graph;
    brine_load_options options;
    size_t memory;         /* that Lua holds, in bytes */
    uint64_t instructions; /* run so far, or charged for work done in C */
    const char *exhausted; /* the message of the limit that was reached, if one was */
} brine_script;

static inline brine_script *brine_script_of(lua_State *lua) {
    return *(brine_script **)lua_getextraspace(lua);
}

/* A Lua state, with no libraries, that keeps to the script's limits. */
lua_State *brine_limited_state(brine_script *script);
/* Counts work done in C against the limits. Raises an error if either has been reached. */
void brine_charge(lua_State *lua, uint64_t instructions);

/* The innermost line of the user's own files that is running. */
struct brine_origin brine_script_origin(lua_State *lua);
/* Raises the message as it stands. */
int brine_raise(lua_State *lua, const brine_error *error);

/* These add their functions to the table on top of the stack; core.lua describes them. */
void brine_open_nodes(lua_State *lua);
void brine_open_sandbox(lua_State *lua);

/* Pushes a text as a function, or raises an error. It skips a byte order mark and a #! line. */
void brine_load_source(lua_State *lua, const char *text, size_t size, const char *path);
