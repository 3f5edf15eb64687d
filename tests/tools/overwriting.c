/* No output destroys what it did not write: every way to write, against every kind of input. */
#include "tests/support/check.h"

#include <stdbool.h>
#include <string.h>
#include <unistd.h>

/* Each file's name, kind, permissions, inode, time and content. */
#define SURVEY                                                                                     \
    "find . -name '.[eo][ru][rt]' -prune -o ! -type d -printf '%p %y %m %i %T@\\n' -type f -exec " \
    "cksum {} + | sort | cksum"
#define SMALL "--output ball --size 8x8"
#define RUN(call) "echo \"open 'g.lua' " call "\" >../s.lua; brine run ../s.lua"

/* Its commands take the destination from $o. A command that chooses the name itself has `within`,
 * and takes $o's folder from $d. */
typedef struct writer {
    const char *extension, *command, *within;
} writer;

static const writer writers[] = {
    {"vdb", "brine bake g.lua --output ball --voxel 0.5 -o $o"},
    {"ply", "brine bake g.lua --output ball --voxel 0.5 -o $o"},
    {"obj", "brine bake g.lua --output ball --voxel 0.5 -o $o"},
    {"bgeo", "brine bake g.lua --output ball --voxel 0.5 -o $o"},
    {"csv", "brine bake g.lua --output drops -o $o"},
    {"csv", "brine bake g.lua --output drops --frames 1-3 --skip-unchanged -o \"$d/#.csv\"", "3"},
    {"png", "brine render g.lua " SMALL " -o $o"},
    {"exr", "brine render g.lua " SMALL " -o $o"},
    {"png", "brine render g.lua " SMALL " --preview -o $o"},
    {"png", "brine render g.lua " SMALL " --frames 1-3 -o \"$d/#.png\"", "3"},
    {"csv", "brine sim g.lua --output drops --frames 2 --stats $o"},
    {"yaml", "brine convert g.lua -o $o"},
    {"dot", "brine convert g.lua -o $o"},
    {"svg", "brine convert g.lua -o $o"},
    {"ply", "brine handoff g.lua " SMALL " -o $d", "1_ball"},
    {"png", "brine handoff g.lua " SMALL " -o $d", "environment"},
    {"json", "brine handoff g.lua " SMALL " -o $d", "scene"},
    {"py", "brine handoff g.lua " SMALL " -o $d", "import_blender"},
    {"sh", "brine farm g.lua --output drops --frames 1 -o $d", "sim1"},
    {"sh", "brine farm g.lua --output drops --frames 1 -o $d", "submit"},
    {"sh", "brine farm g.lua --output drops --frames 1 -o $d --bake '#.csv'", "bake"},
    {"png", "brine farm g.lua --output ball --frames 1-3 -o $d/jobs --render \"$d/#.png\"", "3"},
    {"yaml", RUN("save '$o'")},
    {"png", RUN("show('ball', { file = '$o', pixels = 320 })")},
    {"png", RUN("slice('ball', { file = '$o', pixels = 320 })")},
    {"png", RUN("plot('ball', { file = '$o', pixels = 320 })")},
    {"csv", RUN("plot('ball', { file = '$o' })")},
    {"csv", RUN("profile('ball', { file = '$o' })")},
    {"yaml", "echo \"save '$o'\" | brine repl g.lua"},
};

/* These never succeed over a file that is there, or never end if they do. */
static const writer other_writers[] = {
    {"png", "timeout 20 \"$BRINE_PROGRAM\" render g.lua " SMALL " --watch -o $o"},
    {"lua", "brine new breach $d", "shot"},
    {"yaml", "brine publish g.lua --frames 1 -o $d", "shot"},
};

/* No output that is asked for reads any of the data, and no frame that is asked for is the ninth.
 */
static const char *const inputs[] = {
    "g.lua",
    "module.lua",
    "plugins/none.so",
    "in/points.csv",
    "in/mesh.0009.ply",
    "in/ball.vdb",
    "in/sky.png",
    "in/buffer.csv",
    "kept/*/frame.0001.points",
    "shot/shot.yaml",
    "shot/data/1/points.csv",
    "shot/cache/*/frame.0001.txt",
};

#define DROPS "b.particle_solver { emission = 99 * b.sphere {}:mask {} }"

static void write_inputs(void) {
    write_file("module.lua", "return 1");
    write_file("in/points.csv", "x,y,z\n1,2,3\n");
    write_file("in/triangle.gltf",
               "{\"asset\": {\"version\": \"2.0\"}, \"scene\": 0, \"scenes\": [{\"nodes\": [0]}], "
               "\"nodes\": [{\"mesh\": 0}], "
               "\"meshes\": [{\"primitives\": [{\"attributes\": {\"POSITION\": 0}}]}], "
               "\"accessors\": [{\"bufferView\": 0, \"componentType\": 5126, \"count\": 3, "
               "\"type\": \"VEC3\"}], \"bufferViews\": [{\"buffer\": 0, \"byteLength\": 36}], "
               "\"buffers\": [{\"uri\": \"buffer.csv\", \"byteLength\": 36}]}");
    write_file("in/buffer.csv", "AAAAAAAAAAAABBBBAAAAAAAAAAAABBBBAAAA"); /* nine floats */
    write_file("none.c", "#include \"brine_node.h\"\nstatic const brine_node_type *const types[] = "
                         "{0};\nconst brine_plugin brine_plugin_entry = {.abi = BRINE_NODE_ABI, "
                         ".layout = BRINE_NODE_LAYOUT, .family = \"none\", .types = types};");
    write_file("other.lua", "local b = require 'brine' return { ball = b.sphere {}, drops = " DROPS
                            ", points = b.points { path = 'in/points.csv' } }");
    run_ok("cc -shared -fPIC -I\"$BRINE_SOURCE/engine/include\" none.c -o plugins/none.so && "
           "brine bake other.lua --voxel 0.5 -o in/ball.vdb && "
           "brine bake other.lua --voxel 0.5 -o in/mesh.0009.ply && "
           "brine render other.lua " SMALL " -o in/sky.png && "
           "brine publish other.lua --frames 1 --cache kept -o shot");
}

/* Enters a new folder that has the graph and all its inputs. */
static int enter_project(void **state) {
    run_ok("rm -rf project; mkdir -p project/in project/plugins");
    assert_int_equal(chdir("project"), 0);
    write_inputs();
    write_file("g.lua",
               "local b = require 'brine' return { ball = b.sphere { radius = require 'module' }, "
               "drops = " DROPS ", points = b.points { path = 'in/points.csv' }, "
               "mesh = b.mesh { path = 'in/mesh.####.ply' }, grid = b.vdb { path = 'in/ball.vdb' },"
               "triangle = b.mesh { path = 'in/triangle.gltf' }, "
               "scene = { sky = { environment = 'in/sky.png' } } }");
    return 0;
}

static int leave_project(void **state) {
    return chdir("..");
}

static outcome run_writer(const writer *writer, const char *path) {
    return run_command(text("export BRINE_PLUGIN_PATH=plugins; o=$(echo %s); d=${o%%/*}; %s", path,
                            writer->command));
}

static const char *name_for(const writer *writer) {
    return text("out/%s.%s", writer->within ? writer->within : "a", writer->extension);
}

/* Nothing at all may change. So a solver has not run either, as it would leave a cache. */
static bool refuses(const writer *writer, const char *path, const char *input) {
    outcome before = run_ok(SURVEY), result = run_writer(writer, path), after = run_ok(SURVEY);
    bool is_kept = strcmp(before.out, after.out) == 0;
    bool ok = is_kept && result.status == 1 &&
              (strstr(result.err, "write to another name") || strstr(result.err, "move it away") ||
               strstr(result.err, "is there already"));
    if (!ok)
        print_error("%s as %s: %s\n  %s, status %d: %s\n", input, path, writer->command,
                    is_kept ? "kept" : "CHANGED", result.status, result.err);
    return ok;
}

/* A link gives any input the name that a writer needs. A hand-off may find its sky in place. */
static size_t count_faults(const writer *writer, const char *input) {
    char name[64] = "";
    strncpy(name, name_for(writer), sizeof name - 1);
    if (strstr(name, "environment") && strstr(input, "sky"))
        return 0;
    run_ok(text("rm -rf out; mkdir out; ln -s \"$PWD\"/%s %s", input, name));
    size_t faults = !refuses(writer, name, input);
    if (strstr(input, "0009")) { /* hard links need no test for each kind */
        run_ok(text("ln -f %s %s", input, name));
        faults += !refuses(writer, name, input);
    }
    if (!writer->within && strcmp(strrchr(input, '.') + 1, writer->extension) == 0)
        faults += !refuses(writer, text("in/../%s", input), input);
    return faults;
}

/* The short form takes diagonals of the table, which meet every writer and every input. */
static void test_no_writer_replaces_any_input(void **state) {
    size_t faults = 0, usual = BRINE_COUNT_OF(writers);
    for (size_t w = 0; w < usual + BRINE_COUNT_OF(other_writers); w++)
        for (size_t i = 0; i < BRINE_COUNT_OF(inputs); i++)
            if (is_thorough() || (w + i) % 8 == 0)
                faults +=
                    count_faults(w < usual ? &writers[w] : &other_writers[w - usual], inputs[i]);
    assert_int_equal(faults, 0);
}

static void test_every_writer_replaces_its_own_output(void **state) {
    for (const writer *each = writers; each < writers + BRINE_COUNT_OF(writers); each++) {
        run_ok("rm -rf out");
        for (int again = 0; again < 2; again++) {
            outcome result = run_writer(each, name_for(each));
            assert_string_equal(result.err, "");
            assert_int_equal(result.status, 0);
        }
        run_ok(text("test -s %s -o -s out/jobs/render.sh", name_for(each)));
    }
}

static void test_files_of_brines_naming_are_kept_once_edited(void **state) {
    for (const writer *each = writers; each < writers + BRINE_COUNT_OF(writers); each++) {
        if (!each->within || strchr(each->within, '3'))
            continue;
        run_ok("rm -rf out");
        assert_int_equal(run_writer(each, name_for(each)).status, 0);
        run_ok(text("echo '# mine' >>%s", name_for(each)));
        assert_true(refuses(each, name_for(each), "an edited file"));
        run_ok(text("rm -r out; mkdir out; echo mine >%s", name_for(each)));
        assert_true(refuses(each, name_for(each), "somebody's own"));
    }
}

static void test_the_prompt_remembers_what_it_read_and_what_it_wrote(void **state) {
    write_file("s.lua", "for radius = 1, 2 do save('own.yaml', b.sphere { radius = radius }) "
                        "open 'own.yaml' end print(sample(nil, { 0, 0, 0 }))");
    assert_contains(run_ok("brine run s.lua").out, "-2");
    assert_contains(run_command("echo \"save 'own.yaml'\" | brine repl own.yaml").err,
                    "own.yaml is the graph itself");
    write_file("s.lua", "open 'own.yaml' open 'g.lua' io.open('module.lua', 'a'):write ' ':close() "
                        "sample('ball', { 0, 0, 0 }) save 'own.yaml'");
    assert_contains(run_command("brine run s.lua").err, "own.yaml is read");
    write_file("s.lua", "local unused = b.points { path = 'in/points.csv' } "
                        "plot(b.sphere {}, { file = 'in/points.csv' })");
    assert_contains(run_command("brine run s.lua").err, "in/points.csv is read");
}

static void test_a_handoff_keeps_what_its_graph_reads_from_it(void **state) {
    run_ok("brine handoff g.lua " SMALL " -o out && cp out/1_ball.ply ball.ply");
    write_file("h.lua", "local b = require 'brine' return { ball = b.box {}, scene = { sky = { "
                        "environment = 'out/environment.png' } }, old = b.option('reads', true) "
                        "and b.mesh { path = 'out/1_ball.ply' } or nil }");
    assert_contains(run_command("brine handoff h.lua " SMALL " -o out").err,
                    "out/1_ball.ply is read by the graph");
    run_ok("cmp ball.ply out/1_ball.ply && brine handoff h.lua --set reads=false " SMALL
           " -o out && cmp in/sky.png out/environment.png");
}

#define STATS "brine sim other.lua --frames 1 --stats "

static void test_no_way_leads_through_a_missing_folder(void **state) {
    static const char *const commands[] = {
        "convert own.lua -o new/../mine/own.yaml", "bake own.lua -o new/../mine/own.ply",
        "handoff own.lua -o new/../mine", "farm own.lua -o new/../mine --frames 1 --bake a.#.ply"};
    write_file("own.lua", "return require 'brine'.sphere {}");
    for (size_t i = 0; i < BRINE_COUNT_OF(commands); i++) {
        run_ok(
            "mkdir -p mine && cd mine && echo mine | tee own.yaml own.ply scene.json >submit.sh");
        assert_int_equal(run_command(text("brine %s", commands[i])).status, 1);
        assert_string_equal(run_ok("test ! -e new && cat mine/* | uniq").out, "mine\n");
    }
}

static void test_statistics_replace_only_tables(void **state) {
    assert_contains(run_command("echo 'return 1' >notes.lua; " STATS "notes.lua").err,
                    "notes.lua is not a table of statistics");
    assert_contains(run_command("ln -s notes.lua notes.csv; " STATS "notes.csv").err,
                    "is not a table");
    assert_string_equal(run_ok("cat notes.lua; test ! -e cache").out, "return 1\n");
    run_ok(STATS "run.txt && " STATS "run.txt && echo a,b >old.csv && " STATS
                 "old.csv && cmp run.txt old.csv");
}

#define BAKE "brine bake other.lua --output points -o "

static void test_links_streams_and_permissions_survive(void **state) {
    run_ok(BAKE "plain.csv; mkdir real; echo old >real/a.csv; chmod 640 real/a.csv; "
                "ln -s real/a.csv a.csv; " BAKE "a.csv; test -L a.csv && cmp plain.csv real/a.csv");
    assert_string_equal(run_ok("stat -c %a real/a.csv").out, "640\n");
    run_ok("mkfifo pipe.csv; timeout 20 cat pipe.csv >piped & " BAKE
           "pipe.csv; wait; test -p pipe.csv && cmp plain.csv piped");
    run_ok("ln -s /dev/fd/3 three.csv; echo first >log; " BAKE
           "three.csv 3>>log; echo first | cat - plain.csv | cmp - log");
    assert_contains(run_ok(STATS "/dev/fd/1").out, "solver,frame,time");
    static const char *const refused[][2] = {
        {"chmod a-w real/a.csv; " BAKE "a.csv", "a.csv: the file is read-only"},
        {"mkdir d.csv; " BAKE "d.csv", "d.csv: this is a folder"},
        {BAKE "plain.csv/a.csv", "Not a directory"},
        {"echo >1.csv; ln -s 1.csv 2.csv; " BAKE "'#.csv' --frames 1-2", "are one file"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(refused); i++)
        assert_contains(run_command(refused[i][0]).err, refused[i][1]);
}

static void test_an_ambiguous_name_is_refused(void **state) {
    static const char *const ambiguous[] = {"take#2.csv",  "50%done.csv", "a.####.$F4.csv",
                                            "C#minor.csv", "v2#.csv",     "a.####1.csv",
                                            "there#.csv"};
    static const char *const plain[][2] = {
        {"a.####.csv", "a.0007.csv"}, {"b#.csv", "b7.csv"},           {"c_$F4.csv", "c_0007.csv"},
        {"d%04d.csv", "d0007.csv"},   {"cam2##L.csv", "cam207L.csv"}, {"#1/50%.csv", "#1/50%.csv"}};
    outcome before = run_ok("echo mine >'there#.csv'; " SURVEY);
    for (size_t i = 0; i < BRINE_COUNT_OF(ambiguous); i++) {
        static const char *const commands[] = {BAKE, "brine render g.lua -o",
                                               "brine handoff g.lua -o",
                                               "brine farm g.lua -o jobs --frames 1 --bake"};
        for (size_t c = 0; c < BRINE_COUNT_OF(commands); c++) {
            outcome result = run_command(text("%s '%s'", commands[c], ambiguous[i]));
            assert_contains(result.err, "is ambiguous");
            assert_int_equal(result.status, 2);
        }
    }
    assert_string_equal(run_ok(SURVEY).out, before.out);
    for (size_t i = 0; i < BRINE_COUNT_OF(plain); i++)
        run_ok(text(BAKE "'%s' --frame 7 && test -s '%s'", plain[i][0], plain[i][1]));
}

#define IN_PROJECT(test) cmocka_unit_test_setup_teardown(test, enter_project, leave_project)

int main(void) {
    const struct CMUnitTest tests[] = {
        IN_PROJECT(test_no_writer_replaces_any_input),
        IN_PROJECT(test_every_writer_replaces_its_own_output),
        IN_PROJECT(test_files_of_brines_naming_are_kept_once_edited),
        IN_PROJECT(test_the_prompt_remembers_what_it_read_and_what_it_wrote),
        IN_PROJECT(test_a_handoff_keeps_what_its_graph_reads_from_it),
        IN_PROJECT(test_no_way_leads_through_a_missing_folder),
        IN_PROJECT(test_statistics_replace_only_tables),
        IN_PROJECT(test_links_streams_and_permissions_survive),
        IN_PROJECT(test_an_ambiguous_name_is_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
