// A round trip through memory that Vulkan exports: Vulkan fills a buffer, a kernel doubles it, and Vulkan reads it.
// Nothing here knows of vkcuda: it is CUDA's standard interop, and runs on NVIDIA's driver too.
//
//   cc -I examples examples/embedding/external_memory.c -L target/release -lcuda -lvulkan -o external_memory
//   target/release/vkcuda run -- ./external_memory
#include <time.h>

#include "vulkan_support.h"

EMBED(ptx, "vector_add.ptx");

enum { COUNT = 1 << 16, BYTES = COUNT * sizeof(float), BLOCK = 256, FRAMES = 100 };

typedef struct {
    VkSemaphore vulkan;
    CUexternalSemaphore cuda;
} SharedSemaphore;

typedef struct {
    Vulkan vulkan;
    Buffer shared, results;
    float* mapped_results;
    CUdeviceptr pointer;
    CUfunction add;
    CUstream stream;
} Scene;

static bool can_share(const Vulkan* vulkan, VkSemaphoreType type) {
    VkSemaphoreTypeCreateInfo kind = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL, type, 0};
    VkPhysicalDeviceExternalSemaphoreInfo info = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &kind,
                                                  VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalSemaphoreProperties properties = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    vkGetPhysicalDeviceExternalSemaphoreProperties(vulkan->physical, &info, &properties);
    return properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
}

static SharedSemaphore share_semaphore(const Vulkan* vulkan, VkSemaphoreType type) {
    VkExportSemaphoreCreateInfo export = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL,
                                          VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    SharedSemaphore shared = {.vulkan = create_semaphore(vulkan, type, &export)};
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle = {.type = type == VK_SEMAPHORE_TYPE_TIMELINE
                                                              ? CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD
                                                              : CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD};
    VkSemaphoreGetFdInfoKHR get = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, shared.vulkan,
                                   VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    PFN_vkGetSemaphoreFdKHR get_fd = (PFN_vkGetSemaphoreFdKHR)vkGetDeviceProcAddr(vulkan->device, "vkGetSemaphoreFdKHR");
    VK(get_fd(vulkan->device, &get, &handle.handle.fd));
    CHECK(cuImportExternalSemaphore(&shared.cuda, &handle));  // The descriptor is now CUDA's.
    return shared;
}

static CUexternalMemory share_memory(const Vulkan* vulkan, Buffer buffer) {
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle = {.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD, .size = buffer.memory_bytes};
    VkMemoryGetFdInfoKHR get = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, buffer.memory,
                                VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    PFN_vkGetMemoryFdKHR get_fd = (PFN_vkGetMemoryFdKHR)vkGetDeviceProcAddr(vulkan->device, "vkGetMemoryFdKHR");
    VK(get_fd(vulkan->device, &get, &handle.handle.fd));
    CUexternalMemory memory;
    CHECK(cuImportExternalMemory(&memory, &handle));  // The descriptor is now CUDA's.
    return memory;
}

static double microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static int ascending(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

// With semaphores, the host waits only at the end of all frames. With none, it waits at each hand-over.
static void run_frames(Scene* scene, const char* name, SharedSemaphore filled, SharedSemaphore doubled) {
    const Vulkan* vulkan = &scene->vulkan;
    int count = COUNT;
    void* arguments[] = {&scene->pointer, &scene->pointer, &scene->pointer, &count};
    memset(scene->mapped_results, 0, FRAMES * sizeof(float));
    double costs[FRAMES], first = microseconds();
    for (int frame = 1; frame <= FRAMES; frame++) {
        union { float value; uint32_t bits; } fill = {frame};
        VkCommandBuffer commands = begin(vulkan);
        vkCmdFillBuffer(commands, scene->shared.buffer, 0, BYTES, fill.bits);
        submit(vulkan, commands, (Point){0}, (Point){filled.vulkan, frame});
        if (!filled.cuda) VK(vkQueueWaitIdle(vulkan->queue));

        double start = microseconds();
        if (filled.cuda) stream_wait(scene->stream, filled.cuda, frame);
        CHECK(cuLaunchKernel(scene->add, COUNT / BLOCK, 1, 1, BLOCK, 1, 1, 0, scene->stream, arguments, NULL));
        if (doubled.cuda) stream_signal(scene->stream, doubled.cuda, frame);
        costs[frame - 1] = microseconds() - start;
        if (!doubled.cuda) CHECK(cuStreamSynchronize(scene->stream));

        // Each frame keeps another element, from the last backwards.
        VkBufferCopy element = {BYTES - frame * 600 * sizeof(float), (frame - 1) * sizeof(float), sizeof(float)};
        commands = begin(vulkan);
        vkCmdCopyBuffer(commands, scene->shared.buffer, scene->results.buffer, 1, &element);
        submit(vulkan, commands, (Point){doubled.vulkan, frame}, (Point){0});
    }
    VK(vkQueueWaitIdle(vulkan->queue));
    double each = (microseconds() - first) / FRAMES;
    for (int frame = 1; frame <= FRAMES; frame++) require(scene->mapped_results[frame - 1] == 2 * frame, "the result is right");
    qsort(costs, FRAMES, sizeof *costs, ascending);
    printf("With %s, all %d frames are right: %.0f us each, %.1f us of it in CUDA calls\n", name, FRAMES, each, costs[FRAMES / 2]);
}

static void run_with_semaphores(Scene* scene, const char* name, VkSemaphoreType type) {
    if (!can_share(&scene->vulkan, type)) {
        printf("This Vulkan driver exports no %s\n", name);
        return;
    }
    SharedSemaphore both[] = {share_semaphore(&scene->vulkan, type), share_semaphore(&scene->vulkan, type)};
    run_frames(scene, name, both[0], both[1]);
    for (int i = 0; i < 2; i++) {
        CHECK(cuDestroyExternalSemaphore(both[i].cuda));
        vkDestroySemaphore(scene->vulkan.device, both[i].vulkan, NULL);
    }
}

int main(void) {
    open_device();
    Scene scene = {.vulkan = find_device(), .add = load_kernel(ptx, "vector_add")};
    Vulkan* vulkan = &scene.vulkan;
    CHECK(cuStreamCreate(&scene.stream, CU_STREAM_NON_BLOCKING));

    const char* extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    VkDeviceQueueCreateInfo queue = one_queue(vulkan);
    VkPhysicalDeviceVulkan12Features features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .timelineSemaphore = VK_TRUE};
    create_device(vulkan, &(VkDeviceCreateInfo){.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .pNext = &features,
                                                .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                                                .enabledExtensionCount = can_share(vulkan, VK_SEMAPHORE_TYPE_BINARY) ? 2 : 1,
                                                .ppEnabledExtensionNames = extensions});

    VkExternalMemoryBufferCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL,
                                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, NULL,
                                         VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    scene.shared = create_buffer(vulkan, (VkBufferCreateInfo){.pNext = &external, .size = BYTES},
                                 VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, &export);
    scene.results = create_buffer(vulkan, (VkBufferCreateInfo){.size = FRAMES * sizeof(float)},
                                  VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, NULL);
    scene.mapped_results = map_buffer(vulkan, scene.results);
    CUexternalMemory memory = share_memory(vulkan, scene.shared);
    CHECK(cuExternalMemoryGetMappedBuffer(&scene.pointer, memory, &(CUDA_EXTERNAL_MEMORY_BUFFER_DESC){.size = BYTES}));

    run_frames(&scene, "waits on the host", (SharedSemaphore){0}, (SharedSemaphore){0});
    run_with_semaphores(&scene, "binary semaphores", VK_SEMAPHORE_TYPE_BINARY);
    run_with_semaphores(&scene, "timeline semaphores", VK_SEMAPHORE_TYPE_TIMELINE);

    CHECK(cuMemFree(scene.pointer));
    CHECK(cuDestroyExternalMemory(memory));
    destroy_buffer(vulkan, scene.shared);
    destroy_buffer(vulkan, scene.results);
    destroy_device(vulkan);
    vkDestroyInstance(vulkan->instance, NULL);
}
