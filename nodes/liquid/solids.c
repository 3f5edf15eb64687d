/* Colliders and walls on the liquid's grid.
 *
 * The level set needs a cell of its own inside each face of a solid, to be extrapolated into. So a
 * wall that is thinner than two voxels is padded to that: equally on both sides, or if it is a
 * floor, underneath. The liquid flows past the padded wall, and is measured and output up to the
 * true one. */
#include "nodes/liquid/liquid.h"

#define BOUNDS_EFFORT 400

static const brine_solid collider = {LIQUID_COLLIDER, LIQUID_VELOCITY_OF + LIQUID_COLLIDER};

/* ---- Sampling ---- */

static bool has_walls(const liquid *self) {
    return brine_solver_has(&self->solver, LIQUID_DOMAIN) && self->options->walls &&
           !liquid_is(self, LIQUID_GUIDED);
}

/* The distances to the collider, with and without its padding, and to the domain's walls. */
typedef struct distances {
    _Alignas(64) float padded[BRINE_CELLS], bare[BRINE_CELLS], walls[BRINE_CELLS];
} distances;

static bool measure(const brine_probe *probe, brine_site site, distances *to) {
    const liquid *self = (const liquid *)probe->solver;
    float limit = 2 * LIQUID_NEAR + self->guide.depth;
    brine_cells_fill(to->walls, 0, -limit);
    if (!brine_probe_distance(probe, LIQUID_COLLIDER, site, limit, to->padded) ||
        (has_walls(self) && !brine_probe_distance(probe, LIQUID_DOMAIN, site, limit, to->walls)))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(to->walls + i, -vload(to->walls + i));
    return brine_probe_pad(probe, LIQUID_COLLIDER, site, self->options->gravity, to->padded,
                           to->bare);
}

/* Particles keep their side of a thin wall only if they move with it exactly. */
static bool sample_collider_velocity(const brine_probe *probe, const brine_samples *samples,
                                     brine_triples velocity) {
    const liquid *self = (const liquid *)probe->solver;
    bool is_one_hop = liquid_reach(self) <= LIQUID_LONGEST_HOP;
    return is_one_hop && liquid_is(self, LIQUID_COLLIDES) &&
                   brine_cells_exceed(self->padding, probe->tile, 0.01F)
               ? brine_probe_mean_motion(probe, collider, samples, velocity)
               : brine_probe_motion(probe, collider, samples, velocity);
}

/* Each cell that a solid could have passed in a hop takes the velocity of the nearer one. */
static bool sample_velocity(const brine_probe *probe, const distances *to) {
    const liquid *self = (const liquid *)probe->solver;
    for (int axis = 0; axis < 3; axis++)
        brine_cells_fill(self->solid_velocity[axis], probe->tile, 0);
    for (int of_walls = 0; of_walls < 2; of_walls++) {
        float nearer[BRINE_CELLS];
        brine_sites near;
        brine_triples velocity;
        for (size_t i = 0; i < BRINE_CELLS; i++)
            nearer[i] = (to->walls[i] < to->padded[i]) == of_walls
                            ? (float)brine_min(to->walls[i], to->padded[i])
                            : NAN;
        if (!brine_list_sites(probe, BRINE_CENTRE, nearer,
                              (brine_interval){-INFINITY, LIQUID_LONGEST_HOP + 1}, &near))
            continue;
        if (!(of_walls ? brine_probe_vectors(probe, LIQUID_VELOCITY_OF + LIQUID_DOMAIN,
                                             &near.samples, velocity)
                       : sample_collider_velocity(probe, &near.samples, velocity)))
            return false;
        for (int axis = 0; axis < 3; axis++)
            for (size_t i = 0; i < near.samples.count; i++)
                brine_cells_of(self->solid_velocity[axis], probe->tile)[near.cells[i]] =
                    velocity[axis][i];
    }
    return true;
}

bool LIQUID(sample_solids)(const brine_probe *probe) {
    const liquid *self = (const liquid *)probe->solver;
    bool moves = liquid_is(self, LIQUID_SOLIDS_MOVE);
    bool is_stale =
        *brine_cells_of(self->solid, probe->tile) == LIQUID_UNSAMPLED ||
        brine_solver_node(&self->solver, LIQUID_COLLIDER)->traits.animated ||
        (has_walls(self) && brine_solver_node(&self->solver, LIQUID_DOMAIN)->traits.animated);
    distances to;
    if (!is_stale && !moves)
        return true;
    if (is_stale) {
        if (!measure(probe, BRINE_CORNER, &to))
            return false;
        BRINE_EACH_CELL_VECTOR (i, cell, probe->tile)
            vstore(self->solid + cell, vmin(vload(to.padded + i), vload(to.walls + i)));
    }
    if (!measure(probe, BRINE_CENTRE, &to))
        return false;
    BRINE_EACH_CELL_VECTOR (i, cell, probe->tile) {
        vfloat clearance = vmin(vload(to.padded + i), vload(to.walls + i));
        /* A tank one voxel wide may have its walls on the centres, and needs some of those. */
        vstore(self->clearance + cell, vselect(vabs(clearance) < 1e-4F, vsplat(1e-4F), clearance));
        if (liquid_is(self, LIQUID_COLLIDES))
            vstore(self->padding + cell, vmin(vload(to.bare + i), vload(to.walls + i)) - clearance);
    }
    return (!moves || sample_velocity(probe, &to)) &&
           (!liquid_is(self, LIQUID_COUPLED) ||
            liquid_sample_owners(probe, to.walls, to.padded, to.bare));
}

bool LIQUID(open_solids)(liquid *self, brine_error *error) {
    brine_solver *solver = &self->solver;
    const size_t inputs[] = {LIQUID_DOMAIN, LIQUID_VELOCITY_OF + LIQUID_DOMAIN, collider.shape,
                             collider.velocity};
    for (size_t i = 0; i < BRINE_COUNT_OF(inputs); i++)
        if (!brine_solver_open(solver, inputs[i], NULL, NULL, error))
            return false;
    return (!liquid_is(self, LIQUID_COUPLED) ||
            brine_solver_open(solver, liquid_owner_input(self), NULL, NULL, error)) &&
           brine_solver_open_solid(solver, collider, true, error);
}

/* ---- How fast they move, which may be far from any tile yet ---- */

static bool raise_to_speed(const liquid *self, size_t input, double *fastest, brine_error *error) {
    const brine_solver *solver = &self->solver;
    brine_box near = brine_state_box(&solver->state, brine_tiles_span(liquid_tiles(self)), 32);
    brine_box own = brine_solver_rough_bounds(solver, input, BOUNDS_EFFORT);
    brine_box box = brine_box_intersection(&own, &near);
    brine_samples samples = {brine_box_is_empty(&box) ? 0 : 64};
    brine_triples velocity;
    brine_probe probe = {solver, .error = error};
    for (int i = 0; i < 64; i++)
        for (int axis = 0; axis < 3; axis++)
            samples.at[axis][i] =
                box.low[axis] + (box.high[axis] - box.low[axis]) * ((i >> 2 * axis & 3) + 0.5) / 4;
    if (!(input == LIQUID_COLLIDER
              ? brine_probe_motion(&probe, collider, &samples, velocity)
              : brine_probe_vectors(&probe, LIQUID_VELOCITY_OF + input, &samples, velocity)))
        return false;
    for (size_t i = 0; i < 3 * samples.count; i++)
        *fastest = brine_max(*fastest, fabsf(velocity[i % 3][i / 3]));
    return true;
}

bool LIQUID(measure_solid_speed)(liquid *self, brine_error *error) {
    double fastest = 0;
    if ((liquid_is(self, LIQUID_SOLIDS_MOVE) && liquid_is(self, LIQUID_COLLIDES) &&
         !raise_to_speed(self, LIQUID_COLLIDER, &fastest, error)) ||
        (brine_solver_has(&self->solver, LIQUID_VELOCITY_OF + LIQUID_DOMAIN) &&
         !raise_to_speed(self, LIQUID_DOMAIN, &fastest, error)))
        return false;
    self->solver.state.numbers[LIQUID_SOLID_SPEED] =
        brine_all_total(liquid_tiles(self)->ranks, BRINE_MOST, fastest);
    return true;
}
