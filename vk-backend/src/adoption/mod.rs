//! Working on a device that an engine made, and that stays the engine's.

mod chain;
mod commands;

use std::ffi::{CStr, CString};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use ash::{ext, khr, vk};

pub use self::chain::DeviceInfo;
use self::chain::{Enabled, places};
pub use self::commands::Held;
use crate::device::Queue;
use crate::features::{self, FeatureStructs, Need};
use crate::{Adapter, Capabilities, Device, Error, Features, Instance, Result};

/// Where a device offers these, its subgroups are of no known size without them.
const ESSENTIAL: [(Features, &str); 2] = [
    (Features::SUBGROUP_SIZE_CONTROL, "subgroupSizeControl"),
    (Features::FULL_SUBGROUPS, "computeFullSubgroups"),
];
/// Extensions that a device of Vulkan 1.3 has without naming them.
const CORE_IN_1_3: [&CStr; 2] = [ext::subgroup_size_control::NAME, khr::shader_integer_dot_product::NAME];

/// The lock that an engine holds whenever it uses a queue that it shares with vkcuda.
pub trait QueueLock: Send + Sync {
    /// Calls `work` once, with the lock held. It is called from any thread, vkcuda's own too.
    fn with_lock(&self, work: &mut dyn FnMut());
}

impl<T: Send> QueueLock for Mutex<T> {
    fn with_lock(&self, work: &mut dyn FnMut()) {
        let _held = self.lock().unwrap_or_else(PoisonError::into_inner);
        work();
    }
}

/// One of an engine's queues.
#[derive(Clone)]
pub struct EngineQueue {
    pub family: u32,
    pub raw: vk::Queue,
    /// `None` if the engine leaves the queue alone.
    pub lock: Option<Arc<dyn QueueLock>>,
}

/// Tells when nothing of ours is left on an adopted device.
#[derive(Clone)]
pub struct Loan(Weak<()>);

impl Loan {
    pub fn is_over(&self) -> bool {
        self.0.strong_count() == 0
    }
}

impl Adapter {
    /// One of an engine's physical devices, if it can run kernels.
    ///
    /// # Safety
    /// The handles belong together and outlive every use of the adapter, and the instance is of Vulkan 1.2 or later.
    pub unsafe fn adopt(
        loader: vk::PFN_vkGetInstanceProcAddr,
        instance: vk::Instance,
        physical: vk::PhysicalDevice,
    ) -> Result<Arc<Self>> {
        // SAFETY: the caller's promise.
        let instance = unsafe { Instance::adopt(loader, instance) };
        let examined = Self::examine(&instance, physical);
        examined
            .map(Arc::new)
            .map_err(|no| Error::Unsuitable(format!("{} can't run kernels: {}", no.name, no.reason)))
    }

    /// What an engine is asked for. Statistics are only for `vkcuda compile`.
    fn wanted(&self) -> Features {
        self.capabilities.features - Features::PIPELINE_STATISTICS
    }

    /// The extensions that an engine should enable.
    pub fn wanted_extensions(&self) -> Vec<&'static CStr> {
        features::extensions_for(self.wanted()).collect()
    }

    /// Vulkan's names for the features that an engine must enable.
    pub fn required_features(&self) -> Vec<&'static str> {
        let required = places().into_iter().filter_map(|(need, _)| match need {
            Need::Required(name) => Some(name),
            _ => None,
        });
        required.chain(self.essentials_beyond(Features::empty())).collect()
    }

    fn essentials_beyond(&self, present: Features) -> impl Iterator<Item = &'static str> {
        let lacking = self.capabilities.features - present;
        ESSENTIAL.into_iter().filter(move |&(feature, _)| lacking.contains(feature)).map(|(_, name)| name)
    }

    /// `info`, with the extensions and features that kernels can use.
    ///
    /// # Safety
    /// `info` is valid, and the feature structs in its chain may be written: flags are set in those that it has.
    pub unsafe fn amend<'a>(&self, info: &vk::DeviceCreateInfo<'a>) -> DeviceInfo<'a> {
        let wanted = places().into_iter().zip(&self.offered).filter(|&((need, _), &offered)| {
            offered && !matches!(need, Need::For(dependent) if !self.wanted().intersects(dependent))
        });
        // SAFETY: the caller's promise.
        unsafe { DeviceInfo::new(info, &self.wanted_extensions(), wanted.map(|(flag, _)| flag)) }
    }

    /// Which of its features a device that was made with `info` has.
    ///
    /// # Safety
    /// `info` is valid.
    unsafe fn enabled_by(&self, info: &vk::DeviceCreateInfo) -> Result<Features> {
        // SAFETY: the caller's promise.
        let enabled = unsafe { Enabled::by(info) };
        let mut extensions: Vec<CString> = enabled.extensions().map(CStr::to_owned).collect();
        if enabled.has_struct(vk::StructureType::PHYSICAL_DEVICE_VULKAN_1_3_FEATURES) {
            extensions.extend(CORE_IN_1_3.map(CStr::to_owned));
        }
        let mut features = self.capabilities.features - features::ruled_out_by(&extensions);
        let (mut structs, mut lacking) = (FeatureStructs::default(), Vec::new());
        for ((need, flag), (_, place)) in structs.flags().into_iter().zip(places()) {
            *flag = enabled.has(place).into();
            match need {
                Need::Required(name) if *flag == vk::FALSE => lacking.push(name),
                Need::For(dependent) if *flag == vk::FALSE => features -= dependent,
                _ => {}
            }
        }
        if !structs.has_int16() {
            features -= Features::FLOAT16;
        }
        lacking.extend(self.essentials_beyond(features));
        match lacking.is_empty() {
            true => Ok(features),
            false => Err(Error::Unsuitable(format!("the VkDevice was made without {}", lacking.join(", ")))),
        }
    }
}

impl Device {
    /// Works on an engine's device, with no more than `capabilities`, and never destroys it.
    ///
    /// # Safety
    /// The device was made from the adapter with `info`, and has the queue. Both last until the loan is over, and
    /// the engine uses the queue only under its lock.
    pub unsafe fn adopt(
        adapter: &Arc<Adapter>,
        mut capabilities: Capabilities,
        device: vk::Device,
        info: &vk::DeviceCreateInfo,
        queue: EngineQueue,
    ) -> Result<(Arc<Self>, Loan)> {
        // SAFETY: the caller's promise.
        capabilities.features &= unsafe { adapter.enabled_by(info) }?;
        let EngineQueue { family, raw, lock } = queue;
        let properties = adapter.queue_families.get(family as usize);
        let Some(properties) = properties.filter(|it| it.queue_flags.contains(vk::QueueFlags::COMPUTE))
        else {
            return Err(Error::Unsuitable(format!("queue family {family} lacks VK_QUEUE_COMPUTE_BIT")));
        };
        if !properties.queue_flags.contains(vk::QueueFlags::SPARSE_BINDING) {
            capabilities.features -= Features::SPARSE_BUFFERS;
        }
        let queues = vec![Queue::new(raw, family, properties, lock)];
        // SAFETY: the device is the instance's.
        let raw = unsafe { ash::Device::load(adapter.instance.raw.fp_v1_0(), device) };
        let token = Arc::new(());
        let loan = Loan(Arc::downgrade(&token));
        Ok((Self::assemble(adapter, raw, queues, capabilities, Some(token))?, loan))
    }
}
