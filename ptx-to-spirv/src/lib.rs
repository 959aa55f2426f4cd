//! Translates PTX kernels to SPIR-V for Vulkan 1.2.
//!
//! ```
//! use ptx_to_spirv::{LaunchShape, Module, Options, Target};
//!
//! let module = Module::parse(b"
//!     .version 7.0
//!     .target sm_80
//!     .address_size 64
//!     .entry answer(.param .u64 out) {
//!         .reg .u64 %out;
//!         ld.param.u64 %out, [out];
//!         st.u32 [%out], 42;
//!     }")?;
//! let translation = module.translate("answer", &Target::default(), &Options::default())?;
//! assert_eq!(translation.layout.push_constant_bytes(), 8);
//! assert_eq!(translation.layout.specialize(&LaunchShape::new([8, 8, 1])).workgroup_size(), 64);
//! # Ok::<(), ptx_to_spirv::Error>(())
//! ```
//!
//! What is documented here is stable. The IR and the passes are internal, and the SPIR-V that a kernel
//! becomes changes from release to release.
#![forbid(unsafe_code)]
#![warn(missing_docs)]

#[doc(hidden)]
pub mod abi;
mod analysis;
mod error;
mod frontend;
mod ir;
mod layout;
mod library;
mod limits;
mod link;
mod module;
mod passes;
mod pipeline;
mod report;
mod spirv;
#[doc(hidden)]
pub mod stored;
mod syntax;
mod target;

pub use error::{Error, ErrorKind, Location};
pub use layout::{KernelLayout, LaunchInput, LaunchShape, LaunchValues, Specialization};
pub use module::{DataSegment, Kernel, Module, Parameter, Relocation, Statistics, Translation, Variable};
pub use target::{Addressing, FloatMode, Options, Target};
