/* The inspector, as a program sees it: a Lua state in which nodes can be made and inspected. */
#pragma once

#include "brine.h"

#include <lauxlib.h>
#include <lua.h>

/* Makes a state such a one. `path` is what paths are relative to, as a graph's is. The context must
 * outlive the state; if it is NULL, the state gets its own. `options` has the overrides for its
 * b.param, and the limits for the graphs that it opens. */
void inspect_open(lua_State *lua, brine_context *context, const char *path,
                  const brine_load_options *options);

/* Each raises an error unless the value at `index` is one. The second is what native.open_graph
 * gives. */
const brine_node *inspect_check_node(lua_State *lua, int index);
const brine_graph *inspect_check_graph(lua_State *lua, int index);
void inspect_check_triple(lua_State *lua, int index, double triple[3]);

/* From now on, the state's Lua raises "cancelled" while its context is cancelled. */
void inspect_heed_cancel(lua_State *lua);

/* Registers a metatable that is its own __index. */
void inspect_add_class(lua_State *lua, const char *name, const luaL_Reg *methods);
/* Pushes zeroed userdata of a class, with one user value. */
void *inspect_new(lua_State *lua, const char *class_name, size_t size);
