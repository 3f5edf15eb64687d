/* What a release has promised: its names stay, and what it stored still opens. */
#include "tests/support/check.h"

#include "engine/eval/snapshot.h"
#include "engine/graph/context.h"
#include "engine/sim/solver.h"
#include "engine/store/format1.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define FIXTURES "\"$BRINE_SOURCE/tests/fixtures\""
#define PAIRS "awk '{ print $1, $2; for (i = 3; i <= NF; i++) print $1, $2, $i }' | sort"

static void list_names(void) {
    run_ok("cat " FIXTURES "/names.txt | " PAIRS " >promised; " FIXTURES
           "/names.sh \"$BRINE_BUILD\" | " PAIRS " >present");
}

static void test_no_name_has_gone(void **state) {
    list_names();
    assert_string_equal(run_ok("comm -23 promised present").out, "");
}

/* To mend a failure, write what names.sh prints to names.txt. */
static void test_every_name_is_listed(void **state) {
    list_names();
    assert_string_equal(run_ok("comm -13 promised present").out, "");
}

/* Hosts lay these out for themselves, and do not say how large they take them to be. */
static void test_structs_without_a_size_keep_their_layout(void **state) {
#define ENDS(type, last, offset, size)                                                             \
    { offsetof(type, last), offset, sizeof(type), size }
    static const size_t structs[][4] = {
        ENDS(brine_error, message, 0, 1024),   ENDS(brine_request, instances, 11, 16),
        ENDS(brine_layout, prototype, 48, 56), ENDS(brine_batch, time_offset, 40, 48),
        ENDS(brine_result, gradients, 8, 16),  ENDS(brine_strided_batch, gradient_stride, 88, 96),
        ENDS(brine_region, width, 48, 64),     ENDS(brine_range, feature_size, 56, 64),
        ENDS(brine_ray, flare, 84, 88),        ENDS(brine_ray_span, feature_size, 24, 32),
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(structs); i++) {
        assert_int_equal(structs[i][0], structs[i][1]);
        assert_int_equal(structs[i][2], structs[i][3]);
    }
}

static double surface_at(const char *point, int frame) {
    return atof(run_command(text("echo %s | brine sample format1/shot.yaml --frame %d | tail -1",
                                 point, frame))
                    .out);
}

/* A ball of radius 0.5 m, in voxels of 0.25 m, which then falls freely at 25 frames a second. */
static void test_format_1_opens_and_goes_on(void **state) {
    run_ok("cp -r " FIXTURES "/format1 . && ls -i format1/cache/*/frame.* >before");
    assert_near(surface_at("1.5 1 1", 1), 0, 0.06);
    assert_near(atof(run_ok("brine bake format1/shot.yaml --output particles --frame 3 -o p.csv && "
                            "awk -F, 'NR == 1 { while ($++v != \"vy\" && v < NF); } NR == 2 { "
                            "print $v }' p.csv")
                         .out),
                -9.81 * 2 / 25, 1e-3);
    run_ok("ls -i format1/cache/*-c0ffd1bd8615892d/frame.* | cmp - before");
}

/* The key of a solver that reads only this field. Files count as missing, since their bytes vary.
 */
static uint64_t key_upstream(const field *field) {
    brine_snapshot host = {field->program, field->context};
    brine_setup setup = {.context = field->context, .fps = 24, .snapshot = &host};
    brine_node solver = {brine_context_type(field->context, "simulation"),
                         &(brine_simulation){.parameters = &(brine_clock){0}},
                         .inputs = field->program->nodes, .input_count = 1};
    brine_key key;
    setup.node = &solver;
    assert_int_equal(chdir("empty"), 0);
    assert_true(brine_format1_base(&setup, &key, NULL));
    assert_int_equal(chdir(".."), 0);
    return key.words[0];
}

static brine_key name_key(const brine_node_type *type) {
    return brine_key_add_text((brine_key){{0}}, type->name);
}

static void note_types(const brine_nodes *nodes, brine_map *seen) {
    for (size_t i = 0; i < nodes->all.count; i++)
        assert_true(brine_map_put(seen, name_key(nodes->all.items[i]->type), 0));
}

static bool has_key(const char *script, uint64_t promised, brine_map *seen) {
    field field = field_compile(script, NULL);
    uint64_t key = key_upstream(&field);
    if (key != promised)
        print_error("%016" PRIx64 " %s", key, script);
    note_types(&field.graph->nodes, seen);
    note_types(&field.program->builder.nodes, seen);
    field_close(&field);
    return key == promised;
}

static bool has_every_type(const brine_map *seen) {
    brine_context *context = brine_context_create(NULL, NULL);
    size_t place = 0, missing = 0;
    for (const brine_family *family = context->families.items; family->name; family++)
        for (const brine_node_type *const *type = family->types; *type; type++)
            if ((*type)->traits.kind != BRINE_SETTINGS &&
                !brine_map_find(seen, name_key(*type), &place) && ++missing)
                print_error("no line has a '%s' node, like %s\n", (*type)->name, (*type)->example);
    brine_context_destroy(context);
    return missing == 0;
}

/* The first release's frames are found by these keys. A line that is printed here may go into
 * keys.txt only if its node type is new. */
static void test_every_node_keeps_its_key(void **state) {
    assert_int_equal(bake_splash(), 0);
    run_ok("mkdir empty && cp " FIXTURES "/keys.txt .");
    FILE *file = fopen("keys.txt", "r");
    brine_map seen = {0};
    bool ok = true;
    for (char line[1024], *script = NULL; fgets(line, sizeof line, file);) {
        uint64_t promised = strtoull(line, &script, 16);
        ok &= has_key(script + 1, promised, &seen);
    }
    fclose(file);
    ok &= has_every_type(&seen);
    brine_map_release(&seen);
    assert_true(ok);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_no_name_has_gone),
        cmocka_unit_test(test_every_name_is_listed),
        cmocka_unit_test(test_structs_without_a_size_keep_their_layout),
        cmocka_unit_test(test_format_1_opens_and_goes_on),
        cmocka_unit_test(test_every_node_keeps_its_key),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
