#include "tests/support/check.h"

/* A straight curve along x, with waves of 5 cm across it, in `%d` segments. */
static const char straight[] =
    "local points = {} local n = %d for i = 0, n do points[i + 1] = { position = "
    "{ 4 * i / n - 2, 0, 0 }, wavevector = { 0, 0, 2 * math.pi / 0.05 }, phase = 1, "
    "amplitude = %g, radius = 0.2 } end return %s:wave_displace { b.curves { points = points }, %s "
    "}";

static const double wavenumber = 2 * BRINE_PI / 0.05;

static double kernel(double amplitude, double across, double phase) {
    double envelope = fabs(across) < 0.2 ? amplitude * (1 + cos(BRINE_PI * across / 0.2)) / 2 : 0;
    double steepness = envelope * wavenumber;
    return steepness > 0
               ? envelope * sin(phase + wavenumber * across) * 3 / steepness * tanh(steepness / 3)
               : 0;
}

static void test_the_kernel_does_not_depend_on_the_spacing_of_points(void **state) {
    for (int segments = 1; segments <= 1000; segments *= 10) {
        field field = field_open(text(straight, segments, 0.01, "b.plane {}", ""), NULL);
        for (int i = 0; i < 500; i++) {
            double z = 0.25 * next_random();
            assert_near(-field_at(&field, 1.9 * next_random(), 0, z), kernel(0.01, z, 1), 2e-7);
        }
        field_close(&field);
    }
}

static void test_curves_add_up_and_are_limited_together(void **state) {
    const char *script = "local points = {} for curve = 1, 3 do for x = -1, 1, 2 do points[#points "
                         "+ 1] = { { x, 0, 0 }, "
                         "{ 0, 0, 2 * math.pi / 0.05 }, 1, 0.01, 0.2, curve } end end "
                         "return b.plane {}:wave_displace { b.curves { points = points } }";
    assert_near(-value_of(script, 0.3, 0, 0.03), kernel(0.03, 0.03, 1), 2e-7);
}

static void test_flat_curves_ignore_height(void **state) {
    assert_near(-value_of(text(straight, 4, 0.01, "b.constant(0)", "flat = true"), 0, 7, 0.03),
                kernel(0.01, 0.03, 1), 2e-7);
    assert_near(value_of(text(straight, 4, 0.01, "b.constant(0)", ""), 0, 7, 0.03), 0, 0);
}

static void test_width_filters_ripples_out(void **state) {
    field field = field_open(text(straight, 4, 0.001, "b.plane {}", ""), NULL);
    assert_near(-field_read(&field, 0, 0, 0, 0.05 / 8).value[0], kernel(0.001, 0, 1), 1e-8);
    assert_near(-field_read(&field, 0, 0, 0, 0.05 * 5 / 16).value[0], kernel(0.0005, 0, 1), 1e-8);
    assert_near(field_read(&field, 0, 0, 0, 0.0251).value[0], 0, 0);
    field_close(&field);
}

static void test_a_millimetre_ripple_survives_on_a_ten_centimetre_cache(void **state) {
    write_file("pool.lua",
               "return require 'brine'.box { center = { 0, -1, 0 }, size = { 6, 2, 6 } }");
    run_ok("brine bake pool.lua -o pool.vdb --voxel 0.1");
    field field = field_open(text(straight, 40, 0.001, "b.vdb { path = 'pool.vdb' }", ""), NULL);
    double crest = (BRINE_PI / 2 - 1) / wavenumber;
    assert_near(field_height(&field, 0.33, crest), 0.001, 0.00002);
    for (int i = -50; i <= 50; i++)
        assert_near(field_height(&field, 0.33, 0.002 * i), kernel(0.001, 0.002 * i, 1), 0.00002);
    field_close(&field);
}

#define PROPERTIES                                                                                 \
    "property float x\nproperty float y\nproperty float z\nproperty float kx\nproperty float ky\n" \
    "property float kz\nproperty float phase\nproperty float amplitude\nproperty float "           \
    "radius\nproperty int curve\n"
#define HEADER "ply\nformat ascii 1.0\nelement vertex 2\n" PROPERTIES "end_header\n"
#define FIRST_ROW "-1 0 0 0 0 125.663706 1 0.001 0.2 7\n"

static const char from_file[] =
    "b.plane {}:wave_displace { b.curves { path = 'ripples.####.ply', %s } }";

static void test_ripples_travel_between_frames(void **state) {
    write_file("ripples.0001.ply", HEADER FIRST_ROW "1 0 0 0 0 125.663706 1 0.001 0.2 7\n");
    double frequency = sqrt(9.81 * wavenumber + 7.2e-5 * pow(wavenumber, 3));
    assert_near(-read_once(text(from_file, ""), &(field_options){.time = 0.01}, 0, 0, 0).value[0],
                kernel(0.001, 0, 1 - 0.01 * frequency), 1e-8);
    assert_near(
        -read_once(text(from_file, "missing = 'hold'"), &(field_options){.time = 1.01}, 0, 0, 0)
             .value[0],
        kernel(0.001, 0, 1), 1e-8);
    assert_near(
        read_once(text(from_file, "missing = 'empty'"), &(field_options){.time = 1}, 0, 0, 0)
            .value[0],
        0, 0);
    assert_refused(text(from_file, ""), &(field_options){.time = 1}, "frame 25 is missing");
}

static void test_every_form_of_ply_gives_the_same_curves(void **state) {
    const char *script = text(from_file, "");
    write_file("text.ply", HEADER FIRST_ROW "1 0 0 0 0 125.663706 1 0.001 0.2 7\n");
    write_file("copy.lua", "return require 'brine'.curves { path = 'text.ply' }");
    run_ok("brine bake copy.lua -o ripples.0001.ply && grep -q binary ripples.0001.ply");
    assert_near(-value_of(script, 0, 0, 0), kernel(0.001, 0, 1), 1e-8);
    run_ok("(printf '\\357\\273\\277'; sed 's/$/ \\r/' text.ply; echo) > ripples.0001.ply");
    assert_near(-value_of(text(from_file, ""), 0, 0, 0), kernel(0.001, 0, 1), 1e-8);
    run_ok("printf 'ply\\nformat binary_big_endian 1.0\\nelement face 1\\nproperty list uchar "
           "short v\\nelement vertex 1\\n"
           "property short x\\nproperty float y\\nproperty char "
           "z\\nend_header\\n\\1\\0\\0\\377\\376\\77\\300\\0\\0\\3' > big.ply");
    assert_contains(run_ok("brine info big.ply").out, "[-2, 1.5, 3, -2, 1.5, 3]");
}

static void test_bad_curves_are_refused(void **state) {
    static const char *const files[][2] = {
        {HEADER FIRST_ROW, "truncated"},
        {HEADER FIRST_ROW "1 0 0 0 0 1 1 0.001 0.2\n", "line 16 has too few values"},
        {HEADER FIRST_ROW FIRST_ROW FIRST_ROW, "more rows than the header"},
        {HEADER FIRST_ROW "1 0 0 0 0 1 1 0,001 0.2 7\n", "'0,001' is not a number"},
        {HEADER FIRST_ROW "1 nan 0 0 0 1 1 0.001 0.2 7\n",
         "point 2 of the curves has the position"},
        {HEADER FIRST_ROW "1 0 0 0 0 1 1 0.001 -1 7\n", "has the radius -1"},
        {"ply\nformat ascii 1.0\nelement vertex 99999999999\n" PROPERTIES "end_header\n",
         "too short for"},
        {"ply\nformat ascii 1.0\nelement vertex 0\nproperty float x\nproperty float y\nproperty "
         "float z\n"
         "property int curve\nend_header\n",
         "no kx, ky and kz"},
        {"solid\n", "no rows of x y z"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(files); i++) {
        write_file("ripples.0001.ply", files[i][0]);
        assert_refused(text(from_file, ""), NULL, files[i][1]);
    }
    write_file("ripples.0001.ply",
               "ply\nformat ascii 1.0\nelement vertex 0\n" PROPERTIES "end_header\n");
    assert_near(value_of(text(from_file, ""), 0, 2, 0), 2, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_the_kernel_does_not_depend_on_the_spacing_of_points),
        cmocka_unit_test(test_curves_add_up_and_are_limited_together),
        cmocka_unit_test(test_flat_curves_ignore_height),
        cmocka_unit_test(test_width_filters_ripples_out),
        cmocka_unit_test(test_a_millimetre_ripple_survives_on_a_ten_centimetre_cache),
        cmocka_unit_test(test_ripples_travel_between_frames),
        cmocka_unit_test(test_every_form_of_ply_gives_the_same_curves),
        cmocka_unit_test(test_bad_curves_are_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
