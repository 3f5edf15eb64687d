/* A graph's camera, which is evaluated as any geometry is, in a graph of its own. */
#include "engine/nodekit/camera.h"
#include "engine/graph/graph.h"

bool brine_graph_camera_frames(const brine_graph *graph) {
    return brine_camera_frames(brine_graph_settings(graph, "camera"));
}

static brine_program *compile(brine_graph *own, const brine_node *camera, double aspect,
                              const brine_box *subject, brine_error *error) {
    brine_value corners[6];
    for (int k = 0; k < 6; k++)
        corners[k] =
            (brine_value){.type = BRINE_VALUE_NUMBER,
                          .number = brine_clamp((k < 3 ? subject->low : subject->high)[k % 3],
                                                -BRINE_HUGE, BRINE_HUGE)};
    const brine_value arguments[] = {{.node = camera},
                                     {"aspect", BRINE_VALUE_NUMBER, .number = aspect},
                                     {"low", BRINE_VALUE_LIST, .items = corners, .count = 3},
                                     {"high", BRINE_VALUE_LIST, .items = corners + 3, .count = 3}};
    const brine_node *point =
        brine_nodes_add(&own->nodes, "camera_point", arguments, BRINE_COUNT_OF(arguments), error);
    return point && brine_graph_set_output(own, "point", point, error)
               ? brine_program_compile(own, &(brine_request){"point"}, 1, error)
               : NULL;
}

static bool evaluate(const brine_program *program, double time, brine_camera *camera,
                     brine_error *error) {
    static const char *const names[] = {"position", "axis_x", "axis_y", "axis_z", "screen", "lens"};
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    brine_snapshot *snapshot = brine_snapshot_create(program, &options, error);
    const brine_geometry *point = snapshot ? brine_snapshot_geometry(snapshot, 0, error) : NULL;
    double screen[3] = {0}, lens[3] = {0};
    double *const vectors[] = {camera->position, camera->right, camera->up,
                               camera->forward,  screen,        lens};
    for (size_t i = 0; point && i < BRINE_COUNT_OF(names); i++)
        brine_attribute_vector(brine_geometry_find(point, names[i]), 0, vectors[i]);
    for (int c = 0; point && c < 3; c++)
        camera->forward[c] = -camera->forward[c];
    memcpy(camera->shift, screen, sizeof camera->shift);
    camera->half_width = screen[2];
    camera->aperture = lens[0];
    camera->focus = lens[1];
    brine_snapshot_destroy(snapshot);
    return point;
}

bool brine_graph_camera(const brine_graph *graph, double aspect, const brine_box *subject,
                        const double *times, size_t count, brine_camera *cameras,
                        brine_error *error) {
    static const brine_box usual = {{-1, -1, -1}, {1, 1, 1}};
    brine_graph *own = brine_graph_create_like(graph, error);
    brine_program *program = own ? compile(own, brine_graph_settings(graph, "camera"), aspect,
                                           subject ? subject : &usual, error)
                                 : NULL;
    bool ok = program;
    for (size_t i = 0; ok && i < count; i++)
        ok = evaluate(program, times[i], &cameras[i], error);
    brine_program_destroy(program);
    brine_graph_destroy(own);
    return ok;
}
