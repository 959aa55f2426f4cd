//! What differs between operating systems: the end of the process, forks, paths and C's streams.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

pub use self::platform::path_from_c;
pub(crate) use self::platform::{c_stdout, cache_home, fprintf, settle_when_thread_ends, watch_process};
use crate::{Error, ErrorKind, Result};

/// Fails where Vulkan can't be called: in the child of a fork, and in destructors that run after ours.
/// A caller must then neither use nor drop what it holds.
pub fn check_process() -> Result<()> {
    if platform::is_forked() {
        Err(Error::new(ErrorKind::Forked, "CUDA can't be used after a fork; start the child with exec"))
    } else if platform::is_exiting() {
        Err(vk_backend::Error::ShutDown.into())
    } else {
        Ok(())
    }
}
