//! CUB's warp and block collectives, and cooperative groups.

use crate::cases::kernels::run_kernel;
use crate::toolkit_ptx;
use crate::{Case, Shape};

pub fn cases() -> Vec<Case> {
    let kernels = [
        ("block_reduce", 96),
        ("block_scan", 96),
        ("block_radix_sort", 96),
        ("block_merge_sort", 128),
        ("block_load_and_histogram", 96),
        ("warp_collectives", 96),
        ("tiles", 96),
        ("tiles_of_two_warps", 128),
        ("partitions", 96),
        ("group_copy", 96),
    ];
    let case = |(kernel, threads)| {
        Case::new(kernel, move |t| {
            run_kernel(t, &toolkit_ptx("collectives"), kernel, &[Shape::linear(2, threads)])
        })
    };
    kernels.map(|kernel| case(kernel).on_request()).into()
}
