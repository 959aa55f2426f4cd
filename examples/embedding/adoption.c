// An engine in C hands vkcuda its device. Kernels then work on its buffer and its image, from a stream and from its
// own command buffer.
//
//   cc -I examples -I cuda-api/include examples/embedding/adoption.c -L target/release -lcuda -lvulkan -o adoption
//   target/release/vkcuda run -- ./adoption
#include <pthread.h>

#include "vulkan_support.h"
// After CUDA's types.
#include <vkcuda.h>

EMBED(ptx, "vector_add.ptx");

enum { SIDE = 16, COUNT = SIDE * SIDE, BYTES = COUNT * sizeof(float) };

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock(void* mutex) { pthread_mutex_lock(mutex); }
static void unlock(void* mutex) { pthread_mutex_unlock(mutex); }

static void submit_locked(const Vulkan* vulkan, VkCommandBuffer commands, Point wait, Point signal) {
    lock(&queue_lock);
    submit(vulkan, commands, wait, signal);
    unlock(&queue_lock);
}

static void finish(const Vulkan* vulkan) {
    lock(&queue_lock);
    VK(vkQueueWaitIdle(vulkan->queue));
    unlock(&queue_lock);
}

static CUresult create_and_adopt(CUcontext* context, Vulkan* vulkan, const VkcudaPhysicalDevice* gpu,
                                 const VkDeviceCreateInfo* info) {
    create_device(vulkan, info);
    VkcudaQueue queue = {vulkan->queue, vulkan->family, lock, unlock, &queue_lock};
    return vkcudaCtxAdopt(context, gpu, vulkan->device, info, &queue);
}

static void list(const char* title, CUresult (*get)(const VkcudaPhysicalDevice*, uint32_t*, VkcudaName*),
                 const VkcudaPhysicalDevice* gpu) {
    VkcudaName names[64];
    uint32_t count = 64;
    CHECK(get(gpu, &count, names));
    printf("%s:", title);
    for (uint32_t i = 0; i < count; i++) printf(" %s", names[i]);
    printf("\n");
}

// The engine uploads the buffer to an image, and CUDA reads that as an array.
static void read_an_image(const Vulkan* vulkan, Buffer buffer, const float* expected, VkImageTiling tiling) {
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .imageType = VK_IMAGE_TYPE_2D,
                              .format = VK_FORMAT_R32_SFLOAT, .extent = {SIDE - 1, SIDE, 1}, .mipLevels = 1,
                              .arrayLayers = 1, .samples = VK_SAMPLE_COUNT_1_BIT, .tiling = tiling,
                              .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    VkImage image;
    VkMemoryRequirements needs;
    VK(vkCreateImage(vulkan->device, &info, NULL, &image));
    vkGetImageMemoryRequirements(vulkan->device, image, &needs);
    VkDeviceMemory memory = allocate(vulkan, needs, 0, &addressed);
    VK(vkBindImageMemory(vulkan->device, image, memory, 0));

    VkImageMemoryBarrier general = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT, .image = image,
                                    .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkBufferImageCopy all = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = info.extent};
    VkCommandBuffer commands = begin(vulkan);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, NULL, 0, NULL, 1,
                         &general);
    vkCmdCopyBufferToImage(commands, buffer.buffer, image, VK_IMAGE_LAYOUT_GENERAL, 1, &all);
    submit_locked(vulkan, commands, (Point){0}, (Point){0});
    finish(vulkan);

    CUmipmappedArray levels;
    CHECK(tiling == VK_IMAGE_TILING_LINEAR ? vkcudaWrapLinearImage(&levels, image, &info, memory, 0)
                                           : vkcudaWrapImage(&levels, image, &info, VK_IMAGE_LAYOUT_GENERAL));
    float texels[SIDE][SIDE - 1];
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_ARRAY, .dstMemoryType = CU_MEMORYTYPE_HOST, .dstHost = texels,
                          .dstPitch = sizeof *texels, .WidthInBytes = sizeof *texels, .Height = SIDE};
    CHECK(cuMipmappedArrayGetLevel(&copy.srcArray, levels, 0));
    CHECK(cuMemcpy2D(&copy));
    require(memcmp(texels, expected, sizeof texels) == 0, "the array has the image's texels");
    CHECK(cuMipmappedArrayDestroy(levels));
    vkDestroyImage(vulkan->device, image, NULL);
    vkFreeMemory(vulkan->device, memory, NULL);
}

int main(void) {
    Vulkan vulkan = find_device();
    VkcudaPhysicalDevice gpu = {vkGetInstanceProcAddr, vulkan.instance, vulkan.physical};
    list("Extensions", vkcudaGetExtensions, &gpu);
    list("Required features", vkcudaGetRequiredFeatures, &gpu);

    // A device that was made without them is refused.
    VkDeviceQueueCreateInfo queue = one_queue(&vulkan);
    VkDeviceCreateInfo plain = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                .pQueueCreateInfos = &queue};
    CUcontext context;
    require(create_and_adopt(&context, &vulkan, &gpu, &plain) == CUDA_ERROR_NOT_SUPPORTED, "a plain device is refused");
    require(strstr(vkcudaGetLastMessage(), "bufferDeviceAddress"), "the message names what it lacks");
    destroy_device(&vulkan);

    const VkDeviceCreateInfo* amended;
    CHECK(vkcudaAmendDeviceInfo(&amended, &gpu, &plain));
    CHECK(create_and_adopt(&context, &vulkan, &gpu, amended));
    CHECK(vkcudaFreeDeviceInfo(amended));

    VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, NULL,
                                           VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT, 0};
    Buffer buffer = create_buffer(&vulkan, (VkBufferCreateInfo){.size = BYTES, .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT},
                                  VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, &addressed);
    float* values = map_buffer(&vulkan, buffer);
    for (int i = 0; i < COUNT; i++) values[i] = i;
    VkSemaphore turn = create_semaphore(&vulkan, VK_SEMAPHORE_TYPE_TIMELINE, NULL);

    CUdeviceptr theirs, ours;
    CUexternalSemaphore semaphore;
    CUstream stream;
    CHECK(vkcudaWrapBuffer(&theirs, buffer.buffer, 0, BYTES));
    CHECK(vkcudaWrapSemaphore(&semaphore, turn, 0));
    CHECK(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
    CHECK(cuMemAllocAsync(&ours, BYTES, stream));
    CUfunction add = load_kernel(ptx, "vector_add");
    int count = COUNT;

    // The engine's command buffer doubles the values, a stream doubles them into CUDA's own memory, and a second
    // command buffer adds the two.
    VkCommandBuffer first = begin(&vulkan), second = begin(&vulkan);
    CHECK(vkcudaCmdLaunchKernel(first, add, 1, 1, 1, COUNT, 1, 1, 0, (void*[]){&theirs, &theirs, &theirs, &count}, NULL));
    CHECK(vkcudaCmdLaunchKernel(second, add, 1, 1, 1, COUNT, 1, 1, 0, (void*[]){&theirs, &theirs, &ours, &count}, NULL));
    submit_locked(&vulkan, first, (Point){0}, (Point){turn, 1});
    stream_wait(stream, semaphore, 1);
    CHECK(cuLaunchKernel(add, 1, 1, 1, COUNT, 1, 1, 0, stream, (void*[]){&ours, &theirs, &theirs, &count}, NULL));
    stream_signal(stream, semaphore, 2);
    submit_locked(&vulkan, second, (Point){turn, 2}, (Point){0});
    finish(&vulkan);
    CHECK(vkcudaCmdRelease(first));
    for (int i = 0; i < COUNT; i++) require(values[i] == 6 * i, "the sums are right");

    read_an_image(&vulkan, buffer, values, VK_IMAGE_TILING_OPTIMAL);
    read_an_image(&vulkan, buffer, values, VK_IMAGE_TILING_LINEAR);

    CHECK(cuCtxDestroy(context));
    vkDestroySemaphore(vulkan.device, turn, NULL);
    destroy_buffer(&vulkan, buffer);
    destroy_device(&vulkan);
    vkDestroyInstance(vulkan.instance, NULL);
    printf("All %d sums and both images are right\n", COUNT);
}
