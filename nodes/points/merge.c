#include "brine_kernel.h"

#include "engine/geometry/combine.h"
#include "engine/nodekit/share.h"

typedef struct parts {
    const brine_geometry **all;
    size_t count;
} parts;

/* Ids are interleaved, so they stay distinct, and stay the same however many points the others
 * have. */
static brine_geometry *make(const void *user, brine_error *error) {
    const parts *parts = user;
    brine_geometry *result = brine_geometry_concatenate(parts->all, parts->count, error);
    const brine_attribute *ids =
        result ? brine_geometry_add(result, "id", BRINE_ATTRIBUTE_INTEGER, 1) : NULL;
    if (result && !ids)
        return brine_geometry_abandon(result, error);
    for (size_t p = 0, point = 0; ids && p < parts->count; p++) {
        const brine_attribute *own = brine_geometry_find_sized(parts->all[p], "id", 1);
        for (size_t i = 0; i < parts->all[p]->point_count; i++)
            brine_attribute_set(
                ids, 0, point++,
                (double)(((uint64_t)brine_point_id(parts->all[p], own, i) * parts->count + p) &
                         BRINE_ID_MASK));
    }
    return result;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_node *node = setup->node;
    parts parts = {brine_setup_allocate(setup, node->input_count * sizeof(brine_geometry *), error),
                   node->input_count};
    brine_key key = node->key;
    for (size_t i = 0; parts.all && i < parts.count; i++) {
        if (!(parts.all[i] = brine_setup_geometry(setup, node->inputs[i], error)))
            return NULL;
        key = brine_key_add(key, &parts.all[i]->key, sizeof key);
    }
    return parts.all ? brine_share_geometry(setup, key, make, &parts, error) : NULL;
}

static const brine_input inputs[] = {
    {"inputs", BRINE_GEOMETRY, "Points, curves or meshes.", BRINE_REPEATS},
    {0},
};

const brine_node_type BRINE_TYPE(merge) = {
    .name = "merge",
    .doc = "Joins geometry. An attribute that one input lacks is 0 there. Of n inputs, the k-th "
           "from 0 has its "
           "ids changed to n * id + k, modulo 2^53.",
    .example = "b.merge { b.scatter { b.sphere {} }, b.scatter { b.box { center = 2 } } }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .build = build,
};
