//! Threads that wait for each other outside the block's barrier.

use super::{WHOLE_WARPS, builds, kernel_cases, run_kernel};
use crate::{Case, Shape, Trial, cases, ptx};

pub fn cases() -> Vec<Case> {
    let mut cases = kernel_cases(
        builds!("scheduling"),
        &[
            ("global_lock_within_warp", WHOLE_WARPS),
            ("shared_lock_within_warp", WHOLE_WARPS),
            ("wait_between_barriers", WHOLE_WARPS),
            ("global_flags_within_block", WHOLE_WARPS),
            ("relay_between_lanes", WHOLE_WARPS),
            ("shuffles_meet_across_branches", WHOLE_WARPS),
            ("syncwarps_meet_across_branches", WHOLE_WARPS),
            ("named_barriers", &[Shape::linear(2, 128)]),
            ("producer_and_consumer", WHOLE_WARPS),
            ("warps_meet_at_different_barriers", &[Shape::linear(2, 128)]),
            ("asynchronous_copies", WHOLE_WARPS),
            ("memory_barrier_phases", WHOLE_WARPS),
        ],
    );
    cases.extend(cases![stale_shared_memory]);
    cases
}

/// A scheduler that counts rounds in shared memory must not trust the small numbers that it finds there.
fn stale_shared_memory(t: &mut Trial) {
    let module = t.gpu().module(ptx!("scheduling"));
    for (even, odd) in [(2, 1), (1, 2), (2, 3), (3, 2)] {
        module.kernel("litter_shared_memory").launch(Shape::linear(64, 32), &[&even, &odd]);
        run_kernel(t, ptx!("scheduling"), "barriers_then_divided_warp", WHOLE_WARPS);
    }
}
