#include "brine_kernel.h"

#include "engine/eval/frame_file.h"
#include "engine/graph/nodes.h"
#include "engine/io/geometry_file.h"
#include "engine/nodekit/share.h"

typedef struct curve_point {
    double position[3], wavevector[3], phase, amplitude, radius, curve;
} curve_point;

typedef struct curves {
    const char *path;
    brine_rows points;
    int missing;
    bool legacy;
} curves;

static const brine_parameter point_parameters[] = {
    {BRINE_PARAMETER(curve_point, position, BRINE_TRIPLE), .unit = "m", .doc = "Where it is.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(curve_point, wavevector, BRINE_TRIPLE), .unit = "1/m",
     .doc = "Points across the crests, with a length of 2 pi / wavelength.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(curve_point, phase, BRINE_NUMBER), .unit = "radians",
     .doc = "Of the sine wave at the point."},
    {BRINE_PARAMETER(curve_point, amplitude, BRINE_NUMBER), .unit = "m",
     .doc = "Half the height from trough to crest.", .flags = BRINE_REQUIRED,
     .maximum = BRINE_HUGE},
    {BRINE_PARAMETER(curve_point, radius, BRINE_NUMBER), .unit = "m",
     .doc = "How far the ripples reach from the curve.", .flags = BRINE_POSITIVE, .initial = {0.2}},
    {BRINE_PARAMETER(curve_point, curve, BRINE_NUMBER),
     .doc = "Points with the same number are joined in order."},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(curves, path, BRINE_PATH),
     .doc = "A PLY file, a table or a sequence, with x y z kx ky kz phase amplitude radius curve "
            "for each vertex."},
    {BRINE_PARAMETER(curves, points, BRINE_ROWS), .doc = "The same, as tables.",
     .row = {sizeof(curve_point), point_parameters}},
    BRINE_MISSING_PARAMETER(curves),
    BRINE_LEGACY_PARAMETER(curves, "a file's names and units"),
    {0},
};

static bool check(const brine_node *node, brine_error *error) {
    const curves *self = node->parameters;
    return !self->path != !self->points.rows || brine_fail(error, "give either 'path' or 'points'");
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const curves *self = node->parameters;
    traits->animated = self->path && brine_is_sequence(self->path);
    return true;
}

/* Each column of the rows becomes the attribute of its name. */
static brine_geometry *from_rows(brine_rows rows, brine_error *error) {
    brine_geometry *geometry = brine_geometry_create(rows.count);
    for (const brine_parameter *column = point_parameters; geometry && column->name; column++) {
        const brine_attribute *attribute =
            column == point_parameters
                ? geometry->attributes
                : brine_geometry_add(geometry, column->name, BRINE_ATTRIBUTE_DOUBLE,
                                     column->type == BRINE_TRIPLE ? 3 : 1);
        if (!attribute)
            return brine_geometry_abandon(geometry, error);
        for (size_t i = 0; i < rows.count; i++) {
            const char *row = (const char *)((const curve_point *)rows.rows + i);
            for (int c = 0; c < attribute->components; c++)
                brine_attribute_set(attribute, c, i, ((const double *)(row + column->offset))[c]);
        }
    }
    return brine_geometry_keep_if(geometry || brine_fail_memory(error), geometry);
}

static bool join(brine_geometry *geometry, brine_error *error) {
    const brine_attribute *curve = brine_geometry_find(geometry, "curve");
    if (!curve)
        return brine_fail(error, "the vertices need a property 'curve', to say which are joined");
    for (size_t i = 0; i < geometry->point_count; i++)
        if (isnan(brine_attribute_get(curve, 0, i)))
            return brine_fail(error, "point %zu: 'curve' is NaN", i + 1);
    return brine_geometry_join_curves(geometry, curve) || brine_fail_memory(error);
}

static brine_geometry *joined(brine_geometry *geometry, brine_error *error) {
    return brine_geometry_keep_if(geometry && join(geometry, error), geometry);
}

static brine_geometry *make_from_rows(const void *rows, brine_error *error) {
    return joined(from_rows(*(const brine_rows *)rows, error), error);
}

/* A file may write the properties' names in any case. */
static void lower_names(const brine_geometry *points) {
    for (const brine_parameter *column = point_parameters; column->name; column++) {
        for (size_t i = 0; i < points->attribute_count; i++) {
            char *name = points->attributes[i].name;
            if (brine_text_is(brine_text_of(name), column->name) &&
                !brine_geometry_find(points, column->name))
                memcpy(name, column->name, strlen(name) + 1);
        }
    }
}

static brine_geometry *read_file(const void *user, brine_error *error) {
    const brine_geometry_file *source = user;
    const curves *self = source->node->parameters;
    const char *path = source->path;
    if (!path)
        return make_from_rows(&(brine_rows){0}, error);
    brine_geometry *points =
        brine_points_read(&(brine_points_file){path, .unit = 1, .is_legacy = self->legacy}, error);
    if (!points)
        return NULL;
    if (!self->legacy)
        lower_names(points);
    if (!(points = joined(points, error)))
        brine_error_prepend(error, "%s: ", path);
    return points;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const curves *self = setup->node->parameters;
    if (self->path)
        return brine_share_geometry_file(setup, self->path, self->missing, read_file, error);
    return brine_share_geometry(setup, setup->node->key, make_from_rows, &self->points, error);
}

const brine_node_type BRINE_TYPE(curves) = {
    .name = "curves",
    .doc = "Wavefronts for wave_displace: polylines whose points carry a wave.",
    .example = "b.curves { path = 'ripples.####.ply' }",
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(curves), parameters},
    .check = check,
    .infer = infer,
    .build = build,
};
