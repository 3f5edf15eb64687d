/* What the shore's water carries or leaves behind: foam, the way that it has come, its shear, and
 * wet ground. None of these acts on the flow. */
#include "nodes/shore/patches.h"

#define FOAMING 12.0F    /* 1/s: how fast a breaking front turns white */
#define LEAST_SLIP 0.125 /* 1/s */
#define SLIP_PER_STRAIN 3.0
#define SHEAR_LIFE 20.0F /* s */

enum {
    FOAM,
    TRAVEL,
    SHEAR = TRAVEL + 2,
    CARRIED
};

/* First-order upwind. Only an open face has a velocity, so nothing comes from dry ground. */
BRINE_INLINE vfloat advected(const float *values, const vfloat inflows[2][2]) {
    vfloat own = vload(values), sum = own;
    BRINE_EACH_WAY (way)
        sum += inflows[way][0] * (vload(values - brine_patch_step(way)) - own) +
               inflows[way][1] * (vload(values + brine_patch_step(way)) - own);
    return sum;
}

static void carry_tile(void *user, size_t tile) {
    const shore *self = user;
    float *const carried[] = {self->carried.foam, self->carried.travel[0], self->carried.travel[1],
                              self->carried.shear};
    float seconds = (float)self->uncarried, scale = (float)(seconds / self->options->cell);
    float fading = (float)exp(-3 * seconds / self->options->foam_life),
          drying = (float)(seconds / self->options->drying);
    float slip = (float)-expm1(-seconds * self->slipping);
    brine_patch patches[CARRIED + 2];
    const float *grids[CARRIED + 2], *const *velocity = grids + CARRIED;
    for (int k = 0; k < CARRIED + 2; k++)
        grids[k] = brine_patch_fill(&patches[k], shore_tiles(self),
                                    k < CARRIED ? carried[k] : self->velocity[k - CARRIED], tile);
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat depth = vload(self->depth + cell), cover = shore_cover(self, depth), inflows[2][2];
        vfloat front = vclamp(4.0F * vload(self->breaking + cell) - 2.8F, 0, 1);
        BRINE_EACH_WAY (way) {
            inflows[way][0] = scale * vmax(vload(velocity[way] + at), vsplat(0));
            inflows[way][1] =
                scale * vmax(-vload(velocity[way] + at + brine_patch_step(way)), vsplat(0));
        }
        BRINE_EACH_WAY (way)
            vstore(self->next[TRAVEL + way] + cell,
                   vlerp(advected(grids[TRAVEL + way] + at, inflows),
                         vsplat((float)shore_number(self, SHORE_DRIFT + way)), vsplat(slip)) +
                       seconds * shore_centred(velocity[way], at, way));
        vfloat foam = advected(grids[FOAM] + at, inflows) * fading;
        foam = vlerp(foam, vsplat(1), vmin(seconds * FOAMING * front * cover, vsplat(1)));
        vstore(self->next[FOAM] + cell, vwhere(foam > 1e-4F, foam));
        vfloat shear = advected(grids[SHEAR] + at, inflows) * (1 - seconds / SHEAR_LIFE) +
                       seconds * vload(self->pressure + cell) / (depth + SHORE_DRY);
        vstore(self->next[SHEAR] + cell, vwhere(vabs(shear) > 1e-12F, shear));
        vstore(self->wetness + cell, vmax(vload(self->wetness + cell) - drying, cover));
    }
}

/* ---- The pattern of foam goes with the water, but would be drawn out for ever. So it slips back,
 * and the faster the more it is strained. In a steady river that would hold it still; so there it
 * slips back to a pattern that goes at the water's mean speed. ---- */

enum {
    COVER,
    SPEED,
    STRAIN = SPEED + 2,
    MOMENTS
};

typedef struct moment {
    const shore *self;
    int which;
} moment;

/* Weighted by the foam, or failing that by the water. */
static double sum_moment(void *user, size_t tile) {
    const moment *job = user;
    const shore *self = job->self;
    brine_patch patches[2];
    const float *travel[2] = {0};
    const int which = job->which;
    for (int way = 0; way < 2 && which == STRAIN; way++)
        travel[way] =
            brine_patch_fill(&patches[way], shore_tiles(self), self->carried.travel[way], tile);
    vfloat sum = {0};
    BRINE_EACH_PATCH_VECTOR (at, cell, tile) {
        vfloat value = which == COVER   ? vsplat(1)
                       : which < STRAIN ? vload(self->velocity[which - SPEED] + cell)
                                        : vsplat(0);
        for (int k = 0; k < 4 && which == STRAIN; k++) {
            vfloat stretch = shore_outflow(travel[k / 2], at, k % 2) / (float)self->options->cell;
            value += vmin(stretch * stretch, vsplat(4));
        }
        sum += value * (vload(self->carried.foam + cell) + 0.01F) *
               vmin(vload(self->depth + cell), vsplat((float)self->options->cell));
    }
    return vsum(sum);
}

static void set_slipping(shore *self) {
    bool has_sea = brine_has_features(&self->solver, SHORE_HAS_SEA);
    double sums[MOMENTS] = {0};
    for (int which = 0; which < MOMENTS; which++)
        if (!has_sea || which == COVER || which == STRAIN)
            sums[which] = brine_reduce_tiles(shore_tiles(self), BRINE_SUM, sum_moment,
                                             &(moment){self, which});
    for (int way = 0; way < 2; way++)
        self->drift_speed[way] = sums[SPEED + way] / (sums[COVER] + 1e-30);
    self->slipping = LEAST_SLIP + SLIP_PER_STRAIN * pow(sums[STRAIN] / (sums[COVER] + 1e-30), 2);
}

/* The water is far slower than the pressure, so this waits for as many substeps as it may. */
BRINE_PHASE(shore_carry) {
    shore *self = (shore *)solver;
    if (solver->substep == 1)
        set_slipping(self);
    self->uncarried += solver->step;
    double travel = (self->uncarried + solver->step) * solver->statistics[SHORE_TOP_SPEED];
    if (solver->time < brine_solver_frame_end(solver) && travel < 0.45 * self->options->cell)
        return true;
    brine_each_tile(shore_tiles(self), carry_tile, self);
    brine_state_replace(&solver->state, &self->carried.foam, &self->next[FOAM]);
    brine_state_replace(&solver->state, &self->carried.shear, &self->next[SHEAR]);
    for (int way = 0; way < 2; way++) {
        brine_state_replace(&solver->state, &self->carried.travel[way], &self->next[TRAVEL + way]);
        solver->state.numbers[SHORE_DRIFT + way] += self->uncarried * self->drift_speed[way];
    }
    self->uncarried = 0;
    return true;
}
