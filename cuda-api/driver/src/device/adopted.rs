//! A device that an engine made. It is open while something of ours is on it, and then never again.

use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use ash::vk;
use parking_lot::Mutex;
use vk_backend::{Adapter, EngineQueue, Loan};

use super::Device;
use crate::config::Config;
use crate::context::Context;
use crate::gpu::Gpu;
use crate::{Error, ErrorKind, Result, kernel, process};

/// How long the threads of closed streams may take to let go of the device.
const RELEASE_PATIENCE: Duration = Duration::from_secs(1);

pub(super) struct Adopted {
    gpu: OnceLock<Weak<Gpu>>,
    loan: Loan,
}

impl Adopted {
    pub fn gpu(&self) -> Result<Arc<Gpu>> {
        let gpu = self.gpu.get().and_then(Weak::upgrade);
        gpu.ok_or_else(|| Error::new(ErrorKind::ContextDestroyed, "the adopted device has been released"))
    }
}

impl Context {
    /// A context on an engine's device, which reports `ordinal` as its own.
    ///
    /// # Safety
    /// As for [`vk_backend::Device::adopt`]. The loan is over when [`Device::wait_for_release`] says so.
    pub unsafe fn adopt(
        adapter: &Arc<Adapter>,
        ordinal: usize,
        device: vk::Device,
        info: &vk::DeviceCreateInfo,
        queue: EngineQueue,
    ) -> Result<Self> {
        process::check_process()?;
        process::watch_process();
        let (config, mut capabilities) = (Config::get()?, adapter.capabilities.clone());
        config.profile.inspect(|profile| profile.restrict(&mut capabilities));
        // SAFETY: the caller's promise.
        let (vulkan, loan) =
            unsafe { vk_backend::Device::adopt(adapter, capabilities, device, info, queue) }?;
        // Contexts name their device for ever, so this little is never freed.
        let device: &'static Device = Box::leak(Box::new(Device {
            ordinal,
            adapter: adapter.clone(),
            capabilities: vulkan.capabilities().clone(),
            config,
            open: Mutex::new(None),
            target: OnceLock::new(),
            always_checked: false,
            adopted: Some(Adopted { gpu: OnceLock::new(), loan }),
        }));
        let gpu = Arc::new(Gpu::new(device, vulkan)?);
        device.adopted.iter().for_each(|adopted| _ = adopted.gpu.set(Arc::downgrade(&gpu)));
        // Probing waits for the queue, which a launch inside a frame must not.
        device.target()?;
        Self::new(device)
    }
}

impl Device {
    pub fn is_adopted(&self) -> bool {
        self.adopted.is_some()
    }

    /// Succeeds once nothing of ours is left on an adopted device, so that the engine can destroy it.
    pub fn wait_for_release(&self) -> Result<()> {
        let Some(Adopted { loan, .. }) = &self.adopted else { return Ok(()) };
        kernel::finish_compiling_ahead();
        let start = Instant::now();
        while !loan.is_over() {
            if start.elapsed() > RELEASE_PATIENCE {
                let message = "something that was made on the adopted device is still alive";
                return Err(Error::new(ErrorKind::InvalidHandle, message));
            }
            std::thread::sleep(Duration::from_micros(200));
        }
        Ok(())
    }

    /// Whether it takes another Vulkan device's timeline semaphores.
    pub fn imports_timelines(&self) -> bool {
        self.adapter.imports_timelines()
    }
}
