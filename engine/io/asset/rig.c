/* A rig's nodes: making them, and placing them on a cue. */
#include "engine/io/asset/rig.h"

#include "engine/geometry/faces.h"

/* ---- Placing ---- */

static bool plays(const brine_rig *rig, const brine_track *track, brine_cue cue) {
    return !cue.is_still &&
           (cue.clip == BRINE_USUAL_CLIPS ? rig->asset.clips.items[track->clip].is_usual
                                          : track->clip == cue.clip);
}

void brine_rig_values(const brine_rig *rig, size_t object, brine_cue cue, double nudge,
                      size_t first, size_t count, double *values) {
    const brine_rig_node *node = &rig->nodes.items[object];
    memcpy(values, node->values + first, count * sizeof *values);
    for (size_t i = 0; i < node->tracks.count; i++) {
        const brine_track *track = &node->tracks.items[i];
        if (track->value < first || track->value >= first + count || !plays(rig, track, cue))
            continue;
        if (track->curves[3].count)
            brine_quaternion_at(track->curves, cue.time, nudge, values + track->value - first);
        else
            values[track->value - first] = brine_curve_at(track->curves, cue.time, nudge);
    }
}

typedef struct placing {
    const brine_rig *rig;
    size_t object;
    brine_cue cue;
} placing;

static void inherit_scale(const placing *job, double nudge, brine_affine *turn) {
    const brine_pivots *pivots = job->rig->nodes.items[job->object].pivots;
    size_t parent = job->rig->asset.objects.items[job->object].parent;
    double scale[3];
    if (parent == BRINE_NO_OBJECT || pivots->inheritance == BRINE_SCALES_PLAINLY)
        return;
    brine_rig_values(job->rig, parent, job->cue, nudge, BRINE_SCALE, 3, scale);
    for (int k = 0; k < 9 && scale[0] * scale[1] * scale[2] != 0; k++)
        turn->rows[k / 3][k % 3] *=
            (pivots->inheritance == BRINE_SCALES_LAST ? scale[k % 3] : 1) / scale[k / 3];
}

/* A point is scaled about one pivot and offset, turned about another and offset, and then moved. */
static brine_affine pivoted(const placing *job, const double *values, double nudge) {
    const brine_pivots *pivots = job->rig->nodes.items[job->object].pivots;
    const double *scale = values + BRINE_SCALE;
    brine_affine map = brine_affine_turning(values + BRINE_ROTATION, pivots->order);
    map = brine_affine_then(&pivots->before, &map);
    map = brine_affine_then(&map, &pivots->after);
    double arm[3], origin[3];
    for (int c = 0; c < 3; c++)
        arm[c] = pivots->scaling_offset[c] + pivots->scaling_pivot[c] * (1 - scale[c]) -
                 pivots->rotation_pivot[c];
    brine_affine_point(&map, arm, origin);
    inherit_scale(job, nudge, &map);
    for (int row = 0; row < 3; row++) {
        for (int column = 0; column < 3; column++)
            map.rows[row][column] *= scale[column];
        map.rows[row][3] = origin[row] + values[BRINE_TRANSLATION + row] +
                           pivots->rotation_offset[row] + pivots->rotation_pivot[row];
    }
    return map;
}

static bool is_driven(const placing *job) {
    const brine_rig_node *node = &job->rig->nodes.items[job->object];
    for (size_t i = 0; i < node->tracks.count; i++)
        if (node->tracks.items[i].value < BRINE_VISIBILITY &&
            plays(job->rig, &node->tracks.items[i], job->cue))
            return true;
    return false;
}

static brine_affine local_at(const void *user, double nudge) {
    const placing *job = user;
    const brine_rig_node *node = &job->rig->nodes.items[job->object];
    if (node->matrix && !is_driven(job))
        return *node->matrix;
    double values[BRINE_VISIBILITY];
    brine_rig_values(job->rig, job->object, job->cue, nudge, 0, BRINE_VISIBILITY, values);
    return node->pivots ? pivoted(job, values, nudge)
                        : brine_affine_of_parts(values + BRINE_TRANSLATION, values + BRINE_ROTATION,
                                                values + BRINE_SCALE);
}

static bool place(const brine_asset *asset, size_t object, brine_cue cue, brine_placement *local,
                  brine_error *error) {
    placing job = {(const brine_rig *)asset, object, cue};
    double visibility = 1;
    if (asset->objects.items[object].moves)
        brine_differentiate(local_at, &job, local);
    else
        local->map = local_at(&job, 0);
    brine_rig_values(job.rig, object, cue, 0, BRINE_VISIBILITY, 1, &visibility);
    local->is_hidden = visibility < 0.5;
    return true;
}

static bool lens(const brine_asset *asset, size_t object, brine_cue cue, brine_lens *lens,
                 brine_error *error) {
    const brine_rig *rig = (const brine_rig *)asset;
    const brine_rig_camera *camera = rig->nodes.items[object].camera;
    if (camera->zoom == BRINE_ORTHOGRAPHIC)
        return brine_fail(error, "it is orthographic, and only perspective cameras are read");
    double values[BRINE_NODE_VALUES];
    brine_rig_values(rig, object, cue, 0, 0, BRINE_NODE_VALUES, values);
    double zoom = values[BRINE_ZOOM],
           half = tan(zoom * (camera->zoom == BRINE_RADIANS_UP ? 0.5 : BRINE_PI / 360));
    double focal_length = camera->zoom == BRINE_FOCAL_LENGTH
                              ? zoom
                              : camera->film[camera->zoom != BRINE_DEGREES_ACROSS] / 2 / half;
    *lens =
        (brine_lens){camera->film[0] / 2 / focal_length,
                     camera->film[1] / 2 / focal_length,
                     {values[BRINE_SHIFT] / focal_length, values[BRINE_SHIFT + 1] / focal_length},
                     values[BRINE_FOCUS],
                     .target = camera->target,
                     .roll = values[BRINE_ROLL]};
    return true;
}

/* ---- Making ---- */

static void release(brine_asset *asset) {
    brine_rig *rig = (brine_rig *)asset;
    for (size_t i = 0; i < rig->nodes.count; i++) {
        free(rig->nodes.items[i].tracks.items);
        free(rig->nodes.items[i].joints.items);
        free(rig->nodes.items[i].morphs.items);
    }
    for (size_t i = 0; i < rig->meshes.count; i++) {
        brine_geometry_destroy(rig->meshes.items[i]->rest);
        free(rig->meshes.items[i]->weights.items);
        free(rig->meshes.items[i]->offsets.items);
    }
    free(rig->nodes.items);
    free(rig->meshes.items);
}

brine_rig *brine_rig_create(const char *format_name, brine_asset **asset, brine_error *error) {
    static const brine_asset_format format = {place, brine_rig_shape, lens, release};
    return brine_asset_create(sizeof(brine_rig), &format, format_name, asset, error);
}

brine_rig_node *brine_rig_add_node(brine_rig *rig, const char *name, size_t parent,
                                   size_t morph_count, brine_error *error) {
    size_t count = BRINE_NODE_VALUES + morph_count;
    double *values = brine_asset_allocate(&rig->asset, count, sizeof *values, error);
    if (!values ||
        !brine_asset_add(&rig->asset, (brine_object){name, parent, BRINE_GROUP_OBJECT}, error) ||
        !(BRINE_PUSH(rig->nodes, (brine_rig_node){values, count}) || brine_fail_memory(error)))
        return NULL;
    for (int i = BRINE_ROTATION + 3; i <= BRINE_VISIBILITY; i++)
        values[i] = 1;
    return &rig->nodes.items[rig->nodes.count - 1];
}

bool brine_rig_set_matrix(brine_rig *rig, brine_rig_node *node, brine_affine matrix,
                          brine_error *error) {
    return (node->matrix = brine_asset_copy(&rig->asset, &matrix, sizeof matrix, error));
}

bool brine_rig_set_camera(brine_rig *rig, brine_rig_node *node, brine_rig_camera camera,
                          brine_error *error) {
    return (node->camera = brine_asset_copy(&rig->asset, &camera, sizeof camera, error));
}

brine_rig_mesh *brine_rig_add_mesh(brine_rig *rig, brine_error *error) {
    brine_rig_mesh *mesh = brine_asset_allocate(&rig->asset, 1, sizeof *mesh, error);
    return mesh && (BRINE_PUSH(rig->meshes, mesh) || brine_fail_memory(error)) ? mesh : NULL;
}

bool brine_rig_add_offset(brine_rig_mesh *mesh, size_t point, size_t morph, const double offset[3],
                          brine_error *error) {
    brine_influence influence = {(uint32_t)point, (uint32_t)morph};
    for (int c = 0; c < 3; c++)
        influence.amounts[c] = (float)brine_clamp(offset[c], -BRINE_HUGE, BRINE_HUGE);
    return brine_length(offset) == 0 || BRINE_PUSH(mesh->offsets, influence) ||
           brine_fail_memory(error);
}

/* `points` has each of the draft's new number plus 1, or 0 if another stands for it. */
static void renumber(brine_influences *influences, const uint32_t *points) {
    size_t kept = 0;
    for (size_t i = 0; i < influences->count; i++) {
        brine_influence influence = influences->items[i];
        if ((influence.point = points[influence.point])) {
            influence.point--;
            influences->items[kept++] = influence;
        }
    }
    influences->count = kept;
}

/* Stitching keeps the corners in their order, so they tell what became of each point. */
static bool follow_stitches(brine_rig_mesh *mesh, const uint32_t *corners, size_t point_count) {
    uint32_t *points = calloc(point_count + 1, sizeof *points);
    bool *is_taken = calloc(mesh->rest->point_count + 1, sizeof *is_taken), ok = points && is_taken;
    for (size_t i = 0; ok && i < brine_corner_count(mesh->rest); i++) {
        uint32_t point = mesh->rest->elements.corners[i];
        points[corners[i]] = is_taken[point] ? points[corners[i]] : point + 1;
        is_taken[point] = true;
    }
    if (ok) {
        renumber(&mesh->weights, points);
        renumber(&mesh->offsets, points);
    }
    free(points);
    free(is_taken);
    return ok;
}

bool brine_rig_finish_mesh(brine_rig *rig, brine_rig_mesh *mesh, brine_draft *draft, bool ok,
                           brine_vertex_identity identity, brine_error *error) {
    size_t point_count = draft->point_count, size = draft->corners.count * sizeof(uint32_t);
    bool is_renumbered = identity == BRINE_LOOSE && (mesh->weights.count || mesh->offsets.count);
    uint32_t *corners = is_renumbered ? calloc(size + 1, 1) : NULL;
    if (corners && size)
        memcpy(corners, draft->corners.items, size);
    ok = (mesh->rest = brine_draft_finish(draft, ok, identity, error)) &&
         (!is_renumbered || (corners && follow_stitches(mesh, corners, point_count)) ||
          brine_fail_memory(error));
    free(corners);
    if (ok)
        rig->asset.bytes +=
            brine_geometry_bytes(mesh->rest) +
            (mesh->weights.capacity + mesh->offsets.capacity) * sizeof(brine_influence);
    return ok;
}

bool brine_rig_add_clip(brine_rig *rig, const char *name, brine_error *error) {
    brine_clip clip = {brine_arena_text(&rig->asset.arena, name), {INFINITY, -INFINITY}};
    return (clip.name && BRINE_PUSH(rig->asset.clips, clip)) || brine_fail_memory(error);
}

bool brine_rig_make_curve(brine_rig *rig, size_t count, brine_curve *curve, brine_error *error) {
    if ((double)rig->asset.arena.bytes + (double)count * sizeof *curve->keys >
        (double)brine_memory_available() / 2)
        return brine_fail(error, "its keys would not fit in memory");
    *curve =
        (brine_curve){brine_asset_allocate(&rig->asset, count, sizeof *curve->keys, error), count};
    for (size_t i = 0; curve->keys && i < count; i++)
        curve->keys[i].reaches[0] = curve->keys[i].reaches[1] = 1.0F / 3;
    return curve->keys;
}

bool brine_rig_add_track(brine_rig *rig, size_t object, brine_track track, brine_error *error) {
    brine_clip *clip = &rig->asset.clips.items[track.clip = rig->asset.clips.count - 1];
    const brine_curve *curve = track.curves;
    for (size_t i = 0; i < curve->count; i++)
        if (!(fabs(curve->keys[i].time) < 1e9) ||
            (i && curve->keys[i].time < curve->keys[i - 1].time))
            return brine_fail(error, "the clip '%s' has keys whose times are not in order",
                              clip->name);
    if (!curve->count)
        return true;
    clip->times = brine_hull(
        clip->times, (brine_interval){curve->keys->time, curve->keys[curve->count - 1].time});
    return BRINE_PUSH(rig->nodes.items[object].tracks, track) || brine_fail_memory(error);
}

/* ---- Finishing ---- */

static bool changes(const brine_track *track) {
    for (const brine_curve *curve = track->curves; curve < track->curves + 4; curve++)
        for (const brine_curve_key *key = curve->keys;
             curve->count && key < curve->keys + curve->count; key++)
            if (key->value != curve->keys->value || key->slopes[0] != 0 || key->slopes[1] != 0)
                return true;
    return false;
}

static void describe(brine_rig *rig, size_t number) {
    const brine_rig_node *node = &rig->nodes.items[number];
    brine_object *object = &rig->asset.objects.items[number];
    object->kind = node->camera                                     ? BRINE_CAMERA_OBJECT
                   : node->mesh && node->mesh->rest->elements.count ? BRINE_MESH_OBJECT
                                                                    : object->kind;
    object->is_skinned = node->joints.count && node->mesh && node->mesh->weights.count;
    for (size_t i = 0; i < node->tracks.count; i++) {
        size_t value = node->tracks.items[i].value;
        if (changes(&node->tracks.items[i]))
            *(value < BRINE_VISIBILITY    ? &object->moves
              : value == BRINE_VISIBILITY ? &object->blinks
                                          : &object->deforms) = true;
    }
}

/* Blender writes a take "object|action" for every action that fits an object, and names an object's
 * own action after it. */
static bool is_own_take(const char *name) {
    const char *bar = strchr(name, '|');
    return bar && strncmp(name, bar + 1, (size_t)(bar - name)) == 0 &&
           brine_text_starts(brine_text_of(bar + (bar - name) + 1), "Action");
}

/* A mask of what a clip drives in a node: its transform, its morphs, or the rest. It takes that
 * clip's tracks off `next`, as they are in the order of their clips. */
static unsigned driven_in(const brine_rig_node *node, size_t clip, size_t *next) {
    unsigned driven = 0;
    for (; *next < node->tracks.count && node->tracks.items[*next].clip == clip; ++*next) {
        size_t value = node->tracks.items[*next].value;
        driven |= value < BRINE_VISIBILITY ? 1 : value >= BRINE_NODE_VALUES ? 2 : 4;
    }
    return driven;
}

/* Exporters often write one clip for each object. So the first plays, with every later one that
 * drives nothing that those do. Objects' own takes go first. */
static bool choose_usual_clips(brine_rig *rig) {
    struct {
        size_t next;
        unsigned taken, wanted;
    } *nodes = calloc(rig->nodes.count + 1, sizeof *nodes);
    for (size_t turn = 0, count = rig->asset.clips.count; nodes && turn < 2 * count; turn++) {
        size_t clip = turn < count ? turn : turn - count;
        bool is_usual = is_own_take(rig->asset.clips.items[clip].name) == (turn < count);
        for (size_t i = 0; turn == count && i < rig->nodes.count; i++)
            nodes[i].next = 0;
        for (size_t i = 0; i < rig->nodes.count; i++)
            is_usual &=
                !((nodes[i].wanted = driven_in(&rig->nodes.items[i], clip, &nodes[i].next)) &
                  nodes[i].taken);
        for (size_t i = 0; is_usual && i < rig->nodes.count; i++)
            nodes[i].taken |= nodes[i].wanted;
        rig->asset.clips.items[clip].is_usual |= is_usual;
    }
    bool ok = nodes;
    free(nodes);
    return ok;
}

bool brine_rig_finish(brine_rig *rig, brine_error *error) {
    brine_asset *asset = &rig->asset;
    bool *is_carried = calloc(rig->nodes.count + 1, sizeof *is_carried);
    bool ok = (is_carried && choose_usual_clips(rig)) || brine_fail_memory(error);
    for (size_t i = 0; ok && i < rig->nodes.count; i++) {
        describe(rig, i);
        size_t parent = asset->objects.items[i].parent;
        const brine_pivots *pivots = rig->nodes.items[i].pivots;
        if (parent != BRINE_NO_OBJECT && pivots && pivots->inheritance == BRINE_SCALES_NOT)
            asset->objects.items[i].moves |= asset->objects.items[parent].moves;
        is_carried[i] =
            asset->objects.items[i].moves || (parent != BRINE_NO_OBJECT && is_carried[parent]);
    }
    for (size_t i = 0; ok && i < rig->nodes.count; i++) {
        const brine_rig_node *node = &rig->nodes.items[i];
        brine_object *object = &asset->objects.items[i];
        for (size_t k = 0; object->is_skinned && k < node->joints.count; k++)
            object->deforms |= is_carried[i] || is_carried[node->joints.items[k].object];
        object->deforms |= node->camera && node->camera->target != BRINE_NO_OBJECT &&
                           is_carried[node->camera->target];
    }
    free(is_carried);
    return ok;
}
