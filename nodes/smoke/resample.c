/* Keeping the right number of particles in each voxel. Splitting and merging leave the mass, and
 * its centre, as they were. */
#include "nodes/smoke/smoke.h"

#define EAGERNESS 4 /* the chance of a split, over the strain: only that can open gaps */
#define SPREAD 0.7F /* the side of the cube in which the halves are put */

enum {
    NOBODY = -1
};

typedef struct resampling {
    smoke *self;
    brine_bucket *bucket;
    const float *density;
    uint64_t seed;
    float chance;
    int32_t counts[BRINE_CELLS];
    int32_t waiting[BRINE_CELLS]; /* a particle that the next in a crowded voxel may merge into */
} resampling;

static void split(resampling *job, size_t particle) {
    brine_bucket *bucket = job->bucket;
    uint64_t bits = brine_random_bits(job->seed, particle);
    float at[3], offset[3];
    if ((float)(bits >> 48) * 0x1p-16F >= job->chance)
        return;
    for (size_t axis = 0; axis < 3; axis++) {
        offset[axis] = ((float)(bits >> 16 * axis & 0xffff) * 0x1p-16F - 0.5F) * SPREAD;
        at[axis] = brine_column(bucket, axis)[particle] + offset[axis];
    }
    if (!brine_bucket_add(&job->self->solver.state.particles, bucket, at, 0))
        return;
    for (size_t axis = 0; axis < 3; axis++)
        brine_column(bucket, axis)[particle] -= offset[axis];
    float *mass = brine_column(bucket, SMOKE_MASS);
    mass[bucket->count - 1] = mass[particle] /= 2;
}

/* Merges `particle` into another, and leaves it with no mass. */
static void merge(const brine_bucket *bucket, size_t particle, size_t into) {
    float *mass = brine_column(bucket, SMOKE_MASS);
    mass[into] += mass[particle];
    for (size_t axis = 0; mass[into] > 0 && axis < 3; axis++) {
        float *along = brine_column(bucket, axis);
        along[into] += (along[particle] - along[into]) * (mass[particle] / mass[into]);
    }
    mass[particle] = 0;
}

static void thin_out(resampling *job, size_t particle, int32_t cell) {
    if (job->counts[cell] <= 2 * job->self->options->particles)
        return;
    if (job->waiting[cell] == NOBODY) {
        job->waiting[cell] = (int32_t)particle;
        return;
    }
    merge(job->bucket, particle, (size_t)job->waiting[cell]);
    job->waiting[cell] = NOBODY;
    job->counts[cell]--;
}

static void count_particles(resampling *job) {
    size_t count = job->bucket->count;
    int32_t cells[BRINE_LANES];
    BRINE_EACH_VECTOR (i, count) {
        vspill(cells, vparticle_cells(job->bucket, i));
        for (size_t lane = 0; lane < BRINE_LANES && i + lane < count; lane++)
            job->counts[cells[lane]]++;
    }
}

/* Of a voxel's particles, the heavier are split and the lighter are merged. */
void SMOKE(split_and_merge)(smoke *self, size_t tile) {
    brine_bucket *bucket = &self->solver.state.particles.buckets[tile];
    if (!bucket->count)
        return;
    resampling job = {self, bucket, brine_cells_of(self->density, tile),
                      brine_solver_seed(&self->solver, tile), EAGERNESS * self->plans[tile].strain};
    size_t count = bucket->count;
    float wanted = (float)self->options->particles;
    bool has_merged = false;
    memset(job.waiting, NOBODY, sizeof job.waiting);
    count_particles(&job);
    BRINE_EACH_VECTOR (i, count) {
        int32_t cells[BRINE_LANES];
        vspill(cells, vparticle_cells(bucket, i));
        vfloat crowd = vfrom_int((vint)vgather((const float *)job.counts, cells));
        vint is_short = vwithin(i, count) & (crowd < wanted) & ((vint){0} - (job.chance > 0));
        vint is_crowded = vwithin(i, count) & (crowd > 2 * wanted);
        if (!vany(is_short | is_crowded))
            continue;
        vfloat density = vgather(job.density, cells);
        vfloat alike = crowd * vload(brine_column(bucket, SMOKE_MASS) + i);
        BRINE_EACH_LIVE (lane, vbits(is_short & (alike > 0.5F * density) &
                                     (density >= (float)self->options->faintest)))
            split(&job, i + lane);
        BRINE_EACH_LIVE (lane, vbits(is_crowded & (alike < 1.5F * density)))
            thin_out(&job, i + lane, cells[lane]);
        has_merged |= vany(is_crowded);
    }
    if (has_merged)
        brine_bucket_remove_marked(&self->solver.state.particles, bucket, 0, SMOKE_MASS);
}

/* New particles go in two, four or all of a voxel's octants. Each choice makes a regular lattice,
 * which shows no grain. */
void SMOKE(seed)(smoke *self, size_t tile) {
    brine_particles *particles = &self->solver.state.particles;
    brine_bucket *bucket = &particles->buckets[tile];
    int wanted = self->options->particles;
    unsigned octants = wanted <= 2 ? 0x81 : wanted <= 4 ? 0x69 : 0xff;
    const float *births = brine_cells_of(self->births, tile);
    BRINE_EACH_VECTOR (i, BRINE_CELLS) {
        BRINE_EACH_LIVE (lane, vbits(vload(births + i) > 1e-20F)) {
            BRINE_EACH_LIVE (octant, octants) {
                float at[3];
                for (size_t axis = 0; axis < 3; axis++)
                    at[axis] = (float)brine_cell_place(i + lane, (int)axis) +
                               (octant >> axis & 1 ? 0.75F : 0.25F);
                if (brine_bucket_add(particles, bucket, at, 0))
                    brine_column(bucket, SMOKE_MASS)[bucket->count - 1] =
                        births[i + lane] / (float)__builtin_popcount(octants);
            }
        }
    }
}
