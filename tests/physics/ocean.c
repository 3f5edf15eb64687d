/* The ocean's outputs, against direct sums of its waves and against each other. */
#include "tests/support/sea.h"
#include "tests/support/survey.h"

#include "engine/graph/context.h"

#include <stdio.h>

#define HEIGHT 2.013 /* the default sea's significant height */

typedef struct motion {
    double displacement[3], velocity[3], acceleration[3];
} motion;

/* Linear theory, for the water that rests at `rest`. */
static void add_mode(motion *sum, const brine_sea *sea, const brine_tile *tile, int column, int row,
                     double share, const double rest[3]) {
    const brine_mode_row *modes = &tile->rows[row + BRINE_MODE_COLUMNS];
    double vector[2];
    brine_mode_wavevector(tile, column, row, vector);
    double k = hypot(vector[0], vector[1]), depth = brine_min(sea->water.depth, 300 / k);
    double below = brine_max(rest[1] + depth, 0);
    double sideways = cosh(k * below) / sinh(k * depth), upward = sinh(k * below) / sinh(k * depth);
    for (int way = 0; way < 2; way++) {
        double amplitude = share * modes->amplitude[way][column];
        double frequency = sqrt((9.81 + 7.2e-5 * k * k) * k * tanh(k * depth)) * (way ? -1 : 1);
        double phase = vector[0] * rest[0] + vector[1] * rest[2] - frequency * sea->time +
                       2 * BRINE_PI * modes->phase[way][column];
        double cosine = amplitude * cos(phase), sine = amplitude * sin(phase);
        for (int c = 0; c < 3; c++) {
            double lean = sideways * vector[c / 2] / k;
            double moved = c == 1 ? upward * cosine : -lean * sine;
            sum->displacement[c] += moved;
            sum->velocity[c] += frequency * (c == 1 ? upward * sine : lean * cosine);
            sum->acceleration[c] -= frequency * frequency * moved;
        }
        sum->displacement[1] +=
            pow(modes->amplitude[way][column] * upward, 2) / 4 * k / tanh(k * depth);
    }
}

static motion direct_sum(const brine_sea *sea, const double rest[3]) {
    motion sum = {{0}};
    for (const brine_part *part = sea->parts; part < sea->parts + sea->part_count; part++) {
        double angle = mixing_angle(part->band, rest[0], rest[2], NULL);
        for (int t = 0; t < 2; t++) {
            const brine_tile *tile = &part->band->tiles[t];
            for (int row = -BRINE_MODE_COLUMNS; row < BRINE_MODE_COLUMNS; row++)
                for (int column = 0; column < BRINE_MODE_COLUMNS; column++)
                    if (tile->rows[row + BRINE_MODE_COLUMNS].lean[column] > 0)
                        add_mode(&sum, sea, tile, column, row, t ? sin(angle) : cos(angle), rest);
        }
    }
    return sum;
}

static void test_the_surface_holds_the_points_of_a_direct_sum(void **state) {
    field field = field_open("b.ocean { direction = 30, depth = 40 }", &(field_options){.time = 3});
    double worst = 0;
    for (int i = 0; i < 100; i++) {
        double rest[] = {1e5 + 2e3 * next_random(), 0, 2e3 * next_random()};
        motion sum = direct_sum(sea_of(field.snapshot), rest);
        const double *moved = sum.displacement;
        worst =
            fmax(worst, fabs(field_at(&field, rest[0] + moved[0], moved[1], rest[2] + moved[2])));
    }
    print_message("%.2f mm at worst\n", 1e3 * worst);
    assert_near(worst, 0, 0.005 * HEIGHT);
    field_close(&field);
}

/* The RMS errors of the three outputs, over their RMS values at this level. */
static void compare_flow(const char *parameters, double level, double errors[3]) {
    const char *script = "local sea = b.ocean { %s, min_wavelength = 1 } return { d = "
                         "sea.displacement, v = sea.velocity, a = sea.acceleration }";
    field field =
        field_open(text(script, parameters), &(field_options){{"d", "v", "a"}, .time = 7});
    double sizes[3] = {0};
    errors[0] = errors[1] = errors[2] = 0;
    for (int i = 0; i < 40; i++) {
        double rest[] = {2e3 * next_random(), level, 2e3 * next_random()}, place[3];
        motion sum = direct_sum(sea_of(field.snapshot), rest);
        const double *expected[] = {sum.displacement, sum.velocity, sum.acceleration};
        float got[3][3];
        for (int c = 0; c < 3; c++)
            place[c] = rest[c] + sum.displacement[c];
        assert_true(brine_sample_one(field.sampler, rest, 0, (brine_result[3]){{got[0]}}, NULL));
        assert_true(brine_sample_one(field.sampler, place, 0,
                                     (brine_result[]){{0}, {got[1]}, {got[2]}}, NULL));
        for (int k = 0; k < 9; k++) {
            errors[k / 3] += pow(got[k / 3][k % 3] - expected[k / 3][k % 3], 2);
            sizes[k / 3] += pow(expected[k / 3][k % 3], 2);
        }
    }
    for (int output = 0; output < 3; output++)
        errors[output] = sqrt(errors[output] / sizes[output]);
    print_message("%.2f%% %.2f%% %.2f%% at %g m for %s\n", 100 * errors[0], 100 * errors[1],
                  100 * errors[2], level, parameters);
    field_close(&field);
}

static void test_the_flow_at_depth_is_that_of_a_direct_sum(void **state) {
    static const struct {
        const char *parameters;
        double level;
    } cases[] = {{"seed = 0", 0},   {"seed = 0", -0.3},  {"seed = 0", -2},
                 {"seed = 0", -10}, {"depth = 8", -0.5}, {"depth = 8", -8}};
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        double errors[3];
        compare_flow(cases[i].parameters, cases[i].level, errors);
        assert_near(errors[0], 0, 0.01);
        assert_near(errors[1], 0, 0.03);
        assert_near(errors[2], 0, 0.05);
    }
}

static void test_the_flow_is_held_above_the_surface_and_below_the_bed(void **state) {
    field field = field_open("b.ocean { depth = 8 }.velocity", NULL);
    for (int i = 0; i < 50; i++) {
        double x = 500 * next_random();
        reading above = field_read(&field, x, 4, 0, 0), sky = field_read(&field, x, 1e4, 0, 0);
        reading bed = field_read(&field, x, -8, 0, 0), under = field_read(&field, x, -100, 0, 0);
        assert_near(bed.value[1], 0, 1e-4);
        for (int c = 0; c < 3; c++) {
            assert_near(above.value[c], sky.value[c], 0);
            assert_near(bed.value[c], under.value[c], 1e-4);
        }
    }
    field_close(&field);
}

/* The worst distance of a displaced point from the surface. */
static double worst_vertex(const char *parameters) {
    static float misses[3 * SURVEY_COUNT];
    survey_scatter(60);
    survey(
        text("local sea = b.ocean { %s } local d = sea.displacement return b.vector(sea:warp { d "
             "}, 0, 0)",
             parameters),
        5, misses);
    double worst = 0;
    for (size_t i = 0; i < SURVEY_COUNT; i++)
        worst = fmax(worst, fabsf(misses[3 * i]));
    print_message("%.2f mm at worst for %s\n", 1e3 * worst, parameters);
    return worst;
}

static void test_displaced_points_lie_on_the_surface(void **state) {
    assert_near(worst_vertex("seed = 0"), 0, 1e-3 + 1e-3 * HEIGHT);
    assert_near(worst_vertex("wind_speed = 5, fetch = 10e3"), 0, 1e-3 + 1e-3 * 0.304);
    assert_near(worst_vertex("wind_speed = 17, fetch = 300e3"), 0, 1e-3 + 1e-3 * 5.939);
    assert_near(worst_vertex("chop = 2, min_wavelength = 12"), 0, 1e-3 + 1e-3 * HEIGHT);
    assert_near(worst_vertex("mask = 1 - b.sphere { radius = 40 }:mask { feather = 25 }"), 0,
                1e-3 + 1e-3 * HEIGHT);
    assert_near(worst_vertex("layers = { b.stokes_wave { height = 2, wavelength = 70 }, "
                             "b.wave_spectrum { wave_height = 1, period = 12 } }"),
                0, 1e-3 + 1e-3 * HEIGHT);
}

static void test_steep_regular_waves_hold_their_points(void **state) {
    static const char *const waves[] = {
        "layers = b.gerstner_wave { height = 4.4, wavelength = 20 }",
        "layers = b.gerstner_wave { height = 6, wavelength = 20, direction = 30 }",
        "layers = b.gerstner_wave { height = 5.5, wavelength = 20, group_length = 90, crest_length "
        "= 70 }",
        "chop = 2, layers = b.stokes_wave { height = 2.5, wavelength = 20 }"};
    for (size_t i = 0; i < BRINE_COUNT_OF(waves); i++)
        assert_near(worst_vertex(text("wind_speed = 0, %s", waves[i])), 0, 3e-3);
}

/* A crest passed here 1 / c seconds earlier for each metre behind it, and foam only fades. Streaks
 * would hide the ribs. */
static void test_a_trail_of_foam_has_no_ribs(void **state) {
    field field = field_open(
        "b.ocean { wind_speed = 0, chop = 0, whitecap_life = 30, legacy = true, layers = "
        "b.gerstner_wave { height = 3, wavelength = 20 } }.whitecaps",
        NULL);
    for (int step = 0; step < 140; step++) {
        double behind = 3 + 0.1 * step, age = (behind - 1.8) / sqrt(9.81 * 20 / (2 * BRINE_PI));
        assert_near(field_at(&field, -behind, 0, 0), pow(1 - age / 30, 2), 0.005);
    }
    field_close(&field);
}

static void test_a_transform_carries_the_displacement(void **state) {
    reading own = read_once("b.ocean {}.displacement", NULL, 3, 0, 0);
    reading moved =
        read_once("b.ocean {}:transform { rotate = { 0, 90, 0 }, translate = { 0, 2, 0 } "
                  "}:channel 'displacement'",
                  NULL, 0, 2, -3);
    assert_near(moved.value[1], own.value[1], 1e-5);
    assert_near(moved.value[2], -own.value[0], 1e-5);
}

static void test_folded_crests_stay_finite(void **state) {
    static float heights[SURVEY_COUNT], jacobians[SURVEY_COUNT];
    int folded = 0;
    survey_scatter(100);
    survey("b.ocean { chop = 4 }.height", 0, heights);
    survey("b.ocean { chop = 4 }.jacobian", 0, jacobians);
    for (int i = 0; i < SURVEY_COUNT; i++) {
        assert_near(heights[i], 0, 2 * HEIGHT);
        assert_true(isfinite(jacobians[i]));
        folded += jacobians[i] < 0;
    }
    assert_true(folded > 0);
}

static void test_the_jacobian_is_the_stretch_of_the_displacement(void **state) {
    field field = field_open(
        "local sea = b.ocean { min_wavelength = 0.5 } local d = sea.displacement local x, z = "
        "b.gradient(d.x), b.gradient(d.z) return (1 + x.x) * (1 + z.z) - x.z * z.x - "
        "sea.jacobian:warp { d }",
        NULL);
    for (int i = 0; i < 300; i++)
        assert_near(field_at(&field, 500 * next_random(), 1, 500 * next_random()), 0, 5e-3);
    field_close(&field);
}

static double kinematic_mismatch(const char *parameters) {
    static float rates[3 * SURVEY_COUNT];
    survey_scatter(500);
    survey(text("local sea = b.ocean { %s } local rate = (sea:time_shift(0.002):as_scalar() - "
                "sea:time_shift(-0.002)) / 0.004 return b.vector(rate, b.dot(sea.velocity, "
                "b.gradient(sea)), 0):transform { translate = { 0, -20, 0 } }",
                parameters),
           1, rates);
    double motion = 0, mismatch = 0;
    for (size_t i = 0; i < SURVEY_COUNT; i++) {
        motion += pow(rates[3 * i], 2);
        mismatch += pow(rates[3 * i] + rates[3 * i + 1], 2);
    }
    print_message("%.2f%% for %s\n", 100 * sqrt(mismatch / motion), parameters);
    return sqrt(mismatch / motion);
}

static void test_the_surface_moves_with_its_velocity(void **state) {
    assert_near(kinematic_mismatch("seed = 0"), 0, 0.02);
    assert_near(kinematic_mismatch("depth = 6, spectrum = 'tma'"), 0, 0.02);
    assert_near(kinematic_mismatch("current = { 1, 0, -0.5 }, loop = 20"), 0, 0.02);
    assert_near(kinematic_mismatch("layers = b.gerstner_wave { height = 3, wavelength = 60, "
                                   "group_length = 400, crest_length = 500 }"),
                0, 0.02);
}

static void test_a_current_carries_the_waves(void **state) {
    static float still[SURVEY_COUNT], carried[SURVEY_COUNT];
    survey_scatter(2e4);
    survey("b.ocean { min_wavelength = 10 }.height", 4, still);
    field field = field_open("b.ocean { min_wavelength = 10, current = { -1, 0, 2 } }.height",
                             &(field_options){.time = 4});
    survey_read(&field, (const double[]){-4, 0, 8}, carried);
    assert_near(mean_product(still, carried) / mean_product(still, still), 1, 0.005);
    field_close(&field);
    reading deep = read_once("b.ocean { current = { -1, 0, 2 } }.velocity", NULL, 0, -1e4, 0);
    assert_near(deep.value[0], -1, 0);
    assert_near(deep.value[2], 2, 0);
}

static void test_a_loop_is_exact_and_has_no_seam(void **state) {
    static const char *const outputs[] = {"height", "velocity.y", "whitecaps"};
    static float first[SURVEY_COUNT], other[SURVEY_COUNT];
    survey_scatter(300);
    for (size_t k = 0; k < BRINE_COUNT_OF(outputs); k++) {
        char script[256];
        snprintf(
            script, sizeof script,
            "b.ocean { loop = 12.5, wind_speed = 14, current = { 1, 0, 0 }, min_wavelength = 1, "
            "layers = b.stokes_wave { height = 1, period = 7 } }.%s",
            outputs[k]);
        survey(script, 1.25, first);
        survey(script, 1.25 + 8000 * 12.5, other);
        assert_memory_equal(first, other, sizeof first);
        survey(script, 12.5 - 1e-5, first);
        survey(script, 0, other);
        for (int i = 0; i < SURVEY_COUNT; i++)
            assert_near(first[i], other[i], 1e-3);
    }
}

static void test_a_mask_makes_a_calm_patch(void **state) {
    const char *calm = "b.ocean { mask = 1 - b.sphere { radius = 30 }:mask { feather = 10 } }";
    assert_near(value_of(calm, 5, 100, 5), 100, 0);
    assert_near(value_of(text("%s.velocity", calm), 5, -1, 5), 0, 0);
    assert_near(value_of(calm, 40, 1, 5), value_of("b.ocean {}", 40, 1, 5), 0);
}

static void test_a_widening_filter_fades_waves_without_a_jump(void **state) {
    field field =
        field_open("b.ocean { layers = b.gerstner_wave { height = 0.5, period = 3 } }", NULL);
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

/* A second difference over 1 mm is about 1e-6 times the bend, which is 6 per metre RMS; over 1 ms
 * it is 1e-6 times the acceleration at a fixed place, which is of the order of 100 m/s^2. Single
 * precision would give steps of 8 mm and 8 ms here. */
static void test_small_steps_are_smooth_far_away_and_late(void **state) {
    enum {
        PLACES = 200,
        STEPS = 150
    };
    static double last[PLACES][2];
    field field = field_open("b.ocean {}.height", NULL);
    double worst[2] = {0};
    for (int step = 0; step < STEPS; step++) {
        field_move(&field, 1e5 + step * 1e-3);
        for (int i = 0; i < PLACES; i++) {
            double x = 1e5 + 3.7 * i + step * 1e-3, here = field_at(&field, 1e5 + 3.7 * i, 0, -1e5);
            double bend = field_at(&field, x - 1e-3, 0, 1e5) - 2 * field_at(&field, x, 0, 1e5) +
                          field_at(&field, x + 1e-3, 0, 1e5);
            worst[0] = fmax(worst[0], fabs(bend));
            if (step >= 2)
                worst[1] = fmax(worst[1], fabs(here - 2 * last[i][0] + last[i][1]));
            last[i][1] = last[i][0];
            last[i][0] = here;
        }
    }
    print_message("%.3f mm over 1 mm, and %.3f mm over 1 ms\n", 1e3 * worst[0], 1e3 * worst[1]);
    assert_near(worst[0], 0, 3e-4);
    assert_near(worst[1], 0, 5e-4);
    field_close(&field);
}

/* Foam is followed at the place where its water rests. */
static void test_whitecaps_linger_and_never_pop(void **state) {
    static float first[SURVEY_COUNT], last[SURVEY_COUNT], next[SURVEY_COUNT];
    const char *script = "local sea = b.ocean { wind_speed = 15, min_wavelength = 2 } return "
                         "sea.whitecaps:warp { sea.displacement }";
    survey_scatter(500);
    survey(script, 0, first);
    survey(script, 2, next);
    double fresh = 0, lingering = 0; /* which is thin between its streaks */
    for (int i = 0; i < SURVEY_COUNT; i++) {
        fresh += first[i] > 0.95;
        lingering += first[i] > 0.95 ? next[i] : 0;
    }
    assert_true(lingering > 0.35 * fresh);
    assert_true(mean_product(first, NULL) > 0.01);
    survey(script, 9, next);
    assert_true(mean_product(first, next) < 0.3 * mean_product(first, first));
    const double moment = 8.0 / 26; /* when the history moves on */
    survey(script, moment - 1e-4, last);
    survey(script, moment + 1e-4, next);
    for (int i = 0; i < SURVEY_COUNT; i++)
        assert_near(next[i], last[i], 0.01);
}

static void test_a_default_ocean_is_small(void **state) {
    field field =
        field_open("local sea = b.ocean {} return { surface = sea, v = sea.velocity, foam "
                   "= sea.whitecaps }",
                   &(field_options){{"surface", "v", "foam"}});
    assert_true(brine_cache_measure(field.context->cache).bytes < 100e6);
    field_close(&field);
}

static void test_limits_and_mistakes(void **state) {
    static const char *const cases[][2] = {
        {"depth = 1", "would break in a depth of 1 m"},
        {"depth = -1", "'depth' must be at least"},
        {"wave_height = 10, period = 3", "break above 2 m"},
        {"loop = 2", "shorter than the waves' period"},
        {"current = 1", "must be level"},
        {"min_wavelength = 5, max_wavelength = 4", "'max_wavelength' must be above"},
        {"layers = { b.sphere {} }", "'layers' must be a layer of waves"},
        {"layers = { 1 }", "'layers' must be a layer of waves"},
        {"spectrum = b.sphere {}", "'spectrum' must be a layer of waves"},
        {"spectrum = 3", "'spectrum' must be a name"},
        {"spectrum = b.stokes_wave { height = 1, period = 5 }", "put it in 'layers'"},
        {"spectrum = b.wave_spectrum {}, fetch = 5", "'fetch' does nothing"},
        {"b.wave_spectrum {}", "need their names"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("b.ocean { %s }", cases[i][0]), NULL, cases[i][1]);
    assert_refused("local sea = b.ocean { depth = 1 }\nreturn sea.whitecaps", NULL, ":1: ocean: ");
    assert_refused("b.wave_spectrum {}", NULL, "give it to b.ocean");
    assert_near(value_of("b.ocean { wind_speed = 0, layers = {} }", 3, 1.5, 4), 1.5, 0);
    assert_near(value_of("b.ocean { wave_height = 0 }", 3, 1.5, 4), 1.5, 0);
    assert_near(value_of("b.ocean { wave_height = 0, period = 5 }", 3, 1.5, 4), 1.5, 0);
    assert_near(value_of("b.ocean { wind_speed = 1e-9 }", 3, 1.5, 4), 1.5, 1e-6);
    assert_near(value_of("b.ocean { wind_speed = 0 }.velocity", 3, 0, 4), 0, 0);
    assert_near(value_of("b.ocean { wind_speed = 0 }.jacobian", 3, 0, 4), 1, 0);
    assert_near(value_of("b.ocean { wind_speed = 0 }.whitecaps", 3, 0, 4), 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_surface_holds_the_points_of_a_direct_sum),
        cmocka_unit_test(test_the_flow_at_depth_is_that_of_a_direct_sum),
        cmocka_unit_test(test_the_flow_is_held_above_the_surface_and_below_the_bed),
        cmocka_unit_test(test_displaced_points_lie_on_the_surface),
        cmocka_unit_test(test_steep_regular_waves_hold_their_points),
        cmocka_unit_test(test_a_trail_of_foam_has_no_ribs),
        cmocka_unit_test(test_a_transform_carries_the_displacement),
        cmocka_unit_test(test_folded_crests_stay_finite),
        cmocka_unit_test(test_the_jacobian_is_the_stretch_of_the_displacement),
        cmocka_unit_test(test_the_surface_moves_with_its_velocity),
        cmocka_unit_test(test_a_current_carries_the_waves),
        cmocka_unit_test(test_a_loop_is_exact_and_has_no_seam),
        cmocka_unit_test(test_a_mask_makes_a_calm_patch),
        cmocka_unit_test(test_a_widening_filter_fades_waves_without_a_jump),
        cmocka_unit_test(test_small_steps_are_smooth_far_away_and_late),
        cmocka_unit_test(test_whitecaps_linger_and_never_pop),
        cmocka_unit_test(test_a_default_ocean_is_small),
        cmocka_unit_test(test_limits_and_mistakes),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
