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
