/* Particles that cross to another level. One that enters a finer level splits into eight, and of
 * those that leave it, eight merge into one. They only carry velocity and attributes across: the
 * level set has the mass, and seeding.c spaces them evenly again. */
#include "nodes/liquid/liquid.h"

typedef struct crossing {
    liquid *self;
    int level; /* the coarser of the two */
} crossing;

/* Appends a copy of a particle. Its slopes are for a voxel that is `ratio` times as large. */
static bool add_copy(liquid *self, brine_bucket *to, const float position[3], uint64_t id,
                     const brine_bucket *from, size_t particle, float ratio) {
    brine_particles *particles = &self->solver.state.particles;
    if (!brine_bucket_add(particles, to, position, id))
        return false;
    for (size_t column = BRINE_VELOCITY; column < particles->width; column++) {
        size_t mode = column - BRINE_OWN_COLUMNS;
        float factor = column < BRINE_OWN_COLUMNS || mode >= 3 * (size_t)self->modes ? 1
                       : mode % (size_t)self->modes < 3                              ? ratio
                                                                                     : 0;
        brine_column(to, column)[to->count - 1] = factor * brine_column(from, column)[particle];
    }
    return true;
}

static size_t child_of(const liquid *self, size_t tile, int octant) {
    return brine_tiles_find(liquid_tiles(self),
                            brine_place_child(liquid_tiles(self)->places[tile], octant));
}

/* The eight lie around it, and keep its momentum and its spin. */
static void split(liquid *self, const brine_bucket *from, size_t particle, brine_bucket *to) {
    uint64_t id = brine_particle_id(from, particle);
    for (int k = 0; k < 8; k++) {
        float at[3], offsets[3];
        for (size_t axis = 0; axis < 3; axis++) {
            offsets[axis] = k >> (2 - axis) & 1 ? 0.25F : -0.25F;
            at[axis] = (float)brine_clamp(
                fmodf(2 * brine_column(from, axis)[particle], 8) + offsets[axis], 0, 8 - 0x1p-21);
        }
        if (!add_copy(self, to, at, k ? brine_random_bits(id, (uint64_t)k) & BRINE_ID_MASK : id,
                      from, particle, 0.5F))
            return;
        for (size_t c = 0; self->modes && c < 3; c++)
            for (size_t axis = 0; axis < 3; axis++)
                brine_column(to, BRINE_VELOCITY + c)[to->count - 1] +=
                    offsets[axis] * brine_column(to, BRINE_OWN_COLUMNS + c * (size_t)self->modes +
                                                         axis)[to->count - 1];
    }
}

static void split_covered(liquid *self, size_t tile) {
    brine_state *state = &self->solver.state;
    brine_bucket *bucket = &state->particles.buckets[tile];
    for (size_t particle = bucket->count; particle-- > 0;) {
        size_t cell = brine_particle_cell(bucket, particle);
        if (brine_cells_of(state->roles, tile)[cell] != BRINE_COVERED)
            continue;
        split(self, bucket, particle,
              &state->particles.buckets[child_of(self, tile, brine_cell_octant(cell))]);
        brine_bucket_remove(&state->particles, bucket, particle);
    }
}

/* Those in each coarse cell give an eighth as many, with their mean velocity. What is left over is
 * owed to the next cell. */
static void merge(liquid *self, brine_bucket *from, int octant, size_t tile) {
    float counts[64] = {0}, sums[64][3] = {{0}},
          owed = brine_random_share(brine_solver_seed(&self->solver, tile), (uint64_t)octant);
    brine_bucket *to = &self->solver.state.particles.buckets[tile];
    int quotas[64];
    for (int pass = 0; pass < 2; pass++) {
        for (size_t particle = 0; particle < from->count; particle++) {
            float at[3];
            size_t cell = 0;
            for (size_t axis = 0; axis < 3; axis++) {
                float half = brine_column(from, axis)[particle] / 2;
                at[axis] =
                    (float)brine_min(half + (float)(4 * (octant >> (2 - axis) & 1)), 8 - 0x1p-21);
                cell = 4 * cell + (size_t)brine_clamp(half, 0, 3);
            }
            counts[cell] += (float)(pass == 0);
            for (size_t c = 0; pass == 0 && c < 3; c++)
                sums[cell][c] += brine_column(from, BRINE_VELOCITY + c)[particle];
            if (pass == 0 || quotas[cell]-- <= 0 ||
                !add_copy(self, to, at, brine_particle_id(from, particle), from, particle, 2))
                continue;
            for (size_t c = 0; c < 3; c++)
                brine_column(to, BRINE_VELOCITY + c)[to->count - 1] = sums[cell][c] / counts[cell];
        }
        for (size_t cell = 0; pass == 0 && cell < 64; cell++) {
            quotas[cell] = (int)(owed += counts[cell] / 8);
            owed -= (float)quotas[cell];
        }
    }
    from->count = 0;
}

/* A task writes to its own tile and to its children. */
static void cross_tile(void *user, size_t tile) {
    const crossing *job = user;
    brine_state *state = &job->self->solver.state;
    if (brine_tile_level(&state->tiles, tile) != job->level || brine_tile_is_ghost(state, tile))
        return;
    if (brine_tile_meets_levels(state, tile))
        split_covered(job->self, tile);
    for (int octant = 0; octant < 8; octant++) {
        size_t child = child_of(job->self, tile, octant);
        if (state->particles.buckets[child].count && brine_tile_is_ghost(state, child))
            merge(job->self, &state->particles.buckets[child], octant, tile);
    }
}

/* From coarse to fine, so that a particle can split more than once. */
void liquid_cross_levels(liquid *self) {
    const brine_tiles *tiles = liquid_tiles(self);
    for (int level = tiles->coarsest; level > 0; level--)
        brine_each_tile(tiles, cross_tile, &(crossing){self, level});
}
