/* Time steps are leapfrog steps: while a frame is worked out, the velocity is half a substep ahead
 * of the positions, so that it is the mean over the next move. A finished frame has it at the
 * frame's own time instead. `before` then keeps the difference, for the next frame to add back. */
#include "nodes/liquid/liquid.h"

static void find_lead(void *user, size_t tile) {
    const liquid *self = user;
    float share =
        self->kick > 0 ? (float)(self->solver.state.numbers[LIQUID_LEAD] / self->kick) : 0;
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star clearance = liquid_star(self, self->clearance, tile);
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat gain = vload(self->velocity[axis] + cell) - vload(self->before[axis] + cell);
            vint is_solved =
                vis_wet(&surface, i, axis) & (vbetween(&clearance, i, axis, -1) > -0.1F);
            vstore(self->before[axis] + cell, vselect(is_solved, share * gain, vsplat(NAN)));
        }
    }
}

typedef struct shift {
    const liquid *self;
    float sign;
} shift;

/* A particle in free flight has gained only by gravity. */
static void shift_tile(void *user, size_t tile) {
    const shift *job = user;
    const liquid *self = job->self;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    brine_block surface, leads[3];
    BRINE_EACH_AXIS (axis)
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->velocity[axis] + cell,
                   vload(self->velocity[axis] + cell) +
                       job->sign * vknown_or(vload(self->before[axis] + cell), vsplat(0)));
    for (int k = 0; bucket->count && k < 4; k++)
        liquid_fill_block(self, k < 3 ? &leads[k] : &surface,
                          k < 3 ? self->before[k] : self->surface, tile);
    double lead = liquid_is(self, LIQUID_IMMERSED) ? 0 : self->solver.state.numbers[LIQUID_LEAD];
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3];
        vload_positions(bucket, i, at);
        vfloat free = vairborne(vinterpolate(&surface, at, BRINE_CENTRE, BRINE_ONE_CELL));
        BRINE_EACH_AXIS (axis) {
            float *own = brine_column(bucket, BRINE_VELOCITY + (size_t)axis) + i;
            vfloat fallen = vsplat((float)(lead * self->options->gravity[axis]));
            vfloat gained = vinterpolate(&leads[axis], at, (brine_site)axis, BRINE_ONE_CELL);
            vstore(own, vload(own) + job->sign * vlerp(vknown_or(gained, fallen), fallen, free));
        }
    }
}

BRINE_PHASE(liquid_synchronise) {
    liquid *self = (liquid *)solver;
    brine_each_tile(liquid_tiles(self), find_lead, self);
    for (int axis = 0; axis < 3; axis++)
        liquid_extrapolate(self, self->before[axis], 4);
    brine_each_tile(liquid_tiles(self), shift_tile, &(shift){self, -1});
    return true;
}

/* The next substep is taken to be as long as this one. If it is not, the kick after makes up. */
BRINE_PHASE(liquid_leap) {
    liquid *self = (liquid *)solver;
    double *lead = &solver->state.numbers[LIQUID_LEAD], speed = self->speed;
    if (solver->substep == 1 && *lead > 0) {
        brine_each_tile(liquid_tiles(self), shift_tile, &(shift){self, 1});
        brine_exchange_halos(liquid_tiles(self), self->velocity, 3);
        if (!LIQUID(measure_speed)(self, &speed, error))
            return false;
        self->speed = (float)speed;
    }
    self->kick = brine_max(1.5 * solver->step - *lead, 0.5 * solver->step);
    *lead += self->kick - solver->step;
    return true;
}
