#include "tools/render/scene.h"

#include "tools/render/settings.h"
#include "tools/render/voxelize.h"
#include <stdlib.h>

/* ---- Loading ---- */

static bool add_element(render_scene *scene, const render_request *request, const char *output,
                        brine_error *error) {
    if (scene->element_count == RENDER_MAX_ELEMENTS)
        return render_fail(error, "at most %d outputs can be rendered together",
                           RENDER_MAX_ELEMENTS);
    return render_element_load(&scene->elements[scene->element_count++], request, output, error);
}

/* Curves are data for other nodes. If nothing else can be seen, the first output is a surface. */
static bool add_drawable_outputs(render_scene *scene, const render_request *request,
                                 brine_error *error) {
    const char *first = NULL;
    for (size_t i = 0; i < brine_graph_output_count(request->graph); i++) {
        const char *output = brine_graph_output_name(request->graph, i);
        bool is_drawable = false;
        if (render_is_hidden(request->graph, output))
            continue;
        if (!render_is_drawable(request->graph, output, &is_drawable, error))
            return false;
        if (!is_drawable && render_is_damp(request->graph, output)) {
            if (scene->damp_output)
                return render_fail(
                    error, "both '%s' and '%s' tell how damp things are: join them with b.max",
                    scene->damp_output, output);
            scene->damp_output = output;
            continue;
        }
        first = first ? first : output;
        if (!is_drawable && strcmp(output, "surface") != 0 &&
            !render_has_kind(request->graph, output))
            continue;
        if (!add_element(scene, request, output, error))
            return false;
        render_element *added = &scene->elements[scene->element_count - 1];
        if (added->geometry && brine_geometry_layout(added->geometry).curve_count)
            render_element_release(&scene->elements[--scene->element_count]);
    }
    if (!first && scene->damp_output)
        return render_fail(error, "'%s' wets solids, but the graph shows none", scene->damp_output);
    if (!first)
        return render_fail(error, "'materials' hides every output");
    return scene->element_count || add_element(scene, request, first, error);
}

static bool is_endless(const brine_box *box) {
    return box->high[0] - box->low[0] + box->high[2] - box->low[2] == INFINITY;
}

static brine_box hull(brine_box a, brine_box b) {
    for (int axis = 0; axis < 3; axis++) {
        a.low[axis] = smaller(a.low[axis], b.low[axis]);
        a.high[axis] = larger(a.high[axis], b.high[axis]);
    }
    return a;
}

/* Around the elements that end, or else the first that does not. */
static bool find_subject(const render_scene *scene, brine_box *subject, brine_error *error) {
    bool found = false;
    for (int i = 0; i < scene->element_count; i++) {
        brine_box own;
        if (!render_element_bounds(&scene->elements[i], &own, error))
            return false;
        if (own.low[0] > own.high[0] || (found && is_endless(&own)))
            continue;
        *subject = !found || is_endless(subject) ? own : hull(*subject, own);
        found = true;
    }
    return true;
}

bool render_scene_load(render_scene *scene, const render_request *request, brine_error *error) {
    for (size_t i = 0; i < request->output_count; i++)
        if (!add_element(scene, request, request->outputs[i], error))
            return false;
    brine_box subject = {{-1, -1, -1}, {1, 1, 1}};
    if ((!request->output_count && !add_drawable_outputs(scene, request, error)) ||
        (brine_graph_camera_frames(request->graph) && !find_subject(scene, &subject, error)))
        return false;
    scene->has_sky = render_setting(request, "sky", "visible") != 0;
    for (int i = 0; i < scene->element_count; i++) {
        scene->has_catchers |= scene->elements[i].material.catches_shadows;
        scene->has_sky &= !scene->has_catchers && !scene->elements[i].material.is_holdout;
    }
    scene->width = request->width;
    scene->height = request->height;
    scene->shutter = render_shutter(request);
    return render_camera_load(request, &subject, &scene->camera, &scene->sweep, error);
}

void render_scene_release(render_scene *scene) {
    for (int i = 0; i < scene->element_count; i++)
        render_element_release(&scene->elements[i]);
    render_sky_release(&scene->sky);
    free(scene->caustics.slices);
    render_photon_map_release(&scene->photons);
    render_view_release(&scene->damp);
}

/* ---- Lighting ---- */

/* Sets how far the eye is below the surface, or else -1. The slope is tried at a few places, in
 * case one happens to be steep. */
static bool survey_surface(const render_scene *scene, render_element *element, double *depth,
                           brine_error *error) {
    vec3 eye = scene->camera.eye;
    float value = 0, slope[3];
    for (int step = 3; step >= 0; step--) {
        vec3 p = add_scaled(eye, scene->camera.forward, step * 0.4);
        if (!brine_sample_one(*element->views[RENDER_SHADING].samplers, (double[]){p.x, p.y, p.z},
                              0, (brine_result[3]){{&value, slope}}, error))
            return false;
        element->is_distance |= length_of(vec3_of_floats(slope)) < 1.5;
    }
    brine_ray up = {
        {eye.x, eye.y, eye.z}, {0, 1, 0}, 1e4, 0.01F, .time_offset = (float)scene->shutter.low};
    *depth = -1;
    return value >= 0 ||
           brine_raycast(*element->views[RENDER_SHAPE].samplers, 0, &up, 1, depth, error);
}

static bool allow_beams(const render_scene *scene, render_element *element, brine_error *error) {
    brine_sampler **velocity = element->views[RENDER_VELOCITY].samplers;
    brine_box motion = {{0}};
    if (velocity && !brine_motion_over(*velocity, 0,
                                       &(brine_region){brine_snapshot_defaults().region, {0, 1e9}},
                                       &motion, error))
        return false;
    for (int axis = 0; axis < 3; axis++)
        element->motion = larger(element->motion, larger(motion.high[axis], -motion.low[axis]));
    if (!element->is_distance || !(element->motion < 1e3))
        return true;
    element->starts = calloc((size_t)scene->width * (size_t)scene->height, sizeof(float));
    return element->starts || render_fail_memory(error);
}

static bool survey_geometry(const render_scene *scene, render_element *element,
                            const render_request *request, double *depth, brine_error *error) {
    render_primitives_plan plan = {
        request->context,      element->geometry,        scene->camera.eye,
        scene->shutter,        element->material.radius, element->spheres,
        element->sphere_count, element->looks,           &element->material};
    if (!(element->spheres ? element->sphere_count
                           : brine_geometry_layout(element->geometry).point_count))
        return true;
    if (!(element->primitives = render_primitives_create(&plan, error)))
        return false;
    render_contact above;
    render_line up = {scene->camera.eye, {0, 1, 0}, INFINITY};
    if (element->form == RENDER_MESH && render_primitives_hit(element->primitives, &up, &above) &&
        above.face_normal.y > 0)
        *depth = above.distance;
    return true;
}

static bool prepare_element(render_scene *scene, int index, const render_request *request,
                            brine_error *error) {
    render_element *element = &scene->elements[index];
    render_kind kind = element->material.kind;
    render_set own = (render_set)1 << index;
    double depth = -1;
    element->water = render_water_of(&element->material, &scene->sky);
    if (element->geometry && !survey_geometry(scene, element, request, &depth, error))
        return false;
    if (element->form == RENDER_SURFACE &&
        !(survey_surface(scene, element, &depth, error) && allow_beams(scene, element, error)))
        return false;
    bool has_inside = element->form == RENDER_SURFACE || element->form == RENDER_MESH;
    bool is_matt = kind == RENDER_SOLID || element->material.diffuse > 0;
    scene->shadow_casters |= (has_inside ? is_matt : element->primitives != NULL) ? own : 0;
    if (!has_inside)
        return true;
    scene->liquids |= render_is_liquid(kind) ? own : 0;
    scene->gases |= render_is_gas(kind) ? own : 0;
    scene->foams |= kind == RENDER_FOAM ? own : 0;
    scene->glasses |= kind == RENDER_GLASS ? own : 0;
    scene->ices |= kind == RENDER_ICE ? own : 0;
    scene->around_eye |= depth >= 0 ? own : 0;
    if (render_is_liquid(kind))
        scene->eye_depth = larger(scene->eye_depth, isfinite(depth) ? depth : 0);
    return true;
}

/* Caustics show from under water, and on solids. They are traced around the water that the middle
 * of the picture shows. */
static bool add_caustics(render_scene *scene, const render_request *request, brine_error *error) {
    const render_element *water = NULL;
    bool shows = scene->around_eye & scene->liquids;
    for (const render_element *element = scene->elements + scene->element_count;
         element-- > scene->elements;) {
        shows |= element->material.kind == RENDER_SOLID;
        if (element->form == RENDER_SURFACE && element->material.kind == RENDER_WATER)
            water = element;
    }
    if (!shows || !water || strongest(water->water.sunlight) == 0)
        return true;
    vec3 middle =
        add_scaled(scene->camera.eye, scene->camera.forward, smaller(scene->camera.focus, 10));
    brine_ray down = {{middle.x, middle.y + 100, middle.z},
                      {0, -1, 0},
                      200,
                      0.1F,
                      .time_offset = (float)scene->shutter.low};
    double fall = 0;
    if (!brine_raycast(*water->views[RENDER_SHAPE].samplers, 0, &down, 1, &fall, error))
        return false;
    if (!isfinite(fall))
        return true;
    middle = add_scaled(middle, water->water.sun, larger(100 - fall, 0) / water->water.sun.y);
    middle.y = down.origin[1] - fall;
    return render_caustics_trace(&scene->caustics, request, water, scene->sky.sun, middle,
                                 scene->around_eye & scene->liquids, error);
}

static bool find_refractors(render_scene *scene, brine_error *error) {
    bool is_needed = scene->is_flipbook;
    for (int i = 0; i < scene->element_count; i++)
        is_needed |= scene->elements[i].material.kind == RENDER_SOLID;
    render_set clear =
        is_needed ? (scene->liquids | scene->glasses | scene->ices) & ~scene->shadow_casters : 0;
    for (; clear; clear &= clear - 1) {
        brine_box own;
        if (!render_element_bounds(&scene->elements[__builtin_ctzll(clear)], &own, error))
            return false;
        if (own.low[0] > own.high[0] || is_endless(&own) || isinf(own.high[1] - own.low[1]))
            continue;
        scene->refractor_bounds = scene->refractors ? hull(scene->refractor_bounds, own) : own;
        scene->refractors |= clear & -clear;
    }
    return true;
}

bool render_scene_light(render_scene *scene, const render_request *request, brine_error *error) {
    scene->is_flipbook = request->flipbook;
    if (!render_sky_start(&scene->sky, request, error) || !render_voxelize(scene, request, error))
        return false;
    /* A glint that was left whole would make a hard square; but with more samples it is rarer. */
    scene->brightest = (float)larger(40, request->samples / 2.0) *
                       luminance(scene->sky.skylight + scene->sky.sunlight / 12);
    for (int i = 0; i < scene->element_count; i++)
        if (!prepare_element(scene, i, request, error))
            return false;

    return (!scene->damp_output ||
            render_view_load(&scene->damp, request, request->graph,
                             &(brine_request){scene->damp_output}, 1, error)) &&
           find_refractors(scene, error) &&
           (scene->is_flipbook || add_caustics(scene, request, error));
}
