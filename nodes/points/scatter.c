/* Making points. For a surface they come from a lattice, and take their ids from its cells, so a
 * point stays where it is, with its id, while the surface moves over it. */
#include "engine/nodekit/sizes.h"

#include "brine_base.h"
#include "engine/geometry/combine.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/filling.h"
#include "nodes/points/scatter.h"

enum {
    INPUT,
    DENSITY
};

enum {
    BARE = 1 /* a node's `output`: the points before their finishing operations */
};

/* ---- On a lattice ---- */

static void jitter(const brine_scatter *self, uint64_t id, double *const position[3], size_t i) {
    for (uint64_t axis = 0; axis < 3; axis++)
        position[axis][i] +=
            self->jitter * self->spacing *
            (brine_random_share(4 * (uint64_t)(uint32_t)self->seed + axis + 0x100000000U, id) -
             0.5);
}

static brine_geometry *fill_leaf(const brine_scatter *self, brine_coordinate leaf) {
    brine_geometry *points = brine_scatter_start(self, BRINE_LEAF_VOXELS);
    const brine_attribute *ids = points ? brine_geometry_find(points, "id") : NULL;
    for (int32_t i = 0; ids && i < BRINE_LEAF_VOXELS; i++) {
        brine_coordinate cell = brine_coordinate_add(brine_coordinate_scale(leaf, 8),
                                                     brine_coordinate_in_cube(i, 8, 0));
        points->position[0][i] = (cell.x + 0.5) * self->spacing;
        points->position[1][i] = (cell.y + 0.5) * self->spacing;
        points->position[2][i] = (cell.z + 0.5) * self->spacing;
        brine_attribute_set(ids, 0, (size_t)i, (double)brine_cell_id(cell));
        if (self->where == BRINE_SCATTER_INSIDE)
            jitter(self, brine_cell_id(cell), points->position, (size_t)i);
    }
    return points;
}

/* A shell one spacing thick holds one cell's centre for each square spacing of its area. */
static bool is_wanted(const brine_scatter *self, const brine_geometry *points, size_t i,
                      float value, const float *slope) {
    brine_box box = brine_box_of_bounds(self->bounds);
    for (int axis = 0; axis < 3; axis++)
        if (points->position[axis][i] < box.low[axis] || points->position[axis][i] > box.high[axis])
            return false;
    if (self->where == BRINE_SCATTER_INSIDE)
        return value < 0;
    double half = self->spacing / 2 * brine_length((const double[]){slope[0], slope[1], slope[2]});
    return value + 1e-3 * half >= -half &&
           value + 1e-3 * half < half; /* a plane midway takes one side */
}

static brine_geometry *scatter_leaf(const void *user, const brine_coordinate *leaf,
                                    brine_sampler *sampler, brine_error *error) {
    const brine_scatter *self = user;
    bool on_surface = self->where == BRINE_SCATTER_SURFACE;
    brine_geometry *all = leaf ? fill_leaf(self, *leaf) : brine_scatter_start(self, 0);
    if (!all || !leaf)
        return brine_made(all, error);
    float values[BRINE_LEAF_VOXELS], gradients[3 * BRINE_LEAF_VOXELS] = {0};
    uint32_t kept[BRINE_LEAF_VOXELS], count = 0;
    bool ok = brine_sample(
        sampler,
        &(brine_batch){BRINE_LEAF_VOXELS, all->position[0], all->position[1], all->position[2]},
        &(brine_result){values, on_surface ? gradients : NULL}, error);
    for (size_t i = 0; ok && i < BRINE_LEAF_VOXELS; i++) {
        if (!is_wanted(self, all, i, values[i], gradients + 3 * i))
            continue;
        kept[count++] = (uint32_t)i;
        if (on_surface)
            jitter(self, (uint64_t)brine_point_id(all, brine_geometry_find(all, "id"), i),
                   all->position, i);
    }
    brine_geometry *part = ok ? brine_made(brine_geometry_take(all, kept, count), error) : NULL;
    brine_geometry_destroy(all);
    return part;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    const brine_scatter *self = setup->node->parameters;
    const brine_node *input = setup->node->inputs[INPUT];
    if (input->traits.kind == BRINE_GEOMETRY)
        return brine_scatter_on_mesh(setup, error);
    bool on_surface = self->where == BRINE_SCATTER_SURFACE;
    return brine_fill_leaves(
        setup,
        &(brine_filling){{{input}, {{"input", on_surface, true}}, 1, brine_box_world()},
                         .voxel = self->spacing,
                         .spacing = self->spacing,
                         .bounds = self->bounds,
                         .skips_inside = on_surface,
                         .fill = scatter_leaf,
                         .user = self},
        error);
}

/* ---- Finishing ---- */

static const brine_node *take_from_surface(brine_builder *builder, const brine_scatter *self,
                                           const brine_node *points, const brine_node *surface) {
    if (self->where == BRINE_SCATTER_SURFACE) {
        points = BRINE_MAKE(builder, "project_points", {.node = points}, {.node = surface});
        points = brine_make_with_attribute(
            builder, points, "normal",
            BRINE_MAKE(builder, "normalize",
                       {.node = BRINE_MAKE(builder, "gradient", {.node = surface})}));
    }
    const brine_node *velocity = points ? brine_make_channel(builder, surface, "velocity") : NULL;
    return !velocity || (velocity->uniform && brine_length(velocity->value) == 0)
               ? points
               : brine_make_with_attribute(builder, points, "velocity", velocity);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_scatter *self = node->parameters;
    if (node->output == BARE)
        return node;
    const brine_node *input = node->inputs[INPUT], *one = brine_make_number(builder, 1);
    if (input->traits.kind == BRINE_GEOMETRY && self->where == BRINE_SCATTER_INSIDE)
        input = BRINE_MAKE(builder, "mesh_sdf", {.node = input},
                           {"voxel", BRINE_VALUE_NUMBER, .number = self->spacing / 2},
                           BRINE_NAMED_BOOLEAN("fill_cavities", self->fill_cavities));
    brine_node model = *node;
    model.output = BARE;
    model.inputs = (const brine_node *[]){input, one};
    const brine_node *points = brine_make_like(builder, &model);
    if (points && input->traits.kind != BRINE_GEOMETRY)
        points = take_from_surface(builder, self, points, input);
    if (brine_is_absent(node, DENSITY))
        return points;
    const brine_node *share = BRINE_MAKE(builder, "clamp", {.node = node->inputs[DENSITY]});
    return BRINE_MAKE(
        builder, "cull", {.node = points},
        {"fraction", .node = BRINE_MAKE(builder, "subtract", {.node = one}, {.node = share})},
        {"seed", BRINE_VALUE_NUMBER, .number = self->seed ^ 0x5ca77e});
}

static bool check(const brine_node *node, brine_error *error) {
    if (node->inputs[DENSITY]->traits.role == BRINE_SURFACE)
        return brine_fail(
            error,
            "its density is a surface, and not a share from 0 to 1: give that surface's 'mask'");
    return brine_check_bounds(((const brine_scatter *)node->parameters)->bounds, error);
}

static const brine_input inputs[] = {
    {"input", BRINE_FLOAT | BRINE_GEOMETRY, "A surface or a mesh."},
    {"density", BRINE_FLOAT, "The share of the points to keep.",
     BRINE_DEFAULTED | BRINE_ZERO_TO_ONE, 1},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(brine_scatter, where, BRINE_CHOICE), .doc = "Throughout it, or on it.",
     .choices = (const char *const[]){"inside", "surface", NULL}},
    {BRINE_PARAMETER(brine_scatter, spacing, BRINE_NUMBER), .unit = "m",
     .doc = "There is one point to a cube, or a square, of this side.", .initial = {0.1},
     .minimum = 1e-8, .maximum = 1e9},
    {BRINE_PARAMETER(brine_scatter, jitter, BRINE_NUMBER),
     .doc = "How much of its cube a point may be anywhere in.", .initial = {0.5}, .maximum = 1},
    BRINE_BOUNDS_PARAMETER(brine_scatter),
    {BRINE_PARAMETER(brine_scatter, seed, BRINE_INTEGER), .doc = "Picks the places."},
    {BRINE_PARAMETER(brine_scatter, fill_cavities, BRINE_BOOLEAN),
     .doc = "Fill a mesh's sealed hollows too.", .flags = BRINE_REVERTS},
    {0},
};

const brine_node_type BRINE_TYPE(scatter) = {
    .name = "scatter",
    .doc = "Points in or on a surface or a mesh. They have its velocity, on it its normal, and a "
           "radius: inside, "
           "that which gives them its volume.",
    .example = "b.scatter { b.sphere {}, spacing = 0.05 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .parameters = {sizeof(brine_scatter), parameters},
    .check = check,
    .expand = expand,
    .build = build,
};
