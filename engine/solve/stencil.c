#include "engine/solve/stencil.h"

void BRINE_ISA(brine_block_fill)(brine_block *block, const brine_tiles *tiles, const float *cells,
                                 size_t tile, int reach) {
    for (int x = 8 - reach; x < 16 + reach; x++) {
        for (int y = 8 - reach; y < 16 + reach; y++) {
            const uint32_t *column = &tiles->around[tile][(x >> 3) * 9 + (y >> 3) * 3];
            const float *from = cells + (x & 7) * 64 + (y & 7) * 8;
            float *row = block->values + x * BRINE_BLOCK_X + y * BRINE_BLOCK_Y;
            for (size_t z = 0; z < 3; z++)
                memcpy(row + 8 * z, from + (size_t)column[z] * BRINE_CELLS, 8 * sizeof *row);
        }
    }
}

typedef struct extension {
    const brine_tiles *tiles;
    float *cells, *spare;
} extension;

/* Leaves a tally for each tile: whether it has new values. */
static void grow_tile(void *user, size_t tile) {
    const extension *job = user;
    brine_star star = brine_star_of(job->tiles, job->cells, tile);
    float *out = brine_cells_of(job->spare, tile);
    vint any_unknown = {0}, any_grew = {0};
    BRINE_EACH_VECTOR (i, BRINE_CELLS)
        any_unknown |= ~vis_known(vload(star.own + i));
    BRINE_EACH_VECTOR (i, vany(any_unknown) ? BRINE_CELLS : 0) {
        vfloat own = vload(star.own + i), sum = {0}, count = {0};
        BRINE_EACH_AXIS (axis) {
            vfloat low = vbeside(&star, i, axis, -1), high = vbeside(&star, i, axis, 1);
            sum += vwhere(vis_known(low), low) + vwhere(vis_known(high), high);
            count += vcount(vis_known(low)) + vcount(vis_known(high));
        }
        vint grows = ~vis_known(own) & (count > 0);
        any_grew |= grows;
        vstore(out + i, vselect(grows, sum / count, own));
    }
    job->tiles->tallies[tile] = vany(any_grew);
}

static void keep_growth(void *user, size_t tile) {
    const extension *job = user;
    if (job->tiles->tallies[tile] != 0)
        memcpy(brine_cells_of(job->cells, tile), brine_cells_of(job->spare, tile),
               BRINE_CELLS * sizeof(float));
}

void BRINE_ISA(brine_extend)(const brine_tiles *tiles, float *cells, float *spare, int layers) {
    extension job = {tiles};
    job.cells = cells;
    job.spare = spare;
    for (int layer = 0; layer < layers; layer++) {
        brine_each_tile(tiles, grow_tile, &job);
        brine_each_tile(tiles, keep_growth, &job);
        brine_tiles_share(tiles, cells);
    }
}
