/* Gradient noise on a lattice (Perlin, Improving Noise, 2002), in octaves that fade as the filter
 * widens. Each octave's lattice is turned and shifted, so that no grid shows. */
#include "brine_kernel.h"

#include "engine/base/affine.h"

enum {
    MAX_OCTAVES = 16
};

/* The most that one octave of unit size can reach in value, slope and curvature, over all
 * gradients that the hash can give. */
#define MOST_VALUE 1.5
#define MOST_SLOPE 4.7
#define MOST_CURVATURE 20.0

typedef struct noise {
    double size, amplitude, roughness, drift[3];
    int octaves, seed;
    bool vector;
} noise;

typedef struct octave {
    brine_affine to_lattice;
    double drift[3]; /* lattice cells per second of time offset */
    double size, amplitude;
    uint32_t seed;
} octave;

typedef struct state {
    octave octaves[MAX_OCTAVES];
    int count;
    double reach; /* how far it drifts within the shutter, in metres */
} state;

/* ---- One octave ---- */

typedef struct lattice_point {
    vint cell[3];
    vfloat fraction[3];
} lattice_point;

BRINE_INLINE vdual corner(vuint hash, vvec3 offset) {
    hash *= 0x2c1b3c6dU;
    hash = (hash ^ (hash >> 15)) * 0x297a2d39U;
    vvec3 slope = {vfrom_int((vint)hash), vfrom_int((vint)(hash << 9)),
                   vfrom_int((vint)(hash << 18))};
    return (vdual){vdot(slope, offset), slope};
}

/* The quintic ease of a fraction, as a function of position along one axis. */
BRINE_INLINE vdual ease(vfloat t, int axis) {
    vfloat slope = 30.0F * (t * (t - 1.0F)) * (t * (t - 1.0F)), none = vsplat(0);
    return (vdual){t * t * t * vfma(t, vfma(t, vsplat(6), vsplat(-15)), vsplat(10)),
                   {axis == 0 ? slope : none, axis == 1 ? slope : none, axis == 2 ? slope : none}};
}

/* Its gradient is per lattice cell, along the lattice's axes. */
BRINE_INLINE vdual lattice_noise(const lattice_point *point, uint32_t seed) {
    static const uint32_t primes[] = {0x9e3779b1U, 0x85ebca77U, 0xc2b2ae3dU};
    const vfloat *t = point->fraction;
    vuint hashes[3][2];
    for (int axis = 0; axis < 3; axis++) {
        hashes[axis][0] = (vuint)point->cell[axis] * primes[axis] + seed;
        hashes[axis][1] = hashes[axis][0] + primes[axis];
    }
    vdual faces[2];
#pragma GCC unroll 2
    for (int x = 0; x < 2; x++) {
        vdual edges[2];
#pragma GCC unroll 2
        for (int y = 0; y < 2; y++) {
            vuint hash = hashes[0][x] ^ hashes[1][y];
            vvec3 near = {t[0] - (float)x, t[1] - (float)y, t[2]},
                  far = {near.x, near.y, t[2] - 1.0F};
            edges[y] = vdual_lerp(corner(hash ^ hashes[2][0], near),
                                  corner(hash ^ hashes[2][1], far), ease(t[2], 2));
        }
        faces[x] = vdual_lerp(edges[0], edges[1], ease(t[1], 1));
    }
    return vdual_scale(vdual_lerp(faces[0], faces[1], ease(t[0], 0)), vsplat(0x1p-31F));
}

BRINE_INLINE lattice_point locate(const octave *octave, const brine_frame *frame, size_t i) {
    lattice_point point;
    for (int axis = 0; axis < 3; axis++) {
        vdouble along = vposition_along(frame, i, octave->to_lattice.rows[axis]);
        if (frame->time_offset)
            along = vdouble_fma(vwiden(vload(frame->time_offset + i)), -octave->drift[axis], along);
        point.fraction[axis] = vsplit(along, &point.cell[axis]);
    }
    return point;
}

BRINE_INLINE vdual octave_at(const octave *octave, const lattice_point *point, int component) {
    vdual result = lattice_noise(point, octave->seed + 0x632be5abU * (uint32_t)component);
    result.gradient = vvec3_combine(octave->to_lattice.rows, result.gradient);
    return result;
}

BRINE_INLINE vfloat weight_at(const octave *octave, const brine_frame *frame, size_t i) {
    return vfade(vload(frame->width + i) * (float)(1 / octave->size)) * (float)octave->amplitude;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    static const brine_affine turn = {
        {{0.36, 0.48, -0.8, 0.37}, {-0.8, 0.6, 0, 0.61}, {0.48, 0.64, 0.6, 0.19}}};
    const noise *self = setup->node->parameters;
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state)
        return NULL;
    state->count = self->octaves;
    state->reach = brine_length(self->drift) * brine_magnitude(setup->shutter);
    brine_affine map = brine_affine_scaling(1 / self->size), doubling = brine_affine_scaling(2);
    for (int axis = 0; axis < 3; axis++)
        map.rows[axis][3] = -self->drift[axis] * setup->time / self->size;
    for (int i = 0; i < state->count; i++) {
        octave *octave = &state->octaves[i];
        octave->to_lattice = brine_affine_then(&map, &turn);
        for (int axis = 0; axis < 3; axis++)
            octave->drift[axis] = brine_dot(octave->to_lattice.rows[axis], self->drift);
        octave->size = ldexp(self->size, -i);
        octave->amplitude = self->amplitude * pow(self->roughness, i);
        octave->seed = ((uint32_t)self->seed * MAX_OCTAVES + (uint32_t)i + 1) * 0x7feb352dU;
        map = brine_affine_then(&octave->to_lattice, &doubling);
    }
    return state;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    const noise *self = node->parameters;
    traits->animated = brine_length(self->drift) > 0;
    traits->kind = self->vector ? BRINE_VEC3 : traits->kind;
    return true;
}

#define SHARED_PARAMETERS                                                                          \
    {BRINE_PARAMETER(noise, size, BRINE_NUMBER), .unit = "m",                                      \
     .doc = "The size of the largest features.", .flags = BRINE_POSITIVE | BRINE_VARIES,           \
     .initial = {1}},                                                                              \
        {BRINE_PARAMETER(noise, amplitude, BRINE_NUMBER), .doc = "Scales the result.",             \
         .flags = BRINE_VARIES, .initial = {1}},                                                   \
        {BRINE_PARAMETER(noise, octaves, BRINE_INTEGER),                                           \
         .doc = "Each is half the size of the last.", .initial = {1}, .minimum = 1,                \
         .maximum = MAX_OCTAVES},                                                                  \
        {BRINE_PARAMETER(noise, roughness, BRINE_NUMBER),                                          \
         .doc = "Each octave's amplitude over the last's.",                                        \
         .flags = BRINE_VARIES,                                                                    \
         .initial = {0.5},                                                                         \
         .minimum = 0,                                                                             \
         .maximum = 1},                                                                            \
        {BRINE_PARAMETER(noise, drift, BRINE_TRIPLE), .unit = "m/s",                               \
         .doc = "Moves the pattern with time."},                                                   \
    {                                                                                              \
        BRINE_PARAMETER(noise, seed, BRINE_INTEGER), .doc = "Picks the pattern."                   \
    }

/* ---- noise ---- */

BRINE_KERNEL(evaluate_noise) {
    const state *state = call->state;
    for (int c = 0; c < brine_components(call->node); c++) {
        BRINE_EACH_VECTOR (i, call->count) {
            vdual sum = vdual_constant(vsplat(0));
            for (const octave *octave = state->octaves; octave < state->octaves + state->count;
                 octave++) {
                vfloat weight = weight_at(octave, call->frame, i);
                if (!vany(weight != 0))
                    break;
                lattice_point point = locate(octave, call->frame, i);
                sum = vdual_add(sum, vdual_scale(octave_at(octave, &point, c), weight));
            }
            vdual_store(call->result, c, i, sum, gradient);
        }
    }
}

/* In a region that is small beside the octave, its value stays near that at the centre. */
static brine_interval octave_range(const octave *octave, const double center[3], double radius,
                                   int component) {
    double spread = MOST_SLOPE * radius / octave->size + 1e-5, at[3];
    if (spread > MOST_VALUE)
        return (brine_interval){-MOST_VALUE, MOST_VALUE};
    brine_affine_point(&octave->to_lattice, center, at);
    lattice_point point;
    for (int axis = 0; axis < 3; axis++)
        point.fraction[axis] = vsplit(vdouble_splat(at[axis]), &point.cell[axis]);
    double value = octave_at(octave, &point, component).value[0];
    return (brine_interval){value - spread, value + spread};
}

BRINE_RANGE_KERNEL(range_noise) {
    const state *state = bound->state;
    brine_interval width = bound->region->width;
    double center[3], radius = brine_box_center(&bound->region->box, center) + state->reach;
    brine_range *range = bound->result;
    *range = (brine_range){.feature_size = INFINITY};
    for (const octave *octave = state->octaves; octave < state->octaves + state->count; octave++) {
        if (width.low > 0.501 * octave->size)
            break;
        brine_interval weight =
            brine_between(brine_fade(width.low, octave->size) * octave->amplitude,
                          brine_fade(width.high, octave->size) * octave->amplitude);
        weight = brine_round_out(weight, fabs(octave->amplitude));
        for (int c = 0; c < brine_components(bound->node); c++) {
            brine_interval term = brine_product(weight, octave_range(octave, center, radius, c));
            range->value[c].low += term.low;
            range->value[c].high += term.high;
        }
        range->lipschitz += MOST_SLOPE * brine_magnitude(weight) / octave->size;
        range->feature_size = octave->size / 2;
    }
}

static const brine_parameter noise_parameters[] = {
    SHARED_PARAMETERS,
    {BRINE_PARAMETER(noise, vector, BRINE_BOOLEAN),
     .doc = "Give a vec3 of three separate patterns."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(noise) = {
    .name = "noise",
    .doc = "Smooth noise around 0, mostly within half its amplitude. Octaves fade out as the "
           "filter width reaches half their size.",
    .example = "b.noise { size = 1.5, octaves = 3, drift = { 1, 0, 0 } }",
    .traits = {BRINE_FLOAT, .filtered = true},
    .parameters = {sizeof(noise), noise_parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range_noise,
    .evaluate = evaluate_noise,
};

/* ---- curl_noise ---- */

BRINE_PLAIN_KERNEL(evaluate_curl) {
    const state *state = call->state;
    BRINE_EACH_VECTOR (i, call->count) {
        vvec3 sum = vvec3_splat((const double[3]){0});
        for (const octave *octave = state->octaves; octave < state->octaves + state->count;
             octave++) {
            vfloat weight = weight_at(octave, call->frame, i) * (float)(octave->size / 2);
            if (!vany(weight != 0))
                break;
            lattice_point point = locate(octave, call->frame, i);
            vvec3 x = octave_at(octave, &point, 0).gradient,
                  y = octave_at(octave, &point, 1).gradient,
                  z = octave_at(octave, &point, 2).gradient;
            sum = vvec3_fma((vvec3){z.y - y.z, x.z - z.x, y.x - x.y}, weight, sum);
        }
        vvec3_store(call->result->value, i, sum);
    }
}

static void range_curl(brine_bound *bound) {
    const state *state = bound->state;
    double most = 0;
    bound->result->lipschitz = 0;
    for (const octave *octave = state->octaves; octave < state->octaves + state->count; octave++) {
        if (bound->region->width.low > 0.501 * octave->size)
            break;
        most += MOST_SLOPE * fabs(octave->amplitude);
        bound->result->lipschitz += MOST_CURVATURE * fabs(octave->amplitude) / octave->size;
        bound->result->feature_size = octave->size / 4;
    }
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = (brine_interval){-most, most};
}

static const brine_parameter curl_parameters[] = {SHARED_PARAMETERS, {0}};

BRINE_ONCE brine_node_type BRINE_TYPE(curl_noise) = {
    .name = "curl_noise",
    .doc = "Swirling vectors with no divergence, filtered like noise.",
    .example = "b.curl_noise { size = 2, octaves = 2 }",
    .traits = {BRINE_VEC3, .filtered = true, .numeric_gradient = true},
    .parameters = {sizeof(noise), curl_parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range_curl,
    .evaluate = evaluate_curl,
};
