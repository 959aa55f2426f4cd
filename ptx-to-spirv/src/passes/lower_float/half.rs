//! 16-bit floats: native where the device has `f16`, and otherwise through `F32`.

use super::{Attempt, Lowering};
use crate::FloatMode;
use crate::ir::FloatOp::*;
use crate::ir::{
    FloatComparison, FloatControl, FloatFormat, FloatOp, Half, Op, Rounding, Type, Value, Values,
};

impl Lowering<'_, '_> {
    fn has_f16(self) -> bool {
        let device = self.device;
        device.target.float16
            && (!device.is_strict() || (device.follows_ieee() && device.target.denorm_preserve_f16))
    }

    pub(super) fn widen_f16(self, bits: Value) -> Value {
        if self.has_f16() || !self.device.is_strict() {
            return self.native_as(FromHalf, Type::F32, &[bits]);
        }
        let (b, from, to) = (self.b, FloatFormat::F16, FloatFormat::F32);
        let magnitude = b.and(bits, from.sign() - 1);
        let special = b.or(b.shl(magnitude, to.fraction_bits - from.fraction_bits), to.infinity());
        let wide =
            b.select(b.ult(magnitude, from.infinity()), b.widen_magnitude(from, to, magnitude), special);
        b.bitcast(b.or(wide, b.shl(b.and(bits, from.sign()), 16)), Type::F32)
    }

    pub(super) fn narrow_to_f16(self, x: Value, rounding: Rounding) -> Value {
        let rounds_to_nearest = self.has_f16() && self.device.target.round_to_nearest_even;
        if self.device.mode == FloatMode::Fast || (rounding == Rounding::Nearest && rounds_to_nearest) {
            let half = self.native_as(ToHalf, Type::I32, &[x]);
            return if self.device.mode == FloatMode::Fast {
                half
            } else {
                // NVIDIA's driver drops a conversion to `f16` and back, even with `NoContraction`.
                self.b.xor(half, self.b.opaque_zero())
            };
        }
        self.b.narrow_bits(FloatFormat::F16, self.b.bits(x), rounding, None)
    }

    pub(super) fn half_arithmetic(self, op: FloatOp, half: Half, args: &[Value]) -> Value {
        let b = self.b;
        let takes_native_fma = match self.device.mode {
            FloatMode::Fast => true,
            FloatMode::Default => self.device.target.fused_fma_f16,
            FloatMode::Strict => false,
        };
        if !half.bfloat && self.has_f16() && (op != Fma || takes_native_fma) {
            return b.op(Op::Half(op, half, FloatControl::NATIVE), Type::I32, args);
        }
        let lanes: Vec<Values> = args.iter().map(|&arg| b.half_lanes(half, arg)).collect();
        (0..lanes[0].len()).fold(b.u32(0), |word, index| {
            let bits: Values = lanes.iter().map(|lanes| lanes[index]).collect();
            let result = if half.bfloat { self.bf16_lane(op, half, &bits) } else { self.f16_lane(op, &bits) };
            b.or(word, b.shl(result, 16 * index as u32))
        })
    }

    /// `F32` has so many more bits that rounding twice does no harm, except in a fused sum.
    /// Nothing here is subnormal as an `F32`.
    fn f16_lane(self, op: FloatOp, bits: &[Value]) -> Value {
        let wide: Values = bits.iter().map(|&bits| self.widen_f16(bits)).collect();
        let result = match wide[..] {
            [x, y, z] if self.device.mode != FloatMode::Fast => {
                self.directed_sum(self.native(Mul, &[x, y]), z, Rounding::Odd)
            }
            _ => self.native(op, &wide),
        };
        self.narrow_to_f16(result, Rounding::Nearest)
    }

    fn bf16_lane(self, op: FloatOp, half: Half, bits: &[Value]) -> Value {
        let b = self.b;
        let wide: Values = bits.iter().map(|&bits| b.widen_half(half, bits)).collect();
        let result = match wide[..] {
            _ if self.device.mode == FloatMode::Fast => self.native(op, &wide),
            [_, _, _] if self.device.is_strict() => self.exact_as(Fma, Rounding::Odd, Type::F32, &wide),
            [x, y, z] => {
                // The product is exact, unless it leaves the normal range.
                let product = self.native(Mul, &[x, y]);
                let is_zero = |x| self.compare(FloatComparison::EQUAL, x, b.float_like(x, 0.0));
                let format = FloatFormat::F32;
                let above_least = b.sub(self.magnitude_bits(product), format.least_normal() + 1);
                let is_normal = b.ult(above_least, format.infinity() - format.least_normal() - 1);
                let valid = b.or(is_normal, b.or(is_zero(x), is_zero(y)));
                let result = self.directed_sum(product, z, Rounding::Odd);
                self.otherwise(Attempt { result, valid }, || {
                    self.software(Fma, Rounding::Odd, Type::F32, &wide)
                })
            }
            _ => self.exact(op, &wide),
        };
        b.narrow_to_half(half, result, Rounding::Nearest)
    }
}
