//! Offers the device's own matrix operations beside their emulation. `passes::settle_mode` keeps one of the two.

use super::Element::{F16, F32};
use super::arithmetic::Arithmetic;
use super::{Element, Shape};
use crate::error::Result;
use crate::frontend::Instruction;
use crate::ir::{
    Builder, MATRIX_SIDE, Matrix, MatrixOp, Op, Role, Space, Storage, System, Type, Value, Values, Var,
};

const SIDE: u32 = MATRIX_SIDE as u32;

/// An operation with its arguments, and the question of whether to use it.
pub struct Native {
    wanted: System,
    op: MatrixOp,
    args: Values,
}

/// A matrix in memory. Its stride is in elements.
#[derive(Clone, Copy)]
pub struct Stored {
    pub storage: Storage,
    pub base: Value,
    pub stride: Value,
}

impl Native {
    /// A load, or with `registers` a store.
    pub fn transfer(
        b: &Builder,
        (shape, role, element): (Shape, Role, Element),
        Stored { storage, base, stride }: Stored,
        registers: Option<&[Value]>,
    ) -> Option<Self> {
        let is_usual = shape == Shape { m: SIDE, n: SIDE, k: SIDE }
            && element == if role == Role::Sum { F32 } else { F16 };
        (is_usual && matches!(storage.space, Space::Global | Space::Shared)).then(|| {
            let mut args = Values::from_slice(&[base, b.udiv(stride, element.per_register())]);
            args.extend(registers.into_iter().flatten().map(|&register| b.bitcast(register, Type::F32)));
            let op = registers.map_or(MatrixOp::Load(role, storage), |_| MatrixOp::Store(storage));
            Self { wanted: System::NativeWmma, op, args }
        })
    }

    pub fn product(
        b: &Builder,
        shape: Shape,
        of: Arithmetic,
        factors: [&[Value]; 2],
        addends: &[Value],
    ) -> Option<Self> {
        let wanted = match (shape.m, shape.n, shape.k, [of.d, of.a, of.c]) {
            (SIDE, SIDE, SIDE, [F32, F16, F32]) => System::NativeWmma,
            (SIDE, 8, SIDE, [F32, F16, F32]) => System::NativeMma,
            _ => return None,
        };
        let columns = shape.n as u8;
        let counts = [Matrix::square(Role::A), Matrix { role: Role::B, columns }].map(Matrix::registers);
        let factors = factors.into_iter().zip(counts).flat_map(|(all, count)| &all[..count]).copied();
        let args = factors.chain(addends.iter().map(|&addend| b.bitcast(addend, Type::F32))).collect();
        Some(Self { wanted, op: MatrixOp::MultiplyAdd { columns }, args })
    }

    fn run(&self, b: &Builder) -> Values {
        // The lanes must all be here, which a vote sees to.
        b.ballot(b.u32(!0), b.bool(true));
        let result = self.op.result();
        let all = b.op(Op::Matrix(self.op), result.map_or(Type::None, |_| Type::Tuple), &self.args);
        let registers = |of: Matrix| {
            (0..of.registers() as u32)
                .map(move |index| b.bits(b.op(Op::Extract(index), of.register_type(), &[all])))
        };
        result.into_iter().flat_map(registers).collect()
    }
}

impl Instruction<'_, '_, '_, '_> {
    /// The registers that one way or the other gives.
    pub(super) fn either(
        &mut self,
        native: Option<Native>,
        emulate: impl FnOnce(&mut Self) -> Result<Values>,
    ) -> Result<Values> {
        let Some(native) = native else { return emulate(self) };
        let (b, wanted) = (self.b, self.b.system(native.wanted));
        let results: Vec<Var> =
            b.if_then(wanted, || native.run(b).into_iter().map(|value| b.var(value)).collect());
        let keep = |values: Values| results.iter().zip(values).for_each(|(&var, value)| b.set(var, value));
        b.if_then(b.not(wanted), || emulate(self).map(keep))?;
        Ok(results.iter().map(|&var| b.get(var)).collect())
    }
}
