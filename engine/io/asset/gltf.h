/* What the parts of the glTF reader share. */
#pragma once

#include "engine/io/asset/gltf_data.h"
#include "engine/io/asset/rig.h"

#define BRINE_GLTF_DRACO "KHR_draco_mesh_compression"

typedef struct brine_gltf_node {
    bool is_in_scene;
    size_t object, camera; /* these differ if it holds a mesh as well as a camera */
} brine_gltf_node;

typedef struct brine_gltf_reader {
    brine_gltf gltf;
    bool is_quantized;
    brine_rig *rig;
    /* By their numbers in the file. A mesh is NULL until a node needs it. */
    const brine_rig_mesh **meshes;
    const brine_finish **finishes, **image_users; /* likewise */
    brine_gltf_node *nodes;
    brine_error *error;
} brine_gltf_reader;

brine_rig_mesh *brine_gltf_mesh(brine_gltf_reader *self, const json_t *description);
/* It finds NULL if `number` is. */
bool brine_gltf_material(brine_gltf_reader *self, const json_t *number, const brine_finish **found);
/* Once the nodes are in the rig. */
bool brine_gltf_clips(brine_gltf_reader *self);
