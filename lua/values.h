/* Lua values as brine_value, and back. */
#pragma once

#include "lua/script.h"

#define BRINE_NODE_METATABLE "brine node"

/* Converts the value at `index`. What it needs is kept in the table at `keep`, so the result lasts
 * while both stay on the stack. May raise a memory error. */
bool brine_to_value(lua_State *lua, int index, int keep, brine_value *value, brine_error *error);

/* Zeroed values, kept in the table at `keep`. */
brine_value *brine_new_values(lua_State *lua, int keep, size_t count);

/* A node of another script's graph keeps alive the value at `owner`, which keeps that graph; for
 * the state's own nodes it is 0. Once such a node has been converted, its owner stays for good. */
void brine_push_node(lua_State *lua, const brine_node *node, int owner);
void brine_push_value(lua_State *lua, const brine_value *value, int owner);
const brine_node *brine_check_node(lua_State *lua, int index);

/* Pushes a function that checks arguments as this type's constructor would. The type's `variant`
 * is a brine_parameter for each input, which holds its range. */
void brine_push_checker(lua_State *lua, const brine_node_type *type);

/* ---- Filling the table on top of the stack ---- */

/* A whole number becomes an integer, and several numbers a list. */
void brine_push_numbers(lua_State *lua, const double *numbers, int count);

/* Pops a value, and adds it to the list below. */
static inline void brine_append(lua_State *lua) {
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

static inline void brine_set_numbers(lua_State *lua, const char *name, const double *numbers,
                                     int count) {
    brine_push_numbers(lua, numbers, count);
    lua_setfield(lua, -2, name);
}

static inline void brine_set_number(lua_State *lua, const char *name, double number) {
    brine_set_numbers(lua, name, &number, 1);
}

static inline void brine_set_text(lua_State *lua, const char *name, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

static inline void brine_set_boolean(lua_State *lua, const char *name, bool value) {
    lua_pushboolean(lua, value);
    lua_setfield(lua, -2, name);
}

static inline void brine_set_key(lua_State *lua, const char *name, brine_key key) {
    lua_pushlstring(lua, (const char *)&key, sizeof key);
    lua_setfield(lua, -2, name);
}

/* Sets `type`, `label`, `file` and `line`. */
void brine_set_origin(lua_State *lua, const struct brine_origin *origin);
