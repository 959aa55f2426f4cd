//! The machine's physical devices: which are usable, what they can do, and why the others are not.

use std::cmp::Reverse;
use std::ffi::{CStr, CString, FromBytesUntilNulError};
use std::sync::Arc;

use ash::{amd, ext, khr, nv, vk};

use crate::features::{self, FeatureStructs, Need};
use crate::matrices;
use crate::{Capabilities, DeviceKind, Error, Features, Identity, Instance, PciAddress, Result};

/// A usable physical device.
pub struct Adapter {
    pub identity: Identity,
    pub capabilities: Capabilities,
    pub(crate) instance: Arc<Instance>,
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) memory: vk::PhysicalDeviceMemoryProperties,
    pub(crate) queue_families: Vec<vk::QueueFamilyProperties>,
    /// Whether it offers each of [`FeatureStructs::flags`].
    pub(crate) offered: Vec<bool>,
    /// Nanoseconds a tick.
    pub(crate) timestamp_period: f32,
}

/// A physical device that we don't use.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub name: String,
    pub objection: Objection,
    pub reason: String,
}

/// The kind of a [`Rejection`]'s reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Objection {
    OldDriver,
    /// The device is the CPU, and its driver's version is known to give wrong answers.
    OldCpuDriver,
    MissingFeature,
    /// Another device does its work.
    Redundant,
    /// The user asked for other devices.
    Hidden,
}

/// Every physical device of an instance.
#[derive(Default)]
pub struct Survey {
    /// Fastest first. A CPU is here only if no GPU is.
    pub usable: Vec<Arc<Adapter>>,
    pub rejected: Vec<Rejection>,
}

impl Survey {
    pub fn new(instance: &Arc<Instance>) -> Result<Self> {
        // SAFETY: the instance is alive.
        let devices =
            unsafe { instance.raw.enumerate_physical_devices() }.map_err(|result| match result {
                // The loader's answer when drivers are installed but none has a device.
                vk::Result::ERROR_INITIALIZATION_FAILED => Error::NoDriver,
                _ => Error::from_call("vkEnumeratePhysicalDevices", result),
            })?;
        let mut survey = Self::default();
        let mut candidates = Vec::new();
        for raw in devices {
            match Adapter::examine(instance, raw) {
                Ok(adapter) => candidates.push(adapter),
                Err(rejection) => survey.rejected.push(rejection),
            }
        }
        candidates.sort_by_key(|adapter| (adapter.identity.kind, Reverse(adapter.capabilities.memory_bytes)));
        for adapter in candidates {
            let Identity { kind, pci, name, .. } = &adapter.identity;
            let mut chosen = survey.usable.iter().map(|chosen| &chosen.identity);
            let reason = if *kind == DeviceKind::Cpu && chosen.clone().any(|other| other.kind != *kind) {
                "it runs on the CPU, and a GPU is usable"
            } else if pci.is_some() && chosen.any(|other| other.pci == *pci) {
                "another Vulkan driver already serves this GPU"
            } else {
                survey.usable.push(Arc::new(adapter));
                continue;
            };
            survey.rejected.push(Rejection {
                name: name.clone(),
                objection: Objection::Redundant,
                reason: reason.into(),
            });
        }
        Ok(survey)
    }
}

/// Vulkan's property structs. Those of an extension that the device lacks stay zero.
#[derive(Default)]
struct Properties {
    core: vk::PhysicalDeviceProperties,
    v11: vk::PhysicalDeviceVulkan11Properties<'static>,
    v12: vk::PhysicalDeviceVulkan12Properties<'static>,
    subgroups: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    import: vk::PhysicalDeviceExternalMemoryHostPropertiesEXT<'static>,
    maintenance4: vk::PhysicalDeviceMaintenance4Properties<'static>,
    pci: vk::PhysicalDevicePCIBusInfoPropertiesEXT<'static>,
    amd: vk::PhysicalDeviceShaderCorePropertiesAMD<'static>,
    amd2: vk::PhysicalDeviceShaderCoreProperties2AMD<'static>,
    nvidia: vk::PhysicalDeviceShaderSMBuiltinsPropertiesNV<'static>,
}

impl Properties {
    fn query(instance: &Instance, raw: vk::PhysicalDevice, extensions: &[CString]) -> Self {
        let mut all = Self::default();
        let mut chain =
            vk::PhysicalDeviceProperties2::default().push_next(&mut all.v11).push_next(&mut all.v12);
        macro_rules! link {
            ($($field:ident: $extension:path),*) => {$(
                if has(extensions, $extension) {
                    chain = chain.push_next(&mut all.$field);
                }
            )*};
        }
        link!(
            subgroups: ext::subgroup_size_control::NAME,
            import: ext::external_memory_host::NAME,
            maintenance4: khr::maintenance4::NAME,
            pci: ext::pci_bus_info::NAME,
            amd: amd::shader_core_properties::NAME,
            amd2: amd::shader_core_properties2::NAME,
            nvidia: nv::shader_sm_builtins::NAME
        );
        // SAFETY: the device is of Vulkan 1.2 and has the extension of every struct in the chain.
        unsafe { instance.raw.get_physical_device_properties2(raw, &mut chain) };
        all.core = chain.properties;
        all
    }

    fn identity(&self, has_pci: bool) -> Identity {
        let Self { core, v11, v12, pci, .. } = self;
        Identity {
            name: text(core.device_name_as_c_str()),
            kind: match core.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Cpu,
                _ => DeviceKind::Other,
            },
            vendor_id: core.vendor_id,
            device_id: core.device_id,
            uuid: v11.device_uuid,
            luid: (v11.device_luid_valid == vk::TRUE).then_some((v11.device_luid, v11.device_node_mask)),
            pci: has_pci.then_some(PciAddress {
                domain: pci.pci_domain,
                bus: pci.pci_bus,
                device: pci.pci_device,
                function: pci.pci_function,
            }),
            driver_name: text(v12.driver_name_as_c_str()),
            driver_info: text(v12.driver_info_as_c_str()),
            driver_version: core.driver_version,
            vulkan_version: version(core.api_version),
            pipeline_cache_uuid: core.pipeline_cache_uuid,
        }
    }

    /// Takes out of `features` those that properties, not feature flags, decide.
    fn restrict(&self, features: &mut Features) {
        let v12 = &self.v12;
        let [has_f16, has_f64] = [Features::FLOAT16, Features::FLOAT64].map(|float| features.contains(float));
        let every_width = |[f16, f32, f64]: [vk::Bool32; 3]| {
            f32 == vk::TRUE && (f16 == vk::TRUE || !has_f16) && (f64 == vk::TRUE || !has_f64)
        };
        // Asking for a size brings a limit on subgroups, so we ask only where there is a choice.
        let has_choice = self.subgroups.min_subgroup_size < self.subgroups.max_subgroup_size
            && self.subgroups.required_subgroup_size_stages.contains(vk::ShaderStageFlags::COMPUTE);
        for (feature, present) in [
            (Features::SUBGROUP_SIZE_CONTROL, has_choice),
            (Features::FUSED_FMA_F64, has_f64),
            (Features::DENORM_PRESERVE_F16, has_f16 && v12.shader_denorm_preserve_float16 == vk::TRUE),
            (Features::DENORM_PRESERVE_F32, v12.shader_denorm_preserve_float32 == vk::TRUE),
            (Features::DENORM_PRESERVE_F64, has_f64 && v12.shader_denorm_preserve_float64 == vk::TRUE),
            (
                Features::SIGNED_ZERO_INF_NAN_PRESERVE,
                every_width([
                    v12.shader_signed_zero_inf_nan_preserve_float16,
                    v12.shader_signed_zero_inf_nan_preserve_float32,
                    v12.shader_signed_zero_inf_nan_preserve_float64,
                ]),
            ),
            (
                Features::ROUND_TO_NEAREST_EVEN,
                every_width([
                    v12.shader_rounding_mode_rte_float16,
                    v12.shader_rounding_mode_rte_float32,
                    v12.shader_rounding_mode_rte_float64,
                ]),
            ),
            (Features::TIMESTAMPS, self.core.limits.timestamp_compute_and_graphics == vk::TRUE),
        ] {
            features.set(feature, present && features.contains(feature));
        }
    }

    fn capabilities(&self, features: Features, memory: &vk::PhysicalDeviceMemoryProperties) -> Capabilities {
        let Self { core, v11, subgroups, amd, .. } = self;
        let limits = &core.limits;
        let mut max_workgroup_size =
            limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
        let (mut subgroup_size, mut subgroup_sizes) = (v11.subgroup_size, [v11.subgroup_size; 2]);
        if features.contains(Features::SUBGROUP_SIZE_CONTROL) {
            subgroup_sizes = [subgroups.min_subgroup_size, subgroups.max_subgroup_size];
            subgroup_size = 32.max(subgroup_sizes[0]).min(subgroup_sizes[1]);
            let most = subgroups.max_compute_workgroup_subgroups.saturating_mul(subgroup_size);
            max_workgroup_size = max_workgroup_size.min(most);
        }
        let amd_units =
            amd.shader_engine_count * amd.shader_arrays_per_engine_count * amd.compute_units_per_shader_array;
        // RDNA's units have two SIMDs each, and a large workgroup takes a pair of units.
        let in_pairs = |units: u32| if amd.simd_per_compute_unit == 2 { units / 2 } else { units };
        let threads = if self.v12.driver_id == vk::DriverId::MESA_LLVMPIPE { lavapipe_threads() } else { 0 };
        let units = [
            self.nvidia.shader_sm_count,
            in_pairs(self.amd2.active_compute_unit_count),
            in_pairs(amd_units),
            threads,
        ];
        let on_device = memory.memory_heaps_as_slice().iter();
        let on_device = on_device.filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL));
        Capabilities {
            features,
            subgroup_size,
            subgroup_sizes,
            max_workgroup_size,
            max_workgroup_count: limits.max_compute_work_group_count,
            max_workgroup_memory_bytes: limits.max_compute_shared_memory_size,
            max_push_constant_bytes: limits.max_push_constants_size.min(256),
            max_allocation_bytes: v11.max_memory_allocation_size,
            max_buffer_bytes: match self.maintenance4.max_buffer_size {
                0 => v11.max_memory_allocation_size,
                stated => stated,
            },
            memory_bytes: on_device.map(|heap| heap.size).max().unwrap_or(0),
            compute_units: units.into_iter().find(|&count| count != 0),
            import_alignment: self.import.min_imported_host_pointer_alignment.max(4096),
        }
    }
}

/// How many workgroups lavapipe runs at once, at the least.
fn lavapipe_threads() -> u32 {
    let asked = std::env::var("LP_NUM_THREADS").ok().and_then(|count| count.parse().ok());
    asked.or_else(|| Some(std::thread::available_parallelism().ok()?.get() as u32)).unwrap_or(1).clamp(1, 32)
}

impl Adapter {
    pub(crate) fn examine(
        instance: &Arc<Instance>,
        raw: vk::PhysicalDevice,
    ) -> std::result::Result<Self, Rejection> {
        let vulkan = &instance.raw;
        // SAFETY: `raw` is one of the instance's devices.
        let (core, memory, queue_families, extensions) = unsafe {
            (
                vulkan.get_physical_device_properties(raw),
                vulkan.get_physical_device_memory_properties(raw),
                vulkan.get_physical_device_queue_family_properties(raw),
                vulkan.enumerate_device_extension_properties(raw),
            )
        };
        let reject =
            |objection, reason| Rejection { name: text(core.device_name_as_c_str()), objection, reason };
        if core.api_version < vk::API_VERSION_1_2 {
            let [major, minor, _] = version(core.api_version);
            return Err(reject(
                Objection::OldDriver,
                format!("its driver has Vulkan {major}.{minor}, and 1.2 is needed"),
            ));
        }
        let extensions = extensions.map_err(|result| {
            reject(Objection::MissingFeature, format!("it lists no extensions: {result:?}"))
        })?;
        let extensions: Vec<CString> = extensions
            .iter()
            .filter_map(|one| one.extension_name_as_c_str().ok().map(CStr::to_owned))
            .collect();
        let properties = Properties::query(instance, raw, &extensions);

        if let Some(reason) =
            known_wrong_answers(properties.v12.driver_id, &text(properties.v12.driver_info_as_c_str()))
        {
            return Err(reject(Objection::OldCpuDriver, reason));
        }

        let mut features = Features::all() - features::ruled_out_by(&extensions);
        let mut structs = FeatureStructs::default();
        // SAFETY: the device has the extension of every struct in the chain.
        structs.chained(features, |chain| unsafe { vulkan.get_physical_device_features2(raw, chain) });
        let mut lacking = Vec::new();
        let mut offered = Vec::new();
        for (need, flag) in structs.flags() {
            offered.push(*flag == vk::TRUE);
            match need {
                Need::Required(name) if *flag == vk::FALSE => lacking.push(name),
                Need::For(dependent) if *flag == vk::FALSE => features -= dependent,
                _ => {}
            }
        }
        use vk::SubgroupFeatureFlags as Subgroup;
        let operations = Subgroup::BASIC | Subgroup::VOTE | Subgroup::BALLOT | Subgroup::SHUFFLE;
        if !properties.v11.subgroup_supported_operations.contains(operations) {
            lacking.push("subgroup votes, ballots and shuffles");
        }
        if !queue_families.iter().any(|family| family.queue_flags.contains(vk::QueueFlags::COMPUTE)) {
            lacking.push("a compute queue");
        }
        if !lacking.is_empty() {
            return Err(reject(Objection::MissingFeature, format!("it lacks {}", lacking.join(", "))));
        }

        if !structs.has_int16() {
            features -= Features::FLOAT16;
        }
        properties.restrict(&mut features);
        if features.contains(Features::COOPERATIVE_MATRICES) {
            features -= matrices::lacking(instance, raw);
        }
        let mappable = vk::MemoryPropertyFlags::DEVICE_LOCAL | vk::MemoryPropertyFlags::HOST_VISIBLE;
        if !memory.memory_types_as_slice().iter().any(|kind| kind.property_flags.contains(mappable)) {
            features -= Features::MAPPABLE_DEVICE_MEMORY;
        }
        Ok(Self {
            identity: properties.identity(has(&extensions, ext::pci_bus_info::NAME)),
            capabilities: properties.capabilities(features, &memory),
            instance: instance.clone(),
            raw,
            memory,
            queue_families,
            offered,
            timestamp_period: core.limits.timestamp_period,
        })
    }
}

/// Why a driver can't be trusted, whatever it says that it can do.
fn known_wrong_answers(driver: vk::DriverId, info: &str) -> Option<String> {
    const FIRST_GOOD_LAVAPIPE: u32 = 25;
    let mesa: u32 = info.strip_prefix("Mesa ")?.split('.').next()?.parse().ok()?;
    (driver == vk::DriverId::MESA_LLVMPIPE && mesa < FIRST_GOOD_LAVAPIPE).then(|| {
        format!("old lavapipes silently end loops after 65,535 iterations; use Mesa {FIRST_GOOD_LAVAPIPE} or later, not {mesa}")
    })
}

fn has(extensions: &[CString], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.as_c_str() == name)
}

fn text(name: std::result::Result<&CStr, FromBytesUntilNulError>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

fn version(packed: u32) -> [u32; 3] {
    [vk::api_version_major(packed), vk::api_version_minor(packed), vk::api_version_patch(packed)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_old_lavapipes_are_distrusted() {
        assert!(known_wrong_answers(vk::DriverId::MESA_LLVMPIPE, "Mesa 22.3.6 (LLVM 15.0.6)").is_some());
        assert!(known_wrong_answers(vk::DriverId::MESA_LLVMPIPE, "Mesa 25.0.7-2 (LLVM 15.0.6)").is_none());
        assert!(known_wrong_answers(vk::DriverId::MESA_RADV, "Mesa 22.3.6").is_none());
    }
}
