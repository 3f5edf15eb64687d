/* Particle multiplication. A simulated particle is far larger than a real drop or bubble, so it is
 * made into a few single drops, and some packets that each stand for many fine ones. All follow
 * from the particle's id and age, so they go with it from frame to frame, until tearing moves them.
 */
#include "brine_kernel.h"

#include "engine/base/map.h"
#include "engine/base/power_law.h"
#include "engine/base/waves.h"
#include "engine/nodekit/share.h"
#include "engine/nodekit/sizes.h"
#include "nodes/points/tearing.h"

#define SIZE_SPREAD 0.6    /* of the logarithm of a packet's drop radius */
#define LARGE_SHARE 0.3    /* of a particle's volume, the most that its single drops hold */
#define LARGEST_DROP 6.0   /* typical radii */
#define BREAKUP 0.35       /* seconds, in which a ligament loosens into a puff */
#define CLUMPING 0.6       /* the share of the way to its clump that a piece goes */
#define LARGEST_CLUMP 50.0 /* in a particle's radii */
#define TEARING 0.92       /* and of the way to its ligament */
#define FAN 0.2            /* of its speed, by which ligaments diverge */
#define FINE_DROP 0.0008   /* metres: a smaller drop goes with the air */
#define VEIL 9.0 /* a veil's extent, over the radius of a disc that would stop as much light */

enum {
    LIGAMENTS = 2,
    CHUNK = 4096,
};

typedef struct cloud {
    double drop_radius, spread, stretch, growth, clump;
    int packets, drops, seed;
} cloud;

typedef struct particle {
    double position[3], velocity[3], radius, age;
    double flight[3]; /* how far it has come, if it has only fallen */
    uint64_t seed;
    int packets, drops;
} particle;

typedef struct multiplying {
    const brine_setup *setup;
    const cloud *self;
    const brine_geometry *particles;
    const brine_attribute *ids, *radii, *velocities, *ages;
    bool flies;        /* or else it is in the water, or on it */
    brine_holes holes; /* if it tears */
    size_t *firsts;    /* of each chunk's pieces */
    struct {
        brine_geometry *points;
        const brine_attribute *velocities, *radii, *counts, *extents, *ids;
    } result;
} multiplying;

/* A small particle has no room for all the pieces. */
static particle particle_at(const multiplying *job, size_t point) {
    const cloud *self = job->self;
    particle particle = {
        .radius = brine_attribute_get(job->radii, 0, point),
        .age = job->ages ? brine_max(brine_attribute_get(job->ages, 0, point), 0) : 0,
        .seed = brine_random_bits((uint64_t)self->seed,
                                  (uint64_t)brine_point_id(job->particles, job->ids, point))};
    brine_point_position(job->particles, point, particle.position);
    if (job->velocities)
        brine_attribute_vector(job->velocities, point, particle.velocity);
    for (int axis = 0; axis < 3; axis++)
        particle.flight[axis] =
            particle.age * (particle.velocity[axis] +
                            (axis == 1 && job->flies) * BRINE_GRAVITY * particle.age / 2);
    double size = particle.radius / self->drop_radius;
    particle.packets = (int)brine_clamp(size * size / 2, 1, self->packets);
    particle.drops = (int)brine_min(size * size / 8, self->drops);
    return particle;
}

/* About normal: the sum of four uniform random numbers. */
static double normal_of(uint64_t bits) {
    uint64_t sum = (bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48);
    return 1.7320508 * ((double)sum / 65536 - 2);
}

/* Draws a place toward the nearest of some scattered points. Those are fixed where the particle
 * would have started, so they fly with it and with its neighbours. */
static void gather(const particle *particle, double size, double place[3]) {
    double share = CLUMPING * brine_clamp(2 * LARGEST_CLUMP * particle->radius / size - 2, 0, 1);
    if (share == 0)
        return;
    double within[3], pull[3] = {0}, total = 0;
    uint64_t cell[3];
    for (int axis = 0; axis < 3; axis++) {
        double start = (place[axis] - particle->flight[axis]) / size - 0.5;
        cell[axis] = (uint64_t)(int64_t)brine_clamp(floor(start), -0x1p62, 0x1p62);
        within[axis] = start - floor(start) + 0.5;
    }
    for (uint64_t corner = 0; corner < 8; corner++) {
        const uint64_t steps[] = {corner >> 2, corner >> 1 & 1, corner & 1};
        uint64_t bits = brine_scramble((cell[0] + steps[0]) * 0x9e3779b97f4a7c15U +
                                       (cell[1] + steps[1]) * 0xc2b2ae3d27d4eb4fU +
                                       (cell[2] + steps[2]) * 0x165667b19e3779f9U);
        double toward[3];
        for (int axis = 0; axis < 3; axis++)
            toward[axis] = (double)steps[axis] + 0.1 +
                           0.8 * (double)(bits >> 16 * axis & 0xffff) / 65536 - within[axis];
        double weight = 1 / (brine_dot(toward, toward) + 0.02);
        weight *= weight;
        for (int axis = 0; axis < 3; axis++) /* so that nothing jumps between cells */
            weight *= pow(steps[axis] ? within[axis] - 0.5 : 1.5 - within[axis], 2);
        total += weight;
        for (int axis = 0; axis < 3; axis++)
            pull[axis] += weight * toward[axis];
    }
    for (int axis = 0; axis < 3; axis++)
        place[axis] += share * size * pull[axis] / total;
}

/* A piece lies on one of the particle's ligaments, which fan out about its path. Fine drops drift
 * off soonest. A packet of them is a wide veil, too faint to be seen alone; one of coarse drops is
 * a speck. */
static void add_piece(const multiplying *job, const particle *particle, uint64_t seed,
                      double radius, double count, size_t point) {
    const cloud *self = job->self;
    double fineness = brine_min(self->drop_radius / radius, 3);
    double looseness = 0.3 + 0.7 * particle->age / (particle->age + BREAKUP);
    double reach =
        self->spread * particle->radius * looseness + self->growth * particle->age * fineness;
    reach *= exp(0.5 *
                 normal_of(brine_random_bits(seed, 5))); /* a few fly far, so no puff has an edge */
    double lag = self->stretch * (2 * brine_random_share(seed, 3) - 1);
    double fan = FAN * brine_length(particle->velocity);
    uint64_t ligament = ~particle->seed + seed % LIGAMENTS + 1;
    double place[3];
    for (int axis = 0; axis < 3; axis++)
        place[axis] = particle->position[axis] +
                      lag * (particle->velocity[axis] +
                             fan * normal_of(brine_random_bits(ligament, (uint64_t)axis))) +
                      0.5 * reach * normal_of(brine_random_bits(seed, (uint64_t)axis));
    bool is_veil = count > 1 && radius < FINE_DROP;
    if (self->clump > 0)
        gather(particle, self->clump, place);
    double torn[3] = {0};
    /* The eye follows single drops, and would see them change holes where streams cross. */
    if (job->holes.centres && particle->age > 0 && count != 1 && !is_veil)
        brine_tear(&job->holes, place, particle->age, torn);
    for (int axis = 0; axis < 3; axis++)
        job->result.points->position[axis][point] = place[axis] + TEARING * torn[axis];
    brine_attribute_set_vector(job->result.velocities, point, particle->velocity);
    brine_attribute_set(job->result.radii, 0, point, radius);
    brine_attribute_set(job->result.counts, 0, point, count);
    brine_attribute_set(
        job->result.extents, 0, point,
        brine_min(radius * sqrt(count) * (is_veil ? VEIL : 1), particle->radius + 10 * reach));
    brine_attribute_set(job->result.ids, 0, point, (double)(seed & BRINE_ID_MASK));
}

/* Volumes here are cubes of radii, and areas are squares. Returns the next point. */
static size_t multiply(const multiplying *job, const particle *particle, size_t point) {
    static const brine_power_law large = {3, LARGEST_DROP / 2};
    double typical = job->self->drop_radius,
           left = particle->radius * particle->radius * particle->radius;
    double area = left / typical;
    double largest = cbrt(LARGE_SHARE * left / brine_max(particle->drops, 1));
    for (int piece = 0; piece < particle->drops; piece++) {
        uint64_t seed = brine_random_bits(~particle->seed, (uint64_t)piece);
        double radius =
            brine_min(2 * typical * brine_power_size(&large, brine_random_share(seed, 4)), largest);
        add_piece(job, particle, seed, radius, 1, point++);
        left -= radius * radius * radius;
        area -= radius * radius;
    }
    /* The packets make up the area that typical drops would have, so the particles' size does not
     * show. */
    double volume = left / particle->packets, mean = left / area;
    for (int piece = 0; piece < particle->packets; piece++) {
        uint64_t seed = brine_random_bits(particle->seed, (uint64_t)piece);
        double radius =
            mean * exp(SIZE_SPREAD * (normal_of(brine_random_bits(seed, 4)) + SIZE_SPREAD / 2));
        if (particle->radius <= typical)
            add_piece(job, particle, seed, particle->radius, 1, point++);
        else
            add_piece(job, particle, seed, radius, volume / (radius * radius * radius), point++);
    }
    return point;
}

static void count_chunk(void *user, size_t chunk, int worker) {
    const multiplying *job = user;
    for (size_t i = chunk * CHUNK; i < (chunk + 1) * CHUNK && i < job->particles->point_count;
         i++) {
        particle particle = particle_at(job, i);
        job->firsts[chunk + 1] += (size_t)(particle.packets + particle.drops);
    }
}

static void fill_chunk(void *user, size_t chunk, int worker) {
    const multiplying *job = user;
    size_t point = job->firsts[chunk];
    for (size_t i = chunk * CHUNK; i < (chunk + 1) * CHUNK && i < job->particles->point_count;
         i++) {
        particle particle = particle_at(job, i);
        point = multiply(job, &particle, point);
    }
}

static bool start_result(multiplying *job, size_t count, brine_error *error) {
    if (count > INT32_MAX)
        return brine_fail(error, "it would make %zu points: lower 'packets' and 'drops'", count);
    brine_geometry *points = job->result.points = brine_geometry_create(count);
    if (!points || !brine_geometry_add(points, "velocity", BRINE_ATTRIBUTE_FLOAT, 3) ||
        !brine_geometry_add(points, "radius", BRINE_ATTRIBUTE_FLOAT, 1) ||
        !brine_geometry_add(points, "count", BRINE_ATTRIBUTE_FLOAT, 1) ||
        !brine_geometry_add(points, "extent", BRINE_ATTRIBUTE_FLOAT, 1) ||
        !brine_geometry_add(points, "id", BRINE_ATTRIBUTE_INTEGER, 1))
        return brine_fail_memory(error);
    job->result.velocities = brine_geometry_find(points, "velocity");
    job->result.radii = brine_geometry_find(points, "radius");
    job->result.counts = brine_geometry_find(points, "count");
    job->result.extents = brine_geometry_find(points, "extent");
    job->result.ids = brine_geometry_find(points, "id");
    return true;
}

static brine_geometry *make(const void *user, brine_error *error) {
    multiplying job = *(const multiplying *)user;
    size_t chunks = (job.particles->point_count + CHUNK - 1) / CHUNK;
    if (!(job.firsts = calloc(chunks + 1, sizeof(size_t))))
        return brine_geometry_abandon(NULL, error);
    brine_parallel_for(job.setup->context, chunks, count_chunk, &job);
    for (size_t chunk = 0; chunk < chunks; chunk++)
        job.firsts[chunk + 1] += job.firsts[chunk];
    bool ok = start_result(&job, job.firsts[chunks], error) &&
              (!job.flies || !job.ages || job.self->clump == 0 ||
               brine_holes_choose(&job.holes, job.setup->context, job.particles, job.self->clump,
                                  (uint64_t)job.self->seed, error));
    if (ok)
        brine_parallel_for(job.setup->context, chunks, fill_chunk, &job);
    brine_holes_release(&job.holes);
    free(job.firsts);
    return brine_geometry_keep_if(ok, job.result.points);
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_geometry *particles = brine_setup_geometry(setup, setup->node->inputs[0], error);
    if (!particles)
        return NULL;
    multiplying job = {setup,
                       setup->node->parameters,
                       particles,
                       brine_geometry_find_sized(particles, "id", 1),
                       brine_geometry_find(particles, "radius"),
                       brine_geometry_find_sized(particles, "velocity", 3),
                       brine_geometry_find_sized(particles, "age", 1),
                       !brine_geometry_find(particles, "is_foam")};
    brine_geometry *pieces =
        brine_share_geometry(setup,
                             brine_key_add(brine_key_add_text(particles->key, "cloud"),
                                           &setup->node->parameters_key, sizeof(brine_key)),
                             make, &job, error);
    if (pieces) {
        pieces->age = particles->age;
        pieces->ages = particles->ages;
    }
    return pieces;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (strcmp(node->inputs[0]->type->name, "sized_points") == 0)
        return node;
    brine_node model = *node;
    model.inputs = (const brine_node *[]){brine_make_sized_points(builder, node, 0),
                                          brine_make_number(builder, 0)};
    return brine_make_like(builder, &model);
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(cloud, drop_radius, BRINE_NUMBER), .unit = "m",
     .doc = "The drops' or bubbles' Sauter mean: half of it makes the cloud twice as opaque.",
     .initial = {0.003}, .minimum = 1e-6, .maximum = 1},
    {BRINE_PARAMETER(cloud, spread, BRINE_NUMBER),
     .doc = "How far the pieces lie from a particle, in its radii.", .initial = {2.5},
     .maximum = 1e3},
    {BRINE_PARAMETER(cloud, stretch, BRINE_NUMBER), .unit = "s",
     .doc = "They are also strung along its path, by this much of its flight each way.",
     .initial = {0.02}, .maximum = 10},
    {BRINE_PARAMETER(cloud, growth, BRINE_NUMBER), .unit = "m/s",
     .doc = "How fast typical drops drift apart, as the particle's `age` grows.", .initial = {0.04},
     .maximum = 1e3},
    {BRINE_PARAMETER(cloud, clump, BRINE_NUMBER), .unit = "m",
     .doc = "The size of the billows that pieces gather into, unless their particle is under a "
            "50th of it; and about that of the holes that tear spray as it ages. 0 for neither.",
     .initial = {0.5}, .maximum = 1e3},
    {BRINE_PARAMETER(cloud, packets, BRINE_INTEGER),
     .doc = "The most that a particle makes. More give a finer grain.", .initial = {12},
     .minimum = 1, .maximum = 4096},
    {BRINE_PARAMETER(cloud, drops, BRINE_INTEGER),
     .doc = "The most single, large drops that it makes.", .initial = {3}, .maximum = 4096},
    {BRINE_PARAMETER(cloud, seed, BRINE_INTEGER), .doc = "Gives other pieces."},
    {0},
};

const brine_node_type BRINE_TYPE(cloud) = {
    .name = "cloud",
    .doc =
        "Multiplies each particle into drops or bubbles of their true size, with exactly its "
        "volume. A point "
        "of the result stands for a `count` of them, of one `radius`, within about its `extent`.",
    .example = "b.scatter { b.sphere {}, spacing = 0.5 }:cloud { radius = 0.02 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){BRINE_POINTS_AND_RADIUS, {0}},
    .parameters = {sizeof(cloud), parameters},
    .expand = expand,
    .build = build,
};
