#include "tests/support/survey.h"

double survey_x[SURVEY_COUNT], survey_z[SURVEY_COUNT];

void survey_scatter(double reach) {
    for (int i = 0; i < SURVEY_COUNT; i++) {
        survey_x[i] = reach * next_random();
        survey_z[i] = reach * next_random();
    }
}

void survey_read(field *field, const double shift[3], float *values) {
    static double moved[3][SURVEY_COUNT];
    for (int i = 0; i < SURVEY_COUNT; i++) {
        moved[0][i] = survey_x[i] + shift[0];
        moved[1][i] = shift[1];
        moved[2][i] = survey_z[i] + shift[2];
    }
    assert_true(brine_sample(field->sampler,
                             &(brine_batch){SURVEY_COUNT, moved[0], moved[1], moved[2]},
                             &(brine_result){values}, NULL));
}

void survey(const char *script, double time, float *values) {
    field field = field_open(script, &(field_options){.time = time});
    survey_read(&field, (const double[]){0, 0, 0}, values);
    field_close(&field);
}

double mean_product(const float *a, const float *b) {
    double sum = 0;
    for (int i = 0; i < SURVEY_COUNT; i++)
        sum += (double)a[i] * (b ? b[i] : 1);
    return sum / SURVEY_COUNT;
}

double significant_height(const char *ocean) {
    static float heights[SURVEY_COUNT];
    survey_scatter(2e4);
    survey(text("(%s).height", ocean), 0, heights);
    return 4 * sqrt(mean_product(heights, heights));
}

/* Sideways displacement times upward speed gives each wave's direction, weighted by its variance
 * and its frequency. */
double travel_direction(const char *ocean, double *agreement) {
    static float before[3 * SURVEY_COUNT], after[3 * SURVEY_COUNT];
    survey_scatter(2e4);
    survey(text("(%s).displacement", ocean), -0.01, before);
    survey(text("(%s).displacement", ocean), 0.01, after);
    double along[2] = {0}, rise = 0, sway = 0;
    for (size_t i = 0; i < (size_t)3 * SURVEY_COUNT; i += 3) {
        double speed = after[i + 1] - before[i + 1];
        rise += speed * speed;
        for (size_t axis = 0; axis < 2; axis++) {
            double moved = (after[i + 2 * axis] + before[i + 2 * axis]) / 2;
            along[axis] -= moved * speed;
            sway += moved * moved;
        }
    }
    if (agreement)
        *agreement = hypot(along[0], along[1]) / sqrt(rise * sway);
    return atan2(along[1], along[0]) * 180 / BRINE_PI;
}
