//! The memory through which kernels and the driver talk: fault reports, locks and the address table.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use ptx_to_spirv::abi::{self, Fault};
use vk_backend::Features;
use vkcuda_memory::{AddressTable, RangeMap, TableNode, TableShape};

use crate::gpu::{self, Gpu, Storage};
use crate::{Error, ErrorKind, Result};

const SHAPE: TableShape = TableShape { shifts: abi::TABLE_LEVEL_SHIFTS, bits: abi::TABLE_LEVEL_BITS };
const PAGE: u64 = 1 << SHAPE.shifts[2];

/// One context's [`abi::Services`].
pub(crate) struct Services {
    block: Storage,
    fault: Storage,
}

impl Services {
    pub fn new(gpu: &Gpu) -> Result<Arc<Self>> {
        let fault = gpu.host_storage(size_of::<Fault>() as u64)?;
        gpu.write_now(&fault, 0, bytemuck::bytes_of(&Fault::default()))?;
        let services =
            Arc::new(Self { block: gpu.settings_storage(size_of::<abi::Services>() as u64)?, fault });

        let (fault, permits) = (gpu::device_address(&services.fault), gpu.permits_address()?);
        let locks = gpu.locks.device_address(gpu)?;
        let mut state = gpu.displaced.state.lock();
        let contents = abi::Services { fault, permits, locks, ..state.description() };
        gpu.write_now(&services.block, 0, bytemuck::bytes_of(&contents))?;
        state.readers.retain(|reader| reader.strong_count() > 0);
        state.readers.push(Arc::downgrade(&services));
        Ok(services)
    }

    pub fn device_address(&self) -> u64 {
        gpu::device_address(&self.block)
    }

    /// What the first kernel to fault reported.
    pub fn fault(&self, gpu: &Gpu) -> Fault {
        // SAFETY: the storage is mapped and aligned, and any bytes are a valid `Fault`.
        let read = || unsafe { (gpu::pointer(&self.fault) as *const Fault).read_volatile() };
        let fault = read();
        if fault.kind == 0 || fault.first.kernel != 0 {
            return fault;
        }
        // That kernel is still running, on another stream than was waited for.
        gpu.scheduler.settle();
        read()
    }
}

/// What all of a device's kernels take turns by, where it has no 64-bit atomics.
#[derive(Default)]
pub(crate) struct Locks(Mutex<Option<Storage>>);

impl Locks {
    fn device_address(&self, gpu: &Gpu) -> Result<u64> {
        const BYTES: usize = (abi::LOCKS * abi::LOCK_BYTES) as usize;
        let mut locks = self.0.lock();
        if locks.is_none() && !gpu.vulkan.has(Features::BUFFER_INT64_ATOMICS) {
            let storage = gpu.device_storage(BYTES as u64)?;
            gpu.write_now(&storage, 0, &[0; BYTES])?;
            *locks = Some(storage);
        }
        Ok(locks.as_ref().map_or(0, gpu::device_address))
    }
}

/// A device's host memory whose device address is not its pointer plus the address offset.
#[derive(Default)]
pub(crate) struct Displaced {
    any: AtomicBool,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    ranges: RangeMap<u64>,
    table: Option<AddressTable<Node>>,
    /// The pointers that kernels look up. It only grows, since a kernel may be reading it.
    covered: Option<Range<u64>>,
    readers: Vec<Weak<Services>>,
}

/// Part of a table that kernels walk.
pub(crate) struct Node(pub Storage);

impl TableNode for Node {
    fn address(&self) -> u64 {
        gpu::device_address(&self.0)
    }

    fn store(&self, index: usize, value: u64) {
        assert!((index as u64) < self.0.size() / 8);
        // SAFETY: the storage is mapped, aligned and holds the entry, which the host only stores atomically.
        unsafe { AtomicU64::from_ptr((gpu::pointer(&self.0) as *mut u64).add(index)) }
            .store(value, Ordering::Release);
    }
}

impl State {
    fn description(&self) -> abi::Services {
        let covered = self.covered.clone().unwrap_or(0..0);
        let mut services = abi::Services::default();
        (services.table_start, services.table_span) = (covered.start, covered.end - covered.start);
        services.table_root = self.table.as_ref().map_or(0, AddressTable::root_address);
        services
    }

    fn set(&mut self, gpu: &Gpu, pointers: Range<u64>, displacement: u64) -> Result<()> {
        let new_node = || gpu.host_storage(SHAPE.node_bytes()).map(Node);
        let table = match &mut self.table {
            Some(table) => table,
            None => self.table.insert(AddressTable::new(SHAPE, new_node)?),
        };
        table.set(pointers, displacement, new_node)
    }

    fn cover(&mut self, gpu: &Gpu, pointers: &Range<u64>) -> Result<()> {
        let old = self.covered.clone().unwrap_or(pointers.clone());
        let new = Some(old.start.min(pointers.start)..old.end.max(pointers.end));
        if std::mem::replace(&mut self.covered, new.clone()) == new {
            return Ok(());
        }
        let description = self.description();
        // In this order, a kernel that reads between two writes still finds all that was covered.
        let fields = [
            (offset_of!(abi::Services, table_root), description.table_root),
            (offset_of!(abi::Services, table_span), description.table_span),
            (offset_of!(abi::Services, table_start), description.table_start),
        ];
        for reader in self.readers.iter().filter_map(Weak::upgrade) {
            for (offset, value) in fields {
                gpu.write_now(&reader.block, offset as u64, &value.to_le_bytes())?;
            }
        }
        Ok(())
    }
}

impl Displaced {
    pub fn any(&self) -> bool {
        self.any.load(Ordering::Acquire)
    }

    /// Makes kernels add `displacement` to these pointers. After a failure, [`remove`](Self::remove) cleans up.
    pub fn insert(&self, gpu: &Gpu, pointers: Range<u64>, displacement: u64) -> Result<()> {
        let mut state = self.state.lock();
        if state.ranges.insert(pointers.clone(), displacement).is_err() {
            return Err(Error::new(ErrorKind::AlreadyRegistered, "part of the range is registered already"));
        }
        state.set(gpu, pointers.clone(), displacement)?;
        state.cover(gpu, &whole_pages(&pointers))?;
        self.any.store(true, Ordering::Release);
        Ok(())
    }

    pub fn remove(&self, gpu: &Gpu, pointers: Range<u64>) {
        let mut state = self.state.lock();
        state.ranges.remove(pointers.start);
        // A neighbour in the first or the last page keeps that page, with no moment of absence.
        let pages = whole_pages(&pointers);
        for page in pages.step_by(PAGE as usize).map(|start| start..start + PAGE) {
            let kept =
                state.ranges.overlapping(page.clone()).next().map_or(0, |(_, &displacement)| displacement);
            // Only a page that never got its entry can fail to be set.
            state.set(gpu, page, kept).ok();
        }
        self.any.store(!state.ranges.is_empty(), Ordering::Release);
    }
}

fn whole_pages(pointers: &Range<u64>) -> Range<u64> {
    pointers.start / PAGE * PAGE..pointers.end.next_multiple_of(PAGE)
}
