/* Compiling shaders, and running them. */
#include "engine/device/vulkan.h"

#include <time.h>

enum {
    GROUP = 64, /* as in prelude.glsl */
    REPORT_BYTES = BRINE_REPORT_WORDS * sizeof(uint32_t)
};

double brine_gpu_clock(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* ---- Commands ---- */

bool brine_gpu_begin(brine_gpu *gpu, brine_error *error) {
    VkCommandBufferBeginInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                     .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    return brine_gpu_check(gpu, gpu->vk.BeginCommandBuffer(gpu->commands, &info), error);
}

static void wait_for_the_rest(const brine_gpu *gpu) {
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                               VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    gpu->vk.CmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                               VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0,
                               1, &barrier, 0, NULL, 0, NULL);
}

void brine_gpu_copy(brine_gpu *gpu, const brine_buffer *to, const brine_buffer *from,
                    VkBufferCopy part) {
    wait_for_the_rest(gpu);
    gpu->vk.CmdCopyBuffer(gpu->commands, from->handle, to->handle, 1, &part);
}

bool brine_gpu_finish(brine_gpu *gpu, brine_error *error) {
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                         .pCommandBuffers = &gpu->commands};
    wait_for_the_rest(gpu);
    return brine_gpu_check(gpu, gpu->vk.EndCommandBuffer(gpu->commands), error) &&
           brine_gpu_check(gpu, gpu->vk.QueueSubmit(gpu->queue, 1, &info, VK_NULL_HANDLE), error) &&
           brine_gpu_check(gpu, gpu->vk.QueueWaitIdle(gpu->queue), error);
}

/* ---- Shaders ---- */

static VkPipeline find_pipeline(const brine_gpu *gpu, const brine_shader_plan *plan) {
    for (size_t i = 0; i < gpu->pipelines.count; i++)
        if (brine_shader_serves(&gpu->pipelines.items[i].plan, plan))
            return gpu->pipelines.items[i].handle;
    return VK_NULL_HANDLE;
}

static VkResult compile(const brine_gpu *gpu, const uint32_t *code, size_t words,
                        brine_pipeline *pipeline) {
    const struct constants {
        uint64_t disguise;
        uint32_t lanes;
    } constants = {gpu->disguise, pipeline->plan.lanes};
    const VkSpecializationMapEntry entries[] = {
        {0, offsetof(struct constants, lanes), sizeof(uint32_t)},
        {1, offsetof(struct constants, disguise), sizeof(uint64_t)}};
    VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                       .codeSize = words * sizeof *code, .pCode = code};
    VkComputePipelineCreateInfo info = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
                  .pSpecializationInfo =
                      &(VkSpecializationInfo){2, entries, sizeof constants, &constants}},
        .layout = gpu->layout};
    VkResult result = gpu->vk.CreateShaderModule(gpu->device, &module, NULL, &info.stage.module);
    if (result)
        return result;
    result = gpu->vk.CreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL,
                                            &pipeline->handle);
    gpu->vk.DestroyShaderModule(gpu->device, info.stage.module, NULL);
    return result;
}

static bool add_pipeline(brine_gpu *gpu, const brine_shader_plan *plan, brine_error *error) {
    double start = brine_gpu_clock();
    size_t words = 0;
    uint32_t *code =
        brine_shader_link(&brine_shader_modules[!gpu->has_doubles], plan, &words, error);
    brine_pipeline pipeline = {*plan};
    bool ok = code && BRINE_RESERVE(gpu->pipelines, gpu->pipelines.count + 1)
                  ? brine_gpu_check(gpu, compile(gpu, code, words, &pipeline), error)
                  : brine_fail_memory(error);
    free(code);
    if (ok)
        gpu->pipelines.items[gpu->pipelines.count++] = pipeline;
    gpu->report.shaders += ok;
    gpu->report.compiling_seconds += brine_gpu_clock() - start;
    return ok;
}

/* ---- Running ---- */

static void dispatch(const brine_gpu *gpu, const brine_pass *pass) {
    brine_push_constants constants = {gpu->board.address + REPORT_BYTES,
                                      gpu->board.address,
                                      {pass->arguments[0], pass->arguments[1]},
                                      (uint32_t)pass->count};
    wait_for_the_rest(gpu);
    gpu->vk.CmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                            find_pipeline(gpu, pass->plan));
    gpu->vk.CmdPushConstants(gpu->commands, gpu->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                             sizeof constants, &constants);
    gpu->vk.CmdDispatch(gpu->commands, (constants.count + GROUP - 1) / GROUP, 1, 1);
}

static bool run(brine_gpu *gpu, brine_launch *launch, brine_error *error) {
    const brine_pass *end = launch->passes + launch->pass_count;
    for (const brine_pass *pass = launch->passes; pass < end; pass++)
        if (!find_pipeline(gpu, pass->plan) && !add_pipeline(gpu, pass->plan, error))
            return false;
    double start = brine_gpu_clock();
    if (!brine_gpu_begin(gpu, error))
        return false;
    memset(gpu->staged, 0, REPORT_BYTES);
    memcpy(gpu->staged + REPORT_BYTES, launch->job, launch->job_bytes);
    brine_gpu_copy(gpu, &gpu->board, &gpu->staging,
                   (VkBufferCopy){.size = REPORT_BYTES + launch->job_bytes});
    for (const brine_pass *pass = launch->passes; pass < end; pass++)
        dispatch(gpu, pass);
    brine_gpu_copy(gpu, &gpu->staging, &gpu->board, (VkBufferCopy){.size = REPORT_BYTES});
    if (!brine_gpu_finish(gpu, error))
        return false;
    memcpy(launch->report, gpu->staged, REPORT_BYTES);
    gpu->report.running_seconds += brine_gpu_clock() - start;
    return !*launch->report ||
           brine_fail(error, "one sample of this graph takes more steps than the GPU (%s) allows",
                      gpu->name);
}

bool brine_gpu_run(brine_gpu *gpu, brine_launch *launch, brine_error *error) {
    if (!brine_gpu_lock(gpu, error))
        return false;
    bool ok = run(gpu, launch, error);
    pthread_mutex_unlock(&gpu->lock);
    return ok;
}
