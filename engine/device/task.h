/* A task is a function in C that a GPU runs once for each index. Its file is in the build's
 * `shader_extras`, and its job is a struct whose pointers are addresses on the GPU. */
#pragma once

#include "engine/device/shader.h"

#ifdef BRINE_SHADER
#define BRINE_TASK(name, type)                                                                     \
    __attribute__((section("task"))) void name(const type *job, uint32_t index)
#else
#define BRINE_TASK(name, type)                                                                     \
    __attribute__((unused)) static void name(const type *job, uint32_t index)
#endif

/* These are in prelude.glsl, and in what tools/shader writes. */
uint32_t brine_lane_read(uint32_t lane);
void brine_lane_write(uint32_t lane, uint32_t word);
uint32_t brine_task_argument(uint32_t index); /* of its brine_pass */
/* Raises a word of the run's report to this number. Slot 0 is taken. */
void brine_task_report(uint32_t slot, uint32_t number);
void brine_run_form(uint32_t form, const brine_call *call);
