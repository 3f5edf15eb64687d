/* An FBX file as a tree of records, from either its binary or its text form. */
#pragma once

#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/io/asset/shape.h"

typedef struct brine_fbx_value {
    double number;
    int64_t id;      /* the same, exactly, if it is whole */
    brine_text text; /* a string, or an array's deflated bytes */
    brine_numbers array;
} brine_fbx_value;

typedef struct brine_fbx_record {
    brine_text name;
    brine_fbx_value *values;
    size_t value_count;
    struct brine_fbx_record *first, *next; /* child and sibling */
} brine_fbx_record;

/* Its records borrow the file's content. Release the arena in any case. */
typedef struct brine_fbx_document {
    brine_fbx_record root;
    bool is_text;
    int version; /* of a binary one, like 7400 */
    brine_arena arena;
    brine_error *error;
} brine_fbx_document;

bool brine_fbx_parse_records(brine_fbx_document *self, brine_text content);

/* These take NULL for a record, and give NULL or zeros for what is not there. */
const brine_fbx_record *brine_fbx_child(const brine_fbx_record *record, const char *name);
brine_fbx_value brine_fbx_value_at(const brine_fbx_record *record, size_t place);
/* The array in a child of this name. It lasts as long as the document. */
bool brine_fbx_array(brine_fbx_document *self, const brine_fbx_record *record, const char *name,
                     brine_numbers *array);
