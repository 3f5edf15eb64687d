/* A hierarchy of spheres whose sizes may differ widely. It is a complete binary tree of boxes, each
 * of which halves its spheres. Its order depends on the points alone. */
#pragma once

#include "engine/geometry/geometry.h"

enum {
    BRINE_LEAF_SPHERES = 16 /* at most; this many floats may be read beyond a sorted array */
};

typedef struct brine_sphere_box {
    float low[3], high[3];
} brine_sphere_box;

typedef struct brine_sphere_tree {
    double origin[3]; /* of its boxes and centres */
    size_t count;
    size_t leaves;           /* a power of 2 */
    brine_sphere_box *boxes; /* 1 is the root, n holds 2n and 2n + 1, and the leaves come last */

    /* These are in sorted order. */
    uint32_t *order; /* the point's place in its geometry */
    float *center[3], *radius;
} brine_sphere_tree;

/* With no radius, points have 0. It must be released even if memory runs out, which gives false. */
bool brine_sphere_tree_build(brine_sphere_tree *tree, brine_context *context,
                             const brine_geometry *points);
void brine_sphere_tree_release(brine_sphere_tree *tree);

static inline size_t brine_leaf_start(const brine_sphere_tree *tree, size_t leaf) {
    return leaf * tree->count / tree->leaves;
}

static inline float brine_square_to_box(const brine_sphere_box *box, const float at[3]) {
    float square = 0;
    for (int axis = 0; axis < 3; axis++) {
        float below = box->low[axis] - at[axis], above = at[axis] - box->high[axis];
        float gap = below > above ? below : above;
        square += gap > 0 ? gap * gap : 0;
    }
    return square;
}

/* Given some sorted spheres, it returns how far outside a sphere may be, and still matter. */
typedef float brine_leaf_visitor(void *user, size_t first, size_t end);

/* Visits all spheres that come that near to `at`, and some others, roughly from the nearest. */
static inline __attribute__((always_inline)) void
brine_sphere_tree_visit(const brine_sphere_tree *tree, const float at[3], brine_leaf_visitor *visit,
                        void *user) {
    struct {
        size_t box;
        float square;
    } stack[40] = {{1, 0}};
    float reach = INFINITY;
    for (size_t height = tree->count > 0; height-- > 0;) {
        size_t box = stack[height].box;
        if (stack[height].square > reach * reach)
            continue;
        if (box >= tree->leaves) {
            reach = visit(user, brine_leaf_start(tree, box - tree->leaves),
                          brine_leaf_start(tree, box - tree->leaves + 1));
            continue;
        }
        float squares[] = {brine_square_to_box(&tree->boxes[2 * box], at),
                           brine_square_to_box(&tree->boxes[2 * box + 1], at)};
        for (size_t turn = 0, child = squares[0] <= squares[1]; turn < 2; turn++, child ^= 1) {
            stack[height].box = 2 * box + child;
            stack[height++].square = squares[child];
        }
    }
}
