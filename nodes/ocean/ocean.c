/* The sea as a field. Water that rests at u is at u + d(u), so the height over x needs the u that
 * moves to x. Newton's method finds it band by band: each band is read at the best u so far and
 * replaced by its tangent there, and the sum of tangents is solved again. The long bands, which
 * move u most, are read twice. */
#include "nodes/ocean/lookup.h"

#include "engine/base/affine.h"

enum {
    SURFACE,
    HEIGHT,
    VELOCITY
}; /* a node's `output` */
enum {
    BANDS_READ_TWICE = 2
};

/* Crests are not squeezed to less than this share of their width, so that they never fold. */
#define LEAST_STRETCH 0.25F

/* Slopes and speeds are sums of thousands of random waves. Their strict bounds are useless, so
 * ranges take this many standard deviations of their length, which is 6 or more along any axis. */
#define DEVIATIONS 5.0

/* The sea at the two ends of the shutter; the second is NULL if it is closed. */
typedef const brine_sea_state *state_pair[2];

typedef struct state {
    const brine_cascade *cascade;
    state_pair displacement, rate;
    float first_offset, duration;
    brine_interval heights; /* no height is outside this */
} state;

/* A vector of samples. */
typedef struct column {
    vdouble x, z;
    vfloat width, moment; /* from 0 to 1 through the shutter */
} column;

/* Motion as a linear function of u - x. */
typedef brine_motion tangent;

typedef struct solution {
    vfloat offset_x, offset_z; /* u - x */
    vdual height;
} solution;

static brine_motion read_state(const state *state, const brine_band *band,
                               const brine_sea_state *sea, vdouble x, vdouble z) {
    brine_motion sum = {{{0}}};
    for (int i = band->first_tile; i < band->first_tile + band->tile_count; i++)
        brine_add_tile(&sum, &state->cascade->tiles[i], sea->texels[i], x, z);
    return sum;
}

BRINE_INLINE brine_motion read_band(const state *state, const brine_band *band,
                                    const state_pair pair, const column *column,
                                    const solution *at) {
    vdouble x = vdouble_add(column->x, vwiden(at->offset_x));
    vdouble z = vdouble_add(column->z, vwiden(at->offset_z));
    brine_motion motion = read_state(state, band, pair[0], x, z);
    if (!pair[1])
        return motion;
    brine_motion last = read_state(state, band, pair[1], x, z);
    for (int c = 0; c < 3; c++) {
        motion.value[c] = vlerp(motion.value[c], last.value[c], column->moment);
        motion.along_x[c] = vlerp(motion.along_x[c], last.along_x[c], column->moment);
        motion.along_z[c] = vlerp(motion.along_z[c], last.along_z[c], column->moment);
    }
    return motion;
}

BRINE_INLINE vfloat weight_of(const brine_band *band, const column *column) {
    return vfade(column->width * (float)(1 / band->wavelength));
}

/* Replaces the band's tangent, `own`, in the sum. */
BRINE_INLINE void replace_tangent(tangent *sum, tangent *own, const brine_motion *motion,
                                  vfloat weight, const solution *at) {
    for (int c = 0; c < 3; c++) {
        vfloat along_x = motion->along_x[c] * weight, along_z = motion->along_z[c] * weight;
        vfloat value =
            vfma(-along_x, at->offset_x, vfma(-along_z, at->offset_z, motion->value[c] * weight));
        sum->value[c] += value - own->value[c];
        sum->along_x[c] += along_x - own->along_x[c];
        sum->along_z[c] += along_z - own->along_z[c];
        own->value[c] = value;
        own->along_x[c] = along_x;
        own->along_z[c] = along_z;
    }
}

BRINE_INLINE vfloat follow(const tangent *sum, int c, const solution *at) {
    return vfma(sum->along_x[c], at->offset_x, vfma(sum->along_z[c], at->offset_z, sum->value[c]));
}

/* Solves (I + grad d) v = (x, z) in place, after raising the matrix's smaller eigenvalue. */
BRINE_INLINE void unsqueeze(const tangent *sum, vfloat *x, vfloat *z) {
    vfloat a = 1.0F + sum->along_x[1], c = 1.0F + sum->along_z[2];
    vfloat b = 0.5F * (sum->along_z[1] + sum->along_x[2]), half_gap = 0.5F * (a - c);
    vfloat smaller = 0.5F * (a + c) - vsqrt(vfma(half_gap, half_gap, b * b));
    vfloat raise = vmax(LEAST_STRETCH - smaller, vsplat(0));
    a += raise;
    c += raise;
    vfloat scale = 1.0F / vfma(a, c, -b * b), was = *x;
    *x = vfma(c, was, -b * *z) * scale;
    *z = vfma(a, *z, -b * was) * scale;
}

static solution solve(const state *state, const column *column) {
    const brine_cascade *cascade = state->cascade;
    int first_pass =
        cascade->band_count < BANDS_READ_TWICE ? cascade->band_count : BANDS_READ_TWICE;
    tangent sum = {{{0}}}, tangents[BRINE_MAX_BANDS];
    solution at = {{0}};
    vfloat drop = {0};
    for (int read = 0; read < first_pass + cascade->band_count; read++) {
        int b = read < first_pass ? read : read - first_pass;
        const brine_band *band = &cascade->bands[b];
        vfloat weight = weight_of(band, column);
        if (read == b || b >= first_pass) {
            tangents[b] = (tangent){{{0}}};
            drop = vfma(weight * weight, vsplat((float)band->mean_drop), drop);
        }
        if (!vany(weight > 0))
            continue;
        brine_motion motion = read_band(state, band, state->displacement, column, &at);
        replace_tangent(&sum, &tangents[b], &motion, weight, &at);
        vfloat miss_x = at.offset_x + follow(&sum, 1, &at),
               miss_z = at.offset_z + follow(&sum, 2, &at);
        unsqueeze(&sum, &miss_x, &miss_z);
        vfloat share =
            vmin(weight * 64.0F, vsplat(1)); /* a band that has faded out changes nothing */
        at.offset_x = vfma(-miss_x, share, at.offset_x);
        at.offset_z = vfma(-miss_z, share, at.offset_z);
    }
    at.height = (vdual){follow(&sum, 0, &at) + drop, {sum.along_x[0], vsplat(0), sum.along_z[0]}};
    at.height.value =
        vclamp(at.height.value, (float)state->heights.low, (float)state->heights.high);
    unsqueeze(&sum, &at.height.gradient.x, &at.height.gradient.z);
    return at;
}

/* Each band's motion dies away with depth as that of its typical wave does in deep water. */
static vvec3 velocity_at(const state *state, const column *column, const solution *at,
                         vfloat above) {
    vvec3 velocity = {{0}};
    for (int b = 0; b < state->cascade->band_count; b++) {
        const brine_band *band = &state->cascade->bands[b];
        vfloat weight = weight_of(band, column);
        if (!vany(weight > 0))
            break;
        weight *= vexp(vmin(above, vsplat(0)) * (float)(2 * BRINE_PI / band->wavelength));
        brine_motion rate = read_band(state, band, state->rate, column, at);
        velocity =
            vvec3_fma((vvec3){rate.value[1], rate.value[0], rate.value[2]}, weight, velocity);
    }
    return velocity;
}

BRINE_KERNEL(evaluate) {
    const state *state = call->state;
    const brine_frame *frame = call->frame;
    BRINE_EACH_VECTOR (i, call->count) {
        column column = {vload_double(frame->position[0] + i), vload_double(frame->position[2] + i),
                         vload(frame->width + i)};
        if (state->duration > 0)
            column.moment = (vtime_offset(frame, i) - state->first_offset) / state->duration;
        solution at = solve(state, &column);
        vdual y = {vnarrow(vload_double(frame->position[1] + i)),
                   {vsplat(0), vsplat(1), vsplat(0)}};
        vdual distance = vdual_subtract(y, at.height);
        if (call->node->output == VELOCITY)
            vvec3_store(call->result->value, i, velocity_at(state, &column, &at, distance.value));
        else
            vdual_store(call->result, 0, i, call->node->output == HEIGHT ? at.height : distance,
                        gradient);
    }
}

/* ---- Ranges ---- */

static double most_of(const state_pair pair, int band, int direction) {
    return brine_max(pair[0]->most[band][direction], pair[pair[1] != NULL]->most[band][direction]);
}

/* Slope and squeeze are a quarter turn apart, so they share the deviations between them. */
static double steepest_slope(double slope_variance, double strain_variance) {
    double slope = DEVIATIONS * sqrt(slope_variance), strain = DEVIATIONS * sqrt(strain_variance);
    double share = brine_min(strain, (1 - LEAST_STRETCH) / strain);
    return slope * sqrt(1 - share * share) / (1 - strain * share);
}

/* What holds of the waves that a span of widths leaves. */
typedef struct statistics {
    double most_height, slope, speed, feature_size;
    double fading; /* how much the height can differ between the two widths */
} statistics;

static statistics statistics_of(const state *state, brine_interval width) {
    statistics result = {.feature_size = INFINITY};
    double slope_variance = 0, strain_variance = 0, speed_variance = 0, fading_sideways = 0;
    for (int b = 0; b < state->cascade->band_count; b++) {
        const brine_band *band = &state->cascade->bands[b];
        double weight = brine_fade(width.low * (1 - 1e-6), band->wavelength);
        if (weight == 0)
            break;
        double height = most_of(state->displacement, b, 0) + 2 * band->mean_drop;
        double faded = weight - brine_fade(width.high, band->wavelength);
        result.most_height += weight * height;
        result.fading += faded * height;
        fading_sideways += faded * most_of(state->displacement, b, 1);
        slope_variance += weight * weight * band->slope_variance;
        strain_variance += weight * weight * band->strain_variance;
        speed_variance += weight * weight * band->speed_variance;
        result.feature_size = band->shortest / 2;
    }
    result.slope = steepest_slope(slope_variance, strain_variance);
    result.speed = DEVIATIONS * sqrt(speed_variance) * (1 + result.slope);
    result.fading += result.slope * fading_sideways;
    return result;
}

static brine_interval heights_over(const state *state, const brine_region *region,
                                   const statistics *waves) {
    const brine_box *box = &region->box;
    double dx = (box->high[0] - box->low[0]) / 2, dz = (box->high[2] - box->low[2]) / 2;
    double margin =
        waves->slope * sqrt(dx * dx + dz * dz) + waves->fading + waves->speed * state->duration;
    brine_interval heights = {brine_max(-waves->most_height, state->heights.low),
                              brine_min(waves->most_height, state->heights.high)};
    if (margin < waves->most_height) {
        column center = {vdouble_splat(box->low[0] + dx), vdouble_splat(box->low[2] + dz),
                         vsplat((float)region->width.low)};
        double height = solve(state, &center).height.value[0];
        heights = (brine_interval){height - margin, height + margin};
    }
    return brine_round_out(heights, 10 * waves->most_height);
}

static void range_velocity(brine_bound *bound) {
    const state *state = bound->state;
    double most[2] = {0};
    for (int b = 0; b < state->cascade->band_count; b++)
        for (int direction = 0; direction < 2; direction++)
            most[direction] += most_of(state->rate, b, direction) * (1 + 1e-5);
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){-most[c != 1], most[c != 1]};
}

static void range(brine_bound *bound) {
    statistics waves = statistics_of(bound->state, bound->region->width);
    brine_range *range = bound->result;
    range->feature_size = waves.feature_size;
    if (bound->node->output == VELOCITY) {
        range_velocity(bound);
        return;
    }
    brine_interval heights = heights_over(bound->state, bound->region, &waves);
    brine_interval y = brine_box_side(&bound->region->box, 1);
    bool is_height = bound->node->output == HEIGHT;
    range->value[0] = is_height ? heights
                                : (brine_interval){(float)((float)y.low - heights.high),
                                                   (float)((float)y.high - heights.low)};
    range->lipschitz = sqrt(waves.slope * waves.slope + !is_height);
}

/* ---- Preparing ---- */

static bool prepare_pair(const brine_setup *setup, const state *state, bool rate, state_pair pair,
                         brine_error *error) {
    for (int end = 0; end < (state->duration > 0 ? 2 : 1); end++) {
        double time = setup->time + (end ? setup->shutter.high : setup->shutter.low);
        if (!(pair[end] = brine_sea_state_prepare(setup, state->cascade, time, rate, error)))
            return false;
    }
    return true;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state || !(state->cascade = brine_cascade_prepare(setup, error)))
        return NULL;
    state->first_offset = (float)setup->shutter.low;
    state->duration = (float)(setup->shutter.high - setup->shutter.low);
    if (!prepare_pair(setup, state, false, state->displacement, error) ||
        (setup->node->output == VELOCITY && !prepare_pair(setup, state, true, state->rate, error)))
        return NULL;
    for (int b = 0; b < state->cascade->band_count; b++)
        state->heights = brine_widen(state->heights, most_of(state->displacement, b, 0) +
                                                         state->cascade->bands[b].mean_drop);
    return state;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->numeric_gradient = node->output == VELOCITY;
    return true;
}

static const brine_output outputs[] = {
    {"height", BRINE_FLOAT, "The surface's y above or below the sample, in metres."},
    {"velocity", BRINE_VEC3, "The water's velocity, which dies away with depth."},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(brine_sea, spectrum, BRINE_CHOICE),
     .doc = "TMA is JONSWAP, limited by the depth.",
     .choices = (const char *const[]){"jonswap", "tma", NULL}},
    {BRINE_PARAMETER(brine_sea, wind_speed, BRINE_NUMBER), .unit = "m/s",
     .doc = "At 10 m up; 0 gives a flat sea.", .initial = {10}, .minimum = 0, .maximum = 100},
    {BRINE_PARAMETER(brine_sea, fetch, BRINE_NUMBER), .unit = "m",
     .doc = "How far the wind has blown over water.", .initial = {100e3}, .minimum = 1,
     .maximum = 1e9},
    {BRINE_PARAMETER(brine_sea, depth, BRINE_NUMBER), .unit = "m",
     .doc = "Slows the long waves; deep if absent. The solid has no floor.", .flags = BRINE_OPEN,
     .minimum = 0.01, .maximum = BRINE_HUGE},
    {BRINE_PARAMETER(brine_sea, direction, BRINE_NUMBER), .unit = "degrees",
     .doc = "Where the waves travel to, from +x toward +z."},
    {BRINE_PARAMETER(brine_sea, chop, BRINE_NUMBER),
     .doc = "Sideways motion, which sharpens crests; 1 is physical.", .initial = {1}, .minimum = 0,
     .maximum = 4},
    {BRINE_PARAMETER(brine_sea, min_wavelength, BRINE_NUMBER), .unit = "m",
     .doc = "Shorter waves are left out, and the longer ones stay the same.", .initial = {0.1},
     .minimum = 1e-3, .maximum = 1e4},
    {BRINE_PARAMETER(brine_sea, seed, BRINE_INTEGER), .doc = "Picks the waves."},
    {0},
};

const brine_node_type BRINE_TYPE(ocean) = {
    .name = "ocean",
    .doc = "An endless wind sea, solid below. Its value is the height above the surface. A wider "
           "filter fades the shorter waves out.",
    .example = "b.ocean { wind_speed = 8, fetch = 50e3, direction = 30, min_wavelength = 0.5 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .animated = true, .filtered = true},
    .outputs = outputs,
    .parameters = {sizeof(brine_sea), parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate,
};
