/* The fields that the renderer makes from a surface's channels, in a graph of their own. */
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

#define CHANNEL(of, name)                                                                          \
    NODE("channel", {.node = (of)}, {"name", BRINE_VALUE_TEXT, .text = (name)})

/* It starts with the request's outputs. */
static brine_graph *graph_of(render_element *element, const render_request *request,
                             brine_error *error) {
    if (element->derived)
        return element->derived;
    bool ok = (element->derived = brine_graph_create_like(request->graph, error));
    for (size_t i = 0; ok && i < brine_graph_output_count(request->graph); i++) {
        const char *name = brine_graph_output_name(request->graph, i);
        ok = brine_graph_set_output(element->derived, name,
                                    brine_graph_output(request->graph, name, error), error);
    }
    return ok ? element->derived : NULL;
}

/* ---- Lace ---- */

static const brine_node *add_displacement(brine_graph *graph, const render_element *element,
                                          const brine_node *surface, brine_error *error) {
    return element->has_displacement ? CHANNEL(surface, "displacement")
                                     : NODE("vector", NUMBER(0), NUMBER(0), NUMBER(0));
}

const brine_node *render_add_lace(brine_graph *graph, const render_element *element,
                                  brine_error *error) {
    const brine_node *surface = brine_graph_resolve(graph, element->name, error);
    return NODE("lace",
                {.node = NODE("multiply", {.node = CHANNEL(surface, "whitecaps")},
                              NUMBER(element->material.whitecaps))},
                {.node = add_displacement(graph, element, surface, error)});
}

bool render_load_lace(render_element *element, const render_request *request, brine_error *error) {
    const brine_request fields[] = {{"lace"}, {"displacement"}};
    render_view probe = {0};
    bool ok = render_channel_load(&probe, element, "displacement", BRINE_VEC3, request, error);
    element->has_displacement = probe.samplers;
    render_view_release(&probe);
    brine_graph *graph = ok ? graph_of(element, request, error) : NULL;
    const brine_node *lace = graph ? render_add_lace(graph, element, error) : NULL;
    const brine_node *displacement =
        lace ? add_displacement(graph, element, brine_graph_resolve(graph, element->name, error),
                                error)
             : NULL;
    return displacement && brine_graph_set_output(graph, fields[0].output, lace, error) &&
           brine_graph_set_output(graph, fields[1].output, displacement, error) &&
           render_view_load(&element->views[RENDER_LACE], request, graph, fields, 2, error);
}

/* ---- Outlines. Rays step as far as a surface seems to be, and so would jump over a splash that
 * shows only from close by. The channel `outline` is a true distance to that, and shortens their
 * steps. ---- */

/* Kept a voxel above 0, the outline moves no surface. Parts that have none give 0 for it. */
static const brine_node *add_guard(brine_graph *graph, const brine_node *surface, double voxel,
                                   brine_error *error) {
    const brine_node *outline = CHANNEL(surface, "outline");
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
    brine_graph *graph = graph_of(element, request, error);
    const brine_node *guarded = add_guard(graph, surface, voxel, error);
    return guarded && brine_graph_set_output(graph, element->name, guarded, error) &&
           render_view_load(shape, request, graph,
                            &(brine_request){element->name, .true_distance = true}, 1, error);
}
