/* Advection, through the flow as it is in the frame of the drift: the particles move by the
 * midpoint rule, and the surface and the velocity of deep or ambient water move semi-Lagrangian
 * (Stam, Stable Fluids, 1999). A long move is made in hops, so that no tile reads beyond its
 * neighbours. */
#include "nodes/liquid/drift.h"

#define FREE_STRIDE 0.45F /* of a particle in free flight, near a solid */
/* It stops short of a padded wall's middle, where normals are in doubt. */
#define THIN_STRIDE 0.25F
#define ALOFT 3.0F /* voxels above the surface, beyond the band that is interpolated cubically */
#define SKIN 0.01F /* the gap that particles keep from solids */

typedef struct hop {
    liquid *self;
    float scale; /* voxels moved, at 1 m/s */
    float *const *carried;
    liquid_motion *motions;
    liquid_flow_sum *flow_sums;
    /* For one tile: */
    liquid_motion motion;
    float reach; /* the motion's reach, summed over the axes */
    brine_margin margin;
    liquid_drift drift;
} hop;

typedef struct flow {
    brine_block components[3];
} flow;

static void fill_flow(const hop *hop, flow *flow, size_t tile) {
    for (int axis = 0; axis < 3; axis++)
        brine_block_fill(&flow->components[axis], liquid_tiles(hop->self),
                         hop->self->velocity[axis], tile, hop->margin);
}

BRINE_INLINE void flow_at(const hop *hop, const flow *flow, const vfloat at[3],
                          vfloat velocity[3]) {
    BRINE_EACH_AXIS (axis)
        velocity[axis] = vinterpolate(&flow->components[axis], at, (brine_site)axis, hop->margin);
}

/* The solve for two fluids does not make good the volume that straight paths change. */
BRINE_INLINE bool straightens(const hop *hop) {
    return !liquid_is(hop->self, LIQUID_IMMERSED);
}

/* ---- Cells ---- */

/* The weights of the Lagrange cubic through four values, for a point between the middle two. */
BRINE_INLINE void cubic_weights(vfloat t, vfloat weights[4]) {
    vfloat before = t + 1.0F, next = t - 1.0F, after = t - 2.0F;
    weights[0] = t * next * after * (-1.0F / 6);
    weights[1] = before * next * after * 0.5F;
    weights[2] = before * t * after * -0.5F;
    weights[3] = before * t * next * (1.0F / 6);
}

static vfloat interpolate_cubic(const brine_block *block, const vlocation *location) {
    vfloat weights[3][4], sum = {0};
    int32_t indices[BRINE_LANES];
    vspill(indices, location->index);
    BRINE_EACH_AXIS (axis)
        cubic_weights(location->share[axis], weights[axis]);
    for (ptrdiff_t x = 0; x < 4; x++) {
        vfloat slice = {0};
        for (ptrdiff_t y = 0; y < 4; y++) {
            vfloat v[4];
            vgather_fours(block->values + (x - 1) * BRINE_BLOCK_X + (y - 1) * BRINE_BLOCK_Y - 1,
                          indices, 2, v);
            const vfloat *w = weights[2];
            slice = vfma(vfma(v[0], w[0], v[1] * w[1]) + vfma(v[2], w[2], v[3] * w[3]),
                         weights[1][y], slice);
        }
        sum = vfma(slice, weights[0][x], sum);
    }
    return sum;
}

/* Where the cells at `i` were, by the midpoint rule. False if nothing is known to move them. Cells
 * that stay well out in the air take one step of Euler's rule instead. */
BRINE_INLINE bool trace_back(const hop *hop, const flow *flow, const brine_block *surface, size_t i,
                             vlocation *location) {
    const int *along = hop->margin.along;
    brine_margin margin = {{along[0] - 1, along[1] - 1, along[2] - 1}}; /* for the cubic */
    vfloat centre[3], velocity[3], middle[3], at[3], drift[3];
    vsite_position(i, BRINE_CENTRE, centre);
    BRINE_EACH_AXIS (axis)
        velocity[axis] = 0.5F * (vblock(&flow->components[axis], i, 0) +
                                 vblock(&flow->components[axis], i, brine_block_stride(axis)));
    vint known = vis_known(velocity[0] + velocity[1] + velocity[2]);
    if (!vany(known))
        return false;
    if (!vany(vblock(surface, i, 0) < ALOFT)) {
        vfloat modes[8];
        BRINE_EACH_AXIS (axis)
            at[axis] = centre[axis] - hop->scale * vwhere(known, velocity[axis]);
        *location = vlocate(at, BRINE_CENTRE, margin);
        vmodes(surface, location, modes);
        if (!vany(modes[0] < ALOFT))
            return true;
    }
    vdrift(&hop->drift, centre, drift);
    BRINE_EACH_AXIS (axis)
        at[axis] = centre[axis] - 0.5F * hop->scale * vwhere(known, velocity[axis] + drift[axis]);
    flow_at(hop, flow, at, middle);
    BRINE_EACH_AXIS (axis) {
        middle[axis] = vwhere(known, vknown_or(middle[axis], velocity[axis]));
        at[axis] = centre[axis] - hop->scale * middle[axis];
    }
    if (straightens(hop)) {
        flow_at(hop, flow, at, velocity);
        vstraighten(middle, velocity, drift);
    }
    BRINE_EACH_AXIS (axis)
        at[axis] = centre[axis] - hop->scale * vwhere(known, middle[axis]);
    *location = vlocate(at, BRINE_CENTRE, margin);
    return true;
}

/* Beside a thin wall it is linear, since the cubic would reach the other side. */
BRINE_INLINE vfloat moved_surface(const liquid *self, const brine_block *surface,
                                  const vlocation *location, size_t cell) {
    vfloat modes[8];
    vmodes(surface, location, modes);
    vfloat rough = vknown_or(modes[0], vload(self->surface + cell));
    vint is_near = (vabs(rough) < 2.5F) & (liquid_padding(self, cell) < 0.3F);
    return vany(is_near)
               ? vselect(is_near, vknown_or(interpolate_cubic(surface, location), rough), rough)
               : rough;
}

/* A wake is sheared too sharply for its faces to move with their cells: bubbles would drift one
 * way. */
static void move_wake(const hop *hop, const flow *flow, size_t tile) {
    BRINE_EACH_AXIS (axis) {
        brine_block wake;
        brine_block_fill(&wake, liquid_tiles(hop->self), hop->carried[axis], tile, hop->margin);
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat face[3], at[3], velocity[3], drift[3];
            vsite_position(i, (brine_site)axis, face);
            memcpy(at, face, sizeof at);
            vdrift(&hop->drift, face, drift);
            vint is_within = (vint){0} - 1;
            for (int half = 1; half <= 2; half++) {
                flow_at(hop, flow, at, velocity);
                is_within &= vis_known(velocity[0] + velocity[1] + velocity[2]);
                BRINE_EACH_AXIS (c)
                    at[c] =
                        face[c] -
                        0.5F * hop->scale *
                            vwhere(is_within, velocity[c] + (half == 1 ? drift[c] : velocity[c]));
            }
            /* At the band's edge it is 0. If it were kept there, an inflow would feed itself. */
            vfloat carried = vinterpolate(&wake, at, (brine_site)axis, hop->margin);
            vstore(hop->self->advected.velocity[axis] + cell,
                   vwhere(is_within & vis_known(carried), carried));
        }
    }
}

/* The velocity that arrives at each face. The path is that of the cell's centre, and the half cell
 * to the face is made good to first order; otherwise every eddy would lean one way. That shift
 * stays within the cell, since extrapolating would amplify.
 *
 * Interpolating at a share f of a cell diffuses by f (1 - f) / 2 along that axis. `diffusion` is
 * the least that any component has had. */
BRINE_INLINE void moved_faces(const hop *hop, const flow *carried, const vlocation *location,
                              vfloat moved[3], vfloat diffusion[3]) {
    vfloat modes[3][8];
    BRINE_EACH_AXIS (axis) {
        vmodes(&carried->components[axis], location, modes[axis]);
        diffusion[axis] = vsplat(1);
    }
    BRINE_EACH_AXIS (c) {
        vfloat value = modes[c][0];
        BRINE_EACH_AXIS (axis) {
            vfloat shift = vclamp(0.5F * hop->scale * vknown_or(modes[axis][4 >> c], vsplat(0)),
                                  -0.25F, 0.25F);
            vfloat share = vclamp(location->share[axis] + shift, 0, 1);
            value = vfma(share - location->share[axis], modes[c][4 >> axis], value);
            diffusion[axis] =
                vmin(vwhere(vis_known(value), 0.5F * share * (1.0F - share)), diffusion[axis]);
        }
        moved[c] = vknown_or(value, moved[c]);
    }
}

static void move_cells(const hop *hop, const flow *flow, const brine_block *surface, size_t tile) {
    const liquid *self = hop->self;
    bool is_first = hop->carried == self->velocity;
    bool carries = liquid_is(self, LIQUID_NARROW) && (is_first || hop->motion.nearest < -1.5F);
    struct flow later;
    for (int axis = 0; carries && !is_first && axis < 3; axis++)
        brine_block_fill(&later.components[axis], liquid_tiles(self), hop->carried[axis], tile,
                         hop->margin);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vlocation location;
        vfloat moved = vload(self->surface + cell);
        bool moves = !liquid_is_buried(self, cell) && trace_back(hop, flow, surface, i, &location);
        if (moves)
            moved = moved_surface(self, surface, &location, cell);
        vstore(self->advected.surface + cell, moved);
        vfloat faces[3], diffusion[3] = {{0}};
        BRINE_EACH_AXIS (axis)
            faces[axis] = vload(hop->carried[axis] + cell);
        if (moves && carries && vany(moved < 1.5F))
            moved_faces(hop, is_first ? flow : &later, &location, faces, diffusion);
        BRINE_EACH_AXIS (axis) {
            vstore(self->advected.velocity[axis] + cell, faces[axis]);
            vstore(self->advected.diffusion[axis] + cell, diffusion[axis]);
        }
    }
}

/* ---- Particles ---- */

typedef struct flight {
    vfloat at[3], own[3], airborne;
    vfloat wall[3]; /* the velocity of the nearest solid */
    vint has_hit;
} flight;

/* `flow` is NULL far from the liquid. */
BRINE_INLINE void velocity_of(const hop *hop, const flow *flow, const flight *flight,
                              const vfloat at[3], vfloat velocity[3]) {
    memcpy(velocity, flight->own, sizeof flight->own);
    if (!flow || !vany(flight->airborne < 1))
        return;
    flow_at(hop, flow, at, velocity);
    BRINE_EACH_AXIS (axis)
        velocity[axis] = vselect(flight->airborne < 1,
                                 vlerp(vknown_or(velocity[axis], flight->own[axis]),
                                       flight->own[axis], flight->airborne),
                                 flight->own[axis]);
}

/* `longest` is the most that one push may move a particle, in voxels. */
BRINE_INLINE void collide(const hop *hop, const brine_block *solid, float longest, flight *flight,
                          vint active) {
    for (int attempt = 0; attempt < 4; attempt++) {
        vlocation location = vlocate(flight->at, BRINE_CORNER, hop->margin);
        vfloat modes[8];
        vmodes(solid, &location, modes);
        vvec3 normal = {modes[4], modes[2], modes[1]};
        vfloat square = vdot(normal, normal);
        vint hits = active & (modes[0] < 0) & (square > 1e-12F) & (square < 16);
        if (!vany(hits))
            return;
        vfloat push = vwhere(
            hits, vmin((SKIN - modes[0]) / square, longest * vinverse_sqrt(square + 1e-20F)));
        flight->at[0] += normal.x * push;
        flight->at[1] += normal.y * push;
        flight->at[2] += normal.z * push;
        flight->has_hit |= hits;
    }
}

/* Moves particles by the midpoint rule (RK2), in strides that cannot jump a solid. The solids are
 * already where the hop ends, so a particle is kept ahead by as much as they had still to move. */
BRINE_INLINE void fly(const hop *hop, const flow *flow, const brine_block *solid, bool is_thin,
                      flight *flight, vint active) {
    vfloat left = vwhere(active, vsplat(hop->scale)), velocity[3], middle[3], drift[3], at[3];
    vfloat longest = is_thin ? vsplat(THIN_STRIDE)
                     : solid
                         ? vlerp(vsplat(LIQUID_LONGEST_HOP), vsplat(FREE_STRIDE), flight->airborne)
                         : vsplat(LIQUID_LONGEST_HOP);
    vdrift(&hop->drift, flight->at, drift);
    BRINE_EACH_AXIS (axis)
        flight->at[axis] = vfma(flight->wall[axis], left, flight->at[axis]);
    for (int stride = 0; stride < 64 && (stride == 0 || vany(left > 0)); stride++) {
        BRINE_EACH_AXIS (axis)
            at[axis] =
                flight->at[axis] - flight->wall[axis] * left - drift[axis] * (hop->scale - left);
        velocity_of(hop, flow, flight, at, velocity);
        vvec3 slip = {velocity[0] - flight->wall[0], velocity[1] - flight->wall[1],
                      velocity[2] - flight->wall[2]};
        vfloat fastest = vsqrt(vdot(slip, slip));
        vfloat span = vselect(fastest * left > longest, longest / fastest, left);
        BRINE_EACH_AXIS (axis)
            at[axis] = vfma(velocity[axis] - drift[axis], 0.5F * span, at[axis]);
        velocity_of(hop, flow, flight, at, middle);
        if (straightens(hop))
            vstraighten(middle, velocity, drift);
        BRINE_EACH_AXIS (axis)
            flight->at[axis] = vfma(middle[axis] - flight->wall[axis], span, flight->at[axis]);
        if (solid)
            collide(hop, solid, is_thin ? 2 * THIN_STRIDE : 1 + hop->reach, flight, left > 0);
        left -= span;
    }
}

/* Surface tension draws in a rim that is thinner than a voxel. Without this, a film would shed its
 * particles as dust, and an ambient fluid would comb them off a bubble. */
BRINE_INLINE void draw_in(const brine_block *surface, flight *flight) {
    vlocation location = vlocate(flight->at, BRINE_CENTRE, BRINE_ONE_CELL);
    vfloat modes[8];
    vmodes(surface, &location, modes);
    vvec3 normal = {modes[4], modes[2], modes[1]};
    vint is_near = (modes[0] > 0) & (modes[0] < 2) & vis_known(vdot(normal, normal));
    vfloat pull = vmin(modes[0] + 0.1F, vsplat(1)) * vinverse_sqrt(vdot(normal, normal) + 0.1F);
    flight->at[0] -= vwhere(is_near, normal.x * pull);
    flight->at[1] -= vwhere(is_near, normal.y * pull);
    flight->at[2] -= vwhere(is_near, normal.z * pull);
}

/* A particle that hits a solid in free flight takes the velocity of the move that it made. */
static void move_particles(const hop *hop, const flow *flow, const brine_block *surface,
                           size_t tile) {
    const brine_bucket *bucket = &hop->self->solver.state.particles.buckets[tile];
    brine_block solid, walls[3];
    bool collides =
        bucket->count && brine_cells_below(hop->self->clearance, tile, hop->reach + 1.5F);
    if (collides)
        brine_block_fill(&solid, liquid_tiles(hop->self), hop->self->solid, tile, hop->margin);
    bool are_moving = collides && liquid_is(hop->self, LIQUID_SOLIDS_MOVE);
    for (int axis = 0; are_moving && axis < 3; axis++)
        liquid_fill_block(hop->self, &walls[axis], hop->self->solid_velocity[axis], tile);
    bool is_thin = collides && liquid_has_thin_walls(hop->self, tile);
    BRINE_EACH_VECTOR (i, bucket->count) {
        flight flight = {0};
        vfloat start[3];
        BRINE_EACH_AXIS (axis) {
            start[axis] = flight.at[axis] = vload(brine_column(bucket, (size_t)axis) + i);
            flight.own[axis] = vload(brine_column(bucket, BRINE_VELOCITY + (size_t)axis) + i);
        }
        if (flow && liquid_is(hop->self, LIQUID_COHESIVE) && hop->self->hop == 0)
            draw_in(surface, &flight);
        flight.airborne =
            flow ? vairborne(vinterpolate(surface, flight.at, BRINE_CENTRE, BRINE_ONE_CELL))
                 : vsplat(1);
        for (int axis = 0; are_moving && axis < 3; axis++)
            flight.wall[axis] = vinterpolate(&walls[axis], flight.at, BRINE_CENTRE, BRINE_ONE_CELL);
        fly(hop, flow, collides ? &solid : NULL, is_thin, &flight, vwithin(i, bucket->count));
        BRINE_EACH_AXIS (axis) {
            float furthest = hop->motion.reach[axis] + 1;
            vfloat move = vclamp(flight.at[axis] - start[axis], -furthest, furthest);
            vfloat kept = vclamp(move / hop->scale, -hop->self->speed, hop->self->speed);
            vstore(brine_column(bucket, (size_t)axis) + i, start[axis] + move);
            vstore(brine_column(bucket, BRINE_VELOCITY + (size_t)axis) + i,
                   vlerp(flight.own[axis], kept, vwhere(flight.has_hit, flight.airborne)));
        }
    }
}

/* ---- Hops ---- */

static void hold_cells(const hop *hop, size_t tile) {
    const liquid *self = hop->self;
    brine_cells_copy(self->advected.surface, self->surface, tile);
    for (int axis = 0; axis < 3; axis++) {
        brine_cells_copy(self->advected.velocity[axis], hop->carried[axis], tile);
        brine_cells_fill(self->advected.diffusion[axis], tile, 0);
    }
}

static float total_reach(const liquid_motion *motion) {
    return motion->reach[0] + motion->reach[1] + motion->reach[2];
}

static float least_within(const brine_block *block, brine_margin margin) {
    vfloat least = vsplat(LIQUID_FAR);
    const int ends[] = {-margin.along[2], 0, margin.along[2]};
    for (int x = -margin.along[0]; x < 8 + margin.along[0]; x++)
        for (int y = -margin.along[1]; y < 8 + margin.along[1]; y += 2)
            for (size_t i = 0; i < 16; i += BRINE_LANES)
                for (int z = 0; z < 3; z++)
                    least = vmin(vblock(block, i, x * BRINE_BLOCK_X + y * BRINE_BLOCK_Y + ends[z]),
                                 least);
    return -vlargest(-least);
}

static void move_tile(void *user, size_t tile) {
    hop hop = *(const struct hop *)user;
    bool has_leaves = brine_tile_has_leaves(&hop.self->solver.state, tile);
    if (!has_leaves && !hop.self->solver.state.particles.buckets[tile].count) {
        hold_cells(&hop, tile);
        return;
    }
    hop.scale /= liquid_size(hop.self, tile);
    hop.motion = hop.motions[tile];
    hop.reach = total_reach(&hop.motion);
    hop.drift = LIQUID(drift_in)(hop.self, hop.flow_sums, tile);
    for (int axis = 0; axis < 3; axis++)
        hop.margin.along[axis] = (int)brine_min(ceilf(hop.motion.reach[axis]) + 2, 8);
    brine_block surface;
    if (hop.motion.nearest < 1 || liquid_is(hop.self, LIQUID_IMMERSED)) {
        brine_block_fill(&surface, liquid_tiles(hop.self), hop.self->surface, tile, hop.margin);
        hop.motion.nearest = least_within(&surface, hop.margin);
    }
    if (hop.motion.nearest >= 1 && !liquid_is(hop.self, LIQUID_IMMERSED)) {
        hold_cells(&hop, tile);
        move_particles(&hop, NULL, NULL, tile);
        return;
    }
    flow flow;
    fill_flow(&hop, &flow, tile);
    if (hop.motion.nearest < 2.5F)
        move_cells(&hop, &flow, &surface, tile);
    else
        hold_cells(&hop, tile);
    if (liquid_is(hop.self, LIQUID_IMMERSED))
        move_wake(&hop, &flow, tile);
    move_particles(&hop, &flow, &surface, tile);
}

/* Extrapolates the velocity as far as the hop reaches. Layers spread along the axes, so a diagonal
 * needs more of them; half as many again is nearly enough. */
static bool extrapolate_flow(const hop *hop) {
    const brine_state *state = &hop->self->solver.state;
    uint8_t *limits = calloc(state->tiles.count, sizeof *limits);
    for (size_t tile = state->tiles.first; limits && tile < state->tiles.end; tile++)
        limits[tile] =
            hop->motions[tile].nearest < 1 ? (uint8_t)ceilf(total_reach(&hop->motions[tile])) : 0;
    for (int axis = 0; limits && axis < 3; axis++)
        brine_extrapolate(&state->tiles, hop->self->velocity[axis], state->back_buffer,
                          (int)ceilf(1.5F * hop->self->speed * hop->scale), limits);
    free(limits);
    return limits;
}

/* ---- After a hop ---- */

/* The diffusion would make deep water viscous as it travels, so this takes it back. Taking any more
 * than there was would feed the eddies of rough water. */
static void sharpen_tile(void *user, size_t tile) {
    const hop *hop = user;
    const liquid *self = hop->self;
    brine_star moved[3];
    for (int axis = 0; axis < 3; axis++)
        moved[axis] = liquid_star(self, self->advected.velocity[axis], tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint is_deep = (vload(self->surface + cell) < -1.5F) & (vload(self->clearance + cell) > 1);
        vfloat excess[3] = {{0}};
        BRINE_EACH_AXIS (c) {
            vfloat own = vload(moved[c].own + i);
            for (int axis = 0; axis < 3 && vany(is_deep); axis++)
                excess[c] +=
                    vload(self->advected.diffusion[axis] + cell) *
                    (vbeside(&moved[c], i, axis, -1) + vbeside(&moved[c], i, axis, 1) - 2.0F * own);
            vstore(self->before[c] + cell, own - vwhere(is_deep & vis_known(excess[c]), excess[c]));
        }
    }
}

typedef struct carrying {
    const hop *hop;
    int axis;
} carrying;

/* Between hops, the frozen flow moves on with the drift. */
static void carry_flow(void *user, size_t tile) {
    const carrying *job = user;
    const liquid *self = job->hop->self;
    const brine_margin margin = {{8, 8, 8}};
    liquid_drift drift = LIQUID(drift_in)(self, job->hop->flow_sums, tile);
    brine_block faces;
    brine_block_fill(&faces, liquid_tiles(self), self->velocity[job->axis], tile, margin);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat at[3], velocity[3];
        vsite_position(i, (brine_site)job->axis, at);
        vdrift(&drift, at, velocity);
        BRINE_EACH_AXIS (axis)
            at[axis] -= job->hop->scale / liquid_size(self, tile) * velocity[axis];
        vstore(self->solver.state.back_buffer + cell,
               vknown_or(vinterpolate(&faces, at, (brine_site)job->axis, margin),
                         vblock(&faces, i, 0)));
    }
}

static bool make_hop(hop *hop, bool is_last, brine_error *error) {
    liquid *self = hop->self;
    brine_state *state = &self->solver.state;
    hop->flow_sums = LIQUID(sum_flow)(self);
    hop->motions = LIQUID(find_motions)(self, hop->scale);
    bool ok = hop->flow_sums && hop->motions && extrapolate_flow(hop);
    if (ok) {
        brine_each_tile(&state->tiles, move_tile, hop);
        brine_state_replace(state, &self->surface, &self->advected.surface);
        liquid_join_surface(self);
        liquid_join_faces(self, self->advected.velocity, true);
        if (liquid_is(self, LIQUID_NARROW)) {
            brine_exchange_halos(&state->tiles, self->advected.velocity, 3);
            brine_each_tile(&state->tiles, sharpen_tile, hop);
            brine_exchange_halos(&state->tiles, self->before, 3);
        }
        for (int axis = 0; !liquid_is(self, LIQUID_NARROW) && axis < 3; axis++)
            brine_state_replace(state, &self->before[axis], &self->advected.velocity[axis]);
        for (int axis = 0; !is_last && axis < 3; axis++) {
            brine_each_tile(&state->tiles, carry_flow, &(carrying){hop, axis});
            brine_state_replace(state, &self->velocity[axis], &state->back_buffer);
        }
        brine_particles_migrate(&state->particles, &state->tiles);
        liquid_cross_levels(self);
    }
    free(hop->flow_sums);
    free(hop->motions);
    return ok || brine_fail_memory(error);
}

/* Solids are sampled where each hop ends. */
static bool open_hop(liquid *self, int hops, brine_error *error) {
    double end = self->solver.time;
    self->solver.time -= self->solver.step * (hops - 1 - self->hop) / hops;
    bool ok = hops == 1 || LIQUID(open_solids)(self, error);
    self->solver.time = end;
    return ok;
}

BRINE_PHASE(liquid_advect) {
    liquid *self = (liquid *)solver;
    double scale = solver->step / solver->state.voxel, reach = liquid_reach(self);
    if (!LIQUID(open_inputs)(self, error))
        return false;
    int hops = (int)brine_max(ceil(reach / LIQUID_LONGEST_HOP), 1);
    hop hop = {self, self->hop_scale = (float)(scale / hops)};
    for (self->hop = 0; self->hop < hops; self->hop++) {
        hop.carried = self->hop                          ? self->before
                      : liquid_is(self, LIQUID_IMMERSED) ? self->ambient.wake
                                                         : self->velocity;
        if (!open_hop(self, hops, error) ||
            !LIQUID(retile)(self, hop.scale, self->hop == 0 && solver->substep == 1, error) ||
            !LIQUID(sample_inputs)(self, error) || !make_hop(&hop, self->hop + 1 == hops, error) ||
            (self->hop + 1 < hops && !LIQUID(refill)(self, error)))
            return false;
    }
    return true;
}
