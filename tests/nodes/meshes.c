/* Meshes as solids: their faces, their distance and their motion. */
#include "tests/support/geometry.h"

#include "engine/base/affine.h"
#include "engine/geometry/faces.h"
#include "engine/graph/context.h"
#include "tests/support/pictures.h"

#include <stdio.h>

static const brine_geometry *mesh;

/* A cube of side 2, whose top is raised by `lift`. */
static void write_cube(const char *path, double lift, bool closed) {
    write_file(path, text("v -1 -1 -1\nv 1 -1 -1\nv 1 -1 1\nv -1 -1 1\nv -1 %g -1\nv 1 %g -1\nv 1 "
                          "%g 1\nv -1 %g 1\n"
                          "f 1 2 3 4\nf 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\n%s",
                          1 + lift, 1 + lift, 1 + lift, 1 + lift, closed ? "f 8 7 6 5\n" : ""));
}

static void test_a_closed_mesh_gives_its_distance(void **state) {
    write_cube("cube.obj", 0, true);
    field field = field_open("b.mesh { path = 'cube.obj' }:transform { translate = { 1e5, 0, 0 } "
                             "}:mesh_sdf { voxel = 0.05 }",
                             NULL);
    assert_near(field_at(&field, 1e5 + 0.3, 1.07, 0.2), 0.07, 1e-4);
    assert_near(field_at(&field, 1e5 - 0.93, 0.1, 0.2), -0.07, 1e-4);
    assert_near(field_at(&field, 1e5, 0, 0), -0.15, 1e-6);
    field_close(&field);
    assert_near(
        value_of("b.mesh { path = 'cube.obj', unit = 0.5 }:mesh_sdf { voxel = 0.05 }.velocity", 0,
                 0.5, 0),
        0, 0);
}

static void test_an_open_mesh_needs_a_thickness(void **state) {
    write_cube("open.obj", 0, false);
    assert_refused("b.mesh { path = 'open.obj' }:mesh_sdf {}", NULL, "has 4 open edges");
    assert_refused("b.mesh { path = 'open.obj' }:mesh_sdf { ignore_holes = true, voxel = 0.1 }",
                   NULL, "has no inside");
    assert_refused("b.mesh { path = 'open.obj' }:mesh_sdf { thickness = 0.01, voxel = 0.1 }", NULL,
                   "needs a voxel of");
    assert_refused("b.mesh { path = 'open.obj' }:mesh_sdf { thickness = 1, voxel = 1e-4 }", NULL,
                   "memory");
    assert_refused("b.scatter { b.sphere {} }:mesh_sdf {}", NULL, "have no faces");
    const char *shell = "b.mesh { path = 'open.obj' }:mesh_sdf { thickness = 0.2, voxel = 0.05 }";
    assert_near(value_of(shell, 0, -0.85, 0), 0.05, 1e-5);
    assert_near(value_of(shell, 0, -1.05, 0), -0.05, 1e-5);
}

static void test_other_programs_meshes(void **state) {
    char ship[1024];
    snprintf(ship, sizeof ship, "b.mesh { path = '%s' }", test_data("mesh/viking_ship.stl"));
    field field = open_geometry(ship, NULL, &mesh);
    brine_box box = brine_geometry_bounds(mesh);
    double voxel = 2 * brine_box_center(&box, (double[3]){0}) / 400;
    assert_int_equal(mesh->elements.count, 2346);
    assert_near(volume_of(text("%s:mesh_sdf { voxel = %g }", ship, voxel), voxel) /
                    fabs(enclosed_volume(mesh)),
                1, 0.03);
    field_close(&field);
    assert_near(volume_of(text("b.mesh { path = '%s' }:mesh_sdf { voxel = 0.04 }",
                               test_data("mesh/splashsurf_cube.ply")),
                          0.04),
                8, 0.05);
    assert_refused(
        text("b.mesh { path = '%s' }:mesh_sdf {}", test_data("mesh/splashsurf_plane.obj")), NULL,
        "open edges");
}

static void test_gltf(void **state) {
    write_file("t.gltf", "{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}]"
                         ",\"nodes\":[{\"mesh\":0,\"translation\":[0,5,0]}],"
                         "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
                         "\"buffers\":[{\"byteLength\":36,\"uri\":"
                         "\"data:application/"
                         "octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA\"}],"
                         "\"bufferViews\":[{\"buffer\":0,\"byteLength\":36}],\"accessors\":[{"
                         "\"bufferView\":0,\"componentType\":5126,\"count\":3,"
                         "\"type\":\"VEC3\",\"min\":[0,0,0],\"max\":[1,1,0]}]}");
    field field = open_geometry("b.mesh { path = 't.gltf' }", NULL, &mesh);
    assert_int_equal(mesh->elements.count, 1);
    assert_near(mesh->position[1][2], 6, 0);
    field_close(&field);
}

static void test_a_rigid_mesh_has_the_velocity_of_its_motion(void **state) {
    write_cube("cube.obj", 0, true);
    const char *script = "b.mesh { path = 'cube.obj' }:transform { keys = { { time = 0, rotate = 0 "
                         "}, { time = 2, rotate = { 0, 180, 0 } } } }:mesh_sdf { voxel = 0.1 }%s";
    const field_options turned = {.time = 0.5};
    assert_near(read_once(text(script, ""), &turned, sqrt(0.5), 0, sqrt(0.5)).value[0], 0, 1e-5);
    assert_near(read_once(text(script, ".velocity"), &turned, 1, 0, 0).value[2], -BRINE_PI / 2,
                1e-4);
}

/* The top rises by 0.1 m in the first frame, and by 0.2 m in the second. */
static void test_a_sequence_gives_velocities_and_subframes(void **state) {
    write_cube("rise.1.obj", 0, true);
    write_cube("rise.2.obj", 0.1, true);
    write_cube("rise.3.obj", 0.3, true);
    static const double frames[][3] = {
        {1, 1, 2.4}, {1.75, 1.075, 2.4}, {2.25, 1.15, 4.8}, {3, 1.3, 4.8}};
    for (size_t i = 0; i < BRINE_COUNT_OF(frames); i++) {
        const char *script = "b.mesh { path = 'rise.#.obj' }:mesh_sdf { voxel = 0.1 }%s";
        const field_options options = {.time = (frames[i][0] - 1) / 24};
        assert_near(read_once(text(script, ""), &options, 0.1, frames[i][1], 0.2).value[0], 0,
                    1e-5);
        assert_near(read_once(text(script, ".velocity"), &options, 0.1, 1.5, 0.2).value[1],
                    frames[i][2], 1e-4);
    }
}

/* ---- Concave faces ---- */

/* An L of three unit squares, 2 m deep, whose caps start at a corner that cannot see all of them.
 */
static void write_ell(void) {
    write_file("ell.obj", "v 2 0 0\nv 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\n"
                          "v 2 0 2\nv 2 1 2\nv 1 1 2\nv 1 2 2\nv 0 2 2\nv 0 0 2\n"
                          "f 2 1 6 5 4 3\nf 8 9 10 11 12 7\nf 1 2 8 7\nf 2 3 9 8\nf 3 4 10 9\n"
                          "f 4 5 11 10\nf 5 6 12 11\nf 6 1 7 12\n");
}

#define ELL "b.mesh { path = 'ell.obj' }"

/* A layer of the one pixel that looks along -z at this place, from z = 9. */
static double layer_at(const char *subject, double x, double y, int layer) {
    render_image image =
        picture_of(text("return { thing = %s, scene = { camera = { position = { %g, %g, "
                        "9 }, look_at = { %g, %g, 0 } } } }",
                        subject, x, y, x, y),
                   1, 1, 1);
    double value = image.layers[layer];
    render_image_release(&image);
    return value;
}

static void test_a_concave_face_leaves_its_notch_empty(void **state) {
    write_ell();
    assert_near(value_of(ELL ":mesh_sdf { voxel = 0.1 }", 1.2, 1.3, 2), 0.2, 1e-5);
    assert_near(layer_at(ELL, 0.5, 1.5, 0), 7, 1e-5);
    assert_true(isinf(layer_at(ELL, 1.3, 1.3, 0)));
    field field =
        open_geometry("b.scatter { " ELL ", where = 'surface', spacing = 0.05 }", NULL, &mesh);
    assert_near((double)mesh->point_count * 0.05 * 0.05, 22, 0.05);
    for (size_t i = 0; i < mesh->point_count; i++)
        assert_true(fmin(mesh->position[0][i], mesh->position[1][i]) < 1 + 1e-9);
    field_close(&field);
    field = open_geometry(
        "b.points { positions = { { 1.2, 1.3, 2.5 }, { 1, 1, 2 } } }:attach { " ELL " }", NULL,
        &mesh);
    assert_near(mesh->position[0][0], 1, 1e-6);
    assert_true(attribute_at(mesh, "normal", 2, 1) > 0);
    field_close(&field);
}

/* The triangles of one face in the plane z = 0 must all face up, and add up to its area. */
static void assert_cut_whole(const double (*outline)[2], size_t count, double area) {
    brine_geometry *face = brine_geometry_create(count);
    assert_true(brine_geometry_set_elements(face, BRINE_FACES, 1, count));
    face->elements.starts[1] = count;
    for (uint32_t i = 0; i < count; i++) {
        face->elements.corners[i] = i;
        face->position[0][i] = outline[i][0];
        face->position[1][i] = outline[i][1];
    }
    brine_triangle *triangles = brine_triangles_of(face, NULL);
    double sum = 0;
    for (size_t i = 0; i + 2 < count; i++) {
        const double *a = outline[triangles[i][0]], *b = outline[triangles[i][1]],
                     *c = outline[triangles[i][2]];
        sum += fabs((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2;
    }
    assert_near(sum, area, 1e-9 * area);
    free(triangles);
    brine_geometry_destroy(face);
}

static void test_any_outline_is_cut_into_triangles_that_cover_it_once(void **state) {
    static const double frame[][2] = {{0, 0}, {3, 0}, {3, 3}, {0, 3}, {0, 0},
                                      {1, 1}, {1, 2}, {2, 2}, {2, 1}, {1, 1}};
    for (size_t first = 0; first < 10; first++) { /* a square with a hole, and a bridge to it */
        double turned[10][2];
        for (size_t i = 0; i < 10; i++)
            memcpy(turned[i], frame[(first + i) % 10], sizeof *turned);
        assert_cut_whole((const double(*)[2])turned, 10, 8);
    }
    enum {
        MOST = 40002
    };
    static double outline[MOST][2];
    for (int trial = 0; trial <= 300; trial++) { /* skylines, whose corners often line up */
        size_t towers = trial < 300 ? 3 + (size_t)trial / 10 : (MOST - 2) / 2;
        double area = 0;
        outline[2 * towers][0] = outline[2 * towers][1] = outline[2 * towers + 1][1] = 0;
        outline[2 * towers + 1][0] = (double)towers;
        for (size_t i = 0; i < towers; i++) {
            area += outline[2 * i][1] = outline[2 * i + 1][1] = floor(3 + 2 * next_random());
            outline[2 * i][0] = (double)(towers - i);
            outline[2 * i + 1][0] = (double)(towers - i - 1);
        }
        assert_cut_whole((const double(*)[2])outline, 2 * towers + 2, area);
    }
}

/* ---- Mirrors and merges ---- */

static void test_a_mirrored_mesh_still_faces_outward(void **state) {
    static const char *const mirrored[] = {
        ELL ":transform { scale = { -1, 1, 1 } }",
        ELL ":transform { scale = { -1, -1, 1 } }",
        ELL ":follow { b.points { positions = { { 0, 0, 0 } } }:set_attribute('axis_x:vec3', { -1, "
            "0, 0 }) }",
        ELL ":transform { scale = -1 }:transform { scale = { 1, -1, 1 } }",
        ELL ":transform { scale = -1 }:cull { where = b.position().x - 9 }",
        ELL ":transform { keys = { { time = 0, scale = { 1, 1, -1 } }, { time = 1, scale = { 1, 1, "
            "-2 } } } }",

    };
    write_ell();
    for (size_t i = 0; i < BRINE_COUNT_OF(mirrored); i++) {
        field field = open_geometry(mirrored[i], NULL, &mesh);
        assert_near(enclosed_volume(mesh), 6, 1e-9);
        field_close(&field);
    }
    write_file("m.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n");
    field field = open_geometry("b.mesh { path = 'm.obj' }:transform { scale = -1 }", NULL, &mesh);
    for (size_t k = 0; k < 6; k++)
        assert_near(mesh->elements.uvs[k], -mesh->position[k % 2][mesh->elements.corners[k / 2]],
                    0);
    field_close(&field);
    field = open_geometry("b.points { positions = { { 0.5, 0.2, 3 } } }:attach { " ELL
                          ":transform { scale = { 1, 1, -1 } }, rest = " ELL " }",
                          NULL, &mesh);
    assert_near(mesh->position[2][0], -2, 1e-6);
    assert_true(attribute_at(mesh, "normal", 2, 0) < 0);
    field_close(&field);
}

static void test_a_mesh_is_shaded_alike_alone_merged_or_copied(void **state) {
    write_ell();
    write_file("roof.obj", "v 5 0 0 1 0 0\nv 6 0 1 1 0 0\nv 7 0 0 1 0 0\nv 6 3 1 1 0 0\n"
                           "vn -1 0 1\nvn 1 0 1\nf 1//1 2//1 4//1\nf 2//2 3//2 4//2\n");
    const char *merged = "b.merge { " ELL ", b.mesh { path = 'roof.obj' } }";
    assert_near(layer_at(merged, 6.1, 0.5, 1), sqrt(0.5), 1e-5);
    assert_near(layer_at(merged, 0.1, 0.1, 3), 1, 1e-5);
    field field = open_geometry(merged, NULL, &mesh);
    assert_near(attribute_at(mesh, "color", 1, 0), 1, 0);
    assert_near(attribute_at(mesh, "normal", 2, 11), sqrt(1.0 / 3), 1e-6);
    field_close(&field);
    render_image image = picture_of(
        "return { thing = b.mesh { path = 'roof.obj' }:instance { b.points { positions = { { 0, 0, "
        "0 } "
        "} }, radius = 1 }, scene = { sky = { haze = 0 }, camera = { position = { 6, 1, 1.5 }, "
        "look_at = { 6, 1, 0 }, fov = 1 } } }",
        1, 1, 4);
    assert_true(green_at(&image, 0, 0) < 0.5 * image.pixels[0]);
    render_image_release(&image);
}

/* ---- What is solid ---- */

typedef struct block {
    double low[3], high[3];
    int facing;       /* 1 outward, -1 inward, 2 both ways, and 3 outward but for one face */
    unsigned lacking; /* a bit for each face that is left out: -z, z, -y, y, -x and x */
} block;

#define CUBE(half)                                                                                 \
    {-(half), -(half), -(half)}, {                                                                 \
        half, half, half                                                                           \
    }

static void write_blocks(const block *blocks) {
    static const int faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                    {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
    FILE *stream = fopen("blocks.obj", "w");
    for (const block *at = blocks; at->facing; at++) {
        for (int k = 0; k < 8; k++)
            fprintf(stream, "v %.17g %.17g %.17g\n", (k & 1 ? at->high : at->low)[0],
                    (k & 2 ? at->high : at->low)[1], (k & 4 ? at->high : at->low)[2]);
        for (int k = 0; k < (at->facing == 2 ? 12 : 6); k++) {
            const int *face = faces[k % 6];
            bool inward = at->facing < 0 || k >= 6 || (at->facing == 3 && k == 0);
            if (!(at->lacking >> k % 6 & 1))
                fprintf(stream, "f %d %d %d %d\n", face[0] - 8, face[inward ? 3 : 1] - 8,
                        face[2] - 8, face[inward ? 1 : 3] - 8);
        }
    }
    fclose(stream);
}

#define BLOCKS "b.mesh { path = 'blocks.obj' }"

/* Blocks are a list that ends with one of no facing. Their volume is checked in three poses: with
 * faces on the voxels, off them, and turned far from the origin. */
static void assert_solid(const block *blocks, double volume) {
    static const char *const poses[] = {"translate = 0", "translate = 0.013",
                                        "rotate = { 20, 30, 40 }, translate = 1e5"};
    write_blocks(blocks);
    for (size_t i = 0; i < BRINE_COUNT_OF(poses); i++)
        assert_near(
            volume_of(text(BLOCKS ":transform { %s }:mesh_sdf { voxel = 0.0625 }", poses[i]),
                      0.047),
            volume, 0.02 * volume);
}

static void test_a_sealed_cavity_is_empty(void **state) {
    assert_solid((const block[]){{CUBE(1), 1}, {CUBE(0.5), -1}, {{0}}}, 7);
    const char *tank = BLOCKS ":mesh_sdf { voxel = 0.05, fill_cavities = %s }";
    assert_near(value_of(text(tank, "false"), 0.1, 0.4, 0), 0.1, 1e-5);
    assert_near(value_of(text(tank, "false"), 0.1, 0, 0.6), -0.1, 1e-3);
    assert_near(value_of(text(tank, "false"), 1.1, 0, 0.2), 0.1, 1e-5);
    assert_near(value_of(text(tank, "true"), 0.1, 0.4, 0), -0.15, 1e-6);
    assert_solid((const block[]){{CUBE(1), -1}, {CUBE(0.5), 1}, {{0}}}, 7);
    assert_solid((const block[]){{CUBE(1), 3}, {CUBE(0.5), -1}, {{0}}}, 7);
    assert_solid((const block[]){{CUBE(1), 1}, {CUBE(0.75), -1}, {CUBE(0.5), 1}, {{0}}}, 5.625);
    /* Six slabs, of which four overlap at their edges and two only abut those. */
    assert_solid((const block[]){{{-1, -1, -0.5}, {-0.5, 1, 0.5}, 1},
                                 {{0.5, -1, -0.5}, {1, 1, 0.5}, 1},
                                 {{-0.75, -1, -0.5}, {0.75, -0.5, 0.5}, 1},
                                 {{-0.75, 0.5, -0.5}, {0.75, 1, 0.5}, 1},
                                 {{-1, -1, -1}, {1, 1, -0.5}, 1},
                                 {{-1, -1, 0.5}, {1, 1, 1}, 1},
                                 {{0}}},
                 7);
}

static void test_parts_that_overlap_or_face_any_way_are_solid(void **state) {
    assert_solid((const block[]){{CUBE(1), 1}, {CUBE(0.5), 1}, {{0}}}, 8);
    assert_solid((const block[]){{CUBE(1), 1}, {{0, -0.5, -0.5}, {2, 0.5, 0.5}, -1}, {{0}}}, 9);
    assert_solid((const block[]){{CUBE(1), 2}, {{0}}}, 8);
    assert_solid((const block[]){{CUBE(1), 3}, {CUBE(0.5), 3}, {{0}}}, 8);
}

static void test_a_closed_mesh_need_not_be_a_manifold(void **state) {
    /* Two rooms with one wall between them; two cubes on one edge. */
    assert_solid((const block[]){{CUBE(1), 1}, {{1, -1, -1}, {2, 1, 1}, 1, 1 << 4}, {{0}}}, 12);
    assert_solid((const block[]){{CUBE(1), 1}, {{1, 1, -1}, {2, 2, 1}, 1}, {{0}}}, 10);
    /* A cabin with no floor on a deck; two halves that rounding has parted. */
    assert_solid((const block[]){{CUBE(1), 1}, {{-0.5, 1, -0.5}, {0.5, 2, 0.5}, 1, 1 << 2}, {{0}}},
                 9);
    assert_solid(
        (const block[]){{CUBE(1), 1, 1 << 5}, {{1 + 1e-6, -1, -1}, {2, 1, 1}, 1, 1 << 4}, {{0}}},
        12);
    write_blocks(
        (const block[]){{CUBE(1), 1}, {{-0.5, 1.1, -0.5}, {0.5, 2, 0.5}, 1, 1 << 2}, {{0}}});
    assert_refused(BLOCKS ":mesh_sdf {}", NULL, "has 4 open edges");
}

/* ---- Cost ---- */

static void cancel_at_warning(void *user, brine_log_level level, const char *line) {
    field *field = user;
    if (level != BRINE_LOG_WARNING)
        return;
    brine_fail(&field->error, "%s", line);
    brine_context_cancel(field->context, true);
}

#define CROWD "b.scatter { b.box { size = 0.1 }, spacing = 0.005 }"

/* With voxels of a few millimetres, the first four take minutes but little memory. */
static void test_voxelizing_tells_its_cost_first(void **state) {
    static const char *const nodes[][2] = {
        {"mesh_sdf", "b.mesh { path = 'cube.obj', unit = 0.75 }:mesh_sdf { voxel = %g }"},
        {"smooth", "b.sphere { radius = 0.5 }:smooth { voxel = %g, iterations = 100 }"},
        {"fog", CROWD ":fog { radius = 0.2, voxel = %g }"},
        {"surface_points", CROWD ":surface_points { radius = 0.3, voxel = %g }"},
        {"voxelize", "b.sphere {}:voxelize { voxel = %g }"},
        {"redistance", "b.sphere {}:redistance { voxel = %g }"},
        {"to_mesh", "b.sphere {}:to_mesh { voxel = %g }"}};
    write_cube("cube.obj", 0, true);
    for (size_t i = 0; i < BRINE_COUNT_OF(nodes); i++)
        assert_refused(text(nodes[i][1], 1e-5), NULL, "GB: try a 'voxel' of");
    for (size_t i = 0; i < 4; i++) {
        field field =
            field_compile(text(nodes[i][1], i < 2 ? 0.002 : 0.003), &(field_options){.threads = 1});
        field.context->options.log = cancel_at_warning;
        field.context->options.user = &field;
        assert_null(brine_snapshot_create(field.program, NULL, NULL));
        assert_contains(field.error.message, text("%s: about ", nodes[i][0]));
        assert_contains(field.error.message, " m will take");
        field_close(&field);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_closed_mesh_gives_its_distance),
        cmocka_unit_test(test_an_open_mesh_needs_a_thickness),
        cmocka_unit_test(test_other_programs_meshes),
        cmocka_unit_test(test_gltf),
        cmocka_unit_test(test_a_rigid_mesh_has_the_velocity_of_its_motion),
        cmocka_unit_test(test_a_sequence_gives_velocities_and_subframes),
        cmocka_unit_test(test_a_concave_face_leaves_its_notch_empty),
        cmocka_unit_test(test_any_outline_is_cut_into_triangles_that_cover_it_once),
        cmocka_unit_test(test_a_mirrored_mesh_still_faces_outward),
        cmocka_unit_test(test_a_mesh_is_shaded_alike_alone_merged_or_copied),
        cmocka_unit_test(test_a_sealed_cavity_is_empty),
        cmocka_unit_test(test_parts_that_overlap_or_face_any_way_are_solid),
        cmocka_unit_test(test_a_closed_mesh_need_not_be_a_manifold),
        cmocka_unit_test(test_voxelizing_tells_its_cost_first),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
