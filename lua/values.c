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

static void pin_owner(lua_State *lua, int index) {
    if (lua_getiuservalue(lua, index, 1) == LUA_TUSERDATA)
        lua_rawsetp(lua, LUA_REGISTRYINDEX, lua_touserdata(lua, -1));
    else
        lua_pop(lua, 1);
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
        if (!node)
            return brine_fail(error, "a value is %s", luaL_typename(lua, index));
        pin_owner(lua, index);
        value->node = *node;
        return true;
    }
}

bool brine_to_value(lua_State *lua, int index, int keep, brine_value *value, brine_error *error) {
    return convert(lua, lua_absindex(lua, index), keep, 0, value, error);
}

const brine_node *brine_check_node(lua_State *lua, int index) {
    return *(const brine_node **)luaL_checkudata(lua, index, BRINE_NODE_METATABLE);
}

/* ---- To Lua ---- */

void brine_push_node(lua_State *lua, const brine_node *node, int owner) {
    *(const brine_node **)lua_newuserdatauv(lua, sizeof(const brine_node *), owner != 0) = node;
    luaL_setmetatable(lua, BRINE_NODE_METATABLE);
    if (!owner)
        return;
    lua_pushvalue(lua, owner);
    lua_setiuservalue(lua, -2, 1);
}

static void push_number(lua_State *lua, double number) {
    if (fabs(number) < 0x1p31 && number == floor(number) && !(number == 0 && signbit(number)))
        lua_pushinteger(lua, (lua_Integer)number);
    else
        lua_pushnumber(lua, number);
}

void brine_push_numbers(lua_State *lua, const double *numbers, int count) {
    if (count > 1)
        lua_createtable(lua, count, 0);
    for (int i = 0; i < count; i++) {
        push_number(lua, numbers[i]);
        if (count > 1)
            brine_append(lua);
    }
}

void brine_push_value(lua_State *lua, const brine_value *value, int owner) {
    luaL_checkstack(lua, 4, NULL);
    if (value->type == BRINE_VALUE_NODE)
        brine_push_node(lua, value->node, owner);
    else if (value->type == BRINE_VALUE_NUMBER)
        push_number(lua, value->number);
    else if (value->type == BRINE_VALUE_BOOLEAN)
        lua_pushboolean(lua, value->number != 0);
    else if (value->type == BRINE_VALUE_TEXT)
        lua_pushstring(lua, value->text);
    else
        lua_newtable(lua);
    for (size_t i = 0; value->type == BRINE_VALUE_LIST && i < value->count; i++) {
        brine_push_value(lua, &value->items[i], owner);
        if (value->items[i].name)
            lua_setfield(lua, -2, value->items[i].name);
        else
            brine_append(lua);
    }
}

void brine_set_origin(lua_State *lua, const struct brine_origin *origin) {
    brine_set_text(lua, "type", origin->type_name);
    brine_set_text(lua, "label", origin->label);
    brine_set_text(lua, "file", origin->file);
    brine_set_number(lua, "line", origin->line);
}
