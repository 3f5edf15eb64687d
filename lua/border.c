/* Calls between a host's Lua and Brine's. Lua formats, parses and sorts by the thread's locale, so
 * each side runs in its own. */
#include "lua/script.h"

int brine_pcall_in(brine_locale locale, lua_State *lua, int arguments, int results) {
    BRINE_USE_LOCALE(locale);
    return lua_pcall(lua, arguments, results, 0);
}

static int call_upvalue_in(brine_locale locale, lua_State *lua) {
    lua_pushvalue(lua, lua_upvalueindex(1));
    lua_insert(lua, 1);
    int status = brine_pcall_in(locale, lua, lua_gettop(lua) - 1, LUA_MULTRET);
    return status == LUA_OK ? lua_gettop(lua) : lua_error(lua);
}

static int call_brine(lua_State *lua) {
    return call_upvalue_in(brine_c_locale(), lua);
}

static int call_host(lua_State *lua) {
    return call_upvalue_in(brine_host_locale(), lua);
}

static int guarded(lua_State *lua) {
    lua_pushcclosure(lua, call_brine, 1);
    return 1;
}

/* In a sandbox, the function is a graph's, and not the host's. */
static int hosted(lua_State *lua) {
    if (!brine_script_of(lua)->lua)
        lua_pushcclosure(lua, call_host, 1);
    return 1;
}

static void guard_members(lua_State *lua) {
    for (lua_pushnil(lua); lua_next(lua, -2); lua_pop(lua, 1)) {
        if (!lua_isfunction(lua, -1) || lua_tocfunction(lua, -1) == call_brine)
            continue;
        lua_pushvalue(lua, -2);
        lua_pushvalue(lua, -2);
        guarded(lua);
        lua_rawset(lua, -5);
    }
}

void brine_guard_functions(lua_State *lua) {
    guard_members(lua);
    if (!lua_getmetatable(lua, -1))
        return;
    guard_members(lua);
    lua_pop(lua, 1);
}

void brine_open_border(lua_State *lua) {
    static const luaL_Reg functions[] = {{"guarded", guarded}, {"hosted", hosted}, {NULL, NULL}};
    luaL_setfuncs(lua, functions, 0);
}
