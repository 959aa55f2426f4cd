/* vkcuda's own functions: running CUDA kernels on an engine's Vulkan device. docs/embedding.md is the guide.
 *
 * They are in vkcuda's libcuda.so.1 and nvcuda.dll, and not in NVIDIA's. A program that must start on both looks
 * them up with dlsym or GetProcAddress. Without cuda.h, declare CUDA's types before including this.
 *
 * vkcuda never destroys what it is given. Licence: MIT OR Apache-2.0. */
#ifndef VKCUDA_H
#define VKCUDA_H

#include <stdint.h>
#include <vulkan/vulkan_core.h>

#if defined(__has_include)
#if __has_include(<cuda.h>)
#include <cuda.h>
#endif
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* A physical device of an instance that asked for Vulkan 1.2 or later. */
typedef struct VkcudaPhysicalDevice {
    PFN_vkGetInstanceProcAddr getInstanceProcAddr;
    VkInstance instance;
    VkPhysicalDevice physicalDevice;
} VkcudaPhysicalDevice;

/* The queue that all of a context's streams submit to. Its family must be able to compute.
 *
 * If the engine uses it too, vkcuda calls lock and unlock around each use, from any thread, its own too. The engine
 * must not hold that lock while it calls CUDA. If the queue is vkcuda's alone, both are NULL. */
typedef struct VkcudaQueue {
    VkQueue queue;
    uint32_t family;
    void (*lock)(void* userData);
    void (*unlock)(void* userData);
    void* userData;
} VkcudaQueue;

typedef char VkcudaName[VK_MAX_EXTENSION_NAME_SIZE];

/* Why this thread's last failed vkcuda function failed, such as which features a device lacks. It is never NULL,
 * and lasts until the next such failure. */
const char* vkcudaGetLastMessage(void);

/* The device extensions that kernels can use, and the features that they can't do without. *count is the room in
 * names, and becomes how many there are; names may be NULL. CUDA_ERROR_NOT_SUPPORTED: the GPU can't run kernels. */
CUresult vkcudaGetExtensions(const VkcudaPhysicalDevice* gpu, uint32_t* count, VkcudaName* names);
CUresult vkcudaGetRequiredFeatures(const VkcudaPhysicalDevice* gpu, uint32_t* count, VkcudaName* names);

/* Gives info with those extensions and features, and with the optional features that make kernels faster. Where
 * info's chain has a struct for a feature, the flag is set there: those structs must be writable. The result points
 * into info, and lasts until it is freed. */
CUresult vkcudaAmendDeviceInfo(const VkDeviceCreateInfo** amended, const VkcudaPhysicalDevice* gpu,
                               const VkDeviceCreateInfo* info);
CUresult vkcudaFreeDeviceInfo(const VkDeviceCreateInfo* amended);

/* Makes a context on a device that was made with info, and makes it current. It calls cuInit itself.
 * CUDA_ERROR_NOT_SUPPORTED: info lacks required features, which vkcudaGetLastMessage names.
 *
 * The device may be destroyed once cuCtxDestroy has succeeded. The functions below use the current context. */
CUresult vkcudaCtxAdopt(CUcontext* context, const VkcudaPhysicalDevice* gpu, VkDevice device,
                        const VkDeviceCreateInfo* info, const VkcudaQueue* queue);

/* A range of a bound buffer as device memory, until cuMemFree. It needs SHADER_DEVICE_ADDRESS usage, and
 * TRANSFER_SRC and TRANSFER_DST for cuMemcpy and cuMemset. */
CUresult vkcudaWrapBuffer(CUdeviceptr* pointer, VkBuffer buffer, VkDeviceSize offset, VkDeviceSize size);

/* A bound image that was made with info as an array, until cuMipmappedArrayDestroy. It is in layout whenever CUDA's
 * work on it runs. The device copies it aside before each use and back after each write, so it needs TRANSFER_SRC
 * usage, and TRANSFER_DST to be written. */
CUresult vkcudaWrapImage(CUmipmappedArray* array, VkImage image, const VkImageCreateInfo* info, VkImageLayout layout);

/* The same with no copies, for a linear image in the general layout. It is bound at offset in memory, which is not
 * dedicated, is of a type that buffers can have, and was allocated with VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT. */
CUresult vkcudaWrapLinearImage(CUmipmappedArray* array, VkImage image, const VkImageCreateInfo* info,
                               VkDeviceMemory memory, VkDeviceSize offset);

/* For a timeline that a stream may be asked to wait for before the signal has been submitted. */
#define VKCUDA_SEMAPHORE_EARLY_WAITS 1u

/* A timeline or binary semaphore for cuWaitExternalSemaphoresAsync and cuSignalExternalSemaphoresAsync, until
 * cuDestroyExternalSemaphore. Without the flag, the engine submits each signal before it asks a stream to wait for
 * it, and the queue has a stream's signal when the call returns. */
CUresult vkcudaWrapSemaphore(CUexternalSemaphore* wrapped, VkSemaphore semaphore, unsigned flags);

/* Records what cuLaunchKernel would launch, as vkCmdDispatch would: outside a render pass, with the engine's barriers
 * for the compute stage around it. It replaces the bound compute pipeline and the push constants. The command buffer
 * is of the adopted queue's family, and all such command buffers go to one queue. */
CUresult vkcudaCmdLaunchKernel(VkCommandBuffer commands, CUfunction function, unsigned gridX, unsigned gridY,
                               unsigned gridZ, unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                               void** parameters, void** extra);

/* Lets go of the pipelines and images that a command buffer's launches hold. Call it when the command buffer is reset
 * or freed. Destroying the context does it for all. */
CUresult vkcudaCmdRelease(VkCommandBuffer commands);

#ifdef __cplusplus
}
#endif
#endif
