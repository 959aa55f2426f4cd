//! Importing memory, and mapping buffers and arrays onto it.

use std::sync::Arc;

use cuda_types::*;
use vkcuda::internal::interop;
use vkcuda::vulkan::ash::vk;

use super::{import_failure, platform};
use crate::argument::Out;
use crate::array::{Array, MipmappedArray};
use crate::context::Context;
use crate::failure::{Result, valid};
use crate::handles;

pub struct ExternalMemory {
    handle: CUexternalMemory,
    context: CUcontext,
    inner: interop::ExternalMemory,
}

handle_to!(CUexternalMemory => ExternalMemory, else CUDA_ERROR_INVALID_VALUE);

pub unsafe fn cuImportExternalMemory(
    out: Out<CUexternalMemory>,
    description: &CUDA_EXTERNAL_MEMORY_HANDLE_DESC,
) -> Result {
    let (context, &CUDA_EXTERNAL_MEMORY_HANDLE_DESC { size, flags, .. }) = (Context::current()?, description);
    valid(size > 0 && flags & !CUDA_EXTERNAL_MEMORY_DEDICATED == 0 && description.reserved == [0; 16])?;
    // SAFETY: the program vouches for the handle and the size.
    let inner = unsafe {
        platform::import_memory(description, |handle, kind| {
            interop::ExternalMemory::import(&context.inner, handle, kind, size, flags != 0)
        })
    }?;
    let memory = |handle| ExternalMemory { handle: CUexternalMemory(handle), context: context.handle, inner };
    out.set(handles::create(context.as_owner(), memory).handle)
}

pub fn cuExternalMemoryGetMappedBuffer(
    out: Out<CUdeviceptr>,
    memory: Arc<ExternalMemory>,
    description: &CUDA_EXTERNAL_MEMORY_BUFFER_DESC,
) -> Result {
    valid(description.flags == 0 && description.reserved == [0; 16])?;
    let mapped = memory.inner.map(description.offset, description.size);
    out.set(mapped.map_err(import_failure)?.pointer())
}

pub fn cuExternalMemoryGetMappedMipmappedArray(
    out: Out<CUmipmappedArray>,
    memory: Arc<ExternalMemory>,
    description: &CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC,
) -> Result {
    let &CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC { offset, arrayDesc: shape, numLevels: levels, .. } =
        description;
    valid(description.reserved == [0; 16])?;
    let usages = [
        (CUDA_ARRAY3D_SURFACE_LDST, vk::ImageUsageFlags::STORAGE),
        (CUDA_ARRAY3D_COLOR_ATTACHMENT, vk::ImageUsageFlags::COLOR_ATTACHMENT),
    ];
    let usages = usages.into_iter().filter(|(flag, _)| shape.Flags & flag != 0);
    let usage = usages.fold(vk::ImageUsageFlags::empty(), |all, (_, usage)| all | usage);
    let ordinary = CUDA_ARRAY3D_DESCRIPTOR { Flags: shape.Flags & !CUDA_ARRAY3D_COLOR_ATTACHMENT, ..shape };
    let (format, extent, kind) = Array::shape(&ordinary, true)?;
    let mapped = memory.inner.map_array(offset, format, extent, kind, levels, usage);
    let array = Array::unnamed(mapped.map_err(import_failure)?, shape);
    out.set(MipmappedArray::create(&*Context::find(memory.context)?, array))
}

pub fn cuDestroyExternalMemory(memory: Arc<ExternalMemory>) -> Result {
    handles::remove(memory.handle.0);
    Ok(())
}
