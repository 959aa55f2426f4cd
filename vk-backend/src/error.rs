//! What can go wrong in Vulkan.

use ash::vk;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("no Vulkan loader: {0}")]
    NoLoader(String),
    #[error("the Vulkan loader found no driver")]
    NoDriver,
    #[error("validation was asked for, but VK_LAYER_KHRONOS_validation is not installed")]
    NoValidationLayer,
    #[error("out of host memory")]
    OutOfHostMemory,
    #[error("out of device memory")]
    OutOfDeviceMemory,
    #[error("the Vulkan device was lost")]
    DeviceLost,
    #[error("the process is exiting")]
    ShutDown,
    #[error("the Vulkan device can't {0}")]
    Unsupported(&'static str),
    #[error("{0}")]
    Unsuitable(String),
    #[error("the handle is of nothing that the Vulkan driver can import")]
    BadHandle,
    #[error("{call} failed with {result:?}")]
    Call { call: &'static str, result: vk::Result },
}

impl Error {
    pub(crate) fn from_call(call: &'static str, result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_MEMORY_MAP_FAILED => {
                Self::OutOfHostMemory
            }
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_TOO_MANY_OBJECTS => {
                Self::OutOfDeviceMemory
            }
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_INVALID_EXTERNAL_HANDLE => Self::BadHandle,
            vk::Result::ERROR_INCOMPATIBLE_DRIVER => Self::NoDriver,
            _ => Self::Call { call, result },
        }
    }
}
