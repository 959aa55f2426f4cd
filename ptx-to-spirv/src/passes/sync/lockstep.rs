//! Keeps a warp in step at its volatile shared accesses.
//!
//! Reductions from before `__syncwarp` end with one warp that trades partial results through volatile shared
//! memory. They rely on its lanes running together, as they do on NVIDIA's GPUs and in a full subgroup of 32.

use super::{is_warp_op, may_race};
use crate::ir::{Function, Op, Space, rewrite};

fn is_volatile_and_shared(op: Op) -> bool {
    may_race(op) && op.access().is_some_and(|access| access.space == Space::Shared)
}

fn is_load(op: Op) -> bool {
    matches!(op, Op::Load(_)) && is_volatile_and_shared(op)
}

fn is_store(op: Op) -> bool {
    matches!(op, Op::Store(_)) && is_volatile_and_shared(op)
}

/// Code that has warp operations says where its lanes must meet.
pub fn may_be_relied_on(function: &Function) -> bool {
    function.contains(is_load) && function.contains(is_store) && !function.contains(is_warp_op)
}

/// For devices whose subgroups are narrower than a warp.
pub fn make_explicit(function: &mut Function) {
    rewrite(function, |b, _, inst| {
        if is_load(inst.op) || is_store(inst.op) {
            b.warp_sync(b.active_mask());
        }
        None
    });
}
