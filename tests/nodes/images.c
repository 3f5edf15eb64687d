/* Pictures as fields. */
#include "tests/support/geometry.h"

#include "engine/bridge/picture.h"
#include "tests/support/pictures.h"

#include <png.h>
#include <stdio.h>

/* Grey: 0 and 51 on top, then 102 and 255. */
static void write_png(void) {
    png_image image = {
        .version = PNG_IMAGE_VERSION, .width = 2, .height = 2, .format = PNG_FORMAT_GRAY};
    assert_true(png_image_write_to_file(&image, "map.png", false,
                                        (const unsigned char[]){0, 51, 102, 255}, 0, NULL));
}

static void test_a_picture_lies_on_the_plane(void **state) {
    write_png();
    const char *script =
        "b.image { path = 'map.png', size = { 4, 1, 8 }, center = { 10, 0, 0 }, %s }";
    assert_near(value_of(text(script, ""), 11, 5, -2), 0.2, 1e-6);
    assert_near(value_of(text(script, ""), 10, 5, 2), 0.7, 1e-6);
    assert_near(value_of(text(script, ""), 15, 0, 2), 0, 0);
    assert_near(value_of(text(script, "wrap = 'hold'"), 50, 0, 2), 1, 1e-6);
    assert_near(value_of(text(script, "wrap = 'repeat'"), 13, 0, -6), 0.4, 1e-6);
    assert_near(value_of(text(script, "srgb = true"), 9, 0, 2), 0.13287, 1e-5);
    assert_near(value_of(text(script, "read = 'alpha'"), 9, 0, 2), 1, 0);
    field field = field_open(text(script, "wrap = 'repeat'"), NULL);
    assert_near(field_read(&field, 11, 0, 2, 9).value[0], 0.4, 1e-6);
    field_close(&field);
    run_ok("head -c 50 map.png > cut.png");
    assert_refused("b.image { path = 'cut.png' }", NULL, "damaged or truncated");
    write_file("not.png", "hello");
    assert_refused("b.image { path = 'not.png' }", NULL, "not a PNG");
}

static void test_an_exr_keeps_its_range(void **state) {
    float pixels[] = {12.5F, -3, 0.25F, 0, 0, 0};
    const brine_picture_channel channels[] = {
        {"R", pixels, 3}, {"G", pixels + 1, 3}, {"B", pixels + 2, 3}};
    assert_true(brine_exr_write("map.exr", &(brine_channels){2, 1, channels, 3}, NULL));
    reading left = read_once("b.image { path = 'map.exr', read = 'color' }", NULL, -0.25, 0, 0);
    for (int c = 0; c < 3; c++)
        assert_near(left.value[c], pixels[c], 0);
    run_ok("head -c -8 map.exr > cut.exr");
    assert_refused("b.image { path = 'cut.exr' }", NULL, "cut.exr: ");
}

/* An upright square, whose u runs up it and whose v runs along x. */
static void test_a_picture_follows_uvs(void **state) {
    write_png();
    write_file(
        "wall.obj",
        "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nvt 0 0\nvt 0 1\nvt 1 1\nvt 1 0\nf 1/1 2/2 3/3 4/4\n");
    field field = field_open("b.image { path = 'map.png', wrap = 'hold', mesh = b.mesh { path = "
                             "'wall.obj' }:transform { translate = { 0, 0, 7 } } }",
                             NULL);
    assert_near(field_at(&field, 1, 3, 7.5), 1, 1e-6);
    assert_near(field_at(&field, 3, 3, 0), 0.2, 1e-6);
    assert_near(field_read(&field, 3, 3, 7, 4).value[0], 0.4, 1e-6);
    field_close(&field);
    write_file("g.lua", "return require 'brine'.mesh { path = 'wall.obj' }:deform { 1 }");
    assert_contains(run_ok("brine bake g.lua -o moved.obj && cat moved.obj").out, "vt 0 1\n");
    assert_refused("b.image { path = 'map.png', mesh = b.grid {} }", NULL, "has no UVs");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_picture_lies_on_the_plane),
        cmocka_unit_test(test_an_exr_keeps_its_range),
        cmocka_unit_test(test_a_picture_follows_uvs),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
