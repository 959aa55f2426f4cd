//! Matrices that a warp holds in its registers, laid out as on NVIDIA's sm_80.
//!
//! A warp is eight *groups* of four *members*. Every layout is made of tiles in which a group holds one
//! line of the matrix, and each member a register's worth of that line: see [`layout`].

mod arithmetic;
mod layout;
pub mod mma;
pub mod moves;
mod native;
pub mod wmma;

use super::Instruction;
use crate::error::Result;
use crate::ir::{Builder, Type, Value, Values};
use crate::syntax::PtxType;

/// The type of a matrix's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Element {
    F16,
    Bf16,
    Tf32,
    F32,
    F64,
    Bit,
    Nibble { signed: bool },
    Byte { signed: bool },
    S32,
}

impl Element {
    fn take(i: &mut Instruction) -> Result<Self> {
        let element = i.choice(&[
            ("f16", Self::F16),
            ("bf16", Self::Bf16),
            ("tf32", Self::Tf32),
            ("f32", Self::F32),
            ("f64", Self::F64),
            ("b1", Self::Bit),
            ("s4", Self::Nibble { signed: true }),
            ("u4", Self::Nibble { signed: false }),
            ("s8", Self::Byte { signed: true }),
            ("u8", Self::Byte { signed: false }),
            ("s32", Self::S32),
        ]);
        element.ok_or_else(|| i.unsupported())
    }

    fn bits(self) -> u32 {
        match self {
            Self::Bit => 1,
            Self::Nibble { .. } => 4,
            Self::Byte { .. } => 8,
            Self::F16 | Self::Bf16 => 16,
            Self::Tf32 | Self::F32 | Self::S32 => 32,
            Self::F64 => 64,
        }
    }

    fn register(self) -> PtxType {
        if self == Self::F64 { PtxType::B64 } else { PtxType::B32 }
    }

    fn per_register(self) -> u32 {
        self.register().bits() / self.bits()
    }
}

/// D and C are `m` by `n`, A is `m` by `k`, and B is `k` by `n`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    m: u32,
    n: u32,
    k: u32,
}

impl Shape {
    fn take(i: &mut Instruction) -> Result<Self> {
        let parse = |word: &str| {
            let (m, rest) = word.strip_prefix('m')?.split_once('n')?;
            let (n, k) = rest.split_once('k')?;
            Some(Self { m: m.parse().ok()?, n: n.parse().ok()?, k: k.parse().ok()? })
        };
        i.take(parse).ok_or_else(|| i.invalid("needs a shape"))
    }
}

impl Instruction<'_, '_, '_, '_> {
    /// Every lane of the warp runs these instructions together.
    fn take_warp_wide(&mut self) -> Result<()> {
        self.flag("aligned");
        self.required(&[("sync", ())])
    }

    /// Takes `.row` or `.col`, and says whether it was `.row`.
    fn take_is_row_major(&mut self) -> Result<bool> {
        self.required(&[("row", true), ("col", false)])
    }

    fn read_fragment(&mut self, index: usize, element: Element, registers: u32) -> Result<Values> {
        let operand = self.operand(index)?;
        self.read_vector(operand, element.register(), registers as usize)
    }

    fn write_fragment(&mut self, element: Element, registers: &[Value]) -> Result<()> {
        let operand = self.operand(0)?;
        self.write_vector(operand, element.register(), registers)
    }
}

impl Builder<'_> {
    fn group(&self) -> Value {
        self.ushr(self.lane(), 2)
    }

    fn member(&self) -> Value {
        self.and(self.lane(), 3)
    }

    fn lane_of(&self, group: Value, member: Value) -> Value {
        self.or(self.shl(group, 2), member)
    }

    /// Another lane's `I32` or `I64`.
    fn fetch(&self, register: Value, lane: Value) -> Value {
        let words = self.words(register).into_iter().map(|word| self.shuffle(self.u32(!0), word, lane));
        self.join_words(&words.collect::<Values>(), self.ty(register))
    }

    /// The `index`th field of `bits` bits in a word.
    fn part(&self, word: Value, index: Value, bits: u32) -> Value {
        self.field(self.resize(self.ushr(word, self.mul(index, bits)), Type::I32, false), 0, bits, false)
    }

    /// Runs `body` for each number below `count`, in a loop that a driver can't unroll. Unrolled, the products
    /// of one fragment would share its shuffles, and keep more results than there are registers.
    fn count_to(&self, count: u32, body: impl FnOnce(Value)) {
        let (counter, count) = (self.var(self.u32(0)), self.add(self.opaque_zero(), count));
        self.do_while(|| {
            let index = self.get(counter);
            body(index);
            self.set(counter, self.add(index, 1));
            self.ult(self.get(counter), count)
        });
    }
}
