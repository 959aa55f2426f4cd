//! Allocations in buffers that someone else placed.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use vk_backend::Buffer;

use super::{ALLOCATIONS, Allocation, Backing, MemoryKind};
use crate::Result;
use crate::context::Core;

impl Allocation {
    /// Device memory that is `range` of the buffer. Where another allocation is over the same bytes, this one
    /// gets other pointers, through the address table.
    pub(crate) fn foreign(
        core: &Core,
        buffer: Buffer,
        range: Range<u64>,
        internal: bool,
    ) -> Result<Arc<Self>> {
        // Or two threads could both find the same pointers free.
        static CHOOSING: Mutex<()> = Mutex::new(());
        let _alone = CHOOSING.lock();
        let from = |start: u64| start + range.start..start + range.end;
        let is_taken = |start| ALLOCATIONS.read().overlapping(from(start)).next().is_some();
        let block = Arc::new(core.gpu.addresses.foreign_block(buffer, is_taken)?);
        let pointers = from(block.pointer());
        let mut allocation = Self::new(&core.gpu, MemoryKind::Device, block, pointers, Backing::Block);
        (allocation.context, allocation.internal) = (core.id, internal);
        allocation.publish()
    }
}
