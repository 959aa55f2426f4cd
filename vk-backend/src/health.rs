//! How a device stops working: lost, given up, or shut down with the process.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Once, OnceLock};
use std::thread;
use std::time::Duration;

use ash::prelude::VkResult;
use ash::{ext, vk};

use crate::{Device, Error, Features, Result};

/// How often a call that is short of memory is tried, a millisecond apart, before the device is given up.
const ATTEMPTS: u32 = 8;
/// The same, for the wait after which a queue's memory is freed whatever happens.
const DRAIN_ATTEMPTS: u32 = 5000;

pub(crate) struct Health {
    /// Why the device takes no more work.
    stopped: OnceLock<Error>,
    drained: Once,
    /// The failure for which we gave up a device that the driver had not lost.
    given_up: OnceLock<Error>,
    /// The driver itself has said that the device is lost.
    truly_lost: AtomicBool,
}

impl Health {
    pub fn new() -> Self {
        let (stopped, given_up, truly_lost) = Default::default();
        Self { stopped, drained: Once::new(), given_up, truly_lost }
    }

    /// For a caller that holds a queue's lock, and so can't wait for the queues to drain.
    pub fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }
}

/// Repeats a call that changes nothing when it fails for want of memory.
fn persist<T>(attempts: u32, mut call: impl FnMut() -> VkResult<T>) -> VkResult<T> {
    for _ in 1..attempts {
        match call() {
            Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY) => {
                thread::sleep(Duration::from_millis(1));
            }
            outcome => return outcome,
        }
    }
    call()
}

impl Device {
    /// Fails for good once the device has stopped. After a loss it runs nothing, so memory can be freed.
    pub fn check(&self) -> Result<()> {
        match self.health.stopped.get() {
            None => Ok(()),
            Some(Error::DeviceLost) => {
                self.health.drained.call_once(|| self.drain());
                Err(Error::DeviceLost)
            }
            Some(other) => Err(other.clone()),
        }
    }

    pub fn is_lost(&self) -> bool {
        self.check() == Err(Error::DeviceLost)
    }

    /// Takes no more work. The first reason stays, and is returned.
    pub(crate) fn stop(&self, reason: Error) -> Error {
        let reason = self.health.stopped.get_or_init(|| reason).clone();
        self.check().err().unwrap_or(reason)
    }

    /// For a failure after which we can't know what has run, or promise that accepted work will.
    pub(crate) fn give_up(&self, failure: Error) -> Error {
        if !self.health.is_stopped() {
            self.health.given_up.set(failure).ok();
        }
        self.stop(Error::DeviceLost)
    }

    /// Why it was given up, if it was not lost of itself.
    pub fn given_up_for(&self) -> Option<&Error> {
        self.health.given_up.get()
    }

    /// Waits for every queue. Those of a device that is really lost return in finite time.
    pub(crate) fn drain(&self) {
        for queue in &self.queues {
            // SAFETY: the queue is locked.
            persist(DRAIN_ATTEMPTS, || queue.with(|queue| unsafe { self.raw.queue_wait_idle(queue) })).ok();
        }
    }

    /// Makes a Vulkan call that can fail. The caller holds no queue's lock, though `call` may take one.
    pub(crate) fn call<T>(
        &self,
        name: &'static str,
        call: impl FnOnce(&ash::Device) -> VkResult<T>,
    ) -> Result<T> {
        call(&self.raw).map_err(|result| match Error::from_call(name, result) {
            Error::DeviceLost => {
                self.health.truly_lost.store(true, Ordering::Relaxed);
                self.stop(Error::DeviceLost)
            }
            other => other,
        })
    }

    /// As [`call`](Self::call), for a submission or a wait, whose failure would cost the device.
    pub(crate) fn insist<T>(
        &self,
        name: &'static str,
        call: impl Fn(&ash::Device) -> VkResult<T>,
    ) -> Result<T> {
        self.call(name, |raw| persist(ATTEMPTS, || call(raw)))
    }

    /// What the driver knows of why the device was lost.
    pub fn fault_report(&self) -> Option<String> {
        if !self.has(Features::FAULT_REPORTS) || !self.health.truly_lost.load(Ordering::Relaxed) {
            return None;
        }
        let extension = ext::device_fault::Device::new(&self.adapter.instance.raw, &self.raw);
        let mut addresses = [vk::DeviceFaultAddressInfoEXT::default(); 8];
        let mut counts = vk::DeviceFaultCountsEXT::default().address_info_count(addresses.len() as u32);
        let mut info =
            vk::DeviceFaultInfoEXT { p_address_infos: addresses.as_mut_ptr(), ..Default::default() };
        // SAFETY: the device is lost, and the counts are the sizes of the arrays that `info` has.
        let result =
            unsafe { (extension.fp().get_device_fault_info_ext)(self.raw.handle(), &mut counts, &mut info) };
        if !matches!(result, vk::Result::SUCCESS | vk::Result::INCOMPLETE) {
            return None;
        }
        let mut report = info.description_as_c_str().unwrap_or_default().to_string_lossy().into_owned();
        for fault in addresses.iter().take(counts.address_info_count as usize) {
            write!(report, "; {:?} at device address {:#x}", fault.address_type, fault.reported_address).ok();
        }
        Some(report)
    }
}
