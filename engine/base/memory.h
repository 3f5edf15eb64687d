/* Arenas and large buffers. Every allocation here may fail, giving NULL. */
#pragma once

#include "brine_base.h"

/* Many allocations that are freed together. A zeroed arena is empty. */
typedef struct brine_arena {
    struct brine_arena_block *blocks;
    size_t bytes;
} brine_arena;

/* Zeroed, and aligned for any scalar. */
void *brine_arena_allocate(brine_arena *arena, size_t count, size_t size);
void *brine_arena_copy(brine_arena *arena, const void *data, size_t size);
char *brine_arena_text(brine_arena *arena, const char *text);
void brine_arena_release(brine_arena *arena);

/* Uninitialised and aligned for vectors; large ones ask for huge pages. Release with free(). */
void *brine_allocate_buffer(size_t count, size_t size);

/* The machine's memory, or the limit of the process or its control group if that is lower. */
size_t brine_memory_available(void);
