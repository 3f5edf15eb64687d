/* Piecewise maps of one float: ramp, and remap and mask as its two-key cases. */
#include "brine_kernel.h"

typedef struct key {
    double at, value[3];
} key;

typedef struct ramp {
    brine_rows keys;
    bool smooth;
} ramp;

BRINE_INLINE vdual ramp_at(const ramp *self, int c, vdual x) {
    const key *keys = self->keys.rows;
    vdual result = vdual_constant(vsplat((float)keys[0].value[c]));
    for (const key *to = keys + 1; to < keys + self->keys.count; to++) {
        const key *from = to - 1;
        vdual t = vdual_subtract(x, vdual_constant(vsplat((float)from->at)));
        t = vdual_scale(t, vsplat((float)(1 / brine_max(to->at - from->at, 1e-30))));
        t = self->smooth ? vdual_smoothstep(t) : vdual_saturate(t);
        vdual end = vdual_constant(vsplat((float)to->value[c]));
        vdual between = vdual_lerp(vdual_constant(vsplat((float)from->value[c])), end, t);
        result = vdual_select(x.value > (float)from->at, between, result);
        result = vdual_select(x.value >= (float)to->at, end, result);
    }
    return result;
}

BRINE_KERNEL(evaluate_ramp) {
    for (int c = 0; c < brine_components(call->node); c++)
        BRINE_EACH_VECTOR (i, call->count)
            vdual_store(call->result, c, i,
                        ramp_at(call->state, c, vdual_load(call->inputs[0], 0, i, gradient)),
                        gradient);
}

/* Each piece is monotonic, so the ends and the keys between them give the range. */
BRINE_RANGE_KERNEL(range_ramp) {
    const ramp *self = bound->state;
    const key *keys = self->keys.rows;
    brine_interval x = bound->inputs[0]->value[0];
    vfloat ends = vselect(vlane_numbers() == 0, vsplat((float)x.low), vsplat((float)x.high));
    double slope = 0;
    for (int c = 0; c < brine_components(bound->node); c++) {
        vfloat at_ends = ramp_at(self, c, vdual_constant(ends)).value;
        brine_interval value = brine_between(at_ends[0], at_ends[1]);
        double scale = 0;
        for (const key *to = keys + 1; to < keys + self->keys.count; to++) {
            const key *from = to - 1;
            if (x.high < (float)from->at || x.low > (float)to->at || from->value[c] == to->value[c])
                continue;
            double first = x.low <= from->at ? from->value[c] : at_ends[0];
            value =
                brine_hull(value, brine_between(first, x.high >= to->at ? to->value[c] : first));
            scale = brine_max(scale, fabs(from->value[c]) + fabs(to->value[c]));
            slope = brine_max(slope, fabs(to->value[c] - from->value[c]) / (to->at - from->at));
        }
        bound->result->value[c] = brine_round_out(value, scale);
    }
    bound->result->lipschitz =
        brine_times(slope * (self->smooth ? 1.5 : 1), bound->inputs[0]->lipschitz);
}

static const brine_input one_float[] = {
    {"input", BRINE_FLOAT, "A float field."},
    {0},
};

static const brine_parameter key_parameters[] = {
    {BRINE_PARAMETER(key, at, BRINE_NUMBER), .doc = "A value of the input.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(key, value, BRINE_TRIPLE), .doc = "The result there: a number or a triple.",
     .flags = BRINE_REQUIRED},
    {0},
};

static const brine_parameter ramp_parameters[] = {
    {BRINE_PARAMETER(ramp, keys, BRINE_ROWS), .doc = "In rising order; the ends are held.",
     .flags = BRINE_REQUIRED, .row = {sizeof(key), key_parameters}},
    {BRINE_PARAMETER(ramp, smooth, BRINE_BOOLEAN), .doc = "Ease into and out of each key."},
    {0},
};

static bool check_ramp(const brine_node *node, brine_error *error) {
    const ramp *self = node->parameters;
    const key *keys = self->keys.rows;
    for (size_t i = 1; i < self->keys.count; i++)
        if (keys[i].at < keys[i - 1].at)
            return brine_fail(error, "'keys' must be in rising order, but row %zu is not", i + 1);
    return self->keys.count || brine_fail(error, "'keys' is empty");
}

static bool infer_ramp(const brine_node *node, brine_traits *traits, brine_error *error) {
    const ramp *self = node->parameters;
    const key *keys = self->keys.rows;
    for (size_t i = 0; i < self->keys.count; i++)
        if (keys[i].value[0] != keys[i].value[1] || keys[i].value[0] != keys[i].value[2])
            traits->kind = BRINE_VEC3;
    return true;
}

static const void *prepare_ramp(const brine_setup *setup, brine_error *error) {
    const ramp *self = setup->node->parameters;
    brine_setup_follow(setup, &self->keys.rows, self->keys.count * sizeof(key));
    return self;
}

BRINE_ONCE brine_node_type BRINE_TYPE(ramp) = {
    .name = "ramp",
    .doc = "Maps a float through a list of keys. It is a vec3 if any key's three numbers differ.",
    .example = "b.position().x:ramp { keys = { { -1, 0 }, { 0, { 1, 0.5, 0 } }, { 2, 0.25 } }, "
               "smooth = true }",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT},
    .inputs = one_float,
    .parameters = {sizeof(ramp), ramp_parameters},
    .check = check_ramp,
    .infer = infer_ramp,
    .prepare = prepare_ramp,
    .range = range_ramp,
    .evaluate = evaluate_ramp,
};

static const ramp *two_keys(const brine_setup *setup, key a, key b, bool smooth,
                            brine_error *error) {
    struct {
        ramp ramp;
        key keys[2];
    } *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state)
        return NULL;
    state->keys[0] = a.at <= b.at ? a : b;
    state->keys[1] = a.at <= b.at ? b : a;
    state->ramp = (ramp){{state->keys, 2}, smooth};
    brine_setup_follow(setup, &state->ramp.keys.rows, sizeof state->keys);
    return &state->ramp;
}

typedef struct remap {
    double from_min, from_max, to_min, to_max;
    bool clamp, smooth;
} remap;

static const brine_parameter remap_parameters[] = {
    {BRINE_PARAMETER(remap, from_min, BRINE_NUMBER), .doc = "The input that gives to_min."},
    {BRINE_PARAMETER(remap, from_max, BRINE_NUMBER), .doc = "The input that gives to_max.",
     .initial = {1}},
    {BRINE_PARAMETER(remap, to_min, BRINE_NUMBER), .doc = "The result at from_min."},
    {BRINE_PARAMETER(remap, to_max, BRINE_NUMBER), .doc = "The result at from_max.",
     .initial = {1}},
    {BRINE_PARAMETER(remap, clamp, BRINE_BOOLEAN), .doc = "Hold the ends.", .initial = {true}},
    {BRINE_PARAMETER(remap, smooth, BRINE_BOOLEAN), .doc = "Ease into the ends, and hold them."},
    {0},
};

static bool check_remap(const brine_node *node, brine_error *error) {
    const remap *self = node->parameters;
    return self->from_min != self->from_max ||
           brine_fail(error, "'from_min' and 'from_max' must differ");
}

static int fold_remap(const brine_node *node, double value[3]) {
    const remap *self = node->parameters;
    double t = (node->inputs[0]->value[0] - self->from_min) / (self->from_max - self->from_min);
    t = self->clamp || self->smooth ? brine_clamp(t, 0, 1) : t;
    value[0] =
        self->to_min + (self->to_max - self->to_min) * (self->smooth ? t * t * (3 - 2 * t) : t);
    return brine_components(node->inputs[0]) == 1;
}

static const brine_node *expand_remap(brine_builder *builder, const brine_node *node) {
    const remap *self = node->parameters;
    if (self->clamp || self->smooth)
        return node;
    double slope = (self->to_max - self->to_min) / (self->from_max - self->from_min);
    const brine_node *scaled = BRINE_MAKE(builder, "multiply", {.node = node->inputs[0]},
                                          {.node = brine_make_number(builder, slope)});
    return BRINE_MAKE(builder, "add", {.node = scaled},
                      {.node = brine_make_number(builder, self->to_min - slope * self->from_min)});
}

static const void *prepare_remap(const brine_setup *setup, brine_error *error) {
    const remap *self = setup->node->parameters;
    return two_keys(setup, (key){self->from_min, {self->to_min}},
                    (key){self->from_max, {self->to_max}}, self->smooth, error);
}

BRINE_ONCE brine_node_type BRINE_TYPE(remap) = {
    .name = "remap",
    .doc = "Maps one span of values onto another.",
    .example = "b.noise {}:remap { from_min = -0.3, from_max = 0.3, to_min = 2, to_max = 1 }",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT},
    .inputs = one_float,
    .parameters = {sizeof(remap), remap_parameters},
    .check = check_remap,
    .fold = fold_remap,
    .expand = expand_remap,
    .prepare = prepare_remap,
    .range = range_ramp,
    .evaluate = evaluate_ramp,
};

typedef struct mask {
    double feather;
} mask;

static const brine_input mask_inputs[] = {
    {"region", BRINE_FLOAT, "A surface."},
    {0},
};

static const brine_parameter mask_parameters[] = {
    {BRINE_PARAMETER(mask, feather, BRINE_NUMBER), .unit = "m",
     .doc = "How far inside it reaches 1.", .maximum = BRINE_HUGE},
    {0},
};

static const void *prepare_mask(const brine_setup *setup, brine_error *error) {
    const mask *self = setup->node->parameters;
    return two_keys(setup, (key){-self->feather, {1}}, (key){0, {0}}, true, error);
}

BRINE_ONCE brine_node_type BRINE_TYPE(mask) = {
    .name = "mask",
    .doc = "0 outside a region, rising smoothly to 1 inside it.",
    .example = "b.mask { region = b.box { size = 3 }, feather = 1 }",
    .flags = BRINE_POINTWISE,
    .traits = {BRINE_FLOAT, .needs_distance = true},
    .inputs = mask_inputs,
    .parameters = {sizeof(mask), mask_parameters},
    .prepare = prepare_mask,
    .range = range_ramp,
    .evaluate = evaluate_ramp,
};
