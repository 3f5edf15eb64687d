/* A Lua state, and the graph that its nodes go to. */
#pragma once

#include "engine/base/c_locale.h"
#include "engine/graph/graph.h"

#include <lauxlib.h>
#include <lua.h>

#define BRINE_SCRIPT_OUT_OF_MEMORY "the script has used up its memory (--memory-limit raises it)"

typedef struct brine_script {
    brine_graph *graph;
    brine_load_options options;
    lua_State *lua;        /* NULL if the state is somebody else's */
    int line;              /* of the YAML that is being read */
    size_t memory;         /* that Lua holds, in bytes */
    uint64_t instructions; /* run so far, or charged for work done in C */
    const char *exhausted; /* the message of the limit that was reached, if one was */
    bool starved;          /* the system has refused it memory that its limit allowed */
} brine_script;

/* Runs a graph file in a sandbox of its own, and keeps that open. Without `text`, it reads the
 * file. The script must stay where it is, and be released even if this fails. */
bool brine_script_load(brine_script *script, brine_context *context, const char *path,
                       const char *text, const brine_load_options *options, brine_error *error);
/* Leaves the graph to the caller. */
void brine_script_release(brine_script *script);

/* Binds a state to a script, and lets it require the modules of lua/brine that hosts need. */
void brine_open_core(lua_State *lua, brine_script *script);
brine_script *brine_script_of(lua_State *lua);
/* `modules` is a list that embed.sh printed. */
void brine_preload(lua_State *lua, const char *const *modules);
/* Pushes a function of one of those modules. */
void brine_push_export(lua_State *lua, const char *module, const char *name);

/* lua_pcall, in a locale. */
int brine_pcall_in(brine_locale locale, lua_State *lua, int arguments, int results);
/* Makes the functions of the table on top of the stack, and its metatable's, run in the C locale.
 */
void brine_guard_functions(lua_State *lua);

/* A Lua state, with no libraries, that keeps to the script's limits. */
lua_State *brine_limited_state(brine_script *script);
/* Counts work done in C against the limits. Raises an error if either has been reached, or if the
 * context is cancelled. */
void brine_charge(lua_State *lua, uint64_t instructions);

/* The innermost line of the user's own files that is running. */
struct brine_origin brine_script_origin(lua_State *lua);
/* Raises the message as it stands. */
int brine_raise(lua_State *lua, const brine_error *error);
/* Describes how a protected call failed, and returns false. */
bool brine_fail_lua(lua_State *lua, int status, brine_error *error);

/* These add their functions to the table on top of the stack; brine/core.lua describes them. */
void brine_open_border(lua_State *lua);
void brine_open_descriptors(lua_State *lua);
void brine_open_nodes(lua_State *lua);
void brine_open_sandbox(lua_State *lua);
void brine_open_yaml(lua_State *lua);
