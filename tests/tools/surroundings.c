/* What a host's locale, and the limits on a process, may and may not change. */
#include "tests/support/check.h"

#include "engine/base/cgroup.h"
#include "engine/graph/context.h"

#include <locale.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HEAD "local b = require 'brine' "
#define DROP "b.liquid { domain = b.box {}, initial = b.sphere { radius = 0.3 }, voxel = 0.1 }"

/* ---- Locales ---- */

/* It has a decimal comma, letters above 127, its own order, and an i whose capital is not I. */
#define TURKISH "tr_TR.ISO-8859-9"

static int make_locale(void **state) {
    char folder[4096];
    if (enter_scratch_folder(state) != 0 || !getcwd(folder, sizeof folder))
        return -1;
    setenv("LOCPATH", folder, 1);
    return run_command("localedef -i tr_TR -f ISO-8859-9 ./" TURKISH).status;
}

static bool has_comma(void) {
    char half[8];
    snprintf(half, sizeof half, "%g", 0.5);
    return half[1] == ',';
}

/* Calls of the host's own functions, by whether they had its locale. */
typedef struct calls {
    atomic_int with_comma[2];
    char printed[256];
} calls;

static void note_line(void *user, brine_log_level level, const char *line) {
    calls *seen = user;
    seen->with_comma[has_comma()]++;
    if (level == BRINE_LOG_PRINT)
        snprintf(seen->printed, sizeof seen->printed, "%s", line);
}

static void note_progress(void *user, const char *node, double done) {
    ((calls *)user)->with_comma[has_comma()]++;
}

static void note_task(void *user, size_t index, int worker) {
    ((calls *)user)->with_comma[has_comma()]++;
    usleep(1000); /* so that other threads take some */
}

static void check_failures(field *host) {
    brine_error error;
    brine_snapshot_options late = brine_snapshot_defaults();
    late.time = 2.5e20;
    assert_null(brine_snapshot_create(host->program, &late, &error));
    assert_contains(error.message, "2.5e+20");
    assert_null(brine_graph_load_text(host->context, HEAD "return b.sphere { radius = -1.5 }",
                                      "bad.lua", NULL, &error));
    assert_contains(error.message, "not -1.5");
    float value = 0;
    brine_batch batch = {1, &(double){0}, &(double){0}, &(double){0}, NULL, &(float){1.5F}};
    assert_false(brine_sample(host->sampler, &batch, &(brine_result){&value}, &error));
    assert_contains(error.message, "1.5");
}

/* The caller has set the locale. */
static void check_host(const char *cache) {
    static const char script[] = HEAD
        "b.define { name = 'noisy', build = function() print(0.5, ('%.1f'):format(1.5), "
        "tonumber '2,5', 'a' < 'B', ('i'):upper(), ('\\xfd'):find '%a') return " DROP " end } "
        "return b.noisy {} | b.points { path = 'AT_' .. 0.5 .. '.CSV' }:blobbies { radius = 1 }";
    write_file("AT_0.5.CSV", "x,y,z\n10.5,0,0\n");
    calls seen = {0};
    brine_context_options options = brine_context_defaults();
    options.log = note_line, options.progress = note_progress, options.user = &seen;
    options.solver_cache = cache, options.simulate = true, options.partitions = 2;
    field host = {brine_context_create(&options, NULL)};
    assert_non_null(host.graph = brine_graph_load_text(host.context, script, "g.lua", NULL, NULL));
    assert_string_equal(seen.printed, "0.5\t1.5\tnil\tfalse\tI\tnil");
    assert_non_null(host.program = brine_program_compile(host.graph, &(brine_request){0}, 1, NULL));
    assert_non_null(host.snapshot = brine_snapshot_create(host.program, NULL, NULL));
    assert_non_null(host.sampler = brine_sampler_create(host.snapshot, NULL));
    assert_true(field_at(&host, 10.5, 0, 0) < 0);
    check_failures(&host);
    brine_parallel_for(host.context, 20, note_task, &seen);
    field_close(&host);
    assert_int_equal(seen.with_comma[false], 0);
    assert_true(seen.with_comma[true] > 22 && has_comma());
    run_ok(text("cat %s/*/frame.0001.txt >manifest && grep -q '[0-9][.][0-9]' manifest && "
                "! grep '[0-9],[0-9]' manifest",
                cache));
}

static int leave_locale(void **state) {
    uselocale(LC_GLOBAL_LOCALE);
    return !setlocale(LC_ALL, "C");
}

static void test_a_process_locale_changes_nothing_and_is_kept(void **state) {
    assert_non_null(setlocale(LC_ALL, TURKISH));
    check_host("process");
    assert_ptr_equal(uselocale((locale_t)0), LC_GLOBAL_LOCALE);
    assert_string_equal(setlocale(LC_ALL, NULL), TURKISH);
}

static void test_a_thread_locale_changes_nothing_and_is_kept(void **state) {
    assert_non_null(setlocale(LC_ALL, TURKISH));
    locale_t own = duplocale(LC_GLOBAL_LOCALE); /* newlocale leaks when LOCPATH is set */
    setlocale(LC_ALL, "C");
    uselocale(own);
    check_host("thread");
    assert_ptr_equal(uselocale(LC_GLOBAL_LOCALE), own);
    assert_string_equal(setlocale(LC_ALL, NULL), "C");
    freelocale(own);
}

static void test_the_locale_of_stock_lua_changes_nothing_and_is_kept(void **state) {
    skip_if_sanitized();
    write_file("shot.lua", HEAD "b.define { name = 'named', build = function() return b.sphere { "
                                "label = 'at ' .. 0.5 } end } "
                                "return b.sphere { radius = b.param('size', 1.5) }");
    write_file(
        "host.lua",
        "assert(os.setlocale(arg[1])) local own = tostring(0.5) " HEAD
        "local inspect = require 'brine.inspect' "
        "b.define { name = 'mine', build = function() assert(tostring(0.5) == own) "
        "return b.sphere { radius = 0.25 } end } "
        "print(b.mine {}, inspect.open('shot.lua', { size = 2.5 }).surface, inspect.set()) "
        "print(inspect.sample('surface', { 0, 0, 0 }) == -2.5, inspect.tree(b.named {})) "
        "print(inspect.help 'thin_film', inspect.bounds(), pcall(b.sphere, { radius = -0.5 })) "
        "inspect.save 'saved.yaml' print(io.open 'saved.yaml':read 'a') "
        "assert(tostring(0.5) == own)");
    const char *lua = "LUA_CPATH=\"$BRINE_BUILD/tools/?.so\" lua5.4 host.lua";
    outcome plain = run_ok(text("%s C && rm saved.yaml", lua));
    assert_contains(plain.out, "at 0.5");
    assert_contains(plain.out, "true");
    assert_string_equal(run_ok(text("%s " TURKISH, lua)).out, plain.out);
}

/* ---- Limits ---- */

/* Between them they use the pool, OpenVDB, Embree and OpenEXR. */
static const char *const jobs[] = {
    "sim drop.lua --frames 1-1 --partitions 3 --cache $(mktemp -d -p .)",
    "bake skin.lua -o skin.vdb --voxel 0.2",
    "render skin.lua -o skin.exr --size 8x8 --samples 1",
};

static void write_jobs(void) {
    write_file("drop.lua", HEAD "return " DROP);
    write_file("skin.lua", HEAD "local mesh = b.sphere {}:to_mesh { voxel = 0.3 } "
                                "return mesh:attach { mesh }:mesh_sdf { voxel = 0.2 }");
}

/* The kernel's limit on processes does not bind root, so this one is simulated. */
static void test_a_thread_that_cannot_start_is_an_error(void **state) {
    skip_if_sanitized();
    write_jobs();
    write_file(
        "limit.c",
        "#include <dlfcn.h>\n#include <errno.h>\n#include <stdlib.h>\n#include <sys/stat.h>\n"
        "typedef int create(void *, void *, void *, void *);\n"
        "int pthread_create(void *a, void *b, void *c, void *d) { struct stat tasks;\n"
        "stat(\"/proc/self/task\", &tasks);\n"
        "if (tasks.st_nlink - 2 >= atoi(getenv(\"THREADS\"))) return EAGAIN;\n"
        "return ((create *)dlsym(RTLD_NEXT, \"pthread_create\"))(a, b, c, d); }\n");
    run_ok("cc -w -D_GNU_SOURCE -shared -fPIC limit.c -o limit.so -ldl");
    for (size_t job = 0; job < BRINE_COUNT_OF(jobs); job++) {
        for (int threads = 1; threads <= 2; threads++) {
            outcome said = {1};
            for (int most = 1; said.status != 0; most++) {
                assert_in_range(most, 1, 16);
                said = run_command(text("THREADS=%d LD_PRELOAD=./limit.so brine %s --threads %d",
                                        most, jobs[job], threads));
                assert_in_range(said.status, 0, 1);
                assert_contains(said.err, said.status ? "cannot start" : "");
            }
        }
    }
}

/* Status 127 is the dynamic loader's. */
static void test_a_cap_on_memory_is_an_error(void **state) {
    skip_if_sanitized();
    write_jobs();
    int refusals = 0;
    for (size_t job = 0; job < BRINE_COUNT_OF(jobs); job++) {
        outcome said = {1};
        for (int megabytes = 100; said.status != 0;
             megabytes += megabytes / (is_thorough() ? 25 : 7)) {
            assert_in_range(megabytes, 100, 4000);
            said = run_command(
                text("ulimit -c 0; ulimit -v %d000; brine %s --threads 2", megabytes, jobs[job]));
            if (said.status == 0 || said.status == 127)
                continue;
            assert_int_equal(said.status, 1);
            assert_contains(said.err, "memory");
            assert_null(strstr(said.err, "--memory-limit"));
            refusals++;
        }
    }
    assert_true(refusals > 0);
}

static void test_the_threads_follow_the_affinity_mask(void **state) {
    skip_if_sanitized();
    write_file("count.c", "#include <brine.h>\nint main(void) { "
                          "return brine_context_threads(brine_context_create(NULL, NULL)); }");
    run_ok("cc count.c -I\"$BRINE_SOURCE/engine/include\" -L\"$BRINE_BUILD\" -lbrine "
           "-Wl,-rpath,\"$BRINE_BUILD\" -o count");
    assert_int_equal(run_command(text("taskset -c %d ./count", sched_getcpu())).status, 1);
}

/* The files are as the kernel's documentation gives them. */
static void test_the_least_limit_of_any_enclosing_cgroup_counts(void **state) {
    run_ok("mkdir -p 2/proc/self 2/sys/fs/cgroup/job/step && cd 2 && "
           "echo 0::/job/step >proc/self/cgroup && cd sys/fs/cgroup/job && "
           "echo 250000 100000 >cpu.max && echo max 100000 >step/cpu.max && "
           "echo max >memory.max && echo 8589934592 >step/memory.max");
    assert_near(brine_cgroup_cpus("2"), 2.5, 0);
    assert_near(brine_cgroup_bytes("2"), 0x1p33, 0);
    run_ok(
        "mkdir -p 1/proc/self 1/sys/fs/cgroup/cpu/job 1/sys/fs/cgroup/memory && cd 1 && "
        "printf '4:memory:/unseen\\n3:cpuset:/\\n2:cpu,cpuacct:/job\\n0::/\\n' >proc/self/cgroup "
        "&& cd sys/fs/cgroup && echo 4096 >memory/memory.limit_in_bytes && cd cpu && "
        "echo -1 >cpu.cfs_quota_us && echo 50000 >job/cpu.cfs_quota_us && "
        "echo 100000 | tee cpu.cfs_period_us >job/cpu.cfs_period_us");
    assert_near(brine_cgroup_cpus("1"), 0.5, 0);
    assert_near(brine_cgroup_bytes("1"), 4096, 0);
    assert_true(isinf(brine_cgroup_cpus("none")) && isinf(brine_cgroup_bytes("none")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(test_a_process_locale_changes_nothing_and_is_kept, leave_locale),
        cmocka_unit_test_teardown(test_a_thread_locale_changes_nothing_and_is_kept, leave_locale),
        cmocka_unit_test(test_the_locale_of_stock_lua_changes_nothing_and_is_kept),
        cmocka_unit_test(test_a_thread_that_cannot_start_is_an_error),
        cmocka_unit_test(test_a_cap_on_memory_is_an_error),
        cmocka_unit_test(test_the_threads_follow_the_affinity_mask),
        cmocka_unit_test(test_the_least_limit_of_any_enclosing_cgroup_counts),
    };
    return cmocka_run_group_tests(tests, make_locale, leave_scratch_folder);
}
