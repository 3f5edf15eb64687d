/* What an output looks like. */
#pragma once

#include "brine.h"
#include "tools/render/color.h"

/* As in the node `material`. */
typedef enum render_kind {
    RENDER_WATER,
    RENDER_SPRAY,     /* water; so under water it is not there */
    RENDER_FOAM,      /* water in air, and air in water */
    RENDER_BUBBLES,   /* air in water, and a thin wall in air */
    RENDER_THIN_WALL, /* the same, by another name */
    RENDER_SOAP,      /* the same, but points share their walls */
    RENDER_MIST,
    RENDER_AERATION,
    RENDER_SOLID,
    RENDER_GLASS, /* it displaces ice, and both displace water and bubbles */
    RENDER_ICE,
    RENDER_DAMP, /* no thing, but how wet the solids are */
    RENDER_NONE,
} render_kind;

typedef enum render_form {
    RENDER_SURFACE,
    RENDER_DENSITY,
    RENDER_POINTS,
    RENDER_MESH, /* or instances of one */
} render_form;

typedef struct render_material {
    render_kind kind;
    rgb color, absorption, scattering;
    double diffuse, roughness, ior, whitecaps, density, radius;
    double anisotropy; /* NaN unless it is given */
    bool is_holdout, catches_shadows;
    const char *texture;           /* a path, or NULL */
    bool has_color, has_roughness; /* the graph gives them */
} render_material;

extern const char *const render_kind_names[];

/* Whether the graph hides this output. */
bool render_is_hidden(const brine_graph *graph, const char *output);
/* Whether the graph names the output's kind. */
bool render_has_kind(const brine_graph *graph, const char *output);
/* Whether a plain field tells how wet the solids are. */
bool render_is_damp(const brine_graph *graph, const char *output);
/* `points` is NULL unless the form is RENDER_POINTS. */
render_material render_material_of(const brine_graph *graph, const char *output, render_form form,
                                   const brine_geometry *points);

/* Whether each of its points stands for many, as those of the node `cloud` do. It may be NULL. */
static inline bool render_is_multiplied(const brine_geometry *points) {
    return points && brine_geometry_components(points, "count") == 1 &&
           brine_geometry_components(points, "extent") == 1;
}
/* Gives each kind a plain colour of its own. */
void render_material_break_down(render_material *material);

static inline bool render_is_liquid(render_kind kind) {
    return kind == RENDER_WATER || kind == RENDER_SPRAY || kind == RENDER_MIST;
}

static inline bool render_is_clear_solid(render_kind kind) {
    return kind == RENDER_GLASS || kind == RENDER_ICE;
}

static inline bool render_is_gas(render_kind kind) {
    return kind == RENDER_BUBBLES || kind == RENDER_THIN_WALL || kind == RENDER_SOAP ||
           kind == RENDER_AERATION;
}
