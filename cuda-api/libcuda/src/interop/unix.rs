//! File descriptors. An import takes its descriptor, even if that turns out to be of nothing: NVIDIA's driver does.

use std::os::fd::{FromRawFd, OwnedFd};

use cuda_types::*;
use vkcuda::internal::interop::ExternalHandle;
use vkcuda::vulkan::ash::vk;

use super::import_failure;
use crate::failure::{Result, invalid, unsupported, valid};

/// # Safety
/// `fd` is the program's to give away, if it is open.
unsafe fn consume<T>(fd: i32, import: impl FnOnce(ExternalHandle) -> vkcuda::Result<T>) -> Result<T> {
    // SAFETY: the program doesn't close it during the call.
    let copy = unsafe { ExternalHandle::duplicate(fd) }.map_err(import_failure)?;
    // SAFETY: it is open, and now ours.
    drop(unsafe { OwnedFd::from_raw_fd(fd) });
    import(copy).map_err(import_failure)
}

/// # Safety
/// As for `cuImportExternalMemory`.
pub unsafe fn import_memory<T>(
    description: &CUDA_EXTERNAL_MEMORY_HANDLE_DESC,
    import: impl FnOnce(ExternalHandle, vk::ExternalMemoryHandleTypeFlags) -> vkcuda::Result<T>,
) -> Result<T> {
    let kind = match description.r#type {
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD => vk::ExternalMemoryHandleTypeFlags::OPAQUE_FD,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_DMABUF_FD => return unsupported("importing dma-bufs"),
        _ => return invalid(),
    };
    // SAFETY: the type says that the handle is a descriptor.
    unsafe { consume(description.handle.fd, |handle| import(handle, kind)) }
}

/// # Safety
/// As for `cuImportExternalSemaphore`.
pub unsafe fn import_semaphore<T>(
    description: &CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC,
    import: impl FnOnce(
        &ExternalHandle,
        vk::ExternalSemaphoreHandleTypeFlags,
        vk::SemaphoreType,
    ) -> vkcuda::Result<T>,
) -> Result<T> {
    let semaphore = match description.r#type {
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD => vk::SemaphoreType::BINARY,
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_FD => vk::SemaphoreType::TIMELINE,
        _ => return invalid(),
    };
    // SAFETY: the type says that the handle is a descriptor.
    let fd = unsafe { description.handle.fd };
    valid(fd >= 0 || semaphore == vk::SemaphoreType::BINARY)?;
    let kind = vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;
    // SAFETY: the program gives it away.
    unsafe { consume(fd, |handle| import(&handle, kind, semaphore)) }
}
