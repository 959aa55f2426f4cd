//! Chooses between SPIR-V's two ways to the whole product of two words: its halves, or a 64-bit multiplication.

use crate::Target;
use crate::ir::{Builder, Function, IntOp, Op, Type, Value, rewrite};

/// Runs after the last clean-up, since our own folding sees more in 64-bit arithmetic.
pub fn lower_products(function: &mut Function, target: &Target) {
    rewrite(function, |b, _, inst| match (inst.op, inst.ty, &inst.args[..]) {
        (Op::Int(IntOp::Mul), Type::I64, &[x, y]) if target.exact_high_products => in_halves(b, x, y),
        // NVIDIA's driver 580 loses terms of a sum that has the same high half four times.
        (Op::Int(op @ (IntOp::UMulHigh | IntOp::SMulHigh)), Type::I32, &[x, y])
            if !target.exact_high_products =>
        {
            let [x, y] = [x, y].map(|factor| b.resize(factor, Type::I64, op == IntOp::SMulHigh));
            Some(b.high(b.mul(x, y)))
        }
        _ => None,
    });
}

/// Mesa doesn't notice that signed or constant factors are words, and takes seven instructions more for them.
fn in_halves(b: &Builder, x: Value, y: Value) -> Option<Value> {
    let signed = b.inst(x).op == Op::SignExtend;
    let is_shift = b.as_constant(y).is_some_and(u64::is_power_of_two);
    let (x, y) = (word(b, x, signed)?, word(b, y, signed)?);
    let most = b.possible_bits(x) * b.possible_bits(y);
    if most <= if signed { i32::MAX as u64 } else { u32::MAX.into() } {
        return Some(b.zext(b.mul(x, y)));
    }
    let high = if signed { IntOp::SMulHigh } else { IntOp::UMulHigh };
    (!is_shift).then(|| b.pack(b.mul(x, y), b.binary(high, x, y)))
}

/// The word that the value is an extension of.
fn word(b: &Builder, value: Value, signed: bool) -> Option<Value> {
    let fits = match b.inst(value).op {
        Op::Const(bits) if signed => i32::try_from(bits as i64).is_ok(),
        Op::Const(bits) => u32::try_from(bits).is_ok(),
        op => op == if signed { Op::SignExtend } else { Op::ZeroExtend },
    };
    fits.then(|| b.low(value))
}
