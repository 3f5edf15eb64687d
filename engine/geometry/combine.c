#include "engine/geometry/combine.h"

#include "engine/geometry/faces.h"
#include "engine/geometry/finish.h"

#include <stdlib.h>
#include <string.h>

brine_geometry *brine_geometry_slice(const brine_geometry *source, size_t first, size_t count) {
    brine_geometry *slice = brine_geometry_derive(source);
    if (!slice)
        return NULL;
    slice->point_count = count;
    slice->first_id += first;
    slice->elements = (brine_elements){0};
    for (brine_attribute *attribute = slice->attributes;
         attribute < slice->attributes + slice->attribute_count; attribute++)
        for (int c = 0; c < attribute->components; c++)
            attribute->values[c] =
                (char *)attribute->values[c] + first * brine_attribute_size(attribute->type);
    for (int axis = 0; axis < 3; axis++)
        slice->position[axis] += first;
    return slice;
}

static void gather(const brine_attribute *to, const brine_attribute *from, const uint32_t *points,
                   size_t count) {
    for (int c = 0; c < from->components; c++) {
        char *into = to->values[c];
        const char *values = from->values[c];
        if (from->type == BRINE_ATTRIBUTE_FLOAT)
            for (size_t i = 0; i < count; i++)
                memcpy(into + sizeof(float) * i, values + sizeof(float) * points[i], sizeof(float));
        else
            for (size_t i = 0; i < count; i++)
                memcpy(into + sizeof(double) * i, values + sizeof(double) * points[i],
                       sizeof(double));
    }
}

brine_geometry *brine_geometry_take(const brine_geometry *source, const uint32_t *points,
                                    size_t count) {
    brine_geometry *result = brine_geometry_create(count);
    const brine_attribute *to = result ? result->attributes : NULL;
    for (size_t a = 0; to && a < source->attribute_count; a++) {
        const brine_attribute *from = &source->attributes[a];
        if (a == 0 || (to = brine_geometry_add(result, from->name, from->type, from->components)))
            gather(to, from, points, count);
    }
    if (to && !brine_geometry_find(source, "id") &&
        (to = brine_geometry_add(result, "id", BRINE_ATTRIBUTE_INTEGER, 1)))
        for (size_t i = 0; i < count; i++)
            brine_attribute_set(to, 0, i, (double)(source->first_id + points[i]));
    return brine_geometry_keep_if(to, result);
}

/* ---- Elements ---- */

/* Leaves room for this many, and a count of 0. */
static bool reserve_elements(brine_geometry *geometry, brine_element_kind kind, size_t count,
                             size_t corners, bool has_uvs, bool has_finishes) {
    brine_elements *elements = &geometry->elements;
    bool ok = brine_geometry_set_elements(geometry, kind, count, corners) &&
              (!has_uvs || (elements->uvs = calloc(2 * corners + 1, sizeof(float)))) &&
              (!has_finishes || (elements->finishes = calloc(count + 1, sizeof(brine_finish *))));
    elements->count = 0;
    return ok;
}

/* A corner's point becomes numbers[point] - 1, and 0 drops its element. Without `numbers`, it only
 * moves up by `offset`. */
static void append_elements(brine_elements *to, const brine_elements *from, const uint32_t *numbers,
                            size_t offset) {
    for (size_t element = 0; element < from->count; element++) {
        size_t end = to->starts[to->count];
        bool whole = true;
        for (size_t corner = from->starts[element]; corner < from->starts[element + 1];
             corner++, end++) {
            uint32_t point = from->corners[corner];
            whole &= !numbers || numbers[point];
            to->corners[end] = numbers ? numbers[point] - 1 : (uint32_t)(point + offset);
            if (from->uvs)
                memcpy(to->uvs + 2 * end, from->uvs + 2 * corner, 2 * sizeof(float));
        }
        if (whole && from->finishes)
            brine_finishes_append(to->finishes, to->count, from->finishes[element]);
        if (whole)
            to->starts[++to->count] = end;
    }
}

bool brine_geometry_keep_elements(brine_geometry *result, const brine_geometry *source,
                                  const uint32_t *points) {
    const brine_elements *elements = &source->elements;
    if (!elements->kind)
        return true;
    uint32_t *numbers = calloc(source->point_count + 1, sizeof *numbers);
    bool ok =
        numbers && reserve_elements(result, elements->kind, elements->count,
                                    brine_corner_count(source), elements->uvs, elements->finishes);
    for (size_t i = 0; ok && i < result->point_count; i++)
        numbers[points[i]] = (uint32_t)i + 1;
    if (ok)
        append_elements(&result->elements, elements, numbers, 0);
    free(numbers);
    return ok;
}

static bool concatenate_elements(brine_geometry *result, const brine_geometry *const *parts,
                                 size_t count) {
    size_t elements = 0, corners = 0, offset = 0;
    unsigned kinds = 0;
    bool has_uvs = false, has_finishes = false;
    for (size_t i = 0; i < count; i++) {
        kinds |= parts[i]->elements.kind;
        elements += parts[i]->elements.count;
        corners += brine_corner_count(parts[i]);
        has_uvs |= parts[i]->elements.uvs != NULL;
        has_finishes |= parts[i]->elements.finishes != NULL;
    }
    if (kinds != BRINE_CURVES && kinds != BRINE_FACES)
        return true;
    if (!reserve_elements(result, (brine_element_kind)kinds, elements, corners, has_uvs,
                          has_finishes))
        return false;
    for (size_t i = 0; i < count; offset += parts[i++]->point_count)
        append_elements(&result->elements, &parts[i]->elements, NULL, offset);
    return true;
}

bool brine_geometry_own_elements(brine_geometry *geometry) {
    const brine_elements lent = geometry->elements;
    if (!lent.borrowed)
        return true;
    if (!reserve_elements(geometry, lent.kind, lent.count, brine_corner_count(geometry), lent.uvs,
                          lent.finishes))
        return false;
    append_elements(&geometry->elements, &lent, NULL, 0);
    return true;
}

static void swap_corners(const brine_elements *faces, size_t a, size_t b) {
    uint32_t point = faces->corners[a];
    faces->corners[a] = faces->corners[b];
    faces->corners[b] = point;
    for (size_t c = 0; faces->uvs && c < 2; c++) {
        float coordinate = faces->uvs[2 * a + c];
        faces->uvs[2 * a + c] = faces->uvs[2 * b + c];
        faces->uvs[2 * b + c] = coordinate;
    }
}

bool brine_geometry_reverse_faces(brine_geometry *geometry) {
    const brine_elements *faces = &geometry->elements;
    if (faces->kind != BRINE_FACES)
        return true;
    if (!brine_geometry_own_elements(geometry))
        return false;
    for (size_t face = 0; face < faces->count; face++)
        for (size_t a = faces->starts[face] + 1, b = faces->starts[face + 1] - 1; a < b; a++, b--)
            swap_corners(faces, a, b);
    return true;
}

/* ---- Attributes ---- */

void brine_attribute_copy(const brine_attribute *to, size_t first, const brine_attribute *from,
                          size_t count) {
    size_t size = brine_attribute_size(to->type);
    for (int c = 0; c < to->components; c++) {
        if (to->type == from->type)
            memcpy((char *)to->values[c] + first * size, from->values[c], count * size);
        else
            for (size_t i = 0; i < count; i++)
                brine_attribute_set(to, c, first + i, brine_attribute_get(from, c, i));
    }
}

/* Parts that differ in its type make it a double. */
static bool admit(brine_geometry *result, const brine_attribute *from, brine_error *error) {
    const brine_attribute *known = brine_geometry_find(result, from->name);
    if (known && known->components != from->components)
        return brine_fail(error, "'%s' is a vector on some points and a number on others",
                          from->name);
    return (known && (known->type == from->type || known->type == BRINE_ATTRIBUTE_DOUBLE)) ||
           brine_geometry_add(result, from->name, known ? BRINE_ATTRIBUTE_DOUBLE : from->type,
                              from->components) ||
           brine_fail_memory(error);
}

/* Among meshes that have colours or normals, one without them is to look as it does alone: white,
 * and faceted. Its points start at `first`. */
static bool fill_shading(brine_geometry *result, size_t first, const brine_geometry *part) {
    const brine_attribute *colors = brine_geometry_find_sized(result, "color", 3);
    if (colors && !brine_geometry_find(part, "color"))
        for (size_t i = 0; i < part->point_count; i++)
            brine_attribute_set_vector(colors, first + i, (const double[]){1, 1, 1});
    if (!brine_geometry_find_sized(result, "normal", 3) || brine_geometry_find(part, "normal"))
        return true;
    brine_geometry *faceted = brine_geometry_derive(part);
    bool ok = faceted && brine_set_corner_normals(faceted, NULL);
    for (int k = 0; ok && k < 2; k++) {
        const brine_attribute *from = brine_geometry_find(faceted, k ? "crease" : "normal");
        if (from && (ok = admit(result, from, NULL)))
            brine_attribute_copy(brine_geometry_find(result, from->name), first, from,
                                 part->point_count);
    }
    brine_geometry_destroy(faceted);
    return ok;
}

brine_geometry *brine_geometry_concatenate(const brine_geometry *const *parts, size_t count,
                                           brine_error *error) {
    size_t total = 0, first = 0;
    for (size_t i = 0; i < count; i++)
        total += parts[i]->point_count;
    brine_geometry *result = brine_geometry_create(total);
    bool ok = (result && concatenate_elements(result, parts, count)) || brine_fail_memory(error);
    for (size_t i = 0; i < count; i++)
        for (size_t a = 0; ok && a < parts[i]->attribute_count; a++)
            ok = admit(result, &parts[i]->attributes[a], error);
    for (size_t i = 0; ok && i < count; first += parts[i++]->point_count)
        for (size_t a = 0; a < parts[i]->attribute_count; a++)
            brine_attribute_copy(brine_geometry_find(result, parts[i]->attributes[a].name), first,
                                 &parts[i]->attributes[a], parts[i]->point_count);
    first = 0;
    for (size_t i = 0; ok && i < count; first += parts[i++]->point_count)
        ok = parts[i]->elements.kind != BRINE_FACES || fill_shading(result, first, parts[i]) ||
             brine_fail_memory(error);
    return brine_geometry_keep_if(ok, result);
}

const brine_attribute *brine_geometry_own(brine_geometry *geometry, const char *name) {
    const brine_attribute *attribute = brine_geometry_find(geometry, name), lent = *attribute;
    if (lent.borrowed &&
        (attribute = brine_geometry_add(geometry, name, lent.type, lent.components)))
        brine_attribute_copy(attribute, 0, &lent, geometry->point_count);
    return attribute;
}

bool brine_geometry_store_ids(brine_geometry *geometry) {
    if (brine_geometry_find_sized(geometry, "id", 1))
        return true;
    const brine_attribute *ids = brine_geometry_add(geometry, "id", BRINE_ATTRIBUTE_INTEGER, 1);
    for (size_t i = 0; ids && i < geometry->point_count; i++)
        brine_attribute_set(ids, 0, i, (double)(geometry->first_id + i));
    return ids;
}

/* ---- Transforms ---- */

static bool map_vectors(brine_geometry *geometry, const char *name, const brine_affine *map,
                        bool to_unit) {
    if (!brine_geometry_find_sized(geometry, name, 3))
        return true;
    const brine_attribute *attribute = brine_geometry_own(geometry, name);
    for (size_t i = 0; attribute && i < geometry->point_count; i++) {
        double old[3], mapped[3];
        for (int c = 0; c < 3; c++)
            old[c] = brine_attribute_get(attribute, c, i);
        brine_affine_point(map, old, mapped);
        double length = to_unit ? brine_length(mapped) : 1;
        for (int c = 0; c < 3; c++)
            brine_attribute_set(attribute, c, i, length > 0 ? mapped[c] / length : 0);
    }
    return attribute;
}

double brine_volume_scale(const brine_affine *map) {
    double across[3];
    brine_cross(map->rows[1], map->rows[2], across);
    return brine_dot(map->rows[0], across);
}

/* A radius keeps its sphere's share of the volume. */
static bool scale_radii(brine_geometry *geometry, const brine_affine *map) {
    double scale = cbrt(fabs(brine_volume_scale(map)));
    if (!brine_geometry_find_sized(geometry, "radius", 1))
        return true;
    const brine_attribute *radii = brine_geometry_own(geometry, "radius");
    for (size_t i = 0; radii && i < geometry->point_count; i++)
        brine_attribute_set(radii, 0, i, scale * brine_attribute_get(radii, 0, i));
    return radii;
}

bool brine_geometry_transform(brine_geometry *geometry, const brine_affine *map) {
    brine_affine linear = *map, inverse = *map, across = {{{0}}};
    brine_affine_invert(map, &inverse);
    for (int row = 0; row < 3; row++) {
        linear.rows[row][3] = 0;
        for (int column = 0; column < 3; column++)
            across.rows[row][column] = inverse.rows[column][row];
    }
    return map_vectors(geometry, "position", map, false) &&
           map_vectors(geometry, "velocity", &linear, false) &&
           map_vectors(geometry, "normal", &across, true) &&
           map_vectors(geometry, "wavevector", &across, false) && scale_radii(geometry, map) &&
           (brine_volume_scale(map) >= 0 || brine_geometry_reverse_faces(geometry));
}
