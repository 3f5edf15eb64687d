/* A full Lua state with a graph of its own, for the prompt, for scripts and for other programs. */
#include "tools/inspect/inspect.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "tools/inspect/console.h"

#include <string.h>

#define WORKSPACE "brine workspace"

enum {
    HOOK_INTERVAL = 10000 /* instructions */
};

extern const char *const brine_tool_modules[];

typedef struct workspace {
    brine_script script; /* first, so that brine_script_of finds the whole */
    brine_load_options for_graphs;
    brine_context *own_context;
    inspect_console console; /* for that */
    brine_sources sources;
    brine_map written; /* the versions of the files that it has saved */
} workspace;

void inspect_add_class(lua_State *lua, const char *name, const luaL_Reg *methods) {
    luaL_newmetatable(lua, name);
    luaL_setfuncs(lua, methods, 0);
    lua_pushvalue(lua, -1);
    lua_setfield(lua, -2, "__index");
    lua_pop(lua, 1);
}

void *inspect_new(lua_State *lua, const char *class_name, size_t size) {
    void *object = memset(lua_newuserdatauv(lua, size, 1), 0, size);
    luaL_setmetatable(lua, class_name);
    return object;
}

void inspect_check_triple(lua_State *lua, int index, double triple[3]) {
    index = lua_absindex(lua, index);
    for (int axis = 0; axis < 3; axis++) {
        lua_geti(lua, index, axis + 1);
        triple[axis] = luaL_checknumber(lua, -1);
        lua_pop(lua, 1);
    }
}

const brine_node *inspect_check_node(lua_State *lua, int index) {
    return brine_check_node(lua, index);
}

/* Once cancelled it fires at every instruction, so that no pcall can hold on to the error. */
static void check_cancel(lua_State *lua, lua_Debug *frame) {
    bool is_cancelled = brine_context_is_cancelled(brine_script_of(lua)->graph->nodes.context);
    lua_sethook(lua, check_cancel, LUA_MASKCOUNT, is_cancelled ? 1 : HOOK_INTERVAL);
    if (is_cancelled) {
        lua_pushliteral(lua, "cancelled");
        lua_error(lua);
    }
}

void inspect_heed_cancel(lua_State *lua) {
    lua_sethook(lua, check_cancel, LUA_MASKCOUNT, HOOK_INTERVAL);
}

brine_load_options inspect_load_options(lua_State *lua) {
    return ((const workspace *)brine_script_of(lua))->for_graphs;
}

brine_sources *inspect_sources_of(lua_State *lua) {
    return &((workspace *)brine_script_of(lua))->sources;
}

void inspect_check_output(lua_State *lua, const char *path) {
    workspace *self = (workspace *)brine_script_of(lua);
    brine_context *context = self->script.graph->nodes.context;
    brine_key version = {{0}};
    size_t unused = 0;
    if (brine_key_add_file(&version, path, NULL) &&
        brine_map_find(&self->written, version, &unused))
        return;
    brine_error error;
    brine_guard *guard = brine_guard_create((brine_interval){-INFINITY, INFINITY}, &error);
    bool ok = guard && brine_guard_add(guard, path, &error) &&
              (!brine_guard_replaced(guard) ||
               (brine_sources_add_graph(&self->sources, self->script.graph, &error) &&
                brine_sources_add_reads(&self->sources, context, &error) &&
                brine_guard_check_sources(guard, &self->sources, context, &error)));
    brine_guard_destroy(guard);
    if (!ok)
        brine_raise(lua, &error);
}

void inspect_write_output(lua_State *lua, const char *path, brine_writer *write, const void *user) {
    brine_key version = {{0}};
    brine_error error;
    inspect_check_output(lua, path);
    if (!brine_replace_file(path, write, user, &error))
        brine_raise(lua, &error);
    if (brine_key_add_file(&version, path, NULL))
        brine_map_put(&((workspace *)brine_script_of(lua))->written, version, 0);
}

/* Lua finalises in reverse order of making, so this comes after every view and graph. */
static int release(lua_State *lua) {
    workspace *self = lua_touserdata(lua, 1);
    brine_graph_destroy(self->script.graph);
    brine_context_destroy(self->own_context);
    brine_sources_release(&self->sources);
    brine_map_release(&self->written);
    return 0;
}

static int make_native(lua_State *lua) {
    lua_newtable(lua);
    inspect_open_canvas(lua);
    inspect_open_graphs(lua);
    inspect_open_system(lua);
    inspect_open_values(lua);
    inspect_open_views(lua);
    return 1;
}

void inspect_open(lua_State *lua, brine_context *context, const char *path,
                  const brine_load_options *options) {
    inspect_add_class(lua, WORKSPACE, (const luaL_Reg[]){{"__gc", release}, {NULL, NULL}});
    workspace *self = inspect_new(lua, WORKSPACE, sizeof *self);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, self);
    self->for_graphs = self->script.options = *options;
    self->script.options.memory_limit = SIZE_MAX;
    self->script.options.instruction_limit = UINT64_MAX;
    brine_error error;
    if (!context) {
        brine_context_options wanted = inspect_console_open(&self->console);
        context = self->own_context = brine_context_create(&wanted, &error);
    }
    if (!context || !(context->watch || brine_context_watch(context, true, &error)) ||
        !(self->script.graph = brine_graph_create(context, path, &error)) ||
        !brine_graph_note_overrides(self->script.graph, options->overrides, options->override_count,
                                    &error))
        brine_raise(lua, &error);
    brine_open_core(lua, &self->script);
    brine_preload(lua, brine_tool_modules);
    luaL_requiref(lua, "brine.native", make_native, false);
    lua_pop(lua, 1);
}
