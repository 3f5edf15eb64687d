/* Nodes as Lua values. Errors are raised only here, after the engine has returned. */
#include "lua/values.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/graph/parameters.h"
#include "engine/graph/written.h"

#include <string.h>

enum {
    INSTRUCTIONS_PER_NODE = 200
};

struct brine_origin brine_script_origin(lua_State *lua) {
    lua_Debug frame;
    for (int level = 0; lua_getstack(lua, level, &frame); level++)
        if (lua_getinfo(lua, "Sl", &frame) && frame.source[0] == '@')
            return (struct brine_origin){.file = frame.source + 1, .line = frame.currentline};
    const brine_script *script = brine_script_of(lua);
    return (struct brine_origin){.file = script->graph->path, .line = script->line};
}

static int raise_at(lua_State *lua, brine_error *error, struct brine_origin origin) {
    brine_error_at(error, &origin);
    return brine_raise(lua, error);
}

/* ---- Constructors ---- */

/* A last argument that is a table holds further arguments; unless it is three bare items for which
 * the type has too few inputs, as in b.cross(v, { 0, 1, 0 }). */
static bool holds_arguments(const brine_node_type *type, const brine_value *last, size_t before) {
    size_t inputs = 0;
    if (type->parameters.parameters && type->parameters.parameters->flags & BRINE_GATHERS)
        return last->type == BRINE_VALUE_LIST;
    for (; type->inputs && type->inputs[inputs].name; inputs++)
        if (type->inputs[inputs].flags & BRINE_REPEATS)
            return last->type == BRINE_VALUE_LIST;
    return last->type == BRINE_VALUE_LIST &&
           (last->count != 3 || last->items[2].name || before + 3 <= inputs);
}

/* As it is in b:sphere {}. */
static bool is_module(lua_State *lua, int index) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_getfield(lua, -1, "brine");
    bool same = lua_rawequal(lua, index, -1);
    lua_pop(lua, 2);
    return same;
}

/* Gives the call's arguments as one list, and takes the label out of it. */
static bool gather_arguments(lua_State *lua, const brine_node_type *type, brine_value *list,
                             const char **label, brine_error *error) {
    size_t count = (size_t)lua_gettop(lua);
    if (lua_istable(lua, 1) && is_module(lua, 1))
        return brine_fail(error, "write b.%s, with a dot", type->name);
    lua_newtable(lua);
    int keep = lua_gettop(lua);
    brine_value *given = brine_new_values(lua, keep, count), more = {0};
    for (size_t i = 0; i < count; i++)
        if (!brine_to_value(lua, (int)i + 1, keep, &given[i], error))
            return false;
    if (count && holds_arguments(type, &given[count - 1], count - 1))
        more = given[--count];
    brine_value *all =
        memcpy(brine_new_values(lua, keep, count + more.count), given, count * sizeof *given);
    for (size_t i = 0; i < more.count; i++) {
        const brine_value *item = &more.items[i];
        if (!item->name || strcmp(item->name, "label") != 0)
            all[count++] = *item;
        else if (!(*label = item->text))
            return brine_fail(error, "'label' must be text");
    }
    *list = (brine_value){.items = all, .count = count};
    return true;
}

/* Starts a call of a function whose upvalue is a type. */
static const brine_node_type *start_call(lua_State *lua, struct brine_origin *origin,
                                         brine_value *arguments) {
    const brine_node_type *type = lua_touserdata(lua, lua_upvalueindex(1));
    brine_charge(lua, INSTRUCTIONS_PER_NODE);
    *origin = brine_script_origin(lua);
    origin->type_name = type->name;
    brine_error error;
    if (!gather_arguments(lua, type, arguments, &origin->label, &error))
        raise_at(lua, &error, *origin);
    return type;
}

/* A C function, since Lua would lose the caller's line in a tail call to one of its own. */
static int construct(lua_State *lua) {
    struct brine_origin origin;
    brine_value arguments = {0};
    brine_error error;
    const brine_node_type *type = start_call(lua, &origin, &arguments);
    const brine_node *node = brine_graph_add(brine_script_of(lua)->graph, type, origin,
                                             arguments.items, arguments.count, &error);
    if (!node)
        return brine_raise(lua, &error);
    brine_push_node(lua, node, 0);
    return 1;
}

static void push_written(lua_State *lua, const brine_written *written, int owner) {
    brine_value list = {
        .type = BRINE_VALUE_LIST, .items = written->arguments, .count = written->count};
    brine_push_value(lua, &list, owner);
}

/* Of those whose kind is plain before lowering. The rest are left to the nodes that use them. */
static bool check_input_kinds(const brine_node *draft, brine_error *error) {
    for (size_t i = 0; i < draft->input_count; i++) {
        const brine_input *input = brine_input_at(draft->type, i);
        const brine_node *given = draft->inputs[i];
        unsigned kind = given->traits.kind;
        if (given->uniform && kind == BRINE_FLOAT)
            kind = brine_is_absent(draft, i) && (input->flags & BRINE_OPTIONAL) ? 0 : BRINE_FIELD;
        else if (kind & BRINE_FIELD && !given->uniform &&
                 (given->type->infer || given->type->expand))
            kind = 0;
        if (kind && !(kind & input->accepts))
            return brine_fail(error, "'%s' must be %s, not %s", input->name,
                              brine_kind_name(input->accepts), brine_kind_name(given->traits.kind));
    }
    return true;
}

static bool check_input_ranges(const brine_nodes *nodes, const brine_node *draft,
                               brine_error *error) {
    const brine_parameter *ranges = draft->type->variant;
    for (size_t i = 0; i < draft->input_count; i++) {
        const brine_parameter *range =
            &ranges[brine_input_at(draft->type, i) - draft->type->inputs];
        if (brine_is_given(draft, range->name) &&
            !brine_check_range(nodes, range, draft->inputs[i], error))
            return false;
    }
    return true;
}

static int check_arguments(lua_State *lua) {
    struct brine_origin origin;
    brine_value arguments = {0};
    brine_error error;
    brine_node draft = {0};
    const brine_node_type *type = start_call(lua, &origin, &arguments);
    brine_graph *graph = brine_script_of(lua)->graph;
    if (!brine_graph_draft(graph, type, origin, arguments.items, arguments.count, &draft, &error))
        return brine_raise(lua, &error);
    if (!check_input_kinds(&draft, &error) || !check_input_ranges(&graph->nodes, &draft, &error))
        return raise_at(lua, &error, origin);
    push_written(lua, draft.written, 0);
    lua_pushstring(lua, origin.label);
    return 2;
}

void brine_push_checker(lua_State *lua, const brine_node_type *type) {
    lua_pushlightuserdata(lua, (void *)type);
    lua_pushcclosure(lua, check_arguments, 1);
}

static void push_constructors(lua_State *lua) {
    const brine_context *context = brine_script_of(lua)->graph->nodes.context;
    lua_newtable(lua);
    for (const brine_family *family = context->families.items; family->name; family++) {
        for (const brine_node_type *const *type = family->types; *type; type++) {
            if ((*type)->flags & BRINE_INTERNAL)
                continue;
            lua_pushlightuserdata(lua, (void *)*type);
            lua_pushcclosure(lua, construct, 1);
            lua_setfield(lua, -2, (*type)->name);
        }
    }
}

/* ---- The rest of core.lua ---- */

static int type_of(lua_State *lua) {
    if (!luaL_testudata(lua, 1, BRINE_NODE_METATABLE))
        return 0;
    lua_pushstring(lua, brine_check_node(lua, 1)->type->name);
    return 1;
}

static int outputs_of(lua_State *lua) {
    const brine_output *outputs = brine_check_node(lua, 1)->type->outputs;
    lua_newtable(lua);
    for (int i = 0; outputs && outputs[i].name; i++) {
        lua_pushstring(lua, outputs[i].name);
        lua_rawseti(lua, -2, i + 1);
    }
    return 1;
}

static int describe(lua_State *lua) {
    const brine_node *node = brine_check_node(lua, 1);
    lua_settop(lua, 1);
    int owner = lua_getiuservalue(lua, 1, 1) == LUA_TUSERDATA ? 2 : 0;
    lua_newtable(lua);
    brine_set_origin(lua, &node->origin);
    brine_set_text(lua, "type", node->type->name);
    brine_set_text(lua, "folder", node->written->folder);
    brine_set_key(lua, "key", node->key);
    if (node->uniform)
        brine_set_numbers(lua, "value", node->value, brine_components(node));
    push_written(lua, node->written, owner);
    lua_setfield(lua, -2, "arguments");
    return 1;
}

static int key_of(lua_State *lua) {
    lua_pushlstring(lua, (const char *)&brine_check_node(lua, 1)->key, sizeof(brine_key));
    return 1;
}

static int labelled(lua_State *lua) {
    brine_error error;
    const brine_node *node = brine_graph_label(
        brine_script_of(lua)->graph, brine_check_node(lua, 1), luaL_checkstring(lua, 2), &error);
    if (!node)
        return raise_at(lua, &error, brine_script_origin(lua));
    brine_push_node(lua, node, 0);
    return 1;
}

static int fail(lua_State *lua) {
    brine_error error;
    brine_fail(&error, "%s", luaL_checkstring(lua, 1));
    return raise_at(lua, &error, brine_script_origin(lua));
}

static int suggest(lua_State *lua) {
    brine_suggestion suggestion = {.wrong = luaL_checkstring(lua, 1)};
    for (lua_Integer i = 1; lua_geti(lua, 2, i) == LUA_TSTRING; i++, lua_pop(lua, 1))
        brine_suggestion_offer(&suggestion, lua_tostring(lua, -1));
    brine_error error = {""};
    brine_error_suggest(&error, &suggestion);
    lua_pushstring(lua, error.message);
    lua_pushboolean(lua, brine_suggestion_is_close(&suggestion));
    return 2;
}

static int add_output(lua_State *lua) {
    const char *name = luaL_checkstring(lua, 1);
    lua_settop(lua, 2);
    lua_newtable(lua);
    brine_value value = {0};
    brine_error error;
    bool ok = (brine_to_value(lua, 2, 3, &value, &error) ||
               brine_error_prepend(&error, "the output '%s': ", name)) &&
              brine_graph_add_output(brine_script_of(lua)->graph, name, &value, &error);
    return ok ? 0 : raise_at(lua, &error, brine_script_origin(lua));
}

static int apply_settings(lua_State *lua) {
    const brine_node *node = brine_check_node(lua, 1);
    brine_error error;
    return brine_graph_apply_settings(brine_script_of(lua)->graph, node, &error)
               ? 0
               : brine_raise(lua, &error);
}

void brine_open_nodes(lua_State *lua) {
    static const luaL_Reg functions[] = {{"type_of", type_of},
                                         {"outputs_of", outputs_of},
                                         {"fail", fail},
                                         {"suggest", suggest},
                                         {"add_output", add_output},
                                         {"apply_settings", apply_settings},
                                         {"describe", describe},
                                         {"key_of", key_of},
                                         {"labelled", labelled},
                                         {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
    push_constructors(lua);
    lua_setfield(lua, -2, "constructors");
    lua_newtable(lua);
    for (const char *const *name = brine_added_types; *name; name++) {
        lua_pushboolean(lua, true);
        lua_setfield(lua, -2, *name);
    }
    lua_setfield(lua, -2, "may_be_shadowed");
    luaL_newmetatable(lua, BRINE_NODE_METATABLE);
    lua_setfield(lua, -2, "node_metatable");
}
