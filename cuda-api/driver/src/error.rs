//! What can go wrong.

use std::sync::Arc;

/// A result whose error is this crate's.
pub type Result<T> = std::result::Result<T, Error>;

/// What kind of thing went wrong. Each is one of CUDA's error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument is out of range, or a pointer names the wrong memory.
    InvalidValue,
    /// The host or the device has too little memory. Freeing some helps.
    OutOfMemory,
    /// There is no Vulkan loader, no driver, or no device that can run kernels.
    NoDevice,
    /// No device has that number.
    InvalidDevice,
    /// An object belongs to another context, or is in no state for the call.
    InvalidHandle,
    /// The context has been closed.
    ContextDestroyed,
    /// The bytes are no module in a format that we read.
    InvalidImage,
    /// The module has machine code only, and no PTX.
    NoBinaryForGpu,
    /// The PTX is not valid, or does not link.
    InvalidPtx,
    /// The kernel is valid, but could not be translated or compiled for this device.
    CompilationFailed,
    /// The module has nothing of that name.
    NotFound,
    /// The work has not finished.
    NotReady,
    /// The device can't do it.
    NotSupported,
    /// A host function tried to wait for the device.
    NotPermitted,
    /// Part of the range is registered already.
    AlreadyRegistered,
    /// No registered range starts at the pointer.
    NotRegistered,
    /// The block needs more threads or memory than the device has.
    LaunchOutOfResources,
    /// The device can't promise to run all of the grid's blocks at once.
    CooperativeLaunchTooLarge,
    /// A kernel trapped or deadlocked. The context stays failed.
    LaunchFailed,
    /// A kernel's `assert` failed. The context stays failed.
    Assert,
    /// A kernel ran out of stack. The context stays failed.
    StackOverflow,
    /// A kernel called something that is no function. The context stays failed.
    InvalidProgramCounter,
    /// A kernel used memory that isn't its to use. The context stays failed.
    IllegalAddress,
    /// The Vulkan device was lost. Its contexts stay failed, but a new one works.
    DeviceLost,
    /// The process is the child of a fork, which can't use its parent's devices.
    Forked,
    /// The process is exiting, and its devices have been shut down.
    ShutDown,
    /// The Vulkan driver failed in a way that no other kind describes.
    Unknown,
    /// In checked mode, a kernel made an access that is not aligned to its size. The context stays failed.
    MisalignedAddress,
}

/// A failure, with a message for the user.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: Arc<str>,
    vulkan: Option<Arc<vk_backend::Error>>,
}

impl Error {
    #[doc(hidden)]
    pub fn new(kind: ErrorKind, message: impl Into<Arc<str>>) -> Self {
        Self { kind, message: message.into(), vulkan: None }
    }

    pub(crate) fn invalid(message: impl Into<Arc<str>>) -> Self {
        Self::new(ErrorKind::InvalidValue, message)
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    #[doc(hidden)]
    pub fn vulkan_error(&self) -> Option<&vk_backend::Error> {
        self.vulkan.as_deref()
    }
}

#[doc(hidden)]
impl From<vk_backend::Error> for Error {
    fn from(error: vk_backend::Error) -> Self {
        use vk_backend::Error as Vulkan;
        let kind = match error {
            Vulkan::NoLoader(_) | Vulkan::NoDriver | Vulkan::NoValidationLayer => ErrorKind::NoDevice,
            Vulkan::OutOfHostMemory | Vulkan::OutOfDeviceMemory => ErrorKind::OutOfMemory,
            Vulkan::DeviceLost => ErrorKind::DeviceLost,
            Vulkan::ShutDown => ErrorKind::ShutDown,
            Vulkan::BadHandle => ErrorKind::InvalidHandle,
            Vulkan::Unsupported(_) | Vulkan::Unsuitable(_) => ErrorKind::NotSupported,
            Vulkan::Call { .. } => ErrorKind::Unknown,
        };
        Self { kind, message: error.to_string().into(), vulkan: Some(Arc::new(error)) }
    }
}

impl From<ptx_to_spirv::Error> for Error {
    fn from(error: ptx_to_spirv::Error) -> Self {
        use ptx_to_spirv::ErrorKind as Ptx;
        let kind = match error.kind() {
            Ptx::Invalid | Ptx::Link => ErrorKind::InvalidPtx,
            Ptx::NotFound => ErrorKind::NotFound,
            _ => ErrorKind::CompilationFailed,
        };
        Self::new(kind, error.to_string())
    }
}
