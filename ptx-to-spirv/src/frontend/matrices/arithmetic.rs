//! Sums a lane's products.
//!
//! PTX leaves open the order and rounding of the narrow floats' sums. By default they are `F32` arithmetic.
//! In strict mode `library/tensor.c` gives the bits of NVIDIA's hardware.

use super::Element::{self, *};
use super::native::Native;
use crate::error::Result;
use crate::frontend::Instruction;
use crate::frontend::moves::pack_words;
use crate::frontend::values::float::rounding;
use crate::ir::{
    Builder, FloatControl, FloatOp, Half, IntOp, Op, Placement, Rounding, SlotData, Space, System, Type,
    Value, Values, Var,
};
use crate::library;
use crate::syntax::PtxType;

/// A register of A and one of B, whose elements are multiplied in pairs.
#[derive(Clone, Copy)]
pub struct Term(pub Value, pub Value);

/// Some terms for each of the lane's results.
pub type Terms = Vec<Vec<Term>>;

/// The terms come in this many steps. One loop over them keeps the code short.
const STEPS: u32 = 4;
const HALF: Half = Half { bfloat: false, pair: true };

/// `struct Sum` in `library/tensor.c`: an addend, and from the second pair of words up to eight terms.
const SUM_BYTES: u32 = 72;
const MAX_RESULTS: u32 = 8;

/// How NVIDIA's hardware adds floats.
#[derive(Clone, Copy, PartialEq)]
pub enum Summation {
    /// A tensor core takes the products in this many blocks, and each block at once.
    InBlocks(u32),
    /// Fused multiply-adds, one after another.
    InTurn(Rounding),
    /// The products in turn, and then C.
    AddendLast,
}

#[derive(Clone, Copy)]
pub struct Arithmetic {
    pub d: Element,
    pub a: Element,
    pub b: Element,
    pub c: Element,
    pub summation: Summation,
    saturates: bool,
    /// What stands for multiplication among bits.
    bit_op: IntOp,
}

impl Arithmetic {
    /// Takes the modifiers that go with these types of D, A, B and C.
    pub fn take(i: &mut Instruction, [d, a, b, c]: [Element; 4]) -> Result<Self> {
        let mut arithmetic =
            Self { d, a, b, c, summation: Summation::InBlocks(1), saturates: false, bit_op: IntOp::And };
        match [d, a, b, c] {
            [F16 | F32, F16, F16, F16 | F32] | [F32, Bf16, Bf16, F32] | [F32, Tf32, Tf32, F32] => {}
            [F64, F64, F64, F64] => {
                arithmetic.summation = Summation::InTurn(rounding(i).unwrap_or(Rounding::Nearest));
            }
            [S32, Byte { .. }, Byte { .. }, S32] | [S32, Nibble { .. }, Nibble { .. }, S32] => {
                arithmetic.saturates = i.flag("satfinite");
            }
            [S32, Bit, Bit, S32] => {
                i.required(&[("popc", ())])?;
                arithmetic.bit_op = i.required(&[("and", IntOp::And), ("xor", IntOp::Xor)])?;
            }
            _ => return Err(i.unsupported()),
        }
        Ok(arithmetic)
    }

    /// Reads C, which has `count` elements in each lane, one to a value.
    pub fn read_addends(self, i: &mut Instruction, count: u32) -> Result<Values> {
        let registers = i.read_fragment(3, self.c, count / self.c.per_register())?;
        Ok(match self.c {
            F16 => registers.iter().flat_map(|&pair| i.b.half_lanes(HALF, pair)).collect(),
            _ => registers,
        })
    }

    /// Writes D. `terms` gives those of each step.
    pub fn accumulate(
        self,
        i: &mut Instruction,
        native: Option<Native>,
        addends: &[Value],
        terms: impl Fn(Value) -> Terms,
    ) -> Result<()> {
        let registers = i.either(native, |i| self.sums(i, addends, terms))?;
        i.write_fragment(self.d, &registers)
    }

    fn sums(self, i: &mut Instruction, addends: &[Value], terms: impl Fn(Value) -> Terms) -> Result<Values> {
        let b = i.b;
        let results = match self.summation {
            _ if self.d == S32 => self.integer_sums(b, addends, &terms),
            Summation::InTurn(_) | Summation::AddendLast => self.float_sums(b, addends, &terms),
            Summation::InBlocks(blocks) => {
                let results: Vec<Var> = addends.iter().map(|_| b.new_var(Type::I32)).collect();
                let keep = |sums: Values| results.iter().zip(sums).for_each(|(&var, sum)| b.set(var, sum));
                let is_strict = b.system(System::StrictFloats);
                b.if_then(is_strict, || self.hardware_sums(i, blocks, addends, &terms).map(keep))?;
                b.if_then(b.not(is_strict), || keep(self.float_sums(b, addends, &terms)));
                results.iter().map(|&var| b.get(var)).collect()
            }
        };
        Ok(if self.d == F16 { pack_words(b, &results, PtxType::B16) } else { results })
    }

    fn integer_sums(self, b: &Builder, addends: &[Value], terms: &dyn Fn(Value) -> Terms) -> Values {
        let signed =
            [self.a, self.b].map(|factor| matches!(factor, Byte { signed: true } | Nibble { signed: true }));
        let bytes = |x, y| b.op(Op::DotProduct { signed }, Type::I32, &[x, y]);
        // A nibble at the top of a byte has its sign, and sixteen times its size.
        let nibbles = |x, y| b.sshr(bytes(b.and(x, 0xf0f0_f0f0u32), b.and(y, 0xf0f0_f0f0u32)), 8);
        let products = fold_terms(b, addends.iter().map(|_| b.u32(0)), terms, |sum, Term(x, y)| {
            let product = match self.a {
                Bit => b.unary(IntOp::PopCount, b.binary(self.bit_op, x, y)),
                Nibble { .. } => b.add(nibbles(x, y), nibbles(b.shl(x, 4), b.shl(y, 4))),
                _ => bytes(x, y),
            };
            b.add(sum, product)
        });
        let add = |(&addend, products): (&Value, Value)| {
            let sum = b.add(addend, products);
            let overflows = b.slt(b.and(b.xor(sum, addend), b.xor(sum, products)), 0);
            b.select(b.and(overflows, b.bool(self.saturates)), b.xor(b.sshr(addend, 31), i32::MAX), sum)
        };
        addends.iter().zip(products).map(add).collect()
    }

    fn float_sums(self, b: &Builder, addends: &[Value], terms: &dyn Fn(Value) -> Terms) -> Values {
        let control = match self.summation {
            Summation::InTurn(rounding) => FloatControl::rounded(rounding),
            // A product of narrow floats is exact, so it doesn't matter whether the device fuses it.
            _ => FloatControl::NATIVE,
        };
        // Only an `f16` result keeps the sign of products that are all -0.
        let zero = if self.d == F16 { -0.0 } else { 0.0 };
        let is_last = self.summation == Summation::AddendLast;
        let addends: Values = addends.iter().map(|&addend| floats(b, self.c, addend)[0]).collect();
        let starts = addends.iter().map(|&addend| if is_last { b.float_like(addend, zero) } else { addend });
        let mut sums = fold_terms(b, starts, terms, |sum, Term(x, y)| {
            let factors = floats(b, self.a, x).into_iter().zip(floats(b, self.b, y));
            factors.fold(sum, |sum, (x, y)| b.float(FloatOp::Fma, control, &[x, y, sum]))
        });
        for (sum, addend) in sums.iter_mut().zip(addends).filter(|_| is_last) {
            *sum = b.float(FloatOp::Add, FloatControl::EXACT, &[*sum, addend]);
        }
        let bits =
            |sum| if self.d == F16 { b.narrow_to_half(HALF, sum, Rounding::Nearest) } else { b.bits(sum) };
        sums.into_iter().map(bits).collect()
    }

    /// The hardware aligns all of a sum's terms at once, so they are gathered in local memory first.
    fn hardware_sums(
        self,
        i: &mut Instruction,
        blocks: u32,
        addends: &[Value],
        terms: &dyn Fn(Value) -> Terms,
    ) -> Result<Values> {
        let b = i.b;
        let slot = SlotData { size: MAX_RESULTS * SUM_BYTES, align: 8, placement: Placement::Open };
        let slot = *i.cx.matrix_sums.get_or_insert_with(|| b.function_mut().slots.push(slot));
        let sum = |index: u32| b.add(b.floating(Op::Frame(slot), Type::I32), index * SUM_BYTES);
        // Where C and D differ, the sum is an `f32` with a conversion before or after it.
        let sums = if self.c == self.d { self.d } else { F32 };
        for (index, &addend) in (0..).zip(addends) {
            let addend = if self.c == sums { addend } else { b.bits(b.widen_half(HALF, addend)) };
            b.store(Space::Local, sum(index), addend);
        }
        let mut count = 0;
        b.count_to(STEPS, |step| {
            for (index, terms) in (0..).zip(terms(step)) {
                count = STEPS * terms.len() as u32;
                for (depth, Term(x, y)) in (0..).zip(terms) {
                    let offset = b.shl(b.add(step, 1 + depth * STEPS), 3);
                    b.store(Space::Local, b.add(sum(index), offset), b.vector(&[x, y]));
                }
            }
        });
        // `enum Format` there.
        let format =
            |element| [F16, Bf16, Tf32].into_iter().take_while(|&other| other != element).count() as u32;
        let settings = [addends.len() as u32, count, count / blocks, format(self.a), format(sums)];
        library::call(b, "tensor_sums", &[&[sum(0)], &settings.map(|number| b.u32(number))[..]].concat())?;
        let result = |index| {
            let bits = b.load(Space::Local, Type::I32, sum(index));
            if self.d == sums {
                bits
            } else {
                b.narrow_to_half(HALF, b.bitcast(bits, Type::F32), Rounding::Nearest)
            }
        };
        Ok((0..addends.len() as u32).map(result).collect())
    }
}

fn fold_terms(
    b: &Builder,
    starts: impl Iterator<Item = Value>,
    terms: &dyn Fn(Value) -> Terms,
    add: impl Fn(Value, Term) -> Value,
) -> Values {
    let sums: Vec<Var> = starts.map(|start| b.var(start)).collect();
    b.count_to(STEPS, |step| {
        for (&sum, terms) in sums.iter().zip(terms(step)) {
            b.set(sum, terms.into_iter().fold(b.get(sum), &add));
        }
    });
    sums.into_iter().map(|sum| b.get(sum)).collect()
}

/// A register's elements as `F32` or `F64`.
fn floats(b: &Builder, element: Element, register: Value) -> Values {
    let half = Half { bfloat: element == Bf16, ..HALF };
    let only = match element {
        F16 | Bf16 => {
            return b.half_lanes(half, register).into_iter().map(|lane| b.widen_half(half, lane)).collect();
        }
        Tf32 => b.bitcast(b.and(register, !0x1fff), Type::F32),
        F64 => b.bitcast(register, Type::F64),
        _ => b.bitcast(register, Type::F32),
    };
    Values::from_slice(&[only])
}
