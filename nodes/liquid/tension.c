/* Surface tension, as the jump in pressure that the level set's curvature calls for (Kang, Fedkiw
 * and Liu, A Boundary Condition Capturing Method for Multiphase Incompressible Flow, 2000).
 * pressure.c puts the jump into the ghost-fluid condition. */
#include "nodes/liquid/liquid.h"

#define REACH 1.5F /* curvature is averaged over the cells this near the surface */

typedef struct tension {
    const liquid *self;
    float scale;
    float *input, *output;
} tension;

/* The sum of the principal curvatures, of the surface and not of the cell's own contour. */
BRINE_INLINE vfloat curvature(const brine_block *surface, size_t i) {
    vfloat own = vblock(surface, i, 0), slope[3], sum = {0}, square = {0}, bend[3];
    BRINE_EACH_AXIS (axis) {
        vfloat low = vblock(surface, i, -brine_block_stride(axis));
        vfloat high = vblock(surface, i, brine_block_stride(axis));
        slope[axis] = 0.5F * (high - low);
        bend[axis] = (high - own) + (low - own);
        square += slope[axis] * slope[axis];
    }
    BRINE_EACH_AXIS (axis) {
        int other = (axis + 1) % 3, a = brine_block_stride(axis), b = brine_block_stride(other);
        vfloat twist = vblock(surface, i, a + b) + vblock(surface, i, -a - b) -
                       vblock(surface, i, a - b) - vblock(surface, i, b - a);
        sum += bend[axis] * (square - slope[axis] * slope[axis]) -
               0.5F * twist * slope[axis] * slope[other];
    }
    vfloat inverse = vinverse_sqrt(square + 1e-4F);
    return vclamp(vknown_or(sum * inverse * inverse * inverse, vsplat(0)), -1, 1);
}

static void curve_tile(void *user, size_t tile) {
    const tension *job = user;
    brine_block surface;
    liquid_fill_block(job->self, &surface, job->self->surface, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(job->output + cell,
               vany(vabs(vblock(&surface, i, 0)) <= REACH)
                   ? job->scale / liquid_size(job->self, tile) * curvature(&surface, i)
                   : vsplat(0));
}

/* Cells trade equal amounts, so the sum over the surface, and a contact line's pull, are kept. */
static void smooth_tile(void *user, size_t tile) {
    const tension *job = user;
    brine_star input = liquid_star(job->self, job->input, tile);
    brine_star surface = liquid_star(job->self, job->self->surface, tile);
    brine_star clearance = liquid_star(job->self, job->self->clearance, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat own = vload(input.own + i), sum = {0};
        vint counts = (vabs(vload(surface.own + i)) <= REACH) & (vload(clearance.own + i) > -0.5F);
        for (int side = -1; vany(counts) && side < 2; side += 2)
            BRINE_EACH_AXIS (axis)
                sum += vwhere(counts & (vabs(vbeside(&surface, i, axis, side)) <= REACH) &
                                  (vbeside(&clearance, i, axis, side) > -0.5F),
                              vbeside(&input, i, axis, side) - own);
        vstore(job->output + cell, own + sum * (1.0F / 9));
    }
}

/* A ripple of wavenumber k is stable while k^3 (step / limit)^2 < 8 pi, in voxels. Each pass
 * weakens it by about exp(-k^2 / 9), and this many bring the worst within half of that. */
static int smoothing_passes(const liquid *self) {
    double excess = self->solver.step / liquid_capillary_step(self);
    return excess > 1.001 ? (int)brine_min(ceil(0.92 * pow(excess, 4.0 / 3)), 64) : 0;
}

BRINE_PHASE(liquid_find_jump) {
    liquid *self = (liquid *)solver;
    brine_state *state = &solver->state;
    if (liquid_jump_scale(self) == 0)
        return true;
    brine_each_tile(&state->tiles, curve_tile,
                    &(tension){self, liquid_jump_scale(self), NULL, self->jump});
    brine_exchange_halo(&state->tiles, self->jump);
    for (int pass = smoothing_passes(self); pass > 0; pass--) {
        brine_each_tile(&state->tiles, smooth_tile,
                        &(tension){self, 0, self->jump, state->back_buffer});
        brine_state_replace(state, &self->jump, &state->back_buffer);
    }
    return true;
}

static const brine_quantity quantities[] = {
    {BRINE_GRID(liquid, jump, BRINE_CENTRE), .lifetime = BRINE_PHASES},
    {BRINE_GRID(liquid, laplacian, BRINE_CENTRE), .lifetime = BRINE_PHASES, .background = NAN},
    {0},
};

/* clang-format off */
static const brine_phase phases[] = {
    {"curvature", liquid_find_jump, .after = "forces", .timer = "pressure",
     .reads = "surface clearance", .writes = "jump"},
    {"balance_drops", liquid_balance_drops, .after = "extrapolate", .timer = "pressure",
     .reads = "surface clearance sources before weight force", .writes = "velocity",
     .exchanges = "velocity"},
    {0},
};
/* clang-format on */

BRINE_ONCE brine_component liquid_surface_tension = {LIQUID_CAPILLARY, quantities, phases};
