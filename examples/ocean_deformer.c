/* An ocean deformer for a host's own mesh, whose vertices stay on the GPU from frame to frame. A
 * renderer would import that buffer (brine_buffer_export); this one prints the last frame as OBJ.
 *
 *     cc ocean_deformer.c $(pkg-config --cflags --libs brine) -o deformer
 *     ./deformer 48 > sea.obj */
#include <brine.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SIDE = 128, /* vertices, 25 cm apart */
    COUNT = SIDE * SIDE
};

typedef struct vertex {
    float rest[3], spacing; /* the host's; waves that are too short for the spacing fade out */
    float position[3], normal[3], whitecaps; /* Brine's. The normal is not of length 1 */
} vertex;

static const char script[] = "local b = require 'brine'\n"
                             "local sea = b.ocean { wind_speed = 12, direction = 30 }\n"
                             "return { moved = b.position() + sea.displacement, sea = sea }";

static brine_error error;
static vertex vertices[COUNT];

static void require(bool ok) {
    if (!ok) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static brine_buffer_view member(brine_buffer *mesh, size_t offset) {
    return (brine_buffer_view){mesh, offset, sizeof(vertex)};
}

/* The waves are made on the GPU too, so only the time crosses to it. */
static void sample(const brine_program *program, double time, brine_buffer *mesh, size_t positions,
                   const brine_buffer_result *results) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    brine_snapshot *snapshot = brine_snapshot_create(program, &options, &error);
    brine_buffer_batch batch = {COUNT, BRINE_SINGLE, member(mesh, positions),
                                member(mesh, offsetof(vertex, spacing))};
    require(snapshot && brine_snapshot_sample_buffers(snapshot, &batch, results, &error));
    brine_snapshot_destroy(snapshot);
}

static void print_mesh(void) {
    for (const vertex *v = vertices; v < vertices + COUNT; v++)
        printf("v %g %g %g %g %g %g\nvn %g %g %g\n", v->position[0], v->position[1], v->position[2],
               v->whitecaps, v->whitecaps, v->whitecaps, v->normal[0], v->normal[1], v->normal[2]);
    for (int i = 1; i <= COUNT - SIDE; i++)
        if (i % SIDE)
            printf("f %d//%d %d//%d %d//%d %d//%d\n", i, i, i + SIDE, i + SIDE, i + SIDE + 1,
                   i + SIDE + 1, i + 1, i + 1);
}

int main(int count, char **arguments) {
    brine_context_options options = brine_context_defaults();
    options.device = BRINE_DEVICE_GPU;
    brine_context *context = brine_context_create(&options, &error);
    require(context);
    brine_graph *graph = brine_graph_load_text(context, script, "sea.lua", NULL, &error);
    require(graph);
    const brine_request shading[] = {{"sea", .gradient = true}, {"sea.whitecaps"}};
    brine_program *move = brine_program_compile(graph, &(brine_request){"moved"}, 1, &error);
    brine_program *shade = brine_program_compile(graph, shading, 2, &error);
    brine_buffer *mesh = brine_buffer_create(context, sizeof vertices, &error);
    require(move && shade && mesh);

    for (int row = 0; row < SIDE; row++)
        for (int column = 0; column < SIDE; column++)
            vertices[row * SIDE + column] = (vertex){{0.25F * column, 0, 0.25F * row}, 0.25F};
    require(brine_buffer_write(mesh, 0, vertices, sizeof vertices, &error));

    const brine_buffer_result moved[] = {{member(mesh, offsetof(vertex, position))}};
    const brine_buffer_result shaded[] = {{.gradients = member(mesh, offsetof(vertex, normal))},
                                          {member(mesh, offsetof(vertex, whitecaps))}};
    for (long frame = 1; frame <= (count > 1 ? strtol(arguments[1], NULL, 10) : 1); frame++) {
        double time = brine_graph_frame_time(graph, (double)frame);
        sample(move, time, mesh, offsetof(vertex, rest), moved);
        sample(shade, time, mesh, offsetof(vertex, position), shaded);
    }
    require(brine_buffer_read(mesh, 0, vertices, sizeof vertices, &error));
    print_mesh();

    brine_buffer_destroy(mesh);
    brine_program_destroy(shade);
    brine_program_destroy(move);
    brine_graph_destroy(graph);
    brine_context_destroy(context);
}
