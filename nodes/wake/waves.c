/* A substep of a wake's waves, by leapfrog; and its outputs. */
#include "nodes/wake/wake.h"

#define LARGEST_LAPLACIAN (16.0F / 3)
#define VISCOSITY                                                                                  \
    0.01              /* over sqrt(g cell^3). It takes the waves that are too short for the fit    \
                       */
#define FRINGE 0.25   /* the damping of the outermost tiles, over sqrt(g / cell) */
#define RINGING 0.4   /* that of the first layer's own sound, likewise */
#define SMOOTHING 2.5 /* how fast a layer takes up its source */
#define NUDGING 1.0   /* how fast it takes up a liquid's height, in the same units */

/* Times the cell squared. With nine points, its error is the same in all directions. */
BRINE_INLINE vfloat laplacian(const float *at) {
    const ptrdiff_t row = BRINE_PATCH_STRIDE;
    vfloat sides = vload(at - 1) + vload(at + 1) + vload(at - row) + vload(at + row);
    vfloat corners =
        vload(at - row - 1) + vload(at - row + 1) + vload(at + row - 1) + vload(at + row + 1);
    return (2.0F / 3) * sides + (1.0F / 6) * corners - (10.0F / 3) * vload(at);
}

/* |k| times the potential, times the cell. */
BRINE_INLINE vfloat rise_of(const wake *self, const float *potential, size_t cell) {
    vfloat own = vload(potential),
           sum = WAKE_CONSTANT * own - WAKE_CURVATURE * laplacian(potential);
    for (int k = 0; k < WAKE_LAYERS; k++)
        sum += wake_poles[k].weight * (own - vload(self->layers[k] + cell));
    return sum;
}

/* Subnormal numbers, which a dying wave ends in, are very slow. */
BRINE_INLINE vfloat flushed(vfloat a) {
    return vwhere(vabs(a) > 1e-20F, a);
}

BRINE_INLINE void advance_layer(const wake *self, size_t tile, int k, bool is_outermost) {
    double cell_size = self->options->cell, seconds = self->solver.step,
           turn = seconds * sqrt(BRINE_GRAVITY / cell_size);
    float kept =
        (float)(1 - turn * (is_outermost ? 4 * FRINGE
                                         : RINGING * sqrtf(wake_poles[k].b / wake_poles[0].b)));
    float square = wake_poles[k].b * wake_poles[k].b;
    float stiffness = (float)(WAKE_SOUND * BRINE_GRAVITY / cell_size * seconds) *
                      LARGEST_LAPLACIAN / (LARGEST_LAPLACIAN + square);
    float gain = (float)(self->options->strength * cell_size) / wake_poles[k].weight;
    brine_patch patch;
    const float *layer = brine_patch_fill(&patch, wake_tiles(self), self->layers[k], tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat feed = vlerp(vload(self->feeds[k] + cell), vload(self->sources[k] + cell),
                            vsplat((float)(SMOOTHING * turn)));
        vfloat lead = vload(self->potential + cell) - vload(layer + at) - gain * feed;
        vstore(self->feeds[k] + cell, flushed(feed));
        vfloat rate = kept * vload(self->layer_rates[k] + cell) +
                      stiffness * (laplacian(layer + at) + square * lead);
        vstore(self->layer_rates[k] + cell, flushed(rate));
        vstore(self->next[k] + cell, flushed(vload(layer + at) + (float)seconds * rate));
    }
}

static void propagate_tile(void *user, size_t tile) {
    const wake *self = user;
    double cell_size = self->options->cell, seconds = self->solver.step;
    double turn = seconds * sqrt(BRINE_GRAVITY / cell_size);
    bool is_outermost = brine_sheet_is_outermost(wake_tiles(self), tile),
         follows = wake_follows_now(self);
    float kept =
        (float)(1 - brine_min(seconds / self->options->life + is_outermost * FRINGE * turn, 1));
    for (int k = 0; k < WAKE_LAYERS; k++)
        advance_layer(self, tile, k, is_outermost);
    brine_patch patch;
    const float *potential = brine_patch_fill(&patch, wake_tiles(self), self->potential, tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat height = kept * vload(self->height + cell) +
                        (float)(seconds / cell_size) * rise_of(self, potential + at, cell);
        if (follows)
            height = vlerp(height, vload(self->liquid.height + cell),
                           (float)(NUDGING * turn) * vload(self->liquid.share + cell));
        vstore(self->height + cell, flushed(height));
        vstore(self->next[WAKE_LAYERS] + cell,
               flushed(kept * vload(potential + at) - (float)(BRINE_GRAVITY * seconds) * height +
                       (float)(VISCOSITY * turn) * laplacian(potential + at)));
    }
}

BRINE_PHASE(wake_propagate) {
    wake *self = (wake *)solver;
    if (solver->step > 1.04 * wake_longest_substep(self->options->cell))
        return brine_fail(error, "cells of %g m need substeps of %.2g s: raise 'max_substeps'",
                          self->options->cell, wake_longest_substep(self->options->cell));
    brine_each_tile(wake_tiles(self), propagate_tile, self);
    for (int k = 0; k < WAKE_LAYERS; k++)
        brine_state_replace(&solver->state, &self->layers[k], &self->next[k]);
    brine_state_replace(&solver->state, &self->potential, &self->next[WAKE_LAYERS]);
    return true;
}

/* ---- Outputs ---- */

/* For one wave, the speed squared over twice the energy is k at every phase. Returns the energy,
 * over the density and the cell's area. */
static double finish_tile(void *user, size_t tile) {
    const wake *self = user;
    float per_cell = (float)(1 / self->options->cell);
    double total = 0;
    brine_patch patch;
    const float *potential = brine_patch_fill(&patch, wake_tiles(self), self->potential, tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        const float *own = potential + at;
        vvec3 velocity = vvec3_scale(
            (vvec3){0.5F * (vload(own + BRINE_PATCH_STRIDE) - vload(own - BRINE_PATCH_STRIDE)),
                    rise_of(self, own, cell), 0.5F * (vload(own + 1) - vload(own - 1))},
            vsplat(per_cell));
        vfloat height = vload(self->height + cell), raised = (float)BRINE_GRAVITY * height * height,
               moving = vload(own) * velocity.y;
        vvec3_store(self->output.velocity, cell, velocity);
        vstore(self->output.wavenumber + cell,
               vclamp(vdot(velocity, velocity) / (raised + vmax(moving, vsplat(1e-12F))),
                      wake_poles[WAKE_LAYERS - 1].b * per_cell, per_cell));
        total += 0.5 * vsum(raised + moving);
    }
    return total;
}

static double highest_in_tile(void *user, size_t tile) {
    vfloat most = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        most = vmax(vload(((const wake *)user)->height + cell), most);
    return vlargest(most);
}

BRINE_PHASE(wake_make_outputs) {
    const brine_tiles *tiles = &solver->state.tiles;
    double *statistics = solver->statistics;
    statistics[WAKE_ENERGY] = 1000 * pow(solver->state.voxel, 2) *
                              brine_reduce_tiles(tiles, BRINE_SUM, finish_tile, solver);
    statistics[WAKE_HIGHEST] = brine_reduce_tiles(tiles, BRINE_MOST, highest_in_tile, solver);
    statistics[WAKE_CELLS] =
        brine_all_total(tiles->ranks, BRINE_SUM, (double)(tiles->end - tiles->first) * BRINE_CELLS);
    for (int way = 0; way < 2; way++)
        statistics[WAKE_CURRENT_X + way] = solver->state.numbers[WAKE_CURRENT + way];
    return isfinite(statistics[WAKE_ENERGY]) || brine_fail(error, "it has diverged");
}
