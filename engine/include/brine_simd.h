/* The vector layer that kernels are written on. A kernel's file is compiled once per instruction
 * set, and BRINE_LANES follows the compiler's flags. Arithmetic and comparisons use the ordinary
 * operators, which also mix vectors with scalars; a comparison gives a vint of 0 or -1.
 *
 * A GPU is one more instruction set, BRINE_SHADER, whose vectors have a single lane. */
#ifndef BRINE_SIMD_H
#define BRINE_SIMD_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(BRINE_SHADER)
#define BRINE_LANES 1
#define BRINE_ISA(name) name##_shader
#elif defined(__AVX512F__)
#define BRINE_LANES 16
#define BRINE_ISA(name) name##_avx512
#define BRINE_X86(name) _mm512_##name
#elif defined(__AVX2__)
#define BRINE_LANES 8
#define BRINE_ISA(name) name##_avx2
#define BRINE_X86(name) _mm256_##name
#else
#define BRINE_LANES 4
#define BRINE_ISA(name) name##_baseline
#if defined(__SSE2__)
#define BRINE_X86(name) _mm_##name
#endif
#endif

#if BRINE_LANES > 4 || defined(__SSE4_1__) || defined(__FMA__)
#include <immintrin.h>
#elif defined(BRINE_X86)
#include <emmintrin.h>
#endif

#define BRINE_INLINE static inline __attribute__((always_inline))

/* Before a loop whose rounds are too large for a shader to hold a copy of each. */
#if BRINE_LANES == 1
#define BRINE_UNROLL_ON_CPU _Pragma("nounroll")
#else
#define BRINE_UNROLL_ON_CPU _Pragma("GCC unroll 8")
#endif

/* Steps `i` through a lane, one vector at a time. */
#define BRINE_EACH_VECTOR(i, count) for (size_t i = 0, end_ = (count); i < end_; i += BRINE_LANES)

#define BRINE_HALF_LANES ((BRINE_LANES + 1) / 2)

typedef float vfloat __attribute__((vector_size(4 * BRINE_LANES)));
typedef int32_t vint __attribute__((vector_size(4 * BRINE_LANES)));
typedef uint32_t vuint __attribute__((vector_size(4 * BRINE_LANES)));
typedef double vhalf __attribute__((vector_size(8 * BRINE_HALF_LANES)));

/* Double precision for as many samples as a vfloat holds. With one lane, both halves are it. */
typedef struct vdouble {
    vhalf low, high;
} vdouble;

/* ---- Memory. No alignment is needed, and these alias only their own element type. ---- */

typedef float vfloat_memory __attribute__((vector_size(4 * BRINE_LANES), aligned(4)));
typedef int32_t vint_memory __attribute__((vector_size(4 * BRINE_LANES), aligned(4)));
typedef double vhalf_memory __attribute__((vector_size(8 * BRINE_HALF_LANES), aligned(8)));

BRINE_INLINE vfloat vload(const float *from) {
    return *(const vfloat_memory *)from;
}

BRINE_INLINE void vstore(float *to, vfloat a) {
    *(vfloat_memory *)to = a;
}

/* A store that goes round the caches, for large results. `to` must be aligned for vectors, and
 * vfinish_streaming must come before another thread reads it. */
BRINE_INLINE void vstream(float *to, vfloat a) {
#ifdef BRINE_X86
    BRINE_X86(stream_ps)(to, a);
#else
    vstore(to, a);
#endif
}

BRINE_INLINE void vfinish_streaming(void) {
#ifdef BRINE_X86
    _mm_sfence();
#endif
}

BRINE_INLINE vint vload_int(const int32_t *from) {
    return *(const vint_memory *)from;
}

BRINE_INLINE void vstore_int(int32_t *to, vint a) {
    *(vint_memory *)to = a;
}

BRINE_INLINE vdouble vload_double(const double *from) {
    return (vdouble){*(const vhalf_memory *)from, *(const vhalf_memory *)(from + BRINE_LANES / 2)};
}

BRINE_INLINE void vstore_double(double *to, vdouble a) {
    *(vhalf_memory *)(to + BRINE_LANES / 2) = a.high;
    *(vhalf_memory *)to = a.low;
}

/* Writes exactly `count` floats, but may read on to the end of a vector. */
BRINE_INLINE void vcopy(float *to, const float *from, size_t count) {
    size_t i = 0;
    for (; i + BRINE_LANES <= count; i += BRINE_LANES)
        vstore(to + i, vload(from + i));
#if BRINE_LANES == 16
    _mm512_mask_storeu_ps(to + i, (__mmask16)((1U << (count - i)) - 1), vload(from + i));
#else
    for (size_t lane = 0; lane < BRINE_LANES - 1 && i + lane < count; lane++)
        to[i + lane] = from[i + lane];
#endif
}

BRINE_INLINE vfloat vsplat(float a) {
    return a - (vfloat){0};
}

BRINE_INLINE vint vlane_numbers(void) {
    static const int32_t numbers[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return vload_int(numbers);
}

/* ---- Masks ---- */

BRINE_INLINE vint vselect_int(vint mask, vint a, vint b) {
    return (mask & a) | (~mask & b);
}

BRINE_INLINE vfloat vselect(vint mask, vfloat a, vfloat b) {
#if BRINE_LANES == 1
    return mask[0] ? a : b;
#else
    return (vfloat)vselect_int(mask, (vint)a, (vint)b);
#endif
}

/* `a` under the mask, and 0 elsewhere. */
BRINE_INLINE vfloat vwhere(vint mask, vfloat a) {
    return (vfloat)(mask & (vint)a);
}

/* One bit per lane. */
BRINE_INLINE unsigned vbits(vint mask) {
#if BRINE_LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(BRINE_X86)
    return (unsigned)BRINE_X86(movemask_ps)((vfloat)mask);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < BRINE_LANES; lane++)
        bits |= (unsigned)mask[lane] & 1U << lane;
    return bits;
#endif
}

/* The first of such bits, which must not all be 0. */
BRINE_INLINE size_t vfirst_lane(unsigned bits) {
    return BRINE_LANES > 1 ? (size_t)__builtin_ctz(bits) : 0;
}

#define BRINE_EACH_LANE(lane, bits)                                                                \
    for (size_t rest_ = (bits), lane = 0; rest_ && ((lane) = vfirst_lane((unsigned)rest_), true);  \
         rest_ = BRINE_LANES > 1 ? rest_ & (rest_ - 1) : 0)

BRINE_INLINE bool vany(vint mask) {
    return vbits(mask) != 0;
}

/* The lanes of the vector at `i` that hold one of `count` samples. */
BRINE_INLINE vint vwithin(size_t i, size_t count) {
    return vlane_numbers() + (int32_t)i < (int32_t)count;
}

/* Stores the lanes under the mask side by side, and counts them. It may write a whole vector. */
BRINE_INLINE size_t vcompress(int32_t *to, vint a, vint mask) {
    unsigned bits = vbits(mask);
#if BRINE_LANES == 16
    vstore_int(to, (vint)_mm512_maskz_compress_epi32((__mmask16)bits, (__m512i)a));
    return (size_t)__builtin_popcount(bits);
#elif BRINE_LANES == 8
    /* For each mask of four lanes: their numbers, one to a hexadecimal digit. */
    static const uint32_t fours[] = {0x0, 0x0,  0x1,  0x10,  0x2,  0x20,  0x21,  0x210,
                                     0x3, 0x30, 0x31, 0x310, 0x32, 0x320, 0x321, 0x3210};
    uint32_t order = fours[bits & 15] | (fours[bits >> 4] + 0x4444)
                                            << 4 * __builtin_popcount(bits & 15);
    vint lanes = ((vint){0} + (int32_t)order) >> (vint){0, 4, 8, 12, 16, 20, 24, 28};
    vstore_int(to, (vint)_mm256_permutevar8x32_epi32((__m256i)a, (__m256i)lanes));
    return (size_t)__builtin_popcount(bits);
#else
    size_t count = 0;
    for (int lane = 0; bits && lane < BRINE_LANES; lane++) {
        memcpy(to + count, &(int32_t){a[lane]}, sizeof *to); /* `to` may hold floats */
        count += (bits >> lane) & 1;
    }
    return count;
#endif
}

/* Plain loads: the gather instructions are slower on most processors. */
BRINE_INLINE vfloat vgather(const float *from, const int32_t *indices) {
    vfloat result;
    for (int lane = 0; lane < BRINE_LANES; lane++)
        result[lane] = from[indices[lane]];
    return result;
}

/* ---- Single precision ---- */

/* a * b + c, rounded once where the instruction set can. */
BRINE_INLINE vfloat vfma(vfloat a, vfloat b, vfloat c) {
#if BRINE_LANES > 4
    return BRINE_X86(fmadd_ps)(a, b, c);
#elif BRINE_LANES == 1
    return (vfloat){fmaf(a[0], b[0], c[0])};
#else
    return a * b + c;
#endif
}

/* Like vmax, this gives `b` if either is NaN. */
BRINE_INLINE vfloat vmin(vfloat a, vfloat b) {
#ifdef BRINE_X86
    return BRINE_X86(min_ps)(a, b);
#else
    return vselect(a < b, a, b);
#endif
}

BRINE_INLINE vfloat vmax(vfloat a, vfloat b) {
#ifdef BRINE_X86
    return BRINE_X86(max_ps)(a, b);
#else
    return vselect(a > b, a, b);
#endif
}

/* NaN becomes `low`. */
BRINE_INLINE vfloat vclamp(vfloat a, float low, float high) {
    return vmin(vmax(a, vsplat(low)), vsplat(high));
}

BRINE_INLINE vfloat vsqrt(vfloat a) {
#ifdef BRINE_X86
    return BRINE_X86(sqrt_ps)(a);
#else
    for (int lane = 0; lane < BRINE_LANES; lane++)
        a[lane] = sqrtf(a[lane]);
    return a;
#endif
}

/* 1 / sqrt(a), to about 1e-6. `a` must be above 0. */
BRINE_INLINE vfloat vinverse_sqrt(vfloat a) {
#if BRINE_LANES == 16
    vfloat guess = _mm512_rsqrt14_ps(a);
#elif defined(BRINE_X86)
    vfloat guess = BRINE_X86(rsqrt_ps)(a);
#else
    vfloat guess = 1.0F / vsqrt(a);
#endif
    return guess * vfma(a * guess, guess * -0.5F, vsplat(1.5F));
}

/* Of all the lanes. */
BRINE_INLINE float vsum(vfloat a) {
#if BRINE_LANES == 16
    return _mm512_reduce_add_ps(a);
#elif BRINE_LANES == 1
    return a[0];
#else
    float sum = 0;
    for (int lane = 0; lane < BRINE_LANES; lane += 2)
        sum += a[lane] + a[lane + 1];
    return sum;
#endif
}

BRINE_INLINE vfloat vabs(vfloat a) {
    return (vfloat)((vint)a & INT32_MAX);
}

/* `a`, negated where `sign` is negative. */
BRINE_INLINE vfloat vflip(vfloat a, vfloat sign) {
    return (vfloat)((vint)a ^ ((vint)sign & INT32_MIN));
}

BRINE_INLINE vfloat vfrom_int(vint a) {
    return __builtin_convertvector(a, vfloat);
}

/* Toward zero. `a` must fit. */
BRINE_INLINE vint vto_int(vfloat a) {
    return __builtin_convertvector(a, vint);
}

BRINE_INLINE vfloat vfloor(vfloat a) {
#if BRINE_LANES > 4
    return BRINE_X86(floor_ps)(a);
#elif BRINE_LANES == 1
    return (vfloat){floorf(a[0])};
#else
    vfloat whole = vfrom_int(vto_int(vclamp(a, -0x1p23F, 0x1p23F)));
    return vselect(vabs(a) < 0x1p23F, whole - vwhere(whole > a, vsplat(1)), a);
#endif
}

BRINE_INLINE vfloat vlerp(vfloat a, vfloat b, vfloat t) {
    return vfma(b - a, t, a);
}

/* 1 / a, but 0 where `a` is 0 or nearly so. */
BRINE_INLINE vfloat vinverse(vfloat a) {
    return vwhere(vabs(a) > 1e-30F, 1.0F / a);
}

/* ---- Double precision, for positions ---- */

BRINE_INLINE vhalf vhalf_fma(vhalf a, double b, vhalf c) {
#if BRINE_LANES > 4
    return BRINE_X86(fmadd_pd)(a, b - (vhalf){0}, c);
#else
    return a * b + c;
#endif
}

BRINE_INLINE vhalf vhalf_floor(vhalf a) {
#if BRINE_LANES > 4
    return BRINE_X86(floor_pd)(a);
#else
    for (int lane = 0; lane < BRINE_HALF_LANES; lane++)
        a[lane] = floor(a[lane]);
    return a;
#endif
}

BRINE_INLINE vhalf vhalf_min(vhalf a, vhalf b) {
#ifdef BRINE_X86
    return BRINE_X86(min_pd)(a, b);
#else
    for (int lane = 0; lane < BRINE_HALF_LANES; lane++)
        a[lane] = a[lane] < b[lane] ? a[lane] : b[lane];
    return a;
#endif
}

BRINE_INLINE vhalf vhalf_max(vhalf a, vhalf b) {
#ifdef BRINE_X86
    return BRINE_X86(max_pd)(a, b);
#else
    for (int lane = 0; lane < BRINE_HALF_LANES; lane++)
        a[lane] = a[lane] > b[lane] ? a[lane] : b[lane];
    return a;
#endif
}

BRINE_INLINE vdouble vdouble_splat(double a) {
    return (vdouble){a - (vhalf){0}, a - (vhalf){0}};
}

BRINE_INLINE vdouble vdouble_add(vdouble a, vdouble b) {
    return (vdouble){a.low + b.low, a.high + b.high};
}

BRINE_INLINE vdouble vdouble_subtract(vdouble a, vdouble b) {
    return (vdouble){a.low - b.low, a.high - b.high};
}

BRINE_INLINE vdouble vdouble_scale(vdouble a, double b) {
    return (vdouble){a.low * b, a.high * b};
}

BRINE_INLINE vdouble vdouble_fma(vdouble a, double b, vdouble c) {
    return (vdouble){vhalf_fma(a.low, b, c.low), vhalf_fma(a.high, b, c.high)};
}

BRINE_INLINE vdouble vdouble_floor(vdouble a) {
    return (vdouble){vhalf_floor(a.low), vhalf_floor(a.high)};
}

BRINE_INLINE vfloat vnarrow(vdouble a) {
#if BRINE_LANES == 16
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps(a.low)),
                              _mm512_cvtpd_ps(a.high), 1);
#elif BRINE_LANES == 8
    return _mm256_set_m128(_mm256_cvtpd_ps(a.high), _mm256_cvtpd_ps(a.low));
#elif defined(BRINE_X86)
    return _mm_movelh_ps(_mm_cvtpd_ps(a.low), _mm_cvtpd_ps(a.high));
#elif BRINE_LANES == 1
    return (vfloat){(float)a.low[0]};
#else
    return (vfloat){(float)a.low[0], (float)a.low[1], (float)a.high[0], (float)a.high[1]};
#endif
}

BRINE_INLINE vdouble vwiden(vfloat a) {
#if BRINE_LANES == 16
    return (vdouble){_mm512_cvtps_pd(_mm512_castps512_ps256(a)),
                     _mm512_cvtps_pd(_mm512_extractf32x8_ps(a, 1))};
#elif BRINE_LANES == 8
    return (vdouble){_mm256_cvtps_pd(_mm256_castps256_ps128(a)),
                     _mm256_cvtps_pd(_mm256_extractf128_ps(a, 1))};
#elif BRINE_LANES == 1
    return (vdouble){{a[0]}, {a[0]}};
#else
    return (vdouble){{a[0], a[1]}, {a[2], a[3]}};
#endif
}

/* Every second lane of `low` and then of `high`, starting at lane `first`, which is 0 or 1. */
BRINE_INLINE vfloat valternate(vfloat low, vfloat high, int first) {
#if BRINE_LANES == 16
    return _mm512_permutex2var_ps(low, (__m512i)(vlane_numbers() * 2 + first), high);
#elif BRINE_LANES == 8
    vfloat mixed = first ? _mm256_shuffle_ps(low, high, 0xdd) : _mm256_shuffle_ps(low, high, 0x88);
    return (vfloat)_mm256_permute4x64_pd((__m256d)mixed, 0xd8);
#elif BRINE_LANES == 1
    return first ? high : low;
#else
    return (vfloat){low[first], low[first + 2], high[first], high[first + 2]};
#endif
}

/* The low 32 bits of a whole number below 2^51, so lattices wrap where a conversion would not. */
BRINE_INLINE vint vwrap_to_int(vdouble whole) {
#if BRINE_LANES == 1
    return (vint){(int32_t)(int64_t)whole.low[0]};
#else
    return (vint)valternate((vfloat)(whole.low + 0x1.8p52), (vfloat)(whole.high + 0x1.8p52), 0);
#endif
}

/* Splits a lattice coordinate into its cell and the fraction within it. */
BRINE_INLINE vfloat vsplit(vdouble a, vint *cell) {
    vdouble whole = vdouble_floor(a);
    *cell = vwrap_to_int(whole);
    return vnarrow(vdouble_subtract(a, whole));
}

/* NaN becomes `low`. */
BRINE_INLINE vdouble vdouble_clamp(vdouble a, double low, double high) {
    vhalf floor = low - (vhalf){0};
    vhalf ceiling = high - (vhalf){0};
    return (vdouble){vhalf_min(vhalf_max(a.low, floor), ceiling),
                     vhalf_min(vhalf_max(a.high, floor), ceiling)};
}

/* ---- Quads: a vector as BRINE_QUADS groups of four floats, for data that is stored in fours.
 * Lane 4 * q + k of a vector of samples corresponds to quad q of the k-th of four such vectors. */

#if BRINE_LANES > 1
#define BRINE_QUADS (BRINE_LANES / 4)

/* Item q is the 16 floats at base + offsets[4 * q]. Its quad i becomes quad q of rows[i]. */
BRINE_INLINE void vload_quad_rows(vfloat rows[4], const float *base, const int32_t *offsets) {
#if BRINE_LANES == 16
    vfloat halves[2][2];
    for (size_t pair = 0; pair < 2; pair++)
        for (size_t half = 0; half < 2; half++)
            halves[pair][half] = _mm512_insertf32x8(
                _mm512_castps256_ps512(_mm256_loadu_ps(base + offsets[8 * pair] + 8 * half)),
                _mm256_loadu_ps(base + offsets[8 * pair + 4] + 8 * half), 1);
    for (size_t half = 0; half < 2; half++) {
        rows[2 * half] = _mm512_shuffle_f32x4(halves[0][half], halves[1][half], 0x88);
        rows[2 * half + 1] = _mm512_shuffle_f32x4(halves[0][half], halves[1][half], 0xdd);
    }
#elif BRINE_LANES == 8
    for (size_t i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128(base + offsets[4] + 4 * i, base + offsets[0] + 4 * i);
#else
    for (size_t i = 0; i < 4; i++)
        rows[i] = vload(base + offsets[0] + 4 * i);
#endif
}

/* Each quad filled with its own element k. */
BRINE_INLINE vfloat vquad_splat(vfloat a, int k) {
#if BRINE_LANES > 4
    return BRINE_X86(permutevar_ps)(a, (__typeof__(BRINE_X86(set1_epi32)(0)))((vint){0} + k));
#else
    return vsplat(a[k]);
#endif
}

/* Swaps between "vector k holds item k of each quad" and "vector k holds element k of each item".
 */
BRINE_INLINE void vquad_transpose(vfloat a[4]) {
#ifdef BRINE_X86
    vfloat low01 = BRINE_X86(unpacklo_ps)(a[0], a[1]);
    vfloat low23 = BRINE_X86(unpacklo_ps)(a[2], a[3]);
    vfloat high01 = BRINE_X86(unpackhi_ps)(a[0], a[1]);
    vfloat high23 = BRINE_X86(unpackhi_ps)(a[2], a[3]);
    a[0] = BRINE_X86(shuffle_ps)(low01, low23, 0x44);
    a[1] = BRINE_X86(shuffle_ps)(low01, low23, 0xee);
    a[2] = BRINE_X86(shuffle_ps)(high01, high23, 0x44);
    a[3] = BRINE_X86(shuffle_ps)(high01, high23, 0xee);
#else
    vfloat b[4] = {a[0], a[1], a[2], a[3]};
    for (int k = 0; k < 4; k++)
        a[k] = (vfloat){b[0][k], b[1][k], b[2][k], b[3][k]};
#endif
}
#endif

/* Float k of an aligned four, in every lane. A shader reads all four at once, which costs no more.
 */
BRINE_INLINE vfloat vsplat_of_quad(const float *quad, int k) {
#if BRINE_LANES == 1
    typedef float four __attribute__((vector_size(16)));
    return vsplat((*(const four *)quad)[k]);
#else
    return vsplat(quad[k]);
#endif
}

/* Each sample has 16 floats, at base + its offset. Vector [j][k] receives their float 4 j + k. */
BRINE_INLINE void vgather_sixteen(vfloat items[4][4], const float *base, const int32_t *offsets) {
#if BRINE_LANES == 1
    for (int i = 0; i < 16; i++)
        items[i / 4][i % 4] = vload(base + *offsets + i);
#else
    vfloat quads[4][4];
    for (int k = 0; k < 4; k++)
        vload_quad_rows(quads[k], base, offsets + k);
    for (int j = 0; j < 4; j++) {
        for (int k = 0; k < 4; k++)
            items[j][k] = quads[k][j];
        vquad_transpose(items[j]);
    }
#endif
}

#endif
