/* Fields from particles. */
#include "tests/support/geometry.h"

#include "engine/base/affine.h"
#include "nodes/points/moments.h"

#include <stdio.h>

#define ONE "b.points { positions = { { 0.013, 0.007, 0.021 } } }"
#define JITTERED_BALL "b.scatter { b.sphere {}, spacing = 0.1, jitter = 0.5 }"

static const field_options extended = {.true_distance = true};

static void test_spheres_are_the_least_distance(void **state) {
    const char *script = "b.points { positions = { { 0, 0, 0 }, { 0.5, 0, 0 } } }:surface_points { "
                         "radius = %s, voxel = 0.05 }";
    assert_near(value_of(text(script, "0.3"), -0.4, 0, 0), 0.1, 1e-6);
    assert_near(value_of(text(script, "0.3"), 0.25, 0.25, 0), sqrt(0.125) - 0.3, 1e-6);
    assert_near(value_of(text(script, "0.3 + b.position().x / 5"), 0.5, 0, 0.5), 0.1, 1e-6);
    assert_near(read_once(text(script, "0.3"), &extended, 0, 1.3, 0).value[0], 1, 0.1);
}

/* The least of the spheres' distances would be under one radius. */
static void test_the_inside_of_many_spheres_is_deep(void **state) {
    assert_near(
        read_once("b.scatter { b.box { size = 2 }, jitter = 0 }:surface_points { radius = 0.1 }",
                  &extended, 0.55, 0, 0)
            .value[0],
        -0.48, 0.06);
}

/* How far the surface is from a point inside it, along an axis. */
static double reach_along(field *field, const double from[3], int axis) {
    brine_ray ray = {{from[0], from[1], from[2]}, .reach = 10};
    double distance = 0;
    ray.direction[axis] = 1;
    assert_true(field_at(field, from[0], from[1], from[2]) < 0);
    assert_true(brine_raycast(field->sampler, 0, &ray, 1, &distance, NULL));
    return distance;
}

/* The mean of that over points in a square or along a line, and its standard deviation. */
static double mean_reach(const char *script, const double half[3], int axis, double *deviation) {
    field field = field_open(script, &extended);
    double sum = 0, squares = 0;
    for (int i = 0; i < 400; i++) {
        double reach =
            reach_along(&field,
                        (const double[]){half[0] * next_random(), half[1] * next_random(),
                                         half[2] * next_random()},
                        axis);
        sum += reach / 400;
        squares += reach * reach / 400;
    }
    field_close(&field);
    *deviation = sqrt(fmax(squares - sum * sum, 0));
    return sum;
}

/* The particles are 0.1 m apart, with a radius of 0.06 m. */
static void test_a_line_a_sheet_and_a_block(void **state) {
    const char *script = "b.scatter { b.box { size = { 2, %g, %g }, center = { 0, 0.05, 0.05 } }, "
                         "jitter = 0 }:transform { translate = { 0, -0.05, -0.05 } }"
                         ":surface_points { radius = 0.06, voxel = 0.02, method = 'anisotropic' }";
    double ripple = 0;
    for (int axis = 1; axis < 3; axis++) {
        assert_near(mean_reach(text(script, 0.1, 0.1), (const double[]){0.6, 0, 0}, axis, &ripple),
                    0.06, 0.003);
        assert_near(ripple, 0, 0.0015);
    }
    assert_near(mean_reach(text(script, 0.1, 2.1), (const double[]){0.6, 0, 0.6}, 1, &ripple), 0.06,
                0.005);
    assert_near(ripple, 0, 0.002);
    assert_near(mean_reach(text(script, 1.1, 2.1), (const double[]){0.6, 0, 0.6}, 1, &ripple), 0.55,
                0.03);
    assert_near(ripple, 0, 0.003);
}

static void test_a_jittered_ball_keeps_its_volume(void **state) {
    static const char *const radii[] = {"nil", "0.05", "0.1"};
    for (size_t i = 0; i < BRINE_COUNT_OF(radii); i++) {
        double volume = volume_of(
            text(JITTERED_BALL ":surface_points { method = 'anisotropic', radius = %s }", radii[i]),
            0.04);
        print_message("%.1f%% with a radius of %s\n", 100 * volume / (4 * BRINE_PI / 3), radii[i]);
        assert_near(volume / (4 * BRINE_PI / 3), 1, 0.05);
    }
    /* The paper's formula, taken literally, encloses 79% to 86%. */
    assert_near(volume_of(JITTERED_BALL ":surface_points { method = 'anisotropic', radius = 0.02, "
                                        "search = 0.35, scale = 1, voxel = 0.03 }",
                          0.03) /
                    (4 * BRINE_PI / 3),
                0.825, 0.045);
}

static void test_a_jittered_slab_is_smoother_than_spheres(void **state) {
    const char *script = "b.scatter { b.box { size = { 4, 1, 4 } }, jitter = 0.5 }:surface_points "
                         "{ radius = 0.1, voxel = 0.05, method = '%s', aeration = %g }";
    double spheres = 0, ellipsoids = 0, aerated = 0;
    const double half[] = {1.2, 0, 1.2};
    mean_reach(text(script, "spheres", 0.0), half, 1, &spheres);
    double height = mean_reach(text(script, "anisotropic", 0.0), half, 1, &ellipsoids);
    assert_true(mean_reach(text(script, "anisotropic", 0.7), half, 1, &aerated) < height - 0.04);
    print_message("%.1f mm RMS for spheres, %.1f for ellipsoids, %.1f if aerated\n", 1e3 * spheres,
                  1e3 * ellipsoids, 1e3 * aerated);
    assert_true(2 * ellipsoids < spheres);
    assert_true(aerated > ellipsoids);
}

typedef struct crowd {
    const brine_geometry *points;
    const brine_neighbours *index;
    double *worst; /* errors of the mean and of the deviations, in searches */
} crowd;

static void compare_moments(const void *user, const float *const sums[BRINE_MOMENTS], size_t first,
                            size_t count) {
    const crowd *crowd = user;
    double *const *p = crowd->points->position;
    for (size_t lane = 0; lane < count; lane++) {
        size_t own = crowd->index->order[first + lane];
        double weight = 0, mean[3] = {0}, square[3] = {0};
        for (size_t i = 0; i < crowd->points->point_count; i++) {
            double away[] = {p[0][i] - p[0][own], p[1][i] - p[1][own], p[2][i] - p[2][own]};
            double distance = brine_length(away),
                   share = brine_max(1 - distance * distance * distance, 0);
            weight += share;
            for (int c = 0; c < 3; c++) {
                mean[c] += share * away[c];
                square[c] += share * away[c] * away[c];
            }
        }
        for (int c = 0; c < 3; c++) {
            double middle = sums[1 + c][lane] / sums[0][lane];
            double variance = sums[4 + c][lane] / sums[0][lane] - middle * middle;
            double deviation = sqrt(fabs(square[c] / weight - pow(mean[c] / weight, 2)));
            crowd->worst[0] = fmax(crowd->worst[0], fabs(middle - mean[c] / weight));
            crowd->worst[1] = fmax(crowd->worst[1], fabs(sqrt(fabs(variance)) - deviation));
        }
    }
}

/* Among 200 neighbours, chance alone moves their mean by 2.7% of the search. */
static void test_interpolated_moments_are_those_of_the_neighbours(void **state) {
    static const char *const scripts[] = {
        "b.scatter { b.sphere { radius = 2 }, spacing = 0.16, jitter = 1 }",
        "b.scatter { b.sphere { radius = 2 }, spacing = 0.25, jitter = 1 }",
        "b.scatter { b.box { size = { 4, 0.06, 4 } }, spacing = 0.06 }",
        "b.merge { b.scatter { b.box {}, spacing = 0.06 }, b.scatter { b.box { size = 5 }, spacing "
        "= 0.4, jitter = 1 } }"};
    for (size_t i = 0; i < BRINE_COUNT_OF(scripts); i++) {
        field field = field_open(scripts[i], &(field_options){.threads = 1});
        const brine_geometry *points = brine_snapshot_geometry(field.snapshot, 0, NULL);
        brine_neighbours index;
        double worst[2] = {0};
        assert_true(
            brine_neighbours_build(&index, field.context, points, BRINE_CELL_OVER_SEARCH, NULL) &&
            brine_measure_moments(field.context, &index, 1, compare_moments,
                                  &(crowd){points, &index, worst}, NULL));
        print_message("off by at most %.2f%% and %.2f%%\n", 100 * worst[0], 100 * worst[1]);
        assert_near(fmax(worst[0], worst[1]), 0, 0.027);
        brine_neighbours_release(&index);
        field_close(&field);
    }
}

static void test_a_lone_particle_survives(void **state) {
    assert_near(volume_of(ONE
                          ":surface_points { radius = 0.2, voxel = 0.02, method = 'anisotropic' }",
                          0.02),
                4 * BRINE_PI / 3 * 0.008, 0.001);
    assert_true(volume_of("b.points { positions = { { 0.05, 0.05, 0.05 } } }:surface_points { "
                          "radius = 1e-3, voxel = 0.1, method = 'anisotropic' }",
                          0.1) > 0);
}

static void test_blobbies_are_exact_alone_and_swell_together(void **state) {
    assert_near(value_of(ONE ":blobbies { radius = 1e-3 }", 0.013, 0.0085, 0.021), 0.0005, 1e-8);
    const char *pair = "b.points { positions = { { -1, 0, 0 }, { 1, 0, 0 } } }:blobbies { radius = "
                       "1, blend = 0.5 }";
    assert_near(value_of(pair, 0, 0, 0), 0.5 * (1 - pow(2, 0.25)), 1e-6);
    assert_near(value_of(pair, 0, 9, 0), 0.5, 0);
}

static void test_fog_keeps_the_mass(void **state) {
    assert_near(
        value_of("b.scatter { b.box { size = 2 }, jitter = 0 }:fog { density = 3, spread = 4 }",
                 0.1, 0.2, 0.3),
        3, 0.06);
    field field = field_open(ONE ":fog { radius = 0.004, voxel = 0.01, density = 1000 }", NULL);
    double mass = 0;
    for (int i = 0; i < 1000; i++) {
        int x = i / 100, y = i / 10 % 10, z = i % 10;
        mass += 1e-6 * field_at(&field, 0.01 * (x - 4), 0.01 * (y - 4), 0.01 * (z - 4));
    }
    assert_near(mass / (1000 * 4 * BRINE_PI / 3 * pow(0.004, 3)), 1, 0.03);
    field_close(&field);
}

static void test_instances_are_transformed_copies(void **state) {
    const char *shape = "b.box { size = { 1.2, 0.4, 0.8 }, center = { 0.1, 0, 0 } }";
    field copies = field_open(text("%s:instance { b.points { positions = { { 1, 2, 3 }, { 1.3, 2, "
                                   "3 } } }, radius = 0.5, size = 2, rotate = { 10, 20, 30 } }",
                                   shape),
                              NULL);
    field plain = field_open(
        text("local s = %s return b.min(0.5, s:transform { scale = 0.5, rotate = { 10, 20, 30 }, "
             "translate = { 1, 2, 3 } } | "
             "s:transform { scale = 0.5, rotate = { 10, 20, 30 }, translate = { 1.3, 2, 3 } })",
             shape),
        NULL);
    for (int i = 0; i < 500; i++) {
        double x = 1 + next_random(), y = 2 + next_random(), z = 3 + next_random();
        assert_near(field_at(&copies, x, y, z), field_at(&plain, x, y, z), 1e-5);
    }
    field_close(&copies);
    field_close(&plain);
    const char *upright =
        "b.position().y:instance { b.points { positions = { { 0, 0, 0 } } }, radius = 2, up = %s }";
    assert_near(value_of(text(upright, "{ 3, 0, 0 }"), 1, 0.3, 0), 0.5, 1e-6);
    assert_near(value_of(text(upright, "{ 0, -1, 0 }"), 1, 0.3, 0), -0.15, 1e-6);
    assert_near(value_of(text(upright, "0"), 1, 0.3, 0), 0.15, 1e-6);
    assert_near(value_of(text(upright, "0"), 3, 0.3, 0), 0, 0);
}

static const char *const makers[] = {
    "p:surface_points { %s }", "p:surface_points { method = 'anisotropic', %s }",
    "p:blobbies { %s }", "p:fog { %s }", "b.sphere {}:instance { p, %s }"};

static void test_all_carry_channels_and_move_within_a_shutter(void **state) {
    const char *points = "local p = b.scatter { b.box {}, jitter = 0 }:set_attribute('velocity', { "
                         "2, 0, 0 }):set_attribute('foam', b.position().y)";
    for (size_t i = 0; i < BRINE_COUNT_OF(makers); i++) {
        char made[512];
        snprintf(made, sizeof made, "%s return (%s)", points,
                 text(makers[i], "radius = 0.1, attributes = { 'foam' }"));
        assert_near(value_of(text("%s.velocity", made), 0.55, 0, 0), 2, 1e-5);
        assert_near(value_of(text("%s.velocity", made), 3, 0, 0), 0, 0);
        assert_near(value_of(text("%s:channel 'foam'", made), 0, 0.2, 0), 0.2, 1e-5);
        assert_refused(text("%s:channel 'heat'", made), NULL, "no channel 'heat'");
        assert_near(
            read_once(made, &(field_options){.shutter = {0.01, 0.01}}, 0.56, 0.03, 0).value[0],
            value_of(made, 0.54, 0.03, 0), 1e-5);
    }
}

static void test_no_points_make_nothing(void **state) {
    for (size_t i = 0; i < BRINE_COUNT_OF(makers); i++) {
        char made[512];
        snprintf(made, sizeof made,
                 "local p = b.points { path = 'none.ply', missing = 'empty' } return (%s)",
                 text(makers[i], "attributes = 'foam'"));
        assert_near(read_once(made, &extended, 0, 0, 0).value[0], i == 3 ? 0 : 1e3, 0);
        assert_near(value_of(text("%s:channel 'foam'", made), 0, 0, 0), 0, 0);
    }
}

static void test_mistakes(void **state) {
    assert_refused(ONE ":surface_points {}", NULL, "give a 'radius'");
    assert_refused(ONE ":surface_points { radius = 0 }", NULL, "'radius' must be above 0");
    assert_refused(ONE ":blobbies { radius = -b.position().x }", NULL, "has a radius of -0.013");
    assert_refused(ONE ":surface_points { radius = 1, voxel = 1e-5 }", NULL,
                   "would not fit in memory");
    assert_refused(ONE ":surface_points { radius = 1, aeration = 1 }", NULL, "anisotropic");
    assert_refused("b.points { positions = { { 1e11, 0, 0 } } }:fog { radius = 0.01 }", NULL,
                   "too far");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_spheres_are_the_least_distance),
        cmocka_unit_test(test_the_inside_of_many_spheres_is_deep),
        cmocka_unit_test(test_a_line_a_sheet_and_a_block),
        cmocka_unit_test(test_a_jittered_ball_keeps_its_volume),
        cmocka_unit_test(test_a_jittered_slab_is_smoother_than_spheres),
        cmocka_unit_test(test_a_lone_particle_survives),
        cmocka_unit_test(test_interpolated_moments_are_those_of_the_neighbours),
        cmocka_unit_test(test_blobbies_are_exact_alone_and_swell_together),
        cmocka_unit_test(test_fog_keeps_the_mass),
        cmocka_unit_test(test_instances_are_transformed_copies),
        cmocka_unit_test(test_all_carry_channels_and_move_within_a_shutter),
        cmocka_unit_test(test_no_points_make_nothing),
        cmocka_unit_test(test_mistakes),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
