/* Load balancing of the slab decomposition. A tile's work is estimated from its cells and
 * particles, never from timings, so every rank chooses the same cuts and a run can be repeated. */
#include "engine/sparse/balance.h"

#include <assert.h>

#define PARTICLES_IN_A_TILE 1000.0 /* this many take as long as a tile's cells do */
#define WORTHWHILE 0.92            /* new cuts must bring the busiest rank's work below this */

/* ---- Choosing cuts ---- */

/* The tiles that have one x. */
typedef struct slab {
    int64_t x;
    double work;
} slab;

typedef BRINE_ARRAY(slab) slabs;

static bool add_work(slabs *all, int32_t x, double work) {
    if (!all->count || all->items[all->count - 1].x != x)
        return BRINE_PUSH(*all, (slab){x, work});
    all->items[all->count - 1].work += work;
    return true;
}

static int compare_slabs(const void *first, const void *second) {
    const slab *a = first, *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->work > b->work) - (a->work < b->work);
}

/* Sums each slab's work over the ranks, leaving every rank with the same sorted list. */
static bool pool_slabs(brine_communicator *ranks, slabs *all) {
    slabs parts = {0};
    bool ok = true;
    brine_all_gather(ranks, (brine_bytes){all->items, all->count * sizeof(slab)});
    for (int rank = 0; rank < ranks->size; rank++)
        for (size_t i = 0; ok && i < ranks->in[rank].size / sizeof(slab); i++)
            ok = BRINE_PUSH(parts, ((const slab *)ranks->in[rank].data)[i]);
    if (parts.count)
        qsort(parts.items, parts.count, sizeof(slab), compare_slabs);
    all->count = 0;
    for (size_t i = 0; ok && i < parts.count; i++)
        ok = add_work(all, (int32_t)parts.items[i].x, parts.items[i].work);
    free(parts.items);
    return ok;
}

/* Each rank takes the slabs whose middles are within its share of what is left. */
static void choose_cuts(const slabs *all, int size, int32_t *cuts) {
    double left = 0;
    for (size_t i = 0; i < all->count; i++)
        left += all->items[i].work;
    size_t next = 0;
    for (int rank = 1; rank < size; rank++) {
        double share = left / (size - rank + 1), taken = 0;
        while (next < all->count && (taken == 0 || taken + all->items[next].work / 2 < share))
            taken += all->items[next++].work;
        left -= taken;
        cuts[rank] = next ? (int32_t)all->items[next - 1].x + 1 : 0;
        assert(cuts[rank - 1] <= cuts[rank]);
    }
}

static double busiest(const slabs *all, const int32_t *cuts) {
    double most = 0, work = 0;
    for (size_t i = 0; i < all->count; i++) {
        for (; all->items[i].x >= cuts[1]; cuts++)
            work = 0;
        most = brine_max(most, work += all->items[i].work);
    }
    return most;
}

bool brine_tiles_divide(brine_communicator *ranks, brine_places *places) {
    slabs all = {0};
    bool ok = true;
    if (ranks->size == 1)
        return true;
    brine_places_sort(places);
    for (size_t i = 0; ok && i < places->count; i++)
        ok = add_work(&all, places->items[i].x, 1);
    if ((ok = ok && pool_slabs(ranks, &all)))
        choose_cuts(&all, ranks->size, ranks->cuts);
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
        brine_tile_run held = brine_tiles_border(&state->tiles, rank, true);
        for (size_t tile = held.first; ok && tile < held.end; tile++)
            ok = pack_tile(&buffers[rank], state, tile,
                           brine_rank_of(ranks, state->tiles.places[tile].x) == rank);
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
        ok = add_work(all, state->tiles.places[tile].x,
                      (state->array_count ? 1 : 0.01) +
                          (double)state->particles.buckets[tile].count / PARTICLES_IN_A_TILE);
    return ok;
}

bool brine_rebalance(brine_solver *leader, bool *has_moved, brine_error *error) {
    brine_communicator *ranks = leader->state.tiles.ranks;
    int32_t cuts[BRINE_MAX_RANKS + 1];
    size_t bytes = ((size_t)ranks->size + 1) * sizeof *cuts;
    slabs all = {0};
    bool ok = true;
    if (ranks->size == 1)
        return true;
    for (const brine_solver *solver = leader; ok && solver; solver = solver->next)
        ok = weigh(&solver->state, &all);
    ok = (ok && pool_slabs(ranks, &all)) || brine_fail_memory(error);
    choose_cuts(&all, ranks->size, memcpy(cuts, ranks->cuts, bytes));
    *has_moved = ok && busiest(&all, cuts) < WORTHWHILE * busiest(&all, ranks->cuts);
    free(all.items);
    if (*has_moved)
        memcpy(ranks->cuts, cuts, bytes);
    for (brine_solver *solver = leader; ok && *has_moved && solver; solver = solver->next)
        ok = hand_over(&solver->state, error);
    return ok;
}
