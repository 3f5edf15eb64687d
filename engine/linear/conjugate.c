/* Preconditioned conjugate gradients, as in Bridson, Fluid Simulation for Computer Graphics. The
 * matrix and the preconditioner must both be symmetric and positive definite. Dot products are
 * summed in the tiles' order, so the iterates do not depend on the threads. */
#include "brine_linear.h"

typedef struct update {
    const brine_system *system;
    float factor;
} update;

static double square_tile(void *user, size_t tile) {
    const brine_system *system = user;
    vfloat sum = {0};
    for (int c = 0; c < system->components; c++) {
        const float *cells = brine_cells_of(system->residual[c], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            sum = vfma(vload(cells + i), vload(cells + i), sum);
    }
    return vsum(sum);
}

BRINE_DISPATCHED(double, brine_cells_length,
                 (const brine_tiles *tiles, float *const *cells, int components),
                 (tiles, cells, components), tiles->isa) {
    brine_system system = {tiles, components, .residual = cells};
    return sqrt(brine_reduce_tiles(tiles, BRINE_SUM, square_tile, &system));
}

/* The old direction may be junk when its factor is 0. */
static void update_direction(void *user, size_t tile) {
    const update *job = user;
    for (int c = 0; c < job->system->components; c++) {
        float *direction = brine_cells_of(job->system->direction[c], tile);
        const float *product = brine_cells_of(job->system->product[c], tile);
        if (job->factor == 0)
            memcpy(direction, product, BRINE_CELLS * sizeof *product);
        else
            BRINE_EACH_VECTOR (i, BRINE_CELLS)
                vstore(direction + i,
                       vfma(vload(direction + i), vsplat(job->factor), vload(product + i)));
    }
}

static double update_solution(void *user, size_t tile) {
    const update *job = user;
    const brine_system *system = job->system;
    vfloat step = vsplat(job->factor), sum = {0};
    for (int c = 0; c < system->components; c++) {
        float *solution = brine_cells_of(system->solution[c], tile);
        float *residual = brine_cells_of(system->residual[c], tile);
        const float *direction = brine_cells_of(system->direction[c], tile);
        const float *product = brine_cells_of(system->product[c], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            vfloat left = vfma(vload(product + i), -step, vload(residual + i));
            vstore(solution + i, vfma(vload(direction + i), step, vload(solution + i)));
            vstore(residual + i, left);
            sum = vfma(left, left, sum);
        }
    }
    return vsum(sum);
}

BRINE_DISPATCHED(brine_convergence, brine_conjugate_gradients, (const brine_system *system),
                 (system), system->tiles->isa) {
    const brine_tiles *tiles = system->tiles;
    double length = brine_cells_length(tiles, system->residual, system->components);
    double scale = system->scale > 0 ? system->scale : length, alignment = INFINITY;
    int iterations = 0;
    for (; length > system->tolerance * scale && iterations < system->most_iterations &&
           !tiles->ranks->broken;
         iterations++) {
        double last = alignment;
        alignment = system->precondition(system->user);
        brine_each_tile(tiles, update_direction, &(update){system, (float)(alignment / last)});
        for (int c = 0; c < system->components; c++)
            brine_exchange_thin_halo(tiles, system->direction[c]);
        double curvature = system->apply(system->user);
        if (!(curvature > 0))
            break; /* nothing is left above rounding */
        update step = {system, (float)(alignment / curvature)};
        length = sqrt(brine_reduce_tiles(tiles, BRINE_SUM, update_solution, &step));
    }
    for (int c = 0; c < system->components; c++)
        brine_exchange_halo(tiles, system->solution[c]);
    return (brine_convergence){iterations, length == 0 ? 0 : length / scale};
}
