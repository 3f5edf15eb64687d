#include "engine/base/memory.h"

#include "engine/base/cgroup.h"
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    ARENA_BLOCK = 32 << 10,
    CACHE_LINE = 64,
    HUGE_PAGE = 2 << 20
};

struct brine_arena_block {
    struct brine_arena_block *next;
    size_t used, size;
    max_align_t data[];
};

static bool total_size(size_t count, size_t size, size_t alignment, size_t *total) {
    if (__builtin_mul_overflow(count, size, total) || *total > SIZE_MAX / 2)
        return false;
    *total = (*total + alignment - 1) / alignment * alignment;
    return true;
}

void *brine_arena_allocate(brine_arena *arena, size_t count, size_t size) {
    size_t total = 0;
    if (!total_size(count, size, _Alignof(max_align_t), &total))
        return NULL;
    struct brine_arena_block *block = arena->blocks;
    if (!block || block->size - block->used < total) {
        size_t room = total > ARENA_BLOCK ? total : ARENA_BLOCK;
        block = calloc(1, sizeof *block + room);
        if (!block)
            return NULL;
        block->next = arena->blocks;
        block->size = room;
        arena->blocks = block;
        arena->bytes += room;
    }
    void *result = (char *)block->data + block->used;
    block->used += total;
    return result;
}

void *brine_arena_copy(brine_arena *arena, const void *data, size_t size) {
    void *copy = brine_arena_allocate(arena, 1, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

char *brine_arena_text(brine_arena *arena, const char *text) {
    return brine_arena_copy(arena, text, strlen(text) + 1);
}

void brine_arena_release(brine_arena *arena) {
    while (arena->blocks) {
        struct brine_arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
    arena->bytes = 0;
}

bool brine_array_reserve(void *items, size_t *capacity, size_t count, size_t size) {
    if (count <= *capacity)
        return true;
    size_t room = count > 2 * *capacity + 8 ? count : 2 * *capacity + 8;
    size_t total = 0;
    void *grown = NULL;
    memcpy(&grown, items, sizeof grown);
    if (!total_size(room, size, 1, &total) || !(grown = realloc(grown, total)))
        return false;
    memcpy(items, &grown, sizeof grown);
    *capacity = room;
    return true;
}

void *brine_allocate_buffer(size_t count, size_t size) {
    size_t total = 0;
    if (!total_size(count ? count : 1, size, CACHE_LINE, &total))
        return NULL;
    void *buffer = NULL;
    if (posix_memalign(&buffer, total >= HUGE_PAGE ? HUGE_PAGE : CACHE_LINE, total) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    if (total >= HUGE_PAGE)
        madvise(buffer, total, MADV_HUGEPAGE); /* scattered reads otherwise wait on the TLB */
#endif
    return buffer;
}

size_t brine_memory_available(void) {
    size_t bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct rlimit limit;
    if (getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur < bytes)
        bytes = limit.rlim_cur;
    double allowed = brine_cgroup_bytes("");
    return allowed < (double)bytes ? (size_t)allowed : bytes;
}
