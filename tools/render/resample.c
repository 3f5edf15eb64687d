/* A density as a cloud. The octree grows in rounds, where its voxels are furthest from fine enough,
 * so a budget that runs out blurs all of the picture alike. Only then are the leaves sampled. */
#include "tools/render/voxelize.h"

#include <stdatomic.h>
#include <stdlib.h>

#define UNSEEN 1e-4 /* an optical depth */

enum {
    MOMENTS = 3 /* of an open shutter, at each corner */
};

typedef struct resampling {
    const render_scene *scene;
    const render_element *element;
    render_octree *tree;
    size_t first; /* of the nodes that are yet to be judged */
    /* By node: its voxel over that which it should have; 0 once it is split, or if it is empty. */
    float *excesses;
    atomic_flag has_failed;
    brine_error *error;
} resampling;

static void fail(resampling *job, const brine_error *error) {
    if (!atomic_flag_test_and_set(&job->has_failed))
        *job->error = *error;
}

/* How far the clouds' frame moves. */
static double travel_of(const render_scene *scene) {
    return length_of(scene->drift) * larger(fabs(scene->shutter.low), fabs(scene->shutter.high));
}

/* The voxel that holds what the field does within a range. */
static double detail_of(const brine_range *range) {
    return smaller(0.35 * (range->value[0].high - range->value[0].low) / range->lipschitz,
                   range->feature_size);
}

static void judge(void *user, size_t offset, int worker) {
    resampling *job = user;
    const render_node *node = &job->tree->nodes[job->first + offset];
    double size = render_octree_node_size(job->tree, node->level),
           half = size / 2 + travel_of(job->scene);
    vec3 middle = render_octree_position(job->tree, node, (vec3){0.5, 0.5, 0.5});
    brine_region region = {{{middle.x - half, middle.y - half, middle.z - half},
                            {middle.x + half, middle.y + half, middle.z + half}}};
    brine_range range = {0};
    brine_error error;
    if (!brine_range_over(job->element->views[RENDER_SHAPE].samplers[worker], 0, &region, &range,
                          &error))
        fail(job, &error);
    double density = job->element->material.density, high = density * range.value[0].high;
    double change = high - density * larger(range.value[0].low, 0);
    double wanted =
        larger(1.4 * render_footprint(job->scene, middle, 0.87 * size), detail_of(&range));
    bool is_even = change * size < UNSEEN || node->level == RENDER_DEEPEST;
    job->excesses[job->first + offset] = !(high > 0) ? 0
                                         : is_even   ? 1
                                                     : (float)(size / RENDER_BRICK / wanted);
}

/* Leaves the tree as it is if there is no need or no room. False if memory runs out. */
static bool split_coarsest(resampling *job) {
    size_t count = job->first = job->tree->count, chosen = 0;
    float least = 1;
    for (size_t i = 0; i < count; i++)
        least = fmaxf(least, job->excesses[i] / 2);
    for (size_t i = 0; i < count; i++)
        chosen += job->excesses[i] > least;
    if (count + 8 * chosen > 2 * render_cloud_budget(job->scene))
        return true;
    for (size_t i = 0; i < count; i++) {
        for (int octant = 0; job->excesses[i] > least && octant < 8; octant++)
            if (!render_octree_add_child(job->tree, i, octant))
                return false;
        job->excesses[i] *= job->tree->nodes[i].is_leaf ? 1 : 0;
    }
    return true;
}

static void sample_leaf(void *user, size_t index, int worker) {
    resampling *job = user;
    render_node *node = &job->tree->nodes[index];
    brine_interval shutter = job->scene->shutter;
    brine_error error;
    if (job->excesses[index] == 0)
        return;
    bool ok =
        (node->values = calloc(RENDER_BRICK_VALUES, sizeof(float))) || render_fail_memory(&error);
    double x[RENDER_BRICK_VALUES], y[RENDER_BRICK_VALUES], z[RENDER_BRICK_VALUES];
    float widths[RENDER_BRICK_VALUES], times[RENDER_BRICK_VALUES], values[RENDER_BRICK_VALUES];
    double voxel = render_octree_node_size(job->tree, node->level) / RENDER_BRICK;
    int moments = shutter.high > shutter.low ? MOMENTS : 1;
    for (int moment = 0; ok && moment < moments; moment++) {
        double time = shutter.low + (shutter.high - shutter.low) * (moment + 0.5) / moments;
        vec3 corner =
            add_scaled(render_octree_position(job->tree, node, (vec3){0}), job->scene->drift, time);
        for (int i = 0; i < RENDER_BRICK_VALUES; i++) {
            int row = i / RENDER_CORNERS, slab = row / RENDER_CORNERS;
            x[i] = corner.x + voxel * slab;
            y[i] = corner.y + voxel * (row % RENDER_CORNERS);
            z[i] = corner.z + voxel * (i % RENDER_CORNERS);
            widths[i] = (float)voxel / 2;
            times[i] = (float)time;
        }
        ok = brine_sample(job->element->views[RENDER_SHAPE].samplers[worker],
                          &(brine_batch){RENDER_BRICK_VALUES, x, y, z, widths, times},
                          &(brine_result){values}, &error);
        for (int i = 0; ok && i < RENDER_BRICK_VALUES; i++)
            node->values[i] += (float)smaller(
                larger(values[i], 0) * job->element->material.density / moments, 1e12);
    }
    if (!ok)
        fail(job, &error);
}

/* False if there is nothing within the camera's reach. */
static bool confine(const render_scene *scene, brine_box *bounds) {
    const double eye[] = {scene->camera.eye.x, scene->camera.eye.y, scene->camera.eye.z};
    bool has_any = true;
    for (int axis = 0; axis < 3; axis++) {
        double margin = travel_of(scene) +
                        0.05 * smaller(bounds->high[axis] - bounds->low[axis], RENDER_CLOUD_REACH);
        bounds->low[axis] = larger(bounds->low[axis] - margin, eye[axis] - RENDER_CLOUD_REACH);
        bounds->high[axis] = smaller(bounds->high[axis] + margin, eye[axis] + RENDER_CLOUD_REACH);
        has_any &= bounds->low[axis] < bounds->high[axis];
    }
    return has_any;
}

bool render_resample_density(const render_scene *scene, render_element *element,
                             brine_context *context, brine_error *error) {
    brine_box bounds;
    if (!render_element_bounds(element, &bounds, error))
        return false;
    if (!confine(scene, &bounds))
        return true;
    resampling job = {scene,
                      element,
                      &element->cloud.tree,
                      .excesses = calloc(2 * render_cloud_budget(scene), sizeof(float)),
                      .has_failed = ATOMIC_FLAG_INIT,
                      .error = error};
    bool has_memory = job.excesses && render_octree_start(job.tree, &bounds);
    while (has_memory && job.first < job.tree->count) {
        brine_parallel_for(context, job.tree->count - job.first, judge, &job);
        has_memory = split_coarsest(&job);
    }
    if (has_memory)
        brine_parallel_for(context, job.tree->count, sample_leaf, &job);
    free(job.excesses);
    return !atomic_flag_test_and_set(&job.has_failed) &&
           ((has_memory && render_octree_finish(job.tree)) || render_fail_memory(error));
}
