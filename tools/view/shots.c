#include "tools/view/shots.h"

#include "tools/inspect/workspace.h"
#include "tools/render/render.h"
#include "tools/view/scene.h"
#include "tools/view/view.h"

#include <lualib.h>

/* ---- The module brine.view.native ---- */

static int encode(lua_State *lua) {
    view_push_part(lua, 1);
    return 1;
}

static int json(lua_State *lua) {
    view_push_json_text(lua, 1);
    return 1;
}

static int post(lua_State *lua) {
    const view_shots *shots = lua_touserdata(lua, lua_upvalueindex(1));
    size_t size = 0;
    const char *data = luaL_checklstring(lua, 1, &size);
    shots->post(shots->user, data, size, lua_toboolean(lua, 2));
    return 0;
}

static void add_module(lua_State *lua, view_shots *shots) {
    static const luaL_Reg functions[] = {
        {"encode", encode}, {"json", json}, {"post", post}, {NULL, NULL}};
    luaL_getsubtable(lua, LUA_REGISTRYINDEX, LUA_LOADED_TABLE);
    lua_newtable(lua);
    lua_pushlightuserdata(lua, shots);
    luaL_setfuncs(lua, functions, 1);
    view_open_scenes(lua, shots->context);
    lua_setfield(lua, -2, "brine.view.native");
    lua_pop(lua, 1);
}

/* ---- Answering ---- */

typedef struct question {
    view_shots *shots;
    json_t *subject, *request;
    const char *route;
    bool is_first;
} question;

static int answer(lua_State *lua) {
    const question *asked = lua_touserdata(lua, 1);
    if (asked->is_first) {
        luaL_openlibs(lua);
        inspect_open(lua, asked->shots->context, "view", &asked->shots->load);
        add_module(lua, asked->shots);
    }
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "brine.view.routes");
    lua_call(lua, 1, 1);
    view_push_json(lua, asked->subject);
    lua_pushstring(lua, asked->route);
    view_push_json(lua, asked->request);
    inspect_heed_cancel(lua);
    lua_call(lua, 3, 0);
    return 0;
}

static void release(struct view_shot *shot) {
    json_decref(shot->overrides);
    if (shot->lua)
        lua_close(shot->lua);
    *shot = (struct view_shot){0};
}

/* Puts it first. If it is not there, an empty one takes the place of the oldest. */
static struct view_shot *recall(view_shots *shots, const json_t *overrides) {
    size_t place = 0;
    while (place + 1 < VIEW_KEPT_SHOTS && !json_equal(shots->kept[place].overrides, overrides))
        place++;
    struct view_shot found = shots->kept[place];
    if (!json_equal(found.overrides, overrides))
        release(&found);
    memmove(shots->kept + 1, shots->kept, place * sizeof found);
    shots->kept[0] = found;
    return shots->kept;
}

bool view_shots_answer(view_shots *shots, json_t *subject, const char *route, json_t *request,
                       brine_error *error) {
    json_t *overrides = json_object_get(request, "set");
    struct view_shot *shot = recall(shots, overrides);
    question asked = {shots, subject, request, route, !shot->lua};
    if (asked.is_first)
        *shot = (struct view_shot){json_deep_copy(overrides), luaL_newstate()};
    if (!shot->lua)
        return render_fail_memory(error);
    lua_settop(shot->lua, 0);
    lua_pushcfunction(shot->lua, answer);
    lua_pushlightuserdata(shot->lua, &asked);
    bool ok = lua_pcall(shot->lua, 1, 0, 0) == LUA_OK;
    lua_sethook(shot->lua, NULL, 0, 0);
    if (!ok)
        render_fail(error, "%s",
                    lua_isstring(shot->lua, -1) ? lua_tostring(shot->lua, -1) : "it failed");
    if (!ok && asked.is_first)
        release(shot);
    return ok;
}

void view_shots_forget(view_shots *shots) {
    for (size_t i = 0; i < VIEW_KEPT_SHOTS; i++)
        release(&shots->kept[i]);
}
