/* Foam as lace. Holes of each size open in what the larger ones have left. Each size keeps a share
 * of the foam, and the product of those is the cover; so a size that is too small to see can be
 * left out. */
#include "brine_kernel.h"

#include "engine/graph/builder.h"

#define FREQUENCY 0.8 /* of the largest holes, per metre */
#define RATIO 2.7     /* between sizes */
#define SWAY 0.4F     /* metres, by which a wobble of 1 bends the pattern */
#define CLUMPING 1.6F

enum {
    COVER,
    DISPLACEMENT,
    WOBBLE,
    SIZES = 5
};

/* From 0 on the walls between scattered points to 1 far from them, about evenly. The walls thicken
 * where three meet, so the cells are round. */
BRINE_INLINE vfloat hollowness(vdouble along, vdouble across) {
    vint column, row;
    vfloat x = vsplit(along, &column), z = vsplit(across, &row), nearest = {0}, others = {0};
    for (int i = -1; i <= 1; i++) {
        for (int j = -1; j <= 1; j++) {
            vuint hash = (vuint)(column + i) * 0x9e3779b1U + (vuint)(row + j) * 0x85ebca77U;
            hash = (hash ^ (hash >> 15)) * 0x2c1b3c6dU;
            hash = (hash ^ (hash >> 13)) * 0x297a2d39U;
            hash ^= hash >> 16;
            vfloat dx = vfrom_int((vint)(hash & 0xffff)) * 0x1p-16F + (float)i - x,
                   dz = vfrom_int((vint)(hash >> 16)) * 0x1p-16F + (float)j - z;
            vfloat pull = 1 / (dx * dx + dz * dz + 1e-3F);
            pull *= pull * pull;
            others += vmin(pull, nearest);
            nearest = vmax(pull, nearest);
        }
    }
    vfloat crowding = vexp(vlog(others / nearest) * (1.0F / 3));
    return vclamp(1 - crowding * (1.08F - 0.18F * crowding), 0, 1);
}

/* Of an even spread of levels from 0 to 1, this share is kept, with soft edges. */
BRINE_INLINE vfloat keep_share(vfloat level, vfloat share, vfloat softness) {
    softness = vmin(softness, vmin(share, 1 - share)) + 1e-6F;
    return vclamp(0.5F + (share - level) / (2 * softness), 0, 1);
}

BRINE_PLAIN_KERNEL(evaluate_lace) {
    static const float parts[SIZES] = {0.2F, 0.3F, 0.26F, 0.15F, 0.09F};
    static const double along_x[4] = {1}, along_z[4] = {0, 0, 1};
    BRINE_EACH_VECTOR (i, call->count) {
        vvec3 moved = vvec3_load(call->inputs[DISPLACEMENT]->value, i),
              wobble = vvec3_load(call->inputs[WOBBLE]->value, i);
        vfloat cover = vclamp(vload(call->inputs[COVER]->value[0] + i), 0, 1),
               width = vload(call->frame->width + i), kept = vwhere(cover > 0, vsplat(1));
        vfloat loss = -vlog(vclamp(cover + CLUMPING * wobble.y * cover * (1 - cover), 1e-6F, 1));
        vdouble x = vdouble_add(vposition_along(call->frame, i, along_x),
                                vwiden(SWAY * wobble.x - moved.x)),
                z = vdouble_add(vposition_along(call->frame, i, along_z),
                                vwiden(SWAY * wobble.z - moved.z));
        double frequency = FREQUENCY;
        for (int size = 0; size < SIZES; size++) {
            vfloat share = vmin(vexp(-loss * parts[size]), vsplat(1)),
                   cells = width * (float)frequency, seen = vclamp(2 - 3 * cells, 0, 1);
            if (vany(seen * kept > 0)) {
                vfloat level = hollowness(vdouble_scale(x, frequency),
                                          vdouble_fma(z, frequency, vdouble_splat(7 * size)));
                share = vlerp(share, keep_share(level, share, 0.3F + cells), seen);
            }
            kept *= share;
            frequency *= RATIO;
        }
        vstore(call->result->value[0] + i, kept);
    }
}

static void range(brine_bound *bound) {
    bound->result->value[0] = (brine_interval){0, bound->inputs[COVER]->value[0].high > 0};
    bound->result->lipschitz = INFINITY;
    bound->result->feature_size = 0.5 / (FREQUENCY * pow(RATIO, SIZES - 1));
}

#define EXAMPLE "b.lace { 0.3 + b.noise { size = 4 } }"

BRINE_ONCE brine_node_type BRINE_TYPE(lace_holes) = {
    .name = "lace_holes",
    .doc = "The holes of a lace.",
    .example = EXAMPLE,
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT, .filtered = true, .numeric_gradient = true},
    .inputs = (const brine_input[]){{"cover", BRINE_FLOAT, "As the lace's."},
                                    {"displacement", BRINE_VEC3, "Likewise."},
                                    {"wobble", BRINE_VEC3, "Its x and z bend, and its y clumps."},
                                    {0}},
    .range = range,
    .evaluate = evaluate_lace,
};

/* The wobble is read where the water rests, at a height of 0. */
static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *moved = node->inputs[DISPLACEMENT];
    const brine_node *none = brine_make_number(builder, 0), *back = brine_make_number(builder, -1);
    const brine_node *offset = brine_apply(
        builder, "add",
        brine_apply(builder, "multiply", moved,
                    BRINE_MAKE(builder, "vector", {.node = back}, {.node = none}, {.node = back})),
        brine_apply(builder, "multiply", brine_make(builder, "position", NULL, 0),
                    BRINE_MAKE(builder, "vector", {.node = none}, {.node = back}, {.node = none})));
    const brine_node *noise =
        BRINE_MAKE(builder, "noise", BRINE_NAMED_NUMBER("size", 1.1),
                   BRINE_NAMED_NUMBER("amplitude", 1.4), BRINE_NAMED_NUMBER("octaves", 6),
                   BRINE_NAMED_NUMBER("roughness", 0.55), BRINE_NAMED_BOOLEAN("vector", true));
    const brine_node *wobble = BRINE_MAKE(builder, "carry", {.node = noise}, {.node = offset});
    return BRINE_MAKE(builder, "lace_holes", {.node = node->inputs[COVER]}, {.node = moved},
                      {.node = wobble});
}

BRINE_ONCE brine_node_type BRINE_TYPE(lace) = {
    .name = "lace",
    .doc = "Foam's cover as a sheet, lace or threads, seen from above, with holes from 1.2 m to 2 "
           "cm. Its mean is the cover at any filter width.",
    .example = EXAMPLE,
    .traits = {BRINE_FLOAT},
    .inputs =
        (const brine_input[]){
            {"cover", BRINE_FLOAT, "From 0 to 1, like the channel `whitecaps`."},
            {"displacement", BRINE_VEC3,
             "How far the foam has moved, like the channel of that name. It carries the pattern.",
             BRINE_DEFAULTED},
            {0}},
    .expand = expand,
};
