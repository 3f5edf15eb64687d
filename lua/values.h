/* Lua values as brine_value. */
#pragma once

#include "lua/script.h"

#define BRINE_NODE_METATABLE "brine node"

/* Converts the value at `index`. What it needs is kept in the table at `keep`, so the result lasts
 * while both stay on the stack. May raise a memory error. */
bool brine_to_value(lua_State *lua, int index, int keep, brine_value *value, brine_error *error);

/* Zeroed values, kept in the table at `keep`. */
brine_value *brine_new_values(lua_State *lua, int keep, size_t count);
