/* The library holds one module of SPIR-V, with every task and every form of every kernel. A shader
 * is that module with the bodies of the functions that it does not need taken out. */
#pragma once

#include "brine_node.h"

enum {
    BRINE_MAX_FORMS = 256,
    BRINE_MAX_SHADER_LANES = 4096, /* words for each sample */
    BRINE_REPORT_WORDS = 128,
};

/* The address of a sample's first lane. */
#define BRINE_LANE_TAG (UINT64_C(1) << 60)

typedef struct brine_shader_form {
    uint32_t number, instructions;
} brine_shader_form;

typedef struct brine_shader_kernel {
    brine_kernel *kernel;       /* its version for the CPU */
    brine_shader_form forms[2]; /* without gradients, and with them */
} brine_shader_kernel;

typedef struct brine_spirv {
    const char *packed; /* by gzip */
    size_t bytes;
} brine_spirv;

/* The build makes these. The first ends with an entry that has no kernel. The modules are for cards
 * with doubles and without, and are empty if the build has no GPU code. */
extern const brine_shader_kernel brine_shader_kernels[];
extern const brine_spirv brine_shader_modules[2];

typedef struct brine_shader_plan {
    const char *task; /* a literal */
    uint64_t forms[BRINE_MAX_FORMS / 64];
    uint32_t lanes;
} brine_shader_plan;

/* Whether a shader that was made for one plan can run another. */
bool brine_shader_serves(const brine_shader_plan *made, const brine_shader_plan *wanted);
/* The caller frees it. */
uint32_t *brine_shader_link(const brine_spirv *module, const brine_shader_plan *plan, size_t *words,
                            brine_error *error);
