/* The quick form of most cases of `tools/validate bodies`, and what a liquid refuses of its bodies.
 */
#include "tests/support/cases.h"

#define CASE(name, test) CASE_OF("bodies", name, test)

static const char *in_a_pool(const char *bodies, const char *result) {
    return text("local box = b.box { size = 0.5 } local crate = b.rigid_body { box } "
                "local water = b.liquid { initial = b.plane {}, domain = b.box { size = 2 }, voxel "
                "= 0.25, %s } return %s",
                bodies, result);
}

static void test_bad_bodies_are_refused(void **state) {
    static const char *const cases[][2] = {
        {"box", "'bodies' takes b.rigid_body, not b.box"},
        {"crate, crate", "twice"},
        {"{ crate }", "must be a list of nodes"},
        {"b.rigid_body { b.plane {} }", "must have an inside, and an end"},
        {"b.rigid_body { box - b.sphere { radius = 2 } }", "inside"},
        {"b.rigid_body { box:transform { translate = b.vector(b.time(), 0, 0) } }",
         "must stand still"},
        {"b.rigid_body { box, path = b.sphere {} }", "'path' must be the 'shape' itself"},
        {"b.rigid_body { box, path = box:transform { scale = 2 } }", "must not scale"},
        {"crate, b.rigid_body { box, path = box:follow { crate } }", "cannot follow another body"},
        {"b.rigid_body { box, hinge_axis = { 1, 0, 0 } }", "needs a 'hinge'"},
        {"b.rigid_body { box, hold = 0.5 }", "'hold' needs"},
        {"b.rigid_body { box, scale = 2 }", "need 'points'"},
        {"b.rigid_body { box, b.grid {}, hinge = 0 }", "does not go with"},
        {"b.rigid_body { box, b.grid { resolution = 2 }, scale = b.position().x }",
         "must be above 0"},
        {"b.rigid_body { box, b.grid { resolution = 400 } }", "can have 100000 bodies"},
        {"b.rigid_body { box, mooring_length = 1 }", "need a 'mooring'"},
        {"b.rigid_body { box, hinge = 0, hinge_axis = 0 }", "must not be 0"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++)
        assert_refused(in_a_pool(text("bodies = { %s }", cases[i][0]), "water"), NULL, cases[i][1]);
}

static void test_a_body_moves_only_with_its_liquid(void **state) {
    assert_refused(in_a_pool("bodies = crate", "box:follow { crate }"), NULL,
                   "use water:motion(body)");
    assert_refused(in_a_pool("bodies = {}", "box:follow { water:motion(crate) }"), NULL,
                   "among the liquid's 'bodies'");
    assert_refused(in_a_pool("states = { crate }", "water"), NULL, "not b.rigid_body");
}

/* They are more than a node may have as its inputs. */
static void test_a_liquid_takes_many_bodies(void **state) {
    const char *script =
        "local all, box = {}, b.box { size = 0.5 } for i = 1, 70 do "
        "all[i] = b.rigid_body { box:transform { translate = { i, 0, 0 } } } end "
        "local water = b.liquid { initial = b.sphere {}, voxel = 0.25, bodies = all } "
        "return box:transform { translate = { 70, 0, 0 } }:follow { water:motion(all[70]) }";
    assert_near(value_of(script, 70, 1, 0), 0.75, 1e-4);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_bad_bodies_are_refused),
        cmocka_unit_test(test_a_body_moves_only_with_its_liquid),
        cmocka_unit_test(test_a_liquid_takes_many_bodies),
        CASE("submerged_sphere", test_long_case),
        CASE("drafts", test_long_case),
        CASE("momentum", test_long_case),
        CASE("thin_plates", test_long_case),
        CASE("still_afloat", test_long_case),
        CASE("syrup", test_case),
        CASE("seepage", test_long_case),
        CASE("at_rest", test_long_case),
        CASE("stokes", test_long_case),
        CASE("carried", test_case),
        CASE("leaving_a_region", test_long_case),
        CASE("mass", test_long_case),
        CASE("tumbling", test_case),
        CASE("bounce", test_long_case),
        CASE("slope", test_case),
        CASE("collision", test_case),
        CASE("stack", test_long_case),
        CASE("thin_wall", test_case),
        CASE("moving_collider", test_case),
        CASE("pile", test_long_case),
        CASE("forces", test_case),
        CASE("path", test_long_case),
        CASE("hold", test_long_case),
        CASE("release", test_case),
        CASE("pendulums", test_long_case),
        CASE("resume", test_long_case),
        CASE("partitions", test_long_case),
        CASE("statistics", test_case),
    };
    return cmocka_run_group_tests(tests, enter_scratch_folder, leave_scratch_folder);
}
