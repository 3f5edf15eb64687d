/* The calls of brine.h that need Lua or the built-in nodes. */
#include "lua/script.h"

#include "engine/base/error.h"
#include "engine/graph/plugins.h"
#include "engine/io/file.h"

#include <lualib.h>
#include <string.h>

extern const brine_family brine_built_in[];

brine_context *brine_context_create(const brine_context_options *options, brine_error *error) {
    BRINE_USE_LOCALE(brine_c_locale());
    brine_context *context = brine_context_create_bare(options, error);
    if (!context ||
        brine_context_stock(context, brine_built_in, context->options.plugin_path, error))
        return context;
    brine_context_destroy(context);
    return NULL;
}

void brine_load_options_init(brine_load_options *options, size_t size) {
    static const brine_load_options defaults = {sizeof defaults, .memory_limit = (size_t)1 << 30,
                                                .instruction_limit = 500000000};
    brine_give_options(options, size, &defaults);
}

static void open_libraries(lua_State *lua) {
    static const luaL_Reg libraries[] = {
        {LUA_GNAME, luaopen_base},          {LUA_LOADLIBNAME, luaopen_package},
        {LUA_COLIBNAME, luaopen_coroutine}, {LUA_TABLIBNAME, luaopen_table},
        {LUA_STRLIBNAME, luaopen_string},   {LUA_MATHLIBNAME, luaopen_math},
        {LUA_UTF8LIBNAME, luaopen_utf8},    {LUA_DBLIBNAME, luaopen_debug},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(libraries); i++) {
        luaL_requiref(lua, libraries[i].name, libraries[i].func, true);
        lua_pop(lua, 1);
    }
}

/* Takes the script, and its text or a null pointer. */
static int run(lua_State *lua) {
    brine_script *script = lua_touserdata(lua, 1);
    const char *path = script->graph->path;
    bool is_yaml = brine_has_extension(path, ".yaml") || brine_has_extension(path, ".yml");
    open_libraries(lua);
    brine_open_core(lua, script);
    brine_push_export(lua, "brine.graph", is_yaml ? "read_yaml" : "run_script");
    lua_pushstring(lua, path);
    lua_pushstring(lua, lua_touserdata(lua, 2));
    lua_call(lua, 2, 0);
    return 0;
}

bool brine_script_load(brine_script *script, brine_context *context, const char *path,
                       const char *text, const brine_load_options *options, brine_error *error) {
    *script = (brine_script){.options = brine_load_defaults()};
    if (!brine_take_options(&script->options, options, "brine_load_defaults", error) ||
        !(script->graph = brine_graph_create(context, path, error)) ||
        !brine_graph_note_overrides(script->graph, script->options.overrides,
                                    script->options.override_count, error))
        return false;
    int status = LUA_ERRMEM;
    if ((script->lua = brine_limited_state(script))) {
        lua_pushcfunction(script->lua, run);
        lua_pushlightuserdata(script->lua, script);
        lua_pushlightuserdata(script->lua, (void *)text);
        status = brine_pcall_in(brine_c_locale(), script->lua, 2, 0);
    }
    if (status != LUA_OK && script->starved)
        return brine_fail(error, "%s: out of memory", path);
    return status == LUA_OK || brine_fail_lua(script->lua, status, error) ||
           (status == LUA_ERRMEM && brine_error_prepend(error, "%s: ", path));
}

void brine_script_release(brine_script *script) {
    if (script->lua)
        lua_close(script->lua);
    script->lua = NULL;
}

brine_graph *brine_graph_load_text(brine_context *context, const char *script, const char *path,
                                   const brine_load_options *options, brine_error *error) {
    brine_script run;
    bool ok = brine_script_load(&run, context, path, script, options, error);
    brine_script_release(&run);
    if (!ok)
        brine_graph_destroy(run.graph);
    return ok ? run.graph : NULL;
}

brine_graph *brine_graph_load(brine_context *context, const char *path,
                              const brine_load_options *options, brine_error *error) {
    return brine_graph_load_text(context, NULL, path, options, error);
}
