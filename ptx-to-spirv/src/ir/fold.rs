//! Algebraic simplification of one instruction.
//!
//! Vulkan drivers optimise too. The rules here undo what lowering PTX piles up, and expose constant
//! addresses and conditions to our own passes.

use smallvec::SmallVec;

use super::evaluate::evaluate;
use super::*;
use crate::abi::{LOCAL_WINDOW, SHARED_WINDOW};

pub(super) fn fold(b: &Builder, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
    if let Some(access) = op.access() {
        return access_known_space(b, op, access, ty, args);
    }
    if !op.is_pure() {
        return None;
    }
    let constants: Option<SmallVec<[u64; 4]>> = args.iter().map(|&arg| b.as_constant(arg)).collect();
    if let Some(bits) = constants.and_then(|constants| evaluate(op, b.ty(args[0]), &constants)) {
        return Some(b.constant(ty, bits));
    }
    match (op, args) {
        (Op::Int(IntOp::Not), &[x]) => match b.inst(x) {
            Inst { op: Op::Int(IntOp::Not), args, .. } => Some(args[0]),
            _ => None,
        },
        (Op::Int(op), &[x, y]) => binary(b, op, ty, x, y),
        (Op::Compare(comparison), &[x, y]) => compare(b, comparison, x, y),
        (Op::Select, &[condition, x, y]) => select(b, condition, x, y),
        (Op::Pack, &[low, high]) => pack(b, low, high),
        (Op::Vector, _) => whole_vector(b, ty, args),
        (_, &[x]) => conversion(b, op, ty, x),
        _ => None,
    }
}

/// `x` and `c`, if `value` is `x op c`.
fn with_constant(b: &Builder, value: Value, op: IntOp) -> Option<(Value, u64)> {
    let function = b.function();
    match (function.op(value), function.args(value)) {
        (Op::Int(found), &[x, c]) if found == op => Some((x, function.as_constant(c)?)),
        _ => None,
    }
}

/// A superset of the bits that can be set in an integer.
fn possible_bits(function: &Function, value: Value, depth: u32) -> u64 {
    let Inst { op, ty, ref args } = function.values[value];
    let arg = |index: usize| possible_bits(function, args[index], depth - 1);
    let count = || function.as_constant(args[1]).filter(|&count| count < ty.bits().into());
    ty.mask()
        & match op {
            Op::Const(bits) => bits,
            Op::Load(access) if access.bytes < 4 => (1 << (8 * access.bytes)) - 1,
            Op::System(System::ThreadIndex) => 1023,
            Op::Int(IntOp::PopCount) => 63,
            Op::Half(_, Half { pair: false, .. }, _) | Op::Float(FloatOp::ToHalf, _) => 0xffff,
            _ if depth == 0 => u64::MAX,
            Op::ZeroExtend | Op::Low => arg(0),
            Op::Select => arg(1) | arg(2),
            Op::Int(IntOp::And) => arg(0) & arg(1),
            Op::Int(IntOp::Or | IntOp::Xor | IntOp::UMin | IntOp::UMax) => arg(0) | arg(1),
            Op::Int(IntOp::UDiv | IntOp::URem) => u64::MAX >> (arg(0) | 1).leading_zeros(),
            Op::Int(IntOp::Add) => u64::MAX.unbounded_shl((arg(0) | arg(1)).trailing_zeros()),
            Op::Int(IntOp::Mul) => u64::MAX.unbounded_shl(arg(0).trailing_zeros() + arg(1).trailing_zeros()),
            Op::Int(IntOp::UShr) => count().map_or(u64::MAX, |count| arg(0) >> count),
            Op::Int(IntOp::Shl) => count().map_or(u64::MAX, |count| arg(0) << count),
            _ => u64::MAX,
        }
}

impl Function {
    /// A superset of the bits that can be set in an integer, and so an upper bound on it.
    pub fn possible_bits(&self, value: Value) -> u64 {
        possible_bits(self, value, 4)
    }
}

impl Builder<'_> {
    pub fn possible_bits(&self, value: Value) -> u64 {
        self.function().possible_bits(value)
    }
}

fn binary(b: &Builder, op: IntOp, ty: Type, x: Value, y: Value) -> Option<Value> {
    use IntOp::*;
    let Some(c) = b.as_constant(y) else {
        return match op {
            _ if op.commutes() && b.as_constant(x).is_some() => Some(b.binary(op, y, x)),
            And | Or | UMin | UMax | SMin | SMax if x == y => Some(x),
            Sub | Xor if x == y => Some(b.constant(ty, 0)),
            _ => None,
        };
    };
    let inner = with_constant(b, x, op);
    match (op, c) {
        (Add | Sub | Or | Xor | Shl | UShr | SShr, 0) | (Mul | UDiv | SDiv, 1) => Some(x),
        (Mul, 0) => Some(y),
        // Zero is as good as any value, and lets a word that is filled byte by byte fold.
        (And, _) if b.inst(x).op == Op::Undef => Some(b.constant(ty, 0)),
        (Sub, _) => Some(b.add(x, c.wrapping_neg())),
        (Or, _) if c == ty.mask() => Some(y),
        (Xor, _) if c == ty.mask() => Some(b.not(x)),
        (And, _) if b.possible_bits(x) & c == 0 => Some(b.constant(ty, 0)),
        (And, _) if b.possible_bits(x) & !c == 0 => Some(x),
        (UMin, _) if b.possible_bits(x) <= c => Some(x),
        (UDiv, _) if c.is_power_of_two() => Some(b.ushr(x, c.ilog2())),
        (URem, _) if c.is_power_of_two() => Some(b.and(x, c - 1)),
        (UShr, _) if c < 64 && b.possible_bits(x) >> c == 0 => Some(b.constant(ty, 0)),
        (Add | And | Or | Xor, _) if inner.is_some() => {
            let (x, first) = inner?;
            Some(b.binary(op, x, evaluate(Op::Int(op), ty, &[first, c])?))
        }
        // A small step stays inside the pointer's window.
        (Add, _) if (c as i64).unsigned_abs() < 1 << 24 => match b.inst(x) {
            Inst { op: op @ Op::ToGeneric(Space::Local), args, .. } => {
                let (base, offset) = with_constant(b, args[0], Add).unwrap_or((args[0], 0));
                let in_frame =
                    matches!(b.inst(base).op, Op::Frame(_)) && (offset as i32).checked_add(c as i32)? >= 0;
                in_frame.then(|| b.op(op, ty, &[b.add(args[0], c)]))
            }
            _ => None,
        },
        _ => None,
    }
}

fn compare(b: &Builder, comparison: Comparison, x: Value, y: Value) -> Option<Value> {
    use Comparison::*;
    if x == y {
        return Some(b.bool(matches!(comparison, Equal | ULessEqual | SLessEqual)));
    }
    let c = b.as_constant(y)?;
    let left = b.inst(x);
    match comparison {
        ULess if b.possible_bits(x) < c => Some(b.bool(true)),
        ULessEqual if b.possible_bits(x) <= c => Some(b.bool(true)),
        Equal | NotEqual if matches!(left.op, Op::ToGeneric(Space::Shared | Space::Local)) && c == 0 => {
            Some(b.bool(comparison == NotEqual))
        }
        // A predicate that went through an integer.
        _ if left.op == Op::Select => {
            let outcome = |arm: Value| evaluate(Op::Compare(comparison), left.ty, &[b.as_constant(arm)?, c]);
            let (if_true, if_false) = (outcome(left.args[1])?, outcome(left.args[2])?);
            Some(b.select(left.args[0], b.constant(Type::Bool, if_true), if_false))
        }
        _ => None,
    }
}

fn select(b: &Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    let test = b.inst(condition);
    match test.op {
        Op::Const(holds) => return Some(if holds != 0 { x } else { y }),
        Op::Int(IntOp::Not) => return Some(b.select(test.args[0], y, x)),
        _ if x == y || b.inst(y).op == Op::Undef => return Some(x),
        _ if b.inst(x).op == Op::Undef => return Some(y),
        _ if b.ty(x) != Type::Bool => return None,
        _ => {}
    }
    match (b.as_constant(x), b.as_constant(y)) {
        (_, Some(0)) => Some(b.and(condition, x)),
        (Some(1), _) => Some(b.or(condition, y)),
        (_, Some(1)) => Some(b.or(b.not(condition), x)),
        (Some(0), _) => Some(b.and(b.not(condition), y)),
        _ => None,
    }
}

fn pack(b: &Builder, low: Value, high: Value) -> Option<Value> {
    let (low_inst, high_inst) = (b.inst(low), b.inst(high));
    match high_inst.op {
        Op::Const(0) => Some(b.zext(low)),
        Op::High if low_inst.op == Op::Low && low_inst.args == high_inst.args => Some(high_inst.args[0]),
        _ => None,
    }
}

/// The vector that these are the elements of, in order.
fn whole_vector(b: &Builder, ty: Type, elements: &[Value]) -> Option<Value> {
    let function = b.function();
    let source = *function.args(elements[0]).first()?;
    let in_place = |(lane, &element): (u32, &Value)| {
        function.op(element) == Op::Extract(lane) && function.args(element) == [source]
    };
    (function.ty(source) == ty && (0..).zip(elements).all(in_place)).then_some(source)
}

fn conversion(b: &Builder, op: Op, ty: Type, x: Value) -> Option<Value> {
    use IntOp::*;
    let Inst { op: inner, args, .. } = b.inst(x);
    match (op, inner) {
        (Op::Bitcast | Op::Low | Op::High | Op::Extract(_), Op::Undef) => Some(b.undef(ty)),
        (Op::Bitcast, Op::Bitcast) => Some(b.bitcast(args[0], ty)),
        (Op::Extract(lane), Op::Vector) => Some(args[lane as usize]),
        (
            Op::Low,
            Op::ZeroExtend | Op::SignExtend | Op::Pack | Op::ToGeneric(Space::Shared | Space::Local),
        ) => Some(args[0]),
        (Op::High, Op::ZeroExtend) => Some(b.u32(0)),
        (Op::High, Op::Pack) => Some(args[1]),
        (Op::High, Op::ToGeneric(Space::Shared)) => Some(b.u32(SHARED_WINDOW)),
        (Op::High, Op::ToGeneric(Space::Local)) => Some(b.u32(LOCAL_WINDOW)),
        // Shared and local addresses are computed in 64 bits and used in 32.
        (Op::Low, Op::Int(op @ (Add | Sub | Mul | And | Or)))
            if args.iter().any(|&arg| narrows_freely(b, arg)) =>
        {
            Some(b.binary(op, b.low(args[0]), b.low(args[1])))
        }
        (Op::Low, Op::Int(Shl)) if b.as_constant(args[1])? < 32 => Some(b.shl(b.low(args[0]), args[1])),
        (Op::Low, Op::Int(UShr | SShr)) if b.as_constant(args[1]) == Some(32) => Some(b.high(args[0])),
        _ => None,
    }
}

fn narrows_freely(b: &Builder, value: Value) -> bool {
    matches!(b.inst(value).op, Op::Const(_) | Op::ZeroExtend | Op::SignExtend | Op::ToGeneric(_))
}

/// A generic access through a pointer that was just made generic.
fn access_known_space(b: &Builder, op: Op, access: Access, ty: Type, args: &[Value]) -> Option<Value> {
    let Space::Generic { .. } = access.space else { return None };
    let Inst { op: Op::ToGeneric(space), args: address, .. } = b.inst(args[0]) else { return None };
    let args: Values = address.iter().chain(&args[1..]).copied().collect();
    Some(b.op(op.with_access(access.in_space(space)), ty, &args))
}
