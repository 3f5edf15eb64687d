/* A full Lua state with a graph of its own, for the prompt, for scripts and for other programs. */
#include "tools/inspect/inspect.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/sim/history.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define WORKSPACE "brine workspace"
#define WIPE_LINE "\r\033[K"

extern const char *const brine_tool_modules[];

typedef struct workspace {
    brine_script script; /* first, so that brine_script_of finds the whole */
    brine_load_options for_graphs;
    brine_context *own_context;
    inspect_sources sources;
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

brine_load_options inspect_load_options(lua_State *lua) {
    return ((const workspace *)brine_script_of(lua))->for_graphs;
}

inspect_sources *inspect_sources_of(lua_State *lua) {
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
    inspect_guard guard = inspect_guard_start();
    brine_error error;
    bool ok = inspect_guard_add(&guard, path, &error) &&
              (!guard.paths.count ||
               (inspect_sources_add_graph(&self->sources, self->script.graph, &error) &&
                inspect_sources_add_reads(&self->sources, context, &error) &&
                inspect_guard_check(&guard, &self->sources, context, &error)));
    inspect_guard_release(&guard);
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
    inspect_sources_release(&self->sources);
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

static void print_line(void *user, brine_log_level level, const char *line) {
    if (level == BRINE_LOG_WARNING)
        fprintf(stderr, "%swarning: %s\n", isatty(STDERR_FILENO) ? WIPE_LINE : "", line);
    else if (level == BRINE_LOG_PRINT)
        fprintf(stderr, "%s\n", line);
}

/* The last frame wipes the line. */
static void print_progress(const brine_frame_report *report) {
    double each = report->seconds / (report->frame - report->from + 1);
    long left = lround(each * (report->last - report->frame));
    fputs(WIPE_LINE, stderr);
    if (report->frame < report->last)
        fprintf(stderr, "%s: frame %d of %d, %.2g s each, %ld:%02ld:%02ld left",
                brine_solver_name(report->simulation), report->frame, report->last, each,
                left / 3600, left / 60 % 60, left % 60);
}

brine_context *inspect_create_context(int threads, const char *cache, brine_error *error) {
    brine_context_options options = brine_context_defaults();
    options.threads = threads;
    options.log = print_line;
    options.solver_cache = cache;
    options.simulate = true;
    brine_context *context = brine_context_create(&options, error);
    if (context && isatty(STDERR_FILENO))
        context->solving.report = print_progress;
    return context;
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
    if (!context)
        context = self->own_context = inspect_create_context(0, NULL, &error);
    if (!context ||
        !(context->watch || (context->watch = brine_watch_create()) || brine_fail_memory(&error)) ||
        !(self->script.graph = brine_graph_create(context, path, &error)))
        brine_raise(lua, &error);
    brine_open_core(lua, &self->script);
    brine_preload(lua, brine_tool_modules);
    luaL_requiref(lua, "brine.native", make_native, false);
    lua_pop(lua, 1);
}
