/* What raises a wake: the water that hulls displace, and the height of a liquid. Both are sampled
 * once, for the frame's end. */
#include "nodes/wake/wake.h"

#define FIRST_SLICE 0.5 /* cells */
#define SLICE_GROWTH 1.4

enum {
    SLICES = 12, /* of a column, which reach 70 cells down */
    LANDING_STEPS = 5
};

/* The tile's cells where they have drifted to, on the sea's surface. */
static bool place_on_sea(const brine_probe *probe, brine_samples *samples) {
    const wake *self = (const wake *)probe->solver;
    float above[BRINE_CELLS];
    double drift[] = {wake_drift(self, 0), wake_drift(self, 1)};
    brine_sheet_samples(probe, 0, self->options->cell, samples);
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        samples->at[0][i] += drift[0];
        samples->at[2][i] += drift[1];
    }
    if (!brine_probe_floats(probe, WAKE_SEA, samples, above))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++)
        samples->at[1][i] = -above[i];
    return true;
}

static brine_interval range_in_tile(const brine_probe *probe, size_t input) {
    const wake *self = (const wake *)probe->solver;
    brine_coordinate place = wake_tiles(self)->places[probe->tile];
    brine_box box =
        brine_sheet_box(&self->solver.state, (brine_span){place, place}, wake_heights(self, input));
    for (int way = 0; way < 2; way++) {
        box.low[way ? 2 : 0] += wake_drift(self, way) - 12 * self->options->cell;
        box.high[way ? 2 : 0] += wake_drift(self, way) + 12 * self->options->cell;
    }
    return brine_solver_range(probe->solver, input, probe->worker, &box);
}

/* A layer's blur is about the e^-kd by which a source's waves fade with its depth d, if b d is 0.7.
 * Depths between two layers' count in both. */
static double share_in_layer(double cells, int layer) {
    double b = brine_clamp(0.7 / cells, wake_poles[WAKE_LAYERS - 1].b, wake_poles[0].b),
           own = wake_poles[layer].b;
    return b == own
               ? 1
               : brine_max(1 - log(b / own) / log(wake_poles[layer + (b < own ? 1 : -1)].b / own),
                           0);
}

static bool measure_hulls(const brine_probe *probe, float displaced[WAKE_LAYERS][BRINE_CELLS]) {
    double cell = probe->solver->state.voxel, top = 0, thickness = FIRST_SLICE * cell;
    float distances[BRINE_CELLS];
    brine_samples samples;
    if (!place_on_sea(probe, &samples))
        return false;
    for (int slice = 0; slice < SLICES; slice++, top += thickness, thickness *= SLICE_GROWTH) {
        float blur = (float)brine_max(thickness, cell), shares[WAKE_LAYERS];
        for (size_t i = 0; i < BRINE_CELLS; i++)
            samples.at[1][i] -= (thickness + (slice ? thickness / SLICE_GROWTH : 0)) / 2;
        if (brine_probe_range(probe, WAKE_COLLIDER, &samples).low > blur / 2)
            continue;
        if (!brine_probe_floats(probe, WAKE_COLLIDER, &samples, distances))
            return false;
        for (int k = 0; k < WAKE_LAYERS; k++)
            shares[k] = (float)(thickness * share_in_layer((top + thickness / 2) / cell, k));
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            for (int k = 0; k < WAKE_LAYERS; k++)
                vstore(displaced[k] + i,
                       vload(displaced[k] + i) +
                           shares[k] * vclamp(0.5F - vload(distances + i) / blur, 0, 1));
    }
    return true;
}

static bool sample_hulls(const brine_probe *probe) {
    const wake *self = (const wake *)probe->solver;
    const brine_solver *solver = probe->solver;
    float displaced[WAKE_LAYERS][BRINE_CELLS] = {{0}};
    if (range_in_tile(probe, WAKE_COLLIDER).low < 0 && !measure_hulls(probe, displaced))
        return false;
    float rate = solver->substep
                     ? (float)(1 / (brine_solver_frame_end(solver) - solver->time + solver->step))
                     : 0;
    for (int k = 0; k < WAKE_LAYERS; k++) {
        BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
            vstore(self->sources[k] + cell,
                   rate * (vload(displaced[k] + i) - vload(self->displaced[k] + cell)));
            vstore(self->displaced[k] + cell, vload(displaced[k] + i));
        }
    }
    return true;
}

/* Only the liquid's free part counts, and not the rim where its waves are being absorbed. */
static bool sample_liquid(const brine_probe *probe) {
    const wake *self = (const wake *)probe->solver;
    float *heights = brine_cells_of(self->liquid.height, probe->tile),
          *shares = brine_cells_of(self->liquid.share, probe->tile);
    float above[BRINE_CELLS];
    brine_samples samples;
    brine_cells_fill(self->liquid.height, probe->tile, 0);
    brine_cells_fill(self->liquid.share, probe->tile, 0);
    if (!(range_in_tile(probe, WAKE_LIQUID_MASK).low < 0))
        return true;
    if (!place_on_sea(probe, &samples) ||
        !brine_probe_floats(probe, WAKE_LIQUID_MASK, &samples, shares))
        return false;
    for (int step = 0; step < LANDING_STEPS; step++) {
        if (!brine_probe_floats(probe, WAKE_LIQUID, &samples, above))
            return false;
        for (size_t i = 0; i < BRINE_CELLS; i++) {
            samples.at[1][i] -= above[i];
            heights[i] -= above[i];
        }
    }
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(shares + i, vclamp(-20.0F * vload(shares + i) - 9.0F, 0, 1));
    return true;
}

static bool sample_tile(void *user, size_t tile, int worker, brine_error *error) {
    const wake *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    return (!brine_has_features(&self->solver, WAKE_HAS_HULLS) || sample_hulls(&probe)) &&
           (!wake_follows_now(self) || sample_liquid(&probe));
}

BRINE_PHASE(wake_sample_sources) {
    return solver->substep > 1 || brine_try_tiles(&solver->state.tiles, sample_tile, solver, error);
}
