/* Light within water. The sun's is scattered once, exactly. The rest is two even streams, up and
 * down, that fade with depth as in Kubelka and Munk's model; so water that absorbs nothing neither
 * gains nor loses light. Depths are below the place where a path came in. */
#pragma once

#include "tools/render/material.h"
#include "tools/render/sky.h"

typedef struct render_water {
    rgb extinction, scattering;
    double sight; /* metres; nothing is seen from further */

    vec3 sun;       /* after refraction */
    rgb sunlight;   /* just below the surface */
    rgb sun_fading; /* per metre of depth, as is the next */
    rgb stream_fading;
    rgb sky_stream, sun_stream; /* the downward radiance that each could feed */
    rgb returned;               /* the upward stream over the downward one */
} render_water;

render_water render_water_of(const render_material *material, const render_sky *sky);

/* What a stretch of water sends toward its start. */
typedef struct render_glow {
    rgb ambient, sunlit;
} render_glow;

/* The stretch may be endless. */
render_glow render_water_glow(const render_water *water, vec3 direction, double depth,
                              double distance);
