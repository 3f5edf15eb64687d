/* The cell list: a neighbour search within a given radius. Points are sorted by cubic cells, which
 * lie in blocks of 4^3 with z running fastest, and a hash table leads to the blocks. So a query
 * meets its candidates as a few contiguous runs. The order depends on the points alone. */
#pragma once

#include "brine_base.h"
#include "engine/base/affine.h"
#include "engine/geometry/geometry.h"

enum {
    BRINE_BLOCK_CELLS = 64,
    BRINE_SORTED_PADDING = 16 /* floats that may be read beyond the end of a sorted array */
};

typedef struct brine_neighbours {
    double cell_size;
    size_t count;
    brine_box bounds;
    brine_lattice by_place;   /* gives a block's index plus 1 */
    brine_coordinate *places; /* of the blocks */
    size_t block_count;
    uint32_t *starts; /* of each block's cells in turn, and then the count */
    uint32_t fullest; /* the most points in a cell */

    /* These are in sorted order. */
    uint32_t *order; /* the point's place in its geometry */
    float *local[3]; /* metres from its block's corner */
} brine_neighbours;

/* Queries are quickest if they reach one or two cells. It must be released even if this fails. */
bool brine_neighbours_build(brine_neighbours *index, brine_context *context,
                            const brine_geometry *points, double cell_size, brine_error *error);
void brine_neighbours_release(brine_neighbours *index);
/* The same, shared through the context. It lasts as long as the snapshot. */
const brine_neighbours *brine_neighbours_prepare(const brine_setup *setup,
                                                 const brine_geometry *points, double cell_size,
                                                 brine_error *error);

/* Zeroed and padded, with room for `arrays` values a point. The caller frees the first. */
bool brine_neighbours_allocate(const brine_neighbours *index, float **sorted, size_t arrays);
void brine_neighbours_sort(const brine_neighbours *index, const brine_attribute *attribute,
                           int component, float *sorted);

/* The side of the cube that a typical point has to itself; 0 if there are too few to tell. */
double brine_points_spacing(const brine_geometry *points);

/* Sorted points from `first` up to `end`. Adding `offset` makes their local positions relative to
 * the query's centre. */
typedef struct brine_candidates {
    size_t first, end;
    float offset[3];
} brine_candidates;

/* Returns false to end the search. */
typedef bool brine_visitor(void *user, const brine_candidates *run);

#define BRINE_SEARCH static inline __attribute__((always_inline))

/* `center` and `reach` are in cells, and the first is from the block's corner. */
BRINE_SEARCH bool brine_visit_block(const brine_neighbours *index, size_t block,
                                    const double center[3], double reach, brine_visitor *visit,
                                    void *user) {
    const uint32_t *starts = index->starts + block * BRINE_BLOCK_CELLS;
    brine_candidates run = {0};
    int first[2], last[2];
    for (int axis = 0; axis < 3; axis++)
        run.offset[axis] = (float)(-center[axis] * index->cell_size);
    for (int axis = 0; axis < 2; axis++) {
        first[axis] = (int)brine_clamp(center[axis] - reach, 0, 4);
        last[axis] = (int)brine_clamp(center[axis] + reach + 1, 0, 4);
    }
    for (int x = first[0]; x < last[0]; x++) {
        for (int y = first[1]; y < last[1]; y++) {
            double gap_x = brine_max(fabs(center[0] - x - 0.5) - 0.5, 0);
            double gap_y = brine_max(fabs(center[1] - y - 0.5) - 0.5, 0);
            double left = reach * reach - gap_x * gap_x - gap_y * gap_y;
            if (left < 0)
                continue;
            const uint32_t *row = &starts[16 * x + 4 * y];
            size_t start = row[(int)brine_clamp(center[2] - sqrt(left), 0, 4)];
            size_t end = row[(int)brine_clamp(center[2] + sqrt(left) + 1, 0, 4)];
            if (start != run.end && run.first < run.end && !visit(user, &run))
                return false;
            run.first = start == run.end ? run.first : start;
            run.end = end;
        }
    }
    return run.first == run.end || visit(user, &run);
}

BRINE_SEARCH bool brine_visit_place(const brine_neighbours *index, size_t block,
                                    const double cells[3], double reach, brine_visitor *visit,
                                    void *user) {
    brine_coordinate place = index->places[block];
    const double center[] = {cells[0] - 4.0 * place.x, cells[1] - 4.0 * place.y,
                             cells[2] - 4.0 * place.z};
    return brine_visit_block(index, block, center, reach, visit, user);
}

/* Visits every point within `reach` of `center`, and some beyond. False if the visitor ended it. */
BRINE_SEARCH bool brine_neighbours_visit(const brine_neighbours *index, const double center[3],
                                         double reach, brine_visitor *visit, void *user) {
    double cells[3], scale = 1 / index->cell_size;
    int32_t low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        double from = brine_max(center[axis] - reach, index->bounds.low[axis]);
        double to = brine_min(center[axis] + reach, index->bounds.high[axis]);
        if (!(from <= to))
            return true;
        cells[axis] = center[axis] * scale;
        low[axis] = (int32_t)floor(from * scale) >> 2;
        high[axis] = (int32_t)floor(to * scale) >> 2;
    }
    brine_span span = {{low[0], low[1], low[2]}, {high[0], high[1], high[2]}};
    bool scans = brine_span_size(&span) > (double)index->block_count;
    brine_coordinate place = span.low;
    for (size_t step = 0; scans ? step < index->block_count : place.x <= span.high.x; step++) {
        size_t block = !scans ? brine_lattice_get(&index->by_place, place)
                       : brine_span_holds(&span, index->places[step]) ? step + 1
                                                                      : 0;
        if (block && !brine_visit_place(index, block - 1, cells, reach * scale, visit, user))
            return false;
        brine_span_advance(&span, &place);
    }
    return true;
}

/* A sorted point's position. */
static inline void brine_sorted_position(const brine_neighbours *index, size_t block, size_t point,
                                         double position[3]) {
    const int32_t place[] = {index->places[block].x, index->places[block].y,
                             index->places[block].z};
    for (int axis = 0; axis < 3; axis++)
        position[axis] = 4.0 * place[axis] * index->cell_size + index->local[axis][point];
}
