/* The commands that lua/brine/program/commands.lua carries out. */
#include "tools/cli/cli.h"

#include "tools/inspect/workspace.h"
#include "tools/repl/editor.h"

#include <lualib.h>
#include <string.h>

static void set_text(lua_State *lua, const char *name, const char *text) {
    lua_pushstring(lua, text);
    lua_setfield(lua, -2, name);
}

/* A whole number becomes an integer. The flags' limits keep it in range. */
static void set_number(lua_State *lua, const char *name, double number) {
    if (number == floor(number))
        lua_pushinteger(lua, (lua_Integer)number);
    else
        lua_pushnumber(lua, number);
    lua_setfield(lua, -2, name);
}

static void set_list(lua_State *lua, const char *name, const cli_list *list) {
    lua_newtable(lua);
    for (size_t i = 0; i < list->count; i++) {
        lua_pushstring(lua, list->items[i]);
        lua_rawseti(lua, -2, (lua_Integer)i + 1);
    }
    lua_setfield(lua, -2, name);
}

static void push_options(lua_State *lua, const cli_options *options) {
    lua_newtable(lua);
    set_text(lua, "subject", options->subject);
    set_text(lua, "destination", options->destination);
    set_text(lua, "cache", options->cache);
    set_text(lua, "form",
             options->json          ? "json"
             : options->markdown    ? "markdown"
             : options->annotations ? "annotations"
                                    : "help");
    set_list(lua, "overrides", &options->overrides);
    set_list(lua, "arguments", &options->arguments);
    if (!isnan(options->time))
        set_number(lua, "time", options->time);
    if (!isnan(options->frame))
        set_number(lua, "frame", options->frame);
    if (!isnan(options->frames[0])) {
        set_number(lua, "first_frame", options->frames[0]);
        set_number(lua, "last_frame", options->frames[1]);
    }
}

typedef struct scripted_job {
    const cli_session *session;
    view_server *viewer; /* from when the prompt first asks for one */
} scripted_job;

/* Takes a subject as view.h describes it, and gives the viewer's address. */
static int send_to_viewer(lua_State *lua) {
    scripted_job *job = lua_touserdata(lua, lua_upvalueindex(1));
    const char *subject = view_push_json_text(lua, 1);
    brine_error error;
    if (job->viewer)
        view_set_subject(job->viewer, subject);
    else if (!(job->viewer = cli_start_viewer(job->session->options, subject, &error)))
        return luaL_error(lua, "%s", error.message);
    lua_pushstring(lua, view_url(job->viewer));
    return 1;
}

/* --set is for a script's own params under `run`, and else for the graph that is opened. */
static int run(lua_State *lua) {
    const cli_session *session = ((const scripted_job *)lua_touserdata(lua, 1))->session;
    const cli_options *options = session->options;
    bool is_script = strcmp(options->command, "run") == 0;
    brine_load_options load = cli_load_options(options);
    load.override_count = is_script ? load.override_count : 0;
    luaL_openlibs(lua);
    inspect_open(lua, session->context, is_script ? options->subject : options->command, &load);
    lua_getglobal(lua, "require");
    lua_pushliteral(lua, "brine.program.commands");
    lua_call(lua, 1, 1);
    lua_getfield(lua, -1, options->command);
    push_options(lua, options);
    if (strcmp(options->command, "repl") == 0) {
        repl_push_editor(lua, session->context);
        lua_setfield(lua, -2, "editor");
        lua_pushlightuserdata(lua, lua_touserdata(lua, 1));
        lua_pushcclosure(lua, send_to_viewer, 1);
        lua_setfield(lua, -2, "viewer");
    }
    lua_call(lua, 1, 0);
    return 0;
}

bool cli_scripted(const cli_session *session, const cli_moment *moment, brine_error *error) {
    lua_State *lua = luaL_newstate();
    if (!lua)
        return cli_fail_memory(error);
    scripted_job job = {session};
    lua_pushcfunction(lua, run);
    lua_pushlightuserdata(lua, &job);
    int status = lua_pcall(lua, 1, 0, 0);
    if (status == LUA_ERRMEM)
        cli_fail_memory(error);
    else if (status != LUA_OK)
        brine_fail(error, "%s",
                   lua_type(lua, -1) == LUA_TSTRING ? lua_tostring(lua, -1) : "the script failed");
    view_stop(job.viewer);
    lua_close(lua);
    return status == LUA_OK;
}
