/* The inverse Fourier transform of a tile's side, for a vector of rows or columns at once. Only the
 * lowest half of the frequencies are there, which saves most of its first stage. */
#pragma once

#include "brine_kernel.h"
#include "nodes/ocean/cascade.h"

typedef struct vcomplex {
    vfloat real, imaginary;
} vcomplex;

enum {
    BRINE_FFT_SIZE = BRINE_TILE_SIZE,
    BRINE_FFT_QUARTER = BRINE_FFT_SIZE / 4
};

/* Item j is the cosine and sine of j / BRINE_FFT_SIZE turns. */
typedef struct brine_fft_roots {
    float cosine[BRINE_FFT_SIZE], sine[BRINE_FFT_SIZE];
} brine_fft_roots;

static inline void brine_fft_find_roots(brine_fft_roots *roots) {
    BRINE_EACH_VECTOR (j, BRINE_FFT_SIZE) {
        vfloat sine, cosine;
        vsincos_turns(vfrom_int(vlane_numbers() + (int32_t)j) * (1.0F / BRINE_FFT_SIZE), &sine,
                      &cosine);
        vstore(roots->cosine + j, cosine);
        vstore(roots->sine + j, sine);
    }
}

BRINE_INLINE vcomplex vcomplex_add(vcomplex a, vcomplex b) {
    return (vcomplex){a.real + b.real, a.imaginary + b.imaginary};
}

BRINE_INLINE vcomplex vcomplex_subtract(vcomplex a, vcomplex b) {
    return (vcomplex){a.real - b.real, a.imaginary - b.imaginary};
}

BRINE_INLINE vcomplex vcomplex_scale(vcomplex a, vfloat b) {
    return (vcomplex){a.real * b, a.imaginary * b};
}

BRINE_INLINE vcomplex vtimes_i(vcomplex a) {
    return (vcomplex){-a.imaginary, a.real};
}

BRINE_INLINE vcomplex vconjugate(vcomplex a) {
    return (vcomplex){a.real, -a.imaginary};
}

BRINE_INLINE vcomplex brine_fft_turn(vcomplex a, const brine_fft_roots *roots, size_t root) {
    vfloat cosine = vsplat(roots->cosine[root]), sine = vsplat(roots->sine[root]);
    return (vcomplex){vfma(a.real, cosine, -(a.imaginary * sine)),
                      vfma(a.real, sine, a.imaginary * cosine)};
}

/* The second half of a butterfly, from the sums and differences of its even and its odd inputs. */
BRINE_INLINE void brine_fft_spread(vcomplex *items, size_t stride, const vcomplex even[2],
                                   const vcomplex odd[2], const brine_fft_roots *roots,
                                   size_t root) {
    vcomplex results[] = {vcomplex_add(even[0], odd[0]), vcomplex_add(even[1], vtimes_i(odd[1])),
                          vcomplex_subtract(even[0], odd[0]),
                          vcomplex_subtract(even[1], vtimes_i(odd[1]))};
#pragma GCC unroll 4
    for (size_t q = 0; q < 4; q++)
        items[q * stride] = roots && q ? brine_fft_turn(results[q], roots, q * root) : results[q];
}

BRINE_INLINE void brine_fft_butterfly(vcomplex *items, size_t stride, const brine_fft_roots *roots,
                                      size_t root) {
    vcomplex a = items[0], b = items[stride], c = items[2 * stride], d = items[3 * stride];
    brine_fft_spread(items, stride, (const vcomplex[]){vcomplex_add(a, c), vcomplex_subtract(a, c)},
                     (const vcomplex[]){vcomplex_add(b, d), vcomplex_subtract(b, d)}, roots, root);
}

/* The last two stages, in registers. */
BRINE_INLINE void brine_fft_sixteen(vcomplex *items, const brine_fft_roots *roots) {
    vcomplex own[16];
#pragma GCC unroll 4
    for (size_t j = 0; j < 4; j++) {
#pragma GCC unroll 4
        for (size_t q = 0; q < 4; q++)
            own[j + 4 * q] = items[j + 4 * q];
        brine_fft_butterfly(own + j, 4, j ? roots : NULL, 16 * j);
    }
#pragma GCC unroll 4
    for (size_t j = 0; j < 16; j += 4) {
        brine_fft_butterfly(own + j, 1, NULL, 0);
#pragma GCC unroll 4
        for (size_t q = 0; q < 4; q++)
            items[j + q] = own[j + q];
    }
}

/* In place, by decimation in frequency with a radix of 4. Frequency n goes in at n modulo the size,
 * and the middle half of the items is not read. Position p comes out at brine_fft_place(p). */
static inline void brine_fft(vcomplex *restrict items, const brine_fft_roots *restrict roots) {
    for (size_t j = 0; j < BRINE_FFT_QUARTER; j++) {
        vcomplex a = items[j], d = items[j + (size_t)3 * BRINE_FFT_QUARTER];
        brine_fft_spread(items + j, BRINE_FFT_QUARTER, (const vcomplex[]){a, a},
                         (const vcomplex[]){d, {-d.real, -d.imaginary}}, roots, j);
    }
    for (vcomplex *part = items; part < items + BRINE_FFT_SIZE; part += BRINE_FFT_QUARTER) {
        for (size_t j = 0; j < 16; j++)
            brine_fft_butterfly(part + j, 16, roots, 4 * j);
        for (size_t j = 0; j < BRINE_FFT_QUARTER; j += 16)
            brine_fft_sixteen(part + j, roots);
    }
}

/* Reverses four digits of base 4. */
static inline size_t brine_fft_place(size_t position) {
    position = (position & 0x0f) << 4 | position >> 4;
    return (position & 0x33) << 2 | (position >> 2 & 0x33);
}

/* Leaves twice the real part of `a`'s transform in the real parts, and `b`'s in the imaginary. */
static inline void brine_fft_pair(const vcomplex *a, const vcomplex *b, vcomplex *line,
                                  const brine_fft_roots *roots) {
    line[0] = (vcomplex){2 * a->real, 2 * b->real};
    line[BRINE_FFT_SIZE - BRINE_MODE_COLUMNS] = (vcomplex){{0}};
    for (size_t m = 1; m < BRINE_MODE_COLUMNS; m++) {
        line[m] = vcomplex_add(a[m], vtimes_i(b[m]));
        line[BRINE_FFT_SIZE - m] = vcomplex_add(vconjugate(a[m]), vtimes_i(vconjugate(b[m])));
    }
    brine_fft(line, roots);
}
