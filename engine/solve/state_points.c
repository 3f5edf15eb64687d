#include "engine/solve/state.h"

#include "engine/geometry/geometry.h"

enum {
    IDS = 1, /* among a geometry's attributes */
    FIRST_COLUMNS
};

static brine_geometry *create_points(const brine_state *state, size_t count) {
    brine_geometry *points = brine_geometry_create(count);
    bool ok = points && brine_geometry_add(points, "id", BRINE_ATTRIBUTE_INTEGER, 1);
    for (size_t a = 0; ok && a < state->attribute_count; a++)
        ok = brine_geometry_add(points, state->attributes[a].name, BRINE_ATTRIBUTE_FLOAT,
                                (int)state->attributes[a].components);
    if (ok && points->attribute_count == FIRST_COLUMNS + state->attribute_count)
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
    brine_geometry *points = create_points(state, count);
    for (size_t tile = first, at = 0; points && tile < end; at += buckets[tile++].count)
        copy_particles(points, at, state, tile, 0, buckets[tile].count);
    return points;
}

brine_geometry *brine_bucket_points(const brine_state *state, size_t tile, size_t first,
                                    size_t count) {
    brine_geometry *points = create_points(state, count);
    if (points)
        copy_particles(points, 0, state, tile, first, count);
    return points;
}
