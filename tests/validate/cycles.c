/* Has Cycles render a hand-off, and compares its depths with those of brine render. */
#include "tests/support/pictures.h"

#include "engine/io/picture.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 480,
    HEIGHT = 270,
    DETAIL = 2, /* pixels across a face */
};

static const char shot[] = "return { surface = b.union { b.ocean { wind_speed = 6, fetch = 12e3 }, "
                           "b.torus { radius = 1.2 }:transform { "
                           "rotate = { 70, 0, 20 }, translate = { 0, 1, 0 } }, smooth = 0.3 }, "
                           "spray = b.scatter { b.sphere { center = { 2, 2.5, 0 } }, "
                           "spacing = 0.4 }:set_attribute('radius', 0.1), scene = { camera = { "
                           "position = { 1, 2, 7 }, look_at = { 0, 1.2, 0 } } } }";

/* Whether Brine has this depth within a face's size of the pixel, across the picture and along it.
 */
static bool is_found_near(const render_image *image, int x, int y, double depth) {
    double least = INFINITY, most = 0, face = DETAIL * 2 * tan(25 * M_PI / 180) / WIDTH;
    for (int row = y - DETAIL; row <= y + DETAIL; row++) {
        for (int column = x - DETAIL; column <= x + DETAIL; column++) {
            double own = image->layers[(size_t)(row * WIDTH + column) * RENDER_LAYER_CHANNELS];
            least = fmin(least, own);
            most = fmax(most, own);
        }
    }
    return depth >= least * (1 - face) && depth <= most * (1 + face);
}

static void test_cycles_sees_the_same_silhouette_and_depth(void **state) {
    write_file("g.lua", text("local b = require 'brine' %s", shot));
    outcome said = run_command(text("brine handoff g.lua -o out --size %dx%d --detail %d && "
                                    "blender --background --python-exit-code 1 "
                                    "--python out/import_blender.py --python "
                                    "\"$BRINE_SOURCE/tests/validate/cycles_depth.py\" >log",
                                    WIDTH, HEIGHT, DETAIL));
    assert_int_equal(said.status, 0);
    brine_picture cycles;
    assert_true(brine_picture_read("depth0001.exr", (brine_exr_choice){0}, &cycles, NULL));
    render_image own = picture_of(shot, WIDTH, HEIGHT, 1);
    double count = 0, outline = 0, apart = 0, close = 0;
    for (int y = DETAIL; y < HEIGHT - DETAIL; y++) {
        for (int x = DETAIL; x < WIDTH - DETAIL; x++, count++) {
            size_t pixel = (size_t)y * WIDTH + (size_t)x;
            double theirs = cycles.pixels[4 * pixel] < 1e6 ? cycles.pixels[4 * pixel] : INFINITY;
            double ours = own.layers[pixel * RENDER_LAYER_CHANNELS];
            outline += isinf(theirs) != isinf(ours);
            apart += !is_found_near(&own, x, y, theirs);
            close += theirs == ours || fabs(theirs / ours - 1) < 0.01;
        }
    }
    printf("silhouettes differ in %.3f%% of pixels; %.1f%% of depths agree within 1%%; %.3f%% are "
           "over a face apart\n",
           100 * outline / count, 100 * close / count, 100 * apart / count);
    assert_true(outline / count < 0.005 && apart / count < 0.001);
    render_image_release(&own);
    free(cycles.pixels);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_cycles_sees_the_same_silhouette_and_depth)};
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
