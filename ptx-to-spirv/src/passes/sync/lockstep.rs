//! Keeps a warp in step at its volatile shared accesses, on devices whose subgroups are narrower than a warp.
//!
//! Reductions from before `__syncwarp` end with one warp that trades partial results through volatile shared
//! memory. They rely on its lanes running together, as they do on NVIDIA's GPUs and in a subgroup of 32.

use super::{is_warp_op, may_race};
use crate::ir::{Function, Op, Space, rewrite};

fn is_volatile_and_shared(op: Op) -> bool {
    may_race(op) && op.access().is_some_and(|access| access.space == Space::Shared)
}

pub fn make_lockstep_explicit(function: &mut Function) {
    let is_load = |op| matches!(op, Op::Load(_)) && is_volatile_and_shared(op);
    let is_store = |op| matches!(op, Op::Store(_)) && is_volatile_and_shared(op);
    // Code that has warp operations says where its lanes must meet.
    if function.contains(is_load) && function.contains(is_store) && !function.contains(is_warp_op) {
        rewrite(function, |b, _, inst| {
            if is_load(inst.op) || is_store(inst.op) {
                b.warp_sync(b.active_mask());
            }
            None
        });
    }
}
