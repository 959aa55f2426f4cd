//! Pointers to an engine's buffers, and to memory that another device exports.

use std::sync::Arc;

use ash::vk;
use vk_backend::{Buffer, ExternalHandle};

use crate::context::Context;
use crate::memory::Allocation;
use crate::{Error, Result};

/// Memory of another device. Its mappings keep it alive.
pub struct ExternalMemory {
    pub(super) memory: vk_backend::ExternalMemory,
    pub(super) context: Context,
}

impl ExternalMemory {
    /// # Safety
    /// As for [`vk_backend::ExternalMemory::import`].
    pub unsafe fn import(
        context: &Context,
        handle: ExternalHandle,
        kind: vk::ExternalMemoryHandleTypeFlags,
        size: u64,
        dedicated: bool,
    ) -> Result<Self> {
        context.check()?;
        // SAFETY: the caller's promise.
        let memory = unsafe {
            vk_backend::ExternalMemory::import(&context.gpu().vulkan, handle, kind, size, dedicated)
        }?;
        Ok(Self { memory, context: context.clone() })
    }

    /// Device memory that is a range of this, and is freed as any other.
    pub fn map(&self, offset: u64, size: u64) -> Result<Arc<Allocation>> {
        self.context.check()?;
        let end = end_of(offset, size)?;
        if end > self.memory.size() {
            return Err(Error::invalid(format!("{size} bytes at {offset} are past the end of the memory")));
        }
        Allocation::foreign(self.context.core(), self.memory.buffer(end)?, offset..end, false)
    }
}

impl Context {
    /// Device memory that is a range of an engine's buffer. Freeing it leaves the buffer alone.
    ///
    /// # Safety
    /// As for [`Buffer::adopt`].
    pub unsafe fn wrap_buffer(&self, buffer: vk::Buffer, offset: u64, size: u64) -> Result<Arc<Allocation>> {
        self.check_adopted()?;
        let end = end_of(offset, size)?;
        // SAFETY: the caller's promise.
        Allocation::foreign(
            self.core(),
            unsafe { Buffer::adopt(&self.gpu().vulkan, buffer, end) },
            offset..end,
            false,
        )
    }
}

fn end_of(offset: u64, size: u64) -> Result<u64> {
    let end = offset.checked_add(size).filter(|&end| size > 0 && end < vkcuda_memory::host::ADDRESS_LIMIT);
    end.ok_or_else(|| Error::invalid(format!("{size} bytes at {offset} are no range of a buffer")))
}
