/* What a camera sees, as the intersection of planes. */
#include "brine_kernel.h"

#include "engine/base/affine.h"
#include "engine/nodekit/camera.h"

typedef struct frustum {
    double position[3], look_at[3], fov, aspect, reach;
} frustum;

static void normalise(double vector[3]) {
    double length = brine_length(vector);
    for (int axis = 0; axis < 3; axis++)
        vector[axis] /= length;
}

/* Through the point that is `ahead` of the camera, with the normal across + lean * forward. */
static const brine_node *make_side(brine_builder *builder, const frustum *self,
                                   const double forward[3], const double across[3], double lean,
                                   double ahead) {
    brine_value normal[3], point[3];
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = (brine_value){.type = BRINE_VALUE_NUMBER,
                                     .number = across[axis] + lean * forward[axis]};
        point[axis] = (brine_value){.type = BRINE_VALUE_NUMBER,
                                    .number = self->position[axis] + ahead * forward[axis]};
    }
    return BRINE_MAKE(builder, "plane", {"normal", BRINE_VALUE_LIST, .items = normal, .count = 3},
                      {"center", BRINE_VALUE_LIST, .items = point, .count = 3});
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const frustum *self = node->parameters;
    double forward[3], sides[4][3], half_width = tan(self->fov * BRINE_PI / 360);
    for (int axis = 0; axis < 3; axis++)
        forward[axis] = self->look_at[axis] - self->position[axis];
    normalise(forward);
    brine_cross(forward,
                forward[0] != 0 || forward[2] != 0 ? (const double[]){0, 1, 0}
                                                   : (const double[]){0, 0, -1},
                sides[0]);
    normalise(sides[0]);
    for (int k = 1; k < 4; k++)
        brine_cross(sides[k - 1], forward, sides[k]);
    brine_value planes[5] = {{0}};
    for (int k = 0; k < 4; k++)
        planes[k].node = make_side(builder, self, forward, sides[k],
                                   -half_width / (k % 2 ? self->aspect : 1), 0);
    if (!isnan(self->reach))
        planes[4].node =
            make_side(builder, self, forward, (const double[]){0, 0, 0}, 1, self->reach);
    return brine_make(builder, "intersection", planes, isnan(self->reach) ? 4 : 5);
}

static bool check(const brine_node *node, brine_error *error) {
    const frustum *self = node->parameters;
    return brine_check_camera(self->position, self->look_at, error);
}

static const brine_parameter parameters[] = {
    BRINE_CAMERA_PARAMETERS(frustum),
    {BRINE_PARAMETER(frustum, reach, BRINE_NUMBER), .unit = "m",
     .doc = "How far ahead it ends; endless if absent.", .flags = BRINE_OPEN | BRINE_POSITIVE},
    {0},
};

const brine_node_type BRINE_TYPE(frustum) = {
    .name = "frustum",
    .doc = "What a camera sees. An offset gives it a margin.",
    .example = "b.frustum { position = { 0, 1, 4 }, look_at = { 0, 0, 0 }, reach = 6 }",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .parameters = {sizeof(frustum), parameters},
    .check = check,
    .expand = expand,
};
