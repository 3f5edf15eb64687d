/* The parameters of the ocean and of its layers. */
#pragma once

#include "brine_node.h"

typedef enum brine_layer_kind {
    BRINE_WIND_LAYER,
    BRINE_BUOY_LAYER,
    BRINE_GERSTNER_LAYER,
    BRINE_STOKES_LAYER,
} brine_layer_kind;

static inline brine_layer_kind brine_kind_of_layer(const brine_node *layer) {
    return *(const brine_layer_kind *)layer->type->variant;
}

enum {
    BRINE_JONSWAP,
    BRINE_PIERSON_MOSKOWITZ,
    BRINE_TMA
};

enum {
    BRINE_HASSELMANN,
    BRINE_COSINE_SQUARED,
    BRINE_MITSUYASU,
    BRINE_DONELAN_BANNER
};

enum {
    BRINE_CAPILLARY,
    BRINE_FINITE_DEPTH,
    BRINE_DEEP
};

/* The files that tell a buoy's directions. */
enum {
    BRINE_ALPHA1,
    BRINE_ALPHA2,
    BRINE_R1,
    BRINE_R2,
    BRINE_DIRECTION_FILES
};

/* One struct serves ocean, wave_spectrum and buoy_spectrum, so that an ocean can become its own
 * first layer. Each of them sets only some of the members. */
typedef struct brine_ocean {
    int spectrum, spreading, seed;
    double wind_speed, fetch, wave_height, period, sharpness;
    double direction, swell, min_wavelength, max_wavelength;

    const char *path, *record, *direction_files[BRINE_DIRECTION_FILES];
    bool directional, legacy;

    int dispersion;
    double depth, chop, current[3], loop, whitecap_threshold, whitecap_life;
    bool gathered; /* all its waves are among its layers, and its mask is in theirs */
} brine_ocean;

/* The ocean's inputs. */
enum {
    BRINE_OCEAN_SPECTRUM,
    BRINE_OCEAN_MASK,
    BRINE_OCEAN_LAYERS
};

/* The ocean's `output`. */
enum {
    BRINE_OCEAN_DISTANCE,
    BRINE_OCEAN_SURFACE, /* the same, by name */
    BRINE_OCEAN_HEIGHT,
    BRINE_OCEAN_DISPLACEMENT,
    BRINE_OCEAN_VELOCITY,
    BRINE_OCEAN_ACCELERATION,
    BRINE_OCEAN_JACOBIAN,
    BRINE_OCEAN_WHITECAPS,
    BRINE_OCEAN_ROUGHNESS,
};

typedef struct brine_single_wave {
    double height, wavelength, period, direction, center[3], crest_length, group_length;
} brine_single_wave;

/* clang-format off */
#define BRINE_WIND_PARAMETERS \
    {BRINE_PARAMETER(brine_ocean, spectrum, BRINE_CHOICE), \
     .doc = "Pierson-Moskowitz is fully developed, whatever the fetch. TMA is JONSWAP, limited " \
            "by the depth.", \
     .choices = (const char *const[]){"jonswap", "pierson_moskowitz", "tma", NULL}}, \
    {BRINE_PARAMETER(brine_ocean, wind_speed, BRINE_NUMBER), .unit = "m/s", \
     .doc = "At 10 m up; 0 raises no waves.", .flags = BRINE_VARIES, \
     .initial = {10}, .maximum = 100}, \
    {BRINE_PARAMETER(brine_ocean, fetch, BRINE_NUMBER), .unit = "m", \
     .doc = "How far the wind has blown over water.", .flags = BRINE_VARIES, \
     .initial = {100e3}, .minimum = 1, .maximum = 1e9}, \
    {BRINE_PARAMETER(brine_ocean, wave_height, BRINE_NUMBER), .unit = "m", \
     .doc = "The significant height, in place of the wind's. Given alone, it sets the period too.", \
     .flags = BRINE_OPEN | BRINE_VARIES, .maximum = 1e3}, \
    {BRINE_PARAMETER(brine_ocean, period, BRINE_NUMBER), .unit = "s", \
     .doc = "Of the peak, in place of the wind's. Given alone, it keeps the wind's height, " \
            "or lowers it for waves shorter than the wind's.", \
     .flags = BRINE_OPEN | BRINE_VARIES, .minimum = 0.01, .maximum = 100}, \
    {BRINE_PARAMETER(brine_ocean, sharpness, BRINE_NUMBER), \
     .doc = "JONSWAP's gamma: higher values make the waves more regular.", .initial = {3.3}, \
     .minimum = 1, .maximum = 100}

#define BRINE_SPREADING_PARAMETERS \
    {BRINE_PARAMETER(brine_ocean, spreading, BRINE_CHOICE), \
     .doc = "How the waves fan out about their direction.", \
     .choices = (const char *const[]){"hasselmann", "cosine_squared", "mitsuyasu", \
                                      "donelan_banner", NULL}}, \
    {BRINE_PARAMETER(brine_ocean, swell, BRINE_NUMBER), \
     .doc = "Narrows the fan, which lengthens the crests, as for waves from far away.", \
     .flags = BRINE_VARIES, .maximum = 1}

#define BRINE_SELECTION_PARAMETERS(shortest) \
    {BRINE_PARAMETER(brine_ocean, direction, BRINE_NUMBER), .unit = "degrees", \
     .doc = "Where the waves travel to, from +x toward +z. If absent, +x, or as measured.", \
     .flags = BRINE_OPEN | BRINE_VARIES}, \
    {BRINE_PARAMETER(brine_ocean, min_wavelength, BRINE_NUMBER), .unit = "m", \
     .doc = "Shorter waves are left out, and the others stay the same.", .initial = {shortest}, \
     .minimum = 1e-3, .maximum = 1e4}, \
    {BRINE_PARAMETER(brine_ocean, max_wavelength, BRINE_NUMBER), .unit = "m", \
     .doc = "Longer waves are left out, likewise.", .flags = BRINE_OPEN | BRINE_POSITIVE}, \
    {BRINE_PARAMETER(brine_ocean, seed, BRINE_INTEGER), .doc = "Picks the waves."}
/* clang-format on */

static inline bool brine_check_wavelengths(const brine_node *node, brine_error *error) {
    const brine_ocean *self = (const brine_ocean *)node->parameters;
    return !(self->max_wavelength <= self->min_wavelength) ||
           brine_fail(error, "'max_wavelength' must be above 'min_wavelength', which is %g m",
                      self->min_wavelength);
}
