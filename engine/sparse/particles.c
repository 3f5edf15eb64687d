/* Buckets of particles, their migration between tiles and ranks, and their halo exchange.
 *
 * Between phases, each particle is in the bucket of the tile that contains it. Arrivals are
 * appended in an order that does not depend on the threads. */
#include "engine/sparse/particles.h"

#include "brine_simd.h"

#include <assert.h>

enum {
    HEADER = 3, /* floats of a record that hold the bits of a tile's place */
    VECTOR = 16
};

static bool starve(brine_particles *particles) {
    __atomic_store_n(&particles->starved, true, __ATOMIC_RELAXED);
    return false;
}

/* ---- Buckets ---- */

/* The capacity is an odd number of vectors, so that columns do not compete for cache lines. */
static bool resize(brine_particles *particles, brine_bucket *bucket, size_t count) {
    assert(bucket->count <= count);
    size_t capacity = ((count + VECTOR - 1) / VECTOR | 1) * VECTOR;
    float *values = calloc(capacity * particles->width + VECTOR, sizeof *values);
    if (!values)
        return starve(particles);
    for (size_t column = 0; bucket->count && column < particles->width; column++)
        memcpy(values + column * capacity, brine_column(bucket, column),
               bucket->count * sizeof *values);
    free(bucket->values);
    bucket->values = values;
    bucket->capacity = capacity;
    return true;
}

bool brine_bucket_reserve(brine_particles *particles, brine_bucket *bucket, size_t count) {
    return count <= bucket->capacity || resize(particles, bucket, count + count / 16);
}

bool brine_bucket_add(brine_particles *particles, brine_bucket *bucket, const float position[3],
                      uint64_t id) {
    if (bucket->count == bucket->capacity &&
        !resize(particles, bucket, bucket->count + bucket->count / 4 + 1))
        return false;
    size_t particle = bucket->count++;
    uint32_t halves[] = {(uint32_t)id, (uint32_t)(id >> 32)};
    for (size_t column = 0; column < particles->width; column++)
        brine_column(bucket, column)[particle] = column < 3 ? position[column] : 0;
    for (size_t half = 0; particles->width >= BRINE_OWN_COLUMNS && half < 2; half++)
        memcpy(brine_column(bucket, BRINE_ID + half) + particle, &halves[half], sizeof *halves);
    return true;
}

void brine_bucket_remove(const brine_particles *particles, brine_bucket *bucket, size_t particle) {
    size_t last = --bucket->count;
    for (size_t at = 0; at < particles->width * bucket->capacity; at += bucket->capacity)
        bucket->values[at + particle] = bucket->values[at + last];
}

void brine_bucket_remove_marked(const brine_particles *particles, brine_bucket *bucket,
                                size_t first, size_t column) {
    for (size_t i = bucket->count; i-- > first;)
        if (brine_column(bucket, column)[i] == 0)
            brine_bucket_remove(particles, bucket, i);
}

void brine_bucket_release(brine_bucket *bucket) {
    free(bucket->values);
    free(bucket->leaving.items);
    *bucket = (brine_bucket){0};
}

size_t brine_particles_count(const brine_particles *particles, const brine_tiles *tiles) {
    size_t count = 0;
    for (size_t tile = tiles->first; tile < tiles->end; tile++)
        count += particles->buckets[tile].count;
    return count;
}

/* ---- Leaving ---- */

typedef struct migration {
    brine_particles *particles;
    const brine_tiles *tiles;
    size_t *ends; /* by tile, among the records */
    const float **records;
} migration;

static brine_coordinate destination_of(const float *record) {
    brine_coordinate place;
    memcpy(&place, record, sizeof place);
    return place;
}

static void write_record(float *restrict record, const brine_bucket *bucket, size_t width,
                         brine_coordinate place, size_t particle) {
    const float *values = bucket->values + particle;
    int32_t steps[3];
    for (size_t axis = 0; axis < 3; axis++) {
        float position = values[axis * bucket->capacity];
        steps[axis] = ((int32_t)position - (position < (float)(int32_t)position)) >> 3;
        /* A tiny negative number would round up to 8. */
        record[HEADER + axis] = (float)brine_min(position - 8 * (float)steps[axis], 8 - 0x1p-21);
    }
    for (size_t column = 3; column < width; column++)
        record[HEADER + column] = values[column * bucket->capacity];
    place = brine_coordinate_add(place, (brine_coordinate){steps[0], steps[1], steps[2]});
    memcpy(record, &place, sizeof place);
}

/* A bit for each of the vector of particles at `first` that has left the tile. */
static unsigned find_leavers(const brine_bucket *bucket, size_t first) {
    vint is_outside = {0};
    for (size_t axis = 0; axis < 3; axis++) {
        vfloat at = vload(brine_column(bucket, axis) + first);
        is_outside |= (at < 0) | (at >= 8);
    }
    return vbits(is_outside & vwithin(first, bucket->count));
}

/* Backwards, so that a particle which fills a gap has been seen already. */
static void dispatch_tile(void *user, size_t tile) {
    const migration *job = user;
    brine_bucket *bucket = &job->particles->buckets[tile];
    size_t width = job->particles->width, length = HEADER + width, leavers = 0, end = 0;
    assert(bucket->count <= bucket->capacity);
    for (; end < bucket->count; end += BRINE_LANES)
        for (unsigned bits = find_leavers(bucket, end); bits; bits &= bits - 1)
            leavers++;
    if (!leavers || !(BRINE_RESERVE(bucket->leaving, leavers * length) || starve(job->particles)))
        return;
    while (end > 0) {
        end -= BRINE_LANES;
        for (unsigned bits = find_leavers(bucket, end); bits;) {
            unsigned lane = 31 - (unsigned)__builtin_clz(bits);
            bits ^= 1U << lane;
            write_record(bucket->leaving.items + bucket->leaving.count, bucket, width,
                         job->tiles->places[tile], end + lane);
            bucket->leaving.count += length;
            brine_bucket_remove(job->particles, bucket, end + lane);
        }
    }
}

static void append_records(brine_particles *particles, const float *records, size_t floats) {
    size_t end = particles->arrived.count + floats;
    if (!floats || !(BRINE_RESERVE(particles->arrived, end) || starve(particles)))
        return;
    memcpy(particles->arrived.items + particles->arrived.count, records, floats * sizeof *records);
    particles->arrived.count = end;
}

/* Appends the records that are bound for another rank. */
static size_t pack_for(brine_particles *particles, const brine_tiles *tiles, int rank) {
    size_t length = HEADER + particles->width, before = particles->arrived.count;
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        const brine_bucket *bucket = &particles->buckets[tile];
        for (size_t at = 0; at < bucket->leaving.count; at += length) {
            const float *record = bucket->leaving.items + at;
            if (brine_rank_of(tiles->ranks, destination_of(record)) == rank)
                append_records(particles, record, length);
        }
    }
    return (particles->arrived.count - before) * sizeof(float);
}

/* Sends the messages that lie one after another in `arrived`. Their sizes have been set. */
static void send_packed(brine_particles *particles, brine_communicator *ranks) {
    for (size_t rank = 0, at = 0; particles->arrived.count && rank < (size_t)ranks->size; rank++) {
        ranks->out[rank].data = particles->arrived.items + at;
        at += ranks->out[rank].size / sizeof(float);
    }
    brine_all_to_all(ranks);
    particles->arrived.count = 0;
}

static void exchange_leavers(brine_particles *particles, const brine_tiles *tiles) {
    brine_communicator *ranks = tiles->ranks;
    for (int rank = 0; rank < ranks->size; rank++)
        ranks->out[rank].size = rank == ranks->rank ? 0 : pack_for(particles, tiles, rank);
    send_packed(particles, ranks);
    for (int rank = 0; rank < ranks->size; rank++)
        append_records(particles, ranks->in[rank].data, ranks->in[rank].size / sizeof(float));
}

void brine_particles_dispatch(brine_particles *particles, const brine_tiles *tiles) {
    brine_each_tile(tiles, dispatch_tile, &(migration){particles, tiles});
    if (tiles->ranks->size > 1)
        exchange_leavers(particles, tiles);
}

/* ---- Arriving ---- */

typedef bool record_visitor(void *user, const float *record);

static bool each_record(const brine_particles *particles, const brine_tiles *tiles,
                        record_visitor *visit, void *user) {
    size_t length = HEADER + particles->width;
    for (size_t tile = tiles->first; tile <= tiles->end; tile++) {
        const brine_bucket *bucket = tile < tiles->end ? &particles->buckets[tile] : NULL;
        const float *records = bucket ? bucket->leaving.items : particles->arrived.items;
        size_t count = bucket ? bucket->leaving.count : particles->arrived.count;
        for (size_t at = 0; at < count; at += length)
            if (!visit(user, records + at))
                return false;
    }
    return true;
}

static bool add_destination(void *user, const float *record) {
    brine_places *places = user;
    return BRINE_PUSH(*places, destination_of(record));
}

bool brine_particles_destinations(const brine_particles *particles, const brine_tiles *tiles,
                                  brine_places *places) {
    return each_record(particles, tiles, add_destination, places);
}

static bool count_record(void *user, const float *record) {
    const migration *job = user;
    job->ends[brine_tiles_find(job->tiles, destination_of(record)) + 1]++;
    return true;
}

static bool file_record(void *user, const float *record) {
    const migration *job = user;
    job->records[job->ends[brine_tiles_find(job->tiles, destination_of(record))]++] = record;
    return true;
}

static void receive(void *user, size_t tile) {
    const migration *job = user;
    brine_bucket *bucket = &job->particles->buckets[tile];
    size_t first = job->ends[tile - 1], total = bucket->count + job->ends[tile] - first;
    if (bucket->capacity > total + total / 2 + 2 * (size_t)VECTOR)
        resize(job->particles, bucket, total + total / 16);
    if (!brine_bucket_reserve(job->particles, bucket, total))
        return;
    for (size_t column = 0; total > bucket->count && column < job->particles->width; column++) {
        float *values = brine_column(bucket, column) + bucket->count;
        for (size_t i = first; i < job->ends[tile]; i++)
            values[i - first] = job->records[i][HEADER + column];
    }
    bucket->count = total;
}

void brine_particles_deliver(brine_particles *particles, const brine_tiles *tiles) {
    migration job = {particles, tiles, calloc(tiles->count + 1, sizeof(size_t))};
    if (job.ends) {
        each_record(particles, tiles, count_record, &job);
        for (size_t tile = 1; tile <= tiles->count; tile++)
            job.ends[tile] += job.ends[tile - 1];
        job.records = calloc(job.ends[tiles->count] + 1, sizeof *job.records);
    }
    if (job.records || starve(particles)) {
        each_record(particles, tiles, file_record, &job);
        brine_each_tile(tiles, receive, &job);
    }
    for (size_t tile = tiles->first; tile < tiles->end; tile++) {
        brine_bucket *bucket = &particles->buckets[tile];
        free(bucket->leaving.items);
        memset(&bucket->leaving, 0, sizeof bucket->leaving);
    }
    particles->arrived.count = 0;
    free(job.records);
    free(job.ends);
}

/* ---- The halo exchange. A message has each tile's count, and then its columns ---- */

static size_t pack_border(brine_particles *particles, brine_tile_run border) {
    size_t before = particles->arrived.count;
    for (size_t tile = border.first; tile < border.end; tile++) {
        const brine_bucket *bucket = &particles->buckets[tile];
        size_t at = particles->arrived.count, end = at + 1 + bucket->count * particles->width;
        if (!(BRINE_RESERVE(particles->arrived, end) || starve(particles)))
            break;
        memcpy(particles->arrived.items + at++, &(uint32_t){(uint32_t)bucket->count},
               sizeof(float));
        for (size_t column = 0; at < end; column++, at += bucket->count)
            memcpy(particles->arrived.items + at, brine_column(bucket, column),
                   bucket->count * sizeof(float));
        particles->arrived.count = end;
    }
    return (particles->arrived.count - before) * sizeof(float);
}

static void unpack_border(brine_particles *particles, brine_tile_run border, brine_bytes message) {
    const float *values = message.data;
    for (size_t tile = border.first, at = 0; at * sizeof *values < message.size; tile++) {
        brine_bucket *bucket = &particles->buckets[tile];
        assert(tile < border.end);
        uint32_t count = 0;
        memcpy(&count, values + at++, sizeof count);
        bucket->count = 0;
        if (!brine_bucket_reserve(particles, bucket, count))
            return;
        for (size_t column = 0; count && column < particles->width; column++, at += count)
            memcpy(brine_column(bucket, column), values + at, count * sizeof *values);
        bucket->count = count;
    }
}

void brine_particles_migrate(brine_particles *particles, const brine_tiles *tiles) {
    brine_particles_dispatch(particles, tiles);
    brine_particles_deliver(particles, tiles);
}

void brine_exchange_halo_particles(brine_particles *particles, const brine_tiles *tiles) {
    brine_communicator *ranks = tiles->ranks;
    if (ranks->size == 1)
        return;
    for (int rank = 0; rank < ranks->size; rank++)
        ranks->out[rank].size = pack_border(particles, brine_tiles_border(tiles, rank, true));
    send_packed(particles, ranks);
    for (int rank = 0; rank < ranks->size; rank++)
        unpack_border(particles, brine_tiles_border(tiles, rank, false), ranks->in[rank]);
}

void brine_drop_halo_particles(brine_particles *particles, const brine_tiles *tiles) {
    for (size_t tile = 1; tile < tiles->count; tile++)
        if (tile < tiles->first || tile >= tiles->end)
            brine_bucket_release(&particles->buckets[tile]);
}
