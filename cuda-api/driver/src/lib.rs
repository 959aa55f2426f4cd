//! Runs CUDA kernels, given as PTX, on any Vulkan device.
//!
//! ```
//! use vkcuda::{Buffer, Context, Device, LaunchConfig, Module, Stream};
//!
//! // What `nvcc -ptx` makes of: __global__ void scale(float *x, float k) { x[threadIdx.x] *= k; }
//! const PTX: &str = "
//!     .version 7.0
//!     .target sm_80
//!     .address_size 64
//!     .entry scale(.param .u64 x, .param .f32 k) {
//!         .reg .u32 %i;  .reg .u64 %x;  .reg .f32 %k, %v;
//!         ld.param.u64 %x, [x];  ld.param.f32 %k, [k];
//!         mov.u32 %i, %tid.x;  mad.wide.u32 %x, %i, 4, %x;
//!         ld.f32 %v, [%x];  mul.f32 %v, %v, %k;  st.f32 [%x], %v;
//!         ret;
//!     }";
//!
//! let context = Context::new(Device::fastest()?)?;
//! let stream = Stream::new(&context)?;
//! let scale = Module::load(&context, PTX)?.kernel("scale")?;
//! let x = Buffer::from_slice(&stream, &[1.0f32, 2.0, 3.0])?;
//! // SAFETY: each of the three threads touches its own element of `x`.
//! unsafe { scale.launch(&stream, LaunchConfig::covering(3, 3), &[&x, &10.0f32]) }?;
//! assert_eq!(x.to_vec(&stream)?, [10.0, 20.0, 30.0]);
//! # Ok::<(), vkcuda::Error>(())
//! ```
//!
//! Everything frees itself, and can be shared between threads. Only launching a kernel is unsafe, and
//! adopting the raw handles of an engine that wants kernels on its own device: see [`vulkan`].
//! Diagnostics go to the [`log`] crate. Using this crate exports no CUDA symbol from the program.

mod check;
mod config;
mod context;
mod device;
mod error;
mod event;
mod gpu;
mod image;
mod interop;
mod kernel;
mod memory;
mod module;
mod process;
mod profile;
mod reported;
mod safe;
mod services;
mod stream;
mod system_calls;
mod texture;
mod transfer;

pub use error::{Error, ErrorKind, Result};
pub use safe::{
    Argument, Buffer, Context, Device, DevicePointer, Event, Kernel, LaunchConfig, Module, Stream, vulkan,
};

/// Internal: what vkcuda's C libraries and command are built on. It changes between releases.
#[doc(hidden)]
pub mod internal {
    pub use vk_backend::{
        CacheUsage, Capabilities, DeviceKind, DiskCache, Error as VulkanError, Features, Identity, Objection,
        Patience, PciAddress, Rejection, Statistic, validation_errors,
    };

    pub use crate::config::{Config, init_logging};
    pub use crate::context::{Context, MemoryInfo};
    pub use crate::device::Device;
    pub use crate::event::Event;
    pub use crate::kernel::{
        COMPILER_STACK_BYTES, Compilation, DumpedLaunch, Kernel, Launch, MAX_BLOCK, MAX_GRID,
        MAX_SHARED_BYTES, SharedVariables,
    };
    pub use crate::memory::{Allocation, MemoryKind, Pool, PoolUsage, virtual_memory};
    pub use crate::module::{Module, likely_block};
    pub use crate::process::{check_process, path_from_c};
    pub use crate::profile::{PROFILES, Profile};
    pub use crate::reported::Reported;
    pub use crate::stream::{
        Comparison, Graph, GraphNode, HostFunction, Operation, Stream, StreamOptions, Word,
    };
    pub use crate::system_calls::{DEFAULT_FIFO_BYTES, DEFAULT_HEAP_BYTES};
    pub use crate::transfer::{Fill, Pattern, Strided, Transfer};

    pub mod texture {
        pub use crate::texture::*;
    }

    pub mod interop {
        pub use crate::interop::*;
    }

    pub mod image {
        pub use crate::image::{Format, decompress_file, embedded_fatbins, pack, parse, sources};
    }
}
