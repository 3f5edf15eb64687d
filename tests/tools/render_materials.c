/* A mesh wears the materials of its file. Under an even sky of 1, a matt card shows its albedo. */
#include "tests/support/pictures.h"

#include <math.h>
#include <stdio.h>

#define B "local b = require 'brine' "
#define SRGB_128 0.2158 /* by IEC 61966-2-1 */
#define PAINT(file, color)                                                                         \
    "ffmpeg -v error -y -f lavfi -i color=" color ":s=16x16,format=rgb24 -frames:v 1 " file

static const char cards[] = "mtllib my cards.mtl\n"
                            "v -1 -1 0\nv 0 -1 0\nv 0 1 0\nv -1 1 0\nv 1 -1 0\nv 1 1 0\n"
                            "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
                            "usemtl plain paint\nf 1/1 2/2 3/3 4/4\n"
                            "usemtl wood\nf 2/1 5/2 6/3 3/4\n";

static const char *scene_of(const char *mesh, const char *material) {
    return text(B "return { card = %s, scene = { sky = { environment = 'white.exr' }, "
                  "materials = { card = { ior = 1, %s } }, "
                  "camera = { position = { 0, 0, 3 }, look_at = 0, fov = 30 } } }",
                mesh, material);
}

static void assert_shows(const char *mesh, const char *material, double left, double right) {
    render_image image = picture_of(scene_of(mesh, material), 8, 8, 16);
    assert_near(green_at(&image, 1, 1), left, 0.01);
    assert_near(green_at(&image, 6, 1), right, 0.01);
    render_image_release(&image);
}

/* Maya gives a textured material a colour of 0. */
static void write_cards(void) {
    write_file("cards.obj", cards);
    write_file("my cards.mtl", "\xef\xbb\xbfnewmtl plain paint\r\n\tKd 0.1 0,7 0.1\r\n\r\n"
                               "newmtl wood\r\nKd 0 0 0\r\n"
                               "map_Kd -bm 1 -clamp off maps\\old oak.jpg\r\n");
    run_ok("mkdir -p maps && " PAINT("'maps/old oak.jpg'", "0x808080"));
}

#define CARDS "b.mesh { path = 'cards.obj' }"

static void test_an_obj_wears_its_library(void **state) {
    write_cards();
    assert_shows(CARDS, "", 0.7, SRGB_128);
    assert_shows(CARDS ":transform { scale = { -1, 1, 1 } }", "", SRGB_128, 0.7);
    assert_shows("b.merge { b.grid { center = { 0, 50, 0 } }, " CARDS " }", "", 0.7, SRGB_128);
    assert_shows(CARDS ":instance { b.points { positions = { { 0, 0, 0 } } }, radius = 1 }", "",
                 0.7, SRGB_128);
    assert_shows(CARDS, "color = 0.5", 0.5, 0.5);
}

static void test_a_picture_from_another_machine_is_found_beside_its_file(void **state) {
    write_cards();
    write_file("my cards.mtl", "newmtl wood\nmap_Kd C:\\Users\\me\\oak.png\n");
    run_ok(PAINT("oak.png", "0x808080"));
    assert_shows(CARDS, "", 0.4, SRGB_128);
}

static void test_libraries_and_pictures_are_found_as_people_name_them(void **state) {
    write_file("cards.obj", text("mtllib \"first.mtl\" second.mtl\n%s", cards));
    write_file("first.mtl", "newmtl other\n");
    write_file("second.mtl", "newmtl plain paint\nKd 0.7\n");
    write_file("my cards.mtl", "newmtl wood\nmap_Kd \"elm #2.png\" # diffuse\n");
    run_ok(PAINT("'Elm #2.PNG'", "0x808080"));
    assert_shows(CARDS, "", 0.7, SRGB_128);
}

static void test_a_missing_or_damaged_picture_is_warned_of(void **state) {
    write_cards();
    write_file("g.lua", scene_of(CARDS, ""));
    const char *render = "brine render g.lua -o shot.png --size 8x8 --no-denoise";
    run_ok("truncate -s -20 maps/*.jpg");
    assert_contains(run_command(render).err, "old oak.jpg: the JPEG cannot be read");
    run_ok("rm 'my cards.mtl'");
    outcome said = run_command(render);
    assert_int_equal(said.status, 0);
    assert_contains(said.err, "my cards.mtl: No such file");
}

static void test_pictures_are_published_and_guarded_but_simulate_nothing(void **state) {
    write_cards();
    write_file("my cards.mtl", "newmtl plain paint\nnewmtl wood\nmap_Kd maps/oak.png\n");
    write_file("g.lua",
               B "local card = " CARDS " return { card = card, drops = b.particle_solver { "
                 "emission = 9 * b.sphere {}:mask {} * b.less(card:mesh_sdf { thickness = 0.2, "
                 "voxel = 0.1 }, 9), force = { 0, -1, 0 } } }");
    run_ok(PAINT("maps/oak.png",
                 "red") " && brine publish g.lua -o out --frames 2 && "
                        "cmp out/data/*/maps/oak.png maps/oak.png && ls cache >before");
    assert_contains(run_command("brine render g.lua -o maps/oak.png --size 8x8").err,
                    "is read by the graph");
    run_ok(PAINT("maps/oak.png", "blue") " && echo >>'my cards.mtl' && "
                                         "brine sim g.lua --frame 2 && ls cache | cmp - before");
}

/* The picture is black on its left and white on its right, and the material slides it by half. */
static void test_a_gltf_wears_its_own_picture(void **state) {
    static const float data[] = {-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0, 0, 1, 1, 1, 0, 0, 1, 0};
    FILE *buffer = fopen("card.bin", "wb");
    fwrite(data, sizeof data, 1, buffer);
    fclose(buffer);
    run_ok(
        PAINT("half.png", "white") " && ffmpeg -v error -y -i half.png -vf pad=32:16:16 two.png");
    write_file(
        "card.gltf",
        text("{\"asset\": {\"version\": \"2.0\"}, \"scenes\": [{\"nodes\": [0]}], \"nodes\": "
             "[{\"mesh\": 0}], \"meshes\": [{\"primitives\": [{\"mode\": 5, \"material\": 0, "
             "\"attributes\": {\"POSITION\": 0, \"TEXCOORD_0\": 1}}]}], \"accessors\": ["
             "{\"bufferView\": 0, \"componentType\": 5126, \"count\": 4, \"type\": \"VEC3\"}, "
             "{\"bufferView\": 0, \"byteOffset\": 48, \"componentType\": 5126, \"count\": 4, "
             "\"type\": \"VEC2\"}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 80}], "
             "\"buffers\": [{\"uri\": \"card.bin\", \"byteLength\": 80}], \"materials\": [{"
             "\"pbrMetallicRoughness\": {\"baseColorFactor\": [1, 0.6, 1, 1], "
             "\"baseColorTexture\": {\"index\": 0, \"extensions\": {\"KHR_texture_transform\": "
             "{\"offset\": [0.5, 0]}}}}}], \"textures\": [{\"source\": 0}], "
             "\"images\": [{\"uri\": \"data:image/png;base64,%s\"}]}",
             run_ok("base64 -w0 two.png").out));
    assert_shows("b.mesh { path = 'card.gltf' }", "", 0.6, 0);
    run_ok("sed 's/\"source\": 0}]/\"source\": 0, \"sampler\": 0}], \"samplers\": [{\"wrapS\": "
           "33071}]/' card.gltf >clamped.gltf");
    assert_shows("b.mesh { path = 'clamped.gltf' }", "", 0.6, 0.6);
    run_ok("gltfpack -i card.gltf -o card.glb");
    assert_shows("b.mesh { path = 'card.glb' }", "", 0.6, 0);
}

static void test_an_fbx_wears_a_material_on_each_face(void **state) {
    run_ok(PAINT("oak.png", "0x808080"));
    write_file("cards.fbx",
               "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXVersion: 7400\n}\nObjects: {\n"
               "Geometry: 1, \"Geometry::\", \"Mesh\" {\n"
               "Vertices: *18 {\na: -1,-1,0,0,-1,0,0,1,0,-1,1,0,1,-1,0,1,1,0\n}\n"
               "PolygonVertexIndex: *8 {\na: 0,1,2,-4,1,4,5,-3\n}\n"
               "LayerElementUV: 0 {\nMappingInformationType: \"ByVertice\"\n"
               "ReferenceInformationType: \"Direct\"\nUV: *12 {\na: 0,0,1,0,1,1,0,1,0,0,0,1\n}\n}\n"
               "LayerElementMaterial: 0 {\nMappingInformationType: \"ByPolygon\"\n"
               "Materials: *2 {\na: 1,0\n}\n}\n}\n"
               "Model: 2, \"Model::cards\", \"Mesh\" {\n}\n"
               "Material: 3, \"Material::wood\", \"\" {\n}\n"
               "Material: 4, \"Material::paint\", \"\" {\nProperties70: {\n"
               "P: \"DiffuseColor\", \"Color\", \"\", \"A\",0.1,0.7,0.1\n}\n}\n"
               "Texture: 5, \"Texture::oak\", \"\" {\nRelativeFilename: \"oak.png\"\n}\n}\n"
               "Connections: {\nC: \"OO\",2,0\nC: \"OO\",1,2\nC: \"OO\",3,2\nC: \"OO\",4,2\n"
               "C: \"OP\",5,3, \"DiffuseColor\"\n}\n");
    assert_shows("b.mesh { path = 'cards.fbx', unit = 1 }", "", 0.7, SRGB_128);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_an_obj_wears_its_library),
        cmocka_unit_test(test_a_picture_from_another_machine_is_found_beside_its_file),
        cmocka_unit_test(test_libraries_and_pictures_are_found_as_people_name_them),
        cmocka_unit_test(test_a_missing_or_damaged_picture_is_warned_of),
        cmocka_unit_test(test_pictures_are_published_and_guarded_but_simulate_nothing),
        cmocka_unit_test(test_a_gltf_wears_its_own_picture),
        cmocka_unit_test(test_an_fbx_wears_a_material_on_each_face),
    };
    return cmocka_run_group_tests(tests, enter_folder_with_skies, leave_scratch_folder);
}
