/* A GPU, through Vulkan, which is loaded when one is first opened. Any thread may call these; they
 * take turns, and each returns when the GPU has finished. */
#pragma once

#include "engine/device/shader.h"

typedef struct brine_gpu brine_gpu;

/* It is not yet open, and so costs nothing. `limit` is in bytes, or 0. NULL if out of memory. */
brine_gpu *brine_gpu_create(size_t limit);
void brine_gpu_destroy(brine_gpu *gpu);

/* Only the first call looks for a device. It fails too once the device has been lost. */
bool brine_gpu_open(brine_gpu *gpu, bool takes_software, brine_error *error);
brine_device_report brine_gpu_report(brine_gpu *gpu);
void brine_gpu_count(brine_gpu *gpu, uint64_t samples, uint64_t rays);

/* ---- Memory. brine.h has the other functions of a buffer. ---- */

/* One that can be exported is never kept for reuse. */
brine_buffer *brine_gpu_allocate(brine_gpu *gpu, size_t bytes, bool can_export, brine_error *error);
size_t brine_buffer_size(const brine_buffer *buffer);
const brine_gpu *brine_buffer_gpu(const brine_buffer *buffer);
/* For a job. It means nothing on the host. */
void *brine_buffer_address(const brine_buffer *buffer, size_t offset);

/* ---- Running ---- */

enum {
    BRINE_MAX_JOB_BYTES = 1 << 16,
    BRINE_MAX_PASS = 1 << 21
};

/* A task, for the indices below `count`. */
typedef struct brine_pass {
    const brine_shader_plan *plan;
    size_t count;
    uint32_t arguments[2];
} brine_pass;

typedef struct brine_launch {
    const void *job;
    size_t job_bytes;
    const brine_pass *passes; /* each waits for the last */
    size_t pass_count;
    uint32_t report[BRINE_REPORT_WORDS];
} brine_launch;

/* Compiles whatever shaders it lacks. */
bool brine_gpu_run(brine_gpu *gpu, brine_launch *launch, brine_error *error);
