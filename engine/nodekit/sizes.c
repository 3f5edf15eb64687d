#include "engine/nodekit/sizes.h"

#include "engine/base/map.h"
#include "engine/geometry/names.h"

#include <stdlib.h>

const brine_node *brine_make_with_attribute(brine_builder *builder, const brine_node *points,
                                            const char *name, const brine_node *value) {
    return BRINE_MAKE(builder, "set_attribute", {.node = points}, {.node = value},
                      {.type = BRINE_VALUE_TEXT, .text = name});
}

const brine_node *brine_make_sized_points(brine_builder *builder, const brine_node *node,
                                          size_t input) {
    const brine_node *points = node->inputs[input], *radius = node->inputs[input + 1];
    if (!brine_is_absent(node, input + 1))
        points = brine_make_with_attribute(builder, points, "radius", radius);
    return BRINE_MAKE(builder, "sized_points", {.node = points});
}

const brine_node *brine_make_point_channel(brine_builder *builder, const brine_node *points,
                                           const char *name, const char *attributes, double scale,
                                           double least) {
    brine_typed_name found = {.components = 3};
    if (strcmp(name, "velocity") != 0 && !brine_find_name(attributes, name, &found))
        return NULL;
    return BRINE_MAKE(builder, "point_channel", {.node = points},
                      {.type = BRINE_VALUE_TEXT, .text = name},
                      {.type = BRINE_VALUE_NUMBER, .number = found.components},
                      {.type = BRINE_VALUE_NUMBER, .number = scale},
                      {.type = BRINE_VALUE_NUMBER, .number = least});
}

brine_summary brine_summarise(const brine_geometry *points, const brine_attribute *attribute,
                              int component) {
    brine_summary summary = {INFINITY, 0, -INFINITY};
    if (!points->point_count)
        return (brine_summary){0};
    for (size_t i = 0; i < points->point_count; i++) {
        double value = brine_attribute_get(attribute, component, i);
        summary = (brine_summary){brine_min(summary.least, value), summary.mean + value,
                                  brine_max(summary.most, value)};
    }
    summary.mean /= (double)points->point_count;
    return summary;
}

typedef struct sorting {
    const brine_neighbours *index;
    const brine_attribute *attribute;
} sorting;

static void destroy(void *data) {
    float **arrays = data;
    free(arrays[0]);
    free(arrays);
}

static brine_resource load(const void *user, brine_error *error) {
    const sorting *job = user;
    size_t components = (size_t)job->attribute->components;
    float **arrays = calloc(3, sizeof *arrays);
    if (!arrays || !brine_neighbours_allocate(job->index, arrays, components)) {
        free(arrays);
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    for (int c = 0; c < job->attribute->components; c++)
        brine_neighbours_sort(job->index, job->attribute, c, arrays[c]);
    return (brine_resource){arrays, components * job->index->count * sizeof(float), destroy};
}

const float *const *brine_sorted_prepare(const brine_setup *setup, const brine_geometry *points,
                                         const brine_neighbours *index,
                                         const brine_attribute *attribute, brine_error *error) {
    brine_key key = brine_key_add_text(brine_key_add_text(points->key, "sorted"), attribute->name);
    return brine_setup_share(setup, brine_key_add(key, &index->cell_size, sizeof(double)), load,
                             &(sorting){index, attribute}, error);
}

static bool stop(void *user, const brine_candidates *run) {
    return false;
}

bool brine_any_point_near(const brine_neighbours *index, const brine_box *box, double reach) {
    brine_box around = *box;
    for (int axis = 0; axis < 3; axis++) {
        around.low[axis] = brine_max(box->low[axis], index->bounds.low[axis] - reach);
        around.high[axis] = brine_min(box->high[axis], index->bounds.high[axis] + reach);
    }
    if (!index->count || brine_box_is_empty(&around))
        return false;
    double center[3], radius = brine_box_center(&around, center);
    return !brine_neighbours_visit(index, center, (radius + reach) * (1 + 1e-6), stop, NULL);
}
