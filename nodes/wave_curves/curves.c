#include "brine_kernel.h"

#include "engine/base/error.h"
#include "engine/base/map.h"
#include "engine/io/geometry_file.h"
#include "engine/io/sequence.h"

typedef struct curve_point {
    double position[3], wavevector[3], phase, amplitude, radius, curve;
} curve_point;

typedef struct curves {
    const char *path;
    brine_rows points;
    int missing;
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
     .doc = "A PLY file or sequence, with x y z kx ky kz phase amplitude radius curve for each "
            "vertex."},
    {BRINE_PARAMETER(curves, points, BRINE_ROWS), .doc = "The same, as tables.",
     .row = {sizeof(curve_point), point_parameters}},
    BRINE_MISSING_PARAMETER(curves),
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
        if (!attribute) {
            brine_geometry_destroy(geometry);
            geometry = NULL;
            break;
        }
        for (size_t i = 0; i < rows.count; i++) {
            const char *row = (const char *)((const curve_point *)rows.rows + i);
            for (int c = 0; c < attribute->components; c++)
                brine_attribute_set(attribute, c, i, ((const double *)(row + column->offset))[c]);
        }
    }
    if (!geometry)
        brine_fail_memory(error);
    return geometry;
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

typedef struct source {
    const char *path; /* if NULL, the rows are used */
    brine_rows rows;
} source;

static void destroy(void *geometry) {
    brine_geometry_destroy(geometry);
}

static brine_resource load(const void *user, brine_error *error) {
    const source *source = user;
    brine_geometry *geometry =
        source->path ? brine_ply_read(source->path, error) : from_rows(source->rows, error);
    if (geometry && join(geometry, error))
        return (brine_resource){geometry, brine_geometry_bytes(geometry), destroy};
    if (geometry && source->path)
        brine_error_prepend(error, "%s: ", source->path);
    brine_geometry_destroy(geometry);
    return (brine_resource){0};
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const curves *self = setup->node->parameters;
    brine_frame_file file = {.exists = false};
    brine_key key = brine_key_add_text(setup->node->parameters_key, "curves");
    if (self->path &&
        !brine_sequence_locate(setup, self->path, (brine_missing)self->missing, &file, error))
        return NULL;
    if (file.exists && !brine_key_add_file(&key, file.path.text, error))
        return NULL;
    source source = {file.exists ? file.path.text : NULL, self->points};
    const brine_geometry *shared = brine_setup_share(setup, key, load, &source, error);
    brine_geometry *view = shared ? brine_setup_allocate(setup, sizeof *view, error) : NULL;
    if (!view)
        return NULL;
    *view = *shared;
    view->key = key;
    view->age = file.age;
    view->ages = file.ages && setup->node->traits.animated;
    return view;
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
