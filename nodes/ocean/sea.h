/* An ocean at one time: the parts of all its layers, with what one of its outputs needs of them. */
#pragma once

#include "nodes/ocean/textures.h"
#include "nodes/ocean/train.h"

enum {
    BRINE_MAX_PARTS = 64,
    BRINE_HISTORY_TEXTURES = 36, /* at most, of three moments each */
};

/* At the two ends of the shutter; the second is NULL if it is closed. */
typedef const brine_texture *brine_texture_pair[2];

/* A band of a spectrum, or else a train. */
typedef struct brine_part {
    const brine_band *band;
    const brine_train *train;
    const brine_measures *measures;
    size_t input;  /* the ocean's, which holds its layer's mask */
    bool has_mask; /* that varies */

    double most_height, most_sideways; /* of its displacement */
    float reach;                       /* how far its tangent serves, in metres */
    float stride;                      /* the most that u may move when it is added */
    bool settles;                      /* the parts after it are much shorter */
    brine_decay decay;                 /* of its typical wave */

    brine_texture_pair surface; /* the displacement */
    /* The output's motion: all of it, then the share of each knot but the first. The shares are
     * NULL if no sample can lie deep enough to need them. */
    brine_texture_pair flow[BRINE_DEPTH_KNOTS];
    brine_decay knots[BRINE_DEPTH_KNOTS];
    const brine_texture *history[BRINE_HISTORY_TEXTURES]; /* NULL if it is too short to break */
} brine_part;

typedef struct brine_sea {
    const brine_ocean *ocean;
    brine_water water;
    double time; /* within the loop, if there is one */
    float first_offset, duration;
    int order; /* of the output, as a derivative of the displacement */

    brine_part parts[BRINE_MAX_PARTS]; /* from long to short */
    int part_count;
    float most_height;
    float last_stride; /* the most that u may move in a step, once all parts are in */
    float tolerance;   /* of the height, in metres */

    /* Whitecaps recall the sea at moments that lie on a fixed grid of times, so that a trail stays
     * where it was laid. Ages count back from the middle of the shutter, and the first two are
     * negative, for interpolating. */
    int moment_count;
    double first_age, age_step;
    float life;
    double wind[2]; /* the direction of its first layer, as x and z: foam is drawn out along it */
    bool is_on_gpu; /* and so its texels cannot be read here */
} brine_sea;

/* The ocean's `prepare`. */
const void *brine_sea_prepare(const brine_setup *setup, brine_error *error);
