#include "tests/support/queries.h"

#include <pthread.h>

const char mixed_graph[] =
    "local drops = b.scatter { b.sphere { center = { 0, 2, 0 }, radius = 0.4 }, spacing = 0.2 }"
    ":set_attribute('velocity', { 1, 0, 0 })\n"
    "local sea = b.ocean { wind_speed = 4, min_wavelength = 2 }\n"
    "local splash = b.vdb { path = 'splash.####.vdb', grid = 'surface', velocity = 'velocity' }\n"
    "return { surface = b.blend { sea, splash, b.box { size = 5 }:mask { feather = 1 } } | "
    "drops:blobbies {},"
    " fog = drops:fog {}, drops = drops }";

const field_options mixed_options = {{"surface", "surface.velocity", "fog"},
                                     .shutter = {0, 0.02},
                                     .gradient = true,
                                     .true_distance = true,
                                     .threads = 1};

enum {
    COUNT = 300,
    THREADS = 16
};

double query_everything(brine_sampler *sampler) {
    double x[COUNT], y[COUNT], distances[COUNT], sum = 0;
    float values[COUNT], slopes[COUNT][3], velocities[COUNT][3], fog[COUNT], one = 0;
    brine_ray rays[COUNT];
    for (int i = 0; i < COUNT; i++) {
        x[i] = 3 * sin(i);
        y[i] = 1 + sin(7 * i);
        rays[i] = (brine_ray){{0, 4, 0}, {x[i], y[i] - 4, x[i]}, 30, 0, 0.002F};
    }
    brine_region region = {{{-1, -1, -1}, {1, 1, 1}}};
    brine_range range;
    brine_box bounds, motion;
    brine_ray_span spans[8];
    size_t span_count = 0;
    brine_strided_batch strided = {1, BRINE_DOUBLE, x, .values = &one};
    if (!brine_sample(sampler, &(brine_batch){COUNT, x, y, x},
                      (brine_result[]){{values, *slopes}, {*velocities}, {fog}}, NULL) ||
        !brine_sample_strided(sampler, 0, &strided, NULL) ||
        !brine_range_over(sampler, 0, &region, &range, NULL) ||
        !brine_motion_over(sampler, 1, &region, &motion, NULL) ||
        !brine_bounds(sampler, 2, 0, &bounds, NULL) ||
        !brine_raycast(sampler, 0, rays, COUNT, distances, NULL) ||
        !brine_ray_spans(sampler, 2, rays, 1, spans, 8, &span_count, NULL))
        return NAN;
    for (int i = 0; i < COUNT; i++)
        sum += values[i] + slopes[i][0] + velocities[i][1] + fog[i] + fmin(distances[i], 30);
    return sum + one + range.value[0].low + fmin(motion.high[0], 1) + fmax(bounds.low[1], -9) +
           (double)span_count;
}

typedef struct worker {
    pthread_t thread;
    const brine_snapshot *snapshot;
    double answer;
} worker;

static void *work(void *user) {
    worker *self = user;
    brine_sampler *sampler = brine_sampler_create(self->snapshot, NULL);
    self->answer = sampler ? query_everything(sampler) : NAN;
    brine_sampler_destroy(sampler);
    return NULL;
}

void test_sixteen_threads_share_a_snapshot(void **state) {
    field field = field_open(mixed_graph, &mixed_options);
    worker workers[THREADS];
    for (int i = 0; i < THREADS; i++) {
        workers[i].snapshot = field.snapshot;
        assert_int_equal(pthread_create(&workers[i].thread, NULL, work, &workers[i]), 0);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i].thread, NULL);
    double alone = query_everything(field.sampler);
    for (int i = 0; i < THREADS; i++)
        assert_near(workers[i].answer, alone, 0);
    field_close(&field);
}
