/* What a viewer or another language's module needs, from the public headers alone. This suite links
 * the shared library, so a call that is not exported does not link. */
#include "brine.h"
#include "brine_tools.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>
#include <ftw.h>
#include <pthread.h>
#include <unistd.h>

#define assert_contains(text, part)                                                                \
    if (!strstr(text, part))                                                                       \
    fail_msg("\"%s\" does not contain \"%s\"", text, part)

#define NUMBER(name, value)                                                                        \
    { name, BRINE_VALUE_NUMBER, .number = (value) }
#define TEXT(name, value)                                                                          \
    { name, BRINE_VALUE_TEXT, .text = (value) }
#define TRIPLE(name, x, y, z)                                                                      \
    {                                                                                              \
        name, BRINE_VALUE_LIST,                                                                    \
            .items = (brine_value[]){NUMBER(NULL, x), NUMBER(NULL, y), NUMBER(NULL, z)},           \
            .count = 3                                                                             \
    }
#define VALUES(...) (brine_value[]){__VA_ARGS__}, BRINE_COUNT_OF(((brine_value[]){__VA_ARGS__}))

static brine_context *context;
static brine_error error;

static brine_graph *load_in(brine_context *owner, const char *script,
                            const brine_load_options *options) {
    char whole[1024];
    snprintf(whole, sizeof whole, "local b = require 'brine'\n%s", script);
    brine_graph *graph = brine_graph_load_text(owner, whole, "shot.lua", options, &error);
    if (!graph)
        fail_msg("%s", error.message);
    return graph;
}

/* Of the first output. NaN if it fails. */
static float sample(const brine_graph *graph, double time, double x, double y, double z) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    brine_program *program = brine_program_compile(graph, &(brine_request){0}, 1, &error);
    brine_snapshot *snapshot = program ? brine_snapshot_create(program, &options, &error) : NULL;
    float value = NAN;
    if (snapshot)
        brine_snapshot_sample(snapshot, &(brine_batch){1, &x, &y, &z}, &(brine_result){&value},
                              &error);
    brine_snapshot_destroy(snapshot);
    brine_program_destroy(program);
    return value;
}

/* ---- Defaults ---- */

static void test_defaults_keep_to_the_callers_size(void **state) {
    const size_t released = offsetof(brine_context_options, simulated);
    brine_context_options options;
    memset(&options, 0x7f, sizeof options);
    brine_context_options_init(&options, released);
    assert_int_equal(options.size, released);
    assert_int_equal(options.cache_bytes, 1 << 30);
    assert_int_equal(options.partitions, 0x7f7f7f7f);
    brine_context *older = brine_context_create(&options, &error);
    assert_non_null(older); /* so it has not read the junk either */
    brine_context_destroy(older);

    struct {
        brine_load_options known;
        size_t later;
    } newer = {.later = 7};
    brine_load_options_init(&newer.known, sizeof newer);
    assert_int_equal(newer.known.instruction_limit, 500000000);
    assert_int_equal(newer.later, 0);
    assert_null(brine_graph_load_text(context, "return 1", "shot.lua", &newer.known, &error));
    assert_contains(error.message, "no newer than ABI 2");
}

/* ---- Types ---- */

static brine_argument argument_of(const char *type_name, const char *name) {
    brine_argument argument = {0};
    const brine_node_type *type = NULL;
    for (size_t t = 0; (type = brine_context_node_type(context, t)); t++)
        for (size_t i = 0; brine_type_argument(type, i, &argument); i++)
            if (strcmp(brine_type_name(type), type_name) == 0 && strcmp(argument.name, name) == 0)
                return argument;
    fail_msg("%s has no argument %s", type_name, name);
    return argument;
}

static void test_types_are_listed_as_in_the_reference(void **state) {
    size_t count = 0, liquid_outputs = 0;
    for (const brine_node_type *type = NULL; (type = brine_context_node_type(context, count));
         count++) {
        assert_non_null(brine_type_doc(type));
        assert_non_null(brine_type_family(context, type));
        assert_string_not_equal(brine_type_name(type), "simulation"); /* which only nodes make */
        for (size_t i = 0;
             strcmp(brine_type_name(type), "liquid") == 0 && brine_type_output(type, i); i++)
            liquid_outputs += strcmp(brine_type_output(type, i), "pressure") == 0;
    }
    assert_true(count > 100);
    assert_int_equal(liquid_outputs, 1);

    brine_argument radius = argument_of("sphere", "radius");
    assert_true(radius.type == BRINE_NUMBER && radius.initial[0] == 1 && radius.is_positive);
    assert_true(!radius.accepts && !radius.is_required);
    assert_string_equal(radius.unit, "m");
    brine_argument value = argument_of("param", "value");
    assert_true(value.accepts == (BRINE_FLOAT | BRINE_VEC3) && value.is_required &&
                isnan(value.initial[0]));
    brine_argument adaptivity = argument_of("to_mesh", "adaptivity");
    assert_true(adaptivity.range.low == 0 && adaptivity.range.high == 1);
    const char *const *choices = argument_of("vdb", "missing").choices;
    assert_true(choices && strcmp(choices[1], "hold") == 0);

    brine_argument bounds = argument_of("to_mesh", "bounds"), column = {""};
    assert_true(bounds.type == BRINE_ROWS && brine_argument_column(&bounds, 2, &column));
    assert_string_equal(column.name, "z");
    assert_false(brine_argument_column(&bounds, 3, &column) ||
                 brine_argument_column(&radius, 0, &column));
}

/* ---- Graphs ---- */

static void test_a_graph_is_built_node_by_node(void **state) {
    brine_graph *graph = brine_graph_create(context, "built", &error);
    const brine_node *ball = brine_graph_add_node(
        graph, "sphere", "ball", VALUES(TRIPLE("center", 0, 5, 0), NUMBER("radius", 2)), &error);
    const brine_node *floor = brine_graph_add_node(graph, "plane", NULL, NULL, 0, &error);
    const brine_node *both =
        brine_graph_add_node(graph, "union", NULL, VALUES({.node = ball}, {.node = floor}), &error);
    assert_true(brine_graph_set_output(graph, "surface", both, &error));
    assert_true(sample(graph, 0, 0, 10, 0) == 3 && sample(graph, 0, 0, 1, 0) == 1);

    assert_true(brine_graph_set_output(graph, "surface", ball, &error));
    assert_int_equal(brine_graph_output_count(graph), 1);
    assert_true(sample(graph, 0, 0, 1, 0) == 2);

    const brine_node *settings =
        brine_graph_add_node(graph, "settings", NULL, VALUES(NUMBER("fps", 50)), &error);
    assert_true(brine_graph_apply_settings(graph, settings, &error) &&
                brine_graph_fps(graph) == 50);
    assert_false(brine_graph_apply_settings(graph, ball, &error));
    brine_graph_destroy(graph);
}

static void test_bad_nodes_are_refused(void **state) {
    brine_value endless = {.type = BRINE_VALUE_LIST, .items = &endless, .count = 1};
    const struct {
        const char *type;
        const brine_value *arguments;
        size_t count;
        const char *message;
    } cases[] = {
        {"sphear", NULL, 0, "did you mean 'sphere'?"},
        {"simulation", NULL, 0, "unknown node type"},
        {"sphere", VALUES(NUMBER("radius", -1)), "built: sphere: 'radius' must be above 0"},
        {"union", VALUES({.node = NULL}), "value 1 is NULL"},
        {"add", VALUES(NUMBER("a", 1), NUMBER(NULL, 2)), "without names must come first"},
        {"add", &endless, 1, "nested"},
    };
    brine_graph *graph = brine_graph_create(context, "built", &error);
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        assert_null(brine_graph_add_node(graph, cases[i].type, NULL, cases[i].arguments,
                                         cases[i].count, &error));
        assert_contains(error.message, cases[i].message);
    }
    assert_false(brine_graph_set_output(graph, "surface", NULL, &error));
    brine_graph_destroy(graph);
}

static const char ball_script[] =
    "local size = b.param('size', 4)\n"
    "local ball = b.sphere { radius = size / 2, center = b.param('at', { 0, 1, 0 }), label = "
    "'ball' }\n"
    "return { surface = ball - b.option('gap', 0), settings = { fps = size * 10 } }";

static void test_a_loaded_graph_is_walked(void **state) {
    brine_graph *graph = load_in(context, ball_script, NULL);
    const brine_node *surface = brine_graph_output(graph, "surface", &error),
                     *ball = brine_node_input(surface, 0);
    assert_string_equal(brine_type_name(brine_node_type_of(surface)), "subtract");
    assert_null(brine_node_input(surface, 2));
    assert_string_equal(brine_node_label(ball), "ball");
    int line = 0;
    assert_string_equal(brine_node_source(ball, &line), "shot.lua");
    assert_int_equal(line, 3);

    size_t count = 0;
    const brine_value *arguments = brine_node_arguments(ball, &count);
    double value[3];
    assert_int_equal(count, 2);
    assert_string_equal(arguments[1].name, "radius");
    assert_true(brine_node_value(arguments[1].node, value) == 1 && *value == 2);
    assert_int_equal(brine_node_value(ball, value), 0);

    size_t ball_place = 0, surface_place = 0;
    for (size_t i = 0; brine_graph_node(graph, i); i++) {
        ball_place = brine_graph_node(graph, i) == ball ? i : ball_place;
        surface_place = brine_graph_node(graph, i) == surface ? i : surface_place;
    }
    assert_true(0 < ball_place && ball_place < surface_place);
    brine_graph_destroy(graph);
}

static void test_params_are_listed_and_set(void **state) {
    brine_load_options load = brine_load_defaults();
    load.overrides = (const char *[]){"gap=1", "size=2"};
    load.override_count = 2;
    brine_graph *graph = load_in(context, ball_script, &load);
    const char *name = NULL;
    double value[3];
    assert_true(brine_node_value(brine_graph_param(graph, 1, &name), value) == 3 && value[1] == 1);
    assert_string_equal(name, "at");
    assert_null(brine_graph_param(graph, 2, &name));

    assert_null(brine_graph_with_params(graph, VALUES(NUMBER("sise", 1)), &error));
    assert_contains(error.message, "did you mean 'size'?");
    assert_null(brine_graph_with_params(graph, VALUES(TRIPLE("size", 1, 2, 3)), &error));
    assert_contains(error.message, "needs a finite number");
    assert_null(brine_graph_with_params(graph, VALUES(NUMBER("size", -1)), &error));
    assert_contains(error.message, "shot.lua:3: sphere 'ball': 'radius' must be above 0");

    brine_graph *changed =
        brine_graph_with_params(graph, VALUES(NUMBER("size", 6), TRIPLE("at", 0.1, 2, 0)), &error);
    assert_true(sample(graph, 0, 0, 10, 0) == 9 - 1 - 1);
    brine_graph_destroy(graph);
    assert_true(sample(changed, 0, 0.1, 10, 0) == 8 - 3 - 1 && brine_graph_fps(changed) == 60);
    assert_string_equal(brine_graph_overrides(changed),
                        "--set at=0.1,2,0 --set gap=1 --set size=6");
    brine_graph_destroy(changed);
}

static void test_setting_a_param_again_and_again_leaves_no_old_values(void **state) {
    brine_graph *graph = load_in(context, ball_script, NULL);
    for (int size = 100; size < 300; size += 2) {
        brine_graph *next = brine_graph_with_params(graph, VALUES(NUMBER("size", size)), &error);
        brine_graph_destroy(graph);
        assert_non_null(graph = next);
    }
    assert_true(sample(graph, 0, 0, 1, 0) == -149);
    assert_null(brine_graph_node(graph, 50));
    brine_graph_destroy(graph);
}

/* Keys cover every output, label and setting, so the copy is the graph that the script would make.
 */
static void test_a_copy_of_each_example_has_its_keys(void **state) {
    static const char *const examples[] = {"graphs/demo.lua", "templates/boat_wake.lua",
                                           "templates/breach.lua", "templates/character_wet.lua",
                                           "templates/underwater.lua"};
    for (size_t i = 0; i < BRINE_COUNT_OF(examples); i++) {
        char path[BRINE_PATH_SIZE];
        snprintf(path, sizeof path, "%s/%s", getenv("BRINE_SOURCE"), examples[i]);
        brine_graph *graph = brine_graph_load(context, path, NULL, &error);
        brine_graph *copy = graph ? brine_graph_with_params(graph, NULL, 0, &error) : NULL;
        brine_key keys[4];
        if (!copy || !brine_graph_keys(graph, keys, keys + 1, &error) ||
            !brine_graph_keys(copy, keys + 2, keys + 3, &error))
            fail_msg("%s", error.message);
        assert_memory_equal(keys, keys + 2, 2 * sizeof *keys);
        brine_graph_destroy(copy);
        brine_graph_destroy(graph);
    }
}

static void test_a_large_batch_is_sampled_in_order(void **state) {
    enum {
        COUNT = 70000
    };
    static double x[COUNT];
    static float values[3 * COUNT], gradients[9 * COUNT];
    for (int i = 0; i < COUNT; i++)
        x[i] = i;
    brine_graph *graph = load_in(context, "return b.position() * 2", NULL);
    brine_program *program =
        brine_program_compile(graph, &(brine_request){.gradient = true}, 1, &error);
    brine_snapshot *snapshot = brine_snapshot_create(program, NULL, &error);
    assert_true(brine_snapshot_sample(snapshot, &(brine_batch){COUNT, x, x, x},
                                      &(brine_result){values, gradients}, &error));
    for (size_t i = 0; i < COUNT; i++)
        assert_true(values[3 * i + 2] == 2 * x[i] && gradients[9 * i + 8] == 2);
    brine_snapshot_destroy(snapshot);
    brine_program_destroy(program);
    brine_graph_destroy(graph);
}

/* ---- Solvers ---- */

typedef struct shot {
    brine_context *context;
    brine_graph *graph;
    brine_program *program;
    brine_timeline *timeline;
    int cancel_at;
    char frames[64]; /* the digits of those that were reported */
} shot;

static void note_frame(void *user, const brine_frame_report *report) {
    shot *self = user;
    self->frames[strlen(self->frames)] = (char)('0' + report->frame);
    if (report->frame == self->cancel_at)
        brine_context_cancel(self->context, true);
}

#define DROP "b.liquid { initial = b.sphere {}, voxel = 0.2, label = 'drop' }"

static void open_shot(shot *self, const char *script, const char *cache) {
    brine_context_options options = brine_context_defaults();
    options.solver_cache = cache;
    options.simulated = note_frame;
    options.user = self;
    *self = (shot){brine_context_create(&options, &error)};
    self->graph = load_in(self->context, script, NULL);
    assert_non_null(self->program =
                        brine_program_compile(self->graph, &(brine_request){0}, 1, &error));
    assert_non_null(self->timeline = brine_timeline_create(self->program, &error));
}

static void close_shot(shot *self) {
    brine_timeline_destroy(self->timeline);
    brine_program_destroy(self->program);
    brine_graph_destroy(self->graph);
    brine_context_destroy(self->context);
}

static float above_drop(const shot *self, int frame) {
    return sample(self->graph, brine_graph_frame_time(self->graph, frame), 0, 1, 0);
}

static void test_a_simulation_is_cancelled_and_resumed(void **state) {
    shot whole, broken;
    open_shot(&whole, "return " DROP, "whole");
    open_shot(&broken, "return " DROP, "broken");
    assert_false(brine_timeline_find_frame(broken.timeline, 0, 1));
    assert_true(isnan(above_drop(&broken, 1)));
    broken.cancel_at = 3;
    assert_false(brine_timeline_simulate(broken.timeline, 0, 6, &error));
    assert_contains(error.message, "cancelled");
    assert_string_equal(broken.frames, "123");

    brine_context_cancel(broken.context, false);
    assert_true(brine_timeline_find_frame(broken.timeline, 0, 3));
    assert_false(brine_timeline_find_frame(broken.timeline, 0, 4));
    assert_true(brine_timeline_simulate(broken.timeline, 0, 5.5, &error));
    assert_string_equal(broken.frames, "123456");
    assert_contains(brine_timeline_folder(broken.timeline, 0), "broken/liquid-");

    assert_true(brine_timeline_simulate(whole.timeline, 0, 6, &error));
    assert_true(above_drop(&broken, 6) == above_drop(&whole, 6));
    const double seconds = 5 / 24.0, fallen = 0.5 * 9.81 * seconds * seconds;
    assert_true(fabs(above_drop(&whole, 6) - fallen) < 0.1); /* half a voxel */
    close_shot(&whole);
    close_shot(&broken);
}

static void test_a_timeline_lists_solvers_and_statistics(void **state) {
    shot self;
    open_shot(&self,
              "return b.liquid { initial = b.sphere { center = 3 }, collider = " DROP
              ", voxel = 0.25, start = 3, preroll = 1, min_substeps = 5 }",
              "chain");
    brine_timeline_entry first, second;
    assert_true(brine_timeline_solver(self.timeline, 0, &first) &&
                brine_timeline_solver(self.timeline, 1, &second));
    assert_false(brine_timeline_solver(self.timeline, 2, &second));
    assert_string_equal(first.name, "drop");
    assert_true(second.start == 3 && second.first_frame == 2);
    assert_true(brine_timeline_reads(self.timeline, 1, 0) &&
                !brine_timeline_reads(self.timeline, 0, 1));
    assert_false(brine_timeline_simulate(self.timeline, 1, 1, &error));
    assert_contains(error.message, "the first is 2");
    assert_false(brine_timeline_simulate(self.timeline, 2, 1, &error));

    for (size_t solver = 0; solver < 2; solver++)
        assert_true(brine_timeline_simulate(self.timeline, solver, 3, &error));
    double value = 0, substeps = 0;
    const char *name = NULL;
    for (size_t i = 0; (name = brine_timeline_statistic(self.timeline, 1, i, &value)); i++)
        substeps = strcmp(name, "substeps") == 0 ? value : substeps;
    assert_true(substeps == 5);
    close_shot(&self);
}

/* Two ranks, each a thread with a context of its own. */
typedef struct rank {
    shot shot;
    int number;
    struct rank *all;
    pthread_barrier_t *barrier;
    const brine_bytes *out;
    void *copies[2];
} rank;

static bool exchange(void *user, const brine_bytes *out, brine_bytes *in) {
    rank *self = user;
    self->out = out;
    pthread_barrier_wait(self->barrier);
    void *copies[2];
    for (int other = 0; other < 2; other++) {
        brine_bytes sent = self->all[other].out[self->number];
        copies[other] = sent.size ? memcpy(malloc(sent.size), sent.data, sent.size) : NULL;
        in[other] = (brine_bytes){copies[other], sent.size};
    }
    pthread_barrier_wait(self->barrier);
    for (int other = 0; other < 2; other++) {
        free(self->copies[other]);
        self->copies[other] = copies[other];
    }
    return true;
}

static void *run_rank(void *user) {
    rank *self = user;
    bool ok = brine_timeline_join(self->shot.timeline,
                                  &(brine_transport){self->number, 2, exchange, self}, NULL) &&
              brine_timeline_simulate(self->shot.timeline, 0, 3, NULL);
    free(self->copies[0]);
    free(self->copies[1]);
    return ok ? self : NULL;
}

static void test_ranks_simulate_through_a_hosts_transport(void **state) {
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, 2);
    rank ranks[2];
    for (int i = 0; i < 2; i++) {
        ranks[i] = (rank){.number = i, ranks, &barrier};
        open_shot(&ranks[i].shot, "return " DROP, "ranks");
    }
    pthread_t second;
    void *result = NULL;
    assert_int_equal(pthread_create(&second, NULL, run_rank, &ranks[1]), 0);
    assert_non_null(run_rank(&ranks[0]));
    assert_true(pthread_join(second, &result) == 0 && result);
    assert_string_equal(ranks[0].shot.frames, "123");
    assert_string_equal(ranks[1].shot.frames, "");
    double value = 0, sent = 0;
    const char *name = NULL;
    for (size_t i = 0; (name = brine_timeline_statistic(ranks[0].shot.timeline, 0, i, &value)); i++)
        sent = strcmp(name, "sent_bytes") == 0 ? value : sent;
    assert_true(sent > 0);
    for (int i = 0; i < 2; i++)
        close_shot(&ranks[i].shot);
    pthread_barrier_destroy(&barrier);
}

/* ---- Files ---- */

static void test_a_bake_is_read_back_and_guarded(void **state) {
    brine_graph *ball = load_in(context, "return b.sphere { radius = 2 }", NULL);
    brine_bake_request request = brine_bake_defaults();
    request.voxel = -1;
    assert_false(brine_bake_to_file(ball, "ball.vdb", &request, NULL, &error));
    request.voxel = 0.25;
    assert_true(brine_bake_to_file(ball, "ball.vdb", &request, NULL, &error));

    assert_true(brine_context_watch(context, true, &error));
    brine_graph *reader = load_in(context, "return b.vdb { path = 'ball.vdb' }", NULL);
    assert_true(fabs(sample(reader, 0, 0, 2.25, 0) - 0.25) < 1e-6);
    assert_string_equal(brine_context_watched_file(context, 0), "ball.vdb");
    assert_false(brine_context_files_changed(context));

    brine_guard *guard = brine_guard_create((brine_interval){1, 1}, &error);
    assert_true(brine_guard_add(guard, "./ball.vdb", &error));
    assert_false(brine_guard_check(guard, reader, &error));
    assert_contains(error.message, "is read by the graph");

    assert_true(unlink("ball.vdb") == 0 && brine_context_files_changed(context));
    brine_guard_destroy(guard);
    brine_graph_destroy(reader);
    brine_graph_destroy(ball);
}

static int start(void **state) {
    static char folder[] = "/tmp/brine-hosts-XXXXXX";
    *state = folder;
    return !mkdtemp(folder) || chdir(folder) != 0 ||
           !(context = brine_context_create(NULL, &error));
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
    return remove(path);
}

static int finish(void **state) {
    brine_context_destroy(context);
    return nftw(*state, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_defaults_keep_to_the_callers_size),
        cmocka_unit_test(test_types_are_listed_as_in_the_reference),
        cmocka_unit_test(test_a_graph_is_built_node_by_node),
        cmocka_unit_test(test_bad_nodes_are_refused),
        cmocka_unit_test(test_a_loaded_graph_is_walked),
        cmocka_unit_test(test_params_are_listed_and_set),
        cmocka_unit_test(test_setting_a_param_again_and_again_leaves_no_old_values),
        cmocka_unit_test(test_a_copy_of_each_example_has_its_keys),
        cmocka_unit_test(test_a_large_batch_is_sampled_in_order),
        cmocka_unit_test(test_a_simulation_is_cancelled_and_resumed),
        cmocka_unit_test(test_a_timeline_lists_solvers_and_statistics),
        cmocka_unit_test(test_ranks_simulate_through_a_hosts_transport),
        cmocka_unit_test(test_a_bake_is_read_back_and_guarded),
    };
    return cmocka_run_group_tests(tests, start, finish);
}
