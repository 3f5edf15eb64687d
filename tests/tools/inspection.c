/* The inspection functions, through `brine run`. */
#include "tests/support/check.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>

static outcome attempt(const char *script) {
    write_file(
        "s.lua",
        text("local function near(a, b, within) if not (math.abs(a - b) <= (within or 1e-6)) then "
             "error(a .. ' is not ' .. b, 2) end end %s",
             script));
    return run_command("brine run s.lua");
}

static outcome run(const char *script) {
    outcome said = attempt(script);
    assert_string_equal(said.err, "");
    assert_int_equal(said.status, 0);
    return said;
}

static void test_queries_of_a_sphere(void **state) {
    run("local ball = b.sphere { center = { 1, 0, 0 }, radius = 2 }\n"
        "near(sample(ball, { 1, 3, 4 }), 3) near(gradient(ball, { 1, 3, 4 })[3], 0.8)\n"
        "near(sample(b.position() * 2, { 1, 3, 4 })[2], 6) near(gradient(b.position() * 2, { 0, 0, "
        "0 })[2][2], 2)\n"
        "local known = range(ball, { { 4, 0, 0 }, { 6, 0, 0 } })\n"
        "near(known.low, 1, 1e-4) near(known.high, 3, 1e-4) near(known.lipschitz, 1)\n"
        "local box = bounds(ball) near(box[1][1], -1, 0.05) near(box[2][2], 2, 0.05)\n"
        "assert(bounds(b.plane {})[1][1] == -math.huge and bounds(ball + 5) == nil)\n"
        "local hit = raycast(ball, { 1, 9, 0 }, { 0, -3, 0 })\n"
        "near(hit.distance, 7, 1e-4) near(hit.position[2], 2, 1e-4) near(hit.normal[2], 1)\n"
        "assert(raycast(ball, { 1, 9, 0 }, { 0, 1, 0 }) == nil)\n"
        "near(statistics(ball).volume, 4 / 3 * math.pi * 8, 0.1)\n"
        "local ramp = statistics(b.position().x, { bounds = { { 0, 0, 0 }, { 6, 0, 0 } } })\n"
        "near(ramp.mean, 3, 1e-4) near(ramp.deviation, 3 ^ 0.5, 1e-4)");
}

static void test_points_as_a_table(void **state) {
    outcome said =
        run("local points = b.points { positions = { { 1, 0, 0 }, { 3, 0, 0 }, { 2, 5, 0 } } }"
            ":set_attribute('heat', b.position().x * 10)\n"
            "local rows = spreadsheet(points, { sort = 'heat', descending = true, rows = 2 })\n"
            "assert(#rows == 2 and rows[1].heat == 30 and rows[2].position[2] == 5)\n"
            "near(statistics(points).attributes.heat.mean, 20) near(bounds(points)[2][2], 5) "
            "print(rows)");
    assert_contains(said.out, "position.x  position.y  position.z  id  heat");
    assert_contains(said.out, "3 points");
}

static const char blended[] =
    "local b = require 'brine'\n"
    "local flat = b.plane {}\n"
    "local cache = b.vdb { path = 'splash.####.vdb', grid = 'surface' }\n"
    "local mask = b.box { size = { 2, 20, 20 }, label = 'the region' }:mask {}\n"
    "return b.blend { flat, cache, mask } | b.sphere { center = 50, radius = b.param('r', 1) }";

static void test_explain_marks_what_was_skipped(void **state) {
    write_file("g.lua", blended);
    outcome said = run(
        "open 'g.lua' local top = explain(nil, { 5, 0.25, 0 }) print(top)\n"
        "local blend, ball = top[1], top[2]\n"
        "assert(top.value == 0.25 and top.line == 5 and ball.skipped == 'no effect')\n"
        "assert(blend[1].name == 'flat (plane)' and blend[1].value == 0.25 and blend[1].line == "
        "2)\n"
        "assert(blend[2].skipped == 'masked out' and blend[2].line == 3 and not blend[2].value)\n"
        "local inside = explain(nil, { 0.5, 0.9, 0 })[1]\n"
        "assert(inside[1].skipped and inside[2].value == sample('cache', { 0.5, 0.9, 0 }))\n"
        "assert(blend[3].value == 0 and inside[3].value == 1)\n"
        "local moved = explain(b.sphere {}:transform { translate = { 2, 0, 0 } }, { 5, 0, 0 })\n"
        "assert(moved[1].position[1] == 3 and moved[1].value == 2)");
    assert_contains(said.out, "layer: cache (vdb)  skipped  g.lua:3  masked out");
}

static void test_profile_counts_samples_and_memory(void **state) {
    write_file("g.lua", blended);
    run("open 'g.lua' local costs = profile(nil, { bounds = { { -4, -1, -1 }, { 4, 1, 1 } }, count "
        "= 32000 })\n"
        "local by_name = {} for _, cost in ipairs(costs) do by_name[cost.name] = cost end\n"
        "local cache = by_name['cache (vdb)'] -- the mask covers a quarter of the box\n"
        "assert(costs.count == 32000 and cache.samples == 8000 and cache.seconds > 0) "
        "near(cache.skipped, 0.75)\n"
        "assert(cache.bytes > 4 * 4 * math.pi / 0.1 ^ 2 and by_name['flat (plane)'].bytes == 0)\n"
        "near(by_name.sphere.skipped, 1)");
}

static void test_tree_and_help_load_nothing(void **state) {
    outcome said =
        run("local cache = b.vdb { path = 'none.vdb', label = 'mine' }\n"
            "print(tree(cache:offset(2) | cache)) print(help 'ocean') print(help(slice))");
    assert_contains(said.out, "│  └─ surface: mine (vdb)  s.lua:1  path = \"none.vdb\"");
    assert_contains(said.out, "as above");
    assert_contains(said.out, "wind_speed: keyable number (m/s) = ");
    assert_contains(said.out, "slice(node [, options])");
}

static void test_time_params_and_reloading(void **state) {
    write_file("g.lua", blended);
    run("frame(25) near(sample(b.time(), { 0, 0, 0 }), 1) time(2) near(frame(), 49) frame(1)\n"
        "local function loads() return select(2, require 'brine.native'.cache_usage()) end\n"
        "open 'g.lua' near(sample(nil, { 50, 50, 50 }), -1) local before = loads()\n"
        "set('r', 3) near(sample(nil, { 50, 50, 50 }), -3)\n"
        "assert(not pcall(set, 'r', -1) and not pcall(set, 'q', 1) and set().r == 3)\n"
        "os.execute \"sed -i 's/center = 50/center = 51/' g.lua\" reload() near(sample(nil, { 51, "
        "51, 51 }), -3)\n"
        "assert(before > 0 and loads() == before)\n"
        "near(sample('cache', { 1.1, 0, 0 }), 0, 0.1) os.execute 'cp splash.0002.vdb "
        "splash.0001.vdb'\n"
        "reload() near(sample('cache', { 0.2, 1, 0 }), 0, 1e-3) assert(loads() > before)");
}

typedef struct picture {
    png_image header;
    unsigned char (*pixels)[3];
} picture;

static picture read_environment(const char *path) {
    picture read = {{.version = PNG_IMAGE_VERSION}};
    assert_true(png_image_begin_read_from_file(&read.header, path));
    read.header.format = PNG_FORMAT_RGB;
    read.pixels = malloc(3 * (size_t)read.header.width * read.header.height);
    assert_true(png_image_finish_read(&read.header, NULL, read.pixels, 0, NULL));
    return read;
}

/* The circle covers pi / 16 of the square. Only it is bluer than red, and only the rest is redder.
 */
static void assert_shows_a_circle(const char *path) {
    picture read = read_environment(path);
    double blue = 0, red = 0;
    for (size_t i = 0; i < (size_t)read.header.width * read.header.height; i++) {
        bool is_figure = i % read.header.width < read.header.width * 0.87; /* left of the legend */
        blue += is_figure && read.pixels[i][2] > read.pixels[i][0] + 20;
        red += is_figure && read.pixels[i][0] > read.pixels[i][2] + 20;
    }
    assert_near(blue / (blue + red), BRINE_PI / 16, 0.01);
    free(read.pixels);
}

static const char circle[] =
    "slice(b.sphere {}, { bounds = { { -2, -2, 0 }, { 2, 2, 0 } }, pixels = 640, file = arg[1] })";

static void test_a_slice_in_each_language(void **state) {
    run(circle);
    run_ok("brine run s.lua file.png && BRINE_GRAPHICS=sixel brine run s.lua >out.six && sixel2png "
           "-i out.six -o sixel.png");
    run_ok("BRINE_GRAPHICS=kitty brine run s.lua | tr '\\033' '\\n' | sed -n 's/^_G[^;]*;//p' | "
           "base64 -d >kitty.png");
    assert_shows_a_circle("file.png");
    assert_shows_a_circle("sixel.png");
    run_ok("cmp file.png kitty.png");
    assert_contains(run_ok("BRINE_GRAPHICS=blocks TERM=xterm brine run s.lua | sed -n 9p").out,
                    ";48;2;");
    outcome plain = run_ok("brine run s.lua");
    assert_null(strchr(plain.out, '\033'));
    assert_contains(plain.out, "0 marks the change of sign");
}

/* The middle of the picture's pixels that have about this colour, as a share of its width. */
static double place_of_color(const char *path, const int color[3]) {
    picture read = read_environment(path);
    double sum = 0, count = 0;
    for (size_t i = 0; i < (size_t)read.header.width * read.header.height; i++) {
        double across = (double)(i % read.header.width) / read.header.width;
        bool is_it = across < 0.87; /* left of the legend */
        for (int c = 0; c < 3; c++)
            is_it &= abs(read.pixels[i][c] - color[c]) < 12;
        sum += is_it * across;
        count += is_it;
    }
    free(read.pixels);
    return sum / count;
}

static void test_show_colours_points_and_outlines_a_collider(void **state) {
    run("local dots = b.scatter { b.box { size = { 4, 1, 1 } }, spacing = 0.1 "
        "}:set_attribute('heat', b.position().x + 2)\n"
        "show(dots, { color = 'heat', position = { 0, 0, 6 }, look_at = 0, file = 'heat.png' })\n"
        "for name, x in pairs { left = -0.6, right = 0.6 } do local rock = b.sphere { center = { "
        "x, 0, 0 }, radius = 0.2 }\n"
        "show(b.sphere {}, { overlay = x < 0 and rock or rock:to_mesh { voxel = 0.02 }, file = "
        "name .. '.png' }) end");
    const int hottest[] = {0xf6, 0xef, 0x7a}, pink[] = {0xff, 0x3f, 0xa4};
    assert_true(place_of_color("heat.png", hottest) > 0.7);
    assert_true(place_of_color("left.png", pink) < 0.35 &&
                place_of_color("right.png", pink) > 0.65);
    assert_contains(run("slice(b.sphere {}, { overlay = b.box { size = 0.8 } })").out, "XXXXXX");
    assert_contains(attempt("show(b.grid {}, { color = 'positon' })").err,
                    "did you mean 'position'?");
}

static void test_help_searches_by_word(void **state) {
    outcome said = run("print(help 'foam')");
    assert_contains(said.out, "In the name\n  foam_layer");
    assert_contains(said.out, "  whitewater ");
    assert_null(strstr(said.out, "  sphere "));
    assert_contains(run("print(help 'Surface  TENSION')").out, "  liquid ");
}

static void test_plots_hold_the_values(void **state) {
    run("plot(b.sphere {}, { from = { 0, 0, 0 }, to = { 0, 4, 0 }, count = 3, file = 'line.csv' "
        "})\n"
        "plot(b.time() * 24, { at = { 0, 0, 0 }, first = 1, last = 49, count = 3, file = "
        "'time.csv' })\n"
        "plot(b.position(), { file = 'plot.png' }) plot(1) show(b.sphere {}) show(b.grid {})\n"
        "show(b.sphere {}, { file = 'ball.png', pixels = 320 })");
    assert_string_equal(run_ok("cat line.csv time.csv").out,
                        "y,value\n0,-1\n2,1\n4,3\nframe,value\n1,0\n25,24\n49,48\n");
    picture ball = read_environment("ball.png");
    assert_int_equal(ball.header.width, 320);
    assert_int_equal(ball.header.height, 180);
    free(ball.pixels);
}

static void test_misuse_names_its_cause(void **state) {
    static const char *const cases[][2] = {
        {"sample(b.sphere {}, { 1, 2 })", "s.lua:1: sample: the point must be three numbers"},
        {"sample(b.sphere {}, { 0 / 0, 0, 0 })", "not within"},
        {"sample(b.grid {}, { 0, 0, 0 })", "this is geometry"},
        {"sample(nil, { 0, 0, 0 })", "must be a node"},
        {"slice(b.sphere {}, { axes = 'x' })", "unknown parameter 'axes' (did you mean 'axis'?)"},
        {"slice(b.sphere {}, { file = 'a.jpg' })", "must end in .png"},
        {"spreadsheet(b.grid {}, { sort = 'heat' })", "no attribute 'heat'"},
        {"raycast(b.sphere {}, { 0, 0, 0 }, { 0, 0, 0 })", "direction"},
        {"show(b.vdb { path = 'none.vdb' })", "none.vdb"},
        {"reload()", "no graph is open"},
        {"help 'ocaen'", "did you mean 'ocean'?"},
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(cases); i++) {
        outcome said = attempt(cases[i][0]);
        assert_int_equal(said.status, 1);
        assert_contains(said.err, cases[i][1]);
    }
}

static int make_caches(void **state) {
    return enter_scratch_folder(state) || bake_splash();
}

static void test_reloading_forgets_a_param_that_is_gone(void **state) {
    write_file("g.lua", "local b = require 'brine' return b.sphere { radius = b.param('r', 1) }");
    write_file("next.lua", "return require 'brine'.sphere { radius = 5 }");
    outcome said = attempt("open 'g.lua' set('r', 2) os.rename('next.lua', 'g.lua') reload()\n"
                           "near(sample(nil, { 0, 0, 0 }), -5)");
    assert_int_equal(said.status, 0);
    assert_contains(said.err, "'r' is gone");
}

static void test_a_chain_can_be_pasted_at_the_prompt(void **state) {
    write_file("typed",
               "local ball = b.sphere {}\n    :offset(1)\n    :offset(2)\n"
               "sample(ball, { 0, 0, 0 })\nball\n:offset(3):negate()\nsample(_, { 0, 0, 0 })\n");
    outcome said = run_ok("brine repl < typed");
    assert_contains(said.out, "-4\n");
    assert_contains(said.out, "\n7\n");
}

static void test_yaml_keeps_labelled_nodes_that_no_output_uses(void **state) {
    write_file("g.lua", "local b = require 'brine' local size = b.param('size', { 1, 2, 3 })\n"
                        "b.sphere { radius = size.z, label = 'spare' } return b.plane {}");
    run("open 'g.lua' save 'g.yaml' open('g.yaml', { size = 7 }) near(sample('spare', { 0, 0, 0 "
        "}), -7)");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_queries_of_a_sphere),
        cmocka_unit_test(test_points_as_a_table),
        cmocka_unit_test(test_explain_marks_what_was_skipped),
        cmocka_unit_test(test_profile_counts_samples_and_memory),
        cmocka_unit_test(test_tree_and_help_load_nothing),
        cmocka_unit_test(test_time_params_and_reloading),
        cmocka_unit_test(test_a_slice_in_each_language),
        cmocka_unit_test(test_show_colours_points_and_outlines_a_collider),
        cmocka_unit_test(test_help_searches_by_word),
        cmocka_unit_test(test_plots_hold_the_values),
        cmocka_unit_test(test_misuse_names_its_cause),
        cmocka_unit_test(test_reloading_forgets_a_param_that_is_gone),
        cmocka_unit_test(test_a_chain_can_be_pasted_at_the_prompt),
        cmocka_unit_test(test_yaml_keeps_labelled_nodes_that_no_output_uses),
    };
    return cmocka_run_group_tests(tests, make_caches, leave_scratch_folder);
}
