//! Compute pipelines.

use std::sync::Arc;

use ash::{khr, vk};

use crate::{CacheKey, Device, DiskCache, Features, Result};

/// What a pipeline is made from. The entry point is `main`.
#[derive(Clone, Copy)]
pub struct PipelineDescription<'a> {
    /// What to call it when the device is lost.
    pub label: &'a str,
    pub spirv: &'a [u32],
    /// The 32-bit specialization constants, by id.
    pub constants: &'a [u32],
    pub full_subgroups: bool,
    /// Where to look for the driver's work on it, and to keep that.
    pub cache: Option<&'a DiskCache>,
}

/// Something that the driver's compiler counted, in the driver's words.
#[derive(Clone, Debug)]
pub struct Statistic {
    pub name: String,
    pub value: f64,
}

pub struct Pipeline {
    device: Arc<Device>,
    pub(crate) raw: vk::Pipeline,
    pub(crate) label: String,
}

impl Pipeline {
    /// Has the driver compile a shader. This can take minutes.
    ///
    /// # Safety
    /// The SPIR-V, so specialised, is valid for the device, and uses no descriptors.
    pub unsafe fn new(device: &Arc<Device>, description: &PipelineDescription) -> Result<Self> {
        let stored = description.cache.and_then(|cache| StoredPipeline::open(device, cache, description));
        let info = vk::ShaderModuleCreateInfo::default().code(description.spirv);
        // SAFETY: the caller vouches for the code.
        let module =
            device.call("vkCreateShaderModule", |raw| unsafe { raw.create_shader_module(&info, None) })?;

        let entry = |id: u32| vk::SpecializationMapEntry { constant_id: id, offset: id * 4, size: 4 };
        let entries: Vec<_> = (0..description.constants.len() as u32).map(entry).collect();
        let constants = vk::SpecializationInfo::default()
            .map_entries(&entries)
            .data(bytemuck::cast_slice(description.constants));
        let mut subgroup_size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
            .required_subgroup_size(device.capabilities().subgroup_size);
        let mut stage = vk::PipelineShaderStageCreateInfo::default()
            .stage(vk::ShaderStageFlags::COMPUTE)
            .module(module)
            .name(c"main")
            .specialization_info(&constants);
        if description.full_subgroups {
            stage.flags |= vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS;
        }
        // Left to itself, Intel's compiler narrows the subgroups of a kernel that would spill at 32 lanes.
        let may_narrow = !description.full_subgroups && device.capabilities().subgroup_sizes[0] < 32;
        if device.has(Features::SUBGROUP_SIZE_CONTROL) && !may_narrow {
            stage = stage.push_next(&mut subgroup_size);
        }
        let mut info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(device.pipeline_layout);
        // Always, since drivers key their caches on the flag: what `vkcuda compile` leaves must serve a launch.
        if device.has(Features::PIPELINE_STATISTICS) {
            info.flags |= vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR;
        }
        let cache = stored.as_ref().map_or(vk::PipelineCache::null(), |stored| stored.raw);
        // SAFETY: `info` is complete, and a pipeline doesn't need its module once it is made.
        let created = unsafe {
            let created = device.call("vkCreateComputePipelines", |raw| {
                raw.create_compute_pipelines(cache, &[info], None).map_err(|(_, result)| result)
            });
            device.raw.destroy_shader_module(module, None);
            created
        };
        let raw = created?[0];
        stored.iter().for_each(StoredPipeline::save);
        Ok(Self { device: device.clone(), raw, label: description.label.to_owned() })
    }

    /// Registers, spills, code size and the like. Empty unless the driver tells.
    pub fn statistics(&self) -> Result<Vec<Statistic>> {
        if !self.device.has(Features::PIPELINE_STATISTICS) {
            return Ok(Vec::new());
        }
        let device = &self.device;
        let extension =
            khr::pipeline_executable_properties::Device::new(&device.adapter.instance.raw, &device.raw);
        let info = vk::PipelineExecutableInfoKHR::default().pipeline(self.raw);
        // SAFETY: the pipeline captured statistics, and a compute pipeline has a first executable.
        let query = |_: &ash::Device| unsafe { extension.get_pipeline_executable_statistics(&info) };
        let statistic = |raw: &vk::PipelineExecutableStatisticKHR| Statistic {
            name: raw.name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
            // SAFETY: the format names the union's live field.
            value: unsafe {
                match raw.format {
                    vk::PipelineExecutableStatisticFormatKHR::BOOL32 => raw.value.b32.into(),
                    vk::PipelineExecutableStatisticFormatKHR::INT64 => raw.value.i64 as f64,
                    vk::PipelineExecutableStatisticFormatKHR::UINT64 => raw.value.u64 as f64,
                    _ => raw.value.f64,
                }
            },
        };
        Ok(device.call("vkGetPipelineExecutableStatisticsKHR", query)?.iter().map(statistic).collect())
    }
}

impl Drop for Pipeline {
    fn drop(&mut self) {
        // SAFETY: batches hold the pipelines that they bind.
        unsafe { self.device.raw.destroy_pipeline(self.raw, None) }
    }
}

/// A Vulkan pipeline cache for one pipeline, and its entry on disk.
struct StoredPipeline<'a> {
    device: &'a Device,
    disk: &'a DiskCache,
    key: CacheKey,
    raw: vk::PipelineCache,
    loaded_bytes: usize,
}

impl<'a> StoredPipeline<'a> {
    fn open(device: &'a Device, disk: &'a DiskCache, description: &PipelineDescription) -> Option<Self> {
        let PipelineDescription { spirv, constants, full_subgroups, .. } = description;
        let (driver, subgroup_size) = (&device.adapter.identity, device.capabilities().subgroup_size);
        let key =
            CacheKey::of(("pipeline", driver.compiler(), subgroup_size, full_subgroups, constants, spirv));
        let loaded = disk.get(key).unwrap_or_default();
        let info = vk::PipelineCacheCreateInfo::default().initial_data(&loaded);
        // SAFETY: the data is none, or whole and from this driver.
        let create = |raw: &ash::Device| unsafe { raw.create_pipeline_cache(&info, None) };
        let raw = device.call("vkCreatePipelineCache", create).ok()?;
        Some(Self { device, disk, key, raw, loaded_bytes: loaded.len() })
    }

    fn save(&self) {
        // SAFETY: the cache is alive.
        let read = |raw: &ash::Device| unsafe { raw.get_pipeline_cache_data(self.raw) };
        let data = self.device.call("vkGetPipelineCacheData", read).unwrap_or_default();
        if data.len() > self.loaded_bytes.max(size_of::<vk::PipelineCacheHeaderVersionOne>()) {
            self.disk.put(self.key, &data);
        }
    }
}

impl Drop for StoredPipeline<'_> {
    fn drop(&mut self) {
        // SAFETY: pipelines don't need the cache that they were made with.
        unsafe { self.device.raw.destroy_pipeline_cache(self.raw, None) }
    }
}
