//! Linux.

use std::cell::OnceCell;
use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

pub(crate) use libc::fprintf;
use vk_backend::DeviceKind;

use super::check_process;
use crate::config::path_variable;
use crate::device::{self, Device};

static FORKED: AtomicBool = AtomicBool::new(false);
static EXITING: AtomicBool = AtomicBool::new(false);

pub(super) fn is_forked() -> bool {
    FORKED.load(Ordering::Relaxed)
}

pub(super) fn is_exiting() -> bool {
    EXITING.load(Ordering::Relaxed)
}

/// Exit handlers run last in, first out, so call this after whatever may make a driver add its own.
pub(crate) fn watch_process() {
    extern "C" fn in_child() {
        FORKED.store(true, Ordering::Relaxed);
    }

    /// Stops the devices' work, before the Vulkan drivers' own exit handlers pull the ground from under it.
    extern "C" fn at_exit() {
        if !is_forked() && !EXITING.swap(true, Ordering::Relaxed) {
            crate::kernel::finish_compiling_ahead();
            device::found_so_far().for_each(|device| device.if_open(|gpu| gpu.scheduler.shut_down()));
        }
    }

    static FORKS: Once = Once::new();
    // SAFETY: neither handler unwinds, and libc drops both if this library is unloaded.
    unsafe {
        FORKS.call_once(|| _ = libc::pthread_atfork(None, None, Some(in_child)));
        libc::atexit(at_exit);
    }
}

/// Makes this thread wait for a CPU device when it ends, as it does if it calls `exit`.
///
/// Such a driver compiles on threads of its own, and its compiler adds exit handlers as it goes. Those
/// would run before ours, but a thread's destructors run before them all.
pub(crate) fn settle_when_thread_ends(device: &'static Device) {
    struct Settle(&'static Device);

    impl Drop for Settle {
        fn drop(&mut self) {
            if check_process().is_ok() {
                self.0.if_open(|gpu| gpu.scheduler.settle());
            }
        }
    }

    thread_local! {
        static SETTLE: OnceCell<Settle> = const { OnceCell::new() };
    }
    if device.identity().kind == DeviceKind::Cpu {
        SETTLE.try_with(|settle| _ = settle.get_or_init(|| Settle(device))).ok();
    }
}

/// Where the user's programs keep their caches.
pub(crate) fn cache_home() -> Option<PathBuf> {
    let stated = path_variable("XDG_CACHE_HOME").filter(|path| path.is_absolute());
    stated.or_else(|| Some(path_variable("HOME")?.join(".cache")))
}

/// The file that a C program means by `name`.
pub fn path_from_c(name: &CStr) -> PathBuf {
    OsStr::from_bytes(name.to_bytes()).into()
}

/// The C library's `stdout`.
pub(crate) fn c_stdout() -> *mut libc::FILE {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
    }
    // SAFETY: the C library sets it before any of our code runs.
    unsafe { stdout }
}
