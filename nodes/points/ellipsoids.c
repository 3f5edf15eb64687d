#include "nodes/points/ellipsoids.h"

#include "nodes/points/moments.h"

enum {
    SWEEPS = 4
};

/* ---- Fitting ---- */

typedef struct fitting {
    const brine_splats *splats;
    const brine_ellipsoid_rules *rules;
} fitting;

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

static void diagonalise(const vfloat sums[BRINE_MOMENTS], vfloat variances[3], vfloat axes[3][3]) {
    vfloat matrix[3][3];
    for (int k = 0; k < 6; k++) {
        int a = brine_axis_pairs[k][0], b = brine_axis_pairs[k][1];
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
static void shape_points(const void *user, const float *const totals[BRINE_MOMENTS], size_t first,
                         size_t count) {
    const fitting *job = user;
    const brine_splats *splats = job->splats;
    const brine_ellipsoid_rules *rules = job->rules;
    vfloat lengths[3], axes[3][3],
        radius = read_lanes(splats, rules->radii, first, count) * (float)(1 / splats->voxel_size);
    vfloat shrink = vlerp(vsplat(1), vsplat((float)rules->aerated_scale),
                          vclamp(read_lanes(splats, rules->aeration, first, count), 0, 1));
    vfloat sums[BRINE_MOMENTS]; /* in voxels, and over the weight */
    float per_voxel = (float)(1 / splats->voxel_size);
    for (int k = 1; k < BRINE_MOMENTS; k++)
        sums[k] = vwhere(vwithin(0, count), vload(totals[k])) / vmax(vload(totals[0]), vsplat(1)) *
                  per_voxel * (k < 4 ? 1 : per_voxel);
    diagonalise(sums, lengths, axes);
    for (int c = 0; c < 3; c++)
        lengths[c] = vmax(vmax(vsqrt(lengths[c]) * (float)rules->scale, radius) * shrink,
                          vsplat((float)rules->thinnest));
    for (int k = 0; k < 6; k++) {
        vfloat form = {0}, extent = {0};
        for (int c = 0; c < 3; c++) {
            vfloat product = axes[brine_axis_pairs[k][0]][c] * axes[brine_axis_pairs[k][1]][c];
            form += product / (lengths[c] * lengths[c]);
            extent += product * lengths[c] * lengths[c];
        }
        store_lanes(splats->shape[k] + first, form, count);
        if (k >= 3)
            continue;
        vfloat center = vload(splats->index.local[k] + first) * per_voxel;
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

bool BRINE_ISA(brine_fit_ellipsoids)(const brine_splats *splats, const brine_ellipsoid_rules *rules,
                                     brine_error *error) {
    return brine_measure_moments(splats->context, &splats->index, rules->search, shape_points,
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

BRINE_INLINE void paint_point(const brine_splats *splats, size_t point, const brine_stroke *stroke,
                              float *voxels) {
    vfloat shape[BRINE_ELLIPSOID_ARRAYS];
    for (int k = 0; k < BRINE_ELLIPSOID_ARRAYS; k++)
        shape[k] = vsplat(splats->shape[k][point]);
    brine_paint_stroke(voxels, stroke, paint_distance, shape);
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
