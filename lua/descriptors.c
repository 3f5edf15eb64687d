/* Descriptors as the Lua tables that brine/types.lua describes, and back. */
#include "lua/values.h"

#include "engine/base/error.h"
#include "engine/graph/parameters.h"
#include "engine/graph/plugins.h"

#include <string.h>

static const char *const parameter_types[] = {"number", "integer", "boolean", "triple", "choice",
                                              "text",   "path",    "rows",    NULL};
static const char *const kind_names[] = {
    "float", "vec3",     "field", "geometry", "float or geometry", "field or geometry",
    "waves", "settings", NULL};
static const unsigned kinds[] = {BRINE_FLOAT,
                                 BRINE_VEC3,
                                 BRINE_FIELD,
                                 BRINE_GEOMETRY,
                                 BRINE_FLOAT | BRINE_GEOMETRY,
                                 BRINE_FIELD | BRINE_GEOMETRY,
                                 BRINE_WAVES,
                                 BRINE_SETTINGS};

/* ---- To Lua ---- */

static const char *kind_name(unsigned mask) {
    for (size_t i = 0; i < BRINE_COUNT_OF(kinds); i++)
        if (kinds[i] == mask)
            return kind_names[i];
    return NULL;
}

static void set_flag(lua_State *lua, const char *name, bool is_set) {
    if (is_set)
        brine_set_boolean(lua, name, true);
}

static void push_entry(lua_State *lua, const char *name, const char *type, const char *doc) {
    luaL_checkstack(lua, 4, NULL);
    lua_newtable(lua);
    brine_set_text(lua, "name", name);
    brine_set_text(lua, "type", type);
    brine_set_text(lua, "doc", doc);
}

static void set_default(lua_State *lua, const brine_parameter *parameter) {
    bool has_default = !(parameter->flags & (BRINE_OPEN | BRINE_INFERRED)) &&
                       (parameter->type <= BRINE_TRIPLE || parameter->type == BRINE_CHOICE);
    if (parameter->flags & BRINE_REQUIRED)
        brine_set_boolean(lua, "required", true);
    else if (!has_default)
        brine_set_boolean(lua, "optional", true);
    else if (parameter->type == BRINE_BOOLEAN)
        brine_set_boolean(lua, "default", parameter->initial[0] != 0);
    else if (parameter->type == BRINE_CHOICE)
        brine_set_text(lua, "default", parameter->choices[0]);
    else
        brine_set_numbers(lua, "default", parameter->initial,
                          parameter->type == BRINE_TRIPLE ? 3 : 1);
}

static void set_limits(lua_State *lua, const brine_parameter *parameter) {
    if (parameter->flags & BRINE_POSITIVE)
        brine_set_number(lua, "above", 0);
    if (parameter->minimum != parameter->maximum)
        brine_set_number(lua, "minimum", parameter->minimum);
    if (parameter->minimum != parameter->maximum && parameter->maximum < BRINE_HUGE)
        brine_set_number(lua, "maximum", parameter->maximum);
    if (!parameter->choices)
        return;
    lua_newtable(lua);
    for (const char *const *choice = parameter->choices; *choice; choice++) {
        lua_pushstring(lua, *choice);
        brine_append(lua);
    }
    lua_setfield(lua, -2, "choices");
}

static void set_record(lua_State *lua, const char *title, const brine_record *record) {
    lua_newtable(lua);
    for (const brine_parameter *p = record->parameters; p && p->name; p++) {
        push_entry(lua, p->name, parameter_types[p->type], p->doc);
        brine_set_text(lua, "unit", p->unit);
        set_flag(lua, "words", p->flags & BRINE_WORDS);
        set_flag(lua, "keyable", p->flags & BRINE_VARIES);
        set_default(lua, p);
        set_limits(lua, p);
        if (p->type == BRINE_ROWS)
            set_record(lua, "columns", &p->row);
        brine_append(lua);
    }
    lua_setfield(lua, -2, title);
}

static void set_ports(lua_State *lua, const brine_node_type *type) {
    lua_newtable(lua);
    for (const brine_input *input = type->inputs; input && input->name; input++) {
        push_entry(lua, input->name, kind_name(input->accepts), input->doc);
        set_flag(lua, "repeats", input->flags & (BRINE_REPEATS | BRINE_LIST));
        set_flag(lua, "optional", input->flags & BRINE_OPTIONAL);
        if (input->flags & BRINE_DEFAULTED)
            brine_set_number(lua, "default", input->initial);
        brine_parameter range = brine_input_range(input);
        set_limits(lua, &range);
        brine_append(lua);
    }
    lua_setfield(lua, -2, "inputs");
    lua_newtable(lua);
    for (const brine_output *output = type->outputs; output && output->name; output++) {
        push_entry(lua, output->name, kind_name(output->kind), output->doc);
        brine_append(lua);
    }
    lua_setfield(lua, -2, "outputs");
}

static int node_types(lua_State *lua) {
    const brine_context *context = brine_script_of(lua)->graph->nodes.context;
    lua_newtable(lua);
    for (const brine_family *family = context->families.items; family->name; family++) {
        for (const brine_node_type *const *type = family->types; *type; type++) {
            if ((*type)->flags & BRINE_INTERNAL)
                continue;
            push_entry(lua, (*type)->name, kind_name((*type)->traits.kind), (*type)->doc);
            brine_set_text(lua, "family", family->name);
            brine_set_text(lua, "example", (*type)->example);
            set_flag(lua, "voxels", (*type)->flags & BRINE_VOXELS);
            set_ports(lua, *type);
            set_record(lua, "parameters", &(*type)->parameters);
            brine_append(lua);
        }
    }
    return 1;
}

/* ---- From Lua, where brine/define.lua has checked the table on top of the stack ---- */

static void *allocate(lua_State *lua, size_t count, size_t size) {
    void *memory = brine_arena_allocate(&brine_script_of(lua)->graph->nodes.arena, count, size);
    if (!memory)
        luaL_error(lua, "out of memory");
    return memory;
}

static const char *pop_text(lua_State *lua) {
    size_t length = 0;
    const char *text = luaL_optlstring(lua, -1, "", &length);
    char *copy = memcpy(allocate(lua, length + 1, 1), text, length + 1);
    lua_pop(lua, 1);
    return copy;
}

static const char *text_in(lua_State *lua, const char *name) {
    lua_getfield(lua, -1, name);
    return pop_text(lua);
}

static double number_in(lua_State *lua, const char *name, double otherwise) {
    double number = lua_getfield(lua, -1, name) == LUA_TNUMBER ? lua_tonumber(lua, -1) : otherwise;
    lua_pop(lua, 1);
    return number;
}

static bool has(lua_State *lua, const char *name) {
    bool found = lua_getfield(lua, -1, name) != LUA_TNIL && lua_toboolean(lua, -1);
    lua_pop(lua, 1);
    return found;
}

static int option_in(lua_State *lua, const char *name, const char *const *options) {
    lua_getfield(lua, -1, name);
    int option = luaL_checkoption(lua, -1, NULL, options);
    lua_pop(lua, 1);
    return option;
}

/* Reads each item of a list into an array that ends with a zeroed one. */
static void *list_in(lua_State *lua, const char *name, size_t size,
                     void (*read)(lua_State *lua, void *item, size_t index)) {
    luaL_checkstack(lua, 4, NULL);
    size_t count = lua_getfield(lua, -1, name) == LUA_TTABLE ? lua_rawlen(lua, -1) : 0;
    char *items = allocate(lua, count + 1, size);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(lua, -1, (lua_Integer)i + 1);
        read(lua, items + i * size, i);
        lua_pop(lua, 1);
    }
    lua_pop(lua, 1);
    return items;
}

static void read_choice(lua_State *lua, void *item, size_t index) {
    lua_pushvalue(lua, -1);
    *(const char **)item = pop_text(lua);
}

static void read_input(lua_State *lua, void *item, size_t index) {
    *(brine_input *)item = (brine_input){
        text_in(lua, "name"), kinds[option_in(lua, "type", kind_names)], text_in(lua, "doc"),
        (has(lua, "repeats") ? BRINE_REPEATS : 0U) | (has(lua, "required") ? 0U : BRINE_OPTIONAL)};
}

static void read_range(lua_State *lua, void *item, size_t index) {
    *(brine_parameter *)item = (brine_parameter){.name = text_in(lua, "name"),
                                                 .flags = has(lua, "above") ? BRINE_POSITIVE : 0U,
                                                 .minimum = number_in(lua, "minimum", -BRINE_HUGE),
                                                 .maximum = number_in(lua, "maximum", BRINE_HUGE)};
}

static brine_record record_in(lua_State *lua, const char *name);

/* The values are checked and then dropped, so each gets room for the largest, and no default. */
static void read_parameter(lua_State *lua, void *item, size_t index) {
    brine_parameter *parameter = item;
    read_range(lua, parameter, index);
    parameter->type = (brine_parameter_type)option_in(lua, "type", parameter_types);
    parameter->offset = index * sizeof(double[3]);
    parameter->doc = text_in(lua, "doc");
    parameter->flags |= has(lua, "required") ? BRINE_REQUIRED : 0U;
    parameter->choices = list_in(lua, "choices", sizeof(const char *), read_choice);
    if (parameter->type == BRINE_ROWS)
        parameter->row = record_in(lua, "columns");
}

static brine_record record_in(lua_State *lua, const char *name) {
    brine_record record = {0, list_in(lua, name, sizeof(brine_parameter), read_parameter)};
    for (const brine_parameter *parameter = record.parameters; parameter && parameter->name;
         parameter++)
        record.size += sizeof(double[3]);
    return record;
}

static int declare(lua_State *lua) {
    lua_settop(lua, 1);
    brine_node_type *type = allocate(lua, 1, sizeof *type);
    *type =
        (brine_node_type){.name = text_in(lua, "name"),
                          .doc = text_in(lua, "doc"),
                          .example = text_in(lua, "example"),
                          .inputs = list_in(lua, "inputs", sizeof(brine_input), read_input),
                          .parameters = record_in(lua, "parameters"),
                          .variant = list_in(lua, "inputs", sizeof(brine_parameter), read_range)};
    brine_error error;
    if (brine_check_declaration(type, &error)) {
        brine_push_checker(lua, type);
        return 1;
    }
    struct brine_origin origin = brine_script_origin(lua);
    origin.type_name = "define";
    brine_error_at(&error, &origin);
    return brine_raise(lua, &error);
}

void brine_open_descriptors(lua_State *lua) {
    static const luaL_Reg functions[] = {
        {"node_types", node_types}, {"declare", declare}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
