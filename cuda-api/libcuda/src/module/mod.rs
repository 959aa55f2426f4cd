//! Modules: code and variables in one context.

mod jit;
#[cfg(unix)]
mod jit_link;
mod library;
mod link;

use std::ffi::CStr;
use std::sync::{Arc, OnceLock};

use cuda_types::*;
use vkcuda::internal::image::{self, Format};
use vkcuda::internal::{self as driver, Reported};

pub use self::cuModuleLoadData as cuModuleLoadFatBinary;
use self::jit::Jit;
pub use self::library::*;
pub use self::link::*;
use crate::argument::{Argument, Out, fill_list, list, offer, read_file};
use crate::context::Context;
use crate::failure::{Result, require, valid};
use crate::function::Function;
use crate::graph::capture;
use crate::handles;

type Source = Arc<ptx_to_spirv::Module>;

pub struct Module {
    pub handle: CUmodule,
    pub inner: driver::Module,
    pub context: driver::Context,
    /// One for each kernel of the source, made when it is first asked for.
    functions: Vec<OnceLock<Arc<Function>>>,
    /// The handles of its texture and surface references, made when one is first asked for.
    pub references: OnceLock<Vec<usize>>,
    /// Its kernels' handles, if it is a library's instance in a context.
    library_kernels: Option<Vec<CUkernel>>,
}

handle_to!(CUmodule => Module, else CUDA_ERROR_INVALID_HANDLE);

impl Module {
    fn load(context: &Context, source: Source, library: Option<&Library>) -> Result<Arc<Self>> {
        let functions = source.kernels().iter().map(|_| OnceLock::new()).collect();
        let inner = driver::Module::sharing(&context.inner, source, library.map(|library| &library.managed))?;
        let module = |handle| Self {
            handle: CUmodule(handle),
            inner,
            context: context.inner.clone(),
            functions,
            references: OnceLock::new(),
            library_kernels: library.map(|library| library.kernels.clone()),
        };
        Ok(handles::create(context.as_owner(), module))
    }

    fn unload(&self) {
        // Launches keep the variables alive, but copies don't. A context that has failed runs nothing more.
        if self.inner.source().data().size > 0 {
            _ = self.context.synchronize();
        }
        handles::remove_with_owned(self.handle.0);
    }

    fn function(&self, index: usize) -> Result<Arc<Function>> {
        let slot = &self.functions[index];
        if let Some(function) = slot.get() {
            return Ok(function.clone());
        }
        let kernel = self.inner.kernel(&self.inner.source().kernels()[index].name)?;
        let parent = self.library_kernels.as_ref().map(|kernels| Kernel::find(kernels[index])).transpose()?;
        Ok(slot.get_or_init(|| Function::create(self, kernel, parent)).clone())
    }

    fn variable(&self, pointer: Option<Out<CUdeviceptr>>, bytes: Option<Out<usize>>, name: &CStr) -> Result {
        let name = name.to_string_lossy();
        valid((pointer.is_some() || bytes.is_some()) && self.inner.source().kernel(&name).is_none())?;
        valid(self.inner.source().data().references.iter().all(|reference| reference.name != name))?;
        let range = self.inner.variable(&name)?;
        offer(pointer, range.start)?;
        offer(bytes, (range.end - range.start) as usize)
    }
}

fn kernel_index(source: &Source, name: &CStr) -> Result<usize> {
    valid(!name.is_empty())?;
    let index = source.kernels().iter().position(|kernel| kernel.name.as_bytes() == name.to_bytes());
    Ok(index.ok_or(CUDA_ERROR_NOT_FOUND)?)
}

/// An image that the program passes without its length.
pub struct Image<'call>(&'call [u8]);

/// What nvcc's host code keeps, and what the runtime passes in a fatbin's place.
#[repr(C)]
struct FatbinWrapper {
    magic: [u8; 4],
    version: u32,
    fatbin: *const c_void,
}

const WRAPPER_MAGIC: [u8; 4] = 0x4662_43b1_u32.to_le_bytes();

impl Argument<*const c_void> for Image<'_> {
    unsafe fn from_c(start: *const c_void) -> Result<Self> {
        // SAFETY: text is read up to its NUL and no magic number has one, so nothing is read past the end of an
        // image. The other formats are read as far as their headers say.
        unsafe {
            let magic = |start: *const u8| -> Result<Vec<u8>> {
                valid(!start.is_null())?;
                Ok((0..4).map(|index| start.add(index).read()).take_while(|&byte| byte != 0).collect())
            };
            let mut start = start.cast::<u8>();
            if magic(start)? == WRAPPER_MAGIC {
                start = start.cast::<FatbinWrapper>().read_unaligned().fatbin.cast();
            }
            Ok(Self(match Format::of(&magic(start)?) {
                Format::Text => CStr::from_ptr(start.cast()).to_bytes(),
                format => list(start, format.image_bytes(list(start, format.header_bytes())?)?)?,
            }))
        }
    }
}

fn parse(image: &[u8]) -> Result<Source> {
    Ok(Arc::new(image::parse(image, Reported::get()?.architecture)?))
}

pub fn cuModuleLoad(out: Out<CUmodule>, path: &CStr) -> Result {
    Context::current()?;
    cuModuleLoadData(out, Image(&read_file(path)?))
}

pub fn cuModuleLoadData(out: Out<CUmodule>, Image(image): Image) -> Result {
    out.set(Module::load(&*Context::current()?, parse(image)?, None)?.handle)
}

pub unsafe fn cuModuleLoadDataEx(
    out: Out<CUmodule>,
    image: *const c_void,
    count: u32,
    options: *mut CUjit_option,
    values: *mut *mut c_void,
) -> Result {
    // SAFETY: the image and the options are valid during the call. A refused image goes in their log too.
    unsafe { Jit::new(count, options, values)?.run(|| cuModuleLoadData(out, Image::from_c(image)?)) }
}

pub fn cuModuleUnload(module: Arc<Module>) -> Result {
    capture::forbid_unless_relaxed()?;
    module.context.check()?;
    require(module.library_kernels.is_none(), CUDA_ERROR_NOT_PERMITTED)?;
    module.unload();
    Ok(())
}

pub fn cuModuleGetLoadingMode(mode: Out<CUmoduleLoadingMode>) -> Result {
    mode.set(CU_MODULE_LAZY_LOADING)
}

pub fn cuModuleGetFunction(out: Out<CUfunction>, module: Arc<Module>, name: &CStr) -> Result {
    module.context.check()?;
    out.set(module.function(kernel_index(module.inner.source(), name)?)?.handle)
}

pub fn cuModuleGetFunctionCount(count: Out<u32>, module: Arc<Module>) -> Result {
    count.set(module.functions.len() as u32)
}

pub unsafe fn cuModuleEnumerateFunctions(
    functions: *mut CUfunction,
    room: u32,
    module: Arc<Module>,
) -> Result {
    let all = (0..module.functions.len()).map(|index| Ok(module.function(index)?.handle));
    let all: Vec<_> = all.collect::<Result<_>>()?;
    // SAFETY: the program gives its array's length.
    unsafe { fill_list(functions, room as usize, all) }
}

pub fn cuModuleGetGlobal_v2(
    pointer: Option<Out<CUdeviceptr>>,
    bytes: Option<Out<usize>>,
    module: Arc<Module>,
    name: &CStr,
) -> Result {
    module.variable(pointer, bytes, name)
}
