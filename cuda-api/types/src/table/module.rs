//! Entry points for modules, libraries and linking.

rows! { module_rows:
    Done cuModuleLoad(module: *mut CUmodule, fname: *const c_char) since 2000;
    Done cuModuleLoadData(module: *mut CUmodule, image: *const c_void) since 2000;
    Done cuModuleLoadDataEx(
        module: *mut CUmodule, image: *const c_void, num_options: u32, options: *mut CUjit_option,
        option_values: *mut *mut c_void,
    ) since 2010;
    Done cuModuleLoadFatBinary(module: *mut CUmodule, fat_cubin: *const c_void) since 2000;
    Done cuModuleUnload(hmod: CUmodule) since 2000;
    Done cuModuleGetLoadingMode(mode: *mut CUmoduleLoadingMode) since 11070;
    Done cuModuleGetFunction(hfunc: *mut CUfunction, hmod: CUmodule, name: *const c_char) since 2000;
    Done cuModuleGetFunctionCount(count: *mut u32, hmod: CUmodule) since 12040;
    Done cuModuleEnumerateFunctions(
        functions: *mut CUfunction, num_functions: u32, module: CUmodule,
    ) since 12040;
    Refused cuModuleGetGlobal(
        dptr: *mut u32, bytes: *mut u32, hmod: CUmodule, name: *const c_char,
    ) since 2000;
    Done cuModuleGetGlobal_v2(
        dptr: *mut CUdeviceptr, bytes: *mut usize, hmod: CUmodule, name: *const c_char,
    ) since 3020;
    Done cuLinkCreate(
        num_options: u32, options: *mut CUjit_option, option_values: *mut *mut c_void,
        state_out: *mut CUlinkState,
    ) since 5050;
    Done cuLinkCreate_v2(
        num_options: u32, options: *mut CUjit_option, option_values: *mut *mut c_void,
        state_out: *mut CUlinkState,
    ) since 6050;
    Done cuLinkAddData(
        state: CUlinkState, kind: CUjitInputType, data: *mut c_void, size: usize, name: *const c_char,
        num_options: u32, options: *mut CUjit_option, option_values: *mut *mut c_void,
    ) since 5050;
    Done cuLinkAddData_v2(
        state: CUlinkState, kind: CUjitInputType, data: *mut c_void, size: usize, name: *const c_char,
        num_options: u32, options: *mut CUjit_option, option_values: *mut *mut c_void,
    ) since 6050;
    Done cuLinkAddFile(
        state: CUlinkState, kind: CUjitInputType, path: *const c_char, num_options: u32,
        options: *mut CUjit_option, option_values: *mut *mut c_void,
    ) since 5050;
    Done cuLinkAddFile_v2(
        state: CUlinkState, kind: CUjitInputType, path: *const c_char, num_options: u32,
        options: *mut CUjit_option, option_values: *mut *mut c_void,
    ) since 6050;
    Done cuLinkComplete(state: CUlinkState, cubin_out: *mut *mut c_void, size_out: *mut usize) since 5050;
    Done cuLinkDestroy(state: CUlinkState) since 5050;
    Done cuLibraryLoadData(
        library: *mut CUlibrary, code: *const c_void, jit_options: *mut CUjit_option,
        jit_options_values: *mut *mut c_void, num_jit_options: u32, library_options: *mut CUlibraryOption,
        library_option_values: *mut *mut c_void, num_library_options: u32,
    ) since 12000;
    Done cuLibraryLoadFromFile(
        library: *mut CUlibrary, file_name: *const c_char, jit_options: *mut CUjit_option,
        jit_options_values: *mut *mut c_void, num_jit_options: u32, library_options: *mut CUlibraryOption,
        library_option_values: *mut *mut c_void, num_library_options: u32,
    ) since 12000;
    Done cuLibraryUnload(library: CUlibrary) since 12000;
    Done cuLibraryGetKernel(kernel: *mut CUkernel, library: CUlibrary, name: *const c_char) since 12000;
    Done cuLibraryGetKernelCount(count: *mut u32, lib: CUlibrary) since 12040;
    Done cuLibraryEnumerateKernels(kernels: *mut CUkernel, num_kernels: u32, lib: CUlibrary) since 12040;
    Done cuLibraryGetModule(module: *mut CUmodule, library: CUlibrary) since 12000;
    Done cuKernelGetFunction(func: *mut CUfunction, kernel: CUkernel) since 12000;
    Done cuKernelGetLibrary(lib: *mut CUlibrary, kernel: CUkernel) since 12050;
    Done cuLibraryGetGlobal(
        dptr: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char,
    ) since 12000;
    /// Each device has its own copy of a managed variable.
    Done cuLibraryGetManaged(
        dptr: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char,
    ) since 12000;
    Refused cuLibraryGetUnifiedFunction(
        fptr: *mut *mut c_void, library: CUlibrary, symbol: *const c_char,
    ) since 12000;
    Done cuKernelGetAttribute(
        pi: *mut i32, attrib: CUfunction_attribute, kernel: CUkernel, dev: CUdevice,
    ) since 12000;
    Done cuKernelSetAttribute(
        attrib: CUfunction_attribute, val: i32, kernel: CUkernel, dev: CUdevice,
    ) since 12000;
    Hint cuKernelSetCacheConfig(kernel: CUkernel, config: CUfunc_cache, dev: CUdevice) since 12000;
    Done cuKernelGetName(name: *mut *const c_char, hfunc: CUkernel) since 12030;
    Done cuKernelGetParamInfo(
        kernel: CUkernel, param_index: usize, param_offset: *mut usize, param_size: *mut usize,
    ) since 12040;
}
