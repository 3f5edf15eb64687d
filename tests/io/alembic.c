/* Alembic: other programs' archives against the Alembic library's reading, and our own small ones.
 */
#include "tests/support/archive.h"
#include "tests/support/assets.h"

#include "engine/graph/context.h"
#include "engine/io/file.h"
#include "tests/fuzz/readers.h"

#include <stdlib.h>

static const archive_times each_second = {1, (const double[]){0}, 1};

/* A tetrahedron. Alembic's faces run clockwise. */
#define CORNERS 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1
#define FACES                                                                                      \
    {".faceCounts", 'i', 1, NUMBERS(3, 3, 3, 3), 4}, {                                             \
        ".faceIndices", 'i', 1, NUMBERS(0, 1, 2, 0, 3, 1, 0, 2, 3, 1, 3, 2), 12                    \
    }
#define TETRAHEDRON(name)                                                                          \
    { name, "PolyMesh", PROPERTIES({"P", 'f', 3, NUMBERS(CORNERS), 12}, FACES) }

static void check_row(char *line) {
    const char *file = strsep(&line, "\t"), *object = strsep(&line, "\t"),
               *kind = strsep(&line, "\t");
    double time = strtod(line, &line), count = strtod(line, &line), numbers[6];
    for (int i = 0; i < 6; i++)
        numbers[i] = strtod(line, &line);
    const char *members =
        text("path = '%s', object = '%s'", test_data(text("animated/%s", file)), object);
    if (strcmp(kind, "camera") == 0) {
        brine_camera camera = camera_at(members, time);
        assert_near(fov_of(camera), count, 1e-3);
        assert_triple(camera.position, numbers[0], numbers[1], numbers[2], 1e-3);
        assert_triple(camera.forward, numbers[3], numbers[4], numbers[5], 1e-4);
        return;
    }
    play(text("%s { %s }", kind, members), time);
    assert_int_equal(played->point_count, count);
    if (count > 0)
        assert_bounds(numbers, 1e-4);
    if (played->elements.count && strcmp(file, "nested.abc") != 0) /* whose cubes are inside out */
        assert_true(enclosed_volume(played) > 0);
}

static void test_other_programs_archives(void **state) {
    char *table = brine_read_file(test_data("animated/alembic_expected.tsv"), &(size_t){0}, NULL),
         *rest = strchr(table, '\n') + 1;
    int rows = 0;
    for (char *line = NULL; (line = strsep(&rest, "\n")) && *line; rows++)
        check_row(line);
    free(table);
    assert_int_equal(rows, 40);
}

/* Its x is the square of the sample's number. */
static void write_slider(const char *path, archive_times times) {
    write_archive(path, times,
                  OBJECTS({"slider", "Xform",
                           PROPERTIES({".ops", 'B', 1, NUMBERS(0x10)},
                                      {".vals", 'd', 3, NUMBERS(0, 0, 0, 1, 0, 0, 4, 0, 0, 9, 0, 0),
                                       .samples = 4}),
                           OBJECTS(TETRAHEDRON("shape"))}));
}

static void assert_slid(const char *more, double time, double x, double speed) {
    play(text("mesh { path = 'a.abc', %s }", more), time);
    assert_played("position", 0, x, 0, 0, 1e-6);
    assert_played("velocity", 3, speed, 0, 0, 1e-4);
}

static void test_every_kind_of_time_sampling(void **state) {
    write_slider("a.abc", (archive_times){0.5, NUMBERS(2), 1});
    assert_slid("", 2.75, 2.5, 6);
    assert_slid("", 1, 0, 0);
    assert_slid("", 9, 9, 0);
    assert_slid("loop = true", 2.75 + 3, 2.5, 6);
    assert_slid("speed = 2, offset = 24", 3.375, 2.5, 12);
    assert_slid("speed = -1", 2.25, 6.5, -10);
    write_slider("a.abc", (archive_times){1, NUMBERS(1.0F / 24), 1}); /* just after frame 1 */
    assert_slid("loop = true", 1.0 / 24, 0, 1);
    write_slider("a.abc", (archive_times){1, NUMBERS(0, 0.25), 2});
    assert_slid("", 0.625, 2.5, 4);
    assert_slid("", 1.125, 6.5, 20);
    write_slider("a.abc", (archive_times){0, NUMBERS(-1, 0, 3, 3.5), 4});
    assert_slid("", 1, 2, 1);
}

static void test_transforms_instances_and_visibility(void **state) {
    write_archive(
        "a.abc", each_second,
        OBJECTS(
            {"arm", "Xform",
             PROPERTIES({".ops", 'B', 3, NUMBERS(0x10, 0x60, 0x00)},
                        {".vals", 'd', 7, NUMBERS(5, 0, 0, 0, 2, 2, 2, 5, 0, 0, 90, 2, 2, 2),
                         .samples = 2}),
             OBJECTS(TETRAHEDRON("hand"),
                     {"free", "Xform", PROPERTIES({".inherits", 'B', 1, NUMBERS(0)}),
                      OBJECTS(TETRAHEDRON("ring"))})},
            {"other",
             "Xform",
             PROPERTIES({".ops", 'B', 1, NUMBERS(0x20)}, {".vals", 'd', 4, NUMBERS(0, 2, 0, 90)}),
             OBJECTS({"copy", .own = {".instanceSource", 's', 1, .text = "/arm/hand"}}),
             {"visible", 'b', 1, NUMBERS(-1, 0), .samples = 2}}));
    play("mesh { path = 'a.abc', object = 'hand' }", 0.5);
    assert_played("position", 1, 5 + M_SQRT2, M_SQRT2, 0, 1e-6);
    assert_played("velocity", 1, -M_SQRT2 * M_PI_2, M_SQRT2 * M_PI_2, 0, 1e-4);
    assert_near(enclosed_volume(played), 8.0 / 6, 1e-6);
    play("mesh { path = 'a.abc', object = 'arm/free' }", 0.5);
    assert_played("position", 1, 1, 0, 0, 0);
    play("mesh { path = 'a.abc', object = 'c*y' }", 0.9);
    assert_played("position", 1, 0, 0, -1, 1e-9);
    play("mesh { path = 'a.abc' }", 1);
    assert_int_equal(played->point_count, 8);
    assert_refused("b.mesh { path = 'a.abc', object = 'hnd' }", NULL, "'hand'");
}

static void test_points_curves_and_their_attributes(void **state) {
    static const size_t triples[] = {6, 6}, ones[] = {2, 2};
    write_archive(
        "a.abc", each_second,
        OBJECTS(
            {"drops", "Points",
             PROPERTIES(
                 {"P", 'f', 3, NUMBERS(0, 0, 0, 1, 0, 0, 1, 4, 0, 7, 7, 7), .samples = 2, triples},
                 {".pointIds", 'Q', 1, NUMBERS(10, 11, 11, 12), .samples = 2, ones},
                 {".widths", 'f', 1, NUMBERS(0.5), 1, .metadata = "geoScope=con"},
                 {".arbGeomParams",
                  .children = PROPERTIES(
                      {"heat", .metadata = "geoScope=vtx",
                       .children = PROPERTIES({".vals", 'd', 1, NUMBERS(20, 30), 2},
                                              {".indices", 'i', 1, NUMBERS(1, 0), 2})})})},
            {"hair", "Curve",
             PROPERTIES(
                 {"P", 'f', 3, NUMBERS(CORNERS), 12}, {"nVertices", 'i', 1, NUMBERS(2, 2), 2},
                 {".arbGeomParams", .children = PROPERTIES({"Cd", 'f', 3, NUMBERS(1, 0, 0, 0, 1, 0),
                                                            6, .metadata = "geoScope=uni"})})}));
    play("points { path = 'a.abc' }", 0.25);
    assert_played("position", 1, 1, 1, 0, 1e-6);
    assert_played("velocity", 1, 0, 4, 0, 1e-6);
    assert_near(attribute_at(played, "id", 0, 1), 11, 0);
    assert_near(attribute_at(played, "radius", 0, 1), 0.25, 0);
    assert_near(attribute_at(played, "heat", 0, 0), 30, 0);
    play("points { path = 'a.abc', object = 'hair' }", 0);
    assert_played("color", 3, 0, 1, 0, 0);
}

/* A triangle becomes a square, 24 m/s further along x. */
static void write_changing(const archive_property velocities) {
    write_archive("a.abc", (archive_times){1.0 / 24, NUMBERS(1.0 / 24), 1},
                  OBJECTS({"sheet", "SubD",
                           PROPERTIES({"P", 'f', 3,
                                       NUMBERS(0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1,
                                               1, 0, 0.5),
                                       .samples = 2, (const size_t[]){9, 12}},
                                      {".faceCounts", 'i', 1, NUMBERS(3, 4), 1, 2},
                                      {".faceIndices", 'i', 1, NUMBERS(0, 1, 2, 0, 1, 2, 3),
                                       .samples = 2, (const size_t[]){3, 4}},
                                      velocities)}));
}

static void test_changing_topology_moves_between_its_samples(void **state) {
    write_changing((archive_property){".velocities", 'f', 3, NUMBERS(24, 0, 0), 3,
                                      .metadata = "geoScope=con"});
    play("mesh { path = 'a.abc' }", 1.25 / 24);
    assert_played("position", 2, 0.25, 0, 1, 1e-6);
    assert_played("normal", 0, -1, 0, 0, 1e-6);
    play("mesh { path = 'a.abc' }", 1.75 / 24);
    assert_played("position", 3, 0.75, 0, 0.5, 1e-6);
    write_changing((archive_property){0});
    assert_near(read_once("b.mesh { path = 'a.abc' }:mesh_solid {}",
                          &(field_options){.time = 0.25 / 24}, 2, 0.2, 0.2)
                    .value[0],
                1.75, 1e-3);
}

static double bytes_read(void) {
    char line[64] = "";
    FILE *stream = fopen("/proc/self/io", "r");
    if (!stream)
        skip();
    assert_non_null(fgets(line, sizeof line, stream));
    fclose(stream);
    return strtod(line + strlen("rchar:"), NULL);
}

static void test_a_late_frame_costs_what_the_first_does(void **state) {
    const size_t size = 3000, frames = 1000;
    double *values = calloc(size * frames, sizeof *values), costs[2][2];
    for (size_t frame = 0; frame < frames; frame++)
        values[frame * size] = (double)frame + 1;
    write_archive("long.abc", (archive_times){1.0 / 24, NUMBERS(1.0 / 24), 1},
                  OBJECTS({"cloud", "Points", PROPERTIES({"P", 'f', 3, values, size, frames})}));
    free(values);
    play("points { path = 'long.abc' }", 0);
    for (int late = 0; late < 2; late++) {
        double before = bytes_read();
        const field *opened = play("points { path = 'long.abc' }", (late ? 900.0 : 1) / 24);
        costs[late][0] = bytes_read() - before;
        costs[late][1] = (double)brine_cache_measure(opened->context->cache).bytes;
        assert_played("position", 0, late ? 900 : 1, 0, 0, 1e-4);
        assert_true(costs[late][0] < 3.0 * 4 * (double)size);
    }
    assert_near(costs[1][0], costs[0][0], 100);
    assert_near(costs[1][1], costs[0][1], 0);
}

static void test_bad_archives_are_refused_by_their_cause(void **state) {
    write_slider("a.abc", each_second);
    run_ok("printf '\\211HDF\\r\\n' > old.abc; head -c 400 a.abc > cut.abc; : > empty.abc; (printf "
           "'Ogawa\\0'; tail -c +7 a.abc) > open.abc");
    write_archive("loop.abc", each_second,
                  OBJECTS({"a", "Xform", NULL,
                           OBJECTS({"b", .own = {".instanceSource", 's', 1, .text = "/a"}})}));
    write_archive("nurbs.abc", each_second, OBJECTS(TETRAHEDRON("a"), {"b", "NuPatch"}));
    static const char *const cases[][2] = {
        {"old", "HDF5"},        {"cut", "truncated"},        {"empty", "empty"},
        {"open", "unfinished"}, {"loop", "contains itself"}, {"nurbs", "/b is not of polygons"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(text("b.mesh { path = '%s.abc' }", cases[i][0]), NULL, cases[i][1]);
}

/* A change of every byte. The sanitizers watch for what the target does not. */
static void test_damaged_archives_never_crash(void **state) {
    write_slider("a.abc", each_second);
    size_t size = 0;
    uint8_t *content = (uint8_t *)brine_read_file("a.abc", &size, NULL);
    for (size_t i = 0; i < 3 * size; i++) {
        uint8_t flip = (const uint8_t[]){1, 0x20, 0xff}[i % 3];
        content[i / 3] ^= flip;
        assert_int_equal(LLVMFuzzerTestOneInput(content, size), 0);
        content[i / 3] ^= flip;
    }
    free(content);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_other_programs_archives),
        cmocka_unit_test(test_every_kind_of_time_sampling),
        cmocka_unit_test(test_transforms_instances_and_visibility),
        cmocka_unit_test(test_points_curves_and_their_attributes),
        cmocka_unit_test(test_changing_topology_moves_between_its_samples),
        cmocka_unit_test(test_a_late_frame_costs_what_the_first_does),
        cmocka_unit_test(test_bad_archives_are_refused_by_their_cause),
        cmocka_unit_test(test_damaged_archives_never_crash),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, stop_playing);
}
