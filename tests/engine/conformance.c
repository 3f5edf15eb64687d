/* One examination for every field node, through its descriptor's example, and for random graphs. */
#include "tests/support/check.h"

#include "engine/eval/sampler.h"
#include "engine/eval/workers.h"

#include <stdio.h>
#include <string.h>

enum {
    COUNT = 4099,
    BOX_SAMPLES = 260,
    CHUNK = 500
};

typedef struct cloud {
    size_t count;
    double p[3][COUNT];
    float width[COUNT], offset[COUNT];
} cloud;

typedef struct readings {
    float values[3 * COUNT], gradients[9 * COUNT];
} readings;

typedef struct examination {
    const char *script;
    field_options options;
    field field;
    size_t components;
    cloud cloud;
    readings expected, actual;
} examination;

static examination exam;

#define demand(condition, ...)                                                                     \
    do {                                                                                           \
        if (!(condition))                                                                          \
            fail_msg("%s: %s", exam.script, text(__VA_ARGS__));                                    \
    } while (false)

static double length_of(const float a[3]) {
    return hypotf(hypotf(a[0], a[1]), a[2]);
}

static void scatter(cloud *cloud, size_t count, const brine_region *region) {
    brine_interval shutter = exam.options.shutter;
    cloud->count = count;
    for (size_t i = 0; i < count; i++) {
        for (int axis = 0; axis < 3; axis++) {
            double share = i < 8 ? (double)(i >> axis & 1) : fabs(next_random());
            cloud->p[axis][i] =
                (1 - share) * region->box.low[axis] + share * region->box.high[axis];
        }
        double share = i % 3 ? fabs(next_random()) : 0;
        cloud->width[i] =
            (float)(region->width.low + share * (region->width.high - region->width.low));
        cloud->offset[i] =
            (float)(shutter.low + fabs(next_random()) * (shutter.high - shutter.low));
    }
}

static bool read_part(brine_sampler *sampler, const cloud *cloud, size_t first, size_t count,
                      readings *into, bool gradient) {
    brine_batch batch = {count,
                         cloud->p[0] + first,
                         cloud->p[1] + first,
                         cloud->p[2] + first,
                         cloud->width + first,
                         cloud->offset + first};
    first *= exam.components;
    return brine_sample(
        sampler, &batch,
        &(brine_result){into->values + first, gradient ? into->gradients + 3 * first : NULL}, NULL);
}

static void read_all(field *field, const cloud *cloud, readings *into) {
    assert_true(read_part(field->sampler, cloud, 0, cloud->count, into, true));
}

static void demand_same_bits(const readings *a, const readings *b, size_t count, const char *what) {
    size_t bytes = count * exam.components * sizeof(float);
    demand(memcmp((const char *)a->values, (const char *)b->values, bytes) == 0,
           "%s changes values", what);
    demand(memcmp((const char *)a->gradients, (const char *)b->gradients, 3 * bytes) == 0,
           "%s changes gradients", what);
}

static void check_finite(void) {
    for (size_t i = 0; i < exam.components * 3 * COUNT; i++)
        demand(isfinite(exam.expected.values[i / 3]) && isfinite(exam.expected.gradients[i]),
               "sample %zu is not finite", i / 3);
}

static void check_grouping(void) {
    for (size_t first = 0, count = 1; first < COUNT; first += count) {
        count = first < 300
                    ? 1
                    : (size_t)brine_min(1 + (double)(first * 7 % 61), (double)(COUNT - first));
        assert_true(read_part(exam.field.sampler, &exam.cloud, first, count, &exam.actual, true));
    }
    demand_same_bits(&exam.expected, &exam.actual, COUNT, "grouping");
    field_options options = exam.options;
    options.gradient = false;
    field plain = field_open(exam.script, &options);
    assert_true(read_part(plain.sampler, &exam.cloud, 0, COUNT, &exam.actual, false));
    for (size_t i = 0; i < 300; i++)
        assert_true(read_part(plain.sampler, &exam.cloud, i, 1, &exam.actual, false));
    demand_same_bits(&exam.expected, &exam.actual, COUNT, "asking for gradients");
    field_close(&plain);
}

static bool read_chunk(void *user, size_t chunk, brine_sampler *sampler, brine_error *error) {
    size_t first = chunk * CHUNK;
    return read_part(sampler, &exam.cloud, first, COUNT - first < CHUNK ? COUNT - first : CHUNK,
                     &exam.actual, true);
}

static void check_threads(void) {
    field_options options = exam.options;
    options.threads = 3;
    field field = field_open(exam.script, &options);
    brine_workers workers;
    memset(&exam.actual, 0, sizeof exam.actual);
    assert_true(brine_workers_start(&workers, field.snapshot, NULL) &&
                brine_workers_run(&workers, COUNT / CHUNK + 1, read_chunk, NULL, NULL));
    demand_same_bits(&exam.expected, &exam.actual, COUNT, "the number of threads");
    brine_workers_release(&workers);
    field_close(&field);
}

#ifndef BRINE_ONLY_ISA
/* Rounding may put a sample on the other side of a step, so two may differ. */
static void check_instruction_set(const char *name) {
    field_options options = exam.options;
    options.instruction_set = name;
    field field = field_open(exam.script, &options);
    read_all(&field, &exam.cloud, &exam.actual);
    field_close(&field);
    size_t differing = 0;
    for (size_t i = 0; i < COUNT * exam.components; i++) {
        const float *slope = exam.expected.gradients + 3 * i;
        double scale = 1 + fabsf(exam.expected.values[i]) + fabsf(slope[0]) + fabsf(slope[1]) +
                       fabsf(slope[2]);
        double rounding =
            strstr(exam.script, "velocity") ? 2e-4 : 1e-5; /* a warp's rate is a difference */
        differing += !(fabsf(exam.actual.values[i] - exam.expected.values[i]) <= rounding * scale);
    }
    demand(differing <= 2 * exam.components, "%zu samples differ under %s", differing, name);
}
#endif

/* Five samples along an axis give a slope, and tell whether the field is smooth there. */
static bool difference_at(const double p[3], int axis, size_t component, float width, double *slope,
                          double *analytic) {
    const double step = 2e-3;
    static cloud line = {5};
    for (int i = 0; i < 5; i++) {
        for (int c = 0; c < 3; c++)
            line.p[c][i] = p[c] + (c == axis ? (i - 2) * step : 0);
        line.width[i] = width;
        line.offset[i] = (float)exam.options.shutter.high / 3;
    }
    read_all(&exam.field, &line, &exam.actual);
    double rises[4], least = INFINITY, most = -INFINITY;
    for (size_t i = 0; i < 4; i++) {
        rises[i] = (exam.actual.values[(i + 1) * exam.components + component] -
                    exam.actual.values[i * exam.components + component]) /
                   step;
        least = brine_min(least, rises[i]);
        most = brine_max(most, rises[i]);
    }
    *slope = (rises[1] + rises[2]) / 2;
    *analytic = exam.actual.gradients[3 * (2 * exam.components + component) + (size_t)axis];
    return most - least < 0.02 * (1 + fabs(*slope));
}

static void check_gradients(bool with_width) {
    enum {
        TRIES = 450
    };
    size_t smooth = 0;
    for (size_t i = 0; i < TRIES; i++) {
        double p[] = {3 * next_random(), 3 * next_random() * fabs(next_random()),
                      3 * next_random()},
               slope = 0, analytic = 0;
        if (!difference_at(p, (int)(i % 3), i / 3 % exam.components,
                           with_width && i % 2 ? 0.17F : 0, &slope, &analytic))
            continue;
        smooth++;
        demand(fabs(analytic - slope) < 0.02 * (1 + fabs(slope)),
               "at (%g, %g, %g) the slope along %zu is %g, not %g", p[0], p[1], p[2], i % 3, slope,
               analytic);
    }
    demand(smooth > TRIES / 3, "only %zu samples are smooth", smooth);
}

static void check_region(const brine_region *region) {
    static cloud inside;
    static readings pruned, whole;
    brine_range range;
    scatter(&inside, BOX_SAMPLES, region);
    assert_true(brine_range_over(exam.field.sampler, 0, region, &range, NULL));
    read_all(&exam.field, &inside, &pruned);
    exam.field.sampler->prunes = false;
    read_all(&exam.field, &inside, &whole);
    exam.field.sampler->prunes = true;
    demand_same_bits(&whole, &pruned, BOX_SAMPLES, "pruning");
    demand(range.feature_size > 0, "the feature size is %g", range.feature_size);
    for (size_t i = 0; i < BOX_SAMPLES * exam.components; i++) {
        brine_interval bound = range.value[i % exam.components];
        const float *g = whole.gradients + 3 * i;
        double slope = length_of(g);
        demand(whole.values[i] >= bound.low && whole.values[i] <= bound.high,
               "%.9g is outside [%.9g, %.9g]", whole.values[i], bound.low, bound.high);
        demand(slope <= range.lipschitz * 1.001 + 1e-3, "the slope %g is above %g", slope,
               range.lipschitz);
    }
}

static void check_ranges(void) {
    for (int i = 0; i < 60; i++) {
        float width = i % 3 ? 0 : (float)pow(10, next_random() - 1);
        brine_region region = {.width = {i % 2 ? width : 0, 1.5F * width}};
        double size = pow(10, 2 * next_random() - 1);
        for (int axis = 0; axis < 3; axis++) {
            region.box.low[axis] = (i % 10 ? 2.5 : 40) * next_random() - size / 2;
            region.box.high[axis] = region.box.low[axis] + size * fabs(next_random());
        }
        check_region(&region);
    }
}

/* A warp scales the width from place to place, and gradients hold it fixed. */
static void examine(const char *script, field_options options, bool may_warp) {
    static char kept[4096];
    snprintf(kept, sizeof kept, "%s", script);
    options.gradient = true;
    options.threads = 1;
    exam.script = kept;
    exam.options = options;
    exam.field = field_open(kept, &options);
    exam.components = brine_program_kind(exam.field.program, 0) == BRINE_VEC3 ? 3 : 1;
    scatter(&exam.cloud, COUNT, &(brine_region){{{-3, -3, -3}, {3, 3, 3}}, {0, 0.5}});
    for (int axis = 0; axis < 3; axis++)
        exam.cloud.p[axis][8] = 0;
    read_all(&exam.field, &exam.cloud, &exam.expected);
    check_finite();
    check_grouping();
    check_threads();
#ifndef BRINE_ONLY_ISA
    check_instruction_set("baseline");
    if (exam.field.context->isa > BRINE_AVX2)
        check_instruction_set("avx2");
#endif
    check_gradients(!may_warp);
    check_ranges();
    field_close(&exam.field);
}

static bool has_type(const brine_nodes *nodes, const brine_node_type *type) {
    for (size_t i = 0; i < nodes->all.count; i++)
        if (strcmp(nodes->all.items[i]->type->name, type->name) == 0)
            return true;
    return false;
}

static const field_options still = {.time = 0.01}, blurred = {.time = 0.01,
                                                              .shutter = {-0.01, 0.02},
                                                              .true_distance = true};

static void test_node(void **state) {
    const brine_node_type *type = *state;
    field field = field_open(type->example, &still);
    assert_true(has_type(&field.graph->nodes, type) ||
                has_type(&field.program->builder.nodes, type));
    bool is_surface = brine_program_role(field.program, 0) == BRINE_SURFACE;
    field_close(&field);
    examine(type->example, still, false);
    examine(type->example, blurred, false);
    if (is_surface)
        examine(text("(%s).velocity", type->example), blurred, false);
    if (type->flags & BRINE_INTERNAL) /* its outputs are those of the node that expands into it */
        return;
    for (const brine_output *output = type->outputs; output && output->name; output++)
        if (output->kind != BRINE_GEOMETRY)
            examine(text("(%s).%s", type->example, output->name), still, false);
}

static void test_vdb_variants(void **state) {
    examine("b.vdb { path = 'splash.0001.vdb', grid = 'surface', interpolation = 'cubic' }", still,
            false);
    examine("b.vdb { path = 'splash.0001.vdb', grid = 'surface', interpolation = 'cubic' }",
            blurred, false);
    examine("b.vdb { path = 'splash.0001.vdb', grid = 'surface', interpolation = 'nearest' }",
            still, false);
    examine("b.vdb { path = 'splash.0001.vdb', grid = 'velocity', up = 'z', unit = 2 }", still,
            false);
}

static void test_ocean_layers(void **state) {
    static const char *const outputs[] = {"surface", "displacement", "velocity", "whitecaps"};
    const char *script =
        "b.ocean { wind_speed = 6, depth = 9, min_wavelength = 1, current = { 0.5, 0, 0.2 }, "
        "whitecap_threshold = 0.1, layers = { b.gerstner_wave { height = 0.3, wavelength = 7, "
        "crest_length = 9, group_length = 20 }, b.stokes_wave { height = 0.6, period = 3, "
        "direction "
        "= 50, mask = b.sphere { radius = 5 }:mask { feather = 4 } }, b.wave_spectrum { "
        "wave_height "
        "= 0.5, period = 8 } } }.%s";
    for (size_t i = 0; i < BRINE_COUNT_OF(outputs); i++)
        examine(text(script, outputs[i]), i % 2 ? still : blurred, false);
    examine(text(script, "acceleration"), still, false);
}

static void test_many_shapes(void **state) {
    const char *script =
        "local t = { smooth = %g } for i = 1, 200 do t[i] = b.sphere { radius = 0.3, center = { 6 "
        "* math.random() - 3, 6 * math.random() - 3, 6 * math.random() - 3 } "
        "}:with_channel('foam', i / 200) end return b.union(t)%s";
    examine(text(script, 0.0, ""), still, false);
    examine(text(script, 0.2, ""), still, false);
    examine(text(script, 0.2, ":channel 'foam'"), still, false);
}

static void test_random_graphs(void **state) {
    for (int seed = 1; seed <= 40; seed++)
        examine(text("require 'random_graph' (%d)%s", seed, seed % 4 ? "" : ".velocity"),
                seed % 3 ? still : blurred, true);
}

static void test_gradients_are_finite_where_they_are_undefined(void **state) {
    static const char *const scripts[] = {
        "b.sphere {}",
        "b.box {}",
        "b.cylinder {}",
        "b.torus {}",
        "b.capsule { to = 0 }",
        "b.torus { center = { 1, 0, 0 } }",
        "b.sphere { center = 1 } | b.sphere { center = -1 }",
        "b.union { b.sphere { center = 1 }, b.sphere { center = -1 }, smooth = 1 }",
        "b.length(b.position())",
        "b.sqrt(b.position().x)",
        "1 / b.position().x",
        "b.position().x ^ 0.5",
    };
    for (size_t i = 0; i < BRINE_COUNT_OF(scripts); i++) {
        reading at = read_once(scripts[i], &(field_options){.gradient = true}, 0, 0, 0);
        double length = length_of(at.gradient[0]);
        assert_true(isfinite(at.value[0]));
        assert_near(length, i < 7, 1e-6);
    }
}

static int make_caches(void **state) {
    return enter_scratch_folder(state) || bake_splash() ||
           run_command("brine render splash.lua -o paint.png --size 37x20 --samples 1").status;
}

/* An argument picks tests by name, as for a plugin's node. */
int main(int argument_count, char **arguments) {
    static struct CMUnitTest tests[256] = {
        cmocka_unit_test(test_vdb_variants), cmocka_unit_test(test_many_shapes),
        cmocka_unit_test(test_ocean_layers), cmocka_unit_test(test_random_graphs),
        cmocka_unit_test(test_gradients_are_finite_where_they_are_undefined)};
    size_t count = add_a_test_for_each_field_node(tests, test_node);
    if (argument_count > 1)
        cmocka_set_test_filter(arguments[1]);
    return _cmocka_run_group_tests("conformance", tests, count, make_caches, leave_scratch_folder);
}
