//! Just enough wrapping of the driver API to run a kernel in a few lines. Every failure is a panic.

use std::ffi::{CStr, CString, c_void};
use std::marker::PhantomData;
use std::path::Path;
use std::{fmt, fs, ptr};

use anyhow::{Context, Result};
use bytemuck::Pod;
use cuda_types::*;

/// The name under which the system's loader finds the installed driver.
pub const SYSTEM_LIBRARY: &str = if cfg!(windows) { "nvcuda.dll" } else { "libcuda.so.1" };

pub fn load(library: &Path) -> Result<&'static Driver> {
    // SAFETY: the user names a CUDA driver.
    let driver = unsafe { Driver::load(library) };
    Ok(Box::leak(Box::new(driver.with_context(|| format!("can't load {}", library.display()))?)))
}

/// Pops what an earlier case left current on this thread.
pub fn empty_context_stack(cuda: &Driver) {
    let mut context = CUcontext::NULL;
    // SAFETY: the one pointer is to a local.
    unsafe {
        while cuda.cuCtxGetCurrent(&mut context) == CUDA_SUCCESS
            && !context.is_null()
            && cuda.cuCtxPopCurrent_v2(&mut context) == CUDA_SUCCESS
        {}
    }
}

/// For calls that are not themselves under test.
pub trait Succeed {
    /// Panics unless this is `CUDA_SUCCESS`.
    fn succeed(self);
}

impl Succeed for CUresult {
    #[track_caller]
    fn succeed(self) {
        assert!(self == CUDA_SUCCESS, "the driver returned {self}");
    }
}

/// The first device's primary context, which stays retained until the process ends.
#[derive(Clone, Copy)]
pub struct Gpu {
    pub cuda: &'static Driver,
    pub device: CUdevice,
    pub context: CUcontext,
}

impl Gpu {
    /// Also makes the context current on this thread.
    #[track_caller]
    pub fn open(cuda: &'static Driver) -> Self {
        let (device, mut context) = (0, CUcontext::NULL);
        // SAFETY: the one pointer is to a local.
        unsafe {
            cuda.cuInit(0).succeed();
            cuda.cuDevicePrimaryCtxRetain(&mut context, device).succeed();
            cuda.cuCtxSetCurrent(context).succeed();
        }
        Self { cuda, device, context }
    }

    /// The first device's name and its driver's version.
    pub fn describe(cuda: &Driver) -> String {
        let (mut name, mut version) = ([0u8; 256], 0);
        // SAFETY: the pointers are to locals, and the length is the buffer's.
        unsafe {
            cuda.cuInit(0).succeed();
            cuda.cuDeviceGetName(name.as_mut_ptr().cast(), name.len() as i32, 0).succeed();
            cuda.cuDriverGetVersion(&mut version).succeed();
        }
        // The API has no query for the number that NVIDIA's drivers go by.
        let banner = fs::read_to_string("/proc/driver/nvidia/version").unwrap_or_default();
        let release = banner.split_whitespace().find(|word| word.contains('.'));
        let release = release.map(|release| format!(", driver {release}")).unwrap_or_default();
        format!("{}{release}, CUDA {version}", c_text(&name))
    }

    #[track_caller]
    pub fn attribute(self, attribute: CUdevice_attribute) -> i32 {
        let mut value = 0;
        // SAFETY: the pointer is to a local.
        unsafe { self.cuda.cuDeviceGetAttribute(&mut value, attribute, self.device) }.succeed();
        value
    }

    #[track_caller]
    pub fn synchronize(self) {
        // SAFETY: it takes no arguments.
        unsafe { self.cuda.cuCtxSynchronize() }.succeed();
    }

    #[track_caller]
    pub fn zeroed<T: Pod>(self, len: usize) -> Buffer<T> {
        let buffer = Buffer::allocate(self, len);
        buffer.clear();
        buffer
    }

    #[track_caller]
    pub fn upload<T: Pod>(self, values: &[T]) -> Buffer<T> {
        let buffer = Buffer::allocate(self, values.len());
        buffer.write(values);
        buffer
    }

    #[track_caller]
    pub fn module(self, ptx: &str) -> Module {
        self.try_module(ptx).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The error has the code and the compiler's log.
    pub fn try_module(self, ptx: &str) -> Result<Module, String> {
        self.load_at_level(ptx, 4)
    }

    /// For code that NVIDIA's optimiser gets wrong now and then.
    #[track_caller]
    pub fn unoptimised_module(self, ptx: &str) -> Module {
        self.load_at_level(ptx, 0).unwrap_or_else(|error| panic!("{error}"))
    }

    fn load_at_level(self, ptx: &str, level: usize) -> Result<Module, String> {
        let ptx = CString::new(ptx).map_err(|error| error.to_string())?;
        let (mut handle, mut log) = (CUmodule::NULL, [0u8; 4096]);
        let mut options =
            [CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_OPTIMIZATION_LEVEL];
        let [size, level] = [log.len(), level].map(ptr::without_provenance_mut);
        let mut values = [log.as_mut_ptr().cast::<c_void>(), size, level];
        let (options, values) = (options.as_mut_ptr(), values.as_mut_ptr());
        // SAFETY: the text ends in NUL, and both arrays have three entries, whose one buffer is live.
        match unsafe { self.cuda.cuModuleLoadDataEx(&mut handle, ptx.as_ptr().cast(), 3, options, values) } {
            CUDA_SUCCESS => Ok(Module { gpu: self, handle }),
            error => Err(format!("loading the module gave {error}: {}", c_text(&log))),
        }
    }
}

fn c_text(buffer: &[u8]) -> String {
    CStr::from_bytes_until_nul(buffer).unwrap_or_default().to_string_lossy().into_owned()
}

/// Device memory for `len` values.
pub struct Buffer<T> {
    gpu: Gpu,
    pub pointer: CUdeviceptr,
    pub len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// Its contents are undefined.
    #[track_caller]
    pub fn allocate(gpu: Gpu, len: usize) -> Self {
        let mut pointer = 0;
        // SAFETY: the pointer is to a local.
        unsafe { gpu.cuda.cuMemAlloc_v2(&mut pointer, len * size_of::<T>()) }.succeed();
        Self { gpu, pointer, len, element: PhantomData }
    }

    pub fn bytes(&self) -> usize {
        self.len * size_of::<T>()
    }

    #[track_caller]
    pub fn clear(&self) {
        // SAFETY: the range is this allocation.
        unsafe { self.gpu.cuda.cuMemsetD8_v2(self.pointer, 0, self.bytes()) }.succeed();
    }

    #[track_caller]
    pub fn write(&self, values: &[T]) {
        assert_eq!(values.len(), self.len);
        // SAFETY: both ranges have this many bytes.
        unsafe { self.gpu.cuda.cuMemcpyHtoD_v2(self.pointer, values.as_ptr().cast(), self.bytes()) }
            .succeed();
    }

    #[track_caller]
    pub fn read_into(&self, values: &mut [T]) {
        assert_eq!(values.len(), self.len);
        let host = values.as_mut_ptr().cast();
        // SAFETY: both ranges have this many bytes, and any bytes make a `T`.
        unsafe { self.gpu.cuda.cuMemcpyDtoH_v2(host, self.pointer, self.bytes()) }.succeed();
    }

    /// Waits for the work in the default stream.
    #[track_caller]
    pub fn read(&self) -> Vec<T> {
        let mut values = vec![T::zeroed(); self.len];
        self.read_into(&mut values);
        values
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        // SAFETY: it takes no host pointer. A case may have broken the context, so errors are ignored.
        _ = unsafe { self.gpu.cuda.cuMemFree_v2(self.pointer) };
    }
}

pub struct Module {
    gpu: Gpu,
    pub handle: CUmodule,
}

impl Module {
    #[track_caller]
    pub fn kernel(&self, name: &str) -> Kernel<'_> {
        self.try_kernel(name).unwrap_or_else(|error| panic!("finding kernel {name} gave {error}"))
    }

    pub fn try_kernel(&self, name: &str) -> Result<Kernel<'_>, CUresult> {
        let name = CString::new(name).map_err(|_| CUDA_ERROR_NOT_FOUND)?;
        let mut handle = CUfunction::NULL;
        // SAFETY: the name ends in NUL, and the other pointer is to a local.
        unsafe { self.gpu.cuda.cuModuleGetFunction(&mut handle, self.handle, name.as_ptr()) }
            .into_result()?;
        Ok(Kernel { module: self, handle })
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        // SAFETY: they take no pointer. A case may have broken the context, so errors are ignored.
        unsafe {
            _ = self.gpu.cuda.cuCtxSynchronize();
            _ = self.gpu.cuda.cuModuleUnload(self.handle);
        }
    }
}

/// A launch's dimensions.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
}

impl Shape {
    pub const fn new(grid: [u32; 3], block: [u32; 3]) -> Self {
        Self { grid, block, shared_bytes: 0 }
    }

    pub const fn linear(blocks: u32, threads: u32) -> Self {
        Self::new([blocks, 1, 1], [threads, 1, 1])
    }

    pub const fn shared(self, shared_bytes: u32) -> Self {
        Self { shared_bytes, ..self }
    }

    pub fn threads(self) -> usize {
        self.grid.iter().chain(&self.block).map(|&side| side as usize).product()
    }
}

/// As CUDA C writes it, more or less: `<<<2, 16x16, 1024>>>`.
impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let sides = |sides: [u32; 3]| match sides {
            [x, 1, 1] => format!("{x}"),
            [x, y, 1] => format!("{x}x{y}"),
            [x, y, z] => format!("{x}x{y}x{z}"),
        };
        write!(f, "<<<{}, {}", sides(self.grid), sides(self.block))?;
        if self.shared_bytes > 0 {
            write!(f, ", {}", self.shared_bytes)?;
        }
        f.write_str(">>>")
    }
}

/// What a kernel's parameter can be: plain data, or a buffer for its pointer.
pub trait Argument {
    fn address(&self) -> *const c_void;
}

impl<T: Pod> Argument for T {
    fn address(&self) -> *const c_void {
        ptr::from_ref(self).cast()
    }
}

impl<T> Argument for Buffer<T> {
    fn address(&self) -> *const c_void {
        self.pointer.address()
    }
}

#[derive(Clone, Copy)]
pub struct Kernel<'a> {
    module: &'a Module,
    pub handle: CUfunction,
}

impl Kernel<'_> {
    /// On the default stream. The arguments must be those that the kernel declares.
    #[track_caller]
    pub fn launch(self, shape: Shape, arguments: &[&dyn Argument]) {
        self.launch_on(CUstream::NULL, shape, arguments).succeed();
    }

    pub fn launch_on(self, stream: CUstream, shape: Shape, arguments: &[&dyn Argument]) -> CUresult {
        let Shape { grid: [gx, gy, gz], block: [bx, by, bz], shared_bytes } = shape;
        let mut addresses = [ptr::null_mut(); 32];
        for (index, argument) in arguments.iter().enumerate() {
            addresses[index] = argument.address().cast_mut();
        }
        let (cuda, addresses, extra) = (self.module.gpu.cuda, addresses.as_mut_ptr(), ptr::null_mut());
        // SAFETY: the addresses are of live values. The suite trusts its cases to match their kernels.
        unsafe {
            cuda.cuLaunchKernel(self.handle, gx, gy, gz, bx, by, bz, shared_bytes, stream, addresses, extra)
        }
    }
}
