/* Geometry as FBX, Alembic and USD store it: flat arrays, and primvars that each vary in their own
 * way. */
#pragma once

#include "engine/geometry/finish.h"
#include "engine/geometry/geometry.h"

/* In the machine's byte order, and perhaps not aligned. */
typedef struct brine_numbers {
    const void *data; /* NULL if the file has no such array */
    size_t count;
    char type; /* one of "bBhHiIqQefd", as in Python's struct */
} brine_numbers;

size_t brine_number_size(char type);
double brine_number_at(brine_numbers numbers, size_t index);

typedef enum brine_scope {
    BRINE_ON_THE_WHOLE,
    BRINE_ON_ELEMENTS,
    BRINE_ON_POINTS,
    BRINE_ON_CORNERS
} brine_scope;

typedef struct brine_primvar {
    const char *name; /* the file's own: "Cd", "st" and the like are translated */
    brine_scope scope;
    size_t width; /* numbers in a value */
    brine_numbers values, indices;
} brine_primvar;

typedef struct brine_shape {
    brine_element_kind kind;
    brine_numbers positions, sizes; /* the second, of faces or curves */
    brine_numbers corners;          /* curves have none, and take their points in turn */
    bool is_clockwise, is_periodic;
    bool is_smooth; /* it is given normals if it has none */
    BRINE_ARRAY(brine_primvar) primvars;
    BRINE_ARRAY(const brine_finish *) finishes;
    brine_numbers
        finish_numbers; /* by face; those past its end take the first finish that it names */
} brine_shape;

/* A point whose corners differ in colour is copied. Unless `copies` is NULL, it is set to an array
 * that the caller frees, with each point's next copy, or 0. A primvar that is too short for its
 * scope is left out. */
brine_geometry *brine_shape_build(const brine_shape *shape, uint32_t **copies, brine_error *error);

/* The times of two samples. They are the same if it has only one, or `is_held` beyond its first or
 * last. */
typedef struct brine_bracket {
    double start, end;
    bool is_held;
} brine_bracket;

/* What it gives owns its arrays. */
typedef brine_geometry *brine_sample_reader(void *user, double time, brine_error *error);

/* The nearer sample, moved to the time. Points that both have go straight between them, and get
 * that velocity unless they have their own; the rest go by their own. If it has none, it `ages`. */
brine_geometry *brine_shape_within(brine_sample_reader *read, void *user, brine_bracket span,
                                   double time, brine_error *error);
