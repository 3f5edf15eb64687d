/* The local simulation by which bubbles move the water. Its unknown is only what they add to the
 * water's velocity, so with no bubbles the water is exactly as it was given. The surface is a lid
 * and colliders are walls; where the tiles end, it is open. */
#include "nodes/whitewater/whitewater.h"

#define STILL 0.005F /* m/s: a tile that is stirred less, and has no bubbles near, is dropped */
#define FURTHEST 7   /* voxels that the stirring is carried in a substep */

enum {
    CARRIED = 0 /* the work arrays */
};

/* ---- Tiles ---- */

enum {
    IDLE,
    STIRRED,
    BUBBLING
};

static void mark_tile(void *user, size_t tile) {
    const whitewater *self = user;
    const brine_bucket *bucket = whitewater_bucket(self, tile);
    float *const *arrays = self->room ? self->stirring : self->push;
    vint bubbles = {0}, moves = {0};
    BRINE_EACH_VECTOR (i, bucket->count)
        bubbles |=
            vwithin(i, bucket->count) & (vload(brine_column(bucket, WHITEWATER_IS_FOAM) + i) == 0);
    for (int axis = 0; axis < 3; axis++)
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            moves |= vabs(vload(brine_cells_of(arrays[axis], tile) + i)) > (self->room ? STILL : 0);
    self->solver.state.tiles.marks[tile] = vany(bubbles) && self->room ? BUBBLING
                                           : vany(moves)               ? STIRRED
                                                                       : IDLE;
}

bool WHITEWATER(want_stirred)(whitewater *self, brine_places *wanted) {
    const brine_tiles *tiles = &self->solver.state.tiles;
    if (!self->options->two_way)
        return true;
    brine_each_tile(tiles, mark_tile, self);
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        for (int32_t step = 0; tiles->marks[tile] && step < 27; step++) {
            size_t other = tiles->around[tile][step];
            bool wants_itself = other >= tiles->first && other < tiles->end && tiles->marks[other];
            if ((step == BRINE_ITSELF || (tiles->marks[tile] == BUBBLING && !wants_itself)) &&
                !BRINE_PUSH(*wanted, brine_coordinate_add(tiles->places[tile],
                                                          brine_coordinate_in_cube(step, 3, -1))))
                return false;
        }
    }
    return true;
}

/* ---- A substep ---- */

/* Whether any of it is open. */
static bool sample_room(const whitewater *self, const brine_probe *probe, bool *is_open) {
    float *room = brine_cells_of(self->room, probe->tile), solid[BRINE_CELLS];
    vint open = {0};
    if (!brine_probe_distance(probe, WHITEWATER_WATER, BRINE_CENTRE, 2, room) ||
        !brine_probe_distance(probe, WHITEWATER_COLLIDER, BRINE_CENTRE, 2, solid))
        return false;
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        vstore(room + i, vmin(-vload(room + i), vload(solid + i)));
        open |= vload(room + i) > -2;
    }
    *is_open = vany(open);
    return true;
}

/* From the water's velocity at the centres to how far back each cell looks, in voxels. */
static brine_margin trace_back(const whitewater *self, size_t tile, brine_triples ways) {
    float scale = (float)(-self->solver.step / self->solver.state.voxel);
    brine_margin margin;
    BRINE_EACH_AXIS (axis) {
        brine_star own = brine_star_of(&self->solver.state.tiles, self->stirring[axis], tile);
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

static void carry(const whitewater *self, size_t tile, brine_triples ways) {
    const brine_tiles *tiles = &self->solver.state.tiles;
    float kept = (float)exp(-self->options->guiding * self->solver.step);
    brine_margin margin = trace_back(self, tile, ways);
    brine_block block;
    BRINE_EACH_AXIS (axis) {
        brine_star push = brine_star_of(tiles, self->push[axis], tile);
        BRINE_ISA(brine_block_fill)(&block, tiles, self->stirring[axis], tile, margin);
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            vfloat at[3];
            vsite_position(i, (brine_site)axis, at);
            for (int along = 0; along < 3; along++)
                at[along] += vload(ways[along] + i);
            vstore(brine_cells_of(self->work[CARRIED + axis], tile) + i,
                   kept * vinterpolate(&block, at, (brine_site)axis, margin) +
                       vbetween(&push, i, axis, -1));
        }
    }
}

static bool carry_tile(void *user, size_t tile, int worker, brine_error *error) {
    const whitewater *self = user;
    brine_probe probe = {&self->solver, tile, worker, error, 1};
    brine_triples ways;
    bool is_open = false;
    brine_cells_fill(self->potential, tile, 0);
    if (!sample_room(self, &probe, &is_open) ||
        (is_open && !brine_probe_coarsely(&probe, WHITEWATER_VELOCITY,
                                          (float *const[]){ways[0], ways[1], ways[2]})))
        return false;
    if (is_open)
        carry(self, tile, ways);
    for (int axis = 0; !is_open && axis < 3; axis++)
        brine_cells_fill(self->work[CARRIED + axis], tile, 0);
    return true;
}

static void forget_closed(void *user, size_t tile) {
    const whitewater *self = user;
    brine_star room = brine_star_of(&self->solver.state.tiles, self->room, tile);
    BRINE_EACH_AXIS (axis) {
        float *faces = brine_cells_of(self->stirring[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(faces + i,
                   vselect(vopening(&room, i, axis, -1) > 0, vload(faces + i), vsplat(NAN)));
    }
}

static void clear_unknown(void *user, size_t tile) {
    const whitewater *self = user;
    for (int axis = 0; axis < 3; axis++) {
        float *faces = brine_cells_of(self->stirring[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(faces + i, vknown_or(vload(faces + i), vsplat(0)));
    }
}

static void share_all(const brine_tiles *tiles, float *const arrays[3]) {
    for (int axis = 0; axis < 3; axis++)
        brine_tiles_share(tiles, arrays[axis]);
}

/* So that foam, which lies on the lid, gets the whole of the flow under it. */
static void extend_through_lid(whitewater *self) {
    brine_state *state = &self->solver.state;
    brine_each_tile(&state->tiles, forget_closed, self);
    share_all(&state->tiles, self->stirring);
    for (int axis = 0; axis < 3; axis++) {
        brine_cells_fill(self->stirring[axis], 0, NAN);
        BRINE_ISA(brine_extend)(&state->tiles, self->stirring[axis], state->spare, 2, NULL);
        brine_cells_fill(self->stirring[axis], 0, 0);
    }
    brine_each_tile(&state->tiles, clear_unknown, self);
    share_all(&state->tiles, self->stirring);
}

bool WHITEWATER(stir)(brine_solver *solver, brine_error *error) {
    whitewater *self = (whitewater *)solver;
    brine_state *state = &solver->state;
    int iterations = 0;
    if (self->options->two_way)
        share_all(&state->tiles, self->push);
    if (!self->room)
        return true;
    share_all(&state->tiles, self->stirring);
    if (!brine_try_tiles(&state->tiles, carry_tile, self, error))
        return false;
    brine_tiles_share(&state->tiles, self->room);
    for (int axis = 0; axis < 3; axis++)
        brine_state_replace(state, &self->stirring[axis], &self->work[CARRIED + axis]);
    if (!BRINE_ISA(brine_project)(&(brine_projection){state, self->room, self->stirring, NULL,
                                                      self->potential, self->work, 1e-2},
                                  &iterations, error))
        return false;
    solver->statistics[WHITEWATER_ITERATIONS] += iterations;
    extend_through_lid(self);
    return true;
}

static void centre_tile(void *user, size_t tile) {
    const whitewater *self = user;
    BRINE_EACH_AXIS (axis) {
        brine_star faces = brine_star_of(&self->solver.state.tiles, self->stirring[axis], tile);
        BRINE_EACH_VECTOR (i, BRINE_CELLS)
            vstore(brine_cells_of(self->work[axis], tile) + i, vbetween(&faces, i, axis, 1));
    }
}

void WHITEWATER(centre_stirring)(whitewater *self) {
    brine_each_tile(&self->solver.state.tiles, centre_tile, self);
}
