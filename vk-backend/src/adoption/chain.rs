//! Reading and setting feature flags in an engine's `VkDeviceCreateInfo`, whichever structs it keeps them in.

use std::ffi::{CStr, c_char, c_void};
use std::mem::offset_of;
use std::{iter, ptr};

use ash::vk::{self, StructureType, TaggedStructure};

use crate::Features;
use crate::features::{FeatureStructs, Need};

/// A flag: the type of its struct, and its offset there.
pub(super) type Place = (StructureType, usize);

const CORE: StructureType = StructureType::PHYSICAL_DEVICE_FEATURES_2;
const CORE_OFFSET: usize = offset_of!(vk::PhysicalDeviceFeatures2, features);

macro_rules! twins {
    ($($version:ident { $($own:ident: $($field:ident),+;)* })*) => {
        &[$($($([
            (vk::$version::STRUCTURE_TYPE, offset_of!(vk::$version, $field)),
            (vk::$own::STRUCTURE_TYPE, offset_of!(vk::$own, $field)),
        ]),+),*),*]
    };
}

/// Flags that are both in the struct of a Vulkan version and in one of their own. A chain can't have both structs.
const TWINS: &[[Place; 2]] = twins! {
    PhysicalDeviceVulkan11Features {
        PhysicalDevice16BitStorageFeatures: storage_buffer16_bit_access;
    }
    PhysicalDeviceVulkan12Features {
        PhysicalDevice8BitStorageFeatures: storage_buffer8_bit_access;
        PhysicalDeviceBufferDeviceAddressFeatures: buffer_device_address;
        PhysicalDeviceHostQueryResetFeatures: host_query_reset;
        PhysicalDeviceScalarBlockLayoutFeatures: scalar_block_layout;
        PhysicalDeviceShaderAtomicInt64Features: shader_buffer_int64_atomics, shader_shared_int64_atomics;
        PhysicalDeviceShaderFloat16Int8Features: shader_float16, shader_int8;
        PhysicalDeviceShaderSubgroupExtendedTypesFeatures: shader_subgroup_extended_types;
        PhysicalDeviceTimelineSemaphoreFeatures: timeline_semaphore;
        PhysicalDeviceVulkanMemoryModelFeatures: vulkan_memory_model, vulkan_memory_model_device_scope;
    }
    PhysicalDeviceVulkan13Features {
        PhysicalDeviceShaderIntegerDotProductFeatures: shader_integer_dot_product;
        PhysicalDeviceSubgroupSizeControlFeatures: subgroup_size_control, compute_full_subgroups;
    }
};

/// Where a flag may be. The last is the one to add: the struct of a version might clash with the engine's own.
fn spellings(place: Place) -> [Place; 2] {
    TWINS.iter().copied().find(|twins| twins.contains(&place)).unwrap_or([place; 2])
}

fn is_of_a_version((kind, _): Place) -> bool {
    TWINS.iter().any(|[version, _]| version.0 == kind)
}

/// Each of [`FeatureStructs::flags`], as a place.
pub(super) fn places() -> Vec<(Need, Place)> {
    let mut structs = FeatureStructs::default();
    // Each struct's address and type, and the offset that the address has in it.
    let mut starts = vec![((&raw const structs.core).addr(), CORE, CORE_OFFSET)];
    structs.chained(Features::all(), |head| {
        // SAFETY: the chain was just linked.
        starts.extend(unsafe { links(head.p_next) }.map(|(kind, start)| (start.addr(), kind, 0)));
    });
    let locate = |(need, flag): (Need, &mut vk::Bool32)| {
        let address = ptr::from_mut(flag).addr();
        let nearest = starts.iter().filter(|start| start.0 <= address).max_by_key(|start| start.0);
        let &(start, kind, offset) = nearest.expect("every flag is in a struct");
        (need, (kind, address - start + offset))
    };
    structs.flags().into_iter().map(locate).collect()
}

/// # Safety
/// The chain is valid while the iterator is used.
unsafe fn links(first: *const c_void) -> impl Iterator<Item = (StructureType, *mut u8)> {
    let mut next = first.cast::<vk::BaseOutStructure>().cast_mut();
    iter::from_fn(move || {
        // SAFETY: the caller's promise. Every struct in a chain starts alike.
        let link = unsafe { next.as_ref() }?;
        Some((link.s_type, std::mem::replace(&mut next, link.p_next).cast()))
    })
}

/// What a valid `VkDeviceCreateInfo` enables.
pub(super) struct Enabled<'a>(&'a vk::DeviceCreateInfo<'a>);

impl<'a> Enabled<'a> {
    /// # Safety
    /// All that `info` points to is valid for as long as it is borrowed.
    pub unsafe fn by(info: &'a vk::DeviceCreateInfo<'a>) -> Self {
        Self(info)
    }

    pub fn extensions(&self) -> impl Iterator<Item = &'a CStr> {
        let names = self.0.pp_enabled_extension_names;
        // SAFETY: there are so many names.
        (0..self.0.enabled_extension_count as usize)
            .map(move |index| unsafe { CStr::from_ptr(*names.add(index)) })
    }

    fn start_of(&self, wanted: StructureType) -> Option<*mut u8> {
        // SAFETY: the chain is valid.
        unsafe { links(self.0.p_next) }.find(|&(kind, _)| kind == wanted).map(|(_, start)| start)
    }

    pub fn has_struct(&self, kind: StructureType) -> bool {
        self.start_of(kind).is_some()
    }

    fn flag(&self, place: Place) -> Option<*mut vk::Bool32> {
        let core = self.0.p_enabled_features.cast_mut();
        if place.0 == CORE && !core.is_null() {
            return Some(core.wrapping_byte_add(place.1 - CORE_OFFSET).cast());
        }
        let find = |(kind, offset): Place| Some(self.start_of(kind)?.wrapping_add(offset).cast());
        spellings(place).into_iter().find_map(find)
    }

    pub fn has(&self, place: Place) -> bool {
        // SAFETY: the flag is within a struct of its type.
        self.flag(place).is_some_and(|flag| unsafe { flag.read() } == vk::TRUE)
    }
}

/// Room for any feature struct.
#[repr(C)]
struct Link {
    kind: StructureType,
    next: *const c_void,
    flags: [vk::Bool32; size_of::<vk::PhysicalDeviceFeatures>() / 4 + 1],
}

/// An engine's `VkDeviceCreateInfo` with more extensions and features, and the memory that it needs for them.
#[repr(C)]
pub struct DeviceInfo<'a> {
    /// First, so that C can take the whole for it.
    info: vk::DeviceCreateInfo<'a>,
    extensions: Vec<*const c_char>,
    /// From `Box::into_raw`, since the chain points to them.
    links: Vec<*mut Link>,
}

impl<'a> DeviceInfo<'a> {
    /// # Safety
    /// `original` is valid, and the feature structs in its chain may be written.
    pub(super) unsafe fn new(
        original: &vk::DeviceCreateInfo<'a>,
        extensions: &[&'static CStr],
        flags: impl Iterator<Item = (Need, Place)>,
    ) -> Self {
        let mut names: Vec<_> = Enabled(original).extensions().collect();
        let missing: Vec<_> = extensions.iter().filter(|name| !names.contains(name)).collect();
        names.extend(missing);
        let extensions: Vec<_> = names.into_iter().map(CStr::as_ptr).collect();
        let mut info = *original;
        (info.enabled_extension_count, info.pp_enabled_extension_names) =
            (extensions.len() as u32, extensions.as_ptr());
        let mut amended = Self { info, extensions, links: Vec::new() };

        // The core flags move into the chain, since `pEnabledFeatures` is not ours to write.
        let core = std::mem::replace(&mut amended.info.p_enabled_features, ptr::null());
        if !core.is_null() {
            let link = amended.add(CORE);
            // SAFETY: the link has room for the core features, and the engine's are valid.
            unsafe { link.add(CORE_OFFSET).cast::<vk::PhysicalDeviceFeatures>().write(*core) };
        }
        for (_, place) in flags {
            let [_, own] = spellings(place);
            let flag = match Enabled(&amended.info).flag(place) {
                Some(flag) => flag,
                None if is_of_a_version(own) => continue,
                None => amended.add(own.0).wrapping_add(own.1).cast(),
            };
            // SAFETY: the flag is in a link of ours, or in a struct that the caller lets us write.
            unsafe { flag.write(vk::TRUE) };
        }
        amended
    }

    /// Puts a struct with no flag set at the head of the chain.
    fn add(&mut self, kind: StructureType) -> *mut u8 {
        let link = Box::into_raw(Box::new(Link { kind, next: self.info.p_next, flags: [vk::FALSE; _] }));
        self.links.push(link);
        self.info.p_next = link.cast();
        link.cast()
    }

    /// What to make the device with, and then to adopt it with.
    pub fn info(&self) -> &vk::DeviceCreateInfo<'_> {
        &self.info
    }
}

impl Drop for DeviceInfo<'_> {
    fn drop(&mut self) {
        // SAFETY: each came from a box, and only `info` points to it.
        self.links.iter().for_each(|&link| drop(unsafe { Box::from_raw(link) }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_flag_that_matters_can_be_added_to_any_chain() {
        for (need, place) in places() {
            assert!(place.1 + 4 <= size_of::<Link>(), "{place:?} is in a struct that is never linked");
            assert!(
                matches!(need, Need::Welcome) || !is_of_a_version(spellings(place)[1]),
                "{place:?} has no twin"
            );
        }
    }

    #[test]
    fn flags_go_into_the_structs_that_the_engine_has() {
        let core = vk::PhysicalDeviceFeatures::default().wide_lines(true);
        let mut v12 = vk::PhysicalDeviceVulkan12Features::default();
        let info = vk::DeviceCreateInfo::default().enabled_features(&core).push_next(&mut v12);
        // SAFETY: the chain is of locals.
        let amended = unsafe { DeviceInfo::new(&info, &[c"VK_one"], places().into_iter()) };
        let enabled = Enabled(amended.info());
        assert!(places().into_iter().all(|(_, place)| enabled.has(place)));
        assert!(enabled.has((CORE, CORE_OFFSET + offset_of!(vk::PhysicalDeviceFeatures, wide_lines))));
        assert!(!enabled.has_struct(StructureType::PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES));
        assert!(!enabled.has_struct(StructureType::PHYSICAL_DEVICE_VULKAN_1_1_FEATURES));
        assert_eq!(Vec::from_iter(enabled.extensions()), [c"VK_one"]);
        drop(amended);
        assert_eq!([v12.timeline_semaphore, core.shader_int64], [vk::TRUE, vk::FALSE]);
    }
}
