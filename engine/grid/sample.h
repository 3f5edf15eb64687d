/* Sampling volumes and pyramids; compiled for each instruction set. */
#pragma once

#include "brine_kernel.h"
#include "engine/grid/pyramid.h"

enum {
    BRINE_BLOCK_VECTORS = BRINE_BLOCK / BRINE_LANES
};

/* A block of samples, in voxels of the finest level. */
typedef struct brine_voxel_points {
    size_t count;
    _Alignas(vfloat) int32_t cell[3][BRINE_BLOCK];
    float fraction[3][BRINE_BLOCK];
} brine_voxel_points;

/* Said so, a shader's one sample stays in registers. */
BRINE_INLINE size_t brine_count_of(const brine_voxel_points *points) {
    return BRINE_BLOCK > 1 ? points->count : 1;
}

/* Samples the volume, which is `level` levels coarser, for the lanes set in each vector's `active`.
 * Other lanes of those vectors get junk. Gradients are per voxel of the finest level, and are left
 * alone unless wanted. */
void BRINE_ISA(brine_volume_sample)(const brine_volume *volume, int level,
                                    brine_interpolation interpolation,
                                    const brine_voxel_points *points, const unsigned *active,
                                    bool gradient, vdual *results);

/* One trilinear value, at these fractions of a voxel, without the passes that pay off for many. */
vfloat BRINE_ISA(brine_volume_sample_one)(const brine_volume *volume, brine_coordinate voxel,
                                          vfloat x, vfloat y, vfloat z);

/* Fills one component of the call's result, filtered by the samples' widths. */
void BRINE_ISA(brine_pyramid_sample)(const brine_pyramid_query *query, const brine_call *call,
                                     int component);
