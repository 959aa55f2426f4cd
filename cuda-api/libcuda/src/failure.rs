//! How a call fails, and what the user is told of it.

use cuda_types::*;
use log::Level;
use vkcuda::ErrorKind;

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// A result code, and for the log what the code can't say.
pub struct Failure {
    pub code: CUresult,
    pub message: Option<(Level, String)>,
}

impl Failure {
    /// A failure that the user must hear of, since the code alone wouldn't tell them what to do.
    pub fn explained(code: CUresult, message: impl ToString) -> Self {
        Self { code, message: Some((Level::Error, message.to_string())) }
    }
}

impl From<CUresult> for Failure {
    fn from(code: CUresult) -> Self {
        Self { code, message: None }
    }
}

impl From<vkcuda::Error> for Failure {
    fn from(error: vkcuda::Error) -> Self {
        // Programs expect the quiet ones, and a context logs its own failure, once.
        let (quiet, loud) = (Level::Debug, Level::Error);
        let (code, level) = match error.kind() {
            ErrorKind::InvalidValue => (CUDA_ERROR_INVALID_VALUE, quiet),
            ErrorKind::OutOfMemory => (CUDA_ERROR_OUT_OF_MEMORY, quiet),
            ErrorKind::Forked => (CUDA_ERROR_NOT_INITIALIZED, loud),
            ErrorKind::ShutDown => (CUDA_ERROR_DEINITIALIZED, quiet),
            ErrorKind::NoDevice => (CUDA_ERROR_NO_DEVICE, loud),
            ErrorKind::InvalidDevice => (CUDA_ERROR_INVALID_DEVICE, quiet),
            ErrorKind::InvalidHandle => (CUDA_ERROR_INVALID_HANDLE, quiet),
            ErrorKind::ContextDestroyed => (CUDA_ERROR_CONTEXT_IS_DESTROYED, quiet),
            ErrorKind::InvalidImage => (CUDA_ERROR_INVALID_IMAGE, loud),
            ErrorKind::NoBinaryForGpu => (CUDA_ERROR_NO_BINARY_FOR_GPU, loud),
            ErrorKind::InvalidPtx => (CUDA_ERROR_INVALID_PTX, loud),
            ErrorKind::CompilationFailed | ErrorKind::NotSupported => (CUDA_ERROR_NOT_SUPPORTED, loud),
            ErrorKind::NotFound => (CUDA_ERROR_NOT_FOUND, quiet),
            ErrorKind::NotReady => (CUDA_ERROR_NOT_READY, quiet),
            ErrorKind::NotPermitted => (CUDA_ERROR_NOT_PERMITTED, quiet),
            ErrorKind::AlreadyRegistered => (CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, quiet),
            ErrorKind::NotRegistered => (CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, quiet),
            ErrorKind::LaunchOutOfResources => (CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, loud),
            ErrorKind::CooperativeLaunchTooLarge => (CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, loud),
            ErrorKind::LaunchFailed | ErrorKind::DeviceLost => (CUDA_ERROR_LAUNCH_FAILED, quiet),
            ErrorKind::IllegalAddress => (CUDA_ERROR_ILLEGAL_ADDRESS, quiet),
            ErrorKind::MisalignedAddress => (CUDA_ERROR_MISALIGNED_ADDRESS, quiet),
            ErrorKind::Assert => (CUDA_ERROR_ASSERT, quiet),
            ErrorKind::StackOverflow => (CUDA_ERROR_HARDWARE_STACK_ERROR, quiet),
            ErrorKind::InvalidProgramCounter => (CUDA_ERROR_INVALID_PC, quiet),
            _ => (CUDA_ERROR_UNKNOWN, loud),
        };
        Self { code, message: Some((level, error.to_string())) }
    }
}

pub fn fail<T>(code: CUresult) -> Result<T> {
    Err(code.into())
}

pub fn require(condition: bool, otherwise: CUresult) -> Result {
    if condition { Ok(()) } else { fail(otherwise) }
}

/// `CUDA_ERROR_INVALID_VALUE` unless the condition holds.
pub fn valid(condition: bool) -> Result {
    require(condition, CUDA_ERROR_INVALID_VALUE)
}

pub fn invalid<T>() -> Result<T> {
    fail(CUDA_ERROR_INVALID_VALUE)
}

/// Refuses a use of a function that serves other uses.
pub fn unsupported<T>(what: &str) -> Result<T> {
    Err(Failure::explained(CUDA_ERROR_NOT_SUPPORTED, format_args!("vkcuda does not support {what}")))
}
