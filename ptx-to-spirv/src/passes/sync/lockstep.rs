//! Keeps a warp in step at its volatile accesses.
//!
//! Reductions from before `__syncwarp` end with one warp that trades partial results through volatile
//! memory. They rely on its lanes running together, as they do on NVIDIA's GPUs and in a full subgroup of 32.

use super::{is_warp_op, may_race};
use crate::ir::{Function, Op, Space, rewrite};

fn is_load(op: Op, space: Space) -> bool {
    matches!(op, Op::Load(access) if access.space == space) && may_race(op)
}

fn is_store(op: Op, space: Space) -> bool {
    matches!(op, Op::Store(access) if access.space == space) && may_race(op)
}

/// The spaces through which lanes may trade. Code that has warp operations says where its lanes must meet.
pub fn find_spaces(function: &Function) -> Vec<Space> {
    let trades = |&space: &Space| {
        function.contains(|op| is_load(op, space))
            && function.contains(|op| is_store(op, space))
            && !function.contains(is_warp_op)
    };
    [Space::Shared, Space::Global].into_iter().filter(trades).collect()
}

/// For devices whose subgroups are narrower than a warp.
pub fn make_explicit(function: &mut Function, spaces: &[Space]) {
    rewrite(function, |b, _, inst| {
        if spaces.iter().any(|&space| is_load(inst.op, space) || is_store(inst.op, space)) {
            b.warp_sync(b.active_mask());
        }
        None
    });
}
