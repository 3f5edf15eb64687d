/* Well-spread random numbers: Sobol's first two dimensions, shuffled and scrambled by hashing as in
 * Burley, "Practical Hash-based Owen Scrambling" (2020). Each use has its own seed. */
#pragma once

#include <stdint.h>

typedef struct render_pair {
    double u, v; /* between 0 and 1 */
} render_pair;

static inline uint32_t render_hash(uint32_t a, uint32_t b) {
    uint32_t x = (a ^ (a >> 15)) * 0x9e3779b1U + b * 0x85ebca77U + 0x165667b1U;
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

static inline double render_fraction(uint32_t bits) {
    return (bits + 0.5) * 0x1p-32;
}

static inline uint32_t render_reverse_bits(uint32_t x) {
    x = __builtin_bswap32(x);
    x = (x >> 4 & 0x0f0f0f0fU) | (x & 0x0f0f0f0fU) << 4;
    x = (x >> 2 & 0x33333333U) | (x & 0x33333333U) << 2;
    return (x >> 1 & 0x55555555U) | (x & 0x55555555U) << 1;
}

/* Flips each bit by a hash of those below it, and then reverses them. */
static inline uint32_t render_scramble(uint32_t x, uint32_t seed) {
    x ^= x * 0x3d20adeaU;
    x = (x + seed) * ((seed >> 16) | 1);
    x ^= x * 0x05526c56U;
    return render_reverse_bits(x ^ x * 0x53a22864U);
}

static inline render_pair render_sequence(uint32_t index, uint32_t seed) {
    uint32_t first = render_scramble(render_reverse_bits(index), seed), second = first;
    second ^= second >> 1 & 0x55555555U;
    second ^= second >> 2 & 0x33333333U;
    second ^= second >> 4 & 0x0f0f0f0fU;
    second ^= second >> 8 & 0x00ff00ffU;
    second ^= second >> 16;
    return (render_pair){render_fraction(render_scramble(first, render_hash(seed, 1))),
                         render_fraction(render_scramble(second, render_hash(seed, 2)))};
}
