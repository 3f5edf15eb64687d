/* One leaf of a remade level set, from a window of the old voxels around it. */
#include "engine/bake/level_set.h"
#include "engine/grid/paint.h"

/* ---- Redistancing. Each edge that crosses the surface gives a small disc of it, and a voxel takes
 * its distance to the nearest disc. ---- */

#define DISC_RADIUS 0.6F /* voxels: about half the widest gap between crossings */

enum {
    MARGIN = 5,
    WINDOW = 8 + 2 * MARGIN
};

typedef struct measuring {
    float window[WINDOW * WINDOW * WINDOW + BRINE_LANES];
    float squares[BRINE_LEAF_VOXELS];                              /* of the distances, in voxels */
    float slopes[BRINE_LEAF_VOXELS], crossings[BRINE_LEAF_VOXELS]; /* summed over a voxel's edges */
} measuring;

static const int steps[] = {WINDOW * WINDOW, WINDOW, 1};

BRINE_INLINE vfloat paint_disc(const void *normal, vvec3 offset, vfloat old) {
    vfloat height = vdot(offset, *(const vvec3 *)normal),
           flat = vdot(offset, offset) - height * height;
    flat = vmax(flat, vsplat(DISC_RADIUS * DISC_RADIUS));
    vfloat beyond = flat * vinverse_sqrt(flat) - DISC_RADIUS;
    return vmin(old, vfma(height, height, beyond * beyond));
}

static void note_slope(measuring *job, const int at[3], float slope) {
    unsigned x = (unsigned)(at[0] - MARGIN), y = (unsigned)(at[1] - MARGIN),
             z = (unsigned)(at[2] - MARGIN);
    if ((x | y | z) >= 8)
        return;
    job->slopes[64 * x + 8 * y + z] += slope;
    job->crossings[64 * x + 8 * y + z]++;
}

/* The edge goes up this axis from the window's voxel `at`. */
static void add_crossing(measuring *job, int at[3], int axis) {
    const float *near = &job->window[at[0] * steps[0] + at[1] * steps[1] + at[2]],
                *far = near + steps[axis];
    float share = *near / (*near - *far), gradient[3], center[3], reach[3];
    for (int c = 0; c < 3; c++) {
        gradient[c] = c == axis ? *far - *near
                                : ((near[steps[c]] - near[-steps[c]]) * (1 - share) +
                                   (far[steps[c]] - far[-steps[c]]) * share) /
                                      2;
        center[c] = (float)(at[c] - MARGIN) + (c == axis ? share : 0);
        reach[c] = (float)BRINE_BAND_VOXELS;
    }
    float slope = (float)brine_length((const double[]){gradient[0], gradient[1], gradient[2]});
    vvec3 normal = {vsplat(gradient[0] / slope), vsplat(gradient[1] / slope),
                    vsplat(gradient[2] / slope)};
    brine_paint(job->squares, center, reach, paint_disc, &normal);
    note_slope(job, at, slope);
    at[axis]++;
    note_slope(job, at, slope);
}

static void add_crossings(measuring *job) {
    for (int x = 1; x < WINDOW - 2; x++) {
        for (int y = 1; y < WINDOW - 2; y++) {
            BRINE_EACH_VECTOR (z, WINDOW - 3) {
                const float *row = &job->window[x * steps[0] + y * steps[1] + 1] + z;
                for (int axis = 0; axis < 3; axis++)
                    BRINE_EACH_LIVE (lane,
                                     vbits(((vload(row) < 0) ^ (vload(row + steps[axis]) < 0)) &
                                           vwithin(z, WINDOW - 3)))
                        add_crossing(job, (int[]){x, y, (int)(z + lane) + 1}, axis);
            }
        }
    }
}

static void read_window(const brine_remaking *job, size_t leaf, int margin, float *window) {
    brine_volume_read(
        job->old,
        brine_coordinate_add(brine_coordinate_scale(job->leaves.places.items[leaf], 8),
                             (brine_coordinate){-margin, -margin, -margin}),
        8 + 2 * margin, window);
}

static bool has_inside(const float *voxels) {
    vint inside = {0};
    BRINE_EACH_VECTOR (i, BRINE_LEAF_VOXELS)
        inside |= vload(voxels + i) < 0;
    return vany(inside);
}

#define LEAF_MAKER(name)                                                                           \
    BRINE_DISPATCHED(void, name, (const void *user, size_t leaf, int component, float *voxels),    \
                     (user, leaf, component, voxels), ((const brine_remaking *)user)->isa)

/* Voxels beside the surface are only rescaled, so that it stays where it is. */
LEAF_MAKER(brine_redistance_leaf) {
    const brine_remaking *job = user;
    const float band = (float)(BRINE_BAND_VOXELS * job->voxel_size);
    measuring measure;
    read_window(job, leaf, 0, voxels);
    if (job->keeping == BRINE_KEEP_OUTSIDE && !has_inside(voxels))
        return;
    read_window(job, leaf, MARGIN, measure.window);
    brine_fill_leaf(measure.squares, 100);
    brine_fill_leaf(measure.slopes, 0);
    brine_fill_leaf(measure.crossings, 0);
    add_crossings(&measure);
    BRINE_EACH_VECTOR (i, BRINE_LEAF_VOXELS) {
        vfloat old = vload(voxels + i), crossings = vload(measure.crossings + i);
        vfloat far = vsqrt(vload(measure.squares + i) + 1e-6F) * job->voxel_size, beside = old;
        if (job->keeping == BRINE_KEEP_SIGNS)
            beside =
                old * job->voxel_size * crossings / vmax(vload(measure.slopes + i), vsplat(1e-30F));
        far = vselect(old < 0, -far, job->keeping == BRINE_KEEP_OUTSIDE ? old : far);
        vstore(voxels + i, vclamp(vselect(crossings > 0, beside, far), -band, band));
    }
}

/* ---- Smoothing ---- */

/* Filters the last axis of rows of 12 values down to 8, and makes it the first. */
static void filter_axis(const float *from, size_t rows, const float weights[2], float *to) {
    for (size_t i = 0; i < 8; i++) {
        for (size_t row = 0; row < rows; row++) {
            const float *taps = from + row * 12 + i + 2;
            to[i * rows + row] = *taps + weights[0] * (taps[-1] + taps[1] - 2 * *taps) +
                                 weights[1] * (taps[-2] + taps[2] - 2 * *taps);
        }
    }
}

LEAF_MAKER(brine_smooth_leaf) {
    const brine_remaking *job = user;
    const float weights[] = {0.25F, job->keep_volume ? -0.0625F : 0};
    float window[12 * 12 * 12], once[8 * 12 * 12], twice[8 * 8 * 12];
    read_window(job, leaf, 2, window);
    filter_axis(window, (size_t)12 * 12, weights, once);
    filter_axis(once, (size_t)8 * 12, weights, twice);
    filter_axis(twice, 64, weights, voxels);
}
