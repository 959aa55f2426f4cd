//! What programs are told of a device. Where Vulkan has no answer, it is that of compute capability 8.0.

use cuda_types::*;
use vkcuda::internal::{Device, DeviceKind, Features, MAX_BLOCK, MAX_GRID, Reported};

use super::pci_address;
use crate::argument::Out;
use crate::failure::{Result, valid};

pub const WARP_SIZE: u32 = 32;
pub const THREADS_PER_MULTIPROCESSOR: u32 = 2048;
pub const BLOCKS_PER_MULTIPROCESSOR: u32 = 32;
/// Programs count on this much without asking, so a device that has less emulates it.
pub const SHARED_BYTES_PER_BLOCK: u32 = 48 << 10;
/// Also what `cuMemAllocPitch` rounds rows up to.
pub const TEXTURE_ALIGNMENT: u32 = 512;
const REGISTERS: u32 = 64 << 10;

/// The most shared memory that a kernel may opt into, which is also a multiprocessor's.
pub fn most_shared_bytes(device: &Device) -> u32 {
    device.capabilities().max_workgroup_memory_bytes.max(SHARED_BYTES_PER_BLOCK)
}

fn attribute(device: &Device, attribute: CUdevice_attribute) -> Result<i32> {
    valid(attribute.name().is_some())?;
    let identity = device.identity();
    let has = |feature| device.capabilities().features.contains(feature).into();
    let value: u32 = match attribute {
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK | CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X => MAX_BLOCK[0],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y => MAX_BLOCK[1],
        CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z => MAX_BLOCK[2],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X => MAX_GRID[0],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y => MAX_GRID[1],
        CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z => MAX_GRID[2],
        CU_DEVICE_ATTRIBUTE_WARP_SIZE => WARP_SIZE,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK => SHARED_BYTES_PER_BLOCK,
        CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
        | CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_MULTIPROCESSOR => most_shared_bytes(device),
        CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK
        | CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_MULTIPROCESSOR => REGISTERS,
        CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT => device.multiprocessors(),
        CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR => THREADS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR => BLOCKS_PER_MULTIPROCESSOR,
        CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY => 64 << 10,
        CU_DEVICE_ATTRIBUTE_MAX_PITCH => i32::MAX as u32,
        CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT | CU_DEVICE_ATTRIBUTE_SURFACE_ALIGNMENT => TEXTURE_ALIGNMENT,

        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR => Reported::get()?.architecture / 10,
        CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR => Reported::get()?.architecture % 10,
        CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID => pci_address(device).domain,
        CU_DEVICE_ATTRIBUTE_PCI_BUS_ID => pci_address(device).bus,
        CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID => pci_address(device).device,
        CU_DEVICE_ATTRIBUTE_GPU_PCI_DEVICE_ID => identity.device_id << 16 | identity.vendor_id & 0xffff,
        CU_DEVICE_ATTRIBUTE_INTEGRATED => {
            matches!(identity.kind, DeviceKind::Integrated | DeviceKind::Cpu).into()
        }
        // Most Vulkan drivers reset a GPU that stays busy for seconds.
        CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT => (identity.kind != DeviceKind::Cpu).into(),
        CU_DEVICE_ATTRIBUTE_HOST_REGISTER_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_CAN_USE_HOST_POINTER_FOR_REGISTERED_MEM => has(Features::HOST_IMPORT),
        CU_DEVICE_ATTRIBUTE_TIMELINE_SEMAPHORE_INTEROP_SUPPORTED => device.imports_timelines().into(),
        CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED => has(Features::SPARSE_BUFFERS),
        CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH => device.capabilities().compute_units.is_some().into(),

        // Vulkan doesn't tell these, and programs divide by them, so they are a modest GPU's.
        CU_DEVICE_ATTRIBUTE_CLOCK_RATE => 1_500_000,
        CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE => 4_000_000,
        CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH => 256,
        CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE => 2 << 20,
        CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO => 32,

        CU_DEVICE_ATTRIBUTE_GPU_OVERLAP
        | CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT
        | CU_DEVICE_ATTRIBUTE_CONCURRENT_KERNELS
        | CU_DEVICE_ATTRIBUTE_CAN_MAP_HOST_MEMORY
        | CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING
        | CU_DEVICE_ATTRIBUTE_MANAGED_MEMORY
        | CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS
        | CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_STREAM_PRIORITIES_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_GLOBAL_L1_CACHE_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_LOCAL_L1_CACHE_SUPPORTED
        | CU_DEVICE_ATTRIBUTE_CAN_USE_64_BIT_STREAM_MEM_OPS
        | CU_DEVICE_ATTRIBUTE_CAN_USE_STREAM_WAIT_VALUE_NOR
        | CU_DEVICE_ATTRIBUTE_MEM_SYNC_DOMAIN_COUNT => 1,
        CU_DEVICE_ATTRIBUTE_NUMA_ID | CU_DEVICE_ATTRIBUTE_HOST_NUMA_ID => return Ok(-1),
        // Everything else is a limit of textures, a feature that is off, or a limit of one.
        _ => crate::array::limits::limit(attribute).unwrap_or(0),
    };
    Ok(value as i32)
}

pub fn cuDeviceGetAttribute(value: Out<i32>, which: CUdevice_attribute, device: &'static Device) -> Result {
    value.set(attribute(device, which)?)
}

pub fn cuDeviceComputeCapability(major: Out<i32>, minor: Out<i32>, device: &'static Device) -> Result {
    major.set(attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?)?;
    minor.set(attribute(device, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
}

pub fn cuDeviceGetProperties(properties: Out<CUdevprop>, device: &'static Device) -> Result {
    let get = |which| attribute(device, which);
    properties.set(CUdevprop {
        maxThreadsPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        maxThreadsDim: MAX_BLOCK.map(u32::cast_signed),
        maxGridSize: MAX_GRID.map(u32::cast_signed),
        sharedMemPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)?,
        totalConstantMemory: get(CU_DEVICE_ATTRIBUTE_TOTAL_CONSTANT_MEMORY)?,
        SIMDWidth: get(CU_DEVICE_ATTRIBUTE_WARP_SIZE)?,
        memPitch: get(CU_DEVICE_ATTRIBUTE_MAX_PITCH)?,
        regsPerBlock: get(CU_DEVICE_ATTRIBUTE_MAX_REGISTERS_PER_BLOCK)?,
        clockRate: get(CU_DEVICE_ATTRIBUTE_CLOCK_RATE)?,
        textureAlign: get(CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)?,
    })
}
