/* Keyframes as scripts write them: rows that each have a time or a frame, and some channels. */
#pragma once

#include "brine_node.h"

/* A row starts with these. One of them is NaN. */
#define BRINE_KEY_MEMBERS double time, frame

typedef enum brine_easing {
    BRINE_LINEAR_KEYS,
    BRINE_SMOOTH_KEYS,
    BRINE_EASED_KEYS,
    BRINE_STEPPED_KEYS
} brine_easing;

/* clang-format off */
#define BRINE_KEY_TIME_PARAMETER(row) \
    {BRINE_PARAMETER(row, time, BRINE_NUMBER), .unit = "s", .doc = "When it applies.", \
     .flags = BRINE_OPEN}
#define BRINE_KEY_FRAME_PARAMETER(row) \
    {BRINE_PARAMETER(row, frame, BRINE_NUMBER), .doc = "When it applies, in place of a time.", \
     .flags = BRINE_OPEN}
#define BRINE_EASING_PARAMETER(record) \
    {BRINE_PARAMETER(record, interpolation, BRINE_CHOICE), \
     .doc = "Between keys: straight; a Catmull-Rom spline; a curve that starts and ends at rest, " \
            "and never overshoots; or held.", \
     .choices = (const char *const[]){"linear", "smooth", "ease", "step", NULL}}
/* clang-format on */

typedef struct brine_keys {
    brine_rows rows;
    size_t row_size;
    int easing;
} brine_keys;

bool brine_keys_check(const brine_keys *keys, brine_error *error);

static inline const double *brine_key_row(const brine_keys *keys, size_t row) {
    return (const double *)((const char *)keys->rows.rows + row * keys->row_size);
}

static inline bool brine_keys_have_frames(const brine_keys *keys) {
    return keys->rows.count && isnan(*brine_key_row(keys, 0));
}

/* A row's time or frame, whichever it has. */
static inline double brine_key_place(const brine_keys *keys, size_t row) {
    return brine_key_row(keys, row)[brine_keys_have_frames(keys)];
}

/* Interpolates the channel that lies `offset` bytes into each row, at a `place` like theirs. Rows
 * in which it is NaN do not set it; if none does, this gives false and writes nothing. The ends are
 * held, but on the first and last keys themselves the slopes are those of the motion. */
bool brine_keys_interpolate(const brine_keys *keys, size_t offset, int components, double place,
                            double *values, double *slopes);

/* ---- The node `keys` ---- */

typedef struct brine_value_key {
    BRINE_KEY_MEMBERS;
    double value[3];
} brine_value_key;

typedef struct brine_keyed_value {
    brine_rows keys;
    int interpolation;
} brine_keyed_value;

/* Its keys; or none, for any other node. */
brine_keys brine_keys_of(const brine_node *node);
/* 1 if no key's three components differ, and else 3. */
int brine_keys_components(const brine_keys *keys);
