/* Structs that point at each other, copied to a GPU with their pointers changed to match. Kernels
 * thus read the same structs there as here. A zeroed cargo is empty. */
#pragma once

#include "engine/graph/context.h"

/* Some of the host's memory. Parcels may overlap. */
typedef struct brine_parcel {
    const char *start;
    size_t bytes;
    bool is_followed; /* and not added outright */
    /* Not 0 if it lies in some data of the context's cache, and then different for each loading of
     * that. If it is large too, its copy is cached, for other snapshots. */
    brine_key owner;
    bool is_fleeting;
    char *address; /* on the GPU, once it is shipped */
} brine_parcel;

typedef struct brine_cargo {
    BRINE_ARRAY(brine_parcel) parcels;
    BRINE_ARRAY(const char *) links; /* the places of the pointers that are followed */
    bool lacked_memory;              /* shipping then fails */
    brine_buffer *buffer;
    BRINE_ARRAY(brine_key) cached;
} brine_cargo;

void brine_cargo_add(brine_cargo *cargo, const void *start, size_t bytes);
/* Takes the place of a pointer, and adds so many bytes of what it points at, unless it is NULL. */
void brine_cargo_follow(brine_cargo *cargo, const void *place, size_t bytes);

/* It may be tried again after a failure. */
bool brine_cargo_ship(brine_cargo *cargo, brine_context *context, brine_error *error);
/* Once it is shipped. NULL if the memory is in no parcel. */
void *brine_cargo_address(const brine_cargo *cargo, const void *memory);
void brine_cargo_release(brine_cargo *cargo, brine_context *context);

/* brine_gpu_allocate, which makes room if need be, by dropping the copies that nothing uses. */
brine_buffer *brine_context_allocate(brine_context *context, size_t bytes, bool can_export,
                                     brine_error *error);
