/* A solver's arrays and buckets, and how they follow a change of tiles. Every array has room for
 * all the tiles, and holds its background in tile 0. */
#include "engine/sparse/state.h"

#include "engine/geometry/names.h"
#include "engine/sparse/balance.h"
#include <assert.h>

brine_state brine_state_create(brine_context *context, brine_communicator *ranks) {
    return (brine_state){.tiles = {context, ranks, brine_context_isa(context)},
                         .particles = {BRINE_OWN_COLUMNS},
                         .attributes = {{"velocity", BRINE_VELOCITY, 3}},
                         .attribute_count = 1};
}

void brine_state_release(brine_state *state) {
    for (size_t tile = 0; tile < state->tiles.count; tile++)
        brine_bucket_release(&state->particles.buckets[tile]);
    for (size_t i = 0; i < state->array_count; i++)
        brine_cells_free(*state->arrays[i].cells);
    brine_cells_free(state->back_buffer);
    free(state->particles.buckets);
    free(state->particles.arrived.items);
    brine_tiles_release(&state->tiles);
}

bool brine_state_add_attribute(brine_state *state, const char *name, int components,
                               brine_error *error) {
    assert(brine_particles_count(&state->particles, &state->tiles) == 0);
    if (state->attribute_count == BRINE_MAX_ATTRIBUTES)
        return brine_fail(error, "particles can have %d attributes at most", BRINE_MAX_ATTRIBUTES);
    bool is_taken = strcmp(name, "position") == 0 || strcmp(name, "id") == 0;
    for (size_t i = 0; i < state->attribute_count; i++)
        is_taken |= strcmp(state->attributes[i].name, name) == 0;
    if (is_taken)
        return brine_fail(error, "the particles have an attribute '%s' already", name);
    if (strlen(name) >= BRINE_NAME_SIZE)
        return brine_fail(error, "the name '%s' is over %d letters long", name,
                          BRINE_NAME_SIZE - 1);
    brine_particle_attribute *added = &state->attributes[state->attribute_count++];
    memcpy(added->name, name, strlen(name));
    added->column = (uint32_t)state->particles.width;
    added->components = (uint32_t)components;
    state->particles.width += added->components;
    return true;
}

bool brine_state_add_attributes(brine_state *state, const char *words, brine_error *error) {
    brine_typed_name names[BRINE_MAX_ATTRIBUTES];
    size_t count = brine_list_names(words, names, BRINE_MAX_ATTRIBUTES);
    for (size_t i = 0; i < count; i++)
        if (!brine_state_add_attribute(state, names[i].name.text, names[i].components, error))
            return false;
    return true;
}

static void swap_arrays(const brine_state *state, float **cells, float **values) {
    float *old = *cells;
    *cells = *values;
    *values = old;
    for (size_t i = 0; i < state->array_count; i++) {
        const brine_cell_array *array = &state->arrays[i];
        if (array->cells == cells || array->cells == values)
            brine_cells_fill(*array->cells, 0, array->background);
    }
}

void brine_state_replace(brine_state *state, float **cells, float **values) {
    swap_arrays(state, cells, values);
    brine_exchange_halo(&state->tiles, *cells);
}

brine_box brine_state_box(const brine_state *state, brine_span span, double margin) {
    int32_t low[] = {span.low.x, span.low.y, span.low.z};
    int32_t high[] = {span.high.x, span.high.y, span.high.z};
    brine_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (8.0 * low[axis] - margin) * state->voxel;
        box.high[axis] = (8.0 * high[axis] + 8 + margin) * state->voxel;
    }
    return box;
}

/* ---- Retiling ---- */

typedef struct move {
    brine_state *state;
    const brine_tiles *tiles; /* the new ones */
    const brine_cell_array *array;
} move;

static void move_cells(void *user, size_t tile) {
    const move *job = user;
    size_t old = brine_tiles_find(&job->state->tiles, job->tiles->places[tile]);
    memcpy(brine_cells_of(job->state->back_buffer, tile), brine_cells_of(*job->array->cells, old),
           BRINE_CELLS * sizeof(float));
}

static bool grow(float **cells, size_t kept, size_t capacity) {
    float *grown = brine_cells_allocate(capacity);
    if (!grown)
        return false;
    if (kept)
        memcpy(grown, *cells, kept * BRINE_CELLS * sizeof *grown);
    brine_cells_free(*cells);
    *cells = grown;
    return true;
}

static bool reserve(brine_state *state, size_t count, brine_error *error) {
    if (count <= state->capacity || !state->array_count)
        return true;
    size_t capacity = count + count / 8;
    double bytes = (double)(capacity * (state->array_count + 1)) * BRINE_CELLS * sizeof(float);
    if (bytes > (double)brine_memory_available())
        return brine_fail(error, "the grid has grown to %zu cells, which need %.3g GB",
                          count * BRINE_CELLS, bytes / 1e9);
    for (size_t i = 0; i < state->array_count; i++) {
        const brine_cell_array *array = &state->arrays[i];
        if (!grow(array->cells, array->persists ? state->tiles.count : 0, capacity))
            return brine_fail_memory(error);
        brine_cells_fill(*array->cells, 0, array->background);
    }
    state->capacity = capacity;
    return grow(&state->back_buffer, 0, capacity) || brine_fail_memory(error);
}

/* The halo's tiles move like the rest, which spares an exchange. */
static void move_arrays(brine_state *state, const brine_tiles *tiles) {
    assert(!state->array_count || tiles->count <= state->capacity);
    brine_tiles held = *tiles;
    held.first = 1;
    held.end = held.count;
    for (size_t i = 0; i < state->array_count; i++) {
        const brine_cell_array *array = &state->arrays[i];
        if (!array->persists)
            continue;
        brine_each_tile(&held, move_cells, &(move){state, tiles, array});
        swap_arrays(state, array->cells, &state->back_buffer);
    }
}

static bool adopt(brine_state *state, brine_tiles *tiles, brine_error *error) {
    brine_bucket *buckets = calloc(tiles->count, sizeof *buckets);
    if (!buckets)
        return brine_fail_memory(error);
    if (!reserve(state, tiles->count, error)) {
        free(buckets);
        return false;
    }
    move_arrays(state, tiles);
    for (size_t old = 1; old < state->tiles.count; old++) {
        size_t tile = brine_tiles_find(tiles, state->tiles.places[old]);
        if (tile)
            buckets[tile] = state->particles.buckets[old];
        else
            brine_bucket_release(&state->particles.buckets[old]);
    }
    free(state->particles.buckets);
    state->particles.buckets = buckets;
    brine_tiles old = state->tiles;
    state->tiles = *tiles;
    *tiles = old;
    return true;
}

static bool are_alike(const brine_tiles *a, const brine_tiles *b) {
    return a->count == b->count && a->first == b->first && a->end == b->end &&
           memcmp(a->places, b->places, a->count * sizeof *a->places) == 0;
}

bool brine_state_retile(brine_state *state, brine_places *wanted, brine_error *error) {
    bool ok = true;
    for (size_t tile = state->tiles.first; ok && tile < state->tiles.end; tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        if (bucket->count || bucket->leaving.count)
            ok = BRINE_PUSH(*wanted, state->tiles.places[tile]);
    }
    brine_tiles tiles = {state->tiles.context, state->tiles.ranks, state->tiles.isa,
                         .coarsest = state->tiles.coarsest};
    ok = ok && (state->is_divided || brine_tiles_divide(tiles.ranks, wanted));
    state->is_divided = true;
    ok = ok && brine_tiles_build(&tiles, wanted)
             ? are_alike(&state->tiles, &tiles) || adopt(state, &tiles, error)
             : brine_fail_memory(error);
    brine_tiles_release(&tiles);
    free(wanted->items);
    *wanted = (brine_places){0};
    return ok;
}

bool brine_state_settle(brine_state *state, brine_places *wanted, brine_error *error) {
    brine_particles_dispatch(&state->particles, &state->tiles);
    bool ok = (brine_particles_destinations(&state->particles, &state->tiles, wanted) ||
               brine_fail_memory(error)) &&
              brine_state_retile(state, wanted, error);
    if (ok)
        brine_particles_deliver(&state->particles, &state->tiles);
    free(wanted->items);
    *wanted = (brine_places){0};
    return ok;
}
