//! Allocations and pointers.

use cuda_types::*;

use crate::copy::{Extent, PitchedPointer};
use crate::exports::{Out, Outcome, Result, valid};

exports! { in_context |cuda|
    cudaMemGetInfo(free: Out<usize>, total: Out<usize>) => {
        let (mut left, mut all) = (0, 0);
        cuda.cuMemGetInfo_v2(&mut left, &mut all).check()?;
        free.offer(left);
        total.offer(all);
        CUDA_SUCCESS
    };
    cudaMalloc(out: Out<CUdeviceptr>, bytes: usize)
        => allocate(out, bytes, |out| cuda.cuMemAlloc_v2(out, bytes));
    cudaMallocManaged(out: Out<CUdeviceptr>, bytes: usize, flags: u32)
        => allocate(out, bytes, |out| cuda.cuMemAllocManaged(out, bytes, flags));
    cudaMallocHost(out: Out<*mut c_void>, bytes: usize)
        => allocate(out, bytes, |out| cuda.cuMemHostAlloc(out, bytes, 0));
    cudaHostAlloc(out: Out<*mut c_void>, bytes: usize, flags: u32)
        => allocate(out, bytes, |out| cuda.cuMemHostAlloc(out, bytes, flags));
    cudaMallocPitch(out: Out<CUdeviceptr>, pitch: Out<usize>, width: usize, height: usize) => {
        valid(!out.raw().is_null() && !pitch.raw().is_null())?;
        let allocation = allocate_rows(cuda, Extent { width, height, depth: 1 })?;
        out.set(allocation.start).and(pitch.set(allocation.pitch))
    };
    cudaMalloc3D(out: Out<PitchedPointer>, extent: Extent) => {
        valid(!out.raw().is_null())?;
        out.set(allocate_rows(cuda, extent)?)
    };
    cudaFree(start: CUdeviceptr) => if start == 0 { CUDA_SUCCESS } else { cuda.cuMemFree_v2(start) };
    cudaFreeHost(start: *mut c_void)
        => if start.is_null() { CUDA_SUCCESS } else { cuda.cuMemFreeHost(start) };

    cudaHostRegister(start: *mut c_void, bytes: usize, flags: u32) = cuMemHostRegister_v2;
    cudaHostUnregister(start: *mut c_void) = cuMemHostUnregister;
    cudaHostGetDevicePointer(out: *mut CUdeviceptr, host: *mut c_void, flags: u32)
        = cuMemHostGetDevicePointer_v2;
    cudaHostGetFlags(flags: *mut u32, host: *mut c_void) = cuMemHostGetFlags;
    cudaPointerGetAttributes(out: Out<PointerAttributes>, pointer: CUdeviceptr)
        => out.set(pointer_attributes(cuda, pointer)?);

    cudaMemRangeGetAttribute(
        value: *mut c_void, room: usize, attribute: CUmem_range_attribute, start: CUdeviceptr, bytes: usize,
    ) = cuMemRangeGetAttribute;
    cudaMemRangeGetAttributes(
        values: *mut *mut c_void, rooms: *mut usize, attributes: *mut CUmem_range_attribute, count: usize,
        start: CUdeviceptr, bytes: usize,
    ) = cuMemRangeGetAttributes;
}

#[cfg(not(since_13))]
exports! { in_context |cuda|
    cudaMemAdvise(start: CUdeviceptr, bytes: usize, advice: CUmem_advise, device: CUdevice) = cuMemAdvise;
    cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz(
        start: CUdeviceptr, bytes: usize, device: CUdevice, stream: CUstream,
    ) = cuMemPrefetchAsync;
    #[cfg(since_12)]
    cudaMemAdvise_v2(start: CUdeviceptr, bytes: usize, advice: CUmem_advise, place: CUmemLocation)
        = cuMemAdvise_v2;
    #[cfg(since_12)]
    cudaMemPrefetchAsync_v2, cudaMemPrefetchAsync_v2_ptsz(
        start: CUdeviceptr, bytes: usize, place: CUmemLocation, flags: u32, stream: CUstream,
    ) = cuMemPrefetchAsync_v2;
}

#[cfg(since_13)]
exports! { in_context |cuda|
    cudaMemAdvise(start: CUdeviceptr, bytes: usize, advice: CUmem_advise, place: CUmemLocation)
        = cuMemAdvise_v2;
    cudaMemPrefetchAsync, cudaMemPrefetchAsync_ptsz(
        start: CUdeviceptr, bytes: usize, place: CUmemLocation, flags: u32, stream: CUstream,
    ) = cuMemPrefetchAsync_v2;
    cudaMemPrefetchBatchAsync, cudaMemPrefetchBatchAsync_ptsz(
        starts: *mut CUdeviceptr, sizes: *mut usize, count: usize,
        places: *mut CUmemLocation, firsts: *mut usize, place_count: usize, flags: u64, stream: CUstream,
    ) = cuMemPrefetchBatchAsync;
    cudaMemDiscardBatchAsync, cudaMemDiscardBatchAsync_ptsz(
        starts: *mut CUdeviceptr, sizes: *mut usize, count: usize, flags: u64, stream: CUstream,
    ) = cuMemDiscardBatchAsync;
    cudaMemDiscardAndPrefetchBatchAsync, cudaMemDiscardAndPrefetchBatchAsync_ptsz(
        starts: *mut CUdeviceptr, sizes: *mut usize, count: usize,
        places: *mut CUmemLocation, firsts: *mut usize, place_count: usize, flags: u64, stream: CUstream,
    ) = cuMemDiscardAndPrefetchBatchAsync;
}

/// Unlike the driver, the runtime allocates no bytes without complaint.
fn allocate<T: Default>(out: Out<T>, bytes: usize, call: impl FnOnce(*mut T) -> CUresult) -> Result {
    out.set(T::default())?;
    if bytes == 0 { Ok(()) } else { call(out.raw()).check() }
}

unsafe fn allocate_rows(cuda: &Driver, Extent { width, height, depth }: Extent) -> Result<PitchedPointer> {
    let rows = height.checked_mul(depth).ok_or(CUDA_ERROR_OUT_OF_MEMORY)?;
    let (mut start, mut pitch) = (0, 0);
    if width > 0 && rows > 0 {
        cuda.cuMemAllocPitch_v2(&mut start, &mut pitch, width, rows, 4).check()?;
    }
    Ok(PitchedPointer { start, pitch, width, height })
}

/// `cudaPointerAttributes`, without its reserved end.
#[repr(C)]
struct PointerAttributes {
    kind: u32,
    device: CUdevice,
    device_pointer: CUdeviceptr,
    host_pointer: CUdeviceptr,
}

unsafe fn pointer_attributes(cuda: &Driver, pointer: CUdeviceptr) -> Result<PointerAttributes> {
    const UNREGISTERED: u32 = 0;
    const MANAGED: u32 = 3;
    let (mut found, mut managed) =
        (PointerAttributes { kind: 0, device: 0, device_pointer: 0, host_pointer: 0 }, 0_u32);
    let (mut attributes, mut values): (Vec<_>, Vec<*mut c_void>) = [
        (CU_POINTER_ATTRIBUTE_MEMORY_TYPE, (&raw mut found.kind).cast()),
        (CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, (&raw mut found.device).cast()),
        (CU_POINTER_ATTRIBUTE_DEVICE_POINTER, (&raw mut found.device_pointer).cast()),
        (CU_POINTER_ATTRIBUTE_HOST_POINTER, (&raw mut found.host_pointer).cast()),
        (CU_POINTER_ATTRIBUTE_IS_MANAGED, (&raw mut managed).cast::<c_void>()),
    ]
    .into_iter()
    .unzip();
    cuda.cuPointerGetAttributes(values.len() as u32, attributes.as_mut_ptr(), values.as_mut_ptr(), pointer)
        .check()?;
    Ok(match found.kind {
        UNREGISTERED => PointerAttributes { device: CU_DEVICE_INVALID, ..found },
        _ if managed != 0 => PointerAttributes { kind: MANAGED, ..found },
        _ => found,
    })
}
