#include "brine_methods.h"

#include "engine/base/error.h"
#include "engine/sparse/state.h"

enum {
    MOST_STOPS = 4096,
    RUN = 512 /* particles at a time */
};

/* A tile that some of another's particles are bound for. */
typedef struct stop {
    uint32_t count, first; /* of those, in its bucket */
    uint32_t tile;
} stop;

typedef struct party {
    brine_bucket bucket;
    brine_coordinate home;
    int32_t low[3], sides[3]; /* of the box of its stops, in tiles from its home */
    stop *stops;
} party;

typedef struct journey {
    brine_state *state;
    brine_tile_attempt *move;
    void *user;
    float margin;
    party *parties; /* by old tile */
    size_t count;
    uint32_t *arrivals; /* by new tile */
} journey;

static int32_t stop_count(const party *party) {
    return party->stops ? party->sides[0] * party->sides[1] * party->sides[2] : 0;
}

static brine_coordinate place_of(const party *party, int32_t stop) {
    const int32_t *sides = party->sides;
    return brine_coordinate_add(party->home,
                                (brine_coordinate){party->low[0] + stop / (sides[1] * sides[2]),
                                                   party->low[1] + stop / sides[2] % sides[1],
                                                   party->low[2] + stop % sides[2]});
}

BRINE_INLINE vint stops_of(const party *party, size_t i) {
    vint stops = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat tile = vfloor(vload(brine_column(&party->bucket, (size_t)axis) + i) * 0.125F);
        stops = stops * party->sides[axis] +
                vto_int(vwhere(vwithin(i, party->bucket.count), tile - (float)party->low[axis]));
    }
    return stops;
}

/* ---- Planning ---- */

static bool find_box(party *party, float margin, brine_error *error) {
    const int32_t home[] = {party->home.x, party->home.y, party->home.z};
    double stops = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        const float *along = brine_column(&party->bucket, axis);
        vfloat least = vsplat(*along), most = least;
        vint is_known = (vint){0} - 1;
        BRINE_EACH_VECTOR (i, party->bucket.count) {
            vfloat at = vselect(vwithin(i, party->bucket.count), vload(along + i), least);
            is_known &= vis_known(at);
            least = vmin(least, at);
            most = vmax(most, at);
        }
        double low = floorf((-vlargest(-least) - margin) / 8);
        double side = floorf((vlargest(most) + margin) / 8) - low + 1;
        if (vany(~is_known) || !((stops *= side) <= MOST_STOPS) ||
            !(fabs(home[axis] + low) < BRINE_VOXEL_LIMIT / 16.0))
            return brine_fail(error, "the solve has diverged: the flow has torn a tile apart");
        party->low[axis] = (int32_t)low;
        party->sides[axis] = (int32_t)side;
    }
    return (party->stops = calloc((size_t)stops, sizeof(stop))) || brine_fail_memory(error);
}

/* Counts by comparing if there are few stops, since counters in memory wait on each other. */
static void count_stops(const party *party) {
    int32_t stops[RUN + BRINE_LANES], count = stop_count(party);
    for (size_t first = 0; first < party->bucket.count; first += RUN) {
        size_t size = party->bucket.count - first < RUN ? party->bucket.count - first : RUN;
        BRINE_EACH_VECTOR (i, size)
            vstore_int(stops + i, stops_of(party, first + i) | ~vwithin(i, size));
        for (size_t i = 0; count > 2 * BRINE_LANES && i < size; i++)
            party->stops[stops[i]].count++;
        for (int32_t stop = 0; count <= 2 * BRINE_LANES && stop < count; stop++) {
            vint sum = {0};
            BRINE_EACH_VECTOR (i, size)
                sum -= vload_int(stops + i) == stop;
            party->stops[stop].count += (uint32_t)vsum(vfrom_int(sum));
        }
    }
}

static bool set_off(void *user, size_t tile, int worker, brine_error *error) {
    const journey *job = user;
    if (!job->move(job->user, tile, worker, error))
        return false;
    party *party = &job->parties[tile];
    *party = (struct party){job->state->particles.buckets[tile], job->state->tiles.places[tile]};
    job->state->particles.buckets[tile] = (brine_bucket){0};
    if (!party->bucket.count)
        return true;
    if (!find_box(party, job->margin, error))
        return false;
    count_stops(party);
    return true;
}

static bool retile(const journey *job, brine_error *error) {
    brine_place_set wanted = {0};
    bool ok = true;
    for (const party *party = job->parties; party < job->parties + job->count; party++)
        for (int32_t stop = 0; ok && stop < stop_count(party); stop++)
            ok = brine_place_set_add(&wanted, place_of(party, stop)) || brine_fail_memory(error);
    ok = ok && brine_state_retile(job->state, &wanted.places, error);
    brine_place_set_release(&wanted);
    return ok;
}

static void book_places(const journey *job) {
    for (const party *party = job->parties; party < job->parties + job->count; party++) {
        for (int32_t i = 0; i < stop_count(party); i++) {
            stop *stop = &party->stops[i];
            if (!stop->count)
                continue;
            stop->tile = (uint32_t)brine_tiles_find(&job->state->tiles, place_of(party, i));
            stop->first = job->arrivals[stop->tile];
            job->arrivals[stop->tile] += stop->count;
        }
    }
}

/* ---- Copying ---- */

static void make_room(void *user, size_t tile) {
    const journey *job = user;
    brine_bucket *bucket = &job->state->particles.buckets[tile];
    if (brine_bucket_reserve(&job->state->particles, bucket, job->arrivals[tile]))
        bucket->count = job->arrivals[tile];
}

static void copy_run(const journey *job, const party *party, size_t first, size_t size) {
    int32_t stops[RUN + BRINE_LANES], chosen[RUN + BRINE_LANES];
    BRINE_EACH_VECTOR (i, size)
        vstore_int(stops + i, stops_of(party, first + i) | ~vwithin(i, size));
    for (int32_t number = 0; number < stop_count(party); number++) {
        stop *stop = &party->stops[number];
        size_t count = 0;
        BRINE_EACH_VECTOR (i, stop->count ? size : 0)
            count += vcompress(chosen + count, vlane_numbers() + (int32_t)i,
                               vload_int(stops + i) == number);
        for (size_t column = 0; count && column < job->state->particles.width; column++) {
            const float *from = brine_column(&party->bucket, column) + first;
            float *restrict to =
                brine_column(&job->state->particles.buckets[stop->tile], column) + stop->first;
            for (size_t i = 0; i < count; i++)
                to[i] = from[chosen[i]];
        }
        stop->first += (uint32_t)count;
        stop->count -= (uint32_t)count;
    }
}

static void travel(void *user, size_t index, int worker) {
    const journey *job = user;
    party *party = &job->parties[index];
    for (size_t first = 0; first < party->bucket.count; first += RUN)
        copy_run(job, party, first,
                 party->bucket.count - first < RUN ? party->bucket.count - first : RUN);
}

/* A tiny negative number would round up to 8. */
static void arrive(void *user, size_t tile) {
    const brine_bucket *bucket = &((const journey *)user)->state->particles.buckets[tile];
    for (size_t axis = 0; axis < 3; axis++) {
        BRINE_EACH_VECTOR (i, bucket->count) {
            vfloat at = vload(brine_column(bucket, axis) + i);
            vstore(brine_column(bucket, axis) + i,
                   vmin(at - 8.0F * vfloor(at * 0.125F), vsplat(8 - 0x1p-21F)));
        }
    }
}

static bool deliver(journey *job, brine_error *error) {
    const brine_tiles *tiles = &job->state->tiles;
    if (!(job->arrivals = calloc(tiles->count, sizeof *job->arrivals)))
        return brine_fail_memory(error);
    book_places(job);
    brine_each_tile(tiles, make_room, job);
    if (job->state->particles.starved)
        return brine_fail_memory(error);
    brine_parallel_for(tiles->context, job->count, travel, job);
    brine_each_tile(tiles, arrive, job);
    return true;
}

BRINE_DISPATCHED(bool, brine_state_regroup,
                 (brine_state * state, brine_tile_attempt *move, void *user, float margin,
                  brine_error *error),
                 (state, move, user, margin, error), state->tiles.isa) {
    journey job = {state,
                   move,
                   user,
                   margin,
                   calloc(state->tiles.count + 1, sizeof(party)),
                   state->tiles.count};
    if (!job.parties)
        return brine_fail_memory(error);
    bool ok = brine_try_tiles(&state->tiles, set_off, &job, error) && retile(&job, error) &&
              deliver(&job, error);
    for (party *party = job.parties; party < job.parties + job.count; party++) {
        brine_bucket_release(&party->bucket);
        free(party->stops);
    }
    free(job.parties);
    free(job.arrivals);
    return ok;
}
