/* Graph files. Each stays in its sandbox, and values are copied in and out. */
#include "tools/inspect/inspect.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"

#define GRAPH "brine graph"

static brine_script *check_graph(lua_State *lua) {
    return luaL_checkudata(lua, 1, GRAPH);
}

const brine_graph *inspect_check_graph(lua_State *lua, int index) {
    return ((const brine_script *)luaL_checkudata(lua, index, GRAPH))->graph;
}

static int release(lua_State *lua) {
    brine_script *script = check_graph(lua);
    brine_script_release(script);
    brine_graph_destroy(script->graph);
    script->graph = NULL;
    return 0;
}

static int open_graph(lua_State *lua) {
    const char *path = luaL_checkstring(lua, 1), *text = luaL_optstring(lua, 3, NULL);
    brine_load_options options = inspect_load_options(lua);
    options.override_count = lua_rawlen(lua, 2);
    const char **overrides = lua_newuserdatauv(lua, options.override_count * sizeof(char *), 0);
    for (size_t i = 0; i < options.override_count; i++, lua_pop(lua, 1)) {
        lua_rawgeti(lua, 2, (lua_Integer)i + 1);
        overrides[i] = luaL_checkstring(lua, -1);
    }
    options.overrides = overrides;
    brine_script *script = inspect_new(lua, GRAPH, sizeof *script);
    brine_error error;
    if (!brine_script_load(script, brine_script_of(lua)->graph->nodes.context, path, text, &options,
                           &error) ||
        !brine_sources_add_graph(inspect_sources_of(lua), script->graph, &error))
        return brine_raise(lua, &error);
    inspect_sources_of(lua)->graph = brine_path_of("%s", path);
    /* The collector cannot see what a graph weighs. */
    lua_gc(lua, LUA_GCSTEP, (int)((script->memory + script->graph->nodes.arena.bytes) >> 10));
    return 1;
}

static int outputs(lua_State *lua) {
    const brine_graph *graph = check_graph(lua)->graph;
    lua_newtable(lua);
    for (size_t i = 0; i < graph->outputs.count; i++) {
        lua_newtable(lua);
        brine_set_text(lua, "name", graph->outputs.items[i].name);
        brine_push_node(lua, graph->outputs.items[i].node, 1);
        lua_setfield(lua, -2, "node");
        brine_append(lua);
    }
    return 1;
}

static int settings(lua_State *lua) {
    const brine_graph *graph = check_graph(lua)->graph;
    lua_newtable(lua);
    for (size_t i = 0; i < graph->settings.count; i++) {
        const brine_node *node = graph->settings.items[i];
        const char *subject = brine_settings_subject(node);
        lua_pushfstring(lua, subject ? "%ss.%s" : "%s", node->type->name, subject);
        brine_push_node(lua, node, 1);
        lua_settable(lua, -3);
    }
    return 1;
}

static int labelled(lua_State *lua) {
    const brine_nodes *nodes = &check_graph(lua)->graph->nodes;
    lua_newtable(lua);
    for (size_t i = 0; i < nodes->all.count; i++) {
        if (!nodes->all.items[i]->origin.label)
            continue;
        brine_push_node(lua, nodes->all.items[i], 1);
        brine_append(lua);
    }
    return 1;
}

typedef struct question {
    const char *name;
    const brine_value *arguments;
    int count;
    bool is_answered;
    brine_value answer;
} question;

/* Runs in the sandbox, and leaves on its stack what the answer points into. */
static int answer(lua_State *lua) {
    question *asked = lua_touserdata(lua, 1);
    brine_push_export(lua, "brine.graph", asked->name);
    for (int i = 0; i < asked->count; i++)
        brine_push_value(lua, &asked->arguments[i], 0);
    lua_call(lua, asked->count, 1);
    lua_newtable(lua);
    brine_error error;
    asked->is_answered = !lua_isnil(lua, 2);
    if (asked->is_answered && !brine_to_value(lua, 2, 3, &asked->answer, &error)) {
        brine_error_prepend(&error, "the result cannot leave the graph's sandbox: ");
        return brine_raise(lua, &error);
    }
    return 2;
}

static int ask(lua_State *lua) {
    brine_script *script = check_graph(lua);
    question asked = {luaL_checkstring(lua, 2), .count = lua_gettop(lua) - 2};
    lua_newtable(lua);
    int keep = lua_gettop(lua);
    brine_value *arguments = brine_new_values(lua, keep, (size_t)asked.count);
    brine_error error;
    for (int i = 0; i < asked.count; i++) {
        if (brine_to_value(lua, i + 3, keep, &arguments[i], &error))
            continue;
        brine_error_prepend(&error, "an argument cannot enter the graph's sandbox: ");
        return brine_raise(lua, &error);
    }
    asked.arguments = arguments;
    script->instructions = 0;
    script->exhausted = NULL;
    lua_settop(script->lua, 0);
    lua_pushcfunction(script->lua, answer);
    lua_pushlightuserdata(script->lua, &asked);
    int status = brine_pcall_in(brine_c_locale(), script->lua, 1, 2);
    if (status != LUA_OK && !brine_fail_lua(script->lua, status, &error))
        return brine_raise(lua, &error);
    if (asked.is_answered)
        brine_push_value(lua, &asked.answer, 1);
    return asked.is_answered;
}

static int files_changed(lua_State *lua) {
    const brine_context *context = brine_script_of(lua)->graph->nodes.context;
    bool changed = brine_watch_changed(context->watch);
    brine_error error;
    if (changed && !brine_sources_add_reads(inspect_sources_of(lua), context, &error))
        return brine_raise(lua, &error);
    if (changed)
        brine_watch_forget(context->watch);
    lua_pushboolean(lua, changed);
    return 1;
}

static int cache_usage(lua_State *lua) {
    brine_cache_usage usage =
        brine_cache_measure(brine_script_of(lua)->graph->nodes.context->cache);
    lua_pushinteger(lua, (lua_Integer)usage.bytes);
    lua_pushinteger(lua, (lua_Integer)usage.loads);
    return 2;
}

void inspect_open_graphs(lua_State *lua) {
    static const luaL_Reg methods[] = {{"__gc", release},      {"outputs", outputs},
                                       {"settings", settings}, {"labelled", labelled},
                                       {"ask", ask},           {NULL, NULL}};
    static const luaL_Reg functions[] = {{"open_graph", open_graph},
                                         {"files_changed", files_changed},
                                         {"cache_usage", cache_usage},
                                         {NULL, NULL}};
    inspect_add_class(lua, GRAPH, methods);
    luaL_setfuncs(lua, functions, 0);
}
