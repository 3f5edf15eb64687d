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

/* The probe's width is not used by these, nor its tile unless they say so. */

bool brine_probe_floats(const brine_probe *probe, size_t input, const brine_spots *spots,
                        float *values);
bool brine_probe_vectors(const brine_probe *probe, size_t input, const brine_spots *spots,
                         brine_triples values);

/* Of a float input, around all the spots. */
brine_interval brine_probe_range(const brine_probe *probe, size_t input, const brine_spots *spots);

/* At the tile's particles from `first` on: as many as fit, before `end`. */
void brine_spots_of_particles(const brine_probe *probe, size_t first, size_t end,
                              brine_spots *spots);
/* Moves those particles to the spots. One that has gone too far to be held gets 0 in the column
 * `marked`. */
void brine_spots_to_particles(const brine_probe *probe, size_t first, const brine_spots *spots,
                              size_t marked);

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
