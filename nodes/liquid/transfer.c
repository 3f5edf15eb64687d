/* The particle-to-grid and grid-to-particle transfers of velocity.
 *
 * FLIP is from Zhu and Bridson, Animating Sand as a Fluid, 2005. Under APIC (Jiang et al., The
 * Affine Particle-In-Cell Method, 2015) a particle also keeps the gradient of each component's
 * trilinear interpolant, and under PolyPIC (Fu et al., 2017) all of its mixed derivatives. The
 * narrow band is from Ferstl et al., Narrow Band FLIP for Liquid Simulations, 2016. */
#include "nodes/liquid/liquid.h"

/* The share of its strain that a particle loses in the longest capillary step. */
#define CALMING 0.5

/* The derivatives that a particle keeps, in the order of its columns. See vmodes. */
static const int kept_modes[] = {4, 2, 1, 6, 5, 3, 7};

BRINE_INLINE float *mode_column(const brine_bucket *bucket, int count, int axis, int mode) {
    return brine_column(bucket, BRINE_OWN_COLUMNS + (size_t)(axis * count + mode));
}

/* ---- Particle-to-grid ---- */

BRINE_INLINE void component_to_grid(const liquid *self, size_t tile, brine_site site, int modes) {
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    brine_sums sums = {{{0}}};
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], values[8] = {{0}}, mass = liquid_mass(self, tile, i);
        vload_positions(bucket, i, at);
        values[0] = site == BRINE_CENTRE ? mass / LIQUID_PER_CELL
                                         : vload(brine_column(bucket, BRINE_VELOCITY + site) + i);
#pragma GCC unroll 7
        for (int mode = 0; mode < modes; mode++)
            values[kept_modes[mode]] = vload(mode_column(bucket, modes, (int)site, mode) + i);
        brine_sum_particles(&sums, at, site, values,
                            vwithin(i, bucket->count) & (mass > (site == BRINE_CENTRE ? 0 : 0.5F)));
    }
    brine_add_sums(liquid_tiles(self), tile, &sums, 0,
                   site == BRINE_CENTRE ? self->fill : self->velocity[site]);
    if (site != BRINE_CENTRE)
        brine_add_sums(liquid_tiles(self), tile, &sums, 1, self->weight[site]);
}

static void fill_tile(void *user, size_t tile) {
    const liquid *self = user;
    if (self->solver.state.particles.buckets[tile].count)
        component_to_grid(self, tile, BRINE_CENTRE, 0);
}

static void tile_to_grid(void *user, size_t tile) {
    const liquid *self = user;
    if (!self->solver.state.particles.buckets[tile].count)
        return;
    fill_tile(user, tile);
    for (brine_site site = BRINE_FACE_X; site <= BRINE_FACE_Z; site++) {
        if (self->modes == 0)
            component_to_grid(self, tile, site, 0);
        else if (self->modes == 3)
            component_to_grid(self, tile, site, 3);
        else
            component_to_grid(self, tile, site, 7);
    }
}

void LIQUID(fill_to_grid)(liquid *self) {
    brine_particles_to_grid(liquid_tiles(self), fill_tile, self, &self->fill, 1);
}

/* Leaves momenta in `velocity`, and their masses in `weight`. */
BRINE_PHASE(liquid_particles_to_grid) {
    liquid *self = (liquid *)solver;
    float *arrays[] = {self->fill,      self->velocity[0], self->velocity[1], self->velocity[2],
                       self->weight[0], self->weight[1],   self->weight[2]};
    brine_particles_to_grid(liquid_tiles(self), tile_to_grid, self, arrays, BRINE_COUNT_OF(arrays));
    return true;
}

static void merge_tile(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    liquid_boundary boundary = liquid_boundary_of(self, tile);
    float deep = liquid_is(self, LIQUID_NARROW) ? -LIQUID_PARTICLES_RULE : -INFINITY;
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat weight = vload(self->weight[axis] + cell),
                   depth = vbetween(&surface, i, axis, -1);
            vfloat carried = vload(self->before[axis] + cell);
            vint has_particles = (weight > 1e-4F) & ~((depth < deep) & vis_known(carried));
            /* Just above the surface, the grid keeps a shear that extrapolation would flatten. */
            vint is_skin = (depth < 1) & (liquid_is(self, LIQUID_DRIVEN)
                                              ? vbetween(&boundary.driven, i, axis, -1) > 2
                                              : depth < 1);
            carried = vselect(vis_wet(&surface, i, axis) | is_skin,
                              vknown_or(carried, vface_or_zero(&boundary.given[axis], i, axis, -1)),
                              vsplat(NAN));
            vstore(self->before[axis] + cell,
                   vselect(has_particles, vload(self->velocity[axis] + cell) / weight, carried));
        }
    }
}

/* The grid has carried the wake. Particles are far lighter or heavier than what is around them, so
 * they speak only for the faces that are wholly theirs. */
static void merge_both_fluids(void *user, size_t tile) {
    const liquid *self = user;
    brine_star surface = liquid_star(self, self->surface, tile);
    BRINE_EACH_AXIS (axis) {
        brine_star current = liquid_star(self, self->ambient.current[axis], tile);
        BRINE_EACH_CELL_VECTOR (i, cell, tile) {
            vfloat weight = vload(self->weight[axis] + cell);
            vint has_particles = (weight > 1e-4F) & (vload(surface.own + i) < 0) &
                                 (vbeside(&surface, i, axis, -1) < 0);
            vfloat carried = vknown_or(vload(self->before[axis] + cell), vsplat(0)) +
                             vcurrent(&current, i, axis);
            vstore(self->before[axis] + cell,
                   vselect(has_particles, vload(self->velocity[axis] + cell) / weight, carried));
        }
    }
}

/* Sets `before`: from the particles, or else from what the grid has carried. */
BRINE_PHASE(liquid_merge_velocity) {
    liquid *self = (liquid *)solver;
    brine_each_tile(liquid_tiles(self),
                    liquid_is(self, LIQUID_IMMERSED) ? merge_both_fluids : merge_tile, self);
    return true;
}

/* ---- Grid-to-particle ---- */

/* The terminal velocity of a lone particle in the ambient fluid, at a drag coefficient of 1. */
static float slip_of(const liquid_parameters *options, int axis) {
    double radius = options->voxel * cbrt(3 / (4 * BRINE_PI * LIQUID_PER_CELL));
    double excess = options->density / options->ambient_density - 1;
    double pull = fabs(excess) * brine_length(options->gravity);
    return pull > 0 ? (float)(excess * options->gravity[axis] * sqrt(8 * radius / (3 * pull))) : 0;
}

BRINE_INLINE void component_to_particles(const liquid *self, size_t tile, int axis, int count,
                                         const float *airborne, size_t first, size_t end) {
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    float step = (float)self->kick, flip = count ? 0 : (float)self->options->flip;
    float slip = liquid_is(self, LIQUID_IMMERSED) ? slip_of(self->options, axis) : 0;
    brine_block after, before, force;
    liquid_fill_block(self, &after, self->velocity[axis], tile);
    if (!count)
        liquid_fill_block(self, &before, self->before[axis], tile);
    if (liquid_is(self, LIQUID_FORCED))
        liquid_fill_block(self, &force, self->force[axis], tile);
    float *column = brine_column(bucket, BRINE_VELOCITY + (size_t)axis);
    for (size_t i = first; i < end; i += BRINE_LANES) {
        vfloat at[3], modes[8], own = vload(column + i), free = vload(airborne + i - first);
        vload_positions(bucket, i, at);
        vlocation location = vlocate(at, (brine_site)axis, BRINE_ONE_CELL);
        vmodes(&after, &location, modes);
        vfloat result = modes[0];
        /* A newborn's own velocity is not known, so it takes the grid's. */
        if (!count)
            result +=
                flip * vknown_or(own - vinterpolate(&before, at, (brine_site)axis, BRINE_ONE_CELL),
                                 vsplat(0));
        vfloat flown = own + step * (float)self->options->gravity[axis];
        if (liquid_is(self, LIQUID_FORCED) && vany(free > 0))
            flown += step * vinterpolate(&force, at, BRINE_CENTRE, BRINE_ONE_CELL);
        if (liquid_is(self, LIQUID_IMMERSED))
            flown = vknown_or(modes[0], vsplat(0)) + slip;
        result = vknown_or(result, vknown_or(flown, vsplat(0)));
        vstore(column + i,
               vselect(free > 0, vlerp(result, vknown_or(flown, result), free), result));
#pragma GCC unroll 7
        for (int mode = 0; mode < count; mode++)
            vstore(mode_column(bucket, count, axis, mode) + i,
                   vknown_or(modes[kept_modes[mode]], vsplat(0)) * (1.0F - free));
    }
}

/* Surface tension stirs up motion the size of a cell unless something damps it. This takes away
 * some of each particle's strain, and none of its spin. */
static void calm_strain(const liquid *self, const brine_bucket *bucket) {
    float loss = (float)(CALMING * brine_min(self->solver.step / liquid_capillary_step(self), 1));
    for (int a = 0; loss > 0 && self->modes && a < 3; a++) {
        for (int b = a; b < self->modes; b++) {
            float *one = mode_column(bucket, self->modes, a, b);
            float *other = b < 3 ? mode_column(bucket, self->modes, b, a) : one;
            BRINE_EACH_VECTOR (i, bucket->count) {
                vfloat first = vload(one + i), second = vload(other + i);
                vstore(one + i, first - 0.5F * loss * (first + second));
                vstore(other + i, second - 0.5F * loss * (first + second));
            }
        }
    }
}

static void tile_to_particles(void *user, size_t tile) {
    enum {
        RUN = 8192
    };
    const liquid *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    brine_block surface;
    _Alignas(64) float airborne[RUN];
    for (size_t first = 0; first < bucket->count; first += RUN) {
        size_t end = first + RUN < bucket->count ? first + RUN : bucket->count;
        liquid_fill_block(self, &surface, self->surface, tile);
        BRINE_EACH_VECTOR (i, end - first) {
            vfloat at[3];
            vload_positions(bucket, first + i, at);
            vstore(airborne + i,
                   vairborne(vinterpolate(&surface, at, BRINE_CENTRE, BRINE_ONE_CELL)));
        }
        for (int axis = 0; axis < 3; axis++) {
            if (self->modes == 0)
                component_to_particles(self, tile, axis, 0, airborne, first, end);
            else if (self->modes == 3)
                component_to_particles(self, tile, axis, 3, airborne, first, end);
            else
                component_to_particles(self, tile, axis, 7, airborne, first, end);
        }
    }
    if (bucket->count)
        calm_strain(self, bucket);
}

BRINE_PHASE(liquid_grid_to_particles) {
    brine_each_tile(&solver->state.tiles, tile_to_particles, solver);
    return true;
}

/* The newborn come last in their buckets. */
static void launch_tile(void *user, size_t tile) {
    const liquid *self = user;
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    for (size_t axis = 0; bucket->count && axis < 3; axis++) {
        float *column = brine_column(bucket, BRINE_VELOCITY + axis);
        if (!isnan(column[bucket->count - 1]))
            return;
        brine_block flow;
        liquid_fill_block(self, &flow, self->velocity[axis], tile);
        BRINE_EACH_VECTOR (i, bucket->count) {
            vfloat at[3];
            vload_positions(bucket, i, at);
            vfloat there =
                vknown_or(vinterpolate(&flow, at, (brine_site)axis, BRINE_ONE_CELL), vsplat(0));
            vstore(column + i, vknown_or(vload(column + i), there));
        }
    }
}

void LIQUID(launch_newborn)(liquid *self) {
    brine_each_tile(liquid_tiles(self), launch_tile, self);
}
