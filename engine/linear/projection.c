/* The pressure projection for a flow without a free surface. Fluxes are weighted by face fractions
 * (Batty, Bertails and Bridson, A Fast Variational Framework for Accurate Solid-Fluid Coupling,
 * 2007).
 *
 * Cells beside an absent tile have the Dirichlet condition of 0, so every face of an unknown lies
 * within the tiles. */
#include "brine_linear.h"

static brine_star star_of(const brine_projection *job, float *cells, size_t tile) {
    return brine_star_of(&job->state->tiles, cells, tile);
}

/* 1 in the cells whose neighbours all exist. It is needed only until the solve. */
static float *is_inner_of(const brine_projection *job) {
    return job->arrays->scratch[0];
}

static void mark_inner(void *user, size_t tile) {
    const brine_projection *job = user;
    brine_star room = star_of(job, job->room, tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vfloat sum = {0};
        BRINE_EACH_AXIS (axis)
            sum += vbeside(&room, i, axis, -1) + vbeside(&room, i, axis, 1);
        vstore(brine_cells_of(is_inner_of(job), tile) + i, vcount(vis_known(sum)));
    }
}

static void assemble(void *user, size_t tile) {
    const brine_projection *job = user;
    brine_star room = star_of(job, job->room, tile), inner = star_of(job, is_inner_of(job), tile);
    brine_star flow[3];
    for (int axis = 0; axis < 3; axis++)
        flow[axis] = star_of(job, job->velocity[axis], tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        size_t cell = tile * BRINE_CELLS + i;
        vfloat own = vload(inner.own + i), anchor = {0}, openness = {0};
        vfloat outflow = job->source ? vload(job->source + cell) : vsplat(0);
        BRINE_EACH_AXIS (axis) {
            vfloat low = vopening(&room, i, axis, -1), high = vopening(&room, i, axis, 1);
            vfloat below = vbeside(&inner, i, axis, -1), above = vbeside(&inner, i, axis, 1);
            outflow += high * vbeside(&flow[axis], i, axis, 1) - low * vload(flow[axis].own + i);
            anchor += low * (1.0F - below) + high * (1.0F - above);
            openness += low + high;
            vstore(job->arrays->coupling[axis] + cell, low * own * below);
        }
        vint is_unknown = (own > 0) & (openness > 0);
        vstore(job->arrays->anchor + cell, vwhere(is_unknown, anchor));
        vstore(job->arrays->right + cell, vwhere(is_unknown, -outflow));
        vstore(job->potential + cell, vwhere(is_unknown, vload(job->potential + cell)));
    }
}

static void clear_known(void *user, size_t tile) {
    const brine_projection *job = user;
    brine_star room = star_of(job, job->room, tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vfloat sum = {0}, openness = {0};
        float *potential = brine_cells_of(job->potential, tile) + i;
        BRINE_EACH_AXIS (axis) {
            sum += vbeside(&room, i, axis, -1) + vbeside(&room, i, axis, 1);
            openness += vopening(&room, i, axis, -1) + vopening(&room, i, axis, 1);
        }
        vstore(potential, vwhere(vis_known(sum) & (openness > 0), vload(potential)));
    }
}

static void subtract_gradient(void *user, size_t tile) {
    const brine_projection *job = user;
    brine_star room = star_of(job, job->room, tile), potential = star_of(job, job->potential, tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            float *flow = brine_cells_of(job->velocity[axis], tile) + i;
            vfloat rise = vload(potential.own + i) - vbeside(&potential, i, axis, -1);
            vstore(flow, vwhere(vopening(&room, i, axis, -1) > 0, vload(flow) - rise));
        }
    }
}

static void each_tile_then_exchange(const brine_projection *job, brine_tile_task *task,
                                    float *const *arrays, int count) {
    brine_each_tile(&job->state->tiles, task, (void *)job);
    for (int i = 0; i < count; i++) {
        brine_cells_fill(arrays[i], 0, 0);
        brine_exchange_halo(&job->state->tiles, arrays[i]);
    }
}

BRINE_DISPATCHED(bool, brine_project,
                 (const brine_projection *projection, int *iterations, brine_error *error),
                 (projection, iterations, error), projection->state->tiles.isa) {
    const brine_poisson_arrays *arrays = projection->arrays;
    brine_poisson problem = {projection->state, arrays, projection->potential,
                             projection->tolerance};
    brine_convergence result;
    each_tile_then_exchange(projection, mark_inner, arrays->scratch, 1);
    each_tile_then_exchange(projection, assemble,
                            (float *const[]){arrays->coupling[0], arrays->coupling[1],
                                             arrays->coupling[2], arrays->anchor, arrays->right},
                            5);
    brine_exchange_halo(&projection->state->tiles, projection->potential);
    bool is_sealed = false;
    if ((projection->source && !brine_anchor_sealed(&problem, &is_sealed)) ||
        !brine_solve_poisson(&problem, &result))
        return brine_fail_memory(error);
    *iterations = result.iterations;
    each_tile_then_exchange(projection, clear_known, &projection->potential, 1);
    each_tile_then_exchange(projection, subtract_gradient, projection->velocity, 3);
    return isfinite(result.residual) ||
           brine_fail(error, "the solve has diverged: a flow is not finite");
}

/* ---- Extrapolation into walls ---- */

typedef struct extrapolation {
    const brine_projection *projection;
    float least, fastest;
} extrapolation;

static void forget_closed(void *user, size_t tile) {
    const extrapolation *job = user;
    brine_star room = star_of(job->projection, job->projection->room, tile);
    BRINE_EACH_AXIS (axis) {
        float *faces = brine_cells_of(job->projection->velocity[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(faces + i, vselect(vopening(&room, i, axis, -1) > job->least, vload(faces + i),
                                      vsplat(NAN)));
    }
}

static void clear_unknown(void *user, size_t tile) {
    const extrapolation *job = user;
    for (int axis = 0; axis < 3; axis++) {
        float *faces = brine_cells_of(job->projection->velocity[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(faces + i,
                   vclamp(vknown_or(vload(faces + i), vsplat(0)), -job->fastest, job->fastest));
    }
}

BRINE_DISPATCHED(void, brine_extrapolate_over_closed,
                 (const brine_projection *projection, float least, int layers),
                 (projection, least, layers), projection->state->tiles.isa) {
    const brine_state *state = projection->state;
    brine_each_tile(&state->tiles, forget_closed, &(extrapolation){projection, least});
    for (int axis = 0; axis < 3; axis++) {
        brine_exchange_halo(&state->tiles, projection->velocity[axis]);
        brine_cells_fill(projection->velocity[axis], 0, NAN);
        brine_extrapolate(&state->tiles, projection->velocity[axis], state->back_buffer, layers,
                          NULL);
    }
}

BRINE_DISPATCHED(void, brine_extrapolate_through_walls,
                 (const brine_projection *projection, float fastest), (projection, fastest),
                 projection->state->tiles.isa) {
    const brine_tiles *tiles = &projection->state->tiles;
    brine_extrapolate_over_closed(projection, 0, 2);
    brine_each_tile(tiles, clear_unknown, &(extrapolation){projection, .fastest = fastest});
    for (int axis = 0; axis < 3; axis++) {
        brine_cells_fill(projection->velocity[axis], 0, 0);
        brine_exchange_halo(tiles, projection->velocity[axis]);
    }
}
