/* The ocean's autocorrelation at every lag, and its deformer at high chop. */
#include "tests/support/survey.h"

#include <complex.h>

enum {
    SIDE = 4096
};

static float complex grid[SIDE][SIDE];

static void transform(float complex *line) {
    for (size_t i = 1, j = 0; i < SIDE; i++) {
        size_t bit = SIDE / 2;
        for (; j & bit; bit /= 2)
            j ^= bit;
        j |= bit;
        float complex held = line[i];
        line[i] = i < j ? line[j] : held;
        line[j] = i < j ? held : line[j];
    }
    for (size_t half = 1; half < SIDE; half *= 2) {
        double complex step = cexp(I * BRINE_PI / (double)half), root = 1;
        for (size_t k = 0; k < half; k++, root *= step) {
            for (size_t i = k; i < SIDE; i += 2 * half) {
                float complex odd = line[i + half] * (float complex)root;
                line[i + half] = line[i] - odd;
                line[i] += odd;
            }
        }
    }
}

static void transform_grid(void) {
    for (int pass = 0; pass < 2; pass++) {
        for (size_t row = 0; row < SIDE; row++)
            transform(grid[row]);
        for (size_t row = 0; row < SIDE; row++) {
            for (size_t column = 0; column < row; column++) {
                float complex held = grid[row][column];
                grid[row][column] = grid[column][row];
                grid[column][row] = held;
            }
        }
    }
}

static void sample_grid(const char *script, double spacing) {
    static double x[SIDE], y[SIDE], z[SIDE];
    static float heights[SIDE];
    field field = field_open(script, NULL);
    for (int row = 0; row < SIDE; row++) {
        for (int column = 0; column < SIDE; column++) {
            x[column] = column * spacing;
            z[column] = row * spacing;
        }
        assert_true(brine_sample(field.sampler, &(brine_batch){SIDE, x, y, z},
                                 &(brine_result){heights}, NULL));
        for (int column = 0; column < SIDE; column++)
            grid[row][column] = heights[column];
    }
    field_close(&field);
}

/* The transform wraps, so a lag's sum is divided by the share of its pairs that do not. */
static double worst_correlation(const char *parameters, double wavelength) {
    double spacing = brine_max(wavelength / 16, 5000.0 / (SIDE / 2.0)), worst = 0;
    sample_grid(text("b.ocean { %s, min_wavelength = %g }.height", parameters, wavelength / 20),
                spacing);
    transform_grid();
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++)
        grid[i / SIDE][i % SIDE] *= conjf(grid[i / SIDE][i % SIDE]);
    transform_grid();
    for (int row = 0; row < SIDE / 2; row++) {
        for (int column = -SIDE / 2; column < SIDE / 2; column++) {
            double lag = hypot(row, column) * spacing;
            double share = (1 - (double)row / SIDE) * (1 - fabs((double)column / SIDE));
            if (lag > 10 * wavelength && lag <= 5000)
                worst =
                    fmax(worst, fabsf(crealf(grid[row][column & (SIDE - 1)] / grid[0][0])) / share);
        }
    }
    print_message("autocorrelation %.3f for %s\n", worst, parameters);
    return worst;
}

static void test_nothing_repeats_within_5_km(void **state) {
    assert_near(worst_correlation("seed = 0", 57.1), 0, 0.3);
    assert_near(worst_correlation("seed = 1, direction = 40, swell = 1", 57.1), 0, 0.3);
    assert_near(worst_correlation("wind_speed = 5, fetch = 10e3", 7.8), 0, 0.3);
    assert_near(worst_correlation("wind_speed = 17, fetch = 300e3", 169), 0, 0.3);
}

/* A point that is not folded itself may still lie under a neighbour's fold. */
static void test_displaced_points_at_high_chop(void **state) {
    static float values[3 * SURVEY_COUNT];
    for (int step = 2; step <= 6; step++) {
        int folded = 0, missed = 0;
        for (int round = 0; round < 10; round++) {
            survey_scatter(500);
            survey(text("local sea = b.ocean { chop = %g } local d = sea.displacement local x, z = "
                        "b.gradient(d.x), b.gradient(d.z) return b.vector(sea:warp { d }, 1 + (x.x "
                        "+ z.z) / 2 - b.sqrt(((x.x - z.z) / 2) ^ 2 + x.z * z.x), 0)",
                        step / 2.0),
                   0, values);
            for (size_t i = 0; i < SURVEY_COUNT; i++) {
                folded += values[3 * i + 1] <= 0;
                missed += values[3 * i + 1] > 0 && fabsf(values[3 * i]) > 3e-3;
            }
        }
        print_message("chop %g: of %d points, %d are folded, and %d others are over 3 mm off\n",
                      step / 2.0, 10 * SURVEY_COUNT, folded, missed);
        assert_true(missed <= 2 * folded);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nothing_repeats_within_5_km),
        cmocka_unit_test(test_displaced_points_at_high_chop),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
