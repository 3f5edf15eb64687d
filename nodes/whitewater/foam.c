/* Foam's own forces, by smoothed particles in the two dimensions of the surface. A particle's mass
 * is its area, and two interact within twice the sum of their radii.
 *
 * Each tile sorts its foam, and that around it, into a flat grid. The larger of a pair finds the
 * smaller, so that no particle searches further than four of its own radii. Lengths are in voxels.
 */
#include "nodes/whitewater/whitewater.h"

#include "engine/base/error.h"

#define SOUND 0.04     /* m/s, at a stiffness and a length scale of 1 */
#define PACKED 0.85F   /* the crowding at which pressure starts */
#define TOUCHING 0.45F /* the share of their reach at which cohesion holds two */
#define CELL_RADII 6
#define MOST_CELLS 64 /* along a side */

enum {
    PLACE = 0, /* a raft's arrays */
    RADIUS = 3,
    CROWDING,
    VELOCITY,
    SUM = VELOCITY + 3,
    ARRAYS = SUM + 3
};

typedef struct member {
    const brine_bucket *bucket;
    uint32_t particle, cell;
    float at[3], radius;
} member;

typedef struct raft {
    const whitewater *self;
    BRINE_ARRAY(member) members; /* the tile's own come first */
    size_t own_count;
    float low[3], high[3], largest; /* of those */

    int axes[2], sides[2]; /* of the grid, whose rows run along the second */
    float corner[2], per_cell;
    uint32_t starts[MOST_CELLS * MOST_CELLS + 2];
    float *arrays[ARRAYS]; /* in its order; a member's `cell` becomes its place there */
} raft;

/* ---- Gathering ---- */

BRINE_INLINE vfloat gap_to(const raft *raft, const vfloat at[3]) {
    vfloat gap = {0};
    BRINE_EACH_AXIS (axis)
        gap = vmax(gap, vmax(raft->low[axis] - at[axis], at[axis] - raft->high[axis]));
    return gap;
}

/* `step` is the bucket's place among the 3^3 around the raft's. */
static bool enlist(raft *raft, const brine_bucket *bucket, int step) {
    brine_coordinate way = brine_coordinate_in_cube(step, 3, -1);
    const float shift[] = {8 * (float)way.x, 8 * (float)way.y, 8 * (float)way.z};
    float per_voxel = (float)(1 / raft->self->solver.state.voxel);
    if (!BRINE_RESERVE(raft->members, raft->members.count + bucket->count + 1))
        return false;
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], radius = vload(brine_column(bucket, WHITEWATER_RADIUS) + i) * per_voxel;
        BRINE_EACH_AXIS (axis)
            at[axis] = vload(brine_column(bucket, (size_t)axis) + i) + shift[axis];
        vint joins =
            vwithin(i, bucket->count) & (vload(brine_column(bucket, WHITEWATER_IS_FOAM) + i) > 0);
        if (step != BRINE_ITSELF)
            joins &= gap_to(raft, at) < 2.0F * (radius + raft->largest);
        for (unsigned rest = vbits(joins); rest; rest &= rest - 1) {
            int lane = __builtin_ctz(rest);
            raft->members.items[raft->members.count++] =
                (member){bucket,
                         (uint32_t)i + (uint32_t)lane,
                         0,
                         {at[0][lane], at[1][lane], at[2][lane]},
                         radius[lane]};
        }
    }
    return true;
}

static void measure_own(raft *raft) {
    raft->own_count = raft->members.count;
    raft->largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        raft->low[axis] = INFINITY;
        raft->high[axis] = -INFINITY;
    }
    for (const member *own = raft->members.items; own < raft->members.items + raft->own_count;
         own++) {
        raft->largest = (float)brine_max(raft->largest, own->radius);
        for (int axis = 0; axis < 3; axis++) {
            raft->low[axis] = (float)brine_min(raft->low[axis], own->at[axis]);
            raft->high[axis] = (float)brine_max(raft->high[axis], own->at[axis]);
        }
    }
}

/* The grid leaves out the axis along which the foam is thinnest. */
static void lay_grid(raft *raft) {
    const whitewater *self = raft->self;
    float extent[3], margin = 2 * raft->largest;
    int thinnest = 0;
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = raft->high[axis] - raft->low[axis] + 2 * margin;
        thinnest = extent[axis] < extent[thinnest] ? axis : thinnest;
    }
    double widest = brine_max(extent[(thinnest + 1) % 3], extent[(thinnest + 2) % 3]);
    double cells = brine_min(MOST_CELLS - 1, sqrt((double)raft->members.count));
    raft->per_cell = (float)brine_min(
        cells / widest, self->solver.state.voxel / (CELL_RADII * self->options->feature_size));
    for (int k = 0; k < 2; k++) {
        int axis = raft->axes[k] = (thinnest + 1 + k) % 3;
        raft->corner[k] = raft->low[axis] - margin;
        raft->sides[k] = (int)(extent[axis] * raft->per_cell) + 1;
    }
}

BRINE_INLINE int cell_along(const raft *raft, int k, float place) {
    float cell = (place - raft->corner[k]) * raft->per_cell, last = (float)(raft->sides[k] - 1);
    return (int)(cell > 0 ? cell < last ? cell : last : 0);
}

static bool sort_members(raft *raft, bool moves) {
    size_t count = raft->members.count, cells = (size_t)raft->sides[0] * (size_t)raft->sides[1];
    size_t length = count + BRINE_LANES;
    if (!(raft->arrays[0] = calloc(ARRAYS * length, sizeof(float))))
        return false;
    for (size_t i = 1; i < ARRAYS; i++)
        raft->arrays[i] = raft->arrays[0] + i * length;
    memset(raft->starts, 0, (cells + 2) * sizeof *raft->starts);
    for (member *one = raft->members.items; one < raft->members.items + count; one++) {
        one->cell = (uint32_t)(cell_along(raft, 0, one->at[raft->axes[0]]) * raft->sides[1] +
                               cell_along(raft, 1, one->at[raft->axes[1]]));
        raft->starts[one->cell + 2]++;
    }
    for (size_t cell = 2; cell < cells + 2; cell++)
        raft->starts[cell] += raft->starts[cell - 1];
    for (member *one = raft->members.items; one < raft->members.items + count; one++) {
        uint32_t to = one->cell = raft->starts[one->cell + 1]++;
        raft->arrays[RADIUS][to] = one->radius;
        for (size_t axis = 0; axis < 3; axis++)
            raft->arrays[PLACE + axis][to] = one->at[axis];
        if (!moves)
            continue;
        raft->arrays[CROWDING][to] = brine_column(one->bucket, WHITEWATER_CROWDING)[one->particle];
        for (size_t axis = 0; axis < 3; axis++)
            raft->arrays[VELOCITY + axis][to] =
                brine_column(one->bucket, BRINE_VELOCITY + axis)[one->particle];
    }
    return true;
}

/* It must be released even if memory runs out. */
static bool gather(raft *raft, const whitewater *self, size_t tile, bool moves) {
    memset(raft, 0, offsetof(struct raft, starts));
    raft->self = self;
    raft->arrays[0] = NULL;
    if (!whitewater_bucket(self, tile)->count)
        return true;
    if (!enlist(raft, whitewater_bucket(self, tile), BRINE_ITSELF))
        return false;
    measure_own(raft);
    if (!raft->own_count)
        return true;
    for (int step = 0; step < 27; step++)
        if (step != BRINE_ITSELF &&
            !enlist(raft, whitewater_bucket(self, self->solver.state.tiles.around[tile][step]),
                    step))
            return false;
    lay_grid(raft);
    return sort_members(raft, moves);
}

static void release(raft *raft) {
    free(raft->members.items);
    free(raft->arrays[0]);
}

/* ---- Pairs ---- */

/* Velocities gained in the substep, in m/s. */
typedef struct strengths {
    float pressure, cohesion, viscosity;
} strengths;

BRINE_INLINE vfloat positive(vfloat a) {
    return vmax(a, vsplat(0));
}

/* Between particle `i` and those of the vector at `j` that are `found`. Sums are for each unit of
 * the other's squared radius. */
BRINE_INLINE void meet(const raft *raft, size_t i, size_t j, vint found, const strengths *strength,
                       vfloat sums[3]) {
    float *const *arrays = raft->arrays;
    float own = arrays[RADIUS][i];
    vfloat other = vload(arrays[RADIUS] + j), away[3], square = {0}, parts[3];
    BRINE_EACH_AXIS (axis) {
        away[axis] = arrays[PLACE + axis][i] - vload(arrays[PLACE + axis] + j);
        square = vfma(away[axis], away[axis], square);
    }
    vint is_later = vlane_numbers() + (int32_t)j > (int32_t)i;
    found &= (other < own) | ((other == own) & is_later);
    vfloat inverse = 0.5F / (own + other), per_area = vwhere(found, inverse * inverse);
    vfloat left = positive(1.0F - square * inverse * inverse);
    vfloat weight = 4.0F * left * left * left * per_area;
    parts[0] = weight;
    if (strength) {
        vfloat per_distance = vinverse_sqrt(square + 1e-12F);
        vfloat share = square * per_distance * inverse, rest = positive(1.0F - share);
        vfloat pressure = positive(vsplat(arrays[CROWDING][i] - PACKED)) +
                          positive(vload(arrays[CROWDING] + j) - PACKED);
        vfloat apart = (strength->pressure * pressure * rest * inverse -
                        strength->cohesion * (share - TOUCHING)) *
                       rest * per_area * per_distance;
        BRINE_EACH_AXIS (axis)
            parts[axis] = apart * away[axis] +
                          strength->viscosity * weight *
                              (vload(arrays[VELOCITY + axis] + j) - arrays[VELOCITY + axis][i]);
    }
    for (int k = 0; k < (strength ? 3 : 1); k++) {
        sums[k] = vfma(parts[k], other * other, sums[k]);
        vstore(arrays[SUM + k] + j, vfma(parts[k], vsplat(strength ? -own * own : own * own),
                                         vload(arrays[SUM + k] + j)));
    }
}

/* Without strengths, it sums the crowding. */
BRINE_INLINE void meet_all(const raft *raft, const strengths *strength) {
    float *const *arrays = raft->arrays;
    for (size_t i = 0; i < raft->members.count; i++) {
        float reach = 4 * arrays[RADIUS][i];
        float row = arrays[PLACE + raft->axes[0]][i], column = arrays[PLACE + raft->axes[1]][i];
        float gap = 0;
        BRINE_EACH_AXIS (axis)
            gap = (float)brine_max(gap, brine_max(raft->low[axis] - arrays[PLACE + axis][i],
                                                  arrays[PLACE + axis][i] - raft->high[axis]));
        if (gap > reach)
            continue;
        int left = cell_along(raft, 1, column - reach), right = cell_along(raft, 1, column + reach);
        vfloat sums[3] = {{0}};
        for (int r = cell_along(raft, 0, row - reach), last = cell_along(raft, 0, row + reach);
             r <= last; r++) {
            size_t end = raft->starts[r * raft->sides[1] + right + 1];
            for (size_t j = raft->starts[r * raft->sides[1] + left]; j < end; j += BRINE_LANES)
                meet(raft, i, j, vwithin(j, end), strength, sums);
        }
        for (int k = 0; k < (strength ? 3 : 1); k++)
            arrays[SUM + k][i] += vsum(sums[k]);
    }
}

/* ---- Tiles ---- */

typedef struct pressing {
    const whitewater *self;
    strengths strength;
    size_t *firsts; /* of each tile's kicks */
    float (*kicks)[3];
} pressing;

static bool find_crowding(void *user, size_t tile, int worker, brine_error *error) {
    raft raft;
    bool ok = gather(&raft, ((const pressing *)user)->self, tile, false);
    if (ok && raft.own_count)
        meet_all(&raft, NULL);
    for (size_t i = 0; ok && i < raft.own_count; i++) {
        const member *own = &raft.members.items[i];
        brine_column(own->bucket, WHITEWATER_CROWDING)[own->particle] =
            0.25F + raft.arrays[SUM][own->cell];
    }
    release(&raft);
    return ok || brine_fail_memory(error);
}

/* No kick moves a particle by over half its radius, so a crush cannot explode. */
static bool find_kicks(void *user, size_t tile, int worker, brine_error *error) {
    const pressing *job = user;
    float most = (float)(0.5 * job->self->solver.state.voxel / job->self->solver.step);
    raft raft;
    bool ok = gather(&raft, job->self, tile, true);
    if (ok && raft.own_count)
        meet_all(&raft, &job->strength);
    for (size_t i = 0; ok && i < raft.own_count; i++) {
        const member *own = &raft.members.items[i];
        double kick[] = {raft.arrays[SUM][own->cell], raft.arrays[SUM + 1][own->cell],
                         raft.arrays[SUM + 2][own->cell]};
        double share = brine_min(1, most * own->radius / (brine_length(kick) + 1e-30));
        for (int axis = 0; axis < 3; axis++)
            job->kicks[job->firsts[tile] + own->particle][axis] = (float)(share * kick[axis]);
    }
    release(&raft);
    return ok || brine_fail_memory(error);
}

static void apply_kicks(void *user, size_t tile) {
    const pressing *job = user;
    const brine_bucket *bucket = whitewater_bucket(job->self, tile);
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < bucket->count; i++)
            brine_column(bucket, BRINE_VELOCITY + axis)[i] +=
                job->kicks[job->firsts[tile] + i][axis];
}

/* The stiffness rises with the length scale and cohesion stays, so their balance is kept. */
static double squared_sound(const whitewater *self) {
    return SOUND * SOUND * self->options->stiffness * self->scale;
}

double WHITEWATER(foam_step)(const whitewater *self) {
    double radius = self->options->feature_size;
    return 0.9 / sqrt(0.64 * squared_sound(self) / (radius * radius) +
                      1.2 * self->options->cohesion / radius);
}

static strengths strengths_of(const whitewater *self) {
    double step = self->solver.step;
    return (strengths){(float)(30 * squared_sound(self) * step / self->solver.state.voxel),
                       (float)(16 * BRINE_PI * self->options->cohesion * step),
                       (float)(0.5 * -expm1(-2 * self->options->viscosity * step))};
}

static bool each_raft(brine_state *state, brine_tile_attempt *attempt, pressing *job,
                      brine_error *error) {
    brine_particles_lend(&state->particles, &state->tiles);
    bool ok = brine_try_tiles(&state->tiles, attempt, job, error);
    brine_particles_drop_lent(&state->particles, &state->tiles);
    return ok;
}

bool WHITEWATER(press_foam)(brine_solver *solver, brine_error *error) {
    const whitewater *self = (const whitewater *)solver;
    brine_state *state = &solver->state;
    pressing job = {self, strengths_of(self), calloc(state->tiles.count + 1, sizeof(size_t))};
    for (size_t tile = 0; job.firsts && tile < state->tiles.count; tile++)
        job.firsts[tile + 1] = job.firsts[tile] + whitewater_bucket(self, tile)->count;
    job.kicks = job.firsts ? calloc(job.firsts[state->tiles.count] + 1, sizeof *job.kicks) : NULL;
    bool ok = job.kicks ? each_raft(state, find_crowding, &job, error) &&
                              each_raft(state, find_kicks, &job, error)
                        : brine_fail_memory(error);
    if (ok && job.kicks)
        brine_each_tile(&state->tiles, apply_kicks, &job);
    free(job.firsts);
    free(job.kicks);
    return ok;
}
