/* Mesh files mean what their authors saw. */
#include "tests/support/geometry.h"

#include "engine/base/affine.h"
#include "engine/geometry/faces.h"
#include "engine/graph/context.h"
#include "engine/graph/graph.h"
#include "engine/graph/written.h"
#include "engine/io/file.h"
#include "tests/fuzz/readers.h"

#include <stdio.h>
#include <stdlib.h>

static const brine_geometry *mesh;

static field open_mesh(const char *path, const char *more) {
    return open_geometry(text("b.mesh { path = '%s', %s }", path, more), NULL, &mesh);
}

static void assert_mesh_refused(const char *path, const char *part) {
    assert_refused(text("b.mesh { path = '%s' }", path), NULL, part);
}

static void assert_vector(const char *name, size_t point, double x, double y, double z,
                          double tolerance) {
    assert_near(attribute_at(mesh, name, 0, point), x, tolerance);
    assert_near(attribute_at(mesh, name, 1, point), y, tolerance);
    assert_near(attribute_at(mesh, name, 2, point), z, tolerance);
}

static void write_bytes(const char *path, const void *bytes, size_t size) {
    FILE *stream = fopen(path, "wb");
    assert_int_equal(fwrite(bytes, 1, size, stream), size);
    fclose(stream);
}

/* Corner k of a unit cube is at (k & 1, k >> 1 & 1, k >> 2). Its faces look outward. */
static const int cube_faces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                     {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};

static int cube_corner(int triangle, int k) {
    return cube_faces[triangle / 2][k ? k + triangle % 2 : 0];
}

/* ---- OBJ, OFF and PLY ---- */

static void test_vertices_keep_their_order_and_their_digits(void **state) {
    static const char *const files[][2] = {
        {"far.obj", "f 4 2 1\nv 500000.01 0 4000000.02\nv 500000.11 0 4000000.02\nv 7 7 7\n"
                    "v 500000.01 0 4000000.12\n"},
        {"far.off",
         "OFF\n# surveyed\n4 1 0\n500000.01 0 4000000.02\n500000.11 0 4000000.02\n7 7 7\n"
         "500000.01 0 4000000.12\n3 3 1 0 255 0 0\n"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(files); i++) {
        write_file(files[i][0], files[i][1]);
        field field = open_mesh(files[i][0], "");
        assert_int_equal(mesh->point_count, 4);
        assert_int_equal(mesh->elements.corners[0], 3);
        assert_vector("position", 3, 500000.01, 0, 4000000.12, 0);
        field_close(&field);
    }
    run_ok("head -n -1 far.off > cut.off");
    assert_mesh_refused("cut.off", "truncated");
}

static void test_an_obj_has_colours_normals_and_uvs(void **state) {
    write_file("m.obj", "mtllib absent.mtl\nv 0 0 0 1 0.5 0\nv 1 0 0 0 0 1\nv 0 1 0\nvt 0.25 0.75\n"
                        "vn 0 3 4\nusemtl rust\nf -3/-1/-1 -2/1/1 -1//1\nv 9 9 9\n");
    write_file("g.lua", "return require 'brine'.mesh { path = 'm.obj' }");
    run_ok("brine bake g.lua -o again.obj");
    for (int again = 0; again < 2; again++) {
        field field = open_mesh(again ? "again.obj" : "m.obj", "");
        assert_vector("color", 0, 1, 0.21404114, 0, 1e-7); /* from sRGB's 0.5 */
        assert_vector("color", 2, 1, 1, 1, 0);
        assert_vector("normal", 1, 0, 0.6, 0.8, 1e-6);
        assert_null(brine_geometry_find(mesh, "crease"));
        assert_near(mesh->elements.uvs[3], 0.75, 0);
        field_close(&field);
    }
    field field = open_mesh("m.obj", "shading = false");
    assert_int_equal(mesh->attribute_count, 1);
    field_close(&field);
    write_file("bytes.obj", "v 0 0 0 255 51 0\nv 1 0 0 0 0 1\nv 0 1 0 0 0 0\nf 1 2 3\n");
    field = open_mesh("bytes.obj", "");
    assert_vector("color", 0, 1, 0.03310477, 0, 1e-7);
    field_close(&field);
}

/* By IEC 61966-2-1, the byte 128 is a light of 0.2158605. */
static void test_a_plys_bytes_are_srgb(void **state) {
    write_file("m.ply",
               "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n"
               "property float z\nproperty uchar red\nproperty uchar green\n"
               "property uchar blue\nelement face 1\nproperty list uchar int vertex_indices\n"
               "end_header\n0 0 0 255 128 0\n1 0 0 0 0 0\n0 1 0 0 0 0\n3 0 1 2\n");
    write_file("g.lua", "return require 'brine'.mesh { path = 'm.ply' }");
    write_file("bright.lua", "return require 'brine'.mesh { path = 'm.ply' }"
                             ":set_attribute('color', { 2, 0.2158605, 0 })");
    write_file("old.yaml", "brine: 1\noutputs: { m: { node: mesh, path: m.ply } }");
    run_ok("brine bake g.lua -o again.ply && grep -q 'uchar red' again.ply && "
           "brine bake bright.lua -o bright.ply");
    static const char *const paths[] = {"m.ply", "again.ply", "bright.ply"};
    for (size_t i = 0; i < BRINE_COUNT_OF(paths); i++) {
        field field = open_mesh(paths[i], "");
        assert_vector("color", 0, i < 2 ? 1 : 2, 0.2158605, 0, 1e-7);
        field_close(&field);
    }
    field field = open_geometry("b.points { path = 'm.ply' }", NULL, &mesh);
    assert_vector("color", 0, 1, 128.0 / 255, 0, 1e-7);
    field_close(&field);
    assert_contains(run_ok("brine bake old.yaml -o old.csv && cat old.csv").out, ",1,0.50196");
}

static void test_a_bad_obj_is_refused_by_its_line(void **state) {
    static const char *const faces[][2] = {
        {"f 1 2 4\n", "line 4: the vertex '4' is not among the 3"},
        {"f 0 1 2\n", "line 4: the vertex '0'"},
        {"f -4 1 2\n", "line 4: the vertex '-4'"},
        {"f 1 2 x\n", "line 4: 'x' is not a corner"},
        {"f 1 2 3\nf 3 2", "line 5: the file is truncated"},
        {"f 1 2 3\nv 5 5 5", "truncated: it stops within line 5"},
        {"f 1 2 3\nvn -1.00", "truncated: it stops within line 5"},
        {"f 1//1 2//1 3/", "truncated: it stops within line 4"},
        {"f 1 2 3\no b\nv 5 5 5\n", "truncated: its last object has vertices but no faces"},
        {"l 1 2\n", "no faces"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(faces); i++) {
        write_file("m.obj", text("v 0 0 0\nv 1 0 0\nv 0 1 0\n%s", faces[i][0]));
        assert_mesh_refused("m.obj", faces[i][1]);
    }
    static const char *const whole[] = {"f 1/1 2/1 3/1", "f 1 2 3\ng\n# the end",
                                        "f 1 2 4\ng rest\nv 0 0 1"};
    for (size_t i = 0; i < BRINE_COUNT_OF(whole); i++) {
        write_file("m.obj", text("v 0 0 0\nv 1 0 0\nv 0 1 0\n%s", whole[i]));
        assert_int_equal(count_points("b.mesh { path = 'm.obj' }"), i < 2 ? 3 : 4);
    }
}

/* A prism of 16 sides along y, which are smooth, with a flat lid. */
static void test_hard_edges_stay_hard_and_smooth_ones_smooth(void **state) {
    FILE *stream = fopen("can.obj", "w");
    for (int k = 0; k < 16; k++) {
        double x = cos(k * BRINE_PI / 8), z = -sin(k * BRINE_PI / 8);
        int next = (k + 1) % 16;
        fprintf(stream, "v %.9f 0 %.9f\nv %.9f 1 %.9f\nvn %.4f 0 %.4f\n", x, z, x, z, x, z);
        fprintf(stream, "f %d//%d %d//%d %d//%d %d//%d\n", 2 * k + 2, k + 1, 2 * k + 1, k + 1,
                2 * next + 1, next + 1, 2 * next + 2, next + 1);
    }
    fputs("vn 0 1 0\nf", stream);
    for (int k = 0; k < 16; k++)
        fprintf(stream, " %d//17", 2 * k + 2);
    fclose(stream);
    write_file("g.lua", "return require 'brine'.mesh { path = 'can.obj' }");
    run_ok("brine bake g.lua -o again.obj");
    for (int again = 0; again < 2; again++) {
        field field = open_mesh(again ? "again.obj" : "can.obj", "");
        float normals[5 * 16][3];
        assert_int_equal(mesh->point_count, 32);
        assert_near(attribute_at(mesh, "crease", 0, 0), 0, 0);
        assert_near(attribute_at(mesh, "crease", 0, 1), 90, 1e-3);
        assert_true(brine_geometry_corner_normals(mesh, *normals, NULL));
        for (size_t corner = 0; corner < BRINE_COUNT_OF(normals); corner++) {
            bool is_lid = corner >= 64;
            assert_near(normals[corner][1], is_lid, 1e-6);
            assert_near(normals[corner][0],
                        is_lid ? 0 : mesh->position[0][mesh->elements.corners[corner]], 1e-4);
        }
        field_close(&field);
    }
}

static void test_a_ply_may_have_uvs_by_corner(void **state) {
    write_file("m.ply", "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float "
                        "y\nproperty float z\nelement face 1\nproperty list uchar int "
                        "vertex_indices\nproperty list uchar float texcoord\nend_header\n"
                        "0 0 0\n1 0 0\n0 1 0\n3 2 0 1 6 0 1 0.25 0.5 1 0\n");
    field field = open_mesh("m.ply", "");
    assert_memory_equal(mesh->elements.uvs, ((const float[]){0, 1, 0.25F, 0.5F, 1, 0}),
                        6 * sizeof(float));
    field_close(&field);
}

/* ---- STL ---- */

static void print_cube(FILE *stream, double x, double y) {
    fputs("solid a vertex of the facet\n", stream);
    for (int triangle = 0; triangle < 12; triangle++) {
        fputs("facet normal 0 0 0\nouter loop\n", stream);
        for (int k = 0; k < 3; k++) {
            int corner = cube_corner(triangle, k);
            fprintf(stream, "vertex %.17g %.17g %d\n", x + (corner & 1), y + (corner >> 1 & 1),
                    corner >> 2);
        }
        fputs("endloop\nendfacet\n", stream);
    }
    fputs("endsolid\n", stream);
}

/* One at the origin, an empty solid, and one at (x, y). */
static void write_two_cubes(const char *path, double x, double y) {
    FILE *stream = fopen(path, "w");
    print_cube(stream, 0, 0);
    fputs("solid empty\nendsolid empty\n", stream);
    print_cube(stream, x, y);
    fclose(stream);
}

static void test_an_stl_is_whole_or_refused(void **state) {
    write_two_cubes("two.stl", 4000000.125, 0.01);
    field field = open_mesh("two.stl", "");
    assert_true(is_watertight(mesh));
    assert_near(enclosed_volume(mesh), 2, 1e-6);
    assert_near(brine_geometry_bounds(mesh).high[0], 4000001.125, 0);
    field_close(&field);
    run_ok("head -n -8 two.stl > cut.stl; head -c -28 two.stl > cut_more.stl");
    assert_mesh_refused("cut.stl", "truncated: it has no 'endsolid' after face 23");
    assert_mesh_refused("cut_more.stl", "truncated");

    unsigned char binary[84 + 12 * 50] = "solid, as some binary files start";
    binary[80] = 12;
    for (size_t k = 0; k < 108; k++) {
        float value = (float)(cube_corner((int)k / 9, (int)k / 3 % 3) >> k % 3 & 1);
        memcpy(binary + 96 + 50 * (k / 9) + 4 * (k % 9), &value, sizeof value);
    }
    write_bytes("binary.STL", binary, sizeof binary);
    field = open_mesh("binary.STL", "");
    assert_int_equal(mesh->point_count, 8);
    assert_near(enclosed_volume(mesh), 1, 1e-12);
    field_close(&field);
    write_bytes("cut.stl", binary, sizeof binary - 60);
    assert_mesh_refused("cut.stl", "truncated: it has 10 of its 12 faces");
}

/* The second cube passes the first at 1 m a frame, and on frames 2 to 4 shares an edge or a face.
 */
static void test_parts_that_touch_keep_their_own_vertices(void **state) {
    for (int frame = 1; frame <= 5; frame++)
        write_two_cubes(text("pass.%d.stl", frame), 1, frame - 3);
    for (int frame = 1; frame <= 5; frame++) {
        field field = open_geometry("b.mesh { path = 'pass.#.stl' }",
                                    &(field_options){.time = (frame - 1) / 24.0}, &mesh);
        assert_int_equal(mesh->point_count, 16);
        for (size_t point = 0; point < 16; point++)
            assert_vector("velocity", point, 0, point < 8 ? 0 : 24, 0, 1e-4);
        field_close(&field);
    }
    field field = open_mesh("pass.3.stl", "weld = true");
    assert_int_equal(mesh->point_count, 12);
    field_close(&field);
}

/* Two sheets close like lips on frame 2, where no one file could tell them from a single sheet. */
static void test_a_neighbouring_frame_parts_sheets_that_meet(void **state) {
    for (int frame = 1; frame <= 2; frame++)
        write_file(text("lips.%d.stl", frame),
                   text("solid\nfacet\nvertex 0 0 0\nvertex 0 -1 0\nvertex 1 0 0\nendfacet\nfacet\n"
                        "vertex 0 %d 0\nvertex 1 %d 0\nvertex 0 %d 0\nendfacet\nendsolid\n",
                        2 - frame, 2 - frame, 3 - frame));
    for (int frame = 1; frame <= 2; frame++) {
        field field = open_geometry("b.mesh { path = 'lips.#.stl' }",
                                    &(field_options){.time = (frame - 1) / 24.0}, &mesh);
        assert_int_equal(mesh->point_count, 6);
        for (size_t point = 0; point < 6; point++)
            assert_vector("velocity", point, 0, point < 3 ? 0 : -24, 0, 1e-4);
        field_close(&field);
    }
}

/* ---- glTF ---- */

/* A cube whose faces have their own vertices, in the small integers of KHR_mesh_quantization. */
static void write_cube_buffer(const char *path, int16_t side) {
    struct {
        struct {
            int16_t position[4];
            int8_t normal[4];
            uint8_t color[4];
            uint16_t uv[2];
        } vertices[24];
        uint8_t indices[36];
    } buffer = {0};
    for (int k = 0; k < 24; k++) {
        for (int axis = 0; axis < 3; axis++)
            buffer.vertices[k].position[axis] =
                (int16_t)(side * (cube_faces[k / 4][k % 4] >> axis & 1));
        buffer.vertices[k].normal[2 - k / 8] = k / 4 % 2 ? 127 : -128;
        buffer.vertices[k].color[1] = (uint8_t)(51 * (k / 4));
        buffer.vertices[k].uv[1] = 13107;
    }
    for (int k = 0; k < 36; k++)
        buffer.indices[k] = (uint8_t)(k / 6 * 4 + (k % 3 ? k % 3 + k / 3 % 2 : 0));
    write_bytes(path, &buffer, sizeof buffer);
}

/* The first node is the scene's. */
static void write_cube_gltf(const char *nodes, const char *extension) {
    FILE *stream = fopen("cube.gltf", "w");
    fprintf(
        stream,
        "{\"asset\":{\"version\":\"2.0\"},\"extensionsRequired\":[\"KHR_mesh_quantization\",\"%s\"]"
        ","
        "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[%s],\"images\":[{\"uri\":\"absent.png\"}],"
        "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0,\"NORMAL\":1,\"COLOR_0\":2,"
        "\"TEXCOORD_0\":3},\"indices\":4}]}],\"accessors\":["
        "{\"bufferView\":0,\"componentType\":5122,\"count\":24,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":8,\"componentType\":5120,\"normalized\":true,"
        "\"count\":24,\"type\":\"VEC3\"},"
        "{\"bufferView\":0,\"byteOffset\":12,\"componentType\":5121,\"normalized\":true,"
        "\"count\":24,\"type\":\"VEC4\"},"
        "{\"bufferView\":0,\"byteOffset\":16,\"componentType\":5123,\"normalized\":true,"
        "\"count\":24,\"type\":\"VEC2\"},"
        "{\"bufferView\":1,\"componentType\":5121,\"count\":36,\"type\":\"SCALAR\"},"
        "{\"componentType\":5122,\"count\":2,\"type\":\"VEC3\",\"sparse\":{\"count\":1,\"indices\":"
        "{\"bufferView\":1,\"byteOffset\":1,\"componentType\":5121},\"values\":{\"bufferView\":0,"
        "\"byteOffset\":40}}}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":480,\"byteStride\":20},"
        "{\"buffer\":0,\"byteOffset\":480,\"byteLength\":36}],"
        "\"buffers\":[{\"uri\":\"the%%20cube.bin\",\"byteLength\":516},"
        "{\"uri\":\"unused.bin\",\"byteLength\":4}]}",
        extension, nodes);
    fclose(stream);
    write_cube_buffer("the cube.bin", 1000);
}

#define IN_METRES "{\"mesh\":0,\"scale\":[0.001,0.001,0.001]}"

static void test_a_quantized_gltf_has_its_shape_and_shading(void **state) {
    write_cube_gltf(IN_METRES, "KHR_materials_unlit");
    field field = open_mesh("cube.gltf", "");
    assert_int_equal(mesh->point_count, 24);
    assert_vector("position", 6, 1, 1, 1, 1e-15);
    assert_vector("normal", 0, 0, 0, -1, 0);
    assert_vector("normal", 23, 1, 0, 0, 0);
    assert_vector("color", 9, 0, 0.4, 0, 1e-7);
    assert_near(mesh->elements.uvs[1], 0.8, 1e-7);
    field_close(&field);
    assert_near(value_of("b.mesh { path = 'cube.gltf' }:mesh_sdf { voxel = 0.1 }", 0.5, 0.8, 0.5),
                -0.2, 1e-5);
    write_cube_gltf(IN_METRES, "ACME_folded_space");
    assert_mesh_refused("cube.gltf", "requires the glTF extension ACME_folded_space");
}

/* A quarter turn about y takes (x, y, z) to (z, y, -x). */
static void test_a_gltf_node_may_turn_mirror_and_repeat(void **state) {
    write_cube_gltf(
        "{\"children\":[1],\"matrix\":[-1,0,0,0,0,1,0,0,0,0,1,0,500000.01,0,0,1]},"
        "{\"mesh\":0,\"scale\":[0.001,0.002,0.003],\"rotation\":[0,0.70710678,0,0.70710678],"
        "\"extensions\":{\"EXT_mesh_gpu_instancing\":{\"attributes\":{\"TRANSLATION\":5}}}}",
        "EXT_mesh_gpu_instancing");
    field field = open_mesh("cube.gltf", "");
    assert_near(enclosed_volume(mesh), 2 * 6, 1e-6);
    assert_vector("position", 6, 500000.01 - 3, 2, -1, 1e-9);
    assert_vector("position", 24, 500000.01, 2, -1, 1e-9); /* moved by the third vertex */
    assert_vector("normal", 4, -1, 0, 0, 1e-6);
    field_close(&field);
    write_cube_gltf("{\"children\":[0]}", "KHR_lights_punctual");
    assert_mesh_refused("cube.gltf", "do not form a tree");
    write_cube_gltf("{\"mesh\":0,\"translation\":[1,null,\"3\"]}", "KHR_xmp");
    assert_mesh_refused("cube.gltf", "'translation' is not a list of 3 numbers");
}

static void test_a_gltf_may_be_compressed(void **state) {
    /* Draco's encoder made this of a tetrahedron with legs of 3 m, coloured (255, 51, 0). */
    write_file(
        "draco.gltf",
        "{\"asset\":{\"version\":\"2.0\"},\"extensionsRequired\":[\"KHR_draco_mesh_compression\"],"
        "\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}],\"meshes\":[{\"primitives\":[{"
        "\"attributes\":{\"POSITION\":0,\"COLOR_0\":1},\"extensions\":{"
        "\"KHR_draco_mesh_compression\":{\"bufferView\":0,\"attributes\":{\"POSITION\":0,"
        "\"COLOR_0\":1}}}}]}],\"accessors\":[{\"componentType\":5126,\"count\":4,\"type\":\"VEC3\"}"
        ","
        "{\"componentType\":5121,\"normalized\":true,\"count\":4,\"type\":\"VEC3\"}],"
        "\"bufferViews\":[{\"buffer\":0,\"byteLength\":117}],\"buffers\":[{\"byteLength\":117,"
        "\"uri\":\"data:application/octet-stream;base64,RFJBQ08CAgEBAAAABAQBAwAAAS8BARD/"
        "AmZAAv8AAAAA"
        "AAEACQMAAAIBAgIDAAEBAQEBAAMDARABMAMAUIIkkQQAAAAA/"
        "wcAAAAAAAAAAAAAAAAAAAAAQEALAQEBAQFnWTVVBf+P"
        "VQUEu8iNgAAAAAD/AAAA\"}]}");
    field field = open_mesh("draco.gltf", "");
    assert_near(enclosed_volume(mesh), 27.0 / 6, 1e-5);
    assert_vector("color", 3, 1, 0.2, 0, 1e-7);
    field_close(&field);
    run_ok("sed s/RFJB/AAAA/ draco.gltf > damaged.gltf");
    assert_mesh_refused("damaged.gltf", "Draco data is damaged");

    write_file("ball.lua", "return require 'brine'.sphere {}");
    run_ok("brine bake ball.lua -o ball.obj --voxel 0.1 && gltfpack -cc -i ball.obj -o ball.glb && "
           "grep -q EXT_meshopt_compression ball.glb && head -c -40 ball.glb > cut.glb");
    field = open_mesh("ball.glb", "");
    assert_near(enclosed_volume(mesh), 4 * BRINE_PI / 3, 0.05);
    for (size_t point = 0; point < mesh->point_count; point++)
        assert_near(attribute_at(mesh, "normal", 1, point), mesh->position[1][point], 0.02);
    field_close(&field);
    assert_mesh_refused("cut.glb", "truncated");
}

/* ---- Files that a file refers to ---- */

static char logged[4096];

static void log_line(void *user, brine_log_level level, const char *line) {
    snprintf(logged + strlen(logged), sizeof logged - strlen(logged), "%s\n", line);
}

/* With a new snapshot of the same program. */
static double reach_now(field *field) {
    *logged = '\0';
    field->context->options.log = log_line;
    brine_snapshot_destroy(field->snapshot);
    field->snapshot = brine_snapshot_create(field->program, NULL, &field->error);
    return field->snapshot
               ? brine_geometry_bounds(brine_snapshot_geometry(field->snapshot, 0, NULL)).high[0]
               : -1;
}

static void test_a_buffer_is_declared_on_every_build_and_reloaded(void **state) {
    write_cube_gltf(IN_METRES, "KHR_texture_basisu");
    field field = field_compile("b.mesh { path = 'cube.gltf' }:transform { scale = 2 }", NULL);
    for (int16_t side = 1000; side <= 3000; side += 1000) {
        write_cube_buffer("new.bin", side);
        assert_int_equal(rename("new.bin", "the cube.bin"), 0);
        assert_near(reach_now(&field), side / 500.0, 1e-12);
        char first[sizeof logged];
        size_t loads = brine_cache_measure(field.context->cache).loads;
        memcpy(first, logged, sizeof first);
        assert_contains(first, "the cube.bin");
        assert_null(strstr(first, "unused.bin"));
        assert_null(strstr(first, "absent.png"));
        assert_near(reach_now(&field), side / 500.0, 1e-12);
        assert_string_equal(logged, first);
        /* Only the transform is made again. */
        assert_true(brine_cache_measure(field.context->cache).loads <= loads + 1);
    }
    run_ok("truncate -s 500 'the cube.bin'");
    assert_near(reach_now(&field), -1, 0);
    assert_contains(field.error.message, "cube.bin is truncated");
    remove("the cube.bin");
    assert_near(reach_now(&field), -1, 0);
    assert_contains(field.error.message, "the cube.bin: No such file");
    assert_contains(logged, "the cube.bin");
    field_close(&field);
}

/* Assimp reads the first version of glTF. */
static void test_what_assimp_opens_is_declared_too(void **state) {
    write_file(
        "old.gltf",
        "{\"asset\":{\"version\":\"1.0\"},\"scene\":\"s\",\"scenes\":{\"s\":{\"nodes\":[\"n\"]}},"
        "\"nodes\":{\"n\":{\"meshes\":[\"m\"]}},\"meshes\":{\"m\":{\"primitives\":[{\"mode\":4,"
        "\"attributes\":{\"POSITION\":\"p\"}}]}},\"accessors\":{\"p\":{\"bufferView\":\"v\","
        "\"byteOffset\":0,\"componentType\":5126,\"count\":3,\"type\":\"VEC3\"}},\"bufferViews\":"
        "{\"v\":{\"buffer\":\"b\",\"byteOffset\":0,\"byteLength\":36}},\"buffers\":{\"b\":{"
        "\"uri\":\"old.bin\",\"byteLength\":36}}}");
    write_bytes("old.bin", (const float[9]){0}, 36); /* Assimp leaks if it is missing */
    field field = field_compile("b.mesh { path = 'old.gltf' }", NULL);
    for (int reach = 1; reach <= 2; reach++) {
        write_bytes("new.bin", (const float[]){0, 0, 0, (float)reach, 0, 0, 0, 1, 0}, 36);
        assert_int_equal(rename("new.bin", "old.bin"), 0);
        assert_near(reach_now(&field), reach, 0);
        assert_contains(logged, "old.bin");
    }
    field_close(&field);
}

/* ---- Units and axes ---- */

/* A tetrahedron with legs of 100, 200 and 300 along x, y and z. `axes` are the up, front and
 * coordinate axes, from 1 to 3 and with their signs. */
static void write_fbx(const char *path, double centimetres, const int axes[3], double mirror) {
    static const char *const names[] = {"Up", "Front", "Coord"};
    FILE *stream = fopen(path, "w");
    fputs("; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nGlobalSettings: "
          "{\nProperties70: {\nP: \"OriginalUpAxis\", \"int\", \"Integer\", \"\",0\n",
          stream);
    for (int k = 0; k < 3; k++)
        fprintf(stream,
                "P: \"%sAxis\", \"int\", \"Integer\", \"\",%d\r\n"
                "P: \"%sAxisSign\", \"int\", \"Integer\", \"\",%d\r\n",
                names[k], abs(axes[k]) - 1, names[k], axes[k] < 0 ? -1 : 1);
    fprintf(stream,
            "P: \"UnitScaleFactor\", \"double\", \"Number\", \"\",%g\n}\n}\nObjects: {\n"
            "Geometry: 1, \"Geometry::g\", \"Mesh\" {\nVertices: *12 {\na: "
            "0,0,0,100,0,0,0,200,0,0,0,300\n}\n"
            "PolygonVertexIndex: *12 {\na: 0,2,-2,0,1,-4,0,3,-3,1,2,-4\n}\n}\n"
            "Model: 2, \"Model::m\", \"Mesh\" {\nVersion: 232\nProperties70: {\n"
            "P: \"Lcl Scaling\", \"Lcl Scaling\", \"\", \"A\",%g,1,1\n}\n}\n}\n"
            "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\n}\n",
            centimetres, mirror);
    fclose(stream);
}

/* The sum of the tetrahedron's four vertices says where each leg went. */
static void assert_legs(field field, double x, double y, double z) {
    const double legs[] = {x, y, z};
    assert_int_equal(mesh->point_count, 4);
    for (int axis = 0; axis < 3; axis++)
        assert_near(4 * attribute_mean(mesh, "position", axis, 1), legs[axis], 1e-4);
    assert_near(enclosed_volume(mesh) / fabs(x * y * z / 6), 1, 1e-5);
    field_close(&field);
}

static void test_an_fbx_is_in_its_own_units_and_axes(void **state) {
    write_fbx("maya.fbx", 1, (const int[]){2, 3, 1}, 1);
    assert_legs(open_mesh("maya.fbx", ""), 1, 2, 3);
    write_fbx("max.1001.fbx", 2.54, (const int[]){3, -2, 1}, 1);
    assert_legs(open_mesh("max.1001.fbx", ""), 2.54, 7.62, -5.08);
    assert_legs(open_mesh("max.####.fbx", "missing = 'hold'"), 2.54, 7.62, -5.08);
    assert_legs(open_mesh("max.1001.fbx", "unit = 0.01"), 1, 3, -2);
    assert_legs(open_mesh("max.1001.fbx", "up = 'y'"), 2.54, 5.08, 7.62);
    assert_legs(open_mesh("max.1001.fbx", "unit = 1, up = 'y'"), 100, 200, 300);
    write_fbx("turned.fbx", 1, (const int[]){-1, 2, -3}, 1);
    assert_legs(open_mesh("turned.fbx", ""), -3, -1, 2);
    write_fbx("left.fbx", 1, (const int[]){2, -3, 1}, 1);
    assert_legs(open_mesh("left.fbx", ""), 1, 2, -3);
    write_fbx("mirrored.fbx", 1, (const int[]){2, 3, 1}, -1);
    assert_legs(open_mesh("mirrored.fbx", ""), -1, 2, 3);
    assert_refused("b.mesh { path = 'maya.fbx', up = 'z', front = '-z' }", NULL, "right angles");
}

static void test_the_boat_template_leaves_an_fbx_its_axes(void **state) {
    write_fbx("max.fbx", 1, (const int[]){3, -2, 1}, 1);
    run_ok("cp \"$BRINE_SOURCE/templates/boat_wake.lua\" . && "
           "brine convert boat_wake.lua -o boat.yaml --set hull=max.fbx && "
           "grep -q max.fbx boat.yaml && ! grep -Eq 'up: .?y' boat.yaml");
}

static void test_a_collada_file_is_converted_before_unit_and_up(void **state) {
    write_file(
        "m.dae",
        "<?xml version='1.0'?><COLLADA version='1.4.1'><asset><unit meter='0.01'/><up_axis>Z_UP"
        "</up_axis></asset><library_geometries><geometry id='g'><mesh><source id='p'>"
        "<float_array id='a' count='12'>0 0 0 100 0 0 0 200 0 0 0 300</float_array>"
        "<technique_common><accessor source='#a' count='4' stride='3'><param name='X' "
        "type='float'/><param name='Y' type='float'/><param name='Z' type='float'/></accessor>"
        "</technique_common></source><vertices id='v'><input semantic='POSITION' source='#p'/>"
        "</vertices><triangles count='4'><input semantic='VERTEX' source='#v' offset='0'/>"
        "<p>0 2 1 0 1 3 0 3 2 1 2 3</p></triangles></mesh></geometry></library_geometries>"
        "<library_visual_scenes><visual_scene id='s'><node><instance_geometry url='#g'/></node>"
        "</visual_scene></library_visual_scenes><scene><instance_visual_scene url='#s'/></scene>"
        "</COLLADA>");
    assert_legs(open_mesh("m.dae", ""), 1, 3, -2);
    assert_legs(open_mesh("m.dae", "unit = 1, up = 'y'"), 1, 3, -2);
    assert_legs(open_mesh("m.dae", "unit = 2"), 2, 6, -4);
}

/* Maya's own OBJ export of the character has 804 vertices, and is 361 cm tall as it crouches. */
static void test_a_binary_fbx_from_maya(void **state) {
    field field = open_mesh(test_data("animated/character.fbx"), "");
    assert_int_equal(mesh->point_count, 804);
    assert_near(brine_geometry_bounds(mesh).high[1], 3.61, 0.3);
    field_close(&field);
}

/* ---- Graphs of format 1 ---- */

static int count_in_format_1(const char *arguments, const char *what) {
    write_file("old.yaml",
               text("brine: 1\nnodes: { m: { node: mesh, %s } }\noutputs: { m: m }\n", arguments));
    run_ok("brine bake old.yaml -o old.obj");
    return atoi(run_command(text("grep -c '^%s ' old.obj", what)).out);
}

static void test_a_graph_of_format_1_keeps_its_look(void **state) {
    static const char mended[] = "path: cube.gltf, weld: false, shading: true";
    write_cube_gltf(IN_METRES, "KHR_xmp");
    assert_int_equal(count_in_format_1("path: cube.gltf", "v"), 8);
    assert_int_equal(count_in_format_1("path: cube.gltf", "vn"), 0);
    assert_int_equal(count_in_format_1(mended, "v"), 24);
    assert_int_equal(count_in_format_1(mended, "vn"), 24);
    write_two_cubes("two.stl", 2, 0);
    run_ok("head -n -1 two.stl > endless.stl");
    assert_int_equal(count_in_format_1("path: endless.stl", "f"), 24);
}

/* ---- Damage ---- */

/* Every cut, and a change of every byte. The sanitizers watch for what the target does not. */
static void test_damaged_meshes_never_crash(void **state) {
    static const char *const names[] = {"mesh.stl", "mesh.off", "mesh.gltf", "rig.gltf", "rig.fbx"};
    for (size_t n = 0; n < BRINE_COUNT_OF(names); n++) {
        const char *path = text("%s/tests/fuzz/seeds/%s", getenv("BRINE_SOURCE"), names[n]);
        field field = open_mesh(path, "");
        field_close(&field);
        size_t size = 0;
        uint8_t *content = (uint8_t *)brine_read_file(path, &size, NULL);
        for (size_t i = 0; i<3 * size; i += size> 1500 ? 7 : 1) {
            uint8_t held = content[i / 3];
            content[i / 3] = (uint8_t) "9-1"[i % 3];
            assert_int_equal(LLVMFuzzerTestOneInput(content, size), 0);
            content[i / 3] = held;
            assert_int_equal(LLVMFuzzerTestOneInput(content, i / 3), 0);
        }
        free(content);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_vertices_keep_their_order_and_their_digits),
        cmocka_unit_test(test_an_obj_has_colours_normals_and_uvs),
        cmocka_unit_test(test_a_plys_bytes_are_srgb),
        cmocka_unit_test(test_a_bad_obj_is_refused_by_its_line),
        cmocka_unit_test(test_hard_edges_stay_hard_and_smooth_ones_smooth),
        cmocka_unit_test(test_a_ply_may_have_uvs_by_corner),
        cmocka_unit_test(test_an_stl_is_whole_or_refused),
        cmocka_unit_test(test_parts_that_touch_keep_their_own_vertices),
        cmocka_unit_test(test_a_neighbouring_frame_parts_sheets_that_meet),
        cmocka_unit_test(test_a_quantized_gltf_has_its_shape_and_shading),
        cmocka_unit_test(test_a_gltf_node_may_turn_mirror_and_repeat),
        cmocka_unit_test(test_a_gltf_may_be_compressed),
        cmocka_unit_test(test_a_buffer_is_declared_on_every_build_and_reloaded),
        cmocka_unit_test(test_what_assimp_opens_is_declared_too),
        cmocka_unit_test(test_an_fbx_is_in_its_own_units_and_axes),
        cmocka_unit_test(test_the_boat_template_leaves_an_fbx_its_axes),
        cmocka_unit_test(test_a_collada_file_is_converted_before_unit_and_up),
        cmocka_unit_test(test_a_binary_fbx_from_maya),
        cmocka_unit_test(test_a_graph_of_format_1_keeps_its_look),
        cmocka_unit_test(test_damaged_meshes_never_crash),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
