/* Between Lua's values and the page's: JSON, with typed arrays beside it. */
#pragma once

#include "brine.h"

#include <jansson.h>
#include <lauxlib.h>

typedef enum view_array_type {
    VIEW_BYTES,
    VIEW_FLOATS,
    VIEW_INDICES /* uint32_t */
} view_array_type;

/* Pushes an array of zeros, and gives its memory. */
void *view_push_array(lua_State *lua, view_array_type type, size_t count);
/* The same, as a field of the table on top of the stack. */
void *view_set_array(lua_State *lua, const char *name, view_array_type type, size_t count);

/* These set a field of that table too. */
void view_set_number(lua_State *lua, const char *name, double number);
void view_set_numbers(lua_State *lua, const char *name, const double *numbers, int count);
void view_set_flag(lua_State *lua, const char *name, bool flag);
void view_set_text(lua_State *lua, const char *name, const char *text);

/* Pops a value, and adds it to the list below. */
static inline void view_append(lua_State *lua) {
    lua_rawseti(lua, -2, (lua_Integer)lua_rawlen(lua, -2) + 1);
}

/* A field of the table at `index`, which must be a number within the range. */
double view_check_field(lua_State *lua, int index, const char *name, double low, double high);
void view_check_triple(lua_State *lua, int index, const char *name, double triple[3]);

static inline int view_raise(lua_State *lua, const brine_error *error) {
    lua_pushstring(lua, error->message);
    return lua_error(lua);
}

/* If the text is not UTF-8, its bytes above ASCII become question marks. */
json_t *view_json_string(const char *text);
void view_push_json(lua_State *lua, json_t *value);

/* Pushes the table at `index` as one part of a reply: the sizes of its JSON and of its arrays, as
 * two uint32_t, and then those. An array stands in the JSON as { array: type, offset, length }.
 * Everything is padded to four bytes. */
void view_push_part(lua_State *lua, int index);
