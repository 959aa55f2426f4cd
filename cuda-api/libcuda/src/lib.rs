//! The CUDA driver API's C entry points, over the `vkcuda` crate.
//!
//! [`exports`] turns each row of `cuda_types::table` into a symbol. The symbol converts its arguments with
//! [`argument::Argument`] to the types that the function of the same name, in the module of the row's noun,
//! asks for. So a function here never sees a null answer pointer or a dead handle, unless it wants to.
//!
//! The safety contract of each `unsafe fn cu...` is that of the C function.
#![allow(non_snake_case, clippy::too_many_arguments)]

#[macro_use]
mod handles;

mod argument;
mod exports;
mod failure;

mod array;
mod context;
mod copy;
mod device;
mod driver;
mod embedding;
mod event;
mod function;
mod graph;
mod interop;
mod launch;
mod memory;
mod module;
mod pool;
mod stream;
mod texture;
mod tools;
mod virtual_memory;
