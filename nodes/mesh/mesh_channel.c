/* An attribute at the nearest point of a mesh. "uv" gives u, v, and how fast they change per metre.
 */
#include "engine/nodekit/sizes.h"
#include "engine/spatial/nearby.h"

#include "engine/nodekit/skin.h"

typedef struct channel {
    const char *name;
    int components;
} channel;

typedef struct state {
    const brine_geometry *mesh;
    const brine_mesh_tree *tree;      /* NULL if the channel is 0 everywhere */
    const brine_attribute *attribute; /* NULL for the UVs */
    brine_interval ranges[3];
} state;

static bool find_values(const channel *self, state *state, brine_error *error) {
    bool is_uv = strcmp(self->name, "uv") == 0 && !brine_geometry_find(state->mesh, "uv");
    if (is_uv ? !state->mesh->elements.uvs
              : !(state->attribute =
                      brine_geometry_require(state->mesh, self->name, self->components, error)))
        return is_uv && brine_fail(error, "the mesh has no UVs");
    for (int c = 0; c < self->components; c++) {
        brine_summary values = is_uv ? (brine_summary){-INFINITY, 0, INFINITY}
                                     : brine_summarise(state->mesh, state->attribute, c);
        if (!(fabs(values.mean) <= BRINE_HUGE))
            return brine_fail(error, "the attribute '%s' is not finite at every point", self->name);
        state->ranges[c] = (brine_interval){values.least, values.most};
        state->ranges[c] = brine_round_out(state->ranges[c], brine_magnitude(state->ranges[c]));
    }
    return true;
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const channel *self = setup->node->parameters;
    state *state = brine_setup_allocate(setup, sizeof *state, error);
    if (!state || !(state->mesh = brine_setup_geometry(setup, setup->node->inputs[0], error)) ||
        !brine_geometry_require_faces(state->mesh, error))
        return NULL;
    if (!state->mesh->elements.count ||
        (strcmp(self->name, "velocity") == 0 && !brine_geometry_find(state->mesh, "velocity")))
        return state;
    return find_values(self, state, error) &&
                   (state->tree = brine_mesh_tree_prepare(setup, state->mesh, error))
               ? state
               : NULL;
}

/* From the triangle's area in the picture and in space. */
static double uv_per_metre(const brine_geometry *mesh, const size_t corners[3]) {
    double edges[2][3], flat[2][3] = {{0}}, across[3], flat_across[3];
    const uint32_t *points = mesh->elements.corners;
    for (size_t k = 0; k < 2; k++) {
        for (size_t axis = 0; axis < 3; axis++)
            edges[k][axis] = mesh->position[axis][points[corners[k + 1]]] -
                             mesh->position[axis][points[corners[0]]];
        for (size_t axis = 0; axis < 2; axis++)
            flat[k][axis] = mesh->elements.uvs[2 * corners[k + 1] + axis] -
                            mesh->elements.uvs[2 * corners[0] + axis];
    }
    brine_cross(edges[0], edges[1], across);
    brine_cross(flat[0], flat[1], flat_across);
    return sqrt(fabs(flat_across[2]) / (brine_length(across) + 1e-30));
}

static double value_at(const state *state, const brine_mesh_place *place, int component) {
    if (state->attribute)
        return brine_skin_value(state->mesh, state->attribute, component, place);
    if (component == 2)
        return uv_per_metre(state->mesh, place->corners);
    double value = 0;
    for (int k = 0; k < 3; k++)
        value += place->weights[k] *
                 state->mesh->elements.uvs[2 * place->corners[k] + (size_t)component];
    return value;
}

BRINE_PLAIN_KERNEL(evaluate_mesh_channel) {
    const state *state = call->state;
    brine_clear_result(call);
    for (size_t i = 0; state->tree && i < call->count; i++) {
        double position[3];
        brine_mesh_place place;
        brine_frame_position(call->frame, i, position);
        if (brine_mesh_tree_nearest(state->tree, position, &place))
            for (int c = 0; c < brine_components(call->node); c++)
                call->result->value[c][i] = (float)value_at(state, &place, c);
    }
}

static void range(brine_bound *bound) {
    const state *state = bound->state;
    for (int c = 0; c < 3; c++)
        bound->result->value[c] = state->ranges[c];
    bound->result->lipschitz = state->tree ? INFINITY : 0;
}

static bool infer(const brine_node *node, brine_traits *traits, brine_error *error) {
    traits->kind = ((const channel *)node->parameters)->components == 3 ? BRINE_VEC3 : BRINE_FLOAT;
    return true;
}

static const brine_input inputs[] = {
    {"mesh", BRINE_GEOMETRY, "The mesh.", BRINE_UNSAMPLED},
    {0},
};

static const brine_parameter parameters[] = {
    {BRINE_PARAMETER(channel, name, BRINE_TEXT), .doc = "Of the attribute.",
     .flags = BRINE_REQUIRED},
    {BRINE_PARAMETER(channel, components, BRINE_INTEGER), .doc = "1 or 3."},
    {0},
};

BRINE_ONCE brine_node_type BRINE_TYPE(mesh_channel) = {
    .name = "mesh_channel",
    .doc = "An attribute at the nearest point of a mesh.",
    .example = "b.grid { size = 4, resolution = 5 }:set_attribute('velocity', "
               "b.position()):mesh_sdf { thickness = 1, voxel = 0.25 }.velocity",
    .flags = BRINE_INTERNAL,
    .traits = {.numeric_gradient = true},
    .inputs = inputs,
    .parameters = {sizeof(channel), parameters},
    .infer = infer,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate_mesh_channel,
};
