/* An open-top tank's pressure equation, on the solvers' own grid. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* Arrays are side^3, z fastest, and the pressure is 0 in the cells above the top. Returns the
 * seconds that the solve took on one thread, or a negative number if it failed. */
double solve_tank(int side, const float *right, double tolerance, float *solution);

#ifdef __cplusplus
}
#endif
