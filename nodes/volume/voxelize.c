/* Nodes that store a field as voxels, and work on it there. */
#include "engine/nodekit/grid_field.h"

#include "engine/bake/level_set.h"
#include "engine/nodekit/fields.h"

typedef struct voxelizing {
    BRINE_GRID_MEMBERS;
    brine_rows bounds;
    double width;
    int iterations;
    bool keep_volume;
} voxelizing;

typedef struct job {
    const brine_setup *setup;
    brine_fields fields;
} job;

/* Those that remake a level set have a variant. */
static bool remakes(const brine_node *node) {
    return node->type->variant;
}

static bool make(const void *user, brine_loaded_grid *grid, double *voxel_size,
                 brine_error *error) {
    const job *job = user;
    const brine_node *node = job->setup->node;
    const voxelizing *self = node->parameters;
    brine_context *context = job->setup->context;
    brine_box box = brine_box_of_bounds(self->bounds);
    /* A surface has been cut to its bounds, and needs its band beyond them. */
    brine_bake_options options = {
        isnan(self->voxel) ? 0 : self->voxel,
        (float)self->width,
        self->bounds.rows && node->traits.role != BRINE_SURFACE ? &box : NULL,
        remakes(node) ? BRINE_BAKE_CROSSINGS : BRINE_BAKE_VALUES,
        .node = node,
        .later_seconds = remakes(node) ? (1 + self->iterations) * BRINE_REMAKING_SECONDS : 0,
        .later_bytes = remakes(node) ? BRINE_REMAKING_BYTES : 0};
    brine_bake bake;
    bool ok = brine_bake_field(&bake, job->fields.snapshot, &options, error);
    *voxel_size = bake.grid.voxel_size;
    for (int c = 0; ok && c < grid->components; c++)
        ok = brine_volume_build(grid->pyramids[c].levels, context, &bake.grid.leaves, c, 1, error);
    brine_bake_release(&bake);
    brine_volume *volume = grid->pyramids->levels;
    return ok && (!remakes(node) ||
                  (brine_redistance(volume, context, *voxel_size, BRINE_KEEP_SIGNS, error) &&
                   brine_smooth(volume, context, *voxel_size, self->iterations, self->keep_volume,
                                error)));
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const brine_node *node = setup->node;
    job job = {setup,
               {{node->inputs[0]},
                {{"input", .true_distance = node->traits.role == BRINE_SURFACE}},
                1,
                brine_box_world(),
                .may_use_gpu = true}};
    const void *state = brine_fields_start(&job.fields, setup, error)
                            ? brine_prepare_made_grid(setup, job.fields.key, make, &job, error)
                            : NULL;
    brine_fields_release(&job.fields);
    return state;
}

static bool check(const brine_node *node, brine_error *error) {
    return brine_check_bounds(((const voxelizing *)node->parameters)->bounds, error);
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    brine_infer_like_first(node, traits, error);
    traits->role = remakes(node) ? BRINE_SURFACE : traits->role;
    traits->narrow_band = traits->role == BRINE_SURFACE;
    return true;
}

static const brine_node *make_box(brine_builder *builder, const brine_box *box) {
    brine_value center[3], size[3];
    for (int axis = 0; axis < 3; axis++) {
        center[axis] = (brine_value){.type = BRINE_VALUE_NUMBER,
                                     .number = (box->low[axis] + box->high[axis]) / 2};
        size[axis] =
            (brine_value){.type = BRINE_VALUE_NUMBER, .number = box->high[axis] - box->low[axis]};
    }
    return BRINE_MAKE(builder, "box", {"center", BRINE_VALUE_LIST, .items = center, .count = 3},
                      {"size", BRINE_VALUE_LIST, .items = size, .count = 3});
}

/* A steep field is far below a box's distance, which would then hide it, so the box falls steeply
 * too, from a little inside its walls. */
static const brine_node *cut_to_bounds(brine_builder *builder, const voxelizing *self,
                                       const brine_node *input) {
    brine_box bounds = brine_box_of_bounds(self->bounds);
    double wall = isnan(self->voxel) ? brine_box_center(&bounds, (double[3]){0}) / 16
                                     : 2 * BRINE_BAND_VOXELS * self->voxel;
    const brine_node *box = make_box(builder, &bounds);
    const brine_node *steep =
        BRINE_MAKE(builder, "multiply",
                   {.node = BRINE_MAKE(builder, "add", {.node = box},
                                       {.node = brine_make_number(builder, wall)})},
                   {.node = brine_make_number(builder, 1e6)});
    return BRINE_MAKE(builder, "intersection", {.node = input},
                      {.node = BRINE_MAKE(builder, "min", {.node = box}, {.node = steep})});
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const voxelizing *self = node->parameters;
    if (node->output == BRINE_AT_ITS_TIME)
        return node;
    const brine_node *input = node->inputs[0];
    if (self->bounds.rows && node->traits.role == BRINE_SURFACE)
        input = cut_to_bounds(builder, self, input);
    brine_node model = *node;
    model.inputs = &input;
    return brine_make_moving(builder, &model);
}

/* clang-format off */
#define SHARED_PARAMETERS \
    BRINE_VOXEL_PARAMETER(voxelizing, "1/256 of the longest side."), BRINE_BOUNDS_PARAMETER(voxelizing), \
    {BRINE_PARAMETER(voxelizing, width, BRINE_NUMBER), .unit = "m", \
     .doc = "The filter width to sample the input with.", .maximum = BRINE_WORLD_LIMIT}, \
    BRINE_INTERPOLATION_PARAMETER(voxelizing)
/* clang-format on */

#define VOXEL_NODE                                                                                 \
    .flags = BRINE_VOXELS, .traits = {.filtered = true}, .check = check, .infer = infer,           \
    .expand = expand, .prepare = prepare, .range = brine_range_grid,                               \
    .evaluate = brine_evaluate_grid

static const brine_input any_field[] = {
    {"input", BRINE_FIELD, "Any field. Its channels pass through as they are.",
     BRINE_UNSAMPLED | BRINE_CARRIES},
    {0},
};

static const brine_input one_surface[] = {
    {"input", BRINE_FLOAT, "A field that is negative inside.", BRINE_UNSAMPLED | BRINE_CARRIES},
    {0},
};

static const brine_parameter plain_parameters[] = {SHARED_PARAMETERS, {0}};

const brine_node_type BRINE_TYPE(voxelize) = {
    .name = "voxelize",
    .doc = "Stores a field as sparse voxels, which are then quick to sample however slow it was.",
    .example = "b.torus {}:displace { b.noise { amplitude = 0.1 } }:voxelize { voxel = 0.08 }",
    .inputs = any_field,
    .parameters = {sizeof(voxelizing), plain_parameters},
    VOXEL_NODE,
};

const brine_node_type BRINE_TYPE(redistance) = {
    .name = "redistance",
    .doc = "A true distance to where a field crosses 0, as voxels.",
    .example = "b.sphere {}:transform { scale = { 2, 0.5, 1 } }:redistance { voxel = 0.08 }",
    .inputs = one_surface,
    .parameters = {sizeof(voxelizing), plain_parameters},
    .variant = "level set",
    VOXEL_NODE,
};

static const brine_parameter smooth_parameters[] = {
    SHARED_PARAMETERS,
    {BRINE_PARAMETER(voxelizing, iterations, BRINE_INTEGER),
     .doc = "Passes of the filter. Together they blur by sqrt(iterations / 2) voxels.",
     .initial = {4}, .maximum = 1000},
    {BRINE_PARAMETER(voxelizing, keep_volume, BRINE_BOOLEAN),
     .doc = "Take off only bumps a few voxels wide, and do not shrink what is round."},
    {0},
};

const brine_node_type BRINE_TYPE(smooth) = {
    .name = "smooth",
    .doc = "Takes the bumps off a surface, as voxels. Drops and sheets a few voxels thick shrink "
           "away.",
    .example = "b.box { size = 1.93 }:smooth { voxel = 0.1 }",
    .inputs = one_surface,
    .parameters = {sizeof(voxelizing), smooth_parameters},
    .variant = "level set",
    VOXEL_NODE,
};
