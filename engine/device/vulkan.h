/* What the files behind gpu.h share. But for brine_gpu_lock, these need the lock to be held. */
#pragma once

#include "brine_base.h"
#include "engine/device/gpu.h"

#define VK_NO_PROTOTYPES
#include <pthread.h>
#include <vulkan/vulkan_core.h>

/* clang-format off */
#define BRINE_VULKAN_FUNCTIONS(F) \
    F(DestroyInstance) F(EnumeratePhysicalDevices) F(EnumerateDeviceExtensionProperties) \
    F(GetPhysicalDeviceProperties) F(GetPhysicalDeviceProperties2) F(GetPhysicalDeviceFeatures2) \
    F(GetPhysicalDeviceMemoryProperties) F(GetPhysicalDeviceQueueFamilyProperties) \
    F(CreateDevice) F(DestroyDevice) F(GetDeviceQueue) F(QueueSubmit) F(QueueWaitIdle) \
    F(CreateBuffer) F(DestroyBuffer) F(GetBufferMemoryRequirements) F(GetBufferDeviceAddress) \
    F(AllocateMemory) F(FreeMemory) F(BindBufferMemory) F(MapMemory) F(GetMemoryFdKHR) \
    F(CreateShaderModule) F(DestroyShaderModule) F(CreatePipelineLayout) F(DestroyPipelineLayout) \
    F(CreateComputePipelines) F(DestroyPipeline) F(CreateCommandPool) F(DestroyCommandPool) \
    F(AllocateCommandBuffers) F(BeginCommandBuffer) F(EndCommandBuffer) F(CmdCopyBuffer) \
    F(CmdPipelineBarrier) F(CmdBindPipeline) F(CmdPushConstants) F(CmdDispatch)
/* clang-format on */

struct brine_buffer {
    brine_gpu *gpu;
    size_t size, capacity, allocation; /* as it was asked for, as it was made, and its memory's */
    uint64_t address;
    VkBuffer handle;
    VkDeviceMemory memory;
    uint32_t memory_type;
    bool can_export;
};

typedef struct brine_pipeline {
    brine_shader_plan plan;
    VkPipeline handle;
} brine_pipeline;

/* As in prelude.glsl. */
typedef struct brine_push_constants {
    uint64_t job, report;
    uint32_t arguments[2], count;
} brine_push_constants;

struct brine_gpu {
    pthread_mutex_t lock;
    brine_error trouble; /* why it cannot be used; or empty */
    brine_device_report report;
    char name[VK_MAX_PHYSICAL_DEVICE_NAME_SIZE];
    uint8_t uuid[VK_UUID_SIZE];
    bool has_doubles, can_export;
    /* A software device's addresses are the host's, so a pointer that BRINE_FOLLOW was not told of
     * would work there and nowhere else. These bits are flipped in all the addresses that it gets.
     */
    uint64_t disguise;

    struct {
#define BRINE_VULKAN_MEMBER(name) PFN_vk##name name;
        BRINE_VULKAN_FUNCTIONS(BRINE_VULKAN_MEMBER)
    } vk;
    VkInstance instance;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
    VkPipelineLayout layout;
    BRINE_ARRAY(brine_pipeline) pipelines;

    VkPhysicalDeviceMemoryProperties memory;
    size_t limit, used; /* bytes, of all but the two buffers below */
    BRINE_ARRAY(brine_buffer *) spares;
    brine_buffer staging; /* the host's memory, through which all data passes */
    char *staged;         /* where that is mapped */
    brine_buffer board;   /* a run's report, and then its job */
};

/* Takes the lock, unless it fails. */
bool brine_gpu_lock(brine_gpu *gpu, brine_error *error);
/* Fails unless the result is a success. A lost device stays so. */
bool brine_gpu_check(brine_gpu *gpu, VkResult result, brine_error *error);

/* ---- buffer.c ---- */

bool brine_gpu_start_memory(brine_gpu *gpu, brine_error *error);
void brine_gpu_release_memory(brine_gpu *gpu);

/* ---- commands.c ---- */

bool brine_gpu_begin(brine_gpu *gpu, brine_error *error);
/* It comes after all the commands before it. */
void brine_gpu_copy(brine_gpu *gpu, const brine_buffer *to, const brine_buffer *from,
                    VkBufferCopy part);
/* Runs the commands, and waits for them. */
bool brine_gpu_finish(brine_gpu *gpu, brine_error *error);
double brine_gpu_clock(void);
