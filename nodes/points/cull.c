/* Removing points. */
#include "brine_kernel.h"

#include "brine_base.h"
#include "engine/nodekit/stream.h"

enum {
    INPUT,
    WHERE,
    INSIDE,
    OUTSIDE,
    FRACTION,
    MIN_NEIGHBOURS,
    MAX_NEIGHBOURS,
    INPUT_COUNT
};

enum {
    COUNTED = 1 /* a node's `output`, once its input has the neighbours */
};

typedef struct cull {
    double distance;
    bool conserve_volume;
    int seed;
} cull;

/* The chance that the point stays. */
static double share_kept(const brine_chunk *chunk, const brine_attribute *neighbours, size_t i) {
    if (brine_chunk_value(chunk, WHERE, i, 0) > 0 || brine_chunk_value(chunk, INSIDE, i, 0) < 0 ||
        brine_chunk_value(chunk, OUTSIDE, i, 0) > 0)
        return 0;
    double share = 1 - brine_clamp(brine_chunk_value(chunk, FRACTION, i, 0), 0, 1);
    if (!neighbours)
        return share;
    double count = brine_attribute_get(neighbours, 0, i),
           most = brine_chunk_value(chunk, MAX_NEIGHBOURS, i, 0);
    return count < brine_chunk_value(chunk, MIN_NEIGHBOURS, i, 0)
               ? 0
               : share * brine_min((most + 1) / (count + 1), 1);
}

static bool apply(brine_chunk *chunk, brine_error *error) {
    const cull *self = chunk->stage->node->parameters;
    brine_geometry *points = chunk->points;
    if (self->conserve_volume && !brine_geometry_require(points, "radius", 1, error))
        return brine_error_append(error, "; set_attribute can give them one");
    if (!brine_chunk_sample(chunk, points->position, error))
        return false;
    const brine_attribute *ids = brine_geometry_find(points, "id");
    const brine_attribute *neighbours =
        isnan(self->distance) ? NULL : brine_geometry_find(points, "neighbours");
    uint32_t kept[BRINE_CHUNK];
    size_t count = 0;
    for (size_t i = 0; i < points->point_count; i++) {
        kept[count] = (uint32_t)i;
        count += brine_random_share(~(uint64_t)(uint32_t)self->seed,
                                    (uint64_t)brine_point_id(points, ids, i)) <
                 share_kept(chunk, neighbours, i);
    }
    brine_geometry *result = brine_geometry_take(points, kept, count);
    if (!result)
        return brine_fail_memory(error);
    const brine_attribute *radii =
        self->conserve_volume ? brine_geometry_find(result, "radius") : NULL;
    for (size_t i = 0; radii && i < count; i++)
        brine_attribute_set(radii, 0, i,
                            brine_attribute_get(radii, 0, i) /
                                cbrt(share_kept(chunk, neighbours, kept[i])));
    brine_geometry_destroy(points);
    chunk->points = result;
    return true;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    bool counts = !brine_is_absent(node, MIN_NEIGHBOURS) || !brine_is_absent(node, MAX_NEIGHBOURS);
    if (counts != !isnan(((const cull *)node->parameters)->distance))
        return brine_fail(error, "'distance' goes with 'min_neighbours' or 'max_neighbours'");
    return node->inputs[WHERE]->traits.role != BRINE_SURFACE ||
           brine_fail(error, "'where' is a surface: give it as 'inside' or 'outside'");
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    double distance = ((const cull *)node->parameters)->distance;
    if (isnan(distance) || node->output == COUNTED)
        return node;
    const brine_node *inputs[INPUT_COUNT];
    memcpy(inputs, node->inputs, sizeof inputs);
    inputs[INPUT] = BRINE_MAKE(builder, "count_neighbours", {.node = inputs[INPUT]},
                               {.type = BRINE_VALUE_NUMBER, .number = distance});
    brine_node model = *node;
    model.inputs = inputs;
    model.output = COUNTED;
    return brine_make_like(builder, &model);
}

static const brine_input inputs[] = {
    {"input", BRINE_GEOMETRY,
     "Points, curves or a mesh. Faces and curves go with any of their points."},
    {"where", BRINE_FLOAT, "Removes those where this is above 0.", BRINE_DEFAULTED, 0},
    {"inside", BRINE_FLOAT, "Removes those inside this surface.", BRINE_DEFAULTED, 1},
    {"outside", BRINE_FLOAT, "Removes those outside this one, such as a frustum.", BRINE_DEFAULTED,
     -1},
    {"fraction", BRINE_FLOAT,
     "Removes this share, chosen by id, so the same ones go in every frame.",
     BRINE_DEFAULTED | BRINE_ZERO_TO_ONE, 0},
    {"min_neighbours", BRINE_FLOAT, "Removes strays, which have fewer within 'distance'.",
     BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, 0},
    {"max_neighbours", BRINE_FLOAT, "Thins crowds, by id, to about this many.",
     BRINE_DEFAULTED | BRINE_NOT_NEGATIVE, BRINE_HUGE},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(cull, distance, BRINE_NUMBER), .unit = "m",
     .doc = "Within which points are neighbours.", .flags = BRINE_OPEN | BRINE_POSITIVE},
    {BRINE_PARAMETER(cull, conserve_volume, BRINE_BOOLEAN),
     .doc =
         "Grow those that are left, to stand for those that 'fraction' and 'max_neighbours' took."},
    {BRINE_PARAMETER(cull, seed, BRINE_INTEGER), .doc = "Picks the points."},
    {0},
};

const brine_node_type BRINE_TYPE(cull) = {
    .name = "cull",
    .doc = "Removes points.",
    .example = "b.scatter { b.sphere {} }:cull { inside = b.plane {}, fraction = 0.5, "
               "conserve_volume = true }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .parameters = {sizeof(cull), parameters},
    .variant = &(const brine_operation){.removes = true, .apply = apply},
    .infer = infer,
    .expand = expand,
    .build = brine_build_stream,
};
