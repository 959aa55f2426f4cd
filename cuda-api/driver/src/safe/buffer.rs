//! Typed device memory.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use ash::vk;
use bytemuck::{Pod, Zeroable};

use super::Stream;
use crate::context::Context;
use crate::memory::{Allocation, MemoryKind};
use crate::stream::Operation;
use crate::transfer::{Fill, Pattern, Transfer};
use crate::{Error, ErrorKind, Result};

/// An array in device memory.
///
/// Dropping it doesn't wait: the memory is freed once the work that its context has by then is done.
/// Using it from two streams with no event between them gives unspecified contents.
pub struct Buffer<T> {
    context: Context,
    allocation: Arc<Allocation>,
    len: usize,
    element: PhantomData<T>,
}

impl<T: Pod> Buffer<T> {
    /// `len` elements, which are zero for the stream's later work.
    pub fn zeroed(stream: &Stream, len: usize) -> Result<Self> {
        let buffer = Self::allocate(stream, len)?;
        let fill = Fill::linear(buffer.allocation.pointer(), buffer.allocation.size(), Pattern::U8(0));
        // SAFETY: the memory is retired, not freed, so it outlives the fill.
        unsafe { stream.0.enqueue(&Operation::Fill(fill)) }?;
        Ok(buffer)
    }

    /// A copy of `contents`, for the stream's later work.
    pub fn from_slice(stream: &Stream, contents: &[T]) -> Result<Self> {
        let buffer = Self::allocate(stream, contents.len())?;
        buffer.write(stream, 0, contents)?;
        Ok(buffer)
    }

    /// `len` elements at `offset` bytes into an engine's buffer, in place. Dropping this leaves that alone.
    ///
    /// # Safety
    /// The buffer is of the context's [adopted](crate::vulkan) device, is bound, holds the range, has
    /// `SHADER_DEVICE_ADDRESS` usage, and outlives the work that uses it. To be read, written or copied by the methods
    /// here, it has `TRANSFER_SRC` and `TRANSFER_DST` too.
    pub unsafe fn adopt(context: &super::Context, raw: vk::Buffer, offset: u64, len: usize) -> Result<Self> {
        let size = (len as u64).saturating_mul(size_of::<T>() as u64);
        // SAFETY: the caller's promise.
        let allocation = unsafe { context.0.wrap_buffer(raw, offset, size) }?;
        Ok(Self { context: context.0.clone(), allocation, len, element: PhantomData })
    }

    fn allocate(stream: &Stream, len: usize) -> Result<Self> {
        let context = stream.0.context().clone();
        let size = (len as u64).saturating_mul(size_of::<T>() as u64);
        let allocation = context.allocate(size.max(1), MemoryKind::Device, 0)?;
        Ok(Self { context, allocation, len, element: PhantomData })
    }

    /// Sets the elements from `start` on, in the stream's order. `contents` has been read on return.
    pub fn write(&self, stream: &Stream, start: usize, contents: &[T]) -> Result<()> {
        let to = self.place(stream, start, contents.len())?;
        // SAFETY: `copy` is done with pageable memory when it returns, and ours outlives the work.
        unsafe {
            stream.0.copy(&Transfer::linear(contents.as_ptr() as u64, to, size_of_val(contents) as u64))
        }?;
        settle_if_pinned(stream, contents)
    }

    /// Waits for the stream's work so far, and fills `out` with the elements from `start` on.
    pub fn read(&self, stream: &Stream, start: usize, out: &mut [T]) -> Result<()> {
        let from = self.place(stream, start, out.len())?;
        // SAFETY: `out` is ours until the wait is over, and any bytes are a valid `T`.
        unsafe { stream.0.copy(&Transfer::linear(from, out.as_mut_ptr() as u64, size_of_val(out) as u64)) }?;
        stream.synchronize()
    }

    /// Waits for the stream's work so far, and gives all the elements.
    pub fn to_vec(&self, stream: &Stream) -> Result<Vec<T>> {
        let mut out = vec![T::zeroed(); self.len];
        self.read(stream, 0, &mut out).map(|()| out)
    }

    /// Copies all of `source`, which is of the same context, to the elements from `start` on.
    pub fn copy_from(&self, stream: &Stream, start: usize, source: &Self) -> Result<()> {
        let (from, to) = (source.place(stream, 0, source.len)?, self.place(stream, start, source.len)?);
        // SAFETY: both ranges are inside buffers that outlive the work, and are the same or disjoint.
        unsafe { stream.0.copy(&Transfer::linear(from, to, (source.len * size_of::<T>()) as u64)) }
    }

    /// The pointer to `count` elements from `start`, if they exist and the stream may use them.
    fn place(&self, stream: &Stream, start: usize, count: usize) -> Result<u64> {
        if *stream.0.context() != self.context {
            return Err(Error::new(
                ErrorKind::InvalidHandle,
                "the buffer and the stream are of different contexts",
            ));
        }
        if start > self.len || count > self.len - start {
            return Err(Error::invalid(format!(
                "{count} elements from {start} don't fit in a buffer of {}",
                self.len
            )));
        }
        Ok(self.pointer().offset(start).address)
    }
}

/// The device reads a slice of the driver's own pinned memory later, so it has to be waited for.
fn settle_if_pinned<T>(stream: &Stream, slice: &[T]) -> Result<()> {
    Allocation::find(slice.as_ptr() as u64).map_or(Ok(()), |_| stream.synchronize())
}

impl<T> Buffer<T> {
    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether it has no element.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// What a kernel knows its first element by.
    pub fn pointer(&self) -> DevicePointer<T> {
        DevicePointer { address: self.allocation.pointer(), element: PhantomData }
    }
}

impl<T> Drop for Buffer<T> {
    fn drop(&mut self) {
        self.context.retire(self.allocation.clone());
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Buffer").field("pointer", &self.pointer()).field("len", &self.len).finish()
    }
}

/// A `T*` for kernels: an argument, or a field of one. It doesn't keep its buffer alive.
#[repr(transparent)]
pub struct DevicePointer<T> {
    address: u64,
    element: PhantomData<fn() -> T>,
}

impl<T> DevicePointer<T> {
    /// The pointer `count` elements further on.
    pub fn offset(self, count: usize) -> Self {
        Self { address: self.address.wrapping_add(count.wrapping_mul(size_of::<T>()) as u64), ..self }
    }

    /// The number that a kernel sees.
    pub fn address(self) -> u64 {
        self.address
    }
}

impl<T> Clone for DevicePointer<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for DevicePointer<T> {}

// SAFETY: it is a `u64`, and zero is the null pointer.
unsafe impl<T> Zeroable for DevicePointer<T> {}
// SAFETY: it is a `u64`, and the host never follows it.
unsafe impl<T: 'static> Pod for DevicePointer<T> {}

impl<T> fmt::Debug for DevicePointer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#x}", self.address)
    }
}
