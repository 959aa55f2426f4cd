//! Memory and buffers that someone else made: imported from a handle, or adopted from an engine.

use std::sync::Arc;

use ash::vk;

use super::{Buffer, Memory, MemoryClass, memory_type};
use crate::{Device, Error, ExternalHandle, Features, Result};

/// What another device exported.
pub struct ExternalMemory {
    pub(crate) device: Arc<Device>,
    pub(crate) kind: vk::ExternalMemoryHandleTypeFlags,
    size: u64,
    source: Source,
}

enum Source {
    /// With its memory type.
    Imported(Arc<Memory>, u32),
    /// Vulkan imports a dedicated allocation only together with its buffer or image, so each mapping does that.
    Dedicated(ExternalHandle),
}

impl ExternalMemory {
    /// # Safety
    /// If the driver takes the handle, it is of `kind`, from the same GPU and driver, and has `size` bytes.
    pub unsafe fn import(
        device: &Arc<Device>,
        handle: ExternalHandle,
        kind: vk::ExternalMemoryHandleTypeFlags,
        size: u64,
        dedicated: bool,
    ) -> Result<Self> {
        if !device.has(Features::EXTERNAL_MEMORY) {
            return Err(Error::Unsupported("import memory"));
        }
        let mut memory = Self { device: device.clone(), kind, size, source: Source::Dedicated(handle) };
        if !dedicated {
            let types = memory.unbound_buffer(1)?.requirements().memory_type_bits;
            let (imported, index) = memory.memory_for(types, None)?;
            memory.source = Source::Imported(imported, index);
        }
        Ok(memory)
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    /// A new buffer over its first `size` bytes.
    pub fn buffer(&self, size: u64) -> Result<Buffer> {
        let whole = matches!(self.source, Source::Dedicated(_));
        let buffer = self.unbound_buffer(if whole { self.size } else { size })?;
        let owner = vk::MemoryDedicatedAllocateInfo::default().buffer(buffer.raw);
        let (memory, _) = self.memory_for(buffer.requirements().memory_type_bits, Some(owner))?;
        let mut buffer = buffer.bound_within(memory.raw, 0)?;
        buffer.imported = Some(memory);
        Ok(buffer)
    }

    fn unbound_buffer(&self, size: u64) -> Result<Buffer> {
        let adapter = &self.device.adapter;
        let info = vk::PhysicalDeviceExternalBufferInfo::default().usage(super::USAGE).handle_type(self.kind);
        let mut properties = vk::ExternalBufferProperties::default();
        // SAFETY: the adapter is the instance's.
        unsafe {
            adapter.instance.raw.get_physical_device_external_buffer_properties(
                adapter.raw,
                &info,
                &mut properties,
            )
        };
        let features = properties.external_memory_properties.external_memory_features;
        if !features.contains(vk::ExternalMemoryFeatureFlags::IMPORTABLE) {
            return Err(Error::Unsupported("import this kind of memory handle as a buffer"));
        }
        Buffer::unbound(&self.device, size, vk::BufferCreateFlags::empty(), self.kind)
    }

    /// Its memory, as one of `types`, to bind to the buffer or image that `owner` names.
    pub(crate) fn memory_for(
        &self,
        types: u32,
        owner: Option<vk::MemoryDedicatedAllocateInfo>,
    ) -> Result<(Arc<Memory>, u32)> {
        let device = &self.device;
        let handle = match &self.source {
            Source::Imported(memory, index) if types >> index & 1 == 1 => {
                return Ok((memory.clone(), *index));
            }
            Source::Imported(..) => {
                return Err(Error::Unsupported("put this in memory of the imported type"));
            }
            Source::Dedicated(handle) => handle,
        };
        // CUDA isn't told the exporter's memory type, so each is tried, the likeliest first.
        let mut untried = types & handle.memory_types(device, self.kind)?;
        while let Some(index) = memory_type(device, MemoryClass::Device, untried) {
            untried &= !(1 << index);
            let mut flags =
                vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
            let mut owner = owner;
            let mut info = vk::MemoryAllocateInfo::default()
                .allocation_size(self.size)
                .memory_type_index(index)
                .push_next(&mut flags);
            if let Some(owner) = &mut owner {
                info = info.push_next(owner);
            }
            // SAFETY: the importer vouched for the handle and the size.
            let import = |_: &ash::Device| unsafe { handle.import_memory(device, self.kind, info) };
            match device.call("vkAllocateMemory", import) {
                Ok(raw) => {
                    let (device, size) = (device.clone(), self.size);
                    return Ok((
                        Arc::new(Memory { device, raw, size, mapped: 0, pages: None, placed: false }),
                        index,
                    ));
                }
                // An import takes no device memory, but that is how NVIDIA's driver refuses a handle.
                Err(Error::BadHandle | Error::OutOfDeviceMemory | Error::Call { .. }) => {}
                Err(error) => return Err(error),
            }
        }
        Err(Error::BadHandle)
    }
}

impl Memory {
    pub(crate) fn raw(&self) -> vk::DeviceMemory {
        self.raw
    }
}

impl Buffer {
    /// The first `size` bytes of an engine's buffer, which is never destroyed.
    ///
    /// # Safety
    /// It is the device's, is bound, has so many bytes and the usages for device addresses and transfers, and
    /// outlives the work that uses it.
    pub unsafe fn adopt(device: &Arc<Device>, raw: vk::Buffer, size: u64) -> Self {
        let mut buffer = Self::of_handle(device, raw, size);
        buffer.adopted = true;
        buffer.addressed()
    }

    /// A buffer over `size` bytes at `offset` in an engine's memory, and how far into the buffer they start.
    ///
    /// # Safety
    /// The memory is the device's, was allocated for device addresses and for no resource alone, is of a type
    /// that buffers can have, holds the range, and outlives the work that uses it.
    pub(crate) unsafe fn aliasing(
        device: &Arc<Device>,
        memory: vk::DeviceMemory,
        offset: u64,
        size: u64,
    ) -> Result<(Self, u64)> {
        let unbound = |size| Self::unbound(device, size, vk::BufferCreateFlags::empty(), Default::default());
        let slack = offset % unbound(size)?.requirements().alignment;
        Ok((unbound(slack + size)?.bound_within(memory, offset - slack)?, slack))
    }

    fn bound_within(self, memory: vk::DeviceMemory, offset: u64) -> Result<Self> {
        // SAFETY: the buffer is new, and the callers know that the memory suits it.
        let bind = |raw: &ash::Device| unsafe { raw.bind_buffer_memory(self.raw, memory, offset) };
        self.device.call("vkBindBufferMemory", bind)?;
        Ok(self.addressed())
    }
}
