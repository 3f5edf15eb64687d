/* The terms of Poisson's equation that link the levels of an adaptive grid. The four fine faces of
 * a junction share one gradient, from the mean of their cells to the coarse one (Losasso, Fedkiw
 * and Osher, Spatially Adaptive Techniques for Level Set Methods and Incompressible Flow, 2006).
 * That is symmetric, and of second order.
 *
 * A level's own stencil couples each fine cell to its ghost, which holds the coarse cell's value.
 * These functions make up the difference. */
#pragma once

#include "brine_levels.h"
#include "brine_linear.h"

/* A junction with a coupling. Its cells are indices into the state's arrays. */
typedef struct brine_link {
    uint32_t fine[4], ghosts[4], coarse;
    float couplings[4];
    uint8_t level;
    bool owns_fine, owns_coarse, shares_gradient;
} brine_link;

typedef BRINE_ARRAY(brine_link) brine_links;

/* Lists them. The couplings' halos must be up to date. False if out of memory. */
bool brine_list_links(const brine_poisson *problem, brine_links *links);

/* Gives the linked ghosts the values of their coarse cells. */
void brine_mirror_links(const brine_links *links, float *cells);

/* Completes `output`, which has had `factor` times the stencils' product with `input`. Returns what
 * this adds to that product's dot product with `input`, on this rank. */
double brine_add_links(const brine_links *links, const float *input, float *output, float factor);
