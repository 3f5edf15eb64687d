/* A balanced k-d tree of points (Bentley 1975), whose order depends on the points alone.
 *
 * The cell list of neighbours.h is quicker where a query has a fixed reach and meets few points.
 * The tree is for crowds and for unbounded queries: its user keeps a summary of each box, such as a
 * total or the largest radius, by which a query can take or leave the whole box. */
#pragma once

#include "brine_base.h"
#include "engine/geometry/geometry.h"

enum {
    BRINE_LEAF_POINTS = 16 /* at most */
};

typedef struct brine_kd_box {
    brine_box bounds;
    uint32_t first, end; /* of its points, in `order` */
} brine_kd_box;

typedef struct brine_kd_tree {
    size_t leaves;       /* a power of 2 */
    brine_kd_box *boxes; /* 1 is the root, n holds 2n and 2n + 1, and the leaves come last */
    uint32_t *order;     /* the points' indices in their geometry */
} brine_kd_tree;

/* It must be released even if this fails. */
bool brine_kd_tree_build(brine_kd_tree *tree, brine_context *context, const brine_geometry *points,
                         brine_error *error);
void brine_kd_tree_release(brine_kd_tree *tree);
/* The same, shared through the context. It lasts as long as the snapshot. */
const brine_kd_tree *brine_kd_tree_prepare(const brine_setup *setup, const brine_geometry *points,
                                           brine_error *error);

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
