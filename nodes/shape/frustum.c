/* What a camera sees, as the intersection of planes. */
#include "brine_kernel.h"

#include "engine/graph/builder.h"
#include "engine/nodekit/camera.h"

typedef struct frustum {
    brine_view view;
    double reach;
} frustum;

/* Through the point that is `ahead` of the camera, with the normal across + lean * forward. */
static const brine_node *make_side(brine_builder *builder, const frustum *self,
                                   const double forward[3], const double across[3], double lean,
                                   double ahead) {
    brine_value normal[3], point[3];
    for (int axis = 0; axis < 3; axis++) {
        normal[axis] = (brine_value){.type = BRINE_VALUE_NUMBER,
                                     .number = across[axis] + lean * forward[axis]};
        point[axis] = (brine_value){.type = BRINE_VALUE_NUMBER,
                                    .number = self->view.position[axis] + ahead * forward[axis]};
    }
    return BRINE_MAKE(builder, "plane", {"normal", BRINE_VALUE_LIST, .items = normal, .count = 3},
                      {"center", BRINE_VALUE_LIST, .items = point, .count = 3});
}

static const brine_node *make_moving_side(brine_builder *builder, const brine_node *node,
                                          int side) {
    const frustum *self = node->parameters;
    const brine_node *point = BRINE_MAKE(builder, "camera_point", {.node = node->inputs[0]},
                                         BRINE_NAMED_NUMBER("aspect", self->view.aspect),
                                         BRINE_NAMED_NUMBER("side", side),
                                         BRINE_NAMED_NUMBER("reach", side == 5 ? self->reach : 0));
    return BRINE_MAKE(builder, "follow", {.node = brine_make(builder, "plane", NULL, 0)},
                      {.node = point});
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const frustum *self = node->parameters;
    brine_value planes[5] = {{0}};
    size_t count = isnan(self->reach) ? 4 : 5;
    if (brine_camera_input(node)) {
        for (size_t k = 0; k < count; k++)
            planes[k].node = make_moving_side(builder, node, (int)k + 1);
        return brine_make(builder, "intersection", planes, count);
    }
    /* Stored frames are found by these planes' very bits. */
    double forward[3], sides[4][3], half_width = tan(self->view.fov * BRINE_PI / 360);
    for (int axis = 0; axis < 3; axis++)
        forward[axis] = self->view.look_at[axis] - self->view.position[axis];
    brine_normalize(forward);
    brine_cross(forward,
                forward[0] != 0 || forward[2] != 0 ? (const double[]){0, 1, 0}
                                                   : (const double[]){0, 0, -1},
                sides[0]);
    brine_normalize(sides[0]);
    for (int k = 1; k < 4; k++)
        brine_cross(sides[k - 1], forward, sides[k]);
    for (int k = 0; k < 4; k++)
        planes[k].node = make_side(builder, self, forward, sides[k],
                                   -half_width / (k % 2 ? self->view.aspect : 1), 0);
    if (!isnan(self->reach))
        planes[4].node =
            make_side(builder, self, forward, (const double[]){0, 0, 0}, 1, self->reach);
    return brine_make(builder, "intersection", planes, count);
}

static bool check(const brine_node *node, brine_error *error) {
    const frustum *self = node->parameters;
    return brine_check_view(node, &self->view, error);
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
    .inputs = (const brine_input[]){BRINE_CAMERA_INPUT, {0}},
    .parameters = {sizeof(frustum), parameters},
    .check = check,
    .expand = expand,
};
