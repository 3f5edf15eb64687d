/* First hits, beams and spans, against marching in small steps. */
#include "tests/support/check.h"

#include "engine/base/affine.h"

static double cast(field *field, brine_ray ray) {
    double distance = 0;
    assert_true(brine_raycast(field->sampler, 0, &ray, 1, &distance, NULL));
    return distance;
}

static void test_rays_hit_a_sphere_where_geometry_says(void **state) {
    field field = field_open("b.sphere { center = { 1e5, 0, 0 }, radius = 2 }", NULL);
    for (int i = 0; i < 100; i++) {
        double miss = 0.0199 * i;
        brine_ray ray = {{1e5 + miss, 0, 10}, {0, 0, -3}, INFINITY, .trust_distance = i % 2};
        assert_near(cast(&field, ray), 10 - sqrt(4 - miss * miss), 1e-4);
    }
    assert_near(cast(&field, (brine_ray){{1e5, 0, 0}, {1, 1, 1}, INFINITY}), 2, 1e-4);
    assert_true(isinf(cast(&field, (brine_ray){{1e5 + 2.001, 0, 10}, {0, 0, -1}, INFINITY})));
    assert_true(isinf(cast(&field, (brine_ray){{1e5, 0, 10}, {0, 0, -1}, 7.9})));
    field_close(&field);
}

static void test_rays_find_a_thin_sheet_and_a_far_horizon(void **state) {
    field field = field_open("b.plane { normal = { 1, 1, 0 } }:shell(0.001)", NULL);
    assert_near(cast(&field, (brine_ray){{0, 50, 0}, {0, -1, 0}, INFINITY}), 50 - 0.0005 * sqrt(2),
                1e-4);
    assert_near(cast(&field, (brine_ray){{0, 50, 0}, {0, -1, 0}, INFINITY, 0.01F}), 50, 1e-3);
    field_close(&field);
    field = field_open("b.plane {}", NULL);
    assert_near(cast(&field, (brine_ray){{0, 2, 0}, {1, -1e-5, 0}, INFINITY}), 2e5, 0.5);
    assert_true(isinf(cast(&field, (brine_ray){{0, 2, 0}, {1, 0, 0}, INFINITY})));
    field_close(&field);
}

enum {
    STEPS = 8000
};

static double step_at(const brine_ray *ray, int step) {
    return ray->reach * step / (STEPS - 1);
}

/* They last until the next call. */
static const float *values_along(field *field, const brine_ray *ray) {
    static double p[3][STEPS];
    static float widths[STEPS], values[STEPS];
    for (int i = 0; i < STEPS; i++) {
        for (int axis = 0; axis < 3; axis++)
            p[axis][i] = ray->origin[axis] + ray->direction[axis] * step_at(ray, i);
        widths[i] = ray->width + ray->spread * (float)step_at(ray, i);
    }
    assert_true(brine_sample(field->sampler, &(brine_batch){STEPS, p[0], p[1], p[2], widths},
                             &(brine_result){values}, NULL));
    return values;
}

static int next_crossing(const float *values, int step) {
    while (++step < STEPS && (values[step] < 0) == (values[step - 1] < 0))
        ;
    return step;
}

static double march_in_small_steps(field *field, const brine_ray *ray) {
    int step = next_crossing(values_along(field, ray), 0);
    return step < STEPS ? step_at(ray, step) : INFINITY;
}

static void test_rays_agree_with_marching_in_small_steps(void **state) {
    static const char *const scripts[] = {
        "b.ocean { wind_speed = 7, fetch = 20e3, min_wavelength = 0.3 }",
        "b.union { b.torus {}, b.box { size = { 0.1, 3, 3 } }, smooth = 0.2 } + b.noise { "
        "amplitude = 0.2 }",
        "b.blend { b.plane {}, b.sphere {}:transform { scale = { 1, 2, 1 } }, b.box { size = 4 "
        "}:mask { feather = 1 } }",
    };
    for (size_t script = 0; script < BRINE_COUNT_OF(scripts); script++) {
        field field = field_open(scripts[script], NULL);
        int hits = 0;
        for (int i = 0; i < 60; i++) {
            double angle = BRINE_PI * next_random(), dip = 0.3 + 0.25 * next_random();
            brine_ray ray = {
                {-3 * cos(angle), 1 + next_random() / 2, next_random() - 3 * sin(angle)},
                {cos(angle) * cos(dip), -sin(dip), sin(angle) * cos(dip)},
                8};
            double expected = march_in_small_steps(&field, &ray);
            hits += isfinite(expected);
            assert_near(fmin(cast(&field, ray), 9), fmin(expected, 9), 1.1e-3);
        }
        assert_in_range(hits, 30, 60);
        field_close(&field);
    }
}

/* Through the middle of a random graph. */
static brine_ray random_ray(void) {
    brine_ray ray = {.direction = {next_random(), next_random(), next_random()}, .reach = 8};
    double length = brine_length(ray.direction);
    for (int axis = 0; axis < 3; axis++) {
        ray.direction[axis] /= length;
        ray.origin[axis] = next_random() - 4 * ray.direction[axis];
    }
    return ray;
}

/* A ray may pass only through what is thinner than half the feature size there. */
static void assert_may_skip(field *field, const brine_ray *ray, int enters, int leaves) {
    brine_region region = {{{0}}};
    for (int axis = 0; axis < 3; axis++) {
        double along = ray->origin[axis] + ray->direction[axis] * step_at(ray, enters);
        region.box.low[axis] = along - 1e-3;
        region.box.high[axis] = along + 1e-3;
    }
    brine_range range;
    assert_true(brine_range_over(field->sampler, 0, &region, &range, NULL));
    assert_true(step_at(ray, leaves - enters - 1) < range.feature_size / 2);
}

static void test_rays_agree_with_marching_on_random_graphs(void **state) {
    int hits = 0, skips = 0;
    for (int seed = 1; seed <= 40; seed++) {
        field field = field_open(text("require 'random_graph' (%d)", seed),
                                 &(field_options){.true_distance = true});
        for (int i = 0; i < 12; i++) {
            brine_ray ray = random_ray();
            double found = cast(&field, ray);
            const float *values = values_along(&field, &ray);
            int step = next_crossing(values, 0);
            for (; step < STEPS && step_at(&ray, step) < found - 1.1e-3; skips++) {
                int leaves = next_crossing(values, step);
                assert_may_skip(&field, &ray, step, leaves);
                step = next_crossing(values, leaves);
            }
            const double *from = ray.origin, *along = ray.direction;
            if (found < step_at(&ray, step) - 1.1e-3) /* an edge that lies between two steps */
                assert_near(field_at(&field, from[0] + found * along[0], from[1] + found * along[1],
                                     from[2] + found * along[2]),
                            0, 1e-5);
            hits += isfinite(found);
        }
        field_close(&field);
    }
    assert_in_range(hits, 200, 480);
    assert_in_range(skips, 0, 5);
}

static void test_a_known_side_and_a_start(void **state) {
    field field = field_open("b.sphere {}", NULL);
    assert_near(cast(&field, (brine_ray){{0, 0, 5}, {0, 0, -2}, INFINITY, .start = 4.5}), 6, 1e-4);
    assert_near(cast(&field, (brine_ray){{0, 0, 5}, {0, 0, -2}, INFINITY, .side = 1, .start = 4.5}),
                4.5, 0);
    assert_near(cast(&field, (brine_ray){{0, 0, 5}, {0, 0, -2}, INFINITY, .side = 1}), 4, 1e-4);
    field_close(&field);
}

/* It passes outside the sphere's bounds. It hits where hypot(1.5, 5 - d) - 1 = 0.2 + 0.15 d. */
static void test_a_beam_hits_what_its_middle_misses(void **state) {
    field field = field_open("b.sphere {}", NULL);
    double a = 1 - 0.15 * 0.15, half = 5 + 1.2 * 0.15, c = 27.25 - 1.44;
    assert_near(
        cast(&field,
             (brine_ray){{1.5, 0, 5}, {0, 0, -1}, INFINITY, .radius = 0.2F, .flare = 0.15F}),
        (half - sqrt(half * half - a * c)) / a, 1e-4);
    assert_true(
        isinf(cast(&field, (brine_ray){{1.5, 0, 5}, {0, 0, -1}, INFINITY, .radius = 0.49F})));
    field_close(&field);
}

/* The far sphere only widens the bounds. The sheet is 1 cm thick. */
static void test_a_trusting_ray_allows_for_a_distance_that_is_too_long(void **state) {
    field field = field_open(
        "(1.12 * (b.box { size = { 9, 0.01, 9 } } | b.sphere { center = 20 })):as_surface()", NULL);
    for (int height = 1; height < 9; height++)
        assert_near(
            cast(&field, (brine_ray){{0, height, 0}, {0, -1, 0}, INFINITY, .trust_distance = true}),
            height - 0.005, 1e-4);
    field_close(&field);
}

/* Its faces lie on its bounds. */
static void test_trusting_rays_leave_a_box(void **state) {
    field field = field_open("b.plane {} & b.box { size = { 8, 3, 8 } }", NULL);
    for (int i = 0; i < 20000; i++) {
        brine_ray ray = {{3.5 * next_random(), -0.01, 3.5 * next_random()},
                         {next_random(), 0.25 * next_random() - 0.45, -1},
                         INFINITY,
                         .width = 0.02F,
                         .spread = 0.003F,
                         .trust_distance = true};
        assert_true(isfinite(cast(&field, ray)));
    }
    field_close(&field);
}

/* Within a bowl whose field falls slowly, a step that guessed would go through its thin wall. */
static void test_beams_miss_no_thin_wall(void **state) {
    field field = field_open(
        "(b.sphere { radius = 3 }:shell(0.02) & b.plane {}):transform { scale = { 1, 0.3, 1 } }",
        NULL);
    for (int i = 0; i < 200; i++) {
        brine_ray beam = {{0, 3, 9},
                          {2 * next_random(), -3, 2 * next_random() - 9},
                          INFINITY,
                          .spread = 0.003F,
                          .trust_distance = true,
                          .flare = 0.002F};
        assert_true(isfinite(cast(&field, beam)));
    }
    field_close(&field);
}

/* Three at a time, to try resuming. Returns how many there are. */
static size_t find_spans(field *field, brine_ray ray, brine_ray_span spans[1000]) {
    size_t total = 0;
    for (size_t count = 3; count == 3; total += count) {
        assert_true(total < 990);
        ray.start = total ? spans[total - 1].end : 0;
        assert_true(brine_ray_spans(field->sampler, 0, &ray, 1, spans + total, 3, &count, NULL));
    }
    return total;
}

/* Returns the length that the spans cover. */
static double check_spans(field *field, brine_ray ray, bool is_surface) {
    static brine_ray_span spans[1000];
    size_t count = find_spans(field, ray, spans), span = 0;
    const float *values = values_along(field, &ray);
    for (int i = 1; i < STEPS; i++) {
        double distance = step_at(&ray, i);
        while (span < count && spans[span].end < step_at(&ray, is_surface ? i - 1 : i))
            span++;
        bool is_near = span < count && spans[span].start <= distance;
        assert_true(is_near ||
                    (is_surface ? (values[i] < 0) == (values[i - 1] < 0) : values[i] == 0));
        if (is_near && distance <= spans[span].end)
            assert_true(values[i] >= spans[span].low && values[i] <= spans[span].high);
    }
    double length = 0;
    for (size_t i = 0; i < count; i++)
        length += spans[i].end - spans[i].start;
    return length;
}

static void test_spans_hold_every_crossing_and_their_majorants_hold(void **state) {
    for (int seed = 1; seed <= 40; seed++) {
        bool is_surface = seed % 2;
        const char *script = is_surface
                                 ? "require 'random_graph' (%d)"
                                 : "(require 'random_graph' (%d):mask { feather = 0.5 } * (2 + 3 * "
                                   "b.noise { size = 0.3, octaves = 3 })):as_density()";
        field field = field_open(text(script, seed), NULL);
        for (int i = 0; i < 8; i++) {
            brine_ray ray = random_ray();
            ray.spread = i % 2 ? 0.01F : 0;
            check_spans(&field, ray, is_surface);
        }
        field_close(&field);
    }
}

static void test_spans_leave_out_empty_space(void **state) {
    field field = field_open("b.merge { b.scatter { b.sphere {} }, b.scatter { b.sphere { center = "
                             "{ 30, 0, 0 } } } }:fog {}",
                             NULL);
    assert_near(check_spans(&field, (brine_ray){{-5, 0.1, 0.1}, {1, 0, 0}, 40}, false), 8, 4);
    field_close(&field);
}

static int make_caches(void **state) {
    return enter_scratch_folder(state) || bake_splash();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_rays_hit_a_sphere_where_geometry_says),
        cmocka_unit_test(test_rays_find_a_thin_sheet_and_a_far_horizon),
        cmocka_unit_test(test_rays_agree_with_marching_in_small_steps),
        cmocka_unit_test(test_rays_agree_with_marching_on_random_graphs),
        cmocka_unit_test(test_a_known_side_and_a_start),
        cmocka_unit_test(test_a_beam_hits_what_its_middle_misses),
        cmocka_unit_test(test_trusting_rays_leave_a_box),
        cmocka_unit_test(test_beams_miss_no_thin_wall),
        cmocka_unit_test(test_a_trusting_ray_allows_for_a_distance_that_is_too_long),
        cmocka_unit_test(test_spans_hold_every_crossing_and_their_majorants_hold),
        cmocka_unit_test(test_spans_leave_out_empty_space),
    };
    return cmocka_run_group_tests(tests, make_caches, leave_scratch_folder);
}
