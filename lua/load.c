/* The calls of brine.h that need Lua or the built-in nodes. */
#include "lua/script.h"

#include "engine/base/error.h"
#include "engine/graph/context.h"
#include "engine/io/file.h"

#include <lualib.h>
#include <string.h>

BRINE_DECLARE_PER_ISA(const brine_catalogue, brine_built_in);

/* The name and then the source of each Lua file in this folder, and then NULL; see embed.sh. */
extern const char *const brine_lua_modules[];

brine_context *brine_context_create(const brine_context_options *options, brine_error *error) {
    brine_context *context = brine_context_create_bare(options, error);
    if (context)
        context->catalogue = BRINE_PICK_ISA(context->isa, brine_built_in);
    return context;
}

brine_load_options brine_load_defaults(void) {
    return (brine_load_options){.size = sizeof(brine_load_options),
                                .memory_limit = (size_t)1 << 30,
                                .instruction_limit = 500000000};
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
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (const char *const *module = brine_lua_modules; *module; module += 2) {
        if (luaL_loadbufferx(lua, module[1], strlen(module[1]), "=brine", "t") != LUA_OK)
            lua_error(lua);
        lua_setfield(lua, -2, module[0]);
    }
    lua_pop(lua, 1);
}

static int open_core(lua_State *lua) {
    const brine_script *script = brine_script_of(lua);
    const char *search_path = getenv("BRINE_PATH");
    lua_newtable(lua);
    brine_open_nodes(lua);
    brine_open_sandbox(lua);
    lua_pushstring(lua, script->graph->nodes.folder);
    lua_setfield(lua, -2, "folder");
    lua_pushstring(lua, search_path ? search_path : "");
    lua_setfield(lua, -2, "search_path");
    lua_newtable(lua);
    for (size_t i = 0; i < script->options.override_count; i++) {
        lua_pushstring(lua, script->options.overrides[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, "overrides");
    return 1;
}

/* Takes the script's text and its size. */
static int run(lua_State *lua) {
    open_libraries(lua);
    luaL_requiref(lua, "core", open_core, false);
    lua_getglobal(lua, "require");
    lua_pushstring(lua, "graph");
    lua_call(lua, 1, 1);
    brine_load_source(lua, lua_touserdata(lua, 1), (size_t)lua_tointeger(lua, 2),
                      brine_script_of(lua)->graph->path);
    lua_call(lua, 1, 0);
    return 0;
}

static bool run_script(brine_script *script, const char *text, size_t size, brine_error *error) {
    lua_State *lua = brine_limited_state(script);
    int status = LUA_ERRMEM;
    if (lua) {
        lua_pushcfunction(lua, run);
        lua_pushlightuserdata(lua, (void *)text);
        lua_pushinteger(lua, (lua_Integer)size);
        status = lua_pcall(lua, 2, 0, 0);
    }
    if (status == LUA_ERRMEM)
        brine_fail(error, "%s: %s", script->graph->path, BRINE_SCRIPT_OUT_OF_MEMORY);
    else if (status != LUA_OK)
        brine_fail(error, "%s",
                   lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the script failed");
    if (lua)
        lua_close(lua);
    return status == LUA_OK;
}

static brine_graph *load(brine_context *context, const char *text, size_t size, const char *path,
                         const brine_load_options *options, brine_error *error) {
    if (options &&
        !brine_check_options(options->size, sizeof *options, "brine_load_defaults", error))
        return NULL;
    brine_script script = {brine_graph_create(context, path, error),
                           options ? *options : brine_load_defaults()};
    if (!script.graph || run_script(&script, text, size, error))
        return script.graph;
    brine_graph_destroy(script.graph);
    return NULL;
}

brine_graph *brine_graph_load_text(brine_context *context, const char *script, const char *path,
                                   const brine_load_options *options, brine_error *error) {
    return load(context, script, strlen(script), path, options, error);
}

brine_graph *brine_graph_load(brine_context *context, const char *path,
                              const brine_load_options *options, brine_error *error) {
    size_t size = 0;
    char *text = brine_read_file(path, &size, error);
    brine_graph *graph = text ? load(context, text, size, path, options, error) : NULL;
    free(text);
    return graph;
}
