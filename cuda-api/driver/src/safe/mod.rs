//! The public API: thin, typed wrappers that own what they name.
#![warn(missing_docs)]

mod buffer;
mod context;
mod kernel;
mod stream;
pub mod vulkan;

pub use buffer::{Buffer, DevicePointer};
pub use context::{Context, Device};
pub use kernel::{Argument, Kernel, LaunchConfig, Module};
pub use stream::{Event, Stream};
