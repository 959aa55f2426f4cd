//! What some devices do by other means, or would get wrong if left to themselves.

use super::{WHOLE_WARPS, builds, kernel_cases};
use crate::{Case, Shape};

pub fn cases() -> Vec<Case> {
    kernel_cases(
        builds!("fallbacks"),
        &[
            ("untaken_loads", WHOLE_WARPS),
            ("wide_atomics_never_tear", &[Shape::linear(24, 96)]),
            ("all_shared_memory", &[Shape::linear(5, 96)]),
        ],
    )
}
