/* Bubbles and foam move by a predictor and a corrector: each moves at its old velocity, finds its
 * new one there, and is corrected to the mean.
 *
 * A bubble's only mass is its added mass, half that of the water it displaces. So with w its
 * velocity through water that accelerates at a, dw/dt = 2 (a - g) - (9 nu / r^2 + 3 C |w| / 4 r) w.
 * A large bubble flattens, and so has the larger C of Tomiyama et al., 1998. The drag is implicit.
 * It takes the radius of the small bubbles that a particle stands for, which is the same as scaling
 * its linear term by l^2 and its quadratic one by l. */
#include "nodes/whitewater/group.h"

#include "engine/base/waves.h"

#define VISCOSITY 1e-6F /* of water, in m^2/s */
#define ROUND_DRAG 0.7F /* C, of a round bubble in water that is not pure */
#define MOST_AIR 0.5F   /* more in a cell pushes no harder */
#define CRUSHING 2.0F   /* the crowding above which foam wears out faster */
#define CRUSHED 10.0F   /* that extra wear a second, for each unit of crowding beyond */
#define FRAYING 2.0F    /* how much faster again a lone bubble wears than one in a raft */
#define RAFT 0.7F       /* the crowding of a raft */
#define ALONE 0.25F

/* What a tile's groups share. */
typedef struct surroundings {
    brine_perturbation_blocks perturbation;
    vquad pushes[BRINE_CELLS]; /* three components, and the share of air */
} surroundings;

BRINE_INLINE vvec3 load_triple(const whitewater_group *group, size_t column, size_t i) {
    return (vvec3){vload(whitewater_column(group, column) + i),
                   vload(whitewater_column(group, column + 1) + i),
                   vload(whitewater_column(group, column + 2) + i)};
}

/* A group need not start on a whole vector, so the last may not write beyond it. */
BRINE_INLINE void store_column(const whitewater_group *group, size_t column, size_t i, vfloat a) {
    float *to = whitewater_column(group, column) + i;
    vstore(to, vselect(vwithin(i, group->count), a, vload(to)));
}

BRINE_INLINE void store_triple(const whitewater_group *group, size_t column, size_t i, vvec3 a) {
    store_column(group, column, i, a.x);
    store_column(group, column + 1, i, a.y);
    store_column(group, column + 2, i, a.z);
}

BRINE_INLINE vvec3 load_sampled(brine_triples values, size_t i) {
    return (vvec3){vload(values[0] + i), vload(values[1] + i), vload(values[2] + i)};
}

BRINE_INLINE void shift_samples(whitewater_group *group, size_t i, vvec3 metres) {
    const vfloat parts[] = {metres.x, metres.y, metres.z};
    BRINE_EACH_AXIS (axis)
        vstore_double(group->samples.at[axis] + i,
                      vdouble_add(vload_double(group->samples.at[axis] + i), vwiden(parts[axis])));
}

static void predict(whitewater_group *group, float step) {
    brine_samples_of_particles(&group->probe, group->first, group->first + group->count,
                               &group->samples);
    BRINE_EACH_VECTOR (i, group->count)
        shift_samples(group, i, vvec3_scale(load_triple(group, BRINE_VELOCITY, i), vsplat(step)));
}

BRINE_INLINE vvec3 perturbation_at(const whitewater_group *group, const surroundings *around,
                                   size_t i) {
    return vperturbation(&around->perturbation, load_triple(group, BRINE_POSITION, i));
}

BRINE_INLINE void finish_step(whitewater_group *group, size_t i, vvec3 flow, vvec3 velocity) {
    float step = (float)group->self->solver.step;
    shift_samples(group, i,
                  vvec3_scale(vvec3_subtract(velocity, load_triple(group, BRINE_VELOCITY, i)),
                              vsplat(step / 2)));
    store_triple(group, BRINE_VELOCITY, i, velocity);
    store_triple(group, WHITEWATER_FLOW, i, flow);
    store_column(group, WHITEWATER_AGE, i,
                 vload(whitewater_column(group, WHITEWATER_AGE) + i) + step);
}

/* ---- Bubbles ---- */

/* Transfers bubbles' pushes to the grid, by trilinear weights that are clamped to the tile. */
BRINE_INLINE void pushes_to_grid(const whitewater_group *group, size_t i, vvec3 push, vfloat air,
                                 vquad *pushes) {
    vfloat shares[3];
    vint cell = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat at = vclamp(vload(whitewater_column(group, (size_t)axis) + i) - 0.5F, 0, 6.9999F);
        shares[axis] = at - vfloor(at);
        cell = cell * 8 + vto_int(at);
    }
    for (size_t lane = 0; lane < BRINE_LANES && i + lane < group->count; lane++) {
        vquad whole = {push.x[lane], push.y[lane], push.z[lane], air[lane]};
        vquad upper = whole * shares[0][lane], halves[] = {whole - upper, upper};
#pragma GCC unroll 4
        for (int row = 0; row < 4; row++) {
            vquad part = halves[row >> 1] * (row & 1 ? shares[1][lane] : 1 - shares[1][lane]);
            vquad *to = pushes + cell[lane] + (ptrdiff_t)((row >> 1) * 64 + (row & 1) * 8);
            to[0] += part * (1 - shares[2][lane]);
            to[1] += part * shares[2][lane];
        }
    }
}

static bool move_bubbles(whitewater_group *group, surroundings *around) {
    const whitewater *self = group->self;
    float step = (float)self->solver.step, per_voxel = (float)(1 / self->solver.state.voxel);
    brine_triples flows;
    if (!brine_probe_vectors(&group->probe, WHITEWATER_VELOCITY, &group->samples, flows))
        return false;
    BRINE_EACH_VECTOR (i, group->count) {
        vfloat radius = vload(whitewater_column(group, WHITEWATER_RADIUS) + i);
        vvec3 flow = load_sampled(flows, i),
              water = vvec3_add(flow, perturbation_at(group, around, i));
        vvec3 slip = vvec3_subtract(load_triple(group, BRINE_VELOCITY, i), water);
        slip = vvec3_fma(vvec3_subtract(flow, load_triple(group, WHITEWATER_FLOW, i)), vsplat(3),
                         slip);
        slip = vvec3_fma(vvec3_splat(self->options->gravity), vsplat(-2 * step), slip);
        vfloat curvature = (float)self->scale * vinverse(radius);
        vfloat linear = 1.0F + 9 * VISCOSITY * step * curvature * curvature;
        vfloat eotvos = (float)(4 * brine_length(self->options->gravity) / BRINE_CAPILLARITY) *
                        vinverse(curvature * curvature);
        vfloat drag = vmax(8.0F / 3 * eotvos / (eotvos + 4.0F), vsplat(ROUND_DRAG));
        vfloat kept = 2.0F / (linear + vsqrt(linear * linear + 3 * step * drag * curvature *
                                                                   vsqrt(vdot(slip, slip))));
        vfloat size = radius * per_voxel, air = (float)(4 * BRINE_PI / 3) * size * size * size;
        if (self->options->two_way)
            pushes_to_grid(group, i, vvec3_scale(slip, 0.5F * air * (1.0F - kept)), air,
                           around->pushes);
        finish_step(group, i, flow, vvec3_fma(slip, kept, water));
    }
    return WHITEWATER(leave_colliders)(group, true) && WHITEWATER(surface_bubbles)(group);
}

static void keep_pushes(const whitewater *self, size_t tile, const vquad *pushes) {
    for (size_t i = 0; i < BRINE_CELLS; i++) {
        float share = pushes[i][3] > MOST_AIR ? MOST_AIR / pushes[i][3] : 1;
        for (int axis = 0; axis < 3; axis++)
            brine_cells_of(self->perturbation.push[axis], tile)[i] = share * pushes[i][axis];
    }
}

/* ---- Foam ---- */

/* A life that is log-normal about a mean of 1. The sum of four uniform random numbers stands for a
 * normal one. */
static float allotted_life(uint64_t id, float spread) {
    uint64_t bits = brine_random_bits(14, id);
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return expf(spread * (1.7320508F * ((float)sum / 65536 - 2) - spread / 2));
}

static bool wear_out(whitewater_group *group) {
    float lives[BRINE_CELLS], step = (float)group->self->solver.step;
    if (!brine_probe_floats(&group->probe, WHITEWATER_LIFE, &group->samples, lives))
        return false;
    BRINE_EACH_VECTOR (i, group->count) {
        vfloat crowding = vload(whitewater_column(group, WHITEWATER_CROWDING) + i);
        vfloat rate = (1.0F + FRAYING * vclamp((RAFT - crowding) / (RAFT - ALONE), 0, 1)) /
                          vmax(vload(lives + i), vsplat(1e-9F)) +
                      CRUSHED * vmax(crowding - CRUSHING, vsplat(0));
        store_column(group, WHITEWATER_WEAR, i,
                     vload(whitewater_column(group, WHITEWATER_WEAR) + i) + step * rate);
    }
    for (size_t i = 0; i < group->count; i++)
        if (whitewater_column(group, WHITEWATER_WEAR)[i] >
            allotted_life(brine_particle_id(group->bucket, group->first + i),
                          (float)group->self->options->life_spread))
            whitewater_column(group, WHITEWATER_RADIUS)[i] = 0;
    return true;
}

static bool move_foam(whitewater_group *group, surroundings *around) {
    const whitewater *self = group->self;
    vfloat kept = vsplat((float)exp(-self->options->drag * self->solver.step));
    bool drifts = brine_solver_has(&self->solver, WHITEWATER_DRIFT);
    brine_triples flows, drift;
    if (!brine_probe_vectors(&group->probe, WHITEWATER_VELOCITY, &group->samples, flows) ||
        (drifts && !brine_probe_vectors(&group->probe, WHITEWATER_DRIFT, &group->samples, drift)))
        return false;
    BRINE_EACH_VECTOR (i, group->count) {
        vvec3 flow = vvec3_add(load_sampled(flows, i), perturbation_at(group, around, i));
        if (drifts)
            flow = vvec3_add(flow, load_sampled(drift, i));
        vvec3 slip = vvec3_subtract(load_triple(group, BRINE_VELOCITY, i),
                                    load_triple(group, WHITEWATER_FLOW, i));
        vvec3 velocity = vvec3_fma(slip, kept, flow), level = {velocity.x, vsplat(0), velocity.z};
        store_triple(group, WHITEWATER_TRAVEL, i,
                     vvec3_fma(level, vsplat((float)self->solver.step),
                               load_triple(group, WHITEWATER_TRAVEL, i)));
        finish_step(group, i, flow, velocity);
    }
    return WHITEWATER(leave_colliders)(group, true) && WHITEWATER(land_foam)(group) &&
           wear_out(group);
}

/* ---- Tiles ---- */

typedef bool group_action(whitewater_group *group, surroundings *around);

static bool each_group(const brine_probe *probe, size_t first, size_t end, group_action *act,
                       surroundings *around) {
    whitewater_group group;
    group.self = (const whitewater *)probe->solver;
    group.probe = *probe;
    group.bucket = whitewater_bucket(group.self, probe->tile);
    for (group.first = first; group.first < end; group.first += group.count) {
        group.count = end - group.first < BRINE_CELLS ? end - group.first : BRINE_CELLS;
        predict(&group, (float)probe->solver->step);
        if (!act(&group, around))
            return false;
        brine_samples_to_particles(probe, group.first, &group.samples, WHITEWATER_RADIUS);
    }
    return true;
}

static void remove_marked(const brine_probe *probe, size_t first) {
    brine_bucket *bucket = whitewater_bucket((const whitewater *)probe->solver, probe->tile);
    brine_bucket_remove_marked(&probe->solver->state.particles, bucket, first, WHITEWATER_RADIUS);
}

/* Partitions the bucket into foam and then bubbles, and returns how many are foam. */
static size_t put_foam_first(brine_bucket *bucket) {
    size_t low = 0, high = bucket->count;
    while (low < high) {
        const float *is_foam = brine_column(bucket, WHITEWATER_IS_FOAM);
        if (is_foam[low] > 0) {
            low++;
        } else if (is_foam[--high] > 0) {
            for (size_t column = 0; column < WHITEWATER_COLUMNS; column++) {
                float *values = brine_column(bucket, column), held;
                memcpy(&held, values + low, sizeof held);
                memcpy(values + low, values + high, sizeof held);
                memcpy(values + high, &held, sizeof held);
            }
        }
    }
    return low;
}

static bool move_tile(void *user, size_t tile, int worker, brine_error *error) {
    const whitewater *self = user;
    brine_probe probe = {&self->solver, tile, worker, error};
    brine_bucket *bucket = whitewater_bucket(self, tile);
    size_t foam = put_foam_first(bucket);
    surroundings around;
    if (bucket->count)
        brine_perturbation_fill(&around.perturbation, &self->perturbation,
                                brine_has_features(&self->solver, WHITEWATER_PERTURBS), tile);
    bool pushes = self->options->two_way;
    if (pushes)
        memset(around.pushes, 0, sizeof around.pushes);
    if (!each_group(&probe, 0, foam, move_foam, &around) ||
        !each_group(&probe, foam, bucket->count, move_bubbles, &around) ||
        !WHITEWATER(shatter_large)(&probe, foam))
        return false;
    if (pushes)
        keep_pushes(self, tile, around.pushes);
    remove_marked(&probe, 0);
    return true;
}

BRINE_PHASE(whitewater_move) {
    return brine_try_tiles(&solver->state.tiles, move_tile, solver, error);
}

static bool launch_group(whitewater_group *group, surroundings *around) {
    brine_triples flows;
    bool is_foam = *whitewater_column(group, WHITEWATER_IS_FOAM) > 0;
    if (!WHITEWATER(leave_colliders)(group, false) ||
        !(is_foam ? WHITEWATER(land_foam)(group) : WHITEWATER(surface_bubbles)(group)) ||
        !brine_probe_vectors(&group->probe, WHITEWATER_VELOCITY, &group->samples, flows))
        return false;
    BRINE_EACH_VECTOR (i, group->count) {
        store_triple(group, BRINE_VELOCITY, i, load_sampled(flows, i));
        store_triple(group, WHITEWATER_FLOW, i, load_sampled(flows, i));
    }
    return true;
}

bool WHITEWATER(launch)(const brine_probe *probe, size_t first) {
    size_t end = whitewater_bucket((const whitewater *)probe->solver, probe->tile)->count;
    if (!each_group(probe, first, end, launch_group, NULL) ||
        !WHITEWATER(shatter_large)(probe, first))
        return false;
    remove_marked(probe, first);
    return true;
}
