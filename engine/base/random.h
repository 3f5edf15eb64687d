/* Counter-based random numbers: a pure function of a seed and an id, so that results do not depend
 * on order or on threads. */
#pragma once

#include "brine_node.h"

/* The finaliser of SplitMix64. */
static inline uint64_t brine_scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t brine_random_bits(uint64_t seed, uint64_t id) {
    return brine_scramble(brine_scramble(seed + 0x9e3779b97f4a7c15U) + id * 0x9e3779b97f4a7c15U);
}

/* From 0 up to 1. */
static inline float brine_random_share(uint64_t seed, uint64_t id) {
    return (float)(brine_random_bits(seed, id) >> 40) * 0x1p-24F;
}
