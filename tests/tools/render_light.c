/* The renderer's light in clouds, glass, foam and the sky, against theory and measurement. */
#include "tests/support/pictures.h"

#include "tools/render/air.h"
#include "tools/render/phase.h"

#define WHITE "sky = { environment = 'white.exr', haze = 0 }"
#define SUNNY "sky = { environment = 'sunny.exr', haze = 0 }"
#define MATT "{ 'solid', color = 0.5, ior = 1 }"

static double green_of(const char *script, int samples) {
    return mean_green(script, 1, samples);
}

/* From tracing rays through spheres of water in air, and of air in water. The rainbow is at 42
 * degrees. */
static void test_drops_and_bubbles_scatter_as_spheres_do(void **state) {
    static render_phase phase;
    render_phase_of_spheres(&phase, 1.333, 0);
    assert_near(phase.anisotropy, 0.69, 0.01);
    render_phase_of_spheres(&phase, 1 / 1.333, 0);
    assert_near(phase.anisotropy, 0.77, 0.01);
    assert_true(render_phase_at(&phase, cos(139.5 * RADIANS_PER_DEGREE))[1] >
                5 * render_phase_at(&phase, cos(133 * RADIANS_PER_DEGREE))[1]);
}

/* A deep cloud that only scatters is about as bright as a white card (Chandrasekhar, 1960). It
 * shades its far side. */
static void test_a_cloud_shades_itself(void **state) {
    const char *script =
        "return { mist = b.sphere {}:mask { feather = 0.1 }:as_density(), scene = { " SUNNY
        ", materials = { mist = { density = 300 } }, camera = { position = { 0, %d, %d }, look_at "
        "= 0, fov = 0.1 } } }";
    double lit = green_of(text(script, 5, -5), 1024),
           white_card = 5000 * 4 * pow(M_PI / 128, 2) * sqrt(0.5) / M_PI;
    assert_near(lit / white_card, 1, 0.15);
    assert_true(green_of(text(script, -5, 5), 1024) < 0.05 * lit);
}

static void test_a_fog_of_bubbles_shows_by_default(void **state) {
    const char *script = "return { surface = b.plane {}, aeration = b.scatter { b.sphere { center "
                         "= { 0, -0.6, 0 }, radius = 0.5 }, "
                         "spacing = 0.05 }:fog { radius = %g, voxel = 0.05 }, scene = { " WHITE
                         ", camera = { position = { 0, 3, 0.1 }, look_at = 0, fov = 2 } } }";
    assert_true(green_of(text(script, 0.012), 512) > 3 * green_of(text(script, 1e-5), 512));
}

static double head_on(double from, double to) {
    return pow((from - to) / (from + to), 2);
}

/* Water that reaches into a pane has only glass for a boundary there, and it absorbs all that
 * enters. */
static void test_water_nests_in_glass_and_ice(void **state) {
    static const struct {
        const char *kind;
        double index;
    } panes[] = {{"glass", 1.5}, {"ice", 1.31}};
    for (size_t i = 0; i < BRINE_COUNT_OF(panes); i++) {
        double outer = head_on(1, panes[i].index), inner = head_on(panes[i].index, 1.333);
        assert_near(
            green_of(text("return { surface = b.plane {}, pane = b.box { size = { 9, 0.2, 9 } }, "
                          "scene = { " WHITE
                          ", materials = { pane = { '%s', absorption = 0 }, surface = { absorption "
                          "= 10, scattering = 0, roughness = 0 } }, "
                          "camera = { position = { 0, 5, 0.001 }, look_at = 0, fov = 0.01 } } }",
                          panes[i].kind),
                     4096),
            outer + pow(1 - outer, 2) * inner / (1 - outer * inner), 2e-4);
    }
}

/* The sun is 45 degrees up. The camera is beneath the glass, and looks at the floor in its shadow.
 */
static double floor_behind(const char *glass, const char *material) {
    return green_of(text("return { floor = b.plane {}, glass = %s:transform { rotate = { -45, 0, 0 "
                         "}, translate = { 0, 3, -3 } }, scene = { " SUNNY
                         ", materials = { floor = " MATT ", glass = { 'glass', %s } }, "
                         "camera = { position = { 0, 0.5, 0.01 }, look_at = 0, fov = 1 } } }",
                         glass, material),
                    256);
}

/* A pane lets through (1 - R) / (1 + R). A lens of focal length f gathers the light at a
 * distance d by (f / (f - d))^2. */
static void test_glass_casts_shadows_and_caustics(void **state) {
    double open = floor_behind("b.box { size = 0.1, center = 50 }", ""),
           reflectance = head_on(1, 1.5);
    assert_near(floor_behind("b.box { size = { 1, 0.1, 1 } }", "absorption = 5") / open,
                exp(-0.5) * (1 - reflectance) / (1 + reflectance), 0.04);
    double gain = pow(8 / (8 - sqrt(18)), 2) * pow(1 - reflectance, 2);
    assert_near(floor_behind("(b.sphere { radius = 4, center = { 0, -3.97, 0 } } - b.plane {})",
                             "absorption = 0") /
                    open,
                gain, 0.06 * gain);
}

static void test_a_thin_board_casts_a_whole_shadow(void **state) {
    for (int step = 0; step < 6; step++)
        assert_near(
            green_of(text("return { floor = b.plane {}, board = b.box { size = { 1, 0.05, 1 } "
                          "}:transform { rotate = { -45, 0, 0 }, "
                          "translate = { 0, %d, -%d } }, scene = { " SUNNY
                          ", materials = { floor = " MATT
                          ", board = { 'solid', color = 0, ior = 1 } }, "
                          "camera = { position = { 0, 0.5, 0.01 }, look_at = 0, fov = 1 } } }",
                          2 + step, 2 + step),
                     16),
            0, 1e-3);
}

/* With too few samples for beams, rays come at the far wall from a distance. It is two pixels
 * thick. */
static void test_a_thin_hull_has_no_holes(void **state) {
    render_image image =
        picture_of("return { hull = (b.sphere {} - b.sphere { radius = 0.96 }) & b.plane {}, scene "
                   "= { materials = { hull = 'solid' }, "
                   "camera = { position = { 0, 2, 4 }, look_at = { 0, -0.3, 0 }, fov = 12 } } }",
                   48, 48, 1);
    for (int i = 0; i < 48 * 48; i++)
        assert_true(isfinite(image.layers[(ptrdiff_t)i * RENDER_LAYER_CHANNELS]) || i / 48 < 8);
    render_image_release(&image);
}

/* A wall of a very high index is a mirror. */
static void test_whitecaps_show_in_reflections(void **state) {
    const char *script = "return { surface = b.plane {}:with_channel('whitecaps', %d), wall = "
                         "b.plane { normal = { 0, 0, 1 } }, scene = { " WHITE
                         ", materials = { wall = { 'solid', color = 0, ior = 4, roughness = 0 } }, "
                         "camera = { position = { 0, 4, 1 }, look_at = { 0, 3, 0 }, fov = 1 } } }";
    assert_true(green_of(text(script, 1), 256) > 4 * green_of(text(script, 0), 256));
}

/* Lekner and Dorf find that an albedo of 0.5 falls to about 0.35. */
static void test_a_damp_solid_is_darker(void **state) {
    const char *script =
        "return { floor = b.plane {}, damp = b.clamp(b.position().x), scene = { " WHITE
        ", materials = { floor = " MATT
        " }, camera = { position = { %d, 4, 1 }, look_at = { %d, 0, 0 }, fov = 1 } } }";
    assert_near(green_of(text(script, -3, -3), 64), 0.5, 0.005);
    assert_near(green_of(text(script, 3, 3), 64), 0.35, 0.02);
}

static float corner(double across, double down) {
    return across < 0.5 && down < 0.5 ? 0.8F : 0.1F;
}

static void test_a_mesh_wears_its_texture(void **state) {
    write_environment("corner.exr", corner);
    write_file("card.obj", "v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 "
                           "1\nf 1/1 2/2 3/3 4/4\n");
    render_image image =
        picture_of("return { card = b.mesh { path = 'card.obj' }, scene = { " WHITE
                   ", materials = { card = { texture = 'corner.exr', ior = 1 } }, camera = { "
                   "position = { 0, 0, 3 }, look_at = 0, fov = 30 } } }",
                   8, 8, 16);
    assert_near(green_at(&image, 1, 1), 0.8, 0.01);
    assert_near(green_at(&image, 6, 1), 0.1, 0.01);
    assert_near(green_at(&image, 1, 6), 0.1, 0.01);
    render_image_release(&image);
}

/* The air mass is Kasten and Young's, and the optical depth at 545 nm is of molecules, ozone and
 * the aerosol. Under a clear sky and a high sun, diffuse light is a tenth to a fifth of all (Bird
 * and Hulstrom, 1981). */
static void test_the_sky_is_as_measured(void **state) {
    static render_air air;
    for (int degrees = 10; degrees <= 60; degrees += 25) {
        double rise = sin(degrees * RADIANS_PER_DEGREE),
               mass = 1 / (rise + 0.50572 * pow(degrees + 6.07995, -1.6364));
        render_air_start(&air, (vec3){sqrt(1 - rise * rise), rise, 0}, 0.1);
        assert_near(logf(render_air_transmittance(&air, 0)[1]) / mass, -(0.101 + 0.026 + 0.1),
                    0.008);
    }
    double diffuse = 0, direct = render_air_transmittance(&air, 0)[1] * air.sun.y;
    for (uint32_t i = 0; i < 4096; i++)
        diffuse += render_air_radiance(
                       &air, render_diffuse_direction((vec3){0, 1, 0}, render_sequence(i, 1)))[1] *
                   M_PI / 4096;
    assert_near(diffuse / (diffuse + direct), 0.15, 0.05);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_drops_and_bubbles_scatter_as_spheres_do),
        cmocka_unit_test(test_a_cloud_shades_itself),
        cmocka_unit_test(test_a_fog_of_bubbles_shows_by_default),
        cmocka_unit_test(test_water_nests_in_glass_and_ice),
        cmocka_unit_test(test_glass_casts_shadows_and_caustics),
        cmocka_unit_test(test_a_thin_board_casts_a_whole_shadow),
        cmocka_unit_test(test_a_thin_hull_has_no_holes),
        cmocka_unit_test(test_whitecaps_show_in_reflections),
        cmocka_unit_test(test_a_damp_solid_is_darker),
        cmocka_unit_test(test_a_mesh_wears_its_texture),
        cmocka_unit_test(test_the_sky_is_as_measured),
    };
    return cmocka_run_group_tests(tests, enter_folder_with_skies, leave_scratch_folder);
}
