//! An open device, and what all of its contexts share.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use ptx_to_spirv::Addressing;
use vk_backend::{AddressSpace, Block, DeviceKind, Frontier, LaneId, Patience, Scheduler, Timestamps};
use vkcuda_memory::{Heap, HeapPolicy, Piece};

use crate::check::Permits;
use crate::context::MemoryInfo;
use crate::device::Device;
use crate::interop::Mirrors;
use crate::kernel::{Cooperation, Workspace};
use crate::memory::Retired;
use crate::services::{Displaced, Locks};
use crate::{Error, ErrorKind, Result};

/// What CUDA's allocations are aligned to in practice; it promises half of it.
pub(crate) const ALIGNMENT: u64 = 512;

/// Sub-allocated memory. Batches hold it while they run.
pub(crate) type Storage = Arc<Piece<Block>>;

pub(crate) struct Gpu {
    /// First, so that it drains before the memory goes.
    pub scheduler: Scheduler,
    pub device: &'static Device,
    pub vulkan: Arc<vk_backend::Device>,
    pub addresses: AddressSpace,
    pub timestamps: Arc<Timestamps>,
    pub displaced: Displaced,
    pub locks: Locks,
    pub retired: Retired,
    pub cooperation: Cooperation,
    /// How many allocations the host may read in place.
    pub exposed_allocations: AtomicUsize,
    /// In checked mode only.
    pub permits: Option<Arc<Permits>>,
    pub mirrors: Mirrors,
    /// For launches in an engine's own command buffers.
    pub engine_workspace: Workspace,
    device_heap: Heap<Block>,
    host_heap: Heap<Block>,
    workspaces: Vec<Arc<Workspace>>,
    packed_textures: AtomicBool,
    streams_made: AtomicUsize,
    ordinary_lanes: AtomicUsize,
}

impl Gpu {
    pub fn new(device: &'static Device, vulkan: Arc<vk_backend::Device>) -> Result<Self> {
        let memory_bytes = device.capabilities().memory_bytes;
        let policy = HeapPolicy {
            alignment: ALIGNMENT,
            smallest_block: 2 << 20,
            largest_shared_block: 256 << 20,
            cache_bytes: (memory_bytes / 16).min(2 << 30),
        };
        let scheduler = Scheduler::new(&vulkan)?;
        Ok(Self {
            device,
            addresses: AddressSpace::new(&vulkan)?,
            timestamps: Timestamps::new(&vulkan),
            displaced: Displaced::default(),
            locks: Locks::default(),
            retired: Retired::default(),
            cooperation: Cooperation::default(),
            exposed_allocations: AtomicUsize::new(0),
            permits: device.is_checked().then(Arc::default),
            mirrors: Mirrors::default(),
            engine_workspace: Workspace::new(scheduler.compute_lanes().next().expect("a device has a lane")),
            device_heap: Heap::new(policy),
            host_heap: Heap::new(HeapPolicy {
                largest_shared_block: 32 << 20,
                cache_bytes: 128 << 20,
                ..policy
            }),
            workspaces: scheduler.compute_lanes().map(|lane| Arc::new(Workspace::new(lane))).collect(),
            packed_textures: AtomicBool::new(false),
            streams_made: AtomicUsize::new(0),
            ordinary_lanes: AtomicUsize::new(scheduler.compute_lanes().len()),
            scheduler,
            vulkan,
        })
    }

    pub fn device_storage(&self, size: u64) -> Result<Storage> {
        self.storage(&self.device_heap, size, AddressSpace::device_block)
    }

    pub fn host_storage(&self, size: u64) -> Result<Storage> {
        self.storage(&self.host_heap, size, AddressSpace::host_block)
    }

    /// As [`host_storage`](Self::host_storage), but it frees nothing to make room.
    pub fn spare_host_storage(&self, size: u64) -> vk_backend::Result<Storage> {
        self.host_heap.allocate(size, |size| self.addresses.host_block(size)).map(Arc::new)
    }

    /// For small things that kernels read and the host seldom writes, with [`write_now`](Self::write_now).
    pub fn settings_storage(&self, size: u64) -> Result<Storage> {
        match self.device.identity().kind {
            DeviceKind::Discrete => self.device_storage(size),
            _ => self.host_storage(size),
        }
    }

    fn storage(
        &self,
        heap: &Heap<Block>,
        size: u64,
        new_block: fn(&AddressSpace, u64) -> vk_backend::Result<Block>,
    ) -> Result<Storage> {
        self.with_room(|| heap.allocate(size, |size| new_block(&self.addresses, size))).map(Arc::new)
    }

    /// Allocates. If that fails, gives Vulkan back all that nothing uses, and tries once more.
    pub fn with_room<T>(&self, allocate: impl Fn() -> vk_backend::Result<T>) -> Result<T> {
        let retry = |_| {
            self.retired.drain();
            self.scheduler.collect()?;
            self.permits.iter().for_each(|permits| permits.end_quarantine());
            self.device_heap.trim(0);
            self.host_heap.trim(0);
            allocate()
        };
        Ok(allocate().or_else(retry)?)
    }

    /// Writes whole words outside any stream, and waits until they are there.
    pub fn write_now(&self, storage: &Storage, offset: u64, bytes: &[u8]) -> Result<()> {
        assert!(offset + bytes.len() as u64 <= storage.size());
        if storage.block().is_on_host() {
            // SAFETY: the storage is mapped, and holds the range.
            unsafe { ((pointer(storage) + offset) as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
            return Ok(());
        }
        let mut frontier = Frontier::default();
        self.scheduler.record(self.quiet_lane(), &mut frontier, |recorder| {
            recorder.hold(storage);
            recorder.write(storage.block(), storage.offset() + offset, bytes);
        })?;
        Ok(self.scheduler.wait(&frontier, Patience::Spin)?)
    }

    /// The lane that is least likely to be busy with a long kernel.
    pub fn quiet_lane(&self) -> LaneId {
        self.scheduler
            .compute_lanes()
            .chain(self.scheduler.transfer_lanes())
            .last()
            .expect("a device has a lane")
    }

    /// The lane of every legacy stream.
    pub fn first_workspace(&self) -> Arc<Workspace> {
        self.workspaces[0].clone()
    }

    /// The lane for a new stream. Streams take turns, so that neighbours overlap. Once there has been an
    /// urgent one, the others leave the urgent lane alone.
    pub fn next_workspace(&self, urgent: bool) -> Arc<Workspace> {
        let last = self.workspaces.len() - 1;
        if urgent && self.scheduler.urgent_lane().is_some() {
            self.ordinary_lanes.store(last, Ordering::Relaxed);
            return self.workspaces[last].clone();
        }
        let turn = self.streams_made.fetch_add(1, Ordering::Relaxed) + 1;
        self.workspaces[turn % self.ordinary_lanes.load(Ordering::Relaxed)].clone()
    }

    /// How kernels must find memory just now.
    pub fn addressing(&self) -> Addressing {
        match self.addresses.offset() {
            _ if self.displaced.any() => Addressing::Table,
            0 => Addressing::Identity,
            _ => Addressing::Offset,
        }
    }

    /// From now on, kernels that read textures or write surfaces are translated with the code for packed formats.
    pub fn expect_packed_textures(&self) {
        self.packed_textures.store(true, Ordering::Relaxed);
    }

    pub fn has_packed_textures(&self) -> bool {
        self.packed_textures.load(Ordering::Relaxed)
    }

    /// The error for a lost device, with all that is known of the cause.
    pub fn describe_loss(&self) -> Error {
        let name = &self.device.identity().name;
        if let Some(failure) = self.vulkan.given_up_for() {
            return Error::new(
                ErrorKind::DeviceLost,
                format!("{name} could not take or finish work: {failure}"),
            );
        }
        let mut message = format!("{name} was lost");
        let kernels = self.scheduler.unfinished_pipelines();
        if !kernels.is_empty() {
            let names: Vec<_> = kernels.iter().map(|name| format!("`{}`", name.escape_debug())).collect();
            message += &format!(" while running {}", names.join(", "));
        }
        if let Some(report) = self.vulkan.fault_report() {
            message += &format!(" ({report})");
        }
        message += match self.permits {
            None => ". A kernel may have used a bad pointer, which VKCUDA_CHECK=1 finds, or run for too long",
            Some(_) => {
                ". Accesses were checked, so a kernel may have run for too long; CUDA_LAUNCH_BLOCKING=1 shows which"
            }
        };
        Error::new(ErrorKind::DeviceLost, message)
    }

    pub fn memory_info(&self) -> MemoryInfo {
        self.permits.iter().for_each(|permits| permits.end_quarantine());
        let total = self.device.capabilities().memory_bytes;
        let usage = self.device_heap.usage();
        let unreserved = total.saturating_sub(usage.reserved);
        let available = self.vulkan.available_memory().map_or(unreserved, |budget| budget.min(unreserved));
        MemoryInfo { free: (available + usage.reserved - usage.used).min(total), total }
    }
}

/// The pointer to the first byte.
pub(crate) fn pointer(storage: &Storage) -> u64 {
    storage.block().pointer() + storage.offset()
}

/// The device address of the first byte.
pub(crate) fn device_address(storage: &Storage) -> u64 {
    storage.block().buffer().device_address() + storage.offset()
}
