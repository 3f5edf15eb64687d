/* A tile of the shore with its margins, as the stencil that scheme.h reads. */
#pragma once

#include "nodes/shore/scheme.h"
#include "nodes/shore/shore.h"

typedef struct shore_patches {
    brine_patch bed, depth, velocity[2], flux[2], pressure, breaking;
} shore_patches;

BRINE_INLINE bool shore_patch_has_any(const float *first) {
    vint has_any = {0};
    for (ptrdiff_t row = -1; row <= BRINE_SHEET_ROWS; row++)
        BRINE_EACH_VECTOR (i, BRINE_SHEET_LENGTH)
            has_any |= (vload(first + row * BRINE_PATCH_STRIDE + i - 1) > 0) |
                       (vload(first + row * BRINE_PATCH_STRIDE + i + 1) > 0);
    return vany(has_any);
}

/* Fills in only the depth. Returns whether the tile or a cell beside it has any water. */
BRINE_INLINE bool shore_stencil_start(shore_stencil *grids, shore_patches *patches,
                                      const shore *self, size_t tile) {
    *grids = (shore_stencil){
        .depth = brine_patch_fill(&patches->depth, shore_tiles(self), self->depth, tile),
        .step = {brine_patch_step(0), brine_patch_step(1)}};
    return shore_patch_has_any(grids->depth);
}

BRINE_INLINE void shore_stencil_finish(shore_stencil *grids, shore_patches *patches,
                                       const shore *self, size_t tile) {
    const brine_tiles *tiles = shore_tiles(self);
    grids->bed = brine_patch_fill(&patches->bed, tiles, self->bed, tile);
    grids->pressure = brine_patch_fill(&patches->pressure, tiles, self->pressure, tile);
    grids->breaking = brine_patch_fill(&patches->breaking, tiles, self->breaking, tile);
    for (int way = 0; way < 2; way++) {
        grids->velocity[way] =
            brine_patch_fill(&patches->velocity[way], tiles, self->velocity[way], tile);
        grids->flux[way] = brine_patch_fill(&patches->flux[way], tiles, self->flux[way], tile);
    }
}

/* The difference across a cell of what lies on its faces. */
BRINE_INLINE vfloat shore_outflow(const float *faces, size_t at, int way) {
    return vload(faces + at + brine_patch_step(way)) - vload(faces + at);
}

/* The mean of a cell's two faces. */
BRINE_INLINE vfloat shore_centred(const float *faces, size_t at, int way) {
    return 0.5F * (vload(faces + at + brine_patch_step(way)) + vload(faces + at));
}

/* 0 on dry ground, and 1 under a film that is deep enough to show. */
BRINE_INLINE vfloat shore_cover(const shore *self, vfloat depth) {
    return vdual_smoothstep(vdual_constant(depth * (float)(1 / (0.03 * self->options->cell))))
        .value;
}
