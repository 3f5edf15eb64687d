#include "nodes/points/ellipsoids.h"

#include "engine/eval/workers.h"

#include "engine/spatial/nearby.h"

#include <string.h>

enum {
    SWEEPS = 4,
    WAITING = 512,
    SUMS = 10 /* the weight, three first moments and six second ones */
};

static const int pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

/* ---- Fitting ---- */

typedef struct fitting {
    const brine_splats *splats;
    const brine_ellipsoid_rules *rules;
} fitting;

/* A vector of points that lie close together, and meet their neighbours one at a time. */
typedef struct group {
    const brine_neighbours *index;
    float search, half[3]; /* the second is of their box */
    vvec3 points;          /* from its middle */
    vfloat sums[SUMS];
    /* Neighbours are listed first, so that the loop over them is long and has no branches. */
    float (*waiting)[WAITING + BRINE_LANES];
    size_t waiting_count;
} group;

/* The weight is 1 - (distance / search)^3. */
BRINE_INLINE void add_neighbour(vfloat sums[SUMS], vvec3 away, float per_cube) {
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
        sums[4 + k] = vfma(weighted[pairs[k][0]], plain[pairs[k][1]], sums[4 + k]);
}

static void add_waiting(group *group) {
    const vvec3 points = group->points;
    const float per_cube = 1 / (group->search * group->search * group->search);
    const float *x = group->waiting[0], *y = group->waiting[1], *z = group->waiting[2];
    vfloat sums[SUMS];
#pragma GCC unroll 10
    for (int k = 0; k < SUMS; k++)
        sums[k] = group->sums[k];
    for (size_t i = 0; i < group->waiting_count; i++)
        add_neighbour(sums, (vvec3){x[i] - points.x, y[i] - points.y, z[i] - points.z}, per_cube);
#pragma GCC unroll 10
    for (int k = 0; k < SUMS; k++)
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

/* The moments are in voxels, and divided by the weight. */
static void measure_group(const fitting *job, size_t block, size_t first, size_t count,
                          vfloat moments[SUMS]) {
    const brine_neighbours *index = &job->splats->index;
    float waiting[3][WAITING + BRINE_LANES];
    group group = {index, (float)job->rules->search, .waiting = waiting};
    double center[3], half[3];
    vfloat points[3];
    brine_sorted_position(index, block, first, center);
    for (int axis = 0; axis < 3; axis++) {
        const float *own = index->local[axis] + first;
        brine_interval side = {*own, *own};
        for (size_t i = 1; i < count; i++)
            side = brine_hull(side, (brine_interval){own[i], own[i]});
        float middle = (float)(side.low + side.high) / 2;
        half[axis] = group.half[axis] = (float)(side.high - side.low) / 2;
        center[axis] += (double)middle - *own;
        points[axis] = vwhere(vwithin(0, count), vload(own) - middle);
    }
    group.points = (vvec3){points[0], points[1], points[2]};
    brine_neighbours_visit(index, center, job->rules->search + brine_length(half), list_run,
                           &group);
    add_waiting(&group);
    float per_voxel = (float)(1 / job->splats->voxel_size);
    for (int k = 1; k < SUMS; k++)
        moments[k] =
            group.sums[k] / vmax(group.sums[0], vsplat(1)) * per_voxel * (k < 4 ? 1 : per_voxel);
}

/* One of Jacobi's rotations, which clears matrix[p][q]. The axes are the columns of `axes`. */
BRINE_INLINE void rotate(vfloat matrix[3][3], vfloat axes[3][3], int p, int q) {
    int r = 3 - p - q;
    vfloat gap = 0.5F * (matrix[q][q] - matrix[p][p]), off = matrix[p][q];
    vfloat tangent = vflip(off, gap) / (vabs(gap) + vsqrt(vfma(gap, gap, off * off)) + 1e-15F);
    tangent = vwhere(vabs(tangent) > 1e-7F, tangent); /* before its powers can become subnormal */
    vfloat cosine = 1.0F / vsqrt(vfma(tangent, tangent, vsplat(1))), sine = tangent * cosine;
    vfloat with_p = matrix[r][p], with_q = matrix[r][q];
    matrix[p][p] -= tangent * off;
    matrix[q][q] += tangent * off;
    matrix[p][q] = matrix[q][p] = vsplat(0);
    matrix[r][p] = matrix[p][r] = cosine * with_p - sine * with_q;
    matrix[r][q] = matrix[q][r] = sine * with_p + cosine * with_q;
    for (int row = 0; row < 3; row++) {
        vfloat was = axes[row][p];
        axes[row][p] = cosine * was - sine * axes[row][q];
        axes[row][q] = sine * was + cosine * axes[row][q];
    }
}

static void diagonalise(const vfloat sums[SUMS], vfloat variances[3], vfloat axes[3][3]) {
    vfloat matrix[3][3];
    for (int k = 0; k < 6; k++) {
        int a = pairs[k][0], b = pairs[k][1];
        matrix[a][b] = matrix[b][a] = sums[4 + k] - sums[1 + a] * sums[1 + b];
        axes[a][b] = axes[b][a] = vsplat(a == b);
    }
    for (int sweep = 0; sweep < SWEEPS; sweep++) {
        rotate(matrix, axes, 0, 1);
        rotate(matrix, axes, 0, 2);
        rotate(matrix, axes, 1, 2);
    }
    for (int c = 0; c < 3; c++)
        variances[c] = vmax(matrix[c][c], vsplat(0));
}

static vfloat read_lanes(const brine_splats *splats, const brine_attribute *attribute, size_t first,
                         size_t count) {
    float values[BRINE_LANES] = {0};
    for (size_t lane = 0; attribute && lane < count; lane++)
        values[lane] = (float)brine_attribute_get(attribute, 0, splats->index.order[first + lane]);
    return vload(values);
}

static void store_lanes(float *to, vfloat values, size_t count) {
    float own[2 * BRINE_LANES] = {0};
    vstore(own, values);
    vcopy(to, own, count);
}

/* A lone particle has no covariance, and a sheet none across it, so no axis is less than the
 * radius. */
static void shape_points(const fitting *job, const vfloat sums[SUMS], size_t first, size_t count) {
    const brine_splats *splats = job->splats;
    const brine_ellipsoid_rules *rules = job->rules;
    vfloat lengths[3], axes[3][3],
        radius = read_lanes(splats, rules->radii, first, count) * (float)(1 / splats->voxel_size);
    vfloat shrink = vlerp(vsplat(1), vsplat((float)rules->aerated_scale),
                          vclamp(read_lanes(splats, rules->aeration, first, count), 0, 1));
    diagonalise(sums, lengths, axes);
    for (int c = 0; c < 3; c++)
        lengths[c] = vmax(vmax(vsqrt(lengths[c]) * (float)rules->scale, radius) * shrink,
                          vsplat((float)rules->thinnest));
    for (int k = 0; k < 6; k++) {
        vfloat form = {0}, extent = {0};
        for (int c = 0; c < 3; c++) {
            vfloat product = axes[pairs[k][0]][c] * axes[pairs[k][1]][c];
            form += product / (lengths[c] * lengths[c]);
            extent += product * lengths[c] * lengths[c];
        }
        store_lanes(splats->shape[k] + first, form, count);
        if (k >= 3)
            continue;
        vfloat center = vload(splats->index.local[k] + first) * (float)(1 / splats->voxel_size);
        store_lanes(splats->center[k] + first, center + sums[1 + k] * (float)rules->smoothing,
                    count);
        store_lanes(splats->reach[k] + first,
                    vselect(radius > 0, vsqrt(extent) + BRINE_ELLIPSOID_BAND, vsplat(-10)), count);
    }
    store_lanes(splats->shape[BRINE_LENGTH] + first, vmax(lengths[0], vmax(lengths[1], lengths[2])),
                count);
    store_lanes(splats->shape[BRINE_THICKNESS] + first,
                vmin(lengths[0], vmin(lengths[1], lengths[2])), count);
}

/* Whether a whole vector of points lies exactly where the one before it does. */
static bool repeats(const brine_neighbours *index, size_t first) {
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = first; i < first + BRINE_LANES; i++)
            if (index->local[axis][i] != index->local[axis][i - BRINE_LANES])
                return false;
    return true;
}

/* Points that coincide have the same neighbours, so a heap of them is measured once. */
static bool fit_block(void *user, size_t block, int worker, brine_error *error) {
    const fitting *job = user;
    const uint32_t *starts = job->splats->index.starts + block * BRINE_BLOCK_CELLS;
    vfloat sums[SUMS] = {{0}};
    for (size_t first = starts[0]; first < starts[BRINE_BLOCK_CELLS]; first += BRINE_LANES) {
        size_t left = starts[BRINE_BLOCK_CELLS] - first,
               count = left < BRINE_LANES ? left : BRINE_LANES;
        if (first == starts[0] || count < BRINE_LANES || !repeats(&job->splats->index, first))
            measure_group(job, block, first, count, sums);
        shape_points(job, sums, first, count);
    }
    return true;
}

bool BRINE_ISA(brine_fit_ellipsoids)(const brine_splats *splats, const brine_ellipsoid_rules *rules,
                                     brine_error *error) {
    return brine_try_all(splats->context, splats->index.block_count, fit_block,
                         &(fitting){splats, rules}, error);
}

/* ---- Painting ---- */

/* With G the map to the unit sphere, this is (|G r| - 1) |G r| / |G'G r|, but no less than the
 * distance to the sphere around it. That sphere shows cheaply that most ellipsoids change nothing.
 */
BRINE_INLINE vfloat paint_distance(const void *user, vvec3 offset, vfloat old) {
    const vfloat *shape = user;
    vfloat square = vdot(offset, offset), beaten = old + shape[BRINE_LENGTH];
    if (!vany((square < beaten * beaten) & (old > -BRINE_ELLIPSOID_BAND)))
        return old;
    vvec3 normal = {vdot(offset, (vvec3){shape[BRINE_XX], shape[BRINE_XY], shape[BRINE_XZ]}),
                    vdot(offset, (vvec3){shape[BRINE_XY], shape[BRINE_YY], shape[BRINE_YZ]}),
                    vdot(offset, (vvec3){shape[BRINE_XZ], shape[BRINE_YZ], shape[BRINE_ZZ]})};
    vfloat form = vmax(vdot(offset, normal), vsplat(1e-10F));
    vfloat distance =
        form * (1.0F - vinverse_sqrt(form)) * vinverse_sqrt(vdot(normal, normal) + 1e-20F);
    return vmin(old,
                vmax(vmax(distance, -shape[BRINE_THICKNESS]), vsqrt(square) - shape[BRINE_LENGTH]));
}

BRINE_INLINE void paint_point(const brine_splats *splats, size_t point, const float center[3],
                              const float reach[3], float *voxels) {
    vfloat shape[BRINE_ELLIPSOID_ARRAYS];
    for (int k = 0; k < BRINE_ELLIPSOID_ARRAYS; k++)
        shape[k] = vsplat(splats->shape[k][point]);
    brine_paint(voxels, center, reach, paint_distance, shape);
}

void BRINE_ISA(brine_paint_ellipsoids)(const void *user, size_t leaf, int component,
                                       float *voxels) {
    const brine_splats *splats = user;
    brine_fill_leaf(voxels, BRINE_ELLIPSOID_BAND);
    brine_patch shallow;
    for (size_t entry = splats->starts[leaf];
         entry < splats->starts[leaf + 1] &&
         brine_patch_above(voxels, -BRINE_ELLIPSOID_BAND, &shallow);
         entry++)
        brine_paint_block(splats, leaf, entry, &shallow, 0, paint_point, voxels);
    BRINE_EACH_VECTOR (i, BRINE_LEAF_VOXELS)
        vstore(voxels + i,
               vmax(vload(voxels + i), vsplat(-BRINE_ELLIPSOID_BAND)) * (float)splats->voxel_size);
}
