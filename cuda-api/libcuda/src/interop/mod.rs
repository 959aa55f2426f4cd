//! Memory and semaphores that a graphics API exports.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

mod memory;
mod semaphore;

use cuda_types::*;
use vkcuda::ErrorKind;

pub use self::memory::*;
pub use self::semaphore::*;
use crate::failure::Failure;

/// A handle that is of nothing has no code of its own.
fn import_failure(error: impl Into<vkcuda::Error>) -> Failure {
    match error.into() {
        error if error.kind() == ErrorKind::InvalidHandle => Failure::explained(CUDA_ERROR_UNKNOWN, error),
        error => error.into(),
    }
}
