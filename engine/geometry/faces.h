/* The shapes of a mesh's faces, and how they meet. What these return, the caller frees; they give
 * NULL or false if memory runs out. */
#pragma once

#include "brine.h"
#include "engine/geometry/geometry.h"

#ifdef __cplusplus
extern "C" {
#endif

static inline size_t brine_corner_count(const brine_geometry *geometry) {
    return geometry->elements.count ? geometry->elements.starts[geometry->elements.count] : 0;
}

static inline size_t brine_next_corner(const brine_elements *faces, size_t face, size_t corner) {
    return corner + 1 < faces->starts[face + 1] ? corner + 1 : faces->starts[face];
}

/* ---- Triangles ---- */

/* Its length is the face's area. */
void brine_face_normal(const brine_geometry *mesh, size_t face, double normal[3]);

brine_triangle *brine_triangles_of(const brine_geometry *mesh, brine_error *error);

/* ---- Normals ---- */

/* Adds each face's, by its area, to each of its points' sums. */
void brine_sum_face_normals(const brine_geometry *mesh, double (*sums)[3]);

/* Gives a mesh the attributes 'normal' and, if it has hard edges, 'crease', from three floats for
 * each corner. A corner whose normal is 0 takes its face's, as all do if `normals` is NULL. */
bool brine_set_corner_normals(brine_geometry *mesh, const float *normals);

/* ---- Edges ---- */

/* For each point, the first one at its position. If `attribute` is not NULL, they agree in it too.
 */
uint32_t *brine_find_coincident(const brine_geometry *mesh, const brine_attribute *attribute);

/* One side of a face. */
typedef struct brine_half_edge {
    uint32_t low, high;  /* its ends, each as the first point at that position */
    size_t face, corner; /* that it leaves from */
} brine_half_edge;

/* Those that lie on one edge follow each other, in their faces' order. Edges of no length are left
 * out. `coincident` is from brine_find_coincident. */
brine_half_edge *brine_sort_half_edges(const brine_geometry *mesh, const uint32_t *coincident,
                                       size_t *count);

/* How many, from `first` on and before `end`, lie on the same edge. */
static inline size_t brine_edge_valence(const brine_half_edge *first, const brine_half_edge *end) {
    const brine_half_edge *next = first;
    while (next < end && next->low == first->low && next->high == first->high)
        next++;
    return (size_t)(next - first);
}

/* Disjoint sets of points. Each entry is an earlier point of its set, or itself if it is the first.
 */
static inline uint32_t brine_first_of_set(uint32_t *sets, uint32_t point) {
    while (sets[point] != point)
        point = sets[point] = sets[sets[point]];
    return point;
}

static inline void brine_join_sets(uint32_t *sets, uint32_t a, uint32_t b) {
    a = brine_first_of_set(sets, a);
    b = brine_first_of_set(sets, b);
    sets[a > b ? a : b] = a > b ? b : a;
}

typedef enum brine_closure {
    BRINE_WOUND_SHELL, /* closed, with faces that agree: it runs along each edge as often each way
                        */
    BRINE_EVEN_SHELL,  /* closed, but its faces disagree */
    BRINE_OPEN_SHELL
} brine_closure;

/* A shell is a set of faces that hang together. This gives each point the first point of its shell,
 * and that shell's brine_closure. */
bool brine_find_shells(const brine_geometry *mesh, uint32_t *shells, uint8_t *closures);

/* ---- Joining points ---- */

/* For faces that a file stores apart. Points become one where two faces share an edge and its
 * colours, so parts that only touch keep their own. The points keep their order. */
brine_geometry *brine_geometry_stitch(const brine_geometry *mesh);

/* All points at one position become one, in the order that the faces use them. Normals are dropped.
 */
brine_geometry *brine_geometry_weld(const brine_geometry *mesh);

/* The mesh with the points and corners of `model`, whose faces must have the same sizes, if that
 * moves none of its corners. Otherwise it borrows the mesh as it is. */
brine_geometry *brine_geometry_join_like(const brine_geometry *mesh, const brine_geometry *model);

#ifdef __cplusplus
}
#endif
