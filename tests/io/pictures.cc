// OpenEXR files as other programs lay them out, written by OpenEXR itself.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfRgbaFile.h>
#include <map>
#include <png.h>
#include <vector>

#include "tests/support/check.h"

extern "C" {
#include "tests/support/pictures.h"
}

namespace {

const Imath::Box2i whole({0, 0}, {15, 15});

// Each channel has one value throughout.
struct Part {
    std::map<std::string, float> channels;
    const char *name = nullptr;
    Imath::Box2i data = whole, display = whole;
};

void save(const std::vector<Part> &parts) {
    std::vector<Imf::Header> headers;
    for (const Part &part : parts) {
        Imf::Header &header = headers.emplace_back(part.display, part.data);
        header.setType(Imf::SCANLINEIMAGE);
        if (part.name)
            header.setName(part.name);
        for (const auto &[name, value] : part.channels)
            header.channels().insert(name, Imf::Channel(Imf::FLOAT));
    }
    Imf::MultiPartOutputFile file("a.exr", headers.data(), static_cast<int>(headers.size()));
    for (size_t i = 0; i < parts.size(); i++) {
        Imf::FrameBuffer buffer;
        const Imath::V2i size = parts[i].data.size() + Imath::V2i(1);
        std::vector<std::vector<float>> planes;
        for (const auto &[name, value] : parts[i].channels)
            buffer.insert(name, Imf::Slice::Make(Imf::FLOAT,
                                                 planes.emplace_back(size.x * size.y, value).data(),
                                                 parts[i].data));
        Imf::OutputPart output(file, static_cast<int>(i));
        output.setFrameBuffer(buffer);
        output.writePixels(size.y);
    }
}

const char *image(const char *parameters) {
    return text("b.image { path = 'a.exr', size = 16, %s }", parameters);
}

void assert_color(const char *parameters, const Imath::V3d &expected, double tolerance = 1e-6) {
    const reading at = read_once(image(text("read = 'color', %s", parameters)), nullptr, 0, 0, 0);
    for (int c = 0; c < 3; c++)
        assert_near(at.value[c], expected[c], tolerance);
}

void test_the_main_layer_is_found_and_others_are_named(void **) {
    save({{{{"View.AO.R", 9},
            {"View.Combined.R", 1},
            {"View.Combined.G", 2},
            {"View.Combined.B", 3},
            {"View.Combined.A", 0.5},
            {"View.Depth.Z", 40},
            {"View.Normal.X", 4},
            {"View.Normal.Y", 5},
            {"View.Normal.Z", 6}}}});
    assert_color("", {1, 2, 3});
    assert_near(value_of(image("read = 'alpha'"), 0, 0, 0), 0.5, 0);
    assert_color("layer = 'View.Normal'", {4, 5, 6});
    assert_color("layer = 'Depth'", {40, 40, 40});
    assert_color("layer = 'View.Combined.G'", {2, 2, 2});
    assert_near(value_of(text("%s - %s", image("layer = 'Depth'"), image("")), 0, 0, 0), 39, 0);
    assert_refused(image("layer = 'Mist'"), nullptr,
                   "no layer 'Mist'; its layers and channels are View.AO, ");
    save({{{{"A", 1}, {"paint.red", 1}, {"paint.green", 2}, {"paint.blue", 3}}}});
    assert_color("", {1, 2, 3});
    save({{{{"diffuse.R", 1}, {"specular.R", 2}}}});
    assert_refused(image(""), nullptr, "diffuse, specular");
    save({{{{"Z", 7}}}});
    assert_color("", {7, 7, 7});
}

void test_parts(void **) {
    save({{{{"Z", 40}}, "depth"},
          {{{"R", 7}, {"G", 8}, {"B", 9}}, "albedo"},
          {{{"R", 1}, {"G", 2}, {"B", 3}}, "rgba"}});
    assert_color("", {1, 2, 3});
    assert_color("layer = 'albedo'", {7, 8, 9});
    assert_color("layer = 'depth'", {40, 40, 40});
}

// Halves have 11 bits, and OpenEXR rounds luminance to 7 and chroma to 5.
void test_luminance_and_chroma(void **) {
    const Imath::Box2i window({-4, 2}, {11, 17});
    std::vector<Imf::Rgba> pixels(256, {0.75, 0.25, 0.5});
    {
        Imf::RgbaOutputFile file("a.exr", window, window, Imf::WRITE_YC);
        file.setFrameBuffer(Imf::ComputeBasePointer(pixels.data(), window), 1, 16);
        file.writePixels(16);
    }
    assert_color("", {0.75, 0.25, 0.5}, 0.02);
}

// The picture covers x and z from -8 to 8, with its top toward -z.
void test_the_data_window_lies_within_the_display_window(void **) {
    save({{{{"Y", 1}}, nullptr, {{112, 90}, {130, 103}}, {{100, 100}, {115, 115}}}});
    for (const char *channel : {"read = 'red'", "read = 'alpha'"}) {
        assert_near(value_of(image(channel), 4.5, 0, -4.5), 1, 0);
        assert_near(value_of(image(channel), 3.5, 0, -4.5), 0, 0);
        assert_near(value_of(image(channel), 4.5, 0, -3.5), 0, 0);
    }
    save({{{{"Y", 1}}, nullptr, {{20, 0}, {30, 15}}}});
    assert_near(value_of(image(""), 7, 0, 0), 0, 0);
}

void test_a_depth_may_be_infinite(void **) {
    save({{{{"R", 1}, {"Z", INFINITY}}}});
    assert_near(value_of(image("layer = 'Z'"), 0, 0, 0) / BRINE_HUGE, 1, 1e-6);
    save({{{{"R", 1}, {"Z", NAN}}}});
    assert_refused(image("layer = 'Z'"), nullptr, "NaN");
}

// Version 0.1.0 stretched the data window over the picture, and took the first channel for a grey.
void test_format_1_reads_pictures_as_it_did(void **) {
    save({{{{"diffuse.R", 3}, {"specular.R", 2}}, nullptr, {{0, 0}, {3, 3}}}});
    write_file("old.yaml", "brine: 1\noutputs: { p: { node: image, path: a.exr, read: blue } }");
    assert_string_equal(run_ok("echo 0 0 0 | brine sample old.yaml | tail -1").out, "3\n");
}

// Only its upper half is stored, so the top of the view is lit and the bottom is black.
void test_a_sky_has_layers_and_windows_too(void **) {
    save({{{{"View.Combined.A", 1}, {"View.Combined.G", 0.25}}, nullptr, {{0, 0}, {15, 7}}}});
    render_image picture = picture_of(
        "return { dot = b.sphere { center = { 0, 0, 90 } }, scene = { camera = { position = { 0, "
        "0, 5 }, "
        "look_at = { 0, 0, 0 }, fov = 90 }, sky = { environment = 'a.exr', haze = 0 } } }",
        8, 8, 4);
    assert_near(green_at(&picture, 4, 0), 0.25, 1e-3);
    assert_near(green_at(&picture, 4, 7), 0, 1e-3);
    render_image_release(&picture);
}

// Brine takes a PNG's values as they are stored, whatever its alpha, and so must Cycles.
void test_a_png_sky_is_linear_in_blender(void **) {
    if (run_command("command -v blender").status != 0)
        skip();
    const std::vector<uint8_t> grey_and_alpha(64, 128);
    png_image png{nullptr, PNG_IMAGE_VERSION, 8, 4, PNG_FORMAT_GA};
    assert_true(png_image_write_to_file(&png, "sky.png", 0, grey_and_alpha.data(), 0, nullptr));
    write_file("g.lua", "return { dot = require 'brine'.points { positions = { { 0, 0, 90 } } }, "
                        "scene = { camera = { position = { 0, 0, 5 }, look_at = { 0, 0, 0 } }, "
                        "sky = { environment = 'sky.png' } } }");
    write_file("render.py", "import bpy, os\n"
                            "scene = bpy.data.scenes['Brine']\n"
                            "scene.cycles.samples = 1\n"
                            "scene.render.image_settings.file_format = 'OPEN_EXR'\n"
                            "scene.render.filepath = os.path.abspath('a.exr')\n"
                            "bpy.ops.render.render(write_still=True, scene=scene.name)\n");
    run_ok(
        "brine handoff g.lua -o out --size 8x8 && PATH=/usr/bin:$PATH blender -b --factory-startup "
        "-t 1 --python-exit-code 1 --python out/import_blender.py --python render.py >log 2>&1");
    assert_color("", Imath::V3d(128.0 / 255), 1e-3);
}

} // namespace

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(test_the_main_layer_is_found_and_others_are_named),
        cmocka_unit_test(test_parts),
        cmocka_unit_test(test_a_depth_may_be_infinite),
        cmocka_unit_test(test_format_1_reads_pictures_as_it_did),
        cmocka_unit_test(test_luminance_and_chroma),
        cmocka_unit_test(test_the_data_window_lies_within_the_display_window),
        cmocka_unit_test(test_a_sky_has_layers_and_windows_too),
        cmocka_unit_test(test_a_png_sky_is_linear_in_blender),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
