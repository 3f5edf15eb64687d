/* brine.so, for `require "brine"` in any Lua 5.4 interpreter. */
#include "tools/inspect/inspect.h"

/* The main script's path, which the standard interpreter leaves in arg[0] and arg[-1] marks. */
static const char *push_script_path(lua_State *lua) {
    if (lua_getglobal(lua, "arg") == LUA_TTABLE && lua_rawgeti(lua, -1, -1) == LUA_TSTRING &&
        lua_rawgeti(lua, -2, 0) == LUA_TSTRING)
        return lua_tostring(lua, -1);
    return "brine";
}

/* From here on the modules are preloaded, so `require` does not come back. */
static int open_module(lua_State *lua, const char *name) {
    brine_load_options options = brine_load_defaults();
    if (!brine_script_of(lua))
        inspect_open(lua, NULL, push_script_path(lua), &options);
    lua_getglobal(lua, "require");
    lua_pushstring(lua, name);
    lua_call(lua, 1, 1);
    return 1;
}

BRINE_API int luaopen_brine(lua_State *lua) {
    return open_module(lua, "brine");
}

BRINE_API int luaopen_brine_inspect(lua_State *lua) {
    return open_module(lua, "brine.inspect");
}
