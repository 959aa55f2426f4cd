//! Running kernels on an engine's own Vulkan device, on its buffers and images, inside its frame.
//!
//! ```no_run
//! use std::sync::{Arc, Mutex};
//! use vkcuda::vulkan::ash::{self, vk};
//! use vkcuda::vulkan::{PhysicalDevice, Queue};
//!
//! # unsafe fn start(entry: &ash::Entry, instance: &ash::Instance, physical: vk::PhysicalDevice,
//! #     info: vk::DeviceCreateInfo, family: u32) -> Result<(), Box<dyn std::error::Error>> { unsafe {
//! let gpu = PhysicalDevice::new(entry, instance, physical)?;
//! let amended = gpu.amend(&info);
//! let device = instance.create_device(physical, amended.info(), None)?;
//! let (queue, lock) = (device.get_device_queue(family, 0), Arc::new(Mutex::new(())));
//! let context = gpu.adopt(device.handle(), amended.info(), Queue::shared(family, queue, lock.clone()))?;
//! // Modules, streams and buffers of `context` are now on `device`.
//! context.release()?;
//! device.destroy_device(None);
//! # Ok(()) } }
//! ```
//!
//! Nothing that is adopted is ever destroyed. `docs/embedding.md` is the guide.

mod device;
mod image;
mod work;

/// The version of `ash` whose types this module takes.
pub use ash;
pub use vk_backend::{DeviceInfo, QueueLock};

pub use self::device::{PhysicalDevice, Queue};
pub use self::image::{Image, ImageHandle};
pub use self::work::{Recorded, Semaphore};
