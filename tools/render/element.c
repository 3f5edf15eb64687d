#include "tools/render/element.h"

#include "tools/render/camera.h"
#include <stdio.h>
#include <stdlib.h>

bool render_is_drawable(const brine_graph *graph, const char *output, bool *is_drawable,
                        brine_error *error) {
    brine_program *program = brine_program_compile(graph, &(brine_request){output}, 1, error);
    if (!program)
        return false;
    brine_kind kind = brine_program_kind(program, 0);
    *is_drawable = kind == BRINE_GEOMETRY ||
                   (kind == BRINE_FLOAT && brine_program_role(program, 0) != BRINE_SCALAR);
    brine_program_destroy(program);
    return true;
}

/* Of a view that has its program. */
static bool load_view(render_view *view, const render_request *request, brine_error *error) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = request->time;
    options.shutter = render_shutter(request);
    if (!(view->snapshot = brine_snapshot_create(view->program, &options, error)))
        return false;
    if (brine_program_kind(view->program, 0) == BRINE_GEOMETRY)
        return true;
    int count = brine_context_threads(request->context);
    if (!(view->samplers = calloc((size_t)count + 1, sizeof(brine_sampler *))))
        return render_fail_memory(error);
    for (int worker = 0; worker < count; worker++)
        if (!(view->samplers[worker] = brine_sampler_create(view->snapshot, error)))
            return false;
    return true;
}

bool render_view_load(render_view *view, const render_request *request, const brine_graph *graph,
                      const brine_request *fields, size_t count, brine_error *error) {
    return (view->program = brine_program_compile(graph, fields, count, error)) &&
           (brine_program_kind(view->program, 0) == BRINE_FLOAT ||
            render_fail(error, "the output '%s' must be a float field", fields->output)) &&
           load_view(view, request, error);
}

void render_view_release(render_view *view) {
    for (brine_sampler **sampler = view->samplers; sampler && *sampler; sampler++)
        brine_sampler_destroy(*sampler);
    free(view->samplers);
    for (int i = 0; i < RENDER_MAX_FIELDS; i++) {
        free(view->foreseen[i].values);
        free(view->foreseen[i].gradients);
    }
    brine_snapshot_destroy(view->snapshot);
    brine_program_destroy(view->program);
}

typedef struct channel_name {
    char text[1100];
} channel_name;

static channel_name channel_of(const render_element *element, const char *channel) {
    channel_name name;
    snprintf(name.text, sizeof name.text, "%s.%s", element->name, channel);
    return name;
}

static bool check_kind(const render_view *view, size_t output, brine_kind kind, const char *name,
                       brine_error *error) {
    return !brine_program_has(view->program, output) ||
           brine_program_kind(view->program, output) == kind ||
           render_fail(error, "the channel '%s' must be %s", name,
                       kind == BRINE_VEC3 ? "a vector" : "a number");
}

bool render_channel_load(render_view *view, const render_element *element, const char *channel,
                         brine_kind kind, const render_request *request, brine_error *error) {
    channel_name name = channel_of(element, channel);
    view->program = brine_program_compile(request->graph,
                                          &(brine_request){name.text, .optional = true}, 1, error);
    return view->program && check_kind(view, 0, kind, name.text, error) &&
           (!brine_program_has(view->program, 0) || load_view(view, request, error));
}

static bool load_channel(render_element *element, render_aspect aspect, const char *channel,
                         const render_request *request, brine_error *error) {
    return render_channel_load(&element->views[aspect], element, channel,
                               aspect == RENDER_WHITECAPS ? BRINE_FLOAT : BRINE_VEC3, request,
                               error);
}

static bool load_shading(render_element *element, const render_request *request,
                         brine_error *error) {
    render_view *view = &element->views[RENDER_SHADING];
    channel_name roughness = channel_of(element, "roughness"), color = channel_of(element, "color");
    const brine_request requests[] = {{element->name, .gradient = true, .true_distance = true},
                                      {roughness.text, .optional = true},
                                      {color.text, .optional = true}};
    return (view->program = brine_program_compile(request->graph, requests, 3, error)) &&
           check_kind(view, 1, BRINE_FLOAT, roughness.text, error) &&
           check_kind(view, 2, BRINE_VEC3, color.text, error) && load_view(view, request, error);
}

/* A mask that was meant as fog is the usual cause. */
static bool check_inside(const render_element *element, brine_error *error) {
    const render_view *shape = &element->views[RENDER_SHAPE];
    brine_range range;
    if (!brine_range_over(*shape->samplers, 0, &(brine_region){brine_snapshot_defaults().region},
                          &range, error))
        return false;
    return brine_program_role(shape->program, 0) == BRINE_SURFACE ||
           range.value[0].low < -1e-4 * smaller(range.value[0].high, 1e3) ||
           render_fail(
               error,
               "the output '%s' is never negative, so it is no surface; for fog, use as_density()",
               element->name);
}

static bool load_surface(render_element *element, const render_request *request,
                         brine_error *error) {
    brine_interval shutter = render_shutter(request);
    return check_inside(element, error) && load_shading(element, request, error) &&
           (element->material.whitecaps == 0 ||
            load_channel(element, RENDER_WHITECAPS, "whitecaps", request, error)) &&
           (!element->views[RENDER_WHITECAPS].samplers ||
            render_load_lace(element, request, error)) &&
           (!(request->layers || shutter.high > shutter.low) ||
            load_channel(element, RENDER_VELOCITY, "velocity", request, error));
}

/* A fog of particles is the share of space that they fill, and its channel tells what that stops.
 */
static bool load_extinction(render_element *element, const render_request *request,
                            brine_error *error) {
    render_material *material = &element->material;
    if (material->density != 1 ||
        !(material->kind == RENDER_AERATION || render_is_liquid(material->kind)))
        return true;
    render_view view = {0};
    float extinction = 1;
    bool ok = render_channel_load(&view, element, "extinction", BRINE_FLOAT, request, error) &&
              (!view.samplers || brine_sample_one(*view.samplers, (double[3]){0}, 0,
                                                  &(brine_result){&extinction}, error));
    material->density = extinction;
    render_view_release(&view);
    return ok;
}

/* The script's own colour or texture takes the place of the file's materials. */
static bool load_looks(render_element *element, const render_request *request, brine_error *error) {
    const render_material *material = &element->material;
    const brine_geometry *mesh = element->form == RENDER_MESH ? element->geometry : NULL;
    if (mesh && brine_geometry_layout(mesh).prototype)
        mesh = brine_geometry_layout(mesh).prototype;
    if (element->geometry && !brine_geometry_layout(element->geometry).point_count)
        return true;
    if (material->texture && !(mesh && brine_geometry_layout(mesh).uvs))
        return render_fail(error, "the output '%s' has a 'texture', but is not a mesh with UVs",
                           element->name);
    return !mesh ||
           (!material->texture && (material->has_color || material->kind != RENDER_SOLID)) ||
           (element->looks = brine_looks_read(request->context, mesh, material->texture, error));
}

/* A float field that is not a density is taken for a surface. */
static bool compile_shape(render_element *element, const brine_graph *graph, brine_error *error) {
    brine_program **program = &element->views[RENDER_SHAPE].program;
    brine_request request = {element->name, .instances = true};
    if (!(*program = brine_program_compile(graph, &request, 1, error)))
        return false;
    if (brine_program_kind(*program, 0) == BRINE_VEC3)
        return render_fail(error, "the output '%s' is a vec3 field, which cannot be rendered",
                           element->name);
    element->form = brine_program_kind(*program, 0) == BRINE_GEOMETRY  ? RENDER_POINTS
                    : brine_program_role(*program, 0) == BRINE_DENSITY ? RENDER_DENSITY
                                                                       : RENDER_SURFACE;
    if (element->form != RENDER_SURFACE)
        return true;
    brine_program_destroy(*program);
    request.true_distance = true;
    return (*program = brine_program_compile(graph, &request, 1, error));
}

bool render_element_load(render_element *element, const render_request *request, const char *output,
                         brine_error *error) {
    *element = (render_element){output};
    render_view *shape = &element->views[RENDER_SHAPE];
    if (!compile_shape(element, request->graph, error) || !load_view(shape, request, error))
        return false;
    if (element->form == RENDER_POINTS) {
        element->geometry = brine_snapshot_geometry(shape->snapshot, 0, error);
        brine_layout layout = brine_geometry_layout(element->geometry);
        element->form = layout.face_count || layout.prototype ? RENDER_MESH : RENDER_POINTS;
    }
    element->material =
        render_material_of(request->graph, output, element->form,
                           element->form == RENDER_POINTS ? element->geometry : NULL);
    if (request->breakdown)
        render_material_break_down(&element->material);
    return load_looks(element, request, error) &&
           (element->form != RENDER_DENSITY || load_extinction(element, request, error)) &&
           (element->form != RENDER_SURFACE ||
            (load_surface(element, request, error) && render_guard_shape(element, request, error)));
}

bool render_element_bounds(const render_element *element, brine_box *bounds, brine_error *error) {
    if (!element->geometry)
        return brine_bounds(*element->views[RENDER_SHAPE].samplers, 0, 0, bounds, error);
    *bounds = (brine_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    bool has_radius = brine_geometry_components(element->geometry, "radius") == 1;
    for (size_t i = 0; i < brine_geometry_layout(element->geometry).point_count; i++) {
        double position[3], radius = element->form == RENDER_POINTS ? element->material.radius : 0;
        brine_geometry_read(element->geometry, "position", i, 1, BRINE_DOUBLE, position, 0, NULL);
        if (has_radius)
            brine_geometry_read(element->geometry, "radius", i, 1, BRINE_DOUBLE, &radius, 0, NULL);
        for (int axis = 0; axis < 3; axis++) {
            bounds->low[axis] = smaller(bounds->low[axis], position[axis] - radius);
            bounds->high[axis] = larger(bounds->high[axis], position[axis] + radius);
        }
    }
    return true;
}

void render_element_release(render_element *element) {
    free(element->starts);
    free(element->first_hits);
    free(element->spheres);
    brine_looks_destroy(element->looks);
    render_octree_release(&element->cloud.tree);
    render_primitives_destroy(element->primitives);
    for (render_view *view = element->views; view < element->views + RENDER_ASPECTS; view++)
        render_view_release(view);
    brine_graph_destroy(element->derived);
}
