//! Windows. There is no `DllMain`: everything starts at the first call that needs it.

use std::ffi::{CStr, OsString, c_char, c_int};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::ptr::null_mut;

use windows_sys::Win32::Globalization::{CP_ACP, MultiByteToWideChar};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
};

use crate::config::path_variable;
use crate::device::Device;

unsafe extern "C" {
    /// MinGW's own, since that of the C library which it links predates C99.
    #[cfg_attr(target_env = "gnu", link_name = "__mingw_fprintf")]
    pub(crate) fn fprintf(stream: *mut libc::FILE, format: *const c_char, ...) -> c_int;
    safe fn __acrt_iob_func(index: u32) -> *mut libc::FILE;
}

pub(super) fn is_forked() -> bool {
    false
}

/// Libraries' destructors run after every other thread has been killed, ours and the Vulkan driver's too.
pub(super) fn is_exiting() -> bool {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}

/// Keeps this library loaded until the process ends, because its threads outlive a `FreeLibrary`.
pub(crate) fn watch_process() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: the address is inside this library, and the answer goes to a local.
    unsafe { GetModuleHandleExW(flags, watch_process as *const u16, &mut null_mut()) };
}

/// Nothing: a thread's destructors run under the loader's lock, where waiting can deadlock.
pub(crate) fn settle_when_thread_ends(_device: &'static Device) {}

/// Where the user's programs keep their caches.
pub(crate) fn cache_home() -> Option<PathBuf> {
    path_variable("LOCALAPPDATA")
}

/// The file that a C program means by `name`: UTF-8 if it is that, or else text in the program's code page.
pub fn path_from_c(name: &CStr) -> PathBuf {
    if let Ok(text) = name.to_str() {
        return text.into();
    }
    let bytes = name.to_bytes();
    let (mut wide, length) = (vec![0; bytes.len()], bytes.len() as i32);
    // SAFETY: both buffers have that length.
    let written =
        unsafe { MultiByteToWideChar(CP_ACP, 0, bytes.as_ptr(), length, wide.as_mut_ptr(), length) };
    OsString::from_wide(&wide[..written as usize]).into()
}

/// The C library's `stdout`.
pub(crate) fn c_stdout() -> *mut libc::FILE {
    __acrt_iob_func(1)
}
