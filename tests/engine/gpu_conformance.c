/* Every field node and every example graph, on a GPU against the CPU. */
#include "tests/support/gpu.h"

#include "engine/eval/gpu/offload.h"

#include <stdio.h>

static brine_context *gpu;

static const field_options still = {.time = 0.01}, blurred = {.time = 0.01,
                                                              .shutter = {-0.01, 0.02},
                                                              .gradient = true,
                                                              .true_distance = true};

/* They search meshes, points or many bodies, or read what such a search found. */
static const char only_on_cpu[] =
    " blobbies copy_motion mesh_channel mesh_solid nearest_copies nearest_point placed_copy "
    "point_channel reference_lookup rigid_copy trails ";

static void assert_has_its_forms(const brine_node_type *type) {
    field field = field_compile(type->example, &still);
    const brine_tape_plan *plan = &field.program->plan;
    for (const brine_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count;
         step++)
        if (brine_step_has_kernel(step) &&
            !brine_form_of(step) == !strstr(only_on_cpu, text(" %s ", step->node->type->name)))
            fail_msg("%s %s a form for a GPU", step->node->type->name,
                     brine_form_of(step) ? "has" : "lacks");
    field_close(&field);
}

static void test_node(void **state) {
    const brine_node_type *type = *state;
    assert_has_its_forms(type);
    assert_script_agrees(gpu, type->example, still, NULL);
    assert_script_agrees(gpu, type->example, blurred, NULL);
    for (const brine_output *output = type->outputs;
         !(type->flags & BRINE_INTERNAL) && output && output->name; output++)
        if (output->kind != BRINE_GEOMETRY)
            assert_script_agrees(gpu, text("(%s).%s", type->example, output->name), still, NULL);
}

static void test_vdb_variants(void **state) {
    static const char *const options[] = {
        "grid = 'surface', interpolation = 'cubic'", "grid = 'surface', interpolation = 'nearest'",
        "grid = 'velocity', up = 'z', unit = 2", "grid = 'surface', velocity = 'velocity'"};
    for (size_t i = 0; i < 2 * BRINE_COUNT_OF(options); i++)
        assert_script_agrees(gpu, text("b.vdb { path = 'splash.####.vdb', %s }", options[i / 2]),
                             i % 2 ? still : blurred, NULL);
}

static const char layered_sea[] =
    "b.ocean { wind_speed = 6, depth = 9, min_wavelength = 1, current = { 0.5, 0, 0.2 }, "
    "whitecap_threshold = 0.1, layers = { "
    "b.gerstner_wave { height = 0.3, wavelength = 7, crest_length = 9, group_length = 20 }, "
    "b.stokes_wave { height = 0.6, period = 3, "
    "direction = 50, mask = b.sphere { radius = 5 }:mask { feather = 4 } }, b.wave_spectrum { "
    "wave_height = 0.5, period = 8 } } }";

static void test_ocean_layers(void **state) {
    static const char *const outputs[] = {"surface", "displacement", "velocity", "whitecaps"};
    for (size_t i = 0; i < BRINE_COUNT_OF(outputs); i++)
        assert_script_agrees(gpu, text("%s.%s", layered_sea, outputs[i]), blurred, NULL);
}

/* The longest takes several stages. */
static void test_many_shapes(void **state) {
    const char *script = "local t = { smooth = 0.2 } for i = 1, %d do t[i] = b.sphere { radius = "
                         "0.3, center = { 6 * math.random() - 3, 6 * "
                         "math.random() - 3, 6 * math.random() - 3 } }:with_channel('foam', i / "
                         "200) end return b.union(t)%s";
    assert_script_agrees(gpu, text(script, 1500, ""), still, NULL);
    assert_script_agrees(gpu, text(script, 200, ":channel 'foam'"), blurred, NULL);
}

static void test_random_graphs(void **state) {
    for (int seed = 1; seed <= (is_thorough() ? 40 : 6); seed++)
        assert_script_agrees(
            gpu, text("require 'random_graph' (%d)%s", seed, seed % 4 ? "" : ".velocity"),
            seed % 3 ? still : blurred, NULL);
}

/* A float's last place is 8 mm there. */
static void assert_precise_far_away(brine_context *context) {
    static const char *const scripts[] = {
        "b.union { b.sphere { center = { 1e5, 0, -1e5 } }, b.box {}:transform { translate = { 1e5, "
        "1, -1e5 }, rotate = 30 } } + b.noise { size = 0.1, amplitude = 0.1 }",
        "b.vdb { path = 'splash.0001.vdb', grid = 'surface' }:transform { translate = { 1e5, 0, "
        "-1e5 } }",
        "b.ocean {}"};
    for (size_t i = 0; i < BRINE_COUNT_OF(scripts); i++)
        assert_script_agrees(context, scripts[i], (field_options){.time = 1000},
                             (const double[]){1e5, 0, -1e5});
}

static void test_precision_holds_100_km_out(void **state) {
    assert_precise_far_away(gpu);
}

static void test_it_holds_on_a_card_without_doubles(void **state) {
    setenv("BRINE_GPU_PAIRS", "1", true);
    brine_context *context = context_on(BRINE_DEVICE_GPU);
    unsetenv("BRINE_GPU_PAIRS");
    assert_precise_far_away(context);
    brine_context_destroy(context);
}

/* ---- The example graphs ---- */

static const char *coarsely(const char *path) {
    return strstr(path, "film") || strstr(path, "hero") ? "voxel=0.006"
           : strstr(path, "soap")                       ? "radius=0.01"
           : strstr(path, "texture")                    ? "voxel=0.1"
           : strstr(path, "boat") || strstr(path, "smoke") || strstr(path, "breach") ||
                   strstr(path, "dam") || strstr(path, "demo") || strstr(path, "ball")
               ? "voxel=0.4"
               : NULL;
}

/* Of all its fields at once. Its snapshot is NULL if it has none. */
static field open_fields(brine_context *context, const char *path) {
    field field = {context, .borrows_context = true};
    const char *override = coarsely(path);
    brine_load_options options = brine_load_defaults();
    options.overrides = &override;
    options.override_count = override != NULL;
    if (!(field.graph = brine_graph_load(context, path, &options, &field.error)))
        fail_msg("%s", field.error.message);
    brine_request requests[32];
    size_t count = 0;
    for (size_t i = 0; i < brine_graph_output_count(field.graph); i++) {
        requests[count] =
            (brine_request){brine_graph_output_name(field.graph, i), .gradient = true};
        brine_program *alone =
            brine_program_compile(field.graph, &requests[count], 1, &field.error);
        if (!alone)
            fail_msg("%s", field.error.message);
        count += brine_program_kind(alone, 0) != BRINE_GEOMETRY;
        brine_program_destroy(alone);
    }
    if (count &&
        !((field.program = brine_program_compile(field.graph, requests, count, &field.error)) &&
          (field.snapshot = brine_snapshot_create(field.program, NULL, &field.error))))
        fail_msg("%s", field.error.message);
    return field;
}

/* Round the first field, as far as 3 m from the origin. */
static brine_box box_of(const brine_snapshot *snapshot) {
    brine_box box = {{-3, -3, -3}, {3, 3, 3}}, bounds;
    brine_sampler *sampler = brine_sampler_create(snapshot, NULL);
    assert_true(brine_bounds(sampler, 0, 0, &bounds, NULL));
    brine_sampler_destroy(sampler);
    bounds = brine_box_intersection(&box, &bounds);
    return brine_box_is_empty(&bounds) ? box : bounds;
}

static void test_example_graphs(void **state) {
    write_file("tank.lua", "local b = require 'brine' return b.scatter { b.box { size = 0.4 } }");
    run_ok("mkdir -p graphs/cache && cp \"$BRINE_SOURCE\"/graphs/*.* graphs && "
           "sed -i -E 's/voxel = 0.00[01][0-9]*/voxel = 0.005/' graphs/*.lua && "
           "brine bake graphs/crown_splash.lua -o graphs/cache/splash.0001.vdb --voxel 0.1 && "
           "brine bake tank.lua -o graphs/cache/fluid_data_0001.vdb");
    outcome paths = run_ok("grep -L -e 'brine.inspect' -e '^return function' graphs/*.*");
    brine_context *cpu = context_on(BRINE_DEVICE_CPU);
    size_t count = 0;
    char *rest = NULL;
    for (char *path = strtok_r(paths.out, "\n", &rest); path; path = strtok_r(NULL, "\n", &rest)) {
        field expected = open_fields(cpu, path), actual = open_fields(gpu, path);
        if (expected.snapshot) {
            brine_box box = box_of(expected.snapshot);
            assert_devices_agree(expected.snapshot, actual.snapshot, &box,
                                 (box.high[0] - box.low[0]) / 30, path);
            count++;
        }
        field_close(&actual);
        field_close(&expected);
    }
    brine_context_destroy(cpu);
    assert_true(count >= 20);
}

static void test_the_deformer_moves_a_mesh_as_the_cpu_does(void **state) {
    if (run_command("command -v cc").status)
        skip();
    run_ok("cc -std=c11 -Wall -Werror -I\"$BRINE_SOURCE/engine/include\" "
           "\"$BRINE_SOURCE/examples/ocean_deformer.c\" -L\"$BRINE_BUILD\" -lbrine "
           "-Wl,-rpath,\"$BRINE_BUILD\" -o deformer && ./deformer 3 >sea.obj");
    assert_string_equal(run_ok("grep -c '^f' sea.obj").out, "16129\n");
    char *vertex = run_ok("grep '^v ' sea.obj | sed -n 1301p | cut -c3-").out;
    field sea =
        field_open("b.position() + b.ocean { wind_speed = 12, direction = 30 }.displacement",
                   &(field_options){.time = 2.0 / 24});
    reading expected = field_read(&sea, 5, 0, 2.5, 0.25); /* row 10, column 20 */
    for (int axis = 0; axis < 3; axis++)
        assert_near(strtod(vertex, &vertex), expected.value[axis], 2e-4);
    field_close(&sea);
}

static int start(void **state) {
    gpu = context_on(BRINE_DEVICE_GPU);
    return enter_scratch_folder(state) || bake_splash() ||
           run_command("brine render splash.lua -o paint.png --size 37x20 --samples 1 --no-denoise")
               .status;
}

static int finish(void **state) {
    brine_device_report report = brine_context_device(gpu);
    print_message("%s compiled %d shaders in %.0f s\n", report.name, (int)report.shaders,
                  report.compiling_seconds);
    brine_context_destroy(gpu);
    return leave_scratch_folder(state);
}

/* An argument picks tests by name. */
int main(int argument_count, char **arguments) {
    static struct CMUnitTest tests[256] = {
        cmocka_unit_test(test_example_graphs),
        cmocka_unit_test(test_random_graphs),
        cmocka_unit_test(test_the_deformer_moves_a_mesh_as_the_cpu_does),
        cmocka_unit_test(test_vdb_variants),
        cmocka_unit_test(test_ocean_layers),
        cmocka_unit_test(test_many_shapes),
        cmocka_unit_test(test_precision_holds_100_km_out),
        cmocka_unit_test(test_it_holds_on_a_card_without_doubles)};
    size_t count = add_a_test_for_each_field_node(tests, test_node);
    if (argument_count > 1)
        cmocka_set_test_filter(arguments[1]);
    return _cmocka_run_group_tests("gpu_conformance", tests, count, start, finish);
}
