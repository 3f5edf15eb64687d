#include "engine/spatial/point_tree.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/spatial/sphere_tree.h"

#include <stdlib.h>

static brine_point_box bound_leaf(const brine_sphere_tree *spheres, const brine_geometry *points,
                                  size_t leaf) {
    brine_point_box box = {brine_box_empty(), (uint32_t)brine_leaf_start(spheres, leaf),
                           (uint32_t)brine_leaf_start(spheres, leaf + 1)};
    for (size_t i = box.first; i < box.end; i++) {
        double at[3];
        brine_point_position(points, spheres->order[i], at);
        brine_box point = brine_box_of_point(at);
        brine_box_include(&box.bounds, &point);
    }
    return box;
}

static void bound(brine_point_box *boxes, const brine_sphere_tree *spheres,
                  const brine_geometry *points) {
    for (size_t leaf = 0; leaf < spheres->leaves; leaf++)
        boxes[spheres->leaves + leaf] = bound_leaf(spheres, points, leaf);
    for (size_t box = spheres->leaves - 1; box > 0; box--) {
        boxes[box] = boxes[2 * box];
        boxes[box].end = boxes[2 * box + 1].end;
        brine_box_include(&boxes[box].bounds, &boxes[2 * box + 1].bounds);
    }
}

bool brine_point_tree_build(brine_point_tree *tree, brine_context *context,
                            const brine_geometry *points, brine_error *error) {
    brine_sphere_tree spheres;
    *tree = (brine_point_tree){0};
    if (brine_sphere_tree_build(&spheres, context, points) &&
        (tree->boxes = calloc(2 * spheres.leaves, sizeof *tree->boxes))) {
        bound(tree->boxes, &spheres, points);
        tree->leaves = spheres.leaves;
        tree->order = spheres.order;
        spheres.order = NULL;
    }
    brine_sphere_tree_release(&spheres);
    return tree->boxes || brine_fail_memory(error);
}

void brine_point_tree_release(brine_point_tree *tree) {
    free(tree->boxes);
    free(tree->order);
}

/* ---- Sharing ---- */

typedef struct request {
    brine_context *context;
    const brine_geometry *points;
} request;

static void destroy(void *tree) {
    brine_point_tree_release(tree);
    free(tree);
}

static brine_resource load(const void *user, brine_error *error) {
    const request *asked = user;
    brine_point_tree *tree = calloc(1, sizeof *tree);
    if (!tree) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    if (!brine_point_tree_build(tree, asked->context, asked->points, error)) {
        destroy(tree);
        return (brine_resource){0};
    }
    size_t bytes =
        2 * tree->leaves * sizeof *tree->boxes + asked->points->point_count * sizeof *tree->order;
    return (brine_resource){tree, bytes, destroy};
}

const brine_point_tree *brine_point_tree_prepare(const brine_setup *setup,
                                                 const brine_geometry *points, brine_error *error) {
    return brine_setup_share(setup, brine_key_add_text(points->key, "point tree"), load,
                             &(request){setup->context, points}, error);
}
