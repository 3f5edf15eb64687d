/* Small tools for the authors of nodes and solvers. */
#ifndef BRINE_BASE_H
#define BRINE_BASE_H

#include "brine_node.h"

#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Returns false, as brine_fail does. */
static inline bool brine_fail_memory(brine_error *error) {
    brine_fail(error, "out of memory");
    return false;
}

/* The key of an array, or of a struct without padding. */
#define BRINE_KEY_OF(object) brine_key_add((brine_key){{0}}, &(object), sizeof(object))

/* Like brine_parallel_for, for tasks that can fail or be cancelled. It gives the error of the
 * lowest index that failed. */
typedef bool brine_attempt(void *user, size_t index, int worker, brine_error *error);
BRINE_API bool brine_try_all(brine_context *context, size_t count, brine_attempt *attempt,
                             void *user, brine_error *error);

/* ---- Boxes and vectors ---- */

/* The empty box has low above high, so including a box in it gives that box. */
BRINE_API brine_box brine_box_empty(void);
BRINE_API brine_box brine_box_world(void);
BRINE_API bool brine_box_is_empty(const brine_box *box);
BRINE_API void brine_box_include(brine_box *box, const brine_box *other);
BRINE_API brine_box brine_box_intersection(const brine_box *a, const brine_box *b);
/* Sets `center`, and returns half the length of the box's diagonal. */
BRINE_API double brine_box_center(const brine_box *box, double center[3]);

static inline double brine_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static inline double brine_length(const double a[3]) {
    return sqrt(brine_dot(a, a));
}

static inline void brine_cross(const double a[3], const double b[3], double result[3]) {
    for (int c = 0; c < 3; c++)
        result[c] = a[(c + 1) % 3] * b[(c + 2) % 3] - a[(c + 2) % 3] * b[(c + 1) % 3];
}

/* The zero vector is left unchanged. */
static inline void brine_normalize(double a[3]) {
    double length = brine_length(a);
    for (int c = 0; c < 3 && length > 0; c++)
        a[c] /= length;
}

/* Projects `a` onto the plane with this unit normal, and normalises it. */
static inline void brine_flatten(double a[3], const double normal[3]) {
    double along = brine_dot(a, normal);
    for (int c = 0; c < 3; c++)
        a[c] -= along * normal[c];
    brine_normalize(a);
}

/* ---- Growing arrays ---- */

/* A zeroed array is empty; free(array.items) releases it. */
#define BRINE_ARRAY(type)                                                                          \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* `items` is the address of the array's pointer. */
BRINE_API bool brine_array_reserve(void *items, size_t *capacity, size_t count, size_t size);

#define BRINE_RESERVE(array, wanted)                                                               \
    brine_array_reserve(&(array).items, &(array).capacity, wanted,                                 \
                        sizeof(__typeof__(*(array).items)))

/* Appends an item, and tells whether there was memory for it. */
#define BRINE_PUSH(array, ...)                                                                     \
    (BRINE_RESERVE(array, (array).count + 1) &&                                                    \
     ((array).items[(array).count] = (__VA_ARGS__), (array).count++, true))

/* ---- Counter-based random numbers: pure functions of a seed and an id, so that results do not
 * depend on order or on threads ---- */

/* Particles' ids are within this, so that they are exact as doubles. */
#define BRINE_ID_MASK ((UINT64_C(1) << 53) - 1)

/* The finaliser of SplitMix64. */
static inline uint64_t brine_scramble(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t brine_random_bits(uint64_t seed, uint64_t id) {
    return brine_scramble(brine_scramble(seed + 0x9e3779b97f4a7c15U) + id * 0x9e3779b97f4a7c15U);
}

/* A uniform random number in [0, 1). */
static inline float brine_random_share(uint64_t seed, uint64_t id) {
    return (float)(brine_random_bits(seed, id) >> 40) * 0x1p-24F;
}

/* ---- The cells of an endless integer lattice, and a hash table from them to 32-bit values ---- */

/* Voxel coordinates stay within this, which leaves room to add to them in 32 bits. */
#define BRINE_VOXEL_LIMIT (1 << 29)

#define BRINE_BAND_VOXELS 3.0 /* on each side of a level set that Brine makes */

typedef enum brine_interpolation {
    BRINE_LINEAR,
    BRINE_NEAREST,
    BRINE_CUBIC
} brine_interpolation;

typedef struct brine_coordinate {
    int32_t x, y, z;
} brine_coordinate;

typedef struct brine_lattice_slot {
    brine_coordinate cell;
    uint32_t value; /* 0 in an empty slot, and so for every cell that was never set */
} brine_lattice_slot;

typedef struct brine_lattice {
    brine_lattice_slot *slots;
    size_t count, capacity;
    int shift; /* takes a hash to a slot */
} brine_lattice;

BRINE_API bool brine_lattice_start(brine_lattice *lattice);
BRINE_API void brine_lattice_release(brine_lattice *lattice);
/* `value` must not be 0. False if out of memory. */
BRINE_API bool brine_lattice_set(brine_lattice *lattice, brine_coordinate cell, uint32_t value);

/* For unsigned scalars or vectors. */
#define BRINE_LATTICE_HASH(lattice, x, y, z)                                                       \
    (((x)*0xd1b54a33U + (y)*0xabc98389U + (z)*0x8cb92ba7U) >> (lattice)->shift)

/* The cell's slot, or the empty one where it would go, searching from its hash. */
static inline brine_lattice_slot *brine_lattice_probe(const brine_lattice *lattice,
                                                      brine_coordinate cell, uint32_t hash) {
    for (size_t i = hash;; i = (i + 1) & (lattice->capacity - 1)) {
        brine_lattice_slot *slot = &lattice->slots[i];
        if (((slot->cell.x ^ cell.x) | (slot->cell.y ^ cell.y) | (slot->cell.z ^ cell.z)) == 0 ||
            !slot->value)
            return slot;
    }
}

static inline brine_lattice_slot *brine_lattice_slot_of(const brine_lattice *lattice,
                                                        brine_coordinate cell) {
    return brine_lattice_probe(
        lattice, cell,
        BRINE_LATTICE_HASH(lattice, (uint32_t)cell.x, (uint32_t)cell.y, (uint32_t)cell.z));
}

static inline uint32_t brine_lattice_get(const brine_lattice *lattice, brine_coordinate cell) {
    return brine_lattice_slot_of(lattice, cell)->value;
}

/* The coordinates of some cells, tiles or leaves. */
typedef BRINE_ARRAY(brine_coordinate) brine_places;

/* Places that are listed once, however often they are added. It starts as zeros. */
typedef struct brine_place_set {
    brine_places places;
    brine_lattice numbers; /* each one's index in that list, plus 1 */
} brine_place_set;

/* Returns the place's index plus 1, or 0 if out of memory. */
BRINE_API uint32_t brine_place_set_add(brine_place_set *set, brine_coordinate place);
BRINE_API void brine_place_set_release(brine_place_set *set);

static inline int32_t brine_coordinate_along(brine_coordinate a, int axis) {
    return axis == 0 ? a.x : axis == 1 ? a.y : a.z;
}

static inline brine_coordinate brine_coordinate_add(brine_coordinate a, brine_coordinate b) {
    return (brine_coordinate){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline brine_coordinate brine_coordinate_scale(brine_coordinate a, int32_t factor) {
    return (brine_coordinate){a.x * factor, a.y * factor, a.z * factor};
}

/* The cell that contains `a`, in a lattice that is 2^levels times coarser. */
static inline brine_coordinate brine_coordinate_coarsen(brine_coordinate a, int levels) {
    return (brine_coordinate){a.x >> levels, a.y >> levels, a.z >> levels};
}

/* Cell `index` of a cube that is `size` cells wide and starts at `first` on each axis; z runs
 * fastest, as in a brick. */
static inline brine_coordinate brine_coordinate_in_cube(int32_t index, int32_t size,
                                                        int32_t first) {
    return (brine_coordinate){first + index / (size * size), first + index / size % size,
                              first + index % size};
}

/* Cells from low to high, both included. */
typedef struct brine_span {
    brine_coordinate low, high;
} brine_span;

static inline double brine_span_size(const brine_span *span) {
    return ((double)span->high.x - span->low.x + 1) * ((double)span->high.y - span->low.y + 1) *
           ((double)span->high.z - span->low.z + 1);
}

static inline bool brine_span_holds(const brine_span *span, brine_coordinate a) {
    return a.x >= span->low.x && a.x <= span->high.x && a.y >= span->low.y && a.y <= span->high.y &&
           a.z >= span->low.z && a.z <= span->high.z;
}

static inline brine_span brine_span_coarsen(brine_span span, int levels) {
    return (brine_span){brine_coordinate_coarsen(span.low, levels),
                        brine_coordinate_coarsen(span.high, levels)};
}

static inline void brine_span_advance(const brine_span *span, brine_coordinate *cell) {
    if (++cell->z <= span->high.z)
        return;
    cell->z = span->low.z;
    if (++cell->y <= span->high.y)
        return;
    cell->y = span->low.y;
    cell->x++;
}

/* The span must not be empty. */
#define BRINE_EACH_CELL(cell, span)                                                                \
    for (brine_coordinate cell = (span).low; (cell).x <= (span).high.x;                            \
         brine_span_advance(&(span), &(cell)))

#ifdef __cplusplus
}
#endif
#endif
