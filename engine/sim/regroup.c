/* Migration by counting sort. Each old tile sets its leavers apart and counts how many go to each
 * target tile, every new bucket is sized once, and they are copied in parallel to ranges that do
 * not overlap. */
#include "brine_methods.h"

#include "engine/sparse/state.h"
#include <assert.h>

enum {
    MOST_TARGETS = 4096,
    RUN = 512 /* particles at a time */
};

/* A tile that some particles of an old tile are bound for. */
typedef struct target {
    uint32_t count, first; /* the range that they take in its bucket */
    uint32_t tile;
} target;

typedef struct departure {
    brine_bucket bucket; /* of those that leave */
    brine_coordinate home;
    int32_t low[3], sides[3]; /* of the box of its targets, in tiles from its home */
    target *targets;
} departure;

typedef struct regrouping {
    brine_state *state;
    brine_tile_attempt *move;
    void *user;
    float margin;
    departure *departures; /* by old tile */
    size_t count;
    uint32_t *ends; /* by new tile: of the ranges so far */
} regrouping;

static int32_t target_count(const departure *departure) {
    return departure->targets ? departure->sides[0] * departure->sides[1] * departure->sides[2] : 0;
}

static brine_coordinate place_of(const departure *departure, int32_t target) {
    const int32_t *sides = departure->sides;
    return brine_coordinate_add(
        departure->home, (brine_coordinate){departure->low[0] + target / (sides[1] * sides[2]),
                                            departure->low[1] + target / sides[2] % sides[1],
                                            departure->low[2] + target % sides[2]});
}

BRINE_INLINE vint targets_of(const departure *departure, size_t i) {
    vint targets = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat tile = vfloor(vload(brine_column(&departure->bucket, (size_t)axis) + i) * 0.125F);
        targets =
            targets * departure->sides[axis] + vto_int(vwhere(vwithin(i, departure->bucket.count),
                                                              tile - (float)departure->low[axis]));
    }
    return targets;
}

/* ---- Planning ---- */

static bool find_box(departure *departure, const brine_bucket *bucket, float margin,
                     brine_error *error) {
    const int32_t home[] = {departure->home.x, departure->home.y, departure->home.z};
    double targets = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        const float *along = brine_column(bucket, axis);
        vfloat least = vsplat(*along), most = least;
        vint is_known = (vint){0} - 1;
        BRINE_EACH_VECTOR (i, bucket->count) {
            vfloat at = vselect(vwithin(i, bucket->count), vload(along + i), least);
            is_known &= vis_known(at);
            least = vmin(least, at);
            most = vmax(most, at);
        }
        double low = floorf((-vlargest(-least) - margin) / 8);
        double side = floorf((vlargest(most) + margin) / 8) - low + 1;
        if (vany(~is_known) || !((targets *= side) <= MOST_TARGETS) ||
            !(fabs(home[axis] + low) < BRINE_VOXEL_LIMIT / 16.0))
            return brine_fail(error, "the solve has diverged: the flow has torn a tile apart");
        departure->low[axis] = (int32_t)low;
        departure->sides[axis] = (int32_t)side;
    }
    return (departure->targets = calloc((size_t)targets, sizeof(target))) ||
           brine_fail_memory(error);
}

/* With few targets it counts by comparing, since counters in memory wait on each other. */
static void count_targets(const departure *departure) {
    int32_t targets[RUN + BRINE_LANES], count = target_count(departure);
    for (size_t first = 0; first < departure->bucket.count; first += RUN) {
        size_t size = departure->bucket.count - first < RUN ? departure->bucket.count - first : RUN;
        BRINE_EACH_VECTOR (i, size)
            vstore_int(targets + i, targets_of(departure, first + i) | ~vwithin(i, size));
        for (size_t i = 0; count > 2 * BRINE_LANES && i < size; i++)
            departure->targets[targets[i]].count++;
        for (int32_t target = 0; count <= 2 * BRINE_LANES && target < count; target++) {
            vint sum = {0};
            BRINE_EACH_VECTOR (i, size)
                sum -= vload_int(targets + i) == target;
            departure->targets[target].count += (uint32_t)vsum(vfrom_int(sum));
        }
    }
}

BRINE_INLINE vint is_leaving(const brine_bucket *bucket, size_t i) {
    vint is_outside = {0};
    BRINE_EACH_AXIS (axis) {
        vfloat at = vload(brine_column(bucket, (size_t)axis) + i);
        is_outside |= (at < 0) | (at >= 8);
    }
    return is_outside & vwithin(i, bucket->count);
}

/* Moves the leavers to an empty bucket, and closes the gaps. */
static bool set_apart(brine_particles *particles, brine_bucket *bucket, brine_bucket *leavers) {
    size_t count = 0, kept = 0;
    BRINE_EACH_VECTOR (i, bucket->count)
        count += (size_t)__builtin_popcount(vbits(is_leaving(bucket, i)));
    if (!count)
        return true;
    if (!brine_bucket_reserve(particles, leavers, count + BRINE_LANES))
        return false;
    BRINE_EACH_VECTOR (i, bucket->count) {
        vint leaves = is_leaving(bucket, i), stays = ~leaves & vwithin(i, bucket->count);
        for (size_t column = 0; column < particles->width; column++) {
            int32_t *own = (int32_t *)brine_column(bucket, column);
            vint values = vload_int(own + i);
            vcompress((int32_t *)brine_column(leavers, column) + leavers->count, values, leaves);
            vcompress(own + kept, values, stays);
        }
        leavers->count += (size_t)__builtin_popcount(vbits(leaves));
        kept += (size_t)__builtin_popcount(vbits(stays));
    }
    bucket->count = kept;
    return true;
}

static bool move_and_count(void *user, size_t tile, int worker, brine_error *error) {
    const regrouping *job = user;
    if (!job->move(job->user, tile, worker, error))
        return false;
    departure *departure = &job->departures[tile];
    brine_bucket *bucket = &job->state->particles.buckets[tile];
    departure->home = job->state->tiles.places[tile];
    if (!bucket->count)
        return true;
    if (!find_box(departure, bucket, job->margin, error))
        return false;
    if (!set_apart(&job->state->particles, bucket, &departure->bucket))
        return brine_fail_memory(error);
    count_targets(departure);
    return true;
}

static bool retile(const regrouping *job, brine_error *error) {
    brine_place_set wanted = {0};
    bool ok = true;
    for (const departure *departure = job->departures; departure < job->departures + job->count;
         departure++)
        for (int32_t target = 0; ok && target < target_count(departure); target++)
            ok = brine_place_set_add(&wanted, place_of(departure, target)) ||
                 brine_fail_memory(error);
    ok = ok && brine_state_retile(job->state, &wanted.places, error);
    brine_place_set_release(&wanted);
    return ok;
}

static void assign_ranges(const regrouping *job) {
    for (size_t tile = 0; tile < job->state->tiles.count; tile++)
        job->ends[tile] = (uint32_t)job->state->particles.buckets[tile].count;
    for (const departure *departure = job->departures; departure < job->departures + job->count;
         departure++) {
        for (int32_t i = 0; i < target_count(departure); i++) {
            target *target = &departure->targets[i];
            if (!target->count)
                continue;
            target->tile = (uint32_t)brine_tiles_find(&job->state->tiles, place_of(departure, i));
            assert(target->tile != 0);
            target->first = job->ends[target->tile];
            job->ends[target->tile] += target->count;
        }
    }
}

/* ---- Copying ---- */

static void make_room(void *user, size_t tile) {
    const regrouping *job = user;
    brine_bucket *bucket = &job->state->particles.buckets[tile];
    if (brine_bucket_reserve(&job->state->particles, bucket, job->ends[tile]))
        bucket->count = job->ends[tile];
}

/* Makes positions relative to the new tile. A tiny negative one would round up to 8. */
static void localise_positions(const brine_bucket *bucket, size_t first, size_t size) {
    for (size_t axis = 0; axis < 3; axis++) {
        float *along = brine_column(bucket, axis) + first;
        BRINE_EACH_VECTOR (i, size) {
            vfloat at = vload(along + i);
            vstore(along + i, vmin(at - 8.0F * vfloor(at * 0.125F), vsplat(8 - 0x1p-21F)));
        }
    }
}

static void copy_run(const regrouping *job, const departure *departure, size_t first, size_t size) {
    int32_t targets[RUN + BRINE_LANES], chosen[RUN + BRINE_LANES];
    BRINE_EACH_VECTOR (i, size)
        vstore_int(targets + i, targets_of(departure, first + i) | ~vwithin(i, size));
    localise_positions(&departure->bucket, first, size);
    for (int32_t number = 0; number < target_count(departure); number++) {
        target *target = &departure->targets[number];
        size_t count = 0;
        BRINE_EACH_VECTOR (i, target->count ? size : 0)
            count += vcompress(chosen + count, vlane_numbers() + (int32_t)i,
                               vload_int(targets + i) == number);
        for (size_t column = 0; count && column < job->state->particles.width; column++) {
            const float *from = brine_column(&departure->bucket, column) + first;
            float *restrict to =
                brine_column(&job->state->particles.buckets[target->tile], column) + target->first;
            for (size_t i = 0; i < count; i++)
                to[i] = from[chosen[i]];
        }
        target->first += (uint32_t)count;
        target->count -= (uint32_t)count;
    }
}

static void copy_tile(void *user, size_t index, int worker) {
    const regrouping *job = user;
    departure *departure = &job->departures[index];
    for (size_t first = 0; first < departure->bucket.count; first += RUN)
        copy_run(job, departure, first,
                 departure->bucket.count - first < RUN ? departure->bucket.count - first : RUN);
}

static bool deliver(regrouping *job, brine_error *error) {
    const brine_tiles *tiles = &job->state->tiles;
    if (!(job->ends = calloc(tiles->count, sizeof *job->ends)))
        return brine_fail_memory(error);
    assign_ranges(job);
    brine_each_tile(tiles, make_room, job);
    if (job->state->particles.starved)
        return brine_fail_memory(error);
    brine_parallel_for(tiles->context, job->count, copy_tile, job);
    return true;
}

BRINE_DISPATCHED(bool, brine_state_regroup,
                 (brine_state * state, brine_tile_attempt *move, void *user, float margin,
                  brine_error *error),
                 (state, move, user, margin, error), state->tiles.isa) {
    assert(state->tiles.ranks->size == 1);
    regrouping job = {state,
                      move,
                      user,
                      margin,
                      calloc(state->tiles.count + 1, sizeof(departure)),
                      state->tiles.count};
    if (!job.departures)
        return brine_fail_memory(error);
    bool ok = brine_try_tiles(&state->tiles, move_and_count, &job, error) && retile(&job, error) &&
              deliver(&job, error);
    for (departure *departure = job.departures; departure < job.departures + job.count;
         departure++) {
        brine_bucket_release(&departure->bucket);
        free(departure->targets);
    }
    free(job.departures);
    free(job.ends);
    return ok;
}
