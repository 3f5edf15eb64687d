/* Brine's own allocations, which the linker sends here to be counted or refused. */
#include "tests/support/queries.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

static long allocations, refused = -1;

static bool is_granted(void) {
    return __atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED) != refused ||
           (errno = ENOMEM, false);
}

#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return is_granted() ? __real_##name arguments : NULL;                                      \
    }

WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
WRAP(strdup, (const char *text), (text))

int __real_posix_memalign(void **memory, size_t alignment, size_t size);
int __wrap_posix_memalign(void **memory, size_t alignment, size_t size) {
    return is_granted() ? __real_posix_memalign(memory, alignment, size) : ENOMEM;
}

static void test_queries_allocate_nothing(void **state) {
    field field = field_open(mixed_graph, &mixed_options);
    long before = allocations;
    assert_true(before > 0 && isfinite(query_everything(field.sampler)));
    assert_int_equal(allocations, before);
    field_close(&field);
}

/* NaN after a failure. `loaded` is the count of allocations once the graph has been. */
static double run_job(long *loaded, brine_error *error) {
    const brine_request requests[] = {{"surface", true, true}, {"surface.velocity"}, {"fog"}};
    brine_context_options options = brine_context_defaults();
    options.threads = 1;
    allocations = 0;
    field job = {brine_context_create(&options, error)};
    const char *script = text("local b = require 'brine' %s", mixed_graph);
    job.graph =
        job.context ? brine_graph_load_text(job.context, script, "g.lua", NULL, error) : NULL;
    *loaded = allocations;
    job.program = job.graph ? brine_program_compile(job.graph, requests, 3, error) : NULL;
    job.snapshot = job.program ? brine_snapshot_create(job.program, NULL, error) : NULL;
    job.sampler = job.snapshot ? brine_sampler_create(job.snapshot, error) : NULL;
    double answer = job.sampler ? query_everything(job.sampler) : NAN;
    field_close(&job);
    return answer;
}

/* Every seventh is refused in turn, and fewer of Lua's thousands; or all, with an argument. With
 * AddressSanitizer, this also shows that no way out leaks. */
static void test_a_refused_allocation_is_an_error_or_harmless(void **state) {
    brine_error error;
    long loaded = 0, unused = 0, failures = 0;
    double expected = run_job(&loaded, &error);
    long total = allocations;
    assert_true(isfinite(expected));
    for (refused = 0; refused < total; refused += is_thorough()                            ? 1
                                                  : refused > 30 && refused < loaded - 300 ? 587
                                                                                           : 17) {
        error.message[0] = '\0';
        double answer = run_job(&unused, &error);
        if (isnan(answer))
            assert_contains(error.message, "memory");
        else
            assert_near(answer, expected, 0);
        failures += isnan(answer);
    }
    refused = -1;
    assert_true(failures > (total - loaded) / 34);
}

/* A new cache each time, in which the second frame is resumed from the first. */
static double simulate(brine_error *error) {
    brine_context_options options = brine_context_defaults();
    options.threads = 1;
    options.simulate = true;
    options.solver_cache = text("frames%ld", refused);
    long wanted = refused;
    refused = -1;
    field job = {brine_context_create(&options, error)};
    job.graph = brine_graph_load_text(job.context,
                                      "local b = require 'brine' return b.liquid { initial = "
                                      "b.sphere { center = 2 }, voxel = 0.5 }",
                                      "g.lua", NULL, error);
    job.program = brine_program_compile(job.graph, &(brine_request){"surface.velocity"}, 1, error);
    allocations = 0;
    refused = wanted;
    brine_snapshot_options later = brine_snapshot_defaults();
    later.time = 1.0 / 24;
    job.snapshot = brine_snapshot_create(job.program, NULL, error);
    bool has_begun = job.snapshot;
    brine_snapshot_destroy(job.snapshot);
    job.snapshot = has_begun ? brine_snapshot_create(job.program, &later, error) : NULL;
    job.sampler = job.snapshot ? brine_sampler_create(job.snapshot, error) : NULL;
    double answer = job.sampler ? field_read(&job, 2, 2, 2, 0).value[1] : NAN;
    field_close(&job);
    return answer;
}

static void test_a_solver_survives_a_refused_allocation(void **state) {
    brine_error error;
    double expected = simulate(&error);
    long total = allocations;
    assert_near(expected, -BRINE_GRAVITY / 24, 1e-4);
    for (refused = 0; refused < total; refused += is_thorough() ? 1 : 29) {
        double answer = simulate(&error);
        if (isnan(answer))
            assert_contains(error.message, "memory");
        else
            assert_near(answer, expected, 0);
    }
    refused = -1;
}

static void test_loading_and_releasing_leave_nothing(void **state) {
    brine_error error;
    long unused = 0;
    size_t held[2];
    for (int round = 0; round < 12; round++) {
        assert_true(isfinite(run_job(&unused, &error)));
        held[round > 5] = mallinfo2().uordblks + mallinfo2().hblkhd;
    }
    assert_true(held[1] <= held[0] + 16384); /* the allocator's own caches vary */
}

static int make_caches(void **state) {
    return enter_scratch_folder(state) || bake_splash();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_queries_allocate_nothing),
        cmocka_unit_test(test_a_refused_allocation_is_an_error_or_harmless),
        cmocka_unit_test(test_a_solver_survives_a_refused_allocation),
        cmocka_unit_test(test_loading_and_releasing_leave_nothing),
    };
    return cmocka_run_group_tests(tests, make_caches, leave_scratch_folder);
}
