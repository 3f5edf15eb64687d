/* The parameters that an author left out, and that take their values from the shot or from the
 * format that the graph was stored in, rather than from the descriptor. */
#pragma once

#include "engine/graph/nodes.h"

typedef struct brine_inferred {
    brine_value parameters[BRINE_MAX_INPUTS];
    size_t count;
} brine_inferred;

/* The inferred parameters of an author's node that need no file. `first_frame` is the shot's. */
brine_inferred brine_infer_parameters(const brine_node *node, double first_frame);

/* Adds the parameters that only compiling the node works out, such as a mesh's units. A node that
 * does not compile gains none. */
void brine_infer_from_files(brine_context *context, const brine_node *node,
                            brine_inferred *inferred);
