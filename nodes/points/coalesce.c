/* Merging drops that touch. A drop's host is the largest that it touches, which may be itself, and
 * among equals the first. In each round, a drop joins its host, unless that is joining another.
 *
 * A tree finds a host without meeting the rest of a crowd, since each box knows its best drop. A
 * string of drops takes a round for every few, so a round looks only at what the last one changed.
 */
#include "brine_kernel.h"
#include "engine/nodekit/sizes.h"

#include "engine/base/memory.h"
#include "engine/geometry/combine.h"
#include "engine/nodekit/share.h"
#include "engine/spatial/kd_tree.h"

#include <stdlib.h>

#define NONE UINT32_MAX

typedef struct coalesce {
    double reach;
} coalesce;

typedef struct drop {
    double center[3], radius;
    uint32_t point, leaf; /* its places in the geometry and the tree */
    /* The others that have it as their host are its guests, in a doubly linked list. */
    struct drop *host, *guests, *previous, *next;
    bool is_gone, is_unsettled; /* the second, while it has yet to find its host */
} drop;

typedef struct summary {
    drop *best;   /* of those that are left in a box, or NULL */
    size_t swept; /* the last round in which they were all unsettled */
} summary;

typedef struct drop_list {
    drop **items; /* with room for all */
    size_t count;
} drop_list;

typedef struct merging {
    const brine_setup *setup;
    const brine_geometry *source;
    double reach;
    brine_geometry *merged; /* all the points, where those that grow are updated */
    const brine_attribute *radii;
    brine_kd_tree tree;
    drop *drops;        /* in the tree's order */
    summary *summaries; /* by box */
    drop_list unsettled, joining, grown;
    size_t round;
} merging;

static bool outranks(const drop *a, const drop *b) {
    return a && (!b || a->radius > b->radius || (a->radius == b->radius && a->point < b->point));
}

static bool is_within(const merging *job, double square, const drop *a, const drop *b) {
    double reach = job->reach * (a->radius + b->radius);
    return square < reach * reach;
}

static bool touches(const merging *job, const drop *a, const drop *b) {
    return is_within(job, brine_square_between(a->center, b->center), a, b);
}

/* ---- The tree ---- */

/* Of a box that is not empty. */
static bool may_touch(const merging *job, size_t box, const drop *self) {
    return is_within(job, brine_squares_to_box(&job->tree.boxes[box].bounds, self->center).low,
                     self, job->summaries[box].best);
}

static void refit(const merging *job, size_t box) {
    brine_kd_box *own = &job->tree.boxes[box];
    drop *best = NULL;
    own->bounds = brine_box_empty();
    for (size_t i = own->first; box >= job->tree.leaves && i < own->end; i++) {
        if (job->drops[i].is_gone)
            continue;
        brine_box center = brine_box_of_point(job->drops[i].center);
        brine_box_include(&own->bounds, &center);
        best = outranks(&job->drops[i], best) ? &job->drops[i] : best;
    }
    for (size_t child = 2 * box; box < job->tree.leaves && child <= 2 * box + 1; child++) {
        brine_box_include(&own->bounds, &job->tree.boxes[child].bounds);
        best = outranks(job->summaries[child].best, best) ? job->summaries[child].best : best;
    }
    job->summaries[box].best = best;
}

static void refit_around(const merging *job, const drop_list *changed) {
    for (size_t i = 0; i < changed->count; i++)
        for (size_t box = changed->items[i]->leaf; box > 0; box /= 2)
            refit(job, box);
}

/* The better of `host` and any in the box that touches the drop. */
static drop *find_host(const merging *job, size_t box, const drop *self, drop *host) {
    drop *best = job->summaries[box].best;
    if (!outranks(best, host) || !may_touch(job, box, self))
        return host;
    if (touches(job, self, best))
        return best;
    if (box < job->tree.leaves) {
        size_t first = 2 * box + (job->summaries[2 * box].best != best);
        return find_host(job, first ^ 1, self, find_host(job, first, self, host));
    }
    for (size_t i = job->tree.boxes[box].first; i < job->tree.boxes[box].end; i++) {
        drop *other = &job->drops[i];
        host = !other->is_gone && outranks(other, host) && touches(job, self, other) ? other : host;
    }
    return host;
}

/* ---- Hosts and guests ---- */

static void leave_host(drop *self) {
    if (self->host && self->host != self) {
        *(self->previous ? &self->previous->next : &self->host->guests) = self->next;
        if (self->next)
            self->next->previous = self->previous;
    }
    self->host = self->previous = self->next = NULL;
}

static void settle(const merging *job, drop *self) {
    drop *host = self->host = find_host(job, 1, self, self);
    self->is_unsettled = false;
    if (host == self)
        return;
    if ((self->next = host->guests))
        self->next->previous = self;
    host->guests = self;
}

static void unsettle(merging *job, drop *self) {
    if (self->is_unsettled || self->is_gone)
        return;
    leave_host(self);
    self->is_unsettled = true;
    job->unsettled.items[job->unsettled.count++] = self;
}

/* Returns whether the whole box is unsettled, which spares the next drop from looking in it. */
static bool unsettle_around(merging *job, size_t box, const drop *grown) {
    summary *own = &job->summaries[box];
    if (!own->best || own->swept == job->round)
        return true;
    if (!may_touch(job, box, grown))
        return false;
    bool all = true;
    for (size_t child = 2 * box; box < job->tree.leaves && child <= 2 * box + 1; child++)
        all &= unsettle_around(job, child, grown);
    const brine_kd_box *leaf = &job->tree.boxes[box];
    for (size_t i = leaf->first; box >= job->tree.leaves && i < leaf->end; i++) {
        if (touches(job, &job->drops[i], grown))
            unsettle(job, &job->drops[i]);
        all &= job->drops[i].is_unsettled || job->drops[i].is_gone;
    }
    own->swept = all ? job->round : own->swept;
    return all;
}

/* ---- Rounds ---- */

static int compare_points(const void *a, const void *b) {
    return (*(drop *const *)a)->point < (*(drop *const *)b)->point ? -1 : 1;
}

/* The radius is rounded as its attribute is, so that no drops touch in the result. */
static void absorb(const merging *job, drop *host, drop *guest) {
    double added = pow(guest->radius, 3), whole = pow(host->radius, 3) + added;
    for (int axis = 0; axis < 3; axis++) {
        host->center[axis] += (guest->center[axis] - host->center[axis]) * added / whole;
        job->merged->position[axis][host->point] = host->center[axis];
    }
    brine_attribute_set(job->radii, 0, host->point, cbrt(whole));
    host->radius = brine_attribute_get(job->radii, 0, host->point);
    guest->is_gone = true;
}

static void absorb_guests(merging *job, drop *host) {
    drop **guests = job->joining.items + job->joining.count;
    size_t count = 0;
    for (; host->guests; leave_host(host->guests))
        guests[count++] = host->guests;
    qsort(guests, count, sizeof(drop *), compare_points);
    for (size_t i = 0; i < count; i++)
        absorb(job, host, guests[i]);
    job->joining.count += count;
    job->grown.items[job->grown.count++] = host;
}

static void run_round(merging *job) {
    job->round++;
    job->joining.count = job->grown.count = 0;
    for (size_t i = 0; i < job->unsettled.count; i++)
        settle(job, job->unsettled.items[i]);
    for (size_t i = 0; i < job->unsettled.count; i++) {
        drop *host = job->unsettled.items[i]->host;
        if (host && host->host == host && host->guests)
            absorb_guests(job, host);
    }
    refit_around(job, &job->joining);
    refit_around(job, &job->grown);
    job->unsettled.count = 0;
    for (size_t i = 0; i < job->joining.count; i++)
        while (job->joining.items[i]->guests)
            unsettle(job, job->joining.items[i]->guests);
    for (size_t i = 0; i < job->grown.count; i++)
        unsettle_around(job, 1, job->grown.items[i]);
}

static void place_drops(merging *job) {
    for (size_t box = job->tree.leaves; box < 2 * job->tree.leaves; box++) {
        for (size_t i = job->tree.boxes[box].first; i < job->tree.boxes[box].end; i++) {
            drop *self = &job->drops[i];
            *self = (drop){.point = job->tree.order[i], .leaf = (uint32_t)box};
            self->radius = brine_attribute_get(job->radii, 0, self->point);
            brine_point_position(job->merged, self->point, self->center);
            unsettle(job, self);
        }
    }
    for (size_t box = 2 * job->tree.leaves - 1; box > 0; box--)
        refit(job, box);
}

/* `places` has room for every point. */
static brine_geometry *merge(merging *job, uint32_t *places) {
    size_t total = job->source->point_count, count = 0;
    for (uint32_t point = 0; point < total; point++)
        places[point] = point;
    if (!(job->merged = brine_geometry_take(job->source, places, total)))
        return NULL;
    job->radii = brine_geometry_find(job->merged, "radius");
    place_drops(job);
    while (job->unsettled.count)
        run_round(job);
    for (size_t i = 0; i < total; i++)
        if (job->drops[i].is_gone)
            places[job->drops[i].point] = NONE;
    for (size_t point = 0; point < total; point++)
        if (places[point] != NONE)
            places[count++] = places[point];
    return brine_geometry_take(job->merged, places, count);
}

static brine_geometry *make(const void *user, brine_error *error) {
    merging job = *(const merging *)user;
    size_t count = job.source->point_count;
    brine_arena arena = {0};
    brine_geometry *result = NULL;
    uint32_t *places = NULL;
    if (brine_kd_tree_build(&job.tree, job.setup->context, job.source, error) &&
        (job.summaries = brine_arena_allocate(&arena, 2 * job.tree.leaves, sizeof(summary))) &&
        (job.drops = brine_arena_allocate(&arena, count, sizeof(drop))) &&
        (job.unsettled.items = brine_arena_allocate(&arena, count, sizeof(drop *))) &&
        (job.joining.items = brine_arena_allocate(&arena, count, sizeof(drop *))) &&
        (job.grown.items = brine_arena_allocate(&arena, count, sizeof(drop *))) &&
        (places = brine_arena_allocate(&arena, count, sizeof *places)))
        result = merge(&job, places);
    if (!result)
        brine_fail_memory(error);
    brine_geometry_destroy(job.merged);
    brine_kd_tree_release(&job.tree);
    brine_arena_release(&arena);
    return result;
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
