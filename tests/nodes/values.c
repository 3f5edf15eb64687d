/* Nodes against geometry, calculus and the C library. */
#include "tests/support/check.h"

typedef struct example {
    const char *script;
    double at[3], expected[3];
} example;

static void check_examples(const example *examples, size_t count, const field_options *options,
                           double tolerance) {
    for (const example *e = examples; e < examples + count; e++) {
        reading actual = read_once(e->script, options, e->at[0], e->at[1], e->at[2]);
        for (int c = 0; c < 3; c++)
            if (!(fabs(actual.value[c] - e->expected[c]) <= tolerance))
                fail_msg("%s: component %d is %.9g, not %.9g", e->script, c, actual.value[c],
                         e->expected[c]);
    }
}

static void test_shapes(void **state) {
    const example examples[] = {
        {"b.sphere { center = { 1, 0, 0 }, radius = 2 }", {4, 4, 0}, {3}},
        {"b.box { size = { 2, 4, 6 } }", {4, 6, 0}, {5}},
        {"b.box { size = { 2, 4, 6 } }", {0, 1.5, 0}, {-0.5}},
        {"b.plane { center = { 0, 1, 0 }, normal = { 3, 4, 0 } }", {5, 1, 9}, {3}},
        {"b.capsule { from = { 0, 0, 0 }, to = { 4, 0, 0 }, radius = 1 }", {7, 4, 0}, {4}},
        {"b.capsule { from = { 0, 0, 0 }, to = { 4, 0, 0 }, radius = 1 }", {2, 0, 3}, {2}},
        {"b.cylinder { radius = 2, height = 2 }", {0, 5, 5}, {5}},
        {"b.torus { radius = 2, tube_radius = 0.5 }", {0, 4, 5}, {4.5}},
        {"b.sphere { center = { 1e9, 0, 0 } }", {1e9 + 1.001, 0, 0}, {0.001}},
    };
    check_examples(examples, BRINE_COUNT_OF(examples), NULL, 1e-6);
}

static void test_combining(void **state) {
    const example examples[] = {
        {"b.sphere {} | b.sphere { center = { 3, 0, 0 } }", {2.5, 0, 0}, {-0.5}},
        {"b.sphere { radius = 2 } & b.plane {}", {0, 1, 0}, {1}},
        {"b.sphere { radius = 2 } - b.sphere {}", {0.25, 0, 0}, {0.75}},
        {"b.union { 1, 1, smooth = 0.4 }", {0}, {0.9}},
        {"b.intersection { 1, 1.2, smooth = 0.4 }", {0}, {1.225}},
        {"b.difference { 1, -1, smooth = 0.4 }", {0}, {1.1}},
        {"b.union { 1, 1, 0.9, smooth = 0.4 }", {0}, {0.8}}, /* in the order written */
        {"b.sphere {}:offset(0.5)", {3, 0, 0}, {1.5}},
        {"b.sphere {}:shell(0.2)", {0.5, 0, 0}, {0.4}},
        {"b.sphere {}:displace { b.sphere { radius = 2 } }", {3, 0, 0}, {1}},
        {"b.sphere {}:displace { amount = { 1, 0, 0 } }", {3, 0, 0}, {1}},
        {"b.sphere { radius = 2 }:mask { feather = 1 }", {1.75, 0, 0}, {0.15625}},
        {"b.sphere { radius = 2 }:mask { feather = 1 }", {1, 0, 0}, {1}},
        {"b.sphere {}:mask {}", {0.999, 0, 0}, {1}},
        {"b.blend { { 1, 2, 3 }, 5, b.position().x }", {0.25, 0, 0}, {2, 2.75, 3.5}},
        {"b.select(b.position().x, 1, 2)", {0}, {2}},
        {"b.project(b.sphere { radius = 2 })", {0, 3, 4}, {0, 1.2, 1.6}},
        {"b.project(b.length(b.position()) ^ 2 - 4)", {0, 3, 4}, {0, 1.2, 1.6}},
        {"b.position().y:on_surface { b.sphere {} }", {0, 3, 4}, {0.6}},
    };
    check_examples(examples, BRINE_COUNT_OF(examples), NULL, 1e-5);
}

static void test_vectors_and_maps(void **state) {
    const example examples[] = {
        {"b.cross(b.position(), { 0, 1, 0 })", {1, 2, 3}, {-3, 0, 1}},
        {"b.cross({ 1, 2, 3 }, { 0, 1, 0 })", {0}, {-3, 0, 1}},
        {"b.dot(b.position(), { 1, 10, 100 })", {1, 2, 3}, {321}},
        {"b.normalize(b.position())", {0, 3, 4}, {0, 0.6, 0.8}},
        {"b.normalize(b.position())", {0}, {0}},
        {"b.gradient(b.position().x * b.position().z)", {2, 0, 5}, {5, 0, 2}},
        {"b.position():clamp { min = -1, max = 2 }", {-3, 0.5, 3}, {-1, 0.5, 2}},
        {"b.position().x:remap { 4, 2, 10, 20 }", {3.5, 0, 0}, {12.5}},
        {"b.position().x:remap { to_max = 3, clamp = false }", {-2, 0, 0}, {-6}},
        {"b.position().x:ramp { keys = { { 0, 0 }, { 1, { 2, 4, 6 } }, { 3, 0 } } }",
         {2.5, 0, 0},
         {0.5, 1, 1.5}},
        {"b.position() % 2", {-0.5, 5, 2}, {1.5, 1, 0}},
        {"b.position() ^ 3", {-2, 0, 0.5}, {-8, 0, 0.125}},
        {"b.position() // 2", {-1, 5, 4}, {-1, 2, 2}},
        {"b.greater(b.position(), 1)", {0, 1, 2}, {0, 0, 1}},
    };
    check_examples(examples, BRINE_COUNT_OF(examples), NULL, 1e-5);
}

static double angle_to(double y) {
    return atan2(y, y - 3);
}

static void test_elementary_functions_match_the_c_library(void **state) {
    static const struct {
        const char *script;
        double (*exact)(double), low, high;
    } functions[] = {
        {"b.sin(x)", sin, -1e4, 1e4},
        {"b.cos(x)", cos, -10, 10},
        {"b.exp(x)", exp, -30, 30},
        {"b.log(x)", log, 1e-3, 50},
        {"b.sqrt(x)", sqrt, 0, 50},
        {"b.floor(x)", floor, -50, 50},
        {"b.atan2(x, x - 3)", angle_to, -6, 6},
        {"x ^ (1 / 3)", cbrt, 0, 50},
    };
    for (size_t f = 0; f < BRINE_COUNT_OF(functions); f++) {
        field field =
            field_open(text("local x = b.position().x return %s", functions[f].script), NULL);
        for (int i = 0; i < 2000; i++) {
            float x = (float)(functions[f].low +
                              fabs(next_random()) * (functions[f].high - functions[f].low));
            double expected = functions[f].exact(x);
            assert_near(field_at(&field, x, 0, 0), expected, 5e-7 * fmax(1, fabs(expected)));
        }
        field_close(&field);
    }
}

#define SLIDING                                                                                    \
    "b.sphere {}:transform { keys = { { time = 0, translate = 0 }, { time = 2, translate = { 4, "  \
    "0, 0 } } } }"
#define MOVING(velocity) "b.sphere {}:with_channel('velocity', { " velocity " })"

static void test_space_and_time(void **state) {
    const example examples[] = {
        {"b.sphere { center = { 1, 0, 0 } }:transform { scale = 2, rotate = { 0, 90, 0 }, "
         "translate = { 0, 1, 0 } }",
         {0, 1, -2},
         {-2}},
        {"b.position():transform { rotate = { 90, 90, 0 }, rotate_vectors = false }",
         {1, 0, 0},
         {0, 1, 0}},
        {"b.vector(1, 0, 0):transform { rotate = { 0, 0, 90 } }", {0}, {0, 1, 0}},
        {"b.sphere {}:transform { scale = 3, pivot = { 1, 0, 0 } }", {1, 0, 0}, {0}},
        {"b.sphere {}:warp { offset = { 2, 0, 0 } }", {-2, 0, 0}, {-1}},
        {"b.time():time_shift(-0.25):time_shift(2)", {0}, {2.75}},
        {SLIDING, {2, 0, 0}, {-1}},
        {SLIDING ":time_shift(5)", {4, 0, 0}, {-1}},
        {"b.sphere {}:transform { keys = { { frame = 1, translate = 0 }, { frame = 13, rotate = 0 "
         "}, { frame = 49, translate = 4 } } }",
         {2, 2, 2},
         {-1}},
    };
    check_examples(examples, BRINE_COUNT_OF(examples), &(field_options){.time = 1}, 1e-6);
}

static void test_velocity_and_other_channels(void **state) {
    const example examples[] = {
        {"b.sphere {}.velocity", {0}, {0}},
        {SLIDING ".velocity", {0}, {2, 0, 0}},
        {SLIDING ":time_shift(-1).velocity", {0}, {2, 0, 0}},
        {SLIDING ":time_shift(2).velocity", {0}, {0}},
        {"b.sphere {}:transform { keys = { { 0, rotate = 0 }, { 4, rotate = { 0, 720, 0 } } } "
         "}.velocity",
         {2, 0, 0},
         {0, 0, -2 * BRINE_PI}},
        {"b.sphere {}:transform { keys = { { 0, scale = 1 }, { 2, scale = 3 } } }.velocity",
         {0, 2, 0},
         {0, 1, 0}},
        {MOVING("1, 0, 0") ":transform { rotate = { 0, 0, 90 }, scale = 2 }.velocity",
         {0},
         {0, 2, 0}},
        {MOVING("1, 0, 0") ":warp { b.position() }.velocity", {0}, {0.5, 0, 0}},
        {"b.sphere {}:warp { b.vector(0, -3 * b.time(), 0) }.velocity", {0}, {0, 3, 0}},
        {"(" MOVING("1, 0, 0") " | b.plane {}).velocity", {0, 0.75, 0}, {1, 0, 0}},
        {"(" MOVING("1, 0, 0") " | b.plane {}).velocity", {3, 0, 0}, {0}},
        {"(b.plane {} - " MOVING("1, 0, 0") ").velocity", {0, -1, 0}, {1, 0, 0}},
        {"b.union { b.plane {}, " MOVING("1, 0, 0") ", smooth = 1 }.velocity",
         {1, 0, 0},
         {0.5, 0, 0}},
        {"(0.1 * b.noise {} + " MOVING("1, 0, 0") "):shell(1).velocity", {0}, {1, 0, 0}},
        {"b.blend { " MOVING("4, 0, 0") ", b.plane {}, 0.25 }.velocity", {0}, {3, 0, 0}},
        {"b.sphere {}:with_channel('tint', b.position()):transform { rotate = { 0, 0, 90 } "
         "}:channel 'tint'",
         {0, 1, 0},
         {1, 0, 0}},
        {"b.sphere {}:with_channel('foam', 3):transform { scale = 2 }:channel 'foam'", {0}, {3}},
    };
    check_examples(examples, BRINE_COUNT_OF(examples), &(field_options){.time = 1}, 3e-4);
    assert_refused("b.sphere {}:channel 'foam'", NULL, "no channel 'foam'");
}

/* The surface of a moving shape obeys d(distance)/dt + velocity . gradient = 0. */
static void test_a_keyframed_surface_moves_with_its_velocity(void **state) {
    const char *script = "b.box {}:transform { interpolation = 'smooth', pivot = 0.2, keys = { { "
                         "0, translate = 0, rotate = 0 }, { 1, translate = { 1, 2, 0 }, rotate = { "
                         "30, 80, 10 } }, { 3, translate = 1, rotate = 100 } } }";
    reading now = read_once(script, &(field_options){.time = 1.5, .gradient = true}, 3, 2, 1);
    reading velocity = read_once(script, &(field_options){{"surface.velocity"}, 1.5}, 3, 2, 1);
    double rate = (read_once(script, &(field_options){.time = 1.505}, 3, 2, 1).value[0] -
                   read_once(script, &(field_options){.time = 1.495}, 3, 2, 1).value[0]) /
                  0.01;
    assert_true(fabs(rate) > 0.01);
    for (int c = 0; c < 3; c++)
        rate += velocity.value[c] * now.gradient[0][c];
    assert_near(rate, 0, 1e-3);
}

static void test_width_follows_the_stretch(void **state) {
    field field = field_open("b.vector(b.width():transform { scale = 4 }, b.width():warp { "
                             "b.position() * 2 }, b.width())",
                             NULL);
    reading widths = field_read(&field, 1, 2, 3, 0.5);
    assert_near(widths.value[0], 0.125, 0);
    assert_near(widths.value[1], 1.5, 0);
    assert_near(widths.value[2], 0.5, 0);
    field_close(&field);
}

static void test_noise_fades_out_with_width(void **state) {
    field many = field_open("b.noise { octaves = 5 }", NULL), one = field_open("b.noise {}", NULL);
    double sum = 0, squares = 0;
    for (int i = 0; i < 4000; i++) {
        double x = 1e6 + 100 * next_random(), y = 100 * next_random(),
               value = field_at(&one, x, y, 0);
        assert_near(field_read(&many, x, y, 0, 0.25).value[0], value * brine_fade(0.25, 1), 1e-6);
        assert_near(field_read(&many, x, y, 0, 0.5).value[0], 0, 0);
        sum += value / 4000;
        squares += value * value / 4000;
    }
    assert_near(sum, 0, 0.02);
    assert_near(sqrt(squares), 0.25, 0.1);
    field_close(&many);
    field_close(&one);
}

static void test_curl_noise_has_no_divergence(void **state) {
    field field = field_open("b.curl_noise { octaves = 2 }", &(field_options){.gradient = true});
    double most = 0;
    for (int i = 0; i < 500; i++) {
        reading at = field_read(&field, 9 * next_random(), 9 * next_random(), 9 * next_random(), 0);
        assert_near(at.gradient[0][0] + at.gradient[1][1] + at.gradient[2][2], 0, 0.02);
        most = fmax(most, fabsf(at.gradient[0][0]));
    }
    assert_true(most > 2);
    field_close(&field);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shapes),
        cmocka_unit_test(test_combining),
        cmocka_unit_test(test_vectors_and_maps),
        cmocka_unit_test(test_elementary_functions_match_the_c_library),
        cmocka_unit_test(test_space_and_time),
        cmocka_unit_test(test_velocity_and_other_channels),
        cmocka_unit_test(test_a_keyframed_surface_moves_with_its_velocity),
        cmocka_unit_test(test_width_follows_the_stretch),
        cmocka_unit_test(test_noise_fades_out_with_width),
        cmocka_unit_test(test_curl_noise_has_no_divergence),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
