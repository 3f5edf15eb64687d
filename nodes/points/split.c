/* Splitting points into smaller ones. */
#include "brine_kernel.h"

#include "brine_base.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/split.h"
#include "engine/nodekit/share.h"

typedef struct split {
    BRINE_SPLIT_MEMBERS;
    bool separate;
    int seed;
} split;

typedef struct splitting {
    const split *self;
    const brine_geometry *drops;
    const brine_attribute *ids, *velocities;
    size_t *firsts; /* of each drop's pieces */
    brine_geometry *result;
} splitting;

/* Returns its seed. */
static uint64_t split_drop(const splitting *job, size_t drop, brine_pieces *pieces) {
    const brine_split *how = (const brine_split *)job->self;
    uint64_t seed = brine_random_bits((uint64_t)job->self->seed,
                                      (uint64_t)brine_point_id(job->drops, job->ids, drop));
    double velocity[3] = {0};
    for (int axis = 0; job->velocities && axis < 3; axis++)
        velocity[axis] = brine_attribute_get(job->velocities, axis, drop);
    brine_split_drop(how, brine_split_count(how, brine_length(velocity)), seed, pieces);
    return seed;
}

static void count_pieces(void *user, size_t drop, int worker) {
    const splitting *job = user;
    brine_pieces pieces;
    split_drop(job, drop, &pieces);
    job->firsts[drop + 1] = pieces.count;
}

static void place_pieces(void *user, size_t drop, int worker) {
    const splitting *job = user;
    const brine_attribute *radii = brine_geometry_find(job->result, "radius");
    const brine_attribute *ids = brine_geometry_find(job->result, "id");
    brine_pieces pieces;
    uint64_t seed = split_drop(job, drop, &pieces);
    if (job->self->separate)
        brine_separate_pieces((const brine_split *)job->self, &pieces);
    for (size_t i = 0, point = job->firsts[drop]; i < pieces.count; i++, point++) {
        double radius = brine_attribute_get(radii, 0, point);
        for (int axis = 0; axis < 3; axis++)
            job->result->position[axis][point] += radius * pieces.offset[i][axis];
        brine_attribute_set(radii, 0, point, radius * pieces.radius[i]);
        brine_attribute_set(ids, 0, point, (double)(brine_random_bits(~seed, i) & BRINE_ID_MASK));
    }
}

static bool copy_drops(splitting *job, brine_error *error) {
    size_t count = job->drops->point_count;
    for (size_t drop = 0; drop < count; drop++)
        job->firsts[drop + 1] += job->firsts[drop];
    if (job->firsts[count] > INT32_MAX)
        return brine_fail(error, "it would make %zu points: lower 'max_count'", job->firsts[count]);
    uint32_t *parents = calloc(job->firsts[count] + 1, sizeof *parents);
    for (size_t drop = 0; parents && drop < count; drop++)
        for (size_t point = job->firsts[drop]; point < job->firsts[drop + 1]; point++)
            parents[point] = (uint32_t)drop;
    job->result = parents ? brine_geometry_take(job->drops, parents, job->firsts[count]) : NULL;
    free(parents);
    return (job->result && brine_geometry_add(job->result, "id", BRINE_ATTRIBUTE_INTEGER, 1)) ||
           brine_fail_memory(error);
}

static bool check_radii(const brine_geometry *drops, brine_error *error) {
    const brine_attribute *radii = brine_geometry_find(drops, "radius");
    for (size_t i = 0; i < drops->point_count; i++)
        if (!(brine_attribute_get(radii, 0, i) >= 0))
            return brine_fail(error, "point %zu has a radius of %g", i + 1,
                              brine_attribute_get(radii, 0, i));
    return true;
}

typedef struct order {
    const brine_setup *setup;
    const brine_geometry *drops;
} order;

static brine_geometry *make(const void *user, brine_error *error) {
    const order *order = user;
    const brine_geometry *drops = order->drops;
    splitting job = {order->setup->node->parameters, drops, brine_geometry_find(drops, "id"),
                     brine_geometry_find_sized(drops, "velocity", 3),
                     calloc(drops->point_count + 1, sizeof(size_t))};
    if (!job.firsts) {
        brine_fail_memory(error);
        return NULL;
    }
    brine_parallel_for(order->setup->context, drops->point_count, count_pieces, &job);
    if (check_radii(drops, error) && copy_drops(&job, error)) {
        brine_parallel_for(order->setup->context, drops->point_count, place_pieces, &job);
    } else {
        brine_geometry_destroy(job.result);
        job.result = NULL;
    }
    free(job.firsts);
    return job.result;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    order order = {setup, brine_setup_geometry(setup, setup->node->inputs[0], error)};
    if (!order.drops)
        return NULL;
    if (!brine_geometry_require(order.drops, "radius", 1, error)) {
        brine_error_append(error, "; set_attribute can give them one");
        return NULL;
    }
    brine_geometry *pieces = brine_share_geometry(
        setup, brine_key_add(order.drops->key, &setup->node->parameters_key, sizeof(brine_key)),
        make, &order, error);
    if (pieces) {
        pieces->age = order.drops->age;
        pieces->ages = order.drops->ages;
    }
    return pieces;
}

static const brine_parameter parameters[] = {
    BRINE_SPLIT_PARAMETERS(split, 32),
    {BRINE_PARAMETER(split, separate, BRINE_BOOLEAN), .doc = "Push apart pieces that overlap.",
     .initial = {true}},
    {BRINE_PARAMETER(split, seed, BRINE_INTEGER), .doc = "Gives other pieces."},
    {0},
};

const brine_node_type BRINE_TYPE(split) = {
    .name = "split",
    .doc = "Breaks each point into smaller ones of exactly its volume, which keep its other "
           "attributes. Faster points make more.",
    .example = "b.scatter { b.sphere {}, spacing = 0.5 }:set_attribute('radius', 0.1):split {}",
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"input", BRINE_GEOMETRY, "Points with a radius."}, {0}},
    .parameters = {sizeof(split), parameters},
    .check = brine_check_split,
    .build = build,
};
