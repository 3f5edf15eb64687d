/* Emission and diffusion are worked out on the fine grid, and go back to the particles as changes.
 * A voxel's gain is shared by the particle-to-grid weights, and its loss by those weights times the
 * masses. So mass is conserved, and none turns negative. */
#include "nodes/smoke/smoke.h"

#define FASTEST (1.0F / 7) /* the share of a difference that may cross a face in a substep */
#define DESERTED 0.01F     /* a crowd that is too small to take a gain */
#define SPARSE 0.25F /* of the particles that a voxel should have: with fewer, more are born */
#define SHELTER                                                                                    \
    1.2F /* voxels from a solid, within which a splat may have crossed it: none diffuses */
#define GRAIN 0.5F /* the most by which neighbours differ by chance, over the lesser */

/* ---- On the grid ---- */

/* Strain folds smoke finer than voxels, where it would turn to grain; so it diffuses in step. */
static float rate_across(const smoke *self, size_t tile, size_t other) {
    double voxel = self->solver.state.voxel;
    return (float)brine_min(self->options->diffusion * self->solver.step / (voxel * voxel) +
                                self->options->smoothing *
                                    brine_max(self->plans[tile].strain, self->plans[other].strain),
                            FASTEST);
}

/* The flux is the same from both sides of a face. The faintest smoke does not spread into empty
 * air. */
BRINE_INLINE vfloat inflow(const smoke *self, vfloat own, vfloat other, vfloat own_crowd,
                           vfloat other_crowd) {
    vint is_open = (vmax(own, other) >= (float)self->options->faintest) |
                   (vselect(own < other, own_crowd, other_crowd) > DESERTED);
    return vwhere(is_open & vis_known(other_crowd), other - own);
}

static void add_diffusion(const smoke *self, size_t tile, float *change) {
    const brine_tiles *tiles = &self->solver.state.tiles;
    brine_star density = brine_star_of(tiles, self->density, tile);
    brine_star crowd = brine_star_of(tiles, self->crowd, tile);
    brine_star room = self->room ? brine_star_of(tiles, self->room, tile) : (brine_star){0};
    float within = rate_across(self, tile, tile);
    BRINE_EACH_AXIS (axis) {
#pragma GCC unroll 2
        for (int side = -1; side <= 1; side += 2) {
            float across = rate_across(self, tile, brine_tile_beside(tiles, tile, axis, side));
            BRINE_EACH_VECTOR (i, across > 0 ? BRINE_CELLS : 0) {
                vfloat rate = vselect(vcell_place(i, axis) == (side > 0 ? 7 : 0), vsplat(across),
                                      vsplat(within));
                vfloat flow = inflow(self, vload(density.own + i), vbeside(&density, i, axis, side),
                                     vload(crowd.own + i), vbeside(&crowd, i, axis, side));
                if (room.own)
                    rate = vwhere(
                        vmin(vload(room.own + i), vbeside(&room, i, axis, side)) > SHELTER, rate);
                vstore(change + i, vfma(rate, flow, vload(change + i)));
            }
        }
    }
}

static bool emit(const smoke *self, const brine_probe *probe, float *change) {
    const brine_solver *solver = &self->solver;
    brine_box box = brine_tile_box(&solver->state, probe->tile);
    box = brine_box_intersection(&box, &self->source_box);
    brine_cells_fill(change, 0, 0);
    if (brine_box_is_empty(&box))
        return true;
    if (!brine_probe_values(probe, solver->substep ? SMOKE_EMISSION : SMOKE_INITIAL, BRINE_CENTRE,
                            &change, 1))
        return false;
    _Alignas(64) float room[BRINE_CELLS];
    if (!brine_probe_distance(probe, SMOKE_COLLIDER, BRINE_CENTRE, 1, room))
        return false;
    for (size_t i = 0; i < BRINE_CELLS; i++)
        self->plans[probe->tile].emitted += change[i] =
            (float)(brine_max(change[i], 0) * (room[i] > 0) * (solver->substep ? solver->step : 1));
    return true;
}

static bool change_tile(void *user, size_t tile, int worker, brine_error *error) {
    const smoke *self = user;
    _Alignas(64) float change[BRINE_CELLS];
    if (!emit(self, &(brine_probe){&self->solver, tile, worker, error, 1}, change))
        return false;
    add_diffusion(self, tile, change);
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        size_t cell = tile * BRINE_CELLS + i;
        vfloat gain = vmax(vload(change + i), vsplat(0)), loss = gain - vload(change + i);
        vfloat density = vload(self->density + cell), crowd = vload(self->crowd + cell);
        vint bears = (crowd <= DESERTED) | ((crowd < SPARSE * (float)self->options->particles) &
                                            (density + gain >= (float)self->options->faintest));
        vstore(self->births + cell, vwhere(bears, gain));
        vstore(self->change + cell, vwhere(~bears, gain / vmax(crowd, vsplat(DESERTED))) -
                                        loss / vmax(density, vsplat(1e-30F)));
    }
    return true;
}

static void clear_new_tile(void *user, size_t tile) {
    const smoke *self = user;
    if (isnan(*brine_cells_of(self->crowd, tile)))
        brine_cells_fill(self->crowd, tile, 0);
}

BRINE_PHASE(smoke_find_effects) {
    brine_each_tile(&solver->state.tiles, clear_new_tile, solver);
    return brine_try_tiles(&solver->state.tiles, change_tile, solver, error);
}

/* ---- For the frame's file ---- */

typedef struct polishing {
    const smoke *self;
    float *from, *to;
    int axis;
} polishing;

BRINE_INLINE vfloat grain_between(vfloat own, vfloat other) {
    vfloat most = GRAIN * vmin(own, other);
    return vmin(vmax(other - own, -most), most);
}

static void polish_tile(void *user, size_t tile) {
    const polishing *job = user;
    brine_star star = brine_star_of(&job->self->solver.state.tiles, job->from, tile);
    float rate = job->self->options->smoothing > 0 ? 0.25F : 0;
    BRINE_EACH_AXIS (axis) {
        BRINE_EACH_VECTOR (i, axis == job->axis ? BRINE_CELLS : 0) {
            vfloat own = vload(star.own + i);
            vstore(brine_cells_of(job->to, tile) + i,
                   own + rate * (grain_between(own, vbeside(&star, i, axis, -1)) +
                                 grain_between(own, vbeside(&star, i, axis, 1))));
        }
    }
}

/* Uneven particles alias as they pass over the voxels, which no change of their masses can mend.
 * Small differences are evened out, and edges are left. */
void SMOKE(polish)(smoke *self) {
    float *arrays[] = {self->density, self->change, self->births, self->change};
    for (int axis = 0; axis < 3; axis++)
        brine_each_tile(&self->solver.state.tiles, polish_tile,
                        &(polishing){self, arrays[axis], arrays[axis + 1], axis});
}

/* ---- On the particles ---- */

/* Fades the particles, and removes those that have all but gone. */
static void fade(smoke *self, size_t tile) {
    brine_particles *particles = &self->solver.state.particles;
    brine_bucket *bucket = &particles->buckets[tile];
    float kept = (float)exp(-self->options->fading * self->solver.step);
    float least = (float)(self->options->faintest / (16 * self->options->particles));
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat mass =
            vwhere(vwithin(i, bucket->count), vload(brine_column(bucket, SMOKE_MASS) + i));
        vfloat left = vwhere(mass > least, mass * kept);
        vstore(brine_column(bucket, SMOKE_MASS) + i, left);
        self->plans[tile].removed += vsum(mass - left);
    }
    brine_bucket_remove_marked(particles, bucket, 0, SMOKE_MASS);
}

/* Adds the changes of four cells that lie in two rows, in the order that vgather_fours gives. */
BRINE_INLINE void add_changes(const vfloat changes[4], vfloat slice, const vlocation *location,
                              vfloat *gain, vfloat *loss) {
#pragma GCC unroll 4
    for (int corner = 0; corner < 4; corner++) {
        vfloat weight = slice * (corner & 2 ? location->share[1] : 1.0F - location->share[1]) *
                        (corner & 1 ? location->share[2] : 1.0F - location->share[2]);
        *gain = vfma(vmax(changes[corner], vsplat(0)), weight, *gain);
        *loss = vfma(vmin(changes[corner], vsplat(0)), weight, *loss);
    }
}

void SMOKE(take_changes)(smoke *self, size_t tile) {
    const brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    if (!bucket->count)
        return;
    brine_block block;
    brine_block_fill(&block, &self->solver.state.tiles, self->change, tile, BRINE_ONE_CELL);
    BRINE_EACH_VECTOR (i, bucket->count) {
        vfloat at[3], changes[4], gain = {0}, loss = {0};
        int32_t indices[BRINE_LANES];
        vload_positions(bucket, i, at);
        vlocation location = vlocate(at, BRINE_CENTRE, BRINE_ONE_CELL);
        vspill(indices, location.index);
        vgather_fours(block.values, indices, BRINE_BLOCK_Y, changes);
        add_changes(changes, 1.0F - location.share[0], &location, &gain, &loss);
        vgather_fours(block.values + BRINE_BLOCK_X, indices, BRINE_BLOCK_Y, changes);
        add_changes(changes, location.share[0], &location, &gain, &loss);
        float *mass = brine_column(bucket, SMOKE_MASS) + i;
        vstore(mass, vload(mass) + vfma(vload(mass), loss, gain));
    }
    if (self->options->fading > 0)
        fade(self, tile);
}
