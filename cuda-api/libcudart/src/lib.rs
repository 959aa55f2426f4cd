//! The CUDA runtime API's C entry points, over whichever libcuda the process has.
//!
//! Each module starts with its symbols, as rows of [`exports!`]. This source is built once for each of CUDA
//! 11, 12 and 13: `since_12` and `since_13` mark where their interfaces differ. The runtime's handles, enums
//! and error codes have the driver's values, so the driver's types stand for them.
//!
//! All of this crate is at the C edge. The safety contract of each `unsafe fn` is that of the C functions
//! that it serves.
#![allow(non_snake_case, unsafe_op_in_unsafe_fn, clippy::too_many_arguments)]

#[macro_use]
mod exports;

mod array;
mod context;
mod copy;
mod device;
mod error;
mod function;
mod graph;
mod interop;
mod launch;
mod memory;
mod pool;
mod properties;
mod registry;
mod stream;
mod texture;
#[cfg(not(since_12))]
mod texture_reference;
mod tools;

/// The last release of this major version, whose interface covers the earlier ones'.
const VERSION: i32 = if cfg!(since_13) {
    13000
} else if cfg!(since_12) {
    12090
} else {
    11080
};
