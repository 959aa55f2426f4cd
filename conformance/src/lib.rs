//! Internal: black-box tests and benchmarks that load any libcuda by path. See `docs/testing.md`.

pub mod bench;
pub mod cases;
pub mod cub;
#[cfg(unix)]
pub mod exporter;
pub mod flow;
pub mod gpu;
pub mod programs;
pub mod random;
pub mod runner;
pub mod sweep;
pub mod workloads;

use std::path::{Path, PathBuf};

pub use gpu::{Buffer, Gpu, Kernel, Module, Shape, Succeed};
pub use random::Random;
pub use runner::{Case, Group, Tolerance, Trial};

/// This crate's folder: where it was built, or under the working directory on another machine.
pub fn folder() -> PathBuf {
    let built_in = Path::new(env!("CARGO_MANIFEST_DIR"));
    if built_in.is_dir() { built_in } else { Path::new("conformance") }.to_owned()
}

/// Kernels from NVIDIA's headers. Their PTX isn't ours to commit.
pub fn toolkit_ptx(name: &str) -> String {
    let path = folder().join(format!("../target/toolkit-ptx/{name}.ptx"));
    std::fs::read_to_string(&path).unwrap_or_else(|error| {
        panic!("can't read {}, which scripts/build-toolkit-ptx makes: {error}", path.display())
    })
}

/// The text of `ptx/NAME.ptx`, which `scripts/build-ptx` makes from `kernels/NAME.cu`.
#[macro_export]
macro_rules! ptx {
    ($($name:tt)*) => {
        include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/ptx/", $($name)*, ".ptx"))
    };
}
