/* Arenas, growing arrays and large buffers. Every allocation here may fail, giving NULL. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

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

/* A zeroed array is empty; free(array.items) releases it. */
#define BRINE_ARRAY(type)                                                                          \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* `items` is the address of the array's pointer. */
bool brine_array_reserve(void *items, size_t *capacity, size_t count, size_t size);

#define BRINE_RESERVE(array, wanted)                                                               \
    brine_array_reserve(&(array).items, &(array).capacity, wanted,                                 \
                        sizeof(__typeof__(*(array).items)))

/* Appends an item, and tells whether there was memory for it. */
#define BRINE_PUSH(array, ...)                                                                     \
    (BRINE_RESERVE(array, (array).count + 1) &&                                                    \
     ((array).items[(array).count] = (__VA_ARGS__), (array).count++, true))

/* Uninitialised and aligned for vectors; large ones ask for huge pages. Release with free(). */
void *brine_allocate_buffer(size_t count, size_t size);

/* The machine's memory, or the limit of the process or its control group if that is lower. */
size_t brine_memory_available(void);
