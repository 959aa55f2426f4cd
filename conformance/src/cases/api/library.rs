//! Libraries and kernels, which belong to no context.

use std::ptr::{null, null_mut};

use cuda_types::*;

use super::support::*;
use crate::{Case, Trial, cases};

pub fn cases() -> Vec<Case> {
    cases![
        without_context,
        kernels,
        launching,
        one_instance_per_context,
        managed,
        managed_in_two_contexts,
        attributes,
        wrapped,
        bad_images
    ]
}

fn load(t: &Trial, image: *const u8) -> Result<CUlibrary, CUresult> {
    call!(t, cuLibraryLoadData(_, image.cast(), null_mut(), null_mut(), 0, null_mut(), null_mut(), 0))
}

fn without_context(t: &mut Trial) {
    must!(t, cuInit(0));
    must!(t, cuCtxSetCurrent(CUcontext::NULL));
    let library = load(t, KERNELS.as_ptr()).unwrap();
    let kernel = must!(t, cuLibraryGetKernel(_, library, c"step".as_ptr()));
    status!(t, "plain", cuKernelGetFunction(_, kernel));
    status!(t, "plain", cuLibraryGetModule(_, library));
    status!(t, "plain", cuLibraryGetGlobal(_, null_mut(), library, c"counter".as_ptr()));
    see!(t, "plain", cuLibraryUnload(library));
}

fn kernels(t: &mut Trial) {
    let _scope = Scope::new(t);
    let library = load(t, KERNELS.as_ptr()).unwrap();
    let kernel = must!(t, cuLibraryGetKernel(_, library, c"mixed".as_ptr()));
    status!(t, "unknown name", cuLibraryGetKernel(_, library, c"absent".as_ptr()));
    status!(t, "null library", cuLibraryGetKernel(_, CUlibrary::NULL, c"step".as_ptr()));
    see!(t, "plain", cuLibraryGetKernelCount(_, library));
    let mut all = [CUkernel::NULL; 10];
    see!(t, "plain", cuLibraryEnumerateKernels(all.as_mut_ptr(), 10, library));
    t.observe("holds the known handle", all.contains(&kernel));
    see!(t, "plain", cuKernelGetName(_, kernel).map(text));
    status!(t, "null kernel", cuKernelGetName(_, CUkernel::NULL));
    see!(t, "is the library", cuKernelGetLibrary(_, kernel).map(|owner| owner == library));
    for index in [1, 4, 5] {
        let mut size = 0;
        see!(t, index, cuKernelGetParamInfo(kernel, index, _, &mut size).map(|offset| (offset, size)));
    }
    let (function, module) =
        (must!(t, cuKernelGetFunction(_, kernel)), must!(t, cuLibraryGetModule(_, library)));
    see!(
        t,
        "is the kernel's",
        cuModuleGetFunction(_, module, c"mixed".as_ptr()).map(|found| found == function)
    );
    see!(t, "is the library's", cuFuncGetModule(_, function).map(|owner| owner == module));
    see!(t, "a library's module", cuModuleUnload(module));
    status!(t, "null kernel", cuKernelGetFunction(_, CUkernel::NULL));
    see!(t, "plain", cuLibraryUnload(library));
    see!(t, "null", cuLibraryUnload(CUlibrary::NULL));
}

fn launching(t: &mut Trial) {
    let scope = Scope::new(t);
    let file = TemporaryFile::new("library.fatbin", include_bytes!("images/zstd.fatbin"));
    let (mut option, mut value) = (CU_LIBRARY_BINARY_IS_PRESERVED, null_mut());
    let path = file.path();
    let library = must!(
        t,
        cuLibraryLoadFromFile(_, path.as_ptr(), null_mut(), null_mut(), 0, &mut option, &mut value, 0)
    );
    let kernel = must!(t, cuLibraryGetKernel(_, library, c"step".as_ptr()));
    let words = scope.upload(&[1_u32, 2, 3, 4]);
    scope.step(must!(t, cuKernelGetFunction(_, kernel)), NO_STREAM, words, 1);
    scope.step(CUfunction(kernel.0), NO_STREAM, words, 2);
    t.observe("through its function, then as itself", scope.download::<u32>(words, 4));
    status!(t, "a kernel", cuOccupancyMaxActiveBlocksPerMultiprocessor(_, CUfunction(kernel.0), 128, 0));
    must!(t, cuLibraryUnload(library));
}

fn one_instance_per_context(t: &mut Trial) {
    must!(t, cuInit(0));
    let library = load(t, KERNELS.as_ptr()).unwrap();
    let count = CUfunction(must!(t, cuLibraryGetKernel(_, library, c"count".as_ptr())).0);
    for launches in [2, 1] {
        let scope = Scope::new(t);
        (0..launches).for_each(|_| scope.launch(count, 1, NO_STREAM, &mut []));
        let mut bytes = 0;
        let counter = must!(t, cuLibraryGetGlobal(_, &mut bytes, library, c"counter".as_ptr()));
        t.observe(format!("after {launches}"), scope.download::<u8>(counter, bytes));
        status!(t, "unknown name", cuLibraryGetGlobal(_, &mut bytes, library, c"absent".as_ptr()));
    }
    must!(t, cuLibraryUnload(library));
}

fn managed(t: &mut Trial) {
    let scope = Scope::new(t);
    let source = ptx(".visible .global .attribute(.managed) .u32 counter = 5;
        .visible .global .u32 plain;
        .visible .entry count() { red.global.add.u32 [counter], 2; ret; }");
    let library = load(t, source.as_ptr().cast()).unwrap();
    let counter = must!(t, cuLibraryGetManaged(_, null_mut(), library, c"counter".as_ptr()));
    scope.launch(
        CUfunction(must!(t, cuLibraryGetKernel(_, library, c"count".as_ptr())).0),
        1,
        NO_STREAM,
        &mut [],
    );
    must!(t, cuCtxSynchronize());
    t.observe("counter", peek::<u32>(counter, 1));
    status!(t, "not managed", cuLibraryGetManaged(_, null_mut(), library, c"plain".as_ptr()));
    status!(t, "unknown name", cuLibraryGetManaged(_, null_mut(), library, c"absent".as_ptr()));
    must!(t, cuLibraryUnload(library));
}

/// Each context counts in its own `plain`, and both in one `counter`, once by name and once through its address.
fn managed_in_two_contexts(t: &mut Trial) {
    let source = ptx(".visible .global .u32 plain = 100;
        .visible .global .attribute(.managed) .u32 counter = 5;
        .visible .global .u64 address = generic(counter);
        .visible .entry count() {
            .reg .u64 p;  ld.global.u64 p, [address];  red.add.u32 [p], 10;
            red.global.add.u32 [counter], 2;  red.global.add.u32 [plain], 1;
        }");
    let first = Scope::new(t);
    let library = load(t, source.as_ptr().cast()).unwrap();
    let count = CUfunction(must!(t, cuLibraryGetKernel(_, library, c"count".as_ptr())).0);
    let counter = must!(t, cuLibraryGetManaged(_, null_mut(), library, c"counter".as_ptr()));
    let see_count = |t: &mut Trial, label, scope: &Scope| {
        scope.launch(count, 1, NO_STREAM, &mut []);
        let plain = must!(t, cuLibraryGetGlobal(_, null_mut(), library, c"plain".as_ptr()));
        let managed = must!(t, cuLibraryGetManaged(_, null_mut(), library, c"counter".as_ptr()));
        t.observe(label, (scope.download::<u32>(plain, 1), managed == counter, peek::<u32>(managed, 1)));
        for (name, pointer) in [("plain", plain), ("counter", managed)] {
            let mut is_managed = 0_u32;
            must!(
                t,
                cuPointerGetAttribute((&raw mut is_managed).cast(), CU_POINTER_ATTRIBUTE_IS_MANAGED, pointer)
            );
            t.observe(format!("{name} is managed"), is_managed);
        }
    };
    see_count(t, "first", &first);
    let second = Scope::new(t);
    see_count(t, "second", &second);
    drop(first);
    see_count(t, "second, alone", &second);
    must!(t, cuLibraryUnload(library));
}

fn attributes(t: &mut Trial) {
    let _scope = Scope::new(t);
    let library = load(t, KERNELS.as_ptr()).unwrap();
    let kernel = must!(t, cuLibraryGetKernel(_, library, c"swap".as_ptr()));
    let function = must!(t, cuKernelGetFunction(_, kernel));
    let dynamic = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
    see!(t, "threads", cuKernelGetAttribute(_, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel, 0));
    see!(t, "plain", cuKernelSetAttribute(dynamic, 2048, kernel, 0));
    see!(t, "set on the kernel", cuKernelGetAttribute(_, dynamic, kernel, 0));
    see!(t, "set on the kernel", cuFuncGetAttribute(_, dynamic, function));
    must!(t, cuFuncSetAttribute(function, dynamic, 4096));
    must!(t, cuKernelSetAttribute(dynamic, 1024, kernel, 0));
    see!(t, "the function's own wins", cuFuncGetAttribute(_, dynamic, function));
    see!(t, "read-only", cuKernelSetAttribute(CU_FUNC_ATTRIBUTE_NUM_REGS, 1, kernel, 0));
    status!(t, "no such device", cuKernelGetAttribute(_, dynamic, kernel, NO_DEVICE));
    see!(t, "plain", cuKernelSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_SHARED, 0));
    see!(t, "no such device", cuKernelSetCacheConfig(kernel, CU_FUNC_CACHE_PREFER_SHARED, NO_DEVICE));
    must!(t, cuLibraryUnload(library));
}

/// What nvcc's host code keeps of a fatbin.
fn wrapped(t: &mut Trial) {
    #[repr(C)]
    struct Wrapper(u32, u32, *const u64, usize);

    let scope = Scope::new(t);
    let fatbin = aligned(include_bytes!("images/lz4.fatbin"));
    let wrapper = Wrapper(0x4662_43b1, 1, fatbin.as_ptr(), 0);
    let library = load(t, (&raw const wrapper).cast()).unwrap();
    t.observe("counted", super::module::count(t, &scope, must!(t, cuLibraryGetModule(_, library))));
    must!(t, cuLibraryUnload(library));
}

fn bad_images(t: &mut Trial) {
    let _scope = Scope::new(t);
    // Loading may be lazy, so the fault can show at either step.
    let module_of = |image| load(t, image).and_then(|library| call!(t, cuLibraryGetModule(_, library))).err();
    let faults = [module_of(ptx(".entry {").as_ptr().cast()), module_of(null())];
    t.observe("bad PTX, null", faults);
    let path = c"no/such/file".as_ptr();
    status!(
        t,
        "no such file",
        cuLibraryLoadFromFile(_, path, null_mut(), null_mut(), 0, null_mut(), null_mut(), 0)
    );
}
