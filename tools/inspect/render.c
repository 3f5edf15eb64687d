/* The renderer, for the prompt. */
#include "tools/inspect/inspect.h"

#include "engine/base/error.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"
#include "engine/io/picture.h"
#include "tools/render/render.h"

/* The list at `index` holds names, each followed by its node. */
static bool add_outputs(lua_State *lua, int index, brine_graph *graph, brine_error *error) {
    bool ok = true;
    for (lua_Integer i = 1; ok && lua_rawgeti(lua, index, i) == LUA_TSTRING;
         i += 2, lua_pop(lua, 2)) {
        lua_rawgeti(lua, index, i + 1);
        ok = brine_graph_add_output(graph, lua_tostring(lua, -2),
                                    &(brine_value){.node = brine_check_node(lua, -1)}, error);
    }
    return ok;
}

int inspect_view_render(lua_State *lua) {
    const inspect_view *view = luaL_checkudata(lua, 1, INSPECT_VIEW);
    luaL_argcheck(lua, view->snapshot, 1, "a closed view");
    luaL_checktype(lua, 5, LUA_TTABLE);
    render_request request = {view->snapshot->context,
                              .time = view->snapshot->options.time,
                              .samples = 32,
                              .noise = 0.015,
                              .seconds = luaL_checknumber(lua, 4),
                              .read_environment = brine_read_environment};
    inspect_canvas *canvas =
        inspect_new_canvas(lua, luaL_checkinteger(lua, 2), luaL_checkinteger(lua, 3));
    int result = lua_gettop(lua);
    request.width = canvas->width;
    request.height = canvas->height;
    brine_error error;
    render_image image = {0};
    brine_graph *graph = brine_graph_create_like(view->graph, &error);
    const char *only = NULL;
    bool ok = graph && add_outputs(lua, 5, graph, &error);
    if (ok && brine_graph_output_count(graph) == 1) { /* even if it is hidden */
        only = brine_graph_output_name(graph, 0);
        request.outputs = &only;
        request.output_count = 1;
    }
    request.graph = graph;
    ok = ok && render(&request, &image, &error) &&
         render_display(&image, (render_view_choice){0},
                        &(render_bytes){image.width, image.height, 3, *canvas->pixels}, &error);
    render_image_release(&image);
    brine_graph_destroy(graph);
    lua_settop(lua, result);
    return ok ? 1 : brine_raise(lua, &error);
}
