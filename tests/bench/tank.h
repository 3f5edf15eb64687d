/* An open-top tank's pressure equation, on the solvers' own grid. */
#pragma once

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Arrays are side^3, z fastest, and the pressure is 0 in the cells above the top. It runs on one
 * thread, until the residual's length is that share of the right-hand side's. */
bool solve_tank(int side, const float *right, double tolerance, float *solution);

#ifdef __cplusplus
}
#endif
