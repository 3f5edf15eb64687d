#include "engine/nodekit/filling.h"

#include "engine/bake/bake.h"
#include "engine/geometry/combine.h"
#include "engine/nodekit/share.h"

#define BYTES_PER_POINT 150.0 /* with its usual attributes, and a copy while it is made */

bool brine_check_point_count(double spacing, double count, brine_error *error) {
    return (count < UINT32_MAX && count * BYTES_PER_POINT < (double)brine_memory_available()) ||
           brine_fail(error,
                      "a spacing of %g m gives about %.2g points, which would not fit in memory",
                      spacing, count);
}

uint64_t brine_interleave(const uint32_t *numbers, int count) {
    uint64_t id = 0;
    for (int k = 0; k < count; k++)
        for (int bit = 0; numbers[k] >> bit && bit * count + k < 53; bit++)
            id |= (uint64_t)(numbers[k] >> bit & 1) << (bit * count + k);
    return id;
}

uint64_t brine_cell_id(brine_coordinate cell) {
    const int32_t parts[] = {cell.x, cell.y, cell.z};
    uint32_t folded[3];
    for (int axis = 0; axis < 3; axis++)
        folded[axis] =
            (uint32_t)(parts[axis] < 0 ? ~parts[axis] : parts[axis]) << 1 | (parts[axis] < 0);
    return brine_interleave(folded, 3);
}

typedef struct job {
    brine_filling *filling;
    const brine_snapshot *region;
    brine_bake bake;
    brine_geometry **parts; /* by leaf, after one with no points */
} job;

static bool fill_leaf(void *user, size_t part, brine_sampler *sampler, brine_error *error) {
    const job *job = user;
    return (job->parts[part] = job->filling->fill(job->filling->user,
                                                  part ? &job->bake.places.items[part - 1] : NULL,
                                                  sampler, error));
}

static bool add_inner_leaves(const brine_filling *filling, brine_bake *bake, brine_error *error) {
    double leaves = (double)bake->places.count;
    for (size_t i = 0; i < bake->tiles.count; i++)
        leaves += pow(bake->tiles.items[i].size, 3);
    if (!brine_check_point_count(filling->spacing,
                                 leaves * pow(8 * filling->voxel / filling->spacing, 3), error))
        return false;
    for (const brine_tile_fill *tile = bake->tiles.items;
         tile < bake->tiles.items + bake->tiles.count; tile++)
        for (int32_t i = 0; i < tile->size * tile->size * tile->size; i++)
            if (!BRINE_PUSH(
                    bake->places,
                    brine_coordinate_add(tile->first, brine_coordinate_in_cube(i, tile->size, 0))))
                return brine_fail_memory(error);
    return true;
}

static brine_geometry *make(const void *user, brine_error *error) {
    job job = *(const struct job *)user;
    brine_filling *filling = job.filling;
    brine_box box = brine_box_of_bounds(filling->bounds);
    for (int axis = 0; axis < 3; axis++)
        box.low[axis] -= filling->voxel; /* a cell lies above its voxel */
    brine_bake_options options = {filling->voxel, 0, filling->bounds.rows ? &box : NULL,
                                  BRINE_BAKE_LAYOUT};
    brine_geometry *result = NULL;
    if (brine_bake_field(&job.bake, job.region, &options, error) &&
        (filling->skips_inside || add_inner_leaves(filling, &job.bake, error)) &&
        ((job.parts = calloc(job.bake.places.count + 1, sizeof(brine_geometry *))) ||
         brine_fail_memory(error)) &&
        brine_workers_run(&filling->fields.workers, job.bake.places.count + 1, fill_leaf, &job,
                          error))
        result = brine_geometry_concatenate((const brine_geometry **)job.parts,
                                            job.bake.places.count + 1, error);
    for (size_t i = 0; job.parts && i <= job.bake.places.count; i++)
        brine_geometry_destroy(job.parts[i]);
    free(job.parts);
    brine_bake_release(&job.bake);
    return result;
}

const brine_geometry *brine_fill_leaves(const brine_setup *setup, brine_filling *filling,
                                        brine_error *error) {
    brine_fields part = {{filling->region}, {filling->fields.requests[0]}, 1, brine_box_world()};
    const brine_geometry *points =
        brine_fields_start(&filling->fields, setup, error) &&
                (!filling->region || brine_fields_start(&part, setup, error))
            ? brine_share_geometry(
                  setup, brine_key_add(setup->node->key, &filling->fields.key, sizeof(brine_key)),
                  make, &(job){filling, filling->region ? part.snapshot : filling->fields.snapshot},
                  error)
            : NULL;
    brine_fields_release(&filling->fields);
    brine_fields_release(&part);
    return points;
}
