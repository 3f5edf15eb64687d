/* The ocean's ranges. */
#include "nodes/ocean/column.h"

/* Slopes and speeds are sums of thousands of random waves. Their strict bounds are useless, so
 * ranges take this many standard deviations of their length, which is 6 or more along any axis. */
#define DEVIATIONS 5.0

/* Random waves add by their variances, and regular ones by their amplitudes. */
typedef struct wave_sum {
    double variance, amplitude;
} wave_sum;

static void count(wave_sum *wave_sum, const brine_part *part, double weight, double square) {
    if (part->band)
        wave_sum->variance += weight * weight * square;
    else
        wave_sum->amplitude += weight * sqrt(square);
}

static double most_of(wave_sum wave_sum) {
    return DEVIATIONS * sqrt(wave_sum.variance) + wave_sum.amplitude;
}

/* Slope and squeeze are a quarter turn apart, so they share the deviations between them. */
static double steepest_slope(double slope, double strain) {
    double share = brine_min(strain, (1 - BRINE_LEAST_STRETCH) / strain);
    return slope * sqrt(1 - share * share) / (1 - strain * share);
}

static brine_interval weights_of(const brine_bound *bound, const brine_part *part) {
    brine_interval mask = bound->inputs[part->input]->value[0], width = bound->region->width;
    double wavelength = part->measures->wavelength;
    return (brine_interval){brine_max(mask.low, 0) * brine_fade(width.high, wavelength),
                            brine_min(mask.high, 1) *
                                brine_fade(width.low * (1 - 1e-6), wavelength)};
}

/* What holds of the waves that the masks and widths of a region leave. */
typedef struct statistics {
    double most_height, slope, speed, feature_size;
    double fading;     /* how much the height can differ between the weights */
    double mask_slope; /* what the masks' own slopes can add to the height's */
} statistics;

static statistics statistics_of(const brine_bound *bound) {
    const brine_sea *sea = bound->state;
    const brine_part *end = sea->parts + sea->part_count;
    statistics result = {.feature_size = INFINITY};
    wave_sum slope = {0}, strain = {0}, speed = {0};
    double chop = sea->ocean->chop, current = hypot(sea->water.current[0], sea->water.current[1]);
    for (const brine_part *part = sea->parts; part < end; part++) {
        double weight = weights_of(bound, part).high;
        count(&slope, part, weight, part->measures->slope_squared);
        count(&strain, part, weight * chop, part->measures->strain_squared);
        count(&speed, part, weight * brine_max(chop, 1), part->measures->speed_squared);
        result.most_height += weight * part->most_height;
        if (weight > 0)
            result.feature_size = brine_min(result.feature_size, part->measures->shortest / 2);
    }
    result.slope = steepest_slope(most_of(slope), most_of(strain));
    result.speed = most_of(speed) * (1 + result.slope) + current * result.slope;
    for (const brine_part *part = sea->parts; part < end; part++) {
        brine_interval weights = weights_of(bound, part);
        double effect =
            part->most_height + chop * part->measures->drop + result.slope * part->most_sideways;
        result.fading += (weights.high - weights.low) * effect;
        if (weights.high > 0)
            result.mask_slope += brine_times(bound->inputs[part->input]->lipschitz, effect);
    }
    return result;
}

static double height_at(const brine_bound *bound, double x, double z) {
    const brine_sea *sea = bound->state;
    brine_share shares[BRINE_MAX_PARTS];
    brine_column column = {.shares = shares};
    column.x = vdouble_splat(x);
    column.z = vdouble_splat(z);
    column.time_offset = vsplat(sea->first_offset);
    column.moment = vsplat(0);
    for (int p = 0; p < sea->part_count; p++)
        column.shares[p].weight = vsplat((float)weights_of(bound, &sea->parts[p]).high);
    BRINE_ISA(brine_solve_column)(sea, &column);
    return brine_column_height(sea, &column)[0];
}

static brine_interval heights_over(const brine_bound *bound, const statistics *waves) {
    const brine_sea *sea = bound->state;
    const brine_box *box = &bound->region->box;
    double dx = (box->high[0] - box->low[0]) / 2, dz = (box->high[2] - box->low[2]) / 2;
    double margin =
        waves->slope * sqrt(dx * dx + dz * dz) + waves->fading + waves->speed * sea->duration;
    double most = brine_min(waves->most_height * 1.01, sea->most_height);
    brine_interval heights = {-most, most};
    if (margin < most && !sea->is_on_gpu) {
        double height = height_at(bound, box->low[0] + dx, box->low[2] + dz);
        heights = (brine_interval){height - margin, height + margin};
    }
    return brine_round_out(heights, 10 * most);
}

static void range_surface(brine_bound *bound, const statistics *waves) {
    brine_interval heights = heights_over(bound, waves), y = brine_box_side(&bound->region->box, 1);
    bool is_height = bound->node->output == BRINE_OCEAN_HEIGHT;
    bound->result->value[0] = is_height ? heights
                                        : (brine_interval){(float)((float)y.low - heights.high),
                                                           (float)((float)y.high - heights.low)};
    bound->result->lipschitz = hypot(waves->slope + waves->mask_slope, !is_height);
}

/* A texture's weight is a share of the motion at the surface, or a difference of two. */
static double most_flow_of_band(const brine_part *part, int component) {
    double most = 0;
    for (int j = 0; j < BRINE_DEPTH_KNOTS; j++) {
        const brine_texture *const *pair = part->flow[j];
        if (pair[0])
            most += brine_max(pair[0]->most[component], pair[pair[1] != NULL]->most[component]);
    }
    return most;
}

/* The factors of 3 cover Stokes's water, which is fastest at its crests. */
static double most_flow_of_train(const brine_sea *sea, const brine_part *part) {
    const brine_train *train = part->train;
    if (sea->order == 0)
        return brine_max(part->most_height, part->most_sideways);
    double speed = sqrt(train->measures.speed_squared) * (train->is_stokes ? 3 : 1);
    return sea->order == 1 ? speed : 3 * speed * fabs(train->frequency);
}

static void range_flow(brine_bound *bound) {
    const brine_sea *sea = bound->state;
    for (int axis = 0; axis < 3; axis++) {
        double most = 0, current = sea->order == 1 ? sea->ocean->current[axis] : 0;
        for (const brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++) {
            double own = part->band ? most_flow_of_band(part, (const int[]){1, 0, 2}[axis])
                                    : most_flow_of_train(sea, part);
            if (sea->order == 0 && axis == 1)
                own += sea->ocean->chop * part->measures->drop;
            most += weights_of(bound, part).high * own;
        }
        bound->result->value[axis] = brine_round_out(
            (brine_interval){current - most, current + most}, fabs(current) + 100 * most);
    }
}

static void range_roughness(brine_bound *bound) {
    const brine_sea *sea = bound->state;
    double variance = 0;
    for (const brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++)
        variance += part->band ? part->measures->slope_squared : 0;
    bound->result->value[0] = (brine_interval){0, sqrt(variance) * (1 + 1e-5)};
}

BRINE_RANGE_KERNEL(brine_range_ocean) {
    statistics waves = statistics_of(bound);
    int output = bound->node->output;
    bound->result->feature_size = waves.feature_size;
    if (output <= BRINE_OCEAN_HEIGHT)
        range_surface(bound, &waves);
    else if (output <= BRINE_OCEAN_ACCELERATION)
        range_flow(bound);
    else if (output == BRINE_OCEAN_ROUGHNESS)
        range_roughness(bound);
    else
        bound->result->value[0] = output == BRINE_OCEAN_WHITECAPS
                                      ? (brine_interval){0, 1}
                                      : (brine_interval){-INFINITY, INFINITY};
}
