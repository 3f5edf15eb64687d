/* Daylight from the physics of a round Earth's air: molecules, aerosol and ozone. Single scattering
 * is integrated along each view. The higher orders follow Hillaire, A Scalable and Production Ready
 * Sky and Atmosphere Rendering Technique, 2020. All is for a sun of irradiance 1 in space. */
#pragma once

#include "tools/render/color.h"
#include "tools/render/vector.h"

enum {
    RENDER_AIR_ELEVATIONS = 40,
    RENDER_AIR_AZIMUTHS = 7,
};

/* The first two lack their phase functions, so that few entries serve. */
typedef struct render_air_view {
    rgb by_molecules, by_aerosol, repeatedly;
} render_air_view;

typedef struct render_air {
    vec3 sun;
    double aerosol; /* its optical depth overhead, at 550 nm */
    /* By the root of the sine of the elevation, and by the cosine of the azimuth from the sun. */
    render_air_view views[RENDER_AIR_ELEVATIONS][RENDER_AIR_AZIMUTHS];
} render_air;

void render_air_start(render_air *air, vec3 sun, double aerosol);
/* The share of the sun's beam that reaches a height, in metres. */
rgb render_air_transmittance(const render_air *air, double height);
/* From sea level, in a direction that is not below the horizon. */
rgb render_air_radiance(const render_air *air, vec3 direction);
