#include "tools/render/material.h"

#include <math.h>
#include <stdio.h>

const char *const render_kind_names[] = {"water", "spray", "foam",     "bubbles", "thin_wall",
                                         "soap",  "mist",  "aeration", "solid",   "glass",
                                         "ice",   "damp",  "none"};

typedef struct group {
    char name[1024];
} group;

static group group_of(const char *output) {
    group group;
    snprintf(group.name, sizeof group.name, "materials.%s", output);
    return group;
}

bool render_is_hidden(const brine_graph *graph, const char *output) {
    return strcmp(brine_graph_setting_text(graph, group_of(output).name, "kind"), "none") == 0;
}

bool render_has_kind(const brine_graph *graph, const char *output) {
    return strcmp(brine_graph_setting_text(graph, group_of(output).name, "kind"), "auto") != 0;
}

bool render_is_damp(const brine_graph *graph, const char *output) {
    const char *kind = brine_graph_setting_text(graph, group_of(output).name, "kind");
    return strcmp(kind, "damp") == 0 || (strcmp(kind, "auto") == 0 && strcasestr(output, "damp"));
}

static render_kind guess_kind(const char *output, render_form form) {
    static const struct {
        const char *part;
        render_kind kind;
    } hints[] = {{"soap", RENDER_SOAP},   {"scum", RENDER_FOAM},         {"spray", RENDER_SPRAY},
                 {"drop", RENDER_SPRAY},  {"foam", RENDER_FOAM},         {"bubble", RENDER_BUBBLES},
                 {"mist", RENDER_MIST},   {"aeration", RENDER_AERATION}, {"surface", RENDER_WATER},
                 {"water", RENDER_WATER}, {"ocean", RENDER_WATER}};
    for (size_t i = 0; i < sizeof hints / sizeof *hints; i++)
        if (strcasestr(output, hints[i].part) &&
            (hints[i].kind != RENDER_WATER || form == RENDER_MESH))
            return hints[i].kind;
    return form == RENDER_SURFACE ? RENDER_WATER : form == RENDER_MESH ? RENDER_SOLID : RENDER_FOAM;
}

static render_kind kind_of(const brine_graph *graph, const char *output, render_form form) {
    const char *name = brine_graph_setting_text(graph, group_of(output).name, "kind");
    for (render_kind kind = RENDER_WATER; kind < RENDER_NONE; kind++)
        if (strcmp(name, render_kind_names[kind]) == 0)
            return kind;
    return guess_kind(output, form);
}

static rgb color_or(const brine_graph *graph, const group *group, const char *name, rgb otherwise) {
    double values[3];
    return brine_graph_setting(graph, group->name, name, values)
               ? (rgb){(float)values[0], (float)values[1], (float)values[2], 1}
               : otherwise;
}

static double number_or(const brine_graph *graph, const group *group, const char *name,
                        double otherwise) {
    double values[3];
    return brine_graph_setting(graph, group->name, name, values) ? values[0] : otherwise;
}

render_material render_material_of(const brine_graph *graph, const char *output, render_form form,
                                   const brine_geometry *points) {
    group group = group_of(output);
    bool is_soap = points && brine_geometry_components(points, "depth") == 1 &&
                   brine_geometry_components(points, "opacity") == 1;
    render_kind kind =
        is_soap && !render_has_kind(graph, output) ? RENDER_SOAP : kind_of(graph, output, form);
    bool is_solid = kind == RENDER_SOLID;
    const char *texture = brine_graph_setting_text(graph, group.name, "texture");
    double whiteness = texture                                                  ? 1
                       : is_solid                                               ? 0.4
                       : form == RENDER_DENSITY || render_is_multiplied(points) ? 0.9999
                       : kind == RENDER_WATER                                   ? 0.55
                       : kind == RENDER_SOAP                                    ? 0.96
                                                                                : 0.92;
    return (render_material){kind,
                             color_or(graph, &group, "color", grey(whiteness)),
                             color_or(graph, &group, "absorption", grey(0)),
                             color_or(graph, &group, "scattering", grey(0)),
                             number_or(graph, &group, "diffuse",
                                       is_solid              ? 1
                                       : kind == RENDER_FOAM ? 0.7
                                                             : 0),
                             number_or(graph, &group, "roughness",
                                       is_solid               ? 0.3
                                       : kind == RENDER_WATER ? 0.02
                                                              : 0),
                             number_or(graph, &group, "ior", 0),
                             number_or(graph, &group, "whitecaps", 0),
                             number_or(graph, &group, "density", 0),
                             number_or(graph, &group, "radius", 0),
                             number_or(graph, &group, "anisotropy", NAN),
                             number_or(graph, &group, "holdout", 0) != 0,
                             number_or(graph, &group, "shadow_catcher", 0) != 0,
                             texture,
                             !isnan(number_or(graph, &group, "color", NAN)),
                             !isnan(number_or(graph, &group, "roughness", NAN))};
}

void render_material_break_down(render_material *material) {
    static const rgb blue = {0.02F, 0.15F, 0.95F}, green = {0.05F, 0.8F, 0.05F},
                     red = {0.95F, 0.05F, 0.03F};
    if (material->kind == RENDER_WATER) {
        material->absorption = grey(0.12);
        material->scattering = grey(0.04);
        return;
    }
    material->diffuse = 1;
    material->has_color = true;
    material->color = material->kind == RENDER_SPRAY  ? green
                      : material->kind == RENDER_MIST ? red
                      : render_is_gas(material->kind) ? blue
                      : material->kind == RENDER_FOAM ? grey(0.95)
                                                      : grey(0.2);
}
