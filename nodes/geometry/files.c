/* Points and meshes from files. */
#include "brine_kernel.h"

#include "engine/base/map.h"
#include "engine/eval/frame_file.h"
#include "engine/geometry/combine.h"
#include "engine/geometry/faces.h"
#include "engine/graph/builder.h"
#include "engine/graph/written.h"
#include "engine/io/asset/import.h"
#include "engine/io/geometry_file.h"
#include "engine/nodekit/playback.h"
#include "engine/nodekit/share.h"
#include "engine/nodekit/share_file.h"

#include <stdlib.h>

typedef struct file {
    BRINE_PLAYBACK_MEMBERS;
    const char *grid, *columns;
    brine_rows positions; /* of double[3] */
    int missing;
    bool drop_invalid, weld, shading;
    double velocity_scale;
} file;

static bool is_played(const brine_node *node, bool (*is_asset)(const char *path)) {
    const char *path = ((const file *)node->parameters)->path;
    return path && !brine_is_sequence(path) && is_asset(path);
}

/* ---- One frame ---- */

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
        return brine_geometry_keep_if(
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
    return brine_geometry_keep_if(ok, result);
}

static bool is_same_space(brine_mesh_space a, brine_mesh_space b) {
    return a.unit == b.unit && a.up == b.up && a.front == b.front && a.left_handed == b.left_handed;
}

static brine_geometry *finish(brine_geometry *geometry, const brine_node *node, const char *path,
                              brine_error *error) {
    const file *self = node->parameters;
    if (!geometry)
        return NULL;
    if (!(geometry = only_valid(geometry, self, error))) {
        brine_error_prepend(error, "%s: ", path);
        return NULL;
    }
    const brine_attribute *velocity = brine_geometry_find_sized(geometry, "velocity", 3);
    for (int c = 0; velocity && self->velocity_scale != 1 && c < 3; c++)
        for (size_t i = 0; i < geometry->point_count; i++)
            brine_attribute_set(velocity, c, i,
                                self->velocity_scale * brine_attribute_get(velocity, c, i));
    brine_mesh_space space = brine_playback_space(node->parameters);
    brine_affine to_world;
    return brine_geometry_keep_if(
        is_same_space(space, (brine_mesh_space){1}) ||
            (brine_mesh_space_to_world(&space, &to_world, error) &&
             (brine_geometry_transform(geometry, &to_world) || brine_fail_memory(error))),
        geometry);
}

static brine_geometry *from_rows(brine_rows rows, brine_error *error) {
    brine_geometry *points = brine_geometry_create(rows.count);
    for (size_t i = 0; points && i < 3 * rows.count; i++)
        points->position[i % 3][i / 3] = ((const double *)rows.rows)[i];
    return brine_geometry_keep_if(points || brine_fail_memory(error), points);
}

static brine_geometry *finish_points(brine_geometry *points, const brine_node *node,
                                     const char *path, brine_error *error) {
    if (points && !(brine_geometry_set_elements(points, BRINE_NO_ELEMENTS, 0, 0) &&
                    brine_geometry_store_ids(points)))
        return brine_geometry_abandon(points, error);
    return finish(points, node, path, error);
}

static brine_geometry *read_points(const void *user, brine_error *error) {
    const brine_geometry_file *source = user;
    const file *self = source->node->parameters;
    brine_geometry *points =
        source->path
            ? brine_points_read(&(brine_points_file){source->path, self->grid, self->columns,
                                                     self->unit, self->legacy},
                                error)
            : from_rows(self->positions, error);
    return finish_points(points, source->node, source->path, error);
}

static brine_geometry *finish_mesh(brine_geometry *mesh, const brine_node *node, const char *path,
                                   brine_error *error) {
    static const char *const shading[] = {"color", "normal", "crease"};
    const file *self = node->parameters;
    if (!self->shading)
        for (size_t i = 0; i < BRINE_COUNT_OF(shading); i++)
            brine_geometry_remove(mesh, shading[i]);
    if (mesh->elements.count && self->weld) {
        brine_geometry *apart = mesh;
        if (!(mesh = brine_geometry_weld(apart)))
            brine_fail_memory(error);
        brine_geometry_destroy(apart);
    }
    return finish(mesh, node, path, error);
}

static void destroy_mesh(void *mesh) {
    brine_geometry_destroy(mesh);
}

static brine_resource load_mesh(brine_mesh_file *source, const void *node, brine_error *error) {
    brine_geometry *mesh = brine_mesh_import(source, &(brine_mesh_space){0}, error);
    mesh = mesh ? finish_mesh(mesh, node, source->path, error) : NULL;
    return (brine_resource){mesh, mesh ? brine_geometry_bytes(mesh) : 0, destroy_mesh};
}

static brine_geometry *share_mesh(const brine_setup *setup, brine_file_order order,
                                  brine_error *error) {
    const brine_geometry *shared = brine_share_file(setup, &order, error);
    brine_geometry *view = shared ? brine_setup_allocate(setup, sizeof *view, error) : NULL;
    if (view) {
        *view = *shared;
        view->key = order.key;
    }
    return view;
}

static brine_geometry *make_nothing(const void *user, brine_error *error) {
    return from_rows((brine_rows){0}, error);
}

static const brine_geometry *mesh_frame(const brine_setup *setup, int missing, brine_error *error) {
    const brine_node *node = setup->node;
    const file *self = node->parameters;
    brine_frame_file frame = {.exists = false};
    if (!brine_sequence_locate(setup, self->path, (brine_missing)missing, &frame, error))
        return NULL;
    brine_mesh_file source = {frame.path.text, .keeps_srgb = self->legacy,
                              .may_lack_end = node->written && node->written->format == 1};
    brine_key key = brine_key_add(node->key, &source.may_lack_end, sizeof source.may_lack_end);
    brine_geometry *mesh =
        frame.exists ? share_mesh(setup, (brine_file_order){source, load_mesh, node, key}, error)
                     : brine_share_geometry(setup, key, make_nothing, NULL, error);
    if (mesh) {
        mesh->age = frame.age;
        mesh->ages = frame.ages && node->traits.animated;
    }
    return mesh;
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
    return brine_geometry_keep_if(
        (result && add_velocity(result, motion)) || brine_fail_memory(error), result);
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
    if (is_played(setup->node, brine_is_cache_asset))
        return brine_playback_build(setup, BRINE_POINTS_OBJECT, finish_points, error);
    if (!self->path)
        return brine_share_geometry(setup, setup->node->key, read_points,
                                    &(brine_geometry_file){setup->node}, error);
    motion motion = {
        brine_share_geometry_file(setup, self->path, self->missing, read_points, error)};
    return motion.frame ? moved(setup, &motion, error) : NULL;
}

static brine_geometry *make_joined(const void *user, brine_error *error) {
    const brine_geometry *const *pair = user;
    brine_geometry *result = brine_geometry_join_like(pair[0], pair[1]);
    return brine_geometry_keep_if(result || brine_fail_memory(error), result);
}

/* The mesh, with the model's points if the two differ only in which corners they join. */
static const brine_geometry *joined_like(const brine_setup *setup, const brine_geometry *mesh,
                                         const brine_geometry *model, brine_error *error) {
    size_t count = mesh->elements.count;
    if (!count || count != model->elements.count || brine_geometry_has_same_faces(mesh, model) ||
        memcmp(mesh->elements.starts, model->elements.starts, (count + 1) * sizeof(size_t)) != 0)
        return mesh;
    brine_key key = brine_key_add(brine_key_add_text(mesh->key, "joined"), &model->key, sizeof key);
    brine_geometry *result = brine_share_geometry(setup, key, make_joined,
                                                  (const brine_geometry *[]){mesh, model}, error);
    if (result) {
        result->age = mesh->age;
        result->ages = mesh->ages;
    }
    return result;
}

/* Sets the neighbour if it has the frame's faces. In a file without vertex numbers, parts that meet
 * on one frame can be taken for one; the other frame then tells them apart. */
static bool pair_up(const brine_setup *setup, motion *motion, const brine_geometry *other,
                    brine_error *error) {
    const brine_geometry *frame = motion->frame;
    if (!(other = joined_like(setup, other, frame, error)) ||
        !(frame = joined_like(setup, frame, other, error)))
        return false;
    if (brine_geometry_has_same_faces(frame, other))
        *motion = (struct motion){frame, other, motion->interval};
    return true;
}

/* A mesh without a velocity takes it from the frame on the time's side, or failing that the other.
 */
static const brine_geometry *build_mesh(const brine_setup *setup, brine_error *error) {
    const file *self = setup->node->parameters;
    if (is_played(setup->node, brine_is_asset))
        return brine_playback_build(setup, BRINE_MESH_OBJECT, finish_mesh, error);
    motion motion = {mesh_frame(setup, self->missing, error)};
    if (!motion.frame)
        return NULL;
    bool needs_velocity =
        motion.frame->ages && !brine_geometry_find_sized(motion.frame, "velocity", 3);
    for (int side = 0; needs_velocity && side < 2 && !motion.neighbour; side++) {
        brine_setup other = *setup;
        motion.interval = brine_interval_to_neighbour(setup, motion.frame, side);
        other.time += motion.interval - motion.frame->age;
        const brine_geometry *mesh = mesh_frame(&other, BRINE_MISSING_EMPTY, error);
        if (!mesh || !pair_up(setup, &motion, mesh, error))
            return NULL;
    }
    return moved(setup, &motion, error);
}

/* ---- The descriptors ---- */

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const file *self = node->parameters;
    traits->animated =
        brine_playback_is_animated(node) || (self->path && brine_is_sequence(self->path));
    return true;
}

static const brine_node *expand_points(brine_builder *builder, const brine_node *node) {
    return is_played(node, brine_is_cache_asset)
               ? brine_playback_expand(builder, node, BRINE_POINTS_OBJECT)
               : node;
}

static const brine_node *expand_mesh(brine_builder *builder, const brine_node *node) {
    return brine_is_asset(((const file *)node->parameters)->path)
               ? brine_playback_expand(builder, node, BRINE_MESH_OBJECT)
               : node;
}

static bool check_mesh(const brine_node *node, brine_error *error) {
    return is_played(node, brine_is_asset) || brine_check_unplayed(node->parameters, error);
}

static bool check_points(const brine_node *node, brine_error *error) {
    const file *self = node->parameters;
    if (!self->path == !self->positions.rows)
        return brine_fail(error, "give either 'path' or 'positions'");
    return is_played(node, brine_is_cache_asset) || brine_check_unplayed(node->parameters, error);
}

/* clang-format off */
#define SHARED_PARAMETERS \
    {BRINE_PARAMETER(file, velocity_scale, BRINE_NUMBER), \
     .doc = "Multiplies its velocities, to make them per second.", .initial = {1}}, \
    {BRINE_PARAMETER(file, drop_invalid, BRINE_BOOLEAN), \
     .doc = "Leave out points whose position, velocity or radius is NaN, and do not fail."}, \
    BRINE_MISSING_PARAMETER(file)
/* clang-format on */

static const brine_parameter points_parameters[] = {
    {BRINE_PARAMETER(file, path, BRINE_PATH),
     .doc = "Alembic or USD; or else OpenVDB points, PLY, classic .geo or .bgeo, legacy VTK or a "
            "table, where #### stands for the frame."},
    {BRINE_PARAMETER(file, positions, BRINE_ROWS),
     .doc = "In place of a file, like { { 0, 1, 0 }, { 2, 1, 0 } }.",
     .row = {3 * sizeof(double), brine_position_row}},
    {BRINE_PARAMETER(file, grid, BRINE_TEXT),
     .doc = "The name or number of the points, if an OpenVDB file has several."},
    {BRINE_PARAMETER(file, columns, BRINE_TEXT),
     .doc = "For a table that has no header, like \"x y z vx vy vz\".", .flags = BRINE_WORDS},
    BRINE_FILE_SPACE_PARAMETERS(file),
    SHARED_PARAMETERS,
    BRINE_LEGACY_PARAMETER(file, "a table"),
    BRINE_PLAYBACK_PARAMETERS(file),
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
    .expand = expand_points,
    .build = build_points,
};

static const brine_parameter mesh_parameters[] = {
    {BRINE_PARAMETER(file, path, BRINE_PATH),
     .doc = "glTF, FBX, Alembic, USD, OBJ, PLY, STL, OFF, or a format that Assimp reads; #### "
            "stands for the frame.",
     .flags = BRINE_REQUIRED},
    BRINE_FILE_SPACE_PARAMETERS(file),
    SHARED_PARAMETERS,
    BRINE_FILE_AXES_PARAMETERS(file),
    {BRINE_PARAMETER(file, shading, BRINE_BOOLEAN),
     .doc = "Read its colours and normals. Without them it is faceted, in its material's colour.",
     .flags = BRINE_REVERTS, .initial = {1}},
    {BRINE_PARAMETER(file, weld, BRINE_BOOLEAN),
     .doc = "Join all vertices that are at one position, as across seams, and drop its normals.",
     .flags = BRINE_REVERTS},
    BRINE_LEGACY_PARAMETER(file, "sRGB colours as if they were linear,"),
    BRINE_PLAYBACK_PARAMETERS(file),
    {BRINE_PARAMETER(file, still, BRINE_BOOLEAN),
     .doc = "As it was modelled, with no animation, skins or morphs, and nothing hidden.",
     .flags = BRINE_REVERTS},
    {0},
};

const brine_node_type BRINE_TYPE(mesh) = {
    .name = "mesh",
    .doc = "A mesh from a file or a sequence. It plays any animation that the file has, with its "
           "velocity.",
    .example = "b.mesh { path = 'hull.obj' }",
    .traits = {BRINE_GEOMETRY},
    .parameters = {sizeof(file), mesh_parameters},
    .check = check_mesh,
    .infer = infer,
    .expand = expand_mesh,
    .build = build_mesh,
};
