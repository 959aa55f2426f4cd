//! Win32 handles and names. A handle stays the program's, which may close it after the import.

use cuda_types::*;
use vkcuda::internal::interop::ExternalHandle;
use vkcuda::vulkan::ash::vk;

use super::import_failure;
use crate::failure::{Result, invalid, unsupported, valid};

/// # Safety
/// `name` is null, or a UTF-16 string with a terminator.
unsafe fn borrow(handle: *mut c_void, name: *const c_void, is_global: bool) -> Result<ExternalHandle> {
    valid(handle.is_null() != name.is_null() && (name.is_null() || !is_global))?;
    if is_global {
        return Ok(ExternalHandle::Global(handle as vk::HANDLE));
    }
    if name.is_null() {
        // SAFETY: the program doesn't close it during the call.
        return unsafe { ExternalHandle::duplicate(handle) }.map_err(import_failure);
    }
    // SAFETY: the caller's promise.
    let units = (0..).map(|index| unsafe { name.cast::<u16>().add(index).read_unaligned() });
    Ok(ExternalHandle::Name(units.take_while(|&unit| unit != 0).chain([0]).collect()))
}

/// # Safety
/// As for `cuImportExternalMemory`.
pub unsafe fn import_memory<T>(
    description: &CUDA_EXTERNAL_MEMORY_HANDLE_DESC,
    import: impl FnOnce(ExternalHandle, vk::ExternalMemoryHandleTypeFlags) -> vkcuda::Result<T>,
) -> Result<T> {
    use vk::ExternalMemoryHandleTypeFlags as Kind;
    let kind = match description.r#type {
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32 => Kind::OPAQUE_WIN32,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_WIN32_KMT => Kind::OPAQUE_WIN32_KMT,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP => Kind::D3D12_HEAP,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE => Kind::D3D12_RESOURCE,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE => Kind::D3D11_TEXTURE,
        CU_EXTERNAL_MEMORY_HANDLE_TYPE_D3D11_RESOURCE_KMT => Kind::D3D11_TEXTURE_KMT,
        other => return other.name().map_or_else(invalid, unsupported),
    };
    let is_resource = kind.intersects(Kind::D3D12_RESOURCE | Kind::D3D11_TEXTURE | Kind::D3D11_TEXTURE_KMT);
    valid(!is_resource || description.flags & CUDA_EXTERNAL_MEMORY_DEDICATED != 0)?;
    let is_global = kind.intersects(Kind::OPAQUE_WIN32_KMT | Kind::D3D11_TEXTURE_KMT);
    // SAFETY: the type says that the handle is Win32's.
    let handle =
        unsafe { borrow(description.handle.win32.handle, description.handle.win32.name, is_global) }?;
    import(handle, kind).map_err(import_failure)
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
    use vk::{ExternalSemaphoreHandleTypeFlags as Kind, SemaphoreType as Type};
    let (kind, semaphore) = match description.r#type {
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32 => (Kind::OPAQUE_WIN32, Type::BINARY),
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_WIN32_KMT => (Kind::OPAQUE_WIN32_KMT, Type::BINARY),
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_TIMELINE_SEMAPHORE_WIN32 => (Kind::OPAQUE_WIN32, Type::TIMELINE),
        // Vulkan has one kind of handle for the fences of both.
        CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE | CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D11_FENCE => {
            (Kind::D3D12_FENCE, Type::TIMELINE)
        }
        other => return other.name().map_or_else(invalid, unsupported),
    };
    let is_global = kind == Kind::OPAQUE_WIN32_KMT;
    // SAFETY: the type says that the handle is Win32's.
    let handle =
        unsafe { borrow(description.handle.win32.handle, description.handle.win32.name, is_global) }?;
    import(&handle, kind, semaphore).map_err(import_failure)
}
