/* A mesh as a collider: the exact distance to its faces. Its closed shells have an inside, and the
 * rest of it is a sheet with no thickness. */
#include "brine_kernel.h"

#include "engine/base/map.h"
#include "engine/geometry/faces.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/playback.h"
#include "engine/nodekit/pose.h"
#include "engine/nodekit/skin.h"

#define EMPTY_DISTANCE 1e3
#define NEAREST_RAY 1e-5 /* to a face, as a share of the mesh's radius */

typedef struct state {
    const brine_mesh_tree *tree; /* NULL if there are no faces */
    const uint8_t *closures;     /* by point; NULL if no shell is closed */
    brine_box bounds;
    bool is_box;
} state;

static brine_resource load_closures(const void *user, brine_error *error) {
    const brine_geometry *mesh = user;
    uint32_t *shells = calloc(mesh->point_count + 1, sizeof *shells);
    uint8_t *closures = calloc(mesh->point_count + 1, sizeof *closures);
    bool ok = shells && closures && brine_find_shells(mesh, shells, closures);
    free(shells);
    if (ok)
        return (brine_resource){closures, mesh->point_count, free};
    free(closures);
    brine_fail_memory(error);
    return (brine_resource){0};
}

static const void *prepare(const brine_setup *setup, brine_error *error) {
    const brine_geometry *mesh = brine_setup_geometry(setup, setup->node->inputs[0], error);
    state *self = mesh && brine_geometry_require_faces(mesh, error)
                      ? brine_setup_allocate(setup, sizeof *self, error)
                      : NULL;
    if (!self || !mesh->elements.count)
        return self;
    self->bounds = brine_geometry_bounds(mesh);
    if ((self->is_box = setup->node->output == BRINE_SOLIDS_BOX))
        return self;
    const uint8_t *closures = brine_setup_share(setup, brine_key_add_text(mesh->key, "closures"),
                                                load_closures, mesh, error);
    if (!closures || !(self->tree = brine_mesh_tree_prepare(setup, mesh, error)))
        return NULL;
    for (size_t i = 0; !self->closures && i < brine_corner_count(mesh); i++)
        self->closures = closures[mesh->elements.corners[i]] == BRINE_OPEN_SHELL ? NULL : closures;
    return self;
}

/* A sample, and the field there. */
typedef struct reading {
    double position[3], distance, gradient[3];
} reading;

/* The last reading bounds this one's search, and gives its sign if no face can lie between them. */
static void take_reading(const state *self, const reading *last, reading *next) {
    double step[3];
    for (int axis = 0; axis < 3; axis++)
        step[axis] = next->position[axis] - last->position[axis];
    double apart = brine_length(step), known = fabs(last->distance);
    next->distance =
        brine_mesh_tree_distance(self->tree, next->position, known + apart, next->gradient);
    /* Rays cannot tell the side of a sample that all but lies on a face, so they start further off.
     */
    double from[3], unused[3],
        lift = brine_max(NEAREST_RAY * brine_box_center(&self->bounds, unused) - next->distance, 0);
    for (int axis = 0; axis < 3; axis++)
        from[axis] = next->position[axis] + lift * next->gradient[axis];
    bool is_inside =
        lift == 0 && isfinite(known) && apart < 0.99 * (known + next->distance)
            ? last->distance < 0
            : self->closures && brine_mesh_tree_encloses(self->tree, self->closures, from);
    if (!is_inside)
        return;
    next->distance = -next->distance;
    for (int axis = 0; axis < 3; axis++)
        next->gradient[axis] = -next->gradient[axis];
}

/* Never more than the distance to the mesh, and below 0 within its box. */
static double box_distance(const state *self, const brine_box *box) {
    double outside[3], middle[3];
    for (int axis = 0; axis < 3; axis++)
        outside[axis] = brine_max(brine_max(self->bounds.low[axis] - box->high[axis],
                                            box->low[axis] - self->bounds.high[axis]),
                                  0);
    return brine_length(outside) > 0        ? brine_length(outside)
           : self->closures || self->is_box ? -brine_box_center(&self->bounds, middle)
                                            : 0;
}

static void evaluate(const brine_call *call) {
    const state *self = call->state;
    reading last = {.distance = INFINITY};
    for (size_t i = 0; i < call->count; i++) {
        reading next = {.distance = EMPTY_DISTANCE};
        for (int axis = 0; axis < 3; axis++)
            next.position[axis] = call->frame->position[axis][i];
        const double *at = next.position;
        if (self->tree)
            take_reading(self, &last, &next);
        else if (self->is_box)
            next.distance =
                box_distance(self, &(brine_box){{at[0], at[1], at[2]}, {at[0], at[1], at[2]}});
        call->result->value[0][i] = (float)next.distance;
        for (int axis = 0; call->gradient && axis < 3; axis++)
            call->result->gradient[0][axis][i] = (float)next.gradient[axis];
        last = next;
    }
}

static void range(brine_bound *bound) {
    const state *self = bound->state;
    const brine_box *box = &bound->region->box;
    reading middle = {.distance = EMPTY_DISTANCE};
    double radius = self->tree || self->is_box ? brine_box_center(box, middle.position) : 0,
           unused[3];
    if (self->tree && isfinite(radius))
        take_reading(self, &(reading){.distance = INFINITY}, &middle);
    double size = brine_box_center(&self->bounds, unused);
    double least = box_distance(self, box);
    brine_interval value = {self->tree ? brine_max(middle.distance - radius, least)
                                       : middle.distance,
                            middle.distance + radius};
    if (self->is_box)
        value = (brine_interval){least, brine_max(least, 0) + 2 * radius};
    bound->result->value[0] = brine_round_out(value, size + fabs(value.low));
    bound->result->value[0].high += 1e-6 * fabs(value.high);
    bound->result->lipschitz = self->is_box ? INFINITY : 1;
}

static const brine_node *channel(brine_builder *builder, const brine_node *node, const char *name,
                                 const brine_node *const *inputs, bool found) {
    return strcmp(name, "velocity") != 0 || node->output == BRINE_SOLIDS_BOX
               ? NULL
               : BRINE_MAKE(builder, "mesh_channel", {.node = node->inputs[0]}, BRINE_WORD(name),
                            {.type = BRINE_VALUE_NUMBER, .number = 3});
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    const brine_node *mesh = node->inputs[0];
    if (brine_is_rigid_motion(mesh))
        return brine_make_moved_after(builder, node);
    const brine_node *parts = brine_make_by_parts(builder, node);
    if (parts != node || !mesh->traits.animated || strcmp(mesh->type->name, "tracked_mesh") == 0)
        return parts;
    return BRINE_MAKE(builder, "mesh_solid",
                      {.node = BRINE_MAKE(builder, "tracked_mesh", {.node = mesh})});
}

const brine_node_type BRINE_TYPE(mesh_solid) = {
    .name = "mesh_solid",
    .doc =
        "A mesh as a collider, with no voxels: closed parts are solid, and open ones are sheets. A "
        "mesh that is given as a 'collider' becomes this, so it is needed only to join one with "
        "other shapes. It is slow to sample, and a sheet cannot be seen.",
    .example = "b.sphere {}:to_mesh { voxel = 0.5 }:mesh_solid {}",
    .traits = {BRINE_FLOAT, BRINE_SURFACE},
    .inputs = (const brine_input[]){{"mesh", BRINE_GEOMETRY,
                                     "Its faces may cross, and may face either way.",
                                     BRINE_UNSAMPLED},
                                    {0}},
    .expand = expand,
    .channel = channel,
    .prepare = prepare,
    .range = range,
    .evaluate = evaluate,
};
