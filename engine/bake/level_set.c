#include "engine/bake/level_set.h"

#include "engine/graph/context.h"

typedef struct choosing {
    brine_remaking *job;
    float band;
    BRINE_ARRAY(brine_tile_fill) tiles;
} choosing;

static brine_voxel_bound bound_of(const brine_volume *volume, brine_coordinate brick) {
    uint32_t entry = brine_volume_entry(volume, brick);
    if (!(entry & BRINE_ENTRY_CONSTANT))
        return volume->brick_bounds[entry];
    return (brine_voxel_bound){brine_entry_constant(volume, entry),
                               brine_entry_constant(volume, entry)};
}

/* A steep field can cross between a brick that is all inside and one that is all outside. */
static bool has_crossing(const brine_volume *volume, brine_coordinate brick,
                         brine_voxel_bound bound) {
    static const brine_coordinate sides[] = {{1, 0, 0},  {-1, 0, 0}, {0, 1, 0},
                                             {0, -1, 0}, {0, 0, 1},  {0, 0, -1}};
    bool crosses = bound.high >= 0;
    for (size_t i = 0; i < 6 && !crosses; i++)
        crosses = bound_of(volume, brine_coordinate_add(brick, sides[i])).low >= 0;
    return crosses;
}

static bool is_deep_inside(const brine_volume *volume, brine_coordinate block) {
    bool inside = true;
    for (int32_t i = 0; i < 27 && inside; i++)
        inside = volume
                     ->table_bounds[brine_lattice_get(
                         &volume->blocks,
                         brine_coordinate_add(block, brine_coordinate_in_cube(i, 3, -1)))]
                     .high < 0;
    return inside;
}

/* All that is inside becomes tiles, and the leaves around crossings go over them. */
static bool choose_in_block(choosing *choice, brine_coordinate block) {
    const brine_volume *volume = choice->job->old;
    brine_coordinate origin = brine_coordinate_scale(block, 16);
    if (is_deep_inside(volume, block))
        return BRINE_PUSH(choice->tiles, (brine_tile_fill){origin, 16, {-choice->band}});
    bool ok = true;
    for (int32_t i = 0; ok && i < BRINE_TABLE_ENTRIES; i++) {
        brine_coordinate brick = brine_coordinate_add(origin, brine_coordinate_in_cube(i, 16, 0));
        brine_voxel_bound bound = bound_of(volume, brick);
        if (bound.low >= 0)
            continue;
        if (!has_crossing(volume, brick, bound))
            ok = BRINE_PUSH(choice->tiles, (brine_tile_fill){brick, 1, {-choice->band}});
        else
            for (int32_t k = 0; ok && k < 27; k++)
                ok = brine_place_set_add(
                    &choice->job->leaves,
                    brine_coordinate_add(brick, brine_coordinate_in_cube(k, 3, -1)));
    }
    return ok;
}

static bool remake(brine_volume *volume, brine_context *context, brine_remaking job,
                   brine_leaf_maker *make, brine_error *error) {
    brine_volume old = *volume;
    *volume = (brine_volume){0};
    job.old = &old;
    job.isa = context->isa;
    choosing choice = {&job, (float)(BRINE_BAND_VOXELS * job.voxel_size)};
    bool ok = true;
    for (size_t i = 0; ok && i < old.blocks.capacity; i++)
        ok = !old.blocks.slots[i].value || choose_in_block(&choice, old.blocks.slots[i].cell);
    brine_leaves leaves = {{choice.band},
                           job.leaves.places.items,
                           job.leaves.places.count,
                           choice.tiles.items,
                           choice.tiles.count,
                           make,
                           &job};
    ok = ok ? brine_volume_build(volume, context, &leaves, 0, 1, error) : brine_fail_memory(error);
    brine_volume_release(&old);
    free(choice.tiles.items);
    brine_place_set_release(&job.leaves);
    return ok;
}

bool brine_redistance(brine_volume *volume, brine_context *context, double voxel_size,
                      brine_keeping keeping, brine_error *error) {
    return remake(volume, context,
                  (brine_remaking){.voxel_size = (float)voxel_size, .keeping = keeping},
                  brine_redistance_leaf, error);
}

/* Filtering flattens the band from its edges in, so it is measured again before that reaches the
 * surface. */
bool brine_smooth(brine_volume *volume, brine_context *context, double voxel_size, int passes,
                  bool keep_volume, brine_error *error) {
    brine_remaking job = {.voxel_size = (float)voxel_size, .keep_volume = keep_volume};
    bool ok = true;
    for (int pass = 1; ok && pass <= passes; pass++)
        ok = remake(volume, context, job, brine_smooth_leaf, error) &&
             ((pass % 2 && pass < passes) ||
              brine_redistance(volume, context, voxel_size, BRINE_KEEP_SIGNS, error));
    return ok;
}
