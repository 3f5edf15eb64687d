/* Sampling a solver's inputs at scattered places, and finding a surface from there. */
#pragma once

#include "engine/solve/probe.h"

/* Each array may be read and written up to a whole vector. */
typedef struct brine_spots {
    size_t count;
    double at[3][BRINE_CELLS];
    float width[BRINE_CELLS]; /* of the filter, in metres */
} brine_spots;

typedef float brine_triples[3][BRINE_CELLS];

/* The probe's tile and width are not used by these. */

bool brine_probe_floats(const brine_probe *probe, size_t input, const brine_spots *spots,
                        float *values);
bool brine_probe_vectors(const brine_probe *probe, size_t input, const brine_spots *spots,
                         brine_triples values);

typedef struct brine_contact {
    float distance[BRINE_CELLS]; /* m, to first order; negative inside */
    brine_triples normal;        /* 0 where the field is level */
} brine_contact;

/* Of a surface that has its gradient. */
bool brine_probe_contact(const brine_probe *probe, size_t input, const brine_spots *spots,
                         brine_contact *contact);

/* Moves the spots onto such a surface by Newton's steps, until one is shorter than their
 * `tolerance`. The distance is how far away they were, or NaN if they did not arrive. */
bool brine_probe_landing(const brine_probe *probe, size_t input, brine_spots *spots,
                         const float *tolerance, brine_contact *contact);
