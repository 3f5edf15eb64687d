/* Making views, and the queries that brine.h offers. */
#include "tools/inspect/inspect.h"

#include "engine/eval/sampler.h"

static int release(lua_State *lua) {
    inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    brine_workers_release(&view->workers);
    brine_snapshot_destroy(view->snapshot);
    brine_program_destroy(view->program);
    brine_graph_destroy(view->graph);
    *view = (inspect_view){0};
    return 0;
}

static bool start(inspect_view *view, const brine_node *node, brine_request request, double time,
                  brine_error *error) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    return brine_graph_add_output(view->graph, node->type->name, &(brine_value){.node = node},
                                  error) &&
           (view->program = brine_program_compile(view->graph, &request, 1, error)) &&
           (view->snapshot = brine_snapshot_create(view->program, &options, error)) &&
           (brine_program_kind(view->program, 0) == BRINE_GEOMETRY ||
            brine_workers_start(&view->workers, view->snapshot, error));
}

/* The first argument lists the node and then its settings, and keeps their graphs alive. */
static int make_view(lua_State *lua) {
    double time = luaL_checknumber(lua, 2);
    brine_request request = {NULL, lua_toboolean(lua, 3), lua_toboolean(lua, 4)};
    const brine_graph *own = brine_script_of(lua)->graph;
    const char *path = luaL_optstring(lua, 5, own->path); /* solvers' caches are beside it */
    const char *overrides =
        (lua_isnoneornil(lua, 6) ? own : inspect_check_graph(lua, 6))->overrides;
    inspect_view *view = inspect_new(lua, INSPECT_VIEW, sizeof *view);
    lua_pushvalue(lua, 1);
    lua_setiuservalue(lua, -2, 1);
    brine_error error;
    if (!(view->graph = brine_graph_create(own->nodes.context, path, &error)))
        return brine_raise(lua, &error);
    /* Caches are claimed with these, or a prune of the drafts would take a final. */
    if (!(view->graph->overrides = brine_arena_text(&view->graph->nodes.arena, overrides)))
        return luaL_error(lua, "out of memory");
    const brine_node *node = NULL;
    for (lua_Integer i = 1; lua_geti(lua, 1, i) != LUA_TNIL; i++, lua_pop(lua, 1)) {
        if (!node)
            node = brine_check_node(lua, -1);
        else if (!brine_graph_apply_settings(view->graph, brine_check_node(lua, -1), &error))
            return brine_raise(lua, &error);
    }
    lua_pop(lua, 1);
    if (node && start(view, node, request, time, &error))
        return 1;
    lua_replace(lua, 1);
    release(lua);
    return node ? brine_raise(lua, &error) : 0;
}

/* These two take a `settings` node or nil, and then the number. */
static brine_tempo check_tempo(lua_State *lua) {
    return brine_tempo_of(lua_isnil(lua, 1) ? NULL : brine_check_node(lua, 1));
}

static int frame_time(lua_State *lua) {
    brine_tempo tempo = check_tempo(lua);
    lua_pushnumber(lua, brine_frame_time(&tempo, luaL_checknumber(lua, 2)));
    return 1;
}

static int time_frame(lua_State *lua) {
    brine_tempo tempo = check_tempo(lua);
    lua_pushnumber(lua, brine_time_frame(&tempo, luaL_checknumber(lua, 2)));
    return 1;
}

inspect_view *inspect_check_field(lua_State *lua) {
    inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    luaL_argcheck(lua, view->workers.samplers, 1, "not a view of a field");
    return view;
}

static int kind(lua_State *lua) {
    const inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    luaL_argcheck(lua, view->program, 1, "a closed view");
    lua_pushstring(lua, brine_program_describe(view->program, 0));
    return 1;
}

static void push_floats(lua_State *lua, const float *values, int count) {
    if (count > 1)
        lua_newtable(lua);
    for (int i = 0; i < count; i++) {
        lua_pushnumber(lua, values[i] + 0.0);
        if (count > 1)
            brine_append(lua);
    }
}

static int sample(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    double position[3];
    inspect_check_triple(lua, 2, position);
    float value[3], gradient[3][3];
    bool has_gradient = view->program->requests->gradient;
    brine_error error;
    if (!brine_sample_one(*view->workers.samplers, position, (float)luaL_checknumber(lua, 3),
                          &(brine_result){value, has_gradient ? *gradient : NULL}, &error))
        return brine_raise(lua, &error);
    int components = brine_components(*view->program->nodes);
    push_floats(lua, value, components);
    if (has_gradient && components > 1)
        lua_newtable(lua);
    for (int c = 0; has_gradient && c < components; c++) {
        push_floats(lua, gradient[c], 3);
        if (components > 1)
            brine_append(lua);
    }
    return 1 + has_gradient;
}

static int range(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    double width = luaL_checknumber(lua, 4), ends[2][3];
    brine_region region = {.width = {width, width}};
    inspect_check_triple(lua, 2, region.box.low);
    inspect_check_triple(lua, 3, region.box.high);
    brine_range found;
    brine_error error;
    if (!brine_range_over(*view->workers.samplers, 0, &region, &found, &error))
        return brine_raise(lua, &error);
    for (int c = 0; c < 3; c++) {
        ends[0][c] = found.value[c].low;
        ends[1][c] = found.value[c].high;
    }
    lua_newtable(lua);
    brine_set_numbers(lua, "low", ends[0], brine_components(*view->program->nodes));
    brine_set_numbers(lua, "high", ends[1], brine_components(*view->program->nodes));
    brine_set_number(lua, "lipschitz", found.lipschitz);
    brine_set_number(lua, "feature_size", found.feature_size);
    return 1;
}

static int bounds(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    brine_box box;
    brine_error error;
    if (!brine_bounds(*view->workers.samplers, 0, luaL_checknumber(lua, 2), &box, &error))
        return brine_raise(lua, &error);
    brine_push_numbers(lua, box.low, 3);
    brine_push_numbers(lua, box.high, 3);
    return 2;
}

static void set_numbers(lua_State *lua, const char *name, const double *numbers, int count) {
    brine_push_numbers(lua, numbers, count);
    lua_setfield(lua, -2, name);
}

/* Takes the picture's aspect, and optionally the corners of a subject. */
static int camera(lua_State *lua) {
    const inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    brine_box subject = {{-1, -1, -1}, {1, 1, 1}};
    if (!lua_isnoneornil(lua, 3)) {
        inspect_check_triple(lua, 3, subject.low);
        inspect_check_triple(lua, 4, subject.high);
    }
    brine_camera seen;
    brine_error error;
    if (!brine_graph_camera(view->graph, luaL_checknumber(lua, 2), &subject,
                            &view->snapshot->options.time, 1, &seen, &error))
        return brine_raise(lua, &error);
    lua_newtable(lua);
    set_numbers(lua, "position", seen.position, 3);
    set_numbers(lua, "right", seen.right, 3);
    set_numbers(lua, "up", seen.up, 3);
    set_numbers(lua, "forward", seen.forward, 3);
    set_numbers(lua, "shift", seen.shift, 2);
    brine_set_number(lua, "half_width", seen.half_width);
    brine_set_number(lua, "focus", seen.focus);
    lua_pushboolean(lua, brine_graph_camera_frames(view->graph));
    lua_setfield(lua, -2, "frames");
    return 1;
}

static int raycast(lua_State *lua) {
    const inspect_view *view = inspect_check_field(lua);
    brine_ray ray = {.reach = luaL_checknumber(lua, 4), .width = (float)luaL_checknumber(lua, 5)};
    inspect_check_triple(lua, 2, ray.origin);
    inspect_check_triple(lua, 3, ray.direction);
    double distance = 0;
    brine_error error;
    if (!brine_raycast(*view->workers.samplers, 0, &ray, 1, &distance, &error))
        return brine_raise(lua, &error);
    lua_pushnumber(lua, distance);
    return 1;
}

void inspect_open_views(lua_State *lua) {
    static const luaL_Reg methods[] = {{"__gc", release},
                                       {"close", release},
                                       {"kind", kind},
                                       {"sample", sample},
                                       {"range", range},
                                       {"bounds", bounds},
                                       {"camera", camera},
                                       {"raycast", raycast},
                                       {"render", inspect_view_render},
                                       {"lattice", inspect_view_lattice},
                                       {"trace", inspect_view_trace},
                                       {"profile", inspect_view_profile},
                                       {"memory", inspect_view_memory},
                                       {"geometry", inspect_view_geometry},
                                       {"attribute", inspect_view_attribute},
                                       {"edges", inspect_view_edges},
                                       {"lowered", inspect_view_lowered},
                                       {"solvers", inspect_view_solvers},
                                       {NULL, NULL}};
    inspect_add_class(lua, INSPECT_VIEW, methods);
    luaL_setfuncs(lua,
                  (const luaL_Reg[]){{"view", make_view},
                                     {"frame_time", frame_time},
                                     {"time_frame", time_frame},
                                     {NULL, NULL}},
                  0);
}
