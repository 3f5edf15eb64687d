/* Symmetric positive definite systems on a solver's tiles, and the pressure projection. Every array
 * that is passed in must have an up-to-date halo, and 0 in tile 0. Solutions come back in that
 * state too. */
#ifndef BRINE_LINEAR_H
#define BRINE_LINEAR_H

#include "brine_stencil.h"

typedef struct brine_convergence {
    int iterations;
    double residual; /* the residual's norm, over that of the right-hand side */
} brine_convergence;

/* ---- Preconditioned conjugate gradients, for one or three unknowns in each cell ---- */

typedef struct brine_system {
    const brine_tiles *tiles;
    int components;
    float *const *solution;  /* holds a first guess */
    float *const *residual;  /* of that guess */
    float *const *direction; /* work space, as is the next */
    float *const *product;
    /* Sets `product` to the matrix times `direction`, and returns the dot product of the two. It
     * may read one cell into the halo. */
    double (*apply)(void *user);
    /* Sets `product` to the preconditioner times `residual`, and returns their dot product. */
    double (*precondition)(void *user);
    void *user;
    double scale; /* the right-hand side's length */
    double tolerance;
    int most_iterations;
} brine_system;

BRINE_API brine_convergence brine_conjugate_gradients(const brine_system *system);
/* The Euclidean norm of a grid, over all ranks. */
BRINE_API double brine_cells_length(const brine_tiles *tiles, float *const *cells, int components);

/* ---- Poisson's equation, by conjugate gradients with a multigrid preconditioner (MGPCG) ---- */

/* A solver declares these as one quantity. With x the unknown, each cell's row is
 *
 *     anchor * x + the sum over its six faces of coupling * (x - the neighbour's x) = right
 *
 * So `anchor` is what Dirichlet conditions add, and a coupling of 0 is a Neumann condition.
 *
 * On an adaptive grid only leaves are unknowns. A coupling between a leaf and a ghost leads to the
 * coarse cell that holds the ghost; see brine_shares_gradient. All else in ghosts and covered
 * cells is 0. */
typedef struct brine_poisson_arrays {
    float *coupling[3]; /* across each cell's lower faces; 0 unless both cells are unknowns */
    float *anchor;      /* 0 in a cell that is not an unknown */
    float *right;       /* the right-hand side; the solve may change this and `anchor` */
    float *scratch[2];
} brine_poisson_arrays;

/* Whether a junction's fine faces have one gradient, from the mean of their cells. Those that a
 * solid cuts unevenly each have their own, since the mean would not fix cells that the solid parts.
 */
static inline bool brine_shares_gradient(const float couplings[4]) {
    float most = fmaxf(fmaxf(couplings[0], couplings[1]), fmaxf(couplings[2], couplings[3]));
    for (int k = 0; k < 4; k++)
        if (couplings[k] > 0 && couplings[k] < most)
            return false;
    return true;
}

/* The state's back buffer is overwritten. */
typedef struct brine_poisson {
    const brine_state *state;
    const brine_poisson_arrays *arrays;
    float *solution; /* holds a first guess, with 0 in cells that are not unknowns */
    double tolerance;
    /* Optional: a further term of the matrix, which is symmetric, positive semi-definite and of low
     * rank, as rigid bodies give. This adds `factor` times that term times `input` to `output`, in
     * unknown cells only, and returns the term's part of the dot product with `input`. */
    double (*add_term)(void *user, const float *input, float *output, double factor);
    void *user;
} brine_poisson;

/* The solution is junk in cells that are not unknowns. False if out of memory. */
BRINE_API bool brine_solve_poisson(const brine_poisson *problem, brine_convergence *convergence);

/* Cells with no path to an anchor make the matrix singular. This removes the mean of their
 * `right`, and anchors them weakly. False if out of memory. */
BRINE_API bool brine_anchor_sealed(const brine_poisson *problem, bool *found);

/* ---- The pressure projection of a flow among walls, which is open where the tiles end ---- */

typedef struct brine_projection {
    const brine_state *state;
    float *room;            /* voxels from the walls, at the centres; NaN in absent tiles */
    float *const *velocity; /* on the faces */
    float *source;          /* optional: an outflow from each cell, which is cancelled too */
    float *potential;       /* holds a first guess; its gradient is subtracted from the flow */
    const brine_poisson_arrays *arrays; /* overwritten */
    double tolerance;
} brine_projection;

/* The face fractions: how much is open of the faces on one side of the cells at `i`. */
BRINE_INLINE vfloat vopening(const brine_star *room, size_t i, int axis, int side) {
    vfloat open = vclamp(0.5F + vbetween(room, i, axis, side), 0, 1);
    return vwhere(open > 0.02F, open);
}

/* The divergence that walls add to a flow in the cells at `i`. `passing` is the flow's velocity
 * relative to the walls, at the centres. */
BRINE_INLINE vfloat vblocked(const brine_star *room, const brine_star passing[3], size_t i) {
    vfloat open = vclamp(0.5F + vload(room->own + i), 0, 1), sum = {0};
    BRINE_EACH_AXIS (axis)
        sum += (vopening(room, i, axis, 1) - open) * vbetween(&passing[axis], i, axis, 1) -
               (vopening(room, i, axis, -1) - open) * vbetween(&passing[axis], i, axis, -1);
    return sum;
}

/* Makes the velocity divergence-free, and 0 on closed faces. A sealed pocket that a source squeezes
 * just loses that volume. */
BRINE_API bool brine_project(const brine_projection *projection, int *iterations,
                             brine_error *error);

/* Extrapolates the velocity by up to `layers` into faces whose open fraction is at most `least`.
 * Beyond those layers, and in absent tiles, it is NaN. */
BRINE_API void brine_extrapolate_over_closed(const brine_projection *projection, float least,
                                             int layers);

/* Extrapolates the velocity into closed faces, so that particles slip freely along walls. It also
 * clamps each component to `fastest`. */
BRINE_API void brine_extrapolate_through_walls(const brine_projection *projection, float fastest);

#endif
