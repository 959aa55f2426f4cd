// Opens the libcuda that it is given, starts work, and closes the library without waiting. Twice.

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define CALL(name, ...) \
    if (((int (*)())dlsym(library, #name))(__VA_ARGS__) != 0) abort()

static void dawdle(void *unused) {
    (void)unused;
    usleep(20000);
}

int main(int count, char **arguments) {
    for (int round = 0; round < 2; round++) {
        void *library = dlopen(arguments[count - 1], RTLD_NOW), *context, *memory, *stream = NULL;
        size_t bytes = 16 << 20;
        CALL(cuInit, 0);
        CALL(cuCtxCreate_v2, &context, 0, 0);
        CALL(cuMemAlloc_v2, &memory, bytes);
        for (int fill = 0; fill < 8; fill++) {
            CALL(cuMemsetD8Async, memory, fill, bytes, stream);
            CALL(cuLaunchHostFunc, stream, dawdle, NULL);
        }
        dlclose(library);
        usleep(30000);
    }
    puts("closed twice");
}
