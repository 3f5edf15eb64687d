#include "tests/support/check.h"

#include "tools/render/trace.h"

#include <stdlib.h>

static void test_fresnel(void **state) {
    const double index = 1.333, brewster = atan(index), critical = asin(1 / index);
    double refracted = 0;
    assert_near(render_fresnel(1, 1 / index, &refracted), pow((index - 1) / (index + 1), 2), 1e-12);
    assert_near(render_fresnel(cos(brewster), 1 / index, &refracted), pow(cos(2 * brewster), 2) / 2,
                1e-12);
    assert_near(refracted, sin(brewster), 1e-12);
    assert_near(render_fresnel(0, 1 / index, &refracted), 1, 1e-12);
    assert_near(render_fresnel(cos(critical + 1e-6), index, &refracted), 1, 0);
}

/* The green of a one-pixel picture that looks along -z through a narrow lens. */
static double green_of(const char *surface, const char *material) {
    field field = field_open(
        text("return { surface = %s, scene = { material = { %s }, sky = { haze = 0, clouds = 0 }, "
             "camera = { position = { 0, 0, 9 }, look_at = { 0, 0, 0 }, fov = 0.01 } } }",
             surface, material),
        NULL);
    render_image image;
    assert_true(render(&(render_request){field.context, field.graph, "surface", 0, 1, 1, 1}, &image,
                       &field.error));
    double green = image.pixels[1];
    free(image.pixels);
    field_close(&field);
    return green;
}

static void test_a_slab_follows_beers_law(void **state) {
    const char *material = "ior = 1, color = 0, absorption = 0.7";
    double through = green_of("b.box { size = { 9, 9, 2 } }", material);
    assert_near(through / green_of("b.box { center = 50 }", material), exp(-1.4), 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_fresnel),
        cmocka_unit_test(test_a_slab_follows_beers_law),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
