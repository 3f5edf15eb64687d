/* A frame's statistics and grids. These use the scratch arrays, and change no state. */
#include "nodes/liquid/liquid.h"

#include "engine/bake/bake.h"

enum {
    PRESSURE = 3, /* the work arrays, after the velocity */
    SURFACE,
    MASK,
    CHANGE,
    WAKE = MASK /* three; a guide never has one */
};

/* ---- Statistics ---- */

typedef struct measure {
    const liquid *self;
    int statistic;
} measure;

/* An energy or a momentum, for each unit of mass. */
BRINE_INLINE vfloat content(const measure *job, size_t tile, size_t i) {
    const liquid *self = job->self;
    if (job->statistic >= LIQUID_MOMENTUM)
        return vload(brine_cells_of(self->work[job->statistic - LIQUID_MOMENTUM], tile) + i);
    vfloat sum = {0};
    for (int axis = 0; axis < 3; axis++) {
        vfloat speed = vload(brine_cells_of(self->work[axis], tile) + i);
        vfloat place = (float)brine_state_coordinate(&self->solver.state, tile, axis, 0.5) +
                       vfrom_int(vcell_place(i, axis)) * (float)self->options->voxel;
        sum += job->statistic == LIQUID_KINETIC_ENERGY
                   ? 0.5F * speed * speed
                   : place * (float)-self->options->gravity[axis];
    }
    return sum;
}

static double measure_tile(void *user, size_t tile) {
    const measure *job = user;
    const liquid *self = job->self;
    vfloat sum = {0};
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell);
        vfloat volume = job->statistic == LIQUID_DROPLET_VOLUME
                            ? liquid_spray(self, cell, surface)
                            : liquid_volume(self, cell, surface);
        if (self->guide)
            volume *= vinside(-vload(self->driven + cell));
        sum += job->statistic <= LIQUID_DROPLET_VOLUME ? volume : volume * content(job, tile, i);
    }
    return vsum(sum);
}

static double count_bytes(const brine_state *state) {
    double floats = (double)(state->capacity * (state->quantity_count + 1)) * BRINE_CELLS;
    for (size_t tile = 0; tile < state->tiles.count; tile++)
        floats += (double)(state->particles.buckets[tile].capacity * state->particles.width);
    return floats * sizeof(float);
}

static void set_statistics(liquid *self) {
    const brine_state *state = &self->solver.state;
    const brine_tiles *tiles = &state->tiles;
    double *statistics = self->solver.statistics;
    for (int i = LIQUID_VOLUME; i < LIQUID_TOP_SPEED; i++)
        statistics[i] = brine_reduce_tiles(tiles, BRINE_SUM, measure_tile, &(measure){self, i}) *
                        pow(state->voxel, 3) *
                        (i <= LIQUID_DROPLET_VOLUME ? 1 : self->options->density);
    statistics[LIQUID_PARTICLES] = (double)brine_particles_count(&state->particles, tiles);
    statistics[LIQUID_CELLS] = (double)(tiles->end - tiles->first) * BRINE_CELLS;
    statistics[LIQUID_BYTES] = count_bytes(state);
    brine_team_reduce(tiles->team, BRINE_SUM, statistics + LIQUID_PARTICLES, 3);
}

/* ---- Grids ---- */

/* Centres the velocity, and leaves the pressure in solids to be extended to. */
static void start_export(void *user, size_t tile) {
    const liquid *self = user;
    LIQUID_EACH_VECTOR (i, cell, tile)
        vstore(self->work[PRESSURE] + cell, vselect(vload(self->clearance + cell) < 0, vsplat(NAN),
                                                    vload(self->pressure + cell)));
    BRINE_EACH_AXIS (axis) {
        brine_star faces = liquid_star(self, self->velocity[axis], tile);
        LIQUID_EACH_VECTOR (i, cell, tile)
            vstore(self->work[axis] + cell, vbetween(&faces, i, axis, 1));
    }
}

/* The mask is 0 wherever the guide is given, and so at the edges of the tiles. */
static void export_tile(void *user, size_t tile) {
    const liquid *self = user;
    float voxel = (float)self->options->voxel, band = (float)BRINE_BAND_VOXELS;
    LIQUID_EACH_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell);
        vfloat cut = vmax(surface, -vload(self->clearance + cell));
        vstore(self->work[SURFACE] + cell, vclamp(cut, -band, band) * voxel);
        for (int array = 0; array <= PRESSURE; array++)
            vstore(self->work[array] + cell, vknown_or(vload(self->work[array] + cell), vsplat(0)));
        if (!self->guide)
            continue;
        vfloat guide = vclamp(vload(self->guide + cell), -self->deepest, INFINITY);
        vfloat mask =
            vdual_smoothstep(vdual_constant(vload(self->inset + cell) / self->edge)).value;
        mask *= vclamp(0.5F * vmax(vload(self->driven + cell), 2.0F - vabs(surface)), 0, 1);
        vstore(self->work[MASK] + cell, mask);
        vfloat change = vwhere(vmin(surface, guide) < LIQUID_FAR - 0.5F, surface - guide);
        vstore(self->work[CHANGE] + cell, mask * change * voxel);
    }
}

static void centre_wake(void *user, size_t tile) {
    const liquid *self = user;
    BRINE_EACH_AXIS (axis) {
        brine_star faces = liquid_star(self, self->wake[axis], tile);
        LIQUID_EACH_VECTOR (i, cell, tile)
            vstore(self->work[WAKE + axis] + cell,
                   vknown_or(vbetween(&faces, i, axis, 1), vsplat(0)));
    }
}

static void add_export(brine_solver *solver, brine_export grid) {
    solver->exports[solver->export_count++] = grid;
}

/* The velocity reaches well into the air, since the surface is moved by it between frames. */
void LIQUID(export)(liquid *self) {
    brine_solver *solver = &self->solver;
    const brine_tiles *tiles = liquid_tiles(self);
    float **work = self->work;
    brine_each_tile(tiles, start_export, self);
    liquid_share(self, work, PRESSURE + 1);
    for (int array = 0; array <= PRESSURE; array++) {
        brine_cells_fill(work[array], 0, NAN);
        BRINE_ISA(brine_extend)
        (tiles, work[array], solver->state.spare, array == PRESSURE ? 3 : 4, NULL);
    }
    brine_each_tile(tiles, export_tile, self);
    set_statistics(self);
    solver->export_count = 0;
    add_export(solver, (brine_export){"surface",
                                      {work[SURFACE]},
                                      (float)BRINE_BAND_VOXELS * (float)self->options->voxel,
                                      true});
    add_export(solver, (brine_export){"velocity", {work[0], work[1], work[2]}});
    add_export(solver, (brine_export){"pressure", {work[PRESSURE]}});
    if (self->inner) {
        brine_each_tile(tiles, centre_wake, self);
        add_export(solver, (brine_export){"wake", {work[WAKE], work[WAKE + 1], work[WAKE + 2]}});
    }
    if (self->guide) {
        add_export(solver, (brine_export){"blend_mask", {work[MASK]}});
        add_export(solver, (brine_export){"change", {work[CHANGE]}});
    }
}
