/* Geometry, as hosts read it. */
#include "engine/eval/snapshot.h"

#include "engine/geometry/geometry.h"

const brine_geometry *brine_snapshot_geometry(const brine_snapshot *snapshot, size_t output,
                                              brine_error *error) {
    const brine_program *program = snapshot->program;
    if (output >= program->request_count) {
        brine_fail(error, "the program has no output %zu", output);
        return NULL;
    }
    if (!snapshot->geometries[output])
        brine_fail(error, "the output '%s' is a field, not geometry",
                   program->requests[output].output);
    return snapshot->geometries[output];
}

brine_layout brine_geometry_layout(const brine_geometry *geometry) {
    const brine_elements *elements = &geometry->elements;
    return (brine_layout){geometry->point_count,
                          elements->kind == BRINE_FACES ? elements->count : 0,
                          elements->kind == BRINE_CURVES ? elements->count : 0,
                          elements->starts,
                          elements->corners,
                          elements->uvs,
                          geometry->prototype};
}

/* Names that start with a space are the nodes' own. */
const char *brine_geometry_attribute(const brine_geometry *geometry, size_t index) {
    for (size_t i = 0; i < geometry->attribute_count; i++)
        if (geometry->attributes[i].name[0] != ' ' && index-- == 0)
            return geometry->attributes[i].name;
    return NULL;
}

int brine_geometry_components(const brine_geometry *geometry, const char *attribute) {
    const brine_attribute *found = brine_geometry_find(geometry, attribute);
    return found ? found->components : 0;
}

bool brine_geometry_read(const brine_geometry *geometry, const char *attribute, size_t first,
                         size_t count, brine_precision precision, void *values, size_t stride,
                         brine_error *error) {
    const brine_attribute *found = brine_geometry_require(
        geometry, attribute, brine_geometry_components(geometry, attribute), error);
    if (!found)
        return false;
    if (first > geometry->point_count || count > geometry->point_count - first)
        return brine_fail(error, "there are %zu points, so %zu from %zu on cannot be read",
                          geometry->point_count, count, first);
    size_t size = precision == BRINE_DOUBLE ? sizeof(double) : sizeof(float);
    if (count > 1 && stride < size * (size_t)found->components)
        return brine_fail(error, "a stride of %zu bytes is too short for '%s'", stride, attribute);
    for (size_t i = 0; i < count; i++) {
        for (int c = 0; c < found->components; c++) {
            char *place = (char *)values + i * stride + (size_t)c * size;
            double value = brine_attribute_get(found, c, first + i);
            if (precision == BRINE_DOUBLE)
                memcpy(place, &value, sizeof value);
            else
                memcpy(place, &(float){(float)value}, sizeof(float));
        }
    }
    return true;
}
