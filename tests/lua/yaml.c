/* Graphs as data: reading YAML, and writing YAML and diagrams. */
#include "tests/support/check.h"

#include "engine/graph/context.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

/* Nine digits tell every float from the next. Geometry is compared as a table. */
static void assert_same_outputs(const char *first, const char *second, const char *flags) {
    outcome listing = run_ok(text("brine check '%s' %s", first, flags));
    assert_string_equal(run_ok(text("brine check '%s' %s", second, flags)).out, listing.out);
    char *rest = NULL;
    for (char *line = strtok_r(listing.out, "\n", &rest); line;
         line = strtok_r(NULL, "\n", &rest)) {
        if (!is_thorough() && line != listing.out && strstr(first, "graphs/"))
            break;
        const char *action =
            strstr(line, "geometry")
                ? "bake \"$1\" -o \"$2\""
                : "sample \"$1\" --points points.csv --gradient --width 0.01 >\"$2\"";
        run_ok(text("take() { brine %s --output %.*s %s; }; take '%s' a.csv && take '%s' b.csv && "
                    "cmp a.csv b.csv && test $(wc -l <a.csv) -gt 1",
                    action, (int)strcspn(line, ": "), line, flags, first, second));
    }
}

static void assert_round_trip(const char *path, const char *flags) {
    run_ok(text("brine convert '%s' -o out/one.yaml && brine convert out/one.yaml -o out/two.yaml "
                "&& diff out/one.yaml out/two.yaml >&2",
                path));
    if (run_command("grep -qE 'node: (liquid|smoke|soap_foam)' out/one.yaml").status != 0)
        assert_same_outputs(path, "out/one.yaml", flags);
    else if (is_thorough() ||
             !strstr(path,
                     "soap")) /* the folders that it prints are named by their solvers' keys */
        run_ok(text("take() { brine sim \"$1\" --frame 1 --set %s --cache frames; }; "
                    "take '%s' >a.txt && take out/one.yaml >b.txt && cmp a.txt b.txt",
                    strstr(path, "film") || strstr(path, "hero") ? "voxel=0.006"
                    : strstr(path, "soap")                       ? "radius=0.01"
                    : strstr(path, "texture")                    ? "voxel=0.1"
                                                                 : "voxel=0.4",
                    path));
}

static void test_shipped_graphs_round_trip(void **state) {
    skip_if_sanitized();
    run_ok("mkdir -p graphs/cache && cp \"$BRINE_SOURCE\"/graphs/*.* graphs && brine bake "
           "splash.lua -o "
           "graphs/cache/splash.0001.vdb --voxel 0.1 && echo 'local b = require \"brine\" return { "
           "p = "
           "b.scatter { b.box { size = 0.4 } } }' >tank.lua && brine bake tank.lua -o "
           "graphs/cache/fluid_data_0001.vdb");
    outcome paths = run_ok("grep -L -e 'brine.inspect' -e '^return function' graphs/*.*");
    size_t count = 0;
    char *rest = NULL;
    for (char *path = strtok_r(paths.out, "\n", &rest); path;
         path = strtok_r(NULL, "\n", &rest), count++)
        assert_round_trip(path, "");
    assert_true(count >= 11);
}

static void test_random_graphs_round_trip(void **state) {
    for (int seed = 1; seed <= (is_thorough() ? 8 : 4); seed++) {
        write_file(
            "g.lua",
            text("local s = require 'random_graph' (%d) return { surface = s, flow = s.velocity }",
                 seed));
        assert_round_trip("g.lua", "--time 0.01");
    }
}

/* Nodes are equal when their content is, and then so are their samples. */
static void test_every_example_is_written_as_it_reads(void **state) {
    brine_context *context = brine_context_create(NULL, NULL);
    FILE *script = fopen("all.lua", "w");
    assert_non_null(script);
    fputs("local b = require 'brine' local all = {}\n", script);
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *type = family->types; *type; type++)
            if ((*type)->traits.kind != BRINE_SETTINGS && !((*type)->flags & BRINE_INTERNAL))
                fprintf(script,
                        (*type)->traits.kind == BRINE_WAVES
                            ? "all.a_%s = b.ocean { layers = { %s } }\n"
                            : "all.a_%s = %s\n",
                        (*type)->name, (*type)->example);
    fputs("return all", script);
    fclose(script);
    brine_context_destroy(context);
    write_file("same.lua",
               "local first, second = open 'all.lua', open 'all.yaml'\n"
               "for name, node in pairs(first) do assert(node == second[name], name) end");
    run_ok("brine convert all.lua -o all.yaml && brine convert all.yaml -o again.yaml && diff "
           "all.yaml "
           "again.yaml >&2 && brine run same.lua");
}

static void test_params_survive_and_options_are_frozen(void **state) {
    write_file("g.lua",
               "local b = require 'brine' local r = b.param('r', 1) b.param('spare', 0)\n"
               "return { surface = b.sphere { radius = 2 * r + b.option('more', 0), center = "
               "b.param('at', { 0, 0, 0 }) } - b.time(), settings = { fps = 10 } }");
    assert_string_equal(
        run_ok("brine convert g.lua -o g.yaml --set more=1 --set r=5 && echo 20 0 0 >p && "
               "brine sample g.yaml <p && brine sample g.yaml --set r=2 --set at=1,0,0 "
               "--set spare=1 --frame 11 <p")
            .out,
        "surface\n9\nsurface\n13\n");
    assert_contains(run_command("brine check g.yaml --set more=2").err,
                    "no param or option 'more'");
}

/* 4 m from the one and 9 m from the other, which is also the scene's. */
static void test_a_camera_may_be_an_input(void **state) {
    write_file("g.lua", "local b = require 'brine'\n"
                        "local function at(z) return b.camera { position = { 0, 0, z }, look_at = "
                        "0 } end local function far(c) return b.near_camera { c, voxel = 1, reach "
                        "= 2 } end return { own = far(at(4)), seen = far(at(9)), scene = { camera "
                        "= at(9) } }");
    assert_string_equal(
        run_ok("brine convert g.lua -o g.yaml && echo 0 0 0 | brine sample g.yaml --output own "
               "--output seen | tail -1")
            .out,
        "4,9\n");
    assert_contains(run_ok("sed -n '/^scene/,$p' g.yaml").out, "position: [0, 0, 9]");
}

static void test_the_library_loads_yaml(void **state) {
    const char *yaml =
        "brine: 1\nnodes:\n  both: { node: union, surfaces: [far, { node: sphere }] }\n"
        "  far: { node: sphere, center: [10, 0, 0], radius: 2 }\n"
        "outputs: { surface: both }\nscene: { camera: { fov: 30 } }";
    field field = {brine_context_create(NULL, NULL)};
    assert_non_null(field.graph = brine_graph_load_text(field.context, yaml, "g.YML", NULL, NULL));
    field.program = brine_program_compile(field.graph, &(brine_request){0}, 1, NULL);
    field_move(&field, 0);
    assert_near(field_at(&field, 3, 0, 0), 2, 0);
    assert_near(field_at(&field, 7, 0, 0), 1, 0);
    double fov = 0;
    assert_int_equal(brine_graph_setting(field.graph, "camera", "fov", &fov), 1);
    assert_near(fov, 30, 0);
    field_close(&field);
}

static void test_files_are_read_as_editors_save_them(void **state) {
    static const char *const saves[] = {
        "cat",
        "{ printf '\\357\\273\\277'; cat; }",
        "sed 's/$/\\r/'",
        "tr '\\n' '\\r'",
    };
    run_ok("mkdir -p 'vågor 波' && cp splash.0001.vdb 'vågor 波/é.vdb'");
    write_file(
        "clean.lua",
        "-- å\nlocal b = require 'brine'\nreturn { ['höjd'] = b.vdb { path = 'é.vdb', grid = "
        "'surface', label = '波' } * 0 + b.param('größe', 1) }\n");
    write_file("clean.yaml",
               "# å\nbrine: 1\nparams:\n  größe: 1\nnodes:\n  波:\n    node: vdb\n    path: é.vdb\n"
               "    grid: surface\noutputs:\n  höjd: { node: add, a: { node: multiply, a: 波, b: 0 "
               "}, b: größe }\n");
    for (size_t i = 0; i < 2 * BRINE_COUNT_OF(saves); i++) {
        const char *form = i % 2 ? "lua" : "yaml";
        char path[64];
        snprintf(path, sizeof path, "vågor 波/ñ.%s", form);
        assert_string_equal(
            run_ok(text("%s <clean.%s >'%s' && echo 0 0 0 | brine sample '%s' --set größe=7",
                        saves[i / 2], form, path, path))
                .out,
            "höjd\n7\n");
        assert_round_trip(path, "");
    }
}

static void test_labels_stay_text(void **state) {
    write_file("labels.lua",
               "return { 'a \"quoted\" \\\\ word', 'two\\nlines', '<b>&amp;</b> <script>', '=1+1', "
               "'x\"]; evil [label=\"', 'key: value # no', '- *star', 'true', '012', "
               "'\\\\N\\t\\27[31m' }");
    write_file("g.lua", "local b, all = require 'brine', {}\n"
                        "for i, label in ipairs((require 'labels')) do all[i] = b.sphere { radius "
                        "= i, label = label } end\n"
                        "return b.union(all)");
    assert_round_trip("g.lua", "");
    write_file(
        "s.lua",
        "open 'out/one.yaml'\nfor i, label in ipairs((require 'labels')) do\n"
        "assert(sample(label, { 0, 0, 0 }) == -i, label) end\n"
        "profile(nil, { file = 'costs.csv', count = 10 }) plot('=1+1', { file = 'plot.csv' })\n"
        "assert(not tree():find '\\27')");
    run_ok("brine run s.lua && brine convert g.lua -o g.dot && brine convert g.lua -o g.svg");
    assert_string_equal(run_ok("dot -Tplain g.dot | grep -c '^node '").out,
                        "12\n"); /* with the union and the output */
    assert_string_equal(run_ok("xmllint --nonet --xpath 'count(//*[local-name()=\"script\" or "
                               "local-name()=\"b\"])' g.svg")
                            .out,
                        "0\n");
    outcome words = run_ok("xmllint --nonet --xpath 'string(/)' g.svg");
    assert_contains(words.out, "<b>&amp;</b> <script>");
    assert_contains(words.out, "a \"quoted\" \\ word");
    assert_contains(words.out, "x\"]; evil [label=\"");
    assert_contains(words.out, "\\N\\t\\x1B[31m");
    outcome costs = run_ok("cat costs.csv");
    assert_contains(costs.out, ",\"a \"\"quoted\"\" \\ word\",");
    assert_contains(costs.out, ",\"two\nlines\",");
    assert_null(strstr(costs.out, ",=1+1"));
    assert_contains(run_ok("head -1 plot.csv").out, "'=1+1");
}

static void assert_yaml_refused(const char *yaml, const char *part) {
    brine_error error;
    brine_context *context = brine_context_create(NULL, NULL);
    clock_t start = clock();
    assert_null(brine_graph_load_text(context, yaml, "g.yaml", NULL, &error));
    assert_true(clock() - start < 5 * CLOCKS_PER_SEC); /* a guard against blow-up, not a timing */
    assert_contains(error.message, part);
    brine_context_destroy(context);
}

static void test_faults_are_refused_with_their_line(void **state) {
    static const char *const cases[][2] = {
        {"nodes:\n  a: { node: abs, input: c }\n  c: { node: abs, input: a }",
         "g.yaml:4: these nodes form a cycle: a -> c -> a"},
        {"nodes:\n  a: { node: abs, input: a }", "g.yaml:3: these nodes form a cycle"},
        {"nodes:\n  ball: { node: sphere }\noutputs:\n  surface: bal",
         "g.yaml:5: there is no node or param 'bal' (did you mean 'ball'?)"},
        {"nodes:\n  a: 1\n  a: 2", "g.yaml:4: the key 'a' is given twice"},
        {"nodes:\n  a:\n    node: sphere\n    radius: 1\n    radius: 2",
         "g.yaml:6: the key 'radius' is given twice"},
        {"nodes:\n  a:\n    node: sphere\n    radios: 1",
         "g.yaml:5: sphere: unknown parameter 'radios'"},
        {"nodes:\n  a:\n    node: sphere\n    center: 0\n    radius: -1",
         "g.yaml:6: sphere: 'radius'"},
        {"nodes:\n  a:\n    node: sphere\n    radius: 1,5",
         "g.yaml:5: there is no node or param '1,5' (a number needs a decimal point)"},
        {"nodes:\n  a:\n    node: sphere\n    radius:", "g.yaml:5: sphere: 'radius' has no value"},
        {"nodes:\n  a: { node: sphere, radios: null }", "unknown parameter 'radios'"},
        {"nodes:\n  a: { node: sphere, center: [0, ~, 0] }", "g.yaml:3: a list cannot hold null"},
        {"nodes:\n  a: { node: spere }", "g.yaml:3: unknown node type 'spere'"},
        {"nodes:\n  a: !!python/object x", "g.yaml:3: a graph has no use for the tag"},
        {"nodes: &a\n  x: *a", "g.yaml:3: the alias *a"},
        {"nodes:\n\ta: 1", "g.yaml:3: "},
        {"nodes: { a: 1 }\noutputs: { b: a. }", "g.yaml:3: there is no node or param 'a.'"},
        {"node: {}", "g.yaml:2: unknown section 'node'"},
        {"outputs: { a: 1 }\n---\nbrine: 1", "g.yaml:3: a second document"},
        {"nodes: { a: 1 }", "has no 'outputs'"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_yaml_refused(text("brine: 1\n%s", cases[i][0]), cases[i][1]);
    assert_yaml_refused("# new\nbrine: 3\nfuture: 1", "g.yaml:2: the graph has format version 3");
    assert_yaml_refused("", "g.yaml:1: this is not a Brine graph");
}

/* As programs write what they have no value for. Quoted, it is text. */
static void test_null_leaves_an_entry_out(void **state) {
    write_file("g.yaml",
               "brine: 2\nparams: null\nnodes:\n"
               "  a: { node: sphere, radius: null, center: ~, label: NULL }\n"
               "  b: { node: points, positions: [[0, 0, 0]], path: !!null '', label: 'null' }\n"
               "outputs: { surface: a, spray: null }\nsettings: ~\n"
               "scene: { sky: { environment: null }, camera: null }\n");
    assert_string_equal(run_ok("echo 3 0 0 | brine sample g.yaml").out, "surface\n2\n");
    assert_string_equal(run_ok("brine check g.yaml").out, "surface: surface\n");
    assert_string_equal(run_ok("brine check g.yaml --output null").out, "null: geometry\n");
    run_ok("brine render g.yaml -o g.png --size 4x4 --samples 1");
}

static void test_deep_nesting_and_alias_bombs_are_refused(void **state) {
    static char yaml[1 << 20];
    size_t length = (size_t)snprintf(yaml, sizeof yaml, "brine: 1\nnodes:\n  a: ");
    memset(yaml + length, '[', sizeof yaml - length - 1);
    assert_yaml_refused(yaml, "g.yaml:3: this is nested over 64 deep");
    length = (size_t)snprintf(yaml, sizeof yaml, "brine: 1\nnodes:\n  n0: &n0 [1, 1, 1]\n");
    for (int i = 0; i < 40; i++)
        length += (size_t)snprintf(yaml + length, sizeof yaml - length,
                                   "  n%d: &n%d [*n%d, *n%d, *n%d]\n", i + 1, i + 1, i, i, i);
    assert_yaml_refused(yaml, "g.yaml:12: aliases expand to too much");
}

static void test_a_long_chain_round_trips(void **state) {
    write_file("g.lua", "local b = require 'brine' local x = b.position().x\n"
                        "for i = 1, 5000 do x = b.sin(x + i) end return x");
    assert_round_trip("g.lua", "");
}

static void test_a_failed_conversion_loses_nothing(void **state) {
    write_file("g.yaml", "brine: 1 # mine\noutputs: { a: 1 }");
    assert_contains(run_command("brine convert g.yaml -o ./g.yaml").err, "the graph itself");
    assert_contains(run_command("brine convert g.yaml -o g.json").err,
                    "must end in .yaml, .dot or .svg");
    assert_contains(run_command("echo old >g.svg; PATH=/none brine convert g.yaml -o g.svg").err,
                    "Graphviz");
    assert_string_equal(run_ok("head -qn1 g.yaml g.svg").out, "brine: 1 # mine\nold\n");
}

static int make_inputs(void **state) {
    FILE *points = enter_scratch_folder(state) ? NULL : fopen("points.csv", "w");
    for (int i = 0; points && i < 300; i++)
        fprintf(points, "%.6f,%.6f,%.6f\n", 3 * next_random(), next_random(), 3 * next_random());
    return !points || fclose(points) || bake_splash();
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_shipped_graphs_round_trip),
        cmocka_unit_test(test_random_graphs_round_trip),
        cmocka_unit_test(test_every_example_is_written_as_it_reads),
        cmocka_unit_test(test_params_survive_and_options_are_frozen),
        cmocka_unit_test(test_a_camera_may_be_an_input),
        cmocka_unit_test(test_the_library_loads_yaml),
        cmocka_unit_test(test_files_are_read_as_editors_save_them),
        cmocka_unit_test(test_labels_stay_text),
        cmocka_unit_test(test_faults_are_refused_with_their_line),
        cmocka_unit_test(test_null_leaves_an_entry_out),
        cmocka_unit_test(test_deep_nesting_and_alias_bombs_are_refused),
        cmocka_unit_test(test_a_long_chain_round_trips),
        cmocka_unit_test(test_a_failed_conversion_loses_nothing),
    };
    return cmocka_run_group_tests(tests, make_inputs, leave_scratch_folder);
}
