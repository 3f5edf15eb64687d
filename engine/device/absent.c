/* In place of what tools/shader makes, for a build that lacks its tools. */
#include "engine/device/shader.h"

const brine_shader_kernel brine_shader_kernels[] = {{0}};
const brine_spirv brine_shader_modules[2];
