/* Sampling a geometry node's input fields at its points, while the node is being built. */
#pragma once

#include "engine/eval/crew.h"
#include "engine/eval/program.h"

enum {
    BRINE_MAX_FIELDS = 8
};

/* Once started, it may not be moved. Its samplers give one result for each field. */
typedef struct brine_fields {
    const brine_node *nodes[BRINE_MAX_FIELDS];
    brine_request requests[BRINE_MAX_FIELDS];
    size_t count;

    brine_key key; /* of the fields' values: their nodes, the time and the files that they read */
    brine_crew crew;
    brine_program program;
    brine_snapshot *snapshot;
} brine_fields;

/* The caller fills the nodes, the requests and the count. Samples must lie in `region`, and have no
 * time offsets. The fields must be released even if this fails. */
bool brine_fields_start(brine_fields *fields, const brine_setup *setup, const brine_box *region,
                        brine_error *error);
void brine_fields_release(brine_fields *fields);
