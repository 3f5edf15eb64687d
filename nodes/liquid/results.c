/* A frame's statistics and output grids. */
#include "nodes/liquid/liquid.h"

#define OVERLAP 2.5F /* voxels by which water that the graph will cut runs on into the walls */

/* ---- Statistics ---- */

typedef struct measure {
    const liquid *self;
    int statistic;
} measure;

/* An energy or a momentum, for each unit of mass. */
BRINE_INLINE vfloat content(const measure *job, size_t tile, size_t i) {
    const liquid *self = job->self;
    if (job->statistic >= LIQUID_MOMENTUM)
        return vload(brine_cells_of(self->output.velocity[job->statistic - LIQUID_MOMENTUM], tile) +
                     i);
    vfloat sum = {0};
    for (int axis = 0; axis < 3; axis++) {
        vfloat speed = vload(brine_cells_of(self->output.velocity[axis], tile) + i);
        vfloat place = (float)brine_state_coordinate(&self->solver.state, tile, axis, 0.5) +
                       vfrom_int(vcell_place(i, axis)) * liquid_voxel(self, tile);
        sum += job->statistic == LIQUID_KINETIC_ENERGY
                   ? 0.5F * speed * speed
                   : place * (float)-self->options->gravity[axis];
    }
    return sum;
}

/* Small droplets leave no velocity on a coarser level's grid. */
static double measure_droplets(const measure *job, size_t tile) {
    const brine_bucket *bucket = &job->self->solver.state.particles.buckets[tile];
    vfloat sum = {0};
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat mass = liquid_mass(job->self, tile, i), own = {0};
        for (int axis = 0; axis < 3; axis++) {
            vfloat speed = vload(brine_column(bucket, BRINE_VELOCITY + (size_t)axis) + i);
            own += job->statistic == LIQUID_KINETIC_ENERGY
                       ? 0.5F * speed * speed
                       : speed * (float)(job->statistic == LIQUID_MOMENTUM + axis);
        }
        sum += vwhere(vwithin(i, bucket->count) & (mass < 0.5F), mass * own);
    }
    return vsum(sum) * pow(liquid_size(job->self, tile), 3) / LIQUID_PER_CELL;
}

static double measure_tile(void *user, size_t tile) {
    const measure *job = user;
    const liquid *self = job->self;
    vfloat sum = {0};
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat surface = vload(self->surface + cell);
        vfloat volume = job->statistic == LIQUID_DROPLET_VOLUME
                            ? liquid_spray(self, cell, surface)
                            : liquid_volume(self, cell, surface);
        volume *= vleaf_volume(&self->solver.state, cell);
        if (liquid_is(self, LIQUID_GUIDED))
            volume *= vinside(-vload(self->sources.driven + cell));
        sum += job->statistic <= LIQUID_DROPLET_VOLUME ? volume : volume * content(job, tile, i);
    }
    bool is_of_motion =
        job->statistic == LIQUID_KINETIC_ENERGY || job->statistic >= LIQUID_MOMENTUM;
    return vsum(sum) + (is_of_motion && brine_tile_level(liquid_tiles(self), tile)
                            ? measure_droplets(job, tile)
                            : 0);
}

static double count_bytes(const brine_state *state) {
    double floats = (double)(state->capacity * (state->array_count + 1)) * BRINE_CELLS;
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
    brine_all_reduce(tiles->ranks, BRINE_SUM, statistics + LIQUID_PARTICLES, 3);
}

/* ---- Grids ---- */

/* Averages the velocity to the centres, and marks the pressure in solids for extrapolation. */
static void centre_outputs(void *user, size_t tile) {
    const liquid *self = user;
    BRINE_EACH_CELL_VECTOR (i, cell, tile)
        vstore(self->output.pressure + cell, vselect(vload(self->clearance + cell) < 0, vsplat(NAN),
                                                     vload(self->pressure + cell)));
    BRINE_EACH_AXIS (axis) {
        brine_star faces = liquid_star(self, self->velocity[axis], tile);
        BRINE_EACH_CELL_VECTOR (i, cell, tile)
            vstore(self->output.velocity[axis] + cell, vbetween(&faces, i, axis, 1));
    }
}

/* A thin wall may have no centre inside it, so the dry cells behind it are given their distance to
 * its wet face. Those further off rise no faster, or a cubic would ring. */
BRINE_INLINE vfloat seen_surface(const liquid *self, const brine_star *surface, size_t i,
                                 size_t cell) {
    vfloat own = vload(surface->own + i), padding = liquid_padding(self, cell);
    vfloat clearance = vload(self->clearance + cell) + padding, across = own;
    BRINE_EACH_AXIS (axis)
        across = vmin(vbeside(surface, i, axis, -1) + 1.0F,
                      vmin(vbeside(surface, i, axis, 1) + 1.0F, across));
    vfloat behind = vabs(clearance + vmax(2.04F - 2.0F * padding, vsplat(0)));
    return vselect(
        (padding > 0) & (own > 0),
        vmin(own, vmax(vselect(padding < 1.3F, vmin(across, vsplat(1.5F)), across), behind)), own);
}

/* What is added to the guide, in voxels. It is 0 beyond the level set's band. High above the guide
 * that would be a step of the whole height, at which a cubic rings enough to make false water; so
 * the height comes in gradually, over the band's outer part. */
BRINE_INLINE vfloat change_of(vfloat surface, vfloat guide, vfloat share) {
    const float end = LIQUID_FAR - 0.5F;
    vfloat near = vmin(guide, vsplat(LIQUID_FAR)),
           outward = vclamp(0.5F * (surface - end) + 1, 0, 1);
    return vwhere(vmin(surface, guide) < end,
                  share * (surface - near) + (near - guide) * (1 - outward * outward * outward));
}

/* The mask is 0 wherever the guide is given, and so at the edges of the tiles. */
static bool finish_outputs(void *user, size_t tile, int worker, brine_error *error) {
    const liquid *self = user;
    float beyond[BRINE_CELLS]; /* the walls */
    bool is_cut_later = liquid_is_cut_by_graph(self->solver.setup.node);
    if (is_cut_later && !brine_probe_distance(&(brine_probe){&self->solver, tile, worker, error},
                                              LIQUID_DOMAIN, BRINE_CENTRE, 2 * LIQUID_NEAR, beyond))
        return false;
    float voxel = liquid_voxel(self, tile), band = (float)BRINE_BAND_VOXELS;
    brine_star star = liquid_star(self, self->surface, tile);
    BRINE_EACH_CELL_VECTOR (i, cell, tile) {
        vfloat surface = seen_surface(self, &star, i, cell);
        vfloat padding = liquid_padding(self, cell);
        vfloat sunk = -vload(self->clearance + cell) - padding;
        if (is_cut_later)
            sunk -= vwhere(sunk < vload(beyond + i) + 0.01F, vsplat(OVERLAP));
        vfloat cut = vmax(surface, sunk);
        vstore(self->output.surface + cell, vclamp(cut, -band, band) * voxel);
        vstore(self->output.uncut + cell, vclamp(surface, -band, band) * voxel);
        for (int k = 0; k < 4; k++) {
            float *value = (k < 3 ? self->output.velocity[k] : self->output.pressure) + cell;
            vstore(value, vknown_or(vload(value), vsplat(0)));
        }
        if (!liquid_is(self, LIQUID_GUIDED))
            continue;
        vfloat guide = vclamp(vload(self->guide.surface + cell), -self->deepest, INFINITY);
        vfloat rim = vdual_smoothstep(vdual_constant(vload(self->guide.inset + cell) /
                                                     liquid_edge_in(self, tile)))
                         .value;
        vfloat mask =
            rim *
            vclamp(0.5F * vmax(vload(self->sources.driven + cell), 2.0F - vabs(surface)), 0, 1);
        vstore(self->composite.mask + cell, mask);
        /* The composite runs on inside thick solids, where it is hidden. */
        surface = vlerp(surface, cut, vmin(padding, vsplat(1)));
        vfloat aloft = vclamp(guide - LIQUID_FAR + 1, 0, 1); /* where only an emitter is driven */
        vstore(self->composite.change + cell,
               change_of(surface, guide, vmax(mask, rim * aloft)) * voxel);
    }
    return true;
}

/* The velocity reaches well into the air, since the surface is moved by it between frames. */
BRINE_PHASE(liquid_make_outputs) {
    liquid *self = (liquid *)solver;
    brine_each_tile(liquid_tiles(self), centre_outputs, self);
    for (int axis = 0; axis < 3; axis++)
        liquid_extrapolate(self, self->output.velocity[axis], 4);
    liquid_extrapolate(self, self->output.pressure, 3);
    if (!brine_try_tiles(liquid_tiles(self), finish_outputs, self, error))
        return false;
    set_statistics(self);
    return LIQUID(measure_speed)(self, &solver->statistics[LIQUID_TOP_SPEED], error);
}
