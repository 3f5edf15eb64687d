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

/* Two independent normal deviates, by Box and Muller's method. */
static inline void brine_random_normals(uint64_t seed, uint64_t id, double normals[2]) {
    uint64_t bits = brine_random_bits(seed, id);
    double radius = sqrt(-2 * log(((double)(bits >> 32) + 0.5) * 0x1p-32));
    double angle = 2 * BRINE_PI * (double)(uint32_t)bits * 0x1p-32;
    normals[0] = radius * cos(angle);
    normals[1] = radius * sin(angle);
}
