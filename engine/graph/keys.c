#include "engine/graph/keys.h"

#include <string.h>

bool brine_keys_check(const brine_keys *keys, brine_error *error) {
    for (size_t i = 0; i < keys->rows.count; i++) {
        const double *row = brine_key_row(keys, i);
        if (!isnan(row[0]) == !isnan(row[1]))
            return brine_fail(error, "'keys' row %zu needs either a 'time' or a 'frame'", i + 1);
        if (isnan(row[0]) != brine_keys_have_frames(keys))
            return brine_fail(error, "'keys' must all have a 'time', or all a 'frame'");
        if (i > 0 && brine_key_place(keys, i) <= brine_key_place(keys, i - 1))
            return brine_fail(error, "'keys' row %zu must come later than the one before", i + 1);
    }
    return true;
}

static const double *channel_of(const brine_keys *keys, size_t row, size_t offset) {
    return brine_key_row(keys, row) + offset / sizeof(double);
}

/* Four successive keys of one channel, with the place between the middle two if any pair has it.
 * Missing neighbours repeat the nearest. False if the channel has no keys. */
static bool find_span(const brine_keys *keys, size_t offset, double place, size_t span[4]) {
    size_t seen = 0;
    for (size_t i = 0; i < keys->rows.count; i++) {
        if (isnan(*channel_of(keys, i, offset)))
            continue;
        if (seen >= 2 && place + 1e-9 < brine_key_place(keys, span[2])) {
            span[3] = i;
            break;
        }
        span[0] = seen ? span[1] : i;
        span[1] = seen ? span[2] : i;
        span[2] = span[3] = i;
        seen++;
    }
    return seen != 0;
}

/* The slope at the middle one of three keys. An eased one is limited as Fritsch and Carlson's is
 * (Monotone Piecewise Cubic Interpolation, 1980), and so is 0 at a turn and at an end. */
static double slope_at(const double places[3], const double values[3], int easing) {
    double slope = (values[2] - values[0]) / (places[2] - places[0]);
    if (easing == BRINE_SMOOTH_KEYS)
        return slope;
    if (!((values[1] - values[0]) * (values[2] - values[1]) > 0))
        return 0;
    double most = 3 * brine_min(fabs(values[1] - values[0]) / (places[1] - places[0]),
                                fabs(values[2] - values[1]) / (places[2] - places[1]));
    return brine_clamp(slope, -most, most);
}

/* Each span is a cubic Hermite curve, which with straight tangents is a line. */
bool brine_keys_interpolate(const brine_keys *keys, size_t offset, int components, double place,
                            double *values, double *slopes) {
    size_t span[4] = {0};
    double places[4];
    if (!find_span(keys, offset, place, span))
        return false;
    for (int i = 0; i < 4; i++)
        places[i] = brine_key_place(keys, span[i]);
    double length = places[2] - places[1];
    double unclamped = length > 0 ? (place - places[1]) / length : -1;
    bool steps = keys->easing == BRINE_STEPPED_KEYS;
    double t = steps ? place + 1e-9 >= places[2] : brine_clamp(unclamped, 0, 1);
    for (int c = 0; c < components; c++) {
        double v[4];
        for (int i = 0; i < 4; i++)
            v[i] = channel_of(keys, span[i], offset)[c];
        double rise = v[2] - v[1], start = rise, end = rise;
        if (keys->easing != BRINE_LINEAR_KEYS && length > 0) {
            start = slope_at(places, v, keys->easing) * length;
            end = slope_at(places + 1, v + 1, keys->easing) * length;
        }
        double square = 3 * rise - 2 * start - end, cube = start + end - 2 * rise;
        values[c] = v[1] + t * (start + t * (square + t * cube));
        if (slopes)
            slopes[c] = !steps && fabs(unclamped - t) < 1e-9
                            ? (start + t * (2 * square + 3 * t * cube)) / length
                            : 0;
    }
    return true;
}

brine_keys brine_keys_of(const brine_node *node) {
    const brine_keyed_value *self = node->parameters;
    return strcmp(node->type->name, "keys") == 0
               ? (brine_keys){self->keys, sizeof(brine_value_key), self->interpolation}
               : (brine_keys){{0}};
}

int brine_keys_components(const brine_keys *keys) {
    const brine_value_key *rows = keys->rows.rows;
    for (size_t i = 0; i < keys->rows.count; i++)
        if (rows[i].value[0] != rows[i].value[1] || rows[i].value[0] != rows[i].value[2])
            return 3;
    return 1;
}
