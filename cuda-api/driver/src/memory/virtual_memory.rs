//! Ranges of pointers and physical memory as separate things, on Vulkan's sparse buffers.

use std::ops::Range;
use std::sync::Arc;

use parking_lot::Mutex;
use vk_backend::{Memory, MemoryClass};
use vkcuda_memory::RangeMap;

use super::{Allocation, Backing, MemoryKind};
use crate::check::Permit;
use crate::device::Device;
use crate::gpu::Gpu;
use crate::{Error, ErrorKind, Result};

/// What sizes and pointers must be multiples of. It is NVIDIA's, and a multiple of every sparse page size.
pub const GRANULARITY: u64 = 2 << 20;
/// Physical memory is made of parts that every driver can allocate.
const PART_BYTES: u64 = 1 << 30;

/// A handle to device memory that has no pointers until it is mapped. Mappings keep it alive.
#[derive(Clone)]
pub struct PhysicalMemory(Arc<Parts>);

struct Parts {
    gpu: Arc<Gpu>,
    parts: Vec<Memory>,
}

impl PhysicalMemory {
    pub fn new(device: &'static Device, size: u64) -> Result<Self> {
        check_granular(0, size)?;
        let gpu = device.open()?;
        if size > device.capabilities().memory_bytes {
            return Err(vk_backend::Error::OutOfDeviceMemory.into());
        }
        let part = |offset: u64| {
            gpu.with_room(|| Memory::new(&gpu.vulkan, PART_BYTES.min(size - offset), MemoryClass::Device))
        };
        let parts = (0..size).step_by(PART_BYTES as usize).map(part).collect::<Result<_>>()?;
        Ok(Self(Arc::new(Parts { gpu, parts })))
    }

    pub fn device(&self) -> &'static Device {
        self.0.gpu.device
    }

    pub fn size(&self) -> u64 {
        self.0.parts.iter().map(Memory::size).sum()
    }
}

impl PartialEq for PhysicalMemory {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for PhysicalMemory {}

/// What a mapping allows. Copies are refused where it allows nothing; Vulkan can't hold kernels to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    None,
    Read,
    ReadWrite,
}

/// Physical memory behind some pointers.
#[derive(Clone)]
pub struct Mapping {
    pub pointers: Range<u64>,
    pub memory: PhysicalMemory,
    pub access: Access,
    permit: Option<Arc<Permit>>,
}

/// The mappings of one reservation.
#[derive(Default)]
pub(super) struct Mappings(Mutex<RangeMap<Mapping>>);

impl Mappings {
    pub(super) fn check_access(&self, pointers: Range<u64>) -> Result<()> {
        if covering(&self.0.lock(), &pointers)?.iter().any(|mapping| mapping.access == Access::None) {
            return Err(Error::invalid(format!("access to {pointers:#x?} has not been granted")));
        }
        Ok(())
    }
}

/// The mappings that `pointers` touches, highest first, if they leave no gap in it.
fn covering(mappings: &RangeMap<Mapping>, pointers: &Range<u64>) -> Result<Vec<Mapping>> {
    let found: Vec<_> = mappings.overlapping(pointers.clone()).map(|(_, mapping)| mapping.clone()).collect();
    let overlap = |mapping: &Mapping| {
        mapping.pointers.end.min(pointers.end) - mapping.pointers.start.max(pointers.start)
    };
    if found.iter().map(overlap).sum::<u64>() < pointers.end - pointers.start {
        return Err(Error::invalid(format!(
            "not all of {:#x}..{:#x} is mapped",
            pointers.start, pointers.end
        )));
    }
    Ok(found)
}

/// The mappings that make up exactly `pointers`.
fn whole(mappings: &RangeMap<Mapping>, pointers: &Range<u64>) -> Result<Vec<Mapping>> {
    let found = covering(mappings, pointers)?;
    if found
        .iter()
        .any(|mapping| mapping.pointers.start < pointers.start || mapping.pointers.end > pointers.end)
    {
        return Err(Error::invalid("the range cuts a mapping in two"));
    }
    Ok(found)
}

fn check_granular(pointer: u64, size: u64) -> Result<()> {
    if size == 0 || !(pointer | size).is_multiple_of(GRANULARITY) {
        return Err(Error::invalid(format!(
            "{size} bytes at {pointer:#x} are not whole {GRANULARITY}-byte pages"
        )));
    }
    Ok(())
}

/// Lends `change` the reservation that holds the range, and its mappings.
fn in_reservation<T>(
    pointer: u64,
    size: u64,
    change: impl FnOnce(&Allocation, &mut RangeMap<Mapping>, Range<u64>) -> Result<T>,
) -> Result<T> {
    check_granular(pointer, size)?;
    let found = Allocation::find(pointer).filter(|found| size <= found.pointers.end - pointer);
    match found.as_deref() {
        Some(reservation @ Allocation { backing: Backing::Reserved(mappings), .. }) => {
            change(reservation, &mut mappings.0.lock(), pointer..pointer + size)
        }
        _ => Err(Error::invalid(format!("{size} bytes at {pointer:#x} are not reserved"))),
    }
}

/// Pointers with nothing behind them, which only `device`'s memory can be mapped to.
pub fn reserve(device: &'static Device, size: u64, alignment: u64) -> Result<u64> {
    check_granular(0, size)?;
    if alignment != 0 && !alignment.is_power_of_two() {
        return Err(Error::invalid("the alignment is not a power of two"));
    }
    let (gpu, alignment) = (device.open()?, alignment.max(GRANULARITY));
    let block = Arc::new(gpu.addresses.sparse_block(size.saturating_add(alignment))?);
    let pointer = block.pointer().next_multiple_of(alignment);
    if !(pointer - block.pointer()).is_multiple_of(block.buffer().bind_alignment()) {
        return Err(vk_backend::Error::Unsupported("align a sparse buffer").into());
    }
    let backing = Backing::Reserved(Mappings::default());
    Ok(Allocation::new(&gpu, MemoryKind::Reserved, block, pointer..pointer + size, backing)
        .publish()?
        .pointer())
}

/// Undoes one [`reserve`], which must have no mapping left.
pub fn free(pointer: u64, size: u64) -> Result<()> {
    in_reservation(pointer, size, |reservation, mappings, pointers| {
        if reservation.pointers != pointers || !mappings.is_empty() {
            return Err(Error::invalid("only a whole reservation with no mappings can be freed"));
        }
        reservation.release();
        Ok(())
    })
}

/// Puts the first `size` bytes of `memory` at `pointer`, with no access yet.
pub fn map(pointer: u64, size: u64, memory: &PhysicalMemory) -> Result<()> {
    in_reservation(pointer, size, |reservation, mappings, pointers| {
        if size > memory.size() {
            return Err(Error::new(ErrorKind::NotSupported, "the range is larger than the memory"));
        }
        if mappings.overlapping(pointers.clone()).next().is_some() {
            return Err(Error::invalid("part of the range is mapped already"));
        }
        if !Arc::ptr_eq(&memory.0.gpu, &reservation.gpu) {
            return Err(vk_backend::Error::Unsupported("map another device's memory").into());
        }
        let (buffer, start) = (reservation.block.buffer(), pointer - reservation.block.pointer());
        for (offset, part) in (0..size).step_by(PART_BYTES as usize).zip(&memory.0.parts) {
            buffer.bind(start + offset, part.size().min(size - offset), Some((part, 0)))?;
        }
        let mapping = Mapping {
            pointers: pointers.clone(),
            memory: memory.clone(),
            access: Access::None,
            permit: None,
        };
        mappings.insert(pointers, mapping).ok();
        Ok(())
    })
}

/// Undoes whole mappings, after the work that the device has been given.
pub fn unmap(pointer: u64, size: u64) -> Result<()> {
    in_reservation(pointer, size, |reservation, mappings, pointers| {
        let doomed = whole(mappings, &pointers)?;
        let (block, gpu) = (&reservation.block, &reservation.gpu);
        let unbind = |()| block.buffer().bind(pointer - block.pointer(), size, None);
        // A lost device has nothing bound, and its memory must still be freed.
        match gpu.scheduler.wait_for_all().and_then(unbind) {
            Ok(()) | Err(vk_backend::Error::DeviceLost) => {}
            Err(error) => return Err(error.into()),
        }
        for mapping in doomed {
            mappings.remove(mapping.pointers.start);
        }
        Ok(())
    })
}

/// Sets what whole mappings allow.
pub fn set_access(pointer: u64, size: u64, access: Access) -> Result<()> {
    in_reservation(pointer, size, |reservation, mappings, pointers| {
        for mut mapping in whole(mappings, &pointers)? {
            mapping.permit = match (access, mapping.permit) {
                (Access::None, _) => None,
                (_, None) => reservation.gpu.permit(mapping.pointers.clone(), "mapping", None)?,
                (_, kept) => kept,
            };
            mappings.remove(mapping.pointers.start);
            mappings.insert(mapping.pointers.clone(), Mapping { access, ..mapping }).ok();
        }
        Ok(())
    })
}

/// The mapping that `pointer` points into.
pub fn mapping_at(pointer: u64) -> Option<Mapping> {
    match &Allocation::find(pointer)?.backing {
        Backing::Reserved(mappings) => mappings.0.lock().get(pointer).cloned(),
        _ => None,
    }
}
