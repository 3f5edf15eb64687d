/* A file has a header, an entry for each tile that has particles, and then whole columns of 4-byte
 * values: three of position in the tile, two of id, and those of the attributes. All but the header
 * is in Blosc's chunks, and all is little-endian.
 *
 * Rounding only clears a float's low bits. Blosc shuffles the bits into planes, so those then take
 * no room, and values keep the range that true halves would lose. */
#include "engine/store/points.h"

#include "engine/geometry/geometry.h"

#include <blosc.h>
#include <errno.h>

#define MAGIC "brine points 1\n"
#define BIAS 1536.0F /* floats near this are 2^-13 apart */

enum {
    CHUNK = 1 << 20, /* bytes, before they are compressed */
    ID_COLUMNS = 2,
    DROPPED_BITS = 13
};

typedef struct header {
    char magic[16];
    double voxel;
    uint64_t tile_count, point_count;
    float bias; /* has been added to each position */
    uint32_t attribute_count;
    brine_particle_attribute attributes[BRINE_MAX_ATTRIBUTES];
} header;

typedef struct entry {
    brine_coordinate place;
    uint32_t point_count;
} entry;

struct brine_point_table {
    header top;
    size_t width; /* in columns */
    entry *entries;
    float *columns;
};

static size_t width_of(const brine_particle_attribute *attributes, size_t count) {
    size_t width = 3 + ID_COLUMNS;
    for (size_t i = 0; i < count; i++)
        width += attributes[i].components;
    return width;
}

/* ---- Copying ---- */

typedef struct copying {
    const brine_state *state;
    brine_point_table *table;
    uint32_t halves;
} copying;

/* What is not finite, or would round up to that, is left as it is. */
static void round_to_halves(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, values + i, sizeof bits);
        if ((bits & INT32_MAX) < 0x7f000000)
            bits = (bits + (1U << (DROPPED_BITS - 1))) >> DROPPED_BITS << DROPPED_BITS;
        memcpy(values + i, &bits, sizeof bits);
    }
}

/* The tile's first point is in `partials`. */
static void copy_tile(void *user, size_t tile) {
    const copying *job = user;
    const brine_state *state = job->state;
    const brine_bucket *bucket = &state->particles.buckets[tile];
    size_t stride = job->table->top.point_count, bytes = bucket->count * sizeof(float);
    float *to = job->table->columns + (size_t)state->tiles.partials[tile],
          bias = job->table->top.bias;
    if (!bucket->count)
        return;
    for (size_t axis = 0; axis < 3; axis++, to += stride)
        for (size_t i = 0; i < bucket->count; i++)
            to[i] = brine_column(bucket, axis)[i] + bias;
    for (size_t half = 0; half < ID_COLUMNS; half++, to += stride)
        memcpy(to, brine_column(bucket, BRINE_ID + half), bytes);
    for (size_t a = 0; a < state->attribute_count; a++) {
        for (size_t c = 0; c < state->attributes[a].components; c++, to += stride) {
            memcpy(to, brine_column(bucket, state->attributes[a].column + c), bytes);
            if (job->halves >> a & 1)
                round_to_halves(to, bucket->count);
        }
    }
}

brine_point_table *brine_point_table_copy(const brine_state *state, brine_point_codecs codecs) {
    const brine_tiles *tiles = &state->tiles;
    size_t count = brine_particles_count(&state->particles, tiles),
           held = tiles->end - tiles->first;
    size_t width = width_of(state->attributes, state->attribute_count);
    brine_point_table *table = brine_allocate_buffer(
        sizeof *table + held * sizeof(entry) + width * count * sizeof(float), 1);
    if (!table)
        return NULL;
    *table = (brine_point_table){{MAGIC, state->voxel, 0, count, codecs.quantises ? BIAS : 0,
                                  (uint32_t)state->attribute_count},
                                 width,
                                 (entry *)(table + 1)};
    table->columns = (float *)(table->entries + held);
    memcpy(table->top.attributes, state->attributes, sizeof state->attributes);
    for (size_t tile = tiles->first, first = 0; tile < tiles->end; tile++) {
        size_t own = state->particles.buckets[tile].count;
        if (own)
            table->entries[table->top.tile_count++] = (entry){tiles->places[tile], (uint32_t)own};
        tiles->partials[tile] = (double)first;
        first += own;
    }
    brine_each_tile(tiles, copy_tile, &(copying){state, table, codecs.halves});
    return table;
}

double brine_point_table_bytes(const brine_state *state, brine_point_codecs codecs) {
    size_t each = (codecs.quantises ? 6 : 12) + sizeof(uint64_t);
    for (size_t a = 0; a < state->attribute_count; a++)
        each += state->attributes[a].components * (codecs.halves >> a & 1 ? 2UL : 4UL);
    return (double)(each * brine_particles_count(&state->particles, &state->tiles));
}

/* ---- Writing ---- */

typedef struct archive {
    FILE *stream;
    char *chunk;
} archive;

static bool write_chunks(const archive *file, const void *data, size_t size) {
    for (size_t done = 0; done < size; done += CHUNK) {
        size_t own = size - done < CHUNK ? size - done : CHUNK;
        int packed =
            blosc_compress_ctx(5, BLOSC_BITSHUFFLE, sizeof(float), own, (const char *)data + done,
                               file->chunk, own + BLOSC_MAX_OVERHEAD, BLOSC_LZ4_COMPNAME, 0, 1);
        if (packed <= 0 || fwrite(file->chunk, (size_t)packed, 1, file->stream) != 1)
            return false;
    }
    return true;
}

bool brine_point_table_write(const char *path, const void *user, brine_error *error) {
    const brine_point_table *table = user;
    size_t count = table->top.point_count;
    archive file = {fopen(path, "wbe"), malloc(CHUNK + BLOSC_MAX_OVERHEAD)};
    bool ok = file.stream && file.chunk &&
              fwrite(&table->top, sizeof table->top, 1, file.stream) == 1 &&
              write_chunks(&file, table->entries, table->top.tile_count * sizeof(entry));
    for (size_t column = 0; ok && column < table->width; column++)
        ok = write_chunks(&file, table->columns + column * count, count * sizeof(float));
    ok =
        (file.stream && fclose(file.stream) == 0 && ok) || brine_fail(error, "%s", strerror(errno));
    free(file.chunk);
    return ok;
}

/* ---- Reading ---- */

static bool read_chunks(const archive *file, void *data, size_t size) {
    const size_t start = BLOSC_MIN_HEADER_LENGTH;
    for (size_t done = 0; done < size; done += CHUNK) {
        size_t own = size - done < CHUNK ? size - done : CHUNK, packed = 0, unpacked = 0;
        if (fread(file->chunk, start, 1, file->stream) != 1)
            return false;
        blosc_cbuffer_sizes(file->chunk, &unpacked, &packed, &(size_t){0});
        if (packed <= start || packed > CHUNK + BLOSC_MAX_OVERHEAD ||
            fread(file->chunk + start, packed - start, 1, file->stream) != 1 ||
            blosc_cbuffer_validate(file->chunk, packed, &unpacked) != 0 ||
            blosc_decompress_ctx(file->chunk, (char *)data + done, own, 1) != (int)own)
            return false;
    }
    return true;
}

static bool is_sound(const header *top) {
    bool ok = memcmp(top->magic, MAGIC, sizeof MAGIC) == 0 && top->point_count < UINT32_MAX &&
              top->tile_count <= top->point_count && top->attribute_count <= BRINE_MAX_ATTRIBUTES;
    for (size_t i = 0; ok && i < top->attribute_count; i++)
        ok = (top->attributes[i].components == 1 || top->attributes[i].components == 3) &&
             !top->attributes[i].name[BRINE_NAME_SIZE - 1];
    return ok;
}

static bool read_positions(const archive *file, const header *top, entry *entries, float *column,
                           brine_geometry *points) {
    size_t count = 0;
    bool ok = read_chunks(file, entries, top->tile_count * sizeof *entries);
    for (size_t i = 0; ok && i < top->tile_count; i++)
        count += entries[i].point_count;
    for (int axis = 0; axis < 3; axis++) {
        if (!ok || count != top->point_count || !read_chunks(file, column, count * sizeof *column))
            return false;
        size_t i = 0;
        for (const entry *tile = entries; tile < entries + top->tile_count; tile++) {
            double corner =
                8.0 * brine_coordinate_along(brine_place_on_level(tile->place, 0), axis);
            double voxel = ldexp(top->voxel, brine_place_level(tile->place));
            for (size_t end = i + tile->point_count; i < end; i++)
                points->position[axis][i] = (corner + (column[i] - top->bias)) * voxel;
        }
    }
    return true;
}

static bool read_attributes(const archive *file, uint32_t *column, brine_geometry *points) {
    size_t bytes = points->point_count * sizeof *column;
    uint64_t *ids = points->attributes[1].values[0];
    for (unsigned half = 0; half < ID_COLUMNS; half++) {
        if (!read_chunks(file, column, bytes))
            return false;
        for (size_t i = 0; i < points->point_count; i++)
            ids[i] |= (uint64_t)column[i] << 32 * half;
    }
    for (size_t a = 2; a < points->attribute_count; a++)
        for (int c = 0; c < points->attributes[a].components; c++)
            if (!read_chunks(file, points->attributes[a].values[c], bytes))
                return false;
    return true;
}

static brine_geometry *read_points(const archive *file, const char *path, brine_error *error) {
    header top;
    if (fread(&top, sizeof top, 1, file->stream) != 1 || !is_sound(&top)) {
        brine_fail(error, "%s is not a solver's points", path);
        return NULL;
    }
    brine_geometry *points =
        brine_points_create(top.attributes, top.attribute_count, top.point_count);
    entry *entries = calloc(top.tile_count + 1, sizeof *entries);
    void *column = calloc(top.point_count + 1, sizeof(float));
    bool ok = points && entries && column ? (read_positions(file, &top, entries, column, points) &&
                                             read_attributes(file, column, points)) ||
                                                brine_fail(error, "%s is damaged", path)
                                          : brine_fail_memory(error);
    free(entries);
    free(column);
    return brine_geometry_keep_if(ok, points);
}

brine_geometry *brine_point_table_read(const char *path, brine_error *error) {
    archive file = {fopen(path, "rbe"), malloc(CHUNK + BLOSC_MAX_OVERHEAD)};
    brine_geometry *points = NULL;
    if (file.stream && file.chunk)
        points = read_points(&file, path, error);
    else
        brine_fail(error, "%s: %s", path, strerror(errno));
    if (file.stream)
        fclose(file.stream);
    free(file.chunk);
    return points;
}
