//! What the doctor says of one usable device.

use std::fmt;

use anyhow::{Result, ensure};
use ptx_to_spirv::Target;
use serde::Serialize;
use vkcuda::internal::{Capabilities, Device, DeviceKind, Features};
use vkcuda::{Buffer, Context, LaunchConfig, Module, Stream};

use crate::size;

const SHARED_BYTES_THAT_PROGRAMS_EXPECT: u32 = 48 << 10;

#[derive(Serialize)]
pub struct DeviceReport {
    pub ordinal: usize,
    name: String,
    kind: &'static str,
    driver: String,
    vulkan: String,
    memory_bytes: u64,
    multiprocessors: u32,
    subgroup_size: u32,
    shared_memory_bytes: u32,
    emulated: Vec<&'static str>,
    missing: Vec<&'static str>,
    pub kernel_error: Option<String>,
}

impl DeviceReport {
    pub fn new(device: &'static Device) -> Self {
        let (identity, capabilities) = (device.identity(), device.capabilities());
        // A device that can't be probed fails the kernel too, which tells why.
        let target = device.target().ok();
        Self {
            ordinal: device.ordinal(),
            name: identity.name.clone(),
            kind: match identity.kind {
                DeviceKind::Discrete => "discrete GPU",
                DeviceKind::Integrated => "integrated GPU",
                DeviceKind::Other => "GPU",
                DeviceKind::Cpu => "CPU",
            },
            driver: format!("{} {}", identity.driver_name, identity.driver_info),
            vulkan: identity.vulkan_version.map(|part| part.to_string()).join("."),
            memory_bytes: capabilities.memory_bytes,
            multiprocessors: device.multiprocessors(),
            subgroup_size: capabilities.subgroup_size,
            shared_memory_bytes: capabilities.max_workgroup_memory_bytes,
            emulated: target.map(|target| emulated(target, capabilities)).unwrap_or_default(),
            missing: target.map(|target| missing(target, capabilities)).unwrap_or_default(),
            kernel_error: run_kernel(device.ordinal()).err().map(|error| error.to_string()),
        }
    }
}

fn lacking(rows: &[(bool, &'static str)]) -> Vec<&'static str> {
    rows.iter().filter(|(has, _)| !has).map(|&(_, what)| what).collect()
}

/// What works, more slowly than with the device's help.
fn emulated(target: &Target, capabilities: &Capabilities) -> Vec<&'static str> {
    lacking(&[
        (target.subgroup_size >= 32, "warps, across several narrow subgroups"),
        (target.float64, "double precision"),
        (target.float16, "half precision"),
        (
            target.fused_fma_f32,
            "single-precision fused multiply-add (VKCUDA_FP=fast uses the device's split one)",
        ),
        (target.fused_fma_f64 || !target.float64, "double-precision fused multiply-add"),
        (target.buffer_f32_atomic_add, "single-precision atomic add in global memory"),
        (target.buffer_f64_atomic_add, "double-precision atomic add in global memory"),
        (target.shared_f32_atomic_add && target.shared_f64_atomic_add, "float atomic add in shared memory"),
        (target.buffer_int64_atomics, "64-bit atomics in global memory"),
        (target.shared_int64_atomics, "64-bit atomics in shared memory"),
        (target.integer_dot_product, "integer dot products"),
        (target.explicit_shared_layout, "shared memory accesses of other widths than 32 bits"),
        (
            capabilities.max_workgroup_memory_bytes >= SHARED_BYTES_THAT_PROGRAMS_EXPECT,
            "shared memory past the device's, in global memory",
        ),
    ])
}

fn missing(target: &Target, capabilities: &Capabilities) -> Vec<&'static str> {
    let has = |feature| capabilities.features.contains(feature);
    lacking(&[
        (target.denorm_preserve_f32, "single-precision subnormals (VKCUDA_FP=strict keeps them)"),
        (has(Features::HOST_IMPORT), "registering host memory"),
        (has(Features::SPARSE_BUFFERS), "virtual memory management"),
        (has(Features::TIMESTAMPS), "timing with events"),
    ])
}

/// Each warp sums its threads' numbers with shuffles, and each block its warps' in shared memory.
fn run_kernel(ordinal: usize) -> Result<()> {
    const BLOCKS: u32 = 4;
    const THREADS: u32 = 128;
    let context = Context::new(vkcuda::Device::all()?[ordinal])?;
    let stream = Stream::new(&context)?;
    let kernel = Module::load(&context, include_str!("block_sums.ptx"))?.kernel("block_sums")?;
    let sums = Buffer::from_slice(&stream, &[0_u32; BLOCKS as usize])?;
    // SAFETY: each block writes its own element of `sums`.
    unsafe { kernel.launch(&stream, LaunchConfig::covering(BLOCKS * THREADS, THREADS), &[&sums]) }?;
    let expected: Vec<u32> =
        (0..BLOCKS).map(|block| (block * THREADS..(block + 1) * THREADS).sum()).collect();
    let sums = sums.to_vec(&stream)?;
    ensure!(sums == expected, "it gave {sums:?}, not {expected:?}");
    Ok(())
}

impl fmt::Display for DeviceReport {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "Device {}: {} ({})", self.ordinal, self.name, self.kind)?;
        writeln!(f, "  Driver:    {}, Vulkan {}", self.driver, self.vulkan)?;
        let (memory, shared) = (size(self.memory_bytes), size(self.shared_memory_bytes.into()));
        writeln!(f, "  Memory:    {memory}, and {shared} shared in a block")?;
        writeln!(
            f,
            "  Compute:   {} multiprocessors, subgroups of {}",
            self.multiprocessors, self.subgroup_size
        )?;
        for (heading, list) in [("Emulated:", &self.emulated), ("Missing:", &self.missing)] {
            for (index, item) in list.iter().enumerate() {
                writeln!(f, "  {:10} {item}", if index == 0 { heading } else { "" })?;
            }
        }
        Ok(())
    }
}
