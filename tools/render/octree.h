/* Extinction in an octree of bricks. Paths scatter hundreds of times in a cloud, which is too often
 * to ask the graph; so each cloud is put here first, as finely as the camera sees it.
 *
 * A node's values are at the corners of its 8^3 voxels, and serve wherever it has no child. Every
 * voxel is a power of 2 metres wide and lies on a lattice through the origin, so nothing swims from
 * frame to frame. */
#pragma once

#include "brine.h"
#include "tools/render/vector.h"

enum {
    RENDER_BRICK = 8,
    RENDER_CORNERS = RENDER_BRICK + 1,
    RENDER_BRICK_VALUES = RENDER_CORNERS * RENDER_CORNERS * RENDER_CORNERS,
    RENDER_DEEPEST = 26,
    RENDER_CLEARANCES = 27,
};

typedef struct render_node {
    uint32_t children[8]; /* by x * 4 + y * 2 + z; 0 for none */
    float *values;        /* per metre, z fastest; NULL if all are 0 */
    float peaks[8];       /* the most in each octant; in a leaf, each is the most in all */
    bool is_leaf;
    uint8_t level;
    uint32_t place[3]; /* among the nodes of its level */
    /* At the corners of its octants, the distance to the nearest implicit surface. Its sign flips
     * at each of them. All are 0 where that is not known. */
    float clearances[RENDER_CLEARANCES];
} render_node;

typedef struct render_octree {
    vec3 corner;
    double size;
    render_node *nodes; /* parents come before their children */
    size_t count, capacity;
} render_octree;

/* Those that give a bool give false if memory runs out. */
bool render_octree_start(render_octree *tree, const brine_box *bounds);
void render_octree_release(render_octree *tree);
/* Gives a node a child that has no values, as the tree's last. */
bool render_octree_add_child(render_octree *tree, size_t parent, int octant);
/* Spreads a cross-section, in square metres, over the 3^3 voxels of a level that are nearest. */
bool render_octree_splat(render_octree *tree, vec3 position, int level, float cross_section);
/* Ends the building: hands each node's values down to its children, and finds the peaks. */
bool render_octree_finish(render_octree *tree);

static inline double render_octree_node_size(const render_octree *tree, int level) {
    return tree->size / (double)(1U << level);
}

/* The place that lies at these shares of a node's sides. */
vec3 render_octree_position(const render_octree *tree, const render_node *node, vec3 shares);

typedef struct render_march {
    vec3 origin, direction;
    double reach;
    float depth;     /* it stops at this optical depth */
    float tolerance; /* a step is a voxel, or more while its optical depth is surely under this */
    float jitter;    /* from 0 to 1 */
    bool wants_outward;
} render_march;

typedef struct render_stop {
    double distance; /* infinite if it came to the end of its reach */
    float depth;
    float clearance; /* there, less its likely error */
    vec3
        outward; /* if `wants_outward`: the way that the extinction falls there, as a unit vector */
} render_stop;

render_stop render_octree_march(const render_octree *tree, const render_march *march);
