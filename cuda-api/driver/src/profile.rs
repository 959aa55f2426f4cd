//! Named GPUs as data: to compile for one that isn't here, or to make the present one as poor.

use ptx_to_spirv::Target;
use vk_backend::{Capabilities, Features};

use crate::{Error, Result};

/// Told to programs where no vendor extension gives a count. Too few would idle a GPU, too many waste memory.
const DEFAULT_MULTIPROCESSORS: u32 = 16;

/// What one GPU, with one driver, can do.
#[derive(Clone, Copy, Debug)]
pub struct Profile {
    pub name: &'static str,
    pub description: &'static str,
    lacks: Features,
    subgroup_size: u32,
    workgroup_memory_bytes: u32,
    push_constant_bytes: u32,
    allocation_bytes: u64,
    workgroups_in_x: u32,
    compute_units: Option<u32>,
}

macro_rules! features {
    ($($name:ident)|*) => { Features::empty()$(.union(Features::$name))* };
}

const EVERYTHING: Profile = Profile {
    name: "",
    description: "",
    lacks: Features::empty(),
    subgroup_size: 32,
    workgroup_memory_bytes: u32::MAX,
    push_constant_bytes: 256,
    allocation_bytes: u64::MAX,
    workgroups_in_x: u32::MAX,
    compute_units: None,
};

const RADV: Profile =
    Profile { workgroup_memory_bytes: 64 << 10, allocation_bytes: (4 << 30) - 4, ..EVERYTHING };
const RDNA3: Features =
    features!(LOW_ADDRESSES | MMA_LAYOUTS | BUFFER_F64_ATOMIC_ADD | SHARED_F64_ATOMIC_ADD);
const RDNA2: Features = RDNA3.union(features!(BUFFER_F32_ATOMIC_ADD | COOPERATIVE_MATRICES));
const RDNA1: Features = RDNA2.union(features!(FUSED_FMA_F32));
const POLARIS: Features =
    RDNA1.union(features!(FLOAT16 | DENORM_PRESERVE_F16)).difference(Features::LOW_ADDRESSES);

const ANV: Profile = Profile { workgroup_memory_bytes: 48 << 10, allocation_bytes: 2 << 30, ..EVERYTHING };
/// ANV makes one `mad` of an `Fma`, so it is taken to be fused. No Intel GPU has run the probe.
const XE2: Features = features!(
    DEVICE_CLOCK
        | COOPERATIVE_MATRICES
        | MMA_LAYOUTS
        | SHARED_INT64_ATOMICS
        | SHARED_F32_ATOMIC_ADD
        | SHARED_F64_ATOMIC_ADD
);
const ARC_A: Features = XE2.union(features!(FLOAT64 | DENORM_PRESERVE_F64 | BUFFER_F64_ATOMIC_ADD));
const GEN9: Features = XE2.union(features!(BUFFER_F32_ATOMIC_ADD | BUFFER_F64_ATOMIC_ADD | SPARSE_BUFFERS));
const XE_LP: Features = ARC_A.union(features!(BUFFER_F32_ATOMIC_ADD));

/// A cautious guess at the vendors' Windows drivers, from public reports.
const WINDOWS: Profile = Profile {
    lacks: features!(
        LOW_ADDRESSES | PLACED_MAPS | MAXIMAL_RECONVERGENCE | EXPLICIT_SHARED_LAYOUT | SHARED_F32_ATOMIC_ADD
    ),
    workgroup_memory_bytes: 32 << 10,
    push_constant_bytes: 128,
    allocation_bytes: 2 << 30,
    workgroups_in_x: 65535,
    ..EVERYTHING
};

const fn radv(
    name: &'static str,
    description: &'static str,
    lacks: Features,
    lanes: u32,
    units: u32,
) -> Profile {
    Profile { name, description, lacks, subgroup_size: lanes, compute_units: Some(units), ..RADV }
}

const fn anv(name: &'static str, description: &'static str, lacks: Features) -> Profile {
    Profile { name, description, lacks, ..ANV }
}

/// Every profile.
pub const PROFILES: &[Profile] = &[
    radv("gfx803", "AMD Polaris (RX 400, 500), RADV", POLARIS, 64, 36),
    radv("gfx900", "AMD Vega, RADV", RDNA1, 64, 64),
    radv("gfx1010", "AMD RDNA 1 (RX 5000), RADV", RDNA1, 32, 40),
    radv("gfx1030", "AMD RDNA 2 (RX 6000), RADV", RDNA2, 32, 60),
    radv("gfx1100", "AMD RDNA 3 (RX 7000), RADV", RDNA3, 32, 96),
    radv("gfx1201", "AMD RDNA 4 (RX 9000), RADV", RDNA3, 32, 64),
    anv("intel-gen9", "Intel Skylake to Comet Lake, ANV", GEN9),
    anv("intel-xe-lp", "Intel Tiger Lake to Raptor Lake, ANV", XE_LP),
    Profile { allocation_bytes: 4 << 30, ..anv("intel-arc-a", "Intel Arc A (Alchemist), ANV", ARC_A) },
    anv("intel-xe2", "Intel Lunar Lake and Arc B (Battlemage), ANV", XE2),
    Profile {
        name: "amd-windows",
        description: "AMD Polaris, AMD's Windows driver",
        lacks: WINDOWS.lacks.union(POLARIS).union(features!(MAPPABLE_DEVICE_MEMORY | INTEGER_DOT_PRODUCT)),
        subgroup_size: 64,
        compute_units: Some(36),
        ..WINDOWS
    },
    Profile {
        name: "intel-windows",
        description: "Intel Xe-LP, Intel's Windows driver",
        lacks: WINDOWS.lacks.union(XE_LP).union(features!(BUFFER_INT64_ATOMICS | SPARSE_BUFFERS)),
        ..WINDOWS
    },
    Profile {
        name: "skewed",
        description: "the present device, with pointers that differ from device addresses",
        lacks: features!(LOW_ADDRESSES),
        ..EVERYTHING
    },
    Profile {
        name: "unplaced",
        description: "as skewed, and host memory goes through the address table",
        lacks: features!(LOW_ADDRESSES | PLACED_MAPS),
        ..EVERYTHING
    },
];

impl Profile {
    pub fn named(name: &str) -> Result<&'static Self> {
        PROFILES.iter().find(|profile| profile.name == name).ok_or_else(|| {
            let names: Vec<_> = PROFILES.iter().map(|profile| profile.name).collect();
            Error::invalid(format!("there is no profile {name:?}; there are {}", names.join(", ")))
        })
    }

    pub fn features(&self) -> Features {
        Features::all() - self.lacks
    }

    /// What to translate for, with no device at hand.
    pub fn target(&self) -> Target {
        target(self.features(), self.subgroup_size, self.push_constant_bytes, self.compute_units)
    }

    /// Takes from a device everything that this GPU lacks.
    pub fn restrict(&self, device: &mut Capabilities) {
        device.features -= self.lacks;
        let [least, most] = device.subgroup_sizes;
        if (least..=most).contains(&self.subgroup_size) {
            device.subgroup_size = self.subgroup_size;
        }
        device.max_workgroup_memory_bytes =
            device.max_workgroup_memory_bytes.min(self.workgroup_memory_bytes);
        device.max_push_constant_bytes = device.max_push_constant_bytes.min(self.push_constant_bytes);
        device.max_allocation_bytes = device.max_allocation_bytes.min(self.allocation_bytes);
        device.max_buffer_bytes = device.max_buffer_bytes.min(self.allocation_bytes);
        device.max_workgroup_count[0] = device.max_workgroup_count[0].min(self.workgroups_in_x);
    }
}

pub(crate) fn multiprocessors(compute_units: Option<u32>) -> u32 {
    compute_units.unwrap_or(DEFAULT_MULTIPROCESSORS)
}

pub(crate) fn target(
    features: Features,
    subgroup_size: u32,
    push_bytes: u32,
    compute_units: Option<u32>,
) -> Target {
    let has = |feature| features.contains(feature);
    let mut target = Target::default();
    target.subgroup_size = subgroup_size;
    target.max_push_constant_bytes = push_bytes;
    target.multiprocessors = multiprocessors(compute_units);
    target.full_subgroups = has(Features::FULL_SUBGROUPS);
    target.maximal_reconvergence = has(Features::MAXIMAL_RECONVERGENCE);
    target.float16 = has(Features::FLOAT16);
    target.float64 = has(Features::FLOAT64);
    [target.exact_rounding_to_whole, target.exact_high_products] = [true; 2];
    target.fused_fma_f16 = target.float16;
    target.fused_fma_f32 = has(Features::FUSED_FMA_F32);
    target.fused_fma_f64 = has(Features::FUSED_FMA_F64 | Features::FLOAT64);
    [target.accurate_exp2, target.accurate_log2, target.accurate_sin_cos] = [true; 3];
    target.denorm_preserve_f16 = has(Features::DENORM_PRESERVE_F16 | Features::FLOAT16);
    target.denorm_preserve_f32 = has(Features::DENORM_PRESERVE_F32);
    target.denorm_preserve_f64 = has(Features::DENORM_PRESERVE_F64 | Features::FLOAT64);
    target.signed_zero_inf_nan_preserve = has(Features::SIGNED_ZERO_INF_NAN_PRESERVE);
    target.round_to_nearest_even = has(Features::ROUND_TO_NEAREST_EVEN);
    target.explicit_shared_layout = has(Features::EXPLICIT_SHARED_LAYOUT);
    target.buffer_int64_atomics = has(Features::BUFFER_INT64_ATOMICS);
    target.shared_int64_atomics = has(Features::SHARED_INT64_ATOMICS);
    target.buffer_f32_atomic_add = has(Features::BUFFER_F32_ATOMIC_ADD);
    target.buffer_f64_atomic_add = has(Features::BUFFER_F64_ATOMIC_ADD | Features::FLOAT64);
    target.shared_f32_atomic_add = has(Features::SHARED_F32_ATOMIC_ADD);
    target.shared_f64_atomic_add = has(Features::SHARED_F64_ATOMIC_ADD | Features::FLOAT64);
    target.integer_dot_product = has(Features::INTEGER_DOT_PRODUCT);
    target.cooperative_matrices = has(Features::COOPERATIVE_MATRICES);
    target.mma_layouts = has(Features::COOPERATIVE_MATRICES | Features::MMA_LAYOUTS);
    target.subgroup_clock = has(Features::SUBGROUP_CLOCK);
    target.device_clock = has(Features::DEVICE_CLOCK);
    target
}
