//! Floating point, and the execution modes that make it follow IEEE 754.

use rspirv::dr::Operand;
use rspirv::spirv::{self as spv, Capability, Decoration, ExecutionMode, GlslStd450Op as Glsl, Word};

use super::Writer;
use super::arithmetic::Opcode::{self, Core, Extended};
use super::declarations::Key;
use crate::FloatMode;
use crate::analysis::reverse_postorder;
use crate::ir::{FloatComparison, FloatControl, FloatOp, Op, Precision, Type};

fn opcode(op: FloatOp) -> Opcode {
    match op {
        FloatOp::Copy => Core(spv::Op::CopyObject),
        FloatOp::Add => Core(spv::Op::FAdd),
        FloatOp::Sub => Core(spv::Op::FSub),
        FloatOp::Mul => Core(spv::Op::FMul),
        FloatOp::Fma => Extended(Glsl::Fma),
        FloatOp::Div => Core(spv::Op::FDiv),
        FloatOp::Sqrt => Extended(Glsl::Sqrt),
        FloatOp::Rsqrt => Extended(Glsl::InverseSqrt),
        FloatOp::Neg => Core(spv::Op::FNegate),
        FloatOp::Abs => Extended(Glsl::FAbs),
        FloatOp::Min => Extended(Glsl::NMin),
        FloatOp::Max => Extended(Glsl::NMax),
        FloatOp::Saturate => Extended(Glsl::NClamp),
        FloatOp::Sin => Extended(Glsl::Sin),
        FloatOp::Cos => Extended(Glsl::Cos),
        FloatOp::Exp2 => Extended(Glsl::Exp2),
        FloatOp::Log2 => Extended(Glsl::Log2),
        FloatOp::Floor => Extended(Glsl::Floor),
        FloatOp::Ceil => Extended(Glsl::Ceil),
        FloatOp::Trunc => Extended(Glsl::Trunc),
        FloatOp::RoundEven => Extended(Glsl::RoundEven),
        FloatOp::Convert | FloatOp::FromHalf | FloatOp::ToHalf => Core(spv::Op::FConvert),
        FloatOp::FromSigned => Core(spv::Op::ConvertSToF),
        FloatOp::FromUnsigned => Core(spv::Op::ConvertUToF),
        FloatOp::ToSigned => Core(spv::Op::ConvertFToS),
        FloatOp::ToUnsigned => Core(spv::Op::ConvertFToU),
    }
}

impl Writer<'_> {
    pub(super) fn float(&mut self, op: FloatOp, control: FloatControl, ty: Type, args: &[Word]) -> Word {
        match op {
            FloatOp::FromHalf => self.widen_half(args[0]),
            FloatOp::ToHalf => self.narrow_to_half(args[0]),
            FloatOp::Saturate => {
                let [zero, one] = [0, ty.format().power_of_two(0)].map(|bits| self.module.constant(ty, bits));
                let ty = self.module.ty(ty);
                self.operate(op, control, ty, &[args[0], zero, one])
            }
            _ => {
                let ty = self.module.ty(ty);
                self.operate(op, control, ty, args)
            }
        }
    }

    fn operate(&mut self, op: FloatOp, control: FloatControl, ty: Word, args: &[Word]) -> Word {
        use FloatOp::*;
        let id = self.apply(opcode(op), ty, args);
        // Without this a driver may also drop a pair of conversions: Mesa 26 takes `(int)(float)x` for `x`.
        let converts = matches!(op, Convert | FromHalf | ToHalf | ToSigned | ToUnsigned);
        let may_merge = converts || matches!(op, Add | Sub | Mul | Fma | Div | Sqrt);
        if may_merge && control.precision != Precision::Relaxed {
            self.module.decorate(id, Decoration::NoContraction, None);
        }
        id
    }

    /// `f16`, and a pair of them.
    pub(super) fn half_types(&mut self) -> (Word, Word) {
        self.module.capability(Capability::Float16);
        let half = self
            .module
            .once(Key::Half, |module| module.declare(spv::Op::TypeFloat, None, [Operand::LiteralBit32(16)]));
        let operands = [Operand::IdRef(half), Operand::LiteralBit32(2)];
        (
            half,
            self.module
                .once(Key::Vector(half, 2), |module| module.declare(spv::Op::TypeVector, None, operands)),
        )
    }

    pub(super) fn half_pair(&mut self, word: Word) -> Word {
        let (_, pair) = self.half_types();
        self.apply(Core(spv::Op::Bitcast), pair, &[word])
    }

    /// A lone half is computed as a pair, which costs the same.
    pub(super) fn half(&mut self, op: FloatOp, control: FloatControl, args: &[Word]) -> Word {
        let (_, pair) = self.half_types();
        let args: Vec<Word> = args.iter().map(|&arg| self.half_pair(arg)).collect();
        let result = self.operate(op, control, pair, &args);
        self.instruction(spv::Op::Bitcast, Type::I32, &[result])
    }

    fn widen_half(&mut self, word: Word) -> Word {
        if !self.interface.target.float16 {
            let singles = self.module.ty(Type::F32x2);
            let singles = self.apply(Extended(Glsl::UnpackHalf2x16), singles, &[word]);
            return self.extract(Type::F32, singles, 0);
        }
        let ((half, _), pair, single) = (self.half_types(), self.half_pair(word), self.module.ty(Type::F32));
        let lower = self.extract_as(half, pair, 0);
        self.operate(FloatOp::FromHalf, FloatControl::NATIVE, single, &[lower])
    }

    fn narrow_to_half(&mut self, single: Word) -> Word {
        if !self.interface.target.float16 {
            let (zero, word) = (self.module.constant(Type::F32, 0), self.module.ty(Type::I32));
            let singles = self.instruction(spv::Op::CompositeConstruct, Type::F32x2, &[single, zero]);
            return self.apply(Extended(Glsl::PackHalf2x16), word, &[singles]);
        }
        let (half, pair) = self.half_types();
        let zero =
            self.module.once(Key::HalfZero, |module| module.declare(spv::Op::ConstantNull, Some(half), []));
        let lower = self.operate(FloatOp::ToHalf, FloatControl::NATIVE, half, &[single]);
        let pair = self.apply(Core(spv::Op::CompositeConstruct), pair, &[lower, zero]);
        self.instruction(spv::Op::Bitcast, Type::I32, &[pair])
    }

    pub(super) fn compare_floats(&mut self, comparison: FloatComparison, args: &[Word]) -> Word {
        use spv::Op::*;
        let FloatComparison { less, equal, greater, unordered } = comparison;
        let [ordered, or_unordered] = match (less, equal, greater) {
            (true, false, false) => [FOrdLessThan, FUnordLessThan],
            (true, true, false) => [FOrdLessThanEqual, FUnordLessThanEqual],
            (false, true, false) => [FOrdEqual, FUnordEqual],
            (false, true, true) => [FOrdGreaterThanEqual, FUnordGreaterThanEqual],
            (false, false, true) => [FOrdGreaterThan, FUnordGreaterThan],
            (true, false, true) => [FOrdNotEqual, FUnordNotEqual],
            _ if less == unordered => return self.module.constant(Type::Bool, less.into()),
            _ => {
                let nans = [0, 1].map(|index| self.instruction(IsNan, Type::Bool, &[args[index]]));
                let any = self.instruction(LogicalOr, Type::Bool, &nans);
                return if unordered { any } else { self.instruction(LogicalNot, Type::Bool, &[any]) };
            }
        };
        self.instruction(if unordered { or_unordered } else { ordered }, Type::Bool, args)
    }

    /// Whether most `f32` arithmetic is `.ftz`. Keeping subnormals is a choice for the whole kernel,
    /// and on AMD it slows that kind down.
    fn mostly_flushes(&self) -> bool {
        let (function, order) = (self.function, reverse_postorder(self.function));
        let vote = |inst| match function.op(inst) {
            Op::Float(FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Fma, control)
                if function.ty(inst) == Type::F32 =>
            {
                if control.flush {
                    1
                } else {
                    -1
                }
            }
            _ => 0,
        };
        function.insts(&order).map(vote).sum::<i64>() > 0
    }

    /// Asking makes NVIDIA's driver round every quotient correctly, the approximate ones too, which is slow.
    fn must_ask_for_rounding(&self) -> bool {
        let rounds_halves = |op| matches!(op, Op::Half(..) | Op::Float(FloatOp::ToHalf, _));
        match self.interface.options.float_mode {
            FloatMode::Default => {
                !self.interface.target.nearest_by_default || self.function.contains(rounds_halves)
            }
            mode => mode == FloatMode::Strict,
        }
    }

    /// Asks for as much of IEEE 754 as the device offers.
    pub(super) fn float_modes(&mut self, main: Word) {
        let (target, exact) = (self.interface.target, self.interface.options.float_mode != FloatMode::Fast);
        let needs_rounding = self.must_ask_for_rounding();
        // Some devices can't set the widths apart, so those that the kernel doesn't use are set too.
        let widths = [
            (16, target.float16, target.denorm_preserve_f16),
            (32, true, target.denorm_preserve_f32 && !self.mostly_flushes()),
            (64, target.float64, target.denorm_preserve_f64),
        ];
        for (bits, exists, keeps_subnormals) in widths {
            let modes = [
                (
                    target.signed_zero_inf_nan_preserve,
                    Capability::SignedZeroInfNanPreserve,
                    ExecutionMode::SignedZeroInfNanPreserve,
                ),
                (
                    target.round_to_nearest_even && needs_rounding,
                    Capability::RoundingModeRTE,
                    ExecutionMode::RoundingModeRTE,
                ),
                (keeps_subnormals && exact, Capability::DenormPreserve, ExecutionMode::DenormPreserve),
            ];
            for (wanted, capability, mode) in modes {
                if wanted && exists {
                    self.module.capability(capability);
                    self.module.execution_mode(main, mode, &[bits]);
                }
            }
        }
    }
}
