/* The weighted moments of each point's neighbours, with the weight 1 - (distance / search)^3.
 *
 * Where points are dense, those sums are smooth functions of the place that they are taken at. So
 * they are measured at the corners of the index's cells, which are far fewer, and interpolated. */
#pragma once

#include "engine/spatial/neighbours.h"

#define BRINE_CELL_OVER_SEARCH 0.4

/* The weight, three first moments, and then six second ones along these pairs of axes. */
enum {
    BRINE_MOMENTS = 10
};

static const int brine_axis_pairs[6][2] = {{0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};

/* Receives the sums of up to a vector of sorted points, in metres from each. */
typedef void brine_moments_taker(const void *user, const float *const sums[BRINE_MOMENTS],
                                 size_t first, size_t count);

/* Calls `take` for all the points, on the context's threads. */
bool brine_measure_moments(brine_context *context, const brine_neighbours *index, double search,
                           brine_moments_taker *take, const void *user, brine_error *error);
