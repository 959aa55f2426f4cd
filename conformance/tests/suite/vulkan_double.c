// Stands between libcuda and the Vulkan loader. It counts objects, makes calls fail, and loses devices.
//
// Every argument of these functions is an integer or a pointer, so each is passed on as a word, and no
// Vulkan header is needed. That holds on 64-bit targets.

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef uintptr_t Word;
typedef int Function(Word, Word, Word, Word, Word, Word, Word, Word);
typedef Function *LookUp(Word, const char *);

enum { SUCCESS = 0, DEVICE_LOST = -4 };
enum Traits { FAILS = 1, REPORTS_LOSS = 2, CREATES = 4, DESTROYS = 8 };

#define OBJECT(X, create, destroy) X(create, FAILS | CREATES) X(destroy, DESTROYS)
#define FUNCTIONS(X)                                                                                             \
    OBJECT(X, vkCreateInstance, vkDestroyInstance) OBJECT(X, vkCreateDevice, vkDestroyDevice)                    \
    OBJECT(X, vkAllocateMemory, vkFreeMemory) OBJECT(X, vkCreateBuffer, vkDestroyBuffer)                         \
    OBJECT(X, vkCreateImage, vkDestroyImage) OBJECT(X, vkCreateCommandPool, vkDestroyCommandPool)                \
    OBJECT(X, vkCreateFence, vkDestroyFence) OBJECT(X, vkCreateSemaphore, vkDestroySemaphore)                    \
    OBJECT(X, vkCreateQueryPool, vkDestroyQueryPool) OBJECT(X, vkCreateShaderModule, vkDestroyShaderModule)      \
    OBJECT(X, vkCreateComputePipelines, vkDestroyPipeline) OBJECT(X, vkCreatePipelineCache, vkDestroyPipelineCache) \
    OBJECT(X, vkCreatePipelineLayout, vkDestroyPipelineLayout)                                                   \
    X(vkEnumeratePhysicalDevices, FAILS) X(vkEnumerateDeviceExtensionProperties, FAILS)                          \
    X(vkBindBufferMemory, FAILS) X(vkBindImageMemory, FAILS) X(vkMapMemory, FAILS) X(vkMapMemory2KHR, FAILS)     \
    X(vkGetMemoryHostPointerPropertiesEXT, FAILS) X(vkGetPipelineCacheData, FAILS)                               \
    X(vkAllocateCommandBuffers, FAILS) X(vkResetCommandPool, FAILS) X(vkBeginCommandBuffer, FAILS)               \
    X(vkEndCommandBuffer, FAILS) X(vkQueueSubmit, FAILS | REPORTS_LOSS) X(vkQueueBindSparse, FAILS | REPORTS_LOSS) \
    X(vkQueueWaitIdle, FAILS | REPORTS_LOSS) X(vkWaitForFences, FAILS | REPORTS_LOSS)                            \
    X(vkWaitSemaphores, FAILS | REPORTS_LOSS) X(vkGetSemaphoreCounterValue, FAILS | REPORTS_LOSS)                \
    X(vkGetQueryPoolResults, FAILS | REPORTS_LOSS) X(vkGetPhysicalDeviceFeatures2, 0)

#define INDEX(name, traits) name##_,
enum { FUNCTIONS(INDEX) FUNCTION_COUNT };

static int call(int index, Word *arguments);

#define HOOK(name, traits)                                                         \
    static int name##_hook(Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h) { \
        return call(name##_, (Word[]){a, b, c, d, e, f, g, h});                    \
    }
FUNCTIONS(HOOK)

#define ROW(name, traits) {#name, traits, name##_hook, NULL, 0},
static struct {
    const char *name;
    int traits;
    Function *hook, *real;
    long successes;
} functions[] = {FUNCTIONS(ROW)};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LookUp *loader;
static Word instance;

static struct Plan {
    int function, result;
    // How many calls of the function pass first, then how many calls of any function fail.
    long passes, failures;
    bool has_begun;
} plan;

// A device and its queues start with the same word: the loader's table for that device.
static Word lost[64];

static Word *among_lost(Word table) {
    for (size_t index = 0; index < sizeof lost / sizeof *lost; index++)
        if (lost[index] == table) return &lost[index];
    return NULL;
}

static int planned_failure(int index, Word handle) {
    int traits = functions[index].traits;
    if (traits & REPORTS_LOSS && among_lost(*(Word *)handle)) return DEVICE_LOST;
    if (!(traits & FAILS) || plan.failures == 0) return SUCCESS;
    plan.has_begun |= index == plan.function && plan.passes-- == 0;
    if (!plan.has_begun) return SUCCESS;
    plan.failures--;
    if (plan.result == DEVICE_LOST) *among_lost(0) = *(Word *)handle;
    return plan.result;
}

// VK_EXT_device_fault, which lavapipe lacks.

static const char FAULT_EXTENSION[260] = "VK_EXT_device_fault";

typedef struct Features {
    uint32_t type;
    struct Features *next;
    uint32_t first;
} Features;

static void set_fault_feature(Features *chain, bool offered) {
    for (; chain; chain = chain->next)
        if (chain->type == 1000341000) chain->first = offered;
}

// As VkDeviceCreateInfo.
typedef struct {
    uint32_t type;
    Features *next;
    uint32_t flags, queue_count;
    Word queues, layer_count, layers;
    uint32_t extension_count;
    const char **extensions;
} DeviceInfo;

static void hide_fault_extension(DeviceInfo *info) {
    set_fault_feature(info->next, false);
    for (uint32_t index = 0; index < info->extension_count; index++)
        if (!strcmp(info->extensions[index], FAULT_EXTENSION))
            info->extensions[index] = info->extensions[--info->extension_count];
}

// The caller has room for one more than the driver lists, having been told so.
static void offer_fault_extension(uint32_t *count, char (*extensions)[sizeof FAULT_EXTENSION]) {
    if (extensions) memcpy(extensions[*count], FAULT_EXTENSION, sizeof FAULT_EXTENSION);
    ++*count;
}

// As VkDeviceFaultCountsEXT and VkDeviceFaultInfoEXT.
typedef struct {
    Word header[2];
    uint32_t addresses;
} FaultCounts;
typedef struct {
    Word header[2];
    char description[256];
    struct {
        uint32_t type;
        uint64_t address, precision;
    } *addresses;
} FaultInfo;

static int describe_fault(Word device, FaultCounts *counts, FaultInfo *info) {
    if (!among_lost(*(Word *)device) || counts->addresses == 0) abort();
    strcpy(info->description, "the double lost it");
    counts->addresses = 1;
    info->addresses->type = 2;  // An invalid write.
    info->addresses->address = 0xbad000;
    return SUCCESS;
}

static int call(int index, Word *arguments) {
    Word *a = arguments;
    pthread_mutex_lock(&lock);
    int failure = planned_failure(index, a[0]);
    if (index == vkDestroyDevice_ && among_lost(*(Word *)a[0])) *among_lost(*(Word *)a[0]) = 0;
    Function *real = functions[index].real;
    bool must_block = plan.function == vkWaitSemaphores_ && !plan.has_begun && plan.passes == 0;
    pthread_mutex_unlock(&lock);

    // A lost device runs nothing once its queues have been waited for, so the real one must not either.
    if (failure && !(failure == DEVICE_LOST && index == vkQueueWaitIdle_)) return failure;
    if (index == vkCreateDevice_) hide_fault_extension((DeviceInfo *)a[1]);
    int result = real(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
    // Or quick work would be seen to end by polling, and the planned wait would never come.
    if (index == vkGetSemaphoreCounterValue_ && must_block) *(uint64_t *)a[2] = 0;
    if (index == vkGetPhysicalDeviceFeatures2_) set_fault_feature((Features *)a[1], true);
    if (index == vkEnumerateDeviceExtensionProperties_) offer_fault_extension((uint32_t *)a[2], (void *)a[3]);

    bool is_dispatchable = index == vkDestroyInstance_ || index == vkDestroyDevice_;
    bool counts = functions[index].traits & DESTROYS ? is_dispatchable || a[1] : result == SUCCESS;
    __atomic_fetch_add(&functions[index].successes, counts, __ATOMIC_RELAXED);
    return failure ? failure : result;
}

static int find(const char *name) {
    int index = 0;
    while (index < FUNCTION_COUNT && strcmp(functions[index].name, name)) index++;
    return index;
}

static Function *hooked(const char *name, Function *real) {
    int index = find(name);
    if (!real || index == FUNCTION_COUNT) return real;
    // What the instance gives serves every device.
    pthread_mutex_lock(&lock);
    functions[index].real = loader(index == vkCreateInstance_ ? 0 : instance, name);
    pthread_mutex_unlock(&lock);
    return functions[index].hook;
}

static void *get_device_function(Word device, const char *name) {
    if (!strcmp(name, "vkGetDeviceFaultInfoEXT")) return describe_fault;
    return hooked(name, ((LookUp *)(void *)loader(instance, "vkGetDeviceProcAddr"))(device, name));
}

void *vkGetInstanceProcAddr(Word from, const char *name) {
    if (from) instance = from;
    if (!strcmp(name, "vkGetDeviceProcAddr")) return get_device_function;
    return hooked(name, loader(from, name));
}

// For the tests.

void double_start(const char *loader_path) { loader = dlsym(dlopen(loader_path, RTLD_NOW), "vkGetInstanceProcAddr"); }

// Null past the last.
const char *double_function(int index, int *traits, long *successes) {
    if (index >= FUNCTION_COUNT) return NULL;
    *traits = functions[index].traits;
    *successes = __atomic_load_n(&functions[index].successes, __ATOMIC_RELAXED);
    return functions[index].name;
}

// Replaces the plan, and tells whether the last one had begun to fail calls.
bool double_plan(const char *function, long passes, long failures, int result) {
    pthread_mutex_lock(&lock);
    bool had_begun = plan.has_begun;
    plan = (struct Plan){find(function), result, passes, failures, false};
    pthread_mutex_unlock(&lock);
    return had_begun;
}
