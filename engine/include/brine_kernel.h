/* What most kernels need above the vector layer: elementary functions, values that carry their
 * gradients, and a way to compile a kernel both with and without them. */
#ifndef BRINE_KERNEL_H
#define BRINE_KERNEL_H

#include "brine_node.h"
#include "brine_simd.h"

/* ---- Kernels for each instruction set ----
 *
 * Brine compiles a file that has kernels once as it is, for any CPU, and again with
 * BRINE_KERNELS_ONLY for each wider instruction set. Calling a kernel by its name looks up the
 * context's set in a table of those versions. A plugin is compiled once, for whatever its flags
 * say.
 *
 * The files in the build's `shader_sources` are compiled once more, for a GPU. See
 * docs/developing.md for what their kernels may do. */

/* Starts the definition of `type name parameters`. In Brine itself, the name is the library's own,
 * and not the file's. `isa` is an expression of the parameters. */
#if defined(BRINE_SHADER)
#define BRINE_DISPATCHED(type, name, parameters, arguments, isa) type name parameters
#elif defined(BRINE_KERNELS_ONLY)
#define BRINE_DISPATCHED(type, name, parameters, arguments, isa)                                   \
    type name parameters;                                                                          \
    type BRINE_ISA(name) parameters
#elif defined(BRINE_KERNEL_TABLES)
#define BRINE_DISPATCHED(type, name, parameters, arguments, isa)                                   \
    type name parameters;                                                                          \
    __typeof__(name) name##_baseline, name##_avx2, name##_avx512;                                  \
    type name parameters {                                                                         \
        static __typeof__(name) *const table[] = {name##_baseline, name##_avx2, name##_avx512};    \
        return table[isa] arguments;                                                               \
    }                                                                                              \
    type name##_baseline parameters
#elif defined(BRINE_ONLY_ISA)
#define BRINE_DISPATCHED(type, name, parameters, arguments, isa) type name parameters
#else
#define BRINE_DISPATCHED(type, name, parameters, arguments, isa) static type name parameters
#endif

/* Starts the definition of a constant that there is one of, like a descriptor. It is left out of
 * the wider versions of its file, and so is all the code that only it refers to. */
#ifdef BRINE_KERNELS_ONLY
#define BRINE_ONCE __attribute__((unused)) static const
#else
#define BRINE_ONCE const
#endif

#define BRINE_TYPE(name) brine_##name##_descriptor

/* An `evaluate` or `warp` callback. A shader has it in two forms, each for one sample. */
#ifdef BRINE_SHADER
#define BRINE_SHADER_FORM(name, form, wants_gradient)                                              \
    __attribute__((section(#form " " #name))) void name##_##form(const brine_call *given) {        \
        brine_call call = *given;                                                                  \
        call.count = 1;                                                                            \
        call.gradient = wants_gradient;                                                            \
        name(&call);                                                                               \
    }
#define BRINE_PLAIN_KERNEL(name)                                                                   \
    void name(const brine_call *call);                                                             \
    BRINE_SHADER_FORM(name, value, false)                                                          \
    BRINE_SHADER_FORM(name, gradient, true)                                                        \
    void name(const brine_call *call)
#else
#define BRINE_PLAIN_KERNEL(name)                                                                   \
    BRINE_DISPATCHED(void, name, (const brine_call *call), (call), call->isa)
#endif

/* The same, in whose body `gradient` is a constant, so the version without it drops every gradient
 * computation as dead code. */
#define BRINE_KERNEL(name)                                                                         \
    BRINE_INLINE void name##_body(const brine_call *call, bool gradient);                          \
    BRINE_PLAIN_KERNEL(name) {                                                                     \
        if (call->gradient)                                                                        \
            name##_body(call, true);                                                               \
        else                                                                                       \
            name##_body(call, false);                                                              \
    }                                                                                              \
    BRINE_INLINE void name##_body(const brine_call *call, bool gradient)

/* A `range` callback that must round as its node's kernel does. */
#define BRINE_RANGE_KERNEL(name)                                                                   \
    BRINE_DISPATCHED(void, name, (brine_bound * bound), (bound), bound->isa)

/* The `run` of a solver's phase. */
#define BRINE_PHASE(name)                                                                          \
    BRINE_DISPATCHED(bool, name, (brine_solver * solver, brine_error * error), (solver, error),    \
                     solver->state.tiles.isa)

/* A solver's `pace`. */
#define BRINE_PACE(name)                                                                           \
    BRINE_DISPATCHED(bool, name, (brine_solver * solver, double *longest, brine_error *error),     \
                     (solver, longest, error), solver->state.tiles.isa)

/* A `prepare` or `build` callback. */
#define BRINE_SETUP_KERNEL(type, name)                                                             \
    BRINE_DISPATCHED(const type *, name, (const brine_setup *setup, brine_error *error),           \
                     (setup, error), brine_context_isa(setup->context))

/* ---- Vectors in space ---- */

typedef struct vvec3 {
    vfloat x, y, z;
} vvec3;

BRINE_INLINE vvec3 vvec3_splat(const double a[3]) {
    return (vvec3){vsplat((float)a[0]), vsplat((float)a[1]), vsplat((float)a[2])};
}

BRINE_INLINE vvec3 vvec3_load(float *const lanes[3], size_t i) {
    return (vvec3){vload(lanes[0] + i), vload(lanes[1] + i), vload(lanes[2] + i)};
}

BRINE_INLINE void vvec3_store(float *const lanes[3], size_t i, vvec3 a) {
    vstore(lanes[0] + i, a.x);
    vstore(lanes[1] + i, a.y);
    vstore(lanes[2] + i, a.z);
}

BRINE_INLINE vvec3 vvec3_add(vvec3 a, vvec3 b) {
    return (vvec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

BRINE_INLINE vvec3 vvec3_subtract(vvec3 a, vvec3 b) {
    return (vvec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

BRINE_INLINE vvec3 vvec3_scale(vvec3 a, vfloat b) {
    return (vvec3){a.x * b, a.y * b, a.z * b};
}

/* a * b + c */
BRINE_INLINE vvec3 vvec3_fma(vvec3 a, vfloat b, vvec3 c) {
    return (vvec3){vfma(a.x, b, c.x), vfma(a.y, b, c.y), vfma(a.z, b, c.z)};
}

BRINE_INLINE vvec3 vvec3_select(vint mask, vvec3 a, vvec3 b) {
    return (vvec3){vselect(mask, a.x, b.x), vselect(mask, a.y, b.y), vselect(mask, a.z, b.z)};
}

BRINE_INLINE vfloat vdot(vvec3 a, vvec3 b) {
    return vfma(a.x, b.x, vfma(a.y, b.y, a.z * b.z));
}

BRINE_INLINE vvec3 vcross(vvec3 a, vvec3 b) {
    return (vvec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* The rows of a 3x4 matrix, weighted by a vector. This takes a gradient back through the map. */
BRINE_INLINE vvec3 vvec3_combine(const double rows[3][4], vvec3 weights) {
    return vvec3_fma(
        vvec3_splat(rows[0]), weights.x,
        vvec3_fma(vvec3_splat(rows[1]), weights.y, vvec3_scale(vvec3_splat(rows[2]), weights.z)));
}

/* Positions relative to `origin`, subtracted in double precision. */
BRINE_INLINE vvec3 vposition(const brine_frame *frame, size_t i, const double origin[3]) {
    vfloat local[3];
    for (int axis = 0; axis < 3; axis++)
        local[axis] = vnarrow(
            vdouble_subtract(vload_double(frame->position[axis] + i), vdouble_splat(origin[axis])));
    return (vvec3){local[0], local[1], local[2]};
}

/* One row of a 3x4 matrix, applied to the positions. */
BRINE_INLINE vdouble vposition_along(const brine_frame *frame, size_t i, const double row[4]) {
    vdouble sum = vdouble_splat(row[3]);
    for (int axis = 0; axis < 3; axis++)
        sum = vdouble_fma(vload_double(frame->position[axis] + i), row[axis], sum);
    return sum;
}

BRINE_INLINE vfloat vtime_offset(const brine_frame *frame, size_t i) {
    return frame->time_offset ? vload(frame->time_offset + i) : vsplat(0);
}

/* ---- Values with gradients ---- */

typedef struct vdual {
    vfloat value;
    vvec3 gradient;
} vdual;

BRINE_INLINE vdual vdual_constant(vfloat value) {
    return (vdual){value, {vsplat(0), vsplat(0), vsplat(0)}};
}

BRINE_INLINE vdual vdual_load(const brine_lanes *lanes, int component, size_t i, bool gradient) {
    vdual result = vdual_constant(vload(lanes->value[component] + i));
    if (gradient)
        result.gradient = vvec3_load(lanes->gradient[component], i);
    return result;
}

BRINE_INLINE void vdual_store(const brine_lanes *lanes, int component, size_t i, vdual a,
                              bool gradient) {
    vstore(lanes->value[component] + i, a.value);
    if (gradient)
        vvec3_store(lanes->gradient[component], i, a.gradient);
}

/* The chain rule: `value` is a function of `a` with this slope. */
BRINE_INLINE vdual vdual_chain(vfloat value, vdual a, vfloat slope) {
    return (vdual){value, vvec3_scale(a.gradient, slope)};
}

BRINE_INLINE vdual vdual_chain2(vfloat value, vdual a, vfloat slope_a, vdual b, vfloat slope_b) {
    return (vdual){value, vvec3_fma(a.gradient, slope_a, vvec3_scale(b.gradient, slope_b))};
}

BRINE_INLINE vdual vdual_add(vdual a, vdual b) {
    return (vdual){a.value + b.value, vvec3_add(a.gradient, b.gradient)};
}

BRINE_INLINE vdual vdual_subtract(vdual a, vdual b) {
    return (vdual){a.value - b.value, vvec3_subtract(a.gradient, b.gradient)};
}

BRINE_INLINE vdual vdual_scale(vdual a, vfloat b) {
    return vdual_chain(a.value * b, a, b);
}

BRINE_INLINE vdual vdual_multiply(vdual a, vdual b) {
    return vdual_chain2(a.value * b.value, a, b.value, b, a.value);
}

BRINE_INLINE vdual vdual_select(vint mask, vdual a, vdual b) {
    return (vdual){vselect(mask, a.value, b.value), vvec3_select(mask, a.gradient, b.gradient)};
}

BRINE_INLINE vdual vdual_lerp(vdual a, vdual b, vdual t) {
    return vdual_add(a, vdual_multiply(vdual_subtract(b, a), t));
}

/* `a` held to [0, 1]. */
BRINE_INLINE vdual vdual_saturate(vdual a) {
    return vdual_chain(vclamp(a.value, 0, 1), a, vwhere((a.value > 0) & (a.value < 1), vsplat(1)));
}

/* Rises smoothly from 0 to 1 as `a` does, with a greatest slope of 1.5. */
BRINE_INLINE vdual vdual_smoothstep(vdual a) {
    vfloat t = vclamp(a.value, 0, 1);
    return vdual_chain(vmin(t * t * (3.0F - 2.0F * t), vsplat(1)), a, 6.0F * t * (1.0F - t));
}

/* ---- Elementary functions, good to a few units in the last place ---- */

/* coefficients[0] + coefficients[1] * x + ... */
BRINE_INLINE vfloat vpolynomial(vfloat x, const float *coefficients, int count) {
    vfloat sum = vsplat(coefficients[count - 1]);
    for (int k = count - 2; k >= 0; k--)
        sum = vfma(sum, x, vsplat(coefficients[k]));
    return sum;
}

/* Of an angle in whole turns. */
BRINE_INLINE void vsincos_turns(vfloat turns, vfloat *sine, vfloat *cosine) {
    static const float odd[] = {1, -1.F / 6, 1.F / 120, -1.F / 5040, 1.F / 362880};
    static const float even[] = {1, -1.F / 2, 1.F / 24, -1.F / 720, 1.F / 40320};
    vfloat quarters = vclamp(turns, -0x1p20F, 0x1p20F) * 4.0F;
    vfloat nearest = vfloor(quarters + 0.5F);
    vfloat x = (quarters - nearest) * (float)(BRINE_PI / 2);
    vfloat s = x * vpolynomial(x * x, odd, 5);
    vfloat c = vpolynomial(x * x, even, 5);
    vuint quadrant = (vuint)vto_int(nearest);
    vint swapped = (quadrant & 1) != 0;
    *sine = vflip(vselect(swapped, c, s), (vfloat)(quadrant << 30));
    *cosine = vflip(vselect(swapped, s, c), (vfloat)((quadrant + 1) << 30));
}

/* Whole turns are removed in double precision, so large angles keep their accuracy. */
BRINE_INLINE void vsincos(vdouble radians, vfloat *sine, vfloat *cosine) {
    vdouble turns = vdouble_scale(radians, 0.5 / BRINE_PI);
    vdouble whole = vdouble_floor(vdouble_add(turns, vdouble_splat(0.5)));
    vsincos_turns(vnarrow(vdouble_subtract(turns, whole)), sine, cosine);
}

/* The argument is held to [-87, 87], so the result is always a normal number. */
BRINE_INLINE vfloat vexp(vfloat a) {
    static const float series[] = {1,        1,         1.F / 2,   1.F / 6,
                                   1.F / 24, 1.F / 120, 1.F / 720, 1.F / 5040};
    vfloat x = vclamp(a, -87, 87);
    vfloat doublings = vfloor(vfma(x, vsplat(1.44269504F), vsplat(0.5F)));
    x = x - doublings * 0.693359375F + doublings * 2.12194440e-4F; /* ln 2, in two parts */
    return vpolynomial(x, series, 8) * (vfloat)((vto_int(doublings) + 127) << 23);
}

/* The argument is held to [1e-30, 3e38]. */
BRINE_INLINE vfloat vlog(vfloat a) {
    static const float series[] = {2, 2.F / 3, 2.F / 5, 2.F / 7, 2.F / 9};
    const int32_t root_half = 0x3f3504f3; /* the bits of sqrt(1/2) */
    vint bits = (vint)vclamp(a, 1e-30F, 3e38F) - root_half;
    vfloat mantissa = (vfloat)((bits & 0x007fffff) + root_half);
    vfloat x = (mantissa - 1.0F) / (mantissa + 1.0F);
    return vfma(vfrom_int(bits >> 23), vsplat(0.693147181F), x * vpolynomial(x * x, series, 5));
}

/* brine_fade, of width / wavelength. */
BRINE_INLINE vfloat vfade(vfloat ratio) {
    return vdual_smoothstep(vdual_constant((0.5F - ratio) * (1 / 0.375F))).value;
}

#endif
