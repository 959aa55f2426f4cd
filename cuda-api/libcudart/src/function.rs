//! Kernels' attributes and occupancy, variables' addresses, and libraries.

use std::mem::offset_of;

use cuda_types::*;

use crate::exports::{Out, Result, ask};
use crate::registry::{self, function};

type Host = *const c_void;

exports! { in_context |cuda|
    cudaFuncGetAttributes(out: Out<Attributes>, host: Host)
        => out.set_prefix(attributes(cuda, function(cuda, host)?)?, Attributes::BYTES);
    cudaFuncSetAttribute(host: Host, attribute: CUfunction_attribute, value: i32)
        => cuda.cuFuncSetAttribute(function(cuda, host)?, attribute, value);
    cudaFuncSetCacheConfig(host: Host, preference: CUfunc_cache)
        => cuda.cuFuncSetCacheConfig(function(cuda, host)?, preference);
    cudaFuncSetSharedMemConfig(host: Host, banks: CUsharedconfig)
        => cuda.cuFuncSetSharedMemConfig(function(cuda, host)?, banks);
    cudaGetFuncBySymbol(out: Out<CUfunction>, host: Host) => out.set(function(cuda, host)?);

    cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks: *mut i32, host: Host, threads: i32, shared: usize)
        => cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function(cuda, host)?, threads, shared);
    cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks: *mut i32, host: Host, threads: i32, shared: usize, flags: u32,
    ) => {
        let function = function(cuda, host)?;
        cuda.cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, flags)
    };
    cudaOccupancyAvailableDynamicSMemPerBlock(shared: *mut usize, host: Host, blocks: i32, threads: i32)
        => cuda.cuOccupancyAvailableDynamicSMemPerBlock(shared, function(cuda, host)?, blocks, threads);

    cudaGetSymbolAddress(address: Out<CUdeviceptr>, host: Host)
        => address.set(registry::variable(cuda, host)?.0);
    cudaGetSymbolSize(bytes: Out<usize>, host: Host) => bytes.set(registry::variable(cuda, host)?.1);
}

#[cfg(since_12)]
exports! { in_context |cuda|
    cudaGetKernel(kernel: Out<CUkernel>, host: Host) => kernel.set(registry::kernel(cuda, host)?);
    cudaFuncGetName(name: *mut *const c_char, host: Host) => cuda.cuFuncGetName(name, function(cuda, host)?);
    cudaFuncGetParamInfo(host: Host, index: usize, offset: *mut usize, bytes: *mut usize)
        => cuda.cuFuncGetParamInfo(function(cuda, host)?, index, offset, bytes);
    cudaKernelSetAttributeForDevice(
        kernel: CUkernel, attribute: CUfunction_attribute, value: i32, device: CUdevice,
    ) => cuda.cuKernelSetAttribute(attribute, value, kernel, device);

    cudaLibraryLoadData(
        library: *mut CUlibrary, image: *const c_void,
        jit_options: *mut CUjit_option, jit_values: *mut *mut c_void, jit_count: u32,
        options: *mut CUlibraryOption, values: *mut *mut c_void, count: u32,
    ) = cuLibraryLoadData;
    cudaLibraryLoadFromFile(
        library: *mut CUlibrary, path: *const c_char,
        jit_options: *mut CUjit_option, jit_values: *mut *mut c_void, jit_count: u32,
        options: *mut CUlibraryOption, values: *mut *mut c_void, count: u32,
    ) = cuLibraryLoadFromFile;
    cudaLibraryUnload(library: CUlibrary) = cuLibraryUnload;
    cudaLibraryGetKernel(kernel: *mut CUkernel, library: CUlibrary, name: *const c_char) = cuLibraryGetKernel;
    cudaLibraryGetKernelCount(count: *mut u32, library: CUlibrary) = cuLibraryGetKernelCount;
    cudaLibraryEnumerateKernels(kernels: *mut CUkernel, room: u32, library: CUlibrary)
        = cuLibraryEnumerateKernels;
    cudaLibraryGetGlobal(
        address: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char,
    ) = cuLibraryGetGlobal;
    cudaLibraryGetManaged(
        address: *mut CUdeviceptr, bytes: *mut usize, library: CUlibrary, name: *const c_char,
    ) = cuLibraryGetManaged;
    cudaLibraryGetUnifiedFunction(address: *mut *mut c_void, library: CUlibrary, name: *const c_char)
        = cuLibraryGetUnifiedFunction;
}

/// `cudaFuncAttributes`, without its reserved end.
#[repr(C)]
struct Attributes {
    sizes: [usize; 3],
    numbers: [i32; 7],
    clusters: [i32; 6],
}

impl Attributes {
    const BYTES: usize = if cfg!(since_12) { size_of::<Self>() } else { offset_of!(Self, clusters) };
}

unsafe fn attributes(cuda: &Driver, function: CUfunction) -> Result<Attributes> {
    let get = |attribute| ask(|value| cuda.cuFuncGetAttribute(value, attribute, function));
    Ok(Attributes {
        sizes: [
            get(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)? as usize,
            get(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES)? as usize,
            get(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES)? as usize,
        ],
        numbers: [
            get(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
            get(CU_FUNC_ATTRIBUTE_NUM_REGS)?,
            get(CU_FUNC_ATTRIBUTE_PTX_VERSION)?,
            get(CU_FUNC_ATTRIBUTE_BINARY_VERSION)?,
            get(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA)?,
            get(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)?,
            get(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT)?,
        ],
        clusters: [
            get(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET)?,
            get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH)?,
            get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT)?,
            get(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)?,
            get(CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)?,
            get(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED)?,
        ],
    })
}
