/* The shape of the source tree, read from its #include lines. */
#include "tests/support/check.h"

#include "engine/base/memory.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Includes point only down this list. A file belongs to the first folder that its path is in. */
static const char *const layers[] = {
    "tools/cli/",      "tools/view/",      "tools/repl/",     "tools/inspect/",
    "tools/render/",   "tools/denoise/",   "tools/shader/",   "lua/",
    "nodes/",          "engine/host/",     "engine/sim/",     "engine/store/",
    "engine/nodekit/", "engine/bake/",     "engine/eval/",    "engine/graph/",
    "engine/device/",  "engine/io/asset/", "engine/io/mesh/", "engine/io/",
    "engine/bridge/",  "engine/linear/",   "engine/sparse/",  "engine/spatial/",
    "engine/grid/",    "engine/geometry/", "engine/base/",    "engine/include/",
};

typedef struct include {
    char file[128], header[128]; /* from the root of the source */
} include;

static BRINE_ARRAY(include) includes;

static bool starts(const char *path, const char *start) {
    return strncmp(path, start, strlen(start)) == 0;
}

/* Only the public headers are included by their bare names. */
static int read_file(const char *path, const struct stat *status, int type) {
    const char *extension = strrchr(path, '.');
    if (type != FTW_F || strstr(path, "/node_modules/") || !extension ||
        !strstr(".c .cc .h .hh ", text("%s ", extension)))
        return 0;
    FILE *stream = fopen(path, "r");
    assert_non_null(stream);
    for (char line[256], name[100]; fgets(line, sizeof line, stream);) {
        if (sscanf(line, " # include \"%99[^\"]", name) != 1)
            continue;
        include found;
        snprintf(found.file, sizeof found.file, "%s", path);
        snprintf(found.header, sizeof found.header, "%s%s",
                 strchr(name, '/') ? "" : "engine/include/", name);
        assert_true(BRINE_PUSH(includes, found));
    }
    return fclose(stream);
}

static int read_tree(void **state) {
    const char *source = getenv("BRINE_SOURCE");
    return !source || chdir(source) || ftw("engine", read_file, 8) || ftw("nodes", read_file, 8) ||
           ftw("lua", read_file, 8) || ftw("tools", read_file, 8) || includes.count == 0;
}

static int release_tree(void **state) {
    free(includes.items);
    return 0;
}

static void assert_none(bool (*breaks_rule)(const include *), const char *complaint) {
    size_t broken = 0;
    for (const include *line = includes.items; line < includes.items + includes.count; line++) {
        if (breaks_rule(line)) {
            print_error("%s includes %s, %s\n", line->file, line->header, complaint);
            broken++;
        }
    }
    assert_int_equal(broken, 0);
}

static size_t layer_of(const char *path) {
    size_t layer = 0;
    while (layer < BRINE_COUNT_OF(layers) && !starts(path, layers[layer]))
        layer++;
    if (layer == BRINE_COUNT_OF(layers))
        fail_msg("%s is in no layer", path);
    return layer;
}

/* A header that is named from its own folder, or through "..", could hide its layer. */
static bool is_misnamed(const include *line) {
    return access(line->header, F_OK) != 0 || strstr(line->header, "..");
}

static bool points_up(const include *line) {
    return layer_of(line->header) < layer_of(line->file);
}

/* The files at the top of nodes/ list the families, so they may include any. */
static bool enters_a_family(const include *line) {
    const size_t top = strlen("nodes/");
    const char *slash = starts(line->header, "nodes/") ? strchr(line->header + top, '/') : NULL;
    if (!slash || (starts(line->file, "nodes/") && !strchr(line->file + top, '/')))
        return false;
    return strncmp(line->file, line->header, (size_t)(slash + 1 - line->header)) != 0;
}

static void test_headers_are_named_from_the_root(void **state) {
    assert_none(is_misnamed, "which is not a plain path from the root");
}

static void test_includes_point_down(void **state) {
    assert_none(points_up, "which is in a higher layer");
}

static void test_only_a_family_includes_its_headers(void **state) {
    assert_none(enters_a_family, "which is private to its family");
}

/* Whether one of the first `count` includes leads to this one's file, and another from its header.
 */
static bool is_on_a_path(const include *line, size_t count) {
    bool has_way_in = false, has_way_out = false;
    for (size_t i = 0; i < count; i++) {
        has_way_in |= strcmp(includes.items[i].header, line->file) == 0;
        has_way_out |= strcmp(includes.items[i].file, line->header) == 0;
    }
    return has_way_in && has_way_out;
}

/* The loose ends are set aside again and again, until only circles are left. */
static void test_no_includes_form_a_circle(void **state) {
    size_t left = includes.count;
    for (size_t before = 0; left != before;) {
        before = left;
        for (size_t i = left; i-- > 0;) {
            include line = includes.items[i];
            if (!is_on_a_path(&line, left)) {
                includes.items[i] = includes.items[--left];
                includes.items[left] = line;
            }
        }
    }
    for (size_t i = 0; i < left; i++)
        print_error("%s includes %s\n", includes.items[i].file, includes.items[i].header);
    assert_int_equal(left, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_headers_are_named_from_the_root),
        cmocka_unit_test(test_includes_point_down),
        cmocka_unit_test(test_only_a_family_includes_its_headers),
        cmocka_unit_test(test_no_includes_form_a_circle),
    };
    return cmocka_run_group_tests(tests, read_tree, release_tree);
}
