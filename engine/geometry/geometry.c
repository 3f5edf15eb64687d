#include "engine/geometry/geometry.h"

#include "engine/base/affine.h"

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
    if (brine_geometry_add(geometry, "position", BRINE_ATTRIBUTE_DOUBLE, 3))
        return geometry;
    brine_geometry_destroy(geometry);
    return NULL;
}

brine_geometry *brine_geometry_derive(const brine_geometry *source) {
    brine_geometry *geometry = malloc(sizeof *geometry);
    if (!geometry)
        return NULL;
    *geometry = *source;
    geometry->borrows_elements = true;
    geometry->attribute_count = 0;
    bool ok = (geometry->attributes = calloc(source->attribute_count, sizeof(brine_attribute)));
    for (size_t i = 0; ok && i < source->attribute_count; i++) {
        brine_attribute *attribute = &geometry->attributes[geometry->attribute_count++];
        *attribute = source->attributes[i];
        attribute->borrowed = true;
        ok = (attribute->name = strdup(attribute->name));
    }
    if (ok)
        return geometry;
    brine_geometry_destroy(geometry);
    return NULL;
}

static void release_attribute(brine_attribute *attribute) {
    free(attribute->name);
    if (!attribute->borrowed)
        free(attribute->values[0]);
}

static void release_elements(brine_geometry *geometry) {
    if (geometry->borrows_elements)
        return;
    free(geometry->starts);
    free(geometry->corners);
}

void brine_geometry_destroy(brine_geometry *geometry) {
    if (!geometry)
        return;
    for (size_t i = 0; i < geometry->attribute_count; i++)
        release_attribute(&geometry->attributes[i]);
    free(geometry->attributes);
    release_elements(geometry);
    free(geometry);
}

/* The attribute of this name, or else an empty one at the end. */
static brine_attribute *place_for(brine_geometry *geometry, const char *name) {
    const brine_attribute *found = brine_geometry_find(geometry, name);
    if (found)
        return &geometry->attributes[found - geometry->attributes];
    brine_attribute *grown =
        realloc(geometry->attributes, (geometry->attribute_count + 1) * sizeof *grown);
    if (!grown)
        return NULL;
    geometry->attributes = grown;
    grown[geometry->attribute_count] = (brine_attribute){0};
    return &grown[geometry->attribute_count++];
}

brine_attribute *brine_geometry_add(brine_geometry *geometry, const char *name,
                                    brine_attribute_type type, int components) {
    size_t bytes = (geometry->point_count + 1) * size_of(type);
    brine_attribute made = {strdup(name), type, components, {calloc((size_t)components, bytes)}};
    brine_attribute *attribute = made.name && made.values[0] ? place_for(geometry, name) : NULL;
    if (!attribute) {
        release_attribute(&made);
        return NULL;
    }
    for (int c = 1; c < components; c++)
        made.values[c] = (char *)made.values[c - 1] + bytes;
    release_attribute(attribute);
    *attribute = made;
    for (int axis = 0; axis < 3; axis++)
        geometry->position[axis] = geometry->attributes->values[axis];
    return attribute;
}

bool brine_geometry_set_elements(brine_geometry *geometry, brine_element_kind kind,
                                 size_t element_count, size_t corner_count) {
    release_elements(geometry);
    geometry->borrows_elements = false;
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
    size_t bytes = 0;
    if (geometry->starts && !geometry->borrows_elements)
        bytes = geometry->starts[geometry->element_count] * sizeof(uint32_t) +
                geometry->element_count * sizeof(size_t);
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (!geometry->attributes[i].borrowed)
            bytes += geometry->point_count * size_of(geometry->attributes[i].type) *
                     (size_t)geometry->attributes[i].components;
    return bytes;
}

brine_box brine_geometry_bounds(const brine_geometry *geometry) {
    brine_box box = brine_box_empty();
    for (int axis = 0; axis < 3; axis++) {
        double low = box.low[axis], high = box.high[axis];
        for (size_t i = 0; i < geometry->point_count; i++) {
            low = brine_min(geometry->position[axis][i], low);
            high = brine_max(geometry->position[axis][i], high);
        }
        box.low[axis] = low;
        box.high[axis] = high;
    }
    return box;
}
