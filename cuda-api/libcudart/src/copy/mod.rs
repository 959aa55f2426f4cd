//! Copies and sets. A function here that takes no stream, as `None`, is the one that may wait.

mod region;

use cuda_types::*;

pub use self::region::*;
use crate::error::{INVALID_DIRECTION, INVALID_PITCH};
use crate::exports::{In, Outcome, Result, require, valid};
use crate::{context, registry};

type Pointer = CUdeviceptr;

exports! { in_context |cuda|
    cudaMemcpy, cudaMemcpy_ptds(to: Pointer, from: Pointer, bytes: usize, kind: Direction)
        => Linear { to, from, bytes, kind }.run(cuda, None);
    cudaMemcpyAsync, cudaMemcpyAsync_ptsz(
        to: Pointer, from: Pointer, bytes: usize, kind: Direction, stream: CUstream,
    ) => Linear { to, from, bytes, kind }.run(cuda, Some(stream));
    cudaMemcpyToSymbol, cudaMemcpyToSymbol_ptds(
        to: *const c_void, from: Pointer, bytes: usize, offset: usize, kind: Direction,
    ) => Linear::to_symbol(cuda, to, from, bytes, offset, kind)?.run(cuda, None);
    cudaMemcpyToSymbolAsync, cudaMemcpyToSymbolAsync_ptsz(
        to: *const c_void, from: Pointer, bytes: usize, offset: usize, kind: Direction, stream: CUstream,
    ) => Linear::to_symbol(cuda, to, from, bytes, offset, kind)?.run(cuda, Some(stream));
    cudaMemcpyFromSymbol, cudaMemcpyFromSymbol_ptds(
        to: Pointer, from: *const c_void, bytes: usize, offset: usize, kind: Direction,
    ) => Linear::from_symbol(cuda, to, from, bytes, offset, kind)?.run(cuda, None);
    cudaMemcpyFromSymbolAsync, cudaMemcpyFromSymbolAsync_ptsz(
        to: Pointer, from: *const c_void, bytes: usize, offset: usize, kind: Direction, stream: CUstream,
    ) => Linear::from_symbol(cuda, to, from, bytes, offset, kind)?.run(cuda, Some(stream));
    cudaMemcpyPeer(to: Pointer, to_device: CUdevice, from: Pointer, from_device: CUdevice, bytes: usize) => {
        let [target, source] = [context::primary(cuda, to_device)?, context::primary(cuda, from_device)?];
        cuda.cuMemcpyPeer(to, target, from, source, bytes)
    };
    cudaMemcpyPeerAsync(
        to: Pointer, to_device: CUdevice, from: Pointer, from_device: CUdevice, bytes: usize,
        stream: CUstream,
    ) => {
        let [target, source] = [context::primary(cuda, to_device)?, context::primary(cuda, from_device)?];
        cuda.cuMemcpyPeerAsync(to, target, from, source, bytes, stream)
    };

    cudaMemcpy2D, cudaMemcpy2D_ptds(
        to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize, height: usize,
        kind: Direction,
    ) => rectangle(cuda, End::rows(to, to_pitch), End::rows(from, from_pitch), width, height, kind, None);
    cudaMemcpy2DAsync, cudaMemcpy2DAsync_ptsz(
        to: Pointer, to_pitch: usize, from: Pointer, from_pitch: usize, width: usize, height: usize,
        kind: Direction, stream: CUstream,
    ) => {
        let (to, from) = (End::rows(to, to_pitch), End::rows(from, from_pitch));
        rectangle(cuda, to, from, width, height, kind, Some(stream))
    };
    cudaMemcpy3D, cudaMemcpy3D_ptds(copy: In<Copy3D>) => run(cuda, &copy.get()?.to_driver(cuda)?, None);
    cudaMemcpy3DAsync, cudaMemcpy3DAsync_ptsz(copy: In<Copy3D>, stream: CUstream)
        => run(cuda, &copy.get()?.to_driver(cuda)?, Some(stream));
    cudaMemcpy3DPeer, cudaMemcpy3DPeer_ptds(copy: In<PeerCopy3D>)
        => run(cuda, &copy.get()?.to_driver(cuda)?, None);
    cudaMemcpy3DPeerAsync, cudaMemcpy3DPeerAsync_ptsz(copy: In<PeerCopy3D>, stream: CUstream)
        => run(cuda, &copy.get()?.to_driver(cuda)?, Some(stream));

    cudaMemset, cudaMemset_ptds(start: Pointer, value: i32, bytes: usize)
        => cuda.cuMemsetD8_v2(start, value as u8, bytes);
    cudaMemsetAsync, cudaMemsetAsync_ptsz(start: Pointer, value: i32, bytes: usize, stream: CUstream)
        => cuda.cuMemsetD8Async(start, value as u8, bytes, stream);
    cudaMemset2D, cudaMemset2D_ptds(start: Pointer, pitch: usize, value: i32, width: usize, height: usize)
        => set_rows(cuda, start, pitch, value, width, height, None);
    cudaMemset2DAsync, cudaMemset2DAsync_ptsz(
        start: Pointer, pitch: usize, value: i32, width: usize, height: usize, stream: CUstream,
    ) => set_rows(cuda, start, pitch, value, width, height, Some(stream));
    cudaMemset3D, cudaMemset3D_ptds(memory: PitchedPointer, value: i32, extent: Extent)
        => set_box(cuda, memory, value, extent, None);
    cudaMemset3DAsync, cudaMemset3DAsync_ptsz(
        memory: PitchedPointer, value: i32, extent: Extent, stream: CUstream,
    ) => set_box(cuda, memory, value, extent, Some(stream));
}

#[cfg(all(since_12, not(since_13)))]
exports! { in_context |cuda|
    cudaMemcpyBatchAsync, cudaMemcpyBatchAsync_ptsz(
        to: *mut Pointer, from: *mut Pointer, sizes: *mut usize, count: usize,
        attributes: *mut CUmemcpyAttributes, firsts: *mut usize, attribute_count: usize, failed: *mut usize,
        stream: CUstream,
    ) = cuMemcpyBatchAsync;
    cudaMemcpy3DBatchAsync, cudaMemcpy3DBatchAsync_ptsz(
        count: usize, copies: *mut CUDA_MEMCPY3D_BATCH_OP, failed: *mut usize, flags: u64, stream: CUstream,
    ) = cuMemcpy3DBatchAsync;
}

#[cfg(since_13)]
exports! { in_context |cuda|
    cudaMemcpyBatchAsync, cudaMemcpyBatchAsync_ptsz(
        to: *mut Pointer, from: *mut Pointer, sizes: *mut usize, count: usize,
        attributes: *mut CUmemcpyAttributes, firsts: *mut usize, attribute_count: usize, stream: CUstream,
    ) = cuMemcpyBatchAsync_v2;
    cudaMemcpy3DBatchAsync, cudaMemcpy3DBatchAsync_ptsz(
        count: usize, copies: *mut CUDA_MEMCPY3D_BATCH_OP, flags: u64, stream: CUstream,
    ) = cuMemcpy3DBatchAsync_v2;
}

/// A copy of consecutive bytes.
pub struct Linear {
    pub to: Pointer,
    pub from: Pointer,
    pub bytes: usize,
    pub kind: Direction,
}

impl Linear {
    pub unsafe fn to_symbol(
        cuda: &Driver,
        symbol: *const c_void,
        from: Pointer,
        bytes: usize,
        offset: usize,
        kind: Direction,
    ) -> Result<Self> {
        let to = within_variable(cuda, symbol, offset, bytes)?;
        require(kind.ends()?[0] != CU_MEMORYTYPE_HOST, INVALID_DIRECTION)?;
        Ok(Self { to, from, bytes, kind })
    }

    pub unsafe fn from_symbol(
        cuda: &Driver,
        to: Pointer,
        symbol: *const c_void,
        bytes: usize,
        offset: usize,
        kind: Direction,
    ) -> Result<Self> {
        let from = within_variable(cuda, symbol, offset, bytes)?;
        require(kind.ends()?[1] != CU_MEMORYTYPE_HOST, INVALID_DIRECTION)?;
        Ok(Self { to, from, bytes, kind })
    }

    /// As one row, which is how graphs keep it.
    pub fn to_driver(&self) -> Result<CUDA_MEMCPY3D> {
        let extent = Extent { width: self.bytes, height: 1, depth: 1 };
        describe(End::rows(self.to, 0), End::rows(self.from, 0), extent, self.kind)
    }

    unsafe fn run(self, cuda: &Driver, stream: Option<CUstream>) -> Result {
        let Self { to, from, bytes, kind } = self;
        if bytes == 0 {
            return Ok(());
        }
        match (kind.ends()?, stream) {
            ([CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST], None) => cuda.cuMemcpyHtoD_v2(to, from as _, bytes),
            ([CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE], None) => cuda.cuMemcpyDtoH_v2(to as _, from, bytes),
            ([CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE], None) => cuda.cuMemcpyDtoD_v2(to, from, bytes),
            (_, None) => cuda.cuMemcpy(to, from, bytes),
            ([CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST], Some(stream)) => {
                cuda.cuMemcpyHtoDAsync_v2(to, from as _, bytes, stream)
            }
            ([CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE], Some(stream)) => {
                cuda.cuMemcpyDtoHAsync_v2(to as _, from, bytes, stream)
            }
            ([CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE], Some(stream)) => {
                cuda.cuMemcpyDtoDAsync_v2(to, from, bytes, stream)
            }
            (_, Some(stream)) => cuda.cuMemcpyAsync(to, from, bytes, stream),
        }
        .check()
    }
}

unsafe fn within_variable(
    cuda: &Driver,
    symbol: *const c_void,
    offset: usize,
    bytes: usize,
) -> Result<Pointer> {
    let (start, size) = registry::variable(cuda, symbol)?;
    valid(offset.checked_add(bytes).is_some_and(|end| end <= size))?;
    Ok(start + offset as u64)
}

pub unsafe fn rectangle(
    cuda: &Driver,
    to: End,
    from: End,
    width: usize,
    height: usize,
    kind: Direction,
    stream: Option<CUstream>,
) -> Result {
    for end in [to, from] {
        require(!end.array.is_null() || height == 0 || end.memory.pitch >= width, INVALID_PITCH)?;
    }
    run(cuda, &describe(to, from, Extent { width, height, depth: 1 }, kind)?, stream)
}

unsafe fn run(cuda: &Driver, copy: &CUDA_MEMCPY3D, stream: Option<CUstream>) -> Result {
    match stream {
        _ if [copy.WidthInBytes, copy.Height, copy.Depth].contains(&0) => Ok(()),
        Some(stream) => cuda.cuMemcpy3DAsync_v2(copy, stream).check(),
        None => cuda.cuMemcpy3D_v2(copy).check(),
    }
}

unsafe fn set_rows(
    cuda: &Driver,
    start: Pointer,
    pitch: usize,
    value: i32,
    width: usize,
    height: usize,
    stream: Option<CUstream>,
) -> Result {
    match stream {
        _ if width == 0 || height == 0 => Ok(()),
        Some(stream) => cuda.cuMemsetD2D8Async(start, pitch, value as u8, width, height, stream).check(),
        None => cuda.cuMemsetD2D8_v2(start, pitch, value as u8, width, height).check(),
    }
}

unsafe fn set_box(
    cuda: &Driver,
    memory: PitchedPointer,
    value: i32,
    Extent { width, height, depth }: Extent,
    stream: Option<CUstream>,
) -> Result {
    if [width, height, depth].contains(&0) {
        return Ok(());
    }
    valid(depth == 1 || height <= memory.height)?;
    // Whole slices follow each other as their rows do.
    let (slices, rows) =
        if height == memory.height { (1, height.saturating_mul(depth)) } else { (depth, height) };
    let slice_bytes = memory.pitch.saturating_mul(memory.height) as u64;
    (0..slices as u64).try_for_each(|slice| {
        let start = memory.start.saturating_add(slice.saturating_mul(slice_bytes));
        set_rows(cuda, start, memory.pitch, value, width, rows, stream)
    })
}
