/* Within a shutter, a keyframed transform is prepared at several times, and each sample mixes the
 * two maps around its own. Everything here is linear in the maps, so a range over the prepared
 * times holds for all those between. */
#include "brine_kernel.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/pose.h"
#include "engine/nodekit/stream.h"

enum {
    MOST_MOMENTS = 17
};

/* A node's `output`: how the values of its input change. */
enum {
    AS_WRITTEN,
    AS_CHANNEL,
    AS_VECTOR, /* a channel that turns and scales with the frame */
    AS_VELOCITY
};

typedef struct moment {
    brine_affine to_local;
    brine_affine values; /* applied to the input's components */
    brine_affine added;  /* to the result, as a function of position */
    double stretch;      /* of lengths, going into the local frame */
} moment;

typedef struct state {
    int count;
    float first_offset, moments_per_second;
    moment moments[];
} state;

static moment moment_of(const brine_node *node, const brine_pose *pose) {
    const brine_transform *self = node->parameters;
    moment moment = {pose->to_local, brine_affine_scaling(1), {{{0}}}, 1 / pose->least_scale};
    if (node->output == AS_VELOCITY) {
        moment.values = pose->to_world;
        moment.added = pose->velocity;
    } else if (node->output == AS_VECTOR) {
        moment.values = pose->to_world;
    } else if (node->output == AS_WRITTEN && node->traits.role == BRINE_SURFACE) {
        moment.values = brine_affine_scaling(pose->least_scale);
    } else if (node->output == AS_WRITTEN && node->traits.kind == BRINE_VEC3 &&
               (self->rotate_vectors || node->input_count > 1)) {
        moment.values = pose->rotation;
    }
    for (int row = 0; row < 3; row++)
        moment.values.rows[row][3] = 0;
    return moment;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    double span = setup->shutter.high - setup->shutter.low;
    int count = brine_pose_changes(setup->node) && span > 0 ? MOST_MOMENTS : 1;
    state *state =
        brine_setup_allocate(setup, sizeof *state + (size_t)count * sizeof(moment), error);
    if (!state)
        return NULL;
    state->count = count;
    state->first_offset = (float)setup->shutter.low;
    state->moments_per_second = count > 1 ? (float)((count - 1) / span) : 0;
    for (int i = 0; i < count; i++) {
        brine_pose pose;
        double time = setup->time + setup->shutter.low + span * i / (MOST_MOMENTS - 1);
        if (!brine_pose_at(setup, setup->node, time, &pose, error))
            return NULL;
        state->moments[i] = moment_of(setup->node, &pose);
    }
    return state;
}

/* ---- Sampling ---- */

/* Where each of a vector's samples falls among the moments. */
BRINE_INLINE vfloat moment_number(const state *state, const brine_frame *frame, size_t i) {
    return vclamp((vtime_offset(frame, i) - state->first_offset) * state->moments_per_second, 0,
                  (float)(state->count - 1));
}

BRINE_INLINE vfloat share_of(vfloat moment_number, int moment) {
    return vmax(1.0F - vabs(moment_number - (float)moment), vsplat(0));
}

BRINE_INLINE void warp_still(const brine_call *call, const moment *moment, size_t i) {
    for (int axis = 0; axis < 3; axis++)
        vstore_double(call->warped->position[axis] + i,
                      vposition_along(call->frame, i, moment->to_local.rows[axis]));
    vstore(call->warped->width + i, vload(call->frame->width + i) * (float)moment->stretch);
}

static void warp_moving(const brine_call *call, const state *state, size_t first) {
    vfloat numbers = moment_number(state, call->frame, first);
    for (size_t lane = 0, i = first; lane < BRINE_LANES; lane++, i++) {
        int index = (int)brine_min(numbers[lane], state->count - 2);
        const moment *a = &state->moments[index], *b = a + 1;
        double *const *position = call->frame->position;
        double p[] = {position[0][i], position[1][i], position[2][i]}, from[3], to[3];
        double t = numbers[lane] - (float)index;
        brine_affine_point(&a->to_local, p, from);
        brine_affine_point(&b->to_local, p, to);
        for (int axis = 0; axis < 3; axis++)
            call->warped->position[axis][i] = from[axis] + t * (to[axis] - from[axis]);
        call->warped->width[i] =
            call->frame->width[i] * (float)(a->stretch + t * (b->stretch - a->stretch));
    }
}

BRINE_PLAIN_KERNEL(warp_transform) {
    const state *state = call->state;
    BRINE_EACH_VECTOR (i, call->count) {
        if (state->count == 1)
            warp_still(call, state->moments, i);
        else
            warp_moving(call, state, i);
    }
}

/* The parts of a moment that `evaluate` needs, for each sample of a vector. */
typedef struct maps {
    vvec3 to_local[3], values[3];
    vdual added[3];
} maps;

BRINE_INLINE void add_moment(maps *maps, const brine_call *call, const moment *moment, size_t i,
                             vfloat share) {
    for (int row = 0; row < 3; row++) {
        maps->to_local[row] =
            vvec3_fma(vvec3_splat(moment->to_local.rows[row]), share, maps->to_local[row]);
        maps->values[row] =
            vvec3_fma(vvec3_splat(moment->values.rows[row]), share, maps->values[row]);
        if (call->node->output != AS_VELOCITY)
            continue;
        const double *added = moment->added.rows[row];
        vdual term = {vnarrow(vposition_along(call->frame, i, added)), vvec3_splat(added)};
        maps->added[row] = vdual_add(maps->added[row], vdual_scale(term, share));
    }
}

BRINE_INLINE void apply_maps(const maps *maps, const brine_call *call, size_t i, bool gradient) {
    int components = brine_components(call->node);
    vdual in[3];
    for (int c = 0; c < components; c++) {
        in[c] = vdual_load(call->inputs[0], c, i, gradient);
        vvec3 slope = in[c].gradient;
        in[c].gradient = vvec3_fma(
            maps->to_local[0], slope.x,
            vvec3_fma(maps->to_local[1], slope.y, vvec3_scale(maps->to_local[2], slope.z)));
    }
    for (int c = 0; c < components; c++) {
        vdual out = vdual_add(maps->added[c], vdual_scale(in[0], maps->values[c].x));
        if (components == 3)
            out = vdual_add(out, vdual_add(vdual_scale(in[1], maps->values[c].y),
                                           vdual_scale(in[2], maps->values[c].z)));
        vdual_store(call->result, c, i, out, gradient);
    }
}

BRINE_KERNEL(evaluate_transform) {
    const state *state = call->state;
    bool varies = state->count > 1 || call->node->output == AS_VELOCITY;
    maps maps;
    BRINE_EACH_VECTOR (i, call->count) {
        if (i == 0 || varies) {
            vfloat number = moment_number(state, call->frame, i);
            memset(&maps, 0, sizeof maps);
            for (int m = 0; m < state->count; m++)
                if (vany(share_of(number, m) > 0))
                    add_moment(&maps, call, &state->moments[m], i, share_of(number, m));
        }
        apply_maps(&maps, call, i, gradient);
    }
}

/* ---- Ranges ---- */

static void warp_region(const brine_bound *bound, brine_region *warped) {
    const state *state = bound->state;
    brine_interval stretch = {INFINITY, 0};
    warped->box = brine_box_empty();
    for (const moment *moment = state->moments; moment < state->moments + state->count; moment++) {
        brine_box box = brine_affine_box(&moment->to_local, &bound->region->box);
        brine_box_include(&warped->box, &box);
        stretch = brine_hull(stretch, (brine_interval){moment->stretch, moment->stretch});
    }
    warped->width = (brine_interval){bound->region->width.low * stretch.low * (1 - 1e-6),
                                     bound->region->width.high * stretch.high * (1 + 1e-6)};
}

/* The range of one row of the linear part applied to a vector, rounded outward for floats. */
static brine_interval row_range(const double row[4], const brine_interval *vector,
                                brine_interval sum) {
    double low_scale = fabs(sum.low), high_scale = fabs(sum.high);
    for (int k = 0; k < 3; k++) {
        brine_interval term = brine_product((brine_interval){row[k], row[k]}, vector[k]);
        sum = (brine_interval){sum.low + term.low, sum.high + term.high};
        low_scale += fabs(term.low);
        high_scale += fabs(term.high);
    }
    return (brine_interval){sum.low - 1e-6 * low_scale, sum.high + 1e-6 * high_scale};
}

static void range(brine_bound *bound) {
    const state *state = bound->state;
    const brine_range *input = bound->inputs[0];
    brine_range *range = bound->result;
    double stretch = 0, gain = 0, added_slope = 0;
    for (int m = 0; m < state->count; m++) {
        const moment *moment = &state->moments[m];
        brine_box added = {{0}};
        if (bound->node->output == AS_VELOCITY)
            added = brine_affine_box(&moment->added, &bound->region->box);
        for (int c = 0; c < brine_components(bound->node); c++) {
            const double *row = moment->values.rows[c];
            brine_interval value = row_range(row, input->value, brine_box_side(&added, c));
            range->value[c] = m ? brine_hull(range->value[c], value) : value;
            gain = brine_max(gain, fabs(row[0]) + fabs(row[1]) + fabs(row[2]));
            added_slope = brine_max(added_slope, brine_length(moment->added.rows[c]));
        }
        stretch = brine_max(stretch, moment->stretch);
    }
    range->lipschitz = input->lipschitz * stretch * gain + added_slope;
    range->feature_size = input->feature_size / stretch;
}

/* ---- Compiling ---- */

static bool check(const brine_node *node, brine_error *error) {
    return brine_transform_check(node->parameters, error);
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->animated |= brine_pose_changes(node);
    return brine_infer_like_first(node, traits, error);
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    brine_node model = *node;
    bool is_vector = inputs[0]->traits.kind == BRINE_VEC3 &&
                     (strcmp(name, "displacement") == 0 || strcmp(name, "acceleration") == 0);
    model.output = strcmp(name, "velocity") == 0 ? AS_VELOCITY : is_vector ? AS_VECTOR : AS_CHANNEL;
    bool moves = model.output == AS_VELOCITY && brine_pose_changes(node);
    return brine_channel_alike(builder, &model, name, inputs, found || moves);
}

static const brine_input inputs[] = {
    {"input", BRINE_FIELD | BRINE_GEOMETRY, "Any field, or geometry.",
     BRINE_WARPED | BRINE_CARRIES},
    {0},
};

static const brine_parameter key_parameters[] = {
    BRINE_KEY_TIME_PARAMETER(brine_pose_key),
    BRINE_KEY_FRAME_PARAMETER(brine_pose_key),
    {BRINE_PARAMETER(brine_pose_key, translate, BRINE_TRIPLE), .unit = "m", .doc = "The move then.",
     .flags = BRINE_OPEN},
    {BRINE_PARAMETER(brine_pose_key, rotate, BRINE_TRIPLE), .unit = "degrees",
     .doc = "The turn then.", .flags = BRINE_OPEN},
    {BRINE_PARAMETER(brine_pose_key, scale, BRINE_TRIPLE), .doc = "The scale then.",
     .flags = BRINE_OPEN},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(brine_transform, translate, BRINE_TRIPLE), .unit = "m", .doc = "Applied last.",
     .flags = BRINE_VARIES},
    {BRINE_PARAMETER(brine_transform, rotate, BRINE_TRIPLE), .unit = "degrees",
     .doc = "Right-handed, about x, then y, then z.", .flags = BRINE_VARIES},
    {BRINE_PARAMETER(brine_transform, scale, BRINE_TRIPLE),
     .doc = "Applied first. Distances scale by the least of the three.", .flags = BRINE_VARIES,
     .initial = {1, 1, 1}},
    {BRINE_PARAMETER(brine_transform, pivot, BRINE_TRIPLE), .unit = "m",
     .doc = "The centre of scale and rotation."},
    {BRINE_PARAMETER(brine_transform, keys, BRINE_ROWS),
     .doc =
         "Keyframes, in order. They override whichever of the three they set; the ends are held.",
     .row = {sizeof(brine_pose_key), key_parameters}},
    BRINE_EASING_PARAMETER(brine_transform),
    {BRINE_PARAMETER(brine_transform, rotate_vectors, BRINE_BOOLEAN),
     .doc = "Turn a vec3 input's values too; false suits colours.", .initial = {true}},
    {0},
};

#define TRANSFORM_CALLBACKS                                                                        \
    .variant = &brine_transform_operation, .infer = infer, .channel = channel, .prepare = prepare, \
    .build = brine_build_stream, .warp_region = warp_region, .range = range,                       \
    .warp = warp_transform, .evaluate = evaluate_transform

BRINE_ONCE brine_node_type BRINE_TYPE(transform) = {
    .name = "transform",
    .doc = "Scales, rotates and moves a field or geometry. Keyframed motion adds to its velocity.",
    .example = "b.box {}:transform { scale = { 2, 1, 1 }, keys = { { time = 0, rotate = 0 }, { "
               "time = 1, rotate = { 0, 90, 30 } } } }",
    .inputs = inputs,
    .parameters = {sizeof(brine_transform), parameters},
    .check = check,
    TRANSFORM_CALLBACKS,
};

/* Each of many rigid bodies gets a copy. */
static const brine_node *expand_follow(brine_builder *builder, const brine_node *node) {
    const brine_node *input = node->inputs[0], *motion = node->inputs[1];
    if (!brine_is_many_bodies(builder, motion) ||
        ((const brine_transform *)node->parameters)->turn != BRINE_TURN_FULLY)
        return node;
    if (input->traits.kind != BRINE_GEOMETRY)
        return brine_apply(builder, "rigid_copies", input, motion);
    return BRINE_MAKE(
        builder, "instance", {.node = input}, {.node = motion},
        {"radius", .node = BRINE_MAKE(builder, "attribute", BRINE_WORD("scale"))},
        {"rotate", .node = BRINE_MAKE(builder, "attribute", BRINE_WORD("rotate:vec3"))});
}

static const brine_input follow_inputs[] = {
    {"input", BRINE_FIELD | BRINE_GEOMETRY, "Any field, or geometry.",
     BRINE_WARPED | BRINE_CARRIES},
    {"motion", BRINE_GEOMETRY,
     "One point, such as a `buoyancy`. Its attribute `rest`, or else the origin, goes to its "
     "position; `axis_x`, `axis_y` and `axis_z` turn the input; `velocity` and `spin` add to its "
     "velocity. The `motion` of many rigid bodies gives each a copy. Other geometry takes the "
     "origin to the mean of its points.",
     BRINE_UNSAMPLED},
    {0},
};

static const brine_parameter follow_parameters[] = {
    {BRINE_PARAMETER(brine_transform, turn, BRINE_CHOICE),
     .doc = "Whether the input turns with it, or only about y, or not at all.",
     .choices = (const char *const[]){"fully", "heading", "never", NULL}},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(follow) = {
    .name = "follow",
    .doc = "A transform that a moving point drives.",
    .example =
        "b.box {}:follow { b.buoyancy { b.box {}, b.plane {}, density = 300, voxel = 0.25 } }",
    .inputs = follow_inputs,
    .parameters = {sizeof(brine_transform), follow_parameters},
    .expand = expand_follow,
    TRANSFORM_CALLBACKS,
};
