#include "tools/render/octree.h"

#include <stdlib.h>

#define CLEARANCE_ERROR 0.03 /* of a node's size */
#define THICK 6.0            /* tolerances: a voxel that may be thicker takes several steps, */
#define MOST_STEPS 3.0       /* but no more than this */

enum {
    STEP_Y = RENDER_CORNERS,
    STEP_X = RENDER_CORNERS * RENDER_CORNERS,
    HALF = RENDER_BRICK / 2,
};

/* ---- Building ---- */

static bool add_node(render_octree *tree, render_node node) {
    if (tree->count == tree->capacity) {
        size_t capacity = 2 * tree->capacity + 64;
        render_node *nodes = realloc(tree->nodes, capacity * sizeof *nodes);
        if (!nodes)
            return false;
        tree->nodes = nodes;
        tree->capacity = capacity;
    }
    tree->nodes[tree->count++] = node;
    return true;
}

bool render_octree_start(render_octree *tree, const brine_box *bounds) {
    vec3 low = vec3_of(bounds->low), sides = subtract(vec3_of(bounds->high), low);
    double size = exp2(ceil(log2(1.2 * larger(larger(sides.x, sides.y), larger(sides.z, 1e-9)))));
    double voxel = size / RENDER_BRICK;
    vec3 voxels = {floor(low.x / voxel), floor(low.y / voxel), floor(low.z / voxel)};
    *tree = (render_octree){scale(voxels, voxel), size};
    return add_node(tree, (render_node){.is_leaf = true});
}

void render_octree_release(render_octree *tree) {
    for (size_t i = 0; i < tree->count; i++)
        free(tree->nodes[i].values);
    free(tree->nodes);
    *tree = (render_octree){0};
}

bool render_octree_add_child(render_octree *tree, size_t parent, int octant) {
    render_node child = {.is_leaf = true, .level = (uint8_t)(tree->nodes[parent].level + 1)};
    for (int axis = 0; axis < 3; axis++)
        child.place[axis] = 2 * tree->nodes[parent].place[axis] + (octant >> (2 - axis) & 1);
    if (!add_node(tree, child))
        return false;
    tree->nodes[parent].children[octant] = (uint32_t)tree->count - 1;
    tree->nodes[parent].is_leaf = false;
    return true;
}

vec3 render_octree_position(const render_octree *tree, const render_node *node, vec3 shares) {
    vec3 place = {node->place[0] + shares.x, node->place[1] + shares.y, node->place[2] + shares.z};
    return add_scaled(tree->corner, place, render_octree_node_size(tree, node->level));
}

static bool has_values(render_node *node) {
    return node->values || (node->values = calloc(RENDER_BRICK_VALUES, sizeof(float)));
}

/* Makes the node if need be. NULL if memory runs out. */
static float *values_at(render_octree *tree, int level, int32_t x, int32_t y, int32_t z) {
    size_t index = 0;
    for (int shift = level - 1; shift >= 0; shift--) {
        int octant = (x >> shift & 1) << 2 | (y >> shift & 1) << 1 | (z >> shift & 1);
        if (!tree->nodes[index].children[octant] && !render_octree_add_child(tree, index, octant))
            return NULL;
        index = tree->nodes[index].children[octant];
    }
    return has_values(&tree->nodes[index]) ? tree->nodes[index].values : NULL;
}

/* A quadratic B-spline along one axis, whose weights always add up to 1. */
typedef struct spline {
    int32_t first; /* corner */
    float weights[3];
    int32_t nodes[2]; /* the first and last that hold one of its corners */
} spline;

static spline spline_at(double voxels, int level) {
    int32_t nearest = (int32_t)(voxels + 0.5), last = (1 << level) - 1;
    float t = (float)(voxels - nearest);
    int32_t low = (nearest - 2) >> 3, high = (nearest + 1) >> 3;
    return (spline){nearest - 1,
                    {0.5F * (0.5F - t) * (0.5F - t), 0.75F - t * t, 0.5F * (0.5F + t) * (0.5F + t)},
                    {low > 0 ? low : 0, high < last ? high : last}};
}

static void add_spline(float *values, const spline along[3], const int32_t node[3], float peak) {
    int first[3], from[3], to[3];
    for (int axis = 0; axis < 3; axis++) {
        first[axis] = along[axis].first - RENDER_BRICK * node[axis];
        from[axis] = first[axis] < 0 ? -first[axis] : 0;
        to[axis] = first[axis] + 3 > RENDER_CORNERS ? RENDER_CORNERS - first[axis] : 3;
    }
    for (int i = from[0]; i < to[0]; i++) {
        for (int j = from[1]; j < to[1]; j++) {
            int row = (first[0] + i) * STEP_X + (first[1] + j) * STEP_Y + first[2];
            float weight = peak * along[0].weights[i] * along[1].weights[j];
            for (int k = from[2]; k < to[2]; k++)
                values[row + k] += weight * along[2].weights[k];
        }
    }
}

bool render_octree_splat(render_octree *tree, vec3 position, int level, float cross_section) {
    double per_metre = RENDER_BRICK / render_octree_node_size(tree, level);
    vec3 voxels = scale(subtract(position, tree->corner), per_metre);
    const spline along[] = {spline_at(voxels.x, level), spline_at(voxels.y, level),
                            spline_at(voxels.z, level)};
    float peak = (float)(cross_section * per_metre * per_metre * per_metre);
    for (int32_t x = along[0].nodes[0]; x <= along[0].nodes[1]; x++) {
        for (int32_t y = along[1].nodes[0]; y <= along[1].nodes[1]; y++) {
            for (int32_t z = along[2].nodes[0]; z <= along[2].nodes[1]; z++) {
                float *values = values_at(tree, level, x, y, z);
                if (!values)
                    return false;
                add_spline(values, along, (const int32_t[]){x, y, z}, peak);
            }
        }
    }
    return true;
}

static const float *first_of_octant(const float *values, int octant) {
    return values +
           (ptrdiff_t)HALF * ((octant >> 2) * STEP_X + (octant >> 1 & 1) * STEP_Y + (octant & 1));
}

static float peak_of_octant(const float *first) {
    float peak = 0;
    for (ptrdiff_t x = 0; x <= HALF; x++)
        for (ptrdiff_t y = 0; y <= HALF; y++)
            for (const float *row = first + x * STEP_X + y * STEP_Y, *at = row; at <= row + HALF;
                 at++)
                peak = *at > peak ? *at : peak;
    return peak;
}

/* Trilinear, so the child then holds exactly what its parent's octant did. */
static void add_doubled(float *to, const float *first) {
    for (ptrdiff_t x = 0; x < RENDER_CORNERS; x++) {
        for (ptrdiff_t y = 0; y < RENDER_CORNERS; y++, to += RENDER_CORNERS) {
            const float *near = first + x / 2 * STEP_X + y / 2 * STEP_Y,
                        *far = near + x % 2 * STEP_X;
            float row[HALF + 1];
            for (ptrdiff_t z = 0, up = y % 2 * STEP_Y; z <= HALF; z++)
                row[z] = (near[z] + near[z + up] + far[z] + far[z + up]) / 8;
            for (int z = 0; z < RENDER_CORNERS; z++)
                to[z] += row[z / 2] + row[(z + 1) / 2];
        }
    }
}

bool render_octree_finish(render_octree *tree) {
    for (render_node *node = tree->nodes; node < tree->nodes + tree->count; node++) {
        float most = 0;
        for (int octant = 0; node->values && octant < 8; octant++) {
            const float *first = first_of_octant(node->values, octant);
            render_node *child = &tree->nodes[node->children[octant]];
            float peak = peak_of_octant(first);
            if (!node->children[octant])
                most = fmaxf(most, node->peaks[octant] = peak);
            else if (peak > 0 && !has_values(child))
                return false;
            else if (peak > 0)
                add_doubled(child->values, first);
        }
        for (int octant = 0; node->is_leaf && octant < 8; octant++)
            node->peaks[octant] = most;
        if (most == 0) {
            free(node->values);
            node->values = NULL;
        }
    }
    return true;
}

/* ---- Marching ---- */

/* In a cube of `cells`^3, at a place that is measured in cells. */
static inline float trilinear(const float *values, int cells, const float at[3]) {
    ptrdiff_t first = 0, row = cells + 1, slab = row * row;
    float t[3];
    for (int axis = 0; axis < 3; axis++) {
        int cell = (int)at[axis];
        cell = cell < cells ? cell : cells - 1;
        t[axis] = at[axis] - (float)cell;
        first = first * row + cell;
    }
    const float *a = values + first, *b = a + slab;
    float aa = a[0] + t[2] * (a[1] - a[0]), ab = a[row] + t[2] * (a[row + 1] - a[row]);
    float ba = b[0] + t[2] * (b[1] - b[0]), bb = b[row] + t[2] * (b[row + 1] - b[row]);
    float near = aa + t[1] * (ab - aa), far = ba + t[1] * (bb - ba);
    return near + t[0] * (far - near);
}

/* A ray in units of the tree's size, from its corner. Distances along it are still metres. */
typedef struct ray {
    double origin[3], direction[3], inverse[3];
} ray;

/* A leaf, or an octant that has no child. */
typedef struct cell {
    const render_node *node;
    float peak;
    double exit;
} cell;

static cell cell_at(const render_octree *tree, const ray *ray, double distance) {
    uint32_t bits[3];
    for (int axis = 0; axis < 3; axis++)
        bits[axis] =
            (uint32_t)(0x1p31 *
                       smaller(larger(ray->origin[axis] + ray->direction[axis] * distance, 0),
                               1 - 0x1p-32));
    const render_node *node = tree->nodes;
    int shift = 30;
    uint32_t octant = 0;
    for (;; shift--) {
        octant = (bits[0] >> shift & 1) << 2 | (bits[1] >> shift & 1) << 1 | (bits[2] >> shift & 1);
        if (!node->children[octant])
            break;
        node = tree->nodes + node->children[octant];
    }
    shift += node->is_leaf;
    cell cell = {node, node->peaks[octant], INFINITY};
    for (int axis = 0; axis < 3; axis++) {
        uint64_t wall = (uint64_t)((bits[axis] >> shift) + (ray->inverse[axis] > 0)) << shift;
        cell.exit =
            smaller(cell.exit, ((double)wall * 0x1p-31 - ray->origin[axis]) * ray->inverse[axis]);
    }
    return cell;
}

static float clearance_in(const render_node *node, double size, const float voxels[3]) {
    const float at[] = {voxels[0] / HALF, voxels[1] / HALF, voxels[2] / HALF};
    float clearance = trilinear(node->clearances, 2, at);
    return copysignf((float)larger(fabsf(clearance) - CLEARANCE_ERROR * size, 0), clearance);
}

static vec3 outward_in(const render_node *node, const float voxels[3]) {
    double falls[3];
    for (int axis = 0; axis < 3; axis++) {
        float before[] = {voxels[0], voxels[1], voxels[2]},
              after[] = {voxels[0], voxels[1], voxels[2]};
        before[axis] = fmaxf(voxels[axis] - 0.5F, 0);
        after[axis] = fminf(voxels[axis] + 0.5F, RENDER_BRICK);
        falls[axis] = (trilinear(node->values, RENDER_BRICK, before) -
                       trilinear(node->values, RENDER_BRICK, after)) /
                      (after[axis] - before[axis]);
    }
    return normalize(vec3_of(falls));
}

/* The extinction is taken as even over each step. True if the march stops in the cell. */
static bool cross_cell(const render_octree *tree, const render_march *march, const ray *ray,
                       const cell *cell, double entry, render_stop *stop) {
    const render_node *node = cell->node;
    double count = (double)(1U << node->level), size = tree->size / count;
    float length = (float)(smaller(cell->exit, march->reach) - entry), start[3], pace[3], at[3];
    double voxels = length * RENDER_BRICK / size,
           thickness = length * cell->peak / march->tolerance;
    int steps = 1 + (int)smaller(thickness,
                                 smaller(larger(voxels, thickness / THICK), MOST_STEPS * voxels));
    float step = length / (float)steps;
    for (int axis = 0; axis < 3; axis++) {
        start[axis] =
            (float)(RENDER_BRICK * (count * (ray->origin[axis] + ray->direction[axis] * entry) -
                                    node->place[axis]));
        pace[axis] = (float)(RENDER_BRICK * count * ray->direction[axis]) * step;
    }
    for (int i = 0; i < steps; i++) {
        for (int axis = 0; axis < 3; axis++)
            at[axis] = start[axis] + pace[axis] * ((float)i + march->jitter);
        float depth = trilinear(node->values, RENDER_BRICK, at) * step;
        if (stop->depth + depth > march->depth) {
            float taken = (float)i + (march->depth - stop->depth) / depth;
            for (int axis = 0; axis < 3; axis++)
                at[axis] = start[axis] + pace[axis] * taken;
            *stop = (render_stop){entry + taken * step, march->depth, clearance_in(node, size, at)};
            if (march->wants_outward)
                stop->outward = outward_in(node, at);
            return true;
        }
        stop->depth += depth;
    }
    return false;
}

render_stop render_octree_march(const render_octree *tree, const render_march *march) {
    render_stop stop = {INFINITY};
    double per_metre = 1 / tree->size, distance = 0, end = march->reach;
    vec3 origin = scale(subtract(march->origin, tree->corner), per_metre),
         direction = scale(march->direction, per_metre);
    ray ray = {{origin.x, origin.y, origin.z}, {direction.x, direction.y, direction.z}};
    for (int axis = 0; axis < 3; axis++) {
        ray.inverse[axis] = 1 / (ray.direction[axis] + copysign(1e-30, ray.direction[axis]));
        double low = -ray.origin[axis] * ray.inverse[axis], high = low + ray.inverse[axis];
        distance = larger(distance, smaller(low, high));
        end = smaller(end, larger(low, high));
    }
    while (distance < end) {
        cell cell = cell_at(tree, &ray, distance);
        if (cell.peak > 0 && cell.exit > distance &&
            cross_cell(tree, march, &ray, &cell, distance, &stop))
            break;
        distance = larger(cell.exit, distance) + 1e-9 * (tree->size + distance);
    }
    return stop;
}
