// What the two C examples share: plain Vulkan, and the driver API for interop.
#pragma once
#include <stdbool.h>
#include <string.h>
#include <vulkan/vulkan.h>

#include "../texture_api.h"

#if !__has_include(<cuda.h>)
typedef void *CUexternalMemory, *CUexternalSemaphore;
typedef struct { char bytes[16]; } CUuuid;
enum { CUDA_ERROR_NOT_SUPPORTED = 801, CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD = 1 };
enum { CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD = 1, CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD = 9 };

typedef union {
    int fd;
    void* win32[2];
} ExternalHandle;

typedef struct {
    unsigned type;
    ExternalHandle handle;
    unsigned long long size;
    unsigned flags, reserved[16];
} CUDA_EXTERNAL_MEMORY_HANDLE_DESC;

typedef struct {
    unsigned long long offset, size;
    unsigned flags, reserved[16];
} CUDA_EXTERNAL_MEMORY_BUFFER_DESC;

typedef struct {
    unsigned type;
    ExternalHandle handle;
    unsigned flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC;

typedef struct {
    struct {
        struct { unsigned long long value; } fence;
        unsigned others[16];
    } params;
    unsigned flags, reserved[16];
} CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS, CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS;

#define cuDeviceGetUuid cuDeviceGetUuid_v2
#define cuCtxDestroy cuCtxDestroy_v2
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device);
CUresult cuCtxDestroy(CUcontext context);
CUresult cuMipmappedArrayDestroy(CUmipmappedArray array);
CUresult cuMemAllocAsync(CUdeviceptr* pointer, size_t bytes, CUstream stream);
CUresult cuImportExternalMemory(CUexternalMemory* memory, const CUDA_EXTERNAL_MEMORY_HANDLE_DESC* handle);
CUresult cuExternalMemoryGetMappedBuffer(CUdeviceptr* pointer, CUexternalMemory memory,
                                         const CUDA_EXTERNAL_MEMORY_BUFFER_DESC* range);
CUresult cuDestroyExternalMemory(CUexternalMemory memory);
CUresult cuImportExternalSemaphore(CUexternalSemaphore* semaphore, const CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC* handle);
CUresult cuWaitExternalSemaphoresAsync(const CUexternalSemaphore* semaphores,
                                       const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS* values, unsigned count, CUstream stream);
CUresult cuSignalExternalSemaphoresAsync(const CUexternalSemaphore* semaphores,
                                         const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS* values, unsigned count,
                                         CUstream stream);
CUresult cuDestroyExternalSemaphore(CUexternalSemaphore semaphore);
#endif

#define VK(call) require((call) == VK_SUCCESS, #call)

static inline void require(bool holds, const char* what) {
    if (holds) return;
    fprintf(stderr, "Failed: %s\n", what);
    exit(1);
}

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t family;
    VkCommandPool pool;
} Vulkan;

typedef struct {
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceSize memory_bytes;
} Buffer;

// A semaphore, or none, with a value if it is a timeline.
typedef struct {
    VkSemaphore semaphore;
    uint64_t value;
} Point;

// Makes an instance, and chooses the device that has the UUID of CUDA's first.
static inline Vulkan find_device(void) {
    Vulkan vulkan = {0};
    CUuuid uuid;
    CHECK(cuInit(0));
    CHECK(cuDeviceGetUuid(&uuid, 0));
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_2};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pApplicationInfo = &application};
    VK(vkCreateInstance(&info, NULL, &vulkan.instance));

    VkPhysicalDevice devices[16];
    uint32_t count = 16;
    VK(vkEnumeratePhysicalDevices(vulkan.instance, &count, devices));
    for (uint32_t i = 0; i < count && !vulkan.physical; i++) {
        VkPhysicalDeviceIDProperties id = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &id};
        vkGetPhysicalDeviceProperties2(devices[i], &properties);
        if (memcmp(id.deviceUUID, uuid.bytes, VK_UUID_SIZE) == 0) vulkan.physical = devices[i];
    }
    require(vulkan.physical, "a Vulkan device has CUDA's UUID");

    VkQueueFamilyProperties families[16];
    count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(vulkan.physical, &count, families);
    while (!(families[vulkan.family].queueFlags & VK_QUEUE_COMPUTE_BIT)) vulkan.family++;
    return vulkan;
}

static inline VkDeviceQueueCreateInfo one_queue(const Vulkan* vulkan) {
    static const float priority = 1;
    return (VkDeviceQueueCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = vulkan->family, .queueCount = 1, .pQueuePriorities = &priority};
}

static inline void create_device(Vulkan* vulkan, const VkDeviceCreateInfo* info) {
    VK(vkCreateDevice(vulkan->physical, info, NULL, &vulkan->device));
    vkGetDeviceQueue(vulkan->device, vulkan->family, 0, &vulkan->queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = vulkan->family};
    VK(vkCreateCommandPool(vulkan->device, &pool, NULL, &vulkan->pool));
}

static inline void destroy_device(Vulkan* vulkan) {
    vkDestroyCommandPool(vulkan->device, vulkan->pool, NULL);
    vkDestroyDevice(vulkan->device, NULL);
}

// `next` extends the VkMemoryAllocateInfo.
static inline VkDeviceMemory allocate(const Vulkan* vulkan, VkMemoryRequirements needs, VkMemoryPropertyFlags flags,
                                      const void* next) {
    VkPhysicalDeviceMemoryProperties all;
    vkGetPhysicalDeviceMemoryProperties(vulkan->physical, &all);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) || (all.memoryTypes[type].propertyFlags & flags) != flags) {
        require(++type < all.memoryTypeCount, "the device has such memory");
    }
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, next, needs.size, type};
    VkDeviceMemory memory;
    VK(vkAllocateMemory(vulkan->device, &info, NULL, &memory));
    return memory;
}

static inline Buffer create_buffer(const Vulkan* vulkan, VkBufferCreateInfo info, VkMemoryPropertyFlags flags,
                                   const void* memory_next) {
    Buffer made;
    VkMemoryRequirements needs;
    info.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO;
    info.usage |= VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
    VK(vkCreateBuffer(vulkan->device, &info, NULL, &made.buffer));
    vkGetBufferMemoryRequirements(vulkan->device, made.buffer, &needs);
    made.memory = allocate(vulkan, needs, flags, memory_next), made.memory_bytes = needs.size;
    VK(vkBindBufferMemory(vulkan->device, made.buffer, made.memory, 0));
    return made;
}

static inline void* map_buffer(const Vulkan* vulkan, Buffer buffer) {
    void* mapped;
    VK(vkMapMemory(vulkan->device, buffer.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    return mapped;
}

static inline void destroy_buffer(const Vulkan* vulkan, Buffer buffer) {
    vkDestroyBuffer(vulkan->device, buffer.buffer, NULL);
    vkFreeMemory(vulkan->device, buffer.memory, NULL);
}

// `next` extends the VkSemaphoreCreateInfo.
static inline VkSemaphore create_semaphore(const Vulkan* vulkan, VkSemaphoreType type, const void* next) {
    VkSemaphoreTypeCreateInfo kind = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, next, type, 0};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &kind, 0};
    VkSemaphore semaphore;
    VK(vkCreateSemaphore(vulkan->device, &info, NULL, &semaphore));
    return semaphore;
}

// Orders all that comes before with all that comes after, the host too.
static inline void barrier(VkCommandBuffer commands) {
    VkMemoryBarrier all = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

// A new command buffer, which starts with a barrier.
static inline VkCommandBuffer begin(const Vulkan* vulkan) {
    VkCommandBufferAllocateInfo info = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL, vulkan->pool,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    VkCommandBuffer commands;
    VK(vkAllocateCommandBuffers(vulkan->device, &info, &commands));
    VK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO}));
    barrier(commands);
    return commands;
}

// Ends a command buffer with a barrier, and submits it.
static inline void submit(const Vulkan* vulkan, VkCommandBuffer commands, Point wait, Point signal) {
    barrier(commands);
    VK(vkEndCommandBuffer(commands));
    uint32_t waits = wait.semaphore != VK_NULL_HANDLE, signals = signal.semaphore != VK_NULL_HANDLE;
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkTimelineSemaphoreSubmitInfo values = {VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, NULL, waits, &wait.value,
                                            signals, &signal.value};
    VkSubmitInfo info = {VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, waits, &wait.semaphore, &stage, 1, &commands,
                         signals, &signal.semaphore};
    VK(vkQueueSubmit(vulkan->queue, 1, &info, VK_NULL_HANDLE));
}

static inline void stream_wait(CUstream stream, CUexternalSemaphore semaphore, uint64_t value) {
    CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS wait = {.params.fence.value = value};
    CHECK(cuWaitExternalSemaphoresAsync(&semaphore, &wait, 1, stream));
}

static inline void stream_signal(CUstream stream, CUexternalSemaphore semaphore, uint64_t value) {
    CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS signal = {.params.fence.value = value};
    CHECK(cuSignalExternalSemaphoresAsync(&semaphore, &signal, 1, stream));
}

static inline CUfunction load_kernel(const char* ptx, const char* name) {
    CUmodule module;
    CUfunction kernel;
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&kernel, module, name));
    return kernel;
}
