/* A cache is never stale, and is never pruned while it is of use. */
#include "tests/support/check.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#define B "local b = require 'brine' "
#define FRAMES "ls -i cache/*/frame.*.txt"

static int start_over(void **state) {
    run_ok("rm -rf ./*");
    return 0;
}

static double number_from(const char *command) {
    return atof(run_ok(command).out);
}

/* What the cache gives must be what an empty one gives, and not what it gave before the edit. */
static void assert_follows(const char *edit, const char *flags) {
    const char *bake = "brine bake g.lua --frame 4 -o %s.csv %s";
    run_ok(text("brine sim g.lua --frame 4 %s >said", flags));
    run_ok(text(bake, "before", ""));
    run_ok(edit);
    run_ok(text(bake, "after", ""));
    run_ok(text(bake, "fresh", "--cache \"$(mktemp -d -p .)\""));
    run_ok("cmp after.csv fresh.csv && ! cmp -s after.csv before.csv");
}

static void write_piston(int frame, double x) {
    write_file(
        text("piston.%d.obj", frame),
        text("v %g -2 -2\nv %g 2 -2\nv %g 0 2\nv -3 0 0\nf 1 2 3\nf 2 1 4\nf 3 2 4\nf 1 3 4\n", x,
             x, x));
}

#define PISTON "b.mesh { path = 'piston.#.obj' }:mesh_sdf { voxel = 0.2 }"
#define SPARKS(flow)                                                                               \
    "b.particle_solver { emission = 900 * b.box { center = { -0.6, 0, 0 } }:mask {}, drag = 9, "   \
    "flow = b.vector(1, 1, 1) * " flow " }"

static void write_pistons(void) {
    for (int frame = 1; frame <= 9; frame++)
        write_piston(frame, 0);
}

/* ---- What a frame depends on ---- */

static void test_the_frame_that_gives_a_mesh_its_velocity(void **state) {
    write_pistons();
    write_file("g.lua", B "return " SPARKS(PISTON ".velocity"));
    assert_follows("sed -i 's/^v 0 /v 0.1 /' piston.5.obj", "");
    run_ok(FRAMES " >list && echo >piston.7.obj && brine sim g.lua --frame 4 >said && " FRAMES
                  " | cmp - list");
}

/* A tetrahedron whose vertices are in `buffer`, with a tip that reaches to this x. */
static void write_gltf(const char *path, const char *uri, const char *buffer, float x) {
    const float vertices[] = {x, -2, -2, x, 2, -2, x, 0, 2, -3, 0, 0};
    const uint8_t faces[] = {0, 1, 2, 1, 0, 3, 2, 1, 3, 0, 2, 3};
    FILE *file = fopen(buffer, "wb");
    fwrite(vertices, sizeof vertices, 1, file);
    fwrite(faces, sizeof faces, 1, file);
    fclose(file);
    write_file(
        path,
        text("{\"asset\":{\"version\":\"2.0\"},\"scenes\":[{\"nodes\":[0]}],\"nodes\":[{\"mesh\":0}"
             "],"
             "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1}]}],"
             "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":4,\"type\":"
             "\"VEC3\"},"
             "{\"bufferView\":0,\"byteOffset\":48,\"componentType\":5121,\"count\":12,\"type\":"
             "\"SCALAR\"}],"
             "\"bufferViews\":[{\"buffer\":0,\"byteLength\":60}],"
             "\"buffers\":[{\"uri\":\"%s\",\"byteLength\":60}]}",
             uri));
}

static void test_a_file_that_a_file_refers_to(void **state) {
    static const char *const places[] = {"p.bin", "parts/p.bin", "../p.bin"};
    for (size_t i = 0; i < BRINE_COUNT_OF(places); i++) {
        run_ok("rm -rf ./* && mkdir -p asset/parts");
        write_gltf("asset/p.gltf", places[i], "new.bin", 0.1F);
        write_gltf("asset/p.gltf", places[i], text("asset/%s", places[i]), 0);
        write_file("g.lua", B "local piston = b.mesh { path = 'asset/p.gltf' }:mesh_sdf { voxel = "
                              "0.2 } return " SPARKS("piston"));
        assert_follows(text("mv new.bin asset/%s", places[i]), "");
        run_ok(
            "brine publish g.lua -o out --frames 4 2>said && rm -rf asset p.bin cache && "
            "mv out moved && brine bake moved/shot.yaml -o moved.csv && cmp moved.csv after.csv");
    }
}

static void test_what_every_rank_reads(void **state) {
    write_pistons();
    write_file("g.lua", B "return b.liquid { initial = b.box { size = { 6, 0.6, 0.6 }, center = "
                          "{ 3, 0, 0 } }, voxel = 0.2, collider = " PISTON " }.particles");
    assert_follows("sed -i 's/^v 0 /v 0.1 /' piston.2.obj", "--partitions 3");
}

static void test_what_a_solver_upstream_read(void **state) {
    write_pistons();
    write_file("g.lua", B "local water = b.liquid { initial = b.box { center = { 0.5, 0, 0 } }, "
                          "voxel = 0.2, collider = " PISTON " } return " SPARKS("water.velocity"));
    assert_follows("sed -i 's/^v 0 /v 0.1 /' piston.2.obj", "");
    run_ok("rm -r cache/liquid-* && " FRAMES
           " >list && brine check g.lua --frame 4 >said && " FRAMES " | cmp - list");
}

static void test_a_file_that_was_missing(void **state) {
    write_piston(1, 0);
    write_file("g.lua", B "return " SPARKS("b.mesh { path = 'piston.#.obj', missing = 'hold' }"
                                           ":mesh_sdf { voxel = 0.2 }"));
    assert_follows("sed 's/^v 0 /v 0.1 /' piston.1.obj >piston.3.obj", "");
}

static void test_an_edit_that_keeps_the_size_and_the_date(void **state) {
    write_pistons();
    write_file("g.lua", B "return " SPARKS(PISTON));
    assert_follows("sed 's/^v 0 /v 1 /' piston.2.obj >new && touch -r piston.2.obj new && "
                   "cp -p new piston.2.obj",
                   "");
}

static void test_a_lost_ledger(void **state) {
    write_pistons();
    write_file("g.lua", B "return " SPARKS(PISTON));
    assert_follows("sed -i 's/^v 0 /v 1 /' piston.3.obj && sed -i '$d' cache/*/inputs.txt", "");
    assert_follows("sed -i 's/^v 0 /v 1 /' piston.2.obj && rm cache/*/inputs.txt", "");
    run_ok("printf '9 0' >>$(ls cache/*/inputs.txt) && brine sim g.lua --frame 6 >said && " FRAMES
           " >list && brine sim g.lua --frame 6 >said && " FRAMES " | cmp - list");
}

#define COMPILE                                                                                    \
    "| cc -shared -fPIC -I\"$BRINE_SOURCE/engine/include\" -xc - -o plugins/whirlpool.so"

static void test_a_plugins_code(void **state) {
    skip_if_sanitized();
    write_file("g.lua", B "return " SPARKS("b.whirlpool {}"));
    run_ok("mkdir plugins && cat \"$BRINE_SOURCE/examples/whirlpool.c\" " COMPILE);
    setenv("BRINE_PLUGIN_PATH", "plugins", true);
    assert_follows("sed 's/return self->depth/return 2 * self->depth/' "
                   "\"$BRINE_SOURCE/examples/whirlpool.c\" " COMPILE,
                   "");
    unsetenv("BRINE_PLUGIN_PATH");
}

static void test_a_warning_is_repeated(void **state) {
    write_file("g.lua", B "return b.liquid { initial = b.sphere {}, voxel = 0.2, max_substeps = 1, "
                          "gravity = { 0, -200, 0 } }");
    outcome first = run_command("brine sim g.lua --frame 5");
    assert_contains(first.err, "'max_substeps' is 1");
    assert_string_equal(strchr(first.err, '\n'), "\n");
    assert_string_equal(run_command("brine sim g.lua --frame 5").err, first.err);
    assert_string_equal(run_command("brine check g.lua --frames 4-6").err, first.err);
    run_ok("brine check g.lua --frame 1");
}

/* ---- Time ---- */

#define RAFT "b.buoyancy { b.box { center = { 0, 30, 0 } }, b.plane {}, voxel = 0.5"
#define HEIGHT " -o p.csv && tail -1 p.csv | cut -d, -f2"

static void test_solvers_start_at_the_shots_first_frame(void **state) {
    double fallen = 30 - 0.5 * BRINE_GRAVITY * 0.25;
    write_file("g.lua", B "return { own = " RAFT " }, early = " RAFT
                          ", start = 1 }, settings = { first_frame = 13 } }");
    assert_near(number_from("brine bake g.lua --output own" HEIGHT), 30, 1e-6);
    assert_near(number_from("brine bake g.lua --output own --frame 25" HEIGHT), fallen, 0.06);
    assert_near(number_from("brine bake g.lua --output early" HEIGHT), fallen, 0.06);

    run_ok("brine publish g.lua -o out --frames 25 && grep -q 'start: 13' out/shot.yaml");
    assert_near(number_from("brine bake out/shot.yaml --output own" HEIGHT), fallen, 0.06);

    run_ok("brine convert g.lua -o new.yaml && sed 's/^brine: 2/brine: 1/' new.yaml >old.yaml && "
           "brine convert old.yaml -o migrated.yaml");
    assert_near(number_from("brine bake new.yaml --output own" HEIGHT), 30, 1e-6);
    assert_near(number_from("brine bake old.yaml --output own" HEIGHT), fallen, 0.06);
    assert_near(number_from("brine bake migrated.yaml --output own" HEIGHT), fallen, 0.06);
}

static double seconds_of(const char *command) {
    struct rusage usage[2];
    getrusage(RUSAGE_CHILDREN, &usage[0]);
    run_ok(command);
    getrusage(RUSAGE_CHILDREN, &usage[1]);
    double seconds[2];
    for (int i = 0; i < 2; i++)
        seconds[i] = (double)(usage[i].ru_utime.tv_sec + usage[i].ru_stime.tv_sec) +
                     1e-6 * (double)(usage[i].ru_utime.tv_usec + usage[i].ru_stime.tv_usec);
    return seconds[1] - seconds[0];
}

/* Ten times the frames may cost up to twenty times as much; a quadratic cost would be a hundred. */
static void test_a_late_frame_costs_no_more(void **state) {
    skip_if_sanitized();
    run_ok("mkdir p && for i in $(seq 1500); do echo 0 0 $i >p/$i.csv; done");
    write_file("g.lua", B "local dots = b.points { path = 'p/#.csv', missing = 'hold' } return { "
                          "dots = dots, raft = b.buoyancy { b.box {}, b.plane {} | dots:blobbies "
                          "{ radius = 0.1 }, voxel = 0.5 } }");
    run_ok("brine sim g.lua --frame 1500");
    assert_true(seconds_of("brine check g.lua --output raft --frames 1-1500") <
                20 * seconds_of("brine check g.lua --output raft --frames 1-150"));
    assert_true(seconds_of("brine check g.lua --output dots --frames 2001-5000") <
                4 * seconds_of("brine check g.lua --output dots --frames 1-1500"));
}

/* ---- Names ---- */

static void test_a_file_that_exists_is_no_sequence(void **state) {
    for (const char *const *name = (const char *const[]){"take#2", "50%done", "$F", NULL}; *name;
         name++) {
        write_file(text("%s.csv", *name), "0 7 0\n");
        write_file("take12.csv", "0 12 0\n");
        write_file("g.lua", text(B "return b.points { path = '%s.csv' }", *name));
        assert_near(number_from("brine bake g.lua" HEIGHT), 7, 0);
        run_ok("rm -rf out && brine publish g.lua -o out --frames 2");
        assert_near(number_from("brine bake out/shot.yaml" HEIGHT), 7, 0);
    }
}

static void test_missing_frames_need_their_folder(void **state) {
    static const char *const nodes[] = {"points { path = 'no/a.#.csv'", "mesh { path = 'no/a.obj'",
                                        "vdb { path = 'no/a.#.vdb'", "image { path = 'no/#.png'"};
    for (size_t i = 0; i < BRINE_COUNT_OF(nodes); i++) {
        write_file("g.lua", text(B "return b.%s, missing = 'empty' }", nodes[i]));
        assert_contains(run_command("brine check g.lua").err, "there is no folder no/");
        run_ok("mkdir no && brine publish g.lua -o out --frames 1 && rmdir no && "
               "brine check out/shot.yaml && rm -r out");
    }
}

/* ---- Pruning ---- */

#define DROP B "return b.liquid { initial = b.sphere { radius = b.param('r', 0.5) }, voxel = 0.25"

static void assert_pruning(const char *graph, const char *standing) {
    outcome listed = run_ok(text("brine cache %s --prune", graph));
    assert_memory_equal(listed.out, standing, strlen(standing));
}

static void test_pruning_spares_what_other_graphs_use(void **state) {
    write_file("g.lua", DROP " }");
    run_ok("brine sim g.lua --frame 2 && cp g.lua beside.lua && mkdir far && "
           "sed 's/0.5/0.7/' g.lua >far/g.lua && sed -i 's/0.25/0.2/' g.lua");
    assert_pruning("g.lua", "shared");
    run_ok("rm beside.lua && brine check far/g.lua --set r=0.5 --cache cache");
    assert_pruning("g.lua", "shared");
    run_ok("echo 'error()' >far/g.lua");
    assert_pruning("g.lua", "shared");
    run_ok("mv far away");
    assert_pruning("g.lua", "shared");
    run_ok("mkdir far");
    assert_pruning("g.lua", "removed");
    run_ok("rmdir cache");
}

static void test_pruning_spares_what_a_label_uses(void **state) {
    write_file("g.lua",
               B "b.liquid { initial = b.sphere {}, voxel = 0.3, label = 'test' } return 1");
    run_ok("brine sim g.lua --output test --frame 1");
    assert_pruning("g.lua", "in use");
}

static void test_pruning_waits_for_files_that_are_away(void **state) {
    write_pistons();
    write_piston(1, 0.25);
    write_file("g.lua", B "return " SPARKS(PISTON));
    run_ok("brine sim g.lua --frame 3 && mkdir away && mv piston.1.obj away");
    assert_pruning("g.lua", "unsure");
    outcome refused = run_command("mv piston.* away && brine cache g.lua --prune");
    assert_int_equal(refused.status, 1);
    assert_contains(refused.err, "no file piston.#.obj");
    run_ok("mv away/* .");
    assert_pruning("g.lua", "in use");
    write_piston(1, 0.5);
    assert_pruning("g.lua", "removed");
}

static void test_a_published_cache_is_not_a_working_one(void **state) {
    write_file("g.lua", DROP " }");
    run_ok(
        "brine publish g.lua -o out --frames 2 && find out >list && brine cache out/cache --clear");
    assert_contains(run_command("brine sim g.lua --cache out/cache").err,
                    "part of a published shot");
    run_ok("find out | cmp - list");
}

static void test_pruning_spares_frames_that_are_read_as_files(void **state) {
    write_file("g.lua", DROP " }");
    run_ok("brine sim g.lua --frame 2 && echo \"" B
           "return b.vdb { grid = 'surface', path = '$(echo cache/*)/frame.####.vdb' }\" | tee "
           "other.lua >g.lua");
    assert_contains(run_ok("brine cache g.lua --prune").out, "in use");
    write_file("g.lua", DROP ", cfl = 1 }");
    assert_contains(run_ok("brine cache g.lua --prune").out, "shared");
}

static void test_shots_whose_sequences_part_keep_their_frames(void **state) {
    write_pistons();
    write_file("g.lua", B "return " SPARKS(PISTON));
    run_ok("mkdir b && cp g.lua *.obj b && sed -i 's/^v 0 /v 0.1 /' b/piston.3.obj && "
           "brine sim g.lua --frame 4 && " FRAMES " >list && "
           "brine bake b/g.lua --cache cache --frame 4 -o shared.csv && "
           "brine bake b/g.lua --frame 4 -o alone.csv && cmp shared.csv alone.csv && " FRAMES
           " >after && ! grep -vxFf after list");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(test_the_frame_that_gives_a_mesh_its_velocity, start_over),
        cmocka_unit_test_setup(test_a_file_that_a_file_refers_to, start_over),
        cmocka_unit_test_setup(test_what_every_rank_reads, start_over),
        cmocka_unit_test_setup(test_what_a_solver_upstream_read, start_over),
        cmocka_unit_test_setup(test_a_file_that_was_missing, start_over),
        cmocka_unit_test_setup(test_an_edit_that_keeps_the_size_and_the_date, start_over),
        cmocka_unit_test_setup(test_a_lost_ledger, start_over),
        cmocka_unit_test_setup(test_a_plugins_code, start_over),
        cmocka_unit_test_setup(test_a_warning_is_repeated, start_over),
        cmocka_unit_test_setup(test_solvers_start_at_the_shots_first_frame, start_over),
        cmocka_unit_test_setup(test_a_late_frame_costs_no_more, start_over),
        cmocka_unit_test_setup(test_a_file_that_exists_is_no_sequence, start_over),
        cmocka_unit_test_setup(test_missing_frames_need_their_folder, start_over),
        cmocka_unit_test_setup(test_pruning_spares_what_other_graphs_use, start_over),
        cmocka_unit_test_setup(test_pruning_spares_what_a_label_uses, start_over),
        cmocka_unit_test_setup(test_pruning_spares_frames_that_are_read_as_files, start_over),
        cmocka_unit_test_setup(test_shots_whose_sequences_part_keep_their_frames, start_over),
        cmocka_unit_test_setup(test_pruning_waits_for_files_that_are_away, start_over),
        cmocka_unit_test_setup(test_a_published_cache_is_not_a_working_one, start_over),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
