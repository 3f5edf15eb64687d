/* One examination for every solver, from its node's example. With an argument it examines only the
 * node type of that name, which may be a plugin's. */
#include "tests/support/check.h"

#include "engine/eval/program.h"
#include "engine/graph/context.h"
#include "engine/sim/history.h"
#include "engine/sim/solver.h"

#include <stdio.h>
#include <stdlib.h>

#define STEPS 3 /* frames after the first */

typedef struct trial {
    const char *cache;
    int threads, partitions;
    int steps;
    bool poisons;
} trial;

/* Of the last solver that a script's value depends on. */
typedef struct result {
    bool has_solver, is_distributed;
    brine_manifest manifest;
    brine_error error;
} result;

typedef struct job {
    int steps;
    result *result;
} job;

static bool simulate(void *user, brine_history *history, brine_error *error) {
    const job *self = user;
    self->result->has_solver = true;
    self->result->is_distributed = brine_is_distributed(history->setup.node);
    if (self->steps < 0)
        return true;
    bool ok = brine_history_complete(history, history->first + self->steps, error);
    self->result->manifest = history->manifest;
    return ok;
}

static bool attempt(const char *script, trial trial, result *result) {
    brine_context_options options = brine_context_defaults();
    options.threads = trial.threads ? trial.threads : 1;
    options.partitions = trial.partitions;
    options.solver_cache = trial.cache;
    options.simulate = true;
    brine_context *context = brine_context_create(&options, NULL);
    assert_non_null(context);
    context->poisons = trial.poisons;
    *result = (struct result){0};
    FILE *file = fopen("test.lua", "w");
    fprintf(file, "local b = require 'brine' %s%s", strstr(script, "return ") ? "" : "return ",
            script);
    fclose(file);
    brine_graph *graph = brine_graph_load(context, "test.lua", NULL, &result->error);
    brine_program *program =
        graph ? brine_program_compile(graph, &(brine_request){brine_graph_output_name(graph, 0)}, 1,
                                      &result->error)
              : NULL;
    bool ok = program &&
              brine_each_solver(program, simulate, &(job){trial.steps, result}, &result->error);
    brine_program_destroy(program);
    brine_graph_destroy(graph);
    brine_context_destroy(context);
    return ok;
}

static void run(const char *script, trial trial, result *result) {
    if (!attempt(script, trial, result))
        fail_msg("%s: %s", trial.cache, result->error.message);
}

/* The first statistics are the solver's own; then come those of time and of the machine. */
static size_t own_statistics(const brine_manifest *manifest) {
    size_t count = 0;
    while (count < manifest->statistic_count &&
           strcmp(manifest->statistics[count].name, "substeps") != 0)
        count++;
    return count;
}

static void assert_same_bits(const result *expected, const char *script, trial trial) {
    static result got;
    run(script, trial, &got);
    const brine_manifest *a = &expected->manifest, *b = &got.manifest;
    if (!brine_keys_are_equal(a->parts[0].state, b->parts[0].state))
        fail_msg("%s: the state differs", trial.cache);
    for (size_t i = 0; i < own_statistics(a); i++)
        if (a->statistics[i].value != b->statistics[i].value &&
            strcmp(a->statistics[i].name, "bytes") != 0)
            fail_msg("%s: '%s' differs", trial.cache, a->statistics[i].name);
}

/* Ranks sum in another order, and that rounding decides a few births. Momentum is left out, since
 * it may cancel to nothing, and so are the counts of iterations, cells and bytes. */
static void assert_ranks_agree(const result *expected, const char *script) {
    static result got;
    run(script, (trial){"ranks", 2, 2, STEPS, true}, &got);
    assert_int_equal(got.manifest.part_count, 2);
    for (size_t i = 0; i < own_statistics(&expected->manifest); i++) {
        const brine_statistic *one = &expected->manifest.statistics[i];
        double other = got.manifest.statistics[i].value;
        if (!strstr(one->name, "momentum") && !strstr(one->name, "iterations") &&
            strcmp(one->name, "bytes") != 0 &&
            !(fabs(other - one->value) <= 0.02 * fabs(one->value) + 1e-4))
            fail_msg("'%s' is %g on one rank, and %g on two", one->name, one->value, other);
    }
}

static void test_script(void **state) {
    static result expected, early;
    const char *script = *state;
    run_ok("rm -rf ./*");
    run(script, (trial){"plain", .steps = STEPS}, &expected);
    assert_same_bits(&expected, script, (trial){"threads", 3, .steps = STEPS});
    assert_same_bits(&expected, script, (trial){"poisoned", .steps = STEPS, .poisons = true});
    run(script, (trial){"resumed", .steps = 1}, &early);
    assert_same_bits(&expected, script, (trial){"resumed", .steps = STEPS});
    if (expected.is_distributed)
        assert_ranks_agree(&expected, script);
}

/* ---- Empty inputs ---- */

/* It may run or refuse, but it must say why it refuses, and must not diverge. */
static void try_without(const brine_node_type *type, size_t input, const char *nothing) {
    static result got;
    char script[4096];
    snprintf(script, sizeof script,
             "local b = setmetatable({ %s = function(given) given[given[%zu] and %zu or '%s'] = %s "
             "return b.%s(given) end }, { __index = b }) return %s",
             type->name, input + 1, input + 1, type->inputs[input].name, nothing, type->name,
             type->example);
    if (!attempt(script, (trial){"empty", .steps = 2, .poisons = true}, &got) &&
        (strstr(got.error.message, "diverged") || strstr(got.error.message, "memory") ||
         strstr(got.error.message, "phase") || !strstr(got.error.message, "test.lua")))
        fail_msg("with '%s' = %s: %s", type->inputs[input].name, nothing, got.error.message);
    for (size_t i = 0; i < got.manifest.statistic_count; i++)
        assert_true(isfinite(got.manifest.statistics[i].value));
}

static void test_type(void **state) {
    const brine_node_type *type = *state;
    test_script((void *[]){(void *)type->example});
    for (size_t i = 0; type->inputs && type->inputs[i].name; i++) {
        const brine_input *input = &type->inputs[i];
        if (input->flags & (BRINE_REPEATS | BRINE_DEFAULTED))
            continue;
        if (input->accepts & BRINE_GEOMETRY)
            try_without(type, i,
                        "b.soap_fill { b.sphere { radius = 0.005 } }:cull { fraction = 1 }");
        if (input->accepts & BRINE_FLOAT) {
            try_without(type, i, "b.sphere {} & b.sphere { center = 9 }");
            try_without(type, i, "(b.sphere {} & b.sphere { center = 9 }):mask {}");
        }
    }
}

/* ---- What the examples leave out ---- */

#define DROP "b.liquid { initial = b.sphere { radius = 0.9 }, voxel = 0.2, "
#define STILL_SEA                                                                                  \
    "guide = b.plane {}:with_channel('velocity', { 1, 0, 0 }), domain = b.box { size = 4 }, edge " \
    "= 0.6, depth = 0.8, "
#define THROWN "b.sphere {}:with_channel('velocity', { 0, 9, 0 })"
#define RISING                                                                                     \
    "b.whitewater { air = 0.02 * b.sphere { radius = 0.5 }:mask {}, feature_size = 0.02, "

static const char *const scripts[][2] = {
    {"liquid, FLIP, in a moving tank",
     DROP "transfer = 'flip', domain = b.box { size = 1.5 }:transform { keys = { { time = 0, "
          "translate = 0 }, { time = 1, translate = { 1, 0, 0 } } } } }"},
    {"liquid, PolyPIC, with a force and a sink",
     DROP "transfer = 'polypic', force = -2 * b.state 'velocity', sink = b.plane { center = { 0, "
          "-0.7, 0 } } }"},
    {"liquid, viscous and capillary", DROP "viscosity = 0.1, surface_tension = 200, capillary_cfl "
                                           "= 3, collider = b.plane { center = { 0, -0.6, 0 } } }"},
    {"liquid, a fast jet with attributes",
     "b.liquid { emitter = b.sphere { radius = 0.5 }:with_channel('velocity', { 40, 0, 0 "
     "}):with_channel('heat', 1), voxel = 0.2, cfl = 12, attributes = 'heat', reference = "
     "b.position() }"},
    {"liquid, relaxed to a guide",
     "b.liquid { " STILL_SEA "voxel = 0.2, guiding = 2, collider = b.sphere { radius = 0.5 } }"},
    {"liquid, in an ambient fluid",
     DROP "density = 1, ambient_density = 1000, band = 1.6, current = { 0.2, 0, 0 } }"},
    {"liquid, trading with spray",
     "b.liquid { initial = " THROWN
     ", voxel = 0.3, collider = b.plane { center = { 0, 1.4, 0 }, normal = { 0, -1, 0 } }, states "
     "= { b.spray_state { fill = 0.6 }, b.mist_state {}, b.air_state {} } }"},
    {"liquid, lifted by bubbles",
     DROP "gravity = { 0, -1, 0 }, states = { " RISING "two_way = true } } }"},
    {"whitewater that stirs",
     RISING "water = b.plane { center = { 0, 0.4, 0 } }, two_way = true }"},
    {"smoke in a given flow",
     "b.smoke { initial = b.sphere {}:mask {}, flow = { 1, 0, 0 }, voxel = 0.5, detail = 4 }"},
};

/* ---- A solver that lies ---- */

typedef struct liar {
    brine_solver solver;
    float *cells;
} liar;

static bool lay_a_tile(brine_solver *solver, brine_error *error) {
    brine_places wanted = {0};
    return BRINE_PUSH(wanted, (brine_coordinate){0}) &&
           brine_state_retile(&solver->state, &wanted, error);
}

static bool change_cells(brine_solver *solver, brine_error *error) {
    float *cells = ((liar *)solver)->cells;
    if (cells)
        brine_cells_fill(cells, 1, 7);
    return cells || brine_fail(error, "it is hidden");
}

static bool run_liar(brine_communicator *ranks, void *reads, brine_error *error) {
    const brine_solver_type type = {
        BRINE_SOLVER(liar), "liar",
        .state = (const brine_quantity[]){{BRINE_GRID(liar, cells, BRINE_CENTRE)}, {0}},
        .phases = (const brine_phase[]){{"lay", lay_a_tile}, {"change", change_cells, reads}, {0}}};
    field field = field_open("b.sphere {}", NULL);
    field.context->poisons = true;
    brine_setup setup = {field.program->nodes[0], field.context, .snapshot = field.snapshot};
    brine_solver *solver = NULL;
    bool ok = brine_solver_create(&solver, &(brine_simulation){&type}, &setup, ranks, error) &&
              brine_solver_run(solver, BRINE_STEPPING, error);
    brine_solver_destroy(solver);
    field_close(&field);
    return ok;
}

static void test_a_phase_is_held_to_its_lists(void **state) {
    static const char *const cases[][2] = {{"", "it is hidden"},
                                           {"cells", "'change' of 'liar' changed 'cells'"},
                                           {"cell", "'cell' is not in its state"}};
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        brine_error error;
        assert_false(brine_run_ranks(1, run_liar, (void *)cases[i][0], &error));
        assert_contains(error.message, cases[i][1]);
    }
}

/* ---- Listing them ---- */

typedef BRINE_ARRAY(struct CMUnitTest) test_list;

/* Several nodes may share one example. */
static bool is_new(const test_list *tests, const brine_node_type *type) {
    for (size_t i = 0; i < tests->count; i++)
        if (strcmp(((const brine_node_type *)tests->items[i].initial_state)->example,
                   type->example) == 0)
            return false;
    return true;
}

static bool is_a_solver(const brine_node_type *type) {
    static result found;
    return !(type->flags & BRINE_INTERNAL) && type->traits.kind != BRINE_SETTINGS &&
           (type->flags & BRINE_JOINS ||
            strncmp(type->example + 2, type->name, strlen(type->name)) == 0) &&
           attempt(type->example, (trial){"none", .steps = -1}, &found) && found.has_solver;
}

int main(int argc, char **argv) {
    test_list tests = {0};
    brine_context *context = brine_context_create(NULL, NULL);
    bool ok = context && enter_scratch_folder(NULL) == 0;
    for (const brine_family *family = ok ? context->families.items : NULL; ok && family->name;
         family++)
        for (const brine_node_type *const *type = family->types; ok && *type; type++)
            if ((argc < 2 || strcmp(argv[1], (*type)->name) == 0) && is_new(&tests, *type) &&
                is_a_solver(*type))
                ok = BRINE_PUSH(tests, (struct CMUnitTest){(*type)->name, test_type,
                                                           .initial_state = (void *)*type});
    for (size_t i = 0; ok && argc < 2 && i < BRINE_COUNT_OF(scripts); i++)
        ok = BRINE_PUSH(tests, (struct CMUnitTest){scripts[i][0], test_script,
                                                   .initial_state = (void *)scripts[i][1]});
    ok = ok && (argc > 1 || BRINE_PUSH(tests, (struct CMUnitTest)cmocka_unit_test(
                                                  test_a_phase_is_held_to_its_lists)));
    int failed = !ok || !tests.count ||
                 _cmocka_run_group_tests("solvers", tests.items, tests.count, NULL, NULL);
    leave_scratch_folder(NULL);
    free(tests.items);
    brine_context_destroy(context);
    return failed;
}
