/* One substep of the shore: the velocity and the pressure, and then the depth.
 *
 * The rim is a perfectly matched layer (Berenger 1994) on what differs from the sea. Along each
 * axis it damps the velocity, and the depth that has come by that axis. So it sends the sea in,
 * lets waves out at any angle, and leaves alone those that run along it. */
#include "nodes/shore/patches.h"

static shore_substep substep_of(const shore *self) {
    return shore_substep_of(self->solver.step, self->options->cell, self->deepest);
}

static double greatest_depth(void *user, size_t tile) {
    const shore *self = user;
    vfloat most = {0};
    vint is_finite = (vint){0} - 1;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        most = vmax(vload(self->depth + cell), most);
        is_finite &= vload(self->depth + cell) < (float)BRINE_HUGE;
    }
    return vany(~is_finite) ? NAN : vlargest(most);
}

static double greatest_speed(void *user, size_t tile) {
    const shore *self = user;
    vfloat most = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        BRINE_EACH_WAY (way)
            most = vmax(vabs(vload(self->velocity[way] + cell)), most);
    return vlargest(most);
}

BRINE_PACE(shore_pace) {
    shore *self = (shore *)solver;
    double cell = self->options->cell;
    double deepest = brine_reduce_tiles(shore_tiles(self), BRINE_MOST, greatest_depth, self);
    double speed = brine_reduce_tiles(shore_tiles(self), BRINE_MOST, greatest_speed, self);
    self->deepest = (float)brine_max(deepest, cell);
    solver->statistics[SHORE_TOP_SPEED] = speed;
    *longest = shore_longest_substep(cell, self->deepest, speed);
    return !isnan(deepest) || brine_fail(error, "it has diverged");
}

/* ---- The velocity and the pressure, each from the other as it was ---- */

enum {
    VELOCITY = 0, /* places among `next` */
    FLUX = 2,
    PRESSURE = 4,
    PRESSURE_RATE,
    BREAKING
};

/* The tiles end in a wall, which the sea's own flux must not feel. This is what that flux, or its
 * rate, takes from the last cell before the wall; so giving it back lets it pass. */
BRINE_INLINE vfloat at_the_wall(const shore *self, const float *const faces[2], size_t at,
                                size_t cell) {
    const brine_tiles *tiles = shore_tiles(self);
    vint within = vlane_numbers() + (int32_t)(cell % BRINE_CELLS);
    const vint places[] = {within / BRINE_SHEET_LENGTH, within % BRINE_SHEET_LENGTH};
    vfloat sum = {0};
    BRINE_EACH_WAY (way) {
        int32_t first = brine_tile_beside(tiles, cell / BRINE_CELLS, 2 * way, -1) ? -1 : 0;
        int32_t last = brine_tile_beside(tiles, cell / BRINE_CELLS, 2 * way, 1)
                           ? -1
                           : (way ? BRINE_SHEET_LENGTH : BRINE_SHEET_ROWS) - 1;
        sum += vwhere((places[way] == first) | (places[way] == last),
                      shore_outflow(faces[way], at, way));
    }
    return sum;
}

/* The rim's damping feeds the pressure's own shortest waves, so there its rate diffuses. That is
 * only across the rim, which spares the waves that run along it. */
BRINE_INLINE vfloat hushing(const shore *self, const float *rate, size_t cell) {
    vfloat sum = {0};
    BRINE_EACH_WAY (way)
        sum += vmin(2 * (float)self->solver.step * vload(self->rim.damping[way] + cell),
                    vsplat(0.02F)) *
               (vload(rate - brine_patch_step(way)) + vload(rate + brine_patch_step(way)) -
                2.0F * vload(rate));
    return sum;
}

/* Nothing breaks at the rim's outer edge, where the flux is not the surface's motion. */
BRINE_INLINE void advance_pressure(const shore *self, const shore_stencil *grids, size_t tile) {
    shore_substep substep = substep_of(self);
    brine_patch patches[3];
    const float *given[2] = {0};
    bool is_outermost = brine_sheet_is_outermost(shore_tiles(self), tile);
    const float *rates = shore_is_rim(self, tile) ? brine_patch_fill(&patches[2], shore_tiles(self),
                                                                     self->pressure_rate, tile)
                                                  : NULL;
    for (int way = 0; is_outermost && way < 2; way++)
        given[way] =
            brine_patch_fill(&patches[way], shore_tiles(self), self->rim.flux_rate[way], tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat rate = vload(self->pressure_rate + cell), source = {0};
        if (rates)
            rate += hushing(self, rates + at, cell);
        if (is_outermost)
            source = substep.cell * at_the_wall(self, given, at, cell) /
                     (vload(self->rim.still + cell) + substep.cell);
        vfloat breaking =
            shore_next_breaking(grids, (ptrdiff_t)at, substep,
                                vload(self->threshold + cell) /
                                    vmin(20.0F * vload(self->rim.mask + cell) + 1e-6F, vsplat(1)));
        vstore(self->next[PRESSURE] + cell,
               shore_next_pressure(grids, (ptrdiff_t)at, substep, breaking, source, &rate));
        vstore(self->next[BREAKING] + cell, breaking);
        vstore(self->next[PRESSURE_RATE] + cell, rate);
    }
}

/* It holds nothing back where the sea does not reach, as where a river leaves. */
BRINE_INLINE vfloat draw_to_sea(const shore *self, const float *damping, size_t at, size_t cell,
                                int way, vfloat depth, vfloat velocity) {
    float seconds = (float)self->solver.step;
    vfloat flux =
        vload(self->rim.flux[way] + cell) + seconds * vload(self->rim.flux_rate[way] + cell);
    vfloat most =
        vsqrt(shore_gravity * vmax(depth, vsplat((float)shore_number(self, SHORE_DEEPEST))));
    vfloat pull = 0.5F * seconds *
                  (vload(damping + at) + vload(damping + at - brine_patch_step(way))) *
                  vmin(4.0F * vload(self->rim.still + cell) / depth, vsplat(1));
    vstore(self->rim.flux[way] + cell, flux);
    return (velocity + pull * vmax(vmin(flux / depth, most), -most)) / (1.0F + pull);
}

BRINE_INLINE void accelerate_faces(const shore *self, const shore_stencil *grids, size_t tile,
                                   int way, bool mixes) {
    shore_substep substep = substep_of(self);
    brine_patch patch;
    const float *damping =
        brine_has_features(&self->solver, SHORE_HAS_SEA) && shore_is_rim(self, tile)
            ? brine_patch_fill(&patch, shore_tiles(self), self->rim.damping[way], tile)
            : NULL;
    bool emits = brine_has_features(&self->solver, SHORE_EMITS);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat velocity = shore_next_velocity(grids, (ptrdiff_t)at, way, substep,
                                              vload(self->manning + cell), mixes);
        if (damping)
            velocity = draw_to_sea(self, damping, at, cell, way,
                                   shore_face_depth(grids, (ptrdiff_t)at, way), velocity);
        if (emits)
            velocity = vknown_or(vload(self->emitter.velocity[way] + cell), velocity);
        vstore(self->next[FLUX + way] + cell,
               shore_flux(grids, (ptrdiff_t)at, way, substep, &velocity));
        vstore(self->next[VELOCITY + way] + cell, velocity);
    }
}

static void accelerate_tile(void *user, size_t tile) {
    const shore *self = user;
    shore_patches patches;
    shore_stencil grids;
    if (!shore_stencil_start(&grids, &patches, self, tile)) {
        for (size_t i = 0; i < BRINE_COUNT_OF(self->next); i++)
            brine_cells_fill(self->next[i], tile, 0);
        return;
    }
    shore_stencil_finish(&grids, &patches, self, tile);
    bool mixes = shore_patch_has_any(grids.breaking);
    BRINE_EACH_WAY (way)
        accelerate_faces(self, &grids, tile, way, mixes);
    advance_pressure(self, &grids, tile);
}

BRINE_PHASE(shore_accelerate) {
    shore *self = (shore *)solver;
    if (substep_of(self).sound < BRINE_GRAVITY * self->deepest)
        return brine_fail(error, "water %.3g m deep needs substeps of %.2g s: raise 'max_substeps'",
                          self->deepest,
                          shore_longest_substep(self->options->cell, self->deepest, 0));
    brine_each_tile(shore_tiles(self), accelerate_tile, self);
    brine_state_replace(&solver->state, &self->pressure, &self->next[PRESSURE]);
    brine_state_replace(&solver->state, &self->pressure_rate, &self->next[PRESSURE_RATE]);
    brine_state_replace(&solver->state, &self->breaking, &self->next[BREAKING]);
    for (int way = 0; way < 2; way++) {
        brine_state_replace(&solver->state, &self->velocity[way], &self->next[VELOCITY + way]);
        brine_state_replace(&solver->state, &self->flux[way], &self->next[FLUX + way]);
    }
    return true;
}

static void balance_tile(void *user, size_t tile) {
    const shore *self = user;
    shore_substep substep =
        shore_substep_of(shore_longest_substep(self->options->cell, self->deepest, 0),
                         self->options->cell, self->deepest);
    shore_patches patches;
    shore_stencil grids;
    shore_stencil_start(&grids, &patches, self, tile);
    shore_stencil_finish(&grids, &patches, self, tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat rate = vload(self->pressure_rate + cell);
        vstore(self->next[PRESSURE] + cell,
               shore_next_pressure(&grids, (ptrdiff_t)at, substep, vsplat(0), vsplat(0), &rate));
        vstore(self->pressure_rate + cell, rate * fmaxf(1 - 2 * substep.cell / self->deepest, 0));
    }
}

/* The first frame's pressure is found by letting it travel, critically damped, while the water
 * stands. From 0 it would ring. */
BRINE_PHASE(shore_balance_pressure) {
    shore *self = (shore *)solver;
    if (!shore_pace(solver, &(double){0}, error))
        return false;
    for (int round = 0; round < 5 * self->deepest / self->options->cell; round++) {
        if (!brine_context_proceeds(solver->setup.context, error))
            return false;
        brine_each_tile(shore_tiles(self), balance_tile, self);
        brine_state_replace(&solver->state, &self->pressure, &self->next[PRESSURE]);
    }
    return true;
}

/* ---- The depth ---- */

static float highest_wave(const shore *self) {
    double height = 4 * shore_number(self, SHORE_LONG_WAVES);
    for (size_t i = 0; i < self->options->breakers.count; i++)
        height = brine_max(height, self->waves[i].amplitude);
    return (float)height;
}

/* The sea's flux knows nothing of a cliff, and would pile water up there. So the depth that it
 * accounts for is held to what its waves could have. */
static void absorb(const shore *self, size_t tile, const float *const fluxes[2]) {
    float seconds = (float)self->solver.step, scale = (float)(seconds / self->options->cell);
    float highest = highest_wave(self);
    brine_patch patches[2];
    const float *given[2];
    for (int way = 0; way < 2; way++)
        given[way] = brine_patch_fill(&patches[way], shore_tiles(self), self->rim.flux[way], tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat depth = vload(self->depth + cell) + scale * at_the_wall(self, given, at, cell);
        vfloat total = vload(self->rim.damping[0] + cell) + vload(self->rim.damping[1] + cell);
        vfloat drift = seconds * vload(self->rim.drift + cell) * vinverse(total);
        vfloat still = vload(self->rim.still + cell), wave = depth - still;
        vint is_sea = still > 0;
        BRINE_EACH_WAY (way) {
            vfloat damping = vload(self->rim.damping[way] + cell);
            vfloat surplus =
                vload(self->rim.surplus[way] + cell) + drift * damping +
                scale * (shore_outflow(given[way], at, way) - shore_outflow(fluxes[way], at, way));
            surplus = vwhere(is_sea, surplus);
            vfloat taken = vmin(surplus - surplus / (1.0F + seconds * damping), depth);
            vstore(self->rim.surplus[way] + cell, surplus - taken);
            depth -= taken;
            wave -= surplus;
        }
        vfloat sent = vabs(vload(given[0] + at)) + vabs(vload(given[1] + at));
        vfloat most =
            0.05F * still +
            vmin(still, highest + sent * vinverse_sqrt(shore_gravity * (still + SHORE_DRY)));
        depth -= vwhere(is_sea & (total > 0), wave - vmax(vmin(wave, most), -most));
        vstore(self->depth + cell, vmax(vsplat(0), depth));
    }
}

/* Where there is no sea, water falls off the region's edge. */
static void spill(const shore *self, size_t tile) {
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->depth + cell,
               vwhere((vload(self->rim.mask + cell) > 0) | (vload(self->rim.still + cell) > 0),
                      vload(self->depth + cell)));
}

static void conserve_tile(void *user, size_t tile) {
    const shore *self = user;
    float seconds = (float)self->solver.step, scale = (float)(seconds / self->options->cell);
    bool rains = brine_has_features(&self->solver, SHORE_RAINS) && self->solver.substep == 1;
    /* A substep's share of light rain would be lost in rounding. */
    float rainfall = (float)(brine_solver_frame_end(&self->solver) - self->solver.time) + seconds;
    brine_patch patches[2];
    const float *fluxes[2];
    for (int way = 0; way < 2; way++)
        fluxes[way] = brine_patch_fill(&patches[way], shore_tiles(self), self->flux[way], tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat gain = -scale * (shore_outflow(fluxes[0], at, 0) + shore_outflow(fluxes[1], at, 1));
        if (rains)
            gain += vwhere(vload(self->rim.mask + cell) > 0, rainfall * vload(self->rain + cell));
        vstore(self->depth + cell, vmax(vsplat(0), vload(self->depth + cell) + gain));
    }
    if (shore_is_rim(self, tile)) {
        if (brine_has_features(&self->solver, SHORE_HAS_SEA))
            absorb(self, tile, fluxes);
        spill(self, tile);
    }
    if (brine_has_features(&self->solver, SHORE_EMITS))
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->depth + cell,
                   vmax(vload(self->emitter.level + cell) - vload(self->bed + cell),
                        vload(self->depth + cell)));
}

BRINE_PHASE(shore_conserve) {
    brine_each_tile(&solver->state.tiles, conserve_tile, solver);
    return true;
}
