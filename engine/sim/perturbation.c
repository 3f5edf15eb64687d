/* The velocity that particles add to a given flow. Each substep advects it semi-Lagrangian, adds
 * the particles' pushes, and projects it (Stam, Stable Fluids, 1999). It is 0 outside the tiles. */
#include "brine_methods.h"

#define FURTHEST 7 /* voxels that the perturbation is carried in a substep */

/* ---- Tiles ---- */

enum {
    IDLE,
    PERTURBED,
    SOURCE
};

static void mark_tile(void *user, size_t tile) {
    const brine_perturbation *self = user;
    bool moves = false;
    for (int axis = 0; axis < 3; axis++)
        moves |= brine_cells_exceed(self->velocity[axis], tile, self->still);
    self->solver->state.tiles.marks[tile] = self->is_source(self->solver, tile) ? SOURCE
                                            : moves                             ? PERTURBED
                                                                                : IDLE;
}

BRINE_DISPATCHED(bool, brine_perturbation_want,
                 (const brine_perturbation *self, brine_places *wanted), (self, wanted),
                 self->solver->state.tiles.isa) {
    const brine_tiles *tiles = &self->solver->state.tiles;
    brine_each_tile(tiles, mark_tile, (void *)self);
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        for (int32_t step = 0; tiles->marks[tile] && step < 27; step++) {
            size_t other = tiles->around[tile][step];
            bool wants_itself = other >= tiles->first && other < tiles->end && tiles->marks[other];
            if ((step == BRINE_ITSELF || (tiles->marks[tile] == SOURCE && !wants_itself)) &&
                !BRINE_PUSH(*wanted, brine_coordinate_add(tiles->places[tile],
                                                          brine_coordinate_in_cube(step, 3, -1))))
                return false;
        }
    }
    return true;
}

BRINE_DISPATCHED(bool, brine_want_pushed,
                 (const brine_tiles *tiles, float *const pushes[3], brine_places *wanted),
                 (tiles, pushes, wanted), tiles->isa) {
    for (size_t tile = tiles->first; tile < tiles->end; tile++)
        if ((brine_cells_exceed(pushes[0], tile, 0) || brine_cells_exceed(pushes[1], tile, 0) ||
             brine_cells_exceed(pushes[2], tile, 0)) &&
            !BRINE_PUSH(*wanted, tiles->places[tile]))
            return false;
    return true;
}

/* ---- A substep ---- */

/* Samples the distance to the walls, and tells whether any of the tile is open. */
static bool sample_room(const brine_perturbation *self, const brine_probe *probe, bool *is_open) {
    float *room = brine_cells_of(self->room, probe->tile), solid[BRINE_CELLS];
    vint open = {0};
    if (!brine_probe_distance(probe, self->water, BRINE_CENTRE, 2, room) ||
        !brine_probe_distance(probe, self->collider, BRINE_CENTRE, 4, solid) ||
        !brine_probe_pad(probe, self->collider, BRINE_CENTRE, NULL, solid, NULL))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vstore(room + i, vmin((self->is_air ? 1.0F : -1.0F) * vload(room + i), vload(solid + i)));
        open |= vload(room + i) > -2;
    }
    *is_open = vany(open);
    return true;
}

/* Turns `ways` from the flow's velocity at the centres into each cell's backward trace, in voxels.
 * Returns the margin that the traces reach. */
static brine_margin trace_back(const brine_perturbation *self, size_t tile, brine_triples ways) {
    float scale = (float)(-self->solver->step / self->solver->state.voxel);
    brine_margin margin;
    BRINE_EACH_AXIS (axis) {
        brine_star own = brine_star_of(&self->solver->state.tiles, self->velocity[axis], tile);
        vfloat furthest = {0};
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            vfloat way = vclamp(scale * (vload(ways[axis] + i) + vbetween(&own, i, axis, 1)),
                                -FURTHEST, FURTHEST);
            vstore(ways[axis] + i, way);
            furthest = vmax(furthest, vabs(way));
        }
        margin.along[axis] = (int)vlargest(furthest) + 1;
    }
    return margin;
}

static void carry(const brine_perturbation *self, size_t tile, brine_triples ways) {
    const brine_tiles *tiles = &self->solver->state.tiles;
    float kept = (float)exp(-self->fading * self->solver->step);
    brine_margin margin = trace_back(self, tile, ways);
    brine_block block;
    BRINE_EACH_AXIS (axis) {
        brine_star push = brine_star_of(tiles, self->push[axis], tile);
        brine_block_fill(&block, tiles, self->velocity[axis], tile, margin);
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            vfloat at[3];
            vsite_position(i, (brine_site)axis, at);
            for (int along = 0; along < 3; along++)
                at[along] += vload(ways[along] + i);
            vstore(brine_cells_of(self->advected[axis], tile) + i,
                   kept * vinterpolate(&block, at, (brine_site)axis, margin) +
                       vbetween(&push, i, axis, -1));
        }
    }
}

/* `flow` is NULL in a tile that is closed. */
static bool sample_passing(const brine_perturbation *self, const brine_probe *probe,
                           brine_triples flow) {
    float *passing[3];
    for (int axis = 0; axis < 3; axis++) {
        passing[axis] = brine_cells_of(self->passing[axis], probe->tile);
        brine_cells_fill(self->passing[axis], probe->tile, 0);
    }
    if (!flow || !brine_cells_below(self->room, probe->tile, 2))
        return true;
    if (!brine_probe_values(probe, self->motion, BRINE_CENTRE, passing, 3))
        return false;
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(passing[axis] + i, vload(flow[axis] + i) - vload(passing[axis] + i));
    return true;
}

static void find_source(void *user, size_t tile) {
    const brine_perturbation *self = user;
    const brine_tiles *tiles = &self->solver->state.tiles;
    brine_star room = brine_star_of(tiles, self->room, tile), passing[3];
    for (int axis = 0; axis < 3; axis++)
        passing[axis] = brine_star_of(tiles, self->passing[axis], tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        vstore(brine_cells_of(self->source, tile) + i, vblocked(&room, passing, i));
}

static bool carry_tile(void *user, size_t tile, int worker, brine_error *error) {
    const brine_perturbation *self = user;
    brine_probe probe = {self->solver, tile, worker, error, 1};
    brine_triples ways;
    bool is_open = false;
    brine_cells_fill(self->potential, tile, 0);
    if (!sample_room(self, &probe, &is_open) ||
        (is_open &&
         !brine_probe_coarsely(&probe, self->flow, (float *const[]){ways[0], ways[1], ways[2]})))
        return false;
    if (self->motion && !sample_passing(self, &probe, is_open ? ways : NULL))
        return false;
    if (is_open)
        carry(self, tile, ways);
    for (int axis = 0; !is_open && axis < 3; axis++)
        brine_cells_fill(self->advected[axis], tile, 0);
    return true;
}

BRINE_DISPATCHED(bool, brine_perturbation_advect, (brine_perturbation * self, brine_error *error),
                 (self, error), self->solver->state.tiles.isa) {
    brine_state *state = &self->solver->state;
    brine_exchange_halos(&state->tiles, self->push, 3);
    brine_exchange_halos(&state->tiles, self->velocity, 3);
    if (!brine_try_tiles(&state->tiles, carry_tile, self, error))
        return false;
    brine_exchange_halo(&state->tiles, self->room);
    if (self->motion) {
        brine_exchange_halos(&state->tiles, self->passing, 3);
        brine_each_tile(&state->tiles, find_source, self);
    }
    for (int axis = 0; axis < 3; axis++)
        brine_state_replace(state, &self->velocity[axis], &self->advected[axis]);
    return true;
}

BRINE_DISPATCHED(bool, brine_perturbation_project,
                 (brine_perturbation * self, double *iterations, brine_error *error),
                 (self, iterations, error), self->solver->state.tiles.isa) {
    brine_projection projection = {&self->solver->state,
                                   self->room,
                                   self->velocity,
                                   self->motion ? self->source : NULL,
                                   self->potential,
                                   &self->system,
                                   1e-2};
    int taken = 0;
    if (!brine_project(&projection, &taken, error))
        return false;
    *iterations += taken;
    brine_extrapolate_through_walls(&projection, self->fastest);
    return true;
}
