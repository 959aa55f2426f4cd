//! Importing from file descriptors.

use std::ffi::CStr;
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::{BorrowedFd, FromRawFd, IntoRawFd, RawFd};
use std::os::unix::fs::MetadataExt;

use ash::prelude::VkResult;
use ash::{khr, vk};

use crate::{Device, Error, Result};

pub const MEMORY_EXTENSION: &CStr = khr::external_memory_fd::NAME;
pub const SEMAPHORE_EXTENSION: &CStr = khr::external_semaphore_fd::NAME;
pub const TIMELINE_HANDLE: vk::ExternalSemaphoreHandleTypeFlags =
    vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_FD;

/// A descriptor of our own, which can be imported any number of times.
pub struct ExternalHandle(File);

impl ExternalHandle {
    /// # Safety
    /// Nothing closes `fd` during the call.
    pub unsafe fn duplicate(fd: RawFd) -> Result<Self> {
        // SAFETY: the caller's promise. Duplicating a number that is not open only fails.
        let copy = (fd >= 0).then(|| unsafe { BorrowedFd::borrow_raw(fd) }.try_clone_to_owned().ok());
        copy.flatten().map(|copy| Self(copy.into())).ok_or(Error::BadHandle)
    }

    /// Gives Vulkan a copy, which is Vulkan's if the import succeeds.
    fn give<T>(&self, import: impl FnOnce(RawFd) -> VkResult<T>) -> VkResult<T> {
        let fd = self.0.try_clone().map_err(|_| vk::Result::ERROR_TOO_MANY_OBJECTS)?.into_raw_fd();
        import(fd).inspect_err(|_| {
            // Lavapipe closes the copy after a failure too, so it is closed only if it is still our file.
            // SAFETY: until that is known, it is only asked what it is.
            let copy = ManuallyDrop::new(unsafe { File::from_raw_fd(fd) });
            let identity = |file: &File| file.metadata().ok().map(|it| (it.dev(), it.ino()));
            if identity(&copy) == identity(&self.0) {
                drop(ManuallyDrop::into_inner(copy));
            }
        })
    }

    /// The memory types that it may be of. An opaque handle doesn't tell.
    pub(crate) fn memory_types(&self, _: &Device, _: vk::ExternalMemoryHandleTypeFlags) -> Result<u32> {
        Ok(u32::MAX)
    }

    /// # Safety
    /// `info` is valid for memory of this kind of handle.
    pub(crate) unsafe fn import_memory(
        &self,
        device: &Device,
        kind: vk::ExternalMemoryHandleTypeFlags,
        info: vk::MemoryAllocateInfo,
    ) -> VkResult<vk::DeviceMemory> {
        self.give(|fd| {
            let mut import = vk::ImportMemoryFdInfoKHR::default().handle_type(kind).fd(fd);
            // SAFETY: the caller's promise.
            unsafe { device.raw.allocate_memory(&{ info }.push_next(&mut import), None) }
        })
    }

    /// # Safety
    /// The semaphore is new, and the device can import this kind of handle into it.
    pub(crate) unsafe fn import_semaphore(
        &self,
        device: &Device,
        kind: vk::ExternalSemaphoreHandleTypeFlags,
        semaphore: vk::Semaphore,
    ) -> VkResult<()> {
        let extension = khr::external_semaphore_fd::Device::new(&device.adapter.instance.raw, &device.raw);
        let info = vk::ImportSemaphoreFdInfoKHR::default().semaphore(semaphore).handle_type(kind);
        // SAFETY: the caller's promise.
        self.give(|fd| unsafe { extension.import_semaphore_fd(&info.fd(fd)) })
    }
}
