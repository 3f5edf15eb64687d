/* Wavefront's libraries of materials. */
#pragma once

#include "engine/base/map.h"
#include "engine/geometry/finish.h"

/* A zeroed library is empty. */
typedef struct brine_mtl {
    brine_finish_set *set;
    BRINE_ARRAY(brine_finish *) finishes;
    brine_map places; /* by their names */
} brine_mtl;

/* Release the library in any case. */
bool brine_mtl_read(brine_mtl *library, const char *path, brine_error *error);
/* NULL if it has none of this name. */
const brine_finish *brine_mtl_find(const brine_mtl *library, const char *name);
void brine_mtl_release(brine_mtl *library);
