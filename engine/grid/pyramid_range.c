/* Bounds on what pyramid_sample.c computes. */
#include "engine/grid/pyramid.h"

/* A Catmull-Rom spline in three dimensions, against the trilinear field of the same voxels. */
#define CUBIC_OVERSHOOT 0.48 /* of the voxels' range */
#define CUBIC_STEEPENING 2.35

/* Where one level hands over to the next, their difference adds to the slope. It stays under half a
 * band's worth, across a handover that is a third of a band wide. */
#define HANDOVER_STEEPENING 2.0

typedef struct level_range {
    brine_interval value;
    double slope; /* per metre */
    double feature_size;
} level_range;

typedef struct query_place {
    const brine_pyramid *pyramid;
    const brine_box *box;
    brine_box voxels; /* of the finest level */
} query_place;

static int32_t voxel_below(double coordinate, int level) {
    return (int32_t)floor(
               brine_clamp(coordinate, -2.0 * BRINE_VOXEL_LIMIT, 2.0 * BRINE_VOXEL_LIMIT)) >>
           level;
}

static level_range range_of_level(const query_place *place, int level,
                                  brine_interpolation interpolation) {
    int32_t border = interpolation == BRINE_CUBIC, low[3], high[3];
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = voxel_below(place->voxels.low[axis] - 1e-6, level) - border;
        high[axis] = voxel_below(place->voxels.high[axis] + 1e-6, level) + 1 + border;
    }
    brine_voxel_bound bound =
        brine_volume_bound(&place->pyramid->levels[level],
                           (brine_span){{low[0], low[1], low[2]}, {high[0], high[1], high[2]}});
    double scale = (double)((int32_t)1 << level);
    level_range range = {
        {bound.low, bound.high}, bound.slope * place->pyramid->voxels_per_metre / scale, INFINITY};
    if (bound.low == bound.high)
        return (level_range){range.value, 0, INFINITY};
    range.feature_size = scale / place->pyramid->voxels_per_metre;
    if (interpolation == BRINE_NEAREST)
        range.slope = INFINITY;
    if (interpolation == BRINE_CUBIC) {
        range.value = brine_widen(
            range.value, brine_min(CUBIC_OVERSHOOT * (bound.high - bound.low), bound.slope));
        range.slope *= CUBIC_STEEPENING;
    }
    range.value = brine_round_out(range.value, 2 * brine_magnitude(range.value));
    return range;
}

static level_range range_beyond_levels(const query_place *place) {
    const brine_box *surface = &place->pyramid->surface_box, *box = place->box;
    double nearest[3], furthest[3];
    for (int axis = 0; axis < 3; axis++) {
        nearest[axis] = brine_max(0, brine_max(surface->low[axis] - box->high[axis],
                                               box->low[axis] - surface->high[axis]));
        furthest[axis] = brine_max(0, brine_max(surface->low[axis] - box->low[axis],
                                                box->high[axis] - surface->high[axis]));
    }
    return (level_range){
        {brine_length(nearest) * (1 - 1e-5), brine_length(furthest) * (1 + 1e-5)}, 1, INFINITY};
}

/* Handing over never brings a value nearer to 0, and where it is complete the value is the coarser
 * level's at least. */
static void hand_over(level_range *range, const level_range *far, bool complete) {
    brine_interval *value = &range->value;
    if (value->high > 0)
        value->high = brine_max(value->high, far->value.high * (1 + 1e-5));
    if (value->low < 0)
        value->low = brine_min(value->low, far->value.low * (1 + 1e-5));
    if (complete && value->low > 0)
        value->low = brine_max(value->low, far->value.low * (1 - 1e-5));
    if (complete && value->high < 0)
        value->high = brine_min(value->high, far->value.high * (1 - 1e-5));
    range->slope = brine_max(range->slope, far->slope);
}

static level_range extended_range(const query_place *place, int level, level_range range) {
    const brine_pyramid *pyramid = place->pyramid;
    brine_interval own = range.value;
    bool complete = true, partial = false;
    for (; level < pyramid->level_count; level++) {
        brine_interval band = pyramid->bands[level];
        if (own.low > BRINE_HANDOVER_START * band.low &&
            own.high < BRINE_HANDOVER_START * band.high)
            break;
        bool beyond = own.low > 1.001 * BRINE_HANDOVER_END * band.high ||
                      own.high < 1.001 * BRINE_HANDOVER_END * band.low;
        complete &= beyond;
        partial |= !beyond;
        level_range far = level + 1 < pyramid->level_count
                              ? range_of_level(place, level + 1, BRINE_LINEAR)
                              : range_beyond_levels(place);
        hand_over(&range, &far, complete);
        own = far.value;
    }
    range.slope *= partial ? HANDOVER_STEEPENING : 1;
    return range;
}

static int level_at(const brine_pyramid_query *query, double width) {
    return (int)brine_clamp(log2(width / query->pyramid->voxel_size), 0, query->coarsest);
}

brine_range brine_pyramid_range(const brine_pyramid_query *query, const brine_region *region) {
    const brine_pyramid *pyramid = query->pyramid;
    query_place place = {pyramid, &region->box,
                         brine_affine_box(&pyramid->to_voxels, &region->box)};
    brine_range result = {{{INFINITY, -INFINITY}}, 0, INFINITY};
    double widest = region->width.high * 1.001;
    int last = widest > pyramid->voxel_size ? level_at(query, 2 * widest) : 0;
    for (int level = level_at(query, region->width.low * 0.999); level <= last; level++) {
        level_range range = range_of_level(&place, level, query->interpolation);
        if (query->extends) {
            range = extended_range(&place, level, range);
        } else if (pyramid->is_level_set && level > 0) {
            const brine_voxel_bound *finest = &pyramid->levels[0].bound;
            range.value =
                (brine_interval){brine_clamp(range.value.low, finest->low, finest->high),
                                 brine_clamp(range.value.high, finest->low, finest->high)};
        }
        result.value[0] = brine_hull(result.value[0], range.value);
        result.lipschitz = brine_max(result.lipschitz, range.slope);
        result.feature_size = brine_min(result.feature_size, range.feature_size);
    }
    brine_interval *value = &result.value[0];
    *value = (brine_interval){value->low - 1e-6 * fabs(value->low),
                              value->high + 1e-6 * fabs(value->high)};
    return result;
}
