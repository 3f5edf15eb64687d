/* Bounds come from ranges alone, so every node has them without declaring any. */
#include "engine/eval/sampler.h"

#define OPEN_SIDE 1e8 /* metres: whatever reaches this far is taken to be endless */

enum {
    QUEUE_SIZE = 512,
    STEP_BUDGET = 3000000
};

typedef struct search {
    brine_sampler *sampler;
    size_t output;
    double width;
    int axis, sign; /* the side being found */
} search;

static bool may_be_occupied(const search *search, const brine_box *box) {
    const brine_range *range = brine_sampler_range(search->sampler, search->output,
                                                   &(brine_region){*box, {0, search->width}});
    if (brine_program_is_surface(search->sampler->program, search->output))
        return range->value[0].low <= 0 && range->value[0].high >= 0;
    for (int c = 0; c < 3; c++)
        if (brine_magnitude(range->value[c]) > 0)
            return true;
    return false;
}

static double *side_of(const search *search, brine_box *box, int sign) {
    return sign > 0 ? &box->high[search->axis] : &box->low[search->axis];
}

/* Bisects for the thickest empty slab. The scale is logarithmic away from the origin. */
static void trim_slab(const search *search, brine_box *bounds) {
    double *side = side_of(search, bounds, search->sign);
    double occupied = asinh(*side_of(search, bounds, -search->sign)), empty = asinh(*side);
    for (int round = 0; round < 28; round++) {
        double middle = (occupied + empty) / 2;
        brine_box slab = *bounds;
        *side_of(search, &slab, -search->sign) = sinh(middle);
        if (brine_box_is_empty(&slab) || may_be_occupied(search, &slab)) {
            occupied = middle;
        } else {
            empty = middle;
            *side = sinh(middle);
        }
    }
}

static size_t outermost(const search *search, brine_box *queue, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (search->sign * (*side_of(search, &queue[i], search->sign) -
                            *side_of(search, &queue[best], search->sign)) >=
            0)
            best = i;
    return best;
}

/* Slabs stay loose around rotated things, whose ranges see a slab's own rotated bounds. This keeps
 * halving the outermost box that may be occupied. False if it finds that nothing is. */
static bool trim_boxes(const search *search, brine_box *bounds, size_t splits) {
    brine_box queue[QUEUE_SIZE] = {*bounds};
    size_t count = 1;
    for (; count && count < QUEUE_SIZE && splits; splits--) {
        size_t best = outermost(search, queue, count);
        brine_box halves[] = {queue[best], queue[best]};
        queue[best] = queue[--count];
        int longest = 0;
        for (int axis = 1; axis < 3; axis++)
            if (halves->high[axis] - halves->low[axis] >
                halves->high[longest] - halves->low[longest])
                longest = axis;
        halves[0].high[longest] = halves[1].low[longest] =
            (halves->low[longest] + halves->high[longest]) / 2;
        for (int half = 0; half < 2; half++)
            if (may_be_occupied(search, &halves[half]))
                queue[count++] = halves[half];
    }
    if (count)
        *side_of(search, bounds, search->sign) =
            *side_of(search, &queue[outermost(search, queue, count)], search->sign);
    return count != 0;
}

static bool trim(search *search, brine_box *bounds, size_t splits) {
    for (int side = 0; side < 6; side++) {
        search->axis = side / 2;
        search->sign = side % 2 ? 1 : -1;
        trim_slab(search, bounds);
        if (!trim_boxes(search, bounds, splits))
            return false;
    }
    return true;
}

brine_box brine_sampler_bounds(brine_sampler *sampler, size_t output, double width, size_t effort) {
    search search = {.sampler = sampler, .output = output, .width = width};
    brine_box bounds = sampler->snapshot->options.region;
    size_t splits = STEP_BUDGET / (sampler->snapshot->tape.count + 1);
    if (!may_be_occupied(&search, &bounds) || !trim(&search, &bounds, 0) ||
        (effort && !trim(&search, &bounds, splits < effort ? splits : effort)))
        return brine_box_empty();
    for (int axis = 0; axis < 3; axis++) {
        if (bounds.low[axis] < -OPEN_SIDE)
            bounds.low[axis] = -INFINITY;
        if (bounds.high[axis] > OPEN_SIDE)
            bounds.high[axis] = INFINITY;
    }
    return bounds;
}

bool brine_bounds(brine_sampler *sampler, size_t output, double width, brine_box *bounds,
                  brine_error *error) {
    if (!brine_program_check_field(sampler->program, output, error))
        return false;
    if (!(width >= 0))
        return brine_fail(error, "a width must be at least 0, not %g", width);
    *bounds = brine_sampler_bounds(sampler, output, width, BRINE_TIGHT);
    return true;
}
