#include "nodes/points/splats.h"

#include "engine/bake/cost.h"
#include "engine/spatial/bins.h"

#define LEAF_BYTES (4.0 * sizeof(float) * BRINE_BRICK_FLOATS)
#define MOST_PAIRS 0x1p30
#define SECONDS_PER_VOXEL 2e-8   /* that is stored */
#define SECONDS_PER_STROKE 3e-10 /* one point's shape on one voxel */

double brine_usual_voxel(double mean_radius) {
    return mean_radius > 0 ? pow(10, round(10 * log10(mean_radius / 1.5)) / 10) : 1;
}

bool brine_splats_start(brine_splats *splats, const brine_geometry *points, double cell_size,
                        bool round, size_t shape_arrays, brine_error *error) {
    float *arrays[BRINE_SPLAT_ARRAYS];
    size_t reaches = round ? 1 : 3;
    if (!brine_neighbours_build(&splats->index, splats->context, points, cell_size, error))
        return false;
    if (!brine_neighbours_allocate(&splats->index, arrays, 3 + reaches + shape_arrays))
        return brine_fail_memory(error);
    splats->memory = arrays[0];
    for (size_t axis = 0; axis < 3; axis++) {
        splats->center[axis] = arrays[axis];
        splats->reach[axis] = arrays[3 + axis % reaches];
        for (size_t i = 0; i < points->point_count; i++)
            arrays[axis][i] = splats->index.local[axis][i] * (float)(1 / splats->voxel_size);
    }
    for (size_t i = 0; i < shape_arrays; i++)
        splats->shape[i] = arrays[3 + reaches + i];
    return true;
}

void brine_splats_release(brine_splats *splats) {
    brine_neighbours_release(&splats->index);
    free(splats->memory);
    brine_place_set_release(&splats->leaves);
    free(splats->starts);
    free(splats->blocks);
}

/* ---- Which blocks reach which leaves ---- */

typedef struct covering {
    brine_splats *splats;
    brine_box *boxes; /* that each block's shapes reach, in voxels */
    double *strokes;  /* how many voxels each block's shapes cover, all told */
} covering;

static void measure_block(void *user, size_t block, int worker) {
    const covering *job = user;
    const brine_splats *splats = job->splats;
    const uint32_t *starts = splats->index.starts + block * BRINE_BLOCK_CELLS;
    double corner[3];
    brine_block_corner(splats, block, corner);
    for (int axis = 0; axis < 3; axis++) {
        const float *center = splats->center[axis], *reach = splats->reach[axis];
        float low = INFINITY, high = -INFINITY;
        for (size_t i = starts[0]; i < starts[BRINE_BLOCK_CELLS]; i++) {
            low = reach[i] >= 0 && center[i] - reach[i] < low ? center[i] - reach[i] : low;
            high = reach[i] >= 0 && center[i] + reach[i] > high ? center[i] + reach[i] : high;
        }
        job->boxes[block].low[axis] = ceil(corner[axis] + low);
        job->boxes[block].high[axis] = floor(corner[axis] + high);
    }
    for (size_t i = starts[0]; i < starts[BRINE_BLOCK_CELLS]; i++)
        job->strokes[block] +=
            brine_max(8.0 * splats->reach[0][i] * splats->reach[1][i] * splats->reach[2][i], 0);
}

static brine_span leaves_of(const brine_box *box) {
    return brine_span_coarsen(
        (brine_span){{(int32_t)box->low[0], (int32_t)box->low[1], (int32_t)box->low[2]},
                     {(int32_t)box->high[0], (int32_t)box->high[1], (int32_t)box->high[2]}},
        3);
}

/* A pair is a leaf and a block that reaches it. */
static bool count_pairs(const covering *job, double *pairs, brine_error *error) {
    const brine_splats *splats = job->splats;
    for (const brine_box *box = job->boxes; box < job->boxes + splats->index.block_count; box++) {
        if (brine_box_is_empty(box))
            continue;
        for (int axis = 0; axis < 3; axis++)
            if (!(brine_magnitude(brine_box_side(box, axis)) < BRINE_VOXEL_LIMIT - 64))
                return brine_fail(
                    error,
                    "at a voxel size of %g m, the points reach over 2^29 voxels from the origin",
                    splats->voxel_size);
        brine_span span = leaves_of(box);
        *pairs += brine_span_size(&span);
    }
    return true;
}

static brine_grid_cost cost_of(const covering *job, double leaves, double pairs) {
    double voxels = leaves * BRINE_LEAF_VOXELS, strokes = 0;
    for (size_t block = 0; block < job->splats->index.block_count; block++)
        strokes += job->strokes[block];
    return (brine_grid_cost){
        job->splats->voxel_size, voxels, leaves * LEAF_BYTES + pairs * sizeof(uint32_t),
        voxels * SECONDS_PER_VOXEL + strokes * SECONDS_PER_STROKE, ", or a smaller radius"};
}

/* Numbers the leaves. If they outgrow memory, the pairs so far tell how many there would be. */
static bool find_leaves(covering *job, double pairs, brine_error *error) {
    brine_splats *splats = job->splats;
    double most = (double)brine_memory_available() / LEAF_BYTES, passed = 0;
    for (const brine_box *box = job->boxes; box < job->boxes + splats->index.block_count; box++) {
        if (brine_box_is_empty(box))
            continue;
        brine_span span = leaves_of(box);
        double leaves = (double)splats->leaves.places.count + brine_span_size(&span);
        passed += brine_span_size(&span);
        if (leaves > most || pairs > MOST_PAIRS) {
            brine_grid_cost cost = cost_of(job, leaves * pairs / passed, pairs);
            return brine_check_grid_fits(&cost, error) &&
                   brine_fail(error, "the points overlap too much for voxels of %g m",
                              splats->voxel_size);
        }
        BRINE_EACH_CELL (leaf, span)
            if (!brine_place_set_add(&splats->leaves, leaf))
                return brine_fail_memory(error);
    }
    brine_grid_cost cost = cost_of(job, (double)splats->leaves.places.count, pairs);
    return brine_check_grid_cost(splats->context, splats->node, &cost, error);
}

static bool list_blocks(const covering *job, size_t pairs) {
    brine_splats *splats = job->splats;
    uint32_t *starts = splats->starts = calloc(splats->leaves.places.count + 2, sizeof *starts);
    if (!starts || !(splats->blocks = calloc(pairs + 1, sizeof *splats->blocks)))
        return false;
    for (int filling = 0; filling < 2; filling++) {
        for (size_t block = 0; block < splats->index.block_count; block++) {
            if (brine_box_is_empty(&job->boxes[block]))
                continue;
            brine_span span = leaves_of(&job->boxes[block]);
            BRINE_EACH_CELL (leaf, span) {
                uint32_t number = brine_lattice_get(&splats->leaves.numbers, leaf) - 1;
                if (filling)
                    splats->blocks[brine_bins_place(starts, number)] = (uint32_t)block;
                else
                    brine_bins_count(starts, number);
            }
        }
        if (!filling)
            brine_bins_accumulate(starts, splats->leaves.places.count);
    }
    return true;
}

bool brine_splats_build(brine_splats *splats, brine_volume *volume, float background,
                        void (*paint)(const void *user, size_t leaf, int component, float *voxels),
                        const void *user, brine_error *error) {
    covering job = {splats, calloc(splats->index.block_count + 1, sizeof(brine_box)),
                    .strokes = calloc(splats->index.block_count + 1, sizeof(double))};
    double pairs = 0;
    bool ok = (job.boxes && job.strokes) || brine_fail_memory(error);
    if (ok)
        brine_parallel_for(splats->context, splats->index.block_count, measure_block, &job);
    ok = ok && count_pairs(&job, &pairs, error) && find_leaves(&job, pairs, error) &&
         (list_blocks(&job, (size_t)pairs) || brine_fail_memory(error));
    free(job.boxes);
    free(job.strokes);
    brine_leaves leaves = {{background},
                           splats->leaves.places.items,
                           splats->leaves.places.count,
                           .read = paint,
                           .user = user};
    return ok && brine_volume_build(volume, splats->context, &leaves, 0, 1, error);
}
