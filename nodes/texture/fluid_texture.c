/* From particles that carry a reference position, through a mesh, to a field. */
#include "brine_kernel.h"
#include "brine_solver.h"
#include "engine/nodekit/sizes.h"
#include "nodes/texture/texture.h"

#include "engine/base/map.h"
#include "engine/graph/builder.h"
#include "engine/nodekit/share.h"

#define USUAL_REACH 1.75 /* of a liquid's particles, in its voxels */

enum {
    SOURCE,
    MESH,
    RADIUS
};

typedef struct parameters {
    double reach;
} parameters;

/* ---- covered_mesh ---- */

static double edge_length(const brine_geometry *mesh, uint32_t from, uint32_t to) {
    double edge[3];
    for (int axis = 0; axis < 3; axis++)
        edge[axis] = mesh->position[axis][to] - mesh->position[axis][from];
    return brine_length(edge);
}

/* No point of a triangle is further from all its corners than the middle of an equilateral one. */
static void cover_triangle(const brine_geometry *mesh, const uint32_t corners[3], float *radii) {
    double longest = 0;
    for (int k = 0; k < 3; k++)
        longest = brine_max(longest, edge_length(mesh, corners[k], corners[(k + 1) % 3]));
    for (int k = 0; k < 3; k++)
        radii[corners[k]] = fmaxf(radii[corners[k]], (float)(longest / sqrt(3)));
}

static brine_geometry *cover(const void *source, brine_error *error) {
    brine_geometry *mesh = brine_geometry_derive(source);
    const brine_attribute *radii =
        mesh ? brine_geometry_add(mesh, "radius", BRINE_ATTRIBUTE_FLOAT, 1) : NULL;
    if (!radii)
        return brine_geometry_abandon(mesh, error);
    const brine_elements *faces = &mesh->elements;
    for (size_t face = 0; face < faces->count; face++)
        for (size_t last = faces->starts[face] + 2; last < faces->starts[face + 1]; last++)
            cover_triangle(mesh,
                           (const uint32_t[]){faces->corners[faces->starts[face]],
                                              faces->corners[last - 1], faces->corners[last]},
                           radii->values[0]);
    return mesh;
}

static const brine_geometry *build_covered(const brine_setup *setup, brine_error *error) {
    const brine_geometry *mesh = brine_setup_geometry(setup, setup->node->inputs[0], error);
    return mesh && brine_geometry_require_faces(mesh, error)
               ? brine_share_geometry(setup, brine_key_add_text(mesh->key, "covered"), cover, mesh,
                                      error)
               : NULL;
}

const brine_node_type BRINE_TYPE(covered_mesh) = {
    .name = "covered_mesh",
    .doc = "A mesh whose vertices have radii that just cover it.",
    .example = "b.grid {}:set_attribute('reference:vec3', b.position()):fluid_texture { b.grid {}, "
               "reach = 1 }.spheres",
    .flags = BRINE_INTERNAL,
    .traits = {BRINE_GEOMETRY},
    .inputs = (const brine_input[]){{"mesh", BRINE_GEOMETRY, "The mesh.", BRINE_UNSAMPLED}, {0}},
    .build = build_covered,
};

/* ---- fluid_texture ---- */

static const brine_node *with_radius(brine_builder *builder, const brine_node *points,
                                     const brine_node *radius) {
    return BRINE_MAKE(builder, "sized_points",
                      {.node = brine_make_with_attribute(builder, points, "radius", radius)});
}

static const brine_node *onto_mesh(brine_builder *builder, const brine_node *node,
                                   const brine_node *points, const brine_node *mesh) {
    const brine_node *lookup =
        brine_apply(builder, "reference_lookup", points, brine_make_number(builder, 0));
    for (size_t vector = 0; lookup && vector < BRINE_REFERENCE_VECTORS; vector++) {
        brine_node model = *lookup;
        model.output = (int)vector;
        mesh = brine_make_with_attribute(builder, mesh, brine_reference_name(vector),
                                         brine_make_like(builder, &model));
    }
    return brine_is_absent(node, RADIUS) ? BRINE_MAKE(builder, "covered_mesh", {.node = mesh})
                                         : with_radius(builder, mesh, node->inputs[RADIUS]);
}

/* NaN, after a failure, unless it is a liquid that carries a reference. */
static double voxel_of(brine_builder *builder, const brine_node *source) {
    const brine_simulation *simulation =
        source->input_count == 2 ? brine_simulation_of(source->inputs[1]) : NULL;
    if (!simulation || !simulation->type->textured_voxel) {
        brine_fail(brine_builder_error(builder), "'source' must be a b.liquid itself, or points");
        return NAN;
    }
    double voxel = simulation->type->textured_voxel(source->inputs[1]);
    if (isnan(voxel))
        brine_fail(brine_builder_error(builder),
                   "the liquid needs a 'reference', such as reference = b.position()");
    return voxel;
}

/* Within a shutter, it looks back along the liquid's velocity. */
static const brine_node *expand_liquid(brine_builder *builder, const brine_node *node) {
    const brine_node *source = node->inputs[SOURCE], *mesh = node->inputs[MESH];
    double voxel = voxel_of(builder, source);
    if (isnan(voxel))
        return NULL;
    double reach = ((const parameters *)node->parameters)->reach;
    const brine_node *points =
        with_radius(builder, brine_make_channel(builder, source, "particles"),
                    brine_make_number(builder, isnan(reach) ? USUAL_REACH * voxel : reach));
    if (mesh->uniform)
        mesh = BRINE_MAKE(builder, "to_mesh", {.node = source}, BRINE_NAMED_NUMBER("voxel", voxel));
    const brine_node *ago =
        BRINE_MAKE(builder, "negate", {.node = brine_make(builder, "time_offset", NULL, 0)});
    const brine_node *shift =
        BRINE_MAKE(builder, "select", {.node = BRINE_MAKE(builder, "abs", {.node = ago})},
                   {.node = brine_apply(builder, "multiply",
                                        brine_make_channel(builder, source, "velocity"), ago)});
    return brine_apply(builder, "reference_lookup", onto_mesh(builder, node, points, mesh), shift);
}

static const brine_node *expand(brine_builder *builder, const brine_node *node) {
    double reach = ((const parameters *)node->parameters)->reach;
    bool has_mesh = !node->inputs[MESH]->uniform;
    if (node->inputs[SOURCE]->traits.kind != BRINE_GEOMETRY)
        return expand_liquid(builder, node);
    if (isnan(reach) || (!has_mesh && !brine_is_absent(node, RADIUS))) {
        brine_fail(brine_builder_error(builder),
                   isnan(reach) ? "points need a 'reach': about three times their spacing"
                                : "'radius' is that of a mesh's vertices, but there is no 'mesh'");
        return NULL;
    }
    const brine_node *points =
        with_radius(builder, node->inputs[SOURCE], brine_make_number(builder, reach));
    return brine_apply(builder, "reference_lookup",
                       has_mesh ? onto_mesh(builder, node, points, node->inputs[MESH]) : points,
                       brine_make_number(builder, 0));
}

static const brine_input inputs[] = {
    {"source", BRINE_FLOAT | BRINE_GEOMETRY,
     "A liquid that has a 'reference'; or points with that attribute.", BRINE_UNSAMPLED},
    {"mesh", BRINE_GEOMETRY,
     "Of the surface to texture. If absent, a liquid is meshed at its own voxel, and points are "
     "used as they are.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL},
    {"radius", BRINE_FLOAT,
     "Of each vertex's sphere, in metres. If absent, the longest edge of its triangles over √3, "
     "which covers them.",
     BRINE_UNSAMPLED | BRINE_OPTIONAL | BRINE_ABOVE_ZERO, -BRINE_HUGE},
    {0},
};

static const brine_parameter all_parameters[] = {
    {BRINE_PARAMETER(parameters, reach, BRINE_NUMBER), .unit = "m",
     .doc = "Of each particle. If absent, 1.75 of a liquid's voxels.",
     .flags = BRINE_OPEN | BRINE_POSITIVE},
    {0},
};

const brine_node_type BRINE_TYPE(fluid_texture) = {
    .name = "fluid_texture",
    .doc = "The reference position that a liquid has carried to each place on its surface. A "
           "pattern that is read there moves with the liquid.",
    .example = BRINE_A_TEXTURE,
    .traits = {BRINE_VEC3},
    .inputs = inputs,
    .outputs = BRINE_TEXTURE_OUTPUTS,
    .parameters = {sizeof(parameters), all_parameters},
    .expand = expand,
};
