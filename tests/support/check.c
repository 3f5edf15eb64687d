#include "tests/support/check.h"

#include "engine/graph/context.h"

#include "brine_base.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line) {
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%s is %.9g, not within %g of %.9g\n", what, actual, tolerance, expected);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("\"%s\" does not contain \"%s\"\n", text, part);
    _fail(file, line);
}

static bool load(field *field, const char *script, const field_options *options) {
    brine_context_options context = brine_context_defaults();
    context.instruction_set = options->instruction_set;
    context.threads = options->threads;
    context.simulate = true;
    context.device = options->device;
    field->borrows_context = options->context;
    brine_load_options load = brine_load_defaults();
    load.overrides = &options->override;
    load.override_count = options->override != NULL;
    char *whole = NULL;
    assert_true(asprintf(&whole, "local b = require 'brine' %s%s",
                         strstr(script, "return") ? "" : "return ", script) > 0);
    if ((field->context =
             options->context ? options->context : brine_context_create(&context, &field->error)))
        field->graph =
            brine_graph_load_text(field->context, whole, "test.lua", &load, &field->error);
    free(whole);
    return field->graph != NULL;
}

static bool try_compile(field *field, const char *script, const field_options *given) {
    field_options options = given ? *given : (field_options){0};
    brine_request requests[4];
    size_t count = 0;
    for (; count < 4 && (count == 0 || options.outputs[count]); count++)
        requests[count] =
            (brine_request){options.outputs[count], options.gradient, options.true_distance};
    *field = (struct field){0};
    return load(field, script, &options) &&
           (field->program = brine_program_compile(field->graph, requests, count, &field->error));
}

field field_compile(const char *script, const field_options *options) {
    field field;
    if (!try_compile(&field, script, options))
        fail_msg("%s", field.error.message);
    return field;
}

static bool try_open(field *field, const char *script, const field_options *given) {
    field_options options = given ? *given : (field_options){0};
    brine_snapshot_options snapshot = brine_snapshot_defaults();
    snapshot.time = options.time;
    snapshot.shutter = options.shutter;
    snapshot.region = options.region ? *options.region : snapshot.region;
    return try_compile(field, script, given) &&
           (field->snapshot = brine_snapshot_create(field->program, &snapshot, &field->error)) &&
           (brine_program_kind(field->program, 0) == BRINE_GEOMETRY ||
            (field->sampler = brine_sampler_create(field->snapshot, &field->error)));
}

field field_open(const char *script, const field_options *options) {
    field field;
    if (!try_open(&field, script, options))
        fail_msg("%s", field.error.message);
    return field;
}

void field_move(field *field, double time) {
    brine_snapshot_options options = brine_snapshot_defaults();
    options.time = time;
    brine_sampler_destroy(field->sampler);
    brine_snapshot_destroy(field->snapshot);
    assert_non_null(field->snapshot = brine_snapshot_create(field->program, &options, NULL));
    assert_non_null(field->sampler = brine_sampler_create(field->snapshot, NULL));
}

void field_close(field *field) {
    brine_sampler_destroy(field->sampler);
    brine_snapshot_destroy(field->snapshot);
    brine_program_destroy(field->program);
    brine_graph_destroy(field->graph);
    if (!field->borrows_context)
        brine_context_destroy(field->context);
}

reading field_read(field *field, double x, double y, double z, double width) {
    reading reading = {{0}};
    const double position[] = {x, y, z};
    brine_result result = {reading.value, reading.gradient[0]};
    if (!brine_sample_one(field->sampler, position, (float)width, &result, NULL) &&
        !brine_sample_one(field->sampler, position, (float)width, &(brine_result){reading.value},
                          &field->error))
        fail_msg("%s", field->error.message);
    return reading;
}

double field_at(field *field, double x, double y, double z) {
    return field_read(field, x, y, z, 0).value[0];
}

double field_height(field *field, double x, double z) {
    double distance = 0;
    assert_true(brine_raycast(field->sampler, 0, &(brine_ray){{x, 3, z}, {0, -1, 0}, 6}, 1,
                              &distance, NULL));
    return 3 - distance;
}

reading read_once(const char *script, const field_options *options, double x, double y, double z) {
    field field = field_open(script, options);
    reading reading = field_read(&field, x, y, z, 0);
    field_close(&field);
    return reading;
}

double value_of(const char *script, double x, double y, double z) {
    return read_once(script, NULL, x, y, z).value[0];
}

void assert_refused(const char *script, const field_options *options, const char *part) {
    field field;
    bool opened = try_open(&field, script, options);
    field_close(&field);
    if (opened)
        fail_msg("this was not refused: %s", script);
    assert_contains(field.error.message, part);
    assert_null(strchr(field.error.message, '\n'));
}

const char *text(const char *format, ...) {
    static char texts[8][4096];
    static size_t next;
    char *result = texts[next++ % 8];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result, sizeof texts[0], format, arguments);
    va_end(arguments);
    return result;
}

void write_file(const char *path, const char *content) {
    FILE *file = fopen(path, "wb");
    assert_true(file && fputs(content, file) >= 0 && fclose(file) == 0);
}

const char *test_data(const char *name) {
    static char path[4096];
    const char *folder = getenv("BRINE_TEST_DATA");
    if (!folder || !*folder)
        skip();
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

void skip_if_sanitized(void) {
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
}

bool is_thorough(void) {
    return getenv("BRINE_THOROUGH");
}

double next_random(void) {
    static uint64_t count;
    return (double)(int64_t)brine_random_bits(1, count++) * 0x1p-63;
}

static char scratch[] = "/tmp/brine-test-XXXXXX";

int enter_scratch_folder(void **state) {
    return !mkdtemp(scratch) || chdir(scratch) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    return remove(path);
}

int leave_scratch_folder(void **state) {
    return nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static void read_and_remove(const char *path, char *content, size_t size) {
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    content[fread(content, 1, size - 1, file)] = '\0';
    fclose(file);
    remove(path);
}

outcome run_command(const char *command) {
    outcome outcome;
    int status = system(
        text("brine() { \"$BRINE_PROGRAM\" \"$@\"; }; (%s) >.out 2>.err </dev/null", command));
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    read_and_remove(".out", outcome.out, sizeof outcome.out);
    read_and_remove(".err", outcome.err, sizeof outcome.err);
    return outcome;
}

outcome run_ok(const char *command) {
    outcome outcome = run_command(command);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    return outcome;
}

size_t add_a_test_for_each_field_node(struct CMUnitTest *tests, CMUnitTestFunction test) {
    size_t count = 0;
    while (tests[count].name)
        count++;
    brine_context *context = brine_context_create(NULL, NULL);
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *type = family->types; *type; type++)
            if (!((*type)->traits.kind & (BRINE_GEOMETRY | BRINE_SETTINGS | BRINE_WAVES)) &&
                !((*type)->flags & BRINE_PER_POINT))
                tests[count++] =
                    (struct CMUnitTest){(*type)->name, test, .initial_state = (void *)*type};
    brine_context_destroy(context);
    return count;
}

int bake_splash(void) {
    write_file("splash.lua", "local b = require 'brine' return { velocity = b.position() * 0.5 + "
                             "0.3, surface = b.union { b.sphere { center = { b.param('x', 0), 0, 0 "
                             "} }, b.torus { radius = 1.6 }, smooth = 0.3 } }");
    return run_command(
               "for frame in 1 2; do brine bake splash.lua -o splash.####.vdb --frame "
               "$frame --set x=0.$frame --voxel 0.1 --output surface --output velocity; done")
        .status;
}
