//! Stream-ordered allocation: memory that a stream frees is that stream's to use again at once.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use vkcuda_memory::{Heap, HeapPolicy};

use super::{Allocation, Backing, MemoryKind};
use crate::context::Context;
use crate::device::Device;
use crate::gpu::{self, Gpu, Storage};
use crate::stream::Stream;
use crate::{Error, ErrorKind, Result};

const POLICY: HeapPolicy = HeapPolicy {
    alignment: gpu::ALIGNMENT,
    smallest_block: 2 << 20,
    largest_shared_block: 32 << 20,
    // The release threshold decides instead.
    cache_bytes: u64::MAX,
};

static POOLS: Mutex<Vec<Weak<Shared>>> = Mutex::new(Vec::new());

/// A handle to a pool of device memory. Its allocations belong to no context, and keep it alive.
#[derive(Clone)]
pub struct Pool(Arc<Shared>);

struct Shared {
    device: &'static Device,
    /// The most that it may reserve.
    limit: u64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Replaced along with a lost device.
    heap: Option<(Arc<Gpu>, Heap<Storage>)>,
    release_threshold: u64,
    usage: PoolUsage,
}

/// What a pool holds, in bytes, and the most that it has held since each mark was reset.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PoolUsage {
    /// In allocations that have not been freed.
    pub used: u64,
    pub most_used: u64,
    /// Taken from the device.
    pub reserved: u64,
    pub most_reserved: u64,
}

impl Pool {
    pub fn new(device: &'static Device) -> Self {
        Self::with_limit(device, u64::MAX)
    }

    /// A pool that reserves no more than `limit` bytes, rounded up to its smallest block.
    pub fn with_limit(device: &'static Device, limit: u64) -> Self {
        let limit = limit.checked_next_multiple_of(POLICY.smallest_block).unwrap_or(u64::MAX);
        let shared = Arc::new(Shared { device, limit, state: Mutex::default() });
        let mut all = POOLS.lock();
        all.retain(|pool| pool.strong_count() > 0);
        all.push(Arc::downgrade(&shared));
        Self(shared)
    }

    /// Makes every pool give up what it has of a lost device.
    pub(super) fn leave_all(lost: &Arc<Gpu>) {
        let all: Vec<_> = POOLS.lock().iter().filter_map(Weak::upgrade).collect();
        for pool in all {
            pool.state.lock().heap.take_if(|(gpu, _)| Arc::ptr_eq(gpu, lost));
        }
    }

    pub fn device(&self) -> &'static Device {
        self.0.device
    }

    /// How much the pool may keep when a wait finds its memory unused. It starts as zero.
    pub fn release_threshold(&self) -> u64 {
        self.0.state.lock().release_threshold
    }

    pub fn set_release_threshold(&self, bytes: u64) {
        self.0.state.lock().release_threshold = bytes;
    }

    pub fn usage(&self) -> PoolUsage {
        let state = self.0.state.lock();
        PoolUsage {
            reserved: state.heap.as_ref().map_or(0, |(_, heap)| heap.usage().reserved),
            ..state.usage
        }
    }

    pub fn reset_most_used(&self) {
        let usage = &mut self.0.state.lock().usage;
        usage.most_used = usage.used;
    }

    pub fn reset_most_reserved(&self) {
        let reserved = self.usage().reserved;
        self.0.state.lock().usage.most_reserved = reserved;
    }

    /// Gives unused memory back to the device, until no more than `keep` bytes are reserved.
    pub fn trim(&self, keep: u64) {
        let heap = self.0.state.lock().heap.clone();
        if let Some((gpu, heap)) = heap {
            gpu.retired.collect();
            heap.trim(keep);
        }
    }

    pub(super) fn shrink_to_threshold(&self) {
        let state = self.0.state.lock();
        state.heap.iter().for_each(|(_, heap)| heap.trim(state.release_threshold));
    }

    pub(super) fn note_freed(&self, size: u64) {
        self.0.state.lock().usage.used -= size;
    }

    fn note_allocated(&self, size: u64, reserved: u64) {
        let usage = &mut self.0.state.lock().usage;
        usage.used += size;
        usage.most_used = usage.most_used.max(usage.used);
        usage.most_reserved = usage.most_reserved.max(reserved);
    }

    fn heap(&self) -> Result<(Arc<Gpu>, Heap<Storage>)> {
        // First, since replacing a lost device takes each pool's lock.
        let gpu = self.0.device.open()?;
        let mut state = self.0.state.lock();
        match &state.heap {
            Some(current) if Arc::ptr_eq(&current.0, &gpu) => Ok(current.clone()),
            _ => Ok(state.heap.insert((gpu, Heap::new(POLICY))).clone()),
        }
    }
}

impl PartialEq for Pool {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Pool {}

impl Stream {
    /// Device memory that work after this point of the stream can use.
    pub fn allocate(&self, pool: &Pool, size: u64) -> Result<Arc<Allocation>> {
        self.context().check()?;
        if size == 0 {
            return Err(Error::invalid("an allocation can't be empty"));
        }
        // Pools are on devices of our own, whose memory an engine's can't use.
        if self.context().device().is_adopted() {
            return self.context().allocate(size, MemoryKind::Device, 0);
        }
        let (gpu, heap) = pool.heap()?;
        let lease = |old: &Allocation| {
            let Backing::Pooled(owner, piece) = &old.backing else { return None };
            // Kernels under way need the old permit, so the new allocation shares it.
            let room = if old.permit.is_some() { old.size() } else { piece.size() };
            (owner == pool && room >= size && room / 2 <= size.max(gpu::ALIGNMENT))
                .then(|| (piece.clone(), old.permit.clone()))
        };
        let reused = gpu.retired.reuse(self.id(), |old| lease(old).is_some()).and_then(|old| lease(&old));
        let (piece, permit) = match reused {
            Some(lease) => lease,
            None => {
                gpu.retired.collect();
                let new_block = |size: u64| match size.saturating_add(heap.usage().reserved) <= pool.0.limit {
                    true => gpu.device_storage(size),
                    false => Err(Error::new(ErrorKind::OutOfMemory, "the pool has reached its size limit")),
                };
                (Arc::new(gpu.with_red_zone(size, |size| heap.allocate(size, new_block))?), None)
            }
        };
        let (pointer, block) = (gpu::pointer(piece.block()) + piece.offset(), piece.block().block().clone());
        let backing = Backing::Pooled(pool.clone(), piece);
        let mut allocation =
            Allocation::new(&gpu, MemoryKind::Device, block, pointer..pointer + size, backing);
        allocation.permit = permit;
        let allocation = allocation.publish()?;
        pool.note_allocated(size, heap.usage().reserved);
        Ok(allocation)
    }

    /// Frees the device memory that starts at `pointer`, once the stream's work so far is done with it.
    pub fn free(&self, pointer: u64) -> Result<()> {
        self.context().check()?;
        let allocation = Allocation::starting_at(pointer, &[MemoryKind::Device])?;
        let gpu = allocation.gpu.clone();
        gpu.retired.add(allocation, self.ends()?, Some(self.id()));
        Ok(())
    }
}

impl Context {
    /// Frees an allocation once the work that this context has now is done, without waiting for that.
    pub fn retire(&self, allocation: Arc<Allocation>) {
        let retired = &self.gpu().retired;
        retired.add(allocation, self.streams().ends(), None);
        retired.collect();
    }
}
