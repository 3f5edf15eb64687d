/* Numbers in files, as text or in either byte order. */
#pragma once

#include "engine/base/text.h"
#include "engine/geometry/geometry.h"

typedef enum brine_encoding {
    BRINE_AS_TEXT,
    BRINE_LITTLE_ENDIAN,
    BRINE_BIG_ENDIAN
} brine_encoding;

typedef struct brine_scalar {
    const char *name;
    size_t size; /* in bytes */
    enum {
        BRINE_SIGNED,
        BRINE_UNSIGNED,
        BRINE_REAL
    } form;
} brine_scalar;

/* By its name in PLY or VTK. */
bool brine_scalar_named(brine_text name, const brine_scalar **type, brine_error *error);
const brine_scalar *brine_scalar_of(const char *name);
brine_attribute_type brine_scalar_storage(const brine_scalar *type);

/* Takes one number off `rest`. */
bool brine_take_scalar(brine_text *rest, brine_encoding encoding, const brine_scalar *type,
                       double *value, brine_error *error);
/* A whole number from 0 up, as a word. */
bool brine_take_count(brine_text *rest, size_t *count, brine_error *error);

/* Every value takes a byte at least, so with this a false count cannot cause a huge allocation. */
bool brine_check_room(brine_text rest, size_t rows, size_t columns, const char *what,
                      brine_error *error);
