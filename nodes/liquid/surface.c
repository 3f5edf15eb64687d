/* The level set after advection: it is corrected by the particles, redistanced, extrapolated into
 * solids, and offset to keep the volume. Redistancing solves the Eikonal equation as in Bridson,
 * Fluid Simulation for Computer Graphics, but by Jacobi passes.
 *
 * Each correction leaves alone a value that is nearly right, so calm water keeps the smoothness
 * that it was given. */
#include "nodes/liquid/liquid.h"

/* How far the particles' fill may be from that which the surface implies. */
#define SHORTFALL 0.3F
#define EXCESS 0.2F
#define NOISE 0.6F /* voxels: a correction that chance alone may call for */
#define SMOOTH                                                                                     \
    0.2F /* 1/voxels: the mean curvature, doubled, of a surface that advection keeps well */
#define LONG_MOVE 2.5        /* voxels */
#define HYPERDIFFUSION 0.008 /* in the longest capillary step; above 1/72 it would be unstable */
#define SLACK 0.1F           /* how far a value may be from a true distance, given its neighbours */

/* The distance to a flat surface from a cell with this fill, under a tent kernel. */
BRINE_INLINE vfloat distance_of_fill(vfloat fill) {
    vfloat held = vclamp(fill, 0, 1), lesser = vmin(held, 1.0F - held);
    return vflip(1.0F - vsqrt(2.0F * lesser), 0.5F - held);
}

/* ---- Following the particles ---- */

BRINE_INLINE vfloat follow_particles(const liquid *self, size_t cell, vfloat surface,
                                     float shortfall) {
    vfloat clearance = vload(self->clearance + cell), fill = vload(self->fill + cell);
    vfloat room = vfill_of_distance(-clearance);
    /* Where solids meet there is less room than one distance tells. */
    vfloat least = fill / vmax(room, vsplat(0.5F)) - EXCESS;
    vfloat most = fill / vmax(room * room * room, vsplat(0.1F)) + shortfall;
    vint has_particles = liquid_is(self, LIQUID_NARROW) ? surface > -1.5F : (vint){0} - 1;
    vfloat held =
        vselect((least > 0) & (clearance > 0), vmin(surface, distance_of_fill(least)), surface);
    return vselect((most < 1) & has_particles & (clearance > 0), vmax(held, distance_of_fill(most)),
                   held);
}

/* The fill is too rough a measure to stir water that is at rest. The level set's errors come of
 * motion, so a small one is corrected only as fast as the water moves past the nearest solid. */
BRINE_INLINE vfloat greatest_correction(const liquid *self, size_t cell) {
    vfloat slip = {0};
    BRINE_EACH_AXIS (axis)
        slip += vabs(vload(self->before[axis] + cell) -
                     (liquid_is(self, LIQUID_SOLIDS_MOVE) ? vload(self->solid_velocity[axis] + cell)
                                                          : vsplat(0)));
    vint is_limited = (vload(self->surface + cell) < 1.5F) & vis_known(slip);
    return vselect(is_limited, 4 * self->hop_scale / liquid_size(self, cell / BRINE_CELLS) * slip,
                   vsplat(2 * LIQUID_FAR));
}

/* Particles that a change of level has respaced are noisier, and would pit calm water. So a smooth
 * surface is spared the corrections that chance may call for. This leaves its curvature in the back
 * buffer. */
static void measure_bends(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->solver.state.back_buffer + cell, vlaplacian(&surface, i));
}

/* A long move stretches a band of particles thin, and they then say little about the surface. */
static void follow_tile(void *user, size_t tile) {
    const liquid *self = user;
    float shortfall =
        SHORTFALL *
        (float)brine_max(liquid_bulk_reach(self) / liquid_size(self, tile) / LONG_MOVE, 1);
    if (!brine_tile_has_leaves(&self->solver.state, tile))
        return;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat old = vload(self->surface + cell), most = greatest_correction(self, cell);
        vfloat change = follow_particles(self, cell, old, shortfall) - old;
        if (liquid_is(self, LIQUID_ADAPTIVE)) {
            vint is_smooth = vabs(vload(self->solver.state.back_buffer + cell)) < SMOOTH;
            change = vwhere(
                (vload(self->rim + cell) == 0) & ~(is_smooth & (vabs(change) < 2 * NOISE)), change);
        }
        vstore(self->surface + cell,
               old + vselect(vabs(change) > NOISE, change, vmin(vmax(change, -most), most)));
    }
}

static double measure_tile(void *user, size_t tile) {
    const liquid *self = user;
    vfloat volume = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        volume += liquid_counted_volume(self, cell, vload(self->surface + cell));
    return vsum(volume);
}

/* ---- Long moves and thin films lose more than the pressure can make good in time ---- */

/* The surface's area, in units of a cell's face. */
static double area_tile(void *user, size_t tile) {
    const liquid *self = user;
    vfloat area = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        area += vwhere(vabs(vload(self->surface + cell)) < 0.5F,
                       liquid_room(self, cell) * vleaf_volume(&self->solver.state, cell));
    return vsum(area) / liquid_size(self, tile);
}

typedef struct inflation {
    const liquid *self;
    float distance;
} inflation;

/* Offsets the surface, except near emitters, which would undo that. */
static void inflate_tile(void *user, size_t tile) {
    const inflation *job = user;
    const liquid *self = job->self;
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat share = liquid_is(self, LIQUID_EMITS)
                           ? vclamp(vload(self->sources.emitter + cell) - 1.0F, 0, 1)
                           : vsplat(1);
        vstore(self->surface + cell,
               vclamp(vload(self->surface + cell) - share * job->distance / liquid_size(self, tile),
                      -self->deepest, LIQUID_FAR));
    }
}

static void inflate(liquid *self) {
    const brine_tiles *tiles = liquid_tiles(self);
    double most = brine_clamp(0.1 * (liquid_bulk_reach(self) - LONG_MOVE), 0.1, 0.75);
    for (int round = 0; round < 2; round++) {
        double area = brine_max(brine_reduce_tiles(tiles, BRINE_SUM, area_tile, self), 1);
        double distance = (self->solver.state.numbers[LIQUID_TARGET] - self->volume) / area;
        brine_each_tile(tiles, inflate_tile,
                        &(inflation){self, (float)brine_clamp(distance, -most, most)});
        self->volume = brine_reduce_tiles(tiles, BRINE_SUM, measure_tile, self);
    }
    brine_exchange_halo(liquid_tiles(self), self->surface);
}

/* ---- Redistancing ---- */

typedef struct neighbourhood {
    vfloat own, low[3], high[3];
} neighbourhood;

/* Godunov's solution of |grad| = 1, from the nearer neighbour along each axis. */
BRINE_INLINE vfloat distance_from(const neighbourhood *around) {
    vfloat near[3];
    BRINE_EACH_AXIS (axis)
        near[axis] = vmin(vabs(around->low[axis]), vabs(around->high[axis]));
    vfloat lesser = vmin(near[0], near[1]), greater = vmax(near[0], near[1]);
    vfloat a = vmin(lesser, near[2]);
    vfloat b = vmax(lesser, vmin(greater, near[2])) - a, c = vmax(greater, near[2]) - a;
    b = vmin(b, vsplat(1));
    vfloat of_two = 0.5F * (b + vsqrt(2.0F - b * b));
    c = vmin(c, of_two);
    vfloat sum = b + c;
    return a +
           (sum + vsqrt(vmax(sum * sum - 3.0F * (b * b + c * c - 1.0F), vsplat(0)))) * (1.0F / 3);
}

/* A cell next to the surface is only scaled, which leaves the surface where it is. */
BRINE_INLINE vfloat rescaled(const neighbourhood *around) {
    vfloat own = vclamp(around->own, -1, 1), square = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat sides[] = {around->low[axis], around->high[axis]}, across = {0};
        for (int side = 0; side < 2; side++)
            across = vmax(across, vwhere((sides[side] < 0) != (own < 0),
                                         vabs(vclamp(sides[side], -1, 1) - own)));
        vfloat slope = vselect(across > 0, across, vclamp(0.5F * (sides[1] - sides[0]), -1, 1));
        square = vfma(slope, slope, square);
    }
    vfloat slope = vsqrt(square);
    return vclamp(own * vclamp(vclamp(slope, 0.8F, 1.2F) / slope, 0.5F, 1.2F), -1, 1);
}

BRINE_INLINE vfloat redistanced(const neighbourhood *around) {
    vint is_inside = around->own < 0, crosses = {0};
    BRINE_EACH_AXIS (axis)
        crosses |= ((around->low[axis] < 0) != is_inside) | ((around->high[axis] < 0) != is_inside);
    vfloat distance = distance_from(around);
    vfloat size = vmin(vmax(vabs(around->own), distance - SLACK), distance + SLACK);
    vfloat result = vselect(is_inside, -size, size);
    return vany(crosses) ? vselect(crosses, rescaled(around), result) : result;
}

/* How the level set is extrapolated into solids. */
typedef struct extrapolation {
    float lean;       /* the cosine of the contact angle */
    float weights[3]; /* of the axes, along which it is carried in */
} extrapolation;

/* With no surface tension the surface is extrapolated level, as that of a pool at rest must be. */
static extrapolation extrapolation_of(const liquid_parameters *options) {
    double gravity = brine_length(options->gravity);
    bool is_level = options->surface_tension == 0;
    extrapolation result = {is_level ? 0 : (float)cos(options->contact_angle * BRINE_PI / 180)};
    for (int axis = 0; axis < 3; axis++)
        result.weights[axis] =
            is_level && gravity > 0 ? (float)(1 - fabs(options->gravity[axis]) / gravity) : 1;
    return result;
}

BRINE_INLINE int corner_of_face(int axis, int k) {
    return (k & 1) * brine_block_stride((axis + 1) % 3) +
           (k >> 1) * brine_block_stride((axis + 2) % 3);
}

/* Of the distance to solids, from a cell's corners. */
BRINE_INLINE vfloat rise_across(const brine_block *corners, size_t i, int axis) {
    vfloat sum = {0};
    for (int k = 0; k < 4; k++)
        sum += vblock(corners, i, corner_of_face(axis, k) + brine_block_stride(axis)) -
               vblock(corners, i, corner_of_face(axis, k));
    return vclamp(sum / 4, -1, 1);
}

/* In the middle of a thin wall a cell may have just changed sides, and the steepest way out tells
 * which it is on. Where two walls meet, its neighbours are all in the padding too, and only its
 * corners can tell. */
BRINE_INLINE vfloat from_its_side(const neighbourhood *around, const brine_star *clearance,
                                  const brine_block *corners, size_t i, vfloat otherwise) {
    vfloat total = vsplat(1e-9F), sum = total * around->own, sides[3][2], room = vsplat(-1);
    for (int k = 0; k < 6; k++)
        room = vmax(room, sides[k / 2][k % 2] = vbeside(clearance, i, k / 2, k % 2 * 2 - 1));
    BRINE_EACH_AXIS (axis) {
        vfloat *side = sides[axis];
        vfloat rise = vflip(vmax(vmax(side[0], side[1]) - vload(clearance->own + i), vsplat(0)),
                            side[1] - side[0]);
        rise = vselect(room > 0, rise, rise_across(corners, i, axis));
        vfloat weight = rise * rise * rise * rise;
        sum = vfma(weight, vselect(rise < 0, around->low[axis], around->high[axis]), sum);
        total += weight;
    }
    return vselect((room < 0) | (vload(clearance->own + i) < -0.5F), sum / total, otherwise);
}

/* A thin floor's padding ends at its walls, so the cells beside one in it may be on the other side.
 * A cell that is open upward or downward belongs with the next cell that way, and its level is
 * within a voxel of that one's. */
BRINE_INLINE vfloat held_upright(const liquid *self, const neighbourhood *around,
                                 const brine_block *corners, size_t i, vfloat value) {
    int axis = liquid_upright_axis(self);
    vfloat rise = rise_across(corners, i, axis), room = vsplat(-1);
    for (int k = 0; k < 4; k++)
        room = vmax(room,
                    vselect(rise > 0,
                            vblock(corners, i, corner_of_face(axis, k) + brine_block_stride(axis)),
                            vblock(corners, i, corner_of_face(axis, k))));
    vfloat next = vselect(rise > 0, around->high[axis], around->low[axis]);
    vfloat least = next - vcount(rise * (float)self->options->gravity[axis] < 0);
    return vselect((room > 0) & (vabs(rise) > 0.3F), vmin(vmax(value, least), least + 1.0F), value);
}

/* Only in what is all but a floor or a ceiling do the weights give way, and all axes count. Just
 * under a gentle slope a cell keeps its `unaided` value: it may hold shallow water, whose level
 * must answer to its own flow. */
BRINE_INLINE vfloat extrapolated(const neighbourhood *around, const brine_star *clearance, size_t i,
                                 const extrapolation *how, vint is_padded, vfloat unaided) {
    vfloat own = vload(clearance->own + i), total = vsplat(1e-6F), sum = total * around->own;
    vfloat rises[3], values[3], slope = {0}, climb = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat low = vbeside(clearance, i, axis, -1), high = vbeside(clearance, i, axis, 1);
        rises[axis] = vmax(vmax(low, high) - own, vsplat(0));
        values[axis] = vselect(low > high, around->low[axis], around->high[axis]);
        slope += rises[axis] * how->weights[axis];
        climb += rises[axis] * (1 - how->weights[axis]);
    }
    BRINE_EACH_AXIS (axis) {
        vfloat weight = rises[axis] * (how->weights[axis] + vmax(0.01F - 0.2F * slope, vsplat(0)));
        sum = vfma(weight, values[axis], sum);
        total += weight;
    }
    vfloat result = (sum - vwhere((own > -3) & (total > 0.5F), vsplat(how->lean))) / total;
    return vselect(~is_padded & (own > -0.9F) & (slope > 0.02F) &
                       (slope < vmin(climb, vsplat(0.7F))),
                   unaided, result);
}

/* Far in the air or deep in the water, where all is at the clamp, nothing can change. */
BRINE_INLINE bool is_idle(const liquid *self, const neighbourhood *around) {
    vfloat least = around->own, most = least;
    BRINE_EACH_AXIS (axis) {
        least = vmin(least, vmin(around->low[axis], around->high[axis]));
        most = vmax(most, vmax(around->low[axis], around->high[axis]));
    }
    vint is_clamped = ((least > LIQUID_FAR - 1e-3F) & (around->own <= LIQUID_FAR)) |
                      ((most < 1e-3F - self->deepest) & (around->own >= -self->deepest));
    return !vany(~is_clamped);
}

static void redistance_tile(void *user, size_t tile) {
    const liquid *self = user;
    if (brine_tile_is_ghost(&self->solver.state, tile)) {
        brine_cells_copy(self->solver.state.back_buffer, self->surface, tile);
        return;
    }
    brine_star surface = liquid_star(self, self->surface, tile);
    brine_star clearance = liquid_star(self, self->clearance, tile);
    extrapolation how = extrapolation_of(self->options);
    brine_block corners;
    bool is_thin = liquid_has_thin_walls(self, tile);
    if (is_thin)
        liquid_fill_block(self, &corners, self->solid, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        neighbourhood around = {vload(surface.own + i)};
        if (liquid_is_buried(self, cell)) {
            vstore(self->solver.state.back_buffer + cell, around.own);
            continue;
        }
        BRINE_EACH_AXIS (axis) {
            vfloat beyond = 2.0F * around.own; /* the edge of the tiles, which tells nothing */
            around.low[axis] = vknown_or(vbeside(&surface, i, axis, -1), beyond);
            around.high[axis] = vknown_or(vbeside(&surface, i, axis, 1), beyond);
        }
        if (!is_thin && is_idle(self, &around)) {
            vstore(self->solver.state.back_buffer + cell, around.own);
            continue;
        }
        neighbourhood sided = around;
        for (int k = 0; is_thin && k < 6; k++) {
            vfloat *other = k % 2 ? &sided.high[k / 2] : &sided.low[k / 2];
            *other = vselect(vparts_two_sides(&surface, &clearance, i, k / 2, k % 2 * 2 - 1),
                             around.own, *other);
        }
        vfloat result = vany(vload(clearance.own + i) > -0.9F) ? redistanced(&sided) : around.own;
        vint is_solid = vload(clearance.own + i)<0, is_padded = liquid_padding(self, cell)> 0.02F;
        if (vany(is_solid))
            result = vselect(is_solid,
                             extrapolated(&around, &clearance, i, &how, is_padded, result), result);
        vint is_within = is_padded & is_solid;
        if (is_thin && vany(is_within))
            result =
                vselect(is_within, from_its_side(&around, &clearance, &corners, i, result), result);
        if (is_thin && vany(is_solid))
            result = vselect(is_solid, held_upright(self, &around, &corners, i, result), result);
        vstore(self->solver.state.back_buffer + cell, vclamp(result, -self->deepest, LIQUID_FAR));
    }
}

static void redistance(liquid *self, int passes) {
    brine_state *state = &self->solver.state;
    for (int pass = 0; pass < passes; pass++) {
        brine_each_tile(&state->tiles, redistance_tile, self);
        brine_state_replace(state, &self->surface, &state->back_buffer);
    }
}

/* ---- Surface tension feeds on wrinkles the size of a cell. Hyperdiffusion, by the fourth
 * derivative, removes them and leaves planes and spheres alone ---- */

typedef struct hyperdiffusion {
    const liquid *self;
    float *input, *output;
    float rate; /* 0 for the Laplacian alone */
} hyperdiffusion;

static void hyperdiffuse_tile(void *user, size_t tile) {
    const hyperdiffusion *job = user;
    const liquid *self = job->self;
    brine_star input = liquid_star(self, job->input, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat sum = vlaplacian(&input, i), surface = vload(self->surface + cell);
        vint counts = (vabs(surface) < 2.5F) & (vload(self->clearance + cell) > 1);
        vstore(job->output + cell,
               job->rate == 0 ? sum
                              : surface - job->rate * vwhere(counts, vknown_or(sum, vsplat(0))));
    }
}

static void hyperdiffuse(liquid *self) {
    brine_state *state = &self->solver.state;
    float rate =
        (float)(HYPERDIFFUSION * brine_min(self->solver.step / liquid_capillary_step(self), 1));
    if (!(rate > 0))
        return;
    brine_each_tile(&state->tiles, hyperdiffuse_tile,
                    &(hyperdiffusion){self, self->surface, self->laplacian});
    brine_exchange_halo(&state->tiles, self->laplacian);
    brine_each_tile(&state->tiles, hyperdiffuse_tile,
                    &(hyperdiffusion){self, self->laplacian, state->back_buffer, rate});
    brine_state_replace(state, &self->surface, &state->back_buffer);
}

BRINE_PHASE(liquid_update_surface) {
    liquid *self = (liquid *)solver;
    if (solver->substep > 0 && liquid_is(self, LIQUID_IMMERSED) && self->options->keep_volume)
        LIQUID(fit_surface)(self);
    if (solver->substep > 0 && liquid_is(self, LIQUID_ADAPTIVE))
        brine_each_tile(liquid_tiles(self), measure_bends, self);
    if (solver->substep > 0)
        brine_each_tile(liquid_tiles(self), follow_tile, self);
    LIQUID(apply_sources)(self);
    solver->state.numbers[LIQUID_TARGET] += solver->state.numbers[LIQUID_INFLOW] * solver->step;
    redistance(self, solver->substep > 0 && liquid_bulk_reach(self) < 1 ? 2 : 4);
    hyperdiffuse(self);
    self->volume = brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, measure_tile, self);
    /* The tolerance is tighter where companions trade volume with the liquid. */
    bool is_far_off = fabs(self->volume / solver->state.numbers[LIQUID_TARGET] - 1) >
                      (liquid_is(self, LIQUID_ACCOMPANIED) ? 0.002 : 0.02);
    if (liquid_keeps_volume(self) && (is_far_off || liquid_bulk_reach(self) > LONG_MOVE))
        inflate(self);
    liquid_join_surface(self);
    return true;
}
