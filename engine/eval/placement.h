/* The three passes that compile lowered nodes to steps.
 *
 * Placing goes from the outputs down. It finds each node's instances: one per frame and time that
 * it is sampled in. An instance lives in the innermost scope that contains all of its users, so a
 * shared node runs once per sample. Linking then joins the instances with steps that move frames
 * and values between scopes. Scheduling orders the steps and gives them lanes. */
#pragma once

#include "engine/eval/program.h"

/* Steps are numbered as they are first needed. Placing leaves their `frame` and inputs pointing at
 * steps that may be in other scopes. */
bool brine_place(const brine_program *program, brine_tape_plan *plan, brine_error *error);
bool brine_link(brine_tape_plan *plan, brine_error *error);
bool brine_schedule(brine_tape_plan *plan, brine_error *error);

/* Appends a step with room for its inputs, which start as step 0. */
bool brine_add_step(brine_tape_plan *plan, brine_step step, uint32_t *index, brine_error *error);
