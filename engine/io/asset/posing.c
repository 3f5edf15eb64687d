/* Placing an asset's objects in the world, and gathering their shapes. */
#include "engine/io/asset/formats.h"

#include "engine/geometry/combine.h"
#include "engine/geometry/faces.h"

#define NUDGE 1e-5       /* seconds */
#define IDS_APART 0x1p40 /* those of successive objects */

/* ---- Transforms ---- */

brine_placement brine_placement_then(const brine_placement *first, const brine_placement *second) {
    brine_placement result = {brine_affine_then(&first->map, &second->map),
                              brine_affine_then(&first->map, &second->rate)};
    brine_affine carried = brine_affine_then(&first->rate, &second->map);
    for (int k = 0; k < 12; k++)
        result.rate.rows[k / 4][k % 4] +=
            carried.rows[k / 4][k % 4] - (k % 4 == 3 ? second->map.rows[k / 4][3] : 0);
    return result;
}

void brine_differentiate(brine_motion *motion, const void *user, brine_placement *placement) {
    brine_affine before = motion(user, -NUDGE), after = motion(user, NUDGE);
    placement->map = motion(user, 0);
    for (int k = 0; k < 12; k++)
        placement->rate.rows[k / 4][k % 4] =
            (after.rows[k / 4][k % 4] - before.rows[k / 4][k % 4]) / (2 * NUDGE);
}

bool brine_posing_start(brine_posing *posing, brine_error *error) {
    size_t count = posing->asset->objects.count + 1;
    posing->placements = calloc(count, sizeof *posing->placements);
    posing->is_placed = calloc(count, sizeof *posing->is_placed);
    return (posing->placements && posing->is_placed) || brine_fail_memory(error);
}

void brine_posing_release(brine_posing *posing) {
    free(posing->placements);
    free(posing->is_placed);
}

/* Its parent has been placed. */
static bool place_one(brine_posing *posing, size_t object, brine_error *error) {
    const brine_asset *asset = posing->asset;
    size_t parent = asset->objects.items[object].parent;
    brine_placement local = {brine_affine_scaling(1)}, *placed = &posing->placements[object];
    if (!asset->format->place(asset, object, posing->cue, &local, error))
        return brine_error_prepend(error, "%s: ", brine_object_path(asset, object).text);
    bool has_parent = parent != BRINE_NO_OBJECT;
    bool is_shown = posing->cue.is_still || (posing->shown && posing->shown[object]);
    *placed = has_parent && !local.is_absolute
                  ? brine_placement_then(&local, &posing->placements[parent])
                  : local;
    placed->is_hidden =
        (local.is_hidden && !is_shown) || (has_parent && posing->placements[parent].is_hidden);
    return posing->is_placed[object] = true;
}

const brine_placement *brine_posing_place(brine_posing *posing, size_t object, brine_error *error) {
    BRINE_ARRAY(size_t) unplaced = {0};
    bool ok = true;
    for (size_t next = object; ok && next != BRINE_NO_OBJECT && !posing->is_placed[next];
         next = posing->asset->objects.items[next].parent)
        ok = BRINE_PUSH(unplaced, next) || brine_fail_memory(error);
    while (ok && unplaced.count)
        ok = place_one(posing, unplaced.items[--unplaced.count], error);
    free(unplaced.items);
    return ok ? &posing->placements[object] : NULL;
}

/* ---- Shapes ---- */

static const brine_attribute *own_velocity(brine_geometry *shape) {
    return brine_geometry_find_sized(shape, "velocity", 3)
               ? brine_geometry_own(shape, "velocity")
               : brine_geometry_add(shape, "velocity", BRINE_ATTRIBUTE_FLOAT, 3);
}

static bool move_shape(brine_geometry *shape, const brine_placement *placement, double speed,
                       bool has_velocity) {
    if (!has_velocity && !brine_geometry_find_sized(shape, "velocity", 3))
        return brine_geometry_transform(shape, &placement->map);
    double(*added)[3] = calloc(shape->point_count + 1, sizeof *added), position[3];
    for (size_t i = 0; added && i < shape->point_count; i++) {
        brine_point_position(shape, i, position);
        brine_affine_point(&placement->rate, position, added[i]);
    }
    const brine_attribute *velocity =
        added && brine_geometry_transform(shape, &placement->map) ? own_velocity(shape) : NULL;
    for (int c = 0; velocity && c < 3; c++)
        for (size_t i = 0; i < shape->point_count; i++)
            brine_attribute_set(velocity, c, i,
                                speed * (brine_attribute_get(velocity, c, i) + added[i][c]));
    free(added);
    return velocity;
}

/* Each object's points keep their ids whichever others are visible, and share none with those. */
static bool set_ids_apart(brine_geometry *shape, size_t number) {
    const brine_attribute *ids =
        brine_geometry_store_ids(shape) ? brine_geometry_own(shape, "id") : NULL;
    for (size_t i = 0; ids && i < shape->point_count; i++)
        brine_attribute_set(ids, 0, i,
                            brine_attribute_get(ids, 0, i) + IDS_APART * (double)(number % 8192));
    return ids;
}

typedef struct gathering {
    brine_posing *posing;
    double speed;
    bool has_velocity;
    BRINE_ARRAY(brine_geometry *) shapes;
    bool jumps;
    double bytes; /* about what they will take as one */
} gathering;

static bool add_shape(gathering *job, size_t object, size_t number, brine_error *error) {
    const brine_asset *asset = job->posing->asset;
    const brine_object *own = &asset->objects.items[object];
    const brine_placement *placement = brine_posing_place(job->posing, object, error);
    if (!placement || placement->is_hidden)
        return placement;
    brine_geometry *shape = asset->format->shape(job->posing, object, error);
    if (!shape)
        return brine_error_prepend(error, "%s: ", brine_object_path(asset, object).text);
    if (!BRINE_PUSH(job->shapes, shape))
        return brine_geometry_abandon(shape, error);
    job->jumps |= shape->ages;
    job->bytes += 100 * (double)shape->point_count + 24 * (double)brine_corner_count(shape);
    if (job->bytes > (double)brine_memory_available())
        return brine_fail(error,
                          "its objects and their copies would not fit in memory as one mesh");
    const brine_placement in_place = {brine_affine_scaling(1)};
    return (move_shape(shape, own->is_skinned && !job->posing->cue.is_still ? &in_place : placement,
                       job->speed, job->has_velocity) &&
            (own->kind == BRINE_MESH_OBJECT || set_ids_apart(shape, number))) ||
           brine_fail_memory(error);
}

brine_geometry *brine_posing_gather(brine_posing *posing, const size_t *objects, size_t count,
                                    double speed, bool has_velocity, brine_error *error) {
    gathering job = {posing, speed, has_velocity};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = add_shape(&job, objects[i], i, error);
    brine_geometry *all =
        ok ? brine_geometry_concatenate((const brine_geometry *const *)job.shapes.items,
                                        job.shapes.count, error)
           : NULL;
    for (size_t i = 0; i < job.shapes.count; i++)
        brine_geometry_destroy(job.shapes.items[i]);
    free(job.shapes.items);
    if (all)
        all->ages = job.jumps;
    return all && has_velocity && !own_velocity(all) ? brine_geometry_abandon(all, error) : all;
}
