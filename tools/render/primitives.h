/* Points as spheres, meshes and instances, in Embree. */
#pragma once

#include "tools/render/material.h"
#include "tools/render/render.h"
#include "tools/render/vector.h"

typedef struct render_primitives render_primitives;

typedef struct render_primitives_plan {
    brine_context *context;
    const brine_geometry *geometry;
    vec3 origin; /* Embree's floats are most precise here */
    brine_interval shutter;
    double radius;           /* of points that have none */
    const uint32_t *spheres; /* the points to draw, or NULL for all. It must outlive them */
    size_t sphere_count;
    const brine_looks *looks; /* of the faces; or NULL */
    const render_material *material;
} render_primitives_plan;

render_primitives *render_primitives_create(const render_primitives_plan *plan, brine_error *error);
void render_primitives_destroy(render_primitives *primitives);

typedef struct render_line {
    vec3 origin, direction;
    double reach, time;
} render_line;

typedef struct render_contact {
    double distance;
    vec3 normal, face_normal; /* outward */
    vec3 velocity;
    rgb color;
    double radius;  /* 0 on a mesh */
    uint32_t point; /* whose sphere it is */
    double opacity;
    double whitecaps, roughness;
    double own_roughness; /* that its file gives a face, in place of the material's, if `has_own` */
    bool has_own;
    double dampness;
    vec3 lumps;   /* what foam adds to the normal */
    double churn; /* how much air the whitecaps have left below them, from 0 to 1 */
} render_contact;

/* A sphere is met only from outside. */
bool render_primitives_hit(const render_primitives *primitives, const render_line *line,
                           render_contact *contact);
bool render_primitives_block(const render_primitives *primitives, const render_line *line);
