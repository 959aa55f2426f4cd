//! Importing from Win32 handles and names. Vulkan never takes such a handle over.

use std::ffi::CStr;
use std::os::windows::io::{AsRawHandle, BorrowedHandle, OwnedHandle, RawHandle};
use std::ptr::null;

use ash::prelude::VkResult;
use ash::{khr, vk};

use crate::{Device, Error, Result};

pub const MEMORY_EXTENSION: &CStr = khr::external_memory_win32::NAME;
pub const SEMAPHORE_EXTENSION: &CStr = khr::external_semaphore_win32::NAME;
pub const TIMELINE_HANDLE: vk::ExternalSemaphoreHandleTypeFlags =
    vk::ExternalSemaphoreHandleTypeFlags::OPAQUE_WIN32;

/// What can be imported any number of times.
pub enum ExternalHandle {
    /// A handle of our own.
    Nt(OwnedHandle),
    /// A global ("KMT") handle, which has no owner and lasts as long as its object.
    Global(vk::HANDLE),
    /// With its terminator.
    Name(Vec<u16>),
}

impl ExternalHandle {
    /// # Safety
    /// Nothing closes `handle` during the call.
    pub unsafe fn duplicate(handle: RawHandle) -> Result<Self> {
        // SAFETY: the caller's promise. Duplicating a value that is no handle only fails.
        unsafe { BorrowedHandle::borrow_raw(handle) }
            .try_clone_to_owned()
            .map(Self::Nt)
            .map_err(|_| Error::BadHandle)
    }

    fn handle_and_name(&self) -> (vk::HANDLE, vk::LPCWSTR) {
        match self {
            Self::Nt(handle) => (handle.as_raw_handle() as vk::HANDLE, null()),
            Self::Global(handle) => (*handle, null()),
            Self::Name(name) => (0, name.as_ptr()),
        }
    }

    /// The memory types that it may be of. Only a handle of Direct3D's tells.
    pub(crate) fn memory_types(
        &self,
        device: &Device,
        kind: vk::ExternalMemoryHandleTypeFlags,
    ) -> Result<u32> {
        use vk::ExternalMemoryHandleTypeFlags as Kind;
        let (handle, _) = self.handle_and_name();
        if handle == 0 || kind.intersects(Kind::OPAQUE_WIN32 | Kind::OPAQUE_WIN32_KMT) {
            return Ok(u32::MAX);
        }
        let extension = khr::external_memory_win32::Device::new(&device.adapter.instance.raw, &device.raw);
        let mut properties = vk::MemoryWin32HandlePropertiesKHR::default();
        // SAFETY: the extension is enabled, and the handle is not opaque.
        let query = |_: &ash::Device| unsafe {
            extension.get_memory_win32_handle_properties(kind, handle, &mut properties)
        };
        device.call("vkGetMemoryWin32HandlePropertiesKHR", query)?;
        Ok(properties.memory_type_bits)
    }

    /// # Safety
    /// `info` is valid for memory of this kind of handle.
    pub(crate) unsafe fn import_memory(
        &self,
        device: &Device,
        kind: vk::ExternalMemoryHandleTypeFlags,
        info: vk::MemoryAllocateInfo,
    ) -> VkResult<vk::DeviceMemory> {
        let (handle, name) = self.handle_and_name();
        let mut import =
            vk::ImportMemoryWin32HandleInfoKHR::default().handle_type(kind).handle(handle).name(name);
        // SAFETY: the caller's promise.
        unsafe { device.raw.allocate_memory(&{ info }.push_next(&mut import), None) }
    }

    /// # Safety
    /// The semaphore is new, and the device can import this kind of handle into it.
    pub(crate) unsafe fn import_semaphore(
        &self,
        device: &Device,
        kind: vk::ExternalSemaphoreHandleTypeFlags,
        semaphore: vk::Semaphore,
    ) -> VkResult<()> {
        let extension = khr::external_semaphore_win32::Device::new(&device.adapter.instance.raw, &device.raw);
        let (handle, name) = self.handle_and_name();
        let info = vk::ImportSemaphoreWin32HandleInfoKHR::default().semaphore(semaphore).handle_type(kind);
        // SAFETY: the caller's promise.
        unsafe { extension.import_semaphore_win32_handle(&info.handle(handle).name(name)) }
    }
}
