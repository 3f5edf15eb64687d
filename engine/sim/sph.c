/* Weakly compressible SPH (Monaghan 1992) between particles of many sizes. One pass finds each
 * particle's density, as the share of space that is filled, and a second finds the forces.
 *
 * Each tile sorts its particles, and those near enough in the tiles around, into a dense grid of
 * cells. The larger of a pair finds the smaller, so that none searches further than four of its own
 * radii. Lengths are in voxels. */
#include "brine_methods.h"

#include "engine/spatial/bins.h"

#define TOUCHING 0.45F /* of the kernel's support: the distance at which cohesion is 0 */
#define CELL_RADII 6   /* a cell's least size, in the smallest radii */
#define MOST_CELLS 4096

enum {
    POSITION = 0, /* the arrays of sorted members */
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

typedef struct cell_list {
    const brine_sph *self;
    BRINE_ARRAY(member) members; /* the tile's own come first */
    size_t own_count;
    float low[3], high[3], largest; /* the bounds and largest radius of the tile's own */

    int axes[3], sides[3]; /* of the grid, whose rows run along the last */
    float corner[3], per_cell;
    uint32_t starts[MOST_CELLS + 2];
    float *arrays[ARRAYS]; /* sorted by cell; a member's `cell` becomes its index here */
} cell_list;

/* ---- Gathering ---- */

static const brine_bucket *bucket_of(const brine_sph *self, size_t tile) {
    return &self->solver->state.particles.buckets[tile];
}

BRINE_INLINE vfloat gap_to(const cell_list *list, const vfloat at[3]) {
    vfloat gap = {0};
    BRINE_EACH_AXIS (axis)
        gap = vmax(gap, vmax(list->low[axis] - at[axis], at[axis] - list->high[axis]));
    return gap;
}

/* Adds the particles that may interact with the tile's own. `step` is the bucket's index among the
 * 3^3 around that tile. */
static bool add_members(cell_list *list, const brine_bucket *bucket, int step) {
    brine_coordinate way = brine_coordinate_in_cube(step, 3, -1);
    const float shift[] = {8 * (float)way.x, 8 * (float)way.y, 8 * (float)way.z};
    float per_voxel = (float)(1 / list->self->solver->state.voxel);
    if (!BRINE_RESERVE(list->members, list->members.count + bucket->count + 1))
        return false;
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], radius = vload(brine_column(bucket, list->self->radius) + i) * per_voxel;
        BRINE_EACH_AXIS (axis)
            at[axis] = vload(brine_column(bucket, (size_t)axis) + i) + shift[axis];
        vint joins = vwithin(i, bucket->count) &
                     (vload(brine_column(bucket, list->self->takes_part) + i) > 0);
        if (step != BRINE_ITSELF)
            joins &= gap_to(list, at) < 2.0F * (radius + list->largest);
        for (unsigned rest = vbits(joins); rest; rest &= rest - 1) {
            int lane = __builtin_ctz(rest);
            list->members.items[list->members.count++] =
                (member){bucket,
                         (uint32_t)i + (uint32_t)lane,
                         0,
                         {at[0][lane], at[1][lane], at[2][lane]},
                         radius[lane]};
        }
    }
    return true;
}

static void measure_own(cell_list *list) {
    list->own_count = list->members.count;
    list->largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        list->low[axis] = INFINITY;
        list->high[axis] = -INFINITY;
    }
    for (const member *own = list->members.items; own < list->members.items + list->own_count;
         own++) {
        list->largest = (float)brine_max(list->largest, own->radius);
        for (int axis = 0; axis < 3; axis++) {
            list->low[axis] = (float)brine_min(list->low[axis], own->at[axis]);
            list->high[axis] = (float)brine_max(list->high[axis], own->at[axis]);
        }
    }
}

/* On a surface, the grid has one cell along the axis on which the particles are thinnest. */
static void lay_grid(cell_list *list) {
    const brine_sph *self = list->self;
    float extent[3], margin = 2 * list->largest;
    int thinnest = 0, widest = 0;
    for (int axis = 0; axis < 3; axis++) {
        extent[axis] = list->high[axis] - list->low[axis] + 2 * margin;
        thinnest = extent[axis] < extent[thinnest] ? axis : thinnest;
        widest = extent[axis] > extent[widest] ? axis : widest;
    }
    double cells = brine_min(pow(MOST_CELLS, 1.0 / self->dimensions) - 1.01,
                             pow((double)list->members.count, 1.0 / self->dimensions));
    list->per_cell = (float)brine_min(cells / extent[widest],
                                      self->solver->state.voxel / (CELL_RADII * self->smallest));
    for (int k = 0; k < 3; k++) {
        int axis = list->axes[k] = (thinnest + k) % 3;
        list->corner[k] = list->low[axis] - margin;
        list->sides[k] = k + self->dimensions < 3 ? 1 : (int)(extent[axis] * list->per_cell) + 1;
    }
}

BRINE_INLINE int cell_along(const cell_list *list, int k, float place) {
    float cell = (place - list->corner[k]) * list->per_cell, last = (float)(list->sides[k] - 1);
    return (int)(cell > 0 ? cell < last ? cell : last : 0);
}

static bool sort_members(cell_list *list, bool moves) {
    size_t count = list->members.count,
           cells = (size_t)list->sides[0] * (size_t)list->sides[1] * (size_t)list->sides[2];
    size_t length = count + BRINE_LANES;
    if (!(list->arrays[0] = calloc(ARRAYS * length, sizeof(float))))
        return false;
    for (size_t i = 1; i < ARRAYS; i++)
        list->arrays[i] = list->arrays[0] + i * length;
    memset(list->starts, 0, (cells + 2) * sizeof *list->starts);
    for (member *one = list->members.items; one < list->members.items + count; one++) {
        for (int k = 0; k < 3; k++)
            one->cell = one->cell * (uint32_t)list->sides[k] +
                        (uint32_t)cell_along(list, k, one->at[list->axes[k]]);
        brine_bins_count(list->starts, one->cell);
    }
    brine_bins_accumulate(list->starts, cells);
    for (member *one = list->members.items; one < list->members.items + count; one++) {
        uint32_t to = one->cell = brine_bins_place(list->starts, one->cell);
        list->arrays[RADIUS][to] = one->radius;
        for (size_t axis = 0; axis < 3; axis++)
            list->arrays[POSITION + axis][to] = one->at[axis];
        if (!moves)
            continue;
        list->arrays[CROWDING][to] = brine_column(one->bucket, list->self->crowding)[one->particle];
        for (size_t axis = 0; axis < 3; axis++)
            list->arrays[VELOCITY + axis][to] =
                brine_column(one->bucket, BRINE_VELOCITY + axis)[one->particle];
    }
    return true;
}

/* It must be released even if memory runs out. */
static bool gather(cell_list *list, const brine_sph *self, size_t tile, bool moves) {
    memset(list, 0, offsetof(struct cell_list, starts));
    list->self = self;
    list->arrays[0] = NULL;
    if (!bucket_of(self, tile)->count)
        return true;
    if (!add_members(list, bucket_of(self, tile), BRINE_ITSELF))
        return false;
    measure_own(list);
    if (!list->own_count)
        return true;
    for (int step = 0; step < 27; step++)
        if (step != BRINE_ITSELF &&
            !add_members(list, bucket_of(self, self->solver->state.tiles.around[tile][step]), step))
            return false;
    lay_grid(list);
    return sort_members(list, moves);
}

static void release(cell_list *list) {
    free(list->members.items);
    free(list->arrays[0]);
}

/* ---- Pairs ---- */

/* Velocities gained in the substep, in m/s. */
typedef struct strengths {
    float pressure, cohesion, viscosity;
} strengths;

BRINE_INLINE vfloat positive(vfloat a) {
    return vmax(a, vsplat(0));
}

/* The poly6 kernel's value at 0, scaled so that a particle's weight is its share of the space. */
BRINE_INLINE float peak_of(int dimensions) {
    return dimensions == 2 ? 4.0F : 105.0F / 16;
}

BRINE_INLINE vfloat power(vfloat a, int dimensions) {
    return dimensions == 2 ? a * a : a * a * a;
}

/* Adds up the interactions of particle `i` with the `found` lanes of the vector at `j`, to both
 * sides. If `strength` is NULL, it sums the density and counts the neighbours. */
BRINE_INLINE void interact(const cell_list *list, size_t i, size_t j, vint found,
                           const strengths *strength, int dimensions, vfloat sums[3]) {
    float *const *arrays = list->arrays;
    float own = arrays[RADIUS][i], packed = list->self->packed;
    vfloat other = vload(arrays[RADIUS] + j), away[3], square = {0}, parts[3];
    BRINE_EACH_AXIS (axis) {
        away[axis] = arrays[POSITION + axis][i] - vload(arrays[POSITION + axis] + j);
        square = vfma(away[axis], away[axis], square);
    }
    vint is_later = vlane_numbers() + (int32_t)j > (int32_t)i;
    vfloat inverse = 0.5F / (own + other), left = 1.0F - square * inverse * inverse;
    found &= ((other < own) | ((other == own) & is_later)) & (left > 0);
    if (dimensions == 3 && !vany(found))
        return;
    vfloat per_size = vwhere(found, power(inverse, dimensions));
    vfloat weight = parts[0] = peak_of(dimensions) * left * left * left * per_size;
    if (strength) {
        vfloat per_distance = vinverse_sqrt(square + 1e-12F);
        vfloat share = square * per_distance * inverse, rest = positive(1.0F - share);
        vfloat pressure = positive(vsplat(arrays[CROWDING][i] - packed)) +
                          positive(vload(arrays[CROWDING] + j) - packed);
        vfloat apart = (strength->pressure * pressure * rest * inverse -
                        strength->cohesion * (share - TOUCHING)) *
                       rest * per_size * per_distance;
        BRINE_EACH_AXIS (axis)
            parts[axis] = apart * away[axis] +
                          strength->viscosity * weight *
                              (vload(arrays[VELOCITY + axis] + j) - arrays[VELOCITY + axis][i]);
    } else if (dimensions == 3) {
        sums[1] += vcount(found);
        vstore(arrays[SUM + 1] + j, vload(arrays[SUM + 1] + j) + vcount(found));
    }
    vfloat mass = power(vsplat(own), dimensions);
    for (int k = 0; k < (strength ? 3 : 1); k++) {
        sums[k] = vfma(parts[k], power(other, dimensions), sums[k]);
        vstore(arrays[SUM + k] + j,
               vfma(parts[k], strength ? -mass : mass, vload(arrays[SUM + k] + j)));
    }
}

BRINE_INLINE void interact_around(const cell_list *list, size_t i, const strengths *strength,
                                  int dimensions) {
    float *const *arrays = list->arrays;
    float reach = 4 * arrays[RADIUS][i];
    int low[3] = {0}, high[3] = {0};
    for (int k = 3 - dimensions; k < 3; k++) {
        float place = arrays[POSITION + list->axes[k]][i];
        if (place < list->low[list->axes[k]] - reach || place > list->high[list->axes[k]] + reach)
            return;
        low[k] = cell_along(list, k, place - reach);
        high[k] = cell_along(list, k, place + reach);
    }
    vfloat sums[3] = {{0}};
    for (int layer = low[0]; layer <= high[0]; layer++) {
        for (int row = low[1]; row <= high[1]; row++) {
            int first = (layer * list->sides[1] + row) * list->sides[2];
            size_t end = list->starts[first + high[2] + 1];
            for (size_t j = list->starts[first + low[2]]; j < end; j += BRINE_LANES)
                interact(list, i, j, vwithin(j, end), strength, dimensions, sums);
        }
    }
    for (int k = 0; k < (strength ? 3 : dimensions - 1); k++)
        arrays[SUM + k][i] += vsum(sums[k]);
}

BRINE_INLINE void interact_all(const cell_list *list, const strengths *strength) {
    for (size_t i = 0; i < list->members.count; i++) {
        if (list->self->dimensions == 2)
            interact_around(list, i, strength, 2);
        else
            interact_around(list, i, strength, 3);
    }
}

/* ---- Tiles ---- */

typedef struct pressing {
    const brine_sph *self;
    strengths strength;
    size_t *firsts; /* of each tile's kicks */
    float (*kicks)[3];
} pressing;

static bool find_density(void *user, size_t tile, int worker, brine_error *error) {
    const brine_sph *self = ((const pressing *)user)->self;
    float itself = peak_of(self->dimensions) / (self->dimensions == 2 ? 16 : 64);
    cell_list list;
    bool ok = gather(&list, self, tile, false);
    if (ok && list.arrays[0])
        interact_all(&list, NULL);
    for (size_t i = 0; ok && i < list.own_count; i++) {
        const member *own = &list.members.items[i];
        brine_column(own->bucket, self->crowding)[own->particle] =
            itself + list.arrays[SUM][own->cell];
        if (self->neighbours)
            brine_column(own->bucket, self->neighbours)[own->particle] =
                list.arrays[SUM + 1][own->cell];
    }
    release(&list);
    return ok || brine_fail_memory(error);
}

/* A kick is limited to move its particle by half a radius in the substep, so that a compressed
 * cluster cannot explode. Momentum is conserved except where that limit acts. */
static bool find_kicks(void *user, size_t tile, int worker, brine_error *error) {
    const pressing *job = user;
    float most = (float)(0.5 * job->self->solver->state.voxel / job->self->solver->step);
    cell_list list;
    bool ok = gather(&list, job->self, tile, true);
    if (ok && list.arrays[0])
        interact_all(&list, &job->strength);
    for (size_t i = 0; ok && i < list.own_count; i++) {
        const member *own = &list.members.items[i];
        double kick[] = {list.arrays[SUM][own->cell], list.arrays[SUM + 1][own->cell],
                         list.arrays[SUM + 2][own->cell]};
        double share = brine_min(1, most * own->radius / (brine_length(kick) + 1e-30));
        for (int axis = 0; axis < 3; axis++)
            job->kicks[job->firsts[tile] + own->particle][axis] = (float)(share * kick[axis]);
    }
    release(&list);
    return ok || brine_fail_memory(error);
}

static void apply_kicks(void *user, size_t tile) {
    const pressing *job = user;
    const brine_bucket *bucket = bucket_of(job->self, tile);
    for (size_t axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < bucket->count; i++)
            brine_column(bucket, BRINE_VELOCITY + axis)[i] +=
                job->kicks[job->firsts[tile] + i][axis];
}

static strengths strengths_of(const brine_sph *self) {
    double step = self->solver->step, scale = self->dimensions - 1;
    return (strengths){(float)(30 * scale * self->squared_sound * step / self->solver->state.voxel),
                       (float)(16 * scale * BRINE_PI * self->cohesion * step),
                       (float)(0.5 * -expm1(-2 * self->viscosity * step))};
}

static bool run_with_halo(brine_state *state, brine_tile_attempt *attempt, pressing *job,
                          brine_error *error) {
    brine_exchange_halo_particles(&state->particles, &state->tiles);
    bool ok = brine_try_tiles(&state->tiles, attempt, job, error);
    brine_drop_halo_particles(&state->particles, &state->tiles);
    return ok;
}

BRINE_DISPATCHED(bool, brine_sph_press, (const brine_sph *self, brine_error *error), (self, error),
                 self->solver->state.tiles.isa) {
    brine_state *state = &self->solver->state;
    pressing job = {self, strengths_of(self), calloc(state->tiles.count + 1, sizeof(size_t))};
    for (size_t tile = 0; job.firsts && tile < state->tiles.count; tile++)
        job.firsts[tile + 1] = job.firsts[tile] + bucket_of(self, tile)->count;
    job.kicks = job.firsts ? calloc(job.firsts[state->tiles.count] + 1, sizeof *job.kicks) : NULL;
    bool ok = job.kicks ? run_with_halo(state, find_density, &job, error) &&
                              run_with_halo(state, find_kicks, &job, error)
                        : brine_fail_memory(error);
    if (ok && job.kicks)
        brine_each_tile(&state->tiles, apply_kicks, &job);
    free(job.firsts);
    free(job.kicks);
    return ok;
}
