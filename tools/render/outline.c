/* Rays step as far as a surface seems to be, and so would jump over a splash that shows only from
 * close by. The channel `outline` is a true distance to that, and shortens their steps. */
#include "tools/render/element.h"

/* NULL after a failure, here or among its inputs. */
static const brine_node *add_node(brine_graph *graph, const char *type,
                                  const brine_value *arguments, size_t count, brine_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!graph || (arguments[i].type == BRINE_VALUE_NODE && !arguments[i].node))
            return NULL;
    return brine_graph_add_node(graph, type, NULL, arguments, count, error);
}

#define NODE(type, ...)                                                                            \
    add_node(graph, type, (const brine_value[]){__VA_ARGS__},                                      \
             sizeof((const brine_value[]){__VA_ARGS__}) / sizeof(brine_value), error)
#define NUMBER(value)                                                                              \
    { NULL, BRINE_VALUE_NUMBER, .number = (value) }

/* Kept a voxel above 0, the outline moves no surface. Parts that have none give 0 for it. */
static const brine_node *add_guard(brine_graph *graph, const brine_node *surface, double voxel,
                                   brine_error *error) {
    const brine_node *outline =
        NODE("channel", {.node = surface}, {"name", BRINE_VALUE_TEXT, .text = "outline"});
    const brine_node *raised =
        NODE("add", {.node = NODE("max", {.node = outline}, NUMBER(0))}, NUMBER(voxel));
    const brine_node *bound =
        NODE("select", {.node = NODE("abs", {.node = outline})}, {.node = raised}, NUMBER(1e9));
    return NODE("min", {.node = surface}, {.node = bound});
}

/* The size of the outline's voxels; infinite if it has none. */
static bool find_outline(const render_element *element, const render_request *request,
                         double *voxel, brine_error *error) {
    render_view view = {0};
    brine_range range = {.feature_size = INFINITY};
    bool ok = render_channel_load(&view, element, "outline", BRINE_FLOAT, request, error) &&
              (!view.samplers ||
               brine_range_over(*view.samplers, 0,
                                &(brine_region){brine_snapshot_defaults().region}, &range, error));
    render_view_release(&view);
    *voxel = range.feature_size;
    return ok;
}

bool render_guard_shape(render_element *element, const render_request *request,
                        brine_error *error) {
    const brine_node *surface = brine_graph_output(request->graph, element->name, NULL);
    double voxel = INFINITY;
    if (surface && !find_outline(element, request, &voxel, error))
        return false;
    if (isinf(voxel))
        return true;
    render_view *shape = &element->views[RENDER_SHAPE];
    render_view_release(shape);
    *shape = (render_view){0};
    brine_graph *graph = element->guarded = brine_graph_create_like(request->graph, error);
    const brine_node *guarded = add_guard(graph, surface, voxel, error);
    return guarded && brine_graph_set_output(graph, element->name, guarded, error) &&
           render_view_load(shape, request, graph,
                            (brine_request){element->name, .true_distance = true}, error);
}
