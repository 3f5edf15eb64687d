/* Points with typed attributes, in structure-of-arrays form, which curves or faces may join. */
#pragma once

#include "brine_node.h"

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

struct brine_geometry {
    size_t point_count;
    double *position[3]; /* the values of the first attribute */
    brine_attribute *attributes;
    size_t attribute_count;

    /* Element i joins the points corners[starts[i]] up to, but not including, corners[starts[i +
     * 1]]. */
    brine_element_kind element_kind;
    size_t element_count;
    size_t *starts;
    uint32_t *corners;
    bool borrows_elements;

    brine_key key; /* of its content, for the data that is made from it */
    double age;    /* seconds from the time that it shows to that of the snapshot */
    bool ages;     /* false if it is meant to stand still */
};

/* All of these give zeroed arrays, and NULL or false if memory runs out. */
brine_geometry *brine_geometry_create(size_t point_count);
/* Borrows all the arrays of `source`, which must outlive it. */
brine_geometry *brine_geometry_derive(const brine_geometry *source);
void brine_geometry_destroy(brine_geometry *geometry);
/* Replaces any attribute of this name. The pointer lasts until the next one is added. */
brine_attribute *brine_geometry_add(brine_geometry *geometry, const char *name,
                                    brine_attribute_type type, int components);
bool brine_geometry_set_elements(brine_geometry *geometry, brine_element_kind kind,
                                 size_t element_count, size_t corner_count);
/* Makes one curve of all points that share a value of this attribute, in the points' order. */
bool brine_geometry_join_curves(brine_geometry *geometry, const brine_attribute *curve);

const brine_attribute *brine_geometry_find(const brine_geometry *geometry, const char *name);
/* Of the arrays that it owns. */
size_t brine_geometry_bytes(const brine_geometry *geometry);
brine_box brine_geometry_bounds(const brine_geometry *geometry);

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

#ifdef __cplusplus
}
#endif
