/* Particles that cross to another level. One that enters a finer level splits into eight, and of
 * those that leave it, eight merge into one. They only carry velocity and attributes across: the
 * level set has the mass, and seeding.c spaces them evenly again.
 *
 * A droplet crosses whole and keeps its size, so that spray does not change as it flies. */
#include "nodes/liquid/liquid.h"

#define LAST (8 - 0x1p-21) /* position within a tile */

typedef struct crossing {
    liquid *self;
    int level; /* the coarser of the two */
} crossing;

/* Appends a copy of a particle. It is `ratio` times as large, and so its slopes are. */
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
    brine_column(to, self->size_column)[to->count - 1] *= ratio;
    return true;
}

static size_t child_of(const liquid *self, size_t tile, int octant) {
    return brine_tiles_find(liquid_tiles(self),
                            brine_place_child(liquid_tiles(self)->places[tile], octant));
}

static bool is_small(const liquid *self, size_t tile, size_t particle) {
    return brine_column(&self->solver.state.particles.buckets[tile], self->size_column)[particle] <
           0.75F * liquid_voxel(self, tile);
}

static void place_in_child(const brine_bucket *from, size_t particle, const float offsets[3],
                           float at[3]) {
    for (size_t axis = 0; axis < 3; axis++)
        at[axis] = (float)brine_clamp(
            fmodf(2 * brine_column(from, axis)[particle], 8) + offsets[axis], 0, LAST);
}

/* Returns the coarse cell, of the 4^3 that the child covers. */
static size_t place_in_parent(const brine_bucket *from, size_t particle, int octant, float at[3]) {
    size_t cell = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        float half = brine_column(from, axis)[particle] / 2;
        at[axis] = (float)brine_min(half + (float)(4 * (octant >> (2 - axis) & 1)), LAST);
        cell = 4 * cell + (size_t)brine_clamp(half, 0, 3);
    }
    return cell;
}

/* Moves the last particle's reference along its gradients. `offsets` are in that one's voxels. */
static void shift_reference(const liquid *self, const brine_bucket *bucket,
                            const float offsets[3]) {
    size_t last = bucket->count - 1;
    float voxel = brine_column(bucket, self->size_column)[last];
    for (size_t c = 0; c < 3; c++)
        for (size_t axis = 0; axis < 3; axis++)
            brine_column(bucket, self->attribute_column + c)[last] +=
                offsets[axis] * voxel *
                brine_column(bucket, self->attribute_column + 3 * (c + 1) + axis)[last];
}

/* The eight lie around it, and keep its momentum, its spin and its texture. */
static void split(liquid *self, const brine_bucket *from, size_t particle, brine_bucket *to) {
    uint64_t id = brine_particle_id(from, particle);
    for (int k = 0; k < 8; k++) {
        float at[3], offsets[3];
        for (size_t axis = 0; axis < 3; axis++)
            offsets[axis] = k >> (2 - axis) & 1 ? 0.25F : -0.25F;
        place_in_child(from, particle, offsets, at);
        if (!add_copy(self, to, at, k ? brine_random_bits(id, (uint64_t)k) & BRINE_ID_MASK : id,
                      from, particle, 0.5F))
            return;
        if (liquid_is(self, LIQUID_TEXTURED))
            shift_reference(self, to, offsets);
        for (size_t c = 0; self->modes && c < 3; c++)
            for (size_t axis = 0; axis < 3; axis++)
                brine_column(to, BRINE_VELOCITY + c)[to->count - 1] +=
                    offsets[axis] * brine_column(to, BRINE_OWN_COLUMNS + c * (size_t)self->modes +
                                                         axis)[to->count - 1];
    }
}

/* It also removes the small droplets that have landed, which this level is too coarse to feel. */
static void hand_down(liquid *self, size_t tile) {
    brine_state *state = &self->solver.state;
    brine_bucket *bucket = &state->particles.buckets[tile];
    for (size_t particle = bucket->count; particle-- > 0;) {
        size_t cell = brine_particle_cell(bucket, particle);
        if (brine_cells_of(state->roles, tile)[cell] == BRINE_COVERED) {
            brine_bucket *to =
                &state->particles.buckets[child_of(self, tile, brine_cell_octant(cell))];
            float at[3];
            place_in_child(bucket, particle, (float[3]){0}, at);
            if (is_small(self, tile, particle))
                add_copy(self, to, at, brine_particle_id(bucket, particle), bucket, particle, 1);
            else
                split(self, bucket, particle, to);
        } else if (!is_small(self, tile, particle) ||
                   brine_cells_of(self->surface, tile)[cell] > 0) {
            continue;
        }
        brine_bucket_remove(&state->particles, bucket, particle);
    }
}

static void hand_up_droplets(liquid *self, size_t child, int octant, brine_bucket *to) {
    brine_particles *particles = &self->solver.state.particles;
    brine_bucket *from = &particles->buckets[child];
    for (size_t particle = from->count; particle-- > 0;) {
        float at[3];
        if (!is_small(self, child, particle) &&
            brine_cells_of(self->surface, child)[brine_particle_cell(from, particle)] < 1)
            continue;
        place_in_parent(from, particle, octant, at);
        add_copy(self, to, at, brine_particle_id(from, particle), from, particle, 1);
        brine_bucket_remove(particles, from, particle);
    }
}

/* Those in each coarse cell give an eighth as many, with their mean velocity. What is left over is
 * owed to the next cell, starting from `owed`. */
static void merge(liquid *self, brine_bucket *from, int octant, brine_bucket *to, float owed) {
    float counts[64] = {0}, sums[64][3] = {{0}}, at[3];
    int quotas[64];
    for (size_t particle = 0; particle < from->count; particle++) {
        size_t cell = place_in_parent(from, particle, octant, at);
        counts[cell]++;
        for (size_t c = 0; c < 3; c++)
            sums[cell][c] += brine_column(from, BRINE_VELOCITY + c)[particle];
    }
    for (size_t cell = 0; cell < 64; cell++) {
        quotas[cell] = (int)(owed += counts[cell] / 8);
        owed -= (float)quotas[cell];
    }
    for (size_t particle = 0; particle < from->count; particle++) {
        size_t cell = place_in_parent(from, particle, octant, at);
        if (quotas[cell]-- <= 0 ||
            !add_copy(self, to, at, brine_particle_id(from, particle), from, particle, 2))
            continue;
        for (size_t c = 0; c < 3; c++)
            brine_column(to, BRINE_VELOCITY + c)[to->count - 1] = sums[cell][c] / counts[cell];
    }
    from->count = 0;
}

/* A task writes to its own tile and to its children. */
static void cross_tile(void *user, size_t tile) {
    const crossing *job = user;
    brine_state *state = &job->self->solver.state;
    if (brine_tile_level(&state->tiles, tile) != job->level || brine_tile_is_ghost(state, tile))
        return;
    hand_down(job->self, tile);
    brine_bucket *buckets = state->particles.buckets;
    for (int octant = 0; octant < 8; octant++) {
        size_t child = child_of(job->self, tile, octant);
        if (!buckets[child].count || !brine_tile_is_ghost(state, child))
            continue;
        hand_up_droplets(job->self, child, octant, &buckets[tile]);
        merge(job->self, &buckets[child], octant, &buckets[tile],
              brine_random_share(brine_solver_seed(&job->self->solver, child), 0));
    }
}

/* From coarse to fine, so that a particle can split more than once. */
void liquid_cross_levels(liquid *self) {
    const brine_tiles *tiles = liquid_tiles(self);
    for (int level = tiles->coarsest; level > 0; level--)
        brine_each_tile(tiles, cross_tile, &(crossing){self, level});
}
