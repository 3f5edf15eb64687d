/* Gerstner's and Stokes's waves, against their theories. */
#include "tests/support/check.h"

#include <stdio.h>

typedef struct water {
    float height, velocity[3], acceleration[3], jacobian, slope[3];
} water;

static field open_wave(const char *wave, const char *parameters, double time) {
    return field_open(text("local sea = b.ocean { wind_speed = 0, layers = b.%s, %s } return { h = "
                           "sea.height, v = sea.velocity, a = sea.acceleration, j = sea.jacobian }",
                           wave, parameters),
                      &(field_options){{"h", "v", "a", "j"}, time, .gradient = true});
}

static water water_at(field *field, double x, double y, double z) {
    water at;
    brine_result results[] = {
        {&at.height, at.slope}, {at.velocity}, {at.acceleration}, {&at.jacobian}};
    assert_true(brine_sample_one(field->sampler, (const double[]){x, y, z}, 0, results, NULL));
    return at;
}

/* In deep water Gerstner's circles solve the full equations. His mean level is k a^2 / 2 below the
 * circles' centres. */
static void test_gerstner_water_goes_round_in_circles(void **state) {
    const double a = 1, k = 2 * BRINE_PI / 30, frequency = sqrt(9.81 * k), time = 1e5;
    field field =
        open_wave("gerstner_wave { height = 2, wavelength = 30, direction = 90, center = { "
                  "0, 0, 4 } }",
                  "dispersion = 'deep'", time);
    for (int i = 0; i < 200; i++) {
        double rest = 1e5 + 100 * next_random(), level = i % 2 ? -10 * fabs(next_random()) : 0;
        double radius = a * exp(k * level), phase = k * (rest - 4) - frequency * time;
        double y = level + radius * cos(phase) + k * radius * radius / 2;
        double speed = radius * frequency, tolerance = (level < 0 ? 0.02 : 1e-3) * speed;
        water at = water_at(&field, 7, y, rest - radius * sin(phase));
        assert_near(at.velocity[2], speed * cos(phase), tolerance);
        assert_near(at.velocity[1], speed * sin(phase), tolerance);
        assert_near(at.acceleration[1], -speed * frequency * cos(phase), tolerance * frequency);
        if (level == 0) {
            assert_near(at.height, y, 2e-4);
            assert_near(at.jacobian, 1 - k * a * cos(phase), 1e-4);
        }
    }
    field_close(&field);
}

/* From the speed of the surface where it crosses its mean level, which is a times the frequency. */
static double period_of(const char *wave, const char *parameters, double wavelength) {
    field field = open_wave(wave, parameters, 0);
    double rise = water_at(&field, wavelength / 4, 1, 0).velocity[1];
    double amplitude = water_at(&field, 0, 0, 0).height;
    assert_near(water_at(&field, 10.25 * wavelength, 0, 0).height, 0, 0.01 * amplitude);
    field_close(&field);
    return 2 * BRINE_PI * amplitude / rise;
}

static void test_dispersion(void **state) {
    const char *ten_seconds = "gerstner_wave { height = 1e-3, period = 10 }";
    assert_near(period_of(ten_seconds, "chop = 0", 156.13), 10, 1e-3);
    assert_near(period_of(ten_seconds, "chop = 0, depth = 10", 92.37), 10, 1e-3);
    assert_near(period_of(ten_seconds, "chop = 0, depth = 10, dispersion = 'deep'", 156.13), 10,
                1e-3);
    /* The slowest ripple is 17.0 mm long, and does 0.2305 m/s: sqrt(2) times gravity's share. */
    const char *ripple = "gerstner_wave { height = 1e-5, wavelength = 0.017 }";
    assert_near(0.017 / period_of(ripple, "chop = 0", 0.017), 0.2305, 2e-4);
    assert_near(0.017 / period_of(ripple, "chop = 0, dispersion = 'finite_depth'", 0.017),
                0.2305 / sqrt(2), 2e-4);
}

/* On a steady wave's surface no water crosses, and Bernoulli's sum is the same throughout. Returns
 * the larger failure of the two, relative to the wave's own size. */
static double stokes_residual(double height, const char *parameters) {
    const double length = 40, step = 0.01;
    char wave[128];
    snprintf(wave, sizeof wave, "stokes_wave { height = %g, wavelength = %g }", height, length);
    field now = open_wave(wave, parameters, 0), later = open_wave(wave, parameters, step);
    water middle = water_at(&now, length / 4, 9, 0);
    double speed = 0, least = INFINITY, most = -INFINITY, leak = 0, mean = 0;
    for (int i = 0; i < 20; i++)
        speed -= (water_at(&later, length / 4 + speed * step, 9, 0).height - middle.height) / step /
                 middle.slope[0];
    for (int i = 0; i < 64; i++) {
        water at = water_at(&now, length * i / 64, 9, 0);
        double u = at.velocity[0] - speed, v = at.velocity[1];
        double head = (u * u + v * v) / (2 * 9.81) + at.height;
        least = fmin(least, head);
        most = fmax(most, head);
        leak = fmax(leak, fabs(v - u * at.slope[0]) / (speed * BRINE_PI * height / length));
        mean += at.height / 64;
        /* The pressure is constant along the surface, so the water feels no push along it. */
        assert_near(at.acceleration[0] + (at.acceleration[1] + 9.81) * at.slope[0], 0,
                    0.03 * height * height);
    }
    assert_near(water_at(&now, 0, 0, 0).height - water_at(&now, length / 2, 0, 0).height, height,
                1e-4);
    assert_near(mean, 0, 1e-4);
    field_close(&now);
    field_close(&later);
    print_message("%.1e and %.1e for %g m, %s\n", leak, (most - least) / height, height,
                  parameters);
    return fmax(leak, (most - least) / height);
}

/* A theory of the fifth order fails by some multiple of the steepness to the fifth power, relative
 * to the wave; a wrong coefficient would leave a lower power. */
static void test_stokes_waves_meet_the_surface_conditions(void **state) {
    static const char *const waters[] = {"chop = 0", "chop = 0, depth = 12", "chop = 0, depth = 7"};
    for (size_t i = 0; i < BRINE_COUNT_OF(waters); i++) {
        double steep = stokes_residual(3, waters[i]), low = stokes_residual(1.5, waters[i]);
        assert_near(steep, 0, i < 2 ? 0.02 : 0.1);
        assert_true(low < steep / 20);
    }
    assert_near(stokes_residual(2, "chop = 1"), 0, 0.01);
}

/* In deep water c^2 = (g / k) (1 + e^2 + e^4 / 2 + ...), with e = k H / 2 = 0.2 here. */
static void test_a_stokes_wave_of_a_period_has_its_length(void **state) {
    const double k = 0.1, period = 2 * BRINE_PI / sqrt(9.81 * k * (1 + 0.04 + 0.0016 * 0.5));
    char wave[128];
    snprintf(wave, sizeof wave, "stokes_wave { height = 4, period = %.9f }", period);
    field now = open_wave(wave, "chop = 1", 0), later = open_wave(wave, "chop = 1", 5 * period);
    double side = water_at(&now, 15, 0, 0).height;
    assert_near(water_at(&now, 15 + 5 * 2 * BRINE_PI / k, 0, 0).height, side, 5e-3);
    assert_near(water_at(&later, 15, 0, 0).height, side, 1e-4);
    field_close(&now);
    field_close(&later);
}

/* In deep water a group goes at half the speed of its crests, so after two periods it looks the
 * same one wavelength on. */
static void test_a_group_has_ends_and_travels(void **state) {
    const char *wave =
        "gerstner_wave { height = 1, period = 10, group_length = 500, crest_length = 80 }";
    field now = open_wave(wave, "chop = 0", 0), later = open_wave(wave, "chop = 0", 20);
    assert_near(water_at(&now, 0, 0, 0).height, 0.5, 1e-6);
    assert_near(water_at(&now, 0, 0, 20).height, 0.25, 1e-6);
    assert_near(water_at(&now, 0, 0, 41).height, 0, 1e-7);
    assert_near(water_at(&now, 2 * 156.13, 0, 0).height, 0, 1e-7);
    for (int x = -250; x <= 250; x += 10)
        assert_near(water_at(&later, x + 156.13, 0, 5).height, water_at(&now, x, 0, 5).height,
                    1e-4);
    field_close(&now);
    field_close(&later);
}

static void test_a_wave_adds_to_the_sea(void **state) {
    double sum =
        value_of("b.ocean { chop = 0, layers = b.gerstner_wave { height = 3, wavelength = 8 "
                 "* math.pi } }.height",
                 2, 0, 9);
    assert_near(sum - value_of("b.ocean { chop = 0 }.height", 2, 0, 9), 1.5 * cos(0.5), 1e-5);
}

static void test_impossible_waves_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"layers = b.gerstner_wave { height = 1 }", "give either 'wavelength' or 'period'"},
        {"layers = b.gerstner_wave { height = 4, wavelength = 10 }", "folds over above 3.18 m"},
        {"layers = b.stokes_wave { height = 2, wavelength = 10 }", "breaks above 1.42 m"},
        {"layers = b.stokes_wave { height = 50, period = 3 }", "breaks above"},
        {"depth = 3, layers = b.stokes_wave { height = 1, period = 12 }", "beyond Stokes's theory"},
        {"loop = 20, layers = b.stokes_wave { height = 1, period = 5, group_length = 90 }", "loop"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("b.ocean { wind_speed = 0, %s }", cases[i][0]), NULL, cases[i][1]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_gerstner_water_goes_round_in_circles),
        cmocka_unit_test(test_dispersion),
        cmocka_unit_test(test_stokes_waves_meet_the_surface_conditions),
        cmocka_unit_test(test_a_stokes_wave_of_a_period_has_its_length),
        cmocka_unit_test(test_a_group_has_ends_and_travels),
        cmocka_unit_test(test_a_wave_adds_to_the_sea),
        cmocka_unit_test(test_impossible_waves_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
