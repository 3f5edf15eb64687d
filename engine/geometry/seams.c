/* Where faces meet without sharing their points. */
#include "engine/geometry/faces.h"

#include "engine/base/map.h"
#include "engine/geometry/combine.h"

#include <stdlib.h>

uint32_t *brine_find_coincident(const brine_geometry *mesh, const brine_attribute *attribute) {
    uint32_t *firsts = calloc(mesh->point_count + 1, sizeof *firsts);
    brine_map seen = {0};
    bool ok = firsts;
    for (size_t point = 0; ok && point < mesh->point_count; point++) {
        double values[6] = {0}; /* adding to 0 turns -0 into 0 */
        for (int axis = 0; axis < 3; axis++)
            values[axis] += mesh->position[axis][point];
        for (int c = 0; attribute && c < attribute->components; c++)
            values[3 + c] += brine_attribute_get(attribute, c, point);
        brine_key key = BRINE_KEY_OF(values);
        size_t first = point;
        ok = brine_map_find(&seen, key, &first) || brine_map_put(&seen, key, point);
        firsts[point] = (uint32_t)first;
    }
    brine_map_release(&seen);
    if (ok)
        return firsts;
    free(firsts);
    return NULL;
}

static int compare_half_edges(const void *first, const void *second) {
    const brine_half_edge *a = first, *b = second;
    if (a->high != b->high)
        return a->high < b->high ? -1 : 1;
    return a->corner < b->corner ? -1 : 1;
}

/* Counts each half-edge in places[low], and first writes it there unless `halves` is NULL. */
static void deal_half_edges(const brine_elements *faces, const uint32_t *coincident, size_t *places,
                            brine_half_edge *halves) {
    for (size_t face = 0; face < faces->count; face++) {
        for (size_t corner = faces->starts[face]; corner < faces->starts[face + 1]; corner++) {
            uint32_t from = coincident[faces->corners[corner]],
                     to = coincident[faces->corners[brine_next_corner(faces, face, corner)]];
            brine_half_edge half = {from < to ? from : to, from < to ? to : from, face, corner};
            if (from != to && halves)
                halves[places[half.low]] = half;
            places[half.low] += from != to;
        }
    }
}

/* A counting sort by the low ends, which leaves only a few to compare at a time. */
brine_half_edge *brine_sort_half_edges(const brine_geometry *mesh, const uint32_t *coincident,
                                       size_t *count) {
    size_t *starts = calloc(mesh->point_count + 2, sizeof *starts);
    brine_half_edge *halves = starts ? calloc(brine_corner_count(mesh) + 1, sizeof *halves) : NULL;
    *count = 0;
    if (halves) {
        deal_half_edges(&mesh->elements, coincident, starts + 2, NULL);
        for (size_t point = 0; point < mesh->point_count; point++)
            starts[point + 2] += starts[point + 1];
        deal_half_edges(&mesh->elements, coincident, starts + 1, halves);
        for (size_t point = 0; point < mesh->point_count; point++)
            qsort(halves + starts[point], starts[point + 1] - starts[point], sizeof *halves,
                  compare_half_edges);
        *count = starts[mesh->point_count];
    }
    free(starts);
    return halves;
}

bool brine_find_shells(const brine_geometry *mesh, uint32_t *shells, uint8_t *closures) {
    uint32_t *coincident = brine_find_coincident(mesh, NULL);
    size_t count = 0;
    brine_half_edge *halves = coincident ? brine_sort_half_edges(mesh, coincident, &count) : NULL;
    bool ok = halves;
    for (size_t point = 0; ok && point < mesh->point_count; point++) {
        shells[point] = coincident[point];
        closures[point] = BRINE_WOUND_SHELL;
    }
    for (size_t i = 0; ok && i < count; i++)
        brine_join_sets(shells, halves[i].low, halves[i].high);
    for (size_t i = 0, end = 0; ok && i < count; i = end) {
        long balance = 0;
        end = i + brine_edge_valence(halves + i, halves + count);
        for (size_t k = i; k < end; k++)
            balance +=
                coincident[mesh->elements.corners[halves[k].corner]] == halves[k].low ? 1 : -1;
        uint8_t *closure = &closures[brine_first_of_set(shells, halves[i].low)];
        if (balance && *closure != BRINE_OPEN_SHELL)
            *closure = balance % 2 ? BRINE_OPEN_SHELL : BRINE_EVEN_SHELL;
    }
    for (uint32_t point = 0; ok && point < mesh->point_count; point++)
        closures[point] = closures[shells[point] = brine_first_of_set(shells, point)];
    free(coincident);
    free(halves);
    return ok;
}

/* ---- Joining points ---- */

/* Copies of these points, with the mesh's faces, whose corners the caller renumbers. */
static brine_geometry *with_points(const brine_geometry *mesh, const uint32_t *points,
                                   size_t count) {
    brine_geometry *result = brine_geometry_take(mesh, points, count);
    if (!result)
        return NULL;
    if (!brine_geometry_find(mesh, "id"))
        brine_geometry_remove(result, "id");
    result->elements = mesh->elements;
    result->elements.borrowed = true;
    return brine_geometry_keep_if(brine_geometry_own_elements(result), result);
}

/* The first point of each set stands for it. They come in the order of the `count` points in
 * `order`, or in their own if that is NULL. */
static brine_geometry *merge_sets(const brine_geometry *mesh, uint32_t *sets, const uint32_t *order,
                                  size_t count) {
    uint32_t *kept = calloc(mesh->point_count + 1, sizeof *kept), kept_count = 0;
    uint32_t *numbers = calloc(mesh->point_count + 1, sizeof *numbers); /* among the kept, plus 1 */
    bool ok = sets && kept && numbers;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t first = brine_first_of_set(sets, order ? order[i] : (uint32_t)i);
        if (!numbers[first]) {
            kept[kept_count++] = first;
            numbers[first] = kept_count;
        }
    }
    brine_geometry *result = ok ? with_points(mesh, kept, kept_count) : NULL;
    for (size_t i = 0; result && i < brine_corner_count(result); i++)
        result->elements.corners[i] =
            numbers[brine_first_of_set(sets, result->elements.corners[i])] - 1;
    free(kept);
    free(numbers);
    return result;
}

static void join_edge(const brine_elements *faces, const brine_half_edge pair[2],
                      const uint32_t *coincident, uint32_t *sets) {
    uint32_t ends[2][2];
    for (int k = 0; k < 2; k++) {
        ends[k][0] = faces->corners[pair[k].corner];
        ends[k][1] = faces->corners[brine_next_corner(faces, pair[k].face, pair[k].corner)];
    }
    bool opposed = coincident[ends[0][0]] != coincident[ends[1][0]];
    brine_join_sets(sets, ends[0][0], ends[1][opposed]);
    brine_join_sets(sets, ends[0][1], ends[1][!opposed]);
}

/* Where more than two faces meet, they pair off in order, since a file lists one part's faces
 * before the next one's. */
brine_geometry *brine_geometry_stitch(const brine_geometry *mesh) {
    uint32_t *coincident = brine_find_coincident(mesh, brine_geometry_find(mesh, "color"));
    uint32_t *sets = calloc(mesh->point_count + 1, sizeof *sets);
    for (size_t point = 0; sets && point < mesh->point_count; point++)
        sets[point] = (uint32_t)point;
    size_t count = 0;
    brine_half_edge *halves =
        coincident && sets ? brine_sort_half_edges(mesh, coincident, &count) : NULL;
    for (size_t i = 0; i + 1 < count; i++)
        if (brine_edge_valence(halves + i, halves + i + 2) == 2)
            join_edge(&mesh->elements, halves + i++, coincident, sets);
    brine_geometry *result = halves ? merge_sets(mesh, sets, NULL, mesh->point_count) : NULL;
    free(coincident);
    free(sets);
    free(halves);
    return result;
}

brine_geometry *brine_geometry_weld(const brine_geometry *mesh) {
    uint32_t *sets = brine_find_coincident(mesh, NULL);
    brine_geometry *result =
        merge_sets(mesh, sets, mesh->elements.corners, brine_corner_count(mesh));
    free(sets);
    if (result) {
        brine_geometry_remove(result, "normal");
        brine_geometry_remove(result, "crease");
    }
    return result;
}

brine_geometry *brine_geometry_join_like(const brine_geometry *mesh, const brine_geometry *model) {
    const uint32_t *own = mesh->elements.corners, *wanted = model->elements.corners;
    uint32_t *points = calloc(model->point_count + 1, sizeof *points);
    if (!points)
        return NULL;
    for (size_t i = 0; i < brine_corner_count(mesh); i++)
        points[wanted[i]] = own[i];
    bool fits = true;
    for (int axis = 0; axis < 3; axis++)
        for (size_t i = 0; i < brine_corner_count(mesh); i++)
            fits &= mesh->position[axis][points[wanted[i]]] == mesh->position[axis][own[i]];
    brine_geometry *result =
        fits ? with_points(mesh, points, model->point_count) : brine_geometry_derive(mesh);
    if (result && fits)
        memcpy(result->elements.corners, wanted, brine_corner_count(mesh) * sizeof *wanted);
    free(points);
    return result;
}
