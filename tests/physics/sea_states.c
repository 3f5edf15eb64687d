/* The ocean's statistics, measured from samples and set beside those of the published spectra. */
#include "tests/support/sea.h"
#include "tests/support/survey.h"

#include <complex.h>
#include <string.h>

static float heights[SURVEY_COUNT], others[SURVEY_COUNT];

/* The references are integrals of the spectra, made independently. */
static void test_significant_wave_height(void **state) {
    static const struct {
        const char *parameters;
        double height;
    } seas[] = {
        {"wind_speed = 5, fetch = 10e3", 0.304},
        {"wind_speed = 5, fetch = 10e3, spectrum = 'tma'", 0.304},
        {"wind_speed = 10, fetch = 100e3", 2.013},
        {"depth = 10", 2.013},
        {"depth = 5", 2.013},
        {"spectrum = 'tma', depth = 10", 1.620},
        {"spectrum = 'tma', depth = 5", 1.249},
        {"wind_speed = 17, fetch = 300e3, depth = 100", 5.939},
        {"wind_speed = 17, fetch = 300e3, spectrum = 'tma', depth = 100", 5.900},
        {"spectrum = 'pierson_moskowitz'", 2.133},
        {"spreading = 'cosine_squared', swell = 0.5", 2.013},
        {"spreading = 'mitsuyasu'", 2.013},
        {"spreading = 'donelan_banner', swell = 1", 2.013},
        {"wave_height = 3, period = 11", 3},
        {"wave_height = 7, wind_speed = 0", 7},
        {"wave_height = 1, spectrum = 'tma', depth = 4", 1},
        {"wave_height = 3, layers = { b.wave_spectrum { wave_height = 4, period = 14 } }", 5},
        {"wave_height = 3, layers = b.wave_spectrum { wave_height = 3 }", 4.243},
        {"period = 12", 2.013},
        {"mask = 0.5", 1.006},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(seas); i++) {
        double sum = 0;
        for (int seed = 0; seed < 3; seed++)
            sum += significant_height(text("b.ocean { %s, seed = %d }", seas[i].parameters, seed));
        print_message("%.3f m for %s\n", sum / 3, seas[i].parameters);
        assert_near(sum / 3, seas[i].height, 0.03 * seas[i].height);
    }
}

/* From a periodogram of the heights at many buoys, over some 20 periods. */
static double peak_period(const char *parameters, double expected) {
    enum {
        BUOYS = 400,
        STEPS = 96,
        TRIALS = 161
    };
    static double complex sums[TRIALS][BUOYS];
    static const double level[BUOYS];
    memset(sums, 0, sizeof sums);
    survey_scatter(2e4);
    field field = field_open(text("b.ocean { %s, min_wavelength = 3 }.height", parameters), NULL);
    for (int step = 0; step < STEPS; step++) {
        field_move(&field, step * expected / 4.5);
        assert_true(brine_sample(field.sampler, &(brine_batch){BUOYS, survey_x, level, survey_z},
                                 &(brine_result){heights}, NULL));
        for (int trial = 0; trial < TRIALS; trial++) {
            double complex wave = cexp(I * 2 * BRINE_PI * (0.6 + trial * 0.005) * step / 4.5) *
                                  pow(sin(BRINE_PI * (step + 0.5) / STEPS), 2);
            for (int buoy = 0; buoy < BUOYS; buoy++)
                sums[trial][buoy] += wave * heights[buoy];
        }
    }
    field_close(&field);
    double most = 0, period = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double power = 0;
        for (int buoy = 0; buoy < BUOYS; buoy++)
            power += pow(cabs(sums[trial][buoy]), 2);
        period = power > most ? expected / (0.6 + trial * 0.005) : period;
        most = brine_max(most, power);
    }
    print_message("%.3f s for %s\n", period, parameters);
    return period;
}

static void test_peak_period(void **state) {
    assert_near(peak_period("wind_speed = 10", 6.047), 6.047, 0.03 * 6.047);
    assert_near(peak_period("depth = 10", 6.047), 6.047, 0.03 * 6.047);
    assert_near(peak_period("wind_speed = 17, fetch = 300e3", 10.407), 10.407, 0.03 * 10.407);
    assert_near(peak_period("wave_height = 1, period = 13", 13), 13, 0.03 * 13);
    /* This peak is so broad that 8% to either side has over 90% of its power. */
    assert_near(peak_period("spectrum = 'pierson_moskowitz'", 7.30), 7.30, 0.08 * 7.30);
}

static void test_waves_travel_in_their_direction(void **state) {
    for (int direction = -150; direction < 180; direction += 100) {
        double measured = travel_direction(text("b.ocean { direction = %d }", direction), NULL);
        print_message("%.2f degrees for %d\n", measured, direction);
        assert_near(measured, direction, 1.5);
    }
    const char *script = "b.ocean { direction = 90, min_wavelength = 10 }.height";
    field later = field_open(script, &(field_options){.time = 1});
    const double speed = 9.81 * 6.047 / (2 * BRINE_PI); /* of the peak */
    survey(script, 0, heights);
    survey_read(&later, (const double[]){0, 0, speed}, others);
    assert_true(mean_product(heights, others) > 0.8 * mean_product(heights, heights));
    survey_read(&later, (const double[]){0, 0, -speed}, others);
    assert_true(mean_product(heights, others) < 0);
    field_close(&later);
}

/* The mean cosine of the waves near the peak, which is 57.1 m long. For cos^2s of half the angle it
 * is s / (s + 1), and for Donelan and Banner's it is x / sinh(x) with x = pi / (2 beta). */
static void test_spreading(void **state) {
    static const struct {
        const char *parameters;
        double cosine;
    } fans[] = {
        {"spreading = 'cosine_squared'", 8 / (3 * BRINE_PI)},
        {"spreading = 'hasselmann'", 9.3 / 10.3},
        {"spreading = 'mitsuyasu'", 9.47 / 10.47},
        {"spreading = 'donelan_banner'", 0.921},
        {"spreading = 'mitsuyasu', swell = 1", 21.5 / 22.5},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(fans); i++) {
        double agreement = 0;
        travel_direction(
            text("b.ocean { %s, min_wavelength = 52.5, max_wavelength = 57 }", fans[i].parameters),
            &agreement);
        assert_near(agreement, fans[i].cosine, 0.015);
    }
}

static void test_chop_keeps_the_mean_level_and_sharpens_crests(void **state) {
    static const struct {
        const char *parameters;
        double chop;
    } seas[] = {{"seed = 0", 1},
                {"seed = 1", 1.5},
                {"depth = 5, spectrum = 'tma'", 1},
                {"mask = 0.5", 1},
                {"wind_speed = 17, fetch = 300e3", 1}};
    static float behind[SURVEY_COUNT];
    for (size_t i = 0; i < BRINE_COUNT_OF(seas); i++) {
        const char *script = "b.ocean { %s, chop = %g }.height";
        survey_scatter(2e4);
        survey(text(script, seas[i].parameters, seas[i].chop), 0, heights);
        survey(text(script, seas[i].parameters, 0.0), 0,
               others); /* to take the survey's noise out */
        double mean = mean_product(heights, NULL) - mean_product(others, NULL);
        print_message("%.4f m for %s\n", mean, seas[i].parameters);
        assert_near(mean, 0, 0.004 * sqrt(mean_product(heights, heights)));
    }
    field field = field_open("b.ocean { min_wavelength = 15, chop = 2 }.height", NULL);
    survey_read(&field, (const double[]){0, 0, 0}, heights);
    survey_read(&field, (const double[]){1, 0, 0}, others);
    survey_read(&field, (const double[]){-1, 0, 0}, behind);
    double bends[2] = {0}; /* of troughs, and of crests */
    for (int i = 0; i < SURVEY_COUNT; i++)
        bends[heights[i] > 0] += pow(others[i] + behind[i] - 2 * heights[i], 2);
    assert_near(mean_product(heights, NULL), 0, 0.01);
    assert_true(bends[1] > 1.5 * bends[0]);
    field_close(&field);
}

static void test_detail_only_adds_waves(void **state) {
    static float rest[SURVEY_COUNT];
    survey_scatter(1e3);
    survey("b.ocean { chop = 0, min_wavelength = 0.01 }.height", 2, heights);
    survey("b.ocean { chop = 0, min_wavelength = 23 }.height", 2, others);
    survey("b.ocean { chop = 0, min_wavelength = 0.01, max_wavelength = 23 }.height", 2, rest);
    for (int i = 0; i < SURVEY_COUNT; i++)
        assert_near(heights[i], others[i] + rest[i], 1e-5);
    assert_true(mean_product(rest, rest) < 0.2 * mean_product(others, others));
    survey("b.ocean { chop = 0, min_wavelength = 23, seed = 1 }.height", 2, rest);
    assert_near(mean_product(rest, others) / mean_product(others, others), 0, 0.2);
}

static void test_a_layer_keeps_its_waves_among_others(void **state) {
    const char *script = "b.ocean { wind_speed = 0, layers = { %s b.wave_spectrum {} } }";
    assert_near(value_of(text(script, "b.wave_spectrum { period = 9, mask = 0 },"), 3, 0, 4),
                value_of(text(script, ""), 3, 0, 4), 1e-3);
}

static void test_a_filter_fades_a_narrow_band_by_its_own_wavelength(void **state) {
    field longer = field_open("b.ocean { min_wavelength = 100 }", NULL);
    field shorter = field_open("b.ocean { min_wavelength = 17, max_wavelength = 20 }", NULL);
    assert_near(field_read(&longer, 5, 0, 5, 12).value[0], field_at(&longer, 5, 0, 5), 0);
    assert_near(field_read(&shorter, 5, 0, 5, 10).value[0], 0, 0);
    field_close(&longer);
    field_close(&shorter);
}

/* A tile can only repeat at its own lattice of lags. tools/validate looks at all the others. */
static void test_no_tile_repeats_the_sea(void **state) {
    field field = field_open("b.ocean { min_wavelength = 15, chop = 0 }.height", NULL);
    survey_scatter(2e4);
    survey_read(&field, (const double[]){0, 0, 0}, heights);
    for (int t = 0; t < 2; t++) {
        const double *axis = sea_of(field.snapshot)->parts->band->tiles[t].to_texels[0];
        double period = BRINE_TILE_SIZE / (axis[0] * axis[0] + axis[1] * axis[1]);
        for (int i = 0; i <= 5; i++) {
            for (int j = i ? -5 : 1; j <= 5; j++) {
                survey_read(&field,
                            (const double[]){period * (i * axis[0] - j * axis[1]), 0,
                                             period * (i * axis[1] + j * axis[0])},
                            others);
                assert_near(mean_product(heights, others) / mean_product(heights, heights), 0, 0.3);
            }
        }
    }
    field_close(&field);
}

/* Monahan and O'Muircheartaigh's fit to photographs is 3.84e-6 U^3.41. Their data scatter by a
 * factor of 3 or more about it. */
static void test_whitecap_cover(void **state) {
    survey_scatter(2e4);
    for (int wind = 10; wind <= 20; wind += 5) {
        survey(text("b.ocean { wind_speed = %d }.whitecaps", wind), 0, heights);
        print_message("%.2f%% at %d m/s\n", 100 * mean_product(heights, NULL), wind);
        assert_near(log(mean_product(heights, NULL) / (3.84e-6 * pow(wind, 3.41))), 0, log(3));
    }
    survey("b.ocean { wind_speed = 3 }.whitecaps", 0, heights);
    assert_near(mean_product(heights, NULL), 0, 1e-6);
}

static void test_a_wide_filter_keeps_the_mean_whitecap_cover(void **state) {
    const char *script = "b.ocean { wind_speed = 14 }.whitecaps";
    survey_scatter(2e4);
    survey(script, 0, heights);
    field field = field_open(script, NULL);
    double even = field_read(&field, 0, 0, 0, 1e3).value[0];
    assert_near(log(even / mean_product(heights, NULL)), 0, log(1.5));
    field_close(&field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_significant_wave_height),
        cmocka_unit_test(test_peak_period),
        cmocka_unit_test(test_waves_travel_in_their_direction),
        cmocka_unit_test(test_spreading),
        cmocka_unit_test(test_chop_keeps_the_mean_level_and_sharpens_crests),
        cmocka_unit_test(test_detail_only_adds_waves),
        cmocka_unit_test(test_a_layer_keeps_its_waves_among_others),
        cmocka_unit_test(test_a_filter_fades_a_narrow_band_by_its_own_wavelength),
        cmocka_unit_test(test_no_tile_repeats_the_sea),
        cmocka_unit_test(test_whitecap_cover),
        cmocka_unit_test(test_a_wide_filter_keeps_the_mean_whitecap_cover),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
