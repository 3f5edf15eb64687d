#include "tests/support/geometry.h"

#include "brine_base.h"
#include "engine/base/affine.h"
#include "tests/support/grids.h"

field open_geometry(const char *script, const field_options *options,
                    const brine_geometry **geometry) {
    field field = field_open(script, options);
    assert_non_null(*geometry = geometry_of(field.snapshot));
    return field;
}

size_t count_points(const char *script) {
    const brine_geometry *points = NULL;
    field field = open_geometry(script, NULL, &points);
    size_t count = points->point_count;
    field_close(&field);
    return count;
}

double attribute_at(const brine_geometry *geometry, const char *name, int component, size_t point) {
    const brine_attribute *attribute = brine_geometry_find(geometry, name);
    if (attribute && component < attribute->components && point < geometry->point_count)
        return brine_attribute_get(attribute, component, point);
    fail_msg("there is no %s[%d] at point %zu", name, component, point);
    return NAN;
}

double attribute_mean(const brine_geometry *geometry, const char *name, int component,
                      double power) {
    double sum = 0;
    for (size_t i = 0; i < geometry->point_count; i++)
        sum += pow(attribute_at(geometry, name, component, i), power);
    return sum / (double)geometry->point_count;
}

double enclosed_volume(const brine_geometry *mesh) {
    const brine_elements *faces = &mesh->elements;
    double volume = 0, corners[3][3], across[3];
    for (size_t face = 0; face < faces->count; face++) {
        for (size_t first = faces->starts[face], last = first + 2; last < faces->starts[face + 1];
             last++) {
            for (size_t k = 0; k < 9; k++)
                corners[k / 3][k % 3] =
                    mesh->position[k % 3][faces->corners[k < 3 ? first : last - 2 + k / 3]] -
                    mesh->position[k % 3][0];
            brine_cross(corners[1], corners[2], across);
            volume += brine_dot(corners[0], across) / 6;
        }
    }
    return volume;
}

bool is_watertight(const brine_geometry *mesh) {
    const brine_elements *faces = &mesh->elements;
    uint64_t balance = 0;
    for (size_t face = 0; face < faces->count; face++) {
        for (size_t corner = faces->starts[face], end = faces->starts[face + 1]; corner < end;
             corner++) {
            uint32_t from = faces->corners[corner],
                     to = faces->corners[corner + 1 < end ? corner + 1 : faces->starts[face]];
            balance += brine_random_bits(from, to) - brine_random_bits(to, from);
        }
    }
    return balance == 0;
}

double volume_of(const char *surface, double voxel) {
    const brine_geometry *mesh = NULL;
    field field = open_geometry(
        text("(%s):to_mesh { voxel = %g, normals = false, velocity = false }", surface, voxel),
        NULL, &mesh);
    assert_true(is_watertight(mesh));
    double volume = enclosed_volume(mesh);
    field_close(&field);
    return volume;
}
