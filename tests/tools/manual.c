/* What ships beside the program keeps up with it: the manual, man page, completion and lessons. */
#include "tests/support/check.h"

#include <stdlib.h>

/* To mend a failure, write the command's output to the file. */
static void test_generated_files_are_current(void **state) {
    run_ok("brine nodes --markdown | diff - \"$BRINE_SOURCE/docs/reference.md\" >&2");
    run_ok("brine nodes --annotations | diff - \"$BRINE_SOURCE/editor/brine.lua\" >&2");
}

static void test_the_man_page_has_every_command_and_flag(void **state) {
    outcome missing =
        run_ok("tr -d '\\\\' <\"$BRINE_SOURCE/docs/brine.1\" >page; for command in $(brine --help "
               "| awk '$1 == \"brine\" { print $2 }'); do "
               "grep -q \"^.B. $command \" page || echo $command; for flag in $(brine $command "
               "--help | awk '/^  -/ { print $1 }'); "
               "do grep -qw -e $flag page || echo $flag; done; done; echo $command $flag");
    assert_string_equal(missing.out, "nodes --help\n");
}

static void test_bash_completes(void **state) {
    static const char *const cases[][2] = {
        {"re", "render repl\n"},
        {"render g.lua --wa", "--watch\n"},
        {"nodes wave_", "wave_spectrum wave_displace wave_curves\n"},
        {"render g", "\n"},
    };
    write_file(
        "try.bash",
        "source \"$BRINE_SOURCE/editor/brine.bash\"; COMP_WORDS=(\"$@\"); COMP_CWORD=$(($# - 1))\n"
        "_brine \"$1\" \"${COMP_WORDS[-1]}\"; echo \"${COMPREPLY[*]}\"");
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_string_equal(run_ok(text("bash try.bash \"$BRINE_PROGRAM\" %s", cases[i][0])).out,
                            cases[i][1]);
}

/* Each lesson starts with commands to try, and with what to type at the prompt that they open. */
static void test_the_lessons_run_as_they_say(void **state) {
    write_file("lessons.lua", "local count = 0\n"
                              "for path in io.popen 'ls graphs/[0-9]*':lines() do\n"
                              "  local head = io.open(path):read 'a':match "
                              "'^(.-\\n)[^-#]':gsub('\\n[-# ]*and then', ' and then')\n"
                              "  for command in head:gmatch '     brine ([^\\n]*)' do\n"
                              "    local flags, typed = command:match '^(.-) *and then: (.*)'\n"
                              "    local small = command:find '^render' and ' --size 32x18' or ''\n"
                              "    local program = io.popen('\"$BRINE_PROGRAM\" ' .. (flags or "
                              "command) .. small .. ' >said', 'w')\n"
                              "    program:write(typed or '')\n"
                              "    assert(program:close(), command) count = count + 1\n"
                              "  end\n"
                              "  assert(head:find '     brine ', path)\n"
                              "end\n"
                              "print(count >= 8)");
    assert_string_equal(
        run_ok("mkdir graphs && cp \"$BRINE_SOURCE\"/graphs/*.* graphs && brine run lessons.lua")
            .out,
        "true\n");
    run_ok("test -s drop.png -a -s hop.0025.png -a -s drops.ply -a -s wave.svg -a -s height.png");
}

static int examples_that_run(const char *language) {
    return atoi(run_ok(text("lua5.4 \"$BRINE_SOURCE/tests/tools/examples.lua\" %s", language)).out);
}

static void test_the_manuals_graphs_load(void **state) {
    assert_int_equal(bake_splash(), 0);
    run_ok("sed s/bend/Run/ \"$BRINE_SOURCE/tests/fuzz/seeds/rig.gltf\" > fox.glb");
    write_file("41010.data_spec", "0.1,0\n0.15,5\n0.2,0\n");
    write_file("hull.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 0\nvt 0 1\n"
                           "f 1/1 3/2 2/3\nf 1/1 2/2 4/3\nf 2/1 3/2 4/3\nf 3/1 1/2 4/3\n");
    write_file("made.lua", "local b = require 'brine' return { spray = b.scatter { b.sphere {}, "
                           "spacing = 0.3 }, phi = b.sphere {}, velocity = b.position() }");
    run_ok("brine bake made.lua --output spray -o 'cache/spray.####.bgeo' && brine bake made.lua "
           "--output phi --output velocity --voxel 0.2 -o 'fluid_data_####.vdb' && brine render "
           "splash.lua -o calm.png --size 8x8 && cp calm.png rust.png");
    assert_true(examples_that_run("lua") >= 25);
    assert_true(examples_that_run("yaml") >= 1);
}

static void test_the_manuals_commands_run(void **state) {
    skip_if_sanitized();
    write_file("shot.lua",
               "local b = require 'brine' b.option('quality', 'draft') return { surface "
               "= b.liquid { initial = b.sphere {}, voxel = 0.25 } }");
    run_ok("mkdir -p graphs && cp \"$BRINE_SOURCE\"/graphs/*.* graphs && brine bake "
           "shot.lua -o tank.vdb --voxel 0.2");
    assert_true(examples_that_run("sh") >= 15);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_generated_files_are_current),
        cmocka_unit_test(test_the_man_page_has_every_command_and_flag),
        cmocka_unit_test(test_bash_completes),
        cmocka_unit_test(test_the_lessons_run_as_they_say),
        cmocka_unit_test(test_the_manuals_graphs_load),
        cmocka_unit_test(test_the_manuals_commands_run),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
