/* Attributes' names as scripts write them. Kinds are needed before any file is read, so the usual
 * vectors are known by name, and others are written like "spin:vec3". */
#pragma once

#include "engine/geometry/columns.h"

typedef struct brine_typed_name {
    brine_name name;
    int components;
    bool is_declared; /* by a suffix, or as a usual name */
} brine_typed_name;

brine_typed_name brine_parse_name(brine_text written);

/* Finds a name among words like those. */
bool brine_find_name(const char *words, const char *name, brine_typed_name *found);

/* Parses up to `most` of such words, which may be NULL. Returns how many it has parsed. */
size_t brine_list_names(const char *words, brine_typed_name *names, size_t most);

/* Points that carry a texture have a reference position, and the gradient of each of its
 * components. */
enum {
    BRINE_REFERENCE_VECTORS = 4
};

/* Of those attributes. */
static inline const char *brine_reference_name(size_t vector) {
    return (const char *const[]){"reference", "reference_x", "reference_y", "reference_z"}[vector];
}
