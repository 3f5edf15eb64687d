#include "nodes/ocean/stokes.h"

#include "brine_node.h"

#define DEEP 15.0 /* k * depth from which the bed makes no difference in double precision */

static double polynomial(double x, const double *coefficients, size_t count) {
    double sum = 0;
    while (count--)
        sum = sum * x + coefficients[count];
    return sum;
}

/* In s, lowest power first. */
#define SERIES(...)                                                                                \
    polynomial(s, (const double[]){__VA_ARGS__}, BRINE_COUNT_OF(((const double[]){__VA_ARGS__})))

/* Fenton's B. Here and below e is k * height / 2, s is sech(2 k depth), and t is 1 - s. */
static void find_heights(double heights[5], double e, double kd) {
    double s = 1 / cosh(2 * kd), t = 1 - s, coth = 1 / tanh(kd), fifth = (3 + 2 * s) * (4 + s);
    double b22 = coth * (1 + 2 * s) / (2 * t);
    double b31 = -3 * SERIES(1, 3, 3, 2) / (8 * pow(t, 3));
    double b42 = coth * SERIES(6, -26, -182, -204, -25, 26) / (6 * (3 + 2 * s) * pow(t, 4));
    double b44 = coth * SERIES(24, 92, 122, 66, 67, 34) / (24 * (3 + 2 * s) * pow(t, 4));
    double b53 =
        9 * SERIES(132, 17, -2216, -5897, -6292, -2687, 194, 467, 82) / (128 * fifth * pow(t, 6));
    double b55 =
        5 * SERIES(300, 1579, 3176, 2949, 1188, 675, 1326, 827, 130) / (384 * fifth * pow(t, 6));
    heights[0] = e + pow(e, 3) * b31 - pow(e, 5) * (b53 + b55);
    heights[1] = e * e * b22 + pow(e, 4) * b42;
    heights[2] = pow(e, 5) * b53 - pow(e, 3) * b31;
    heights[3] = pow(e, 4) * b44;
    heights[4] = pow(e, 5) * b55;
}

/* Fenton's A. */
static void find_potential(double terms[5], double e, double kd) {
    double s = 1 / cosh(2 * kd), t = 1 - s, a11 = 1 / sinh(kd), fifth = (3 + 2 * s) * (4 + s);
    double a22 = 3 * s * s / (2 * t * t);
    double a31 = a11 * SERIES(-4, -20, 10, -13) / (8 * pow(t, 3));
    double a33 = a11 * SERIES(0, 0, -2, 11) / (8 * pow(t, 3));
    double a42 = SERIES(0, 12, -14, -264, -45, -13) / (24 * pow(t, 5));
    double a44 = SERIES(0, 0, 0, 10, -174, 291, 278) / (48 * (3 + 2 * s) * pow(t, 5));
    double a51 = a11 * SERIES(-1184, 32, 13232, 21712, 20940, 12554, -500, -3341, -670) /
                 (64 * fifth * pow(t, 6));
    double a53 =
        a11 * SERIES(0, 4, 105, 198, -1376, -1302, -117, 58) / (32 * (3 + 2 * s) * pow(t, 6));
    double a55 = a11 * SERIES(0, 0, 0, -6, 272, -1552, 852, 2029, 430) / (64 * fifth * pow(t, 6));
    terms[0] = e * a11 + pow(e, 3) * a31 + pow(e, 5) * a51;
    terms[1] = e * e * a22 + pow(e, 4) * a42;
    terms[2] = pow(e, 3) * a33 + pow(e, 5) * a53;
    terms[3] = pow(e, 4) * a44;
    terms[4] = pow(e, 5) * a55;
}

brine_stokes brine_stokes_wave(double height, double k, double depth) {
    double e = k * height / 2, kd = brine_min(k * depth, DEEP), s = 1 / cosh(2 * kd), t = 1 - s;
    double low_speed = sqrt(BRINE_GRAVITY / k * tanh(kd));
    brine_stokes wave = {low_speed *
                         (1 + e * e * (2 + 7 * s * s) / (4 * t * t) +
                          pow(e, 4) * SERIES(4, 32, -116, -400, -71, 146) / (32 * pow(t, 5)))};
    find_heights(wave.heights, e, kd);
    find_potential(wave.speeds, e, kd);
    for (int j = 0; j < 5; j++) {
        wave.heights[j] /= k;
        wave.speeds[j] *= low_speed * (j + 1) * cosh((j + 1) * kd);
    }
    return wave;
}
