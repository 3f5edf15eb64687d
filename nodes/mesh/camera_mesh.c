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
    brine_view view;
    double reach, margin;
    int resolution;
} camera_mesh;

typedef struct space {
    double apex[3], axes[3][3]; /* right, up and forward */
    double angle;               /* a cell's size over its depth */
    brine_box box;              /* that is meshed, in cells */
} space;

/* The apex lies behind the camera, so that the margin reaches round it. */
static space space_of(const camera_mesh *self, const brine_camera *camera) {
    space space = {.angle = 2 * camera->half_width / self->resolution};
    double back = (0.02 + self->margin / 2) * camera->focus;
    for (int c = 0; c < 3; c++) {
        space.axes[0][c] = camera->right[c];
        space.axes[1][c] = camera->up[c];
        space.axes[2][c] = camera->forward[c];
        space.apex[c] = camera->position[c] - back * camera->forward[c];
    }
    for (int axis = 0; axis < 2; axis++) {
        double half =
            self->resolution * (0.5 / (axis ? self->view.aspect : 1) + self->margin / 2) + 1;
        space.box.low[axis] = brine_min(camera->shift[axis] / space.angle - half, -1);
        space.box.high[axis] = brine_max(camera->shift[axis] / space.angle + half, 1);
    }
    space.box.low[2] = -log(back + self->reach) / space.angle;
    space.box.high[2] = -log(0.9 * back) / space.angle;
    return space;
}

static bool find_space(const brine_setup *setup, space *found, brine_error *error) {
    const camera_mesh *self = setup->node->parameters;
    brine_camera camera;
    if (!brine_view_camera(setup, &self->view, &camera, error))
        return false;
    *found = space_of(self, &camera);
    return true;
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
    return state && find_space(setup, state, error) ? state : NULL;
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

/* The input is a to_mesh, whose bounds are known only now if the camera moves. */
static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    struct {
        brine_node node;
        brine_meshing meshing;
        brine_box box;
    } *bounded = brine_setup_allocate(setup, sizeof *bounded, error);
    job job;
    if (!bounded || !find_space(setup, &job.space, error))
        return NULL;
    bounded->node = *setup->node->inputs[0];
    bounded->meshing = *(const brine_meshing *)bounded->node.parameters;
    bounded->box = job.space.box;
    bounded->meshing.bounds = (brine_rows){&bounded->box, 2};
    bounded->node.parameters = &bounded->meshing;
    bounded->node.key = brine_key_add(bounded->node.key, &job.space, sizeof job.space);
    return (job.cells = brine_setup_geometry(setup, &bounded->node, error))
               ? brine_share_geometry(
                     setup, brine_key_add(bounded->node.key, &job.cells->key, sizeof(brine_key)),
                     make, &job, error)
               : NULL;
}

/* ---- The node ---- */

static const brine_node *with_type(brine_builder *builder, const brine_node *node, const char *type,
                                   const brine_node *input) {
    brine_node model = *node;
    model.type = brine_context_type(builder->nodes.context, type);
    model.inputs = (const brine_node *[]){input, brine_camera_input(node)};
    model.input_count = model.inputs[1] ? 2 : 1;
    return input ? brine_make_like(builder, &model) : NULL;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const camera_mesh *self = node->parameters;
    brine_value numbers[6];
    brine_camera still = brine_camera_of_view(&self->view);
    brine_box box = space_of(self, &still).box;
    for (int k = 0; k < 6; k++)
        numbers[k] =
            (brine_value){NULL, BRINE_VALUE_NUMBER, .number = (k < 3 ? box.low : box.high)[k % 3]};
    const brine_value corners[] = {{NULL, BRINE_VALUE_LIST, .items = numbers, .count = 3},
                                   {NULL, BRINE_VALUE_LIST, .items = numbers + 3, .count = 3}};
    const brine_value arguments[] = {
        {.node = with_type(builder, node, "in_camera_space", node->inputs[0])},
        {"voxel", BRINE_VALUE_NUMBER, .number = 1},
        {"adaptivity", BRINE_VALUE_NUMBER, .number = self->meshing.adaptivity},
        {"normals", BRINE_VALUE_BOOLEAN},
        {"velocity", BRINE_VALUE_BOOLEAN},
        {"bounds", BRINE_VALUE_LIST, .items = corners, .count = 2}};
    const brine_node *cells = brine_make(builder, "to_mesh", arguments,
                                         BRINE_COUNT_OF(arguments) - !!brine_camera_input(node));
    brine_meshing meshing = self->meshing;
    meshing.width = NAN;
    return brine_make_mesh_attributes(builder, with_type(builder, node, "from_camera_space", cells),
                                      node->inputs[0], &meshing);
}

static bool check(const brine_node *node, brine_error *error) {
    const camera_mesh *self = node->parameters;
    return brine_check_view(node, &self->view, error);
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
    .inputs = (const brine_input[]){{"input", BRINE_FLOAT, "A surface.", BRINE_WARPED},
                                    BRINE_CAMERA_INPUT,
                                    {0}},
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
    .inputs = (const brine_input[]){{"input", BRINE_GEOMETRY, "A mesh."}, BRINE_CAMERA_INPUT, {0}},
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
    .inputs = (const brine_input[]){{"input", BRINE_FLOAT, "A surface."}, BRINE_CAMERA_INPUT, {0}},
    .parameters = {sizeof(camera_mesh), parameters},
    .check = check,
    .infer = brine_infer_meshing,
    .expand = expand,
};
