/* The wall that two soap bubbles share. It passes through the circle where their spheres meet, and
 * the difference of their pressures curves it by 1 / r2 - 1 / r1, into the larger. */
#pragma once

#include "tools/render/vector.h"

typedef struct render_bubble {
    vec3 center;
    double radius;
} render_bubble;

/* Its level is 0 on it, and grows as the distance does, from the first bubble's side. */
typedef struct render_wall {
    vec3 middle, axis; /* of the circle */
    double curvature;  /* above 0 if it bulges into the second bubble */
    double square;     /* of the circle's radius */
    double cosine;     /* of its slope there */
} render_wall;

/* False if they are apart, or one is within the other. */
bool render_wall_between(render_bubble first, render_bubble second, render_wall *wall);
double render_wall_level(const render_wall *wall, vec3 position);
vec3 render_wall_normal(const render_wall *wall, vec3 position);
/* How far along a line it passes to the second bubble's side; infinite if it never does. */
double render_wall_crossing(const render_wall *wall, vec3 origin, vec3 direction);
