/* Sampling a surface only near its crossings. A cube of 16^3 voxels starts as 3^3 samples. Each
 * doubling interpolates, and samples just the new points that the surface could be close to. */
#include "engine/bake/baking.h"

#include "engine/eval/sampler.h"

#include <string.h>

/* A field whose Lipschitz bound is under this is taken for a distance: it is trusted to be not much
 * steeper between samples than they show. Bounds on water are several times too cautious. */
#define DISTANCE_LIKE 12.0

enum {
    SIDE = BRINE_CUBE_SIDE,
    POINTS = SIDE * SIDE * SIDE,
    BATCH = 1024
};

typedef struct cube {
    const brine_baking *job;
    brine_sampler *sampler;
    brine_coordinate origin; /* in voxels */
    size_t side;             /* points along an edge so far; z runs fastest */
    float values[POINTS];
    float threshold; /* of the last doubling */
} cube;

/* Doubles the last axis of rows of values, and makes it the first. */
static void double_axis(const float *from, size_t rows, size_t length, float *to) {
    for (size_t i = 0; i < 2 * length - 1; i++)
        for (size_t row = 0; row < rows; row++)
            to[i * rows + row] = // NOLINTNEXTLINE(clang-analyzer-core.*): the last pass set them
                (from[row * length + i / 2] + from[row * length + (i + 1) / 2]) / 2;
}

static void interpolate(cube *cube) {
    float once[POINTS], twice[POINTS];
    size_t old = cube->side, side = cube->side = 2 * old - 1;
    double_axis(cube->values, old * old, old, once);
    double_axis(once, side * old, old, twice);
    double_axis(twice, side * side, old, cube->values);
}

static double observed_slope(const cube *cube, double spacing) {
    size_t side = cube->side, count = side * side * side;
    double square = 0;
    for (size_t step = 1; step < count; step *= side) {
        float most = 0;
        for (size_t start = 0; start < count; start += step * side)
            for (size_t i = start; i + step < start + step * side; i++)
                most = fabsf(cube->values[i + step] - cube->values[i]) > most
                           ? fabsf(cube->values[i + step] - cube->values[i])
                           : most;
        square += (double)most * most;
    }
    return sqrt(square) / spacing;
}

static bool sample_points(cube *cube, const uint16_t *points, size_t count, brine_error *error) {
    double positions[3][BATCH], voxel = cube->job->bake->grid.voxel_size;
    int32_t side = (int32_t)cube->side, stride = (SIDE - 1) / (side - 1);
    float values[BATCH];
    for (size_t done = 0; done < count; done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        for (size_t i = 0; i < batch; i++) {
            brine_coordinate at = brine_coordinate_add(
                cube->origin, brine_coordinate_scale(
                                  brine_coordinate_in_cube(points[done + i], side, 0), stride));
            positions[0][i] = at.x * voxel;
            positions[1][i] = at.y * voxel;
            positions[2][i] = at.z * voxel;
        }
        if (!brine_sample_voxels(cube->job, cube->sampler, batch,
                                 (double *[]){positions[0], positions[1], positions[2]}, values,
                                 error))
            return false;
        for (size_t i = 0; i < batch; i++)
            cube->values[points[done + i]] = values[i];
    }
    return true;
}

/* Lists the new points within the threshold, and tells whether there are any, new or old. The far
 * faces belong to other cubes, and at last are not needed. */
static bool choose_points(const cube *cube, uint16_t *points, size_t *count) {
    size_t side = cube->side, limit = side == SIDE ? SIDE - 1 : side;
    bool any = false;
    *count = 0;
    for (size_t x = 0; x < limit; x++) {
        for (size_t y = 0; y < limit; y++) {
            for (size_t z = 0, i = (x * side + y) * side; z < limit; z++, i++) {
                bool close = fabsf(cube->values[i]) <= cube->threshold;
                points[*count] = (uint16_t)i;
                *count += close & ((x | y | z) & 1);
                any |= close;
            }
        }
    }
    return any;
}

static double lipschitz_bound(const cube *cube) {
    const int32_t first[] = {cube->origin.x, cube->origin.y, cube->origin.z};
    brine_region region = {.width = {cube->job->options->width, cube->job->options->width}};
    for (int axis = 0; axis < 3; axis++) {
        region.box.low[axis] = first[axis] * cube->job->bake->grid.voxel_size;
        region.box.high[axis] = (first[axis] + SIDE - 1) * cube->job->bake->grid.voxel_size;
    }
    return brine_sampler_range(cube->sampler, 0, &region)->lipschitz;
}

/* An interpolated value errs by up to sqrt(3) strides times the slope. */
static float threshold_for(double slope, double voxel, int stride) {
    return (float)(slope * voxel * (1.75 * stride + 0.5));
}

/* It stops short of the full side if the surface is nowhere near. */
static bool refine(cube *cube, brine_error *error) {
    uint16_t points[POINTS];
    size_t count = 27;
    for (size_t i = 0; i < count; i++)
        points[i] = (uint16_t)i;
    double bound = lipschitz_bound(cube), voxel = cube->job->bake->grid.voxel_size;
    for (int stride = 4; sample_points(cube, points, count, error); stride /= 2) {
        if (stride == 0)
            return true;
        double slope =
            brine_max(observed_slope(cube, 2 * stride * voxel), 1) * (stride > 1 ? 1.25 : 1);
        slope = stride > 1 && bound > DISTANCE_LIKE ? bound : brine_min(slope, bound);
        cube->threshold = threshold_for(slope, voxel, stride);
        interpolate(cube);
        if (!choose_points(cube, points, &count) && stride > 1)
            return true;
    }
    return false;
}

static brine_verdict cut_leaf(const cube *cube, brine_coordinate corner, float *voxels) {
    bool close = false;
    for (size_t row = 0; cube->side == SIDE && row < 64; row++) {
        size_t x = 8 * (size_t)corner.x + row / 8, y = 8 * (size_t)corner.y + row % 8;
        memcpy(voxels + 8 * row, &cube->values[(x * SIDE + y) * SIDE + 8 * (size_t)corner.z],
               8 * sizeof(float));
    }
    for (size_t i = 0; cube->side == SIDE && i < BRINE_LEAF_VOXELS; i++)
        close |= (fabsf(voxels[i]) <= cube->threshold) | ((voxels[i] < 0) != (voxels[0] < 0));
    return close                                                ? BRINE_VARIED
           : (cube->side == SIDE ? *voxels : *cube->values) < 0 ? BRINE_FILLED
                                                                : BRINE_EMPTY;
}

static bool keep_leaves(brine_baking *job, size_t index, const cube *cube, brine_error *error) {
    bool ok = true;
    for (int32_t leaf = 0; ok && leaf < 8; leaf++) {
        float voxels[BRINE_LEAF_VOXELS];
        brine_verdict verdict = cut_leaf(cube, brine_coordinate_in_cube(leaf, 2, 0), voxels);
        ok = brine_keep_leaf(job, 8 * index + (size_t)leaf, verdict, voxels, error);
    }
    return ok;
}

bool brine_sample_crossings(void *user, size_t index, brine_sampler *sampler, brine_error *error) {
    brine_baking *job = user;
    cube cube = {job, sampler, brine_coordinate_scale(job->bake->places.items[8 * index], 8), 3};
    return refine(&cube, error) && keep_leaves(job, index, &cube, error);
}

bool brine_keep_crossings(brine_baking *job, size_t index, const float *voxels,
                          brine_error *error) {
    double voxel = job->bake->grid.voxel_size;
    cube cube = {job, .side = SIDE};
    memcpy(cube.values, voxels, sizeof cube.values);
    cube.threshold = threshold_for(brine_max(observed_slope(&cube, voxel), 1), voxel, 1);
    return keep_leaves(job, index, &cube, error);
}
