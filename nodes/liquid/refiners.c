/* Fields for a liquid's `refine`. A level serves until twice its voxel is allowed, so each of these
 * is two voxels at the edge of what is to be finest. */
#include "brine_solver.h"

#include "brine_kernel.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/camera.h"

#define STILLEST 1e-3 /* of the speed, so that water at rest has a finite voxel */

typedef struct refiner {
    double voxel, limit;
} refiner;

#define VOXEL                                                                                      \
    {                                                                                              \
        BRINE_PARAMETER(refiner, voxel, BRINE_NUMBER), .unit = "m", .doc = "The liquid's.",        \
                                                       .flags = BRINE_REQUIRED | BRINE_POSITIVE    \
    }
#define LIMIT(title) .name = (title), .type = BRINE_NUMBER, .offset = offsetof(refiner, limit)

static const brine_node *expand_near(brine_builder *builder, const brine_node *node) {
    const refiner *self = node->parameters;
    const brine_node *distance = BRINE_MAKE(
        builder, "follow",
        {.node = BRINE_MAKE(builder, "length", {.node = brine_make(builder, "position", NULL, 0)})},
        {.node = BRINE_MAKE(builder, "camera_point", {.node = node->inputs[0]})});
    return brine_apply(builder, "multiply", distance,
                       brine_make_number(builder, 2 * self->voxel / self->limit));
}

const brine_node_type BRINE_TYPE(near_camera) = {
    .name = "near_camera",
    .doc = "For a liquid's 'refine': its own voxel near a camera, and twice as large at each "
           "doubling of the distance.",
    .example = "b.near_camera { b.camera { position = { 0, 1, 4 }, look_at = 0 }, voxel = 0.02, "
               "reach = 5 }",
    .traits = {BRINE_FLOAT},
    .inputs = (const brine_input[]){{"camera", BRINE_SETTINGS, "A `b.camera`, which may move.",
                                     BRINE_UNSAMPLED},
                                    {0}},
    .parameters = {sizeof(refiner),
                   (const brine_parameter[]){VOXEL,
                                             {LIMIT("reach"), .unit = "m",
                                              .doc = "Within which it is finest.",
                                              .flags = BRINE_REQUIRED | BRINE_POSITIVE},
                                             {0}}},
    .check = brine_check_camera,
    .expand = expand_near,
};

static const brine_node *expand_lively(brine_builder *builder, const brine_node *node) {
    const refiner *self = node->parameters;
    const brine_node *flow = brine_apply(builder, "subtract", brine_make_live(builder, "velocity"),
                                         brine_make_channel(builder, node->inputs[0], "velocity"));
    const brine_node *speed =
        brine_apply(builder, "max", BRINE_MAKE(builder, "length", {.node = flow}),
                    brine_make_number(builder, STILLEST * self->limit));
    return brine_apply(builder, "divide", brine_make_number(builder, 2 * self->voxel * self->limit),
                       speed);
}

const brine_node_type BRINE_TYPE(lively) = {
    .name = "lively",
    .doc = "For a liquid's 'refine': its own voxel where it moves fast, and twice as large at each "
           "halving of the speed.",
    .example = "b.liquid { initial = b.sphere { radius = 1.2 }, voxel = 0.15, max_voxel = 0.3, "
               "refine = b.lively { voxel = 0.15 } }",
    .traits = {BRINE_FLOAT, .animated = true},
    .inputs =
        (const brine_input[]){{"calm", BRINE_FLOAT,
                               "Water whose velocity does not count, such as the liquid's guide.",
                               BRINE_UNSAMPLED | BRINE_OPTIONAL},
                              {0}},
    .parameters = {sizeof(refiner),
                   (const brine_parameter[]){VOXEL,
                                             {LIMIT("speed"), .unit = "m/s",
                                              .doc = "Above which it is finest.",
                                              .flags = BRINE_POSITIVE, .initial = {0.3}},
                                             {0}}},
    .expand = expand_lively,
};
