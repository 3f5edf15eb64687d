/* Each column of voxels along z counts the faces that it passes, by the shells that they belong to.
 * A shell is a solid, whichever way it faces, unless it
 * faces against the mesh as a whole and lies wholly within solids: then it hollows one of them out.
 * So parts may overlap, or be inside out, and a hollow may hold a solid in turn.
 *
 * Counting needs shells that are closed, with faces that agree. Whatever lies in the box about all
 * the other shells is taken to be solid, and so is left to the fill from outside. */
#include "engine/geometry/cavities.h"

/* Voxels. Faces that are nearer than this along a column abut, and have no gap between them. */
#define TOUCHING 1e-2

typedef struct shell {
    double volume, area; /* the first is negative if its faces look inward */
    bool is_ragged;      /* its faces leave holes, or disagree */
    bool is_opposed;     /* it faces against the mesh as a whole */
    bool is_exposed;     /* somewhere it is within no solid */
} shell;

typedef struct crossing {
    int32_t x, y;
    double z;
    uint32_t shell;
    int step; /* 1 into the shell, and -1 out of it */
} crossing;

typedef struct survey {
    const brine_geometry *mesh;
    const brine_triangle *triangles;
    size_t triangle_count;
    double voxel_size;
    uint32_t *sets; /* of the points, by shell */
    shell *shells;  /* by their first points */
    brine_box ragged;
    BRINE_ARRAY(crossing) crossings;
    BRINE_ARRAY(brine_gap) gaps;
} survey;

/* ---- Shells ---- */

static uint32_t shell_of(const survey *self, size_t corner) {
    return self->sets[self->mesh->elements.corners[corner]];
}

/* In voxels. */
static void corners_of(const survey *self, size_t triangle, double corners[3][3]) {
    const uint32_t *points = self->mesh->elements.corners;
    for (int k = 0; k < 9; k++)
        corners[k / 3][k % 3] =
            self->mesh->position[k % 3][points[self->triangles[triangle][k / 3]]] /
            self->voxel_size;
}

static bool find_shells(const survey *self) {
    uint8_t *closures = calloc(self->mesh->point_count + 1, sizeof *closures);
    bool ok = closures && brine_find_shells(self->mesh, self->sets, closures);
    for (size_t point = 0; ok && point < self->mesh->point_count; point++)
        self->shells[point].is_ragged = closures[point] != BRINE_WOUND_SHELL;
    free(closures);
    return ok;
}

static void measure_triangle(const survey *self, size_t triangle) {
    uint32_t first = shell_of(self, self->triangles[triangle][0]);
    double corners[3][3], normal[3];
    corners_of(self, triangle, corners);
    for (int axis = 0; axis < 3; axis++) {
        corners[1][axis] -= corners[0][axis];
        corners[2][axis] -= corners[0][axis];
        corners[0][axis] -= self->mesh->position[axis][first] / self->voxel_size;
    }
    brine_cross(corners[1], corners[2], normal);
    self->shells[first].volume += brine_dot(corners[0], normal) / 6;
    self->shells[first].area += brine_length(normal) / 2;
}

/* A shell whose faces all have twins at their backs has no volume, and no side that is in. */
static void judge_shells(survey *self) {
    double total = 0;
    for (size_t triangle = 0; triangle < self->triangle_count; triangle++)
        measure_triangle(self, triangle);
    shell *end = self->shells + self->mesh->point_count;
    for (shell *shell = self->shells; shell < end; shell++) {
        shell->is_ragged |= fabs(shell->volume) < 1e-6 * shell->area;
        total += shell->is_ragged ? fabs(shell->volume) : shell->volume;
    }
    for (shell *shell = self->shells; shell < end; shell++)
        shell->is_opposed = shell->volume * total < 0;
    self->ragged = brine_box_empty();
    for (size_t i = 0; i < brine_corner_count(self->mesh); i++) {
        brine_box point;
        for (int axis = 0; axis < 3; axis++)
            point.low[axis] = point.high[axis] =
                self->mesh->position[axis][self->mesh->elements.corners[i]] / self->voxel_size;
        if (self->shells[shell_of(self, i)].is_ragged)
            brine_box_include(&self->ragged, &point);
    }
}

/* ---- Crossings. A column meets exactly one of two faces that share an edge, since both work the
 * edge out from the same ends in the same order, and a range holds only its lower limit. ---- */

/* Where the plane at this x cuts a triangle: the y and z of both ends. Returns 1 or -1 for the way
 * that the triangle faces along z, or 0 if it is not cut. */
static int cut_triangle(double corners[3][3], double x, double ends[2][2]) {
    int found = 0;
    for (int k = 0; k < 3; k++) {
        const double *from = corners[k], *to = corners[(k + 1) % 3];
        if ((from[0] <= x) == (to[0] <= x))
            continue;
        bool returns = to[0] <= x;
        const double *left = returns ? to : from, *right = returns ? from : to;
        double share = (x - left[0]) / (right[0] - left[0]);
        for (int c = 0; c < 2; c++)
            ends[returns][c] = left[c + 1] + share * (right[c + 1] - left[c + 1]);
        found++;
    }
    return !found ? 0 : ends[0][0] < ends[1][0] ? 1 : -1;
}

static bool add_crossings(survey *self, size_t triangle) {
    uint32_t number = shell_of(self, self->triangles[triangle][0]);
    const shell *shell = &self->shells[number];
    double corners[3][3], ends[2][2] = {{0}};
    if (shell->is_ragged)
        return true;
    corners_of(self, triangle, corners);
    double left = brine_min(corners[0][0], brine_min(corners[1][0], corners[2][0])),
           right = brine_max(corners[0][0], brine_max(corners[1][0], corners[2][0]));
    for (int32_t x = (int32_t)ceil(left); x < right; x++) {
        int facing = cut_triangle(corners, x, ends), step = shell->volume > 0 ? -facing : facing;
        const double *low = ends[facing < 0], *high = ends[facing > 0];
        for (int32_t y = (int32_t)ceil(low[0]); facing && y < high[0]; y++) {
            double z = low[1] + (y - low[0]) / (high[0] - low[0]) * (high[1] - low[1]);
            if (!BRINE_PUSH(self->crossings, (crossing){x, y, z, number, step}))
                return false;
        }
    }
    return true;
}

static int compare_crossings(const void *first, const void *second) {
    const crossing *a = first, *b = second;
    if (a->x != b->x)
        return a->x < b->x ? -1 : 1;
    if (a->y != b->y)
        return a->y < b->y ? -1 : 1;
    return (a->z > b->z) - (a->z < b->z);
}

/* ---- Walking along the columns. The counts are 0 again at the end of each. ---- */

/* Whether there is a stretch of column between this crossing and the next. */
static bool has_stretch_after(const survey *self, const crossing *at) {
    return at + 1 < self->crossings.items + self->crossings.count && at[1].x == at->x &&
           at[1].y == at->y && at[1].z - at->z > TOUCHING;
}

static bool is_among_ragged(const survey *self, const crossing *at, double z) {
    const double place[] = {at->x, at->y, z};
    bool is_inside = true;
    for (int axis = 0; axis < 3; axis++)
        is_inside &=
            place[axis] >= self->ragged.low[axis] && place[axis] <= self->ragged.high[axis];
    return is_inside;
}

static void find_exposed(const survey *self) {
    int solids = 0;
    for (size_t i = 0; i < self->crossings.count; i++) {
        const crossing *at = &self->crossings.items[i];
        shell *shell = &self->shells[at->shell];
        solids += shell->is_opposed ? 0 : at->step;
        shell->is_exposed |= !solids && !is_among_ragged(self, at, at->z);
    }
}

/* Only a hollow makes a gap among ragged shells. */
static bool add_gap(survey *self, const crossing *at, bool is_hollowed) {
    double first = ceil(at->z), last = floor(at[1].z);
    bool is_doubtful = is_among_ragged(self, at, brine_clamp(self->ragged.low[2], at->z, at[1].z));
    return first > last || (is_doubtful && !is_hollowed) ||
           BRINE_PUSH(self->gaps, (brine_gap){at->x, at->y, (int32_t)first, (int32_t)last});
}

static bool list_gaps(survey *self) {
    int solids = 0, hollows = 0;
    for (size_t i = 0; i < self->crossings.count; i++) {
        const crossing *at = &self->crossings.items[i];
        const shell *shell = &self->shells[at->shell];
        *(shell->is_opposed && !shell->is_exposed ? &hollows : &solids) += at->step;
        if (abs(solids) <= hollows && has_stretch_after(self, at) &&
            !add_gap(self, at, hollows > 0))
            return false;
    }
    return true;
}

static bool walk_columns(survey *self) {
    judge_shells(self);
    for (size_t triangle = 0; triangle < self->triangle_count; triangle++)
        if (!add_crossings(self, triangle))
            return false;
    if (self->crossings.count)
        qsort(self->crossings.items, self->crossings.count, sizeof(crossing), compare_crossings);
    find_exposed(self);
    return list_gaps(self);
}

bool brine_find_gaps(const brine_geometry *mesh, const brine_triangle *triangles, double voxel_size,
                     brine_gaps *found) {
    survey self = {mesh,
                   triangles,
                   brine_geometry_triangle_count(mesh),
                   voxel_size,
                   calloc(mesh->point_count + 1, sizeof(uint32_t)),
                   calloc(mesh->point_count + 1, sizeof(shell))};
    bool ok = self.sets && self.shells && find_shells(&self) && walk_columns(&self);
    *found = (brine_gaps){self.gaps.items, self.gaps.count};
    free(self.sets);
    free(self.shells);
    free(self.crossings.items);
    return ok;
}

unsigned brine_gaps_at(const brine_gaps *gaps, int32_t x, int32_t y, int32_t z) {
    size_t low = 0, high = gaps->count;
    while (low < high) {
        const brine_gap *gap = &gaps->gaps[(low + high) / 2];
        if (gap->x != x ? gap->x < x : gap->y != y ? gap->y < y : gap->last < z)
            low = (low + high) / 2 + 1;
        else
            high = (low + high) / 2;
    }
    unsigned bits = 0;
    for (; low < gaps->count; low++) {
        const brine_gap *gap = &gaps->gaps[low];
        if (gap->x != x || gap->y != y || gap->first > z + 7)
            break;
        for (int32_t k = 0; k < 8; k++)
            bits |= (unsigned)(z + k >= gap->first && z + k <= gap->last) << k;
    }
    return bits;
}
