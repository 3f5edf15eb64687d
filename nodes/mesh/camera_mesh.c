/* A mesh that coarsens with distance. It is an ordinary mesh in a space whose unit cubes are cells
 * of a camera's view: x and y go across the picture, and -z is the logarithm of the depth. So there
 * are no levels of detail to join. */
#include "nodes/mesh/meshing.h"

#include "engine/geometry/combine.h"
#include "engine/graph/builder.h"
#include "engine/graph/context.h"
#include "engine/nodekit/camera.h"
#include "engine/nodekit/share.h"

typedef struct camera_mesh {
    brine_meshing meshing;
    double position[3], look_at[3], fov, aspect, reach, margin;
    int resolution;
} camera_mesh;

typedef struct space {
    double apex[3], axes[3][3]; /* right, up and forward */
    double angle;               /* a cell's size over its depth */
    brine_box box;              /* that is meshed, in cells */
} space;

/* The apex lies behind the camera, so that the margin reaches round it. */
static space space_of(const camera_mesh *self) {
    space space = {.angle = 2 * tan(self->fov * BRINE_PI / 360) / self->resolution};
    double *forward = space.axes[2];
    for (int c = 0; c < 3; c++)
        forward[c] = self->look_at[c] - self->position[c];
    double distance = brine_length(forward), level = hypot(forward[0], forward[2]);
    double back = (0.02 + self->margin / 2) * distance;
    space.axes[0][0] = level > 0 ? -forward[2] / level : 1;
    space.axes[0][2] = level > 0 ? forward[0] / level : 0;
    for (int c = 0; c < 3; c++) {
        forward[c] /= distance;
        space.apex[c] = self->position[c] - back * forward[c];
    }
    brine_cross(space.axes[0], forward, space.axes[1]);
    double across = self->resolution * (0.5 + self->margin / 2) + 1;
    double up = self->resolution * (0.5 / self->aspect + self->margin / 2) + 1;
    space.box = (brine_box){{-across, -up, -log(back + self->reach) / space.angle},
                            {across, up, -log(0.9 * back) / space.angle}};
    return space;
}

static double depth_at(const space *space, double z) {
    return exp(brine_clamp(-z * space->angle, -40, 25));
}

/* Returns the size of a cell there. */
static double to_world(const space *space, const double cell[3], double position[3]) {
    double depth = depth_at(space, cell[2]), size = depth * space->angle;
    for (int c = 0; c < 3; c++)
        position[c] = space->apex[c] + depth * space->axes[2][c] +
                      size * (cell[0] * space->axes[0][c] + cell[1] * space->axes[1][c]);
    return size;
}

/* ---- The surface in that space ---- */

static const void *prepare(const brine_setup *setup, brine_error *error) {
    space *state = brine_setup_allocate(setup, sizeof *state, error);
    if (state)
        *state = space_of(setup->node->parameters);
    return state;
}

BRINE_PLAIN_KERNEL(warp_camera_mesh) {
    BRINE_EACH_VECTOR (first, call->count) {
        for (size_t i = first; i < first + BRINE_LANES; i++) {
            double cell[3], position[3];
            for (int c = 0; c < 3; c++)
                cell[c] = call->frame->position[c][i];
            call->warped->width[i] = (float)to_world(call->state, cell, position);
            for (int c = 0; c < 3; c++)
                call->warped->position[c][i] =
                    brine_clamp(position[c], -BRINE_WORLD_LIMIT, BRINE_WORLD_LIMIT);
        }
    }
}

/* A box of cells is a frustum, which its corners bound. */
static void warp_region(const brine_bound *bound, brine_region *warped) {
    const brine_box *box = &bound->region->box;
    *warped = (brine_region){brine_box_empty(), {INFINITY, 0}};
    for (int corner = 0; corner < 8; corner++) {
        double cell[3], position[3];
        for (int c = 0; c < 3; c++)
            cell[c] = (corner >> c) & 1 ? box->high[c] : box->low[c];
        double size = to_world(bound->state, cell, position);
        warped->width = (brine_interval){brine_min(warped->width.low, size * (1 - 1e-6)),
                                         brine_max(warped->width.high, size * (1 + 1e-6))};
        for (int c = 0; c < 3; c++) {
            double along = brine_clamp(position[c], -BRINE_WORLD_LIMIT, BRINE_WORLD_LIMIT);
            warped->box.low[c] = brine_min(warped->box.low[c], along - 1e-6 * size);
            warped->box.high[c] = brine_max(warped->box.high[c], along + 1e-6 * size);
        }
    }
}

BRINE_PLAIN_KERNEL(evaluate_camera_mesh) {
    const space *space = call->state;
    for (size_t i = 0; i < call->count; i++)
        call->result->value[0][i] =
            call->inputs[0]->value[0][i] /
            (float)(space->angle * depth_at(space, call->frame->position[2][i]));
}

/* Cells are sheared toward the picture's corners; and both their size and the filter change. */
static void range(brine_bound *bound) {
    const space *space = bound->state;
    const brine_box *box = &bound->region->box;
    const brine_range *input = bound->inputs[0];
    brine_interval per_metre = {1 / (space->angle * depth_at(space, box->low[2])),
                                1 / (space->angle * depth_at(space, box->high[2]))};
    brine_interval value = brine_product(input->value[0], per_metre);
    double shear = space->angle * hypot(brine_magnitude(brine_box_side(box, 0)),
                                        brine_magnitude(brine_box_side(box, 1)));
    bound->result->value[0] = (brine_interval){value.low * (value.low > 0 ? 1 - 1e-6 : 1 + 1e-6),
                                               value.high * (value.high > 0 ? 1 + 1e-6 : 1 - 1e-6)};
    bound->result->lipschitz =
        brine_times(input->lipschitz, 1.05 + shear) + space->angle * brine_magnitude(value);
    bound->result->feature_size = brine_times(input->feature_size, per_metre.low);
}

/* ---- Its mesh, back in the world ---- */

typedef struct job {
    space space;
    const brine_geometry *cells;
} job;

static brine_geometry *make(const void *user, brine_error *error) {
    const job *job = user;
    brine_geometry *mesh = brine_geometry_derive(job->cells);
    const brine_attribute *widths =
        mesh && brine_geometry_own(mesh, "position")
            ? brine_geometry_add(mesh, "width", BRINE_ATTRIBUTE_FLOAT, 1)
            : NULL;
    if (!widths)
        return brine_geometry_abandon(mesh, error);
    for (size_t i = 0; i < mesh->point_count; i++) {
        double cell[3], position[3];
        brine_point_position(mesh, i, cell);
        brine_attribute_set(widths, 0, i, to_world(&job->space, cell, position));
        for (int c = 0; c < 3; c++)
            mesh->position[c][i] = position[c];
    }
    return mesh;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    job job = {space_of(setup->node->parameters),
               brine_setup_geometry(setup, setup->node->inputs[0], error)};
    return job.cells
               ? brine_share_geometry(
                     setup, brine_key_add(setup->node->key, &job.cells->key, sizeof(brine_key)),
                     make, &job, error)
               : NULL;
}

/* ---- The node ---- */

static const brine_node *with_type(brine_builder *builder, const brine_node *node, const char *type,
                                   const brine_node *input) {
    brine_node model = *node;
    model.type = brine_context_type(builder->nodes.context, type);
    model.inputs = &input;
    return input ? brine_make_like(builder, &model) : NULL;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const camera_mesh *self = node->parameters;
    brine_box box = space_of(self).box;
    brine_value numbers[2][3];
    for (int c = 0; c < 3; c++) {
        numbers[0][c] = (brine_value){NULL, BRINE_VALUE_NUMBER, .number = box.low[c]};
        numbers[1][c] = (brine_value){NULL, BRINE_VALUE_NUMBER, .number = box.high[c]};
    }
    const brine_value corners[] = {{NULL, BRINE_VALUE_LIST, .items = numbers[0], .count = 3},
                                   {NULL, BRINE_VALUE_LIST, .items = numbers[1], .count = 3}};
    const brine_node *cells = BRINE_MAKE(
        builder, "to_mesh", {.node = with_type(builder, node, "in_camera_space", node->inputs[0])},
        {"voxel", BRINE_VALUE_NUMBER, .number = 1},
        {"bounds", BRINE_VALUE_LIST, .items = corners, .count = 2},
        {"adaptivity", BRINE_VALUE_NUMBER, .number = self->meshing.adaptivity},
        {"normals", BRINE_VALUE_BOOLEAN}, {"velocity", BRINE_VALUE_BOOLEAN});
    brine_meshing meshing = self->meshing;
    meshing.width = NAN;
    return brine_make_mesh_attributes(builder, with_type(builder, node, "from_camera_space", cells),
                                      node->inputs[0], &meshing);
}

static bool check(const brine_node *node, brine_error *error) {
    const camera_mesh *self = node->parameters;
    return brine_check_camera(self->position, self->look_at, error);
}

static const brine_parameter parameters[] = {
    BRINE_CAMERA_PARAMETERS(camera_mesh),
    {BRINE_PARAMETER(camera_mesh, resolution, BRINE_INTEGER), .doc = "Faces across the picture.",
     .initial = {320}, .minimum = 8, .maximum = 16384},
    {BRINE_PARAMETER(camera_mesh, reach, BRINE_NUMBER), .unit = "m",
     .doc = "The depth where it ends.", .initial = {1e4}, .minimum = 1e-3, .maximum = 1e8},
    {BRINE_PARAMETER(camera_mesh, margin, BRINE_NUMBER),
     .doc = "How much wider than the picture it is, for reflections and motion.", .initial = {0.2},
     .maximum = 4},
    BRINE_MESHING_PARAMETERS,
    {0},
};

#define CAMERA_NODE                                                                                \
    .parameters = {sizeof(camera_mesh), parameters},                                               \
    .example = "b.sphere {}:camera_mesh { position = { 0, 2, 9 }, resolution = 80 }:mesh_sdf { "   \
               "voxel = 0.1 }"

BRINE_ONCE brine_node_type BRINE_TYPE(in_camera_space) = {
    .name = "in_camera_space",
    .doc = "A surface in cells of a camera's view.",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_FLOAT, BRINE_SURFACE, .numeric_gradient = true},
    .inputs = (const brine_input[]){{"input", BRINE_FLOAT, "A surface.", BRINE_WARPED}, {0}},
    CAMERA_NODE,
    .prepare = prepare,
    .warp_region = warp_region,
    .range = range,
    .warp = warp_camera_mesh,
    .evaluate = evaluate_camera_mesh,
};

BRINE_ONCE brine_node_type BRINE_TYPE(from_camera_space) = {
    .name = "from_camera_space",
    .doc = "Geometry in cells of a camera's view, in the world.",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"input", BRINE_GEOMETRY, "A mesh."}, {0}},
    CAMERA_NODE,
    .build = build,
};

BRINE_ONCE brine_node_type BRINE_TYPE(camera_mesh) = {
    .name = "camera_mesh",
    .doc = "What a camera sees of a surface, as a mesh whose faces are all of one size in the "
           "picture. "
           "Each point's 'width' is that size in metres, and the filter width there.",
    .example = "b.ocean {}:camera_mesh { position = { 0, 6, 30 }, resolution = 64 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"input", BRINE_FLOAT, "A surface."}, {0}},
    .parameters = {sizeof(camera_mesh), parameters},
    .check = check,
    .infer = brine_infer_meshing,
    .expand = expand,
};
