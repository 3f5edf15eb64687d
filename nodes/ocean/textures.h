/* A cascade at one time, as texels that cubic B-splines interpolate. */
#pragma once

#include "nodes/ocean/cascade.h"

enum {
    BRINE_TILE_FLOATS = 4 * BRINE_TILE_PITCH * BRINE_TILE_PITCH
};

/* What the three components of a texel are to be. */
typedef struct brine_recipe {
    double time;

    /* Either the water's motion along y, x and z... */
    double chop;
    int order; /* of its derivative in time, following the current */
    int knot;  /* above 0, each wave is weighted by this knot's Lagrange polynomial */

    /* ...or how far waves long enough to break had squeezed the water, at three earlier times. */
    int64_t is_history;
    double ages[3];
} brine_recipe;

/* One band. A texel is four floats, the last unused; rows and columns wrap on past the tile. */
typedef struct brine_texture {
    float *texels[2];
    bool is_on_gpu; /* and those are addresses there */
    float most[3];  /* bounds on the components, however the tiles are mixed */
} brine_texture;

/* A texture for each of the cascade's first `count` bands. They last as long as the snapshot. */
const brine_texture *brine_textures_prepare(const brine_setup *setup, const brine_cascade *cascade,
                                            int count, const brine_recipe *recipe,
                                            brine_error *error);

/* BRINE_FOLLOW for a texture, which may be NULL, and its texels. */
void brine_follow_texture(const brine_setup *setup, const brine_texture *const *place);

/* gpu_synthesis.c: fills `count` textures, whose texels are in the buffer that it gives. */
brine_buffer *brine_synthesize_on_gpu(const brine_setup *setup, const brine_cascade *cascade,
                                      int count, const brine_recipe *recipe,
                                      brine_texture *textures, brine_error *error);

/* ---- For synthesis.c, which is compiled for each instruction set ---- */

typedef struct brine_tile_order {
    const brine_cascade *cascade;
    const brine_band *band;
    const brine_tile *tile;
    const brine_recipe *recipe;
    float *texels;
    float most[3]; /* the result's greatest magnitudes */
    bool done;     /* false if memory ran out */
} brine_tile_order;

void brine_synthesize(brine_isa isa, brine_tile_order *order);
