/* Draco's compressed meshes, behind C. */
#pragma once

#include "brine_node.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(hidden)

typedef struct brine_draco_attribute {
    uint32_t id;       /* Draco's unique id */
    size_t components; /* up to 4; 0 if it is not wanted */
    float *values;     /* set by decoding, as they were stored: integers are not normalised */
} brine_draco_attribute;

typedef struct brine_draco_mesh {
    brine_draco_attribute *attributes;
    size_t attribute_count;

    /* Set by decoding. The caller frees `corners`, whose block holds the attributes' values too. */
    size_t point_count, corner_count;
    uint32_t *corners; /* of triangles */
} brine_draco_mesh;

bool brine_draco_decode(const char *bytes, size_t size, brine_draco_mesh *mesh, brine_error *error);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
