/* Hard edges. Files give each corner a normal, but a point has only one: their mean. Its attribute
 * 'crease' keeps the least angle between those that differ, which is enough to tell the faces on
 * each side apart again, and stays so however the mesh is moved, cut or merged. */
#include "engine/geometry/faces.h"

#include <stdlib.h>

#define RADIANS (BRINE_PI / 180)
#define LEAST_CREASE (0.5 * RADIANS) /* normals that differ by less were only rounded apart */

enum {
    NEIGHBOURS = 32 /* a corner is compared with this many of its point's, on each side */
};

typedef struct corner {
    size_t number;
    double normal[3];
} corner;

/* Point i's corners are corners[starts[i]] up to before corners[starts[i + 1]]. */
typedef struct stars {
    size_t *starts;
    corner *corners;
} stars;

/* The corners have their faces' normals. A counting sort: `starts` is two ahead while it counts,
 * and one ahead while it fills. */
static bool find_stars(stars *self, const brine_geometry *mesh) {
    const brine_elements *faces = &mesh->elements;
    *self = (stars){calloc(mesh->point_count + 2, sizeof(size_t)),
                    calloc(brine_corner_count(mesh) + 1, sizeof(corner))};
    if (!self->starts || !self->corners)
        return false;
    for (size_t i = 0; i < brine_corner_count(mesh); i++)
        self->starts[(size_t)faces->corners[i] + 2]++;
    for (size_t point = 0; point < mesh->point_count; point++)
        self->starts[point + 2] += self->starts[point + 1];
    for (size_t face = 0; face < faces->count; face++) {
        corner made = {faces->starts[face]};
        brine_face_normal(mesh, face, made.normal);
        brine_normalize(made.normal);
        for (; made.number < faces->starts[face + 1]; made.number++)
            self->corners[self->starts[(size_t)faces->corners[made.number] + 1]++] = made;
    }
    return true;
}

static void release_stars(const stars *self) {
    free(self->starts);
    free(self->corners);
}

/* ---- From corners to points ---- */

void brine_sum_face_normals(const brine_geometry *mesh, double (*sums)[3]) {
    const brine_elements *faces = &mesh->elements;
    for (size_t face = 0; face < faces->count; face++) {
        double normal[3];
        brine_face_normal(mesh, face, normal);
        for (size_t corner = faces->starts[face]; corner < faces->starts[face + 1]; corner++)
            for (int c = 0; c < 3; c++)
                sums[faces->corners[corner]][c] += normal[c];
    }
}

static void take_normal(corner *corner, const float *normals) {
    const float *given = normals + 3 * corner->number;
    double normal[] = {given[0], given[1], given[2]}, length = brine_length(normal);
    for (int c = 0; c < 3 && length > 0 && isfinite(length); c++)
        corner->normal[c] = normal[c] / length;
}

/* Each distinct normal counts once, however many faces have it. Returns the crease, in radians. */
static double merge_star(const corner *star, size_t count, double mean[3]) {
    double same = cos(LEAST_CREASE), nearest = -2;
    for (size_t i = 0; i < count; i++) {
        bool is_new = brine_length(star[i].normal) > 0;
        for (size_t k = i > NEIGHBOURS ? i - NEIGHBOURS : 0; is_new && k < i; k++) {
            double cosine = brine_dot(star[i].normal, star[k].normal);
            is_new = cosine < same;
            if (is_new && brine_length(star[k].normal) > 0)
                nearest = brine_max(nearest, cosine);
        }
        for (int c = 0; c < 3 && is_new; c++)
            mean[c] += star[i].normal[c];
    }
    if (count && brine_length(mean) < 1e-6) /* as on a sheet that has two sides */
        memcpy(mean, star->normal, sizeof star->normal);
    brine_normalize(mean);
    return nearest < -1.5 ? 0 : acos(brine_max(nearest, -1));
}

bool brine_set_corner_normals(brine_geometry *mesh, const float *normals) {
    stars stars;
    bool ok = find_stars(&stars, mesh) &&
              brine_geometry_add(mesh, "normal", BRINE_ATTRIBUTE_FLOAT, 3) &&
              brine_geometry_add(mesh, "crease", BRINE_ATTRIBUTE_FLOAT, 1);
    const brine_attribute *means = brine_geometry_find(mesh, "normal"),
                          *creases = brine_geometry_find(mesh, "crease");
    bool is_smooth = true;
    for (size_t i = 0; ok && normals && i < brine_corner_count(mesh); i++)
        take_normal(&stars.corners[i], normals);
    for (size_t point = 0; ok && point < mesh->point_count; point++) {
        const size_t *starts = stars.starts + point;
        double mean[3] = {0},
               crease = merge_star(stars.corners + starts[0], starts[1] - starts[0], mean);
        brine_attribute_set_vector(means, point, mean);
        brine_attribute_set(creases, 0, point, crease / RADIANS);
        is_smooth &= crease == 0;
    }
    if (is_smooth)
        brine_geometry_remove(mesh, "crease");
    release_stars(&stars);
    return ok;
}

/* ---- And back ---- */

static void split_star(const corner *star, size_t count, double crease, float *normals) {
    double least = cos(crease / 2);
    for (size_t i = 0; i < count; i++) {
        double sum[3] = {0};
        for (size_t k = i > NEIGHBOURS ? i - NEIGHBOURS : 0; k < count && k <= i + NEIGHBOURS; k++)
            for (int c = 0; c < 3 && brine_dot(star[i].normal, star[k].normal) > least; c++)
                sum[c] += star[k].normal[c];
        brine_normalize(sum);
        for (size_t c = 0; c < 3; c++)
            normals[3 * star[i].number + c] = (float)sum[c];
    }
}

bool brine_geometry_corner_normals(const brine_geometry *geometry, float *normals,
                                   brine_error *error) {
    const brine_attribute *means = brine_geometry_require(geometry, "normal", 3, error),
                          *creases = brine_geometry_find_sized(geometry, "crease", 1);
    if (!means || !brine_geometry_require_faces(geometry, error))
        return false;
    for (size_t i = 0; i < 3 * brine_corner_count(geometry); i++)
        normals[i] =
            (float)brine_attribute_get(means, (int)(i % 3), geometry->elements.corners[i / 3]);
    if (!creases)
        return true;
    stars stars;
    bool ok = find_stars(&stars, geometry);
    for (size_t point = 0; ok && point < geometry->point_count; point++) {
        const size_t *starts = stars.starts + point;
        double crease = brine_attribute_get(creases, 0, point) * RADIANS;
        if (crease > 0)
            split_star(stars.corners + starts[0], starts[1] - starts[0], crease, normals);
    }
    release_stars(&stars);
    return ok || brine_fail_memory(error);
}
