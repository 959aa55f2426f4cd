//! What a device is and what it can do, as plain data.

bitflags::bitflags! {
    /// What some devices have and others lack.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Features: u64 {
        /// Compute pipelines have a choice of subgroup size.
        const SUBGROUP_SIZE_CONTROL = 1 << 0;
        const FULL_SUBGROUPS = 1 << 1;
        const MAXIMAL_RECONVERGENCE = 1 << 2;
        /// With 16-bit integers.
        const FLOAT16 = 1 << 3;
        const FLOAT64 = 1 << 4;
        /// Vulkan has no query for this, so an adapter claims it and the user of a device must probe.
        const FUSED_FMA_F32 = 1 << 5;
        /// As `FUSED_FMA_F32`.
        const FUSED_FMA_F64 = 1 << 6;
        const DENORM_PRESERVE_F32 = 1 << 7;
        const DENORM_PRESERVE_F64 = 1 << 8;
        const SIGNED_ZERO_INF_NAN_PRESERVE = 1 << 9;
        const ROUND_TO_NEAREST_EVEN = 1 << 10;
        /// With 8- and 16-bit accesses.
        const EXPLICIT_SHARED_LAYOUT = 1 << 11;
        const BUFFER_INT64_ATOMICS = 1 << 12;
        const SHARED_INT64_ATOMICS = 1 << 13;
        const BUFFER_F32_ATOMIC_ADD = 1 << 14;
        const BUFFER_F64_ATOMIC_ADD = 1 << 15;
        const SHARED_F32_ATOMIC_ADD = 1 << 16;
        const SHARED_F64_ATOMIC_ADD = 1 << 17;
        const INTEGER_DOT_PRODUCT = 1 << 18;
        /// Products of 16x16x16 `f16` into `f32`, in a subgroup.
        const COOPERATIVE_MATRICES = 1 << 50;
        /// And of 16x8x16, with NVIDIA's layouts. The user of a device must probe for those.
        const MMA_LAYOUTS = 1 << 51;
        const SUBGROUP_CLOCK = 1 << 19;
        const DEVICE_CLOCK = 1 << 20;
        /// Memory can be mapped at an address of our choice.
        const PLACED_MAPS = 1 << 21;
        /// The program's own pages can become device memory.
        const HOST_IMPORT = 1 << 22;
        /// A buffer can be backed in parts, by several allocations.
        const SPARSE_BUFFERS = 1 << 23;
        /// Some memory is both on the device and mappable.
        const MAPPABLE_DEVICE_MEMORY = 1 << 24;
        /// Device addresses may serve as pointers if they fit the host's address space.
        const LOW_ADDRESSES = 1 << 25;
        /// Another device's memory can be imported from the operating system's handles.
        const EXTERNAL_MEMORY = 1 << 40;
        /// So can some kind of semaphore.
        const EXTERNAL_SEMAPHORES = 1 << 41;
        const MEMORY_BUDGET = 1 << 26;
        const TIMESTAMPS = 1 << 27;
        /// The driver tells a pipeline's registers, spills and code size.
        const PIPELINE_STATISTICS = 1 << 28;
        /// The driver can say why the device was lost.
        const FAULT_REPORTS = 1 << 29;
        const DENORM_PRESERVE_F16 = 1 << 30;
    }
}

/// What a device can do. A caller may lower any of it before opening the device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Capabilities {
    pub features: Features,
    /// What pipelines run at: the nearest to 32 that the device offers.
    pub subgroup_size: u32,
    /// The least and the most that a pipeline could ask for.
    pub subgroup_sizes: [u32; 2],
    pub max_workgroup_size: u32,
    pub max_workgroup_count: [u32; 3],
    pub max_workgroup_memory_bytes: u32,
    pub max_push_constant_bytes: u32,
    pub max_allocation_bytes: u64,
    pub max_buffer_bytes: u64,
    /// The largest heap on the device.
    pub memory_bytes: u64,
    /// Compute units, where a vendor's extension tells.
    pub compute_units: Option<u32>,
    /// What imported host memory must be aligned to.
    pub import_alignment: u64,
}

/// The kinds of device, fastest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    Discrete,
    Integrated,
    Other,
    Cpu,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PciAddress {
    pub domain: u32,
    pub bus: u32,
    pub device: u32,
    pub function: u32,
}

/// Which device and driver this is.
#[derive(Clone, Debug)]
pub struct Identity {
    pub name: String,
    pub kind: DeviceKind,
    pub vendor_id: u32,
    pub device_id: u32,
    pub uuid: [u8; 16],
    /// With its node mask. Windows only.
    pub luid: Option<([u8; 8], u32)>,
    pub pci: Option<PciAddress>,
    pub driver_name: String,
    pub driver_info: String,
    pub driver_version: u32,
    /// Major, minor and patch.
    pub vulkan_version: [u32; 3],
    /// Changes whenever the driver's compiled pipelines stop being valid.
    pub pipeline_cache_uuid: [u8; 16],
}

impl Identity {
    /// Everything that what the driver makes of a shader may depend on.
    pub fn compiler(&self) -> impl std::hash::Hash {
        (self.vendor_id, self.device_id, self.driver_version, &self.driver_info, self.pipeline_cache_uuid)
    }
}
