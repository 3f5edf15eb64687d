/* What `meson install` gives, used with nothing from the source but the examples. */
#include "tests/support/check.h"

#include <stdlib.h>

static void build_example(const char *name, const char *folder, const char *flags) {
    run_ok(text("mkdir -p %s && cc -O3 -Wall -Wextra -Werror -Wno-unused-parameter "
                "-Wno-missing-field-initializers -shared -fPIC %s $(pkg-config --cflags brine) "
                "\"$BRINE_SOURCE/examples/%s.c\" -o %s/%s.so",
                folder, flags, name, folder, name));
}

static void build_plugin(const char *folder, const char *flags) {
    build_example("whirlpool", folder, flags);
}

static void test_a_plugin_is_a_node_like_any_other(void **state) {
    build_plugin("plugins", "");
    write_file("g.lua", "return require 'brine'.whirlpool { radius = 2, depth = 3 }");
    assert_string_equal(
        run_ok(
            "export BRINE_PLUGIN_PATH=none:plugins:plugins; bin/brine convert g.lua -o g.yaml && "
            "echo 2 0 0 | bin/brine sample g.yaml --gradient | tail -1")
            .out,
        "1.5,-0.75,1,0\n");
    assert_contains(run_ok("BRINE_PLUGIN_PATH=plugins bin/brine nodes whirlpool").out,
                    "radius: number (m) = 1, above 0");
    assert_contains(run_command("bin/brine check g.yaml").err,
                    "g.yaml:5: unknown node type 'whirlpool'");
}

static void test_the_example_plugin_conforms(void **state) {
    build_plugin("plugins", "");
    outcome report = run_command(
        "BRINE_PLUGIN_PATH=$PWD/plugins \"$BRINE_BUILD/tests/engine_conformance\" whirlpool");
    assert_contains(report.out, "OK ] whirlpool");
    assert_int_equal(report.status, 0);
    run_ok("test $(wc -l <\"$BRINE_SOURCE/examples/whirlpool.c\") -lt 80");
}

static void test_the_example_solvers_conform(void **state) {
    for (const char *const *name = (const char *const[]){"dye", "pump", NULL}; *name; name++) {
        build_example(*name, "solvers", "");
        outcome report = run_command(
            text("BRINE_PLUGIN_PATH=$PWD/solvers \"$BRINE_BUILD/tests/engine_solvers\" %s", *name));
        assert_string_equal(report.status ? report.err : "", "");
        assert_contains(report.out, text("OK ] %s", *name));
        run_ok(text("test $(wc -l <\"$BRINE_SOURCE/examples/%s.c\") -lt 200", *name));
    }
}

#define WITH_SOLVERS "export BRINE_PLUGIN_PATH=solvers; "

/* A steady point source of strength q gives q erfc(r / sqrt(4 D t)) / (4 pi D r). */
static void test_the_example_dye_diffuses_as_theory_says(void **state) {
    build_example("dye", "solvers", "");
    write_file("g.lua",
               "local b = require 'brine' return { dye = b.dye { 1000 * b.box { size = 0.1 }:mask "
               "{}, voxel = 0.05, diffusivity = 0.1 }, settings = { fps = 10 } }");
    outcome said =
        run_ok(WITH_SOLVERS "bin/brine sim g.lua --frame 3 >said && bin/brine sim g.lua --frame 6 "
                            "--partitions 2 >said && "
                            "echo 0.325 0.025 0.025 | bin/brine sample g.lua --frame 6 | tail -1");
    double r = sqrt(0.325 * 0.325 + 2 * 0.025 * 0.025);
    assert_near(atof(said.out) / (erfc(r / sqrt(4 * 0.1 * 0.5)) / (4 * BRINE_PI * 0.1 * r)), 1,
                0.03);
}

/* Pushed as a whole, a free drop under an integral controller has v = V (1 - cos(t / response)). */
static void test_the_example_pump_drives_a_liquid(void **state) {
    build_example("pump", "solvers", "");
    write_file(
        "g.lua",
        "local b = require 'brine' return b.liquid { initial = b.sphere {}, gravity = 0, voxel = "
        "0.2, min_substeps = 8, states = { b.pump { radius = 9, response = 0.5 } } }.velocity.x");
    outcome said = run_ok(WITH_SOLVERS "echo 0 0 0 | bin/brine sample g.lua --frame 13 | tail -1");
    assert_near(atof(said.out), 1 - cos(1), 0.01);
}

/* `edit` is a script for sed. */
static outcome run_edited_dye(const char *edit, const char *output) {
    write_file("g.lua",
               text("local b = require 'brine' return b.dye { b.sphere {}:mask {}, voxel = 0.5 }%s",
                    output));
    run_ok(text("mkdir -p edited_dye && sed '%s' \"$BRINE_SOURCE/examples/dye.c\" | cc -w -shared "
                "-fPIC -Iinclude -xc - -o edited_dye/dye.so",
                edit));
    return run_command("echo 0.25 0.25 0.25 | BRINE_CHECK_SOLVERS=1 BRINE_PLUGIN_PATH=edited_dye "
                       "bin/brine sample g.lua --frame 2");
}

static void test_a_solver_that_is_declared_wrongly_is_told_why(void **state) {
    static const char *const mistakes[][2] = {
        {"s/.phases = phases,//", "no `phases`"},
        {"s/BRINE_SOLVER(dye),//", "needs BRINE_SOLVER"},
        {"s/BRINE_SOLVER(dye)/BRINE_SOLVER(brine_solver)/", "'concentration' is not in the record"},
        {"s/{\"emit\", emit/{0, emit/", "phase 4 needs both"},
        {"s/.*BRINE_CLOCK_PARAMETERS.*//", "BRINE_CLOCK_PARAMETERS"},
        {"s/.configure = configure,//", "voxels of 0 m"},
        {"s/diffused, BRINE_CENTRE/diffused, BRINE_STAGGERED/", "three arrays"},
        {"s/.role = BRINE_DENSITY/.live = \"dye:vec3\"/", "has 1 components"},
        {"/GRID(dye, concentration/p", "listed twice"},
        {"s/, .writes = \"diffused\"//", "'emit' reads 'diffused' before"},
        {"s/.writes = \"concentration\"/.reads = \"concentration diffused\"/",
         "does not list as written"},
        {"s/\\*longest = /&-/", "the `pace` of 'dye' is -"},
        {"s/.*statistics.0. = .*/return false;/", "the phase 'measure' of 'dye' failed"},
        {"s/.pace = pace/.components = (const brine_component *const[]){\\&(const "
         "brine_component){.phases = (const brine_phase[]){{\"more\", measure, .after = \"emti\"}, "
         "{0}}}, 0}/",
         "the `after` of 'more'"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(mistakes); i++)
        assert_contains(run_edited_dye(mistakes[i][0], "").err, mistakes[i][1]);
}

static void test_a_node_that_expands_keeps_its_outputs(void **state) {
    outcome said = run_edited_dye("s/.expand = expand,/& .outputs = (const "
                                  "brine_output[]){{\"seven\", BRINE_FLOAT, \"\"}, {0}},/;"
                                  "s/return BRINE_MAKE(builder, \"as_density\"/if (node->output) "
                                  "return brine_make_number(builder, 7); &/",
                                  ".seven");
    assert_string_equal(said.err, "");
    assert_contains(said.out, "\n7\n");
}

static void test_a_solver_of_another_layout_is_refused(void **state) {
    run_ok("cp -r include wider && sed -i 's/size_t index;/size_t index, more;/' "
           "wider/brine_solver.h");
    build_example("dye", "wide_dye", "-Iwider");
    write_file("g.lua", "return require 'brine'.dye { 0 }");
    assert_contains(run_command("BRINE_PLUGIN_PATH=wide_dye bin/brine check g.lua").err,
                    "build it again");
}

static void assert_plugin_refused(const char *path, const char *part) {
    outcome said = run_command(text("BRINE_PLUGIN_PATH=%s bin/brine nodes", path));
    assert_int_equal(said.status, 1);
    assert_contains(said.err, part);
}

static void test_a_plugin_shadows_a_newer_type(void **state) {
    run_ok("mkdir shadow && sed 's/\"whirlpool\"/\"motion\"/' "
           "\"$BRINE_SOURCE/examples/whirlpool.c\" | "
           "cc -shared -fPIC -Iinclude -xc - -o shadow/a.so");
    run_ok("echo 'return require(\"brine\").motion {}' >shadow/graph.lua && "
           "echo 0 1 0 | BRINE_PLUGIN_PATH=shadow bin/brine sample shadow/graph.lua");
}

static void test_unfit_plugins_are_refused(void **state) {
    run_ok("cp -r include old && sed -i 's/define BRINE_NODE_ABI .*/define BRINE_NODE_ABI 99U/' "
           "old/brine_node.h");
    build_plugin("stale", "-Iold");
    assert_plugin_refused("stale", "stale/whirlpool.so: it was built for node ABI 99");
    run_ok("cp -r include edited && sed -i 's/const void \\*variant;/const void *variant, *more;/' "
           "edited/brine_node.h");
    build_plugin("other", "-Iedited");
    assert_plugin_refused("other", "another brine_node.h");
    build_plugin("first", "");
    build_plugin("second", "");
    assert_plugin_refused("first:second", "already a node type 'whirlpool'");
    run_ok("mkdir wide && seq -f '{.name = \"p%g\", .doc = \"\"},' 62 >more && sed '/^static const "
           "brine_parameter/r more' \"$BRINE_SOURCE/examples/whirlpool.c\" | cc -shared -fPIC "
           "-Iinclude -xc - -o wide/a.so");
    assert_plugin_refused("wide", "over 64 inputs and parameters");
    run_ok("mkdir junk plain && echo text >junk/a.so && echo 'int x;' | cc -shared -xc - -o "
           "plain/a.so");
    assert_plugin_refused("junk", "junk/a.so: cannot load it");
    assert_plugin_refused("plain", "not a Brine plugin");
}

static void test_a_stock_lua_requires_it(void **state) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* the interpreter has no sanitizer's runtime */
#endif
    build_plugin("plugins", "");
    write_file("s.lua",
               "local b, inspect = require 'brine', require 'brine.inspect'\n"
               "local water = b.whirlpool {} | b.sphere { center = { 0, 5, 0 } }\n"
               "inspect.save('s.yaml', water)\n"
               "print(inspect.sample(water, { 0, 7, 0 }), inspect.open 's.yaml'.surface == water)\n"
               "print(pcall(b.sphere, { radus = 1 }))");
    outcome said = run_ok("BRINE_PLUGIN_PATH=plugins LUA_CPATH='lib/lua/5.4/?.so' lua5.4 s.lua");
    assert_contains(said.out, "1.0\ttrue\nfalse\ts.lua:5: sphere: unknown parameter 'radus'");
}

/* The prefix becomes the current folder. */
static int install(void **state) {
    return enter_scratch_folder(state) || setenv("PKG_CONFIG_PATH", "pkgconfig", true) ||
           run_command(
               "meson install -C \"$BRINE_BUILD\" --no-rebuild --quiet --destdir \"$PWD/root\" && "
               "pc=$(find root -name brine.pc) && mv \"root$(sed -n s/^prefix=//p $pc)\"/* . && "
               "mkdir pkgconfig && "
               "sed \"s|^prefix=.*|prefix=$PWD|\" $(find lib* -name brine.pc) >pkgconfig/brine.pc")
               .status;
}

#ifdef __SANITIZE_ADDRESS__
static const char host_flags[] = "-fsanitize=address,undefined";
#else
static const char host_flags[] = "";
#endif

static void test_the_manuals_host_finds_a_height(void **state) {
    write_file("shot.lua", "return { surface = require 'brine'.plane { center = { 0, 2, 0 } } }");
    outcome said = run_ok(
        text("sed -n '/^```c$/,/^```$/{/```/!p}' \"$BRINE_SOURCE/docs/embedding.md\" >host.c && cc "
             "-Wall -Werror %s host.c $(pkg-config --cflags --libs brine) -o host "
             "-Wl,-rpath,$(pkg-config --variable=libdir brine) && ./host",
             host_flags));
    assert_near(atof(said.out + sizeof "height"), 2, 1e-3);
    assert_contains(said.out, "gradient 0 1 0");
}

static void test_the_embree_host_shows_a_sphere(void **state) {
    run_ok(text("cp \"$BRINE_SOURCE/examples/embree_host.c\" . && embree=3 && if echo '#include "
                "<embree4/rtcore.h>' | cc -E - >/dev/null 2>&1; then embree=4; fi && cc -std=c11 "
                "-Wall -Werror $LDFLAGS "
                "%s embree_host.c $(pkg-config --cflags --libs brine) -lembree$embree -lm -o host "
                "-Wl,-rpath,$(pkg-config --variable=libdir brine)",
                host_flags));
    write_file("g.lua", "return require 'brine'.sphere { center = { 0, 1, 0 }, radius = 2 }");
    /* Its outline has the radius 100 tan 30 degrees in pixels, and hides the wall behind it. */
    double count = atof(run_ok("./host g.lua | awk 'NR > 1 && $1 != 0 && $1 != 100' | wc -l").out);
    assert_near(count, BRINE_PI * 100 * 100 / 3, 30);
    assert_contains(run_command("./host none.lua").err, "none.lua");
}

static void test_only_its_own_symbols_are_exported(void **state) {
    const char *list =
        "nm -D --defined-only %s | awk '$2 != \"A\" && $3 !~ /^(%s|__odr_asan)/ { print $3 }'";
    assert_string_equal(run_ok(text(list, "$(find lib* -name libbrine.so)", "brine_")).out, "");
    assert_string_equal(run_ok(text(list, "lib/lua/5.4/brine.so", "brine_")).out,
                        "luaopen_brine\nluaopen_brine_inspect\n");
    assert_string_equal(run_ok("for name in $(grep -ho 'brine_[a-z_]*(' include/brine.h "
                               "include/brine_tools.h | tr -d '(' | grep -v "
                               "'_defaults$\\|_task$\\|_visitor$\\|_writer$'); do nm -D $(find "
                               "lib* -name libbrine.so) | grep -q \" "
                               "$name@@BRINE_\" || echo $name; done")
                            .out,
                        "");
    run_ok("echo '#include <brine_tools.h>' | c++ -std=c++11 -Wall -Wextra -pedantic -Werror "
           "-Iinclude "
           "-fsyntax-only -xc++ -");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_plugin_is_a_node_like_any_other),
        cmocka_unit_test(test_the_example_plugin_conforms),
        cmocka_unit_test(test_the_example_solvers_conform),
        cmocka_unit_test(test_the_example_dye_diffuses_as_theory_says),
        cmocka_unit_test(test_the_example_pump_drives_a_liquid),
        cmocka_unit_test(test_a_solver_that_is_declared_wrongly_is_told_why),
        cmocka_unit_test(test_a_node_that_expands_keeps_its_outputs),
        cmocka_unit_test(test_a_solver_of_another_layout_is_refused),
        cmocka_unit_test(test_a_plugin_shadows_a_newer_type),
        cmocka_unit_test(test_unfit_plugins_are_refused),
        cmocka_unit_test(test_a_stock_lua_requires_it),
        cmocka_unit_test(test_the_manuals_host_finds_a_height),
        cmocka_unit_test(test_the_embree_host_shows_a_sphere),
        cmocka_unit_test(test_only_its_own_symbols_are_exported),
    };
    return cmocka_run_group_tests(tests, install, leave_scratch_folder);
}
