/* A field's crossings of 0, as a mesh. */
#include "engine/nodekit/grid_field.h"
#include "nodes/mesh/meshing.h"

#include "engine/geometry/names.h"
#include "engine/nodekit/fields.h"
#include "engine/nodekit/share.h"

enum {
    BARE = 1 /* a node's `output`: the mesh before it has attributes */
};

#define MESHING_SECONDS 1e-8 /* for each voxel */

typedef struct job {
    const brine_setup *setup;
    brine_fields fields;
} job;

static brine_geometry *make(const void *user, brine_error *error) {
    const job *job = user;
    const brine_meshing *self = job->setup->node->parameters;
    brine_box box = brine_box_of_bounds(self->bounds);
    brine_bake_options options = {isnan(self->voxel) ? 0 : self->voxel,
                                  (float)self->width,
                                  self->bounds.rows ? &box : NULL,
                                  BRINE_BAKE_CROSSINGS,
                                  .node = job->setup->node,
                                  .later_seconds = MESHING_SECONDS};
    brine_bake bake;
    brine_geometry *mesh = brine_bake_field(&bake, job->fields.snapshot, &options, error)
                               ? brine_vdb_mesh(&bake.grid, &bake.box, self->adaptivity, error)
                               : NULL;
    brine_bake_release(&bake);
    return mesh;
}

static const brine_geometry *build(const brine_setup *setup, brine_error *error) {
    job job = {setup,
               {{setup->node->inputs[0]},
                {{"input", .true_distance = true}},
                1,
                brine_box_world(),
                .may_use_gpu = true}};
    const brine_geometry *mesh =
        brine_fields_start(&job.fields, setup, error)
            ? brine_share_geometry(
                  setup, brine_key_add(setup->node->key, &job.fields.key, sizeof(brine_key)), make,
                  &job, error)
            : NULL;
    brine_fields_release(&job.fields);
    return mesh;
}

/* A NaN width stands for each point's own. */
static const brine_node *with_attribute(brine_builder *builder, const brine_node *mesh,
                                        double width, const char *name, const brine_node *value) {
    const brine_value arguments[] = {{.node = mesh},
                                     {.node = value},
                                     {.type = BRINE_VALUE_TEXT, .text = name},
                                     {.type = BRINE_VALUE_NUMBER, .number = width}};
    return brine_make(builder, "set_attribute", arguments, isnan(width) ? 3 : 4);
}

const brine_node *brine_make_mesh_attributes(brine_builder *builder, const brine_node *mesh,
                                             const brine_node *input, const brine_meshing *self) {
    if (self->normals)
        mesh =
            with_attribute(builder, mesh, self->width, "normal",
                           BRINE_MAKE(builder, "normalize",
                                      {.node = BRINE_MAKE(builder, "gradient", {.node = input})}));
    const brine_node *velocity =
        self->velocity ? brine_make_channel(builder, input, "velocity") : NULL;
    if (velocity && !(velocity->uniform && brine_length(velocity->value) == 0))
        mesh = with_attribute(builder, mesh, self->width, "velocity", velocity);
    for (brine_text rest = brine_text_of(self->channels ? self->channels : ""), word;
         mesh && brine_text_word(&rest, &word);) {
        brine_name name = brine_parse_name(word).name;
        mesh = with_attribute(builder, mesh, self->width, name.text,
                              brine_make_channel(builder, input, name.text));
    }
    return mesh;
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    if (node->output == BARE)
        return node;
    brine_node model = *node;
    model.output = BARE;
    return brine_make_mesh_attributes(builder, brine_make_like(builder, &model), node->inputs[0],
                                      node->parameters);
}

static bool check(const brine_node *node, brine_error *error) {
    return brine_check_bounds(((const brine_meshing *)node->parameters)->bounds, error);
}

bool brine_infer_meshing(const brine_node *node, brine_traits *traits, brine_error *error) {
    return node->inputs[0]->traits.role != BRINE_DENSITY ||
           brine_fail(error, "a density is not a surface, so it has no mesh; outline it with "
                             "as_surface(0.5 - density)");
}

static const brine_input inputs[] = {
    {"input", BRINE_FLOAT, "A surface, or any field that is negative inside."},
    {0},
};

static const brine_parameter parameters[] = {
    BRINE_VOXEL_PARAMETER(brine_meshing, "1/256 of the longest side."),
    BRINE_BOUNDS_PARAMETER(brine_meshing),
    {BRINE_PARAMETER(brine_meshing, width, BRINE_NUMBER), .unit = "m", .doc = "The filter width.",
     .maximum = BRINE_WORLD_LIMIT},
    BRINE_MESHING_PARAMETERS,
    {0},
};

const brine_node_type BRINE_TYPE(to_mesh) = {
    .name = "to_mesh",
    .doc = "A surface as a mesh, which is watertight except where the bounds cut it.",
    .example = "b.torus {}:to_mesh { voxel = 0.05 }",
    .traits = {BRINE_GEOMETRY},
    .inputs = inputs,
    .parameters = {sizeof(brine_meshing), parameters},
    .check = check,
    .infer = brine_infer_meshing,
    .expand = expand,
    .build = build,
};
