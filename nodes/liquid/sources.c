/* What guides, emitters and sinks do to the surface, and the volume that this adds. */
#include "nodes/liquid/liquid.h"

#define WHOLE_BLOCK ((brine_margin){{8, 8, 8}})

/* How much of each cell a still emitter's own flow has emptied in a hop, where no other liquid has
 * followed. Anything else that the emitter refills was lost to errors, and is not emission. */
BRINE_INLINE vfloat vacated(const liquid *self, const brine_block *inside, size_t i, size_t cell) {
    vfloat upstream[3];
    vsite_position(i, BRINE_CENTRE, upstream);
    BRINE_EACH_AXIS (axis)
        upstream[axis] -= self->hop_scale * vload(self->sources.given[axis] + cell);
    vfloat left = vblock(inside, i, 0) - vinterpolate(inside, upstream, BRINE_CENTRE, WHOLE_BLOCK);
    vfloat dryness =
        2.0F + 4.0F * (vload(self->surface + cell) - vload(self->sources.emitter + cell));
    return vmax(left, vsplat(0)) * vclamp(dryness, 0, 1);
}

static bool has_still_flow(const liquid *self, size_t tile) {
    return liquid_is(self, LIQUID_JETS) &&
           !brine_solver_node(&self->solver, LIQUID_EMITTER)->traits.animated &&
           brine_cells_below(self->sources.emitter, tile, 0.5F);
}

static double apply_to_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_block inside;
    bool flows = has_still_flow(self, tile);
    if (flows)
        brine_block_fill(&inside, liquid_tiles(self), self->sources.emitter, tile, WHOLE_BLOCK);
    BRINE_EACH_VECTOR (i, flows ? BRINE_COUNT_OF(inside.values) : 0)
        vstore(inside.values + i, vinside(vload(inside.values + i)));
    vfloat added = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell);
        if (liquid_is(self, LIQUID_GUIDED))
            surface =
                vlerp(surface, vload(self->guide.surface + cell), vload(self->sources.pull + cell));
        if (liquid_is(self, LIQUID_EMITS)) {
            vfloat filled = vmin(surface, vload(self->sources.emitter + cell));
            added +=
                vleaf_volume(&self->solver.state, cell) *
                (flows ? vacated(self, &inside, i, cell) * vinside(-vload(self->clearance + cell))
                       : liquid_volume(self, cell, filled) - liquid_volume(self, cell, surface));
            /* What tops up a still emitter comes at the emitter's own velocity. */
            if (!liquid_is(self, LIQUID_JETS))
                vstore(self->sources.pull + cell,
                       vmax(vload(self->sources.pull + cell), vinside(filled) - vinside(surface)));
            surface = filled;
        }
        if (liquid_is(self, LIQUID_DRAINS)) {
            vfloat sink = vload(self->sources.sink + cell);
            added -= liquid_counted_volume(self, cell, surface);
            surface = vmax(surface, -sink);
            vstore(self->fill + cell, vwhere(sink >= 0, vload(self->fill + cell)));
            added += liquid_counted_volume(self, cell, surface);
        }
        vstore(self->surface + cell, vclamp(surface, -self->deepest, LIQUID_FAR));
    }
    return vsum(added);
}

void LIQUID(apply_sources)(liquid *self) {
    if (liquid_is(self, LIQUID_DRIVEN) || liquid_is(self, LIQUID_DRAINS))
        self->solver.state.numbers[LIQUID_TARGET] +=
            brine_reduce_tiles(liquid_tiles(self), BRINE_SUM, apply_to_tile, self);
    brine_solver_exchange(&self->solver, "surface sources.pull");
}

bool LIQUID(refill)(liquid *self, brine_error *error) {
    if (!liquid_is(self, LIQUID_DRIVEN) && !liquid_is(self, LIQUID_DRAINS))
        return true;
    LIQUID(fill_to_grid)(self);
    LIQUID(apply_sources)(self);
    if (liquid_is(self, LIQUID_DRIVEN))
        LIQUID(pull_carried)(self);
    if (!liquid_reseed(&self->solver, error))
        return false;
    LIQUID(launch_newborn)(self);
    return true;
}
