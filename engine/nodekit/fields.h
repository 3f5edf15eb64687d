/* Sampling a node's input fields while it is being prepared or built. */
#pragma once

#include "engine/eval/program.h"
#include "engine/eval/workers.h"

enum {
    BRINE_MAX_FIELDS = 8
};

/* Once started, it may not be moved. Its samplers give one result for each field. It may hold
 * one geometry instead, which is then in its snapshot. */
typedef struct brine_fields {
    const brine_node *nodes[BRINE_MAX_FIELDS];
    brine_request requests[BRINE_MAX_FIELDS];
    size_t count;
    brine_box region;             /* where the samples lie */
    const brine_geometry *points; /* as in brine_setup */
    bool may_use_gpu;             /* and then the key is not one that a solver could find */

    brine_key key; /* of the fields' values: their nodes, the time and the files that they read */
    brine_workers workers;
    brine_program program;
    brine_snapshot *snapshot;
} brine_fields;

/* The caller fills the members above the key. Samples have no time offsets. The fields must be
 * released even if this fails. */
bool brine_fields_start(brine_fields *fields, const brine_setup *setup, brine_error *error);
void brine_fields_release(brine_fields *fields);
