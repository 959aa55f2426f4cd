/* Preloaded, this takes from lavapipe's LLVM two costs that grow with the square of a kernel's size.
 * It changes how LLVM generates code, and not what that code computes. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

/* llvm::StringRef */
struct Text {
    const char *start;
    size_t length;
};

/* llvm::sys::getHostCPUName. Lavapipe loads by gathering, which LLVM takes to be slow on AMD's processors
 * without AVX-512. It turns each gather into branches, and after each scans the function from its start.
 * Which instructions it may use doesn't follow from this name: lavapipe lists them. */
struct Text host_cpu_name(void) __asm__("_ZN4llvm3sys14getHostCPUNameEv");
struct Text host_cpu_name(void) { return (struct Text){"skylake", 7}; }

/* With GALLIVM_PERF=nopt lavapipe runs mem2reg alone. A store under a mask reads the old value, so every
 * variable of a loop then lives all round it, and is copied at each branch. They are better left in memory. */
void *LLVMRunPasses(void *module, const char *passes, void *machine, void *options) {
    if (strcmp(passes, "mem2reg") == 0) return NULL;
    /* LLVM is loaded with the driver, out of RTLD_NEXT's sight. */
    Dl_info caller;
    dladdr(__builtin_return_address(0), &caller);
    void *driver = dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    __typeof__(LLVMRunPasses) *run_passes = dlsym(driver, "LLVMRunPasses");
    dlclose(driver);
    return run_passes(module, passes, machine, options);
}
