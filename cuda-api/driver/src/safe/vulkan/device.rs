//! Adopting an engine's device, and giving it back.

use std::ffi::CStr;
use std::fmt;
use std::sync::Arc;

use ash::vk;
use vk_backend::{Adapter, DeviceInfo, EngineQueue, QueueLock};

use crate::safe::context::Context;
use crate::{Result, context};

/// One of an engine's physical devices that can run kernels.
#[derive(Clone)]
pub struct PhysicalDevice(Arc<Adapter>);

impl PhysicalDevice {
    /// # Errors
    /// [`NotSupported`](crate::ErrorKind::NotSupported), with what it lacks, if it can't run kernels.
    ///
    /// # Safety
    /// The three belong together, the instance asked for Vulkan 1.2 or later, and the entry and the instance outlive
    /// every use of the result and of what comes from it.
    pub unsafe fn new(entry: &ash::Entry, instance: &ash::Instance, raw: vk::PhysicalDevice) -> Result<Self> {
        // SAFETY: the caller's promise.
        Ok(Self(unsafe { Adapter::adopt(entry.static_fn().get_instance_proc_addr, instance.handle(), raw) }?))
    }

    /// The device extensions that kernels can use here. Without one, what it gives is emulated or refused.
    pub fn extensions(&self) -> Vec<&'static CStr> {
        self.0.wanted_extensions()
    }

    /// The features that a device must be made with, as Vulkan spells them.
    pub fn required_features(&self) -> Vec<&'static str> {
        self.0.required_features()
    }

    /// `info` with those extensions and features, and with the optional features that make kernels faster.
    ///
    /// # Safety
    /// `info` is valid for `vkCreateDevice`. Where its chain has a struct for a feature, the flag is set there, so
    /// nothing else may be reading those structs.
    pub unsafe fn amend<'a>(&self, info: &vk::DeviceCreateInfo<'a>) -> DeviceInfo<'a> {
        // SAFETY: the caller's promise.
        unsafe { self.0.amend(info) }
    }

    /// A context whose memory and work are on the engine's device and queue.
    ///
    /// # Errors
    /// [`NotSupported`](crate::ErrorKind::NotSupported), with their names, if `info` lacks required features.
    ///
    /// # Safety
    /// The device was made from this physical device with `info`, has the queue, and is not destroyed until
    /// [`Context::release`] has succeeded.
    pub unsafe fn adopt(
        &self,
        device: vk::Device,
        info: &vk::DeviceCreateInfo,
        queue: Queue,
    ) -> Result<Context> {
        // SAFETY: the caller's promise.
        unsafe { context::Context::adopt(&self.0, 0, device, info, queue.0) }.map(Context)
    }
}

impl fmt::Debug for PhysicalDevice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PhysicalDevice").field(&self.0.identity.name).finish()
    }
}

/// The queue that all of an adopted context's streams submit to. Its family must be able to compute.
#[derive(Clone)]
pub struct Queue(EngineQueue);

impl Queue {
    /// A queue that the engine leaves alone. It must not call `vkDeviceWaitIdle` either, which uses every queue.
    pub fn exclusive(family: u32, raw: vk::Queue) -> Self {
        Self(EngineQueue { family, raw, lock: None })
    }

    /// A queue that the engine uses too, only ever with `lock` held. It must not hold that while it calls vkcuda.
    pub fn shared(family: u32, raw: vk::Queue, lock: Arc<dyn QueueLock>) -> Self {
        Self(EngineQueue { family, raw, lock: Some(lock) })
    }
}

impl fmt::Debug for Queue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Queue").field("family", &self.0.family).field("raw", &self.0.raw).finish()
    }
}

impl Context {
    /// Drops an adopted context, and makes sure that nothing of vkcuda's is left on its device. After a success the
    /// engine may destroy the device. On any other context this is only a drop.
    ///
    /// # Errors
    /// [`InvalidHandle`](crate::ErrorKind::InvalidHandle) if a module, stream, buffer or anything else of the
    /// context has not been dropped.
    pub fn release(self) -> Result<()> {
        let device = self.0.device();
        drop(self);
        device.wait_for_release()
    }
}
