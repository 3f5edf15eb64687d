/* The GPU's memory. Asking a driver for some is slow, so the last few buffers are kept for reuse.
 */
#include "engine/device/vulkan.h"

#define MEGABYTE 1048576.0

enum {
    STAGING_BYTES = 16 << 20,
    MOST_SPARES = 64,
    MOST_SPARE_BYTES = 512 << 20,
    GRAIN = 4096
};

/* The first with all of these properties, or else the first with those that it must have. */
static uint32_t memory_type_for(const brine_gpu *gpu, uint32_t allowed,
                                VkMemoryPropertyFlags needed, VkMemoryPropertyFlags liked) {
    for (uint32_t i = 0; i < gpu->memory.memoryTypeCount; i++)
        if (allowed >> i & 1 && !((needed | liked) & ~gpu->memory.memoryTypes[i].propertyFlags))
            return i;
    return liked ? memory_type_for(gpu, allowed, needed, 0) : 0;
}

/* Of one that has its GPU and its capacity. It must be released even if this fails. */
static VkResult create(brine_buffer *buffer, bool is_on_host) {
    brine_gpu *gpu = buffer->gpu;
    const VkExternalMemoryHandleTypeFlags kind = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
    VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, kind};
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, buffer->can_export ? &external : NULL,
        .size = buffer->capacity,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkResult result = gpu->vk.CreateBuffer(gpu->device, &info, NULL, &buffer->handle);
    if (result)
        return result;
    VkMemoryRequirements needs;
    gpu->vk.GetBufferMemoryRequirements(gpu->device, buffer->handle, &needs);
    buffer->allocation = needs.size;
    buffer->memory_type = is_on_host ? memory_type_for(gpu, needs.memoryTypeBits,
                                                       VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                           VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                                       VK_MEMORY_PROPERTY_HOST_CACHED_BIT)
                                     : memory_type_for(gpu, needs.memoryTypeBits, 0,
                                                       VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
    if (needs.size >
        gpu->memory.memoryHeaps[gpu->memory.memoryTypes[buffer->memory_type].heapIndex].size)
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                           kind};
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       buffer->can_export ? &exported : NULL,
                                       VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                   buffer->memory_type};
    if ((result = gpu->vk.AllocateMemory(gpu->device, &memory, NULL, &buffer->memory)) ||
        (result = gpu->vk.BindBufferMemory(gpu->device, buffer->handle, buffer->memory, 0)))
        return result;
    VkBufferDeviceAddressInfo address = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, NULL,
                                         buffer->handle};
    buffer->address = gpu->vk.GetBufferDeviceAddress(gpu->device, &address) ^ gpu->disguise;
    return VK_SUCCESS;
}

static void release(brine_gpu *gpu, brine_buffer *buffer) {
    gpu->vk.DestroyBuffer(gpu->device, buffer->handle, NULL);
    gpu->vk.FreeMemory(gpu->device, buffer->memory, NULL);
    buffer->handle = VK_NULL_HANDLE;
    buffer->memory = VK_NULL_HANDLE;
}

static void discard(brine_buffer *buffer) {
    buffer->gpu->used -= buffer->capacity;
    release(buffer->gpu, buffer);
    free(buffer);
}

/* ---- Spares, from the oldest to the newest ---- */

static brine_buffer *take_spare(brine_gpu *gpu, size_t place) {
    brine_buffer **spares = gpu->spares.items, *taken = spares[place];
    memmove(spares + place, spares + place + 1,
            (--gpu->spares.count - place) * sizeof(brine_buffer *));
    return taken;
}

static void trim_spares(brine_gpu *gpu, size_t most_bytes) {
    size_t bytes = 0;
    for (size_t i = gpu->spares.count, kept = 0; i-- > 0;)
        if ((bytes += gpu->spares.items[i]->capacity) > most_bytes || ++kept > MOST_SPARES)
            discard(take_spare(gpu, i));
}

bool brine_gpu_start_memory(brine_gpu *gpu, brine_error *error) {
    gpu->staging = (brine_buffer){gpu, .capacity = STAGING_BYTES};
    gpu->board = (brine_buffer){gpu, .capacity = BRINE_REPORT_WORDS * sizeof(uint32_t) +
                                                 BRINE_MAX_JOB_BYTES};
    return brine_gpu_check(gpu, create(&gpu->staging, true), error) &&
           brine_gpu_check(gpu, create(&gpu->board, false), error) &&
           brine_gpu_check(gpu,
                           gpu->vk.MapMemory(gpu->device, gpu->staging.memory, 0, VK_WHOLE_SIZE, 0,
                                             (void **)&gpu->staged),
                           error);
}

void brine_gpu_release_memory(brine_gpu *gpu) {
    trim_spares(gpu, 0);
    free(gpu->spares.items);
    release(gpu, &gpu->staging);
    release(gpu, &gpu->board);
}

/* ---- Allocating ---- */

static VkResult create_within_limit(brine_buffer *buffer) {
    brine_gpu *gpu = buffer->gpu;
    VkResult result = buffer->capacity > gpu->limit - gpu->used ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                                : create(buffer, false);
    if (result)
        release(gpu, buffer);
    else
        gpu->used += buffer->capacity;
    return result;
}

static brine_buffer *allocate(brine_gpu *gpu, size_t bytes, bool can_export, brine_error *error) {
    size_t capacity = (bytes < SIZE_MAX / 2 ? bytes : SIZE_MAX / 2) / GRAIN * GRAIN + GRAIN;
    for (size_t i = gpu->spares.count; !can_export && i-- > 0;)
        if (gpu->spares.items[i]->capacity >= capacity &&
            gpu->spares.items[i]->capacity / 2 <= capacity)
            return take_spare(gpu, i);
    brine_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer) {
        brine_fail_memory(error);
        return NULL;
    }
    *buffer = (brine_buffer){gpu, .capacity = capacity, .can_export = can_export};
    VkResult result = create_within_limit(buffer);
    if (result && gpu->spares.count) {
        trim_spares(gpu, 0);
        result = create_within_limit(buffer);
    }
    if (brine_gpu_check(gpu, result, error))
        return buffer;
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY)
        brine_error_append(error, ": it holds %.1f MB, and needs %.1f MB more",
                           (double)gpu->used / MEGABYTE, (double)bytes / MEGABYTE);
    free(buffer);
    return NULL;
}

brine_buffer *brine_gpu_allocate(brine_gpu *gpu, size_t bytes, bool can_export,
                                 brine_error *error) {
    if (!brine_gpu_lock(gpu, error))
        return NULL;
    brine_buffer *buffer = allocate(gpu, bytes, can_export && gpu->can_export, error);
    pthread_mutex_unlock(&gpu->lock);
    if (buffer)
        buffer->size = bytes;
    return buffer;
}

void brine_buffer_destroy(brine_buffer *buffer) {
    if (!buffer)
        return;
    brine_gpu *gpu = buffer->gpu;
    pthread_mutex_lock(&gpu->lock);
    if (buffer->can_export || !BRINE_PUSH(gpu->spares, buffer))
        discard(buffer);
    trim_spares(gpu, MOST_SPARE_BYTES);
    pthread_mutex_unlock(&gpu->lock);
}

size_t brine_buffer_size(const brine_buffer *buffer) {
    return buffer->size;
}

const brine_gpu *brine_buffer_gpu(const brine_buffer *buffer) {
    return buffer->gpu;
}

void *brine_buffer_address(const brine_buffer *buffer, size_t offset) {
    return (void *)(uintptr_t)(buffer->address + offset); // NOLINT(performance-no-int-to-ptr)
}

/* ---- Moving data ---- */

/* One of `from` and `to` is NULL. */
static bool transfer(const brine_buffer *buffer, size_t offset, const char *from, char *to,
                     size_t bytes, brine_error *error) {
    brine_gpu *gpu = buffer->gpu;
    if (offset > buffer->size || bytes > buffer->size - offset)
        return brine_fail(error, "%zu bytes from byte %zu on do not fit in a buffer of %zu", bytes,
                          offset, buffer->size);
    if (!brine_gpu_lock(gpu, error))
        return false;
    double start = brine_gpu_clock();
    bool ok = true;
    for (size_t done = 0, part = 0; done < bytes && (ok = brine_gpu_begin(gpu, error));
         done += part) {
        part = bytes - done < STAGING_BYTES ? bytes - done : STAGING_BYTES;
        if (from) {
            memcpy(gpu->staged, from + done, part);
            brine_gpu_copy(gpu, buffer, &gpu->staging, (VkBufferCopy){0, offset + done, part});
        } else {
            brine_gpu_copy(gpu, &gpu->staging, buffer, (VkBufferCopy){offset + done, 0, part});
        }
        if (!(ok = brine_gpu_finish(gpu, error)))
            break;
        if (to)
            memcpy(to + done, gpu->staged, part);
    }
    gpu->report.transfer_seconds += brine_gpu_clock() - start;
    pthread_mutex_unlock(&gpu->lock);
    return ok;
}

bool brine_buffer_write(brine_buffer *buffer, size_t offset, const void *data, size_t bytes,
                        brine_error *error) {
    return transfer(buffer, offset, data, NULL, bytes, error);
}

bool brine_buffer_read(const brine_buffer *buffer, size_t offset, void *data, size_t bytes,
                       brine_error *error) {
    return transfer(buffer, offset, NULL, data, bytes, error);
}

bool brine_buffer_export(const brine_buffer *buffer, brine_buffer_handle *handle,
                         brine_error *error) {
    brine_gpu *gpu = buffer->gpu;
    if (!buffer->can_export)
        return brine_fail(error, "the GPU (%s) cannot export memory", gpu->name);
    if (!brine_gpu_lock(gpu, error))
        return false;
    *handle = (brine_buffer_handle){-1, buffer->allocation, buffer->memory_type};
    memcpy(handle->device_uuid, gpu->uuid, sizeof handle->device_uuid);
    VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, buffer->memory,
                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    bool ok = brine_gpu_check(gpu, gpu->vk.GetMemoryFdKHR(gpu->device, &info, &handle->descriptor),
                              error);
    pthread_mutex_unlock(&gpu->lock);
    return ok;
}
