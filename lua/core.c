/* Putting Brine's modules into a Lua state. */
#include "lua/values.h"

#include <string.h>

/* The name and then the source of each module, and then NULL. */
extern const char *const brine_lua_modules[];

static const char script_key = 0;

brine_script *brine_script_of(lua_State *lua) {
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &script_key);
    brine_script *script = lua_touserdata(lua, -1);
    lua_pop(lua, 1);
    return script;
}

/* Leaves the module or an error on the stack. */
static bool run_source(lua_State *lua, const char *source) {
    BRINE_USE_LOCALE(brine_c_locale());
    return luaL_loadbufferx(lua, source, strlen(source), "=brine", "t") == LUA_OK &&
           lua_pcall(lua, 0, 1, 0) == LUA_OK;
}

static bool is_public(const char *module) {
    return strcmp(module, "brine") == 0 || strcmp(module, "brine.inspect") == 0;
}

/* A state that is not a sandbox calls the public modules, and nodes, in whatever locale it has. */
static int run_module(lua_State *lua) {
    const char *const *module = lua_touserdata(lua, lua_upvalueindex(1));
    if (!run_source(lua, module[1]))
        return lua_error(lua);
    if (!brine_script_of(lua)->lua && is_public(module[0])) {
        luaL_getmetatable(lua, BRINE_NODE_METATABLE);
        brine_guard_functions(lua);
        lua_pop(lua, 1);
        brine_guard_functions(lua);
    }
    return 1;
}

void brine_preload(lua_State *lua, const char *const *modules) {
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    for (const char *const *module = modules; *module; module += 2) {
        lua_pushlightuserdata(lua, (void *)module);
        lua_pushcclosure(lua, run_module, 1);
        lua_setfield(lua, -2, module[0]);
    }
    lua_pop(lua, 1);
}

void brine_push_export(lua_State *lua, const char *module, const char *name) {
    lua_getglobal(lua, "require");
    lua_pushstring(lua, module);
    lua_call(lua, 1, 1);
    lua_getfield(lua, -1, name);
    lua_remove(lua, -2);
}

static int make_core(lua_State *lua) {
    const brine_script *script = brine_script_of(lua);
    const char *search_path = getenv("BRINE_PATH");
    lua_newtable(lua);
    brine_open_border(lua);
    brine_open_descriptors(lua);
    brine_open_nodes(lua);
    brine_open_sandbox(lua);
    brine_open_yaml(lua);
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

void brine_open_core(lua_State *lua, brine_script *script) {
    lua_pushlightuserdata(lua, script);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &script_key);
    brine_preload(lua, brine_lua_modules);
    luaL_requiref(lua, "brine.core", make_core, false);
    lua_pop(lua, 1);
}

int brine_raise(lua_State *lua, const brine_error *error) {
    lua_pushstring(lua, error->message);
    return lua_error(lua);
}

bool brine_fail_lua(lua_State *lua, int status, brine_error *error) {
    if (status == LUA_ERRMEM)
        return brine_fail(error, BRINE_SCRIPT_OUT_OF_MEMORY);
    return brine_fail(error, "%s",
                      lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1)
                                                       : "the script failed");
}
