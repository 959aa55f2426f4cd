//! Rounding modes and fused multiply-add, from a device that rounds each step to nearest.
//!
//! The nearest result and the side on which it misses the exact one give every other rounding.

use super::{Attempt, Lowering, Support};
use crate::ir::FloatOp::*;
use crate::ir::{FloatComparison, FloatFormat, FloatOp, Inst, Op, Rounding, Type, Value};

/// A result rounded to nearest, and how it compares with the exact one.
#[derive(Clone, Copy)]
struct Nearest {
    value: Value,
    too_high: Value,
    too_low: Value,
}

impl Lowering<'_, '_> {
    /// `None` leaves it to software.
    pub(super) fn round(self, op: FloatOp, rounding: Rounding, ty: Type, args: &[Value]) -> Option<Attempt> {
        let b = self.b;
        let from = b.ty(args[0]);
        let negated = |x| self.native(Neg, &[x]);
        let always_exact = match op {
            Add | Sub | Mul | Fma => false,
            Trunc | RoundEven if ty == Type::F64 => {
                return Some(self.certain(self.round_to_whole(op, args[0])));
            }
            RoundEven | Floor | Ceil if ty == Type::F32 && !self.device.target.exact_rounding_to_whole => {
                return Some(self.certain(self.round_to_whole(op, args[0])));
            }
            Convert => ty == Type::F64,
            FromSigned | FromUnsigned => {
                from.bits() < ty.bits() || b.possible_bits(args[0]) < 2 * ty.format().least_normal()
            }
            _ => true,
        };
        if let Some(result) = self.special_case(op, rounding, args) {
            return Some(self.certain(result));
        }
        // `.ftz` code is built for speed, and takes a split `Fma`.
        let splits = op == Fma && !self.device.fuses(ty) && !self.may_flush();
        if always_exact || (rounding == Rounding::Nearest && !splits) {
            return Some(self.certain(self.native_as(op, ty, args)));
        }
        match (op, args) {
            (Sub, &[x, y]) => self.round(Add, rounding, ty, &[x, negated(y)]),
            (Fma, &[x, y, z]) if self.device.fuses(ty) && self.addend_dominates(x, y, z, rounding) => {
                Some(self.certain(self.dominated_fma(x, y, z)))
            }
            // Only rounding down makes an exact zero negative, so mirror it.
            (Add | Fma, _) if rounding == Rounding::Down => {
                let mut mirrored = args.to_vec();
                for index in [0, args.len() - 1] {
                    mirrored[index] = negated(args[index]);
                }
                let attempt = self.round(op, Rounding::Up, ty, &mirrored)?;
                Some(Attempt { result: negated(attempt.result), ..attempt })
            }
            (Add, &[x, y]) => Some(self.certain(self.directed_sum(x, y, rounding))),
            (Mul, &[x, y]) if self.device.fuses(ty) => {
                let value = self.native(Mul, args);
                let error = self.native(Fma, &[x, y, negated(value)]);
                let result = self.redirect(self.missing_by(value, error), rounding);
                Some(Attempt { result, valid: self.is_clear_of_underflow(value) })
            }
            (Fma, &[x, y, z]) if ty == Type::F32 && self.device.support(Type::F64) != Support::None => {
                self.round(Convert, rounding, ty, &[self.fma_in_doubles([x, y, z])])
            }
            (Convert, &[x]) => {
                let value = self.native_as(Convert, ty, args);
                let back = self.native_as(Convert, from, &[value]);
                let [too_high, too_low] = [(back, x), (x, back)].map(|(x, y)| self.exceeds(x, y));
                let is_normal = b.not(b.ule(self.magnitude_bits(value), ty.format().least_normal()));
                let valid = b.or(is_normal, b.eq(self.magnitude_bits(x), 0));
                Some(Attempt { result: self.redirect(Nearest { value, too_high, too_low }, rounding), valid })
            }
            _ => None,
        }
    }

    /// Operations with one constant operand that the device can't be left to do.
    fn special_case(self, op: FloatOp, rounding: Rounding, args: &[Value]) -> Option<Value> {
        let (b, &[x, y]) = (self.b, args) else { return None };
        if rounding != Rounding::Nearest || self.ftz {
            return None;
        }
        let (ty, format) = (b.ty(x), b.ty(x).format());
        match (op, b.as_constant(x), b.as_constant(y)) {
            (Add, _, Some(0)) => Some(self.plus_zero(x)),
            (Add, Some(0), _) => Some(self.plus_zero(y)),
            (Sub, _, Some(bits)) if bits == format.sign() => Some(self.plus_zero(x)),
            (Sub, Some(0), _) => Some(self.plus_zero(self.native(Neg, &[y]))),
            (Mul, _, Some(scale)) if ty == Type::F64 && !self.device.target.denorm_preserve_f64 => {
                self.normalise(x, scale)
            }
            _ => None,
        }
    }

    /// Lavapipe 25 drops a term of zero, and with it the one thing that it does: make a zero positive.
    fn plus_zero(self, x: Value) -> Value {
        let zero = self.b.float_like(x, 0.0);
        self.b.select(self.compare(FloatComparison::EQUAL, x, zero), zero, x)
    }

    /// Scaling by a power of two that makes every subnormal normal. CUDA's `fmod` counts on it, for
    /// operands that are normal, so it must work on a device that flushes.
    fn normalise(self, x: Value, scale: u64) -> Option<Value> {
        let (b, format) = (self.b, FloatFormat::F64);
        let is_power_of_two = scale.is_multiple_of(format.least_normal());
        if !is_power_of_two || !(format.power_of_two(52)..=format.power_of_two(64)).contains(&scale) {
            return None;
        }
        // With this exponent the fraction has its scaled value, on top of a leading one.
        let exponent = scale - format.power_of_two(0) + format.least_normal();
        let [whole, leading] = [b.bits(x), b.and(b.bits(x), format.sign())]
            .map(|bits| b.bitcast(b.or(bits, exponent), Type::F64));
        let product = self.native(Mul, &[x, b.constant(Type::F64, scale)]);
        Some(b.select(self.is_subnormal(x), self.native(Sub, &[whole, leading]), product))
    }

    /// On vectors wider than the processor's, as doubles always are, lavapipe breaks ties wrongly and
    /// loses the sign of zero. For doubles this is about as fast on a GPU, so they aren't probed.
    fn round_to_whole(self, op: FloatOp, x: Value) -> Value {
        let (b, magnitude) = (self.b, self.native(Abs, &[x]));
        let whole = match op {
            Trunc => self.native(Floor, &[magnitude]),
            RoundEven => {
                let shift = b.float_like(x, 2f64.powi(b.ty(x).format().fraction_bits as i32));
                let rounded = self.native(Sub, &[self.native(Add, &[magnitude, shift]), shift]);
                b.select(self.exceeds(shift, magnitude), rounded, magnitude)
            }
            _ => self.native(op, &[x]),
        };
        b.with_sign(whole, x)
    }

    fn exceeds(self, x: Value, y: Value) -> Value {
        self.compare(FloatComparison::GREATER, x, y)
    }

    /// `error` is the exact result less `value`.
    fn missing_by(self, value: Value, error: Value) -> Nearest {
        let zero = self.b.float_like(value, 0.0);
        Nearest { value, too_high: self.exceeds(zero, error), too_low: self.exceeds(error, zero) }
    }

    fn redirect(self, Nearest { value, too_high, too_low }: Nearest, rounding: Rounding) -> Value {
        let b = self.b;
        let bits = b.bits(value);
        let negative = b.slt(bits, 0);
        let one_if = |condition| b.resize(b.bit(condition), b.ty(bits), false);
        let upwards = || b.or(b.sshr(bits, b.ty(bits).bits() - 1), 1);
        let truncated = || b.sub(bits, one_if(b.select(negative, too_low, too_high)));
        let redirected = match rounding {
            Rounding::Nearest => bits,
            Rounding::Down => b.select(too_high, b.sub(bits, upwards()), bits),
            Rounding::Up => b.select(too_low, b.add(bits, upwards()), bits),
            Rounding::Zero => truncated(),
            Rounding::Odd => b.or(truncated(), one_if(b.or(too_high, too_low))),
        };
        b.bitcast(redirected, b.ty(value))
    }

    /// Taking the greater operand back off the sum is exact, and taking off the lesser can't mislead.
    pub(super) fn directed_sum(self, x: Value, y: Value, rounding: Rounding) -> Value {
        let b = self.b;
        let value = self.native(Add, &[x, y]);
        let [without_x, without_y] = [x, y].map(|operand| self.native(Sub, &[value, operand]));
        let too_high = b.or(self.exceeds(without_x, y), self.exceeds(without_y, x));
        let too_low = b.or(self.exceeds(y, without_x), self.exceeds(x, without_y));
        // A zero is exact, or it is a subnormal that the device flushed.
        let is_zero = self.compare(FloatComparison::EQUAL, value, b.float_like(value, 0.0));
        b.select(is_zero, value, self.redirect(Nearest { value, too_high, too_low }, rounding))
    }

    /// `x * y + z` as an `F64` that rounds to `F32` as the exact result would.
    fn fma_in_doubles(self, args: [Value; 3]) -> Value {
        let b = self.b;
        let [x, y, z] = args.map(|arg| self.native_as(Convert, Type::F64, &[arg]));
        let product = || self.native(Mul, &[x, y]);
        if b.as_constant(args[2]) == Some(0) {
            return self.plus_zero(product());
        }
        // The product is exact, so this rounds once whether or not the device fuses it.
        let sum = self.native(Fma, &[x, y, z]);
        // Only a sum on an `F32`, or halfway between two, can have lost something that matters.
        let valid = b.ne(b.and(b.low(b.bits(sum)), 0x0fff_ffff), 0);
        self.otherwise(Attempt { result: sum, valid }, || self.directed_sum(product(), z, Rounding::Odd))
    }

    /// Whether a saturated number is scaled and added to a much larger constant, as `expf` does to find
    /// its exponent. Then `z - (x * y + z)` is exact, and nothing on the way is subnormal.
    fn addend_dominates(self, x: Value, y: Value, z: Value, rounding: Rounding) -> bool {
        let constant = |x| self.b.as_constant(x).map(|bits| f32::from_bits(bits as u32));
        let (Some(scale), Some(addend)) = (constant(y), constant(z)) else { return false };
        matches!(self.b.inst(x), Inst { op: Op::Float(Saturate, _), ty: Type::F32, .. })
            && matches!(rounding, Rounding::Down | Rounding::Zero)
            && (1.0..=addend / 2.0).contains(&scale.abs())
            && addend < 1e30
    }

    /// The result is positive, so it steps down exactly when its error's sign bit is set.
    fn dominated_fma(self, x: Value, y: Value, z: Value) -> Value {
        let (b, nearest) = (self.b, self.native(Fma, &[x, y, z]));
        let error = self.native(Fma, &[x, y, self.native(Sub, &[z, nearest])]);
        b.bitcast(b.add(b.bits(nearest), b.sshr(b.bits(error), 31)), Type::F32)
    }
}
