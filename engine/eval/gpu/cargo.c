#include "engine/eval/gpu/cargo.h"

#include "engine/base/map.h"

enum {
    LARGE = 256 << 10, /* bytes */
    ALIGNMENT = 16
};

static const char *pointer_at(const void *place) {
    const char *pointer = NULL;
    memcpy(&pointer, place, sizeof pointer);
    return pointer;
}

void brine_cargo_add(brine_cargo *cargo, const void *start, size_t bytes) {
    cargo->lacked_memory |=
        start && bytes && !BRINE_PUSH(cargo->parcels, (brine_parcel){start, bytes});
}

void brine_cargo_follow(brine_cargo *cargo, const void *place, size_t bytes) {
    if (!pointer_at(place))
        return;
    cargo->lacked_memory |=
        bytes && !BRINE_PUSH(cargo->parcels, (brine_parcel){pointer_at(place), bytes, true});
    cargo->lacked_memory |= !BRINE_PUSH(cargo->links, place);
}

/* ---- Sorting ---- */

static int compare_starts(const void *first, const void *second) {
    uintptr_t a = (uintptr_t)((const brine_parcel *)first)->start,
              b = (uintptr_t)((const brine_parcel *)second)->start;
    return (a > b) - (a < b);
}

static int compare_place(const void *memory, const void *item) {
    const brine_parcel *parcel = item;
    uintptr_t place = (uintptr_t)memory, start = (uintptr_t)parcel->start;
    return place < start ? -1 : place - start >= parcel->bytes;
}

static brine_parcel *parcel_at(const brine_cargo *cargo, const void *memory) {
    return bsearch(memory, cargo->parcels.items, cargo->parcels.count, sizeof(brine_parcel),
                   compare_place);
}

/* Afterwards they are in order and apart, and only those that are to be cached have owners. */
static void merge_parcels(brine_cargo *cargo) {
    brine_parcel *parcels = cargo->parcels.items, *last = parcels;
    qsort(parcels, cargo->parcels.count, sizeof *parcels, compare_starts);
    for (const brine_parcel *next = parcels + 1; next < parcels + cargo->parcels.count; next++) {
        if (compare_place(next->start, last) > 0) {
            *++last = *next;
            continue;
        }
        size_t reach = (size_t)(next->start - last->start) + next->bytes;
        last->bytes = reach > last->bytes ? reach : last->bytes;
        last->owner = brine_key_is_0(next->owner) ? next->owner : last->owner;
    }
    cargo->parcels.count = (size_t)(last - parcels) + 1;
    for (brine_parcel *parcel = parcels; parcel <= last; parcel++)
        parcel->owner = parcel->bytes < LARGE ? (brine_key){{0}} : parcel->owner;
    for (size_t i = 0; i < cargo->links.count; i++)
        if ((last = parcel_at(cargo, cargo->links.items[i])))
            last->owner = (brine_key){{0}};
}

void *brine_cargo_address(const brine_cargo *cargo, const void *memory) {
    const brine_parcel *parcel = memory ? parcel_at(cargo, memory) : NULL;
    return parcel ? parcel->address + ((const char *)memory - parcel->start) : NULL;
}

/* ---- Large parcels ---- */

static void destroy_copy(void *buffer) {
    brine_buffer_destroy(buffer);
}

brine_buffer *brine_context_allocate(brine_context *context, size_t bytes, bool can_export,
                                     brine_error *error) {
    brine_buffer *buffer = brine_gpu_allocate(context->gpu, bytes, can_export, error);
    return buffer || !brine_cache_drop_unused(context->cache, destroy_copy)
               ? buffer
               : brine_gpu_allocate(context->gpu, bytes, can_export, error);
}

typedef struct copying {
    brine_context *context;
    const brine_parcel *parcel;
} copying;

static brine_resource load_copy(const void *user, brine_error *error) {
    const copying *job = user;
    const brine_parcel *parcel = job->parcel;
    brine_buffer *buffer = brine_context_allocate(job->context, parcel->bytes, false, error);
    if (buffer && brine_buffer_write(buffer, 0, parcel->start, parcel->bytes, error))
        return (brine_resource){buffer, parcel->bytes, destroy_copy, parcel->is_fleeting};
    brine_buffer_destroy(buffer);
    return (brine_resource){0};
}

static bool ship_cached(brine_cargo *cargo, brine_context *context, brine_parcel *parcel,
                        brine_error *error) {
    const uintptr_t place[] = {(uintptr_t)parcel->start, parcel->bytes};
    brine_key key = brine_key_add(parcel->owner, place, sizeof place);
    if (!BRINE_RESERVE(cargo->cached, cargo->cached.count + 1))
        return brine_fail_memory(error);
    const brine_buffer *buffer =
        brine_cache_acquire(context->cache, key, load_copy, &(copying){context, parcel}, error);
    if (!buffer)
        return false;
    cargo->cached.items[cargo->cached.count++] = key;
    parcel->address = brine_buffer_address(buffer, 0);
    return true;
}

/* ---- The rest, which share a buffer ---- */

/* A parcel is as far past a round address there as here. */
static size_t place_parcel(const brine_parcel *parcel, size_t *used) {
    size_t offset =
        (*used + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT + (uintptr_t)parcel->start % ALIGNMENT;
    *used = offset + parcel->bytes;
    return offset;
}

static void pack(brine_cargo *cargo, char *image) {
    char *base = brine_buffer_address(cargo->buffer, 0);
    size_t used = 0;
    for (brine_parcel *parcel = cargo->parcels.items;
         parcel < cargo->parcels.items + cargo->parcels.count; parcel++) {
        if (!brine_key_is_0(parcel->owner))
            continue;
        size_t offset = place_parcel(parcel, &used);
        parcel->address = base + offset;
        memcpy(image + offset, parcel->start, parcel->bytes);
    }
    for (size_t i = 0; i < cargo->links.count; i++) {
        const void *address = brine_cargo_address(cargo, pointer_at(cargo->links.items[i]));
        const char *place = brine_cargo_address(cargo, cargo->links.items[i]);
        if (place)
            memcpy(image + (place - base), &address, sizeof address);
    }
}

static void unship(brine_cargo *cargo, brine_context *context) {
    while (cargo->cached.count)
        brine_cache_release(context->cache, cargo->cached.items[--cargo->cached.count]);
    brine_buffer_destroy(cargo->buffer);
    cargo->buffer = NULL;
}

bool brine_cargo_ship(brine_cargo *cargo, brine_context *context, brine_error *error) {
    if (cargo->lacked_memory)
        return brine_fail_memory(error);
    merge_parcels(cargo);
    size_t bytes = 0;
    bool ok = true;
    for (brine_parcel *parcel = cargo->parcels.items;
         ok && parcel < cargo->parcels.items + cargo->parcels.count; parcel++) {
        if (brine_key_is_0(parcel->owner))
            place_parcel(parcel, &bytes);
        else
            ok = ship_cached(cargo, context, parcel, error);
    }
    char *image = NULL;
    ok = ok && (cargo->buffer = brine_context_allocate(context, bytes, false, error)) &&
         ((image = calloc(bytes + 1, 1)) || brine_fail_memory(error));
    if (ok)
        pack(cargo, image);
    ok = ok && brine_buffer_write(cargo->buffer, 0, image, bytes, error);
    free(image);
    if (!ok)
        unship(cargo, context);
    return ok;
}

void brine_cargo_release(brine_cargo *cargo, brine_context *context) {
    unship(cargo, context);
    free(cargo->parcels.items);
    free(cargo->links.items);
    free(cargo->cached.items);
}
