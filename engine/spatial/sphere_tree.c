#include "engine/spatial/sphere_tree.h"

#include "engine/base/affine.h"

#include <stdlib.h>

typedef struct item {
    float center[3];
    uint32_t point;
} item;

typedef struct sorting {
    brine_sphere_tree *tree;
    item *items;
    size_t width; /* of each box of a level, in leaves */
} sorting;

static int longest_axis(const item *first, const item *end) {
    float low[] = {INFINITY, INFINITY, INFINITY}, high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (; first < end; first++) {
        for (int axis = 0; axis < 3; axis++) {
            low[axis] = first->center[axis] < low[axis] ? first->center[axis] : low[axis];
            high[axis] = first->center[axis] > high[axis] ? first->center[axis] : high[axis];
        }
    }
    int longest = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[longest] - low[longest] ? 2 : longest;
}

/* Hoare's selection: nothing before `middle` is left further along than anything after it. */
static void select_middle(item *items, ptrdiff_t low, ptrdiff_t middle, ptrdiff_t high, int axis) {
    while (low < high) {
        float pivot = items[(low + high) / 2].center[axis];
        ptrdiff_t up = low, down = high;
        while (up <= down) {
            while (items[up].center[axis] < pivot)
                up++;
            while (items[down].center[axis] > pivot)
                down--;
            if (up > down)
                break;
            item swapped = items[up];
            items[up++] = items[down];
            items[down--] = swapped;
        }
        low = middle > down ? up : low;
        high = middle < up ? down : high;
    }
}

static void halve(void *user, size_t box, int worker) {
    const sorting *job = user;
    size_t first = brine_leaf_start(job->tree, box * job->width),
           middle = brine_leaf_start(job->tree, box * job->width + job->width / 2),
           end = brine_leaf_start(job->tree, (box + 1) * job->width);
    select_middle(job->items, (ptrdiff_t)first, (ptrdiff_t)middle, (ptrdiff_t)end - 1,
                  longest_axis(job->items + first, job->items + end));
}

static void include(brine_sphere_box *box, int axis, float low, float high) {
    box->low[axis] = low < box->low[axis] ? low : box->low[axis];
    box->high[axis] = high > box->high[axis] ? high : box->high[axis];
}

static void bound(const brine_sphere_tree *tree) {
    for (size_t box = 1; box < 2 * tree->leaves; box++)
        tree->boxes[box] =
            (brine_sphere_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    for (int axis = 0; axis < 3; axis++) {
        for (size_t leaf = 0; leaf < tree->leaves; leaf++)
            for (size_t i = brine_leaf_start(tree, leaf); i < brine_leaf_start(tree, leaf + 1); i++)
                include(&tree->boxes[tree->leaves + leaf], axis,
                        tree->center[axis][i] - tree->radius[i],
                        tree->center[axis][i] + tree->radius[i]);
        for (size_t box = 2 * tree->leaves - 1; box > 1; box--)
            include(&tree->boxes[box / 2], axis, tree->boxes[box].low[axis],
                    tree->boxes[box].high[axis]);
    }
}

static void sort(sorting *job, brine_context *context, const brine_geometry *points) {
    brine_sphere_tree *tree = job->tree;
    const brine_attribute *radii = brine_geometry_find(points, "radius");
    for (size_t i = 0; i < tree->count; i++) {
        job->items[i].point = (uint32_t)i;
        for (int axis = 0; axis < 3; axis++)
            job->items[i].center[axis] = (float)(points->position[axis][i] - tree->origin[axis]);
    }
    for (job->width = tree->leaves; job->width > 1; job->width /= 2)
        brine_parallel_for(context, tree->leaves / job->width, halve, job);
    for (size_t i = 0; i < tree->count; i++) {
        tree->order[i] = job->items[i].point;
        tree->radius[i] = radii ? (float)brine_attribute_get(radii, 0, tree->order[i]) : 0;
        for (int axis = 0; axis < 3; axis++)
            tree->center[axis][i] = job->items[i].center[axis];
    }
}

bool brine_sphere_tree_build(brine_sphere_tree *tree, brine_context *context,
                             const brine_geometry *points) {
    *tree = (brine_sphere_tree){.count = points->point_count, .leaves = 1};
    while (tree->leaves * BRINE_LEAF_SPHERES < tree->count)
        tree->leaves *= 2;
    brine_box bounds = brine_geometry_bounds(points);
    if (tree->count)
        brine_box_center(&bounds, tree->origin);
    size_t stride = tree->count + BRINE_LEAF_SPHERES;
    sorting job = {tree, calloc(stride, sizeof(item))};
    bool ok = job.items && (tree->boxes = calloc(2 * tree->leaves, sizeof *tree->boxes)) &&
              (tree->order = calloc(stride, sizeof *tree->order)) &&
              (tree->radius = calloc(4 * stride, sizeof(float)));
    if (ok) {
        for (size_t axis = 0; axis < 3; axis++)
            tree->center[axis] = tree->radius + (axis + 1) * stride;
        sort(&job, context, points);
        bound(tree);
    }
    free(job.items);
    return ok;
}

void brine_sphere_tree_release(brine_sphere_tree *tree) {
    free(tree->boxes);
    free(tree->order);
    free(tree->radius);
}
