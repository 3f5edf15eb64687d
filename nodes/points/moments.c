#include "nodes/points/moments.h"

#include "engine/base/memory.h"
#include "engine/spatial/nearby.h"

enum {
    WAITING = 512,
    DENSE_BLOCK = 192 /* points; with fewer, it is as quick to measure at each */
};

/* The corners from -1 to 2 of a block's cells along each axis. Each eight make a cube, so the bits
 * of a corner's number are, from the top, the high ones of x, y and z and then their low ones. */
typedef struct corners {
    float sums[BRINE_MOMENTS][BRINE_BLOCK_CELLS];
} corners;

typedef struct job {
    const brine_neighbours *index;
    float search;
    brine_moments_taker *take;
    const void *user;
    brine_place_set places; /* of the blocks of corners that dense blocks need */
    corners *corners;       /* by those, each about itself */
} job;

/* ---- Summing neighbours ---- */

/* A vector of places that lie close together, and meet their neighbours one at a time. */
typedef struct group {
    const brine_neighbours *index;
    float search, half[3]; /* the second is of their box */
    vvec3 points;          /* from its middle */
    vfloat sums[BRINE_MOMENTS];
    /* Neighbours are listed first, so that the loop over them is long and has no branches. */
    float (*waiting)[WAITING + BRINE_LANES];
    size_t waiting_count;
} group;

BRINE_INLINE void add_neighbour(vfloat sums[BRINE_MOMENTS], vvec3 away, float per_cube) {
    vfloat square = vdot(away, away);
    vfloat weight = vmax(vfma(square * -per_cube, vsqrt(square), vsplat(1)), vsplat(0));
    const vfloat plain[] = {away.x, away.y, away.z},
                 weighted[] = {away.x * weight, away.y * weight, away.z * weight};
    sums[0] += weight;
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
        sums[1 + c] += weighted[c];
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++)
        sums[4 + k] =
            vfma(weighted[brine_axis_pairs[k][0]], plain[brine_axis_pairs[k][1]], sums[4 + k]);
}

static void add_waiting(group *group) {
    const vvec3 points = group->points;
    const float per_cube = 1 / (group->search * group->search * group->search);
    const float *x = group->waiting[0], *y = group->waiting[1], *z = group->waiting[2];
    vfloat sums[BRINE_MOMENTS];
#pragma GCC unroll 10
    for (int k = 0; k < BRINE_MOMENTS; k++)
        sums[k] = group->sums[k];
    for (size_t i = 0; i < group->waiting_count; i++)
        add_neighbour(sums, (vvec3){x[i] - points.x, y[i] - points.y, z[i] - points.z}, per_cube);
#pragma GCC unroll 10
    for (int k = 0; k < BRINE_MOMENTS; k++)
        group->sums[k] = sums[k];
    group->waiting_count = 0;
}

BRINE_INLINE size_t list_lanes(float *to, vfloat values, vint mask) {
    int32_t packed[BRINE_LANES + 1] = {0};
    size_t count = vcompress(packed, (vint)values, mask);
    memcpy(to, packed, sizeof(vfloat));
    return count;
}

BRINE_INLINE bool list_run(void *user, const brine_candidates *run) {
    group *group = user;
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 at;
        vint near = brine_away(group->index, run, i, &at) < 1e29F;
        vvec3 gap = {vmax(vabs(at.x) - group->half[0], vsplat(0)),
                     vmax(vabs(at.y) - group->half[1], vsplat(0)),
                     vmax(vabs(at.z) - group->half[2], vsplat(0))};
        near &= vdot(gap, gap) < group->search * group->search;
        size_t count = group->waiting_count;
        list_lanes(group->waiting[0] + count, at.x, near);
        list_lanes(group->waiting[1] + count, at.y, near);
        group->waiting_count += list_lanes(group->waiting[2] + count, at.z, near);
        if (group->waiting_count >= WAITING)
            add_waiting(group);
    }
    return true;
}

/* `places` are from `center`, and within `half` of it. */
static void measure(const job *job, const double center[3], const double half[3], vvec3 places,
                    vfloat sums[BRINE_MOMENTS]) {
    float waiting[3][WAITING + BRINE_LANES];
    group group = {job->index,
                   job->search,
                   {(float)half[0], (float)half[1], (float)half[2]},
                   places,
                   .waiting = waiting};
    brine_neighbours_visit(job->index, center, job->search + brine_length(half), list_run, &group);
    add_waiting(&group);
    memcpy(sums, group.sums, sizeof group.sums);
}

static void measure_points(const job *job, size_t block, size_t first, size_t count,
                           vfloat sums[BRINE_MOMENTS]) {
    double center[3], half[3];
    vfloat points[3];
    brine_sorted_position(job->index, block, first, center);
    for (int axis = 0; axis < 3; axis++) {
        const float *own = job->index->local[axis] + first;
        brine_interval side = {*own, *own};
        for (size_t i = 1; i < count; i++)
            side = brine_hull(side, (brine_interval){own[i], own[i]});
        float middle = (float)(side.low + side.high) / 2;
        half[axis] = (float)(side.high - side.low) / 2;
        center[axis] += (double)middle - *own;
        points[axis] = vwhere(vwithin(0, count), vload(own) - middle);
    }
    measure(job, center, half, (vvec3){points[0], points[1], points[2]}, sums);
}

/* ---- At the corners ---- */

/* In cells from its block's corner, for the vector of corners at `i`. */
BRINE_INLINE vfloat corner_along(size_t i, int axis) {
    vint bits = (vlane_numbers() + (int32_t)i) >> (2 - axis);
    return vfrom_int((bits >> 2 & 2) + (bits & 1) - 1);
}

static void measure_corners(void *user, size_t block, int worker) {
    const job *job = user;
    double size = job->index->cell_size;
    BRINE_EACH_VECTOR (i, BRINE_BLOCK_CELLS) {
        double center[3], half[3];
        vfloat places[3], sums[BRINE_MOMENTS];
        for (int axis = 0; axis < 3; axis++) {
            vfloat along = corner_along(i, axis);
            float middle = (along[0] + along[BRINE_LANES - 1]) / 2;
            center[axis] =
                (4.0 * brine_coordinate_along(job->places.places.items[block], axis) + middle) *
                size;
            half[axis] = (middle - along[0]) * size;
            places[axis] = (along - middle) * (float)size;
        }
        measure(job, center, half, (vvec3){places[0], places[1], places[2]}, sums);
        for (int k = 0; k < BRINE_MOMENTS; k++)
            vstore(job->corners[block].sums[k] + i, sums[k]);
    }
}

/* The old origin is at `from`, seen from the new one. */
BRINE_INLINE void move_origin(vfloat sums[BRINE_MOMENTS], const vfloat from[3]) {
    vfloat old[] = {sums[1], sums[2], sums[3]};
    for (int c = 0; c < 3; c++)
        sums[1 + c] = vfma(sums[0], from[c], old[c]);
    for (int k = 0; k < 6; k++) {
        int a = brine_axis_pairs[k][0], b = brine_axis_pairs[k][1];
        sums[4 + k] += vfma(sums[1 + a], from[b], old[b] * from[a]);
    }
}

static brine_coordinate place_around(const job *job, size_t block, int32_t which) {
    return brine_coordinate_add(job->index->places[block], brine_coordinate_in_cube(which, 2, 0));
}

/* About one origin, the block's middle, any blend of the sums is that of the same points with other
 * weights. So a flat sheet stays exactly flat. */
static void gather_corners(const job *job, size_t block, corners around[8]) {
    for (int32_t which = 0; which < 8; which++) {
        const corners *own =
            &job->corners[brine_lattice_get(&job->places.numbers, place_around(job, block, which)) -
                          1];
        BRINE_EACH_VECTOR (i, BRINE_BLOCK_CELLS) {
            vfloat sums[BRINE_MOMENTS], from[3];
            for (int axis = 0; axis < 3; axis++)
                from[axis] = (corner_along(i, axis) + (which >> (2 - axis) & 1 ? 2.0F : -2.0F)) *
                             (float)job->index->cell_size;
            for (int k = 0; k < BRINE_MOMENTS; k++)
                sums[k] = vload(own->sums[k] + i);
            move_origin(sums, from);
            for (int k = 0; k < BRINE_MOMENTS; k++)
                vstore(around[which].sums[k] + i, sums[k]);
        }
    }
}

/* ---- Between the corners ---- */

/* Lagrange's cubic, from the 4 by 4 by 4 corners round a cell. Returns their greatest weight. */
static float interpolate(const corners around[8], size_t cell, const vfloat places[3],
                         vfloat result[BRINE_MOMENTS]) {
    vfloat weights[3][4], sums[BRINE_MOMENTS] = {{0}};
    size_t offsets[3][4];
    for (int axis = 0; axis < 3; axis++) {
        size_t own = cell >> (4 - 2 * axis) & 3;
        vfloat t = places[axis] - (float)own, inner = t * (t - 1.0F), outer = inner - 2.0F;
        weights[axis][0] = inner * (t - 2.0F) * (-1.0F / 6);
        weights[axis][1] = outer * (t - 1.0F) * 0.5F;
        weights[axis][2] = outer * t * -0.5F;
        weights[axis][3] = inner * (t + 1.0F) * (1.0F / 6);
        for (size_t i = own; i < own + 4; i++)
            offsets[axis][i - own] =
                (i / 4 * (sizeof *around / sizeof(float)) + (i & 2) * 4 + (i & 1)) << (2 - axis);
    }
    float heaviest = 0;
    for (int row = 0; row < 16; row++) {
        vfloat across = weights[0][row / 4] * weights[1][row % 4];
        for (int z = 0; z < 4; z++) {
            const float *corner =
                (const float *)around + offsets[0][row / 4] + offsets[1][row % 4] + offsets[2][z];
            vfloat weight = across * weights[2][z];
            heaviest = *corner > heaviest ? *corner : heaviest;
#pragma GCC unroll 10
            for (size_t k = 0; k < BRINE_MOMENTS; k++)
                sums[k] = vfma(vsplat(corner[k * BRINE_BLOCK_CELLS]), weight, sums[k]);
        }
    }
    memcpy(result, sums, sizeof sums);
    return heaviest;
}

/* Gives the lanes that it cannot serve. A point with few neighbours sees each of them, and a drop
 * beside a crowd would be lost in the crowd's error. */
static vint interpolate_points(const job *job, const corners around[8], const uint32_t *starts,
                               size_t first, size_t count, vfloat sums[BRINE_MOMENTS]) {
    float size = (float)job->index->cell_size;
    vfloat places[3], from[3], heaviest = {0};
    for (int axis = 0; axis < 3; axis++) {
        vfloat local = vload(job->index->local[axis] + first);
        places[axis] = vclamp(local * (1 / size), 0, 4);
        from[axis] = (2.0F - places[axis]) * size;
    }
    for (size_t cell = 0, done = 0; done < count; cell++) {
        if (starts[cell + 1] <= first + done)
            continue;
        vfloat own[BRINE_MOMENTS];
        vint rest = ~vwithin(0, done);
        heaviest = vselect(rest, vsplat(interpolate(around, cell, places, own)), heaviest);
        for (int k = 0; k < BRINE_MOMENTS; k++)
            sums[k] = vselect(rest, own[k], sums[k]);
        done = starts[cell + 1] - first;
    }
    move_origin(sums, from);
    return (sums[0] < vmax(0.25F * heaviest, vsplat(64))) & vwithin(0, count);
}

/* ---- Blocks of points ---- */

static bool is_dense(const brine_neighbours *index, size_t block) {
    return index->starts[(block + 1) * BRINE_BLOCK_CELLS] -
               index->starts[block * BRINE_BLOCK_CELLS] >=
           DENSE_BLOCK;
}

/* Whether a whole vector of points lies exactly where the one before it does. */
static bool repeats(const brine_neighbours *index, size_t first) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = first; i < first + BRINE_LANES; i++)
            if (index->local[axis][i] != index->local[axis][i - BRINE_LANES])
                return false;
    return true;
}

static void measure_vector(const job *job, size_t block, const corners around[8], size_t first,
                           size_t count, vfloat sums[BRINE_MOMENTS]) {
    vint left =
        is_dense(job->index, block)
            ? interpolate_points(job, around, job->index->starts + block * BRINE_BLOCK_CELLS, first,
                                 count, sums)
            : vwithin(0, count);
    if (!vany(left))
        return;
    vfloat exact[BRINE_MOMENTS];
    measure_points(job, block, first, count, exact);
    for (int k = 0; k < BRINE_MOMENTS; k++)
        sums[k] = vselect(left, exact[k], sums[k]);
}

/* Points that coincide have the same neighbours, so a heap of them is measured once. */
static bool measure_block(void *user, size_t block, int worker, brine_error *error) {
    const job *job = user;
    const uint32_t *starts = job->index->starts + block * BRINE_BLOCK_CELLS;
    corners around[8];
    if (is_dense(job->index, block))
        gather_corners(job, block, around);
    vfloat sums[BRINE_MOMENTS] = {{0}};
    const float *lanes[BRINE_MOMENTS];
    for (int k = 0; k < BRINE_MOMENTS; k++)
        lanes[k] = (const float *)&sums[k];
    for (size_t first = starts[0]; first < starts[BRINE_BLOCK_CELLS]; first += BRINE_LANES) {
        size_t left = starts[BRINE_BLOCK_CELLS] - first,
               count = left < BRINE_LANES ? left : BRINE_LANES;
        if (first == starts[0] || count < BRINE_LANES || !repeats(job->index, first))
            measure_vector(job, block, around, first, count, sums);
        job->take(job->user, lanes, first, count);
    }
    return true;
}

static bool find_corners(job *job) {
    for (size_t block = 0; block < job->index->block_count; block++)
        for (int32_t which = 0; which < 8 && is_dense(job->index, block); which++)
            if (!brine_place_set_add(&job->places, place_around(job, block, which)))
                return false;
    return (job->corners =
                brine_allocate_buffer(job->places.places.count + 1, sizeof *job->corners));
}

BRINE_DISPATCHED(bool, brine_measure_moments,
                 (brine_context * context, const brine_neighbours *index, double search,
                  brine_moments_taker *take, const void *user, brine_error *error),
                 (context, index, search, take, user, error), brine_context_isa(context)) {
    job job = {index, (float)search, take, user};
    bool ok = find_corners(&job) || brine_fail_memory(error);
    if (ok)
        brine_parallel_for(context, job.places.places.count, measure_corners, &job);
    ok = ok && brine_try_all(context, index->block_count, measure_block, &job, error);
    brine_place_set_release(&job.places);
    free(job.corners);
    return ok;
}
