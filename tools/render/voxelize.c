#include "tools/render/voxelize.h"

#include <stdatomic.h>

#define OFFSTAGE 0.02    /* detail that is lost for each metre outside the view */
#define THIN_WALL 0.15F  /* the share of the light that meets a bubble in the air, and is turned */
#define LEAST_DEPTH 0.1F /* across a node, for paths to scatter there often */

double render_footprint(const render_scene *scene, vec3 position, double radius) {
    const render_camera *camera = &scene->camera;
    vec3 offset = subtract(position, camera->eye);
    double ahead = dot(offset, camera->forward), pixel = camera->pixel_angle * ahead;
    double x = dot(offset, camera->right) + pixel * (camera->middle[0] - scene->width / 2.0);
    double y = dot(offset, camera->up) - pixel * (camera->middle[1] - scene->height / 2.0);
    double outside =
        larger(fabs(x) - pixel * scene->width / 2, fabs(y) - pixel * scene->height / 2);
    double distance = larger(length_of(offset) - radius, 0.01 * camera->focus);
    return camera->pixel_angle * distance * (scene->is_flipbook ? 2 : 1) +
           OFFSTAGE *
               larger(outside - 2 * radius - distance * RENDER_CAMERA_SPANS * scene->sweep.swing,
                      0);
}

size_t render_cloud_budget(const render_scene *scene) {
    return 20000 + (size_t)scene->width * (size_t)scene->height / 8;
}

static vec3 subject_at(const render_scene *scene, int moment) {
    const render_camera *camera = &scene->sweep.moments[moment];
    return add_scaled(camera->eye, camera->forward, scene->camera.focus);
}

static vec3 drift_of(const render_scene *scene) {
    double duration = scene->shutter.high - scene->shutter.low;
    return scale(subtract(subject_at(scene, RENDER_CAMERA_SPANS), subject_at(scene, 0)),
                 duration > 0 ? 1 / duration : 0);
}

static void set_optics(render_element *element, bool is_submerged) {
    const render_material *material = &element->material;
    render_cloud *cloud = &element->cloud;
    render_phase *phase = &cloud->phases[is_submerged];
    bool is_points = element->form == RENDER_POINTS;
    bool is_wall = !is_submerged && render_is_gas(material->kind);
    cloud->strengths[is_submerged] = !render_is_present(element, is_submerged) ? 0
                                     : is_points && is_wall                    ? THIN_WALL
                                                                               : 1;
    cloud->albedo = render_cloud_albedo(element);
    if (!isnan(material->anisotropy))
        render_phase_of_anisotropy(phase, material->anisotropy);
    else if (is_wall)
        render_phase_of_anisotropy(phase, 0.4);
    else
        render_phase_of_spheres(phase, is_submerged ? material->ior : 1 / material->ior,
                                material->diffuse);
}

typedef struct voxelizing {
    render_scene *scene;
    render_octree *tree; /* whose clearances are being found */
    atomic_bool is_short_of_memory;
} voxelizing;

static void splat(void *user, size_t index, int worker) {
    voxelizing *job = user;
    render_element *element = &job->scene->elements[index];
    if (element->form == RENDER_POINTS && !render_splat_points(job->scene, element))
        job->is_short_of_memory = true;
}

/* Where a surface cannot be sampled, the clearances stay unknown. */
static void find_clearances(void *user, size_t index, int worker) {
    const voxelizing *job = user;
    const render_scene *scene = job->scene;
    render_node *node = &job->tree->nodes[index];
    double size = render_octree_node_size(job->tree, node->level), peak = 0;
    for (int octant = 0; octant < 8; octant++)
        peak = larger(peak, node->peaks[octant]);
    if (peak * size < LEAST_DEPTH)
        return;
    double x[RENDER_CLEARANCES], y[RENDER_CLEARANCES], z[RENDER_CLEARANCES];
    float widths[RENDER_CLEARANCES], times[RENDER_CLEARANCES], nearest[RENDER_CLEARANCES];
    for (int i = 0; i < RENDER_CLEARANCES; i++) {
        const int steps[] = {i / 9, i / 3 % 3, i % 3};
        times[i] = (float)(scene->shutter.low + scene->shutter.high) / 2;
        vec3 place = render_octree_position(job->tree, node,
                                            (vec3){steps[0] / 2.0, steps[1] / 2.0, steps[2] / 2.0});
        place = add_scaled(place, scene->drift, times[i]);
        x[i] = place.x;
        y[i] = place.y;
        z[i] = place.z;
        widths[i] = (float)size / RENDER_BRICK;
        nearest[i] = RENDER_CLOUD_REACH;
    }
    for (const render_element *element = scene->elements;
         element < scene->elements + scene->element_count; element++) {
        float values[RENDER_CLEARANCES];
        if (element->form != RENDER_SURFACE)
            continue;
        if (!brine_sample(element->views[RENDER_SHAPE].samplers[worker],
                          &(brine_batch){RENDER_CLEARANCES, x, y, z, widths, times},
                          &(brine_result){values}, NULL))
            return;
        for (int i = 0; i < RENDER_CLEARANCES; i++)
            nearest[i] =
                copysignf(fminf(fabsf(nearest[i]), fabsf(values[i])), nearest[i] * values[i]);
    }
    memcpy(node->clearances, nearest, sizeof nearest);
}

bool render_voxelize(render_scene *scene, const render_request *request, brine_error *error) {
    voxelizing job = {scene};
    scene->drift = drift_of(scene);
    brine_parallel_for(request->context, (size_t)scene->element_count, splat, &job);
    if (job.is_short_of_memory)
        return render_fail_memory(error);
    for (int index = 0; index < scene->element_count; index++) {
        render_element *element = &scene->elements[index];
        if (element->form == RENDER_DENSITY &&
            !render_resample_density(scene, element, request->context, error))
            return false;
        job.tree = &element->cloud.tree;
        if (job.tree->count || element->form == RENDER_POINTS) {
            set_optics(element, false);
            set_optics(element, true);
        }
        if (!request->flipbook)
            brine_parallel_for(request->context, job.tree->count, find_clearances, &job);
        scene->clouds |= (render_set)(job.tree->count > 0) << index;
    }
    return true;
}
