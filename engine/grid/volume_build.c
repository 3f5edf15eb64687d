#include "engine/grid/volume.h"

#include "brine_base.h"
#include "engine/base/map.h"

#include <string.h>

typedef enum leaf_kind {
    LEAF_VARIED,
    LEAF_UNIFORM,
    LEAF_INVALID
} leaf_kind;

typedef struct assembly {
    brine_volume *volume;
    const brine_leaves *leaves;
    int component;
    float scale;
    unsigned char *kinds;     /* leaf_kind, by leaf */
    brine_map constants;      /* a value -> its index */
    brine_map uniform_tables; /* an entry -> the table that is full of it */
    BRINE_ARRAY(bool) shared; /* by table: it serves many blocks, so it is copied to be changed */
    brine_box occupied;       /* around the bricks that leaves and tiles give */
} assembly;

static void occupy(assembly *job, brine_coordinate first, double size) {
    double x = first.x, y = first.y, z = first.z;
    brine_box_include(&job->occupied,
                      &(brine_box){{x, y, z}, {x + size - 1, y + size - 1, z + size - 1}});
}

static bool read_leaf(void *user, size_t leaf, int worker, brine_error *error) {
    const assembly *job = user;
    float voxels[BRINE_LEAF_VOXELS], *brick = job->volume->bricks + leaf * BRINE_BRICK_FLOATS;
    job->leaves->read(job->leaves->user, leaf, job->component, voxels);
    int varied = 0, invalid = 0;
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++) {
        varied |= voxels[i] != voxels[0];
        invalid |= !(fabsf(voxels[i] * job->scale) <= (float)BRINE_HUGE);
    }
    for (size_t row = 0; row < 64; row++)
        for (size_t z = 0; z < 8; z++)
            brick[row / 8 * BRINE_BRICK_STEP_X + row % 8 * BRINE_BRICK_STEP_Y + z] =
                voxels[8 * row + z] * job->scale;
    job->kinds[leaf] = invalid ? LEAF_INVALID : varied ? LEAF_VARIED : LEAF_UNIFORM;
    return true;
}

static bool constant_entry(assembly *job, float value, uint32_t *entry) {
    size_t index = job->volume->constants.count;
    value += 0.0F; /* -0 is 0 */
    if (!brine_map_find(&job->constants, BRINE_KEY_OF(value), &index) &&
        !(BRINE_PUSH(job->volume->constants, value) &&
          brine_map_put(&job->constants, BRINE_KEY_OF(value), index)))
        return false;
    *entry = BRINE_ENTRY_CONSTANT | (uint32_t)index;
    return true;
}

static bool add_table(assembly *job, uint32_t entry, bool shared, size_t *table) {
    brine_volume *volume = job->volume;
    *table = job->shared.count;
    if (!BRINE_PUSH(job->shared, shared) ||
        !BRINE_RESERVE(volume->entries, volume->entries.count + BRINE_TABLE_ENTRIES))
        return false;
    for (size_t i = 0; i < BRINE_TABLE_ENTRIES; i++)
        volume->entries.items[volume->entries.count++] = entry;
    return true;
}

static bool uniform_table(assembly *job, uint32_t entry, size_t *table) {
    return brine_map_find(&job->uniform_tables, BRINE_KEY_OF(entry), table) ||
           (add_table(job, entry, true, table) &&
            brine_map_put(&job->uniform_tables, BRINE_KEY_OF(entry), *table));
}

static bool set_entry(assembly *job, brine_coordinate brick, uint32_t entry) {
    brine_volume *volume = job->volume;
    brine_coordinate block = brine_coordinate_coarsen(brick, 4);
    size_t table = brine_lattice_get(&volume->blocks, block);
    uint32_t old = volume->entries.items[table * BRINE_TABLE_ENTRIES + brine_entry_place(brick)];
    if (old == entry)
        return true;
    if (job->shared.items[table] && !(add_table(job, old, false, &table) &&
                                      brine_lattice_set(&volume->blocks, block, (uint32_t)table)))
        return false;
    volume->entries.items[table * BRINE_TABLE_ENTRIES + brine_entry_place(brick)] = entry;
    return true;
}

static bool add_tile(assembly *job, const brine_tile_fill *tile) {
    uint32_t entry = 0;
    size_t table = 0;
    if (!constant_entry(job, tile->value[job->component] * job->scale, &entry))
        return false;
    occupy(job, tile->first, tile->size);
    int32_t last = tile->size - 1;
    brine_span span = {tile->first,
                       brine_coordinate_add(tile->first, (brine_coordinate){last, last, last})};
    bool whole_blocks = tile->size >= 16, ok = !whole_blocks || uniform_table(job, entry, &table);
    span = whole_blocks ? brine_span_coarsen(span, 4) : span;
    if (whole_blocks && table == 0)
        return ok;
    BRINE_EACH_CELL (cell, span)
        ok = ok && (whole_blocks ? brine_lattice_set(&job->volume->blocks, cell, (uint32_t)table)
                                 : set_entry(job, cell, entry));
    return ok;
}

/* Leaves of one value become constants, and the others close ranks. */
static bool add_leaf(assembly *job, size_t leaf) {
    brine_volume *volume = job->volume;
    const float *brick = volume->bricks + leaf * BRINE_BRICK_FLOATS;
    uint32_t entry = (uint32_t)volume->brick_count;
    occupy(job, job->leaves->places[leaf], 1);
    if (job->kinds[leaf] == LEAF_UNIFORM)
        return constant_entry(job, brick[0], &entry) &&
               set_entry(job, job->leaves->places[leaf], entry);
    if (entry != leaf)
        memcpy(volume->bricks + volume->brick_count * BRINE_BRICK_FLOATS, brick,
               BRINE_BRICK_FLOATS * sizeof *brick);
    volume->places[volume->brick_count++] = job->leaves->places[leaf];
    return set_entry(job, job->leaves->places[leaf], entry);
}

static bool is_surrounded_by_itself(const assembly *job, const brine_lattice_slot *block) {
    bool same = job->shared.items[block->value];
    for (int32_t i = 0; i < 27 && same; i++)
        same = block->value ==
               brine_lattice_get(
                   &job->volume->blocks,
                   brine_coordinate_add(block->cell, brine_coordinate_in_cube(i, 3, -1)));
    return same;
}

/* The bricks of a block, or just before it, that are among the occupied ones or just before those.
 */
static brine_span seams_within(const assembly *job, brine_coordinate origin) {
    int32_t ends[2][3];
    for (int axis = 0; axis < 3; axis++) {
        double first = brine_coordinate_along(origin, axis);
        ends[0][axis] = (int32_t)brine_clamp(job->occupied.low[axis] - 1 - first, -1, 16);
        ends[1][axis] = (int32_t)brine_clamp(job->occupied.high[axis] - first, -2, 15);
    }
    return (brine_span){{ends[0][0], ends[0][1], ends[0][2]}, {ends[1][0], ends[1][1], ends[1][2]}};
}

/* Marks the constants in a block, or just before it, whose stencils can reach other values. */
static bool mark_seams(assembly *job, brine_coordinate block) {
    enum {
        SIZE = 18
    };
    brine_volume *volume = job->volume;
    brine_coordinate origin = brine_coordinate_scale(block, 16);
    uint32_t entries[SIZE * SIZE * SIZE];
    brine_span span = seams_within(job, origin);
    brine_span read = {span.low, brine_coordinate_add(span.high, (brine_coordinate){1, 1, 1})};
    if (span.low.x > span.high.x || span.low.y > span.high.y || span.low.z > span.high.z)
        return true;
    BRINE_EACH_CELL (cell, read)
        entries[((cell.x + 1) * SIZE + cell.y + 1) * SIZE + cell.z + 1] =
            ~BRINE_ENTRY_SEAM & brine_volume_entry(volume, brine_coordinate_add(origin, cell));
    BRINE_EACH_CELL (cell, span) {
        const uint32_t *own = &entries[((cell.x + 1) * SIZE + cell.y + 1) * SIZE + cell.z + 1];
        bool seam = false;
        for (int corner = 1; corner < 8 && (*own & BRINE_ENTRY_CONSTANT); corner++) {
            uint32_t other = own[((corner >> 2) * SIZE + (corner >> 1 & 1)) * SIZE + (corner & 1)];
            seam |= other != *own;
            if (other != *own && (other & BRINE_ENTRY_CONSTANT))
                volume->seam_slope =
                    fmaxf(volume->seam_slope, 3.5F * fabsf(brine_entry_constant(volume, other) -
                                                           brine_entry_constant(volume, *own)));
        }
        if (seam && !set_entry(job, brine_coordinate_add(origin, cell), *own | BRINE_ENTRY_SEAM))
            return false;
    }
    return true;
}

static bool mark_all_seams(assembly *job) {
    const brine_lattice *blocks = &job->volume->blocks;
    BRINE_ARRAY(brine_coordinate) pending = {0}; /* marking adds blocks, which need no marking */
    bool ok = true;
    for (size_t i = 0; ok && i < blocks->capacity; i++)
        if (blocks->slots[i].value && !is_surrounded_by_itself(job, &blocks->slots[i]))
            ok = BRINE_PUSH(pending, blocks->slots[i].cell);
    for (size_t i = 0; ok && i < pending.count; i++)
        ok = mark_seams(job, pending.items[i]);
    free(pending.items);
    return ok;
}

static bool return_spare_memory(brine_volume *volume, size_t leaf_count) {
    size_t floats = volume->brick_count * BRINE_BRICK_FLOATS;
    if (volume->brick_count + leaf_count / 32 >= leaf_count)
        return true;
    float *bricks = brine_allocate_buffer(floats, sizeof *bricks);
    if (!bricks)
        return false;
    memcpy(bricks, volume->bricks, floats * sizeof *bricks);
    free(volume->bricks);
    volume->bricks = bricks;
    return true;
}

static bool check_values(const assembly *job, brine_error *error) {
    const brine_leaves *leaves = job->leaves;
    for (size_t leaf = 0; leaf < leaves->count; leaf++) {
        brine_coordinate voxel = brine_coordinate_scale(leaves->places[leaf], 8);
        if (job->kinds[leaf] == LEAF_INVALID)
            return brine_fail(error,
                              "there is a NaN, infinite or huge value near voxel (%d, %d, %d)",
                              voxel.x, voxel.y, voxel.z);
    }
    for (size_t i = 0; i <= leaves->tile_count; i++) {
        float value = (i ? leaves->tiles[i - 1].value : leaves->background)[job->component];
        if (!(fabsf(value * job->scale) <= BRINE_HUGE))
            return brine_fail(error, "%s is NaN, infinite or huge",
                              i ? "a tile" : "the background");
    }
    return true;
}

static bool assemble(assembly *job, brine_context *context, brine_error *error) {
    const brine_leaves *leaves = job->leaves;
    if (!brine_try_all(context, leaves->count, read_leaf, job, error) || !check_values(job, error))
        return false;
    uint32_t background = 0;
    size_t table = 0;
    bool ok = constant_entry(job, leaves->background[job->component] * job->scale, &background) &&
              uniform_table(job, background, &table);
    for (size_t i = 0; ok && i < leaves->tile_count; i++)
        ok = add_tile(job, &leaves->tiles[i]);
    for (size_t i = 0; ok && i < leaves->count; i++)
        ok = add_leaf(job, i);
    return (ok && return_spare_memory(job->volume, leaves->count) && mark_all_seams(job) &&
            brine_volume_finish(job->volume, context)) ||
           brine_fail_memory(error);
}

bool brine_volume_build(brine_volume *volume, brine_context *context, const brine_leaves *leaves,
                        int component, float scale, brine_error *error) {
    *volume = (brine_volume){
        .bricks = brine_allocate_buffer(leaves->count, BRINE_BRICK_FLOATS * sizeof(float)),
        .places = calloc(leaves->count + 1, sizeof *volume->places)};
    assembly job = {volume,
                    leaves,
                    component,
                    scale,
                    calloc(leaves->count + 1, 1),
                    .occupied = brine_box_empty()};
    bool ok = brine_lattice_start(&volume->blocks) && volume->bricks && volume->places && job.kinds
                  ? assemble(&job, context, error)
                  : brine_fail_memory(error);
    free(job.kinds);
    free(job.shared.items);
    brine_map_release(&job.constants);
    brine_map_release(&job.uniform_tables);
    return ok;
}
