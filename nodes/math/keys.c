/* A value that is keyframed. Within a shutter it is worked out at several moments, and each sample
 * mixes the two around its own. */
#include "brine_kernel.h"

#include "engine/eval/snapshot.h"

enum {
    MOMENTS = 17
};

typedef struct state {
    float first_offset, moments_per_second;
    float values[MOMENTS][3];
} state;

static const void *prepare(const brine_setup *setup, brine_error *error) {
    state *self = brine_setup_allocate(setup, sizeof *self, error);
    if (!self)
        return NULL;
    brine_keys keys = brine_keys_of(setup->node);
    double span = setup->shutter.high - setup->shutter.low, value[3];
    self->first_offset = (float)setup->shutter.low;
    self->moments_per_second = span > 0 ? (float)((MOMENTS - 1) / span) : 0;
    for (int i = 0; i < MOMENTS; i++) {
        if (i == 0 || span > 0)
            brine_keys_at(&keys, brine_setup_tempo(setup), offsetof(brine_value_key, value), 3,
                          setup->time + setup->shutter.low + span * i / (MOMENTS - 1), value, NULL);
        for (int c = 0; c < 3; c++)
            self->values[i][c] = (float)value[c];
    }
    return self;
}

BRINE_KERNEL(evaluate_keys) {
    const state *self = call->state;
    BRINE_EACH_VECTOR (i, call->count) {
        vfloat moment =
            (vtime_offset(call->frame, i) - self->first_offset) * self->moments_per_second;
        for (int c = 0; c < brine_components(call->node); c++) {
            vfloat value = vsplat(self->values[0][c]);
            for (int m = 1; m < MOMENTS && self->moments_per_second > 0; m++)
                value += (self->values[m][c] - self->values[m - 1][c]) *
                         vclamp(moment - (float)(m - 1), 0, 1);
            vdual_store(call->result, c, i, vdual_constant(value), gradient);
        }
    }
}

static void range(brine_bound *bound) {
    const state *self = bound->state;
    for (int c = 0; c < 3; c++) {
        brine_interval values = {INFINITY, -INFINITY};
        for (int m = 0; m < MOMENTS; m++)
            values = brine_hull(values, (brine_interval){self->values[m][c], self->values[m][c]});
        bound->result->value[c] =
            brine_round_out(values, values.low < values.high ? 4 * brine_magnitude(values) : 0);
    }
    bound->result->lipschitz = 0;
}

static bool check(const brine_node *node, brine_error *error) {
    brine_keys keys = brine_keys_of(node);
    return keys.rows.count ? brine_keys_check(&keys, error) : brine_fail(error, "'keys' is empty");
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    brine_keys keys = brine_keys_of(node);
    traits->kind = brine_keys_components(&keys) == 3 ? BRINE_VEC3 : BRINE_FLOAT;
    return true;
}

static const brine_parameter columns[] = {
    BRINE_KEY_FRAME_PARAMETER(brine_value_key),
    {BRINE_PARAMETER(brine_value_key, value, BRINE_TRIPLE), .doc = "A number or a triple.",
     .flags = BRINE_REQUIRED},
    BRINE_KEY_TIME_PARAMETER(brine_value_key),
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(brine_keyed_value, keys, BRINE_ROWS),
     .doc = "In order, each like { 24, 0.5 } or { time = 1, value = 0.5 }. The ends are held.",
     .flags = BRINE_REQUIRED | BRINE_GATHERS, .row = {sizeof(brine_value_key), columns}},
    BRINE_EASING_PARAMETER(brine_keyed_value),
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(keys) = {
    .name = "keys",
    .doc = "A keyframed value, for any input, and any parameter that is marked as keyable.",
    .example = "b.keys { { 1, 0.5 }, { 24, 2 }, interpolation = 'ease' }",
    .traits = {BRINE_FLOAT, .animated = true},
    .parameters = {sizeof(brine_keyed_value), parameters},
    .check = check,
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_keys,
};
