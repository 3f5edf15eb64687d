/* One output of the graph, ready to be traced. */
#pragma once

#include "tools/render/cloud.h"
#include "tools/render/primitives.h"
#include "tools/render/water.h"

/* Each is a program of its own, since a sampler runs all of its program for every sample. */
typedef enum render_aspect {
    RENDER_SHAPE,
    RENDER_SHADING, /* the shape with its gradient, then "roughness" and "color" */
    RENDER_WHITECAPS,
    RENDER_LACE, /* and then the displacement */
    RENDER_VELOCITY,
    RENDER_ASPECTS
} render_aspect;

enum {
    RENDER_MAX_FIELDS = 3 /* of a view */
};

typedef struct render_view {
    brine_program *program;
    brine_snapshot *snapshot;
    brine_sampler **samplers; /* by worker, and then NULL; itself NULL if there is no such field */
    brine_result
        foreseen[RENDER_MAX_FIELDS]; /* by pixel, where a flipbook's rays first hit; or NULL */
} render_view;

typedef struct render_element {
    const char *name;
    render_form form;
    render_material material;
    render_water water;   /* the medium inside it, if it holds water */
    brine_graph *derived; /* has its lace, and its shape if that has an outline; or else NULL */
    render_view views[RENDER_ASPECTS];
    const brine_geometry *geometry;
    render_primitives *primitives; /* NULL for a field, or if there are no points */
    uint32_t *spheres;             /* the points that are not in its cloud; NULL for all */
    size_t sphere_count;
    render_cloud cloud;
    brine_looks *looks;
    bool has_displacement; /* known only if it has whitecaps */
    bool is_distance;      /* the field is about a true distance, so rays may trust it */
    double motion;         /* the furthest that it moves through the shutter */
    float *starts;         /* by pixel, how far camera rays are sure to miss it; may be NULL */
    double *first_hits;    /* by pixel, if a GPU has cast a flipbook's rays at it; or else NULL */
} render_element;

static inline bool render_is_soap(const render_element *element) {
    return element->form == RENDER_POINTS && element->material.kind == RENDER_SOAP;
}

/* A film of water sends much of a rough solid's light back into it, to be absorbed again (Lekner
 * and Dorf, Why Some Things Are Darker When Wet, 1988). */
static inline rgb render_matt_color(const render_material *material,
                                    const render_contact *contact) {
    const float trapped = 0.47F;
    rgb dry = material->color * contact->color;
    return rgb_mix(dry, dry * (1 - trapped) / (1 - trapped * rgb_min(dry, grey(1))),
                   contact->dampness);
}

/* Clear spheres absorb nothing, and their colour is only that of their matt share. */
static inline rgb render_cloud_albedo(const render_element *element) {
    const render_material *material = &element->material;
    return element->form == RENDER_POINTS && !render_is_multiplied(element->geometry)
               ? rgb_mix(grey(1), material->color, material->diffuse)
               : material->color;
}

/* The first loads a float field and any more, and the second leaves no samplers if there is no such
 * channel. The view must be released even if they fail. */
bool render_view_load(render_view *view, const render_request *request, const brine_graph *graph,
                      const brine_request *fields, size_t count, brine_error *error);
bool render_channel_load(render_view *view, const render_element *element, const char *channel,
                         brine_kind kind, const render_request *request, brine_error *error);
void render_view_release(render_view *view);

/* Whether an output is a surface, a density, points or a mesh. */
bool render_is_drawable(const brine_graph *graph, const char *output, bool *is_drawable,
                        brine_error *error);

/* Loads an element's data. The element must be released even if this fails. */
bool render_element_load(render_element *element, const render_request *request, const char *output,
                         brine_error *error);
/* derived.c: the last steps of loading a surface. */
bool render_load_lace(render_element *element, const render_request *request, brine_error *error);
bool render_guard_shape(render_element *element, const render_request *request, brine_error *error);
/* Adds the lace of a surface that has whitecaps to a graph. */
const brine_node *render_add_lace(brine_graph *graph, const render_element *element,
                                  brine_error *error);
bool render_element_bounds(const render_element *element, brine_box *bounds, brine_error *error);
void render_element_release(render_element *element);
