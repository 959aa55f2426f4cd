//! Instructions and syntax that compilers seldom emit, written in PTX.

use super::{WHOLE_WARPS, kernel_cases, run_loaded};
use crate::{Case, Trial, cases};

const PTX: &str = include_str!("../../../kernels/rarities.ptx");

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
        "condition_in_its_own_arm",
        "wide_products",
    ];
    let mut cases = kernel_cases(&[("", PTX)], &kernels.map(|name| (name, WHOLE_WARPS)));
    cases.extend(cases![repeated_high_products]);
    cases
}

/// NVIDIA's optimiser gets this one wrong.
fn repeated_high_products(t: &mut Trial) {
    run_loaded(t, |gpu| gpu.unoptimised_module(PTX), "repeated_high_products", WHOLE_WARPS);
}
