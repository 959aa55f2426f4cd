//! Stream-ordered allocation.

use cuda_types::*;

exports! { in_context |cuda|
    cudaMallocAsync, cudaMallocAsync_ptsz(out: *mut CUdeviceptr, bytes: usize, stream: CUstream)
        = cuMemAllocAsync;
    cudaMallocFromPoolAsync, cudaMallocFromPoolAsync_ptsz(
        out: *mut CUdeviceptr, bytes: usize, pool: CUmemoryPool, stream: CUstream,
    ) = cuMemAllocFromPoolAsync;
    cudaFreeAsync, cudaFreeAsync_ptsz(start: CUdeviceptr, stream: CUstream) = cuMemFreeAsync;

    cudaDeviceGetDefaultMemPool(pool: *mut CUmemoryPool, device: CUdevice) = cuDeviceGetDefaultMemPool;
    cudaDeviceGetMemPool(pool: *mut CUmemoryPool, device: CUdevice) = cuDeviceGetMemPool;
    cudaDeviceSetMemPool(device: CUdevice, pool: CUmemoryPool) = cuDeviceSetMemPool;
    #[cfg(since_13)]
    cudaMemGetDefaultMemPool(pool: *mut CUmemoryPool, place: *mut CUmemLocation, kind: CUmemAllocationType)
        = cuMemGetDefaultMemPool;
    #[cfg(since_13)]
    cudaMemGetMemPool(pool: *mut CUmemoryPool, place: *mut CUmemLocation, kind: CUmemAllocationType)
        = cuMemGetMemPool;
    #[cfg(since_13)]
    cudaMemSetMemPool(place: *mut CUmemLocation, kind: CUmemAllocationType, pool: CUmemoryPool)
        = cuMemSetMemPool;

    cudaMemPoolCreate(pool: *mut CUmemoryPool, properties: *const CUmemPoolProps) = cuMemPoolCreate;
    cudaMemPoolDestroy(pool: CUmemoryPool) = cuMemPoolDestroy;
    cudaMemPoolTrimTo(pool: CUmemoryPool, bytes: usize) = cuMemPoolTrimTo;
    cudaMemPoolGetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void)
        = cuMemPoolGetAttribute;
    cudaMemPoolSetAttribute(pool: CUmemoryPool, attribute: CUmemPool_attribute, value: *mut c_void)
        = cuMemPoolSetAttribute;
    cudaMemPoolGetAccess(access: *mut CUmemAccess_flags, pool: CUmemoryPool, place: *mut CUmemLocation)
        = cuMemPoolGetAccess;
    cudaMemPoolSetAccess(pool: CUmemoryPool, accesses: *const CUmemAccessDesc, count: usize)
        = cuMemPoolSetAccess;

    cudaMemPoolExportToShareableHandle(
        handle: *mut c_void, pool: CUmemoryPool, kind: CUmemAllocationHandleType, flags: u32,
    ) => cuda.cuMemPoolExportToShareableHandle(handle, pool, kind, flags.into());
    cudaMemPoolImportFromShareableHandle(
        pool: *mut CUmemoryPool, handle: *mut c_void, kind: CUmemAllocationHandleType, flags: u32,
    ) => cuda.cuMemPoolImportFromShareableHandle(pool, handle, kind, flags.into());
    cudaMemPoolExportPointer(shared: *mut CUmemPoolPtrExportData, start: CUdeviceptr)
        = cuMemPoolExportPointer;
    cudaMemPoolImportPointer(start: *mut CUdeviceptr, pool: CUmemoryPool, shared: *mut CUmemPoolPtrExportData)
        = cuMemPoolImportPointer;
}
