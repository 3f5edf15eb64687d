/* Draws the whole layer towards the guide's velocity, at the scales above a given size. */
#include "nodes/liquid/liquid.h"

enum {
    WEIGHT = 3, /* the work arrays: three weighted differences, and then this */
    LONGEST_STRIDE = 8
};

static void differ_tile(void *user, size_t tile) {
    const liquid *self = user;
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vint counts = (vload(self->surface + cell) < 0) & (vload(self->clearance + cell) > 0);
        BRINE_EACH_AXIS (axis)
            vstore(self->work[axis] + cell,
                   vwhere(counts, vface_or_zero(&boundary.given[axis], i, axis, -1) -
                                      vload(self->before[axis] + cell)));
        vstore(self->work[WEIGHT] + cell, vcount(counts));
    }
}

typedef struct blur {
    const liquid *self;
    const float *input;
    int axis, stride;
} blur;

static void blur_tile(void *user, size_t tile) {
    const blur *job = user;
    brine_block block;
    brine_margin margin = {{0}};
    margin.along[job->axis] = job->stride;
    BRINE_ISA(brine_block_fill)(&block, liquid_tiles(job->self), job->input, tile, margin);
    int step = job->stride * brine_block_stride(job->axis);
    LIQUID_EACH_VECTOR (i, cell, tile)
        vstore(job->self->solver.state.spare + cell,
               0.5F * vblock(&block, i, 0) +
                   0.25F * (vblock(&block, i, -step) + vblock(&block, i, step)));
}

/* Each pass adds half the square of its stride to the variance. */
static void blur_array(liquid *self, float **cells, double variance) {
    brine_state *state = &self->solver.state;
    brine_cells_fill(*cells, 0, 0);
    liquid_share(self, cells, 1);
    for (int stride = 1; variance > 0.25; stride = stride < LONGEST_STRIDE ? 2 * stride : stride) {
        stride = (int)brine_clamp(round(sqrt(2 * variance)), 1, stride);
        for (int axis = 0; axis < 3; axis++) {
            brine_each_tile(&state->tiles, blur_tile, &(blur){self, *cells, axis, stride});
            brine_state_replace(state, cells, &state->spare);
        }
        variance -= 0.5 * stride * stride;
    }
}

static void draw_tile(void *user, size_t tile) {
    const liquid *self = user;
    float share = (float)-expm1(-self->options->guiding * self->solver.step);
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vfloat factor = share / vmax(vload(self->work[WEIGHT] + cell), vsplat(1e-3F));
        BRINE_EACH_AXIS (axis)
            vstore(self->velocity[axis] + cell, vfma(factor, vload(self->work[axis] + cell),
                                                     vload(self->velocity[axis] + cell)));
    }
}

/* A Gaussian halves the waves that are 5.3 of its deviations long. */
void LIQUID(guide_flow)(liquid *self) {
    double deviation = brine_min(self->options->guiding_size / (5.3 * self->options->voxel), 32);
    brine_each_tile(liquid_tiles(self), differ_tile, self);
    for (int i = 0; i <= WEIGHT; i++)
        blur_array(self, &self->work[i], deviation * deviation);
    brine_each_tile(liquid_tiles(self), draw_tile, self);
}
