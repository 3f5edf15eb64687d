/* A part holds a state for the solver and for each companion. That is a header, an entry for each
 * tile, and then for each tile the cells of its stored quantities and the columns of its particles.
 * Cells that are all alike are written as one. All is little-endian. */
#include "engine/store/checkpoint.h"

#include "engine/sparse/balance.h"

#define MAGIC "brine state 1\n"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "checkpoints are written as they are");

typedef struct header {
    char magic[15];
    uint8_t axis; /* of the cuts */
    double voxel, numbers[BRINE_STATE_NUMBERS];
    uint64_t tile_count;
    int32_t cut; /* the first slab that its rank owned */
    uint32_t quantity_count, width, attribute_count;
    brine_particle_attribute attributes[BRINE_MAX_ATTRIBUTES];
} header;

typedef struct entry {
    brine_coordinate place;
    uint32_t particle_count;
    uint64_t uniform; /* a bit for each stored quantity */
} entry;

typedef struct stored {
    float *cells[BRINE_MAX_ARRAYS];
    uint32_t count;
} stored;

static stored stored_of(const brine_state *state) {
    stored result = {.count = 0};
    for (size_t i = 0; i < state->array_count; i++)
        if (state->arrays[i].is_stored)
            result.cells[result.count++] = *state->arrays[i].cells;
    return result;
}

static uint64_t find_uniform(const stored *stored, size_t tile) {
    uint64_t uniform = 0;
    for (size_t i = 0; i < stored->count; i++)
        uniform |= (uint64_t)brine_cells_are_alike(stored->cells[i], tile) << i;
    return uniform;
}

void brine_checkpoint_print(FILE *stream, const brine_state *state) {
    const brine_tiles *tiles = &state->tiles;
    stored stored = stored_of(state);
    header top = {MAGIC,
                  (uint8_t)tiles->ranks->axis,
                  state->voxel,
                  .tile_count = tiles->end - tiles->first,
                  .cut = tiles->ranks->cuts[tiles->ranks->rank],
                  .quantity_count = stored.count,
                  .width = (uint32_t)state->particles.width,
                  .attribute_count = (uint32_t)state->attribute_count};
    memcpy(top.numbers, state->numbers, sizeof top.numbers);
    memcpy(top.attributes, state->attributes, sizeof top.attributes);
    fwrite(&top, sizeof top, 1, stream);
    for (size_t tile = tiles->first; tile < tiles->end; tile++)
        fwrite(&(entry){tiles->places[tile], (uint32_t)state->particles.buckets[tile].count,
                        find_uniform(&stored, tile)},
               sizeof(entry), 1, stream);
    for (size_t tile = tiles->first; tile < tiles->end && !ferror(stream); tile++) {
        const brine_bucket *bucket = &state->particles.buckets[tile];
        uint64_t uniform = find_uniform(&stored, tile);
        for (size_t i = 0; i < stored.count; i++)
            fwrite(brine_cells_of(stored.cells[i], tile), sizeof(float),
                   uniform >> i & 1 ? 1 : BRINE_CELLS, stream);
        for (size_t column = 0; bucket->count && column < state->particles.width; column++)
            fwrite(brine_column(bucket, column), sizeof(float), bucket->count, stream);
    }
}

/* ---- The digest ---- */

typedef struct digest {
    const brine_state *state;
    stored stored;
    brine_key *keys; /* by tile */
} digest;

static void digest_tile(void *user, size_t tile) {
    const digest *job = user;
    const brine_bucket *bucket = &job->state->particles.buckets[tile];
    brine_key key = BRINE_KEY_OF(job->state->tiles.places[tile]);
    for (size_t i = 0; i < job->stored.count; i++)
        key = brine_key_add(key, brine_cells_of(job->stored.cells[i], tile),
                            sizeof(float[BRINE_CELLS]));
    for (size_t column = 0; bucket->count && column < job->state->particles.width; column++)
        key = brine_key_add(key, brine_column(bucket, column), bucket->count * sizeof(float));
    job->keys[tile] = key;
}

bool brine_checkpoint_digest(const brine_state *state, brine_key *key) {
    const brine_tiles *tiles = &state->tiles;
    digest job = {state, stored_of(state), calloc(tiles->count + 1, sizeof(brine_key))};
    if (!job.keys)
        return false;
    brine_each_tile(tiles, digest_tile, &job);
    *key = brine_key_add(brine_key_add(*key, state->numbers, sizeof state->numbers),
                         job.keys + tiles->first, (tiles->end - tiles->first) * sizeof *job.keys);
    free(job.keys);
    return true;
}

double brine_checkpoint_bytes(const brine_state *state) {
    const brine_tiles *tiles = &state->tiles;
    size_t floats = (tiles->end - tiles->first) * BRINE_CELLS * stored_of(state).count +
                    brine_particles_count(&state->particles, tiles) * state->particles.width;
    return (double)(floats * sizeof(float));
}

/* ---- Reading ---- */

typedef struct part {
    FILE *stream;
    header top;
    entry *entries;
} part;

static bool is_sound(const header *top, const brine_state *state) {
    size_t least =
        state->particles.width < BRINE_OWN_COLUMNS ? BRINE_BARE_COLUMNS : BRINE_OWN_COLUMNS;
    bool ok = memcmp(top->magic, MAGIC, sizeof MAGIC) == 0 && top->axis < 3 &&
              top->tile_count < UINT32_MAX && top->attribute_count <= BRINE_MAX_ATTRIBUTES &&
              top->width >= least && top->width <= 1024 && top->quantity_count <= BRINE_MAX_ARRAYS;
    for (size_t i = 0; ok && i < top->attribute_count; i++) {
        const brine_particle_attribute *attribute = &top->attributes[i];
        ok = (attribute->components == 1 || attribute->components == 3) &&
             attribute->column <= top->width - attribute->components &&
             !attribute->name[BRINE_NAME_SIZE - 1];
    }
    return ok && (!state->array_count || (top->quantity_count == stored_of(state).count &&
                                          top->width == state->particles.width));
}

static bool read_floats(const part *part, float *values, size_t count) {
    return values ? fread(values, sizeof *values, count, part->stream) == count
                  : fseeko(part->stream, (off_t)(count * sizeof *values), SEEK_CUR) == 0;
}

static bool read_entries(part *part, const char *path, const brine_state *state,
                         brine_error *error) {
    if (!part->stream || fread(&part->top, sizeof part->top, 1, part->stream) != 1 ||
        !is_sound(&part->top, state))
        return brine_fail(error, "%s is not a checkpoint of this solver", path);
    size_t count = part->top.tile_count;
    free(part->entries);
    if (!(part->entries = calloc(count + 1, sizeof(entry))))
        return brine_fail_memory(error);
    return fread(part->entries, sizeof(entry), count, part->stream) == count ||
           brine_fail(error, "%s ends early", path);
}

static bool skip_state(part *part, const char *path, brine_error *error) {
    if (!read_entries(part, path, &(brine_state){0}, error))
        return false;
    size_t floats = 0;
    for (const entry *tile = part->entries; tile < part->entries + part->top.tile_count; tile++)
        floats += (size_t)part->top.quantity_count * BRINE_CELLS -
                  (size_t)__builtin_popcountll(tile->uniform) * (BRINE_CELLS - 1) +
                  (size_t)tile->particle_count * part->top.width;
    return read_floats(part, NULL, floats) || brine_fail(error, "%s ends early", path);
}

static bool open_part(part *part, const char *path, const brine_state *state, int place,
                      brine_error *error) {
    part->stream = fopen(path, "rbe");
    for (int i = 0; i < place; i++)
        if (!skip_state(part, path, error))
            return false;
    return read_entries(part, path, state, error);
}

static bool read_tile(brine_state *state, const part *part, const entry *entry) {
    size_t tile = brine_tiles_find(&state->tiles, entry->place), count = entry->particle_count;
    stored stored = stored_of(state);
    bool ok = true;
    for (size_t i = 0; ok && i < part->top.quantity_count; i++) {
        float *cells = tile && stored.count ? brine_cells_of(stored.cells[i], tile) : NULL;
        ok = read_floats(part, cells, entry->uniform >> i & 1 ? 1 : BRINE_CELLS);
        if (cells && entry->uniform >> i & 1)
            brine_cells_fill(cells, 0, *cells);
    }
    if (!count || tile < state->tiles.first || tile >= state->tiles.end)
        return ok && read_floats(part, NULL, count * part->top.width);
    brine_bucket *bucket = &state->particles.buckets[tile];
    ok = ok && brine_bucket_reserve(&state->particles, bucket, count);
    for (size_t column = 0; ok && column < state->particles.width; column++)
        ok = read_floats(part, brine_column(bucket, column), count);
    bucket->count = ok ? count : 0;
    return ok;
}

/* With as many ranks as wrote it, each gets its own tiles back, and so goes on to the same bits. */
static bool lay_out(brine_state *state, bool leads, const part *parts, int count,
                    brine_error *error) {
    const header *top = &parts->top;
    state->voxel = top->voxel;
    state->particles.width = top->width;
    state->attribute_count = top->attribute_count;
    memcpy(state->numbers, top->numbers, sizeof top->numbers);
    memcpy(state->attributes, top->attributes, sizeof top->attributes);
    brine_places places = {0};
    for (const part *part = parts; part < parts + count; part++) {
        if (part->top.width != top->width ||
            !BRINE_RESERVE(places, places.count + part->top.tile_count)) {
            free(places.items);
            return brine_fail_memory(error);
        }
        for (size_t i = 0; i < part->top.tile_count; i++)
            places.items[places.count++] = part->entries[i].place;
    }
    brine_communicator *ranks = state->tiles.ranks;
    if (leads && !brine_tiles_divide(ranks, &places)) {
        free(places.items);
        return brine_fail_memory(error);
    }
    for (int rank = 1; ranks->size == count && rank < count; rank++) {
        ranks->axis = top->axis;
        ranks->cuts[rank] = parts[rank].top.cut;
    }
    state->is_divided = true;
    return brine_state_retile(state, &places, error);
}

bool brine_checkpoint_read(brine_state *state, int place, const char *folder,
                           const brine_manifest *manifest, brine_error *error) {
    int count = manifest->part_count;
    part *parts = calloc((size_t)count, sizeof *parts);
    bool ok = parts || brine_fail_memory(error);
    for (int i = 0; ok && i < count; i++)
        ok = open_part(
            &parts[i],
            brine_part_path(folder, manifest->frame, i, count, BRINE_CHECKPOINT_FILE).text, state,
            place, error);
    ok = ok && lay_out(state, place == 0, parts, count, error);
    for (int i = 0; parts && i < count; i++) {
        for (size_t tile = 0; ok && tile < parts[i].top.tile_count; tile++)
            ok = read_tile(state, &parts[i], &parts[i].entries[tile]) ||
                 (state->particles.starved
                      ? brine_fail_memory(error)
                      : brine_fail(error, "cannot read frame %d in %s", manifest->frame, folder));
        if (parts[i].stream)
            fclose(parts[i].stream);
        free(parts[i].entries);
    }
    free(parts);
    return ok;
}
