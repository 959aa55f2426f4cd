//! Launches: `<<<>>>` and the functions that take a configuration.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ptr::null_mut;

use cuda_types::*;

use crate::error::{self, INVALID_CONFIGURATION, MISSING_CONFIGURATION};
use crate::exports::{In, Out, Outcome, Result, ask};
use crate::{context, registry};

type Arguments = *mut *mut c_void;

exports! { in_context |cuda|
    cudaLaunchKernel, cudaLaunchKernel_ptsz(
        function: *const c_void, grid: Dim3, block: Dim3, arguments: Arguments, shared: usize,
        stream: CUstream,
    ) => Config::new(grid, block, shared, stream).launch(cuda, function, arguments);
    #[cfg(since_12)]
    __cudaLaunchKernel, __cudaLaunchKernel_ptsz(
        function: *const c_void, grid: Dim3, block: Dim3, arguments: Arguments, shared: usize,
        stream: CUstream,
    ) => Config::new(grid, block, shared, stream).launch(cuda, function, arguments);
    cudaLaunchCooperativeKernel, cudaLaunchCooperativeKernel_ptsz(
        function: *const c_void, grid: Dim3, block: Dim3, arguments: Arguments, shared: usize,
        stream: CUstream,
    ) => {
        let mut together = CUlaunchAttribute { id: CU_LAUNCH_ATTRIBUTE_COOPERATIVE, ..Default::default() };
        together.value.cooperative = 1;
        let config = Config::new(grid, block, shared, stream);
        let config = Config { attributes: &raw mut together, attribute_count: 1, ..config };
        config.launch(cuda, function, arguments)
    };
    cudaLaunchKernelExC, cudaLaunchKernelExC_ptsz(
        config: In<Config>, function: *const c_void, arguments: Arguments,
    ) => config.get()?.launch(cuda, function, arguments);
    cudaLaunchHostFunc, cudaLaunchHostFunc_ptsz(stream: CUstream, function: CUhostFn, data: *mut c_void)
        = cuLaunchHostFunc;

    cudaOccupancyMaxActiveClusters(clusters: *mut i32, function: *const c_void, config: In<Config>) => {
        let function = registry::function(cuda, function)?;
        cuda.cuOccupancyMaxActiveClusters(clusters, function, &config.get()?.to_driver())
    };
    cudaOccupancyMaxPotentialClusterSize(size: *mut i32, function: *const c_void, config: In<Config>) => {
        let function = registry::function(cuda, function)?;
        cuda.cuOccupancyMaxPotentialClusterSize(size, function, &config.get()?.to_driver())
    };
}

#[cfg(not(since_13))]
refused!(cudaLaunchCooperativeKernelMultiDevice, cudaSetDoubleForDevice, cudaSetDoubleForHost);

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dim3 {
    pub x: u32,
    pub y: u32,
    pub z: u32,
}

/// `cudaLaunchConfig_t`.
#[derive(Clone, Copy)]
#[repr(C)]
struct Config {
    grid: Dim3,
    block: Dim3,
    shared_bytes: usize,
    stream: CUstream,
    attributes: *mut CUlaunchAttribute,
    attribute_count: u32,
}

impl Config {
    fn new(grid: Dim3, block: Dim3, shared_bytes: usize, stream: CUstream) -> Self {
        Self { grid, block, shared_bytes, stream, attributes: null_mut(), attribute_count: 0 }
    }

    fn to_driver(self) -> CUlaunchConfig {
        CUlaunchConfig {
            gridDimX: self.grid.x,
            gridDimY: self.grid.y,
            gridDimZ: self.grid.z,
            blockDimX: self.block.x,
            blockDimY: self.block.y,
            blockDimZ: self.block.z,
            sharedMemBytes: self.shared_bytes.try_into().unwrap_or(u32::MAX),
            hStream: self.stream,
            attrs: self.attributes,
            numAttrs: self.attribute_count,
        }
    }

    unsafe fn launch(self, cuda: &Driver, function: *const c_void, arguments: Arguments) -> Result {
        let CUkernel(kernel) = registry::kernel(cuda, function)?;
        match cuda.cuLaunchKernelEx(&self.to_driver(), CUfunction(kernel), arguments, null_mut()) {
            CUDA_ERROR_INVALID_VALUE if !cfg!(since_13) && !self.fits_device(cuda)? => {
                Err(INVALID_CONFIGURATION)
            }
            result => result.check(),
        }
    }

    unsafe fn fits_device(self, cuda: &Driver) -> Result<bool> {
        let (Self { grid, block, .. }, device) = (self, context::device(cuda)?);
        for (size, attribute) in [
            (
                block.x.saturating_mul(block.y).saturating_mul(block.z),
                CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
            ),
            (block.z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z),
            (grid.x, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
            (grid.y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y),
            (grid.z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z),
        ] {
            let limit = ask(|limit| cuda.cuDeviceGetAttribute(limit, attribute, device))?;
            if !(1..=limit as u32).contains(&size) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// A `<<<>>>` whose arguments are being evaluated, which may launch kernels too.
struct Pending {
    config: Config,
    outer: Option<Box<Pending>>,
}

thread_local! {
    /// Without a destructor, so that the program's own can still launch kernels.
    static PENDING: ManuallyDrop<Cell<Option<Pending>>> = const { ManuallyDrop::new(Cell::new(None)) };
}

#[unsafe(no_mangle)]
extern "system" fn __cudaPushCallConfiguration(
    grid: Dim3,
    block: Dim3,
    shared: usize,
    stream: CUstream,
) -> CUresult {
    let config = Config::new(grid, block, shared, stream);
    PENDING.with(|pending| pending.set(Some(Pending { config, outer: pending.take().map(Box::new) })));
    CUDA_SUCCESS
}

#[unsafe(no_mangle)]
extern "system" fn __cudaPopCallConfiguration(
    grid: Out<Dim3>,
    block: Out<Dim3>,
    shared: Out<usize>,
    stream: Out<CUstream>,
) -> CUresult {
    let Some(Pending { config, outer }) = PENDING.with(|pending| pending.take()) else {
        return error::note(MISSING_CONFIGURATION);
    };
    PENDING.with(|pending| pending.set(outer.map(|outer| *outer)));
    grid.offer(config.grid);
    block.offer(config.block);
    shared.offer(config.shared_bytes);
    stream.offer(config.stream);
    CUDA_SUCCESS
}

/// Host code asks once, and only hands the answer to `__cudaLaunchKernel`. With the host function as that
/// answer, each launch of a kernel that doesn't load reports why.
#[cfg(since_12)]
#[unsafe(no_mangle)]
extern "system" fn __cudaGetKernel(kernel: Out<*const c_void>, function: *const c_void) -> CUresult {
    crate::exports::enter(|| kernel.set(function))
}
