/* Holding a GPU's samples to the CPU's. */
#pragma once

#include "tests/support/check.h"

/* One that simulates. Shaders are slow to compile, so the tests of a suite share one. */
brine_context *context_on(brine_device device);

/* Samples all the outputs of two snapshots of like programs in a box, at widths up to `widest`,
 * and fails unless they agree as docs/gpu.md says. */
void assert_devices_agree(const brine_snapshot *cpu, const brine_snapshot *gpu,
                          const brine_box *box, double widest, const char *what);
/* The same for a script, within 3 m of a centre, which may be NULL. */
void assert_script_agrees(brine_context *gpu, const char *script, field_options options,
                          const double center[3]);
