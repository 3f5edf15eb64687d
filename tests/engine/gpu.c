/* What a host and a user see of the GPU: its shaders, its memory, its failures and its jobs. */
#include "tests/support/gpu.h"

#include "engine/device/vulkan.h"
#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"

#include <stdio.h>
#include <unistd.h>

enum {
    COUNT = 20000
};

static brine_context *gpu;
static double p[3][COUNT];
static const brine_batch cloud = {COUNT, p[0], p[1], p[2]};

static const char ball[] = "b.sphere { radius = 2 }";
/* Dear enough for `auto`, with few kernels to compile. */
static const char dear[] = "local sum = b.sphere { radius = 2 } for i = 1, 12 do sum = sum + "
                           "b.noise { seed = i, amplitude = 0.02 } end return sum";

static field open_on(brine_context *context, const char *script) {
    return field_open(script, &(field_options){.context = context, .true_distance = true});
}

static bool sample_cloud(field *field, float *values) {
    return brine_snapshot_sample(field->snapshot, &cloud, &(brine_result){values}, &field->error);
}

/* ---- Shaders ---- */

static void test_a_param_or_a_time_compiles_nothing(void **state) {
    const char *script = "local r = b.param('r', 1) return b.select(b.time() - 1, b.box { size = r "
                         "}, b.sphere { radius = r }) + r";
    field first = field_open(script, &(field_options){.context = gpu}),
          other = field_open(script, &(field_options){.context = gpu, .override = "r=2"});
    float value = 0;
    const brine_batch one = {1, &(double){3}, &(double){0}, &(double){0}};
    assert_true(brine_snapshot_sample(first.snapshot, &one, &(brine_result){&value}, NULL));
    assert_near(value, 3 - 1 + 1, 1e-6);
    uint64_t shaders = brine_context_device(gpu).shaders;
    field_move(&other, 2); /* which prunes the sphere, in place of the box */
    assert_true(brine_snapshot_sample(other.snapshot, &one, &(brine_result){&value}, NULL));
    assert_near(value, 3 - 1 + 2, 1e-6);
    assert_int_equal(brine_context_device(gpu).shaders, shaders);
    field_close(&first);
    field_close(&other);
}

static void test_a_plugin_runs_on_the_cpu_and_explain_says_so(void **state) {
    if (run_command("command -v cc").status)
        skip();
    run_ok("mkdir plugins && cc -O2 -shared -fPIC -I\"$BRINE_SOURCE/engine/include\" "
           "\"$BRINE_SOURCE/examples/whirlpool.c\" -o plugins/w.so");
    setenv("BRINE_PLUGIN_PATH", "plugins", true);
    brine_context *context = context_on(BRINE_DEVICE_GPU);
    assert_script_agrees(
        context,
        "b.select(b.position().x, b.whirlpool {}:transform { translate = 1 }, b.plane {}) + 1",
        (field_options){.gradient = true}, NULL);
    brine_context_destroy(context);
    write_file("why.lua", "print(explain(b.whirlpool {} | b.sphere {}, { 0, -1, 0 }))");
    outcome said = run_ok("brine run why.lua | grep 'on the CPU'");
    unsetenv("BRINE_PLUGIN_PATH");
    assert_contains(said.out, "whirlpool");
    assert_null(strstr(said.out, "sphere"));
}

/* ---- Buffers ---- */

typedef struct record {
    float position[3], value, gradient[3], untouched;
} record;

static void test_samples_stay_on_the_device(void **state) {
    record records[] = {{{3, 0, 4}, .untouched = 7}, {{0, -1, 0}, .untouched = 7}};
    field field = field_open(ball, &(field_options){.context = gpu, .gradient = true});
    brine_buffer *buffer = brine_buffer_create(gpu, sizeof records, NULL);
    brine_buffer_batch batch = {2, BRINE_SINGLE, {buffer, 0, sizeof(record)}};
    brine_buffer_result result = {{buffer, offsetof(record, value), sizeof(record)},
                                  {buffer, offsetof(record, gradient), sizeof(record)}};
    assert_true(brine_buffer_write(buffer, 0, records, sizeof records, NULL) &&
                brine_snapshot_sample_buffers(field.snapshot, &batch, &result, NULL) &&
                brine_buffer_read(buffer, 0, records, sizeof records, NULL));
    assert_near(records[0].value, 3, 1e-6);
    assert_near(records[0].gradient[2], 0.8, 1e-6);
    assert_near(records[1].value, -1, 1e-6);
    assert_near(records[1].untouched, 7, 0);

    batch.count = 3;
    assert_false(brine_snapshot_sample_buffers(field.snapshot, &batch, &result, &field.error));
    assert_contains(field.error.message, "the positions of 3 samples do not fit");
    batch.count = 2;
    assert_true(brine_buffer_write(buffer, sizeof(record), &(float){NAN}, sizeof(float), NULL));
    assert_false(brine_snapshot_sample_buffers(field.snapshot, &batch, &result, &field.error));
    assert_contains(field.error.message, "is not finite");
    assert_false(brine_buffer_read(buffer, 4, records, sizeof records, &field.error));
    assert_contains(field.error.message, "do not fit");
    brine_buffer_destroy(buffer);
    field_close(&field);
}

/* A second context's device stands for the host's. */
static void test_another_device_can_import_a_buffer(void **state) {
    brine_buffer *buffer = brine_buffer_create(gpu, 4, NULL);
    brine_buffer_handle handle;
    assert_true(brine_buffer_write(buffer, 0, "sea", 4, NULL) &&
                brine_buffer_export(buffer, &handle, NULL));
    brine_context *host = context_on(BRINE_DEVICE_GPU);
    brine_buffer *view = brine_buffer_create(host, 4, NULL), imported = *view;
    brine_gpu *other = host->gpu;
    assert_memory_equal(handle.device_uuid, other->uuid, sizeof other->uuid);
    const VkExternalMemoryHandleTypeFlagBits kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    VkImportMemoryFdInfoKHR import = {VK_STRUCTURE_TYPE_IMPORT_MEMORY_FD_INFO_KHR, NULL, kind,
                                      handle.descriptor};
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &import, handle.bytes,
                                   handle.memory_type};
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        &(VkExternalMemoryBufferCreateInfo){VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                            NULL, kind},
        .size = 4, .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    assert_false(other->vk.AllocateMemory(other->device, &memory, NULL, &imported.memory) ||
                 other->vk.CreateBuffer(other->device, &info, NULL, &imported.handle) ||
                 other->vk.BindBufferMemory(other->device, imported.handle, imported.memory, 0));
    char seen[4] = "";
    assert_true(brine_buffer_read(&imported, 0, seen, 4, NULL));
    assert_string_equal(seen, "sea");
    other->vk.DestroyBuffer(other->device, imported.handle, NULL);
    other->vk.FreeMemory(other->device, imported.memory, NULL);
    brine_buffer_destroy(view);
    brine_context_destroy(host);
    brine_buffer_destroy(buffer);
}

/* ---- Choosing, and failing ---- */

static void assert_has_the_cpus_bits(field *field) {
    static float expected[COUNT], actual[COUNT];
    assert_true(brine_sample(field->sampler, &cloud, &(brine_result){expected}, NULL) &&
                sample_cloud(field, actual));
    assert_memory_equal(actual, expected, sizeof actual);
}

static int warnings;

static void count_warning(void *user, brine_log_level level, const char *line) {
    warnings += level == BRINE_LOG_WARNING && strstr(line, "the CPU takes over");
}

/* It has lost enough time to start a GPU. `takes_any` has it mistake a software one for a card. */
static brine_context *eager_context(brine_device device, size_t bytes, bool takes_any) {
    brine_context_options options = brine_context_defaults();
    options.device = device;
    options.device_bytes = bytes;
    options.threads = 1;
    options.log = count_warning;
    brine_context *context = brine_context_create(&options, NULL);
    context->microseconds_forgone = 1000000000;
    assert_true(!takes_any || brine_gpu_open(context->gpu, true, NULL));
    warnings = 0;
    return context;
}

static void test_auto_takes_only_hardware_and_only_large_jobs(void **state) {
    static float values[COUNT];
    for (int takes_any = 0; takes_any < 2; takes_any++) {
        brine_context *context = eager_context(BRINE_DEVICE_AUTO, 0, takes_any);
        field small = open_on(context, ball), large = open_on(context, dear);
        assert_has_the_cpus_bits(&small);
        assert_int_equal(brine_context_device(context).samples, 0);
        assert_true(sample_cloud(&large, values));
        assert_int_equal(brine_context_device(context).samples,
                         takes_any || !brine_context_device(gpu).is_software ? COUNT : 0);
        assert_int_equal(warnings, 0);
        field_close(&small);
        field_close(&large);
        brine_context_destroy(context);
    }
}

static PFN_vkQueueSubmit real_submit;
static int submissions_left;

static VKAPI_ATTR VkResult VKAPI_CALL submit_until_lost(VkQueue queue, uint32_t count,
                                                        const VkSubmitInfo *info, VkFence fence) {
    return submissions_left-- > 0 ? real_submit(queue, count, info, fence) : VK_ERROR_DEVICE_LOST;
}

static void assert_survives(size_t bytes, int submissions, const char *complaint) {
    static float values[COUNT];
    for (brine_device device = BRINE_DEVICE_AUTO; device <= BRINE_DEVICE_GPU; device++) {
        brine_context *context = eager_context(device, bytes, true);
        real_submit = context->gpu->vk.QueueSubmit;
        context->gpu->vk.QueueSubmit = submit_until_lost;
        submissions_left = submissions;
        field field = open_on(context, dear);
        for (int attempt = 0; attempt < 2; attempt++) {
            if (device == BRINE_DEVICE_AUTO)
                assert_has_the_cpus_bits(&field);
            else
                assert_contains(sample_cloud(&field, values) ? "" : field.error.message, complaint);
        }
        assert_int_equal(warnings, device == BRINE_DEVICE_AUTO);
        field_close(&field);
        brine_context_destroy(context);
    }
}

static void test_a_lost_device_gives_the_cpus_result_or_an_error(void **state) {
    assert_survives(0, 0, "was lost");
    assert_survives(0, 2, "was lost");
}

static void test_data_beyond_its_memory_does_too(void **state) {
    assert_survives(10000, 1000, "is out of memory");
}

static void test_so_does_having_no_device(void **state) {
    write_file("ball.lua", "return require 'brine'.sphere {}");
    const char *command =
        "echo 3 0 0 | VK_ICD_FILENAMES=none VK_DRIVER_FILES=none brine sample ball.lua --device %s";
    assert_string_equal(run_ok(text(command, "auto")).out, "surface\n2\n");
    outcome refused = run_command(text(command, "gpu"));
    assert_int_equal(refused.status, 1);
    assert_contains(refused.err, "there is no GPU to use");
    assert_contains(refused.err, "mesa-vulkan-drivers");
    assert_contains(run_command("BRINE_GPU=abacus brine sample ball.lua --device gpu").err,
                    "does not match $BRINE_GPU");
    assert_int_equal(run_command(text(command, "cuda")).status, 2);
}

/* It lowers to several steps, of which the last has a form. */
static void test_explain_marks_a_node_that_searches_points(void **state) {
    assert_contains(run_ok("echo 'explain(b.scatter { b.torus {} }:blobbies { radius = 0.2 }, { 1, "
                           "0, 0 })' | brine repl")
                        .out,
                    "runs on the CPU");
}

static void test_a_bad_sample_is_named_as_on_the_cpu(void **state) {
    field field = open_on(gpu, ball);
    const brine_batch bad = {1, &(double){NAN}, &(double){0}, &(double){0}};
    assert_false(
        brine_snapshot_sample(field.snapshot, &bad, &(brine_result){&(float){0}}, &field.error));
    assert_contains(field.error.message, "the position (nan, 0, 0)");
    field_close(&field);
}

/* ---- Jobs ---- */

static void test_rays_hit_a_ball_where_geometry_says(void **state) {
    enum {
        RAYS = 300
    };
    field field = open_on(gpu, "b.sphere { center = { 1e5, 0, 0 }, radius = 2 }");
    brine_ray rays[RAYS];
    double distances[RAYS];
    for (int i = 0; i < RAYS; i++)
        rays[i] = (brine_ray){
            {1e5, 0.0101 * i, -10}, {0, 0, 3}, INFINITY, .spread = 1e-4F, .trust_distance = true};
    uint64_t before = brine_context_device(gpu).rays;
    assert_true(brine_snapshot_raycast(field.snapshot, 0, rays, RAYS, distances, NULL));
    assert_int_equal(brine_context_device(gpu).rays - before, RAYS);
    for (int i = 0; i < RAYS; i++) {
        double height = rays[i].origin[1];
        if (height < 2)
            assert_near(distances[i], 10 - sqrt(4 - height * height), 1e-3);
        else
            assert_true(isinf(distances[i]));
    }
    field_close(&field);
}

/* Gives the most that the points of a script's geometry are from the ball's surface. */
static double strays_from_the_ball(const char *script, size_t *count) {
    uint64_t before = brine_context_device(gpu).samples;
    field field = open_on(gpu, script);
    assert_true(brine_context_device(gpu).samples > before);
    const brine_geometry *points = brine_snapshot_geometry(field.snapshot, 0, NULL);
    double most = 0, position[3];
    *count = brine_geometry_layout(points).point_count;
    for (size_t i = 0; i < *count; i++) {
        brine_geometry_read(points, "position", i, 1, BRINE_DOUBLE, position, 0, NULL);
        most = fmax(most, fabs(brine_length(position) - 2));
    }
    field_close(&field);
    return most;
}

static void test_it_meshes_deforms_and_bakes(void **state) {
    size_t count = 0;
    assert_near(
        strays_from_the_ball(text("%s:to_mesh { voxel = 0.1, normals = false }", ball), &count), 0,
        0.1 * 0.1 / 2);
    assert_near((double)count, 1.5 * 4 * BRINE_PI * 400, 100); /* the cells that a sphere crosses */
    assert_near(strays_from_the_ball("b.scatter { b.box { size = 1, center = 2 }, spacing = 0.05 "
                                     "}:deform { 2 * b.normalize(b.position()) - b.position() }",
                                     &count),
                0, 1e-5);
    assert_int_equal(count, 20 * 20 * 20);
    write_file("ball.lua", text("local b = require 'brine' return %s", ball));
    write_file("baked.lua", "return require 'brine'.vdb { path = 'ball.vdb' }");
    run_ok("brine bake ball.lua -o ball.vdb --voxel 0.1 --device gpu");
    assert_near(strtod(run_ok("echo 0 2.2 0 | brine sample baked.lua | tail -1").out, NULL), 0.2,
                1e-6);
}

static void test_a_flipbook_is_the_cpus(void **state) {
    write_file("shot.lua", "local b = require 'brine' return { surface = b.plane {} | b.sphere {}, "
                           "scene = { camera = { position = { 0, 2, 6 } } } }");
    run_ok("brine render shot.lua --flipbook --size 96x54 -o cpu.png --device cpu");
    assert_contains(
        run_command(
            "brine render shot.lua --flipbook --size 96x54 -o gpu.png --device gpu --stats 2>&1")
            .out,
        "5184 rays");
    write_file("gap.lua", "local b = require 'brine' local function read(path) return b.image { "
                          "path = path, read = 'green' } end\n"
                          "return b.abs(read 'cpu.png' - read 'gpu.png')");
    const char *mean = "awk 'BEGIN { for (i = 0; i < 5184; i++) print (i % 96 + 0.5) / 96 - 0.5, "
                       "0, (int(i / 96) + 0.5) / 54 - 0.5 }' | "
                       "brine sample gap.lua | awk 'NR > 1 { sum += $1 } END { print sum / 5184 }'";
    assert_near(strtod(run_ok(mean).out, NULL), 0, 1.0 / 255);
}

/* The collider is baked for the picture first, and the solver must not find that. */
static void test_solvers_keep_to_the_cpus_bits_and_keys(void **state) {
    write_file(
        "pool.lua",
        "local b = require 'brine' local rock = (b.sphere { radius = 0.5 } + b.noise { amplitude = "
        "0.1 }):voxelize { voxel = 0.1 }\n"
        "local water = b.liquid { initial = b.box { size = 1, center = { 0, 0.9, 0 } }, collider = "
        "rock, voxel = 0.1 }\n"
        "return { rock = rock:to_mesh { voxel = 0.2, normals = false }, drops = water.particles }");
    field_options options = {{"rock", "drops"}, 0.2};
    for (int i = 0; i < 2; i++) {
        options.context = i ? gpu : NULL;
        field field = field_open("return require 'pool'", &options);
        field_close(&field);
        run_ok(
            text("(cd cache && find . -type f -name '*.points' | sort | xargs md5sum) >%d.txt && "
                 "rm -r cache",
                 i));
    }
    run_ok("test -s 0.txt && cmp 0.txt 1.txt");
}

static int start(void **state) {
    gpu = context_on(BRINE_DEVICE_GPU);
    for (size_t i = 0; i < COUNT; i++)
        for (int axis = 0; axis < 3; axis++)
            p[axis][i] = 3 * next_random();
    return enter_scratch_folder(state);
}

static int finish(void **state) {
    brine_context_destroy(gpu);
    return leave_scratch_folder(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_param_or_a_time_compiles_nothing),
        cmocka_unit_test(test_a_plugin_runs_on_the_cpu_and_explain_says_so),
        cmocka_unit_test(test_samples_stay_on_the_device),
        cmocka_unit_test(test_another_device_can_import_a_buffer),
        cmocka_unit_test(test_auto_takes_only_hardware_and_only_large_jobs),
        cmocka_unit_test(test_a_lost_device_gives_the_cpus_result_or_an_error),
        cmocka_unit_test(test_data_beyond_its_memory_does_too),
        cmocka_unit_test(test_so_does_having_no_device),
        cmocka_unit_test(test_explain_marks_a_node_that_searches_points),
        cmocka_unit_test(test_a_bad_sample_is_named_as_on_the_cpu),
        cmocka_unit_test(test_rays_hit_a_ball_where_geometry_says),
        cmocka_unit_test(test_it_meshes_deforms_and_bakes),
        cmocka_unit_test(test_a_flipbook_is_the_cpus),
        cmocka_unit_test(test_solvers_keep_to_the_cpus_bits_and_keys),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
