//! Vulkan memory, and buffers that give it a device address.

mod foreign;

use std::ffi::c_void;
use std::sync::Arc;

use ash::{ext, khr, vk};
use vkcuda_memory::host::Pages;

pub use self::foreign::ExternalMemory;
use crate::{Device, Error, Features, Result};

const HOST_PAGES: vk::ExternalMemoryHandleTypeFlags = vk::ExternalMemoryHandleTypeFlags::HOST_ALLOCATION_EXT;
const USAGE: vk::BufferUsageFlags = vk::BufferUsageFlags::from_raw(
    vk::BufferUsageFlags::STORAGE_BUFFER.as_raw()
        | vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS.as_raw()
        | vk::BufferUsageFlags::TRANSFER_SRC.as_raw()
        | vk::BufferUsageFlags::TRANSFER_DST.as_raw(),
);

/// What memory is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemoryClass {
    /// Fastest for the device. The host can't count on mapping it.
    Device,
    /// Coherent, and cached for the host.
    Host,
}

/// One Vulkan allocation.
pub struct Memory {
    device: Arc<Device>,
    raw: vk::DeviceMemory,
    size: u64,
    /// Where it is mapped, or zero.
    mapped: u64,
    /// The range that it is mapped into or imported from, where that is ours. Outlives `raw`.
    pages: Option<Pages>,
    placed: bool,
}

impl Memory {
    /// Memory to bind to a sparse buffer.
    pub fn new(device: &Arc<Device>, size: u64, class: MemoryClass) -> Result<Self> {
        let allowed = Buffer::sparse(device, 1)?.requirements();
        Self::allocate(device, size, class, allowed.memory_type_bits, None)
    }

    fn allocate(
        device: &Arc<Device>,
        size: u64,
        class: MemoryClass,
        types: u32,
        import: Option<u64>,
    ) -> Result<Self> {
        let index =
            memory_type(device, class, types).ok_or(Error::Unsupported("offer this kind of memory"))?;
        let memory = &device.adapter.memory;
        let heap = memory.memory_heaps[memory.memory_types[index as usize].heap_index as usize];
        if size > heap.size.min(device.capabilities().max_allocation_bytes) {
            return Err(Error::OutOfDeviceMemory);
        }
        let mut flags = vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut imported = vk::ImportMemoryHostPointerInfoEXT::default().handle_type(HOST_PAGES);
        let mut info = vk::MemoryAllocateInfo::default()
            .allocation_size(size)
            .memory_type_index(index)
            .push_next(&mut flags);
        if let Some(address) = import {
            imported.p_host_pointer = address as *mut c_void;
            info = info.push_next(&mut imported);
        }
        // SAFETY: the type and size are within the device's limits, and an importer vouches for its pages.
        let raw = device.call("vkAllocateMemory", |raw| unsafe { raw.allocate_memory(&info, None) })?;
        Ok(Self {
            device: device.clone(),
            raw,
            size,
            mapped: import.unwrap_or(0),
            pages: None,
            placed: false,
        })
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    fn map_extension(&self) -> khr::map_memory2::Device {
        khr::map_memory2::Device::new(&self.device.adapter.instance.raw, &self.device.raw)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        if self.placed {
            // Leaving the range reserved lets `pages` release it without racing another thread's `mmap`.
            let info = vk::MemoryUnmapInfoKHR::default()
                .memory(self.raw)
                .flags(vk::MemoryUnmapFlagsKHR::RESERVE_EXT);
            // SAFETY: the memory is mapped, and nothing refers to the mapping.
            if unsafe { (self.map_extension().fp().unmap_memory2_khr)(self.device.raw.handle(), &info) }
                != vk::Result::SUCCESS
            {
                std::mem::forget(self.pages.take());
            }
        }
        // SAFETY: batches hold the buffers that they name, and owners wait for kernels that hold addresses.
        unsafe { self.device.raw.free_memory(self.raw, None) }
    }
}

/// The best of the memory types in the mask `allowed`.
fn memory_type(device: &Device, class: MemoryClass, allowed: u32) -> Option<u32> {
    use vk::MemoryPropertyFlags as Flags;
    let coherent = Flags::HOST_VISIBLE | Flags::HOST_COHERENT;
    let ordinary = coherent | Flags::DEVICE_LOCAL | Flags::HOST_CACHED;
    let types = (0..).zip(device.adapter.memory.memory_types_as_slice());
    let types =
        types.filter(|(index, kind)| allowed & (1 << index) != 0 && ordinary.contains(kind.property_flags));
    let best = match class {
        MemoryClass::Device => types.min_by_key(|(_, kind)| {
            let flags = kind.property_flags;
            let elsewhere = kind.heap_index as usize != device.main_heap();
            (!flags.contains(Flags::DEVICE_LOCAL), elsewhere, flags.contains(Flags::HOST_VISIBLE))
        }),
        MemoryClass::Host => {
            types.filter(|(_, kind)| kind.property_flags.contains(coherent)).min_by_key(|(_, kind)| {
                (
                    !kind.property_flags.contains(Flags::HOST_CACHED),
                    kind.property_flags.contains(Flags::DEVICE_LOCAL),
                )
            })
        }
    };
    best.map(|(index, _)| index)
}

/// A range of device addresses, and the memory behind it.
pub struct Buffer {
    device: Arc<Device>,
    raw: vk::Buffer,
    size: u64,
    address: u64,
    /// One allocation; or, in a sparse buffer, those that it owns.
    memory: Vec<Memory>,
    /// Past the driver's largest buffer, sparse ones of equal size that follow `raw` without a gap.
    further: Vec<Buffer>,
    /// Another device's memory, which other buffers may be over too.
    imported: Option<Arc<Memory>>,
    /// It is an engine's.
    adopted: bool,
}

impl Buffer {
    /// A buffer with memory of its own, not yet mapped.
    pub fn new(device: &Arc<Device>, size: u64, class: MemoryClass) -> Result<Self> {
        if size > device.capabilities().max_allocation_bytes && class == MemoryClass::Device {
            return Self::of_several_allocations(device, size);
        }
        let buffer = Self::unbound(device, size, vk::BufferCreateFlags::empty(), Default::default())?;
        let needs = buffer.requirements();
        buffer.bound_to(Memory::allocate(device, needs.size, class, needs.memory_type_bits, None)?)
    }

    /// Host memory, mapped wherever the driver likes.
    pub fn mapped(device: &Arc<Device>, size: u64) -> Result<Self> {
        let mut buffer = Self::new(device, size, MemoryClass::Host)?;
        buffer.map()?;
        Ok(buffer)
    }

    fn of_several_allocations(device: &Arc<Device>, size: u64) -> Result<Self> {
        const PART: u64 = 1 << 30;
        if !device.has(Features::SPARSE_BUFFERS) || size > device.capabilities().memory_bytes {
            return Err(Error::OutOfDeviceMemory);
        }
        let mut buffer = Self::sparse(device, size)?;
        let needs = buffer.requirements();
        let padded = size.next_multiple_of(needs.alignment);
        for offset in (0..padded).step_by(PART as usize) {
            let part = PART.min(padded - offset);
            let memory = Memory::allocate(device, part, MemoryClass::Device, needs.memory_type_bits, None)?;
            buffer.bind(offset, part, Some((&memory, 0)))?;
            buffer.memory.push(memory);
        }
        Ok(buffer)
    }

    /// Addresses with nothing behind them until [`bind`](Self::bind).
    pub fn sparse(device: &Arc<Device>, size: u64) -> Result<Self> {
        if !device.has(Features::SPARSE_BUFFERS) {
            return Err(Error::Unsupported("bind memory sparsely"));
        }
        if size > device.capabilities().max_buffer_bytes {
            return Self::side_by_side(device, size);
        }
        let flags = vk::BufferCreateFlags::SPARSE_BINDING | vk::BufferCreateFlags::SPARSE_RESIDENCY;
        Ok(Self::unbound(device, size, flags, Default::default())?.addressed())
    }

    /// Vulkan doesn't let us choose addresses, but drivers put buffers of one size next to each other once
    /// they have filled the holes. A kernel's pointer may cross from one to the next.
    fn side_by_side(device: &Arc<Device>, size: u64) -> Result<Self> {
        const MOST_BUFFERS: u64 = 1024;
        let each = 1 << device.capabilities().max_buffer_bytes.ilog2();
        let count = size.div_ceil(each);
        let mut made: Vec<Self> = Vec::new();
        for _ in 0..if count <= MOST_BUFFERS { 2 * count + 8 } else { 0 } {
            let buffer = Self::sparse(device, each)?;
            made.insert(made.partition_point(|other| other.address < buffer.address), buffer);
            let has_no_gap = |run: &[Self]| run[run.len() - 1].address - run[0].address == (count - 1) * each;
            if let Some(first) = made.windows(count as usize).position(has_no_gap) {
                let mut whole = made.remove(first);
                whole.further = made.drain(first..).take(count as usize - 1).collect();
                whole.size = size;
                return Ok(whole);
            }
        }
        log::debug!("the Vulkan driver would not put {count} buffers of {each} bytes side by side");
        Err(Error::OutOfDeviceMemory)
    }

    /// The Vulkan buffer that an offset is in, the offset within it, and how many of `size` bytes it holds.
    pub(crate) fn locate(&self, offset: u64, size: u64) -> (vk::Buffer, u64, u64) {
        let Some(each) = self.further.first().map(Self::size) else { return (self.raw, offset, size) };
        let buffer = (offset / each).checked_sub(1).map_or(self, |index| &self.further[index as usize]);
        (buffer.raw, offset % each, size.min(each - offset % each))
    }

    /// What [`locate`](Self::locate) gives for each part of a range, after the number of bytes before the part.
    pub(crate) fn parts(
        &self,
        offset: u64,
        size: u64,
    ) -> impl Iterator<Item = (u64, (vk::Buffer, u64, u64))> {
        let part = move |done| (done < size).then(|| (done, self.locate(offset + done, size - done)));
        std::iter::successors(part(0), move |&(done, (.., length))| part(done + length))
    }

    pub(crate) fn is_in_parts(&self) -> bool {
        !self.further.is_empty()
    }

    /// A buffer over the host's own pages.
    ///
    /// # Safety
    /// The range is aligned for import, and stays mapped while the device uses the buffer.
    pub unsafe fn import(device: &Arc<Device>, address: u64, size: u64) -> Result<Self> {
        if !device.has(Features::HOST_IMPORT) {
            return Err(Error::Unsupported("import host memory"));
        }
        let extension = ext::external_memory_host::Device::new(&device.adapter.instance.raw, &device.raw);
        let mut properties = vk::MemoryHostPointerPropertiesEXT::default();
        device.call("vkGetMemoryHostPointerPropertiesEXT", |raw| {
            let query = extension.fp().get_memory_host_pointer_properties_ext;
            // SAFETY: the extension is enabled, and the caller vouches for the pointer.
            unsafe { query(raw.handle(), HOST_PAGES, address as *const c_void, &mut properties) }.result()
        })?;
        let buffer = Self::unbound(device, size, vk::BufferCreateFlags::empty(), HOST_PAGES)?;
        let types = buffer.requirements().memory_type_bits & properties.memory_type_bits;
        buffer.bound_to(Memory::allocate(device, size, MemoryClass::Host, types, Some(address))?)
    }

    /// A buffer that owns the pages behind it.
    pub(crate) fn over(device: &Arc<Device>, pages: Pages) -> Result<Self> {
        // SAFETY: the pages are whole, and the memory keeps them until it is freed.
        let mut buffer = unsafe { Self::import(device, pages.address(), pages.size()) }?;
        buffer.memory[0].pages = Some(pages);
        Ok(buffer)
    }

    fn unbound(
        device: &Arc<Device>,
        size: u64,
        flags: vk::BufferCreateFlags,
        handles: vk::ExternalMemoryHandleTypeFlags,
    ) -> Result<Self> {
        if size > device.capabilities().max_buffer_bytes {
            return Err(Error::OutOfDeviceMemory);
        }
        let mut external = vk::ExternalMemoryBufferCreateInfo::default().handle_types(handles);
        let mut info = vk::BufferCreateInfo::default().flags(flags).size(size).usage(USAGE);
        if device.families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&device.families);
        }
        if !handles.is_empty() {
            info = info.push_next(&mut external);
        }
        // SAFETY: the size is within the limit, and callers check the features that their flags need.
        let raw = device.call("vkCreateBuffer", |raw| unsafe { raw.create_buffer(&info, None) })?;
        Ok(Self::of_handle(device, raw, size))
    }

    fn of_handle(device: &Arc<Device>, raw: vk::Buffer, size: u64) -> Self {
        Self {
            device: device.clone(),
            raw,
            size,
            address: 0,
            memory: Vec::new(),
            further: Vec::new(),
            imported: None,
            adopted: false,
        }
    }

    fn requirements(&self) -> vk::MemoryRequirements {
        // SAFETY: the buffer is alive.
        unsafe { self.device.raw.get_buffer_memory_requirements(self.raw) }
    }

    fn bound_to(mut self, memory: Memory) -> Result<Self> {
        // SAFETY: the memory was allocated to this buffer's requirements.
        let bind = |raw: &ash::Device| unsafe { raw.bind_buffer_memory(self.raw, memory.raw, 0) };
        self.device.call("vkBindBufferMemory", bind)?;
        self.memory.push(memory);
        Ok(self.addressed())
    }

    fn addressed(mut self) -> Self {
        let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
        // SAFETY: the buffer is sparse or bound, and has the usage for an address.
        self.address = unsafe { self.device.raw.get_buffer_device_address(&info) };
        self
    }

    pub(crate) fn map(&mut self) -> Result<()> {
        let memory = &mut self.memory[0];
        // SAFETY: the memory is of the host class and not mapped yet.
        let map =
            |raw: &ash::Device| unsafe { raw.map_memory(memory.raw, 0, vk::WHOLE_SIZE, Default::default()) };
        memory.mapped = self.device.call("vkMapMemory", map)? as u64;
        Ok(())
    }

    /// Maps the memory over `pages`, which must be as large as [`memory_bytes`](Self::memory_bytes).
    pub(crate) fn map_over(&mut self, pages: Pages) -> Result<()> {
        let memory = &mut self.memory[0];
        let mut place = vk::MemoryMapPlacedInfoEXT::default().placed_address(pages.address() as *mut c_void);
        let info = vk::MemoryMapInfoKHR::default()
            .flags(vk::MemoryMapFlags::PLACED_EXT)
            .memory(memory.raw)
            .size(vk::WHOLE_SIZE)
            .push_next(&mut place);
        let (map, mut mapped) = (memory.map_extension().fp().map_memory2_khr, std::ptr::null_mut());
        // SAFETY: the memory is of the host class and not mapped yet, and the range that it replaces is ours.
        let place = |raw: &ash::Device| unsafe { map(raw.handle(), &info, &mut mapped) }.result();
        self.device.call("vkMapMemory2KHR", place)?;
        memory.mapped = mapped as u64;
        (memory.pages, memory.placed) = (Some(pages), true);
        Ok(())
    }

    /// The size with the driver's padding.
    pub(crate) fn memory_bytes(&self) -> u64 {
        self.memory.iter().map(Memory::size).sum::<u64>().max(self.size)
    }

    /// What the offsets and sizes of [`bind`](Self::bind) must be multiples of.
    pub fn bind_alignment(&self) -> u64 {
        self.requirements().alignment
    }

    /// Puts memory, from an offset in it, behind a range of a sparse buffer, or takes it away.
    pub fn bind(&self, offset: u64, size: u64, memory: Option<(&Memory, u64)>) -> Result<()> {
        let device = &self.device;
        // The last queue is the least likely to be busy with a long kernel.
        let queue = device.queues.iter().rfind(|queue| queue.flags.contains(vk::QueueFlags::SPARSE_BINDING));
        let queue = queue.ok_or(Error::Unsupported("bind memory sparsely"))?;
        let (memory, memory_offset) =
            memory.map_or((vk::DeviceMemory::null(), 0), |(memory, at)| (memory.raw, at));
        let bind = |(before, (buffer, resource_offset, size))| {
            let memory_offset = memory_offset + before;
            (
                buffer,
                [vk::SparseMemoryBind { resource_offset, size, memory, memory_offset, ..Default::default() }],
            )
        };
        let binds: Vec<_> = self.parts(offset, size).map(bind).collect();
        let buffers: Vec<_> = (binds.iter())
            .map(|(buffer, binds)| vk::SparseBufferMemoryBindInfo::default().buffer(*buffer).binds(binds))
            .collect();
        let info = [vk::BindSparseInfo::default().buffer_binds(&buffers)];
        // SAFETY: the queue is locked while it is used, and the fence is destroyed only after the wait.
        unsafe {
            let fence = device.call("vkCreateFence", |raw| raw.create_fence(&Default::default(), None))?;
            let bound = device
                .call("vkQueueBindSparse", |raw| {
                    queue.with(|queue| raw.queue_bind_sparse(queue, &info, fence))
                })
                .and_then(|()| {
                    device.call("vkWaitForFences", |raw| raw.wait_for_fences(&[fence], true, u64::MAX))
                });
            if bound.is_err() {
                // The binding may be under way all the same.
                device.drain();
            }
            device.raw.destroy_fence(fence, None);
            bound
        }
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn device_address(&self) -> u64 {
        self.address
    }

    /// Where the host sees it, if it does.
    pub fn host_address(&self) -> Option<u64> {
        self.memory.first().map(|memory| memory.mapped).filter(|&address| address != 0)
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        if !self.adopted {
            // SAFETY: batches hold the buffers that they name.
            unsafe { self.device.raw.destroy_buffer(self.raw, None) }
        }
    }
}
