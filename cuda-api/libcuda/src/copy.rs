//! Copies and sets. Every form becomes one strided transfer or fill.

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::{Allocation, Fill, Operation, Pattern, Strided, Transfer};

pub use self::cuMemcpy2D_v2 as cuMemcpy2DUnaligned_v2;
use crate::argument::{Out, list, offer};
use crate::array::Array;
use crate::context::Context;
use crate::failure::{Result, invalid, valid};
use crate::graph::capture;
use crate::memory::copies_asynchronously;
use crate::stream::Stream;

/// Bytes in a row, rows in a slice, and slices.
type Extent = [u64; 3];

/// One end of a copy, as the program describes it.
#[derive(Clone, Copy)]
struct Side {
    kind: CUmemorytype,
    /// Or an array's handle.
    pointer: u64,
    /// In bytes, rows and slices.
    origin: [usize; 3],
    /// Zero for rows that end where the copy's do.
    pitch: usize,
    /// Rows in a slice. Zero for slices that end where the copy's do.
    height: usize,
}

impl Side {
    fn linear(kind: CUmemorytype, pointer: u64) -> Self {
        Self { kind, pointer, origin: [0; 3], pitch: 0, height: 0 }
    }

    fn array(self) -> Result<Arc<Array>> {
        Array::named(CUarray(self.pointer as usize))
    }

    fn strided(self, [width, rows, slices]: Extent) -> Result<Strided> {
        let [x, y, z] = self.origin.map(|coordinate| coordinate as u64);
        match self.kind {
            CU_MEMORYTYPE_HOST | CU_MEMORYTYPE_UNIFIED => valid(self.pointer != 0)?,
            CU_MEMORYTYPE_DEVICE => valid(Allocation::find(self.pointer).is_some())?,
            CU_MEMORYTYPE_ARRAY => {
                return Ok(self.array()?.inner.region([x, y, z], [width, rows, slices])?);
            }
            _ => return invalid(),
        }
        // The distance to the next row or slice, which must clear this one if there is a next.
        let stride = |given: usize, start: u64, length: u64, count: u64| match given as u64 {
            0 => start.checked_add(length),
            given => (count == 1 || start.checked_add(length)? <= given).then_some(given),
        };
        let strided = || {
            let pitch = stride(self.pitch, x, width, rows.max(slices))?;
            let slice_pitch = stride(self.height, y, rows, slices)?.checked_mul(pitch)?;
            let offset = z.checked_mul(slice_pitch)?.checked_add(y.checked_mul(pitch)?)?.checked_add(x)?;
            Some(Strided { pointer: self.pointer.checked_add(offset)?, pitch, slice_pitch })
        };
        Ok(strided().ok_or(CUDA_ERROR_INVALID_VALUE)?)
    }
}

fn transfer(to: Side, from: Side, extent: Extent) -> Result<Transfer> {
    if extent.contains(&0) {
        return Ok(Transfer::default());
    }
    Ok(Transfer { from: from.strided(extent)?, to: to.strided(extent)?, extent })
}

fn host(pointer: u64) -> Side {
    Side::linear(CU_MEMORYTYPE_HOST, pointer)
}

fn device(pointer: CUdeviceptr) -> Side {
    Side::linear(CU_MEMORYTYPE_DEVICE, pointer)
}

fn linear(to: Side, from: Side, bytes: u64) -> Result<Transfer> {
    transfer(to, from, [bytes, 1, 1])
}

/// The 2D, 3D and peer descriptions give each end a pointer of each kind, and say which counts.
fn described(kind: CUmemorytype, on_host: *const c_void, on_device: CUdeviceptr, array: CUarray) -> Side {
    match kind {
        CU_MEMORYTYPE_HOST => host(on_host as u64),
        CU_MEMORYTYPE_ARRAY => Side::linear(kind, array.0 as u64),
        _ => Side::linear(kind, on_device),
    }
}

fn transfer_2d(copy: &CUDA_MEMCPY2D) -> Result<Transfer> {
    let from = described(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray);
    let to = described(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray);
    transfer(
        Side { origin: [copy.dstXInBytes, copy.dstY, 0], pitch: copy.dstPitch, ..to },
        Side { origin: [copy.srcXInBytes, copy.srcY, 0], pitch: copy.srcPitch, ..from },
        [copy.WidthInBytes as u64, copy.Height as u64, 1],
    )
}

pub fn transfer_3d(copy: &CUDA_MEMCPY3D) -> Result<Transfer> {
    let has_level = |kind, level| kind != CU_MEMORYTYPE_ARRAY || level == 0;
    valid(has_level(copy.srcMemoryType, copy.srcLOD) && has_level(copy.dstMemoryType, copy.dstLOD))?;
    let from = described(copy.srcMemoryType, copy.srcHost, copy.srcDevice, copy.srcArray);
    let to = described(copy.dstMemoryType, copy.dstHost, copy.dstDevice, copy.dstArray);
    transfer(
        Side {
            origin: [copy.dstXInBytes, copy.dstY, copy.dstZ],
            pitch: copy.dstPitch,
            height: copy.dstHeight,
            ..to
        },
        Side {
            origin: [copy.srcXInBytes, copy.srcY, copy.srcZ],
            pitch: copy.srcPitch,
            height: copy.srcHeight,
            ..from
        },
        [copy.WidthInBytes, copy.Height, copy.Depth].map(|length| length as u64),
    )
}

fn transfer_peer(copy: &CUDA_MEMCPY3D_PEER) -> Result<Transfer> {
    // SAFETY: the two differ only in that this one has contexts where that one has reserved pointers.
    transfer_3d(&unsafe { std::mem::transmute::<CUDA_MEMCPY3D_PEER, CUDA_MEMCPY3D>(*copy) })
}

/// A copy that takes no stream. It waits, unless both ends are on a device.
fn copy_now(transfer: Result<Transfer>) -> Result {
    let (stream, transfer) = (Stream::implicit()?, transfer?);
    stream.copy(&transfer)?;
    finish(&stream, &[transfer.from.pointer, transfer.to.pointer])
}

fn finish(stream: &Stream, pointers: &[u64]) -> Result {
    let asked = stream.context.flags() & CU_CTX_SYNC_MEMOPS != 0;
    if asked || !pointers.iter().all(|&pointer| copies_asynchronously(pointer)) {
        capture::forbid_on(stream)?;
        stream.inner.synchronize()?;
    }
    Ok(())
}

pub fn cuMemcpy(to: CUdeviceptr, from: CUdeviceptr, bytes: u64) -> Result {
    copy_now(linear(host(to), host(from), bytes))
}

pub fn cuMemcpyAsync(to: CUdeviceptr, from: CUdeviceptr, bytes: u64, stream: Arc<Stream>) -> Result {
    stream.copy(&linear(host(to), host(from), bytes)?)
}

pub fn cuMemcpyHtoD_v2(to: CUdeviceptr, from: u64, bytes: u64) -> Result {
    copy_now(linear(device(to), host(from), bytes))
}

pub fn cuMemcpyHtoDAsync_v2(to: CUdeviceptr, from: u64, bytes: u64, stream: Arc<Stream>) -> Result {
    stream.copy(&linear(device(to), host(from), bytes)?)
}

pub fn cuMemcpyDtoH_v2(to: u64, from: CUdeviceptr, bytes: u64) -> Result {
    copy_now(linear(host(to), device(from), bytes))
}

pub fn cuMemcpyDtoHAsync_v2(to: u64, from: CUdeviceptr, bytes: u64, stream: Arc<Stream>) -> Result {
    stream.copy(&linear(host(to), device(from), bytes)?)
}

pub fn cuMemcpyDtoD_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: u64) -> Result {
    copy_now(linear(device(to), device(from), bytes))
}

pub fn cuMemcpyDtoDAsync_v2(to: CUdeviceptr, from: CUdeviceptr, bytes: u64, stream: Arc<Stream>) -> Result {
    stream.copy(&linear(device(to), device(from), bytes)?)
}

pub fn cuMemcpyPeer(
    to: CUdeviceptr,
    _: Arc<Context>,
    from: CUdeviceptr,
    _: Arc<Context>,
    bytes: u64,
) -> Result {
    cuMemcpyDtoD_v2(to, from, bytes)
}

pub fn cuMemcpyPeerAsync(
    to: CUdeviceptr,
    _: Arc<Context>,
    from: CUdeviceptr,
    _: Arc<Context>,
    bytes: u64,
    stream: Arc<Stream>,
) -> Result {
    cuMemcpyDtoDAsync_v2(to, from, bytes, stream)
}

pub fn cuMemcpy2D_v2(copy: &CUDA_MEMCPY2D) -> Result {
    copy_now(transfer_2d(copy))
}

pub fn cuMemcpy2DAsync_v2(copy: &CUDA_MEMCPY2D, stream: Arc<Stream>) -> Result {
    stream.copy(&transfer_2d(copy)?)
}

pub fn cuMemcpy3D_v2(copy: &CUDA_MEMCPY3D) -> Result {
    copy_now(transfer_3d(copy))
}

pub fn cuMemcpy3DAsync_v2(copy: &CUDA_MEMCPY3D, stream: Arc<Stream>) -> Result {
    stream.copy(&transfer_3d(copy)?)
}

pub fn cuMemcpy3DPeer(copy: &CUDA_MEMCPY3D_PEER) -> Result {
    copy_now(transfer_peer(copy))
}

pub fn cuMemcpy3DPeerAsync(copy: &CUDA_MEMCPY3D_PEER, stream: Arc<Stream>) -> Result {
    stream.copy(&transfer_peer(copy)?)
}

/// Enqueues a batch if all of it is well described, and tells which copy was at fault if not.
fn copy_batch(batch: Vec<Result<Transfer>>, failed: Option<Out<usize>>, stream: &Stream) -> Result {
    offer(failed, batch.iter().position(Result::is_err).unwrap_or(usize::MAX))?;
    valid(!batch.is_empty() && !stream.is_legacy())?;
    batch.into_iter().collect::<Result<Vec<_>>>()?.iter().try_for_each(|transfer| stream.copy(transfer))
}

/// Pageable memory is read during the call and the rest in stream order, which suits every order but one.
fn check_order(order: CUmemcpySrcAccessOrder) -> Result {
    valid(order.name().is_some() && order != CU_MEMCPY_SRC_ACCESS_ORDER_INVALID)
}

/// That one order needs the copy to be over before the program may touch its source.
fn settle(mut orders: impl Iterator<Item = CUmemcpySrcAccessOrder>, stream: &Stream) -> Result {
    if orders.any(|order| order == CU_MEMCPY_SRC_ACCESS_ORDER_DURING_API_CALL) {
        capture::forbid_on(stream)?;
        stream.inner.synchronize()?;
    }
    Ok(())
}

/// Checks the indices at which each run of a batch's `count` elements starts.
pub fn check_runs(starts: &[usize], count: usize) -> Result {
    valid(starts.first() == Some(&0) && starts.is_sorted_by(|a, b| a < b) && starts.last() < Some(&count))
}

pub unsafe fn cuMemcpyBatchAsync(
    targets: *mut CUdeviceptr,
    sources: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    attributes: *mut CUmemcpyAttributes,
    starts: *mut usize,
    runs: usize,
    failed: Option<Out<usize>>,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: the program gives its arrays' lengths.
    let (targets, sources, sizes, attributes, starts) = unsafe {
        (
            list(targets, count)?,
            list(sources, count)?,
            list(sizes, count)?,
            list(attributes, runs)?,
            list(starts, runs)?,
        )
    };
    check_runs(starts, count)?;
    let orders = attributes.iter().map(|attribute| attribute.srcAccessOrder);
    orders.clone().try_for_each(check_order)?;
    let one = |index: usize| linear(host(targets[index]), host(sources[index]), sizes[index] as u64);
    copy_batch((0..count).map(one).collect(), failed, &stream)?;
    settle(orders, &stream)
}

pub unsafe fn cuMemcpyBatchAsync_v2(
    targets: *mut CUdeviceptr,
    sources: *mut CUdeviceptr,
    sizes: *mut usize,
    count: usize,
    attributes: *mut CUmemcpyAttributes,
    starts: *mut usize,
    runs: usize,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { cuMemcpyBatchAsync(targets, sources, sizes, count, attributes, starts, runs, None, stream) }
}

fn operand(operand: &CUmemcpy3DOperand) -> Result<Side> {
    match operand.r#type {
        CU_MEMCPY_OPERAND_TYPE_POINTER => {
            // SAFETY: the type names the union's live field.
            let rows = unsafe { operand.op.ptr };
            Ok(Side { pitch: rows.rowLength, height: rows.layerHeight, ..host(rows.ptr) })
        }
        CU_MEMCPY_OPERAND_TYPE_ARRAY => {
            // SAFETY: the type names the union's live field.
            let CUmemcpy3DOperand_array { array, offset: CUoffset3D { x, y, z } } =
                unsafe { operand.op.array };
            Ok(Side { origin: [x, y, z], ..Side::linear(CU_MEMORYTYPE_ARRAY, array.0 as u64) })
        }
        _ => invalid(),
    }
}

/// A batch counts along rows in elements, which are bytes unless an array takes part.
fn transfer_elements(
    to: Side,
    from: Side,
    CUextent3D { width, height, depth }: CUextent3D,
) -> Result<Transfer> {
    let arrays = [to, from].into_iter().filter(|side| side.kind == CU_MEMORYTYPE_ARRAY);
    let sizes = arrays.map(|side| Ok(side.array()?.element_bytes())).collect::<Result<Vec<_>>>()?;
    valid(sizes.first() == sizes.last())?;
    let bytes = |elements: usize| elements.saturating_mul(sizes.first().copied().unwrap_or(1));
    let [to, from] = [to, from].map(|side @ Side { origin: [x, y, z], pitch, .. }| Side {
        origin: [bytes(x), y, z],
        pitch: bytes(pitch),
        ..side
    });
    transfer(to, from, [bytes(width), height, depth].map(|length| length as u64))
}

pub unsafe fn cuMemcpy3DBatchAsync(
    count: usize,
    copies: *mut CUDA_MEMCPY3D_BATCH_OP,
    failed: Option<Out<usize>>,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    valid(flags == 0)?;
    // SAFETY: the program gives its array's length.
    let copies = unsafe { list(copies, count) }?;
    let one = |copy: &CUDA_MEMCPY3D_BATCH_OP| {
        check_order(copy.srcAccessOrder)?;
        transfer_elements(operand(&copy.dst)?, operand(&copy.src)?, copy.extent)
    };
    copy_batch(copies.iter().map(one).collect(), failed, &stream)?;
    settle(copies.iter().map(|copy| copy.srcAccessOrder), &stream)
}

pub unsafe fn cuMemcpy3DBatchAsync_v2(
    count: usize,
    copies: *mut CUDA_MEMCPY3D_BATCH_OP,
    flags: u64,
    stream: Arc<Stream>,
) -> Result {
    // SAFETY: the contract is the same.
    unsafe { cuMemcpy3DBatchAsync(count, copies, None, flags, stream) }
}

/// `width` is in elements of the pattern.
pub fn fill(pointer: CUdeviceptr, pitch: u64, pattern: Pattern, width: u64, rows: u64) -> Result<Operation> {
    let element = match pattern {
        Pattern::U8(_) => 1,
        Pattern::U16(_) => 2,
        Pattern::U32(_) => 4,
    };
    let bytes = width.checked_mul(element).ok_or(CUDA_ERROR_INVALID_VALUE)?;
    valid(rows <= 1 || pitch >= bytes)?;
    Ok(Operation::Fill(Fill {
        to: Strided { pointer, pitch, slice_pitch: 0 },
        pattern,
        extent: [bytes, rows, 1],
    }))
}

/// The four ways to set memory to values of one width.
macro_rules! sets {
    ($value:ty, $pattern:path: $linear:ident, $linear_async:ident, $rows:ident, $rows_async:ident) => {
        pub fn $linear(to: CUdeviceptr, value: $value, count: u64) -> Result {
            $rows(to, 0, value, count, 1)
        }

        pub fn $linear_async(to: CUdeviceptr, value: $value, count: u64, stream: Arc<Stream>) -> Result {
            $rows_async(to, 0, value, count, 1, stream)
        }

        pub fn $rows(to: CUdeviceptr, pitch: u64, value: $value, width: u64, rows: u64) -> Result {
            let stream = Stream::implicit()?;
            stream.enqueue(&fill(to, pitch, $pattern(value), width, rows)?)?;
            finish(&stream, &[to])
        }

        pub fn $rows_async(
            to: CUdeviceptr,
            pitch: u64,
            value: $value,
            width: u64,
            rows: u64,
            stream: Arc<Stream>,
        ) -> Result {
            stream.enqueue(&fill(to, pitch, $pattern(value), width, rows)?)
        }
    };
}

sets!(u8, Pattern::U8: cuMemsetD8_v2, cuMemsetD8Async, cuMemsetD2D8_v2, cuMemsetD2D8Async);
sets!(u16, Pattern::U16: cuMemsetD16_v2, cuMemsetD16Async, cuMemsetD2D16_v2, cuMemsetD2D16Async);
sets!(u32, Pattern::U32: cuMemsetD32_v2, cuMemsetD32Async, cuMemsetD2D32_v2, cuMemsetD2D32Async);
