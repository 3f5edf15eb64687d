/* The particles that carry the gas's velocity, by FLIP (Zhu and Bridson, Animating Sand as a Fluid,
 * 2005). */
#include "nodes/smoke/smoke.h"

#define FURTHEST 6 /* voxels that a particle may move in a substep */

enum {
    FEWEST = 2, /* in a cell */
    USUAL = 4,
    MOST = 10
};

static const brine_tiles *tiles_of(const smoke_gas *self) {
    return &self->solver.state.tiles;
}

/* ---- Moving. Those that leave the tiles are lost. ---- */

static void move_tile(void *user, size_t tile) {
    const smoke_gas *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    float scale = (float)(self->solver.step / self->solver.state.voxel);
    const brine_margin margin = {{3, 3, 3}};
    brine_block flow[3];
    for (int axis = 0; axis < 3; axis++)
        brine_block_fill(&flow[axis], tiles_of(self), self->velocity[axis], tile, margin);
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], middle[3];
        vload_positions(bucket, i, at);
        BRINE_EACH_AXIS (axis)
            middle[axis] =
                at[axis] +
                0.5F * scale * vload(brine_column(bucket, BRINE_VELOCITY + (size_t)axis) + i);
        BRINE_EACH_AXIS (axis) {
            vfloat move = scale * vinterpolate(&flow[axis], middle, (brine_site)axis, margin);
            vstore(brine_column(bucket, (size_t)axis) + i,
                   at[axis] + vclamp(move, -FURTHEST, FURTHEST));
        }
    }
}

BRINE_PHASE(smoke_move_gas) {
    brine_state *state = &solver->state;
    brine_each_tile(&state->tiles, move_tile, solver);
    brine_particles_migrate(&state->particles, &state->tiles);
    return true;
}

/* ---- Particle-to-grid ---- */

static void tile_to_grid(void *user, size_t tile) {
    const smoke_gas *self = user;
    for (size_t axis = 0; axis < 3; axis++)
        brine_column_to_grid(tiles_of(self), tile, &self->solver.state.particles.buckets[tile],
                             BRINE_VELOCITY + axis, (brine_site)axis, self->before[axis],
                             self->weight[axis]);
}

static bool sample_wind(const brine_probe *probe, brine_triples wind) {
    return brine_probe_coarsely(probe, SMOKE_WIND, (float *const[]){wind[0], wind[1], wind[2]});
}

/* A tile that is new is full of the air around, which moves with the wind. */
static bool average_tile(void *user, size_t tile, int worker, brine_error *error) {
    const smoke_gas *self = user;
    brine_triples wind;
    bool is_new = !self->solver.state.particles.buckets[tile].count;
    if (is_new && !sample_wind(&(brine_probe){&self->solver, tile, worker, error, 1}, wind))
        return false;
    for (int axis = 0; axis < 3; axis++) {
        BRINE_EACH_VECTOR (i, BRINE_CELLS) {
            size_t cell = tile * BRINE_CELLS + i;
            vfloat weight = vload(self->weight[axis] + cell);
            vfloat mean = vload(self->before[axis] + cell) / vmax(weight, vsplat(1e-4F));
            vfloat otherwise = vload(is_new ? wind[axis] + i : self->velocity[axis] + cell);
            vstore(self->before[axis] + cell, vselect(weight > 1e-4F, mean, otherwise));
        }
    }
    return true;
}

BRINE_PHASE(smoke_gas_to_grid) {
    smoke_gas *self = (smoke_gas *)solver;
    float *arrays[] = {self->before[0], self->before[1], self->before[2],
                       self->weight[0], self->weight[1], self->weight[2]};
    brine_particles_to_grid(tiles_of(self), tile_to_grid, self, arrays, BRINE_COUNT_OF(arrays));
    return brine_try_tiles(tiles_of(self), average_tile, self, error);
}

/* ---- Grid-to-particle ---- */

/* Thins crowded cells and tops up sparse ones. New particles have no velocity yet. */
static void reseed(smoke_gas *self, size_t tile) {
    brine_particles *particles = &self->solver.state.particles;
    brine_bucket *bucket = &particles->buckets[tile];
    const float *room = brine_cells_of(self->room, tile);
    uint64_t seed = brine_solver_seed(&self->solver, tile);
    uint8_t counts[BRINE_CELLS] = {0};
    for (size_t end = bucket->count; end > 0;) {
        size_t first = (end - 1) / BRINE_LANES * BRINE_LANES;
        int32_t cells[BRINE_LANES];
        vspill(cells, vparticle_cells(bucket, first));
        for (; end > first; end--) {
            int32_t cell = cells[end - 1 - first];
            if (counts[cell] == MOST || room[cell] < -0.5F)
                brine_bucket_remove(particles, bucket, end - 1);
            else
                counts[cell]++;
        }
    }
    for (size_t cell = 0; cell < BRINE_CELLS; cell++) {
        for (size_t k = counts[cell]; counts[cell] < FEWEST && room[cell] > 0 && k < USUAL; k++) {
            uint64_t bits = brine_random_bits(seed, USUAL * cell + k);
            float at[3];
            for (size_t axis = 0; axis < 3; axis++)
                at[axis] = (float)brine_cell_place(cell, (int)axis) +
                           (float)(bits >> 16 * axis & 0xffff) * 0x1p-16F;
            if (brine_bucket_add(particles, bucket, at, 0))
                for (size_t axis = 0; axis < 3; axis++)
                    brine_column(bucket, BRINE_VELOCITY + axis)[bucket->count - 1] = NAN;
        }
    }
}

static bool is_at_rim(const smoke_gas *self, size_t tile) {
    for (int step = 0; step < 27; step++)
        if (!tiles_of(self)->around[tile][step])
            return true;
    return false;
}

/* At the rim, the grid is cut short, so a particle keeps its own velocity, and air that comes in
 * has the wind's. With the grid's, an inflow would feed itself. */
static bool tile_to_particles(void *user, size_t tile, int worker, brine_error *error) {
    smoke_gas *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    brine_block after, before, room;
    brine_triples wind;
    bool has_rim = is_at_rim(self, tile);
    if (has_rim && !sample_wind(&(brine_probe){&self->solver, tile, worker, error, 1}, wind))
        return false;
    reseed(self, tile);
    const brine_margin wide = {{2, 2, 2}};
    if (has_rim)
        brine_block_fill(&room, tiles_of(self), self->room, tile, wide);
    for (int axis = 0; axis < 3; axis++) {
        float *column = brine_column(bucket, BRINE_VELOCITY + (size_t)axis);
        brine_block_fill(&after, tiles_of(self), self->velocity[axis], tile, BRINE_ONE_CELL);
        brine_block_fill(&before, tiles_of(self), self->before[axis], tile, BRINE_ONE_CELL);
        BRINE_EACH_VECTOR (i, bucket->count) {
            vfloat at[3], own = vload(column + i);
            vload_positions(bucket, i, at);
            vfloat extra = own - vinterpolate(&before, at, (brine_site)axis, BRINE_ONE_CELL);
            vfloat result = vinterpolate(&after, at, (brine_site)axis, BRINE_ONE_CELL) +
                            (float)self->options->flip * vknown_or(extra, vsplat(0));
            if (has_rim) {
                int32_t cells[BRINE_LANES];
                vspill(cells, vparticle_cells(bucket, i));
                vint is_within = vis_known(vinterpolate(&room, at, BRINE_CENTRE, wide) +
                                           vinterpolate(&room, at, BRINE_CORNER, wide));
                result = vselect(is_within, result, vknown_or(own, vgather(wind[axis], cells)));
            }
            vstore(column + i, result);
        }
    }
    return true;
}

BRINE_PHASE(smoke_grid_to_gas) {
    return brine_try_tiles(&solver->state.tiles, tile_to_particles, solver, error);
}
