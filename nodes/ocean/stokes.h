/* Steady gravity waves to the fifth order in their steepness, after J. D. Fenton, "A fifth-order
 * Stokes theory for steady waves" (1985), with no mean current at any fixed point. */
#pragma once

/* Item j belongs to cos((j + 1) * phase). */
typedef struct brine_stokes {
    double speed;      /* of the crests */
    double heights[5]; /* of the surface */
    double speeds[5];  /* of the water along the wave, at the mean level */
} brine_stokes;

/* `height` is from trough to crest, and `depth` may be infinite. */
brine_stokes brine_stokes_wave(double height, double k, double depth);
