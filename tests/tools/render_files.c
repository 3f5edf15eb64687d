/* What brine render writes: layers, movies, flipbooks, and pictures that are denoised or put
 * through a view. */
#include "tests/support/pictures.h"

#include "engine/base/srgb.h"
#include "engine/io/picture.h"

#include <stdlib.h>

/* The first channel of a layer, at a pixel. */
static double value_in(const char *path, const char *layer, size_t x, size_t y) {
    brine_picture picture;
    brine_error error;
    if (!brine_picture_read(path, (brine_exr_choice){layer}, &picture, &error))
        fail_msg("%s", error.message);
    double value = picture.pixels[4 * (y * picture.width + x)];
    free(picture.pixels);
    return value;
}

static void write_graph(const char *outputs, const char *scene) {
    write_file("g.lua",
               text("local b = require 'brine' return { %s, scene = { %s } }", outputs, scene));
}

#define PLATE                                                                                      \
    "sky = { environment = 'white.exr', haze = 0, visible = false }, camera = { position = { 0, "  \
    "0, 400 }, look_at = 0, fov = 1.146 }"

/* The picture is 8 m wide, in 8 pixels. The mist has an optical depth of 1. */
static void test_alpha_mattes_and_holdouts(void **state) {
    write_graph("wall = b.box { center = { -3, 0, 0 }, size = { 3, 9, 1 } }, actor = b.box { "
                "center = { 0, 0, 0 }, size = { 3, 9, 1 } }, "
                "mist = b.box { center = { 0, 0, 3 }, size = { 12, 12, 1 } }:mask {}:as_density()",
                PLATE ", materials = { wall = { 'solid', color = 0.5 }, actor = { 'solid', holdout "
                      "= true }, mist = { color = 0 } }");
    run_ok("brine render g.lua -o a.exr --size 8x1 --samples 256 --noise 0");
    double mist = 1 - exp(-1);
    assert_near(value_in("a.exr", "A", 0, 0), 1, 0.01);
    assert_near(value_in("a.exr", "matte.wall", 0, 0), 1 - mist, 0.01);
    assert_near(value_in("a.exr", "albedo.R", 0, 0), 0.5 * (1 - mist), 0.02);
    assert_near(value_in("a.exr", "A", 4, 0), mist, 0.01);
    assert_near(value_in("a.exr", "matte.actor", 4, 0), 1 - mist, 0.01);
    assert_near(value_in("a.exr", "matte.mist", 7, 0), mist, 0.01);
    run_ok("brine render g.lua -o a.exr --size 8x1 --output actor --output wall");
    assert_near(value_in("a.exr", NULL, 4, 0) + value_in("a.exr", NULL, 7, 0) +
                    value_in("a.exr", "A", 7, 0),
                0, 0);
}

/* A sphere hides (r / d)^2 of an even sky from the ground beneath it. */
static void test_a_shadow_catcher_takes_only_shadows(void **state) {
    write_graph("floor = b.plane {}, ball = b.sphere { center = { 0, 2, 0 } }",
                "sky = { environment = 'white.exr', haze = 0 }, camera = { position = { 0, 0.5, "
                "0.01 }, look_at = 0, fov = 1 }, "
                "materials = { floor = { 'solid', shadow_catcher = true }, ball = { 'solid', color "
                "= 0, ior = 1 } }");
    run_ok("brine render g.lua -o a.exr --size 32x32 --samples 16 && brine render g.lua -o "
           "bare.exr --size 32x32 --output floor");
    for (size_t x = 8; x < 24; x++) {
        assert_near(value_in("a.exr", "A", x, 16), 0.25, 0.02);
        assert_near(value_in("a.exr", NULL, x, 16), 0, 0);
        assert_near(value_in("bare.exr", "A", x, 16), 0, 2e-3);
    }
}

static double grain_of(const char *path) {
    double sum = 0;
    for (size_t x = 1; x < 32; x++)
        sum += fabs(value_in(path, NULL, x, 16) - value_in(path, NULL, x - 1, 16));
    return sum;
}

static void test_pictures_are_denoised_if_that_is_installed(void **state) {
    write_graph("mist = b.box { size = 20 }:mask {}:as_density()",
                "camera = { position = { 0, 0, 12 }, look_at = 0 }");
    const char *render = "brine render g.lua --size 32x32 --samples 2 -o";
    outcome without = run_command(text("BRINE_OIDN=./absent %s without.exr", render));
    assert_int_equal(without.status, 0);
    assert_contains(without.err, "warning: not denoised");
    assert_contains(without.err, "tools/setup oidn");
    run_ok(
        text("%s with.exr && %s raw.exr --no-denoise && cmp raw.exr without.exr", render, render));
    assert_true(grain_of("with.exr") < 0.2 * grain_of("raw.exr"));
}

static void test_views_come_from_opencolorio(void **state) {
    write_graph("ball = b.sphere { center = 99 }",
                "sky = { environment = 'white.exr', intensity = 0.18 }, camera = { position = { 0, "
                "0, 9 }, look_at = 0 }");
    write_file("studio.ocio",
               "ocio_profile_version: 2\nroles: {default: lin, scene_linear: lin}\n"
               "displays:\n  Monitor:\n    - !<View> {name: Doubled, colorspace: doubled}\n"
               "colorspaces:\n  - !<ColorSpace> {name: lin}\n  - !<ColorSpace>\n    name: doubled\n"
               "    from_scene_reference: !<MatrixTransform> {matrix: [2,0,0,0, 0,2,0,0, 0,0,2,0, "
               "0,0,0,1]}\n");
    const char *render = "brine render g.lua --size 2x2 --no-denoise -o";
    run_ok(text(
        "%s plain.png --view standard && %s aces.png --view ACES && OCIO=studio.ocio %s studio.png",
        render, render, render));
    assert_near(value_in("plain.png", NULL, 0, 0), brine_to_srgb(0.18F), 1.0 / 255);
    assert_near(value_in("aces.png", NULL, 0, 0), brine_to_srgb(0.104F),
                2.0 / 255); /* where ACES puts mid grey */
    assert_near(value_in("studio.png", NULL, 0, 0), 0.36, 1.0 / 255);
    assert_contains(run_command(text("%s a.png --view Flim", render)).err,
                    "no view 'Flim' (there are: Film, ACES, Standard)");
    assert_contains(run_command(text("%s a.exr --view ACES", render)).err,
                    "takes no --burn-in, --display or --view");
}

static void test_a_movie_has_its_frames_rate_and_numbers(void **state) {
    write_graph("ball = b.sphere {}, settings = { fps = 30 }", "");
    run_ok("brine render g.lua -o 'a: b.mp4' --frames 8-14 --step 2 --size 65x37 --flipbook "
           "--burn-in");
    assert_contains(
        run_ok("ffprobe -v error -count_frames -show_entries "
               "stream=width,height,r_frame_rate,nb_read_frames -of csv 'file:a: b.mp4'")
            .out,
        "66,38,15/1,4");
    run_ok("brine render g.lua -o 'n#.png' --frames 7-8 --size 64x36 --flipbook --burn-in");
    assert_near(value_in("n7.png", NULL, 13, 34), 0, 0); /* the lower left of the last digit */
    assert_near(value_in("n8.png", NULL, 13, 34), 1, 0);
    assert_contains(run_command("brine render g.lua -o 'a.####.mp4' --frames 1-2").err,
                    "a movie is one file");
}

static void test_a_movie_that_fails_leaves_the_old_one(void **state) {
    write_graph("ball = b.sphere {}", "");
    write_file("old.mp4", "kept");
    outcome failed = run_command(
        "mkdir -p bin && printf '#!/bin/sh\\nexit 1\\n' >bin/ffmpeg && chmod +x bin/ffmpeg && "
        "PATH=$PWD/bin:$PATH brine render g.lua -o old.mp4 --frames 1-9 --size 200x200 --flipbook");
    assert_contains(failed.err, "ffmpeg has failed");
    assert_contains(
        run_command("PATH=/absent \"$BRINE_PROGRAM\" render g.lua -o old.mp4 --flipbook").err,
        "install it to make movies");
    assert_string_equal(run_ok("cat old.mp4").out, "kept");
}

static void test_a_flipbook_shows_every_kind_of_output(void **state) {
    static const char *const things[] = {
        "b.sphere {}", "b.sphere {}:to_mesh { voxel = 0.2 }",
        "30 * b.sphere {}:mask {}:as_density()",
        "b.points { positions = { { 0, 0, 0 } } }:set_attribute('radius', 1)",
        "b.scatter { b.sphere {}, spacing = 0.1 }:cloud { radius = 0.04 }"};
    for (size_t i = 0; i < BRINE_COUNT_OF(things); i++) {
        write_graph(text("thing = %s", things[i]), PLATE);
        run_ok("brine render g.lua -o a.exr --size 33x33 --flipbook");
        assert_near(value_in("a.exr", "A", 16, 16), 1, 0.02);
        assert_true(value_in("a.exr", NULL, 16, 16) > 0.02);
        assert_near(value_in("a.exr", "A", 2, 2), 0, 0);
    }
}

/* A thin slab is 4 m above the sea, where the composite is the sea's own distance. */
static void test_water_high_above_its_guide_is_not_missed(void **state) {
    write_graph("surface = b.liquid { guide = b.plane {}, domain = b.box { size = { 3, 10, 3 } }, "
                "voxel = 0.05, depth = 0.2, edge = 0.3, "
                "initial = b.box { size = { 1, 1, 0.2 }, center = { 0, 4, 0 } } }.composite",
                "camera = { position = { 0, 4, 9 }, look_at = { 0, 4, 0 }, fov = 4 }");
    run_ok("brine render g.lua -o a.exr --size 48x48 --samples 1 --no-denoise");
    for (size_t i = 0; i < 48; i++)
        assert_near(value_in("a.exr", "Z", i, i), 8.9, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_alpha_mattes_and_holdouts),
        cmocka_unit_test(test_a_shadow_catcher_takes_only_shadows),
        cmocka_unit_test(test_pictures_are_denoised_if_that_is_installed),
        cmocka_unit_test(test_views_come_from_opencolorio),
        cmocka_unit_test(test_a_movie_has_its_frames_rate_and_numbers),
        cmocka_unit_test(test_a_movie_that_fails_leaves_the_old_one),
        cmocka_unit_test(test_a_flipbook_shows_every_kind_of_output),
        cmocka_unit_test(test_water_high_above_its_guide_is_not_missed),
    };
    return cmocka_run_group_tests(tests, enter_folder_with_skies, leave_scratch_folder);
}
