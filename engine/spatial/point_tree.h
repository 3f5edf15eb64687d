/* A k-d tree of points, for searches in crowds. The cells of neighbours.h are quicker where each
 * holds a few points, but a query meets every point nearby, whereas here it can take or leave a
 * whole box. It is laid out as a sphere tree, with exact bounds. */
#pragma once

#include "engine/base/affine.h"
#include "engine/geometry/geometry.h"

typedef struct brine_point_box {
    brine_box bounds;
    uint32_t first, end; /* of its points, in `order` */
} brine_point_box;

typedef struct brine_point_tree {
    size_t leaves;          /* a power of 2 */
    brine_point_box *boxes; /* 1 is the root, n holds 2n and 2n + 1, and the leaves come last */
    uint32_t *order;        /* the points' places in their geometry */
} brine_point_tree;

/* It must be released even if this fails. */
bool brine_point_tree_build(brine_point_tree *tree, brine_context *context,
                            const brine_geometry *points, brine_error *error);
void brine_point_tree_release(brine_point_tree *tree);
/* The same, shared through the context. It lasts as long as the snapshot. */
const brine_point_tree *brine_point_tree_prepare(const brine_setup *setup,
                                                 const brine_geometry *points, brine_error *error);

static inline brine_box brine_box_of_point(const double at[3]) {
    return (brine_box){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}};
}

static inline double brine_square_between(const double a[3], const double b[3]) {
    const double away[] = {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
    return brine_dot(away, away);
}

/* The squares of the distances to the nearest and furthest places in a box. */
static inline brine_interval brine_squares_to_box(const brine_box *box, const double at[3]) {
    brine_interval squares = {0};
    for (int axis = 0; axis < 3; axis++) {
        brine_interval away =
            brine_absolute((brine_interval){box->low[axis] - at[axis], box->high[axis] - at[axis]});
        squares.low += away.low * away.low;
        squares.high += away.high * away.high;
    }
    return squares;
}
