/* One output of the graph, ready to be traced. */
#pragma once

#include "tools/render/primitives.h"
#include "tools/render/water.h"

/* Each is a program of its own, since a sampler runs all of its program for every sample. */
typedef enum render_aspect {
    RENDER_SHAPE,
    RENDER_SHADING, /* the shape with its gradient, then "roughness" and "color" */
    RENDER_WHITECAPS,
    RENDER_DISPLACEMENT,
    RENDER_VELOCITY,
    RENDER_ASPECTS
} render_aspect;

typedef struct render_view {
    brine_program *program;
    brine_snapshot *snapshot;
    brine_sampler **samplers; /* by worker, and then NULL; itself NULL if there is no such field */
} render_view;

typedef struct render_element {
    const char *name;
    render_form form;
    render_material material;
    render_water water; /* the medium inside it, if it holds water */
    render_view views[RENDER_ASPECTS];
    const brine_geometry *geometry;
    render_primitives *primitives; /* NULL for a field, or if there are no points */
    bool is_distance;              /* the field is about a true distance, so rays may trust it */
    double motion;                 /* the furthest that it moves through the shutter */
    float *starts; /* by pixel, how far camera rays are sure to miss it; may be NULL */
} render_element;

static inline bool render_is_soap(const render_element *element) {
    return element->form == RENDER_POINTS && element->material.kind == RENDER_SOAP;
}

/* Whether an output is a surface, a density, points or a mesh. */
bool render_is_drawable(const brine_graph *graph, const char *output, bool *is_drawable,
                        brine_error *error);

/* Loads an element's data. The element must be released even if this fails. */
bool render_element_load(render_element *element, const render_request *request, const char *output,
                         brine_error *error);
bool render_element_bounds(const render_element *element, brine_box *bounds, brine_error *error);
void render_element_release(render_element *element);
