// A Vulkan driver with one GPU, of Vulkan 1.MINOR and with no feature at all. It declares the little of Vulkan
// that it needs, so that the tests need no headers.
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { LOADER_MAGIC = 0x01cdc0de, DISCRETE_GPU = 2, VERSION = 1 << 22 | MINOR << 12 };

typedef struct {
    uint32_t api_version, driver_version, vendor, device, type;
    char name[256];
} Properties;

typedef struct {
    void *type, *next;
    Properties core;
} Properties2;

// The loader puts its own tables in these.
static uintptr_t instance = LOADER_MAGIC, gpu = LOADER_MAGIC;

static int nothing(void) { return 0; }
static int version(uint32_t* answer) { return *answer = VERSION, 0; }
static int create_instance(void* info, void* allocator, void** answer) { return *answer = &instance, 0; }
static int no_instance_extensions(void* layer, uint32_t* count) { return *count = 0, 0; }
static int no_device_extensions(void* device, void* layer, uint32_t* count) { return *count = 0, 0; }
static void no_queues(void* device, uint32_t* count) { *count = 0; }
static void no_memory(void* device, void* answer) { memset(answer, 0, 520); }
static void properties(void* device, Properties* answer) {
    *answer = (Properties){.api_version = VERSION, .type = DISCRETE_GPU, .name = "Poor GPU"};
}
static void properties2(void* device, Properties2* answer) { properties(device, &answer->core); }
static int devices(void* of, uint32_t* count, void** answer) {
    if (answer) *answer = &gpu;
    return *count = 1, 0;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t* interface) { return *interface = 5, 0; }

void* vk_icdGetInstanceProcAddr(void* of, const char* name) {
    static const struct {
        const char* name;
        void* function;
    } functions[] = {
        {"vkEnumerateInstanceVersion", version},
        {"vkEnumerateInstanceExtensionProperties", no_instance_extensions},
        {"vkCreateInstance", create_instance},
        {"vkDestroyInstance", nothing},
        {"vkEnumeratePhysicalDevices", devices},
        {"vkEnumerateDeviceExtensionProperties", no_device_extensions},
        {"vkGetPhysicalDeviceProperties", properties},
        {"vkGetPhysicalDeviceProperties2", properties2},
        {"vkGetPhysicalDeviceFeatures", nothing},
        {"vkGetPhysicalDeviceFeatures2", nothing},
        {"vkGetPhysicalDeviceMemoryProperties", no_memory},
        {"vkGetPhysicalDeviceQueueFamilyProperties", no_queues},
        {"vkGetPhysicalDeviceFormatProperties", nothing},
        {"vkGetPhysicalDeviceImageFormatProperties", nothing},
        {"vkGetPhysicalDeviceSparseImageFormatProperties", nothing},
        {"vkCreateDevice", nothing},
        {"vkGetDeviceProcAddr", nothing},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        if (strcmp(name, functions[i].name) == 0) return functions[i].function;
    }
    return NULL;
}
