#include "tests/support/grids.h"

#include "engine/eval/snapshot.h"
#include "nodes/volume/grid_file.h"

grid_memory grid_memory_of(brine_snapshot *snapshot) {
    const brine_node *node = snapshot->program->nodes[0];
    brine_setup setup = {
        .node = node, .context = snapshot->context, .fps = 24, .snapshot = snapshot};
    const brine_pyramid *pyramid = brine_grid_load(&setup, node->parameters, NULL)->pyramids;
    double finest = (double)brine_volume_bytes(pyramid->levels);
    return (grid_memory){finest, (double)brine_pyramid_bytes(pyramid) - finest};
}

const brine_geometry *geometry_of(const brine_snapshot *snapshot) {
    return snapshot->geometries[0];
}
