/* What the shore's water carries or leaves behind: foam, the way that it has come, its shear, and
 * wet ground. None of these acts on the flow. */
#include "nodes/shore/patches.h"

#define FOAMING 12.0F    /* 1/s: how fast a breaking front turns white */
#define TRAVEL_LIFE 8.0F /* s: the pattern of foam slips, or it would be drawn out for ever */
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
                   advected(grids[TRAVEL + way] + at, inflows) * (1 - seconds / TRAVEL_LIFE) +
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

/* The water is far slower than the pressure, so this waits for as many substeps as it may. */
BRINE_PHASE(shore_carry) {
    shore *self = (shore *)solver;
    self->uncarried += solver->step;
    double travel = (self->uncarried + solver->step) * solver->statistics[SHORE_TOP_SPEED];
    if (solver->time < brine_solver_frame_end(solver) && travel < 0.45 * self->options->cell)
        return true;
    brine_each_tile(shore_tiles(self), carry_tile, self);
    brine_state_replace(&solver->state, &self->carried.foam, &self->next[FOAM]);
    brine_state_replace(&solver->state, &self->carried.shear, &self->next[SHEAR]);
    for (int way = 0; way < 2; way++)
        brine_state_replace(&solver->state, &self->carried.travel[way], &self->next[TRAVEL + way]);
    self->uncarried = 0;
    return true;
}
