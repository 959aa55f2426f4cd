//! Which cooperative matrices a device has.

use ash::{khr, vk};

use crate::{Features, Instance};

/// The features whose products a device with the extension doesn't list.
pub(crate) fn lacking(instance: &Instance, device: vk::PhysicalDevice) -> Features {
    use vk::ComponentTypeKHR as Component;
    let extension = khr::cooperative_matrix::Instance::new(&instance.entry, &instance.raw);
    // SAFETY: the device is this instance's, and has the extension.
    let products =
        unsafe { extension.get_physical_device_cooperative_matrix_properties(device) }.unwrap_or_default();
    let has = |columns| {
        products.iter().any(|product| {
            [product.m_size, product.n_size, product.k_size] == [16, columns, 16]
                && [product.a_type, product.b_type] == [Component::FLOAT16; 2]
                && [product.c_type, product.result_type] == [Component::FLOAT32; 2]
                && product.scope == vk::ScopeKHR::SUBGROUP
                && product.saturating_accumulation == vk::FALSE
        })
    };
    match (has(16), has(8)) {
        (true, true) => Features::empty(),
        (true, false) => Features::MMA_LAYOUTS,
        _ => Features::MMA_LAYOUTS | Features::COOPERATIVE_MATRICES,
    }
}
