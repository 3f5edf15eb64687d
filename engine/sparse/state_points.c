/* Converting a solver's particles to geometry, and back. */
#include "engine/sparse/state.h"

#include "engine/geometry/geometry.h"

enum {
    IDS = 1, /* among a geometry's attributes */
    FIRST_COLUMNS
};

brine_geometry *brine_points_create(const brine_particle_attribute *attributes,
                                    size_t attribute_count, size_t count) {
    brine_geometry *points = brine_geometry_create(count);
    bool ok = points && brine_geometry_add(points, "id", BRINE_ATTRIBUTE_INTEGER, 1);
    for (size_t a = 0; ok && a < attribute_count; a++)
        ok = brine_geometry_add(points, attributes[a].name, BRINE_ATTRIBUTE_FLOAT,
                                (int)attributes[a].components);
    if (ok && points->attribute_count == FIRST_COLUMNS + attribute_count)
        return points;
    brine_geometry_destroy(points);
    return NULL;
}

static void copy_particles(brine_geometry *points, size_t at, const brine_state *state, size_t tile,
                           size_t first, size_t count) {
    const brine_bucket *bucket = &state->particles.buckets[tile];
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < count; i++)
            points->position[axis][at + i] = brine_state_coordinate(
                state, tile, axis, brine_column(bucket, (size_t)axis)[first + i]);
    int64_t *ids = points->attributes[IDS].values[0];
    for (size_t i = 0; i < count; i++)
        ids[at + i] = (int64_t)brine_particle_id(bucket, first + i);
    for (size_t a = 0; count && a < state->attribute_count; a++)
        for (size_t c = 0; c < state->attributes[a].components; c++)
            memcpy((float *)points->attributes[FIRST_COLUMNS + a].values[c] + at,
                   brine_column(bucket, state->attributes[a].column + c) + first,
                   count * sizeof(float));
}

brine_geometry *brine_state_points(const brine_state *state, size_t first, size_t end) {
    const brine_bucket *buckets = state->particles.buckets;
    size_t count = 0;
    for (size_t tile = first; tile < end; tile++)
        count += buckets[tile].count;
    brine_geometry *points = brine_points_create(state->attributes, state->attribute_count, count);
    for (size_t tile = first, at = 0; points && tile < end; at += buckets[tile++].count)
        copy_particles(points, at, state, tile, 0, buckets[tile].count);
    return points;
}

brine_geometry *brine_bucket_points(const brine_state *state, size_t tile, size_t first,
                                    size_t count) {
    brine_geometry *points = brine_points_create(state->attributes, state->attribute_count, count);
    if (points)
        copy_particles(points, 0, state, tile, first, count);
    return points;
}

/* ---- From points ---- */

static brine_coordinate place_of(const brine_state *state, const brine_geometry *points, size_t i,
                                 float local[3]) {
    int32_t place[3];
    for (int axis = 0; axis < 3; axis++) {
        double at = points->position[axis][i] / state->voxel;
        place[axis] = (int32_t)floor(at / 8);
        local[axis] = (float)brine_min(at - 8.0 * place[axis], 8 - 0x1p-21);
    }
    return (brine_coordinate){place[0], place[1], place[2]};
}

static bool add_tiles(brine_state *state, const brine_geometry *points, brine_error *error) {
    brine_place_set wanted = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < points->point_count; i++) {
        for (int axis = 0; ok && axis < 3; axis++)
            ok = fabs(points->position[axis][i]) < BRINE_VOXEL_LIMIT * state->voxel / 2 ||
                 brine_fail(error, "a point is %g m from the origin, which is too far for its size",
                            fabs(points->position[axis][i]));
        ok = ok && (brine_place_set_add(&wanted, place_of(state, points, i, (float[3]){0})) ||
                    brine_fail_memory(error));
    }
    ok = ok && brine_state_retile(state, &wanted.places, error);
    brine_place_set_release(&wanted);
    return ok;
}

bool brine_state_take_points(brine_state *state, const brine_geometry *points, brine_error *error) {
    const brine_attribute *ids = brine_geometry_find_sized(points, "id", 1);
    const brine_attribute *sources[BRINE_MAX_ATTRIBUTES] = {0};
    for (size_t a = 0; a < state->attribute_count; a++)
        sources[a] = brine_geometry_find_sized(points, state->attributes[a].name,
                                               (int)state->attributes[a].components);
    if (!add_tiles(state, points, error))
        return false;
    for (size_t i = 0; i < points->point_count; i++) {
        float local[3];
        brine_bucket *bucket =
            &state->particles
                 .buckets[brine_tiles_find(&state->tiles, place_of(state, points, i, local))];
        if (!brine_bucket_add(&state->particles, bucket, local,
                              (uint64_t)brine_point_id(points, ids, i)))
            return brine_fail_memory(error);
        for (size_t a = 0; a < state->attribute_count; a++)
            for (int c = 0; sources[a] && c < sources[a]->components; c++)
                brine_column(bucket, state->attributes[a].column + (size_t)c)[bucket->count - 1] =
                    (float)brine_attribute_get(sources[a], c, i);
    }
    return true;
}
