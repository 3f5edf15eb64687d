/* A mesh file's units and axes. */
#include "engine/io/mesh/file.h"

#include "brine_node.h"

enum {
    AXES = 6 /* as in BRINE_AXIS_NAMES, where the second three oppose the first */
};

static void direction_of(int axis, double direction[3]) {
    for (int c = 0; c < 3; c++)
        direction[c] = c != (axis + 1) % 3 ? 0 : axis < 3 ? 1 : -1;
}

/* That of the shortest turn that takes `up` to y; for -y, a half turn about x. */
static int usual_front(int up) {
    static const int fronts[AXES] = {1, 3, 1, 4, 0, 1};
    return fronts[up];
}

bool brine_mesh_space_to_world(const brine_mesh_space *space, brine_affine *map,
                               brine_error *error) {
    int front = space->front ? space->front - 1 : usual_front(space->up);
    if (front % 3 == space->up % 3)
        return brine_fail(error, "'front' must be at right angles to 'up'");
    double rows[3][3];
    direction_of(space->up, rows[1]);
    direction_of(front, rows[2]);
    brine_cross(rows[space->left_handed ? 2 : 1], rows[space->left_handed ? 1 : 2], rows[0]);
    *map = (brine_affine){{{0}}};
    for (int k = 0; k < 9; k++)
        map->rows[k / 3][k % 3] += space->unit * rows[k / 3][k % 3];
    return true;
}

brine_mesh_space brine_mesh_space_of(double unit, int up, int front, int right) {
    brine_mesh_space space = {unit, up};
    brine_affine map;
    double direction[3];
    if (front < 0 || front % 3 == up % 3)
        return space;
    space.front = front == usual_front(up) ? 0 : front + 1;
    direction_of(right, direction);
    space.left_handed = right >= 0 && brine_mesh_space_to_world(&space, &map, NULL) &&
                        brine_dot(map.rows[0], direction) < 0;
    return space;
}
