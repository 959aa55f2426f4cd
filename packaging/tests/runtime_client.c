// The least that shows a runtime library to have found the driver.
#include <stddef.h>
#include <stdio.h>

int cudaRuntimeGetVersion(int* version);
int cudaMalloc(void** pointer, size_t bytes);
int cudaMemset(void* pointer, int value, size_t bytes);
int cudaMemcpy(void* to, const void* from, size_t bytes, int kind);

enum { DEVICE_TO_HOST = 2 };

int main(void) {
    int version, value = 0;
    void* memory;
    int failed = cudaRuntimeGetVersion(&version) || cudaMalloc(&memory, sizeof value) ||
                 cudaMemset(memory, 7, sizeof value) || cudaMemcpy(&value, memory, sizeof value, DEVICE_TO_HOST);
    if (failed || value != 0x07070707) return 1;
    printf("Runtime %d works\n", version / 1000);
}
