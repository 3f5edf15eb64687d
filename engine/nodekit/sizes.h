/* What the nodes that turn points into fields share. */
#pragma once

#include "engine/spatial/neighbours.h"

/* clang-format off */
#define BRINE_POINTS_AND_RADIUS \
    {"points", BRINE_GEOMETRY, "The particles.", BRINE_UNSAMPLED}, \
    {"radius", BRINE_FLOAT, \
     "Of each, in metres. If absent, their attribute; or else 0.9 of their spacing, which may " \
     "change from frame to frame.", BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_ABOVE_ZERO, -BRINE_HUGE}

#define BRINE_ATTRIBUTES_PARAMETER(record) \
    {BRINE_PARAMETER(record, attributes, BRINE_TEXT), \
     .doc = "Those that become channels, besides velocity, like { \"foam\", \"spin:vec3\" }.", \
     .flags = BRINE_WORDS}
/* clang-format on */

/* The points, with a field as an attribute. */
const brine_node *brine_make_with_attribute(brine_builder *builder, const brine_node *points,
                                            const char *name, const brine_node *value);
/* The same for BRINE_POINTS_AND_RADIUS, from this input on. What it gives always has a valid
 * radius. */
const brine_node *brine_make_sized_points(brine_builder *builder, const brine_node *node,
                                          size_t input);

/* For `channel`: the attribute's average over the points within `scale` radii, or `least` metres.
 * NULL unless it is the velocity or among `attributes`. */
const brine_node *brine_make_point_channel(brine_builder *builder, const brine_node *points,
                                           const char *name, const char *attributes, double scale,
                                           double least);

/* Of one component of an attribute; all 0 if there are no points. */
typedef struct brine_summary {
    double least, mean, most;
} brine_summary;

brine_summary brine_summarise(const brine_geometry *points, const brine_attribute *attribute,
                              int component);

static inline brine_summary brine_radii_of(const brine_geometry *points) {
    return brine_summarise(points, brine_geometry_find(points, "radius"), 0);
}

/* An attribute's components in the index's order. They last as long as the snapshot. */
const float *const *brine_sorted_prepare(const brine_setup *setup, const brine_geometry *points,
                                         const brine_neighbours *index,
                                         const brine_attribute *attribute, brine_error *error);

/* Whether there may be a point within `reach` of the box. */
bool brine_any_point_near(const brine_neighbours *index, const brine_box *box, double reach);
