/* Points with typed attributes, in structure-of-arrays form, which curves or faces may join. */
#pragma once

#include "brine_base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum brine_attribute_type {
    BRINE_ATTRIBUTE_FLOAT,
    BRINE_ATTRIBUTE_DOUBLE,
    BRINE_ATTRIBUTE_INTEGER, /* int64_t */
} brine_attribute_type;

typedef struct brine_attribute {
    char *name;
    brine_attribute_type type;
    int components;  /* 1 or 3 */
    void *values[3]; /* an array for each component */
    bool borrowed;   /* the arrays belong to another geometry */
} brine_attribute;

typedef enum brine_element_kind {
    BRINE_NO_ELEMENTS,
    BRINE_CURVES,
    BRINE_FACES
} brine_element_kind;

/* Element i joins the points corners[starts[i]] up to, but not including, corners[starts[i + 1]].
 */
typedef struct brine_elements {
    brine_element_kind kind;
    size_t count;
    size_t *starts;
    uint32_t *corners;
    float *uvs;                           /* two for each corner; NULL if there are none */
    const struct brine_finish **finishes; /* one for each face, as in finish.h; or NULL */
    bool borrowed;
} brine_elements;

struct brine_geometry {
    size_t point_count;
    double *position[3]; /* the values of the first attribute */
    brine_attribute *attributes;
    size_t attribute_count;
    brine_elements elements;
    size_t first_id;                 /* without an attribute 'id', points are numbered from this */
    const brine_geometry *prototype; /* as in brine_layout; only hosts see such geometry */

    brine_key key; /* of its content, for the data that is made from it */
    double age;    /* seconds from the time that it shows to that of the snapshot */
    bool ages;     /* false if it is meant to stand still */
};

/* All of these give zeroed arrays, and NULL or false if memory runs out. */
brine_geometry *brine_geometry_create(size_t point_count);
/* Borrows all the arrays of `source`, which must outlive it. */
brine_geometry *brine_geometry_derive(const brine_geometry *source);
void brine_geometry_destroy(brine_geometry *geometry);
/* Returns the geometry if `ok`. Otherwise it destroys it, and returns NULL. */
brine_geometry *brine_geometry_keep_if(bool ok, brine_geometry *geometry);
/* Destroys an unfinished geometry, reports that memory ran out, and returns NULL. */
brine_geometry *brine_geometry_abandon(brine_geometry *geometry, brine_error *error);
/* Replaces any attribute of this name. The pointer lasts until the next one is added. */
brine_attribute *brine_geometry_add(brine_geometry *geometry, const char *name,
                                    brine_attribute_type type, int components);
bool brine_geometry_set_elements(brine_geometry *geometry, brine_element_kind kind,
                                 size_t element_count, size_t corner_count);
/* `ends` tells where each face ends among the corners. */
bool brine_geometry_copy_faces(brine_geometry *geometry, const size_t *ends, size_t count,
                               const uint32_t *corners);
/* Makes one curve of all points that share a value of this attribute, in the points' order. */
bool brine_geometry_join_curves(brine_geometry *geometry, const brine_attribute *curve);

void brine_geometry_remove(brine_geometry *geometry, const char *name);

const brine_attribute *brine_geometry_find(const brine_geometry *geometry, const char *name);
/* NULL too if it has another number of components. */
const brine_attribute *brine_geometry_find_sized(const brine_geometry *geometry, const char *name,
                                                 int components);
/* The same, but that is a failure, whose message lists what there is. */
const brine_attribute *brine_geometry_require(const brine_geometry *geometry, const char *name,
                                              int components, brine_error *error);
/* Fails if it has points but is not a mesh. */
bool brine_geometry_require_faces(const brine_geometry *geometry, brine_error *error);
/* False if they have none. */
bool brine_geometry_has_same_faces(const brine_geometry *a, const brine_geometry *b);
/* Of the arrays that it owns. */
size_t brine_geometry_bytes(const brine_geometry *geometry);
brine_box brine_geometry_bounds(const brine_geometry *geometry);

static inline size_t brine_attribute_size(brine_attribute_type type) {
    return type == BRINE_ATTRIBUTE_FLOAT ? sizeof(float) : sizeof(double);
}

static inline double brine_attribute_get(const brine_attribute *attribute, int component,
                                         size_t point) {
    const void *values = attribute->values[component];
    if (attribute->type == BRINE_ATTRIBUTE_FLOAT)
        return ((const float *)values)[point];
    if (attribute->type == BRINE_ATTRIBUTE_DOUBLE)
        return ((const double *)values)[point];
    return (double)((const int64_t *)values)[point];
}

static inline void brine_attribute_set(const brine_attribute *attribute, int component,
                                       size_t point, double value) {
    void *values = attribute->values[component];
    if (attribute->type == BRINE_ATTRIBUTE_FLOAT)
        ((float *)values)[point] = (float)value;
    else if (attribute->type == BRINE_ATTRIBUTE_DOUBLE)
        ((double *)values)[point] = value;
    else
        ((int64_t *)values)[point] = (int64_t)brine_clamp(value, -0x1p62, 0x1p62);
}

static inline void brine_attribute_vector(const brine_attribute *attribute, size_t point,
                                          double vector[3]) {
    for (int c = 0; c < 3; c++)
        vector[c] = brine_attribute_get(attribute, c, point);
}

static inline void brine_attribute_set_vector(const brine_attribute *attribute, size_t point,
                                              const double vector[3]) {
    for (int c = 0; c < 3; c++)
        brine_attribute_set(attribute, c, point, vector[c]);
}

/* `ids` is the geometry's attribute 'id', or NULL if it has none. */
static inline int64_t brine_point_id(const brine_geometry *geometry, const brine_attribute *ids,
                                     size_t point) {
    return ids ? (int64_t)brine_attribute_get(ids, 0, point)
               : (int64_t)(geometry->first_id + point);
}

static inline void brine_point_position(const brine_geometry *geometry, size_t point,
                                        double position[3]) {
    for (int axis = 0; axis < 3; axis++)
        position[axis] = geometry->position[axis][point];
}

#ifdef __cplusplus
}
#endif
