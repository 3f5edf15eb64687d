/* The solvers behind a view. */
#include "tools/inspect/inspect.h"

#include "engine/base/error.h"
#include "engine/sim/history.h"

typedef struct survey {
    double time;
    brine_arena arena;
    BRINE_ARRAY(struct found) solvers;
} survey;

typedef struct found {
    const char *name, *folder;
    int frame;
    const brine_statistic *statistics;
    size_t count;
} found;

static bool note_solver(void *user, brine_history *history, brine_error *error) {
    survey *job = user;
    const brine_setup *setup = &history->setup;
    const brine_manifest *manifest = &history->manifest;
    double age = 0;
    int frame = brine_frame_before(history->first, job->time, brine_setup_tempo(setup), &age);
    if (!brine_history_find(history, frame, error))
        return false;
    found solver = {
        brine_solver_name(setup->node), brine_arena_text(&job->arena, history->edition.folder.text),
        frame, brine_arena_copy(&job->arena, manifest->statistics, sizeof manifest->statistics),
        manifest->statistic_count};
    return (solver.folder && solver.statistics && BRINE_PUSH(job->solvers, solver)) ||
           brine_fail_memory(error);
}

static int push_solvers(lua_State *lua) {
    const survey *job = lua_touserdata(lua, 1);
    lua_newtable(lua);
    for (size_t i = 0; i < job->solvers.count; i++) {
        const found *solver = &job->solvers.items[i];
        lua_newtable(lua);
        brine_set_text(lua, "name", solver->name);
        brine_set_text(lua, "folder", solver->folder);
        brine_set_number(lua, "frame", solver->frame);
        for (size_t s = 0; s < solver->count; s++) {
            lua_newtable(lua);
            brine_set_text(lua, "name", solver->statistics[s].name);
            brine_set_number(lua, "value", solver->statistics[s].value);
            brine_append(lua);
        }
        brine_append(lua);
    }
    return 1;
}

int inspect_view_solvers(lua_State *lua) {
    const inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    luaL_argcheck(lua, view->program, 1, "a closed view");
    survey job = {view->snapshot->options.time};
    brine_error error;
    bool ok = brine_each_solver(view->program, note_solver, &job, &error);
    lua_pushcfunction(lua, push_solvers);
    lua_pushlightuserdata(lua, &job);
    ok = ok && (lua_pcall(lua, 1, 1, 0) == LUA_OK || brine_fail_memory(&error));
    free(job.solvers.items);
    brine_arena_release(&job.arena);
    return ok ? 1 : brine_raise(lua, &error);
}
