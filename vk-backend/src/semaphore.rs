//! Semaphores that order our work with someone else's: an engine's own, or imported from a handle.

use std::sync::Arc;
use std::time::Duration;

use ash::vk;

use crate::external::TIMELINE_HANDLE;
use crate::{Adapter, Device, Error, ExternalHandle, Features, Frontier, LaneId, Result, Scheduler};

pub struct Semaphore {
    device: Arc<Device>,
    raw: vk::Semaphore,
    adopted: bool,
}

impl Adapter {
    fn imports(&self, kind: vk::ExternalSemaphoreHandleTypeFlags, semaphore: vk::SemaphoreType) -> bool {
        let mut semaphore = vk::SemaphoreTypeCreateInfo::default().semaphore_type(semaphore);
        let info =
            vk::PhysicalDeviceExternalSemaphoreInfo::default().handle_type(kind).push_next(&mut semaphore);
        let mut properties = vk::ExternalSemaphoreProperties::default();
        // SAFETY: the adapter is the instance's.
        unsafe {
            self.instance.raw.get_physical_device_external_semaphore_properties(
                self.raw,
                &info,
                &mut properties,
            )
        };
        properties.external_semaphore_features.contains(vk::ExternalSemaphoreFeatureFlags::IMPORTABLE)
    }

    /// Whether it takes another Vulkan device's timeline semaphores.
    pub fn imports_timelines(&self) -> bool {
        self.capabilities.features.contains(Features::EXTERNAL_SEMAPHORES)
            && self.imports(TIMELINE_HANDLE, vk::SemaphoreType::TIMELINE)
    }
}

impl Semaphore {
    /// An engine's semaphore, which is never destroyed.
    ///
    /// # Safety
    /// It is the device's, and outlives the work that uses it.
    pub unsafe fn adopt(device: &Arc<Device>, raw: vk::Semaphore) -> Self {
        Self { device: device.clone(), raw, adopted: true }
    }

    /// # Safety
    /// If the driver takes the handle, it is of `kind` and of that type of semaphore.
    pub unsafe fn import(
        device: &Arc<Device>,
        handle: &ExternalHandle,
        kind: vk::ExternalSemaphoreHandleTypeFlags,
        semaphore: vk::SemaphoreType,
    ) -> Result<Self> {
        if !device.has(Features::EXTERNAL_SEMAPHORES) || !device.adapter.imports(kind, semaphore) {
            return Err(Error::Unsupported("import this kind of semaphore"));
        }
        let mut semaphore = vk::SemaphoreTypeCreateInfo::default().semaphore_type(semaphore);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut semaphore);
        // SAFETY: timeline semaphores are enabled.
        let raw = device.call("vkCreateSemaphore", |raw| unsafe { raw.create_semaphore(&info, None) })?;
        let semaphore = Self { device: device.clone(), raw, adopted: false };
        // SAFETY: the semaphore is new, and the device takes this kind of handle.
        let import = |_: &ash::Device| unsafe { handle.import_semaphore(device, kind, raw) };
        match device.call("vkImportSemaphore", import) {
            Err(Error::Call { .. }) => Err(Error::BadHandle),
            other => other.map(|()| semaphore),
        }
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// Whether a timeline is at `value` or past it, or gets there within `patience`.
    pub fn reaches(&self, value: u64, patience: Duration) -> Result<bool> {
        let (semaphores, values) = ([self.raw], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        self.device.call("vkWaitSemaphores", |raw| {
            // SAFETY: the semaphore is alive.
            match unsafe { raw.wait_semaphores(&info, patience.as_nanos() as u64) } {
                Err(vk::Result::TIMEOUT) => Ok(false),
                other => other.map(|()| true),
            }
        })
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        if !self.adopted {
            // SAFETY: batches hold the semaphores that they wait for and signal.
            unsafe { self.device.raw.destroy_semaphore(self.raw, None) }
        }
    }
}

impl Scheduler {
    /// Makes what follows `frontier` wait. That holds up the whole lane, so the signal should have been submitted.
    /// A binary semaphore ignores `value`.
    pub fn wait_for(
        &self,
        lane: LaneId,
        frontier: &mut Frontier,
        semaphore: &Arc<Semaphore>,
        value: u64,
    ) -> Result<()> {
        self.record(lane, frontier, |recorder| {
            recorder.hold(semaphore);
            recorder.batch.waits.push((semaphore.raw, value));
        })
    }

    /// Signals after `frontier`. The queue has the signal when this returns.
    pub fn signal(
        &self,
        lane: LaneId,
        frontier: &mut Frontier,
        semaphore: &Arc<Semaphore>,
        value: u64,
    ) -> Result<()> {
        self.record(lane, frontier, |recorder| {
            recorder.hold(semaphore);
            recorder.batch.signals.push((semaphore.raw, value));
        })?;
        self.flush(frontier)
    }
}
