//! How a device stops working: lost, given up, or shut down with the process.

use std::fmt::Write;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Once, OnceLock};

use ash::prelude::VkResult;
use ash::{ext, vk};

use crate::{Device, Error, Features, Result};

/// A failure to put in the place of a Vulkan call, for tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InjectedFailure {
    OutOfMemory,
    DeviceLost,
}

pub(crate) struct Health {
    /// Why the device takes no more work.
    stopped: OnceLock<Error>,
    drained: Once,
    /// The failure for which we gave up a device that the driver had not lost.
    given_up: OnceLock<Error>,
    /// The driver itself has said that the device is lost.
    truly_lost: AtomicBool,
    /// The call that takes this from one to zero fails.
    calls_until_failure: AtomicU64,
    inject_loss: AtomicBool,
}

impl Health {
    pub fn new() -> Self {
        let (stopped, given_up, truly_lost, calls_until_failure, inject_loss) = Default::default();
        Self { stopped, drained: Once::new(), given_up, truly_lost, calls_until_failure, inject_loss }
    }

    /// For a caller that holds a queue's lock, and so can't wait for the queues to drain.
    pub fn is_stopped(&self) -> bool {
        self.stopped.get().is_some()
    }

    fn injected(&self) -> Option<vk::Result> {
        let count_down = |calls: u64| calls.checked_sub(1);
        (self.calls_until_failure.fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_down) == Ok(1))
            .then(|| match self.inject_loss.load(Ordering::Relaxed) {
                true => vk::Result::ERROR_DEVICE_LOST,
                false => vk::Result::ERROR_OUT_OF_DEVICE_MEMORY,
            })
    }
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
            queue.with(|queue| unsafe { self.raw.queue_wait_idle(queue) }).ok();
        }
    }

    /// Makes a Vulkan call that can fail. The caller holds no queue's lock, though `call` may take one.
    pub(crate) fn call<T>(
        &self,
        name: &'static str,
        call: impl FnOnce(&ash::Device) -> VkResult<T>,
    ) -> Result<T> {
        let outcome = match self.health.injected() {
            Some(failure) => Err(failure),
            None => call(&self.raw).inspect_err(|&result| {
                self.health.truly_lost.fetch_or(result == vk::Result::ERROR_DEVICE_LOST, Ordering::Relaxed);
            }),
        };
        outcome.map_err(|result| match Error::from_call(name, result) {
            Error::DeviceLost => self.stop(Error::DeviceLost),
            other => other,
        })
    }

    /// Makes one fallible call fail, counting from 1; or none, with 0. Tells whether one was still to come.
    pub fn inject_failure(&self, call: u64, failure: InjectedFailure) -> bool {
        self.health.inject_loss.store(failure == InjectedFailure::DeviceLost, Ordering::Relaxed);
        self.health.calls_until_failure.swap(call, Ordering::Relaxed) != 0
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
