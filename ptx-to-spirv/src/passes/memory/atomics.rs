//! Settles each access's space, and replaces the atomics that the target lacks there.

use crate::abi::{LOCAL_WINDOW, SHARED_WINDOW};
use crate::ir::*;
use crate::{Options, Target};

/// Tests the windows that a generic pointer may be in.
pub fn lower_generic(function: &mut Function) {
    rewrite(function, |b, _, inst| {
        let Space::Generic { shared, local } = inst.op.access()?.space else { return None };
        let test = |possible: bool, window: u32, space, otherwise: &dyn Fn() -> Value| {
            if !possible {
                return otherwise();
            }
            b.if_else(b.eq(b.high(inst.args[0]), window), || b.access_in(space, inst), otherwise)
        };
        let not_shared = || test(local, LOCAL_WINDOW, Space::Local, &|| b.access_in(Space::Global, inst));
        Some(test(shared, SHARED_WINDOW, Space::Shared, &not_shared))
    });
}

/// Whether this operation can be atomic in a buffer only: workgroup memory without an explicit layout
/// holds 32-bit words alone, and some devices have no wider atomics there.
pub fn needs_shared_in_scratch(op: Op, target: &Target) -> bool {
    let is_wide = matches!(op, Op::Atomic(_, Access { space: Space::Shared, bytes: 8, .. }));
    is_wide && !(target.explicit_shared_layout && target.shared_int64_atomics)
}

pub fn lower_atomics(function: &mut Function, target: &Target, options: &Options) {
    rewrite(function, |b, _, inst| {
        let Op::Atomic(op, access) = inst.op else { return None };
        let (address, operands) = (inst.args[0], &inst.args[1..]);
        if access.space == Space::Local {
            let old = b.load(Space::Local, inst.ty, address);
            b.store(Space::Local, address, combine(b, op, old, operands));
            return Some(old);
        }
        let in_workgroup = access.space == Space::Shared && !options.shared_in_scratch;
        let is_native = match (inst.ty, in_workgroup) {
            (Type::F32, true) => target.shared_f32_atomic_add && target.explicit_shared_layout,
            (Type::F64, true) => target.shared_f64_atomic_add && target.float64,
            (Type::F32, false) => target.buffer_f32_atomic_add,
            // It would take no notice of the locks that stand in for the other wide atomics.
            (Type::F64, false) => {
                target.buffer_f64_atomic_add && target.float64 && target.buffer_int64_atomics
            }
            _ => false,
        };
        let add = |old| b.bits(combine(b, op, b.bitcast(old, inst.ty), operands));
        (inst.ty.is_float() && !is_native).then(|| b.bitcast(b.atomic_update(access, address, add), inst.ty))
    });
}

/// What an atomic operation leaves in memory.
pub(super) fn combine(b: &Builder, op: AtomicOp, old: Value, operands: &[Value]) -> Value {
    let op = match op {
        AtomicOp::Exchange => return operands[0],
        AtomicOp::CompareExchange => return b.select(b.eq(old, operands[0]), operands[1], old),
        AtomicOp::Add if b.ty(old).is_float() => {
            let control = FloatControl { precision: Precision::Rounded(Rounding::Nearest), flush: false };
            return b.float(FloatOp::Add, control, &[old, operands[0]]);
        }
        AtomicOp::Add => IntOp::Add,
        AtomicOp::And => IntOp::And,
        AtomicOp::Or => IntOp::Or,
        AtomicOp::Xor => IntOp::Xor,
        AtomicOp::UMin => IntOp::UMin,
        AtomicOp::UMax => IntOp::UMax,
        AtomicOp::SMin => IntOp::SMin,
        AtomicOp::SMax => IntOp::SMax,
    };
    b.binary(op, old, operands[0])
}
