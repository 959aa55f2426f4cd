//! What nvcc's host code registers before `main`: its fatbins, and which kernel or variable each of its own
//! addresses stands for. A fatbin is loaded when something in it is first used.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};
use std::sync::{Arc, OnceLock};

use cuda_types::*;
use parking_lot::{Mutex, RwLock};

use crate::context;
use crate::error::{INVALID_FUNCTION, INVALID_SYMBOL};
use crate::exports::{Outcome, Result, ask, enter, require};

/// By the address in the host program.
static SYMBOLS: RwLock<BTreeMap<usize, Arc<Symbol>>> = RwLock::new(BTreeMap::new());

#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    fatbin: *const c_void,
    /// If the version is [`DEVICE_LINKED`], the fatbins that were linked, and then null.
    parts: *const *mut c_void,
}

const WRAPPER_MAGIC: u32 = 0x4662_43b1;
const DEVICE_LINKED: u32 = 2;

/// One source file's device code, or that of all the files that `-rdc` linked.
struct Binary {
    wrapper: usize,
    library: OnceLock<Result<CUlibrary>>,
    /// The pointers through which the host reaches managed variables, until they are set.
    managed: Mutex<Vec<(usize, CString)>>,
}

/// What registration gives the program: a pointer from [`Arc::into_raw`].
type Handle = *const Binary;

pub struct Symbol {
    binary: Arc<Binary>,
    pub name: CString,
    pub kind: Kind,
}

pub enum Kind {
    Kernel(OnceLock<Result<CUkernel>>),
    Variable,
    #[cfg(not(since_12))]
    Texture(crate::texture_reference::Texture),
    #[cfg(not(since_12))]
    Surface,
}

impl Binary {
    unsafe fn from_handle(handle: Handle) -> Arc<Self> {
        Arc::increment_strong_count(handle);
        Arc::from_raw(handle)
    }

    unsafe fn library(self: &Arc<Self>, cuda: &Driver) -> Result<CUlibrary> {
        *self.library.get_or_init(|| {
            let wrapper = &*(self.wrapper as *const Wrapper);
            require(wrapper.magic == WRAPPER_MAGIC, CUDA_ERROR_INVALID_IMAGE)?;
            if wrapper.version == DEVICE_LINKED {
                link(cuda, wrapper.parts)
            } else {
                load(cuda, wrapper.fatbin)
            }
        })
    }

    unsafe fn publish_managed_variables(self: &Arc<Self>, cuda: &Driver) -> Result {
        let mut managed = self.managed.lock();
        while let Some((pointer, name)) = managed.last().cloned() {
            let library = self.library(cuda)?;
            let address =
                ask(|address| cuda.cuLibraryGetManaged(address, null_mut(), library, name.as_ptr()))?;
            (pointer as *mut CUdeviceptr).write(address);
            // From now on, the variable's address in the host program is the managed one.
            register(Arc::as_ptr(self), address as usize, name.as_ptr(), Kind::Variable);
            managed.pop();
        }
        Ok(())
    }
}

unsafe fn load(cuda: &Driver, image: *const c_void) -> Result<CUlibrary> {
    ask(|library| {
        cuda.cuLibraryLoadData(library, image, null_mut(), null_mut(), 0, null_mut(), null_mut(), 0)
    })
}

/// What nvcc linked is machine code, so the PTX of its parts is linked again.
unsafe fn link(cuda: &Driver, parts: *const *mut c_void) -> Result<CUlibrary> {
    #[repr(C)]
    struct FatbinHeader {
        magic: u32,
        version: u16,
        header_bytes: u16,
        body_bytes: u64,
    }
    let link = ask(|link| cuda.cuLinkCreate_v2(0, null_mut(), null_mut(), link))?;
    let add = |part: *mut c_void| {
        let header = part.cast::<FatbinHeader>().read_unaligned();
        let bytes = usize::from(header.header_bytes) + header.body_bytes as usize;
        cuda.cuLinkAddData_v2(link, CU_JIT_INPUT_FATBINARY, part, bytes, null(), 0, null_mut(), null_mut())
            .check()
    };
    let added =
        (0..).map(|index| parts.add(index).read()).take_while(|part| !part.is_null()).try_for_each(add);
    let library = added.and_then(|()| load(cuda, ask(|image| cuda.cuLinkComplete(link, image, &mut 0))?));
    _ = cuda.cuLinkDestroy(link);
    library
}

impl Symbol {
    pub fn at(address: *const c_void) -> Option<Arc<Self>> {
        SYMBOLS.read().get(&address.addr()).cloned()
    }

    pub unsafe fn library(&self, cuda: &Driver) -> Result<CUlibrary> {
        self.binary.library(cuda)
    }
}

/// The kernel that a host function stands for. Programs may pass a kernel's handle in its place.
pub unsafe fn kernel(cuda: &Driver, function: *const c_void) -> Result<CUkernel> {
    let Some(symbol) = Symbol::at(function) else {
        let kernel = CUkernel(function.addr());
        return ask(|name| cuda.cuKernelGetName(name, kernel)).and(Ok(kernel)).or(Err(INVALID_FUNCTION));
    };
    let Kind::Kernel(kernel) = &symbol.kind else { return Err(INVALID_FUNCTION) };
    *kernel.get_or_init(|| {
        let library = symbol.library(cuda)?;
        ask(|kernel| cuda.cuLibraryGetKernel(kernel, library, symbol.name.as_ptr())).or(Err(INVALID_FUNCTION))
    })
}

/// As [`kernel`], in the current context.
pub unsafe fn function(cuda: &Driver, function: *const c_void) -> Result<CUfunction> {
    let kernel = kernel(cuda, function)?;
    ask(|function| cuda.cuKernelGetFunction(function, kernel))
}

/// The reverse of [`function`].
pub unsafe fn host_function(cuda: &Driver, function: CUfunction) -> Option<*const c_void> {
    let stands_for_it = |symbol: &Symbol| match &symbol.kind {
        Kind::Kernel(kernel) if let Some(&Ok(kernel)) = kernel.get() => {
            ask(|found| cuda.cuKernelGetFunction(found, kernel)) == Ok(function)
        }
        _ => false,
    };
    SYMBOLS.read().iter().find(|(_, symbol)| stands_for_it(symbol)).map(|(&address, _)| address as _)
}

/// The address and size, in the current context, of the variable that a host address stands for.
pub unsafe fn variable(cuda: &Driver, address: *const c_void) -> Result<(CUdeviceptr, usize)> {
    let symbol =
        Symbol::at(address).filter(|symbol| matches!(symbol.kind, Kind::Variable)).ok_or(INVALID_SYMBOL)?;
    let (library, mut bytes) = (symbol.library(cuda)?, 0);
    match ask(|start| cuda.cuLibraryGetGlobal(start, &mut bytes, library, symbol.name.as_ptr())) {
        Err(CUDA_ERROR_NOT_FOUND) => Err(INVALID_SYMBOL),
        start => Ok((start?, bytes)),
    }
}

unsafe fn register(binary: Handle, address: usize, name: *const c_char, kind: Kind) {
    let symbol = Symbol { binary: Binary::from_handle(binary), name: CStr::from_ptr(name).into(), kind };
    // A template that several files instantiate has one host address, and the first file's code serves it.
    SYMBOLS.write().entry(address).or_insert(Arc::new(symbol));
}

#[unsafe(no_mangle)]
extern "system" fn __cudaRegisterFatBinary(wrapper: usize) -> Handle {
    Arc::into_raw(Arc::new(Binary { wrapper, library: OnceLock::new(), managed: Mutex::default() }))
}

/// Loading waits for the first use, so there is nothing to finish.
#[unsafe(no_mangle)]
extern "system" fn __cudaRegisterFatBinaryEnd(_: Handle) {}

/// Called at exit, and when a shared library is closed.
#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaUnregisterFatBinary(handle: Handle) {
    let binary = Arc::from_raw(handle);
    SYMBOLS.write().retain(|_, symbol| !Arc::ptr_eq(&symbol.binary, &binary));
    if let Some(&Ok(library)) = binary.library.get()
        && let Ok(drivers) = context::loaded()
    {
        _ = drivers.legacy.cuLibraryUnload(library);
    }
}

// The arguments that these leave out say only what the PTX says too.

#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaRegisterFunction(binary: Handle, host: usize, _: usize, name: *const c_char) {
    register(binary, host, name, Kind::Kernel(OnceLock::new()));
}

#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaRegisterVar(binary: Handle, host: usize, _: usize, name: *const c_char) {
    register(binary, host, name, Kind::Variable);
}

#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaRegisterManagedVar(
    binary: Handle,
    pointer: usize,
    _: usize,
    name: *const c_char,
) {
    (*binary).managed.lock().push((pointer, CStr::from_ptr(name).into()));
}

#[cfg(not(since_12))]
#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaRegisterTexture(
    binary: Handle,
    host: usize,
    _: usize,
    name: *const c_char,
    _dimensions: i32,
    normalised: i32,
) {
    register(binary, host, name, Kind::Texture(crate::texture_reference::Texture::new(normalised != 0)));
}

#[cfg(not(since_12))]
#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaRegisterSurface(binary: Handle, host: usize, _: usize, name: *const c_char) {
    register(binary, host, name, Kind::Surface);
}

/// Called before the host first touches a managed variable. Returns whether it may.
#[unsafe(no_mangle)]
unsafe extern "system" fn __cudaInitModule(binary: Handle) -> bool {
    let binary = Binary::from_handle(binary);
    enter(|| binary.publish_managed_variables(&context::in_context()?.legacy)) == CUDA_SUCCESS
}

refused!(
    __cudaRegisterHostVar,
    #[cfg(since_12)]
    __cudaRegisterUnifiedTable,
);
