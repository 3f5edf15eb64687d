/* cmocka, and fields that are made from a line of Lua. Failures fail the test. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include "brine_node.h"

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#define assert_near(actual, expected, tolerance)                                                   \
    check_near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_near(double actual, double expected, double tolerance, const char *what,
                const char *file, int line);
void check_contains(const char *text, const char *part, const char *file, int line);

typedef struct field_options {
    const char *outputs[4]; /* the graph's first, if there are none */
    double time;
    brine_interval shutter;
    const brine_box *region;
    bool gradient, true_distance;
    const char *instruction_set;
    int threads;
    const char *override;
    brine_device device;
    brine_context *context; /* to borrow, in place of one with the options above */
} field_options;

typedef struct field {
    brine_context *context;
    brine_graph *graph;
    brine_program *program;
    brine_snapshot *snapshot;
    brine_sampler *sampler;
    brine_error error;
    bool borrows_context;
} field;

/* A script has `b` already, is an expression unless it has a `return`, and is named test.lua in
 * the current folder. `options` may be NULL. */
field field_open(const char *script, const field_options *options);
/* The same, as far as its program. */
field field_compile(const char *script, const field_options *options);
/* To a new snapshot, with the default options at this time. */
void field_move(field *field, double time);
void field_close(field *field);

typedef struct reading {
    float value[3], gradient[3][3];
} reading;

/* Of a field with one output. */
reading field_read(field *field, double x, double y, double z, double width);
double field_at(field *field, double x, double y, double z);
/* The y at which a ray from 3 m up first meets the surface. */
double field_height(field *field, double x, double z);

/* Opens, reads and closes. */
reading read_once(const char *script, const field_options *options, double x, double y, double z);
double value_of(const char *script, double x, double y, double z);
/* Checks that opening fails with one line that contains `part`. */
void assert_refused(const char *script, const field_options *options, const char *part);

/* After the tests that are there. Each has its type for its state. Returns how many there then are.
 */
size_t add_a_test_for_each_field_node(struct CMUnitTest *tests, CMUnitTestFunction test);

/* Lasts until eight more have been made. */
const char *text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void write_file(const char *path, const char *content);
/* The path of a file in $BRINE_TEST_DATA. The test is skipped without it. */
const char *test_data(const char *name);

/* For a long test that runs no code which shorter ones do not. */
void skip_if_sanitized(void);

/* Whether to take the long form of a test, as `tools/validate suites` asks. */
bool is_thorough(void);

/* From -1 to 1; the same in every run. */
double next_random(void);

/* A group's setup and teardown, which make an empty folder the current one. */
int enter_scratch_folder(void **state);
int leave_scratch_folder(void **state);

typedef struct outcome {
    int status;
    char out[16384], err[4096];
} outcome;

/* Runs a shell command, in which `brine` is the program that was built. */
outcome run_command(const char *command);
/* The same, for one that must succeed in silence on stderr. */
outcome run_ok(const char *command);

/* Writes splash.lua, and the two frames of splash.####.vdb that examples and random graphs read.
 * Returns the exit status. */
int bake_splash(void);

#ifdef __cplusplus
}
#endif
