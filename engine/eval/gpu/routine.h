/* A snapshot's tape as the operations of jobs.h, in stages. A large kernel, such as the ocean's,
 * has a stage and a shader to itself. It is then compiled once for all graphs, and the small
 * kernels do not run with as few registers to spare. A stage also ends at a step that has no form
 * for a GPU. */
#pragma once

#include "engine/eval/gpu/cargo.h"
#include "engine/eval/gpu/jobs.h"
#include "engine/eval/snapshot.h"

typedef struct brine_routine_stage {
    uint32_t start, end; /* among the operations */
    brine_shader_plan shader;
    const brine_entry *then; /* a step that the CPU runs after it; or NULL */
} brine_routine_stage;

typedef struct brine_routine {
    BRINE_ARRAY(brine_op) ops;
    BRINE_ARRAY(brine_routine_stage) stages;
    brine_shader_plan whole; /* for rays */
    brine_domain domain;
    struct brine_routine_slot *slots; /* by step */
    const brine_lanes **sources;      /* of the plan's inputs */
} brine_routine;

/* NULL if it has none, or no kernel. */
const brine_shader_form *brine_form_of(const brine_step *step);

/* Adds all that the operations read to the cargo. A routine that fails is left with no stages. */
bool brine_routine_make(brine_routine *routine, const brine_snapshot *snapshot, brine_cargo *cargo,
                        brine_error *error);
void brine_routine_release(brine_routine *routine);

/* host_step.c: runs a step on the CPU, for the `count` samples whose lanes are in the buffer. */
bool brine_run_host_step(const brine_snapshot *snapshot, const brine_entry *entry,
                         brine_buffer *spill, size_t count, brine_error *error);
