#include "engine/geometry/geometry.h"

#include "engine/base/error.h"
#include "engine/geometry/finish.h"

#include <stdlib.h>
#include <string.h>

brine_geometry *brine_geometry_create(size_t point_count) {
    brine_geometry *geometry = point_count <= UINT32_MAX ? calloc(1, sizeof *geometry) : NULL;
    if (!geometry)
        return NULL;
    geometry->point_count = point_count;
    return brine_geometry_keep_if(
        brine_geometry_add(geometry, "position", BRINE_ATTRIBUTE_DOUBLE, 3), geometry);
}

brine_geometry *brine_geometry_derive(const brine_geometry *source) {
    brine_geometry *geometry = malloc(sizeof *geometry);
    if (!geometry)
        return NULL;
    *geometry = *source;
    geometry->elements.borrowed = true;
    geometry->attribute_count = 0;
    bool ok = (geometry->attributes = calloc(source->attribute_count, sizeof(brine_attribute)));
    for (size_t i = 0; ok && i < source->attribute_count; i++) {
        brine_attribute *attribute = &geometry->attributes[geometry->attribute_count++];
        *attribute = source->attributes[i];
        attribute->borrowed = true;
        ok = (attribute->name = strdup(attribute->name));
    }
    return brine_geometry_keep_if(ok, geometry);
}

brine_geometry *brine_geometry_keep_if(bool ok, brine_geometry *geometry) {
    if (!ok)
        brine_geometry_destroy(geometry);
    return ok ? geometry : NULL;
}

brine_geometry *brine_geometry_abandon(brine_geometry *geometry, brine_error *error) {
    return brine_geometry_keep_if(brine_fail_memory(error), geometry);
}

static void release_attribute(brine_attribute *attribute) {
    free(attribute->name);
    if (!attribute->borrowed)
        free(attribute->values[0]);
}

static void release_elements(brine_geometry *geometry) {
    if (geometry->elements.borrowed)
        return;
    free(geometry->elements.starts);
    free(geometry->elements.corners);
    free(geometry->elements.uvs);
    brine_finishes_release(geometry->elements.finishes, geometry->elements.count);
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
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (strcmp(geometry->attributes[i].name, name) == 0)
            return &geometry->attributes[i];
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
    size_t bytes = (geometry->point_count + 1) * brine_attribute_size(type);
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
    geometry->elements =
        (brine_elements){kind, element_count, calloc(element_count + 1, sizeof(size_t)),
                         calloc(corner_count + 1, sizeof(uint32_t))};
    return geometry->elements.starts && geometry->elements.corners;
}

bool brine_geometry_copy_faces(brine_geometry *geometry, const size_t *ends, size_t count,
                               const uint32_t *corners) {
    if (!brine_geometry_set_elements(geometry, BRINE_FACES, count, count ? ends[count - 1] : 0))
        return false;
    if (count) {
        memcpy(geometry->elements.starts + 1, ends, count * sizeof *ends);
        memcpy(geometry->elements.corners, corners, ends[count - 1] * sizeof *corners);
    }
    return true;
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
        geometry->elements.count = 0;
        for (size_t i = 0; i < count; i++) {
            geometry->elements.corners[i] = members[i].point;
            if (i + 1 == count || members[i + 1].curve != members[i].curve)
                geometry->elements.starts[++geometry->elements.count] = i + 1;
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

void brine_geometry_remove(brine_geometry *geometry, const char *name) {
    const brine_attribute *found = brine_geometry_find(geometry, name);
    if (!found)
        return;
    size_t index = (size_t)(found - geometry->attributes);
    release_attribute(&geometry->attributes[index]);
    memmove(&geometry->attributes[index], found + 1,
            (--geometry->attribute_count - index) * sizeof *found);
}

const brine_attribute *brine_geometry_find_sized(const brine_geometry *geometry, const char *name,
                                                 int components) {
    const brine_attribute *attribute = brine_geometry_find(geometry, name);
    return attribute && attribute->components == components ? attribute : NULL;
}

const brine_attribute *brine_geometry_require(const brine_geometry *geometry, const char *name,
                                              int components, brine_error *error) {
    const brine_attribute *attribute = brine_geometry_find(geometry, name);
    if (attribute && attribute->components == components)
        return attribute;
    if (attribute) {
        brine_fail(error, "the attribute '%s' is a %s: write its name as '%s:%s'", name,
                   components == 3 ? "number" : "vector", name, components == 3 ? "float" : "vec3");
        return NULL;
    }
    brine_suggestion suggestion = {.wrong = name};
    for (size_t i = 0; i < geometry->attribute_count; i++)
        brine_suggestion_offer(&suggestion, geometry->attributes[i].name);
    brine_fail(error, "the points have no attribute '%s'", name);
    brine_error_suggest(error, &suggestion);
    return NULL;
}

bool brine_geometry_require_faces(const brine_geometry *geometry, brine_error *error) {
    return geometry->elements.kind == BRINE_FACES || !geometry->point_count ||
           brine_fail(error, "it needs a mesh, but these points have no faces");
}

bool brine_geometry_has_same_faces(const brine_geometry *a, const brine_geometry *b) {
    size_t count = a->elements.count;
    return a->point_count == b->point_count && count && count == b->elements.count &&
           memcmp(a->elements.starts, b->elements.starts, (count + 1) * sizeof(size_t)) == 0 &&
           memcmp(a->elements.corners, b->elements.corners,
                  a->elements.starts[count] * sizeof(uint32_t)) == 0;
}

size_t brine_geometry_bytes(const brine_geometry *geometry) {
    size_t bytes = 0;
    if (geometry->elements.starts && !geometry->elements.borrowed)
        bytes = geometry->elements.starts[geometry->elements.count] * sizeof(uint32_t) +
                geometry->elements.count * sizeof(size_t);
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (!geometry->attributes[i].borrowed)
            bytes += geometry->point_count * brine_attribute_size(geometry->attributes[i].type) *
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
