//! Vulkan's feature structs. One table maps them to [`Features`], for asking and for enabling alike.

use std::ffi::{CStr, CString};

use ash::{ext, khr, vk};

use crate::{Features, external};

/// The extension behind each feature that needs one.
const EXTENSIONS: &[(&CStr, Features)] = &[
    (ext::subgroup_size_control::NAME, Features::SUBGROUP_SIZE_CONTROL.union(Features::FULL_SUBGROUPS)),
    (khr::shader_maximal_reconvergence::NAME, Features::MAXIMAL_RECONVERGENCE),
    (khr::workgroup_memory_explicit_layout::NAME, Features::EXPLICIT_SHARED_LAYOUT),
    (
        ext::shader_atomic_float::NAME,
        Features::BUFFER_F32_ATOMIC_ADD
            .union(Features::BUFFER_F64_ATOMIC_ADD)
            .union(Features::SHARED_F32_ATOMIC_ADD)
            .union(Features::SHARED_F64_ATOMIC_ADD),
    ),
    (khr::shader_integer_dot_product::NAME, Features::INTEGER_DOT_PRODUCT),
    (khr::cooperative_matrix::NAME, Features::COOPERATIVE_MATRICES.union(Features::MMA_LAYOUTS)),
    (khr::shader_clock::NAME, Features::SUBGROUP_CLOCK.union(Features::DEVICE_CLOCK)),
    (khr::map_memory2::NAME, Features::PLACED_MAPS),
    (ext::map_memory_placed::NAME, Features::PLACED_MAPS),
    (ext::external_memory_host::NAME, Features::HOST_IMPORT),
    (external::MEMORY_EXTENSION, Features::EXTERNAL_MEMORY),
    (external::SEMAPHORE_EXTENSION, Features::EXTERNAL_SEMAPHORES),
    (ext::memory_budget::NAME, Features::MEMORY_BUDGET),
    (khr::pipeline_executable_properties::NAME, Features::PIPELINE_STATISTICS),
    (ext::device_fault::NAME, Features::FAULT_REPORTS),
];

/// The extensions to enable for `features`.
pub(crate) fn extensions_for(features: Features) -> impl Iterator<Item = &'static CStr> {
    EXTENSIONS.iter().filter(move |(_, provided)| provided.intersects(features)).map(|&(name, _)| name)
}

/// The features that a device with only these extensions can't have.
pub(crate) fn ruled_out_by(extensions: &[CString]) -> Features {
    let missing = EXTENSIONS.iter().filter(|(name, _)| !extensions.iter().any(|has| has.as_c_str() == *name));
    missing.map(|&(_, features)| features).collect()
}

/// Why one of Vulkan's feature flags is wanted.
#[derive(Clone, Copy)]
pub(crate) enum Need {
    /// No device is usable without it. Holds Vulkan's name for it.
    Required(&'static str),
    /// These features need it.
    For(Features),
    /// Enabled wherever it is offered.
    Welcome,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct FeatureStructs {
    pub core: vk::PhysicalDeviceFeatures,
    v11: vk::PhysicalDeviceVulkan11Features<'static>,
    v12: vk::PhysicalDeviceVulkan12Features<'static>,
    subgroups: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    reconvergence: vk::PhysicalDeviceShaderMaximalReconvergenceFeaturesKHR<'static>,
    layout: vk::PhysicalDeviceWorkgroupMemoryExplicitLayoutFeaturesKHR<'static>,
    atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    dot: vk::PhysicalDeviceShaderIntegerDotProductFeatures<'static>,
    matrices: vk::PhysicalDeviceCooperativeMatrixFeaturesKHR<'static>,
    clock: vk::PhysicalDeviceShaderClockFeaturesKHR<'static>,
    placed: vk::PhysicalDeviceMapMemoryPlacedFeaturesEXT<'static>,
    statistics: vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR<'static>,
    fault: vk::PhysicalDeviceFaultFeaturesEXT<'static>,
}

impl FeatureStructs {
    /// Every flag that we use.
    pub fn flags(&mut self) -> Vec<(Need, &mut vk::Bool32)> {
        use Need::{For, Required, Welcome};
        let Self { core, v11, v12, subgroups, reconvergence, layout, atomics, dot, clock, .. } = self;
        vec![
            (Required("shaderInt64"), &mut core.shader_int64),
            (Required("bufferDeviceAddress"), &mut v12.buffer_device_address),
            (Required("storageBuffer8BitAccess"), &mut v12.storage_buffer8_bit_access),
            (Required("storageBuffer16BitAccess"), &mut v11.storage_buffer16_bit_access),
            (Required("vulkanMemoryModel"), &mut v12.vulkan_memory_model),
            (Required("vulkanMemoryModelDeviceScope"), &mut v12.vulkan_memory_model_device_scope),
            (Required("timelineSemaphore"), &mut v12.timeline_semaphore),
            (Required("hostQueryReset"), &mut v12.host_query_reset),
            (Welcome, &mut v12.shader_int8),
            (Welcome, &mut core.shader_int16),
            (Welcome, &mut v12.scalar_block_layout),
            (Welcome, &mut v12.shader_subgroup_extended_types),
            (Welcome, &mut v12.subgroup_broadcast_dynamic_id),
            (For(Features::FLOAT16), &mut v12.shader_float16),
            (For(Features::FLOAT64), &mut core.shader_float64),
            (For(Features::SUBGROUP_SIZE_CONTROL), &mut subgroups.subgroup_size_control),
            (For(Features::FULL_SUBGROUPS), &mut subgroups.compute_full_subgroups),
            (For(Features::MAXIMAL_RECONVERGENCE), &mut reconvergence.shader_maximal_reconvergence),
            (For(Features::EXPLICIT_SHARED_LAYOUT), &mut layout.workgroup_memory_explicit_layout),
            (For(Features::EXPLICIT_SHARED_LAYOUT), &mut layout.workgroup_memory_explicit_layout8_bit_access),
            (
                For(Features::EXPLICIT_SHARED_LAYOUT),
                &mut layout.workgroup_memory_explicit_layout16_bit_access,
            ),
            (For(Features::BUFFER_INT64_ATOMICS), &mut v12.shader_buffer_int64_atomics),
            (For(Features::SHARED_INT64_ATOMICS), &mut v12.shader_shared_int64_atomics),
            (For(Features::BUFFER_F32_ATOMIC_ADD), &mut atomics.shader_buffer_float32_atomic_add),
            (For(Features::BUFFER_F64_ATOMIC_ADD), &mut atomics.shader_buffer_float64_atomic_add),
            (For(Features::SHARED_F32_ATOMIC_ADD), &mut atomics.shader_shared_float32_atomic_add),
            (For(Features::SHARED_F64_ATOMIC_ADD), &mut atomics.shader_shared_float64_atomic_add),
            (For(Features::INTEGER_DOT_PRODUCT), &mut dot.shader_integer_dot_product),
            (For(Features::COOPERATIVE_MATRICES), &mut self.matrices.cooperative_matrix),
            (For(Features::SUBGROUP_CLOCK), &mut clock.shader_subgroup_clock),
            (For(Features::DEVICE_CLOCK), &mut clock.shader_device_clock),
            (For(Features::SPARSE_BUFFERS), &mut core.sparse_binding),
            (For(Features::SPARSE_BUFFERS), &mut core.sparse_residency_buffer),
            (For(Features::PLACED_MAPS), &mut self.placed.memory_map_placed),
            (For(Features::PLACED_MAPS), &mut self.placed.memory_unmap_reserve),
            (For(Features::PIPELINE_STATISTICS), &mut self.statistics.pipeline_executable_info),
            (For(Features::FAULT_REPORTS), &mut self.fault.device_fault),
        ]
    }

    /// Links the structs that `features` involve, and lends the chain to `call`.
    pub fn chained<T>(
        &mut self,
        features: Features,
        call: impl FnOnce(&mut vk::PhysicalDeviceFeatures2) -> T,
    ) -> T {
        let mut chain = vk::PhysicalDeviceFeatures2::default().features(self.core);
        chain = chain.push_next(&mut self.v11).push_next(&mut self.v12);
        macro_rules! link {
            ($($field:ident: $extension:path),*) => {$(
                if extensions_for(features).any(|name| name == $extension) {
                    chain = chain.push_next(&mut self.$field);
                }
            )*};
        }
        link!(
            subgroups: ext::subgroup_size_control::NAME,
            reconvergence: khr::shader_maximal_reconvergence::NAME,
            layout: khr::workgroup_memory_explicit_layout::NAME,
            atomics: ext::shader_atomic_float::NAME,
            dot: khr::shader_integer_dot_product::NAME,
            matrices: khr::cooperative_matrix::NAME,
            clock: khr::shader_clock::NAME,
            placed: ext::map_memory_placed::NAME,
            statistics: khr::pipeline_executable_properties::NAME,
            fault: ext::device_fault::NAME
        );
        let result = call(&mut chain);
        self.core = chain.features;
        result
    }

    pub fn has_int16(&self) -> bool {
        self.core.shader_int16 == vk::TRUE
    }
}
