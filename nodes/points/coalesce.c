/* Merging drops that touch. In each round, a drop joins the largest that it touches, unless that
 * one is joining another. */
#include "nodes/points/nearby.h"
#include "nodes/points/sizes.h"

#include "engine/base/error.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/share.h"

typedef struct coalesce {
    double reach;
} coalesce;

typedef struct merging {
    const brine_setup *setup;
    const brine_geometry *source;
    brine_geometry *drops;
    const brine_attribute *radii;
    double reach;
    brine_neighbours index;
    uint32_t *hosts; /* by drop: the one that it would join, or itself */
} merging;

typedef struct search {
    const merging *job;
    uint32_t drop;
} search;

static double radius_of(const merging *job, size_t drop) {
    return brine_attribute_get(job->radii, 0, drop);
}

/* Each drop looks only at smaller ones, so its own size bounds the search. */
BRINE_INLINE bool claim_run(void *user, const brine_candidates *run) {
    const search *search = user;
    const merging *job = search->job;
    double own = radius_of(job, search->drop);
    BRINE_EACH_CANDIDATE (i, run) {
        vvec3 away;
        vfloat distances = vsqrt(brine_away(&job->index, run, i, &away));
        BRINE_EACH_LIVE (lane, vbits(distances < (float)(2 * own * job->reach))) {
            uint32_t other = job->index.order[i + lane], host = job->hosts[other];
            if (distances[lane] < job->reach * (own + radius_of(job, other)) &&
                (own > radius_of(job, host) ||
                 (own == radius_of(job, host) && search->drop < host)))
                job->hosts[other] = search->drop;
        }
    }
    return true;
}

static void find_hosts(merging *job) {
    for (uint32_t drop = 0; drop < job->drops->point_count; drop++)
        job->hosts[drop] = drop;
    for (uint32_t drop = 0; drop < job->drops->point_count; drop++) {
        double center[3];
        brine_point_position(job->drops, drop, center);
        brine_neighbours_visit(&job->index, center, 2 * job->reach * radius_of(job, drop),
                               claim_run, &(search){job, drop});
    }
}

static void absorb(const merging *job, size_t host, size_t drop) {
    double added = pow(radius_of(job, drop), 3), whole = pow(radius_of(job, host), 3) + added;
    for (int axis = 0; axis < 3; axis++) {
        double *along = job->drops->position[axis];
        along[host] += (along[drop] - along[host]) * added / whole;
    }
    brine_attribute_set(job->radii, 0, host, cbrt(whole));
}

/* Lists those that are left, and returns their count. */
static size_t merge(const merging *job, uint32_t *left) {
    size_t count = 0;
    for (uint32_t drop = 0; drop < job->drops->point_count; drop++) {
        uint32_t host = job->hosts[drop];
        if (host != drop && job->hosts[host] == host)
            absorb(job, host, drop);
        else
            left[count++] = drop;
    }
    return count;
}

static bool run_round(merging *job, uint32_t *left, size_t *count, brine_error *error) {
    brine_geometry *last = job->drops;
    job->drops = brine_geometry_take(last ? last : job->source, left, *count);
    brine_geometry_destroy(last);
    if (!job->drops)
        return brine_fail_memory(error);
    job->radii = brine_geometry_find(job->drops, "radius");
    double cell_size = 4 * job->reach * brine_radii_of(job->drops).mean;
    bool ok = brine_neighbours_build(&job->index, job->setup->context, job->drops,
                                     cell_size > 0 ? cell_size : 1, error);
    if (ok) {
        find_hosts(job);
        *count = merge(job, left);
    }
    brine_neighbours_release(&job->index);
    return ok;
}

static brine_geometry *make(const void *user, brine_error *error) {
    merging job = *(const merging *)user;
    size_t count = job.source->point_count;
    uint32_t *left = calloc(2 * count + 1, sizeof *left);
    bool ok = left || brine_fail_memory(error);
    for (uint32_t drop = 0; ok && drop < count; drop++)
        left[drop] = drop;
    job.hosts = ok ? left + count : NULL;
    while (ok && (!job.drops || count < job.drops->point_count))
        ok = run_round(&job, left, &count, error);
    free(left);
    if (ok)
        return job.drops;
    brine_geometry_destroy(job.drops);
    return NULL;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const coalesce *self = setup->node->parameters;
    merging job = {setup, brine_setup_geometry(setup, setup->node->inputs[0], error),
                   .reach = self->reach};
    if (!job.source)
        return NULL;
    return brine_share_geometry(
        setup, brine_key_add(job.source->key, &setup->node->key, sizeof(brine_key)), make, &job,
        error);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output)
        return node;
    brine_node model = *node;
    model.output = 1;
    model.inputs = (const brine_node *[]){brine_make_sized_points(builder, node, 0),
                                          brine_make_number(builder, 0)};
    return brine_make_like(builder, &model);
}

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(coalesce, reach, BRINE_NUMBER),
     .doc = "Two merge if they are nearer than this times the sum of their radii.", .initial = {1},
     .minimum = 0.01, .maximum = 10},
    {0},
};

const brine_node_type BRINE_TYPE(coalesce) = {
    .name = "coalesce",
    .doc = "Merges points that touch, until none does. It keeps their volume and its centre, and "
           "the other attributes of the largest.",
    .example = "b.scatter { b.sphere {}, spacing = 0.2, jitter = 1 }:coalesce { radius = 0.05 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){BRINE_POINTS_AND_RADIUS, {0}},
    .parameters = {sizeof(coalesce), parameters},
    .expand = expand,
    .build = build,
};
