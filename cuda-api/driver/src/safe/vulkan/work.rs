//! Ordering kernels with an engine's work: by its semaphores, or inside its command buffers.

use std::fmt;

use ash::vk;
use vk_backend::Held;

use crate::{Argument, Context, Kernel, LaunchConfig, Result, Stream, interop};

/// An engine's semaphore, of either type. A binary one ignores values.
#[derive(Clone)]
pub struct Semaphore(interop::Semaphore);

impl Semaphore {
    /// # Safety
    /// It is of the context's adopted device, and outlives the work that waits for it or signals it. Those waits
    /// and signals keep Vulkan's rules, such as that a timeline only rises.
    pub unsafe fn adopt(context: &Context, raw: vk::Semaphore) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { interop::Semaphore::wrap(&context.0, raw) }.map(Self)
    }

    /// The same timeline semaphore, for a stream that may be asked to wait before the signal has been submitted.
    /// Such a wait goes through a thread of the stream's, so that it can't block the queue.
    ///
    /// # Safety
    /// As for [`adopt`](Self::adopt), and it is a timeline.
    pub unsafe fn adopt_with_early_waits(context: &Context, raw: vk::Semaphore) -> Result<Self> {
        // SAFETY: the caller's promise.
        let Self(semaphore) = unsafe { Self::adopt(context, raw) }?;
        Ok(Self(interop::Semaphore { early_waits: true, ..semaphore }))
    }
}

impl fmt::Debug for Semaphore {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Semaphore").field("early_waits", &self.0.early_waits).finish_non_exhaustive()
    }
}

impl Stream {
    /// Makes its later work wait for the semaphore. The host doesn't wait. Submit the signal first, or the queue
    /// stands still until it comes from elsewhere.
    pub fn wait_semaphore(&self, semaphore: &Semaphore, value: u64) -> Result<()> {
        self.0.wait_for(&semaphore.0, value)
    }

    /// Signals the semaphore after its work so far. The queue has that work and the signal when this returns,
    /// unless an early wait holds the stream.
    pub fn signal_semaphore(&self, semaphore: &Semaphore, value: u64) -> Result<()> {
        self.0.signal(&semaphore.0, value)
    }
}

/// What a launch in an engine's command buffer needs. Keep it until the command buffer won't run again.
#[must_use = "the launch needs this for as long as its command buffer may run"]
pub struct Recorded {
    _held: Held,
}

impl fmt::Debug for Recorded {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recorded").finish_non_exhaustive()
    }
}

impl Kernel {
    /// Records a launch into an engine's command buffer, as `vkCmdDispatch` would: the engine places the barriers
    /// around it, for the compute stage. It replaces the bound compute pipeline and the push constants.
    ///
    /// # Errors
    /// As for [`launch`](Self::launch), and if the kernel's context is not adopted.
    ///
    /// # Safety
    /// The command buffer is of the adopted queue's family, and is recording outside a render pass. While it may run,
    /// the result and all that the kernel touches are alive. Command buffers with launches in them go to one queue.
    pub unsafe fn record(
        &self,
        commands: vk::CommandBuffer,
        config: LaunchConfig,
        arguments: &[&dyn Argument],
    ) -> Result<Recorded> {
        let mut held = Held::default();
        // SAFETY: the caller's promise.
        unsafe {
            self.context.0.record_launch(&self.with_arguments(config, arguments)?, commands, &mut held)
        }?;
        Ok(Recorded { _held: held })
    }
}
