#include "nodes/liquid/drift.h"

/* The weight of a cell beside a solid, across that. A drift into a wall would take water with it.
 */
#define WALL_WEIGHT 200.0F

typedef struct summing {
    const liquid *self;
    liquid_flow_sum *sums;
} summing;

static void sum_tile(void *user, size_t tile) {
    const summing *job = user;
    const liquid *self = job->self;
    brine_star clearance = liquid_star(self, self->clearance, tile);
    vfloat flows[3] = {{0}}, weights[3] = {{0}};
    float top = liquid_is(self, LIQUID_IMMERSED) ? INFINITY : 0; /* an ambient fluid counts too */
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat gap = vload(clearance.own + i);
        vint is_wet = (vload(self->surface + cell) < top) & (gap > 0),
             touches = is_wet & (gap <= 1);
        for (int axis = 0; axis < 3 && vany(is_wet); axis++) {
            vfloat flow = vload(self->velocity[axis] + cell);
            flows[axis] += vwhere(is_wet & vis_known(flow), flow);
            weights[axis] += vcount(is_wet & vis_known(flow));
            if (!vany(touches))
                continue;
            vfloat normal =
                0.5F * (vbeside(&clearance, i, axis, 1) - vbeside(&clearance, i, axis, -1));
            vfloat weight = vwhere(touches & (vabs(normal) < 2), WALL_WEIGHT * normal * normal);
            weights[axis] += weight;
            if (liquid_is(self, LIQUID_SOLIDS_MOVE))
                flows[axis] += weight * vload(self->solid_velocity[axis] + cell);
        }
    }
    job->sums[tile] = (liquid_flow_sum){{vsum(flows[0]), vsum(flows[1]), vsum(flows[2])},
                                        {vsum(weights[0]), vsum(weights[1]), vsum(weights[2])}};
}

liquid_flow_sum *LIQUID(sum_flow)(const liquid *self) {
    const brine_tiles *tiles = liquid_tiles(self);
    summing job = {self, calloc(tiles->count + 1, sizeof *job.sums)};
    if (job.sums) {
        brine_each_tile(tiles, sum_tile, &job);
        brine_exchange_halo_items(tiles, job.sums, sizeof *job.sums);
    }
    return job.sums;
}

/* A corner has the mean of the eight tiles that share it; or, if they are dry, of all 27. */
liquid_drift LIQUID(drift_in)(const liquid *self, const liquid_flow_sum *sums, size_t tile) {
    const uint32_t *around = liquid_tiles(self)->around[tile];
    liquid_flow_sum corners[8] = {{{0}}}, all = {{0}};
    for (int corner = 0; corner < 8; corner++) {
        for (int k = 0; k < 8; k++) {
            int step = 9 * ((corner >> 2) + (k >> 2)) + 3 * ((corner >> 1 & 1) + (k >> 1 & 1)) +
                       (corner & 1) + (k & 1);
            corners[corner].flow += sums[around[step]].flow;
            corners[corner].weight += sums[around[step]].weight;
        }
        all.flow += corners[corner].flow;
        all.weight += corners[corner].weight;
    }
    liquid_drift drift;
    for (int corner = 0; corner < 8; corner++) {
        const liquid_flow_sum *sum = corners[corner].weight[0] > 0 ? &corners[corner] : &all;
        drift.modes[corner] = sum->flow / (sum->weight + 1e-9F);
    }
    for (int bit = 1; bit < 8; bit *= 2)
        for (int mode = 0; mode < 8; mode++)
            if (mode & bit)
                drift.modes[mode] = (drift.modes[mode] - drift.modes[mode ^ bit]) / 8;
    return drift;
}
