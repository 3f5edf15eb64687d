/* Soap bubbles' walls against Laplace and Plateau, and what a foam lets through. */
#include "tests/support/pictures.h"

#include "tools/render/walls.h"

/* Where a line along x, at this height, passes from the first bubble to the second. */
static double wall_at(render_bubble first, render_bubble second, double height) {
    render_wall wall;
    assert_true(render_wall_between(first, second, &wall));
    return render_wall_crossing(&wall, (vec3){-0.1, height, 0}, (vec3){1, 0, 0}) - 0.1;
}

/* Films that meet at 120 degrees put the centres this far apart. */
static render_bubble beside(double radius, double other) {
    return (render_bubble){{sqrt(radius * radius + other * other - radius * other)}, other};
}

static void test_a_wall_bulges_into_the_larger_bubble(void **state) {
    static const double radii[][2] = {{2, 1}, {1, 2}, {5, 4.5}, {3, 0.5}};
    for (size_t i = 0; i < BRINE_COUNT_OF(radii); i++) {
        double near = radii[i][0], far = radii[i][1], height = 0.3;
        render_bubble first = {{0}, near}, second = beside(near, far);
        double sag = wall_at(first, second, height) - wall_at(first, second, 0);
        assert_near((height * height + sag * sag) / (2 * sag), near * far / (near - far), 1e-9);
    }
}

static void test_equal_bubbles_have_a_flat_wall(void **state) {
    for (int step = 0; step < 8; step++)
        assert_near(wall_at((render_bubble){{0}, 1}, beside(1, 1), 0.1 * step), 0.5, 1e-12);
}

static void test_three_films_meet_at_120_degrees(void **state) {
    render_bubble first = {{0}, 2}, second = beside(2, 1);
    vec3 rim = {sqrt(3), 1, 0};
    render_wall wall;
    assert_true(render_wall_between(first, second, &wall));
    assert_near(render_wall_level(&wall, rim), 0, 1e-12);
    assert_near(fabs(dot(render_wall_normal(&wall, rim), normalize(rim))), 0.5, 1e-12);
    assert_false(render_wall_between(first, (render_bubble){{3.1}, 1}, &wall));
    assert_false(render_wall_between(first, (render_bubble){{0.5}, 1}, &wall));
}

/* The most that a black ball in its middle darkens any pixel of a hollow foam. */
static double darkening(const char *opacity) {
    render_image images[2];
    for (int i = 0; i < 2; i++)
        images[i] = picture_of(
            text(
                "return { soap = b.soap_fill { b.sphere {}, radius = 0.03, shell = 0.24 }%s, "
                "ball = b.sphere { radius = 0.7, center = { 0, 0, %d } }, scene = { sky = { "
                "environment = 'white.exr', haze = 0 }, materials = { ball = { 'solid', color = 0, "
                "ior = 1 } }, camera = { position = { 0, 0, 4 }, look_at = 0, fov = 12 } } }",
                opacity, i ? 0 : -1000),
            16, 16, 16);
    double most = 0;
    for (int i = 0; i < 256; i++)
        most = larger(most,
                      green_at(&images[0], i % 16, i / 16) - green_at(&images[1], i % 16, i / 16));
    render_image_release(&images[0]);
    render_image_release(&images[1]);
    return most;
}

static void test_a_hollow_foam_cannot_be_seen_through(void **state) {
    assert_near(darkening(""), 0, 0.02);
    assert_true(darkening(":set_attribute('opacity', 0)") > 0.2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_wall_bulges_into_the_larger_bubble),
        cmocka_unit_test(test_equal_bubbles_have_a_flat_wall),
        cmocka_unit_test(test_three_films_meet_at_120_degrees),
        cmocka_unit_test(test_a_hollow_foam_cannot_be_seen_through),
    };
    return cmocka_run_group_tests(tests, enter_folder_with_skies, leave_scratch_folder);
}
