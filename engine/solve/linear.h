/* Symmetric positive definite systems on the tiles. Arrays that are given must have their ghosts
 * up to date, and 0 in tile 0; the solution is left likewise. */
#pragma once

#include "engine/solve/stencil.h"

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

brine_convergence BRINE_ISA(brine_conjugate_gradients)(const brine_system *system);
double BRINE_ISA(brine_cells_length)(const brine_tiles *tiles, float *const *cells, int components);

/* ---- Poisson's equation, by those and multigrid:
 *     anchor * x + the sum over the six faces of coupling * (x - the x beyond) = right ---- */

typedef struct brine_poisson {
    const brine_tiles *tiles;
    float *coupling[3]; /* across each cell's lower faces; 0 unless both cells are unknowns */
    float *anchor;      /* 0 in a cell that is no unknown. It may be changed. */
    float *right;       /* likewise */
    float *solution;    /* a first guess, which is 0 there */
    float *work[3];
    double tolerance;
} brine_poisson;

/* The solution is junk in cells that are no unknowns. False if out of memory. */
bool BRINE_ISA(brine_solve_poisson)(const brine_poisson *problem, brine_convergence *convergence);

/* Cells with no path to an anchor make the matrix singular. This removes the mean of their
 * `right`, and anchors them weakly. False if out of memory. */
bool BRINE_ISA(brine_anchor_sealed)(const brine_poisson *problem, bool *found);
