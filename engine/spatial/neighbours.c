#include "engine/spatial/neighbours.h"

#include "engine/base/lattice.h"
#include "engine/base/map.h"
#include "engine/base/memory.h"

#include <stdatomic.h>
#include <string.h>

#define FURTHEST_CELL 0x1p30

enum {
    CHUNK = 1 << 16,
    BLOCKS_PER_TASK = 64,
    AHEAD = 16 /* points whose counters are fetched early, since an atomic waits out its miss */
};

typedef struct sorting {
    brine_neighbours *index;
    const brine_geometry *points;
    brine_places *met; /* the blocks that each chunk has points in */
    uint32_t *cells;   /* by point, among all the blocks' cells */
    atomic_bool failed;
} sorting;

static brine_coordinate cell_of(const sorting *job, size_t point) {
    double *const *position = job->points->position, scale = 1 / job->index->cell_size;
    return (brine_coordinate){(int32_t)floor(position[0][point] * scale),
                              (int32_t)floor(position[1][point] * scale),
                              (int32_t)floor(position[2][point] * scale)};
}

static size_t chunk_end(const sorting *job, size_t chunk) {
    return (chunk + 1) * CHUNK < job->index->count ? (chunk + 1) * CHUNK : job->index->count;
}

/* ---- Finding the blocks ---- */

static void meet_blocks(void *user, size_t chunk, int worker) {
    sorting *job = user;
    brine_place_set met = {0};
    bool ok = brine_lattice_start(&met.numbers);
    for (size_t i = chunk * CHUNK, end = chunk_end(job, chunk); ok && i < end; i++) {
        brine_coordinate place = brine_coordinate_coarsen(cell_of(job, i), 2);
        /* The inline test spares most points a call. */
        ok = brine_lattice_get(&met.numbers, place) || brine_place_set_add(&met, place);
    }
    if (!ok)
        job->failed = true;
    brine_lattice_release(&met.numbers);
    job->met[chunk] = met.places;
}

static bool find_blocks(sorting *job, brine_context *context, size_t chunks) {
    brine_neighbours *index = job->index;
    brine_place_set all = {0};
    bool ok =
        brine_lattice_start(&all.numbers) && (job->met = calloc(chunks + 1, sizeof *job->met));
    if (ok)
        brine_parallel_for(context, chunks, meet_blocks, job);
    for (size_t chunk = 0; job->met && chunk < chunks; chunk++) {
        for (size_t i = 0; ok && i < job->met[chunk].count; i++)
            ok = brine_place_set_add(&all, job->met[chunk].items[i]);
        free(job->met[chunk].items);
    }
    free(job->met);
    brine_places_sort(&all.places, 0);
    index->by_place = all.numbers;
    index->places = all.places.items;
    index->block_count = all.places.count;
    for (size_t i = 0; ok && i < index->block_count; i++)
        ok = brine_lattice_set(&index->by_place, index->places[i], (uint32_t)i + 1);
    return ok && !job->failed && index->block_count < UINT32_MAX / BRINE_BLOCK_CELLS;
}

/* ---- Sorting by cell. `starts` holds counts, then ends, and then starts. ---- */

static void count_points(void *user, size_t chunk, int worker) {
    const sorting *job = user;
    for (size_t i = chunk * CHUNK, end = chunk_end(job, chunk); i < end; i++) {
        brine_coordinate cell = cell_of(job, i);
        uint32_t block =
            brine_lattice_get(&job->index->by_place, brine_coordinate_coarsen(cell, 2)) - 1;
        job->cells[i] = block * BRINE_BLOCK_CELLS +
                        (uint32_t)((cell.x & 3) << 4 | (cell.y & 3) << 2 | (cell.z & 3));
    }
    for (size_t i = chunk * CHUNK, end = chunk_end(job, chunk); i < end; i++) {
        __builtin_prefetch(&job->index->starts[job->cells[i + AHEAD < end ? i + AHEAD : i]], 1);
        __atomic_fetch_add(&job->index->starts[job->cells[i]], 1, __ATOMIC_RELAXED);
    }
}

static void place_points(void *user, size_t chunk, int worker) {
    const sorting *job = user;
    uint32_t *starts = job->index->starts, *cells = job->cells;
    size_t first = chunk * CHUNK, end = chunk_end(job, chunk);
    for (size_t i = end; i-- > first;) {
        __builtin_prefetch(&starts[cells[i >= first + AHEAD ? i - AHEAD : i]], 1);
        cells[i] = __atomic_sub_fetch(&starts[cells[i]], 1, __ATOMIC_RELAXED);
    }
    for (size_t i = first; i < end; i++)
        job->index->order[cells[i]] = (uint32_t)i;
}

static int compare_points(const void *a, const void *b) {
    return *(const uint32_t *)a < *(const uint32_t *)b ? -1 : 1;
}

/* Threads left a cell's points in any order. */
static void order_cell(uint32_t *points, size_t count) {
    if (count > 48) {
        qsort(points, count, sizeof *points, compare_points);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint32_t point = points[i];
        size_t place = i;
        for (; place > 0 && points[place - 1] > point; place--)
            points[place] = points[place - 1];
        points[place] = point;
    }
}

static void finish_blocks(void *user, size_t task, int worker) {
    const sorting *job = user;
    const brine_neighbours *index = job->index;
    for (size_t block = task * BLOCKS_PER_TASK;
         block < (task + 1) * BLOCKS_PER_TASK && block < index->block_count; block++) {
        const uint32_t *starts = index->starts + block * BRINE_BLOCK_CELLS;
        const int32_t place[] = {index->places[block].x, index->places[block].y,
                                 index->places[block].z};
        for (size_t cell = 0; cell < BRINE_BLOCK_CELLS; cell++)
            order_cell(index->order + starts[cell], starts[cell + 1] - starts[cell]);
        for (int axis = 0; axis < 3; axis++)
            for (size_t i = starts[0]; i < starts[BRINE_BLOCK_CELLS]; i++)
                index->local[axis][i] = (float)(job->points->position[axis][index->order[i]] -
                                                4.0 * place[axis] * index->cell_size);
    }
}

static bool sort_points(sorting *job, brine_context *context, size_t chunks) {
    brine_neighbours *index = job->index;
    size_t cell_count = index->block_count * BRINE_BLOCK_CELLS;
    index->starts = calloc(cell_count + 1, sizeof *index->starts);
    index->order = brine_allocate_buffer(index->count, sizeof *index->order);
    job->cells = brine_allocate_buffer(index->count, sizeof *job->cells);
    if (!index->starts || !index->order || !job->cells ||
        !brine_neighbours_allocate(index, index->local, 3))
        return false;
    brine_parallel_for(context, chunks, count_points, job);
    for (size_t cell = 0, total = 0; cell <= cell_count; cell++) {
        index->fullest =
            index->starts[cell] > index->fullest ? index->starts[cell] : index->fullest;
        index->starts[cell] = (uint32_t)(total += index->starts[cell]);
    }
    brine_parallel_for(context, chunks, place_points, job);
    brine_parallel_for(context, (index->block_count + BLOCKS_PER_TASK - 1) / BLOCKS_PER_TASK,
                       finish_blocks, job);
    return true;
}

bool brine_neighbours_build(brine_neighbours *index, brine_context *context,
                            const brine_geometry *points, double cell_size, brine_error *error) {
    *index = (brine_neighbours){cell_size, points->point_count, brine_geometry_bounds(points)};
    for (int axis = 0; axis < 3 && index->count; axis++) {
        double furthest = brine_magnitude(brine_box_side(&index->bounds, axis));
        if (!(furthest / cell_size < FURTHEST_CELL))
            return brine_fail(error,
                              "a point is %g m from the origin, which is too far to resolve %g m",
                              furthest, cell_size);
    }
    sorting job = {index, points};
    size_t chunks = (index->count + CHUNK - 1) / CHUNK;
    bool ok = find_blocks(&job, context, chunks) && sort_points(&job, context, chunks);
    free(job.cells);
    return ok || brine_fail_memory(error);
}

void brine_neighbours_release(brine_neighbours *index) {
    brine_lattice_release(&index->by_place);
    free(index->places);
    free(index->starts);
    free(index->order);
    free(index->local[0]);
}

bool brine_neighbours_allocate(const brine_neighbours *index, float **sorted, size_t arrays) {
    size_t length = index->count + BRINE_SORTED_PADDING;
    if (!(sorted[0] = brine_allocate_buffer(arrays * length, sizeof(float))))
        return false;
    memset(sorted[0], 0, arrays * length * sizeof(float));
    for (size_t i = 1; i < arrays; i++)
        sorted[i] = sorted[i - 1] + length;
    return true;
}

void brine_neighbours_sort(const brine_neighbours *index, const brine_attribute *attribute,
                           int component, float *sorted) {
    for (size_t i = 0; i < index->count; i++)
        sorted[i] = (float)brine_attribute_get(attribute, component, index->order[i]);
}

/* ---- Sharing ---- */

typedef struct order {
    brine_context *context;
    const brine_geometry *points;
    double cell_size;
} order;

static void destroy(void *index) {
    if (index)
        brine_neighbours_release(index);
    free(index);
}

static brine_resource load(const void *user, brine_error *error) {
    const order *order = user;
    brine_neighbours *index = calloc(1, sizeof *index);
    if (index
            ? brine_neighbours_build(index, order->context, order->points, order->cell_size, error)
            : brine_fail_memory(error))
        return (brine_resource){index, sizeof(float) * (4 * index->count + 80 * index->block_count),
                                destroy};
    destroy(index);
    return (brine_resource){0};
}

const brine_neighbours *brine_neighbours_prepare(const brine_setup *setup,
                                                 const brine_geometry *points, double cell_size,
                                                 brine_error *error) {
    brine_key key =
        brine_key_add(brine_key_add_text(points->key, "neighbours"), &cell_size, sizeof cell_size);
    return brine_setup_share(setup, key, load, &(order){setup->context, points, cell_size}, error);
}
