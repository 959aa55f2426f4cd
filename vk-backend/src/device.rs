//! An open device: its queues and its memory heaps.

use std::sync::Arc;

use ash::vk;
use parking_lot::Mutex;

use crate::features::{self, FeatureStructs, Need};
use crate::health::Health;
use crate::{Adapter, Capabilities, Error, Features, QueueLock, Result};

/// Each queue adds to the time that opening a device takes.
const MOST_COMPUTE_QUEUES: u32 = QUEUE_PRIORITIES.len() as u32;
/// The last, on a device that has so many, is for urgent work.
pub(crate) const QUEUE_PRIORITIES: [f32; 4] = [0.5, 0.5, 0.5, 1.0];
/// One for each direction.
const MOST_TRANSFER_QUEUES: u32 = 2;

pub(crate) struct Queue {
    raw: Mutex<vk::Queue>,
    /// The lock of an engine that uses the queue too.
    shared: Option<Arc<dyn QueueLock>>,
    pub family: u32,
    pub flags: vk::QueueFlags,
    pub timestamp_bits: u32,
}

impl Queue {
    pub fn new(
        raw: vk::Queue,
        family: u32,
        properties: &vk::QueueFamilyProperties,
        shared: Option<Arc<dyn QueueLock>>,
    ) -> Self {
        let (flags, timestamp_bits) = (properties.queue_flags, properties.timestamp_valid_bits);
        Self { raw: Mutex::new(raw), shared, family, flags, timestamp_bits }
    }

    /// Uses the queue while nobody else does.
    pub fn with<T>(&self, work: impl FnOnce(vk::Queue) -> T) -> T {
        let raw = self.raw.lock();
        let Some(shared) = &self.shared else { return work(*raw) };
        let (mut work, mut result) = (Some(work), None);
        shared.with_lock(&mut || result = work.take().map(|work| work(*raw)));
        result.expect("a queue's lock calls its work once")
    }
}

pub struct Device {
    pub(crate) raw: ash::Device,
    pub(crate) adapter: Arc<Adapter>,
    /// The compute queues, then those that only copy.
    pub(crate) queues: Vec<Queue>,
    /// The families of `queues`, each once.
    pub(crate) families: Vec<u32>,
    /// Every pipeline has this layout: push constants only.
    pub(crate) pipeline_layout: vk::PipelineLayout,
    capabilities: Capabilities,
    pub(crate) health: Health,
    /// The device is an engine's. Last, so that the loan ends after all else.
    adopted: Option<Arc<()>>,
}

impl Device {
    /// Opens the adapter with no more than `capabilities`, which must be no more than its own.
    pub fn open(adapter: &Arc<Adapter>, mut capabilities: Capabilities) -> Result<Arc<Self>> {
        let plan = plan_queues(&adapter.queue_families);
        let flags_of = |family: u32| adapter.queue_families[family as usize].queue_flags;
        if !plan.iter().any(|&(family, _)| flags_of(family).contains(vk::QueueFlags::SPARSE_BINDING)) {
            capabilities.features -= Features::SPARSE_BUFFERS;
        }
        let features = capabilities.features & adapter.capabilities.features;
        let mut structs = FeatureStructs::default();
        for ((need, flag), &offered) in structs.flags().into_iter().zip(&adapter.offered) {
            let wanted = !matches!(need, Need::For(dependent) if !features.intersects(dependent));
            *flag = (offered && wanted).into();
        }
        let extensions: Vec<_> = features::extensions_for(features).map(|name| name.as_ptr()).collect();

        let queue_info = |&(family, count): &(u32, u32)| {
            vk::DeviceQueueCreateInfo::default()
                .queue_family_index(family)
                .queue_priorities(&QUEUE_PRIORITIES[..count as usize])
        };
        let queue_infos: Vec<_> = plan.iter().map(queue_info).collect();
        let start = std::time::Instant::now();
        let raw = structs.chained(features, |chain| {
            let info = vk::DeviceCreateInfo::default()
                .queue_create_infos(&queue_infos)
                .enabled_extension_names(&extensions)
                .push_next(chain);
            // SAFETY: the adapter offers every queue, extension and feature that `info` names.
            unsafe { adapter.instance.raw.create_device(adapter.raw, &info, None) }
        });
        let raw = raw.map_err(|result| Error::from_call("vkCreateDevice", result))?;
        log::debug!("Vulkan opened the device in {:.1?}", start.elapsed());

        let queue = |family: u32, index| {
            // SAFETY: the device was created with this queue.
            let queue = unsafe { raw.get_device_queue(family, index) };
            Queue::new(queue, family, &adapter.queue_families[family as usize], None)
        };
        let places = plan.iter().flat_map(|&(family, count)| (0..count).map(move |index| (family, index)));
        let queues = places.map(|(family, index)| queue(family, index)).collect();
        Self::assemble(adapter, raw, queues, capabilities, None)
    }

    pub(crate) fn assemble(
        adapter: &Arc<Adapter>,
        raw: ash::Device,
        queues: Vec<Queue>,
        capabilities: Capabilities,
        adopted: Option<Arc<()>>,
    ) -> Result<Arc<Self>> {
        let mut families: Vec<_> = queues.iter().map(|queue| queue.family).collect();
        families.dedup();
        let mut device = Self {
            queues,
            families,
            raw,
            adapter: adapter.clone(),
            pipeline_layout: vk::PipelineLayout::null(),
            capabilities,
            health: Health::new(),
            adopted,
        };
        let ranges = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(device.capabilities.max_push_constant_bytes)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        // SAFETY: the range is within the device's limit.
        let create = |raw: &ash::Device| unsafe { raw.create_pipeline_layout(&info, None) };
        device.pipeline_layout = device.call("vkCreatePipelineLayout", create)?;
        Ok(Arc::new(device))
    }

    pub fn adapter(&self) -> &Arc<Adapter> {
        &self.adapter
    }

    pub fn capabilities(&self) -> &Capabilities {
        &self.capabilities
    }

    pub fn has(&self, features: Features) -> bool {
        self.capabilities.features.contains(features)
    }

    /// How much more of the largest device heap this process can take, if the driver tells.
    pub fn available_memory(&self) -> Option<u64> {
        if !self.has(Features::MEMORY_BUDGET) {
            return None;
        }
        let adapter = &self.adapter;
        let mut budget = vk::PhysicalDeviceMemoryBudgetPropertiesEXT::default();
        let mut chain = vk::PhysicalDeviceMemoryProperties2::default().push_next(&mut budget);
        // SAFETY: the adapter has the budget extension.
        unsafe { adapter.instance.raw.get_physical_device_memory_properties2(adapter.raw, &mut chain) };
        let heap = self.main_heap();
        Some(budget.heap_budget[heap].saturating_sub(budget.heap_usage[heap]))
    }

    /// The index of the largest heap on the device.
    pub(crate) fn main_heap(&self) -> usize {
        let heaps = self.adapter.memory.memory_heaps_as_slice().iter().enumerate();
        let rank =
            |heap: &vk::MemoryHeap| (heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL), heap.size);
        heaps.max_by_key(|(_, heap)| rank(heap)).map_or(0, |(index, _)| index)
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        // SAFETY: every object of the device holds it, so none is left, and the lanes have drained.
        unsafe {
            self.raw.destroy_pipeline_layout(self.pipeline_layout, None);
            if self.adopted.is_none() {
                self.raw.destroy_device(None);
            }
        }
    }
}

/// Families with how many queues to take of each: one that computes, then perhaps one that only copies.
fn plan_queues(families: &[vk::QueueFamilyProperties]) -> Vec<(u32, u32)> {
    use vk::QueueFlags as Flags;
    let find = |wanted: Flags, allowed: Flags, most: u32| {
        let fits = |flags: Flags| flags.contains(wanted) && allowed.contains(flags);
        let index = families.iter().position(|family| fits(family.queue_flags))?;
        Some((index as u32, families[index].queue_count.min(most)))
    };
    let copying = Flags::TRANSFER | Flags::SPARSE_BINDING | Flags::PROTECTED;
    // A family without graphics leaves the desktop its own queue.
    let compute = find(Flags::COMPUTE, copying | Flags::COMPUTE, MOST_COMPUTE_QUEUES)
        .or_else(|| find(Flags::COMPUTE, Flags::from_raw(!0), MOST_COMPUTE_QUEUES));
    compute.into_iter().chain(find(Flags::TRANSFER, copying, MOST_TRANSFER_QUEUES)).collect()
}
