/* Surface tension is an inner force, but errors in the curvature give it a net push, by which a
 * free drop would swim. That push is measured for each drop, and taken back.
 *
 * Here a drop is a connected set of tiles near the surface. Drops that share one, or a slot in the
 * table of sums, keep their momentum together. */
#include "nodes/liquid/liquid.h"

#define SLOTS 1024

/* A tile's label is one of these, or else the least hash of any place in its drop. */
#define HELD 0 /* its drop touches a solid, an emitter or another level, which can push it */
#define DRY UINT64_MAX

typedef struct push {
    double momentum[3], mass[3];
} push;

typedef struct drops {
    const liquid *self;
    uint64_t *labels;
    push *of_tiles, of_drops[SLOTS];
} drops;

static bool is_free(uint64_t label) {
    return label != HELD && label != DRY;
}

static void label_tile(void *user, size_t tile) {
    const drops *job = user;
    const liquid *self = job->self;
    vint is_near = {0}, is_held = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell), gap = vload(self->clearance + cell);
        if (liquid_is(self, LIQUID_DRIVEN))
            gap = vmin(gap, vload(self->sources.driven + cell));
        is_near |= surface < LIQUID_FAR - 1;
        is_held |= (surface < 1) & ((gap < 1) | ~vis_leaf(&self->solver.state, cell));
    }
    brine_coordinate place = liquid_tiles(self)->places[tile];
    uint64_t hash = brine_random_bits(brine_random_bits((uint64_t)place.x, (uint64_t)place.y),
                                      (uint64_t)place.z);
    job->labels[tile] = vany(is_held) ? HELD : vany(is_near) ? hash : DRY;
}

static bool take_least_label(const brine_tiles *tiles, uint64_t *labels, size_t tile) {
    uint64_t old = labels[tile];
    for (int step = 0; old != DRY && step < 27; step++)
        if (labels[tiles->around[tile][step]] < labels[tile])
            labels[tile] = labels[tiles->around[tile][step]];
    return labels[tile] != old;
}

static void spread_labels(const brine_tiles *tiles, uint64_t *labels) {
    labels[0] = DRY;
    for (bool changed = true; changed;) {
        changed = false;
        brine_exchange_halo_items(tiles, labels, sizeof *labels);
        for (size_t tile = tiles->first; tile < tiles->end; tile++)
            changed |= take_least_label(tiles, labels, tile);
        for (size_t tile = tiles->end; tile-- > tiles->first;)
            changed |= take_least_label(tiles, labels, tile);
        changed = brine_all_total(tiles->ranks, BRINE_MOST, changed) > 0;
    }
}

/* Sums of such numbers are exact, and so do not depend on how the tiles are shared among ranks. */
static double fixed_point(float value) {
    return nearbyint(0x1p24 * value);
}

/* What the particles are about to gain, besides by outer forces. Deep water counts in full. */
static void measure_push(void *user, size_t tile) {
    const drops *job = user;
    const liquid *self = job->self;
    brine_star surface = liquid_star(self, self->surface, tile);
    for (int axis = 0; is_free(job->labels[tile]) && axis < 3; axis++) {
        brine_star force = liquid_is(self, LIQUID_FORCED)
                               ? liquid_star(self, self->force[axis], tile)
                               : (brine_star){0};
        vfloat momentum = {0}, mass = {0};
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat depth = vbetween(&surface, i, axis, -1);
            vfloat gain = vload(self->velocity[axis] + cell) - vload(self->before[axis] + cell) -
                          (float)self->kick * ((float)self->options->gravity[axis] +
                                               vface_or_zero(&force, i, axis, -1));
            vint counts = (depth < 1.5F) & vis_known(gain);
            vfloat weight = vselect(depth < -LIQUID_PARTICLES_RULE, vsplat(LIQUID_PER_CELL),
                                    vload(self->weight[axis] + cell));
            momentum += vwhere(counts, weight * gain);
            mass += vwhere(counts, weight);
        }
        job->of_tiles[tile].momentum[axis] = fixed_point(vsum(momentum));
        job->of_tiles[tile].mass[axis] = fixed_point(vsum(mass));
    }
}

static void take_back(void *user, size_t tile) {
    const drops *job = user;
    const push *whole = &job->of_drops[job->labels[tile] % SLOTS];
    for (int axis = 0; is_free(job->labels[tile]) && axis < 3; axis++) {
        float *velocity = job->self->velocity[axis];
        float gain = (float)(whole->momentum[axis] / brine_max(whole->mass[axis], 1));
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(velocity + cell, vload(velocity + cell) - gain);
    }
}

static void balance(drops *job) {
    const brine_tiles *tiles = liquid_tiles(job->self);
    brine_each_tile(tiles, label_tile, job);
    spread_labels(tiles, job->labels);
    brine_each_tile(tiles, measure_push, job);
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        push *whole = &job->of_drops[job->labels[tile] % SLOTS];
        for (int axis = 0; axis < 3; axis++) {
            whole->momentum[axis] += job->of_tiles[tile].momentum[axis];
            whole->mass[axis] += job->of_tiles[tile].mass[axis];
        }
    }
    brine_all_reduce(tiles->ranks, BRINE_SUM, (double *)job->of_drops, 6 * (size_t)SLOTS);
    brine_each_tile(tiles, take_back, job);
}

/* An ambient fluid, like a guide, holds every drop. */
BRINE_PHASE(liquid_balance_drops) {
    const liquid *self = (const liquid *)solver;
    if (liquid_is(self, LIQUID_IMMERSED) || liquid_is(self, LIQUID_GUIDED))
        return true;
    size_t count = liquid_tiles(self)->count + 1;
    drops job = {self, calloc(count, sizeof *job.labels), calloc(count, sizeof *job.of_tiles)};
    bool ok = job.labels && job.of_tiles;
    if (ok)
        balance(&job);
    free(job.labels);
    free(job.of_tiles);
    return ok || brine_fail_memory(error);
}
