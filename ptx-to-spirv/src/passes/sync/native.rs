//! Warp operations as subgroup operations. A subgroup wider than 32 lanes holds several warps.

use rustc_hash::FxHashMap;

use crate::ir::*;

pub fn lower_warp_ops(function: &mut Function, subgroup_size: u32, wanted: impl Fn(Value, WarpOp) -> bool) {
    let mut shuffled = FxHashMap::default();
    rewrite(function, |b, value, inst| match (inst.op, &inst.args[..]) {
        (Op::Warp(op), _) if !wanted(value, op) => None,
        // `ldmatrix` fetches many addresses that differ by a constant, and one shuffle serves them all.
        (Op::Warp(op @ WarpOp::Shuffle), &[members, word, source]) => {
            let (base, offset) = match b.inst(word) {
                Inst { op: Op::Int(IntOp::Add), args, .. } if b.as_constant(args[1]).is_some() => {
                    (args[0], args[1])
                }
                _ => (word, b.u32(0)),
            };
            let shuffle = || warp_op(b, op, &[members, base, source], subgroup_size);
            Some(b.add(*shuffled.entry((b.block(), members, base, source)).or_insert_with(shuffle), offset))
        }
        (Op::Warp(op), args) => Some(warp_op(b, op, args, subgroup_size)),
        _ => None,
    });
}

/// Right if all the members that haven't exited are active here.
pub fn warp_op(b: &Builder, op: WarpOp, args: &[Value], subgroup_size: u32) -> Value {
    let first_lane = || b.and(b.thread_index(), subgroup_size - 32);
    let ballot = |predicate| {
        let words = b.elements(b.op(Op::Subgroup(SubgroupOp::Ballot), Type::I32x4, &[predicate]));
        (1..subgroup_size / 32)
            .fold(words[0], |word, warp| b.select(b.eq(first_lane(), warp * 32), words[warp as usize], word))
    };
    match op {
        WarpOp::Shuffle => {
            b.op(Op::Subgroup(SubgroupOp::Shuffle), Type::I32, &[args[1], b.or(first_lane(), args[2])])
        }
        WarpOp::Ballot => b.and(ballot(args[1]), args[0]),
        WarpOp::Sync => b.op(Op::Subgroup(SubgroupOp::Barrier), Type::None, &[]),
        WarpOp::ActiveMask => ballot(b.bool(true)),
    }
}
