#include "engine/bake/baking.h"

#include "engine/eval/gpu/offload.h"

#include <string.h>

enum {
    BATCH = 1024,        /* the most voxels that are sampled at once */
    GPU_BATCH = 1 << 22, /* the same, on a GPU */
    CROSSING_SHARE = 6   /* of a cube's voxels, the CPU samples about one in so many */
};

static bool check_finite(const float *values, size_t count, const double near[3],
                         brine_error *error) {
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return brine_fail(error, "the field is not finite near (%g, %g, %g)", near[0], near[1],
                              near[2]);
    return true;
}

bool brine_sample_voxels(const brine_baking *job, brine_sampler *sampler, size_t count,
                         double *const positions[3], float *values, brine_error *error) {
    float widths[BATCH];
    for (size_t i = 0; i < count; i++)
        widths[i] = job->options->width;
    return brine_sample(sampler,
                        &(brine_batch){count, positions[0], positions[1], positions[2], widths},
                        &(brine_result){values}, error) &&
           check_finite(values, count * (size_t)job->bake->grid.components,
                        (double[]){*positions[0], *positions[1], *positions[2]}, error);
}

bool brine_keep_leaf(brine_baking *job, size_t leaf, brine_verdict verdict, const float *voxels,
                     brine_error *error) {
    size_t bytes = (size_t)job->bake->grid.components * BRINE_LEAF_VOXELS * sizeof *voxels;
    if ((job->verdicts[leaf] = verdict) != BRINE_VARIED)
        return true;
    if (++job->leaves_kept > job->most_leaves &&
        !brine_check_leaves_fit(job, (double)job->bake->places.count, error))
        return false;
    float *kept = job->bake->voxels[leaf] = malloc(bytes);
    return kept ? memcpy(kept, voxels, bytes) != NULL : brine_fail_memory(error);
}

/* Holds a surface to its band, and tells what the leaf turns out to be. */
static brine_verdict settle(const brine_baking *job, float *voxels) {
    float background = job->bake->grid.leaves.background[0];
    bool outside = true, inside = job->is_surface;
    for (size_t i = 0; i < (size_t)job->bake->grid.components * BRINE_LEAF_VOXELS; i++) {
        if (job->is_surface)
            voxels[i] = (float)brine_clamp(voxels[i], -background, background);
        outside &= voxels[i] == background;
        inside &= voxels[i] == -background;
    }
    return outside ? BRINE_EMPTY : inside ? BRINE_FILLED : BRINE_VARIED;
}

static bool sample_leaf(void *user, size_t leaf, brine_sampler *sampler, brine_error *error) {
    brine_baking *job = user;
    double p[3][BRINE_LEAF_VOXELS], size = job->bake->grid.voxel_size;
    float voxels[3 * BRINE_LEAF_VOXELS];
    brine_coordinate origin = brine_coordinate_scale(job->bake->places.items[leaf], 8);
    for (int32_t i = 0; i < BRINE_LEAF_VOXELS; i++) {
        brine_coordinate voxel = brine_coordinate_add(origin, brine_coordinate_in_cube(i, 8, 0));
        p[0][i] = voxel.x * size;
        p[1][i] = voxel.y * size;
        p[2][i] = voxel.z * size;
    }
    return brine_sample_voxels(job, sampler, BRINE_LEAF_VOXELS, (double *[]){p[0], p[1], p[2]},
                               voxels, error) &&
           brine_keep_leaf(job, leaf, settle(job, voxels), voxels, error);
}

/* ---- On a GPU, which samples every voxel of a leaf, or of a cube of eight ---- */

typedef struct sampled {
    brine_baking *job;
    size_t first;
    size_t floats; /* of each */
    float *values;
} sampled;

static bool keep_sampled(void *user, size_t index, int worker, brine_error *error) {
    const sampled *batch = user;
    brine_baking *job = batch->job;
    size_t place = batch->first + index;
    float *voxels = batch->values + index * batch->floats;
    brine_coordinate leaf = job->bake->places.items[place << 3 * job->finest_level];
    double size = 8 * job->bake->grid.voxel_size;
    return check_finite(voxels, batch->floats,
                        (double[]){leaf.x * size, leaf.y * size, leaf.z * size}, error) &&
           (job->finest_level ? brine_keep_crossings(job, place, voxels, error)
                              : brine_keep_leaf(job, place, settle(job, voxels), voxels, error));
}

static bool sample_on_gpu(brine_baking *job, const brine_snapshot *snapshot, brine_error *error) {
    const brine_bake *bake = job->bake;
    brine_cubes cubes = {.step = job->finest_level ? 8 : 1,
                         job->finest_level ? BRINE_CUBE_SIDE : 8,
                         bake->grid.voxel_size,
                         job->options->width};
    size_t each = (size_t)cubes.side * cubes.side * cubes.side,
           count = bake->places.count / cubes.step;
    size_t most = count < GPU_BATCH / each ? count : GPU_BATCH / each;
    sampled batch = {job, .floats = each * (size_t)bake->grid.components};
    bool ok = (batch.values = brine_allocate_buffer(most * batch.floats, sizeof(float))) ||
              brine_fail_memory(error);
    for (; ok && batch.first < count; batch.first += most) {
        cubes.leaves = bake->places.items + batch.first * cubes.step;
        cubes.count = count - batch.first < most ? count - batch.first : most;
        ok = brine_offload_cubes(snapshot, &cubes, batch.values, error) &&
             brine_try_all(snapshot->context, cubes.count, keep_sampled, &batch, error);
    }
    free(batch.values);
    return ok;
}

/* ---- The whole ---- */

static void forget_leaves(brine_baking *job) {
    for (size_t i = 0; i < job->bake->places.count; i++) {
        free(job->bake->voxels[i]);
        job->bake->voxels[i] = NULL;
    }
    job->leaves_kept = 0;
}

static bool sample_all(brine_baking *job, const brine_snapshot *snapshot, brine_error *error) {
    size_t leaves = job->bake->places.count;
    if (brine_snapshot_uses_gpu(snapshot, leaves * BRINE_LEAF_VOXELS /
                                              (job->finest_level ? CROSSING_SHARE : 1))) {
        brine_error trouble;
        if (sample_on_gpu(job, snapshot, &trouble))
            return true;
        if (!brine_offload_excuses(snapshot, &trouble, error))
            return false;
        forget_leaves(job);
    }
    return brine_workers_run(&job->workers, leaves >> 3 * job->finest_level,
                             job->finest_level ? brine_sample_crossings : sample_leaf, job, error);
}

static bool drop_plain_leaves(const brine_baking *job) {
    brine_bake *bake = job->bake;
    size_t count = bake->places.count;
    bake->places.count = 0;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        brine_tile_fill tile = {bake->places.items[i], 1, {-bake->grid.leaves.background[0]}};
        ok &= job->verdicts[i] != BRINE_FILLED || BRINE_PUSH(bake->tiles, tile);
        if (job->verdicts[i] != BRINE_VARIED)
            continue;
        bake->voxels[bake->places.count] = bake->voxels[i];
        bake->places.items[bake->places.count++] = tile.first;
    }
    return ok;
}

static bool sample_leaves(brine_baking *job, const brine_snapshot *snapshot, brine_error *error) {
    brine_bake *bake = job->bake;
    bake->voxels = calloc(bake->places.count + 1, sizeof *bake->voxels);
    job->verdicts = calloc(bake->places.count + 1, sizeof *job->verdicts);
    if (!bake->voxels || !job->verdicts)
        return brine_fail_memory(error);
    return sample_all(job, snapshot, error) && (drop_plain_leaves(job) || brine_fail_memory(error));
}

static void read_leaf(const void *user, size_t leaf, int component, float *voxels) {
    const brine_bake *bake = user;
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++)
        voxels[i] = bake->voxels[leaf][i * (size_t)bake->grid.components + (size_t)component];
}

static bool copy_layout(brine_bake *bake, const brine_bake *like, brine_error *error) {
    bake->grid.voxel_size = like->grid.voxel_size;
    bake->grid.bounds = like->grid.bounds;
    for (size_t i = 0; i < like->places.count; i++)
        if (!BRINE_PUSH(bake->places, like->places.items[i]))
            return brine_fail_memory(error);
    return true;
}

bool brine_bake_field(brine_bake *bake, const brine_snapshot *snapshot,
                      const brine_bake_options *options, brine_error *error) {
    const brine_program *program = snapshot->program;
    brine_baking job = {bake, options, .is_surface = brine_program_is_surface(program, 0),
                        .finest_level = options->purpose == BRINE_BAKE_CROSSINGS,
                        .context = snapshot->context};
    *bake = (brine_bake){{program->requests[0].output, brine_components(program->nodes[0])}};
    bake->grid.grid_class = job.is_surface                                    ? BRINE_GRID_LEVEL_SET
                            : brine_program_role(program, 0) == BRINE_DENSITY ? BRINE_GRID_FOG
                                                                              : BRINE_GRID_UNKNOWN;
    bake->grid.all_active = options->purpose == BRINE_BAKE_CROSSINGS;
    job.most_leaves = brine_memory_available() / brine_leaf_bytes(bake);
    bool ok =
        brine_workers_start(&job.workers, snapshot, error) &&
        (options->like ? copy_layout(bake, options->like, error) : brine_plan_bake(&job, error)) &&
        (options->purpose == BRINE_BAKE_LAYOUT || sample_leaves(&job, snapshot, error));
    bake->grid.leaves = (brine_leaves){{bake->grid.leaves.background[0]},
                                       bake->places.items,
                                       bake->places.count,
                                       bake->tiles.items,
                                       bake->tiles.count,
                                       read_leaf,
                                       bake};
    brine_workers_release(&job.workers);
    free(job.verdicts);
    return ok;
}

void brine_bake_release(brine_bake *bake) {
    for (size_t i = 0; bake->voxels && i < bake->places.count; i++)
        free(bake->voxels[i]);
    free(bake->voxels);
    free(bake->places.items);
    free(bake->tiles.items);
}
