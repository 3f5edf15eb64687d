/* What particles become for rendering: clouds, foam layers and damp. */
#include "nodes/points/tearing.h"
#include "tests/support/geometry.h"

#include <math.h>
#include <string.h>

#define PARTICLES "b.scatter { b.sphere {}, spacing = 0.12 }:set_attribute('radius', 0.03)"

static double total(const brine_geometry *points, double power) {
    double sum = 0;
    for (size_t i = 0; i < points->point_count; i++)
        sum +=
            attribute_at(points, "count", 0, i) * pow(attribute_at(points, "radius", 0, i), power);
    return sum;
}

static void test_a_cloud_keeps_its_volume_and_has_its_sauter_mean(void **state) {
    const brine_geometry *pieces = NULL;
    double volume = (double)count_points(PARTICLES) * pow(0.03, 3);
    field field = open_geometry(PARTICLES ":cloud { drop_radius = 0.002 }", NULL, &pieces);
    assert_int_equal(pieces->point_count, 15 * count_points(PARTICLES));
    assert_near(total(pieces, 3), volume, 1e-5 * volume);
    assert_near(total(pieces, 3) / total(pieces, 2), 0.002, 0.02 * 0.002);
    field_close(&field);
}

static void test_a_particle_smaller_than_a_drop_stays_itself(void **state) {
    const brine_geometry *pieces = NULL;
    field field = open_geometry(
        "b.points { positions = { { 0, 0, 0 } } }:cloud { radius = 1e-4, spread = 0 }", NULL,
        &pieces);
    assert_int_equal(pieces->point_count, 1);
    assert_near(attribute_at(pieces, "count", 0, 0), 1, 0);
    assert_near(attribute_at(pieces, "radius", 0, 0), 1e-4, 1e-9);
    field_close(&field);
}

/* A parent goes 0.25 m in the frame. Its pieces only drift apart, and turn with its path. */
static void test_pieces_fly_with_their_particle(void **state) {
    const char *script =
        "b.particle_solver { emission = 1e4 * b.sphere {}:mask {} * b.less(b.time(), 0.05), "
        "velocity = { 6, 4, 0 }, force = { 0, -9.81, 0 } }:cloud { radius = 0.03 }";
    const brine_geometry *before = NULL, *after = NULL;
    field first = open_geometry(script, &(field_options){.time = 10.0 / 24}, &before);
    field second = open_geometry(script, &(field_options){.time = 11.0 / 24}, &after);
    assert_true(before->point_count > 1000 && before->point_count == after->point_count);
    double squares = 0, count = 0;
    for (size_t i = 0; i < before->point_count; i += 97) {
        size_t same = 0;
        while (same + 1 < after->point_count &&
               attribute_at(after, "id", 0, same) != attribute_at(before, "id", 0, i))
            same++;
        squares += pow(after->position[0][same] - before->position[0][i] - 0.25, 2);
        count++;
        assert_near(attribute_at(after, "radius", 0, same), attribute_at(before, "radius", 0, i),
                    0);
    }
    assert_near(sqrt(squares / count), 0, 0.03); /* the parent's radius */
    field_close(&first);
    field_close(&second);
}

enum {
    SIDE = 128
};

/* A block of water's information dimension: the bits that its place gains as boxes are halved. */
static double dimension_after(const brine_holes *holes, double age, int per_metre) {
    static int boxes[2][SIDE * SIDE * SIDE];
    const int count = 300000;
    memset(boxes, 0, sizeof boxes);
    for (int i = 0; i < count; i++) {
        double p[3] = {next_random() / 2, next_random() / 2, next_random() / 2}, way[3];
        brine_tear(holes, p, age, way);
        for (int fine = 0; fine < 2; fine++) {
            int box = 0;
            for (int axis = 0; axis < 3; axis++)
                box = box * SIDE + (int)((p[axis] + way[axis] + 4) * (per_metre << fine)) % SIDE;
            boxes[fine][box]++;
        }
    }
    double bits = 0;
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        bits += boxes[0][i] * log2(fmax(boxes[0][i], 1)) - boxes[1][i] * log2(fmax(boxes[1][i], 1));
    return bits / count;
}

static void test_spray_tears_into_sheets_ligaments_and_drops(void **state) {
    const brine_geometry *particles = NULL;
    field field = open_geometry(
        "b.scatter { b.box { size = 6 }, spacing = 0.15 }:set_attribute('radius', 0.065)", NULL,
        &particles);
    brine_holes holes;
    assert_true(brine_holes_choose(&holes, field.context, particles, 2.5, 0, NULL));
    double expected = (double)particles->point_count * 4 * M_PI / 3 * pow(0.065 / 2.5, 3) / 0.0025;
    assert_near((double)holes.centres->point_count, expected, 3 * sqrt(expected));
    assert_near(dimension_after(&holes, 0.05, 32), 2, 0.25);
    assert_near(dimension_after(&holes, 0.2, 64), 1, 0.25);
    assert_near(dimension_after(&holes, 0.9, 64), 0, 0.25);
    brine_holes_release(&holes);
    field_close(&field);
}

static double mean_over_square(const char *script, double y) {
    field field = field_open(script, NULL);
    double sum = 0;
    for (int i = 0; i < 2000; i++)
        sum += field_at(&field, 0.4 * next_random(), y, 0.4 * next_random());
    field_close(&field);
    return sum / 2000;
}

static double empty_share(const char *attribute) {
    return mean_over_square(
        text("b.less(b.scatter { b.box { size = 2 }, spacing = 0.05 }:set_attribute('age', 0.2)"
             ":set_attribute('%s', 0):cloud { radius = 0.009, clump = 1 }:fog { voxel = 0.015 }, "
             "2e-3)",
             attribute),
        0);
}

static void test_spray_tears_and_bubbles_do_not(void **state) {
    assert_true(empty_share("is_spray") > 2 * empty_share("is_foam"));
}

/* Spheres of radius r that fill a share f of space have an extinction of 3 f / 4 r. */
static void test_fog_gives_a_clouds_extinction(void **state) {
    const char *lattice =
        "b.scatter { b.box { size = 2 }, spacing = 0.08 }:set_attribute('radius', 0.01)";
    double share = (double)count_points(lattice) * 4 * M_PI / 3 * 1e-6 / 8;
    assert_near(mean_over_square(text("%s:fog { voxel = 0.08, extinction = true }", lattice), 0) /
                    (0.75 * share / 0.01),
                1, 0.05);
    assert_near(mean_over_square(
                    text("%s:cloud { drop_radius = 0.001 }:fog { voxel = 0.08, extinction = true }",
                         lattice),
                    0) /
                    (0.75 * share / 0.001),
                1, 0.05);
}

#define DISCS "b.grid { size = 2, resolution = 101 }"

/* Each disc has a square of 2 cm. */
static void test_foam_covers_as_much_as_its_discs(void **state) {
    double cover = M_PI * 0.006 * 0.006 / 0.0004;
    const char *layer = "%s:foam_layer { " DISCS ", radius = 0.006, thickness = 0.1 }%s";
    assert_near(mean_over_square(text(layer, "b.plane {}", ":channel 'whitecaps'"), 0.02), cover,
                0.01);
    assert_near(mean_over_square(text(layer, "b.plane {}", ""), 0), -0.1 * cover, 0.001);
    assert_near(
        mean_over_square(
            text(layer, "b.plane {}:with_channel('whitecaps', 0.5)", ":channel 'whitecaps'"), 0),
        1 - 0.5 * (1 - cover), 0.01);
}

static void test_lace_has_holes_and_keeps_its_cover_at_every_distance(void **state) {
    for (int i = 0; i < 12; i++) {
        double cover = 0.05 + 0.3 * (i % 4), width = (const double[]){0.002, 0.05, 0.5}[i / 4];
        double sum = 0, squares = 0;
        field lace = field_open(text("b.lace { %g }", cover), NULL);
        for (int k = 0; k < 100000; k++) {
            double value =
                field_read(&lace, 300 * next_random(), 0, 300 * next_random(), width).value[0];
            sum += value / 100000;
            squares += value * value / 100000;
        }
        assert_near(sum, cover, 0.06 * cover);
        assert_true(width > 0.01 || squares - sum * sum > 0.3 * cover * (1 - cover));
        field_close(&lace);
    }
}

static void test_lace_is_carried_by_its_displacement(void **state) {
    assert_near(mean_over_square("b.abs(b.lace { 0.5, { 3, 1, -2 } } - "
                                 "b.lace { 0.5 }:transform { translate = { 3, 5, -2 } })",
                                 0),
                0, 1e-3);
}

/* Foam is laid on a current at once, so after a second its lace has gone as far as the water. */
static void test_lace_travels_with_its_foam(void **state) {
    const char *script = "local river = b.plane {}:with_channel('velocity', { 0.5, 0, 0 }) "
                         "local white = b.whitewater { river, foam = 0.6 * b.less(b.time(), 0.05), "
                         "region = b.box { size = 2 }, "
                         "life = 100, feature_size = 0.01, two_way = false } "
                         "return river:foam_layer { white.foam }:channel 'displacement'";
    reading travel = read_once(script, &(field_options){.time = 1}, 0.5, 0, 0);
    assert_near(travel.value[0], 0.5, 0.03);
    assert_near(travel.value[2], 0, 0.03);
}

/* The water falls from 0.3 m to 0 in the first half second. Two seconds later it has all dried. */
static void test_a_solid_stays_damp_and_then_dries(void **state) {
    const char *script = "b.damp { b.box { size = { 1, 2, 1 } }, b.plane {} - b.max(0.3 - 0.6 * "
                         "b.time(), 0), dry = 1, voxel = 0.04 }";
    assert_near(read_once(script, &(field_options){.time = 0.75}, 0.5, 0.2, 0).value[0], 1, 0.2);
    assert_near(read_once(script, &(field_options){.time = 0.75}, 0.5, 0.6, 0).value[0], 0, 0);
    assert_near(read_once(script, &(field_options){.time = 2.5}, 0.5, 0.2, 0).value[0], 0, 0);
}

static double roughness_along(field *field, double dx, double dz) {
    double sum = 0;
    for (int i = 0; i < 4000; i++) {
        double x = 300 * next_random(), z = 300 * next_random();
        sum += fabs(field_at(field, x + dx, 0, z + dz) - field_at(field, x, 0, z));
    }
    return sum;
}

static void test_whitecaps_leave_streaks_along_the_wind(void **state) {
    field sea = field_open(
        "b.ocean { wind_speed = 20, direction = 90, min_wavelength = 2 }.whitecaps", NULL);
    assert_true(roughness_along(&sea, 0.5, 0) > 1.3 * roughness_along(&sea, 0, 0.5));
    field_close(&sea);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_cloud_keeps_its_volume_and_has_its_sauter_mean),
        cmocka_unit_test(test_a_particle_smaller_than_a_drop_stays_itself),
        cmocka_unit_test(test_pieces_fly_with_their_particle),
        cmocka_unit_test(test_spray_tears_into_sheets_ligaments_and_drops),
        cmocka_unit_test(test_spray_tears_and_bubbles_do_not),
        cmocka_unit_test(test_fog_gives_a_clouds_extinction),
        cmocka_unit_test(test_foam_covers_as_much_as_its_discs),
        cmocka_unit_test(test_lace_has_holes_and_keeps_its_cover_at_every_distance),
        cmocka_unit_test(test_lace_is_carried_by_its_displacement),
        cmocka_unit_test(test_lace_travels_with_its_foam),
        cmocka_unit_test(test_a_solid_stays_damp_and_then_dries),
        cmocka_unit_test(test_whitecaps_leave_streaks_along_the_wind),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
