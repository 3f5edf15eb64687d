/* Reading a field at many places at once, for statistics. */
#pragma once

#include "tests/support/check.h"

enum {
    SURVEY_COUNT = 40000
};

/* The places that the functions below read. */
extern double survey_x[SURVEY_COUNT], survey_z[SURVEY_COUNT];

/* At random, within `reach` of the origin along x and z. */
void survey_scatter(double reach);
/* At each place plus `shift`. A vec3 field gives three values for each. */
void survey_read(field *field, const double shift[3], float *values);
/* Opens, reads at y = 0 and closes. */
void survey(const char *script, double time, float *values);

/* Over all the places. `b` may be NULL, for the mean of `a`. */
double mean_product(const float *a, const float *b);
double significant_height(const char *ocean);
/* Where the waves travel to on average, in degrees, and how well they agree on it, from 0 to 1. The
 * water under a crest goes the way that its wave does. */
double travel_direction(const char *ocean, double *agreement);
