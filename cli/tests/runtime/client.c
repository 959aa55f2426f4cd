/* Does by hand what nvcc's host code does, so that each version's library is tried without its toolkit. */
#include <stdio.h>
#include <stdlib.h>

typedef struct { unsigned x, y, z; } dim3;
typedef struct { int bits[4], kind; } channels;

void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFunction(void **, const void *host, const char *, const char *name, int, ...);
void __cudaRegisterVar(void **, void *host, const char *, const char *name, int, ...);
void __cudaRegisterTexture(void **, void *host, const char *, const char *name, int axes, int normalised, int);
void __cudaUnregisterFatBinary(void **);
int cudaRuntimeGetVersion(int *);
int cudaMalloc(void **, size_t);
int cudaMemcpy(void *, const void *, size_t, int kind);
int cudaMemcpyToSymbol(const void *, const void *, size_t, size_t offset, int kind);
int cudaLaunchKernel(const void *, dim3 grid, dim3 block, void **arguments, size_t shared, void *stream);
int cudaBindTexture(size_t *offset, const void *, const void *memory, const channels *, size_t);
int cudaUnbindTexture(const void *);
int cudaGetLastError(void);
const char *cudaGetErrorName(int);

#define OK(call) (void)((call) == 0 || (fprintf(stderr, "%s failed\n", #call), exit(1), 0))

static const char ptx[] =
    ".version 7.0\n.target sm_70\n.address_size 64\n"
    ".global .u32 addend; .global .texref image;"
    ".entry add(.param .u64 p) { .reg .b64 %p; .reg .b32 %a; ld.param.u64 %p, [p];"
    "  ld.global.u32 %a, [addend]; red.global.add.u32 [%p], %a; }"
    ".entry fetch(.param .u64 p) { .reg .b64 %p; .reg .b32 %i, %v<4>; ld.param.u64 %p, [p]; mov.u32 %i, 1;"
    "  tex.1d.v4.s32.s32 {%v0, %v1, %v2, %v3}, [image, {%i}]; red.global.add.u32 [%p], %v0; }";

static struct { int magic, version; const void *image, *unused; } wrapper = {0x466243b1, 1, ptx, 0};
static int add, addend;

int main(void) {
    void **binary = __cudaRegisterFatBinary(&wrapper), *values, *arguments[] = {&values};
    __cudaRegisterFunction(binary, &add, "add", "add", -1);
    __cudaRegisterVar(binary, &addend, "addend", "addend", 0);
    int version, host[2] = {1, 100}, ten = 10;
    dim3 one = {1, 1, 1};
    OK(cudaRuntimeGetVersion(&version));
    OK(cudaMalloc(&values, sizeof host));
    OK(cudaMemcpy(values, host, sizeof host, 1));
    OK(cudaMemcpyToSymbol(&addend, &ten, sizeof ten, 0, 1));
    OK(cudaLaunchKernel(&add, one, (dim3){2, 1, 1}, arguments, 0, 0));
#ifdef TEXTURE_REFERENCES
    static int fetch, image[32];
    __cudaRegisterFunction(binary, &fetch, "fetch", "fetch", -1);
    __cudaRegisterTexture(binary, image, "image", "image", 1, 0, 0);
    OK(cudaBindTexture(0, image, values, &(channels){{32}, 0}, 0xffffffff));
    OK(cudaLaunchKernel(&fetch, one, one, arguments, 0, 0));
    OK(cudaUnbindTexture(image));
#endif
    OK(cudaMemcpy(host, values, sizeof host, 2));
    __cudaUnregisterFatBinary(binary);
    cudaLaunchKernel(&add, one, one, arguments, 0, 0);
    printf("%d %d %s", version, host[0], cudaGetErrorName(cudaGetLastError()));
}
