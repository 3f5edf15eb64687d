/* Faces as triangles. A face that its first corner sees all of is a fan from there. Any other has
 * its ears clipped (Meisters, "Polygons have ears", 1975), in the plane that it is nearest to. */
#include "engine/geometry/faces.h"

#include <stdlib.h>

/* Twice the area of the fan's triangle that ends at the corner `last`, as a vector. */
static void fan_normal(const brine_geometry *mesh, size_t first, size_t last, double normal[3]) {
    const uint32_t *points = mesh->elements.corners;
    double edges[2][3];
    for (int axis = 0; axis < 3; axis++) {
        const double *along = mesh->position[axis];
        edges[0][axis] = along[points[last - 1]] - along[points[first]];
        edges[1][axis] = along[points[last]] - along[points[first]];
    }
    brine_cross(edges[0], edges[1], normal);
}

void brine_face_normal(const brine_geometry *mesh, size_t face, double normal[3]) {
    const size_t *starts = mesh->elements.starts;
    normal[0] = normal[1] = normal[2] = 0;
    for (size_t last = starts[face] + 2; last < starts[face + 1]; last++) {
        double part[3];
        fan_normal(mesh, starts[face], last, part);
        for (int axis = 0; axis < 3; axis++)
            normal[axis] += part[axis] / 2;
    }
}

static bool is_fan(const brine_geometry *mesh, size_t face, const double normal[3]) {
    const size_t *starts = mesh->elements.starts;
    for (size_t last = starts[face] + 2; last < starts[face + 1]; last++) {
        double part[3];
        fan_normal(mesh, starts[face], last, part);
        if (brine_dot(part, normal) < 0)
            return false;
    }
    return true;
}

/* ---- Clipping ears ---- */

typedef struct vertex {
    double x, y; /* in a plane where the face runs anticlockwise, and is longest along x */
    struct vertex *previous, *next; /* NULL once it is clipped */
    size_t turn;                    /* its latest place in the queue */
} vertex;

typedef struct outline {
    size_t first_corner, count;
    vertex *vertices;
    vertex **reflex; /* those that were not convex at the start, by x: only they can spoil an ear */
    size_t reflex_count;
    vertex **queue; /* to be tried; clipping an ear can make ears of its two neighbours only */
    size_t queued;
} outline;

/* Positive if c is to the left of the line from a to b. */
static double orientation(const vertex *a, const vertex *b, const vertex *c) {
    return (b->x - a->x) * (c->y - a->y) - (b->y - a->y) * (c->x - a->x);
}

static bool coincide(const vertex *a, const vertex *b) {
    return a->x == b->x && a->y == b->y;
}

static int compare_x(const void *first, const void *second) {
    const vertex *a = *(vertex *const *)first, *b = *(vertex *const *)second;
    return (a->x > b->x) - (a->x < b->x);
}

static void project(const outline *self, const brine_geometry *mesh, const double normal[3]) {
    const uint32_t *points = mesh->elements.corners + self->first_corner;
    int across = fabs(normal[0]) > fabs(normal[1]) ? 0 : 1;
    across = fabs(normal[2]) > fabs(normal[across]) ? 2 : across;
    const double *u = mesh->position[(across + 1) % 3], *v = mesh->position[(across + 2) % 3];
    double reach_u = 0, reach_v = 0, sign = normal[across] < 0 ? -1 : 1;
    for (size_t i = 0; i < self->count; i++) {
        reach_u = brine_max(reach_u, fabs(u[points[i]] - u[*points]));
        reach_v = brine_max(reach_v, fabs(v[points[i]] - v[*points]));
    }
    for (size_t i = 0; i < self->count; i++) {
        double x = u[points[i]] - u[*points], y = sign * (v[points[i]] - v[*points]);
        self->vertices[i] = (vertex){reach_u < reach_v ? y : x, reach_u < reach_v ? -x : y,
                                     &self->vertices[(i + self->count - 1) % self->count],
                                     &self->vertices[(i + 1) % self->count]};
    }
}

static size_t first_reflex_from(const outline *self, double x) {
    size_t low = 0, high = self->reflex_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (self->reflex[middle]->x < x)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* An outline passes twice through the ends of a bridge to a hole, so a vertex that lies on one of
 * the ear's corners does not spoil it. A tip of no area can always go. */
static bool is_ear(const outline *self, const vertex *tip) {
    const vertex *a = tip->previous, *b = tip->next;
    double area = orientation(a, tip, b), right = brine_max(tip->x, brine_max(a->x, b->x));
    if (area <= 0)
        return area == 0;
    for (size_t i = first_reflex_from(self, brine_min(tip->x, brine_min(a->x, b->x)));
         i < self->reflex_count && self->reflex[i]->x <= right; i++) {
        const vertex *other = self->reflex[i];
        if (other->next && orientation(a, tip, other) >= 0 && orientation(tip, b, other) >= 0 &&
            orientation(b, a, other) >= 0 && !coincide(other, a) && !coincide(other, tip) &&
            !coincide(other, b))
            return false;
    }
    return true;
}

static void enqueue(outline *self, vertex *candidate) {
    candidate->turn = self->queued;
    self->queue[self->queued++] = candidate;
}

/* Returns a vertex that is left. */
static vertex *clip(const outline *self, vertex *tip, brine_triangle triangle) {
    vertex *const corners[] = {tip->previous, tip, tip->next};
    for (int k = 0; k < 3; k++)
        triangle[k] = self->first_corner + (size_t)(corners[k] - self->vertices);
    corners[0]->next = corners[2];
    corners[2]->previous = corners[0];
    tip->next = tip->previous = NULL;
    return corners[2];
}

static void clip_ears(outline *self, brine_triangle *triangles) {
    for (vertex *at = self->vertices; at < self->vertices + self->count; at++) {
        enqueue(self, at);
        if (orientation(at->previous, at, at->next) <= 0)
            self->reflex[self->reflex_count++] = at;
    }
    qsort(self->reflex, self->reflex_count, sizeof(vertex *), compare_x);
    vertex *left = self->vertices;
    size_t made = 0;
    for (size_t turn = 0; turn < self->queued && made < self->count - 2; turn++) {
        vertex *tip = self->queue[turn];
        if (tip->turn != turn || !is_ear(self, tip))
            continue;
        left = clip(self, tip, triangles[made++]);
        enqueue(self, left->previous);
        enqueue(self, left);
    }
    while (made < self->count - 2) /* a face that crosses itself may run out of ears */
        left = clip(self, left, triangles[made++]);
}

static bool cut_face(const brine_geometry *mesh, size_t face, brine_triangle *triangles) {
    size_t first = mesh->elements.starts[face], count = mesh->elements.starts[face + 1] - first;
    double normal[3] = {0};
    if (count > 3)
        brine_face_normal(mesh, face, normal);
    if (count <= 3 || is_fan(mesh, face, normal)) {
        for (size_t i = 0; i + 2 < count; i++)
            memcpy(triangles[i], (brine_triangle){first, first + i + 1, first + i + 2},
                   sizeof *triangles);
        return true;
    }
    outline self = {first, count, calloc(count, sizeof(vertex)), calloc(count, sizeof(vertex *)),
                    .queue = calloc(3 * count, sizeof(vertex *))};
    bool ok = self.vertices && self.reflex && self.queue;
    if (ok) {
        project(&self, mesh, normal);
        clip_ears(&self, triangles);
    }
    free(self.vertices);
    free(self.reflex);
    free(self.queue);
    return ok;
}

size_t brine_geometry_triangle_count(const brine_geometry *geometry) {
    const brine_elements *faces = &geometry->elements;
    return faces->kind == BRINE_FACES ? brine_corner_count(geometry) - 2 * faces->count : 0;
}

bool brine_geometry_triangulate(const brine_geometry *geometry, brine_triangle *triangles,
                                brine_error *error) {
    const brine_elements *faces = &geometry->elements;
    for (size_t face = 0; faces->kind == BRINE_FACES && face < faces->count; face++)
        if (!cut_face(geometry, face, triangles + (faces->starts[face] - 2 * face)))
            return brine_fail_memory(error);
    return true;
}

brine_triangle *brine_triangles_of(const brine_geometry *mesh, brine_error *error) {
    brine_triangle *triangles = calloc(brine_geometry_triangle_count(mesh) + 1, sizeof *triangles);
    if (triangles ? brine_geometry_triangulate(mesh, triangles, error) : brine_fail_memory(error))
        return triangles;
    free(triangles);
    return NULL;
}
