//! Libraries and their kernels. A library is parsed once, and gets a module in each context that uses it.

use std::ffi::{CStr, CString};
use std::sync::Arc;

use cuda_types::*;
use parking_lot::Mutex;
use vkcuda::internal::{Device, SharedVariables};

use super::{Image, Jit, Module, Source, kernel_index, parse};
use crate::argument::{Argument, Out, fill_list, list, read_file};
use crate::context::Context;
use crate::failure::{Result, require, unsupported, valid};
use crate::function::{self, Description, Function, Settings};
use crate::handles;

pub struct Library {
    handle: CUlibrary,
    source: Source,
    pub(super) kernels: Vec<CUkernel>,
    pub(super) managed: SharedVariables,
    /// By the id of their context.
    modules: Mutex<Vec<(u64, CUmodule)>>,
}

handle_to!(CUlibrary => Library, else CUDA_ERROR_INVALID_HANDLE);

pub struct Kernel {
    library: Arc<Library>,
    index: usize,
    name: CString,
    /// By device.
    settings: Vec<Settings>,
}

handle_to!(CUkernel => Kernel, else CUDA_ERROR_INVALID_HANDLE);

impl Library {
    fn create(source: Source) -> Result<CUlibrary> {
        let devices = Device::all()?;
        let kernels = source.kernels().iter().map(|_| CUkernel(handles::reserve())).collect();
        let library = |handle| Self {
            handle: CUlibrary(handle),
            source,
            kernels,
            managed: SharedVariables::default(),
            modules: Mutex::default(),
        };
        let library = handles::create(None, library);
        for (index, (handle, info)) in library.kernels.iter().zip(library.source.kernels()).enumerate() {
            let (name, settings) =
                (function::c_name(info), devices.iter().map(|_| Settings::default()).collect());
            let kernel = Kernel { library: library.clone(), index, name, settings };
            handles::insert(handle.0, Some(library.handle.0), Arc::new(kernel));
        }
        Ok(library.handle)
    }

    fn module(&self, context: &Context) -> Result<Arc<Module>> {
        let mut modules = self.modules.lock();
        if let Some(&(_, module)) = modules.iter().find(|(owner, _)| *owner == context.inner.id()) {
            return Module::find(module);
        }
        modules.retain(|&(_, module)| Module::find(module).is_ok());
        let module = Module::load(context, self.source.clone(), Some(self))?;
        modules.push((context.inner.id(), module.handle));
        Ok(module)
    }
}

impl Kernel {
    pub fn function(&self, context: &Context) -> Result<Arc<Function>> {
        self.library.module(context)?.function(self.index)
    }

    pub fn settings(&self, device: &Device) -> &Settings {
        &self.settings[device.ordinal()]
    }

    fn description(&self) -> Description<'_> {
        let source = &self.library.source;
        Description { source, info: &source.kernels()[self.index] }
    }
}

/// # Safety
/// Each array has as many elements as its count says.
unsafe fn load(
    out: Out<CUlibrary>,
    source: impl FnOnce() -> Result<Source>,
    mut jit: Jit,
    options: *const CUlibraryOption,
    count: u32,
) -> Result {
    // SAFETY: the caller's promise.
    for &option in unsafe { list(options, count as usize) }? {
        if option == CU_LIBRARY_HOST_UNIVERSAL_FUNCTION_AND_DATA_TABLE {
            return unsupported("unified function pointers");
        }
        valid(option == CU_LIBRARY_BINARY_IS_PRESERVED)?;
    }
    out.set(Library::create(jit.run(source)?)?)
}

pub unsafe fn cuLibraryLoadData(
    out: Out<CUlibrary>,
    image: *const c_void,
    jit_options: *mut CUjit_option,
    jit_values: *mut *mut c_void,
    jit_count: u32,
    options: *mut CUlibraryOption,
    _values: *mut *mut c_void,
    count: u32,
) -> Result {
    // SAFETY: the image and the options are valid during the call.
    unsafe {
        let jit = Jit::new(jit_count, jit_options, jit_values)?;
        load(out, || parse(Image::from_c(image)?.0), jit, options, count)
    }
}

pub unsafe fn cuLibraryLoadFromFile(
    out: Out<CUlibrary>,
    path: &CStr,
    jit_options: *mut CUjit_option,
    jit_values: *mut *mut c_void,
    jit_count: u32,
    options: *mut CUlibraryOption,
    _values: *mut *mut c_void,
    count: u32,
) -> Result {
    // SAFETY: the options are valid during the call.
    unsafe {
        load(out, || parse(&read_file(path)?), Jit::new(jit_count, jit_options, jit_values)?, options, count)
    }
}

pub fn cuLibraryUnload(library: Arc<Library>) -> Result {
    handles::remove_with_owned(library.handle.0);
    let modules = std::mem::take(&mut *library.modules.lock());
    modules.into_iter().flat_map(|(_, module)| Module::find(module)).for_each(|module| module.unload());
    Ok(())
}

pub fn cuLibraryGetKernel(out: Out<CUkernel>, library: Arc<Library>, name: &CStr) -> Result {
    out.set(library.kernels[kernel_index(&library.source, name)?])
}

pub fn cuLibraryGetKernelCount(count: Out<u32>, library: Arc<Library>) -> Result {
    count.set(library.kernels.len() as u32)
}

pub unsafe fn cuLibraryEnumerateKernels(kernels: *mut CUkernel, room: u32, library: Arc<Library>) -> Result {
    // SAFETY: the program gives its array's length.
    unsafe { fill_list(kernels, room as usize, library.kernels.iter().copied()) }
}

pub fn cuLibraryGetModule(out: Out<CUmodule>, library: Arc<Library>) -> Result {
    out.set(library.module(&*Context::current()?)?.handle)
}

pub fn cuLibraryGetGlobal(
    pointer: Option<Out<CUdeviceptr>>,
    bytes: Option<Out<usize>>,
    library: Arc<Library>,
    name: &CStr,
) -> Result {
    library.module(&*Context::current()?)?.variable(pointer, bytes, name)
}

pub fn cuLibraryGetManaged(
    pointer: Option<Out<CUdeviceptr>>,
    bytes: Option<Out<usize>>,
    library: Arc<Library>,
    name: &CStr,
) -> Result {
    let mut variables = library.source.data().variables.iter();
    require(
        variables.any(|found| found.managed && found.name.as_bytes() == name.to_bytes()),
        CUDA_ERROR_NOT_FOUND,
    )?;
    cuLibraryGetGlobal(pointer, bytes, library, name)
}

pub fn cuKernelGetFunction(out: Out<CUfunction>, kernel: Arc<Kernel>) -> Result {
    out.set(kernel.function(&*Context::current()?)?.handle)
}

pub fn cuKernelGetLibrary(out: Out<CUlibrary>, kernel: Arc<Kernel>) -> Result {
    out.set(kernel.library.handle)
}

pub fn cuKernelGetName(name: Out<*const c_char>, kernel: CUkernel) -> Result {
    valid(!kernel.is_null())?;
    name.set(Kernel::find(kernel)?.name.as_ptr())
}

pub fn cuKernelGetParamInfo(
    kernel: Arc<Kernel>,
    index: usize,
    offset: Out<usize>,
    bytes: Option<Out<usize>>,
) -> Result {
    kernel.description().parameter(index, offset, bytes)
}

pub fn cuKernelGetAttribute(
    value: Out<i32>,
    attribute: CUfunction_attribute,
    kernel: Arc<Kernel>,
    device: &'static Device,
) -> Result {
    value.set(kernel.description().attribute(attribute, &[kernel.settings(device)])?)
}

pub fn cuKernelSetAttribute(
    attribute: CUfunction_attribute,
    value: i32,
    kernel: Arc<Kernel>,
    device: &'static Device,
) -> Result {
    kernel.settings(device).set(attribute, value, kernel.description(), device)
}

pub fn cuKernelSetCacheConfig(_: Arc<Kernel>, preference: CUfunc_cache, _: &'static Device) -> Result {
    valid(preference.name().is_some())
}
