//! The global memory that checked kernels may use: see [`abi::Services::permits`].

use std::collections::VecDeque;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use ptx_to_spirv::abi;
use vkcuda_memory::{AddressTable, RangeMap, TableShape};

use crate::Result;
use crate::context::unique_id;
use crate::gpu::{self, Gpu, Storage};
use crate::services::Node;

const SHAPE: TableShape = TableShape { shifts: abi::PERMIT_LEVEL_SHIFTS, bits: abi::PERMIT_LEVEL_BITS };
const GRANULE: u64 = 1 << SHAPE.shifts[2];
/// How many freed allocations are remembered, and how much of their memory is kept from being used again.
const REMEMBERED: usize = 1024;
const QUARANTINE_BYTES: u64 = 64 << 20;
/// A pointer that is further than this from every allocation probably never belonged to one.
const NEAR: u64 = 1 << 30;

/// One device's.
#[derive(Default)]
pub(crate) struct Permits(Mutex<State>);

#[derive(Default)]
struct State {
    table: Option<AddressTable<Node>>,
    live: RangeMap<Record>,
    /// Oldest first.
    freed: VecDeque<Record>,
    quarantine: VecDeque<Storage>,
    quarantined_bytes: u64,
}

#[derive(Clone)]
struct Record {
    id: u64,
    pointers: Range<u64>,
    /// What to call it, after "a 40-byte".
    noun: &'static str,
}

/// Lets checked kernels use some pointers, until it is dropped.
pub(crate) struct Permit {
    permits: Arc<Permits>,
    record: Record,
    /// What is behind the pointers, so that nothing else is put there first.
    storage: Option<Storage>,
}

/// The driver's own memory, where kernels reach it through global pointers.
pub(crate) struct Permitted {
    _permit: Option<Arc<Permit>>,
    pub storage: Storage,
}

impl Gpu {
    pub fn permitted_storage(&self, size: u64, noun: &'static str) -> Result<Permitted> {
        let storage = self.device_storage(size)?;
        let start = gpu::pointer(&storage);
        Ok(Permitted { _permit: self.permit(start..start + size, noun, None)?, storage })
    }

    /// Nothing unless the device is in checked mode.
    pub fn permit(
        &self,
        pointers: Range<u64>,
        noun: &'static str,
        storage: Option<Storage>,
    ) -> Result<Option<Arc<Permit>>> {
        let Some(permits) = self.permits.clone() else { return Ok(None) };
        let permit = Permit { permits, record: Record { id: unique_id(), pointers, noun }, storage };
        self.with_room(|| permit.permits.0.lock().insert(self, &permit.record))?;
        Ok(Some(Arc::new(permit)))
    }

    /// Zero unless the device is in checked mode.
    pub fn permits_address(&self) -> Result<u64> {
        let Some(permits) = &self.permits else { return Ok(0) };
        self.with_room(|| Ok(permits.0.lock().table(self)?.root_address()))
    }

    /// In checked mode, allocates more than `size` if it can, so that an overrun lands in no other allocation.
    pub fn with_red_zone<T>(&self, size: u64, allocate: impl Fn(u64) -> Result<T>) -> Result<T> {
        let padded =
            self.permits.as_ref().map(|_| allocate(size.saturating_add((size / 4).clamp(GRANULE, 1 << 20))));
        padded.and_then(Result::ok).map_or_else(|| allocate(size), Ok)
    }
}

/// Making room drops permits, which takes the lock that the caller holds.
fn new_node(gpu: &Gpu) -> vk_backend::Result<Node> {
    gpu.spare_host_storage(SHAPE.node_bytes()).map(Node)
}

impl State {
    fn table(&mut self, gpu: &Gpu) -> vk_backend::Result<&mut AddressTable<Node>> {
        let table = self.table.take().map_or_else(|| AddressTable::new(SHAPE, || new_node(gpu)), Ok)?;
        Ok(self.table.insert(table))
    }

    fn insert(&mut self, gpu: &Gpu, record: &Record) -> vk_backend::Result<()> {
        self.table(gpu)?.reserve(record.pointers.clone(), || new_node(gpu))?;
        // The program's own memory can be registered again while something still refers to the last time.
        let stale: Vec<_> =
            self.live.overlapping(record.pointers.clone()).map(|(pointers, _)| pointers).collect();
        stale.into_iter().for_each(|pointers| self.remove(pointers));
        self.live.insert(record.pointers.clone(), record.clone()).ok();
        self.write(&record.pointers, GRANULE << 32);
        Ok(())
    }

    fn remove(&mut self, pointers: Range<u64>) {
        self.live.remove(pointers.start);
        self.write(&pointers, 0);
    }

    /// Gives the whole granules of a range this entry. The others may be shared, and get what is live there.
    fn write(&self, pointers: &Range<u64>, entry: u64) {
        let Some(table) = &self.table else { return };
        table.write(pointers.start.next_multiple_of(GRANULE)..pointers.end / GRANULE * GRANULE, entry);
        for start in [pointers.start, pointers.end - 1].map(|pointer| pointer / GRANULE * GRANULE) {
            let granule = start..start + GRANULE;
            let live = self.live.overlapping(granule.clone()).map(|(pointers, _)| pointers);
            let entry = live.reduce(|high, low| low.start..high.end).map_or(0, |hull| {
                let (first, end) = (hull.start.max(start), hull.end.min(granule.end));
                (end - first) << 32 | (first - start)
            });
            table.write(granule, entry);
        }
    }

    /// Gives back the oldest memory, until the quarantine holds no more than `bytes`.
    fn shrink_quarantine(&mut self, bytes: u64) {
        while (self.quarantined_bytes > bytes || self.quarantine.len() > REMEMBERED)
            && let Some(oldest) = self.quarantine.pop_front()
        {
            self.quarantined_bytes -= oldest.size();
        }
    }
}

impl Drop for Permit {
    fn drop(&mut self) {
        let mut state = self.permits.0.lock();
        if state.live.get(self.record.pointers.start).is_none_or(|live| live.id != self.record.id) {
            return;
        }
        state.remove(self.record.pointers.clone());
        if state.freed.len() == REMEMBERED {
            state.freed.pop_front();
        }
        state.freed.push_back(self.record.clone());
        if let Some(storage) = self.storage.take().filter(|storage| storage.size() <= QUARANTINE_BYTES) {
            state.quarantined_bytes += storage.size();
            state.quarantine.push_back(storage);
            state.shrink_quarantine(QUARANTINE_BYTES);
        }
    }
}

impl Permits {
    /// Lets freed memory be used again.
    pub fn end_quarantine(&self) {
        self.0.lock().shrink_quarantine(0);
    }

    /// Where a pointer is, by the nearest allocation that is live or was lately.
    pub fn whereabouts(&self, pointer: u64) -> String {
        let state = self.0.lock();
        let live = state.live.overlapping(0..u64::MAX).map(|(_, record)| (record, ""));
        let freed = state.freed.iter().rev().map(|record| (record, "freed "));
        let distance = |Record { pointers, .. }: &Record| {
            pointers.start.saturating_sub(pointer).max(pointer.saturating_sub(pointers.end - 1))
        };
        let Some((record, freed)) = live.chain(freed).min_by_key(|(record, _)| distance(record)) else {
            return "in no allocation, and there is none".into();
        };
        let (Range { start, end }, noun) = (record.pointers.clone(), record.noun);
        let it = format!("a {freed}{}-byte {noun} at {start:#x}", end - start);
        match pointer {
            _ if distance(record) > NEAR => format!("in no allocation; the nearest is {it}"),
            _ if pointer < start => format!("{} before {it}", Bytes(start - pointer)),
            _ if pointer < end => format!("{} into {it}", Bytes(pointer - start)),
            _ => format!("{} past the end of {it}", Bytes(pointer - end)),
        }
    }
}

pub(super) struct Bytes(pub u64);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} byte{}", self.0, if self.0 == 1 { "" } else { "s" })
    }
}
