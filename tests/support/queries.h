/* A graph with every kind of source, and every call that a sampler has. */
#pragma once

#include "tests/support/check.h"

/* Its outputs are "surface", "fog" and "drops". It needs bake_splash's files. */
extern const char mixed_graph[];
/* For its surface, velocity and fog, over a shutter. */
extern const field_options mixed_options;

/* A sum of all the answers, or NaN if a call failed. */
double query_everything(brine_sampler *sampler);

/* Checks that sixteen threads on one snapshot each find what one alone does. */
void test_sixteen_threads_share_a_snapshot(void **state);
