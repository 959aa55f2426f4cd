//! Buffers, images, semaphores and command buffers that are someone else's: an engine's on an adopted device, or
//! another device's through the operating system's handles.

mod formats;
mod images;
mod memory;
mod mirror;
mod semaphore;

use ash::vk;
pub use vk_backend::{Adapter, DeviceInfo, EngineQueue, ExternalHandle, Held, QueueLock};

pub use self::images::{ImageAccess, WrappedImage};
pub use self::memory::ExternalMemory;
pub(crate) use self::mirror::{Mirror, Mirrors, Touches, View};
pub use self::semaphore::Semaphore;
use crate::context::Context;
use crate::kernel::Launch;
use crate::{Error, ErrorKind, Result};

impl Context {
    /// An engine's handles mean nothing on a device of our own.
    fn check_adopted(&self) -> Result<()> {
        self.check()?;
        let not_adopted = || Error::new(ErrorKind::InvalidHandle, "the context is not on an adopted device");
        self.device().is_adopted().then_some(()).ok_or_else(not_adopted)
    }

    /// Records a launch into an engine's command buffer, whole, and adds what it needs to `held`.
    ///
    /// # Safety
    /// As for [`Held::record`]. While the commands may run, `held` and the memory that the kernel touches are alive.
    pub unsafe fn record_launch(
        &self,
        launch: &Launch,
        commands: vk::CommandBuffer,
        held: &mut Held,
    ) -> Result<()> {
        self.check_adopted()?;
        let gpu = self.gpu();
        let prepared = launch.prepare(self.core(), &gpu.engine_workspace)?;
        // SAFETY: the caller's promise.
        unsafe {
            held.record(&gpu.vulkan, commands, |recorder| {
                prepared.record_whole(gpu, &gpu.engine_workspace, recorder)
            });
        }
        Ok(())
    }
}
