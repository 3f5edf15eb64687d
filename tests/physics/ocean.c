#include "tests/support/check.h"
#include "tests/support/sea.h"

#include <complex.h>

enum {
    COUNT = 40000
};

static double x[COUNT], z[COUNT], zeros[COUNT];
static float heights[COUNT], others[COUNT];

static void scatter(double reach) {
    for (int i = 0; i < COUNT; i++) {
        x[i] = reach * next_random();
        z[i] = reach * next_random();
    }
}

static void read_heights(field *field, double shift_x, double shift_z, float *into) {
    static double moved[2][COUNT];
    for (int i = 0; i < COUNT; i++) {
        moved[0][i] = x[i] + shift_x;
        moved[1][i] = z[i] + shift_z;
    }
    assert_true(brine_sample(field->sampler, &(brine_batch){COUNT, moved[0], zeros, moved[1]},
                             &(brine_result){into}, NULL));
}

static double mean_product(const float *a, const float *b) {
    double sum = 0;
    for (int i = 0; i < COUNT; i++)
        sum += (double)a[i] * (b ? b[i] : 1);
    return sum / COUNT;
}

/* The references are integrals of the spectra, made independently. */
static void test_significant_wave_height(void **state) {
    static const struct {
        const char *parameters;
        double height;
    } seas[] = {
        {"wind_speed = 5, fetch = 10e3", 0.304},
        {"wind_speed = 10, fetch = 100e3", 2.013},
        {"wind_speed = 10, fetch = 100e3, spectrum = 'tma', depth = 10", 1.620},
        {"wind_speed = 10, fetch = 100e3, spectrum = 'tma', depth = 5", 1.249},
        {"wind_speed = 17, fetch = 300e3, spectrum = 'tma', depth = 100", 5.900},
    };
    scatter(2e4);
    for (size_t i = 0; i < BRINE_COUNT_OF(seas); i++) {
        double variance = 0;
        for (int seed = 0; seed < 4; seed++) {
            field field = field_open(
                text("b.ocean { %s, seed = %d, chop = 0 }.height", seas[i].parameters, seed), NULL);
            read_heights(&field, 0, 0, heights);
            variance += mean_product(heights, heights) / 4;
            field_close(&field);
        }
        assert_near(4 * sqrt(variance), seas[i].height, 0.03 * seas[i].height);
    }
}

static void test_chop_keeps_the_mean_level_and_sharpens_crests(void **state) {
    static float behind[COUNT];
    scatter(2e4);
    field field = field_open("b.ocean { min_wavelength = 15, chop = 2 }.height", NULL);
    read_heights(&field, 0, 0, heights);
    read_heights(&field, 1, 0, others);
    read_heights(&field, -1, 0, behind);
    double bends[2] = {0}; /* of troughs, and of crests */
    for (int i = 0; i < COUNT; i++)
        bends[heights[i] > 0] += pow(others[i] + behind[i] - 2 * heights[i], 2);
    assert_near(mean_product(heights, NULL), 0, 0.01);
    assert_true(bends[1] > 1.5 * bends[0]);
    field_close(&field);
}

/* Where the water that rests at (u, v) is: a direct sum of every mode. */
static void displace(const brine_cascade *cascade, double u, double v, double time,
                     double position[3]) {
    double moved[] = {u, 0, v};
    for (const brine_tile *tile = cascade->tiles; tile < cascade->tiles + cascade->tile_count;
         tile++) {
        double column = tile->to_texels[0][0] * u + tile->to_texels[0][1] * v;
        double row = tile->to_texels[1][0] * u + tile->to_texels[1][1] * v;
        for (const brine_mode *mode = tile->modes; mode < tile->modes + tile->mode_count; mode++) {
            double phase =
                2 * BRINE_PI * (mode->column * column + mode->row * row) / BRINE_TILE_SIZE;
            double complex wave = 2 * ((mode->forward.real + I * mode->forward.imaginary) *
                                           cexp(I * (phase - mode->frequency * time)) +
                                       (mode->backward.real - I * mode->backward.imaginary) *
                                           cexp(I * (phase + mode->frequency * time)));
            moved[1] += creal(wave);
            moved[0] -= mode->lean[0] * cimag(wave);
            moved[2] -= mode->lean[1] * cimag(wave);
        }
    }
    for (int b = 0; b < cascade->band_count; b++)
        moved[1] += cascade->bands[b].mean_drop;
    for (int c = 0; c < 3; c++)
        position[c] = moved[c];
}

static void test_the_surface_holds_the_points_of_a_direct_sum(void **state) {
    field field = field_open("b.ocean { direction = 30, depth = 40 }", &(field_options){.time = 3});
    const brine_cascade *cascade = sea_data_of(field.snapshot).cascade;
    for (int i = 0; i < 150; i++) {
        double p[3];
        displace(cascade, 1e5 + 500 * next_random(), 500 * next_random(), 3, p);
        assert_near(field_at(&field, p[0], p[1], p[2]), 0, 0.005 * 2.013);
    }
    field_close(&field);
}

static void test_waves_travel_with_the_wind(void **state) {
    const char *script = "b.ocean { direction = 90, min_wavelength = 10 }.height";
    field now = field_open(script, NULL), later = field_open(script, &(field_options){.time = 1});
    const double speed = 9.81 * 6.047 / (2 * BRINE_PI); /* of the peak */
    scatter(2e4);
    read_heights(&now, 0, 0, heights);
    read_heights(&later, 0, speed, others);
    assert_true(mean_product(heights, others) > 0.8 * mean_product(heights, heights));
    read_heights(&later, 0, -speed, others);
    assert_true(mean_product(heights, others) < 0);
    field_close(&now);
    field_close(&later);
}

static void test_no_tile_repeats_the_sea(void **state) {
    field field = field_open("b.ocean {}.height", NULL);
    const brine_cascade *cascade = sea_data_of(field.snapshot).cascade;
    scatter(2e4);
    read_heights(&field, 0, 0, heights);
    for (int i = 0; i < cascade->bands[0].tile_count; i++) {
        const double *axis = cascade->tiles[i].to_texels[0];
        double period = BRINE_TILE_SIZE / (axis[0] * axis[0] + axis[1] * axis[1]);
        read_heights(&field, period * axis[0], period * axis[1], others);
        assert_near(mean_product(heights, others) / mean_product(heights, heights), 0, 0.4);
    }
    field_close(&field);
}

static void test_a_widening_filter_fades_waves_without_a_jump(void **state) {
    field field = field_open("b.ocean {}", NULL);
    for (int point = 0; point < 10; point++) {
        double at = 100 * next_random(), last = field_at(&field, at, 0, 0);
        for (int step = 0; step < 5500; step++) {
            double next = field_read(&field, at, 0, 0, 1e-3 * pow(1.002, step)).value[0];
            assert_near(next, last, 0.01);
            last = next;
        }
        assert_near(last, 0, 0);
    }
    field_close(&field);
}

static void test_the_surface_moves_with_its_velocity(void **state) {
    const char *script =
        "local sea = b.ocean { min_wavelength = 1 } local rate = "
        "(sea:time_shift(0.005):as_scalar() - sea:time_shift(-0.005)) / 0.01 return b.vector(rate, "
        "b.dot(sea.velocity, b.gradient(sea)), 0):on_surface { sea }";
    field field = field_open(script, NULL);
    double motion = 0, mismatch = 0;
    for (int i = 0; i < 500; i++) {
        reading at = field_read(&field, 500 * next_random(), 0, 500 * next_random(), 0);
        motion += at.value[0] * at.value[0];
        mismatch += pow(at.value[0] + at.value[1], 2);
    }
    assert_near(sqrt(mismatch / motion), 0, 0.02);
    field_close(&field);
}

static void test_the_limits_of_wind_and_depth(void **state) {
    assert_near(value_of("b.ocean { wind_speed = 0 }", 3, 1.5, 4), 1.5, 0);
    assert_near(value_of("b.ocean { wind_speed = 1e-9 }", 3, 1.5, 4), 1.5, 1e-6);
    assert_near(value_of("b.ocean { wind_speed = 0 }.velocity", 3, 0, 4), 0, 0);
    assert_refused("b.ocean { depth = 1 }", NULL, "would break in a depth of 1 m");
    assert_refused("b.ocean { depth = -1 }", NULL, "'depth' must be at least");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_significant_wave_height),
        cmocka_unit_test(test_chop_keeps_the_mean_level_and_sharpens_crests),
        cmocka_unit_test(test_the_surface_holds_the_points_of_a_direct_sum),
        cmocka_unit_test(test_waves_travel_with_the_wind),
        cmocka_unit_test(test_no_tile_repeats_the_sea),
        cmocka_unit_test(test_a_widening_filter_fades_waves_without_a_jump),
        cmocka_unit_test(test_the_surface_moves_with_its_velocity),
        cmocka_unit_test(test_the_limits_of_wind_and_depth),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
