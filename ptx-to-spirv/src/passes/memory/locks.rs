//! 64-bit atomics on a device that has none: each holds a 32-bit lock for as long as it takes.

use std::mem::offset_of;

use super::atomics::combine;
use crate::Options;
use crate::abi::{LOCK_BYTES, LOCKS, Services};
use crate::ir::*;
use crate::layout::LaunchInput;

/// Runs after `lower_sync`, which would take these loops for waits that need the scheduler.
pub fn lock_wide_atomics(function: &mut Function, options: &Options) {
    rewrite(function, |b, _, inst| {
        let access = inst.op.access().filter(|access| matches!(access.sharing, Sharing::Atomic(_)))?;
        let ty = inst.args.get(1).map_or(inst.ty, |&operand| b.ty(operand));
        let in_workgroup = access.space == Space::Shared && !options.shared_in_scratch;
        // PTX makes no promise for a vector as a whole.
        if !matches!(ty, Type::I64 | Type::F64) || in_workgroup {
            return None;
        }
        let (address, operands) = (inst.args[0], &inst.args[1..]);
        let load = || b.op(Op::Load(access), ty, &[address]);
        let store = |value| b.op(Op::Store(access), Type::None, &[address, value]);
        let old = b.var(b.undef(ty));
        holding(b, lock_for(b, address), || {
            b.set(old, load());
            match inst.op {
                Op::Atomic(op, _) => store(combine(b, op, b.get(old), operands)),
                Op::Store(_) => store(operands[0]),
                _ => address,
            };
        });
        Some(b.get(old))
    });
}

/// Only the place within a page chooses the lock, so all the mappings of one word agree on it.
fn lock_for(b: &Builder, address: Value) -> Value {
    let field = b.add(b.input(LaunchInput::Services), offset_of!(Services, locks) as u64);
    let read_only = Access { space: Space::Device, bytes: 8, sharing: Sharing::ReadOnly };
    let index = b.and(b.ushr(b.low(address), 3), LOCKS - 1);
    b.add(b.op(Op::Load(read_only), Type::I64, &[field]), b.zext(b.mul(index, LOCK_BYTES)))
}

/// The lanes of a subgroup leave the loop together. Otherwise a driver could move the work past the
/// loop, where the lane that holds the lock would wait for those that want it.
fn holding(b: &Builder, lock: Value, work: impl FnOnce()) {
    let word = Access::atomic(Space::Device, Type::I32, Scope::Device);
    let exchange = |value| b.op(Op::Atomic(AtomicOp::Exchange, word), Type::I32, &[lock, b.u32(value)]);
    let fence = |ordering| b.op(Op::Fence(Scope::Device, ordering), Type::None, &[]);
    let waiting = b.var(b.bool(true));
    b.do_while(|| {
        b.if_then(b.get(waiting), || {
            b.if_then(b.eq(exchange(1), 0), || {
                fence(Ordering::Acquire);
                work();
                fence(Ordering::Release);
                exchange(0);
                b.set(waiting, b.bool(false));
            });
        });
        let ballot = b.elements(b.op(Op::Subgroup(SubgroupOp::Ballot), Type::I32x4, &[b.get(waiting)]));
        b.ne(ballot.into_iter().fold(b.u32(0), |any, lanes| b.or(any, lanes)), 0)
    });
}
