/* What the nodes that mesh a surface share. */
#pragma once

#include "brine_kernel.h"

/* Their parameters start with this. */
typedef struct brine_meshing {
    double voxel, adaptivity, width;
    brine_rows bounds;
    bool normals, velocity;
    const char *channels;
} brine_meshing;

/* clang-format off */
#define BRINE_MESHING_PARAMETERS \
    {BRINE_PARAMETER(brine_meshing, adaptivity, BRINE_NUMBER), \
     .doc = "Above 0, flat parts get larger faces.", .maximum = 1}, \
    {BRINE_PARAMETER(brine_meshing, normals, BRINE_BOOLEAN), .doc = "Store the field's normals.", \
     .initial = {true}}, \
    {BRINE_PARAMETER(brine_meshing, velocity, BRINE_BOOLEAN), \
     .doc = "Store its velocity, if it has one.", .initial = {true}}, \
    {BRINE_PARAMETER(brine_meshing, channels, BRINE_TEXT), \
     .doc = "Others to store, like { \"whitecaps\" }.", .flags = BRINE_WORDS}
/* clang-format on */

/* The mesh, with what the parameters ask for of the surface `input`. */
const brine_node *brine_make_mesh_attributes(brine_builder *builder, const brine_node *mesh,
                                             const brine_node *input, const brine_meshing *self);
bool brine_infer_meshing(const brine_node *node, brine_traits *traits, brine_error *error);
