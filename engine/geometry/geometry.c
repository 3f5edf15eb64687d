#include "engine/geometry/geometry.h"

#include <stdlib.h>
#include <string.h>

static size_t size_of(brine_attribute_type type) {
    return type == BRINE_ATTRIBUTE_FLOAT ? sizeof(float) : sizeof(double);
}

brine_geometry *brine_geometry_create(size_t point_count) {
    brine_geometry *geometry = point_count <= UINT32_MAX ? calloc(1, sizeof *geometry) : NULL;
    if (!geometry)
        return NULL;
    geometry->point_count = point_count;
    const brine_attribute *position =
        brine_geometry_add(geometry, "position", BRINE_ATTRIBUTE_DOUBLE, 3);
    if (!position) {
        brine_geometry_destroy(geometry);
        return NULL;
    }
    for (int axis = 0; axis < 3; axis++)
        geometry->position[axis] = position->values[axis];
    return geometry;
}

void brine_geometry_destroy(brine_geometry *geometry) {
    if (!geometry)
        return;
    for (size_t i = 0; i < geometry->attribute_count; i++) {
        free(geometry->attributes[i].name);
        free(geometry->attributes[i].values[0]);
    }
    free(geometry->attributes);
    free(geometry->starts);
    free(geometry->corners);
    free(geometry);
}

brine_attribute *brine_geometry_add(brine_geometry *geometry, const char *name,
                                    brine_attribute_type type, int components) {
    brine_attribute *grown =
        realloc(geometry->attributes, (geometry->attribute_count + 1) * sizeof *grown);
    if (!grown)
        return NULL;
    geometry->attributes = grown;
    size_t bytes = (geometry->point_count + 1) * size_of(type);
    brine_attribute *attribute = &grown[geometry->attribute_count++];
    *attribute =
        (brine_attribute){strdup(name), type, components, {calloc((size_t)components, bytes)}};
    if (!attribute->name || !attribute->values[0])
        return NULL;
    for (int c = 1; c < components; c++)
        attribute->values[c] = (char *)attribute->values[c - 1] + bytes;
    return attribute;
}

bool brine_geometry_set_elements(brine_geometry *geometry, brine_element_kind kind,
                                 size_t element_count, size_t corner_count) {
    geometry->element_kind = kind;
    geometry->element_count = element_count;
    geometry->starts = calloc(element_count + 1, sizeof *geometry->starts);
    geometry->corners = calloc(corner_count + 1, sizeof *geometry->corners);
    return geometry->starts && geometry->corners;
}

typedef struct member {
    double curve;
    uint32_t point;
} member;

static int compare_members(const void *first, const void *second) {
    const member *a = first, *b = second;
    if (a->curve != b->curve)
        return a->curve < b->curve ? -1 : 1;
    return a->point < b->point ? -1 : 1;
}

bool brine_geometry_join_curves(brine_geometry *geometry, const brine_attribute *curve) {
    size_t count = geometry->point_count;
    member *members = calloc(count + 1, sizeof *members);
    bool ok = members && brine_geometry_set_elements(geometry, BRINE_CURVES, count, count);
    if (ok) {
        for (size_t i = 0; i < count; i++)
            members[i] = (member){brine_attribute_get(curve, 0, i), (uint32_t)i};
        qsort(members, count, sizeof *members, compare_members);
        geometry->element_count = 0;
        for (size_t i = 0; i < count; i++) {
            geometry->corners[i] = members[i].point;
            if (i + 1 == count || members[i + 1].curve != members[i].curve)
                geometry->starts[++geometry->element_count] = i + 1;
        }
    }
    free(members);
    return ok;
}

const brine_attribute *brine_geometry_find(const brine_geometry *geometry, const char *name) {
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (strcmp(geometry->attributes[i].name, name) == 0)
            return &geometry->attributes[i];
    return NULL;
}

size_t brine_geometry_bytes(const brine_geometry *geometry) {
    size_t bytes =
        geometry->starts ? geometry->starts[geometry->element_count] * sizeof(uint32_t) : 0;
    for (size_t i = 0; i < geometry->attribute_count; i++)
        bytes += geometry->point_count * size_of(geometry->attributes[i].type) *
                 (size_t)geometry->attributes[i].components;
    return bytes + geometry->element_count * sizeof(size_t);
}
