// Renders the scene of path_tracer.cu to a PNG. `scripts/demo` builds and runs it.
//
//   path_tracer [FILE [WIDTH [SAMPLES]]]
//
// Without SAMPLES it takes up to 1,024 for each pixel, and stops after about 20 seconds on a slow device.
#include <sys/time.h>

#include "driver_api.h"
#include "png.h"

EMBED(ptx, "path_tracer.ptx");

enum { BLOCK = 8, SAMPLES_PER_LAUNCH = 4, PATIENCE_SECONDS = 20 };

static double seconds(void) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return now.tv_sec + now.tv_usec * 1e-6;
}

int main(int argc, char** argv) {
    const char* file = argc > 1 ? argv[1] : "render.png";
    int width = argc > 2 ? atoi(argv[2]) : 800, wanted = argc > 3 ? atoi(argv[3]) : 1024;
    if (argc > 4 || width < 16 || width > 8192 || wanted < 1) {
        fprintf(stderr, "usage: %s [FILE [WIDTH, 16 to 8192 [SAMPLES]]]\n", argv[0]);
        return 2;
    }
    int height = width * 9 / 16, count = width * height;

    open_device();
    CUmodule module;
    CUfunction render, develop;
    CHECK(cuModuleLoadData(&module, ptx));
    CHECK(cuModuleGetFunction(&render, module, "render"));
    CHECK(cuModuleGetFunction(&develop, module, "develop"));
    CUdeviceptr sums, pixels;
    CHECK(cuMemAlloc(&sums, count * sizeof(float[3])));
    CHECK(cuMemsetD8(sums, 0, count * sizeof(float[3])));
    CHECK(cuMemAlloc(&pixels, count * 3));

    double start = seconds();
    int samples = 0;
    while (samples < wanted && (argc > 3 || seconds() - start < PATIENCE_SECONDS)) {
        int more = wanted - samples < SAMPLES_PER_LAUNCH ? wanted - samples : SAMPLES_PER_LAUNCH;
        void* arguments[] = {&sums, &width, &height, &samples, &more};
        int columns = (width + BLOCK - 1) / BLOCK, rows = (height + BLOCK - 1) / BLOCK;
        CHECK(cuLaunchKernel(render, columns, rows, 1, BLOCK, BLOCK, 1, 0, NULL, arguments, NULL));
        CHECK(cuCtxSynchronize());
        samples += more;
    }
    void* arguments[] = {&pixels, &sums, &count, &samples};
    CHECK(cuLaunchKernel(develop, (count + 255) / 256, 1, 1, 256, 1, 1, 0, NULL, arguments, NULL));

    unsigned char* picture = malloc(count * 3);
    if (!picture) return perror("malloc"), 1;
    CHECK(cuMemcpyDtoH(picture, pixels, count * 3));
    if (!save_png(file, picture, width, height)) return perror(file), 1;
    printf("Wrote %s: %dx%d, %d samples for each pixel, in %.1f s\n", file, width, height, samples, seconds() - start);
    free(picture);
    CHECK(cuMemFree(pixels));
    CHECK(cuMemFree(sums));
}
