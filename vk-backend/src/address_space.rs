//! Gives device memory pointers that no host object has, and host memory pointers that the device can use.
//!
//! A pointer is a device address minus one constant per device. The same range is reserved in the host's
//! address space, and host memory is mapped there where the driver lets us choose.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use vkcuda_memory::host::{self, Access, Pages};

use crate::reservation::Reservation;
use crate::{Buffer, Device, DeviceKind, Error, Features, MemoryClass, Result};

/// A device's addresses are moved to the middle of a window of its own, from here on up. Operating
/// systems put nothing there.
const FIRST_WINDOW: u64 = 0x2000_0000_0000;
const WINDOW_BYTES: u64 = 1 << 41;
const WINDOWS: u64 = 16;
/// The offset of a CPU device that imitates a GPU. Its top bits are set, as they are on RADV.
const CPU_SKEW: u64 = (1u64 << 44).wrapping_neg();
/// How often to ask for another buffer when the host already uses the pointers of the last.
const PLACEMENT_ATTEMPTS: usize = 64;

/// Two GPUs hand out the same addresses, so only one can use them as pointers.
static IDENTITY_TAKEN: AtomicBool = AtomicBool::new(false);
static NEXT_WINDOW: AtomicU64 = AtomicU64::new(0);

/// A buffer and the pointers that name it.
pub struct Block {
    buffer: Buffer,
    pointer: u64,
    displacement: u64,
    on_host: bool,
    /// Keeps the host from using the same pointers.
    _pages: Option<Pages>,
    /// The same, for a buffer that someone else placed.
    _reservation: Reservation,
}

impl Block {
    pub fn buffer(&self) -> &Buffer {
        &self.buffer
    }

    /// The pointer to its first byte.
    pub fn pointer(&self) -> u64 {
        self.pointer
    }

    /// What a kernel must add to a pointer into this block, on top of the address offset. Zero, except
    /// for host memory, or someone else's, that could not be put at its pointer.
    pub fn displacement(&self) -> u64 {
        self.displacement
    }

    /// Whether the host can use its pointers.
    pub fn is_on_host(&self) -> bool {
        self.on_host
    }
}

/// The pointers of one device.
pub struct AddressSpace {
    device: Arc<Device>,
    offset: u64,
    /// Device addresses are the addresses of the driver's own host mappings.
    shared_with_host: bool,
    holds_identity: bool,
}

impl AddressSpace {
    pub fn new(device: &Arc<Device>) -> Result<Self> {
        let probe = Buffer::mapped(device, host::GRANULARITY)?;
        let address = probe.device_address();
        let shared_with_host =
            device.adapter.identity.kind == DeviceKind::Cpu && probe.host_address() == Some(address);
        let low = device.has(Features::LOW_ADDRESSES);
        let holds_identity = !shared_with_host
            && low
            && address < FIRST_WINDOW
            && !IDENTITY_TAKEN.swap(true, Ordering::Relaxed);
        let offset = match (shared_with_host, low) {
            (true, true) => 0,
            (true, false) => CPU_SKEW,
            _ if holds_identity => 0,
            _ => {
                let window = NEXT_WINDOW.fetch_add(1, Ordering::Relaxed) % WINDOWS;
                (address >> 32 << 32).wrapping_sub(FIRST_WINDOW + window * WINDOW_BYTES + WINDOW_BYTES / 2)
            }
        };
        log::debug!("the first device address is {address:#x}; the address offset is {offset:#x}");
        Ok(Self { device: device.clone(), offset, shared_with_host, holds_identity })
    }

    /// Device address minus pointer. A multiple of 2³².
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Memory that only the device can use.
    pub fn device_block(&self, size: u64) -> Result<Block> {
        self.unmapped_block(|| Buffer::new(&self.device, size, MemoryClass::Device))
    }

    /// Pointers with nothing behind them until memory is bound to the buffer.
    pub fn sparse_block(&self, size: u64) -> Result<Block> {
        self.unmapped_block(|| Buffer::sparse(&self.device, size))
    }

    /// Host memory that both sides can use through the same pointers.
    pub fn host_block(&self, size: u64) -> Result<Block> {
        if self.shared_with_host {
            if let Some(block) = self.aliased_block(size) {
                return Ok(block);
            }
        } else if self.device.has(Features::PLACED_MAPS) {
            let (mut buffer, pages) = self.place(|| Buffer::new(&self.device, size, MemoryClass::Host))?;
            if pages.is_none_or(|pages| buffer.map_over(pages).is_err()) {
                log::debug!("host memory could not be mapped at its pointer");
                buffer.map()?;
            }
            return Ok(self.at_mapping(buffer));
        }
        Ok(self.at_mapping(Buffer::mapped(&self.device, size)?))
    }

    /// Makes the pages that a range of the program's memory touches usable by the device.
    ///
    /// # Safety
    /// The range stays mapped while the device uses the block.
    pub unsafe fn imported_block(&self, pointer: u64, size: u64) -> Result<Block> {
        let alignment = self.device.capabilities().import_alignment;
        let (start, end) = (pointer - pointer % alignment, (pointer + size).next_multiple_of(alignment));
        // SAFETY: the range is aligned, and the caller keeps it mapped.
        Ok(self.at_mapping(unsafe { Buffer::import(&self.device, start, end - start) }?))
    }

    /// Pointers for a buffer whose address we didn't choose. It gets its own unless the host or, as `is_taken`
    /// tells, another block has them; then it gets others, with a displacement.
    pub fn foreign_block(&self, buffer: Buffer, is_taken: impl FnOnce(u64) -> bool) -> Result<Block> {
        let own = buffer.device_address().wrapping_sub(self.offset);
        let reservation = match own {
            _ if is_taken(own) => None,
            _ if (self.shared_with_host && self.offset == 0) || own >= host::ADDRESS_LIMIT => {
                Some(Reservation::default())
            }
            _ => Reservation::at(own, buffer.size()),
        };
        if let Some(reservation) = reservation {
            return Ok(Block { _reservation: reservation, ..self.block(buffer, own, false, None) });
        }
        let pages = Pages::anywhere(buffer.size() + 2 * host::GRANULARITY, Access::None)
            .ok_or(Error::OutOfHostMemory)?;
        let pointer = pages.address().next_multiple_of(host::GRANULARITY) + own % host::GRANULARITY;
        Ok(self.block(buffer, pointer, false, Some(pages)))
    }

    /// Imitates a placed map on a skewed CPU device: the same pages, at the pointer and at the device address.
    fn aliased_block(&self, size: u64) -> Option<Block> {
        if self.offset == 0 || !self.device.has(Features::PLACED_MAPS) {
            return None;
        }
        let pages = Pages::anywhere(size, Access::Aliasable)?;
        let buffer =
            Buffer::over(&self.device, pages.alias(pages.address().wrapping_add(self.offset))?).ok()?;
        Some(self.block(buffer, pages.address(), true, Some(pages)))
    }

    fn at_mapping(&self, buffer: Buffer) -> Block {
        let pointer = buffer.host_address().expect("the buffer was mapped or imported");
        self.block(buffer, pointer, true, None)
    }

    fn unmapped_block(&self, create: impl Fn() -> Result<Buffer>) -> Result<Block> {
        let (buffer, pages) = self.place(create)?;
        let pointer = buffer.device_address().wrapping_sub(self.offset);
        Ok(self.block(buffer, pointer, false, pages))
    }

    fn block(&self, buffer: Buffer, pointer: u64, on_host: bool, pages: Option<Pages>) -> Block {
        let displacement = buffer.device_address().wrapping_sub(self.offset).wrapping_sub(pointer);
        Block { buffer, pointer, displacement, on_host, _pages: pages, _reservation: Reservation::default() }
    }

    /// A buffer whose pointers the host doesn't use, with their reservation if they need one.
    fn place(&self, create: impl Fn() -> Result<Buffer>) -> Result<(Buffer, Option<Pages>)> {
        // Holding on to the unlucky buffers makes the driver choose other addresses.
        let mut unlucky = Vec::new();
        while unlucky.len() < PLACEMENT_ATTEMPTS {
            let buffer = create()?;
            let pointer = buffer.device_address().wrapping_sub(self.offset);
            if (self.shared_with_host && self.offset == 0) || pointer >= host::ADDRESS_LIMIT {
                return Ok((buffer, None));
            }
            // A CPU device's addresses come from `malloc`, and start anywhere within a page.
            let slack = if self.shared_with_host { pointer % host::GRANULARITY } else { 0 };
            match Pages::at(pointer - slack, buffer.memory_bytes() + slack, Access::None) {
                Some(pages) => return Ok((buffer, Some(pages))),
                None => unlucky.push(buffer),
            }
        }
        log::warn!("the host uses every range of addresses that the Vulkan driver offered");
        Err(Error::OutOfDeviceMemory)
    }
}

impl Drop for AddressSpace {
    fn drop(&mut self) {
        if self.holds_identity {
            IDENTITY_TAKEN.store(false, Ordering::Relaxed);
        }
    }
}
