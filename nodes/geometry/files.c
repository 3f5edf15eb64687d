/* Points and meshes from files. */
#include "brine_kernel.h"

#include "engine/base/error.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/share.h"
#include "engine/io/geometry_file.h"
#include "engine/io/sequence.h"

#include <stdlib.h>

typedef struct file {
    const char *path, *grid, *columns;
    brine_rows positions; /* of double[3] */
    int missing, up;
    bool drop_invalid;
    double unit, velocity_scale;
} file;

/* ---- One frame ---- */

static brine_geometry *keep_if(bool ok, brine_geometry *geometry) {
    if (ok)
        return geometry;
    brine_geometry_destroy(geometry);
    return NULL;
}

/* The first of the attributes that everything relies on which is of no use at this point. */
static const brine_attribute *fault_of(const brine_attribute *const vital[3], size_t point) {
    for (size_t k = 0; k < 3; k++)
        for (int c = 0; vital[k] && c < vital[k]->components; c++)
            if (!(fabs(brine_attribute_get(vital[k], c, point)) <= BRINE_WORLD_LIMIT))
                return vital[k];
    return NULL;
}

static brine_geometry *only_valid(brine_geometry *geometry, const file *self, brine_error *error) {
    const brine_attribute *vital[] = {geometry->attributes,
                                      brine_geometry_find(geometry, "velocity"),
                                      brine_geometry_find(geometry, "radius")};
    size_t first = 0, count = 0;
    while (first < geometry->point_count && !fault_of(vital, first))
        first++;
    if (first == geometry->point_count)
        return geometry;
    if (!self->drop_invalid)
        return keep_if(
            brine_fail(error,
                       "point %zu has a %s that is NaN, infinite or huge (drop_invalid = true "
                       "leaves such points out)",
                       first + 1, fault_of(vital, first)->name),
            geometry);
    uint32_t *valid = calloc(geometry->point_count, sizeof *valid);
    for (size_t i = 0; valid && i < geometry->point_count; i++)
        if (!fault_of(vital, i))
            valid[count++] = (uint32_t)i;
    brine_geometry *result = valid ? brine_geometry_take(geometry, valid, count) : NULL;
    bool ok = (result && brine_geometry_keep_elements(result, geometry, valid)) ||
              brine_fail_memory(error);
    free(valid);
    brine_geometry_destroy(geometry);
    return keep_if(ok, result);
}

static brine_geometry *finish(brine_geometry *geometry, const brine_geometry_file *source,
                              brine_error *error) {
    const file *self = source->node->parameters;
    if (!geometry)
        return NULL;
    if (!(geometry = only_valid(geometry, self, error))) {
        brine_error_prepend(error, "%s: ", source->path);
        return NULL;
    }
    const brine_attribute *velocity = brine_geometry_find_sized(geometry, "velocity", 3);
    for (int c = 0; velocity && self->velocity_scale != 1 && c < 3; c++)
        for (size_t i = 0; i < geometry->point_count; i++)
            brine_attribute_set(velocity, c, i,
                                self->velocity_scale * brine_attribute_get(velocity, c, i));
    brine_affine space = brine_affine_from_file(self->up, self->unit);
    return keep_if((!self->up && self->unit == 1) || brine_geometry_transform(geometry, &space) ||
                       brine_fail_memory(error),
                   geometry);
}

static brine_geometry *from_rows(brine_rows rows, brine_error *error) {
    brine_geometry *points = brine_geometry_create(rows.count);
    for (size_t i = 0; points && i < 3 * rows.count; i++)
        points->position[i % 3][i / 3] = ((const double *)rows.rows)[i];
    return keep_if(points || brine_fail_memory(error), points);
}

static brine_geometry *read_points(const void *user, brine_error *error) {
    const brine_geometry_file *source = user;
    const file *self = source->node->parameters;
    brine_geometry *points =
        source->path ? brine_points_read(
                           &(brine_points_file){source->path, self->grid, self->columns}, error)
                     : from_rows(self->positions, error);
    if (points && !(brine_geometry_set_elements(points, BRINE_NO_ELEMENTS, 0, 0) &&
                    brine_geometry_store_ids(points)))
        return keep_if(brine_fail_memory(error), points);
    return finish(points, source, error);
}

static brine_geometry *read_mesh(const void *user, brine_error *error) {
    const brine_geometry_file *source = user;
    return source->path ? finish(brine_mesh_read(source->path, error), source, error)
                        : from_rows((brine_rows){0}, error);
}

/* ---- Between frames ---- */

typedef struct motion {
    const brine_geometry *frame;
    const brine_geometry *neighbour; /* that its velocity comes from; NULL if it has its own */
    double interval;                 /* seconds to the neighbour */
} motion;

static bool add_velocity(brine_geometry *result, const motion *motion) {
    const brine_attribute *velocity =
        brine_geometry_add(result, "velocity", BRINE_ATTRIBUTE_FLOAT, 3);
    for (int c = 0; velocity && c < 3; c++)
        for (size_t i = 0; i < result->point_count; i++)
            brine_attribute_set(velocity, c, i,
                                (motion->neighbour->position[c][i] - result->position[c][i]) /
                                    motion->interval);
    return velocity;
}

static brine_geometry *make_moving(const void *user, brine_error *error) {
    const motion *motion = user;
    brine_geometry *result = brine_geometry_derive(motion->frame);
    return keep_if((result && add_velocity(result, motion)) || brine_fail_memory(error), result);
}

static const brine_geometry *moved(const brine_setup *setup, const motion *motion,
                                   brine_error *error) {
    if (!motion->neighbour)
        return brine_share_aged(setup, motion->frame, error);
    brine_key key = brine_key_add(motion->frame->key, &motion->neighbour->key, sizeof key);
    brine_geometry *moving = brine_share_geometry(
        setup, brine_key_add(key, &motion->interval, sizeof(double)), make_moving, motion, error);
    if (!moving)
        return NULL;
    moving->age = motion->frame->age;
    return brine_share_aged(setup, moving, error);
}

static const brine_geometry *build_points(const brine_setup *setup, brine_error *error) {
    const file *self = setup->node->parameters;
    if (!self->path)
        return brine_share_geometry(setup, setup->node->key, read_points,
                                    &(brine_geometry_file){setup->node}, error);
    motion motion = {
        brine_share_geometry_file(setup, self->path, self->missing, read_points, error)};
    return motion.frame ? moved(setup, &motion, error) : NULL;
}

/* A mesh without a velocity takes it from the frame on the time's side, or failing that the other.
 */
static const brine_geometry *build_mesh(const brine_setup *setup, brine_error *error) {
    const file *self = setup->node->parameters;
    motion motion = {brine_share_geometry_file(setup, self->path, self->missing, read_mesh, error)};
    if (!motion.frame)
        return NULL;
    bool needs_velocity =
        motion.frame->ages && !brine_geometry_find_sized(motion.frame, "velocity", 3);
    for (int side = 0; needs_velocity && side < 2 && !motion.neighbour; side++) {
        brine_setup other = *setup;
        motion.interval = ((motion.frame->age >= 0) == !side ? 1 : -1) / setup->fps;
        other.time += motion.interval - motion.frame->age;
        const brine_geometry *mesh =
            brine_share_geometry_file(&other, self->path, BRINE_MISSING_EMPTY, read_mesh, error);
        if (!mesh)
            return NULL;
        motion.neighbour = brine_geometry_has_same_faces(motion.frame, mesh) ? mesh : NULL;
    }
    return moved(setup, &motion, error);
}

/* ---- The descriptors ---- */

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const file *self = node->parameters;
    traits->animated = self->path && brine_is_sequence(self->path);
    return true;
}

static bool check_points(const brine_node *node, brine_error *error) {
    const file *self = node->parameters;
    return !self->path != !self->positions.rows ||
           brine_fail(error, "give either 'path' or 'positions'");
}

/* clang-format off */
#define SHARED_PARAMETERS \
    BRINE_SPACE_PARAMETERS(file), \
    {BRINE_PARAMETER(file, velocity_scale, BRINE_NUMBER), \
     .doc = "Multiplies its velocities, to make them per second.", .initial = {1}}, \
    {BRINE_PARAMETER(file, drop_invalid, BRINE_BOOLEAN), \
     .doc = "Leave out points whose position, velocity or radius is NaN, and do not fail."}, \
    BRINE_MISSING_PARAMETER(file)
/* clang-format on */

static const brine_parameter points_parameters[] = {
    {BRINE_PARAMETER(file, path, BRINE_PATH),
     .doc = "OpenVDB points, PLY, classic .geo or .bgeo, legacy VTK, or a table; #### stands for "
            "the frame."},
    {BRINE_PARAMETER(file, positions, BRINE_ROWS),
     .doc = "In place of a file, like { { 0, 1, 0 }, { 2, 1, 0 } }.",
     .row = {3 * sizeof(double), brine_position_row}},
    {BRINE_PARAMETER(file, grid, BRINE_TEXT),
     .doc = "The name or number of the points, if an OpenVDB file has several."},
    {BRINE_PARAMETER(file, columns, BRINE_TEXT),
     .doc = "For a table that has no header, like \"x y z vx vy vz\".", .flags = BRINE_WORDS},
    SHARED_PARAMETERS,
    {0},
};

const brine_node_type BRINE_TYPE(points) = {
    .name = "points",
    .doc = "Particles from a file or a sequence. Between frames they move by their velocity.",
    .example = "b.points { path = 'spray.####.bgeo' }",
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(file), points_parameters},
    .check = check_points,
    .infer = infer,
    .build = build_points,
};

static const brine_parameter mesh_parameters[] = {
    {BRINE_PARAMETER(file, path, BRINE_PATH),
     .doc = "OBJ, PLY, STL, glTF, or another format that Assimp reads; #### stands for the frame.",
     .flags = BRINE_REQUIRED},
    SHARED_PARAMETERS,
    {0},
};

const brine_node_type BRINE_TYPE(mesh) = {
    .name = "mesh",
    .doc = "A mesh from a file or a sequence. Frames that have the same faces give it a velocity.",
    .example = "b.mesh { path = 'hull.obj' }",
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(file), mesh_parameters},
    .infer = infer,
    .build = build_mesh,
};
