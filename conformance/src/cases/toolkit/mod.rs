//! Kernels from NVIDIA's headers. Their PTX isn't committed: `scripts/test-toolkit` builds and runs them.

mod collectives;
mod cub_device;
mod grid;
mod maths;

use crate::{Group, groups};

pub const GROUPS: &[Group] = groups![collectives, cub_device, grid, maths];
