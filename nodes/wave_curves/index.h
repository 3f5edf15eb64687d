/* Wave curves, cut into segments and sorted into the cubes of a lattice. A cube lists every segment
 * within reach of any point in it, curve by curve. */
#pragma once

#include "brine_base.h"
#include "engine/geometry/geometry.h"

enum {
    BRINE_WAVEVECTOR,
    BRINE_PHASE,
    BRINE_AMPLITUDE,
    BRINE_RADIUS,
    BRINE_WAVE_ATTRIBUTES
};

/* Fails unless the curves have them all, with values in range. */
bool brine_find_wave_attributes(const brine_geometry *curves, const brine_attribute **attributes,
                                brine_error *error);

/* The wave at a point. */
typedef struct brine_wave {
    float wavevector[3], wavenumber, phase, amplitude, radius, frequency;
} brine_wave;

typedef struct brine_wave_span {
    brine_wave start,
        change; /* the change to its far end, with the phase by the shorter way round */
} brine_wave_span;

typedef struct brine_segment {
    float start[3]; /* from the cube's low corner */
    float along[3];
    float inverse_square; /* of its length, or 0 if it has none */
    uint32_t span;
} brine_segment;

/* One curve's segments in one cube. */
typedef struct brine_strand {
    uint32_t first_segment, segment_count;
    float reach;            /* the curve's largest radius */
    float least_wavenumber; /* of these segments */
} brine_strand;

/* Bounds on the ripples in a region. */
typedef struct brine_ripple_bound {
    float height, slope;
    float least_wavenumber, most_wavenumber;
} brine_ripple_bound;

typedef struct brine_ripple_cube {
    uint32_t first_strand, strand_count;
    brine_coordinate place;
    brine_ripple_bound bound;
} brine_ripple_cube;

typedef struct brine_ripple_index {
    double cube_size;
    bool flat;     /* y is ignored */
    brine_box box; /* from the origin; no ripple lies outside it */
    double origin[3];
    brine_lattice numbers; /* of the cubes, from 1 */
    brine_ripple_cube *cubes;
    brine_strand *strands;
    brine_segment *segments;
    brine_wave_span *spans;
    size_t strand_count, segment_count, span_count;
    brine_ripple_bound bound;
} brine_ripple_index;

const brine_ripple_index *brine_ripple_index_prepare(const brine_setup *setup,
                                                     const brine_geometry *curves, bool flat,
                                                     brine_error *error);
brine_ripple_bound brine_ripple_index_bound(const brine_ripple_index *index, const brine_box *box);
