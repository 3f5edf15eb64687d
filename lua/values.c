#include "lua/values.h"

#include "engine/base/error.h"

#include <string.h>

enum {
    MAX_NESTING = 8
};

brine_value *brine_new_values(lua_State *lua, int keep, size_t count) {
    brine_value *values = lua_newuserdatauv(lua, count * sizeof *values, 0);
    lua_rawseti(lua, keep, (lua_Integer)lua_rawlen(lua, keep) + 1);
    return memset(values, 0, count * sizeof *values);
}

static bool convert(lua_State *lua, int index, int keep, int depth, brine_value *value,
                    brine_error *error);

static bool to_text(lua_State *lua, int index, const char **text, brine_error *error) {
    size_t length = 0;
    *text = lua_tolstring(lua, index, &length);
    return strlen(*text) == length || brine_fail(error, "a text holds a zero byte");
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const brine_value *)a)->name, ((const brine_value *)b)->name);
}

/* The entry with its key at -2 and its value at -1 goes to its place among `items`. */
static bool convert_entry(lua_State *lua, int keep, int depth, brine_value *items, size_t listed,
                          size_t *next_named, brine_error *error) {
    if (lua_type(lua, -2) == LUA_TSTRING) {
        brine_value *item = &items[(*next_named)++];
        return to_text(lua, -2, &item->name, error) &&
               (convert(lua, lua_gettop(lua), keep, depth, item, error) ||
                brine_error_prepend(error, "in '%s', ", item->name));
    }
    lua_Integer place = lua_isinteger(lua, -2) ? lua_tointeger(lua, -2) : 0;
    if (place < 1)
        return brine_fail(error, "a table's keys must be names, or count from 1");
    if ((size_t)place > listed)
        return brine_fail(error, "a list has a nil in it, before item %lld", place);
    return convert(lua, lua_gettop(lua), keep, depth, &items[place - 1], error);
}

/* Items without names come first, and the others in order of name. */
static bool convert_table(lua_State *lua, int index, int keep, int depth, brine_value *value,
                          brine_error *error) {
    if (depth > MAX_NESTING)
        return brine_fail(error, "tables nest too deeply");
    luaL_checkstack(lua, 4, NULL);
    size_t count = 0, listed = 0;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1)) {
        count++;
        listed += lua_type(lua, -2) != LUA_TSTRING;
    }
    brine_value *items = brine_new_values(lua, keep, count);
    size_t next_named = listed;
    for (lua_pushnil(lua); lua_next(lua, index); lua_pop(lua, 1))
        if (!convert_entry(lua, keep, depth + 1, items, listed, &next_named, error))
            return false;
    qsort(items + listed, count - listed, sizeof *items, compare_names);
    value->type = BRINE_VALUE_LIST;
    value->items = items;
    value->count = count;
    return true;
}

static bool convert(lua_State *lua, int index, int keep, int depth, brine_value *value,
                    brine_error *error) {
    const brine_node *const *node = luaL_testudata(lua, index, BRINE_NODE_METATABLE);
    switch (lua_type(lua, index)) {
    case LUA_TNUMBER:
        value->type = BRINE_VALUE_NUMBER;
        value->number = lua_tonumber(lua, index);
        return true;
    case LUA_TBOOLEAN:
        value->type = BRINE_VALUE_BOOLEAN;
        value->number = lua_toboolean(lua, index);
        return true;
    case LUA_TSTRING:
        value->type = BRINE_VALUE_TEXT;
        return to_text(lua, index, &value->text, error);
    case LUA_TTABLE:
        return convert_table(lua, index, keep, depth, value, error);
    case LUA_TFUNCTION:
        return brine_fail(
            error,
            "a function is not a value (call it, as in b.position(); Lua never runs per sample)");
    default:
        value->node = node ? *node : NULL;
        return node || brine_fail(error, "a value is %s", luaL_typename(lua, index));
    }
}

bool brine_to_value(lua_State *lua, int index, int keep, brine_value *value, brine_error *error) {
    return convert(lua, lua_absindex(lua, index), keep, 0, value, error);
}
