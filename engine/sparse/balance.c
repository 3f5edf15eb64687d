/* Load balancing of the slab decomposition: along which axis to cut, and where. A tile's work is
 * estimated from its cells and particles, never from timings, so every rank chooses the same cuts
 * and a run can be repeated. */
#include "engine/sparse/balance.h"

#include <assert.h>

#define PARTICLES_IN_A_TILE 1000.0 /* this many take as long as a tile's cells do */
#define BORDER_WORK 0.3            /* exchanging a tile beside a cut, over working on it */
#define WORTHWHILE 0.92            /* new cuts must bring the busiest rank's work below this */

/* ---- Choosing cuts ---- */

/* The tiles within one of the coarsest along an axis. Its place counts the finest. */
typedef struct slab {
    int32_t axis, place;
    double work;
} slab;

typedef BRINE_ARRAY(slab) slabs;

typedef struct division {
    int axis;
    int32_t width; /* of a slab */
    int32_t cuts[BRINE_MAX_RANKS + 1];
} division;

static bool add_tile(slabs *all, const brine_communicator *ranks, brine_coordinate place,
                     double work) {
    bool ok = true;
    place = brine_coordinate_scale(
        brine_coordinate_coarsen(brine_place_span(place).low, ranks->coarsest),
        1 << ranks->coarsest);
    for (int axis = 0; axis < 3; axis++)
        ok &= BRINE_PUSH(*all, (slab){axis, brine_coordinate_along(place, axis), work});
    return ok;
}

static int compare_slabs(const void *first, const void *second) {
    const slab *a = first, *b = second;
    return a->axis != b->axis     ? a->axis - b->axis
           : a->place != b->place ? (a->place > b->place) - (a->place < b->place)
                                  : (a->work > b->work) - (a->work < b->work);
}

/* Sorts them, and sums those that are the same slab. */
static void merge_slabs(slabs *all) {
    size_t count = 0;
    if (all->count)
        qsort(all->items, all->count, sizeof(slab), compare_slabs);
    for (size_t i = 0; i < all->count; i++) {
        slab next = all->items[i];
        if (count && all->items[count - 1].axis == next.axis &&
            all->items[count - 1].place == next.place)
            all->items[count - 1].work += next.work;
        else
            all->items[count++] = next;
    }
    all->count = count;
}

/* Sums each slab's work over the ranks, leaving every rank with the same sorted list. */
static bool pool_slabs(brine_communicator *ranks, slabs *all) {
    bool ok = true;
    merge_slabs(all);
    brine_all_gather(ranks, (brine_bytes){all->items, all->count * sizeof(slab)});
    slabs pooled = {0};
    for (int rank = 0; rank < ranks->size; rank++)
        for (size_t i = 0; ok && i < ranks->in[rank].size / sizeof(slab); i++)
            ok = BRINE_PUSH(pooled, ((const slab *)ranks->in[rank].data)[i]);
    free(all->items);
    *all = pooled;
    merge_slabs(all);
    return ok;
}

/* Those along one axis, which it borrows. */
static slabs slabs_along(const slabs *all, int axis) {
    size_t first = 0, end = 0;
    for (size_t i = 0; i < all->count; i++) {
        first += all->items[i].axis < axis;
        end += all->items[i].axis <= axis;
    }
    return end > first ? (slabs){all->items + first, end - first} : (slabs){0};
}

/* Each rank takes the slabs whose middles are within its share of what is left. */
static void choose_cuts(const slabs *all, int size, division *chosen) {
    slabs row = slabs_along(all, chosen->axis);
    double left = 0;
    for (size_t i = 0; i < row.count; i++)
        left += row.items[i].work;
    size_t next = 0;
    for (int rank = 1; rank < size; rank++) {
        double share = left / (size - rank + 1), taken = 0;
        while (next < row.count && (taken == 0 || taken + row.items[next].work / 2 < share))
            taken += row.items[next++].work;
        left -= taken;
        chosen->cuts[rank] = next ? row.items[next - 1].place + chosen->width : 0;
        assert(chosen->cuts[rank - 1] <= chosen->cuts[rank]);
    }
}

static double busiest(const slabs *all, const division *division) {
    slabs row = slabs_along(all, division->axis);
    const int32_t *cuts = division->cuts;
    double most = 0, work = 0;
    for (size_t i = 0; i < row.count; i++) {
        for (; row.items[i].place >= cuts[1]; cuts++)
            work = 0;
        int borders =
            (row.items[i].place == cuts[0]) + (row.items[i].place + division->width == cuts[1]);
        most = brine_max(most, work += row.items[i].work * (1 + BORDER_WORK * borders));
    }
    return most;
}

static division division_of(const brine_communicator *ranks) {
    division present = {ranks->axis, 1 << ranks->coarsest};
    memcpy(present.cuts, ranks->cuts, ((size_t)ranks->size + 1) * sizeof *ranks->cuts);
    return present;
}

/* Takes the best cuts, if they bring the busiest rank's work below `share` of what it is. */
static bool move_cuts(brine_communicator *ranks, const slabs *all, double share) {
    division best = division_of(ranks), tried = best;
    double least = share * busiest(all, &best);
    bool has_moved = false;
    for (tried.axis = 0; tried.axis < 3; tried.axis++) {
        choose_cuts(all, ranks->size, &tried);
        if (busiest(all, &tried) >= least)
            continue;
        best = tried;
        least = busiest(all, &best);
        has_moved = true;
    }
    ranks->axis = best.axis;
    memcpy(ranks->cuts, best.cuts, ((size_t)ranks->size + 1) * sizeof *ranks->cuts);
    return has_moved;
}

bool brine_tiles_divide(brine_communicator *ranks, brine_places *places) {
    slabs all = {0};
    bool ok = true;
    if (ranks->size == 1)
        return true;
    brine_places_sort(places, 0);
    for (size_t i = 0; ok && i < places->count; i++)
        ok = add_tile(&all, ranks, places->items[i], 1);
    if ((ok = ok && pool_slabs(ranks, &all)))
        move_cuts(ranks, &all, INFINITY);
    free(all.items);
    return ok;
}

/* ---- Handing tiles over. Each is sent as a header, its lasting cells and its particles ---- */

typedef struct header {
    brine_coordinate place;
    uint32_t particles;
} header;

typedef BRINE_ARRAY(char) buffer;

static bool pack(buffer *buffer, const void *data, size_t size) {
    if (!BRINE_RESERVE(*buffer, buffer->count + size))
        return false;
    memcpy(buffer->items + buffer->count, data, size);
    buffer->count += size;
    return true;
}

static bool pack_tile(buffer *buffer, brine_state *state, size_t tile, bool with_particles) {
    brine_bucket *bucket = &state->particles.buckets[tile];
    header header = {state->tiles.places[tile], with_particles ? (uint32_t)bucket->count : 0};
    bool ok = pack(buffer, &header, sizeof header);
    for (size_t i = 0; ok && i < state->array_count; i++)
        ok = !state->arrays[i].persists ||
             pack(buffer, brine_cells_of(*state->arrays[i].cells, tile),
                  BRINE_CELLS * sizeof(float));
    for (size_t column = 0; ok && header.particles && column < state->particles.width; column++)
        ok = pack(buffer, brine_column(bucket, column), bucket->count * sizeof(float));
    if (with_particles)
        brine_bucket_release(bucket);
    return ok;
}

static const char *unpack(void *to, const char *from, size_t size) {
    memcpy(to, from, size);
    return from + size;
}

static bool unpack_tiles(brine_state *state, brine_bytes message) {
    for (const char *next = message.data;
         message.size && next < (const char *)message.data + message.size;) {
        header header;
        next = unpack(&header, next, sizeof header);
        size_t tile = brine_tiles_find(&state->tiles, header.place);
        assert(tile != 0);
        brine_bucket *bucket = &state->particles.buckets[tile];
        for (size_t i = 0; i < state->array_count; i++)
            if (state->arrays[i].persists)
                next = unpack(brine_cells_of(*state->arrays[i].cells, tile), next,
                              BRINE_CELLS * sizeof(float));
        if (!brine_bucket_reserve(&state->particles, bucket, header.particles))
            return false;
        for (size_t column = 0; header.particles && column < state->particles.width; column++)
            next = unpack(brine_column(bucket, column), next, header.particles * sizeof(float));
        bucket->count = header.particles;
    }
    return true;
}

/* Sends tiles to their new owners. The cuts have been changed already, but the tiles have not. */
static bool hand_over(brine_state *state, brine_error *error) {
    brine_communicator *ranks = state->tiles.ranks;
    brine_places owned = {0};
    buffer buffers[BRINE_MAX_RANKS] = {{0}};
    bool ok = true;
    for (size_t tile = state->tiles.first; ok && tile < state->tiles.end; tile++)
        ok = BRINE_PUSH(owned, state->tiles.places[tile]);
    for (int rank = 0; ok && rank < ranks->size; rank++) {
        for (size_t i = 0; ok && rank != ranks->rank && i < owned.count; i++) {
            int32_t slab = brine_slab_of(ranks, owned.items[i]), halo = 1 << state->tiles.coarsest;
            if (slab >= ranks->cuts[rank] - halo && slab < ranks->cuts[rank + 1] + halo)
                ok = pack_tile(&buffers[rank], state, state->tiles.first + i,
                               brine_rank_of(ranks, owned.items[i]) == rank);
        }
    }
    ok = ok ? brine_state_retile(state, &owned, error) : brine_fail_memory(error);
    for (int rank = 0; ok && rank < ranks->size; rank++)
        ranks->out[rank] = (brine_bytes){buffers[rank].items, buffers[rank].count};
    if (ok)
        brine_all_to_all(ranks);
    for (int rank = 0; rank < ranks->size; rank++) {
        free(buffers[rank].items);
        ok = ok && (unpack_tiles(state, ranks->in[rank]) || brine_fail_memory(error));
    }
    free(owned.items);
    return ok;
}

static bool weigh(const brine_state *state, slabs *all) {
    bool ok = true;
    for (size_t tile = state->tiles.first; ok && tile < state->tiles.end; tile++)
        ok = add_tile(all, state->tiles.ranks, state->tiles.places[tile],
                      (state->array_count ? 1 : 0.01) +
                          (double)state->particles.buckets[tile].count / PARTICLES_IN_A_TILE);
    return ok;
}

bool brine_rebalance(brine_solver *leader, bool *has_moved, brine_error *error) {
    brine_communicator *ranks = leader->state.tiles.ranks;
    slabs all = {0};
    bool ok = true;
    if (ranks->size == 1)
        return true;
    for (const brine_solver *solver = leader; ok && solver; solver = solver->next)
        ok = weigh(&solver->state, &all);
    ok = (ok && pool_slabs(ranks, &all)) || brine_fail_memory(error);
    *has_moved = ok && move_cuts(ranks, &all, WORTHWHILE);
    free(all.items);
    for (brine_solver *solver = leader; ok && *has_moved && solver; solver = solver->next)
        ok = hand_over(&solver->state, error);
    return ok;
}
