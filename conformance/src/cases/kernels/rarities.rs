//! Instructions and syntax that compilers seldom emit, written in PTX.

use super::{WHOLE_WARPS, kernel_cases};
use crate::Case;

pub fn cases() -> Vec<Case> {
    let kernels = [
        "special_registers",
        "hints_and_fences",
        "counted_barrier_reductions",
        "memory_barrier_counts",
        "copies_arrive_at_memory_barrier",
        "stack_save_and_restore",
        "constant_expressions",
        "flag_from_before_loop",
        "byte_swaps_beside_division",
    ];
    kernel_cases(
        &[("", include_str!("../../../kernels/rarities.ptx"))],
        &kernels.map(|name| (name, WHOLE_WARPS)),
    )
}
