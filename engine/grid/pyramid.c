#include "engine/grid/pyramid.h"

#include "engine/grid/surface_points.h"

#define BAND_VOXELS 6.0 /* on each side of the surface, at every level but the finest */
#define MOST_REACH 64.0 /* voxels: bounds the work on grids whose voxels are very flat */

enum {
    WINDOW = 17 /* the voxels of the level below that a leaf's filter reads, along an edge */
};

typedef struct raising {
    const brine_pyramid *pyramid;
    brine_isa isa;
    int level; /* being made */
    brine_surface_points surface;
    brine_affine to_world;
    double reach[3];
    brine_place_set leaves;
    BRINE_ARRAY(brine_tile_fill) tiles;
} raising;

/* ---- A leaf's values ---- */

/* Halves the middle axis of an array that is `outer` x WINDOW x `inner`. */
static inline void halve(const float *restrict from, size_t outer, size_t inner,
                         float *restrict to) {
    for (size_t row = 0; row < outer; row++) {
        for (size_t i = 0; i < 8; i++) {
            const float *taps = from + (row * WINDOW + 2 * i) * inner;
            for (size_t k = 0; k < inner; k++)
                to[(row * 8 + i) * inner + k] =
                    taps[inner + k] +
                    ((taps[k] - taps[inner + k]) + (taps[2 * inner + k] - taps[inner + k])) / 4;
        }
    }
}

static void filter(const float *window, float *voxels) {
    float once[8 * WINDOW * WINDOW], twice[8 * 8 * WINDOW];
    halve(window, (size_t)WINDOW * WINDOW, 1, once);
    halve(once, WINDOW, 8, twice);
    halve(twice, 1, 64, voxels);
}

/* Filters where the whole stencil is within the finer band, copies where its centre is, and
 * measures elsewhere. A value beyond the band is marked as NaN, which spoils any filter of it. */
static void widen_band(const raising *job, brine_coordinate leaf, float *window, float *voxels) {
    brine_interval finer = job->pyramid->bands[job->level - 1];
    float limit = (float)job->pyramid->bands[job->level].high;
    float inner = 0.999F * (float)finer.low, outer = 0.999F * (float)finer.high;
    float centers[BRINE_LEAF_VOXELS], distances[BRINE_LEAF_VOXELS];
    for (int32_t i = 0; i < BRINE_LEAF_VOXELS; i++) {
        brine_coordinate at = brine_coordinate_in_cube(i, 8, 0);
        centers[i] = window[((2 * at.x + 1) * WINDOW + 2 * at.y + 1) * WINDOW + 2 * at.z + 1];
    }
    for (size_t i = 0; i < (size_t)WINDOW * WINDOW * WINDOW; i++)
        window[i] = window[i] > inner && window[i] < outer ? window[i] : NAN;
    filter(window, voxels);
    brine_surface_points_measure(job->isa, &job->surface, leaf, &job->to_world, job->reach, limit,
                                 distances);
    for (size_t i = 0; i < BRINE_LEAF_VOXELS; i++) {
        float center = centers[i];
        if (isnan(voxels[i]))
            voxels[i] = center > inner && center < outer ? center : copysignf(distances[i], center);
        voxels[i] = (float)brine_clamp(voxels[i], -limit, limit);
    }
}

static void read_leaf(const void *user, size_t index, int component, float *voxels) {
    const raising *job = user;
    brine_coordinate leaf = job->leaves.places.items[index];
    float window[WINDOW * WINDOW * WINDOW];
    brine_volume_read(
        &job->pyramid->levels[job->level - 1],
        brine_coordinate_add(brine_coordinate_scale(leaf, 16), (brine_coordinate){-1, -1, -1}),
        WINDOW, window);
    if (job->pyramid->is_level_set)
        widen_band(job, leaf, window, voxels);
    else
        filter(window, voxels);
}

/* ---- Which leaves there are ---- */

static bool choose(raising *job, brine_span leaves) {
    BRINE_EACH_CELL (leaf, leaves)
        if (!brine_place_set_add(&job->leaves, leaf))
            return false;
    return true;
}

static bool add_tile(raising *job, brine_coordinate first, int32_t size, float value) {
    if (job->pyramid->is_level_set)
        value = copysignf((float)job->pyramid->bands[job->level].high, value);
    return BRINE_PUSH(job->tiles, (brine_tile_fill){first, size, {value}});
}

/* A leaf's filter reads two bricks of the level below along each axis, and the one before them.
 * Where eight equal constants lie under it, it stays a constant, so the edges of large tiles are
 * not filtered: that would take a leaf for each part of them. */
static bool choose_in_block(raising *job, const brine_lattice_slot *block) {
    const brine_volume *finer = &job->pyramid->levels[job->level - 1];
    const brine_voxel_bound *bound = &finer->table_bounds[block->value];
    const uint32_t *entries = finer->entries.items + (size_t)block->value * BRINE_TABLE_ENTRIES;
    brine_coordinate origin = brine_coordinate_scale(block->cell, 16);
    if (bound->low == bound->high && !bound->has_brick)
        return bound->low == finer->constants.items[0] ||
               add_tile(job, brine_coordinate_coarsen(origin, 1), 8, bound->low);
    for (int32_t i = 0; i < BRINE_TABLE_ENTRIES; i++) {
        int32_t eldest = i & ~0x111; /* of the eight under the same leaf */
        if ((entries[i] | entries[eldest]) == BRINE_ENTRY_CONSTANT && entries[i] == entries[eldest])
            continue; /* both are the background */
        brine_coordinate brick = brine_coordinate_add(origin, brine_coordinate_in_cube(i, 16, 0));
        brine_span readers = brine_span_coarsen(
            (brine_span){brick, brine_coordinate_add(brick, (brine_coordinate){1, 1, 1})}, 1);
        bool ok = true;
        if (!(entries[i] & BRINE_ENTRY_CONSTANT))
            ok = choose(job, readers);
        else if ((entries[i] ^ entries[eldest]) & ~BRINE_ENTRY_SEAM)
            ok = choose(job, (brine_span){readers.low, readers.low});
        else if (i == eldest && (entries[i] & BRINE_ENTRY_INDEX))
            ok = add_tile(job, readers.low, 1, brine_entry_constant(finer, entries[i]));
        if (!ok)
            return false;
    }
    return true;
}

static bool choose_near_surface(raising *job) {
    brine_span last = {{1}, {0}};
    for (size_t i = 0; i < job->surface.points.count; i++) {
        const double *p = job->surface.points.items[i].voxel, *reach = job->reach;
        brine_span voxels = {{(int32_t)ceil(p[0] - reach[0]), (int32_t)ceil(p[1] - reach[1]),
                              (int32_t)ceil(p[2] - reach[2])},
                             {(int32_t)floor(p[0] + reach[0]), (int32_t)floor(p[1] + reach[1]),
                              (int32_t)floor(p[2] + reach[2])}};
        brine_span leaves = brine_span_coarsen(voxels, 3);
        if (brine_span_holds(&last, leaves.low) && brine_span_holds(&last, leaves.high))
            continue;
        if (!choose(job, last = leaves))
            return false;
    }
    return true;
}

static bool choose_leaves(raising *job) {
    const brine_lattice *blocks = &job->pyramid->levels[job->level - 1].blocks;
    job->leaves.places.count = job->tiles.count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < blocks->capacity; i++)
        ok = !blocks->slots[i].value || choose_in_block(job, &blocks->slots[i]);
    ok = ok && choose_near_surface(job);
    brine_lattice_release(&job->leaves.numbers);
    return ok;
}

/* ---- Levels ---- */

static bool raise_level(raising *job, brine_pyramid *pyramid, brine_context *context,
                        brine_error *error) {
    double scale = ldexp(1, job->level), band = BAND_VOXELS * pyramid->voxel_size * scale;
    brine_affine scaling = brine_affine_scaling(scale);
    job->to_world = brine_affine_then(&scaling, &pyramid->to_world);
    pyramid->bands[job->level] = (brine_interval){-(float)band, (float)band};
    if (!choose_leaves(job))
        return brine_fail_memory(error);
    brine_leaves leaves = {
        {pyramid->is_level_set ? (float)band : pyramid->levels[0].constants.items[0]},
        job->leaves.places.items,
        job->leaves.places.count,
        job->tiles.items,
        job->tiles.count,
        read_leaf,
        job};
    return brine_volume_build(&pyramid->levels[pyramid->level_count++], context, &leaves, 0, 1,
                              error);
}

static void include_cube(brine_box *box, brine_coordinate cell, double size) {
    double x = cell.x * size, y = cell.y * size, z = cell.z * size;
    brine_box_include(box, &(brine_box){{x, y, z}, {x + size, y + size, z + size}});
}

/* Enough for all that varies to span about two voxels of the last. */
static int levels_needed(const brine_volume *volume) {
    brine_box box = brine_box_empty();
    for (size_t i = 0; i < volume->brick_count; i++)
        include_cube(&box, volume->places[i], 8);
    for (size_t i = 0; i < volume->blocks.capacity && volume->seam_slope > 0; i++)
        if (volume->blocks.slots[i].value)
            include_cube(&box, volume->blocks.slots[i].cell, 128);
    if (brine_box_is_empty(&box))
        return 1;
    double center[3];
    return (int)brine_min(ceil(log2(brine_box_center(&box, center))) + 1, BRINE_MAX_LEVELS);
}

bool brine_pyramid_place(brine_pyramid *pyramid, const brine_affine *to_world) {
    pyramid->to_world = *to_world;
    if (!brine_affine_invert(to_world, &pyramid->to_voxels))
        return false;
    pyramid->voxel_size = brine_affine_stretch(to_world);
    pyramid->voxels_per_metre = brine_affine_stretch(&pyramid->to_voxels);
    return true;
}

bool brine_pyramid_raise(brine_pyramid *pyramid, double widest, brine_context *context,
                         brine_error *error) {
    const brine_volume *finest = &pyramid->levels[0];
    raising job = {pyramid, brine_context_isa(context)};
    for (int axis = 0; axis < 3; axis++)
        job.reach[axis] = brine_min(BAND_VOXELS * pyramid->voxel_size *
                                        brine_length(pyramid->to_voxels.rows[axis]),
                                    MOST_REACH);
    double background = finest->constants.items[0];
    pyramid->bands[0] = (brine_interval){
        finest->bound.low < 0 ? brine_max(finest->bound.low, -background) : -background,
        background};
    pyramid->surface_box = brine_box_empty();
    bool ok = !pyramid->is_level_set || brine_surface_points_find(&job.surface, pyramid) ||
              brine_fail_memory(error);
    double most =
        pyramid->is_level_set ? INFINITY : 1 + ceil(log2(widest / pyramid->voxel_size) - 1e-4);
    for (double count = brine_min(levels_needed(finest), most);
         ok && pyramid->level_count < count;) {
        job.level = pyramid->level_count;
        ok =
            raise_level(&job, pyramid, context, error) &&
            (brine_surface_points_coarsen(&job.surface, job.level + 1) || brine_fail_memory(error));
    }
    brine_surface_points_release(&job.surface);
    brine_place_set_release(&job.leaves);
    free(job.tiles.items);
    return ok;
}

void brine_pyramid_release(brine_pyramid *pyramid) {
    for (int level = 0; level < pyramid->level_count; level++)
        brine_volume_release(&pyramid->levels[level]);
}

size_t brine_pyramid_bytes(const brine_pyramid *pyramid) {
    size_t bytes = 0;
    for (int level = 0; level < pyramid->level_count; level++)
        bytes += brine_volume_bytes(&pyramid->levels[level]);
    return bytes;
}
