//! Semaphores that order a stream's work with an engine's, or with another device's.

use std::sync::Arc;

use ash::vk;
use vk_backend::ExternalHandle;

use crate::Result;
use crate::context::Context;

#[derive(Clone)]
pub struct Semaphore {
    pub(crate) raw: Arc<vk_backend::Semaphore>,
    /// A timeline whose waits, on either side, may come before their signals. Otherwise each signal has been
    /// submitted before anyone is asked to wait for it, as Vulkan demands of binary semaphores.
    pub early_waits: bool,
}

impl Semaphore {
    /// # Safety
    /// As for [`vk_backend::Semaphore::adopt`].
    pub unsafe fn wrap(context: &Context, raw: vk::Semaphore) -> Result<Self> {
        context.check_adopted()?;
        // SAFETY: the caller's promise.
        let raw = Arc::new(unsafe { vk_backend::Semaphore::adopt(&context.gpu().vulkan, raw) });
        Ok(Self { raw, early_waits: false })
    }

    /// # Safety
    /// As for [`vk_backend::Semaphore::import`].
    pub unsafe fn import(
        context: &Context,
        handle: &ExternalHandle,
        kind: vk::ExternalSemaphoreHandleTypeFlags,
        semaphore: vk::SemaphoreType,
    ) -> Result<Self> {
        context.check()?;
        // SAFETY: the caller's promise.
        let raw = unsafe { vk_backend::Semaphore::import(&context.gpu().vulkan, handle, kind, semaphore) }?;
        Ok(Self { raw: Arc::new(raw), early_waits: semaphore == vk::SemaphoreType::TIMELINE })
    }
}
