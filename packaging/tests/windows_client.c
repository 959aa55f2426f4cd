// What only Windows can get wrong. It loads nvcuda.dll by name, and its argument picks a test.
//
// Built with -DLIBRARY, it is the DLL that the test `exit` loads.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>
// It needs windows.h first.
#include <tlhelp32.h>

enum { DEINITIALIZED = 4, CYCLES = 1000, HANDLES_ALLOWED = 4 };

static const char PTX[] = ".version 7.0\n.target sm_80\n.address_size 64\n"
                          ".entry count(.param .u64 total) {\n"
                          "  .reg .u64 %total; ld.param.u64 %total, [total]; red.global.add.u32 [%total], 1; ret;\n"
                          "}\n";

#define REQUIRE(condition) ((condition) ? (void)0 : (printf("line %d: not so: %s\n", __LINE__, #condition), exit(1)))
#define CALL(name, ...) ((int (*)())(void*)GetProcAddress(GetModuleHandleA("nvcuda.dll"), #name))(__VA_ARGS__)
#define CUDA(name, ...) REQUIRE(CALL(name, __VA_ARGS__) == 0)

#ifdef LIBRARY

// Programs free their CUDA objects in static destructors, when Windows has already killed the driver's threads.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void* reserved) {
    (void)self, (void)reserved;
    if (reason == DLL_PROCESS_DETACH) TerminateProcess(GetCurrentProcess(), CALL(cuCtxSynchronize) != DEINITIALIZED);
    return TRUE;
}

#else

static HMODULE driver;
static void *module, *kernel;
static unsigned long long total;

// Wine's GetProcessHandleCount always says 0, so this tries each value that a handle can have.
static int handles(void) {
    int count = 0;
    DWORD flags;
    for (UINT_PTR handle = 4; handle < 4 * 8 * CYCLES; handle += 4) count += GetHandleInformation((HANDLE)handle, &flags);
    return count;
}

static int threads(void) {
    int count = 0;
    HANDLE snapshot = CreateToolhelp32Snapshot(TH32CS_SNAPTHREAD, 0);
    THREADENTRY32 thread = {.dwSize = sizeof thread};
    for (BOOL more = Thread32First(snapshot, &thread); more; more = Thread32Next(snapshot, &thread)) {
        count += thread.th32OwnerProcessID == GetCurrentProcessId();
    }
    CloseHandle(snapshot);
    return count;
}

static void start(void) {
    void* context;
    REQUIRE(driver = LoadLibraryA("nvcuda.dll"));
    CUDA(cuInit, 0);
    CUDA(cuDevicePrimaryCtxRetain, &context, 0);
    CUDA(cuCtxSetCurrent, context);
    CUDA(cuModuleLoadData, &module, PTX);
    CUDA(cuModuleGetFunction, &kernel, module, "count");
    CUDA(cuMemAlloc_v2, &total, sizeof(int));
    CUDA(cuMemsetD32_v2, total, 0, (size_t)1);
}

static void launch(void* stream) { CUDA(cuLaunchKernel, kernel, 1, 1, 1, 1, 1, 1, 0, stream, (void*[]){&total}, NULL); }

static int launches(void) {
    int count;
    CUDA(cuMemcpyDtoH_v2, &count, total, sizeof count);
    return count;
}

static void cycles_leak_no_handles(void) {
    start();
    int unused = handles();
    CreateEventA(NULL, FALSE, FALSE, NULL);
    int before = handles();
    REQUIRE(before == unused + 1);
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        void* stream;
        CUDA(cuStreamCreate, &stream, cycle % 2);
        launch(stream);
        CUDA(cuStreamSynchronize, stream);
        CUDA(cuStreamDestroy_v2, stream);
    }
    int after = handles();
    printf("%d handles before %d cycles, %d after\n", before, CYCLES, after);
    REQUIRE(after <= before + HANDLES_ALLOWED && launches() == CYCLES);
}

static void loading_does_no_work(void) {
    int before[] = {threads(), handles()};
    REQUIRE(driver = LoadLibraryA("nvcuda.dll"));
    REQUIRE(threads() == before[0] && handles() == before[1] && !GetModuleHandleA("vulkan-1.dll"));
    REQUIRE(FreeLibrary(driver) && !GetModuleHandleA("nvcuda.dll"));
}

static void threads_outlive_free_library(void) {
    start();
    launch(NULL);
    REQUIRE(FreeLibrary(driver) && GetModuleHandleA("nvcuda.dll"));
    REQUIRE(launches() == 1);
}

static void calls_fail_at_exit(void) {
    start();
    REQUIRE(LoadLibraryA("client.dll"));
    for (int count = 0; count < 100; count++) launch(NULL);
    // The library's verdict replaces this status.
    exit(2);
}

static void load_file(const wchar_t* name, UINT code_page) {
    char encoded[64];
    FILE* file = _wfopen(name, L"w");
    REQUIRE(file && fputs(PTX, file) >= 0 && fclose(file) == 0);
    REQUIRE(WideCharToMultiByte(code_page, 0, name, -1, encoded, sizeof encoded, NULL, NULL));
    CUDA(cuModuleLoad, &module, encoded);
}

static void file_names_are_unicode(void) {
    start();
    load_file(L"\u6838.ptx", CP_UTF8);
    load_file(L"mod\u00e8le.ptx", CP_ACP);
}

int main(int argc, char** argv) {
    static const struct {
        const char* name;
        void (*run)(void);
    } tests[] = {
        {"handles", cycles_leak_no_handles}, {"load", loading_does_no_work},    {"unload", threads_outlive_free_library},
        {"exit", calls_fail_at_exit},        {"names", file_names_are_unicode},
    };
    for (size_t i = 0; argc == 2 && i < sizeof tests / sizeof *tests; i++) {
        if (strcmp(argv[1], tests[i].name) == 0) return tests[i].run(), 0;
    }
    return 2;
}

#endif
