/* Making scenes, and their solvers. */
#include "tools/view/scene.h"

#include "tools/inspect/workspace.h"

#include <stdlib.h>

#define SCENE "brine scene"

view_scene *view_check_scene(lua_State *lua) {
    view_scene *scene = luaL_checkudata(lua, 1, SCENE);
    luaL_argcheck(lua, scene->program, 1, "a closed scene");
    return scene;
}

view_scene *view_load_scene(lua_State *lua) {
    view_scene *scene = view_check_scene(lua);
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = luaL_checknumber(lua, 2);
    brine_snapshot_destroy(scene->snapshot);
    brine_error error;
    if (!(scene->snapshot = brine_snapshot_create(scene->program, &options, &error)))
        view_raise(lua, &error);
    return scene;
}

static int release(lua_State *lua) {
    view_scene *scene = luaL_checkudata(lua, 1, SCENE);
    free(scene->waves);
    brine_looks_destroy(scene->looks);
    brine_snapshot_destroy(scene->snapshot);
    brine_timeline_destroy(scene->timeline);
    brine_program_destroy(scene->program);
    brine_graph_destroy(scene->graph);
    *scene = (view_scene){0};
    return 0;
}

/* Takes a graph, a list of outputs, and a list of settings that replace the graph's. */
static int make_scene(lua_State *lua) {
    lua_settop(lua, 3);
    const brine_graph *model = inspect_check_graph(lua, 1);
    size_t count = lua_rawlen(lua, 2);
    brine_request *requests = lua_newuserdatauv(lua, count * sizeof *requests, 0);
    view_scene *scene = inspect_new(lua, SCENE, sizeof *scene);
    scene->context = lua_touserdata(lua, lua_upvalueindex(1));
    brine_error error;
    bool ok = (scene->graph = brine_graph_create_like(model, &error));
    for (size_t i = 0; ok && i < count; i++, lua_pop(lua, 3)) {
        lua_geti(lua, 2, (lua_Integer)i + 1);
        lua_getfield(lua, -1, "name");
        lua_getfield(lua, -2, "node");
        requests[i] = (brine_request){luaL_checkstring(lua, -2)};
        ok = brine_graph_set_output(scene->graph, requests[i].output, inspect_check_node(lua, -1),
                                    &error);
    }
    for (size_t i = 0; ok && i < lua_rawlen(lua, 3); i++, lua_pop(lua, 1)) {
        lua_geti(lua, 3, (lua_Integer)i + 1);
        ok = brine_graph_apply_settings(scene->graph, inspect_check_node(lua, -1), &error);
    }
    ok = ok && (scene->program = brine_program_compile(scene->graph, requests, count, &error));
    return ok ? 1 : view_raise(lua, &error);
}

static int kind(lua_State *lua) {
    static const char *const roles[] = {"scalar", "surface", "density"};
    const brine_program *program = view_check_scene(lua)->program;
    brine_kind own = brine_program_kind(program, 0);
    lua_pushstring(lua, own == BRINE_FLOAT  ? roles[brine_program_role(program, 0)]
                        : own == BRINE_VEC3 ? "vec3"
                                            : "geometry");
    lua_pushboolean(lua, brine_program_is_animated(program, 0));
    return 2;
}

/* ---- Solvers, which Lua numbers from 1 ---- */

static brine_timeline *check_timeline(lua_State *lua) {
    view_scene *scene = view_check_scene(lua);
    brine_error error;
    if (!scene->timeline && !(scene->timeline = brine_timeline_create(scene->program, &error)))
        view_raise(lua, &error);
    return scene->timeline;
}

static int solvers(lua_State *lua) {
    const brine_timeline *timeline = check_timeline(lua);
    brine_timeline_entry entry;
    lua_newtable(lua);
    for (size_t solver = 0; brine_timeline_solver(timeline, solver, &entry); solver++) {
        bool reads = false;
        for (size_t other = 0; other < solver; other++)
            reads |= brine_timeline_reads(timeline, solver, other);
        lua_newtable(lua);
        view_set_text(lua, "name", entry.name);
        view_set_text(lua, "type", entry.type);
        view_set_text(lua, "file", entry.file);
        view_set_number(lua, "line", entry.line);
        view_set_number(lua, "first", entry.first_frame);
        view_set_flag(lua, "reads", reads);
        view_append(lua);
    }
    return 1;
}

static int find_frame(lua_State *lua) {
    brine_timeline *timeline = check_timeline(lua);
    size_t solver = (size_t)luaL_checkinteger(lua, 2) - 1;
    if (!brine_timeline_find_frame(timeline, solver, (int)luaL_checkinteger(lua, 3)))
        return 0;
    const char *name = NULL;
    double value = 0;
    lua_newtable(lua);
    for (size_t i = 0; (name = brine_timeline_statistic(timeline, solver, i, &value)); i++)
        view_set_number(lua, name, value);
    return 1;
}

static int simulate(lua_State *lua) {
    brine_error error;
    return brine_timeline_simulate(check_timeline(lua), (size_t)luaL_checkinteger(lua, 2) - 1,
                                   luaL_checknumber(lua, 3), &error)
               ? 0
               : view_raise(lua, &error);
}

void view_open_scenes(lua_State *lua, brine_context *context) {
    static const luaL_Reg methods[] = {{"__gc", release},
                                       {"__close", release},
                                       {"kind", kind},
                                       {"solvers", solvers},
                                       {"find_frame", find_frame},
                                       {"simulate", simulate},
                                       {"geometry", view_scene_geometry},
                                       {"nearest", view_scene_nearest},
                                       {"lattice", view_scene_lattice},
                                       {"waves", view_scene_waves},
                                       {"sky", view_scene_sky},
                                       {"material", view_scene_material},
                                       {"render", view_scene_render},
                                       {"movie", view_scene_movie},
                                       {NULL, NULL}};
    inspect_add_class(lua, SCENE, methods);
    lua_pushlightuserdata(lua, context);
    lua_pushcclosure(lua, make_scene, 1);
    lua_setfield(lua, -2, "scene");
}
