#include "tests/support/gpu.h"

#include "engine/eval/snapshot.h"

/* As shares of 1 + |value| + |gradient|. A finite difference in space or in time multiplies the
 * rounding by a hundred or more. */
#define VALUE_TOLERANCE 2e-5
#define GRADIENT_TOLERANCE 2e-4
#define DIFFERENCED 100

enum {
    COUNT = 1001,
    MOST_STRAYS = 5 /* rounding may put a sample on the other side of a step or a crease */
};

brine_context *context_on(brine_device device) {
    brine_context_options options = brine_context_defaults();
    options.device = device;
    options.simulate = true;
    brine_error error;
    brine_context *context = brine_context_create(&options, &error);
    if (!context)
        fail_msg("%s", error.message);
    return context;
}

typedef struct readings {
    float values[3 * COUNT], gradients[9 * COUNT];
} readings;

static readings *read_all(const brine_snapshot *snapshot, const brine_batch *batch,
                          const char *what) {
    const brine_program *program = snapshot->program;
    readings *all = calloc(program->request_count, sizeof *all);
    brine_result *results = calloc(program->request_count, sizeof *results);
    for (size_t i = 0; i < program->request_count; i++)
        results[i] =
            (brine_result){all[i].values, program->requests[i].gradient ? all[i].gradients : NULL};
    brine_error error;
    if (!brine_snapshot_sample(snapshot, batch, results, &error))
        fail_msg("%s: %s", what, error.message);
    free(results);
    return all;
}

static bool has_differences(const brine_tape_plan *plan) {
    bool found = false;
    for (const brine_step *step = plan->steps.items; step < plan->steps.items + plan->steps.count;
         step++)
        found |= step->kind == BRINE_STEP_DIFFERENCE ||
                 (step->time_shift != 0 && fabs(step->time_shift) < 6e-3);
    return found;
}

static void compare(const readings *cpu, const readings *gpu, size_t components, double looseness,
                    const char *what) {
    size_t strays = 0;
    double worst = 0;
    for (size_t sample = 0; sample < COUNT; sample++) {
        double excess = 0;
        for (size_t i = sample * components; i < (sample + 1) * components; i++) {
            const float *slope = cpu->gradients + 3 * i;
            double scale = looseness * (1 + fabsf(cpu->values[i]) +
                                        hypotf(hypotf(slope[0], slope[1]), slope[2]));
            double miss = fabsf(gpu->values[i] - cpu->values[i]) / VALUE_TOLERANCE;
            for (size_t axis = 0; axis < 3; axis++)
                miss = brine_max(miss, fabsf(gpu->gradients[3 * i + axis] - slope[axis]) /
                                           GRADIENT_TOLERANCE);
            excess = isfinite(miss + gpu->values[i]) ? brine_max(excess, miss / scale) : INFINITY;
        }
        strays += excess > 1;
        worst = brine_max(worst, excess);
    }
    if (strays > MOST_STRAYS || isinf(worst))
        fail_msg("%s: %zu samples are off, by up to %g tolerances", what, strays, worst);
}

void assert_devices_agree(const brine_snapshot *cpu, const brine_snapshot *gpu,
                          const brine_box *box, double widest, const char *what) {
    static double p[3][COUNT];
    static float widths[COUNT], offsets[COUNT];
    brine_interval shutter = cpu->options.shutter;
    for (size_t i = 0; i < COUNT; i++) {
        for (int axis = 0; axis < 3; axis++)
            p[axis][i] = box->low[axis] + fabs(next_random()) * (box->high[axis] - box->low[axis]);
        widths[i] = (float)(i % 3 ? widest * fabs(next_random()) : 0);
        offsets[i] = (float)(shutter.low + fabs(next_random()) * (shutter.high - shutter.low));
    }
    brine_batch batch = {COUNT, p[0], p[1], p[2], widths, offsets};
    uint64_t before = brine_context_device(gpu->context).samples;
    readings *expected = read_all(cpu, &batch, what), *actual = read_all(gpu, &batch, what);
    assert_int_equal(brine_context_device(gpu->context).samples - before, COUNT);
    for (size_t i = 0; i < cpu->program->request_count; i++)
        compare(&expected[i], &actual[i], (size_t)brine_components(cpu->program->nodes[i]),
                has_differences(&cpu->plan) ? DIFFERENCED : 1, what);
    free(expected);
    free(actual);
}

void assert_script_agrees(brine_context *gpu, const char *script, field_options options,
                          const double center[3]) {
    char *kept = strdup(script);
    field cpu = field_open(kept, &options);
    options.context = gpu;
    field other = field_open(kept, &options);
    brine_box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = (center ? center[axis] : 0) - 3;
        box.high[axis] = box.low[axis] + 6;
    }
    assert_devices_agree(cpu.snapshot, other.snapshot, &box, 0.5, kept);
    field_close(&other);
    field_close(&cpu);
    free(kept);
}
