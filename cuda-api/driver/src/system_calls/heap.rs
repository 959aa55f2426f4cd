//! The memory that kernels allocate from. They keep its books themselves: see [`abi::Heap`].

use ptx_to_spirv::abi::{self, HEAP_GRANULE_BYTES};
use vk_backend::{Frontier, Patience};

use crate::Result;
use crate::check::Permitted;
use crate::gpu::{self, Gpu, Storage};

const MAX_GRANULES: u64 = 1 << 30;

pub(super) struct Heap {
    books: Storage,
    _granules: Permitted,
}

impl Heap {
    pub fn new(gpu: &Gpu, bytes: u64) -> Result<Self> {
        let count = bytes.div_ceil(HEAP_GRANULE_BYTES).clamp(1, MAX_GRANULES);
        let (header_bytes, bitmap_bytes) = (size_of::<abi::Heap>() as u64, count.div_ceil(32) * 4);
        let granules = gpu.permitted_storage(count * HEAP_GRANULE_BYTES, "heap")?;
        let books = gpu.device_storage(header_bytes + bitmap_bytes)?;
        let header =
            abi::Heap { start: gpu::pointer(&granules.storage), granules: count as u32, counts: [0; 3] };

        let mut frontier = Frontier::default();
        gpu.scheduler.record(gpu.quiet_lane(), &mut frontier, |recorder| {
            recorder.hold(&books);
            recorder.write(books.block(), books.offset(), bytemuck::bytes_of(&header));
            recorder.fill(books.block(), books.offset() + header_bytes, bitmap_bytes, 0);
        })?;
        gpu.scheduler.wait(&frontier, Patience::Spin)?;
        Ok(Self { books, _granules: granules })
    }

    pub fn device_address(&self) -> u64 {
        gpu::device_address(&self.books)
    }
}
