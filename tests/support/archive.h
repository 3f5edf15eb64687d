/* Writing small Alembic archives. Lists end with an entry that has no name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct archive_property {
    const char *name;
    char type; /* as in brine_numbers; 's' for `text`; 0 for a compound */
    int extent;
    const double *values;
    size_t size;         /* numbers in a sample; 0 for a scalar, which has `extent` of them */
    size_t samples;      /* 0 for one */
    const size_t *sizes; /* by sample, in place of `size` */
    const char *metadata, *text;
    const struct archive_property *children;
} archive_property;

typedef struct archive_object {
    const char *name, *schema;
    const archive_property *properties; /* of its schema */
    const struct archive_object *children;
    archive_property own; /* beside its schema */
} archive_object;

/* Of all its properties. */
typedef struct archive_times {
    double cycle; /* 0 if they are acyclic */
    const double *times;
    size_t count;
} archive_times;

#define NUMBERS(...) ((const double[]){__VA_ARGS__})
#define PROPERTIES(...) ((const archive_property[]){__VA_ARGS__, {0}})
#define OBJECTS(...) ((const archive_object[]){__VA_ARGS__, {0}})

void write_archive(const char *path, archive_times times, const archive_object *objects);
