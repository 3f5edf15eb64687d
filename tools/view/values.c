#include "tools/view/values.h"

#include "tools/inspect/workspace.h"
#include "tools/view/view.h"

#include <math.h>
#include <stdlib.h>

#define ARRAY "brine array"

typedef struct array {
    view_array_type type;
    size_t count, bytes;
    char data[];
} array;

static size_t padded(size_t bytes) {
    return (bytes + 3) & ~(size_t)3;
}

void *view_push_array(lua_State *lua, view_array_type type, size_t count) {
    size_t bytes = padded(count * (type == VIEW_BYTES ? 1 : 4));
    luaL_newmetatable(lua, ARRAY);
    lua_pop(lua, 1);
    array *self = inspect_new(lua, ARRAY, sizeof *self + bytes);
    *self = (array){type, count, bytes};
    return self->data;
}

void *view_set_array(lua_State *lua, const char *name, view_array_type type, size_t count) {
    void *data = view_push_array(lua, type, count);
    lua_setfield(lua, -2, name);
    return data;
}

static void push_number(lua_State *lua, double number) {
    if (number == floor(number) && fabs(number) < 1e15)
        lua_pushinteger(lua, (lua_Integer)number);
    else
        lua_pushnumber(lua, number);
}

void view_set_number(lua_State *lua, const char *name, double number) {
    push_number(lua, number);
    lua_setfield(lua, -2, name);
}

void view_set_numbers(lua_State *lua, const char *name, const double *numbers, int count) {
    lua_newtable(lua);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(lua, numbers[i]);
        view_append(lua);
    }
    lua_setfield(lua, -2, name);
}

void view_set_flag(lua_State *lua, const char *name, bool flag) {
    lua_pushboolean(lua, flag);
    lua_setfield(lua, -2, name);
}

void view_set_text(lua_State *lua, const char *name, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

double view_check_field(lua_State *lua, int index, const char *name, double low, double high) {
    double number = lua_getfield(lua, index, name) == LUA_TNUMBER ? lua_tonumber(lua, -1) : NAN;
    if (!(number >= low && number <= high))
        luaL_error(lua, "'%s' must be from %f to %f", name, low, high);
    lua_pop(lua, 1);
    return number;
}

void view_check_triple(lua_State *lua, int index, const char *name, double triple[3]) {
    lua_getfield(lua, index, name);
    inspect_check_triple(lua, -1, triple);
    lua_pop(lua, 1);
}

/* ---- JSON ---- */

json_t *view_json_string(const char *text) {
    json_t *string = json_string(text);
    char *plain = string ? NULL : strdup(text);
    for (char *letter = plain; letter && *letter; letter++)
        *letter = (unsigned char)*letter < 128 ? *letter : '?';
    string = plain ? json_string(plain) : string;
    free(plain);
    return string;
}

void view_push_json(lua_State *lua, json_t *value) {
    luaL_checkstack(lua, 3, NULL);
    if (json_is_string(value))
        lua_pushstring(lua, json_string_value(value));
    else if (json_is_number(value))
        push_number(lua, json_number_value(value));
    else if (json_is_boolean(value))
        lua_pushboolean(lua, json_is_true(value));
    else if (json_is_array(value) || json_is_object(value))
        lua_newtable(lua);
    else
        lua_pushnil(lua);
    for (size_t i = 0; i < json_array_size(value); i++) {
        view_push_json(lua, json_array_get(value, i));
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    for (void *member = json_object_iter(value); member;
         member = json_object_iter_next(value, member)) {
        view_push_json(lua, json_object_iter_value(member));
        lua_setfield(lua, -2, json_object_iter_key(member));
    }
}

/* The arrays that have been met, in the table at `index`. */
typedef struct array_list {
    int index;
    size_t bytes;
} array_list;

static json_t *json_of(lua_State *lua, array_list *arrays);

/* One that has no text for a key is a list, and so is an empty one. */
static json_t *json_of_table(lua_State *lua, array_list *arrays) {
    json_t *object = json_object();
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1))
        if (lua_type(lua, -2) == LUA_TSTRING)
            json_object_set_new(object, lua_tostring(lua, -2), json_of(lua, arrays));
    if (json_object_size(object))
        return object;
    json_decref(object);
    json_t *list = json_array();
    for (lua_Integer i = 1; i <= (lua_Integer)lua_rawlen(lua, -1); i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, -1, i);
        json_array_append_new(list, json_of(lua, arrays));
    }
    return list;
}

/* Of the value on top. What JSON cannot hold, such as infinity, is null. */
static json_t *json_of(lua_State *lua, array_list *arrays) {
    static const char *const types[] = {"bytes", "floats", "indices"};
    const array *data = luaL_testudata(lua, -1, ARRAY);
    if (data) {
        lua_pushvalue(lua, -1);
        lua_rawseti(lua, arrays->index, (lua_Integer)lua_rawlen(lua, arrays->index) + 1);
        arrays->bytes += data->bytes;
        return json_pack("{ss sI sI}", "array", types[data->type], "offset",
                         (json_int_t)(arrays->bytes - data->bytes), "length",
                         (json_int_t)data->count);
    }
    switch (lua_type(lua, -1)) {
    case LUA_TTABLE:
        return lua_checkstack(lua, 4) ? json_of_table(lua, arrays) : json_null();
    case LUA_TSTRING:
        return view_json_string(lua_tostring(lua, -1));
    case LUA_TBOOLEAN:
        return json_boolean(lua_toboolean(lua, -1));
    case LUA_TNUMBER:
        return isfinite(lua_tonumber(lua, -1)) ? json_real(lua_tonumber(lua, -1)) : json_null();
    default:
        return json_null();
    }
}

/* Pushes the list of arrays, and then the JSON. */
static array_list push_encoding(lua_State *lua, int index) {
    index = lua_absindex(lua, index);
    lua_newtable(lua);
    array_list arrays = {lua_gettop(lua)};
    lua_pushvalue(lua, index);
    json_t *value = json_of(lua, &arrays);
    char *text = json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS | JSON_ENCODE_ANY);
    json_decref(value);
    lua_pop(lua, 1);
    if (!text)
        luaL_error(lua, "out of memory");
    lua_pushstring(lua, text);
    free(text);
    return arrays;
}

const char *view_push_json_text(lua_State *lua, int index) {
    push_encoding(lua, index);
    lua_remove(lua, -2);
    return lua_tostring(lua, -1);
}

void view_push_part(lua_State *lua, int index) {
    array_list arrays = push_encoding(lua, index);
    size_t length = 0;
    const char *text = lua_tolstring(lua, -1, &length);
    if (arrays.bytes > INT32_MAX)
        luaL_error(lua, "this is too much to send to a page");
    const uint32_t sizes[] = {(uint32_t)padded(length), (uint32_t)arrays.bytes};
    size_t total = sizeof sizes + sizes[0] + sizes[1];
    luaL_Buffer part;
    char *place = mempcpy(luaL_buffinitsize(lua, &part, total), sizes, sizeof sizes);
    memcpy(memset(place, ' ', sizes[0]), text, length);
    place += sizes[0];
    for (lua_Integer i = 1; lua_rawgeti(lua, arrays.index, i) != LUA_TNIL; i++, lua_pop(lua, 1)) {
        const array *data = lua_touserdata(lua, -1);
        place = mempcpy(place, data->data, data->bytes);
    }
    lua_pop(lua, 1);
    luaL_pushresultsize(&part, total);
    lua_replace(lua, arrays.index);
    lua_settop(lua, arrays.index);
}
