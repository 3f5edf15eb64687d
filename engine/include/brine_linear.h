/* Symmetric positive definite systems on a solver's tiles, and the pressure projection. Arrays that
 * are given must have their halos up to date, and 0 in tile 0; a solution is left likewise. */
#ifndef BRINE_LINEAR_H
#define BRINE_LINEAR_H

#include "brine_stencil.h"

typedef struct brine_convergence {
    int iterations;
    double residual; /* its length, as a share of the right-hand side's */
} brine_convergence;

/* ---- Preconditioned conjugate gradients, for one or three unknowns in each cell ---- */

typedef struct brine_system {
    const brine_tiles *tiles;
    int components;
    float *const *solution;  /* a first guess */
    float *const *residual;  /* of that guess */
    float *const *direction; /* work space */
    float *const *image;     /* likewise */
    /* Sets the image to the matrix times the direction, and returns their dot product. It may read
     * one cell into the ghosts. */
    double (*apply)(void *user);
    /* Sets the image to roughly the inverse times the residual, and returns their dot product. */
    double (*precondition)(void *user);
    void *user;
    double scale; /* the right-hand side's length */
    double tolerance;
    int most_iterations;
} brine_system;

BRINE_API brine_convergence brine_conjugate_gradients(const brine_system *system);
BRINE_API double brine_cells_length(const brine_tiles *tiles, float *const *cells, int components);

/* ---- Poisson's equation, by those and multigrid:
 *     anchor * x + the sum over the six faces of coupling * (x - the x beyond) = right ---- */

/* A solver declares these as one quantity. */
typedef struct brine_poisson_arrays {
    float *coupling[3]; /* across each cell's lower faces; 0 unless both cells are unknowns */
    float *anchor;      /* 0 in a cell that is no unknown. The solve may change it */
    float *right;       /* likewise */
    float *scratch[2];
} brine_poisson_arrays;

/* The state's back buffer is overwritten. */
typedef struct brine_poisson {
    const brine_state *state;
    const brine_poisson_arrays *arrays;
    float *solution; /* a first guess, which is 0 in cells that are no unknowns */
    double tolerance;
} brine_poisson;

/* The solution is junk in cells that are no unknowns. False if out of memory. */
BRINE_API bool brine_solve_poisson(const brine_poisson *problem, brine_convergence *convergence);

/* Cells with no path to an anchor make the matrix singular. This removes the mean of their
 * `right`, and anchors them weakly. False if out of memory. */
BRINE_API bool brine_anchor_sealed(const brine_poisson *problem, bool *found);

/* ---- Removing the divergence of a flow among walls, in tiles whose outside is open ---- */

typedef struct brine_projection {
    const brine_state *state;
    float *room;            /* voxels from the walls, at the centres; NaN in absent tiles */
    float *const *velocity; /* on the faces */
    float *source;          /* optional: an outflow from each cell, to be made good as well */
    float *potential;       /* a first guess, and then what is taken away is its gradient */
    const brine_poisson_arrays *arrays; /* overwritten */
    double tolerance;
} brine_projection;

/* The share that is open of the faces on one side of the cells at `i`. */
BRINE_INLINE vfloat vopening(const brine_star *room, size_t i, int axis, int side) {
    vfloat open = vclamp(0.5F + vbetween(room, i, axis, side), 0, 1);
    return vwhere(open > 0.02F, open);
}

/* The outflow from the cells at `i` that walls add to a flow, which passes them at these velocities
 * of the centres. */
BRINE_INLINE vfloat vblocked(const brine_star *room, const brine_star passing[3], size_t i) {
    vfloat open = vclamp(0.5F + vload(room->own + i), 0, 1), sum = {0};
    BRINE_EACH_AXIS (axis)
        sum += (vopening(room, i, axis, 1) - open) * vbetween(&passing[axis], i, axis, 1) -
               (vopening(room, i, axis, -1) - open) * vbetween(&passing[axis], i, axis, -1);
    return sum;
}

/* The arrays must have their ghosts up to date, and are left so. Closed faces become 0. A
 * sealed pocket that a source squeezes just loses that volume. */
BRINE_API bool brine_project(const brine_projection *projection, int *iterations,
                             brine_error *error);

/* Faces that are no more than `least` open take the flow from up to `layers` away. Beyond that, and
 * in absent tiles, it is NaN. */
BRINE_API void brine_extrapolate_over_closed(const brine_projection *projection, float least,
                                             int layers);

/* Gives closed faces the flow beside them, so that what lies on a wall gets the whole of that. It
 * also holds the flow to `fastest` along each axis. */
BRINE_API void brine_extrapolate_through_walls(const brine_projection *projection, float fastest);

#endif
