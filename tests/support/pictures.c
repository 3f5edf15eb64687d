#include "tests/support/pictures.h"

#include "engine/bridge/picture.h"
#include "engine/graph/graph.h"

render_image picture_of(const char *script, int width, int height, int samples) {
    field field = {brine_context_create(NULL, NULL)};
    field.graph = brine_graph_load_text(field.context, text("local b = require 'brine' %s", script),
                                        "test.lua", NULL, &field.error);
    render_request request = {field.context,
                              field.graph,
                              .width = width,
                              .height = height,
                              .samples = samples,
                              .layers = true,
                              .read_environment = brine_read_environment};
    render_image image = {0};
    if (field.graph)
        request.time = brine_graph_frame_time(field.graph, brine_graph_frames(field.graph).low);
    if (!field.graph || !render(&request, &image, &field.error))
        fail_msg("%s", field.error.message);
    field_close(&field);
    return image;
}

void write_environment(const char *path, float (*radiance)(double across, double down)) {
    static float values[128][256];
    for (int row = 0; row < 128; row++)
        for (int column = 0; column < 256; column++)
            values[row][column] = radiance((column + 0.5) / 256, (row + 0.5) / 128);
    brine_channels channels = {256, 128, &(brine_picture_channel){"Y", *values, 1}, 1};
    assert_true(brine_exr_write(path, &channels, NULL));
}

double mean_green(const char *script, int side, int samples) {
    render_image image = picture_of(script, side, side, samples);
    double sum = 0;
    for (int i = 0; image.pixels && i < side * side; i++)
        sum += green_at(&image, i % side, i / side);
    render_image_release(&image);
    return sum / (side * side);
}

static float white(double across, double down) {
    return 1;
}

static float sunny(double across, double down) {
    return fabs(across - 0.5) < 1. / 256 && fabs(down - 0.25) < 1. / 128 ? 5000 : 0;
}

int enter_folder_with_skies(void **state) {
    int status = enter_scratch_folder(state);
    write_environment("white.exr", white);
    write_environment("sunny.exr", sunny);
    return status;
}
