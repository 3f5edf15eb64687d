/* The layers of an Alembic archive beneath its schemas. Ogawa is a tree of groups, whose leaves are
 * blocks of bytes. In it Alembic keeps a tree of objects, each with a tree of properties, and a
 * block for each sample of those. Only headers are read in opening it. */
#pragma once

#include "engine/base/memory.h"
#include "engine/base/text.h"
#include "engine/io/asset/shape.h"

/* Samples are at these times in each cycle. An acyclic one is a single very long cycle. */
typedef struct brine_abc_sampling {
    double cycle;
    brine_numbers times;
} brine_abc_sampling;

typedef struct brine_abc_property {
    const char *name, *metadata;
    enum {
        BRINE_ABC_COMPOUND,
        BRINE_ABC_SCALAR,
        BRINE_ABC_ARRAY
    } form;
    char type; /* as in brine_numbers; 0 for text */
    size_t extent, sample_count;
    size_t first_change, last_change; /* only the first sample and these are stored; 0 if none */
    const brine_abc_sampling *sampling;
    uint64_t group;
    struct brine_abc_property *first, *next; /* child and sibling */
} brine_abc_property;

typedef struct brine_abc_object {
    const char *name, *metadata;
    brine_abc_property properties;
    struct brine_abc_object *first, *next;
} brine_abc_object;

typedef struct brine_abc_archive {
    int descriptor;
    uint64_t size;
    const char *metadata;
    brine_abc_object top;
    brine_arena arena;
} brine_abc_archive;

/* Close it in any case. */
bool brine_abc_open(brine_abc_archive *archive, const char *path, brine_error *error);
void brine_abc_close(brine_abc_archive *archive);

/* The value of an entry in metadata, like "a=b;c=d". It is empty if there is none. */
brine_text brine_abc_entry(const char *metadata, const char *name);
/* NULL if there is none, or it has no samples, or `compound` is NULL. */
const brine_abc_property *brine_abc_find(const brine_abc_property *compound, const char *name);

double brine_abc_time(const brine_abc_property *property, size_t sample);
/* The last sample that is not after a time, or else the first. */
size_t brine_abc_sample(const brine_abc_property *property, double time);
/* Into the arena, with a 0 after it. Text is given as bytes. If `property` is NULL, so is the data.
 */
bool brine_abc_read(const brine_abc_archive *archive, const brine_abc_property *property,
                    size_t sample, brine_arena *arena, brine_numbers *numbers, brine_error *error);
