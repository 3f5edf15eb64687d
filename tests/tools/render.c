/* The renderer against optics. */
#include "tests/support/pictures.h"

#include "engine/io/picture.h"
#include "tools/render/film.h"
#include "tools/render/optics.h"

#include <stdlib.h>

#define INDEX 1.333
#define WHITE "sky = { environment = 'white.exr', haze = 0 }"
#define LOSSLESS "color = 1, absorption = 0"

/* From the angles, as Fresnel wrote it. */
static double reflectance(double incidence, double ratio) {
    if (sin(incidence) * ratio >= 1)
        return 1;
    double bent = asin(sin(incidence) * ratio), less = incidence - bent, more = incidence + bent;
    return (pow(sin(less) / sin(more), 2) + pow(tan(less) / tan(more), 2)) / 2;
}

static void test_a_white_furnace_stays_white(void **state) {
    static const char *const subjects[][2] = {
        {"b.torus { tube_radius = 0.6 } + b.noise { size = 0.4, amplitude = 0.2 }",
         "'water', roughness = 0.2"},
        {"b.sphere {}", "'foam'"},
        {"b.sphere {}", "'bubbles'"},
        {"b.torus { tube_radius = 0.6 }", "'solid'"},
        {"b.scatter { b.sphere {}, spacing = 0.2 }", "'spray'"},
        {"b.scatter { b.sphere {}, spacing = 0.2 }", "'foam'"},
        {"b.scatter { b.sphere {}, spacing = 0.2 }", "'thin_wall'"},
        {"b.soap_fill { b.sphere {}, radius = 0.1 }", "'soap'"},
        {"b.sphere {}:mask { feather = 0.5 }:as_density()", "'foam', density = 6"},
        {"b.sphere {}:to_mesh { voxel = 0.2 }", "'water'"},
    };
    for (size_t i = 0; i < 2 * BRINE_COUNT_OF(subjects); i++) {
        bool is_under = i % 2;
        const char *script = text(
            "return { thing = %s, surface = b.ocean { wind_speed = 14, min_wavelength = 1 "
            "}:offset(%d), "
            "scene = { " WHITE ", camera = { position = { 0, 2, 3 }, look_at = 0 }, materials = { "
            "thing = { %s, " LOSSLESS " }, surface = { scattering = 0.2, " LOSSLESS " } } } }",
            subjects[i / 2][0], is_under ? 6 : -3, subjects[i / 2][1]);
        assert_near(mean_green(script, 12, 8) / (is_under ? INDEX * INDEX : 1), 1, 0.01);
    }
}

/* One pixel of level water, at an angle from its normal. */
static double level_water(double degrees, double height, const char *material) {
    double run = tan(degrees * RADIANS_PER_DEGREE) * fabs(height);
    return mean_green(text("return { surface = b.plane {}, scene = { " WHITE
                           ", materials = { surface = { roughness = 0, "
                           "scattering = 0, %s } }, camera = { position = { %.17g, %g, 0 }, "
                           "look_at = 0, fov = 0.01 } } }",
                           material, run, height),
                      1, 256);
}

static void test_level_water_reflects_as_fresnel_says(void **state) {
    static const double angles[] = {1, 30, 53.1, 70, 80, 88};
    for (size_t i = 0; i < BRINE_COUNT_OF(angles); i++) {
        double expected = reflectance(angles[i] * RADIANS_PER_DEGREE, 1 / INDEX);
        assert_near(level_water(angles[i], 1, "absorption = 10"), expected, 1e-3 * expected);
    }
}

/* The window ends at 48.6 degrees. Light that is squeezed into it is brighter by the index squared.
 */
static void test_snells_window(void **state) {
    static const double angles[] = {1, 30, 45, 48.4, 48.8, 70};
    for (size_t i = 0; i < BRINE_COUNT_OF(angles); i++) {
        double angle = angles[i] * RADIANS_PER_DEGREE;
        double expected = INDEX * INDEX * (1 - reflectance(angle, INDEX)) * exp(-0.05 / cos(angle));
        assert_near(level_water(angles[i], -1, "absorption = 0.05"), expected, 3e-3);
    }
}

static void test_slabs_follow_beers_law(void **state) {
    const char *script =
        "return { slab = %s, scene = { " WHITE ", materials = { slab = { %s } }, camera = { "
        "position = { 0, 0, 9 }, look_at = 0, fov = 0.01 } } }";
    for (int thickness = 1; thickness <= 3; thickness++) {
        const char *box = text("b.box { size = { 9, 9, %d } }", thickness);
        assert_near(
            mean_green(text(script, box, "ior = 1, scattering = 0, absorption = 0.5"), 1, 64),
            exp(-0.5 * thickness), 1e-3);
        assert_near(mean_green(text(script, text("%s:mask {}:as_density()", box),
                                    "color = 0, density = 0.5"),
                               1, 4096),
                    exp(-0.5 * thickness), 2e-3);
    }
}

/* A black sphere of radius 1 moves 2 m in the half frame after the frame's time, so at x it covers
 * the axis for a share of the shutter that rises from 0 at -1 to 1 at 1, and falls to 0 at 3. */
static void test_a_one_sided_shutter_blurs_ahead(void **state) {
    static const char *const movers[] = {
        "b.sphere {}:transform { keys = { { -1, translate = { -96, 0, 0 } }, { 1, translate = { "
        "96, 0, 0 } } } }",
        "point:set_attribute('radius', 1)",
        "b.sphere {}:to_mesh { voxel = 0.05 }:instance { point, radius = 1 }",
        "b.sphere {}:to_mesh { voxel = 0.05 }:set_attribute('velocity', { 96, 0, 0 })"};
    for (size_t i = 0; i < BRINE_COUNT_OF(movers); i++) {
        render_image image =
            picture_of(text("local point = b.points { positions = { { 0, 0, 0 } } "
                            "}:set_attribute('velocity', { 96, 0, 0 }) "
                            "return { ball = %s, scene = { " WHITE
                            ", materials = { ball = { 'solid', color = 0, ior = 1 } }, camera = "
                            "{ position = { 0, 0, 400 }, look_at = 0, fov = 2 * "
                            "math.deg(math.atan(0.01)), shutter_close = 0.5 } } }",
                            movers[i]),
                       80, 1, 512);
        for (int x = 2; x < 80; x += 5)
            assert_near(1 - green_at(&image, x, 0), saturate(1 - fabs((x - 39.5) / 10 - 1) / 2),
                        0.02);
        const float *layers = image.layers + (size_t)40 * RENDER_LAYER_CHANNELS;
        assert_near(layers[0], 399, 0.01);
        assert_near(layers[3], 1, 0.01);
        assert_near(layers[4], 96, 1e-3);
        assert_true(isinf(image.layers[0]));
        render_image_release(&image);
    }
}

/* A still sphere does the same for a camera that moves the other way. That starts 4 m to the right,
 * a frame earlier. */
static void test_a_travelling_camera_blurs_what_is_still(void **state) {
    render_image image = picture_of(
        "return { ball = b.sphere {}, settings = { first_frame = 2 }, scene = { " WHITE
        ", materials = { ball = { 'solid', color = 0, ior = 1 } }, camera = { position = { 4, 0, "
        "400 }, look_at = { 4, 0, 0 }, velocity = { -96, 0, 0 }, fov = 2 * "
        "math.deg(math.atan(0.01)), shutter_close = 0.5 } } }",
        80, 1, 512);
    for (int x = 2; x < 80; x += 5)
        assert_near(1 - green_at(&image, x, 0), saturate(1 - fabs((x - 39.5) / 10 - 1) / 2), 0.02);
    render_image_release(&image);
}

/* An edge at half the focal distance is blurred by a disc as wide as the lens, in the focal plane.
 */
static void test_depth_of_field(void **state) {
    render_image image = picture_of("return { edge = b.box { center = { -5, 0, 4.95 }, size = { "
                                    "10, 10, 0.1 } }, scene = { " WHITE ", materials = { "
                                    "edge = { 'solid', color = 0, ior = 1 } }, camera = { position "
                                    "= { 0, 0, 10 }, look_at = 0, aperture = 0.4, "
                                    "fov = 2 * math.deg(math.atan(0.04)) } } }",
                                    40, 1, 1024);
    for (int x = 0; x < 40; x++) {
        double along = fmin(fmax((x - 19.5) / 10, -1), 1);
        assert_near(green_at(&image, x, 0),
                    0.5 + (asin(along) + along * sqrt(1 - along * along)) / M_PI, 0.025);
    }
    render_image_release(&image);
}

static void test_an_environments_sun_lights_and_casts_shadows(void **state) {
    double irradiance = 5000 * 4 * (M_PI / 128) * (M_PI / 128) * sqrt(0.5);
    const char *script =
        "return { floor = b.plane {}, ball = b.sphere { center = { 0, 3, -3 } }, scene = { sky = { "
        "environment = 'sunny.exr', azimuth = %d }, materials = { floor = { 'solid', color = 0.5, "
        "ior = 1 }, "
        "ball = { 'solid', color = 0, ior = 1 } }, camera = { position = { 0, 1, 0 }, look_at = 0, "
        "fov = 1 } } }";
    assert_near(mean_green(text(script, 90), 1, 64), 0.5 / M_PI * irradiance * sqrt(0.5), 0.01);
    assert_near(mean_green(text(script, 0), 1, 64), 0, 0.01);
}

/* Glints and facets are two accounts of one surface: a sun's light must go where the facets send
 * it. */
static void test_glints_agree_with_the_facets(void **state) {
    for (int i = 0; i < 6; i++) {
        double angle = (10 + 15 * (i - i % 2)) * RADIANS_PER_DEGREE, sums[2] = {0}, share = 0;
        render_facets facets = {{0, 1, 0}, 0.005, i % 2 ? INDEX : 1 / INDEX};
        vec3 direction = {sin(angle / (1 + i % 2)), -cos(angle / (1 + i % 2)), 0};
        for (uint32_t k = 0; k < 1 << 20; k++) {
            render_pair random = render_sequence(k, 1);
            double y = 2 * random.u - 1, level = sqrt(1 - y * y), turn = 2 * M_PI * random.v;
            sums[y < 0] += 4 * M_PI * 0x1p-20 *
                           render_evaluate_bsdf(&facets, direction,
                                                (vec3){level * cos(turn), y, level * sin(turn)}, 0);
            if (k < 4096)
                share += render_sample_bsdf(&facets, direction, random).reflectance / 4096;
        }
        assert_near(sums[0], share, 0.05 * share);
        assert_near(sums[1], 1 - share, 0.02);
    }
}

static render_image horizon(int sun, double filter, int samples) {
    return picture_of(text("return { surface = b.ocean { wind_speed = 7, fetch = 30e3, "
                           "min_wavelength = 0.3 }, scene = { "
                           "sky = { sun_azimuth = %d, sun_elevation = 25, clouds = 0, haze = 0 }, "
                           "materials = { surface = { "
                           "whitecaps = 0 } }, camera = { position = { 0, 20, 0 }, look_at = { 0, "
                           "0, -1000 }, fov = 8, "
                           "filter = %g } } }",
                           sun, filter),
                      32, 8, samples);
}

static double displayed_error(const render_image *image, const render_image *reference) {
    double sum = 0;
    for (int i = 0; i < 32 * 8; i++)
        sum += pow(render_tone((float)green_at(image, i % 32, i / 32)) -
                       render_tone((float)green_at(reference, i % 32, i / 32)),
                   2);
    return sqrt(sum / (32 * 8));
}

/* Toward the sun's glitter, and away from it. */
static void test_filter_widths_calm_the_horizon(void **state) {
    skip_if_sanitized();
    for (int sun = -78; sun < (is_thorough() ? 90 : 0); sun += 100) {
        render_image reference = horizon(sun, 0, 512), filtered = horizon(sun, 0.7, 8),
                     bare = horizon(sun, 0, 8);
        double with = displayed_error(&filtered, &reference),
               without = displayed_error(&bare, &reference);
        print_message("RMS error with widths %.4f, without %.4f\n", with, without);
        assert_true(with < without);
        render_image_release(&reference);
        render_image_release(&filtered);
        render_image_release(&bare);
    }
}

static void test_outputs_are_framed_and_dressed_by_name(void **state) {
    write_file(
        "g.lua",
        "local b = require 'brine' local function at(x) return b.points { positions = { { x, 50, 0 "
        "} } }"
        ":set_attribute('radius', 1) end return { bubbles = at(-3), spray = at(0), foam = at(3), "
        "speed = b.position(), "
        "mist = (9 * b.sphere { center = { 6, 50, 0 } }:mask {}):as_density(), scene = { " WHITE
        " } }");
    run_ok("brine render g.lua -o a.exr --size 96x54 --breakdown --samples 16");
    brine_picture picture;
    assert_true(brine_picture_read("a.exr", (brine_exr_choice){0}, &picture, NULL));
    double middles[3] = {0}, counts[3] = {0};
    for (size_t i = 0; i < 3 * picture.width * picture.height; i++) {
        const float *pixel = picture.pixels + i / 3 * 4;
        bool is_pure =
            pixel[i % 3] > 2 * pixel[(i + 1) % 3] && pixel[i % 3] > 2 * pixel[(i + 2) % 3];
        counts[i % 3] += is_pure;
        middles[i % 3] += is_pure * (double)(i / 3 % 96);
    }
    free(picture.pixels);
    assert_true(counts[0] > 20 && counts[1] > 20 && counts[2] > 20);
    assert_true(middles[2] / counts[2] < middles[1] / counts[1] &&
                middles[1] / counts[1] < middles[0] / counts[0]);
    assert_contains(run_command("brine render g.lua -o a.png --output speed").err,
                    "'speed' is a vec3 field");
}

static void test_every_primitive_renders_the_same_on_any_threads(void **state) {
    run_ok("for threads in 1 3; do for height in 0.9 -1.4; do brine render "
           "\"$BRINE_SOURCE/graphs/primitives.lua\" -o "
           "$threads$height.exr --size 48x27 --samples 4 --threads $threads --set height=$height "
           "|| exit; done; done; "
           "cmp 10.9.exr 30.9.exr && cmp 1-1.4.exr 3-1.4.exr");
}

static void test_what_cannot_be_seen_is_refused(void **state) {
    static const char *const cases[][2] = {
        {"b.sphere {}:mask { feather = 0.2 }", "use as_density()"},
        {"{ surface = b.plane {}, haze = 5 * b.sphere {}:mask {}, scene = { materials = { haze = "
         "'mist' } } }",
         "'haze' is never negative"},
        {"{ surface = b.plane {}, scene = { materials = { surface = false } } }",
         "hides every output"},
        {"{ surface = b.plane {}, scene = { sky = { environment = 'none.exr' } } }",
         "none.exr: No such file"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        write_file("g.lua", text("local b = require 'brine' return %s", cases[i][0]));
        assert_contains(run_command("brine render g.lua -o refused.png --size 8x8").err,
                        cases[i][1]);
    }
}

static void test_a_solid_point_is_dark_on_its_far_side(void **state) {
    assert_near(mean_green("return { ball = b.points { positions = { { 0, 0, 0 } } }, scene = { "
                           "sky = { environment = "
                           "'sunny.exr' }, materials = { ball = { 'solid', radius = 1 } }, camera "
                           "= { position = { 0, 0, 9 }, "
                           "look_at = 0, fov = 1 } } }",
                           1, 16),
                0, 1e-3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_white_furnace_stays_white),
        cmocka_unit_test(test_level_water_reflects_as_fresnel_says),
        cmocka_unit_test(test_snells_window),
        cmocka_unit_test(test_slabs_follow_beers_law),
        cmocka_unit_test(test_a_one_sided_shutter_blurs_ahead),
        cmocka_unit_test(test_a_travelling_camera_blurs_what_is_still),
        cmocka_unit_test(test_depth_of_field),
        cmocka_unit_test(test_an_environments_sun_lights_and_casts_shadows),
        cmocka_unit_test(test_glints_agree_with_the_facets),
        cmocka_unit_test(test_filter_widths_calm_the_horizon),
        cmocka_unit_test(test_outputs_are_framed_and_dressed_by_name),
        cmocka_unit_test(test_every_primitive_renders_the_same_on_any_threads),
        cmocka_unit_test(test_what_cannot_be_seen_is_refused),
        cmocka_unit_test(test_a_solid_point_is_dark_on_its_far_side),
    };
    return cmocka_run_group_tests(tests, enter_folder_with_skies, leave_scratch_folder);
}
