//! The operating system's handles to memory and semaphores that another Vulkan or Direct3D device exports.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use self::platform::ExternalHandle;
pub(crate) use self::platform::{MEMORY_EXTENSION, SEMAPHORE_EXTENSION, TIMELINE_HANDLE};
