#include "engine/nodekit/playback.h"

#include "engine/eval/snapshot.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "engine/graph/written.h"
#include "engine/io/asset/formats.h"
#include "engine/io/sequence.h"
#include "engine/nodekit/pose.h"
#include "engine/nodekit/share.h"
#include "engine/nodekit/share_file.h"

enum {
    MOST_RIGID_PARTS = 48, /* any more are taken with those that deform */
    RIGIDITY_TESTS = 23    /* a motion is tried at this many times */
};

const char *const brine_up_names[] = {BRINE_AXIS_NAMES, NULL};
const char *const brine_front_names[] = {"usual", BRINE_AXIS_NAMES, NULL};

brine_mesh_space brine_playback_space(const brine_playback *self) {
    return (brine_mesh_space){self->unit, self->up, self->front, self->left_handed};
}

bool brine_check_unplayed(const brine_playback *self, brine_error *error) {
    const char *given = self->object        ? "object"
                        : self->clip        ? "clip"
                        : self->loop        ? "loop"
                        : self->speed != 1  ? "speed"
                        : self->offset != 0 ? "offset"
                        : self->by_frame    ? "by_frame"
                                            : NULL;
    return !given ||
           brine_fail(error, "'%s' is for one file that holds an animation, such as Alembic or USD",
                      given);
}

/* ---- Casting: what a node takes from its asset ---- */

typedef struct brine_casting {
    brine_selection selection;
    size_t clip;
    brine_interval times;
    bool plays;
    int *parts;                 /* by place in the selection: the `output` that has it */
    BRINE_ARRAY(size_t) movers; /* of the rigid parts */
} casting;

static void destroy_casting(void *data) {
    casting *self = data;
    brine_selection_release(&self->selection);
    free(self->parts);
    free(self->movers.items);
    free(self);
}

static bool place_alone(const brine_asset *asset, brine_cue cue, size_t object,
                        brine_placement *placement, brine_error *error) {
    brine_posing posing = {asset, cue};
    const brine_placement *placed =
        brine_posing_start(&posing, error) ? brine_posing_place(&posing, object, error) : NULL;
    if (placed)
        *placement = *placed;
    brine_posing_release(&posing);
    return placed;
}

/* From where an object is at the start of the clip, to where it is on a cue. */
static bool motion_of(const brine_asset *asset, const casting *cast, size_t object, brine_cue cue,
                      brine_placement *motion, brine_error *error) {
    brine_placement first, now;
    brine_affine back;
    if (!place_alone(asset, (brine_cue){cast->clip, cast->times.low}, object, &first, error) ||
        !place_alone(asset, cue, object, &now, error))
        return false;
    if (!brine_affine_invert(&first.map, &back))
        return brine_fail(error, "its scale is 0");
    *motion =
        (brine_placement){brine_affine_then(&back, &now.map), brine_affine_then(&back, &now.rate)};
    return true;
}

static bool keeps_its_size(const brine_asset *asset, const casting *cast, size_t object) {
    for (int i = 1; i <= RIGIDITY_TESTS; i++) {
        brine_placement motion = {0};
        brine_cue cue = {cast->clip, cast->times.low +
                                         (cast->times.high - cast->times.low) * i / RIGIDITY_TESTS};
        if (!motion_of(asset, cast, object, cue, &motion, NULL))
            return false;
        for (int k = 0; k < 9; k++)
            if (!(fabs(brine_dot(motion.map.rows[k / 3], motion.map.rows[k % 3]) -
                       (k / 3 == k % 3)) < 1e-3))
                return false;
    }
    return true;
}

/* `known` has each mover's part, or 0 if it has not been tried. */
static int part_of(const brine_asset *asset, casting *cast, size_t object, int *known, int *tries) {
    bool changes = asset->objects.items[object].deforms;
    for (size_t next = object; next != BRINE_NO_OBJECT; next = asset->objects.items[next].parent)
        changes |= asset->objects.items[next].blinks;
    size_t mover = brine_object_mover(asset, object);
    if (changes || mover == BRINE_NO_OBJECT || asset->objects.items[object].is_skinned)
        return changes ? BRINE_CHANGING_PART : BRINE_FIXED_PART;
    if (!known[mover])
        known[mover] = ++*tries <= MOST_RIGID_PARTS && keeps_its_size(asset, cast, mover) &&
                               BRINE_PUSH(cast->movers, mover)
                           ? BRINE_RIGID_PARTS + 2 * ((int)cast->movers.count - 1)
                           : BRINE_CHANGING_PART;
    return known[mover];
}

static bool find_parts(const brine_asset *asset, casting *cast, brine_error *error) {
    int *known = calloc(asset->objects.count + 1, sizeof *known), tries = 0;
    bool ok =
        (cast->parts = calloc(cast->selection.objects.count + 1, sizeof *cast->parts)) && known;
    for (size_t i = 0; ok && i < cast->selection.objects.count; i++)
        cast->parts[i] = part_of(asset, cast, cast->selection.objects.items[i], known, &tries);
    free(known);
    return ok || brine_fail_memory(error);
}

typedef struct audition {
    const brine_asset *asset;
    const brine_playback *playback;
    unsigned kinds;
} audition;

/* b.points takes the points of curves and meshes if there are no others. */
static bool select_objects(const audition *job, brine_selection *selection, brine_error *error) {
    bool ok = brine_asset_select(job->asset, job->playback->object, job->kinds, selection, error);
    if (ok || job->kinds != BRINE_POINTS_OBJECT)
        return ok;
    brine_selection_release(selection);
    return brine_asset_select(job->asset, job->playback->object,
                              BRINE_POINTS_OBJECT | BRINE_CURVES_OBJECT | BRINE_MESH_OBJECT,
                              selection, error);
}

static brine_resource load_casting(const void *user, brine_error *error) {
    const audition *job = user;
    casting *cast = calloc(1, sizeof *cast);
    if (!cast) {
        brine_fail_memory(error);
        return (brine_resource){0};
    }
    bool ok = select_objects(job, &cast->selection, error) &&
              (job->playback->still ||
               brine_asset_clip(job->asset, job->playback->clip, &cast->clip, &cast->times, error));
    cast->plays = !job->playback->still && cast->times.low <= cast->times.high &&
                  (cast->selection.moves || cast->selection.changes);
    if (ok &&
        (!cast->plays || job->kinds != BRINE_MESH_OBJECT || find_parts(job->asset, cast, error)))
        return (brine_resource){cast, job->asset->objects.count * sizeof(size_t), destroy_casting};
    brine_error_prepend(error, "%s: ", job->playback->path);
    destroy_casting(cast);
    return (brine_resource){0};
}

/* ---- Compiling ---- */

bool brine_playback_is_animated(const brine_node *node) {
    return node->output % 2;
}

/* The axes go together: an author who gives `up` is not given the file's front. */
static const brine_node *with_space(brine_builder *builder, const brine_node *node,
                                    brine_mesh_space own) {
    const brine_playback *self = node->parameters;
    bool has_up = brine_is_given(node, "up");
    brine_value values[4];
    size_t count = 0;
    if (!brine_is_given(node, "unit") && own.unit != self->unit)
        values[count++] = (brine_value)BRINE_NAMED_NUMBER("unit", own.unit);
    if (!has_up && own.up != self->up)
        values[count++] = (brine_value){"up", BRINE_VALUE_TEXT, .text = brine_up_names[own.up]};
    if (!has_up && !brine_is_given(node, "front") && own.front != self->front)
        values[count++] =
            (brine_value){"front", BRINE_VALUE_TEXT, .text = brine_front_names[own.front]};
    if (!has_up && !brine_is_given(node, "left_handed") && own.left_handed != self->left_handed)
        values[count++] = (brine_value)BRINE_NAMED_BOOLEAN("left_handed", true);
    return count ? brine_make_completed(builder, node, values, count) : node;
}

/* The casting is the caller's, or NULL if it failed. A sequence has none, and the space of its
 * first frame. */
static casting *look_ahead(brine_builder *builder, const brine_node *node, unsigned kinds,
                           brine_mesh_space *space) {
    const brine_playback *self = node->parameters;
    brine_cache *cache = builder->nodes.context->cache;
    brine_path path = brine_path_of("%s", self->path);
    long first = 0;
    bool is_sequence = brine_is_sequence(self->path);
    if (is_sequence && !(brine_sequence_next(self->path, LONG_MIN, 1, &first) &&
                         brine_sequence_path(self->path, first, &path, NULL)))
        return NULL;
    brine_file_order order = brine_asset_order(path.text, self->legacy);
    brine_key place;
    brine_error ignored;
    audition job = {brine_borrow_file(cache, &order, &place, &ignored), self, kinds};
    if (!job.asset)
        return NULL;
    *space = job.asset->space;
    casting *cast = is_sequence ? NULL : load_casting(&job, &ignored).data;
    brine_cache_release(cache, place);
    return cast;
}

static const brine_node *with_output(brine_builder *builder, const brine_node *node, int output) {
    brine_node model = *node;
    model.output = output;
    return brine_make_like(builder, &model);
}

const brine_node *brine_playback_expand(brine_builder *builder, const brine_node *node,
                                        unsigned kinds) {
    const brine_playback *self = node->parameters;
    if (node->output || !node->written ||
        (self->still && brine_is_given(node, "unit") && brine_is_given(node, "up")))
        return node;
    brine_mesh_space space = brine_playback_space(self);
    casting *cast = look_ahead(builder, node, kinds, &space);
    const brine_node *result = with_space(builder, node, space);
    if (result == node && cast && cast->plays)
        result = with_output(builder, node, BRINE_PLAYED);
    if (cast)
        destroy_casting(cast);
    return result;
}

static const brine_node *field_of_part(brine_builder *builder, const brine_node *field,
                                       const brine_node *mesh, int part) {
    brine_node model = *field;
    model.inputs = (const brine_node *[]){with_output(builder, mesh, part)};
    const brine_node *made = *model.inputs ? brine_make_like(builder, &model) : NULL;
    return part < BRINE_RIGID_PARTS ? made
                                    : BRINE_MAKE(builder, "follow", {.node = made},
                                                 {.node = with_output(builder, mesh, part + 1)});
}

const brine_node *brine_make_by_parts(brine_builder *builder, const brine_node *field) {
    const brine_node *mesh = field->inputs[0];
    while (brine_keeps_size(mesh))
        mesh = mesh->inputs[0];
    casting *cast = strcmp(mesh->type->name, "mesh") == 0 && mesh->output == BRINE_PLAYED
                        ? look_ahead(builder, mesh, BRINE_MESH_OBJECT, &(brine_mesh_space){0})
                        : NULL;
    if (!cast)
        return field;
    brine_value parts[MOST_RIGID_PARTS + 2];
    bool is_made[BRINE_RIGID_PARTS + 2 * MOST_RIGID_PARTS] = {false},
                                         has_parts = cast->movers.count;
    size_t count = 0;
    for (size_t i = 0; has_parts && mesh == field->inputs[0] && i < cast->selection.objects.count;
         i++) {
        if (!is_made[cast->parts[i]])
            parts[count++] =
                (brine_value){.node = field_of_part(builder, field, mesh, cast->parts[i])};
        is_made[cast->parts[i]] = true;
    }
    destroy_casting(cast);
    return !has_parts   ? field
           : !count     ? brine_make_moved_after(builder, field)
           : count == 1 ? parts->node
                        : brine_make(builder, "union", parts, count);
}

/* ---- At a time ---- */

/* Frame N is the file's time N / fps, and frame 1 is the world's time 0. */
static void set_cue(const brine_setup *setup, brine_take *take) {
    const brine_playback *self = setup->node->parameters;
    const brine_tempo *tempo = brine_setup_tempo(setup);
    brine_interval times = take->casting->times;
    take->cue = self->still ? brine_still_cue(take->asset)
                            : (brine_cue){take->casting->clip, isfinite(times.low) ? times.low : 0};
    if (!brine_playback_is_animated(setup->node) || !take->casting->plays)
        return;
    double frame =
        self->by_frame ? brine_time_frame(tempo, setup->time) : setup->time * tempo->fps + 1;
    double played = self->speed * ((frame - self->offset) / tempo->fps - times.low),
           length = times.high - times.low;
    if (self->speed < 0)
        played += length;
    if (self->loop && length > 0)
        played -= length * floor((played + brine_time_slack(times.low + played)) / length);
    take->cue.time = times.low + played;
    take->speed = self->speed * (self->by_frame ? brine_frame_rate(tempo, frame) / tempo->fps : 1);
}

bool brine_take_at(const brine_setup *setup, unsigned kinds, brine_take *take, brine_error *error) {
    const brine_playback *self = setup->node->parameters;
    brine_file_order order = brine_asset_order(self->path, self->legacy);
    *take = (brine_take){brine_share_file(setup, &order, error), .speed = 1};
    brine_key key = brine_key_add_text(
        brine_key_add_text(brine_key_add(order.key, &kinds, sizeof kinds), self->object),
        self->clip);
    if (!take->asset || !(take->casting = brine_setup_share(
                              setup, brine_key_add(key, &self->still, sizeof self->still),
                              load_casting, &(audition){take->asset, self, kinds}, error)))
        return false;
    set_cue(setup, take);
    take->key = brine_key_add(brine_key_join(order.key, setup->node->key),
                              (const double[]){take->cue.time, take->speed}, 2 * sizeof(double));
    return true;
}

const brine_selection *brine_take_selection(const brine_take *take) {
    return &take->casting->selection;
}

typedef struct performance {
    const brine_node *node;
    brine_take take;
    brine_geometry_finisher *finish;
} performance;

/* One that jumps is given no velocity, so that a collider works one out as it does for a sequence.
 */
static brine_geometry *make_shape(const void *user, brine_error *error) {
    const performance *job = user;
    const casting *cast = job->take.casting;
    const char *path = ((const brine_playback *)job->node->parameters)->path;
    brine_posing posing = {job->take.asset, job->take.cue, cast->selection.shown};
    BRINE_ARRAY(size_t) objects = {0};
    bool ok = brine_posing_start(&posing, error);
    for (size_t i = 0; ok && i < cast->selection.objects.count; i++)
        if (job->node->output <= BRINE_PLAYED ||
            (cast->parts && cast->parts[i] == job->node->output))
            ok = BRINE_PUSH(objects, cast->selection.objects.items[i]) || brine_fail_memory(error);
    bool is_animated = brine_playback_is_animated(job->node);
    brine_geometry *shape = ok ? brine_posing_gather(&posing, objects.items, objects.count,
                                                     job->take.speed, is_animated, error)
                               : NULL;
    brine_posing_release(&posing);
    free(objects.items);
    if (!shape) {
        brine_error_prepend(error, "%s: ", path);
        return NULL;
    }
    bool jumps = shape->ages;
    if (jumps || (!is_animated && job->node->output))
        brine_geometry_remove(shape, "velocity");
    if ((shape = job->finish(shape, job->node, path, error)))
        shape->ages = jumps;
    return shape;
}

static bool add_vector(brine_geometry *point, const char *name, const double vector[3]) {
    const brine_attribute *attribute = brine_geometry_add(point, name, BRINE_ATTRIBUTE_DOUBLE, 3);
    if (attribute)
        brine_attribute_set_vector(attribute, 0, vector);
    return attribute;
}

/* Its spin is half the sum of each axis crossed with its rate. */
static brine_geometry *make_motion(const void *user, brine_error *error) {
    const performance *job = user;
    const casting *cast = job->take.casting;
    size_t part = (size_t)(job->node->output - BRINE_RIGID_PARTS) / 2;
    brine_mesh_space space = brine_playback_space(job->node->parameters);
    brine_placement motion;
    brine_affine to_world, to_file;
    if (!(part < cast->movers.count ||
          brine_fail(error, "its file has changed: load the graph again")) ||
        !motion_of(job->take.asset, cast, cast->movers.items[part], job->take.cue, &motion,
                   error) ||
        !brine_mesh_space_to_world(&space, &to_world, error) ||
        !brine_affine_invert(&to_world, &to_file))
        return NULL;
    double columns[2][4][3], spin[3] = {0};
    for (int is_rate = 0; is_rate < 2; is_rate++) {
        brine_affine map = brine_affine_then(&to_file, is_rate ? &motion.rate : &motion.map);
        map = brine_affine_then(&map, &to_world);
        for (int k = 0; k < 12; k++)
            columns[is_rate][k / 3][k % 3] =
                map.rows[k % 3][k / 3] * (is_rate ? job->take.speed : 1);
    }
    brine_geometry *point = brine_geometry_create(1);
    bool ok = point;
    for (int axis = 0; ok && axis < 3; axis++) {
        double across[3];
        brine_cross(columns[0][axis], columns[1][axis], across);
        for (int c = 0; c < 3; c++)
            spin[c] += across[c] / 2;
        point->position[axis][0] = columns[0][3][axis];
        ok = add_vector(point, (const char *[]){"axis_x", "axis_y", "axis_z"}[axis],
                        columns[0][axis]);
    }
    return ok && add_vector(point, "velocity", columns[1][3]) && add_vector(point, "spin", spin)
               ? point
               : brine_geometry_abandon(point, error);
}

const brine_geometry *brine_playback_build(const brine_setup *setup, unsigned kinds,
                                           brine_geometry_finisher *finish, brine_error *error) {
    performance job = {setup->node, .finish = finish};
    bool is_motion = job.node->output > BRINE_RIGID_PARTS && job.node->output % 2;
    brine_geometry *shape =
        brine_take_at(setup, kinds, &job.take, error)
            ? brine_share_geometry(setup, job.take.key, is_motion ? make_motion : make_shape, &job,
                                   error)
            : NULL;
    if (!shape || !shape->ages)
        return shape;
    brine_setup on_frame = *setup;
    on_frame.time =
        brine_setup_frame_time(setup, round(brine_setup_time_frame(setup, setup->time)));
    if (!brine_take_at(&on_frame, kinds, &job.take, error) ||
        !(shape = brine_share_geometry(setup, job.take.key, make_shape, &job, error)))
        return NULL;
    shape->age = setup->time - on_frame.time;
    return brine_share_aged(setup, shape, error);
}
