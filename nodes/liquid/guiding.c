/* The guide (Nielsen and Bridson, Guide Shapes for High Resolution Naturalistic Liquid Simulation,
 * 2011). inputs.c shapes its layer; this draws the whole layer towards the guide's velocity, at the
 * scales above a given size. */
#include "nodes/liquid/liquid.h"

#define LONGEST_STRIDE 8

static void differ_tile(void *user, size_t tile) {
    const liquid *self = user;
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vint counts = (vload(self->surface + cell) < 0) & (vload(self->clearance + cell) > 0);
        BRINE_EACH_AXIS (axis)
            vstore(self->relaxation.difference[axis] + cell,
                   vwhere(counts, vface_or_zero(&boundary.given[axis], i, axis, -1) -
                                      vload(self->before[axis] + cell)));
        vstore(self->relaxation.weight + cell, vcount(counts));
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
    brine_block_fill(&block, liquid_tiles(job->self), job->input, tile, margin);
    int step = (job->stride >> brine_tile_level(liquid_tiles(job->self), tile)) *
               brine_block_stride(job->axis);
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(job->self->solver.state.back_buffer + cell,
               0.5F * vblock(&block, i, 0) +
                   0.25F * (vblock(&block, i, -step) + vblock(&block, i, step)));
}

/* Each pass adds half the square of its stride to the variance. */
static void blur_array(liquid *self, float **cells, double variance) {
    brine_state *state = &self->solver.state;
    brine_exchange_halo(liquid_tiles(self), *cells);
    for (int stride = 1; variance > 0.25; stride = stride < LONGEST_STRIDE ? 2 * stride : stride) {
        stride = (int)brine_clamp(round(sqrt(2 * variance)), 1, stride);
        for (int axis = 0; axis < 3; axis++) {
            brine_each_tile(&state->tiles, blur_tile, &(blur){self, *cells, axis, stride});
            brine_state_replace(state, cells, &state->back_buffer);
        }
        variance -= 0.5 * stride * stride;
    }
}

static void draw_tile(void *user, size_t tile) {
    const liquid *self = user;
    float share = (float)-expm1(-self->options->guiding * self->solver.step);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat factor = share / vmax(vload(self->relaxation.weight + cell), vsplat(1e-3F));
        BRINE_EACH_AXIS (axis)
            vstore(self->velocity[axis] + cell,
                   vfma(factor, vload(self->relaxation.difference[axis] + cell),
                        vload(self->velocity[axis] + cell)));
    }
}

/* A Gaussian halves the waves that are 5.3 of its deviations long. */
BRINE_PHASE(liquid_relax) {
    liquid *self = (liquid *)solver;
    double deviation = brine_min(self->options->guiding_size / (5.3 * self->options->voxel), 32);
    brine_each_tile(liquid_tiles(self), differ_tile, self);
    for (int axis = 0; axis < 3; axis++)
        blur_array(self, &self->relaxation.difference[axis], deviation * deviation);
    blur_array(self, &self->relaxation.weight, deviation * deviation);
    brine_each_tile(liquid_tiles(self), draw_tile, self);
    return true;
}

/* b.state "layer" rises from 0 to 1 over the layer's outer two voxels. */
static float per_two_voxels(const brine_solver *solver) {
    return 0.5F;
}

static const brine_quantity quantities[] = {
    {BRINE_GRID(liquid, sources.driven, BRINE_CENTRE), .background = -4, .live = "layer",
     .to_si = per_two_voxels},
    {BRINE_GRID(liquid, guide.surface, BRINE_CENTRE)},
    {BRINE_GRID(liquid, guide.inset, BRINE_CENTRE), .lifetime = BRINE_SUBSTEP},
    {BRINE_GRID(liquid, closed, BRINE_CORNER), .lifetime = BRINE_PHASES,
     .background = LIQUID_UNSAMPLED},
    {BRINE_GRID(liquid, relaxation, BRINE_CENTRE), .lifetime = BRINE_PHASES},
    {BRINE_GRID(liquid, composite.mask, BRINE_CENTRE), .lifetime = BRINE_PHASES,
     .output = "blend_mask", .codec = BRINE_HALVES},
    {BRINE_GRID(liquid, composite.change, BRINE_CENTRE), .lifetime = BRINE_PHASES,
     .output = "change", .codec = BRINE_HALVES},
    {0},
};

/* clang-format off */
static const brine_phase phases[] = {
    {"relax", liquid_relax, .after = "forces", .when = BRINE_ALWAYS, .timer = "forces",
     .needs = LIQUID_RELAXED, .reads = "surface before " LIQUID_BOUNDARY,
     .writes = "velocity relaxation", .exchanges = "velocity"},
    {0},
};
/* clang-format on */

BRINE_ONCE brine_component liquid_guide = {LIQUID_GUIDED, quantities, phases};
