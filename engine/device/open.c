/* Loading Vulkan, and choosing a device. */
#include "engine/device/vulkan.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdio.h>

#define INSTALL "on Debian, install libvulkan1 and the card's driver, such as mesa-vulkan-drivers"

enum {
    MOST_DEVICES = 32,
    MOST_FAMILIES = 16
};

brine_gpu *brine_gpu_create(size_t limit) {
    brine_gpu *gpu = calloc(1, sizeof *gpu);
    if (gpu) {
        pthread_mutex_init(&gpu->lock, NULL);
        gpu->limit = limit ? limit : SIZE_MAX;
    }
    return gpu;
}

bool brine_gpu_check(brine_gpu *gpu, VkResult result, brine_error *error) {
    switch (result) {
    case VK_SUCCESS:
    case VK_INCOMPLETE:
        return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return brine_fail_memory(error);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return brine_fail(error, "the GPU (%s) is out of memory", gpu->name);
    case VK_ERROR_DEVICE_LOST:
        brine_fail(&gpu->trouble, "the GPU (%s) was lost, as when its driver resets it", gpu->name);
        return brine_fail(error, "%s", gpu->trouble.message);
    default:
        return brine_fail(error, "the GPU (%s) failed, with Vulkan's error %d", gpu->name, result);
    }
}

/* The library is never unloaded: drivers leave threads running. */
static bool load(brine_gpu *gpu, brine_error *error) {
    if (!brine_shader_modules->bytes)
        return brine_fail(error, "this build of Brine has no GPU code (run 'tools/setup gpu', and "
                                 "build it again with -Dgpu=enabled)");
    void *library = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!library)
        return brine_fail(error, "there is no GPU to use, since Vulkan is missing (" INSTALL ")");
    PFN_vkGetInstanceProcAddr find =
        (PFN_vkGetInstanceProcAddr)dlsym(library, "vkGetInstanceProcAddr");
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "Brine",
                                     .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    if (((PFN_vkCreateInstance)find(NULL, "vkCreateInstance"))(&info, NULL, &gpu->instance))
        return brine_fail(error,
                          "there is no GPU to use, since Vulkan has no driver (" INSTALL ")");
#define FIND(name) gpu->vk.name = (PFN_vk##name)find(gpu->instance, "vk" #name);
    BRINE_VULKAN_FUNCTIONS(FIND)
    return true;
}

/* ---- Choosing ---- */

typedef struct candidate {
    VkPhysicalDevice handle;
    VkPhysicalDeviceProperties properties;
    bool has_doubles;
    uint32_t family; /* of queues */
    int rank;        /* 0 if it will not do */
} candidate;

static candidate examine(const brine_gpu *gpu, VkPhysicalDevice handle) {
    candidate self = {handle};
    gpu->vk.GetPhysicalDeviceProperties(handle, &self.properties);
    if (self.properties.apiVersion < VK_API_VERSION_1_2)
        return self;
    VkPhysicalDeviceVulkan12Features recent = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
    VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &recent};
    gpu->vk.GetPhysicalDeviceFeatures2(handle, &features);
    VkQueueFamilyProperties families[MOST_FAMILIES];
    uint32_t count = MOST_FAMILIES;
    gpu->vk.GetPhysicalDeviceQueueFamilyProperties(handle, &count, families);
    while (self.family < count && !(families[self.family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        self.family++;
    self.has_doubles = features.features.shaderFloat64;
    VkPhysicalDeviceType type = self.properties.deviceType;
    if (self.family < count && recent.bufferDeviceAddress && features.features.shaderInt64)
        self.rank = type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 3
                    : type == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 1
                                                                 : 2;
    return self;
}

static bool choose(brine_gpu *gpu, bool takes_software, candidate *best, brine_error *error) {
    const char *wanted = getenv("BRINE_GPU");
    VkPhysicalDevice handles[MOST_DEVICES];
    uint32_t count = MOST_DEVICES;
    if (gpu->vk.EnumeratePhysicalDevices(gpu->instance, &count, handles) < 0 || count == 0)
        return brine_fail(error,
                          "there is no GPU to use, since Vulkan finds no device (" INSTALL ")");
    brine_error seen = {""};
    for (uint32_t i = 0; i < count; i++) {
        candidate next = examine(gpu, handles[i]);
        const char *name = next.properties.deviceName;
        const char *flaw = !next.rank ? "lacks Vulkan 1.2, 64-bit integers or buffer addresses"
                           : next.rank == 1 && !takes_software   ? "is software"
                           : wanted && !strcasestr(name, wanted) ? "does not match $BRINE_GPU"
                                                                 : NULL;
        if (flaw)
            brine_error_append(&seen, "%s%s %s", *seen.message ? "; " : "", name, flaw);
        else if (next.rank > best->rank)
            *best = next;
    }
    return best->rank || brine_fail(error, "there is no GPU to use: %s", seen.message);
}

/* ---- Starting ---- */

static bool has_extension(const brine_gpu *gpu, VkPhysicalDevice handle, const char *name) {
    uint32_t count = 0;
    gpu->vk.EnumerateDeviceExtensionProperties(handle, NULL, &count, NULL);
    VkExtensionProperties *extensions = calloc(count + 1, sizeof *extensions);
    bool found = false;
    if (extensions &&
        gpu->vk.EnumerateDeviceExtensionProperties(handle, NULL, &count, extensions) >= 0)
        for (uint32_t i = 0; i < count; i++)
            found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

static void describe(brine_gpu *gpu, const candidate *chosen) {
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    gpu->vk.GetPhysicalDeviceProperties2(
        chosen->handle,
        &(VkPhysicalDeviceProperties2){VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids});
    gpu->vk.GetPhysicalDeviceMemoryProperties(chosen->handle, &gpu->memory);
    memcpy(gpu->uuid, ids.deviceUUID, sizeof gpu->uuid);
    snprintf(gpu->name, sizeof gpu->name, "%s", chosen->properties.deviceName);
    gpu->report.is_software = chosen->rank == 1;
    gpu->disguise = gpu->report.is_software ? UINT64_C(1) << 62 : 0;
    const char *pairs = getenv("BRINE_GPU_PAIRS");
    gpu->has_doubles = chosen->has_doubles && !(pairs && strcmp(pairs, "1") == 0);
    gpu->can_export = has_extension(gpu, chosen->handle, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
}

static bool create_device(brine_gpu *gpu, const candidate *chosen, brine_error *error) {
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = chosen->family, .queueCount = 1,
                                     .pQueuePriorities = &(float){0.5F}};
    VkPhysicalDeviceVulkan12Features recent = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .bufferDeviceAddress = true};
    VkDeviceCreateInfo info = {
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        &recent,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queue,
        .enabledExtensionCount = gpu->can_export,
        .ppEnabledExtensionNames = &(const char *){VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME},
        .pEnabledFeatures =
            &(VkPhysicalDeviceFeatures){.shaderInt64 = true, .shaderFloat64 = gpu->has_doubles}};
    if (!brine_gpu_check(gpu, gpu->vk.CreateDevice(chosen->handle, &info, NULL, &gpu->device),
                         error))
        return false;
    gpu->vk.GetDeviceQueue(gpu->device, chosen->family, 0, &gpu->queue);
    return true;
}

static bool create_commands(brine_gpu *gpu, uint32_t family, brine_error *error) {
    VkPipelineLayoutCreateInfo layout = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(brine_push_constants)}};
    VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    if (!brine_gpu_check(
            gpu, gpu->vk.CreatePipelineLayout(gpu->device, &layout, NULL, &gpu->layout), error) ||
        !brine_gpu_check(gpu, gpu->vk.CreateCommandPool(gpu->device, &pool, NULL, &gpu->pool),
                         error))
        return false;
    VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = gpu->pool, .commandBufferCount = 1};
    return brine_gpu_check(
        gpu, gpu->vk.AllocateCommandBuffers(gpu->device, &commands, &gpu->commands), error);
}

static bool start(brine_gpu *gpu, bool takes_software, brine_error *error) {
    candidate chosen = {0};
    if (!load(gpu, error) || !choose(gpu, takes_software, &chosen, error))
        return false;
    describe(gpu, &chosen);
    return create_device(gpu, &chosen, error) && create_commands(gpu, chosen.family, error) &&
           brine_gpu_start_memory(gpu, error);
}

bool brine_gpu_lock(brine_gpu *gpu, brine_error *error) {
    pthread_mutex_lock(&gpu->lock);
    if (!*gpu->trouble.message)
        return true;
    brine_fail(error, "%s", gpu->trouble.message);
    pthread_mutex_unlock(&gpu->lock);
    return false;
}

bool brine_gpu_open(brine_gpu *gpu, bool takes_software, brine_error *error) {
    if (!brine_gpu_lock(gpu, error))
        return false;
    brine_error trouble;
    bool ok = gpu->report.name || start(gpu, takes_software, &trouble);
    if (ok)
        gpu->report.name = gpu->name;
    else
        gpu->trouble = trouble;
    pthread_mutex_unlock(&gpu->lock);
    return ok || brine_fail(error, "%s", trouble.message);
}

brine_device_report brine_gpu_report(brine_gpu *gpu) {
    pthread_mutex_lock(&gpu->lock);
    brine_device_report report = gpu->report;
    pthread_mutex_unlock(&gpu->lock);
    return report;
}

void brine_gpu_count(brine_gpu *gpu, uint64_t samples, uint64_t rays) {
    pthread_mutex_lock(&gpu->lock);
    gpu->report.samples += samples;
    gpu->report.rays += rays;
    pthread_mutex_unlock(&gpu->lock);
}

void brine_gpu_destroy(brine_gpu *gpu) {
    if (!gpu)
        return;
    if (gpu->device) {
        brine_gpu_release_memory(gpu);
        for (size_t i = 0; i < gpu->pipelines.count; i++)
            gpu->vk.DestroyPipeline(gpu->device, gpu->pipelines.items[i].handle, NULL);
        gpu->vk.DestroyPipelineLayout(gpu->device, gpu->layout, NULL);
        gpu->vk.DestroyCommandPool(gpu->device, gpu->pool, NULL);
        gpu->vk.DestroyDevice(gpu->device, NULL);
    }
    /* One instance is kept, and so the drivers stay loaded: Mesa's leak whenever they are not. */
    static _Atomic(VkInstance) kept;
    if (gpu->instance && !atomic_compare_exchange_strong(&kept, &(VkInstance){NULL}, gpu->instance))
        gpu->vk.DestroyInstance(gpu->instance, NULL);
    pthread_mutex_destroy(&gpu->lock);
    free(gpu->pipelines.items);
    free(gpu);
}
